//! What the traces of a set share, and the classes into which the rest falls.

use std::hash::Hash;

use checker::engine::EventId;
use fixedbitset::FixedBitSet;
use num_bigint::BigUint;

use super::automaton::Edge;
use super::browse::Trace;
use super::{Answer, TraceSet};

/// Classes can be as many as the traces, so the search for them gives up early.
const MOST_CLASS_WORK: usize = 6_000_000;

/// The order is worked out for this many common events.
pub(super) const MOST_ORDERED: usize = 4096;

/// A shown event that occurs in every trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Common {
    pub event: EventId,
    /// The common events that have always occurred before it does. They come before it in the list.
    pub after: Vec<EventId>,
}

#[derive(Clone, Debug)]
pub struct Class {
    /// What makes the class: a set of events, or a sequence of them.
    pub events: Vec<EventId>,
    pub count: BigUint,
    pub example: Option<Trace>,
}

impl TraceSet {
    pub fn common(&self) -> Answer<Vec<Common>> {
        if let Some(logged) = self.logged() {
            return Ok(logged.common());
        }
        let automaton = self.finite()?;
        // Only the events of one trace can be in all, and their order there agrees with any that is always kept.
        let shortest = self.shortest();
        let candidates: indexmap::IndexSet<EventId> = shortest.iter().flat_map(Trace::shown_events).collect();
        let mut positions = vec![usize::MAX; self.alphabet.event_count()];
        candidates.iter().enumerate().for_each(|(position, event)| positions[event.index()] = position);
        let mut is_common = vec![false; candidates.len()];
        let mut before = vec![FixedBitSet::with_capacity(candidates.len()); candidates.len().min(MOST_ORDERED)];
        // For 64 candidates at a time: those that have occurred on every path to each node.
        for first in (0..candidates.len()).step_by(64) {
            let mut seen = vec![u64::MAX; automaton.nodes.len()];
            automaton.roots.iter().for_each(|&root| seen[root as usize] = 0);
            let (mut at_ends, mut before_each) = (u64::MAX, vec![u64::MAX; candidates.len()]);
            for node in automaton.node_ids() {
                let here = seen[node as usize];
                at_ends &= if automaton.nodes[node as usize].end.copies > 0 { here } else { u64::MAX };
                for edge in automaton.edges_of(node) {
                    let position = if edge.is_shown { positions[edge.event.index()] } else { usize::MAX };
                    before_each.get_mut(position).into_iter().for_each(|bits| *bits &= here);
                    seen[edge.target as usize] &=
                        here | if (first..first + 64).contains(&position) { 1 << (position - first) } else { 0 };
                }
            }
            for (position, is_common) in is_common.iter_mut().enumerate().skip(first).take(64) {
                let has = |bits: u64| bits >> (position - first) & 1 == 1;
                *is_common = has(at_ends);
                before
                    .iter_mut()
                    .zip(&before_each)
                    .for_each(|(set, &bits)| set.set(position, has(bits) && has(at_ends)));
            }
        }
        let common = |(position, &event): (usize, &EventId)| Common {
            event,
            after: before.get(position).iter().flat_map(|set| set.ones()).map(|it| candidates[it]).collect(),
        };
        Ok(candidates.iter().enumerate().filter(|(position, _)| is_common[*position]).map(common).collect())
    }

    /// Classes of traces by the shown events that they have beside the common ones. Gives the largest, and how many.
    pub fn complements(&self, most: usize) -> Answer<(Vec<Class>, usize)> {
        let common: Vec<EventId> = self.common()?.iter().map(|common| common.event).collect();
        let step = |events: &Vec<EventId>, edge: &Edge| {
            let mut events = events.clone();
            if let (Err(at), true) = (events.binary_search(&edge.event), edge.is_shown && !common.contains(&edge.event))
            {
                events.insert(at, edge.event);
            }
            events
        };
        self.classes(most, Vec::new(), step, Vec::clone)
    }

    /// Classes of traces that read the same if the order of the events that match `unordered` is left aside.
    pub fn order_classes(&self, unordered: &str, most: usize) -> Answer<(Vec<Class>, usize)> {
        let tests = if unordered.trim().is_empty() { Vec::new() } else { self.alphabet.tests(unordered)? };
        let step = |[ordered, bag]: &[Vec<EventId>; 2], edge: &Edge| {
            let [mut ordered, mut bag] = [ordered.clone(), bag.clone()];
            match tests.iter().any(|test| test.could_match(edge.event)) {
                _ if !edge.is_shown => {}
                true => bag.insert(bag.partition_point(|&event| event < edge.event), edge.event),
                false => ordered.push(edge.event),
            }
            [ordered, bag]
        };
        let (mut classes, total) = self.classes(most, Default::default(), step, |_| Vec::new())?;
        classes
            .iter_mut()
            .for_each(|class| class.events = class.example.iter().flat_map(Trace::shown_events).collect());
        Ok((classes, total))
    }

    fn classes<M: Clone + Eq + Hash>(
        &self,
        most: usize,
        start: M,
        step: impl Fn(&M, &Edge) -> M + Copy,
        events: impl Fn(&M) -> Vec<EventId>,
    ) -> Answer<(Vec<Class>, usize)> {
        let mut tallies = self.tally(start.clone(), MOST_CLASS_WORK, step)?;
        let total = tallies.len();
        tallies.sort_by(|a, b| b.1.cmp(&a.1));
        tallies.truncate(most);
        let examples =
            self.first_of_each(start, step, &tallies.iter().map(|(memory, _)| memory.clone()).collect::<Vec<_>>());
        let class = |((memory, count), example)| Class { events: events(&memory), count, example };
        Ok((tallies.into_iter().zip(examples).map(class).collect(), total))
    }
}
