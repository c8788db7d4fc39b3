//! `playout check`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use num_bigint::BigUint;
use serde_json::{Value, json};

use super::limits::{BudgetFlags, SearchOptions};
use super::{Input, Report, Status, Task};
use crate::budget;
use crate::engine::Kind;
use crate::error::Error;
use crate::explain::warnings;
use crate::explore::{Count, Cut, Group, Growth, Limits};
use crate::formats::log::Export;
use crate::formats::{check_outputs, graph, write_file};
use crate::game::{Avoidance, Choice, avoidances};
use crate::service::{self, Afterwards, Checked, Engine, Method};
use crate::spec::Diagnostic;
use crate::text::{counted, grouped};
use crate::traces::{GroupBy, Row, Trace, regroup};

#[derive(Args)]
pub(super) struct Check {
    #[command(flatten)]
    input: Input,
    /// How to look for defects
    #[arg(long, value_enum, default_value_t = EngineName::Auto)]
    engine: EngineName,
    /// For the runs of a hunt
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// With --engine hunt, take about this many steps, whatever they find
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// Shrink and group the runs in these logs, such as the findings of several hunts
    #[arg(long, value_name = "LOG", num_args = 1..)]
    from: Vec<PathBuf>,
    /// Also write each group's example, as a log
    #[arg(long, value_name = "FILE.seq")]
    out: Option<PathBuf>,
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
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    /// Search, and try the other two as well if the states are many
    Auto,
    /// Visit every state, nearest first
    Explicit,
    /// Count the states and find every group with decision diagrams, without storing the graph
    Symbolic,
    /// Play deep random runs, steered toward what is new
    Hunt,
}

impl Check {
    fn needs_graph(&self) -> bool {
        self.dot.is_some() || self.aut.is_some() || self.regroup.is_some()
    }

    fn method(&self) -> Result<Method, Error> {
        let engine = match self.engine {
            EngineName::Symbolic => Engine::Symbolic,
            EngineName::Hunt => Engine::Hunt,
            EngineName::Auto if !self.from.is_empty() => Engine::Hunt,
            EngineName::Auto if !self.search.is_bounded() => Engine::Auto,
            _ => Engine::Explicit,
        };
        if engine == Engine::Hunt && self.search.is_bounded() {
            return Err(Error::input(
                "--max-states and --max-depth limit a search; a hunt takes --max-time or --steps",
            ));
        } else if engine == Engine::Symbolic && (self.search.is_bounded() || self.needs_graph()) {
            return Err(Error::input(
                "--max-states, --max-depth, --regroup, --dot and --aut need a stored graph, which --engine symbolic lacks",
            ));
        } else if engine != Engine::Hunt && (self.steps.is_some() || !self.from.is_empty()) {
            return Err(Error::input("--steps and --from need --engine hunt"));
        }
        let read = |path: &PathBuf| Ok((path.display().to_string(), service::read_log(path, None)?));
        let given = self.from.iter().map(read).collect::<Result<_, Error>>()?;
        Ok(Method { engine, seed: self.seed, steps: self.steps, given })
    }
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
            || json!({"states": 0, "transitions": 0, "state_count": "0", "transition_count": "0", "engine": null, "forced": null, "realizable": null, "groups": [], "warnings": []}),
        )
    }

    fn report(&self) -> Result<Report, Error> {
        check_outputs(self.dot.iter().chain(&self.aut).chain(&self.out), self.from.iter().chain([&self.input.spec]))?;
        let limits = Limits { stop_at_first_defect: self.first, ..self.search.limits() };
        let afterwards = if self.needs_graph() { Afterwards::MoreWork } else { Afterwards::Nothing };
        let checked = service::check(self.input.program()?, &limits, &self.method()?, afterwards)?;
        let exploration = &checked.exploration;
        if let Some(path) = &self.out {
            let examples = exploration.groups.iter().map(Trace::example_of).collect();
            budget::exempt(|| Export::of_runs(exploration.program(), examples).save(path, false))?;
        }
        if let Some(path) = &self.dot {
            write_file(path, |out| graph::write_dot(out, &exploration.graph))?;
        }
        if let Some(path) = &self.aut {
            write_file(path, |out| graph::write_aut(out, &exploration.graph))?;
        }
        let status = Status::of(exploration.has_defect(), exploration.is_complete());
        let rows = self.regroup.map(|by| regroup(exploration, by));
        let (rows, options) = (rows.as_deref(), &self.input.options);
        let avoidances = if self.groups_only { vec![None; exploration.groups.len()] } else { avoidances(exploration) };
        let (json, text) = (|| to_json(&checked, &avoidances, rows), || to_text(&checked, &avoidances, rows));
        Ok(budget::exempt(|| options.report(status, json, text)))
    }
}

