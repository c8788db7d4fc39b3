//! `playout inject`

use crate::explain::Allowance;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::limits::{BudgetFlags, SearchOptions};
use super::{Options, Report, Status, Task};
use crate::error::Error;
use crate::explain::injection::{Faults, Trial, inject};
use crate::text::counted;

#[derive(Args)]
pub(super) struct Inject {
    /// Specs that have no defect
    #[arg(required = true)]
    specs: Vec<PathBuf>,
    /// At most this many defects for each spec
    #[arg(long, value_name = "N", default_value_t = 25)]
    count: usize,
    /// Drop scenarios and conjuncts and shift constants, in place of making slips
    #[arg(long)]
    design: bool,
    /// Explore at most about this many states for each defect, to check repairs
    #[arg(long, value_name = "STATES", default_value_t = Allowance::default().states)]
    budget: usize,
    /// The same seed gives the same defects
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    search: SearchOptions,
}

impl Task for Inject {
    fn budget(&self) -> &BudgetFlags {
        &self.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.options.json.then(|| json!({"defects": []}))
    }

    fn report(&self) -> Result<Report, Error> {
        // Each with its spec, and the number of scenarios that a random ranking has to choose from.
        let mut trials: Vec<(String, usize, Trial)> = Vec::new();
        for path in &self.specs {
            let sound = self.search.explore(self.options.program(path)?)?;
            let choices = sound.program().roster.iter().filter(|it| it.iter().any(|switch| switch.on)).count();
            let found = inject(
                &sound,
                (if self.design { Faults::OfDesign } else { Faults::Slips }, Allowance::of(self.budget)),
                self.count,
                self.seed,
            );
            let found = found.map_err(|problem| Error::input(format!("{}: {}", path.display(), problem.headline())))?;
            trials.extend(found.into_iter().map(|trial| (path.display().to_string(), choices, trial)));
        }
        let mean = |value: &dyn Fn(usize, &Trial) -> f64| {
            trials.iter().map(|(_, choices, trial)| value(*choices, trial)).sum::<f64>() / trials.len().max(1) as f64
        };
        let within = |top: usize| mean(&|_, trial| trial.rank.is_some_and(|rank| rank <= top).into());
        let by_chance = |top: usize| mean(&|choices, _| top.min(choices) as f64 / choices as f64);
        let rates = [
            ("first", "What is at fault ranks first", within(1)),
            ("first_at_random", "  in a random ranking", by_chance(1)),
            ("top_three", "It is among the first three", within(3)),
            ("top_three_at_random", "  in a random ranking", by_chance(3)),
            ("sound", "The first repair is sound", mean(&|_, trial| trial.is_sound.into())),
            ("exact", "  and gives back the very same runs", mean(&|_, trial| trial.is_exact.into())),
            ("right", "The first repair is right", mean(&|_, trial| (trial.right_repair == Some(1)).into())),
            ("right_in_three", "One of the first three is", mean(&|_, trial| trial.right_repair.is_some().into())),
        ];
        let to_json = || {
            let trial = |(spec, _, it): &(String, usize, Trial)| {
                json!({"spec": spec, "kind": it.kind, "scenario": it.origin, "slip": it.slip, "rank": it.rank,
                    "first_repair": it.first_repair, "sound": it.is_sound, "exact": it.is_exact, "right_repair": it.right_repair})
            };
            let rates: serde_json::Map<_, _> =
                rates.iter().map(|(key, _, rate)| (key.to_string(), json!(rate))).collect();
            json!({"rates": rates, "defects": trials.iter().map(trial).collect::<Vec<_>>()})
        };
        let to_text = || {
            let title = format!("{} in {}:", counted(trials.len(), "defect"), counted(self.specs.len(), "spec"));
            [title]
                .into_iter()
                .chain(rates.iter().map(|(_, name, rate)| format!("{:>4.0}%  {name}", 100.0 * rate)))
                .collect()
        };
        Ok(self.options.report(Status::Done, to_json, to_text))
    }
}
