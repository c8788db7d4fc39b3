//! What all decision diagrams are made of: nodes that are stored once each, and remembered results.

use std::ops::Range;
use std::rc::Rc;

use super::meter::{Meter, refuse};

pub(super) type Id = u32;
/// Counted from the top.
pub(super) type Level = u32;

/// The diagram with no path. No edge leads to it.
pub(super) const EMPTY: Id = 0;
/// Where every path ends.
pub(super) const END: Id = 1;

const MOST_EDGES: usize = 1 << 31;
const LARGEST_CACHE: usize = 1 << 22;
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub label: u32,
    pub child: Id,
}

#[derive(Clone, Copy)]
struct Node {
    level: Level,
    first: u32,
    end: u32,
}

/// A node's edges are sorted, and its children have lower numbers than it has.
pub(super) struct Table {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// Open addressing: part of a node's hash, and its number.
    slots: Vec<(u32, Id)>,
    /// The edges of the nodes being built, the innermost last.
    pub pending: Vec<Edge>,
    /// A new result takes the place of any old one with the same hash.
    cache: Vec<(Question, Id)>,
    /// How many results were remembered since the cache last grew.
    remembered: usize,
    pub meter: Rc<Meter>,
}

/// An operation and its operands. It is never all zeros.
pub(super) type Question = [u32; 4];

impl Table {
    pub fn new(meter: Rc<Meter>) -> Self {
        Self {
            nodes: vec![Node { level: Level::MAX, first: 0, end: 0 }; 2],
            edges: Vec::new(),
            slots: vec![(0, EMPTY); 256],
            pending: Vec::new(),
            cache: vec![([0; 4], EMPTY); 256],
            remembered: 0,
            meter,
        }
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    #[inline]
    pub fn level(&self, node: Id) -> Level {
        self.nodes[node as usize].level
    }

    /// The positions of a node's edges, for those who build nodes as they go through them.
    #[inline]
    pub fn span(&self, node: Id) -> Range<usize> {
        let Node { first, end, .. } = self.nodes[node as usize];
        first as usize..end as usize
    }

    #[inline]
    pub fn edge(&self, at: usize) -> Edge {
        self.edges[at]
    }

    #[inline]
    pub fn edges(&self, node: Id) -> &[Edge] {
        &self.edges[self.span(node)]
    }

    #[inline]
    pub fn child(&self, node: Id, label: u32) -> Id {
        let edges = self.edges(node);
        edges.binary_search_by_key(&label, |edge| edge.label).map_or(EMPTY, |at| edges[at].child)
    }

    #[inline]
    pub fn push(&mut self, label: u32, child: Id) {
        if child != EMPTY {
            self.pending.push(Edge { label, child });
        }
    }

    /// The node with the pending edges from `start` on, which are then dropped.
    pub fn finish(&mut self, level: Level, start: usize) -> Id {
        let edges = &self.pending[start..];
        if edges.is_empty() {
            return EMPTY;
        }
        self.meter.charge(edges.len() / 4);
        let hash = hash(level, edges);
        let mut at = hash as usize & (self.slots.len() - 1);
        while let (known, node @ END..) = self.slots[at] {
            if known == hash && self.level(node) == level && self.edges(node) == edges {
                self.pending.truncate(start);
                return node;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        if self.edges.len() > MOST_EDGES {
            refuse("this spec, whose diagrams have over two billion edges".to_owned());
        }
        let (node, first) = (self.nodes.len() as Id, self.edges.len() as u32);
        self.edges.extend(self.pending.drain(start..));
        self.nodes.push(Node { level, first, end: self.edges.len() as u32 });
        self.slots[at] = (hash, node);
        if self.nodes.len() * 3 > self.slots.len() * 2 {
            self.grow();
        }
        node
    }

    #[inline]
    pub fn recall(&self, question: Question) -> Option<Id> {
        let (known, answer) = self.cache[self.home(question)];
        (known == question).then_some(answer)
    }

    #[inline]
    pub fn remember(&mut self, question: Question, answer: Id) -> Id {
        self.meter.charge(1);
        self.remembered += 1;
        if self.remembered > self.cache.len() && self.cache.len() < LARGEST_CACHE {
            self.grow_cache();
        }
        let home = self.home(question);
        self.cache[home] = (question, answer);
        answer
    }

    /// The nodes under these, each once and after all its children.
    pub fn below(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut found: Vec<Id> = roots.into_iter().filter(|&root| root > END && seen.insert(root)).collect();
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            self.meter.charge(1);
            found.extend(self.edges(node).iter().map(|edge| edge.child).filter(|&it| it > END && seen.insert(it)));
            next += 1;
        }
        found.sort_unstable();
        found
    }

    /// Drops the nodes that are under none of these, and gives each node's new number.
    pub fn keep_only(&mut self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let mut numbers = vec![EMPTY; self.nodes.len()];
        roots.into_iter().chain([END]).filter(|&root| root != EMPTY).for_each(|root| numbers[root as usize] = END);
        for node in (2..self.nodes.len()).rev() {
            if numbers[node] != EMPTY {
                self.edges(node as Id).iter().for_each(|edge| numbers[edge.child as usize] = END);
            }
        }
        self.slots.fill((0, EMPTY));
        self.cache.fill(([0; 4], EMPTY));
        let (mut nodes, mut edges) = (2, 0);
        for node in 2..self.nodes.len() {
            if numbers[node] == EMPTY {
                continue;
            }
            let (level, first) = (self.level(node as Id), edges);
            for at in self.span(node as Id) {
                self.edges[edges] = Edge { child: numbers[self.edges[at].child as usize], ..self.edges[at] };
                edges += 1;
            }
            self.nodes[nodes] = Node { level, first: first as u32, end: edges as u32 };
            numbers[node] = nodes as Id;
            self.place((hash(level, &self.edges[first..edges]), nodes as Id));
            nodes += 1;
        }
        self.nodes.truncate(nodes);
        self.edges.truncate(edges);
        numbers
    }

    #[inline]
    fn home(&self, [operation, first, second, third]: Question) -> usize {
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let mixed =
            (pair(operation, first).wrapping_mul(SPREAD).rotate_left(29) ^ pair(third, second)).wrapping_mul(SPREAD);
        (mixed >> 36) as usize & (self.cache.len() - 1)
    }

    #[cold]
    fn grow(&mut self) {
        let size = 2 * self.slots.len();
        for slot in std::mem::replace(&mut self.slots, vec![(0, EMPTY); size]) {
            if slot.1 != EMPTY {
                self.place(slot);
            }
        }
    }

    #[cold]
    fn grow_cache(&mut self) {
        let larger = vec![([0; 4], EMPTY); 2 * self.cache.len()];
        for entry in std::mem::replace(&mut self.cache, larger).into_iter().filter(|entry| entry.0[0] != 0) {
            let home = self.home(entry.0);
            self.cache[home] = entry;
        }
        self.remembered = 0;
    }

    fn place(&mut self, slot: (u32, Id)) {
        let mut at = slot.0 as usize & (self.slots.len() - 1);
        while self.slots[at].1 != EMPTY {
            at = (at + 1) & (self.slots.len() - 1);
        }
        self.slots[at] = slot;
    }
}

#[inline]
fn hash(level: Level, edges: &[Edge]) -> u32 {
    let mix = |hash: u64, edge: &Edge| {
        (hash.rotate_left(23) ^ (u64::from(edge.label) << 32 | u64::from(edge.child))).wrapping_mul(SPREAD)
    };
    (edges.iter().fold(u64::from(level).wrapping_mul(SPREAD), mix) >> 32) as u32
}