fn row_name(row: &Row) -> Option<String> {
    row.selector.culprit.clone().flatten().or(row.selector.event.clone().flatten())
}

fn to_json(checked: &Checked, avoidances: &[Option<Avoidance>], rows: Option<&[Row]>) -> Value {
    let exploration = &checked.exploration;
    let (size, program) = (exploration.size(), exploration.program());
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
            "shortest_is_exact": checked.is_shortest(group),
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
    let warning = |it: Diagnostic| json!({"message": it.message, "file": it.span.map(|it| source.file_name(it)), "line": it.span.map(|it| source.shown_line(it)), "column": it.span.map(|it| source.column(it))});
    let mut answer = json!({
        "complete": exploration.is_complete(),
        "states": rounded(&size.states),
        "transitions": rounded(&size.transitions),
        "state_count": size.states.to_string(),
        "transition_count": size.transitions.to_string(),
        "engine": checked.engine(),
        "growth": checked.growth.as_ref().map(growth_json),
        "hunt": checked.effort.as_ref().map(|it| json!({
            "seed": it.seed.to_string(), "runs": it.runs, "steps": it.steps, "deepest": it.deepest, "values": it.values,
            "events": it.events[0], "all_events": it.events[1],
            "statements": it.statements[0], "all_statements": it.statements[1],
        })),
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

pub(super) fn rounded(count: &BigUint) -> Value {
    let nearest = |_| json!(count.to_string().parse().map_or(f64::MAX, |it: f64| it.min(f64::MAX)));
    u64::try_from(count).map_or_else(nearest, Value::from)
}

fn growth_json(growth: &Growth) -> Value {
    let multipliers = growth.multipliers.iter().map(|(name, count)| json!({"name": name, "combinations": count}));
    let lower = growth.lowerings.iter().map(|it| {
        json!({"constant": it.constant, "value": it.value, "depth": it.depth, "states": it.states, "before": it.before})
    });
    json!({
        "states": growth.states,
        "complete_depth": growth.depth,
        "factor": growth.factor,
        "multipliers": multipliers.collect::<Vec<_>>(),
        "lower": lower.collect::<Vec<_>>(),
    })
}

fn to_text(checked: &Checked, avoidances: &[Option<Avoidance>], rows: Option<&[Row]>) -> Vec<String> {
    let exploration = &checked.exploration;
    let (size, program) = (exploration.size(), exploration.program());
    let mut lines = Vec::new();
    for (group, avoidance) in exploration.groups.iter().zip(avoidances) {
        lines.push(group.key.title(program));
        let length = if checked.is_shortest(group) { "shortest" } else { "shortest found" };
        lines.push(format!("  traces: {}; {length}: {}", group.traces, counted(group.example.len(), "event")));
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
        let place =
            warning.span.map(|it| format!(":{}:{}", source.shown_line(it), source.column(it))).unwrap_or_default();
        let file = warning.span.map_or(&source.name, |it| source.file_name(it));
        lines.push(format!("{file}{place}: warning: {}", warning.message));
    }
    for row in rows.into_iter().flatten() {
        let title: Vec<String> = row.selector.kind.iter().map(Kind::to_string).chain(row_name(row)).collect();
        lines.push(format!("{}: {} traces, {} violations", title.join(", "), row.traces, row.violations));
    }
    lines.extend(checked.caveats());
    if exploration.graph.cut == Some(Cut::Symbolic) {
        lines.push(
            "Counted with decision diagrams. Counts of traces, controllers and warnings of what never happens need a stored graph: try smaller constants."
                .to_owned(),
        );
    }
    let is_sample = checked.engine() != "explicit" && !exploration.is_complete();
    let kept = if is_sample { "Kept, near the start and on the examples: " } else { "" };
    lines.push(format!("{kept}{}, {}.", counted(size.states, "state"), counted(size.transitions, "transition")));
    lines.push(exploration.verdict());
    lines
}
