//! The part of a graph that a test may take, and the way from each state to where the system waits.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use crate::explore::{Edge, Exploration, Graph, StateId, Target};

/// What is unexplored counts as viable.
pub(super) fn viable_states(exploration: &Exploration) -> FixedBitSet {
    let graph = &exploration.graph;
    let mut viable = FixedBitSet::with_capacity(graph.state_count());
    viable.extend(graph.state_ids().filter(|&it| graph.dead_end(it).is_none()).map(|it| it as usize));
    let mut open: Vec<StateId> = graph.exits().map(|(state, ..)| state).collect();
    open.extend(open.clone().into_iter().flat_map(|it| exploration.predecessors().of_state(it)));
    while let Some(state) = open.pop() {
        let is_way_on = |edge: Edge| match edge.target {
            _ if !graph.is_by_system(edge) => true,
            Target::State(target) => viable.contains(target as usize),
            other => other == Target::Unexplored,
        };
        if viable.contains(state as usize) && graph.edges(state).len() > 0 && !graph.edges(state).any(is_way_on) {
            viable.remove(state as usize);
            open.extend(exploration.predecessors().of_state(state));
        }
    }
    viable
}

pub(super) struct Ways<'a> {
    pub graph: &'a Graph,
    viable: &'a FixedBitSet,
    /// Those that a test can get to, nearest first.
    pub states: Vec<StateId>,
    /// For each, the source and number of the last edge of a shortest way to it.
    parents: Vec<Option<(StateId, u32)>>,
}

impl<'a> Ways<'a> {
    pub fn of(graph: &'a Graph, viable: &'a FixedBitSet) -> Self {
        let states = Vec::from_iter((graph.expanded_count() > 0 && viable.contains(0)).then_some(0));
        let (mut ways, mut next) = (Self { graph, viable, states, parents: vec![None; graph.state_count()] }, 0);
        while let Some(&state) = ways.states.get(next) {
            for (edge, target) in ways.from(state).filter_map(|edge| Some((edge, edge.target.state()?))) {
                if target != 0 && ways.parents[target as usize].is_none() {
                    ways.parents[target as usize] = Some((state, edge.number));
                    ways.states.push(target);
                }
            }
            next += 1;
        }
        ways
    }

    pub fn from(&self, state: StateId) -> impl Iterator<Item = Edge> + use<'a> {
        let (graph, viable) = (self.graph, self.viable);
        let is_fine =
            move |target: StateId| (target as usize) < graph.expanded_count() && viable.contains(target as usize);
        graph.edges(state).filter(move |edge| edge.target.state().is_some_and(is_fine))
    }

    pub fn path_to(&self, state: StateId) -> Vec<Edge> {
        let edge_to =
            |state: StateId| self.parents[state as usize].map(|(source, number)| self.graph.edge(source, number));
        let mut path: Vec<Edge> = std::iter::successors(edge_to(state), |it| edge_to(it.source)).collect();
        path.reverse();
        path
    }

    /// For each state with an output due, the first of the fewest outputs after which none is. A system that never
    /// comes to rest has none.
    pub fn to_rest(&self, exploration: &Exploration) -> Vec<Option<u32>> {
        let outputs = |state| self.from(state).filter(|&edge| self.graph.is_by_system(edge));
        let mut queue: VecDeque<StateId> =
            self.states.iter().copied().filter(|&it| outputs(it).next().is_none()).collect();
        let mut firsts = vec![None; self.graph.state_count()];
        while let Some(state) = queue.pop_front() {
            for source in exploration.predecessors().of_state(state) {
                if firsts[source as usize].is_none()
                    && let Some(edge) = outputs(source).find(|edge| edge.target == Target::State(state))
                {
                    firsts[source as usize] = Some(edge.number);
                    queue.push_back(source);
                }
            }
        }
        firsts
    }
}
