//! The safety game on the whole graph: where the environment can force a defect, and where one can happen at all.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use language::Side;
use rustc_hash::FxHashMap;

use super::graph::{Edge, Graph, StateId, Target};
use crate::budget::{self, Checked};
use crate::engine::EventId;

const NEVER: u32 = u32::MAX;
const MOST_STATES_CIRCLED: usize = 10_000;
/// Marks a predecessor whose edge is the system's.
const BY_SYSTEM: u32 = 1 << 31;

/// Whether the environment can make every play-out end in a defect. What is unexplored counts as an escape.
pub(super) fn is_forced(graph: &Graph) -> bool {
    if graph.failed_start.is_some() {
        return true;
    }
    if graph.endings.iter().all(|ending| !ending.kind.is_defect())
        || system_can_circle(graph)
        || first_choices_escape(graph)
    {
        return false;
    }
    Predecessors::of(graph).distances(graph, Resistance::System, defects(graph)).has(0)
}

/// Whether a short search finds a way from the start into a cycle, on which the environment never has an event.
fn system_can_circle(graph: &Graph) -> bool {
    let edges_of = |state| {
        let is_alone = graph.edges(state).all(|edge| graph.is_by_system(edge));
        graph.successors(state).filter(move |_| is_alone)
    };
    let (mut is_on_path, mut path) = (FxHashMap::from_iter([(0, true)]), vec![(0, edges_of(0))]);
    while let Some((state, successors)) = path.last_mut().filter(|_| is_on_path.len() < MOST_STATES_CIRCLED) {
        match successors.next() {
            Some(next) if is_on_path.get(&next) == Some(&true) => return true,
            Some(next) if is_on_path.contains_key(&next) => {}
            Some(next) => {
                is_on_path.insert(next, true);
                path.push((next, edges_of(next)));
            }
            None => {
                is_on_path.insert(*state, false);
                path.pop();
            }
        }
    }
    false
}

/// Whether simply taking the first harmless system event avoids every defect. If so, that saves solving the game.
fn first_choices_escape(graph: &Graph) -> bool {
    let is_defect =
        |edge: &Edge| matches!(edge.target, Target::Ending(ending) if graph.ending(ending).kind.is_defect());
    let mut seen = FixedBitSet::with_capacity(graph.state_count());
    let mut open = vec![0];
    while let Some(state) = open.pop() {
        let mut system = graph.edges(state).filter(|&edge| graph.is_by_system(edge));
        let choice = system.clone().find(|edge| !is_defect(edge)).or_else(|| system.next());
        let taken = graph.edges(state).filter(|&edge| !graph.is_by_system(edge)).chain(choice);
        if graph.dead_end(state).is_some() || taken.clone().any(|edge| is_defect(&edge)) {
            return false;
        }
        open.extend(taken.filter_map(|edge| edge.target.state()).filter(|&target| !seen.put(target as usize)));
    }
    true
}

/// A state, or an event in it, that a game is played for.
pub type Goal = (StateId, Option<EventId>);

pub fn defects(graph: &Graph) -> impl Iterator<Item = Goal> {
    graph.exits().filter(|(_, _, ending)| ending.kind.is_defect()).map(|(state, event, _)| (state, event))
}

/// Who tries to keep a run from a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resistance {
    None,
    System,
    /// Both sides, so a goal counts only where every run comes to one.
    Everybody,
}

/// For each state, the fewest events to a goal.
#[derive(Debug)]
pub struct Distances(Vec<u32>);

impl Distances {
    pub fn has(&self, state: StateId) -> bool {
        self.get(state).is_some()
    }

    /// The edges of a shortest way from a state to where the distance is least.
    pub fn descent<'a>(&'a self, graph: &'a Graph, from: StateId) -> impl Iterator<Item = Edge> + 'a {
        let nearer = move |state: StateId| {
            let is_nearer =
                |edge: &Edge| edge.target.state().is_some_and(|it| self.0[it as usize] < self.0[state as usize]);
            graph.edges(state).find(is_nearer)
        };
        std::iter::successors(nearer(from), move |edge| nearer(edge.target.state()?))
    }

    pub fn get(&self, state: StateId) -> Option<u32> {
        self.0.get(state as usize).copied().filter(|&distance| distance != NEVER)
    }
}

/// What can become of a run in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    /// No run from here ends in a defect. Endless runs are another matter.
    Safe,
    CanFail,
    Doomed,
    /// No defect was found from here, but the search was cut short on the way.
    Unexplored,
}

pub struct DefectDistances {
    /// To a defect, against the system's best play.
    pub forced: Distances,
    /// To a defect, with the system's help.
    pub possible: Distances,
    unexplored: Option<Distances>,
}

