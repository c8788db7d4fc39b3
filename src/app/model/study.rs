//! The set of traces being looked at: where it comes from, and the chips that narrow it.

use std::sync::Arc;

use super::Verdicts;
use crate::app::worker::Same;
use crate::engine::Program;
use crate::explore::{Count, Exploration};
use crate::formats::workspace::Set;
use crate::logs::{Log, ReplayOptions};
use crate::spec::Diagnostics;
use crate::traces::{Bound, Collection, Filter, Selector, SetOperation, TraceSet};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::app) struct Study {
    pub origin: Origin,
    /// Each with whether it is switched on.
    pub chips: Vec<(Filter, bool)>,
    pub bound: Bound,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::app) enum Origin {
    /// The selected groups, or with none selected every defect.
    Failing,
    Passing,
    Between {
        from: String,
        to: String,
    },
    Random {
        runs: usize,
        steps: usize,
        seed: u64,
    },
    Log,
    /// The log's traces as runs of the spec.
    LogReplayed,
    /// Those that fail in the way that this title names.
    LogGroup(String),
    Named(String),
    Combined(String, SetOperation, String),
}

impl Default for Study {
    fn default() -> Self {
        Self { origin: Origin::Failing, chips: Vec::new(), bound: Bound::Length(None) }
    }
}

#[derive(Clone)]
pub(in crate::app) struct NamedSet {
    pub name: String,
    pub set: Arc<TraceSet>,
    pub count: Count,
    pub recipe: Set,
}

/// All that a study may draw on.
#[derive(Clone, PartialEq)]
pub(in crate::app) struct Material {
    pub program: Same<Program>,
    pub exploration: Option<Same<Exploration>>,
    pub log: Option<(Same<Log>, ReplayOptions)>,
    pub selection: Vec<Selector>,
    pub named: Vec<Same<TraceSet>>,
}

impl Origin {
    pub fn is_log(&self) -> bool {
        matches!(self, Self::Log | Self::LogReplayed | Self::LogGroup(_))
    }
}

pub(in crate::app) struct Studied {
    pub unfiltered: Count,
    /// For each chip, the traces left after it, or why it does not work. Nothing if it is off.
    pub remaining: Vec<Option<Result<Count, String>>>,
    /// Finite.
    pub set: Arc<TraceSet>,
    pub count: Count,
    pub violations: Count,
    pub was_infinite: bool,
}

impl Study {
    pub fn with(&self, chip: Filter) -> Self {
        let mut study = self.clone();
        study.chips.retain(|(other, _)| *other != chip);
        study.chips.push((chip, true));
        study
    }

    pub fn carry_out(&self, material: &Material) -> Result<Studied, Diagnostics> {
        let Material { program: Same(program), exploration, log, selection, named } = material;
        let exploration = || exploration.as_ref().ok_or_else(|| Diagnostics::plain("The search is not done yet."));
        let log = || {
            log.as_ref().map(|(log, options)| (&log.0, *options)).ok_or_else(|| Diagnostics::plain("No log is open."))
        };
        let collect = |collection| Ok::<_, Diagnostics>(TraceSet::collect(&exploration()?.0, &collection)?);
        let selected = (!selection.is_empty()).then(|| selection.to_vec());
        let mut set = match (self.origin.clone(), &named[..]) {
            (Origin::Log, _) => TraceSet::of_log(log()?.0, None),
            (Origin::LogReplayed, _) => TraceSet::replayed(program, log()?.0, log()?.1)?,
            (Origin::LogGroup(title), _) => {
                let group = Verdicts::of(log()?.0, program, log()?.1)?.groups.swap_remove(&title);
                TraceSet::of_log(log()?.0, Some(group.map(|(_, traces)| traces).unwrap_or_default()))
            }
            (Origin::Failing, _) => {
                collect(Collection::Violating(selected.unwrap_or_else(|| vec![Selector::default()])))?
            }
            (Origin::Passing, _) => collect(Collection::Passing)?,
            (Origin::Between { to, .. }, _) if to.trim().is_empty() => {
                return Err(Diagnostics::plain("Say where the runs end, and press Enter."));
            }
            (Origin::Between { from, to }, _) => collect(Collection::Between { from, to })?,
            (Origin::Random { runs, steps, seed }, _) => {
                TraceSet::random(program, runs, steps, seed, selected.as_deref())?
            }
            (Origin::Named(_), [Same(set)]) => (**set).clone(),
            (Origin::Combined(_, operation, _), [Same(first), Same(second)]) => first.combine(operation, second)?,
            _ => return Err(Diagnostics::plain("That set has been removed.")),
        };
        let unfiltered = set.count();
        let mut remaining = Vec::new();
        for (chip, is_on) in &self.chips {
            let applied = is_on.then(|| set.apply(chip).map_err(|problem| problem.headline()));
            remaining.push(applied.map(|applied| applied.map(|narrowed| set = narrowed).map(|()| set.count())));
        }
        let was_infinite = !set.is_finite();
        let set = set.bounded(self.bound)?;
        // This fills the tables that browsing needs, so that the frame does not have to.
        set.beginning_of(&0_u8.into(), 0);
        Ok(Studied {
            unfiltered,
            remaining,
            count: set.count(),
            violations: set.violations(),
            set: Arc::new(set),
            was_infinite,
        })
    }

    pub fn names(&self) -> Vec<&String> {
        match &self.origin {
            Origin::Named(name) => vec![name],
            Origin::Combined(first, _, second) => vec![first, second],
            _ => Vec::new(),
        }
    }
}
