//! How many traces add to each bar of a histogram, without a pass over the set for each bar where that can be helped.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use fixedbitset::FixedBitSet;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::histogram::{Bar, Gram, Measure};
use super::{Answer, TraceSet};

pub(super) struct TraceCounter<'a> {
    set: &'a TraceSet,
    measure: Measure,
    /// The events that no trace has twice. A bar with one of them occurs once in each of its traces.
    single: FixedBitSet,
    /// For a log, by the object that it is projected on.
    counts: RefCell<FxHashMap<Option<usize>, FxHashMap<Gram, usize>>>,
}

impl<'a> TraceCounter<'a> {
    pub fn new(set: &'a TraceSet, measure: Measure) -> Self {
        // Edges lead to higher nodes, so an event cannot repeat if none of its edges begins at or after another's end.
        let mut spans = vec![(0, u32::MAX); set.alphabet.event_count()];
        for node in set.automaton.node_ids() {
            for edge in set.automaton.edges_of(node) {
                let (last_source, first_target) = &mut spans[edge.event.index()];
                *last_source = node;
                // Nothing follows the last event of a trace, wherever that lies.
                if !set.automaton.edges_of(edge.target).is_empty() {
                    *first_target = edge.target.min(*first_target);
                }
            }
        }
        let single = (0..spans.len()).filter(|&event| set.is_finite() && spans[event].0 < spans[event].1).collect();
        Self { set, measure, single, counts: RefCell::default() }
    }

    pub fn traces_with(&self, bar: &Bar) -> Answer<BigUint> {
        let set = self.set;
        match self.measure {
            Measure::Lengths | Measure::NeverGranted => Ok(bar.occurrences.clone()),
            Measure::Events(length) | Measure::ObjectEvents(length) if set.logged().is_some() => {
                let mut counts = self.counts.borrow_mut();
                let counts = match counts.entry(bar.subject) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(free) => {
                        let lane = bar.subject.map_or_else(|| Ok(set.clone()), |object| set.projected_on(object))?;
                        free.insert(lane.logged().map(|it| it.traces_by_gram(length)).unwrap_or_default())
                    }
                };
                Ok(counts.get(&bar.events[..]).copied().unwrap_or(0).into())
            }
            Measure::Events(_) | Measure::ObjectEvents(_)
                if bar.events.iter().any(|event| self.single.contains(event.index())) =>
            {
                Ok(bar.occurrences.clone())
            }
            measure => set.traces_with(measure, bar),
        }
    }
}
