//! Strongly connected components, by Tarjan's algorithm with an explicit stack. petgraph's recurses, takes a pass over
//! the whole graph for each part, and cannot be cancelled.

use std::ops::Range;

use crate::budget;

/// Not in the part, or in a component that is finished. Being the highest number, it never lowers another.
pub const OUTSIDE: u32 = u32::MAX;
const UNVISITED: u32 = 0;

/// Keeps its one large array between calls, so that a call costs only as much as its part.
pub struct Tarjan {
    /// For a node on the stack, the lowest visit number that it is known to reach. Between calls all are [`OUTSIDE`].
    pub lowest: Vec<u32>,
}

struct Frame {
    node: u32,
    number: u32,
    edges: Range<u32>,
    /// Where the node lies on the stack.
    height: usize,
    has_loop: bool,
}

impl Tarjan {
    pub fn new(node_count: usize) -> Self {
        Self { lowest: vec![OUTSIDE; node_count] }
    }

    /// Hands over each component among `nodes`, and whether it has a cycle. No edge leads from one to a later one.
    /// `target` says where a node's edge leads, and `follows` whether to go there.
    pub fn each_component(
        &mut self,
        nodes: &[u32],
        edges: impl Fn(u32) -> Range<u32>,
        target: impl Fn(u32, u32) -> Option<u32>,
        follows: impl Fn(u32, u32) -> bool,
        mut take: impl FnMut(&mut [u32], bool),
    ) {
        let lowest = &mut self.lowest;
        nodes.iter().for_each(|&node| lowest[node as usize] = UNVISITED);
        let (mut stack, mut frames, mut visits) = (Vec::new(), Vec::<Frame>::new(), 0);
        for &root in nodes {
            let mut next = (lowest[root as usize] == UNVISITED).then_some(root);
            loop {
                budget::checkpoint();
                if let Some(node) = next.take() {
                    visits += 1;
                    lowest[node as usize] = visits;
                    frames.push(Frame {
                        node,
                        number: visits,
                        edges: edges(node),
                        height: stack.len(),
                        has_loop: false,
                    });
                    stack.push(node);
                }
                let Some(frame) = frames.last_mut() else { break };
                let (node, at) = (frame.node, frame.node as usize);
                for edge in frame.edges.by_ref() {
                    let is_inside = |&it: &u32| lowest[it as usize] != OUTSIDE && follows(node, edge);
                    let Some(successor) = target(node, edge).filter(is_inside) else { continue };
                    if lowest[successor as usize] == UNVISITED {
                        next = Some(successor);
                        break;
                    }
                    frame.has_loop |= successor == node;
                    lowest[at] = lowest[at].min(lowest[successor as usize]);
                }
                if next.is_some() {
                    continue;
                }
                if lowest[at] == frame.number {
                    let component = &mut stack[frame.height..];
                    component.iter().for_each(|&member| lowest[member as usize] = OUTSIDE);
                    let has_cycle = component.len() > 1 || frame.has_loop;
                    take(component, has_cycle);
                    stack.truncate(frame.height);
                }
                frames.pop();
                if let Some(parent) = frames.last() {
                    lowest[parent.node as usize] = lowest[parent.node as usize].min(lowest[at]);
                }
            }
        }
    }
}
