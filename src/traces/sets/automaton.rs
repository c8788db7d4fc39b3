//! The deterministic automaton behind a set. Each path from a root to a node with an end is one trace.

use std::collections::VecDeque;
use std::hash::Hash;
use std::ops::Range;
use std::sync::OnceLock;

use checker::budget;
use checker::engine::EventId;
use indexmap::IndexSet;
use num_bigint::BigUint;
use rustc_hash::FxBuildHasher;

use super::{Answer, MOST_WORK, TraceSet, check_work};

pub(super) type NodeId = u32;

/// Every node lies on some trace. If there is no cycle, every edge leads to a higher number.
#[derive(Default)]
pub(super) struct Automaton {
    pub roots: Vec<NodeId>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub is_acyclic: bool,
    arrivals: OnceLock<Vec<BigUint>>,
    departures: OnceLock<Vec<BigUint>>,
}

#[derive(Clone)]
pub(super) struct Node {
    pub state: Option<u32>,
    pub end: End,
    pub edges: Range<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct End {
    /// How many traces end here after each path: 0 or 1, or more where explicit runs repeat.
    pub copies: u32,
    pub violations: u32,
    /// How many of the last events repeat for ever.
    pub cycle: u32,
}

impl End {
    /// In place of a cycle's length: the trace ends where some cycle begins, which is found when it is looked at.
    pub const AT_CYCLE: u32 = u32::MAX;

