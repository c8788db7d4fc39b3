//! The filters and transforms of `playout traces`, as values.

use std::ops::{Bound, RangeBounds};

use crate::traces::{self, FilterKind};

/// Narrows a set of traces, or changes what is shown of them. See [`Traces::filter`](super::Traces::filter).
///
/// A pattern, object or name may be several, with `;` between them.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter(pub(super) traces::Filter);

/// Each constructor takes its operand as it is typed on the command line.
macro_rules! constructors {
    ($($(#[$doc:meta])* $name:ident($operand:ident) => $kind:ident,)*) => {
        $($(#[$doc])* pub fn $name($operand: &str) -> Self {
            Self(FilterKind::$kind.with($operand))
        })*
    };
}

impl Filter {
    constructors! {
        /// Keeps the traces that contain a match.
        with(pattern) => With,
        /// Keeps the traces that contain no match.
        without(pattern) => Without,
        /// Keeps the traces with an event that names the object.
        involving(object) => Involving,
        /// Keeps the traces with no event that names the object.
        not_involving(object) => NotInvolving,
        /// Keeps the traces that visit a state where this holds.
        visits(condition) => Visits,
        /// Keeps the traces in which the scenario or instance is active at some point.
        active(name) => Active,
        /// Keeps the traces in which a match was enabled and another event taken.
        not_chosen(pattern) => NotChosen,
        /// Keeps the traces in which a match is requested and none occurs.
        never_granted(pattern) => NeverGranted,
        /// Keeps the traces with a match of a regular expression, such as `{a(?x)} .* {b(x)}`.
        query(query) => Matches,
        /// Hides matching events.
        hide(pattern) => Hide,
        /// Shows only matching events.
        only(pattern) => Only,
        /// Hides the events that name the object, or any object of a class.
        hide_object(object) => HideObject,
        /// Shows only the events that name the object, or any object of a class.
        only_object(object) => OnlyObject,
        /// Hides events where the scenario or instance requested them.
        hide_requested_by(name) => HideRequested,
        /// Shows events only where the scenario or instance requested them.
        only_requested_by(name) => OnlyRequested,
    }

    /// Keeps the traces with these matches in order, and anything between.
    pub fn in_order(patterns: &[&str]) -> Self {
        Self(FilterKind::InOrder.with(patterns.join("; ")))
    }

    /// Keeps the traces with these matches one right after the other.
    pub fn in_a_row(patterns: &[&str]) -> Self {
        Self(FilterKind::Sequence.with(patterns.join("; ")))
    }

    /// The same, in the trace projected on each object in turn.
    pub fn in_a_row_for_some_object(patterns: &[&str]) -> Self {
        Self(FilterKind::ObjectSequence.with(patterns.join("; ")))
    }

    /// Keeps the traces in which the last message to the object matches.
    pub fn last_received(object: &str, pattern: &str) -> Self {
        Self(FilterKind::LastReceived.with(format!("{object}; {pattern}")))
    }

    /// Keeps the traces of this many events, hidden ones included.
    pub fn length(events: impl RangeBounds<usize>) -> Self {
        let low = match events.start_bound() {
            Bound::Included(&low) => low,
            Bound::Excluded(&low) => low.saturating_add(1),
            Bound::Unbounded => 0,
        };
        Self(FilterKind::Length.with(match events.end_bound() {
            Bound::Included(high) => format!("{low}..{high}"),
            Bound::Excluded(0) => "1..0".to_owned(),
            Bound::Excluded(end) => format!("{low}..{}", end - 1),
            Bound::Unbounded => format!("{low}.."),
        }))
    }

    /// Hides this many of the most frequent events of a finite set.
    pub fn hide_frequent(count: usize) -> Self {
        Self(FilterKind::HideFrequent.with(count.to_string()))
    }

    /// Hides this many of the least frequent events of a finite set.
    pub fn hide_rare(count: usize) -> Self {
        Self(FilterKind::HideRare.with(count.to_string()))
    }
}
