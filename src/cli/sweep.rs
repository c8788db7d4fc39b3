//! `playout sweep`

use std::sync::Arc;

use clap::Args;
use service::questions::sweep::{self, Combination, Found};
use service::spec::Spec;
use service::text::counted;
use service::{Answer, Axis, Error};

use crate::Input;
use crate::limits::SearchOptions;
use crate::task::{Flags, Task};

#[derive(Args)]
pub(crate) struct Sweep {
    #[command(flatten)]
    input: Input,
    /// A constant and the values to try, both ends included; repeat it for every combination of several
    #[arg(long, value_name = "NAME=LOW..HIGH", value_parser = axis, required = true)]
    over: Vec<Axis>,
    #[command(flatten)]
    search: SearchOptions,
}

fn axis(text: &str) -> Result<Axis, String> {
    let (constant, range) = text.split_once('=').ok_or("write the name and the range, as in K=6..12")?;
    let (low, high) = range.split_once("..").unwrap_or((range, range));
    let number = |text: &str| text.trim().parse().map_err(|_| format!("`{text}` is not a 64-bit integer"));
    Ok(Axis { constant: constant.trim().to_owned(), values: number(low)?..=number(high)? })
}

impl Task for Sweep {
    type Found = Found;

    fn flags(&self) -> Flags<'_> {
        Flags { budget: &self.search.budget, json: self.input.options.json }
    }

    fn answer(&self) -> Result<Answer<Found>, Error> {
        let (spec, config) = (Arc::new(Spec::read(&self.input.spec)?), self.input.options.config());
        sweep::answer(spec, config, &self.over, &self.search.limits())
    }

    fn report(&self, Answer { found, .. }: &Answer<Found>) -> Vec<String> {
        found.results.iter().map(|it| self.line(it)).collect()
    }
}

impl Sweep {
    fn line(&self, result: &Combination) -> String {
        let setting = |(axis, value): (&Axis, &i64)| {
            let width = axis.values.start().to_string().len().max(axis.values.end().to_string().len());
            format!("{}={value:<width$}", axis.constant)
        };
        let settings = self.over.iter().zip(result.constants.values()).map(setting).collect::<Vec<_>>().join(" ");
        let (Some(groups), Some(states)) = (&result.groups, result.states.as_ref().map(|it| &it.0)) else {
            return format!("{settings}  refused: {}", result.error.as_deref().unwrap_or_default());
        };
        let verdict = match (&groups[..], result.outcome.reason()) {
            ([], None) => "no defect".to_owned(),
            ([], Some(_)) if result.cut.is_some() => "unknown".to_owned(),
            ([], Some(reason)) => format!("unknown: {reason}"),
            ([only], _) => format!("defect: {only}"),
            ([first, others @ ..], _) => format!("defect: {first}, and {}", counted(others.len(), "other group")),
        };
        let cut = result.cut.as_ref().map(|cut| format!("; incomplete: {cut}")).unwrap_or_default();
        format!("{settings}  {verdict} ({}{cut})", counted(states, "state"))
    }
}
