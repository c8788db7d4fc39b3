//! The set of traces being looked at: where it comes from, and the chips that narrow it.

use std::sync::Arc;

use crate::explore::{Count, Exploration, Progress};
use crate::spec::Diagnostics;
use crate::traces::{Bound, Chip, Collection, Selector, SetOperation, TraceSet};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::app) struct Study {
    pub origin: Origin,
    /// Each with whether it is switched on.
    pub chips: Vec<(Chip, bool)>,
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
    pub fn with(&self, chip: Chip) -> Self {
        let mut study = self.clone();
        study.chips.retain(|(other, _)| *other != chip);
        study.chips.push((chip, true));
        study
    }

    pub fn carry_out(
        &self,
        exploration: &Arc<Exploration>,
        selection: &[Selector],
        named: &[Arc<TraceSet>],
        progress: Arc<Progress>,
    ) -> Result<Studied, Diagnostics> {
        let collect = |collection| TraceSet::collect(exploration, &collection, progress.clone());
        let selected = (!selection.is_empty()).then(|| selection.to_vec());
        let mut set = match (self.origin.clone(), named) {
            (Origin::Failing, _) => {
                collect(Collection::Violating(selected.unwrap_or_else(|| vec![Selector::default()])))?
            }
            (Origin::Passing, _) => collect(Collection::Passing)?,
            (Origin::Between { to, .. }, _) if to.trim().is_empty() => {
                return Err(Diagnostics::plain("Say where the runs end, and press Enter."));
            }
            (Origin::Between { from, to }, _) => collect(Collection::Between { from, to })?,
            (Origin::Random { runs, steps, seed }, _) => {
                collect(Collection::Random { runs, steps, seed, selectors: selected })?
            }
            (Origin::Named(_), [set]) => set.watched_by(progress.clone()),
            (Origin::Combined(_, operation, _), [first, second]) => {
                first.watched_by(progress.clone()).combine(operation, second)?
            }
            _ => return Err(Diagnostics::plain("That set has been removed.")),
        };
        let unfiltered = set.count();
        let mut remaining = Vec::new();
        for (chip, is_on) in &self.chips {
            let applied = is_on.then(|| set.apply(chip).map_err(|problem| problem.headline()));
            remaining.push(applied.map(|applied| applied.map(|narrowed| set = narrowed).map(|()| set.count())));
        }
        let was_infinite = !set.is_finite();
        let set = set.bounded(self.bound)?.watched_by(Arc::default());
        // This fills the tables that browsing needs, so that the frame does not have to.
        set.nth(&0_u8.into());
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