impl DefectDistances {
    pub(super) fn of(graph: &Graph, predecessors: &Predecessors) -> Self {
        let is_frontier = |&state: &StateId| {
            state as usize >= predecessors.known || graph.edges(state).any(|edge| edge.target == Target::Unexplored)
        };
        let frontier = graph.state_ids().filter(is_frontier).map(|state| (state, None));
        let is_partial = graph.cut.is_some() || predecessors.known < graph.state_count();
        Self {
            forced: predecessors.distances(graph, Resistance::System, defects(graph)),
            possible: predecessors.distances(graph, Resistance::None, defects(graph)),
            unexplored: is_partial.then(|| predecessors.distances(graph, Resistance::None, frontier)),
        }
    }

    /// Takes all but the first `states` as unexplored.
    pub(super) fn near_start(graph: &Graph, states: usize) -> Self {
        Self::of(graph, &Predecessors::among(graph, states))
    }

    pub fn risk(&self, state: StateId) -> Risk {
        if self.forced.get(state).is_some() {
            Risk::Doomed
        } else if self.possible.get(state).is_some() {
            Risk::CanFail
        } else if self.leads_to_unexplored(state) {
            Risk::Unexplored
        } else {
            Risk::Safe
        }
    }

    pub fn leads_to_unexplored(&self, state: StateId) -> bool {
        self.unexplored.as_ref().is_some_and(|distances| distances.get(state).is_some())
    }
}

/// The graph's edges reversed, without self-loops.
pub struct Predecessors {
    ends: Vec<u32>,
    sources: Vec<u32>,
    /// It has the edges of this many states.
    known: usize,
}

impl Predecessors {
    pub(super) fn of(graph: &Graph) -> Self {
        Self::among(graph, graph.state_count())
    }

    fn among(graph: &Graph, states: usize) -> Self {
        let known = states.min(graph.expanded_count());
        let states = || graph.state_ids().take(known);
        let mut ends = vec![0_u32; graph.state_count() + 1];
        for source in states() {
            graph
                .successors(source)
                .filter(|&target| target != source)
                .for_each(|target| ends[target as usize + 1] += 1);
        }
        let mut total = 0;
        // Each entry holds where its state's list starts, and filling the list moves it to the end.
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut sources = vec![0; total as usize];
        for edge in states().flat_map(|source| graph.edges(source)) {
            if let Some(target) = edge.target.state().filter(|&target| target != edge.source) {
                let end = &mut ends[target as usize + 1];
                sources[*end as usize] = edge.source | if graph.is_by_system(edge) { BY_SYSTEM } else { 0 };
                *end += 1;
            }
        }
        Self { ends, sources, known }
    }

    pub fn of_state(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.marked(state).iter().map(|source| source & !BY_SYSTEM)
    }

    fn marked(&self, state: StateId) -> &[u32] {
        &self.sources[self.ends[state as usize] as usize..self.ends[state as usize + 1] as usize]
    }

    /// Goes backwards from the goals. An edge of a side that resists counts only once all such edges in its state do.
    pub fn distances(&self, graph: &Graph, resistance: Resistance, goals: impl Iterator<Item = Goal>) -> Distances {
        let resists =
            |by_system: bool| resistance == Resistance::Everybody || by_system && resistance == Resistance::System;
        let escapes_of = |state| graph.edges(state).filter(|&edge| resists(graph.is_by_system(edge))).count() as u32;
        // Zero until a state loses its first escape, so that those which never do cost nothing.
        let mut escapes = vec![0_u32; graph.state_count()];
        let mut distances = vec![NEVER; graph.state_count()];
        let mut queue = VecDeque::new();
        let mut lose = |state: StateId, is_resisted: bool, distance: u32, queue: &mut VecDeque<(StateId, u32)>| {
            if is_resisted {
                let left = &mut escapes[state as usize];
                *left = if *left == 0 { escapes_of(state) } else { *left } - 1;
                if *left > 0 {
                    return;
                }
            }
            if distances[state as usize] == NEVER {
                distances[state as usize] = distance;
                queue.push_back((state, distance));
            }
        };
        let (states, edges): (Vec<Goal>, Vec<Goal>) = goals.checked().partition(|(_, event)| event.is_none());
        for (state, event) in states.into_iter().chain(edges) {
            let is_resisted = event.is_some_and(|event| resists(graph.program.side(event) == Side::System));
            lose(state, is_resisted, u32::from(event.is_some()), &mut queue);
        }
        while let Some((state, distance)) = queue.pop_front() {
            budget::checkpoint();
            for &source in self.marked(state) {
                lose(source & !BY_SYSTEM, resists(source & BY_SYSTEM != 0), distance + 1, &mut queue);
            }
        }
        Distances(distances)
    }
}
