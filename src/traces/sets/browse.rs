//! Single traces of a set: the n-th, the shortest, a uniform sample.

use std::hash::Hash;

use checker::engine::{EventId, Program};
use checker::explore::Group;
use indexmap::IndexMap;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::automaton::{Edge, End, NodeId};
use super::tally::Memories;
use super::{States, TraceSet};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// A shortest run to the state where the trace begins.
    pub lead_in: Vec<EventId>,
    pub events: Vec<EventId>,
    pub is_shown: Vec<bool>,
    /// How many of the last events repeat for ever.
    pub cycle: usize,
    /// Its number in its log, if it is from one.
    pub logged: Option<usize>,
    /// The events left off the end, where only a beginning was asked for.
    pub omitted: usize,
}

impl Trace {
    /// A run from the start, whose last `cycle` events repeat for ever.
    pub fn of(events: Vec<EventId>, cycle: usize) -> Self {
        Self { is_shown: vec![true; events.len()], events, cycle, ..Self::default() }
    }

    pub fn example_of(group: &Group) -> Self {
        Self::of([&group.example[..], &group.cycle].concat(), group.cycle.len())
    }

    pub fn shown_events(&self) -> impl Iterator<Item = EventId> + '_ {
        self.events.iter().zip(&self.is_shown).filter(|(_, is_shown)| **is_shown).map(|(event, _)| *event)
    }
}

impl TraceSet {
    /// Traces are ordered by their events, in declared order. The set must be finite.
    pub fn nth(&self, position: &BigUint) -> Option<Trace> {
        self.beginning_of(position, usize::MAX)
    }

    /// The same, but a log's trace, which can be huge, is cut after `most` events. Those keep their order in the log.
    pub fn beginning_of(&self, position: &BigUint, most: usize) -> Option<Trace> {
        if let Some(logged) = self.logged() {
            return Some(logged.trace(*logged.traces.get(usize::try_from(position).ok()?)? as usize, most));
        }
        let automaton = self.finite().ok()?;
        let mut rest = position.clone();
        let mut is_within = |count: &BigUint| {
            let is_within = rest < *count;
            if !is_within {
                rest -= count;
            }
            is_within
        };
        let departures = automaton.departures();
        let root = *automaton.roots.iter().find(|&&root| is_within(&departures[root as usize]))?;
        let (mut node, mut edges) = (root, Vec::new());
        while !is_within(&automaton.nodes[node as usize].end.copies.into()) {
            edges.push(*automaton.edges_of(node).iter().find(|edge| is_within(&departures[edge.target as usize]))?);
            node = edges.last()?.target;
        }
        Some(self.trace(root, &edges))
    }

    pub fn shortest(&self) -> Option<Trace> {
        self.shortest_within(usize::MAX)
    }

    /// A log's trace is cut after `most` events.
    pub fn shortest_within(&self, most: usize) -> Option<Trace> {
        if let Some(logged) = self.logged() {
            return logged.each().min_by_key(|(_, events)| events.len()).map(|(trace, _)| logged.trace(trace, most));
        }
        let (automaton, distances) = (&self.automaton, self.automaton.distances_to_end());
        let root = *automaton.roots.iter().min_by_key(|&&root| distances[root as usize])?;
        let nearer = |node: NodeId| {
            automaton.edges_of(node).iter().find(|edge| distances[edge.target as usize] < distances[node as usize])
        };
        Some(
            self.trace(
                root,
                &std::iter::successors(nearer(root), |edge| nearer(edge.target)).copied().collect::<Vec<_>>(),
            ),
        )
    }

    /// The position of a trace, each as likely as any other.
    pub fn random_position(&self, random: &mut fastrand::Rng) -> Option<BigUint> {
        let count = self.count().exact().filter(|&count| *count != BigUint::ZERO)?.clone();
        let draw = || {
            let bytes: Vec<u8> = (0..count.bits().div_ceil(8)).map(|_| random.u8(..)).collect();
            BigUint::from_bytes_le(&bytes) >> (bytes.len() as u64 * 8 - count.bits())
        };
        std::iter::repeat_with(draw).find(|position| *position < count)
    }

