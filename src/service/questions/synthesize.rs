//! Can any controller meet the spec?

use std::path::Path;
use std::sync::Arc;

use checker::engine::Program;
use checker::explore::{Exploration, Limits};
use checker::game::{self, Controller};
use checker::{Error, Outcome, budget};
use language::Side;
use serde::Serialize;

use super::SHARE_OF_A_GRAPH;
use crate::exports::controller::ControllerFormat;
use crate::exports::write_file;
use crate::{Answer, Warning};

pub struct Question<'a> {
    pub program: Arc<Program>,
    pub limits: Limits,
    pub asks_for_assumptions: bool,
    pub outputs: Vec<(&'a Path, ControllerFormat)>,
}

#[derive(Default, Serialize)]
pub struct Found {
    complete: bool,
    realizable: Option<bool>,
    pub states: usize,
    pub winning_states: usize,
    core: Option<Vec<String>>,
    verdict: Option<&'static str>,
    needed_assumptions: Option<Vec<String>>,
    pub hollow_wins: Vec<String>,
    pub controller_nodes: Option<usize>,
    /// Whether the winning states are all, if the game was solved.
    #[serde(skip)]
    pub is_count_exact: Option<bool>,
    /// The verdict, and what it rests on.
    #[serde(skip)]
    pub summary: Vec<String>,
    /// What a limit left undone.
    #[serde(skip)]
    pub undone: Option<String>,
}

impl Question<'_> {
    pub fn answer(self) -> Result<Answer<Found>, Error> {
        let exploration = crate::explore(self.program.clone(), &self.limits, SHARE_OF_A_GRAPH)?;
        let (graph, program, mut found) = (&exploration.graph, &self.program, Found::default());
        if let Err(stop) = budget::attempt(|| _ = exploration.game()) {
            found.undone = Some(format!("the game was not solved, because {stop}"));
        }
        let (verdict, mut is_whole) = (exploration.shown_realizability(), graph.cut.is_none());
        found.summary.push(exploration.verdict());
        let outcome = match verdict.is_realizable() {
            Some(true) => {
                self.build_controller(&exploration, &mut found)?;
                let needs = self.asks_for_assumptions.then(|| game::needed_assumptions(program, &self.limits));
                found.needed_assumptions = needs.as_ref().map(|it| program.scenario_names(&it.needed));
                found.summary.extend(needs.as_ref().map(|it| it.describe(program)));
                let is_open = needs.is_some_and(|it| !it.undecided.is_empty());
                is_whole &= !is_open;
                Outcome::of_judging(
                    false,
                    is_open.then_some("a limit left it open whether some assumptions are needed"),
                )
            }
            Some(false) => {
                let conflict = game::conflict(program, &self.limits);
                found.core = Some(program.scenario_names(&conflict.core));
                found.summary.push(format!("Core: {}", conflict.describe(program)));
                is_whole &= conflict.is_minimal;
                Outcome::Refuted
            }
            None => {
                let vacuity = exploration.vacuity().map(|it| it.describe(&exploration).message);
                Outcome::Undecided(
                    graph.cut.map(|it| it.to_string()).or(vacuity).or(found.undone.clone()).unwrap_or_default(),
                )
            }
        };
        let found = Found {
            complete: is_whole && found.undone.is_none(),
            realizable: verdict.is_realizable(),
            verdict: Some(verdict.name()),
            states: graph.state_count(),
            winning_states: budget::exempt(|| exploration.solved_game().map_or(0, |game| game.count(Side::System))),
            is_count_exact: exploration.solved_game().map(|_| graph.cut.is_none()),
            ..found
        };
        Ok(Answer::new(outcome, found, Warning::after_search(&exploration)))
    }

    fn build_controller(&self, exploration: &Arc<Exploration>, found: &mut Found) -> Result<(), Error> {
        let is_wanted = !self.outputs.is_empty();
        if !is_wanted && !game::can_be_hollow(exploration) {
            return Ok(());
        }
        let mut controller = match budget::attempt(|| Controller::new(exploration.clone())) {
            Ok(controller) => controller,
            Err(stop) if is_wanted => return Err(stop.into()),
            Err(stop) => {
                found.undone.get_or_insert(format!("hollow wins were not looked for, because {stop}"));
                return Ok(());
            }
        };
        found.hollow_wins = controller.warnings();
        if let Some(machine) = is_wanted.then(|| controller.machine()).flatten() {
            found.controller_nodes = Some(machine.nodes.len());
            for (path, format) in &self.outputs {
                write_file(path, |out| format.write(out, &self.program, &machine))?;
            }
        }
        Ok(())
    }
}
