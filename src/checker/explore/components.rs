//! Strongly connected components of parts of the graph, by Tarjan's algorithm with an explicit stack.

use std::collections::VecDeque;
use std::ops::Range;

use super::graph::{Edge, Graph, StateId};
use crate::budget;

/// Not in the part, or in a component that is finished. Being the highest number, it never lowers another.
const OUTSIDE: u32 = u32::MAX;
const UNVISITED: u32 = 0;

/// Keeps its one large array between calls, so that a call costs only as much as its part.
pub(super) struct Components<'a> {
    graph: &'a Graph,
    /// For a state on the stack, the lowest visit number that it is known to reach.
    lowest: Vec<u32>,
}

struct Frame {
    state: StateId,
    number: u32,
    edges: Range<u32>,
    /// Where the state lies on the stack.
    height: usize,
    has_loop: bool,
}

impl<'a> Components<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, lowest: vec![OUTSIDE; graph.state_count()] }
    }

    /// Marks as unvisited, and gives, the states that may lie on a cycle. The others are peeled off from the start on.
    /// That reads the graph roughly in order, and so is several times as fast as a search in depth.
    fn enter(&mut self, states: &[StateId]) -> Vec<StateId> {
        let Self { graph, lowest: edges_in } = self;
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
        left.iter().for_each(|&state| edges_in[state as usize] = UNVISITED);
        left
    }

    /// The components with a cycle among `states`, along the edges that `follows` accepts. Each is ascending.
    pub fn cyclic(&mut self, states: &[StateId], follows: impl Fn(Edge) -> bool) -> Vec<Vec<StateId>> {
        let (states, Self { graph, lowest }) = (self.enter(states), self);
        let (mut found, mut stack, mut frames) = (Vec::new(), Vec::new(), Vec::<Frame>::new());
        let mut visits = 0;
        for root in states {
            let mut next = (lowest[root as usize] == UNVISITED).then_some(root);
            loop {
                budget::checkpoint();
                if let Some(state) = next.take() {
                    visits += 1;
                    lowest[state as usize] = visits;
                    frames.push(Frame {
                        state,
                        number: visits,
                        edges: graph.edge_numbers(state),
                        height: stack.len(),
                        has_loop: false,
                    });
                    stack.push(state);
                }
                let Some(frame) = frames.last_mut() else { break };
                let state = frame.state as usize;
                for edge in frame.edges.by_ref().map(|number| graph.edge(state as StateId, number)) {
                    let Some(target) =
                        edge.target.state().filter(|&it| lowest[it as usize] != OUTSIDE && follows(edge))
                    else {
                        continue;
                    };
                    if lowest[target as usize] == UNVISITED {
                        next = Some(target);
                        break;
                    }
                    frame.has_loop |= target == edge.source;
                    lowest[state] = lowest[state].min(lowest[target as usize]);
                }
                if next.is_some() {
                    continue;
                }
                if lowest[state] == frame.number {
                    let component = &mut stack[frame.height..];
                    component.iter().for_each(|&member| lowest[member as usize] = OUTSIDE);
                    if component.len() > 1 || frame.has_loop {
                        component.sort_unstable();
                        found.push(component.to_vec());
                    }
                    stack.truncate(frame.height);
                }
                frames.pop();
                if let Some(parent) = frames.last() {
                    lowest[parent.state as usize] = lowest[parent.state as usize].min(lowest[state]);
                }
            }
        }
        found
    }
}
