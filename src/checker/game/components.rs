//! Strongly connected components in the order in which a game is solved, by Tarjan's algorithm with an explicit stack.

use std::ops::Range;

use super::arena::{Link, Node};
use crate::budget;

/// Not in the part, or in a component that is finished. Being the highest number, it never lowers another.
const OUTSIDE: u32 = u32::MAX;
const UNVISITED: u32 = 0;

/// Components in flat lists. No edge leads from the last one to another.
#[derive(Default)]
pub(super) struct Pile {
    nodes: Vec<Node>,
    sizes: Vec<u32>,
}

impl Pile {
    /// Moves the last component into `component`, if there is one.
    pub fn pop(&mut self, component: &mut Vec<Node>) -> bool {
        let Some(size) = self.sizes.pop() else { return false };
        component.clear();
        component.extend(self.nodes.drain(self.nodes.len() - size as usize..));
        // Neighbours in number are mostly neighbours in memory.
        component.sort_unstable();
        true
    }
}

/// Keeps its one large array between calls, so that a call costs only as much as its part.
pub(super) struct Splitter {
    /// For a node on the stack, the lowest visit number that it is known to reach.
    lowest: Vec<u32>,
}

struct Frame {
    node: Node,
    number: u32,
    links: Range<Link>,
    /// Where the node lies on the stack.
    height: usize,
}

impl Splitter {
    pub fn new(node_count: usize) -> Self {
        Self { lowest: vec![OUTSIDE; node_count] }
    }

    /// Puts the components among `nodes` on the pile. `target` says where a link leads, if it is to be followed.
    pub fn split(
        &mut self,
        nodes: &[Node],
        links: impl Fn(Node) -> Range<Link>,
        target: impl Fn(Link) -> Option<Node>,
        pile: &mut Pile,
    ) {
        let lowest = &mut self.lowest;
        for &node in nodes {
            lowest[node as usize] = UNVISITED;
        }
        let (first_node, first_size) = (pile.nodes.len(), pile.sizes.len());
        let (mut stack, mut frames, mut visits) = (Vec::new(), Vec::<Frame>::new(), 0);
        for &root in nodes {
            let mut next = (lowest[root as usize] == UNVISITED).then_some(root);
            loop {
                budget::checkpoint();
                if let Some(node) = next.take() {
                    visits += 1;
                    lowest[node as usize] = visits;
                    frames.push(Frame { node, number: visits, links: links(node), height: stack.len() });
                    stack.push(node);
                }
                let Some(frame) = frames.last_mut() else { break };
                let node = frame.node as usize;
                for successor in frame.links.by_ref().filter_map(&target) {
                    if lowest[successor as usize] == UNVISITED {
                        next = Some(successor);
                        break;
                    }
                    lowest[node] = lowest[node].min(lowest[successor as usize]);
                }
                if next.is_some() {
                    continue;
                }
                if lowest[node] == frame.number {
                    pile.sizes.push((stack.len() - frame.height) as u32);
                    for member in stack.drain(frame.height..) {
                        lowest[member as usize] = OUTSIDE;
                        pile.nodes.push(member);
                    }
                }
                frames.pop();
                if let Some(parent) = frames.last() {
                    lowest[parent.node as usize] = lowest[parent.node as usize].min(lowest[node]);
                }
            }
        }
        pile.nodes[first_node..].reverse();
        pile.sizes[first_size..].reverse();
    }
}
