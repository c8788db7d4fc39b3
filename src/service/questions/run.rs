//! Do some runs, played out, come to a defect?

use std::path::PathBuf;
use std::sync::Arc;

use checker::budget::{self, Checked};
use checker::engine::{Kind, Program};
use checker::explore::{Cut, Limits};
use checker::play::{self, End, Guides, Horizon, Player, Strategy, SystemPlayer};
use checker::{Error, Outcome};
use language::text::grouped;
use serde::Serialize;
use traces::sets::Trace;

use super::SHARE_OF_A_GRAPH;
use crate::exports::log::Export;
use crate::{Answer, Warning};

pub struct Question<'a> {
    pub program: Arc<Program>,
    pub limits: Limits,
    pub strategy: Strategy,
    pub seed: u64,
    pub steps: usize,
    pub runs: u32,
    pub out: &'a Option<PathBuf>,
    pub is_enriched: bool,
}

#[derive(Default, Serialize)]
pub struct Found {
    pub runs: Vec<Run>,
    pub doomed_choices: usize,
    pub unproven_choices: usize,
    pub complete: bool,
}

#[derive(Serialize)]
pub struct Run {
    pub events: Vec<String>,
    pub end: &'static str,
    /// How it ended, if not normally or at a limit, with the reasons.
    #[serde(skip)]
    pub violation: Option<(Kind, Vec<String>)>,
}

impl Question<'_> {
    pub fn answer(self) -> Result<Answer<Found>, Error> {
        let program = &self.program;
        let explore = || crate::explore(program.clone(), &self.limits, SHARE_OF_A_GRAPH);
        let guides = (self.strategy == Strategy::Smart(Horizon::All)).then(explore).transpose()?.map(Guides::new);
        let mut player = Player::new(program.clone(), SystemPlayer::new(program, self.strategy, guides), self.seed);
        let mut runs: Vec<play::Run> = Vec::new();
        let play = || {
            for number in 1..=self.runs {
                budget::announce(format!("Playing run {}", grouped(number)));
                runs.push(player.run(self.steps));
                budget::checkpoint();
            }
        };
        // Printing an event takes longer than playing it.
        let stop = budget::with_share_of_time(0.2, play).err();
        if let Some(path) = self.out {
            let export = Export::of_runs(program, runs.iter().map(|run| Trace::of(run.events.clone(), 0)).collect());
            export.cut_short(stop.map(Cut::Stopped)).save(path, self.is_enriched)?;
        }
        let runs: Vec<Run> = runs.into_iter().map(|run| Run::of(program, run)).collect();
        let kinds = || runs.iter().map(|run| run.violation.as_ref().map(|(kind, _)| *kind));
        let gap = match stop {
            Some(stop) => Some(stop.to_string()),
            None if runs.iter().all(|run| run.events.is_empty()) => Some("no event was played".to_owned()),
            None => kinds().all(|it| it == Some(Kind::Assumption)).then(|| "every run broke an assumption".to_owned()),
        };
        let outcome = Outcome::of_judging(kinds().flatten().any(Kind::is_defect), gap);
        let (doomed_choices, unproven_choices) = (player.hopeless, player.unproven);
        let found = Found { runs, doomed_choices, unproven_choices, complete: stop.is_none() };
        Ok(Answer::new(outcome, found, Warning::without_search(program)))
    }
}

impl Run {
    fn of(program: &Program, run: play::Run) -> Self {
        let (end, violation) = match run.end {
            End::Finished => ("finished", None),
            End::Stopped => ("limit", None),
            End::Violation(ending) => (
                ending.kind.name(),
                Some((ending.kind, ending.culprits.iter().map(|it| it.describe(program)).collect())),
            ),
        };
        Self { events: run.events.iter().checked().map(|&it| program.event_name(it)).collect(), end, violation }
    }
}
