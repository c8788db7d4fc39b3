//! The explored states and transitions, in flat arrays.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use language::Side;
use rustc_hash::FxHashMap;

use super::columns::{EventColumn, TargetColumn};
use super::groups::{GroupKey, Sighting};
use super::search::Cut;
use super::store::Store;
use crate::budget;
use crate::engine::{Coverage, Ending, EventId, Place, Program, ones};

/// States are numbered breadth first from 0, the start, so a lower number is never further from the start.
pub type StateId = u32;

/// Packed targets from here on are no states.
const FIRST_ENDING: u32 = 1 << 31;
const UNEXPLORED: u32 = u32::MAX;
/// How many states share one entry of `Graph::discovered`.
pub(super) const STRIDE: usize = 32;

pub struct Graph {
    pub program: Arc<Program>,
    /// Why the search stopped early, if it did.
    pub cut: Option<Cut>,
    /// Present if the run ends before the first state. The graph is then empty.
    pub failed_start: Option<Ending>,
    pub coverage: Coverage,
    /// Every state within this many events of the start is stored.
    pub complete_depth: usize,
    /// How many states lie within each depth up to that one, unless it is very deep.
    pub(super) levels: Vec<u32>,
    pub(super) store: Store,
    /// One for each expanded state, and one more.
    pub(super) first_edges: Vec<u32>,
    pub(super) events: EventColumn,
    pub(super) targets: TargetColumn,
    pub(super) endings: IndexSet<Ending>,
    /// Ascending, with positions in `endings`.
    pub(super) dead_ends: Vec<(StateId, usize)>,
    /// The groups of the runs that end.
    pub(super) sightings: FxHashMap<GroupKey, Sighting>,
    /// The states with an event that ends the run, ascending.
    pub(super) violating: Vec<StateId>,
    /// By edge number, ascending; see `Expansion::odd_musts`.
    pub(super) odd_musts: Vec<(u32, Place)>,
    /// How many states were known when each `STRIDE`th was expanded. This finds parents without storing them.
    pub(super) discovered: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub number: u32,
    pub source: StateId,
    pub event: EventId,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    State(StateId),
    /// See [`Graph::ending`].
    Ending(usize),
    /// A state that there was no room for.
    Unexplored,
}

impl Target {
    #[inline]
    pub fn state(self) -> Option<StateId> {
        match self {
            Target::State(state) => Some(state),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn pack(self) -> u32 {
        match self {
            Target::State(state) => state,
            Target::Ending(ending) => UNEXPLORED - 1 - ending as u32,
            Target::Unexplored => UNEXPLORED,
        }
    }

    #[inline]
    pub(super) fn unpack(packed: u32) -> Self {
        match packed {
            ..FIRST_ENDING => Target::State(packed),
            UNEXPLORED => Target::Unexplored,
            _ => Target::Ending((UNEXPLORED - 1 - packed) as usize),
        }
    }
}

impl Graph {
    pub(super) fn empty(program: Arc<Program>) -> Self {
        Self {
            cut: None,
            failed_start: None,
            coverage: Coverage::of_start(&program),
            complete_depth: 0,
            levels: vec![1],
            store: Store::new(program.state_width()),
            first_edges: vec![0],
            events: EventColumn::new(program.event_count()),
            targets: TargetColumn::Narrow(Vec::new()),
            endings: IndexSet::new(),
            dead_ends: Vec::new(),
            sightings: FxHashMap::default(),
            violating: Vec::new(),
            odd_musts: Vec::new(),
            discovered: Vec::new(),
            program,
        }
    }

    pub fn state_count(&self) -> usize {
        self.store.len()
    }

    pub fn transition_count(&self) -> usize {
        self.targets.len()
    }

    /// The states before this number have their edges. The others were found, but the search stopped first.
    pub fn expanded_count(&self) -> usize {
        self.first_edges.len() - 1
    }

    pub fn state_ids(&self) -> Range<StateId> {
        0..self.state_count() as StateId
    }

    #[inline]
    pub fn state(&self, id: StateId) -> &[u64] {
        self.store.get(id)
    }

    pub(super) fn states_where(&self, holds: impl Fn(&[u64]) -> bool) -> Vec<StateId> {
        let (width, mut found) = (self.store.width(), Vec::new());
        for (run, words) in self.store.words_of(0..self.state_count()).chunks(64 * width).enumerate() {
            budget::checkpoint();
            let bits = words.chunks_exact(width).rev().fold(0, |bits, state| bits << 1 | u64::from(holds(state)));
            found.extend(ones(run, bits).map(|state| state as StateId));
        }
        found
    }

    pub fn find(&self, state: &[u64]) -> Option<StateId> {
        self.store.find(state, Store::hash(state)).ok()
    }

    /// Every walk over the graph comes by here, so this is where it can be stopped.
    #[inline]
    pub fn edges(&self, source: StateId) -> impl ExactSizeIterator<Item = Edge> + Clone + '_ {
        budget::checkpoint();
        self.edge_numbers(source).map(move |number| self.edge(source, number))
    }

    /// The states that a state's edges lead to, once for each edge.
    #[inline]
    pub fn successors(&self, source: StateId) -> impl Iterator<Item = StateId> + '_ {
        budget::checkpoint();
        self.edge_numbers(source)
            .map(|number| self.targets.get(number as usize))
            .filter(|&target| target < FIRST_ENDING)
    }

