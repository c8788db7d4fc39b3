//! With which values of some constants does the spec have a defect?

use std::sync::Arc;

use checker::engine::Config;
use checker::explore::Limits;
use checker::{Error, Outcome, budget};
use indexmap::IndexMap;
use language::Spec;
use language::text::{counted, listed};
use serde::Serialize;

use super::Total;
use crate::{Answer, Axis, Sample, Warning};

#[derive(Default, Serialize)]
pub struct Found {
    complete: bool,
    pub results: Vec<Combination>,
}

#[derive(Serialize)]
pub struct Combination {
    pub constants: IndexMap<String, i64>,
    #[serde(flatten)]
    pub outcome: Outcome,
    complete: bool,
    defect: Option<bool>,
    pub states: Option<Total>,
    pub groups: Option<Vec<String>>,
    pub error: Option<String>,
    warnings: Vec<Warning>,
    #[serde(skip)]
    pub cut: Option<String>,
}

pub fn answer(spec: Arc<Spec>, config: Config, axes: &[Axis], limits: &Limits) -> Result<Answer<Found>, Error> {
    let combination = |(done, sample)| {
        budget::announce(format!("{} checked", counted(done, "combination")));
        Combination::of(axes, sample)
    };
    let results: Vec<_> = (1..).zip(crate::sweep(&spec, &config, axes, limits)?).map(combination).collect();
    if results.iter().all(|it| it.error.is_some()) {
        // The mistake is then most likely in the spec or a flag, and is shown with its place.
        crate::compile(spec, &axes.iter().fold(config, |all, it| all.set(&it.constant, *it.values.start())))?;
    }
    let mut warned: IndexMap<String, (&Warning, Vec<String>)> = IndexMap::new();
    for (warning, result) in results.iter().flat_map(|result| result.warnings.iter().map(move |it| (it, result))) {
        warned.entry(warning.to_string()).or_insert((warning, Vec::new())).1.push(result.settings());
    }
    let warning = |(warning, settings): (&Warning, Vec<String>)| match settings.len() == results.len() {
        true => warning.clone(),
        false => {
            Warning { message: format!("with {}: {}", listed(settings, "or"), warning.message), ..warning.clone() }
        }
    };
    let warnings = warned.into_values().map(warning).collect();
    let gap = results.iter().find_map(|it| Some(format!("with {}, {}", it.settings(), it.outcome.reason()?)));
    let outcome = Outcome::of_judging(results.iter().any(|it| it.outcome == Outcome::Refuted), gap);
    Ok(Answer::new(outcome, Found { complete: results.iter().all(|it| it.complete), results }, warnings))
}

impl Combination {
    fn of(axes: &[Axis], Sample { values, checked }: Sample) -> Self {
        let (error, checked) = (checked.as_ref().err().cloned(), checked.ok());
        let refusal = || Outcome::Undecided(format!("the spec is refused: {}", error.clone().unwrap_or_default()));
        let outcome = checked.as_ref().map_or_else(refusal, |it| it.outcome.clone());
        Self {
            constants: axes.iter().map(|it| it.constant.clone()).zip(values).collect(),
            complete: checked.as_ref().is_some_and(|it| it.cut.is_none()),
            defect: outcome.reason().is_none().then_some(outcome == Outcome::Refuted),
            states: checked.as_ref().map(|it| Total(it.states.clone())),
            groups: checked.as_ref().map(|it| it.defects.clone()),
            cut: checked.as_ref().and_then(|it| it.cut).map(|it| it.to_string()),
            warnings: checked.map(|it| it.warnings).unwrap_or_default(),
            outcome,
            error,
        }
    }

    fn settings(&self) -> String {
        Vec::from_iter(self.constants.iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
    }
}
