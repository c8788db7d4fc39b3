//! The parts of the graph in which a run can go round for ever.

use std::collections::VecDeque;

use super::graph::{Edge, Graph, StateId};
use crate::components::{OUTSIDE, Tarjan};

pub(super) struct Components<'a> {
    graph: &'a Graph,
    tarjan: Tarjan,
}

impl<'a> Components<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, tarjan: Tarjan::new(graph.state_count()) }
    }

    /// The states that may lie on a cycle. The others are peeled off from the start on.
    /// That reads the graph roughly in order, and so is several times as fast as a search in depth.
    fn enter(&mut self, states: &[StateId]) -> Vec<StateId> {
        let (graph, edges_in) = (self.graph, &mut self.tarjan.lowest);
        states.iter().for_each(|&state| edges_in[state as usize] = 0);
        let others = |state: StateId| graph.successors(state).filter(move |&target| target != state);
        for target in states.iter().flat_map(|&state| others(state)) {
            edges_in[target as usize] = edges_in[target as usize].saturating_add(1);
        }
        let (mut overtaken, mut left) = (VecDeque::new(), Vec::new());
        for &next in states {
            overtaken.extend((edges_in[next as usize] == 0).then_some(next));
            while let Some(state) = overtaken.pop_front() {
                edges_in[state as usize] = OUTSIDE;
                for target in graph.successors(state) {
                    match &mut edges_in[target as usize] {
                        _ if target == state => left.push(state),
                        &mut OUTSIDE => {}
                        count => {
                            *count -= 1;
                            overtaken.extend((*count == 0 && target < next).then_some(target));
                        }
                    }
                }
            }
        }
        left.extend(states.iter().filter(|&&state| edges_in[state as usize] != OUTSIDE));
        left
    }

    /// The components with a cycle among `states`, along the edges that `follows` accepts. Each is ascending.
    pub fn cyclic(&mut self, states: &[StateId], follows: impl Fn(Edge) -> bool) -> Vec<Vec<StateId>> {
        let (states, graph, mut found) = (self.enter(states), self.graph, Vec::new());
        let target = |state, number| graph.edge(state, number).target.state();
        let keep = |component: &mut [StateId], has_cycle| {
            if has_cycle {
                component.sort_unstable();
                found.push(component.to_vec());
            }
        };
        let follows = |state, number| follows(graph.edge(state, number));
        self.tarjan.each_component(&states, |state| graph.edge_numbers(state), target, follows, keep);
        found
    }
}
