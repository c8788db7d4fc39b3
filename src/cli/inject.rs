//! `playout inject`

use std::path::PathBuf;

use clap::Args;
use service::diagnosis::RepairBudget;
use service::diagnosis::injection::Faults;
use service::questions::inject::{Found, Question};
use service::text::counted;
use service::{Answer, Error};

use crate::Options;
use crate::limits::SearchOptions;
use crate::task::{Flags, Task};

#[derive(Args)]
pub(crate) struct Inject {
    /// Specs that have no defect
    #[arg(required_unless_present = "faults")]
    specs: Vec<PathBuf>,
    /// Try the faults that this file lists
    #[arg(long, value_name = "FILE.json")]
    faults: Vec<PathBuf>,
    /// Also give the rates without each condition and each part of the score
    #[arg(long)]
    ablation: bool,
    /// At most this many defects for each spec
    #[arg(long, value_name = "N", default_value_t = 25)]
    count: usize,
    /// Drop scenarios and conjuncts and shift constants, in place of making slips
    #[arg(long)]
    design: bool,
    /// Explore at most about this many states for each defect, to check repairs
    #[arg(long, value_name = "STATES", default_value_t = RepairBudget::default().states)]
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
    type Found = Found;

    fn flags(&self) -> Flags<'_> {
        Flags { budget: &self.search.budget, json: self.options.json }
    }

    fn answer(&self) -> Result<Answer<Found>, Error> {
        let question = Question {
            programs: self.specs.iter().map(|path| self.options.program(path)).collect::<Result<_, _>>()?,
            lists: self.faults.clone(),
            limits: self.search.limits(),
            faults: if self.design { Faults::OfDesign } else { Faults::Slips },
            repair_budget: RepairBudget { is_ablation: self.ablation, ..RepairBudget::of(self.budget) },
            count: self.count,
            seed: self.seed,
        };
        question.answer()
    }

    fn report(&self, Answer { found, .. }: &Answer<Found>) -> Vec<String> {
        let names = [
            "What is at fault ranks first",
            "  in a random ranking",
            "It is among the first three",
            "  in a random ranking",
            "The first repair is sound",
            "  and gives back the very same runs",
            "  and changes a requirement just if the fault is in one: it is right",
            "One of the first three is right",
            "The first is right after at most two questions",
            "The search for repairs is complete",
        ];
        let title = format!("{}:", counted(found.defects.len(), "defect"));
        let rates = found.rates.values().zip(names).map(|(rate, name)| format!("{:>4.0}%  {name}", 100.0 * rate));
        let without = found.without.iter().map(|(name, [first, three])| {
            format!("{:>4.0}%  right, and {:.0}% among three, without \"{name}\"", 100.0 * first, 100.0 * three)
        });
        [title].into_iter().chain(rates).chain(without).collect()
    }
}
