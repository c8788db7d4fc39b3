//! `playout inject`

use std::path::PathBuf;

use clap::Args;
use service::diagnosis::Allowance;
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
    type Found = Found;

    fn flags(&self) -> Flags<'_> {
        Flags { budget: &self.search.budget, json: self.options.json }
    }

    fn answer(&self) -> Result<Answer<Found>, Error> {
        let question = Question {
            programs: self.specs.iter().map(|path| self.options.program(path)).collect::<Result<_, _>>()?,
            limits: self.search.limits(),
            faults: if self.design { Faults::OfDesign } else { Faults::Slips },
            allowance: Allowance::of(self.budget),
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
            "The first repair is right",
            "One of the first three is",
        ];
        let title = format!("{} in {}:", counted(found.defects.len(), "defect"), counted(self.specs.len(), "spec"));
        let rates = found.rates.values().zip(names).map(|(rate, name)| format!("{:>4.0}%  {name}", 100.0 * rate));
        [title].into_iter().chain(rates).collect()
    }
}