    pub fn once(violations: u32) -> Self {
        Self { copies: 1, violations, cycle: 0 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub event: EventId,
    pub target: NodeId,
    pub is_shown: bool,
}

impl Automaton {
    /// Every pass over a set comes by here, so this is where it can be stopped.
    #[inline]
    pub fn edges_of(&self, node: NodeId) -> &[Edge] {
        budget::checkpoint();
        let Range { start, end } = self.nodes[node as usize].edges;
        &self.edges[start as usize..end as usize]
    }

    pub fn node_ids(&self) -> Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    pub fn push(&mut self, state: Option<u32>, end: End, edges: impl IntoIterator<Item = Edge>) {
        budget::checkpoint();
        let first = self.edges.len() as u32;
        self.edges.extend(edges);
        self.nodes.push(Node { state, end, edges: first..self.edges.len() as u32 });
    }

    /// Builds the automaton of all keys that `expand` reaches from the roots.
    pub fn unfold<K: Clone + Eq + Hash>(
        roots: impl IntoIterator<Item = K>,
        mut expand: impl FnMut(&K, &mut Vec<(EventId, bool, K)>) -> Answer<(Option<u32>, End)>,
    ) -> Answer<Self> {
        let mut keys: IndexSet<K, FxBuildHasher> = roots.into_iter().collect();
        let mut automaton = Self { roots: (0..keys.len() as NodeId).collect(), ..Self::default() };
        let mut edges = Vec::new();
        while let Some(key) = keys.get_index(automaton.nodes.len()) {
            check_work(4 * keys.len() + automaton.edges.len(), 2 * MOST_WORK)?;
            let (state, end) = expand(key, &mut edges)?;
            let edge = |(event, is_shown, key)| Edge { event, is_shown, target: keys.insert_full(key).0 as NodeId };
            automaton.push(state, end, edges.drain(..).map(edge));
        }
        Ok(automaton.tidied())
    }

    /// Drops the nodes that lead to no end, and sorts the others if it can. All must be reachable from the roots.
    pub fn tidied(self) -> Self {
        let (order, is_acyclic) = match self.sorted(&vec![true; self.nodes.len()]) {
            Some(mut order) => {
                let mut is_useful = vec![false; self.nodes.len()];
                for &node in order.iter().rev() {
                    let leads_on = self.edges_of(node).iter().any(|edge| is_useful[edge.target as usize]);
                    is_useful[node as usize] = leads_on || self.nodes[node as usize].end.copies > 0;
                }
                order.retain(|&node| is_useful[node as usize]);
                (order, true)
            }
            None => {
                let is_useful: Vec<bool> =
                    self.distances_to_end().iter().map(|&distance| distance != u32::MAX).collect();
                let unsorted = || (self.node_ids().filter(|&node| is_useful[node as usize]).collect(), false);
                self.sorted(&is_useful).map_or_else(unsorted, |order| (order, true))
            }
        };
        let mut numbers = vec![None; self.nodes.len()];
        (0..).zip(&order).for_each(|(number, &node)| numbers[node as usize] = Some(number));
        let roots = self.roots.iter().filter_map(|&root| numbers[root as usize]).collect();
        let mut tidy = Self { roots, is_acyclic, ..Self::default() };
        for node in order {
            let edges = self
                .edges_of(node)
                .iter()
                .filter_map(|edge| Some(Edge { target: numbers[edge.target as usize]?, ..*edge }));
            tidy.push(self.nodes[node as usize].state, self.nodes[node as usize].end, edges);
        }
        tidy
    }

    /// The kept nodes in topological order, unless they have a cycle.
    fn sorted(&self, is_kept: &[bool]) -> Option<Vec<NodeId>> {
        let kept = || self.node_ids().filter(|&node| is_kept[node as usize]);
        let mut waiting = vec![0_u32; self.nodes.len()];
        kept().flat_map(|node| self.edges_of(node)).for_each(|edge| waiting[edge.target as usize] += 1);
        let mut order: Vec<NodeId> = kept().filter(|&node| waiting[node as usize] == 0).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            next += 1;
            for edge in self.edges_of(node) {
                waiting[edge.target as usize] -= 1;
                if waiting[edge.target as usize] == 0 && is_kept[edge.target as usize] {
                    order.push(edge.target);
                }
            }
        }
        (order.len() == kept().count()).then_some(order)
    }

    /// The fewest events from each node to an end, or `u32::MAX`.
    pub fn distances_to_end(&self) -> Vec<u32> {
        let mut distances: Vec<u32> =
            self.nodes.iter().map(|node| if node.end.copies > 0 { 0 } else { u32::MAX }).collect();
        if self.is_acyclic {
            for node in self.node_ids().rev() {
                let onward = self.edges_of(node).iter().map(|edge| distances[edge.target as usize] + 1);
                distances[node as usize] = onward.fold(distances[node as usize], u32::min);
            }
            return distances;
        }
        // Each node's incoming edges as a linked list.
        let mut first = vec![u32::MAX; self.nodes.len()];
        let mut links: Vec<(NodeId, u32)> = Vec::with_capacity(self.edges.len());
        for (source, edge) in self.node_ids().flat_map(|node| self.edges_of(node).iter().map(move |edge| (node, edge)))
        {
            links.push((source, std::mem::replace(&mut first[edge.target as usize], links.len() as u32)));
        }
        let mut queue: VecDeque<NodeId> = self.node_ids().filter(|&node| distances[node as usize] == 0).collect();
        while let Some(node) = queue.pop_front() {
            budget::checkpoint();
            for &(source, _) in
                std::iter::successors(links.get(first[node as usize] as usize), |link| links.get(link.1 as usize))
            {
                if distances[source as usize] == u32::MAX {
                    distances[source as usize] = distances[node as usize] + 1;
                    queue.push_back(source);
                }
            }
        }
        distances
    }

    /// The number of paths to each node. There must be no cycle.
    pub fn arrivals(&self) -> &[BigUint] {
        self.arrivals.get_or_init(|| {
            let mut counts = vec![BigUint::ZERO; self.nodes.len()];
            self.roots.iter().for_each(|&root| counts[root as usize] += 1_u8);
            for node in self.node_ids() {
                let (done, later) = counts.split_at_mut(node as usize + 1);
                self.edges_of(node)
                    .iter()
                    .for_each(|edge| later[(edge.target - node - 1) as usize] += &done[node as usize]);
            }
            counts
        })
    }

    /// The number of ways to finish a trace from each node. There must be no cycle.
    pub fn departures(&self) -> &[BigUint] {
        self.departures.get_or_init(|| {
            let mut counts = vec![BigUint::ZERO; self.nodes.len()];
            for node in self.node_ids().rev() {
                let here = BigUint::from(self.nodes[node as usize].end.copies);
                counts[node as usize] =
                    self.edges_of(node).iter().fold(here, |sum, edge| sum + &counts[edge.target as usize]);
            }
            counts
        })
    }
}

impl TraceSet {
    /// Keeps the traces that a small automaton accepts. Its `step` sees each edge with its source, and may give up.
    pub(super) fn product<M: Clone + Eq + Hash>(
        &self,
        start: impl Fn(NodeId) -> M,
        mut step: impl FnMut(&M, NodeId, &Edge) -> Answer<Option<M>>,
        accepts: impl Fn(&M) -> bool,
    ) -> Answer<Self> {
        if let Some(logged) = self.logged() {
            let keeps = |_, events: &[EventId]| {
                let mut memory = start(0);
                for &event in events {
                    let Some(next) = step(&memory, 0, &logged.edge(event))? else { return Ok(false) };
                    memory = next;
                }
                Ok(accepts(&memory))
            };
            return Ok(self.with_logged(logged.filtered(keeps)?));
        }
        let base = &self.automaton;
        let expand = |(node, memory): &(NodeId, M), edges: &mut Vec<_>| {
            for edge in base.edges_of(*node) {
                edges.extend(step(memory, *node, edge)?.map(|next| (edge.event, edge.is_shown, (edge.target, next))));
            }
            let node = &base.nodes[*node as usize];
            Ok((node.state, if node.end.copies > 0 && accepts(memory) { node.end } else { End::default() }))
        };
        Ok(self.with_automaton(Automaton::unfold(base.roots.iter().map(|&root| (root, start(root))), expand)?))
    }

    /// Hides the edges that `stays` rejects. The traces remain apart, even if they now read the same.
    pub(super) fn showing(&self, mut stays: impl FnMut(NodeId, &Edge) -> Answer<bool>) -> Answer<Self> {
        if let Some(logged) = self.logged() {
            return Ok(self.with_logged(logged.showing(|edge| stays(0, edge))?));
        }
        let base = &self.automaton;
        let mut edges = Vec::with_capacity(base.edges.len());
        for node in base.node_ids() {
            for edge in base.edges_of(node) {
                edges.push(Edge { is_shown: edge.is_shown && stays(node, edge)?, ..*edge });
            }
        }
        let (roots, nodes) = (base.roots.clone(), base.nodes.clone());
        Ok(self.with_automaton(Automaton { roots, nodes, edges, is_acyclic: base.is_acyclic, ..Automaton::default() }))
    }
}
