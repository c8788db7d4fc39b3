//! The set of traces being looked at: where it comes from, and the filters that narrow it.

use std::sync::Arc;

use service::engine::GroupName;
use service::explore::Count;
use service::sets::{Bound, Endless, Filter, Selector, SetOperation, TraceSet};
use service::{Error, Origin, Prepared, Recipe, Sources};

use crate::workspace::Set;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Study {
    pub source: TraceSource,
    /// Each with whether it is switched on.
    pub filters: Vec<(Filter, bool)>,
    pub bound: Bound,
}

/// With the selection, this makes an [`Origin`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TraceSource {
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
    /// Those that fail in this way.
    LogGroup(GroupName),
    LogGroupReplayed(GroupName),
    Named(String),
    Combined(String, SetOperation, String),
}

impl Default for Study {
    fn default() -> Self {
        Self { source: TraceSource::Failing, filters: Vec::new(), bound: Bound::Length(None) }
    }
}

#[derive(Clone)]
pub(crate) struct NamedSet {
    pub name: String,
    pub set: Arc<TraceSet>,
    pub count: Count,
    pub recipe: Set,
}

impl TraceSource {
    pub fn is_log(&self) -> bool {
        matches!(self, Self::Log | Self::LogReplayed | Self::LogGroup(_) | Self::LogGroupReplayed(_))
    }

    pub fn log_group(&self) -> Option<&GroupName> {
        if let Self::LogGroup(name) | Self::LogGroupReplayed(name) = self { Some(name) } else { None }
    }
}

pub(crate) struct Studied {
    pub unfiltered: Count,
    /// For each filter that is on, the traces left after it, or why it does not work.
    pub remaining: Vec<Result<Count, Error>>,
    /// Finite.
    pub set: Arc<TraceSet>,
    pub count: Count,
    pub violations: Count,
    pub was_infinite: bool,
}

impl Studied {
    pub fn of((recipe, sources): (Recipe, Sources)) -> Result<Self, Error> {
        let Prepared { unfiltered, remaining, set, was_infinite } = recipe.prepare(&sources)?;
        // This fills the tables that browsing needs, so that the frame does not have to.
        set.beginning_of(&0_u8.into(), 0);
        let (count, violations) = (set.count(), set.violations());
        Ok(Self { unfiltered, remaining, count, violations, set: Arc::new(set), was_infinite })
    }
}

impl Study {
    pub fn with(&self, filter: Filter) -> Self {
        let mut study = self.clone();
        study.filters.retain(|(other, _)| *other != filter);
        study.filters.push((filter, true));
        study
    }

    /// Its given sets are those of [`Study::names`].
    pub fn recipe(&self, selection: &[Selector]) -> Recipe {
        let origin = match self.source.clone() {
            TraceSource::Failing => Origin::Failing(selection.to_vec()),
            TraceSource::Passing => Origin::Passing,
            TraceSource::Between { from, to } => Origin::Between { from, to },
            TraceSource::Random { runs, steps, seed } => {
                Origin::Random { runs, steps, seed, groups: (!selection.is_empty()).then(|| selection.to_vec()) }
            }
            TraceSource::Log => Origin::Log,
            TraceSource::LogReplayed => Origin::LogReplayed,
            TraceSource::LogGroup(name) => Origin::LogGroup(name),
            TraceSource::LogGroupReplayed(name) => Origin::LogGroupReplayed(name),
            TraceSource::Named(_) => Origin::Given(0),
            TraceSource::Combined(_, operation, _) => {
                Origin::Combined(Box::new(Origin::Given(0)), operation, Box::new(Origin::Given(1)))
            }
        };
        let filters = self.filters.iter().filter(|(_, is_on)| *is_on).map(|(filter, _)| filter.clone()).collect();
        Recipe { origin, endless: Endless::UpToCycle, filters, bound: self.bound }
    }

    pub fn names(&self) -> Vec<&String> {
        match &self.source {
            TraceSource::Named(name) => vec![name],
            TraceSource::Combined(first, _, second) => vec![first, second],
            _ => Vec::new(),
        }
    }
}
