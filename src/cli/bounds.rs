//! `playout bounds`

use clap::Args;
use serde_json::{Value, json};

use super::limits::{BudgetFlags, SearchOptions};
use super::{Input, Report, Status, Task};
use crate::engine::Program;
use crate::error::Error;
use crate::service::{self, Extreme, Slack};
use crate::spec::Type;
use crate::text::{counted, grouped};

#[derive(Args)]
pub(super) struct Bounds {
    #[command(flatten)]
    input: Input,
    /// An integer expression over the attributes; without one, each deadline's worst case is given
    expression: Option<String>,
    #[command(flatten)]
    search: SearchOptions,
}

impl Task for Bounds {
    fn budget(&self) -> &BudgetFlags {
        &self.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.input.options.json.then(|| match self.expression {
            Some(_) => json!({"min": null, "max": null, "to_min": null, "to_max": null}),
            None => json!({"deadlines": []}),
        })
    }

    fn report(&self) -> Result<Report, Error> {
        let program = &self.input.program()?;
        let expr = self.expression.as_ref().map(|text| program.expression(text, Some(Type::Integer))).transpose()?;
        if expr.is_none() && program.spec.scenarios.iter().all(|it| it.deadlines().next().is_none()) {
            return Err(Error::input("this spec has no deadline, so give an expression to find the bounds of"));
        }
        let exploration = self.search.explore(program.clone())?;
        let (mut answer, mut lines) = match &expr {
            Some(expr) => of_expression(program, &service::bounds(&exploration, expr)?),
            None => of_deadlines(program, &service::slacks(&exploration)),
        };
        let cut = exploration.graph.cut;
        (answer["complete"], answer["defect"]) = (json!(cut.is_none()), json!(exploration.has_defect()));
        if exploration.has_defect() {
            lines.push(
                "The spec has a defect. A step that ends a run leads to no state, and is not counted.".to_owned(),
            );
        }
        lines.extend(cut.map(|cut| format!("Incomplete: {cut}. The true bounds may lie further out.")));
        Ok(self.input.options.report(Status::of(false, cut.is_none()), || answer, || lines))
    }
}

fn of_expression(program: &Program, bounds: &service::Bounds) -> (Value, Vec<String>) {
    let (mut answer, mut lines) = (json!({"undefined": bounds.undefined}), Vec::new());
    for (at, (field, word)) in [("min", "Least"), ("max", "Greatest")].into_iter().enumerate() {
        let extreme = bounds.extremes.as_ref().map(|both| &both[at]);
        answer[field] = json!(extreme.map(|it| it.value));
        answer[format!("to_{field}")] = json!(extreme.map(|it| program.event_names(&it.run)));
        lines.extend(extreme.into_iter().flat_map(|it| with_run(program, &format!("{word}: {}", it.value), it)));
    }
    if bounds.extremes.is_none() {
        lines.push("The run ends before its first state.".to_owned());
    }
    if bounds.undefined > 0 {
        lines.push(format!("It has no value in {}.", counted(bounds.undefined, "state")));
    }
    (answer, lines)
}

fn of_deadlines(program: &Program, slacks: &[Slack]) -> (Value, Vec<String>) {
    let (mut deadlines, mut lines) = (Vec::new(), Vec::new());
    for Slack { place, least } in slacks {
        let (scenario, instance) = (&program.scenario(place.instance).name, &program.instances[place.instance].name);
        deadlines.push(json!({
            "scenario": scenario,
            "instance": least.as_ref().map(|_| instance),
            "left": least.as_ref().map(|it| it.value),
            "run": least.as_ref().map(|it| program.event_names(&it.run)),
        }));
        let line = program.line_name(program.span_of(*place));
        lines.extend(match least {
            Some(it) => with_run(program, &format!("{instance} (line {line}): at worst {} left", it.value), it),
            None => vec![format!("{scenario} (line {line}): no run was seen to get there")],
        });
    }
    if slacks.is_empty() {
        lines.push("Every scenario with a deadline is switched off.".to_owned());
    }
    (json!({"deadlines": deadlines}), lines)
}

fn with_run(program: &Program, title: &str, extreme: &Extreme) -> Vec<String> {
    let when = match extreme.run.len() {
        0 => "at the start".to_owned(),
        length => format!("after {}", counted(length, "event")),
    };
    let numbered = |(at, event): (usize, &_)| format!("  {:>5}  {}", grouped(at + 1), program.event_name(*event));
    std::iter::once(format!("{title}, {when}")).chain(extreme.run.iter().enumerate().map(numbered)).collect()
}
