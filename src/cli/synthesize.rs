//! `playout synthesize`

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};

use super::limits::{BudgetFlags, SearchOptions};
use super::{Input, Report, Status, Task};
use crate::budget;
use crate::error::Error;
use crate::explore::Exploration;
use crate::formats::controller::ControllerFormat;
use crate::formats::{check_outputs, write_file};
use crate::game::{self, Conflict, Controller, Needs};
use crate::spec::Side;
use crate::text::{counted, grouped};

#[derive(Args)]
pub(super) struct Synthesize {
    #[command(flatten)]
    input: Input,
    /// Write a winning controller as JSON
    #[arg(long, value_name = "FILE.json")]
    out: Option<PathBuf>,
    /// Write it for Graphviz
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// Write it as a Rule to add to the spec
    #[arg(long, value_name = "FILE")]
    rule: Option<PathBuf>,
    /// Say which assumptions a controller needs; each takes a search
    #[arg(long)]
    assumptions: bool,
    #[command(flatten)]
    search: SearchOptions,
}

/// All but the verdict.
#[derive(Default)]
struct Details {
    conflict: Option<Conflict>,
    needs: Option<Needs>,
    warnings: Vec<String>,
    nodes: Option<usize>,
    /// What a limit left undone.
    undone: Option<String>,
}

impl Task for Synthesize {
    fn budget(&self) -> &BudgetFlags {
        &self.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.input.options.json.then(|| json!({"realizable": null, "states": 0, "winning_states": 0, "core": null}))
    }

    fn report(&self) -> Result<Report, Error> {
        check_outputs(self.outputs().map(|(path, _)| path), [&self.input.spec])?;
        let exploration = self.search.explore(self.input.program()?)?;
        let mut details = Details::default();
        if let Err(stop) = budget::attempt(|| _ = exploration.game()) {
            details.undone = Some(format!("the game was not solved, because {stop}"));
        }
        let status = match exploration.known_realizability().is_realizable() {
            Some(true) => {
                self.build_controller(&exploration, &mut details)?;
                let needs = || game::needed_assumptions(exploration.program(), &self.search.limits());
                details.needs = self.assumptions.then(needs);
                Status::Done
            }
            Some(false) => {
                details.conflict = Some(game::conflict(exploration.program(), &self.search.limits()));
                Status::Defect
            }
            None => Status::Incomplete,
        };
        let (json, text) = (|| to_json(&exploration, &details), || self.to_text(&exploration, &details));
        Ok(budget::exempt(|| self.input.options.report(status, json, text)))
    }
}

impl Synthesize {
    fn outputs(&self) -> impl Iterator<Item = (&PathBuf, ControllerFormat)> {
        let formats = [ControllerFormat::Json, ControllerFormat::Dot, ControllerFormat::Rule];
        [&self.out, &self.dot, &self.rule].into_iter().zip(formats).filter_map(|(path, it)| Some((path.as_ref()?, it)))
    }

    fn build_controller(&self, exploration: &Arc<Exploration>, details: &mut Details) -> Result<(), Error> {
        let (program, is_wanted) = (exploration.program(), self.outputs().next().is_some());
        if !is_wanted && !game::can_be_hollow(exploration) {
            return Ok(());
        }
        let mut controller = match budget::attempt(|| Controller::new(exploration.clone())) {
            Ok(controller) => controller,
            Err(stop) if is_wanted => return Err(stop.into()),
            Err(stop) => {
                details.undone.get_or_insert(format!("hollow wins were not looked for, because {stop}"));
                return Ok(());
            }
        };
        details.warnings = controller.warnings();
        if let Some(machine) = is_wanted.then(|| controller.machine()).flatten() {
            details.nodes = Some(machine.nodes.len());
            for (path, format) in self.outputs() {
                write_file(path, |out| format.write(out, program, &machine))?;
            }
        }
        Ok(())
    }

    fn to_text(&self, exploration: &Exploration, details: &Details) -> Vec<String> {
        let (graph, program) = (&exploration.graph, exploration.program());
        let mut lines = Vec::new();
        if let Some(game) = exploration.solved_game() {
            let (bound, winning) = (if graph.cut.is_some() { "at least " } else { "" }, game.count(Side::System));
            let states = counted(graph.state_count(), "state");
            lines.push(format!("The system wins from {bound}{} of {states}.", grouped(winning)));
        }
        lines.push(exploration.verdict());
        lines.extend(details.conflict.iter().map(|conflict| format!("Core: {}", conflict.describe(program))));
        lines.extend(details.needs.iter().map(|needs| needs.describe(program)));
        lines.extend(details.warnings.iter().map(|warning| format!("warning: {warning}")));
        lines.extend(self.outputs().map(|(path, _)| match details.nodes {
            Some(nodes) => format!("Wrote a controller of {} to {}.", counted(nodes, "node"), path.display()),
            None => format!("{} was not written.", path.display()),
        }));
        lines.extend(details.undone.iter().map(|undone| format!("Incomplete: {undone}.")));
        lines
    }
}

fn to_json(exploration: &Exploration, details: &Details) -> Value {
    let (graph, program, verdict) = (&exploration.graph, exploration.program(), exploration.known_realizability());
    let is_complete = graph.cut.is_none()
        && details.undone.is_none()
        && details.conflict.as_ref().is_none_or(|conflict| conflict.is_minimal)
        && details.needs.as_ref().is_none_or(|needs| needs.undecided.is_empty());
    json!({
        "complete": is_complete,
        "realizable": verdict.is_realizable(),
        "states": graph.state_count(),
        "winning_states": exploration.solved_game().map_or(0, |game| game.count(Side::System)),
        "core": details.conflict.as_ref().map(|conflict| program.scenario_names(&conflict.core)),
        "verdict": verdict.name(),
        "needed_assumptions": details.needs.as_ref().map(|needs| program.scenario_names(&needs.needed)),
        "hollow_wins": details.warnings,
        "controller_nodes": details.nodes,
    })
}
