//! Steps as diagrams. An edge takes a level from one value to another, and a level that is skipped stays as it is.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::logic::{Condition, Diagrams, Logic};
use super::meter::Meter;
use super::table::{EMPTY, END, Edge, Id, Level, Table};

/// Of one level, so that two values fit in a label.
pub(super) const MOST_VALUES: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Relation(pub Id);

impl Edge {
    #[inline]
    pub fn before(self) -> u32 {
        self.label >> 16
    }

    #[inline]
    pub fn after(self) -> u32 {
        self.label & 0xffff
    }
}

pub(super) struct Relations {
    pub table: Table,
    reversed: FxHashMap<Id, Id>,
    tests: FxHashMap<(Id, usize), Id>,
}

impl Relations {
    pub fn new(meter: Rc<Meter>) -> Self {
        Self { table: Table::new(meter), reversed: FxHashMap::default(), tests: FxHashMap::default() }
    }

    /// The condition gives the next values of the `written` levels, which are ascending. The others stay.
    pub fn of(&mut self, logic: &Logic, condition: Condition, written: &[Level]) -> Relation {
        Relation(self.convert(&logic.diagrams(), condition.0, written, &mut FxHashMap::default()))
    }

    pub fn reverse(&mut self, Relation(node): Relation) -> Relation {
        if node <= END {
            return Relation(node);
        } else if let Some(&known) = self.reversed.get(&node) {
            return Relation(known);
        }
        self.table.meter.charge(1);
        let start = self.table.pending.len();
        for at in self.table.span(node) {
            let edge = self.table.edge(at);
            let child = self.reverse(Relation(edge.child));
            self.table.push(edge.after() << 16 | edge.before(), child.0);
        }
        self.table.pending[start..].sort_unstable();
        let reversed = self.table.finish(self.table.level(node), start);
        self.reversed.insert(node, reversed);
        Relation(reversed)
    }

    /// Whether it leads anywhere from this state.
    pub fn applies_to(&self, Relation(root): Relation, state: &[u32]) -> bool {
        let (mut open, mut seen) = (vec![root], FxHashSet::default());
        while let Some(node) = open.pop_if(|node| *node != END) {
            self.table.meter.charge(1);
            if node != EMPTY {
                let edges = self.table.edges(node);
                let taken = &edges[starting_from(edges, state[self.table.level(node) as usize])];
                open.extend(taken.iter().map(|edge| edge.child).filter(|&child| seen.insert(child)));
            }
        }
        !open.is_empty()
    }

    /// The same steps in fewer relations: those that begin at one level are joined, where that makes them smaller.
    /// What they test on the way down is then tested once for all.
    pub fn joined(&mut self, logic: &Logic, relations: impl IntoIterator<Item = Relation>) -> Vec<Relation> {
        let (sizes, mut roots) = (&logic.diagrams().sizes, Vec::from_iter(relations.into_iter().map(|it| it.0)));
        roots.sort_by_key(|&root| self.table.level(root));
        let mut joined: Vec<Id> = Vec::new();
        for root in roots {
            let last = joined.last().filter(|&&last| root > END && self.table.level(last) == self.table.level(root));
            let both = last.and_then(|&last| {
                let mut room = self.table.below([last]).len() + self.table.below([root]).len();
                let start = self.table.pending.len();
                let both = self.unite(sizes, last, root, &mut room);
                self.table.pending.truncate(start);
                both
            });
            joined.truncate(joined.len() - usize::from(both.is_some()));
            joined.push(both.unwrap_or(root));
        }
        joined.into_iter().map(Relation).collect()
    }

    /// Nothing, if that takes more new nodes than there is `room` for.
    fn unite(&mut self, sizes: &[u32], first: Id, second: Id, room: &mut usize) -> Option<Id> {
        let question = [1, first.min(second), first.max(second), 0];
        if first == second || question[1] == EMPTY {
            return Some(question[2]);
        } else if let Some(known) = self.table.recall(question) {
            return Some(known);
        }
        *room = room.checked_sub(1)?;
        let (level, start) = (self.table.level(first).min(self.table.level(second)), self.table.pending.len());
        let mut edges = Vec::new();
        for node in [first, second] {
            if self.table.level(node) == level {
                edges.extend(self.table.edges(node));
            } else {
                edges.extend((0..sizes[level as usize]).map(|value| Edge { label: value << 16 | value, child: node }));
            }
        }
        edges.sort_unstable();
        for alike in edges.chunk_by(|a, b| a.label == b.label) {
            let child = self.unite(sizes, alike[0].child, alike[alike.len() - 1].child, room)?;
            self.table.push(alike[0].label, child);
        }
        let node = self.table.finish(level, start);
        Some(self.table.remember(question, node))
    }

    fn convert(&mut self, logic: &Diagrams, node: Id, written: &[Level], known: &mut FxHashMap<(Id, usize), Id>) -> Id {
        if node == EMPTY || node == END && written.is_empty() {
            return node;
        }
        // What only tests is the same for every step, and is kept.
        let key = (node, written.len());
        if let Some(&known) = if written.is_empty() { &self.tests } else { &*known }.get(&key) {
            return known;
        }
        let level = (logic.table.level(node) / 2).min(written.first().copied().unwrap_or(Level::MAX));
        self.table.meter.charge(2 + logic.sizes[level as usize] as usize / 4);
        let start = self.table.pending.len();
        for now in logic.edges_at(node, 2 * level) {
            let (nexts, written) = match written.split_first() {
                Some((&first, others)) if first == level => (logic.edges_at(now.child, 2 * level + 1), others),
                _ => (vec![now], written),
            };
            for next in nexts {
                let child = self.convert(logic, next.child, written, known);
                self.table.push(now.label << 16 | next.label, child);
            }
        }
        let edges = &self.table.pending[start..];
        let is_idle = edges.len() == logic.sizes[level as usize] as usize
            && edges.iter().all(|edge| edge.before() == edge.after() && edge.child == edges[0].child);
        let converted = if is_idle { edges[0].child } else { self.table.finish(level, start) };
        self.table.pending.truncate(start);
        if written.is_empty() { &mut self.tests } else { known }.insert(key, converted);
        converted
    }
}

/// The edges, among sorted ones, that start from this value.
#[inline]
pub(super) fn starting_from(edges: &[Edge], value: u32) -> std::ops::Range<usize> {
    let first = edges.partition_point(|edge| edge.before() < value);
    first..first + edges[first..].iter().take_while(|edge| edge.before() == value).count()
}