    /// Every trace if there are at most `most`, and else that many drawn uniformly. Says whether they are all.
    pub fn sample(&self, most: usize, longest: usize) -> (Vec<Trace>, bool) {
        let count = self.count().exact().and_then(|count| usize::try_from(count).ok()).filter(|&count| count <= most);
        let mut random = fastrand::Rng::with_seed(0);
        let position = |at: usize| if count.is_some() { Some(at.into()) } else { self.random_position(&mut random) };
        (
            (0..count.unwrap_or(most)).filter_map(position).filter_map(|it| self.beginning_of(&it, longest)).collect(),
            count.is_some(),
        )
    }

    /// A trace of this set in the event numbers of another program, as far as that has its events.
    pub fn carried_to(&self, program: &Program, trace: Trace) -> Trace {
        if self.alphabet.is_that_of(program) || trace.logged.is_some() {
            return trace;
        }
        let renumber = |event: &EventId| program.known_event(&self.alphabet.event_name(*event));
        let events: Vec<EventId> = trace.lead_in.iter().chain(&trace.events).map_while(renumber).collect();
        Trace::of(events, 0)
    }

    /// For each wanted memory, a shortest trace that ends with it.
    pub(super) fn first_of_each<M: Eq + Hash>(
        &self,
        start: M,
        step: impl FnMut(&M, &Edge) -> M,
        wanted: &[M],
    ) -> Vec<Option<Trace>> {
        let mut memories = Memories::new(start, step);
        if let Some(logged) = self.logged() {
            let ends = logged.memories(&mut memories, super::MOST_WORK).unwrap_or_default();
            let firsts: FxHashMap<&M, usize> =
                ends.iter().rev().map(|&(trace, memory)| (&memories.known[memory as usize], trace)).collect();
            return wanted.iter().map(|memory| firsts.get(memory).map(|&trace| logged.trace(trace, 100_000))).collect();
        }
        let mut reached: IndexMap<(NodeId, u32), Option<(usize, Edge)>> =
            self.automaton.roots.iter().map(|&root| ((root, 0), None)).collect();
        let positions: FxHashMap<&M, usize> = wanted.iter().zip(0..).collect();
        let mut found = vec![None; wanted.len()];
        let mut next = 0;
        while let Some((&(node, memory), _)) = reached.get_index(next) {
            let is_end = self.automaton.nodes[node as usize].end.copies > 0;
            if let Some(&at) = is_end.then(|| positions.get(&memories.known[memory as usize])).flatten() {
                found[at].get_or_insert(next);
            }
            for edge in self.automaton.edges_of(node) {
                reached.entry((edge.target, memories.after(memory, edge))).or_insert(Some((next, *edge)));
            }
            next += 1;
        }
        let trace = |last: usize| {
            let steps: Vec<(usize, Edge)> =
                std::iter::successors(reached[last], |(parent, _)| reached[*parent]).collect();
            let (&(root, _), _) = reached.get_index(steps.last().map_or(last, |(parent, _)| *parent))?;
            Some(self.trace(root, &steps.iter().rev().map(|(_, edge)| *edge).collect::<Vec<_>>()))
        };
        found.into_iter().map(|last| last.and_then(trace)).collect()
    }

    fn trace(&self, root: NodeId, edges: &[Edge]) -> Trace {
        let nodes = &self.automaton.nodes;
        let lead_in = match (&self.states, nodes[root as usize].state) {
            (States::Graph(exploration), Some(state)) => exploration.graph.path_to(state),
            _ => Vec::new(),
        };
        let last = &nodes[edges.last().map_or(root, |edge| edge.target) as usize];
        let (mut events, mut is_shown): (Vec<_>, Vec<_>) = edges.iter().map(|it| (it.event, it.is_shown)).unzip();
        let mut cycle = last.end.cycle as usize;
        if last.end.cycle == End::AT_CYCLE {
            if let (States::Graph(exploration), Some(state)) = (&self.states, last.state) {
                events.extend(
                    self.cycles.iter().find_map(|it| it.through(&exploration.graph, state)).into_iter().flatten(),
                );
            }
            is_shown.resize(events.len(), true);
            cycle = events.len() - edges.len();
        }
        Trace { lead_in, events, is_shown, cycle, ..Trace::default() }
    }
}
