//! One verdict for each combination of some constants' values.

use std::ops::RangeInclusive;
use std::sync::Arc;

use num_bigint::BigUint;

use super::{Afterwards, Method};
use crate::budget;
use crate::engine::Config;
use crate::error::Error;
use crate::explore::{Cut, Limits};
use crate::spec::{Diagnostic, Diagnostics, Spec, Value, did_you_mean};

const MOST_COMBINATIONS: u128 = 10_000;

/// A constant, and the values to try.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Axis {
    pub constant: String,
    pub values: RangeInclusive<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sample {
    /// One for each axis.
    pub values: Vec<Value>,
    /// Or why the spec is refused with these values.
    pub outcome: Result<Checked, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Checked {
    pub states: BigUint,
    /// The titles of the groups.
    pub defects: Vec<String>,
    pub cut: Option<Cut>,
}

impl Checked {
    /// Unknown where the search was cut short before it found one.
    pub fn has_defect(&self) -> Option<bool> {
        (!self.defects.is_empty() || self.cut.is_none()).then_some(!self.defects.is_empty())
    }
}

/// Each combination is checked when it is asked for, the last axis changing fastest. Once the budget is spent, the
/// rest are given as cut short.
pub(crate) fn sweep<'a>(
    spec: &'a Arc<Spec>,
    config: &'a Config,
    axes: &'a [Axis],
    limits: &'a Limits,
) -> Result<impl Iterator<Item = Sample> + 'a, Error> {
    let sample = move |values: Vec<Value>| {
        let config =
            axes.iter().zip(&values).fold(config.clone(), |config, (it, &value)| config.set(&it.constant, value));
        let outcome = match budget::attempt(|| check(spec, &config, limits)).unwrap_or_else(|stop| Err(stop.into())) {
            Err(Error::Stopped(stop)) => {
                Ok(Checked { states: BigUint::ZERO, defects: Vec::new(), cut: Some(Cut::Stopped(stop)) })
            }
            Err(Error::Input(problems)) => Err(problems.headline()),
            other => other.map_err(|error| error.to_string()),
        };
        Sample { values, outcome }
    };
    Ok(combinations(spec, axes)?.into_iter().map(sample))
}

fn check(spec: &Arc<Spec>, config: &Config, limits: &Limits) -> Result<Checked, Error> {
    budget::checkpoint();
    let program = super::compile(spec.clone(), config)?;
    let exploration =
        budget::aside(|| super::check(program, limits, &Method::default(), Afterwards::Nothing))?.exploration;
    let defects = exploration.groups.iter().filter(|group| group.key.kind.is_defect());
    let defects = defects.map(|group| group.key.title(exploration.program())).collect();
    Ok(Checked {
        states: exploration.size().states,
        defects,
        cut: exploration.graph.cut.filter(|_| !exploration.is_complete()),
    })
}

fn combinations(spec: &Spec, axes: &[Axis]) -> Result<Vec<Vec<Value>>, Error> {
    let mut all = vec![Vec::new()];
    for (at, Axis { constant, values }) in axes.iter().enumerate() {
        let known = || spec.constants.iter().map(|it| it.name.as_str());
        if known().all(|name| name != constant) {
            let problem = Diagnostic::unplaced(format!("{} has no constant `{constant}`", spec.source.name));
            return Err(
                Diagnostics::new(spec.source.clone(), vec![problem.help(did_you_mean(constant, known()))]).into()
            );
        }
        if axes[..at].iter().any(|other| other.constant == *constant) {
            return Err(Error::input(format!("`{constant}` is given two ranges")));
        }
        if values.is_empty() {
            return Err(Error::input(format!("the range of `{constant}` is empty: write the lower value first")));
        }
        if (u128::from(values.end().abs_diff(*values.start())) + 1) * all.len() as u128 > MOST_COMBINATIONS {
            return Err(Error::input(format!("this makes too many combinations: the limit is {MOST_COMBINATIONS}")));
        }
        all = all.iter().flat_map(|first| values.clone().map(move |value| [&first[..], &[value]].concat())).collect();
    }
    Ok(all)
}
