//! `playout check`

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};

use super::limits::{BudgetFlags, SearchOptions};
use super::{Input, Report, Status, Task};
use crate::budget;
use crate::engine::Kind;
use crate::error::Error;
use crate::explain::warnings;
use crate::explore::{Count, Exploration, Group, Limits};
use crate::formats::{check_outputs, graph, write_file};
use crate::game::{Avoidance, Choice, avoidances};
use crate::service::{self, Afterwards};
use crate::spec::Diagnostic;
use crate::text::{counted, grouped};
use crate::traces::{GroupBy, Row, regroup};

#[derive(Args)]
pub(super) struct Check {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    search: SearchOptions,
    /// Stop soon after the first defect that ends a run
    #[arg(long)]
    first: bool,
    /// Do not work out whether a controller can avoid the defects
    #[arg(long)]
    groups_only: bool,
    /// Also count the violations by this alone
    #[arg(long, value_name = "WHAT", value_parser = grouping())]
    regroup: Option<GroupBy>,
    /// Also write the state graph for Graphviz
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// Also write the state graph for CADP, mCRL2 and LTSmin
    #[arg(long, value_name = "FILE")]
    aut: Option<PathBuf>,
}

fn grouping() -> impl TypedValueParser<Value = GroupBy> {
    PossibleValuesParser::new(["kind", "scenario", "instance", "event", "event-name"]).map(|name| match name.as_str() {
        "kind" => GroupBy::Kind,
        "scenario" => GroupBy::Scenario,
        "instance" => GroupBy::Instance,
        "event" => GroupBy::Event,
        _ => GroupBy::EventName,
    })
}

impl Task for Check {
    fn budget(&self) -> &BudgetFlags {
        &self.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.input.options.json.then(
            || json!({"states": 0, "transitions": 0, "forced": null, "realizable": null, "groups": [], "warnings": []}),
        )
    }

    fn report(&self) -> Result<Report, Error> {
        check_outputs(self.dot.iter().chain(&self.aut), [&self.input.spec])?;
        let limits = Limits { stop_at_first_defect: self.first, ..self.search.limits() };
        let has_more = self.dot.is_some() || self.aut.is_some() || self.regroup.is_some();
        let afterwards = if has_more { Afterwards::MoreWork } else { Afterwards::Nothing };
        let exploration = service::explore(self.input.program()?, &limits, afterwards)?;
        if let Some(path) = &self.dot {
            write_file(path, |out| graph::write_dot(out, &exploration.graph))?;
        }
        if let Some(path) = &self.aut {
            write_file(path, |out| graph::write_aut(out, &exploration.graph))?;
        }
        let status = Status::of(exploration.has_defect(), exploration.graph.cut.is_none());
        let rows = self.regroup.map(|by| regroup(&exploration, by));
        let (rows, options) = (rows.as_deref(), &self.input.options);
        let avoidances = if self.groups_only { vec![None; exploration.groups.len()] } else { avoidances(&exploration) };
        let (json, text) = (|| to_json(&exploration, &avoidances, rows), || to_text(&exploration, &avoidances, rows));
        Ok(budget::exempt(|| options.report(status, json, text)))
    }
}

fn row_name(row: &Row) -> Option<String> {
    row.selector.culprit.clone().flatten().or(row.selector.event.clone().flatten())
}

fn to_json(exploration: &Exploration, avoidances: &[Option<Avoidance>], rows: Option<&[Row]>) -> Value {
    let (graph, program) = (&exploration.graph, exploration.program());
    let choice = |choice: &Choice| {
        let (taken, better) = (program.event_name(choice.taken), program.event_names(&choice.better));
        json!({"after": choice.after, "taken": taken, "better": better, "fatal": choice.is_fatal})
    };
    let group = |(group, avoidance): (&Group, &Option<Avoidance>)| {
        json!({
            "kind": group.key.kind.name(),
            "scenario": group.key.scenario_name(program),
            "event": group.key.event_name(program),
            "shortest": group.example.len(),
            "traces": group.traces.exact().map(ToString::to_string),
            "traces_at_least": if let Count::AtLeast(count) = &group.traces { Some(count.to_string()) } else { None },
            "violations": group.violations.exact().map(ToString::to_string),
            "example": program.event_names(&group.example),
            "cycle": program.event_names(&group.cycle),
            "avoidable": avoidance.as_ref().and_then(Avoidance::is_avoidable),
            "choice": avoidance.as_ref().and_then(Avoidance::choice).map(choice),
        })
    };
    let source = &program.spec.source;
    let warning = |it: Diagnostic| json!({"message": it.message, "line": it.span.map(|it| source.line(it)), "column": it.span.map(|it| source.column(it))});
    let mut answer = json!({
        "complete": graph.cut.is_none(),
        "states": graph.state_count(),
        "transitions": graph.transition_count(),
        "forced": exploration.forced,
        "realizable": exploration.known_realizability().is_realizable(),
        "verdict": exploration.known_realizability().name(),
        "groups": exploration.groups.iter().zip(avoidances).map(group).collect::<Vec<_>>(),
        "warnings": warnings(exploration).into_iter().map(warning).collect::<Vec<_>>(),
    });
    if let Some(rows) = rows {
        let row = |row: &Row| {
            let [traces, violations] =
                [&row.traces, &row.violations].map(|count| count.exact().map(ToString::to_string));
            json!({"kind": row.selector.kind.map(Kind::name), "name": row_name(row), "traces": traces, "violations": violations})
        };
        answer["regrouped"] = rows.iter().map(row).collect();
    }
    answer
}

fn to_text(exploration: &Exploration, avoidances: &[Option<Avoidance>], rows: Option<&[Row]>) -> Vec<String> {
    let (graph, program) = (&exploration.graph, exploration.program());
    let mut lines = Vec::new();
    for (group, avoidance) in exploration.groups.iter().zip(avoidances) {
        lines.push(group.key.title(program));
        lines.push(format!("  traces: {}; shortest: {}", group.traces, counted(group.example.len(), "event")));
        let numbered = |(at, event): (usize, &_)| format!("  {:>5}  {}", grouped(at + 1), program.event_name(*event));
        lines.extend(group.example.iter().enumerate().map(numbered));
        if !group.cycle.is_empty() {
            lines.push("  and then, for ever:".to_owned());
            lines.extend((group.example.len()..).zip(&group.cycle).map(numbered));
        }
        lines.extend(group.reasons(program).iter().map(|reason| format!("  {reason}")));
        lines.extend(avoidance.iter().map(|avoidance| format!("  {}", avoidance.describe(program))));
        lines.push(String::new());
    }
    let source = &program.spec.source;
    for warning in warnings(exploration) {
        let place = warning.span.map(|it| format!(":{}:{}", source.line(it), source.column(it))).unwrap_or_default();
        lines.push(format!("{}{place}: warning: {}", source.name, warning.message));
    }
    for row in rows.into_iter().flatten() {
        let title: Vec<String> = row.selector.kind.iter().map(Kind::to_string).chain(row_name(row)).collect();
        lines.push(format!("{}: {} traces, {} violations", title.join(", "), row.traces, row.violations));
    }
    lines.push(format!(
        "{}, {}.",
        counted(graph.state_count(), "state"),
        counted(graph.transition_count(), "transition")
    ));
    lines.push(exploration.verdict());
    lines
}
