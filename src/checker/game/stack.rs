//! Strongly connected components in the order in which a game is solved.

use std::ops::Range;

use super::arena::{Link, Node};
use crate::components::Tarjan;

/// Components in flat lists. No edge leads from the last one to another.
#[derive(Default)]
pub(super) struct Stack {
    nodes: Vec<Node>,
    sizes: Vec<u32>,
}

impl Stack {
    /// Moves the last component into `component`, if there is one.
    pub fn pop(&mut self, component: &mut Vec<Node>) -> bool {
        let Some(size) = self.sizes.pop() else { return false };
        component.clear();
        component.extend(self.nodes.drain(self.nodes.len() - size as usize..));
        // Neighbours in number are mostly neighbours in memory.
        component.sort_unstable();
        true
    }

    /// Adds the components among `nodes`. `target` says where a link leads, if it is to be followed.
    pub fn add(
        &mut self,
        tarjan: &mut Tarjan,
        nodes: &[Node],
        links: impl Fn(Node) -> Range<Link>,
        target: impl Fn(Link) -> Option<Node>,
    ) {
        let (first_node, first_size) = (self.nodes.len(), self.sizes.len());
        let push = |component: &mut [Node], _| {
            self.sizes.push(component.len() as u32);
            self.nodes.extend_from_slice(component);
        };
        tarjan.each_component(nodes, links, |_, link| target(link), |_, _| true, push);
        self.nodes[first_node..].reverse();
        self.sizes[first_size..].reverse();
    }
}
