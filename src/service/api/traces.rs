//! Sets of traces.

use std::hash::Hash;

use checker::Error;
use traces::sets::{Bound, FilterKind, Measure, SetOperation, TraceSet};

use super::{Event, Number};

/// A set of traces, which may be far too large to list. Filters see only the events that are still shown.
#[derive(Clone)]
pub struct Traces(pub(super) TraceSet);

impl Traces {
    /// Leaves a finite set as it is, and cuts an infinite one at the length that the window and `playout traces` pick.
    pub fn finite(&self) -> Result<Self, Error> {
        self.0.bounded(Bound::Length(None)).map(Self)
    }

    /// Keeps the traces that contain a match.
    pub fn with(&self, pattern: &str) -> Result<Self, Error> {
        self.0.apply(&FilterKind::With.with(pattern)).map(Self)
    }

    /// Keeps the traces that contain no match.
    pub fn without(&self, pattern: &str) -> Result<Self, Error> {
        self.0.apply(&FilterKind::Without.with(pattern)).map(Self)
    }

    /// Keeps the traces that pass the filter, or applies the transform, of a flag of `playout traces`, as in
    /// `apply("in-order", "a; b")`.
    pub fn apply(&self, flag: &str, operand: &str) -> Result<Self, Error> {
        Ok(Self(self.0.apply(&FilterKind::of_flag(flag)?.with(operand))?))
    }

    /// Keeps the traces that your own automaton accepts. `step` gets its memory and an event's name. The fewer
    /// values the memory takes, the less this costs.
    pub fn keep<M: Clone + Eq + Hash>(
        &self,
        start: M,
        step: impl Fn(&M, &str) -> M,
        accepts: impl Fn(&M) -> bool,
    ) -> Result<Self, Error> {
        self.0.keep(start, |memory, event| step(memory, &self.0.alphabet.event_name(event)), accepts).map(Self)
    }

    /// Keeps the traces of at most `length` events, which makes any set finite.
    pub fn up_to(&self, length: usize) -> Result<Self, Error> {
        self.0.up_to(length).map(Self)
    }

    /// Of an infinite set, takes up to `cap` traces that visit no state twice.
    pub fn simple_paths(&self, cap: usize) -> Result<Self, Error> {
        self.0.bounded(Bound::SimplePaths { cap }).map(Self)
    }

    /// Hides matching events. Traces that then read the same still count separately.
    pub fn hide(&self, pattern: &str) -> Result<Self, Error> {
        self.0.apply(&FilterKind::Hide.with(pattern)).map(Self)
    }

    /// The traces in either set.
    pub fn union(&self, other: &Self) -> Result<Self, Error> {
        self.0.combine(SetOperation::Union, &other.0).map(Self)
    }

    /// The traces in both sets.
    pub fn intersection(&self, other: &Self) -> Result<Self, Error> {
        self.0.combine(SetOperation::Intersection, &other.0).map(Self)
    }

    /// The traces that are not in the other set. If that is an infinite set cut at some length, so is the result.
    pub fn difference(&self, other: &Self) -> Result<Self, Error> {
        self.0.combine(SetOperation::Difference, &other.0).map(Self)
    }

    /// The number of traces, unless there are infinitely many, or the search was incomplete.
    pub fn count(&self) -> Option<Number> {
        self.0.count_in_spec().exact().cloned().map(Number)
    }

    /// The ways in which the set is bounded or sampled. With none, it is exact.
    pub fn caveats(&self) -> Vec<String> {
        self.0.caveats.iter().map(ToString::to_string).collect()
    }

    /// The shown events that occur in every trace, in an order that agrees with any that they always keep.
    pub fn common(&self) -> Result<Vec<String>, Error> {
        Ok(self.0.common()?.iter().map(|common| self.0.alphabet.event_name(common.event)).collect())
    }

    /// The classes of traces by the events that they have beside the common ones, largest first.
    pub fn complements(&self) -> Result<Vec<(Vec<String>, Number)>, Error> {
        Ok(self
            .0
            .complements(usize::MAX)?
            .0
            .into_iter()
            .map(|class| (self.0.alphabet.event_names(&class.events), Number(class.count)))
            .collect())
    }

    /// How often each run of `length` consecutive shown events occurs, most frequent first.
    pub fn histogram(&self, length: usize) -> Result<Vec<(Vec<String>, Number)>, Error> {
        let bars = if length == 0 { Vec::new() } else { self.0.histogram(Measure::Events(length))? };
        Ok(bars.into_iter().map(|bar| (self.0.alphabet.event_names(&bar.events), Number(bar.occurrences))).collect())
    }

    /// The same as [`Traces::nth`], in their parts. The labels of a log are no events of a spec, and give nothing.
    pub fn events_of_nth(&self, position: impl Into<Number>) -> Option<Vec<Event>> {
        Some(Event::all(self.0.alphabet.program().ok()?, self.0.nth(&position.into().0)?.shown_events()))
    }

    /// The shown events of a trace of a finite set, counted from 0.
    pub fn nth(&self, position: impl Into<Number>) -> Option<Vec<String>> {
        Some(self.0.nth(&position.into().0)?.shown_events().map(|event| self.0.alphabet.event_name(event)).collect())
    }
}
