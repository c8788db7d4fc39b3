//! `playout sweep`

use std::sync::Arc;

use clap::Args;
use serde_json::{Map, Value, json};

use super::check::rounded;
use super::limits::{BudgetFlags, SearchOptions};
use super::{Input, Report, Status, Task};
use crate::budget;
use crate::error::Error;
use crate::service::{self, Axis, Sample};
use crate::spec::Spec;
use crate::text::counted;

#[derive(Args)]
pub(super) struct Sweep {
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
    fn budget(&self) -> &BudgetFlags {
        &self.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.input.options.json.then(|| json!({"results": []}))
    }

    fn report(&self) -> Result<Report, Error> {
        let (spec, config) = (Arc::new(Spec::read(&self.input.spec)?), self.input.options.config());
        let announce =
            |(done, _): &(usize, Sample)| budget::announce(format!("{} checked", counted(done + 1, "combination")));
        let limits = self.search.limits();
        let samples: Vec<Sample> = service::sweep(&spec, &config, &self.over, &limits)?
            .enumerate()
            .inspect(announce)
            .map(|(_, it)| it)
            .collect();
        if samples.iter().all(|sample| sample.outcome.is_err()) {
            // The mistake is then most likely in the spec or a flag, and is shown with its place.
            service::compile(
                spec,
                &self.over.iter().fold(config, |all, it| all.set(&it.constant, *it.values.start())),
            )?;
        }
        let is_complete = |sample: &Sample| sample.outcome.as_ref().is_ok_and(|it| it.cut.is_none());
        let result = |sample: &Sample| {
            let constants = self.over.iter().zip(&sample.values).map(|(it, value)| (it.constant.clone(), json!(value)));
            let checked = sample.outcome.as_ref().ok();
            json!({
                "constants": Map::from_iter(constants),
                "complete": is_complete(sample),
                "defect": checked.and_then(|it| it.has_defect()),
                "states": checked.map(|it| rounded(&it.states)),
            "state_count": checked.map(|it| it.states.to_string()),
                "groups": checked.map(|it| &it.defects),
                "error": sample.outcome.as_ref().err(),
            })
        };
        let json = || json!({"complete": samples.iter().all(is_complete), "results": Vec::from_iter(samples.iter().map(result))});
        Ok(self.input.options.report(Status::Done, json, || samples.iter().map(|it| self.line(it)).collect()))
    }
}

impl Sweep {
    fn line(&self, sample: &Sample) -> String {
        let setting = |(axis, value): (&Axis, &i64)| {
            let width = axis.values.start().to_string().len().max(axis.values.end().to_string().len());
            format!("{}={value:<width$}", axis.constant)
        };
        let settings = self.over.iter().zip(&sample.values).map(setting).collect::<Vec<_>>().join(" ");
        let checked = match &sample.outcome {
            Ok(checked) => checked,
            Err(problem) => return format!("{settings}  refused: {problem}"),
        };
        let verdict = match &checked.defects[..] {
            [] if checked.cut.is_some() => "unknown".to_owned(),
            [] => "no defect".to_owned(),
            [only] => format!("defect: {only}"),
            [first, others @ ..] => format!("defect: {first}, and {}", counted(others.len(), "other group")),
        };
        let cut = checked.cut.map(|cut| format!("; incomplete: {cut}")).unwrap_or_default();
        format!("{settings}  {verdict} ({}{cut})", counted(&checked.states, "state"))
    }
}