    #[inline]
    pub fn edge_numbers(&self, source: StateId) -> Range<u32> {
        match self.first_edges.get(source as usize..source as usize + 2) {
            Some(&[first, end]) => first..end,
            _ => 0..0,
        }
    }

    #[inline]
    pub fn edge(&self, source: StateId, number: u32) -> Edge {
        let at = number as usize;
        Edge { number, source, event: self.events.get(at), target: Target::unpack(self.targets.get(at)) }
    }

    #[inline]
    pub fn is_by_system(&self, edge: Edge) -> bool {
        self.program.side(edge.event) == Side::System
    }

    /// Whether some run that ends is known to be in the group.
    pub fn has_seen(&self, key: &GroupKey) -> bool {
        self.sightings.contains_key(key)
    }

    /// A shortest run into each such group, in the order of the groups.
    pub fn sighted_runs(&self) -> Vec<Vec<EventId>> {
        let sightings: std::collections::BTreeMap<_, _> = self.sightings.iter().collect();
        sightings.into_iter().map(|(key, it)| self.path_to(it.nearest).into_iter().chain(key.event).collect()).collect()
    }

    pub fn ending(&self, position: usize) -> &Ending {
        &self.endings[position]
    }

    /// How the run ends in this state, if it does and not normally.
    pub fn dead_end(&self, state: StateId) -> Option<&Ending> {
        let found = self.dead_ends.binary_search_by_key(&state, |&(state, _)| state).ok()?;
        Some(&self.endings[self.dead_ends[found].1])
    }

    pub fn ends_normally(&self, state: StateId) -> bool {
        (state as usize) < self.expanded_count()
            && self.edge_numbers(state).is_empty()
            && self.dead_end(state).is_none()
    }

    /// Every place where a run ends other than normally: the state, the last event if there is one, and the ending.
    pub fn exits(&self) -> impl Iterator<Item = (StateId, Option<EventId>, &Ending)> {
        let states = self.dead_ends.iter().map(|(state, _)| state).chain(&self.violating);
        states.flat_map(|&state| self.exits_of(state).map(move |(event, ending)| (state, event, ending)))
    }

    pub fn exits_of(&self, state: StateId) -> impl Iterator<Item = (Option<EventId>, &Ending)> {
        let dead_end = self.edge_numbers(state).is_empty().then(|| self.dead_end(state)).flatten();
        let by_event = self.edges(state).filter_map(|edge| match edge.target {
            Target::Ending(ending) => Some((Some(edge.event), self.ending(ending))),
            _ => None,
        });
        dead_end.map(|ending| (None, ending)).into_iter().chain(by_event)
    }

    /// Whether the edge leaves a `must`, even if only to come straight back.
    pub fn leaves(&self, edge: Edge, must: Place) -> bool {
        let rests = |state| self.program.rests_at(self.state(state), must);
        rests(edge.source) && edge.target.state().is_some_and(|target| rests(target) == self.is_odd(edge, must))
    }

    #[inline]
    pub(super) fn is_odd(&self, edge: Edge, must: Place) -> bool {
        self.odd_musts.binary_search(&(edge.number, must)).is_ok()
    }

    /// The edge by which a state was first reached. The start has none.
    pub fn parent(&self, state: StateId) -> Option<Edge> {
        let first = self.discovered.partition_point(|&known| known <= state).checked_sub(1)? * STRIDE;
        let sources = first as StateId..state;
        sources.flat_map(|source| self.edges(source)).find(|edge| edge.target == Target::State(state))
    }

    /// A shortest run to a state.
    pub fn path_to(&self, state: StateId) -> Vec<EventId> {
        let edges = std::iter::successors(self.parent(state), |edge| self.parent(edge.source));
        let mut events: Vec<EventId> = edges.map(|edge| edge.event).collect();
        events.reverse();
        events
    }

    /// A state's edges are in the order of their events.
    pub fn edge_by(&self, state: StateId, event: EventId) -> Option<Edge> {
        let mut numbers = self.edge_numbers(state);
        while !numbers.is_empty() {
            let edge = self.edge(state, numbers.start.midpoint(numbers.end));
            match edge.event.cmp(&event) {
                std::cmp::Ordering::Less => numbers.start = edge.number + 1,
                std::cmp::Ordering::Equal => return Some(edge),
                std::cmp::Ordering::Greater => numbers.end = edge.number,
            }
        }
        None
    }

    /// The edges of a run from the start, as far as the graph has them.
    pub fn follow<'a>(&'a self, events: impl IntoIterator<Item = &'a EventId> + 'a) -> impl Iterator<Item = Edge> + 'a {
        events.into_iter().scan(Some(0), |state, event| {
            let edge = self.edge_by((*state)?, *event)?;
            *state = edge.target.state();
            Some(edge)
        })
    }

    /// About what [`Graph::bytes`] would come to with so many states and transitions, if that can be counted.
    pub fn projected_bytes(&self, totals: &super::Totals) -> Option<usize> {
        let state = 8 * self.program.state_width() + 12;
        let edge = 4 + self.events.bytes() / self.transition_count().max(1);
        (&totals.states * state + &totals.transitions * edge).try_into().ok()
    }

    pub fn bytes(&self) -> usize {
        let lists =
            size_of_val(&self.odd_musts[..]) + size_of_val(&self.dead_ends[..]) + size_of_val(&self.violating[..]);
        let edges = size_of_val(&self.first_edges[..]) + self.targets.bytes() + self.events.bytes();
        self.store.bytes() + edges + lists
    }
}
