//! `playout run`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::limits::{BudgetFlags, SearchOptions};
use super::{Input, Report, Status, Task};
use crate::budget::{self, Checked, Stop};
use crate::engine::Program;
use crate::error::Error;
use crate::formats;
use crate::formats::log::Export;
use crate::play::{self, End, Guides, Horizon, Player, Strategy, SystemPlayer};
use crate::text::{counted, grouped};
use crate::traces::Trace;

#[derive(Args)]
pub(super) struct Run {
    #[command(flatten)]
    input: Input,
    /// How the system picks; the environment picks at random [default: random, or smart with --horizon]
    #[arg(long, value_enum)]
    strategy: Option<StrategyName>,
    /// How far smart play-out looks [default: superstep]
    #[arg(long, value_name = "superstep|N|all", value_parser = horizon)]
    horizon: Option<Horizon>,
    /// The same seed gives the same runs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// End each run after this many events
    #[arg(long, value_name = "N", default_value_t = 1000)]
    steps: usize,
    /// How many runs to play
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Also write the runs to this file: SEQ, or by its ending .jsonl or .csv
    #[arg(long, value_name = "FILE.seq")]
    out: Option<PathBuf>,
    /// Give each event there the active scenarios, enabled events and objects
    #[arg(long, requires = "out")]
    enriched: bool,
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum StrategyName {
    /// The enabled event that is declared first
    First,
    Random,
    /// An event from which no defect can be forced within the horizon
    Smart,
}

fn horizon(text: &str) -> Result<Horizon, String> {
    match (text, text.parse()) {
        ("superstep", _) => Ok(Horizon::Superstep),
        ("all", _) => Ok(Horizon::All),
        (_, Ok(depth @ 1..=Horizon::DEEPEST)) => Ok(Horizon::Depth(depth)),
        _ => Err(format!("write `superstep`, `all` or a number from 1 to {}", Horizon::DEEPEST)),
    }
}

impl Task for Run {
    fn budget(&self) -> &BudgetFlags {
        &self.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.input.options.json.then(|| json!({"runs": []}))
    }

    fn report(&self) -> Result<Report, Error> {
        formats::check_outputs(&self.out, [&self.input.spec])?;
        let strategy = match (self.strategy, self.horizon) {
            (Some(StrategyName::First), None) => Strategy::First,
            (Some(StrategyName::Random) | None, None) => Strategy::Random,
            (Some(StrategyName::Smart) | None, horizon) => Strategy::Smart(horizon.unwrap_or(Horizon::Superstep)),
            (Some(_), Some(_)) => return Err(Error::input("--horizon goes with --strategy smart")),
        };
        let program = self.input.program()?;
        let needs_graph = strategy == Strategy::Smart(Horizon::All);
        let exploration = needs_graph.then(|| self.search.explore(program.clone())).transpose()?.map(Guides::new);
        let mut player = Player::new(program.clone(), SystemPlayer::new(&program, strategy, exploration), self.seed);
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
        if let Some(path) = &self.out {
            let export = Export::of_runs(&program, runs.iter().map(|run| Trace::of(run.events.clone(), 0)).collect());
            export.save(path, self.enriched)?;
        }
        let has_defect = runs.iter().any(|run| matches!(&run.end, End::Violation(ending) if ending.kind.is_defect()));
        let to_json = || {
            let runs: Vec<_> = runs
                .iter()
                .map(|run| json!({"events": program.event_names(&run.events), "end": end_name(&run.end)}))
                .collect();
            json!({"runs": runs, "doomed_choices": player.hopeless, "unproven_choices": player.unproven,
 "complete": stop.is_none()})
        };
        let status = Status::of(has_defect, stop.is_none());
        Ok(self.input.options.report(status, to_json, || to_text(&program, &runs, &player, stop)))
    }
}

fn end_name(end: &End) -> &'static str {
    match end {
        End::Finished => "finished",
        End::Stopped => "limit",
        End::Violation(ending) => ending.kind.name(),
    }
}

fn to_text(program: &Program, runs: &[play::Run], player: &Player, stop: Option<Stop>) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, run) in (1..).zip(runs) {
        lines.extend(
            (1..).zip(&run.events).checked().map(|(at, &event)| format!("{at:>6}  {}", program.event_name(event))),
        );
        let how = match &run.end {
            End::Finished => "finished normally".to_owned(),
            End::Stopped if stop.is_some() && number == runs.len() => "was cut short".to_owned(),
            End::Stopped => "was stopped by --steps".to_owned(),
            End::Violation(ending) => format!("ended in {}", ending.kind.noun()),
        };
        lines.push(format!("Run {number} {how} after {}.", counted(run.events.len(), "event")));
        if let End::Violation(ending) = &run.end {
            lines.extend(ending.culprits.iter().map(|culprit| format!("  {}", culprit.describe(program))));
        }
    }
    if player.hopeless > 0 {
        lines.push(format!(
            "At {} no event was safe, and the system held out longest.",
            counted(player.hopeless, "choice")
        ));
    }
    if player.unproven > 0 {
        lines.push(format!(
            "At {} the lookahead was cut short before it found a safe event.",
            counted(player.unproven, "choice")
        ));
    }
    lines.extend(stop.map(|stop| format!("Incomplete: {stop}.")));
    lines
}
