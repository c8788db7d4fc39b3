//! The library: the debugging method as a chain of calls.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use crate::engine::{Config, Kind, Program};
use crate::explore::{self, Exploration, Limits, Progress};
use crate::spec::{Diagnostics, Spec};
use crate::traces::{Bound, ChipKind, Collection, Measure, Selector, SetOperation, TraceSet};

impl Spec {
    /// Finds every violation, within the same limits as `playout check`.
    pub fn explore(&self, config: &Config) -> Result<Analysis, Diagnostics> {
        let program = Arc::new(Program::compile(Arc::new(self.clone()), config)?);
        Ok(Analysis(Arc::new(Exploration::of(program, &Limits::default(), &Progress::default()))))
    }
}

/// An explored spec.
#[derive(Clone)]
pub struct Analysis(Arc<Exploration>);

/// The violations of one kind, scenario and last event.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group {
    /// What went wrong.
    pub kind: Kind,
    /// The violated scenario. A divergence and an error in an effect have none.
    pub scenario: Option<String>,
    /// The violating event, if it is an event that ends the run.
    pub event: Option<String>,
    /// A shortest run into the group.
    pub example: Vec<String>,
    /// The events that follow the example for ever, if it is endless.
    pub cycle: Vec<String>,
}

impl Analysis {
    /// Whether the search saw every state. If it did not, an empty list of groups proves nothing.
    pub fn is_complete(&self) -> bool {
        self.0.graph.cut.is_none()
    }

    /// The number of states found.
    pub fn states(&self) -> usize {
        self.0.graph.state_count()
    }

    /// Every group of violations.
    pub fn groups(&self) -> Vec<Group> {
        let program = self.0.program();
        let group = |group: &explore::Group| Group {
            kind: group.key.kind,
            scenario: group.key.scenario_name(program).map(str::to_owned),
            event: group.key.event_name(program),
            example: program.event_names(&group.example),
            cycle: program.event_names(&group.cycle),
        };
        self.0.groups.iter().map(group).collect()
    }

    /// The traces of one group. If all of them are endless, the set holds one lasso, and its caveats say so.
    pub fn traces_of(&self, group: &Group) -> Result<Traces, Diagnostics> {
        let Group { kind, scenario, event, .. } = group.clone();
        self.collect(&Collection::Violating(vec![Selector {
            kind: Some(kind),
            culprit: Some(scenario),
            event: Some(event),
        }]))
    }

    /// The runs that end in any defect.
    pub fn failing(&self) -> Result<Traces, Diagnostics> {
        Ok(Traces(self.collect(&Collection::Violating(vec![Selector::default()]))?.0.without_lassos()))
    }

    /// The runs that end normally.
    pub fn passing(&self) -> Result<Traces, Diagnostics> {
        self.collect(&Collection::Passing)
    }

    fn collect(&self, collection: &Collection) -> Result<Traces, Diagnostics> {
        TraceSet::collect(&self.0, collection, Arc::default()).map(Traces)
    }
}

/// A set of traces, which may be far too large to list. Filters see only the events that are still shown.
#[derive(Clone)]
pub struct Traces(TraceSet);

/// A whole number of any size. It displays in decimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(num_bigint::BigUint);

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl From<u64> for Number {
    fn from(number: u64) -> Self {
        Self(number.into())
    }
}

impl Traces {
    /// Keeps the traces that contain a match.
    pub fn with(&self, pattern: &str) -> Result<Self, Diagnostics> {
        self.0.apply(&ChipKind::With.with(pattern)).map(Self)
    }

    /// Keeps the traces that contain no match.
    pub fn without(&self, pattern: &str) -> Result<Self, Diagnostics> {
        self.0.apply(&ChipKind::Without.with(pattern)).map(Self)
    }

    /// Keeps the traces that pass the filter, or applies the transform, of a flag of `playout traces`, as in
    /// `apply("in-order", "a; b")`.
    pub fn apply(&self, flag: &str, operand: &str) -> Result<Self, Diagnostics> {
        self.0.apply(&ChipKind::of_flag(flag)?.with(operand)).map(Self)
    }

    /// Keeps the traces that your own automaton accepts. `step` gets its memory and an event's name. The fewer
    /// values the memory takes, the less this costs.
    pub fn keep<M: Clone + Eq + Hash>(
        &self,
        start: M,
        step: impl Fn(&M, &str) -> M,
        accepts: impl Fn(&M) -> bool,
    ) -> Result<Self, Diagnostics> {
        self.0.keep(start, |memory, event| step(memory, &self.0.alphabet.event_name(event)), accepts).map(Self)
    }

    /// Keeps the traces of at most `length` events, which makes any set finite.
    pub fn up_to(&self, length: usize) -> Result<Self, Diagnostics> {
        self.0.up_to(length).map(Self)
    }

    /// Of an infinite set, takes up to `cap` traces that visit no state twice.
    pub fn simple_paths(&self, cap: usize) -> Result<Self, Diagnostics> {
        self.0.bounded(Bound::SimplePaths { cap }).map(Self)
    }

    /// Hides matching events. Traces that then read the same still count separately.
    pub fn hide(&self, pattern: &str) -> Result<Self, Diagnostics> {
        self.0.apply(&ChipKind::Hide.with(pattern)).map(Self)
    }

    /// The traces in either set.
    pub fn union(&self, other: &Self) -> Result<Self, Diagnostics> {
        self.0.combine(SetOperation::Union, &other.0).map(Self)
    }

    /// The traces in both sets.
    pub fn intersection(&self, other: &Self) -> Result<Self, Diagnostics> {
        self.0.combine(SetOperation::Intersection, &other.0).map(Self)
    }

    /// The traces that are not in the other set.
    pub fn difference(&self, other: &Self) -> Result<Self, Diagnostics> {
        self.0.combine(SetOperation::Difference, &other.0).map(Self)
    }

    /// The number of traces, unless there are infinitely many.
    pub fn count(&self) -> Option<Number> {
        self.0.count().exact().cloned().map(Number)
    }

    /// The ways in which the set is bounded or sampled. With none, it is exact.
    pub fn caveats(&self) -> Vec<String> {
        self.0.caveats.iter().map(ToString::to_string).collect()
    }

    /// The shown events that occur in every trace, in an order that agrees with any that they always keep.
    pub fn common(&self) -> Result<Vec<String>, Diagnostics> {
        Ok(self.0.common()?.iter().map(|common| self.0.alphabet.event_name(common.event)).collect())
    }

    /// The hundred largest classes of traces by the events that they have beside the common ones.
    pub fn complements(&self) -> Result<Vec<(Vec<String>, Number)>, Diagnostics> {
        Ok(self
            .0
            .complements(100)?
            .0
            .into_iter()
            .map(|class| (self.0.alphabet.event_names(&class.events), Number(class.count)))
            .collect())
    }

    /// How often each run of `length` consecutive shown events occurs, most frequent first.
    pub fn histogram(&self, length: usize) -> Result<Vec<(Vec<String>, Number)>, Diagnostics> {
        let bars = if length == 0 { Vec::new() } else { self.0.histogram(Measure::Events(length))? };
        Ok(bars.into_iter().map(|bar| (self.0.alphabet.event_names(&bar.events), Number(bar.occurrences))).collect())
    }

    /// The shown events of a trace of a finite set, counted from 0.
    pub fn nth(&self, position: impl Into<Number>) -> Option<Vec<String>> {
        Some(self.0.nth(&position.into().0)?.shown_events().map(|event| self.0.alphabet.event_name(event)).collect())
    }
}
