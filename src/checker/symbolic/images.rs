//! Where steps lead from a set of states: after one step, or after any number.
//!
//! The latter is by saturation (Ciardo, Lüttgen and Siminiceanu): a node is closed under the steps that touch only its
//! level and those below, before any node above it is made. That keeps the sets on the way about as small as the last.

use smallvec::SmallVec;

use super::relations::{Relation, starting_from};
use super::sets::{Operation, Sets, States};
use super::table::{EMPTY, END, Edge, Id, Level};

/// As a bound on where steps may lead, this is no bound.
const ANYWHERE: Id = END;

/// Some relations, each filed under the highest level that it touches.
pub(super) struct Steps {
    /// For each level, the sorted edges of those that begin there. The list ends with the last that has any.
    tops: Vec<Vec<Edge>>,
    /// Whether one of them leads from every state to itself.
    idles: bool,
    /// Their numbers in the cache.
    once: u32,
    closing: u32,
}

impl Sets {
    pub fn steps(&mut self, relations: impl IntoIterator<Item = Relation>) -> Steps {
        let (table, once) = (&self.relations.table, self.next_operation);
        self.next_operation += 2;
        let mut steps = Steps { tops: Vec::new(), idles: false, once, closing: once + 1 };
        for Relation(root) in relations {
            steps.idles |= root == END;
            if root > END {
                let level = table.level(root) as usize;
                steps.tops.resize(steps.tops.len().max(level + 1), Vec::new());
                steps.tops[level].extend(table.edges(root));
            }
        }
        steps.tops.iter_mut().for_each(|edges| edges.sort_by_key(|edge| edge.before()));
        steps
    }

    /// Where one relation leads, as far as that is `within` a set.
    pub fn image(&mut self, from: &States, relation: Relation, within: Option<&States>) -> States {
        let root = self.fire(from.root(), relation.0, within.map_or(ANYWHERE, States::root), None);
        self.hold(root)
    }

    /// Where any one of the steps leads.
    pub fn successors(&mut self, from: &States, steps: &Steps, within: Option<&States>) -> States {
        let within = within.map_or(ANYWHERE, States::root);
        let idle = self.fire(from.root(), if steps.idles { END } else { EMPTY }, within, None);
        let moved = self.step(from.root(), steps, within);
        let root = self.unite(idle, moved);
        self.hold(root)
    }

    /// Where any number of steps lead, without ever being outside `within`.
    pub fn closure(&mut self, from: &States, steps: &Steps, within: Option<&States>) -> States {
        let within = within.map_or(ANYWHERE, States::root);
        let inside = self.fire(from.root(), END, within, None);
        let root = self.saturate(inside, steps, within);
        self.hold(root)
    }

    #[inline]
    fn bound_under(&self, within: Id, value: u32) -> Id {
        if within == ANYWHERE { ANYWHERE } else { self.table.child(within, value) }
    }

    /// With `closing`, the node is closed under those steps, and so is the result.
    fn fire(&mut self, node: Id, relation: Id, within: Id, closing: Option<&Steps>) -> Id {
        if node == EMPTY || relation == EMPTY || within == EMPTY {
            return EMPTY;
        } else if relation == END && within == ANYWHERE {
            return node;
        } else if relation == END {
            let inside = self.select(Operation::Intersection, node, within);
            return closing.map_or(inside, |steps| self.saturate(inside, steps, within));
        }
        let question = [closing.map_or(Operation::Image as u32, |steps| steps.closing), node, relation, within];
        if let Some(known) = self.table.recall(question) {
            return known;
        }
        let (level, start) = (self.table.level(node), self.table.pending.len());
        self.table.meter.charge(self.table.span(node).len() / 4);
        let is_skipped = self.relations.table.level(relation) > level;
        for at in self.table.span(node) {
            let Edge { label, child } = self.table.edge(at);
            if is_skipped {
                let child = self.fire(child, relation, self.bound_under(within, label), closing);
                self.table.push(label, child);
                continue;
            }
            for at in starting_from(self.relations.table.edges(relation), label) {
                let step = self.relations.table.edges(relation)[at];
                let child = self.fire(child, step.child, self.bound_under(within, step.after()), closing);
                self.merge(start, step.after(), child);
            }
        }
        if let Some(steps) = closing {
            self.close(level, start, steps, within);
        }
        let result = self.table.finish(level, start);
        self.table.remember(question, result)
    }

    fn step(&mut self, node: Id, steps: &Steps, within: Id) -> Id {
        let level = self.table.level(node);
        let Some(tops) = steps.tops.get(level as usize).filter(|_| within != EMPTY) else { return EMPTY };
        let question = [steps.once, node, EMPTY, within];
        if let Some(known) = self.table.recall(question) {
            return known;
        }
        let start = self.table.pending.len();
        for at in self.table.span(node) {
            let Edge { label, child } = self.table.edge(at);
            let lower = self.step(child, steps, self.bound_under(within, label));
            self.merge(start, label, lower);
            for step in &tops[starting_from(tops, label)] {
                let child = self.fire(child, step.child, self.bound_under(within, step.after()), None);
                self.merge(start, step.after(), child);
            }
        }
        let result = self.table.finish(level, start);
        self.table.remember(question, result)
    }

    fn saturate(&mut self, node: Id, steps: &Steps, within: Id) -> Id {
        let level = self.table.level(node);
        if level as usize >= steps.tops.len() || node == within {
            return node;
        }
        let question = [steps.closing, node, EMPTY, within];
        if let Some(known) = self.table.recall(question) {
            return known;
        }
        let start = self.table.pending.len();
        for at in self.table.span(node) {
            let Edge { label, child } = self.table.edge(at);
            let child = self.saturate(child, steps, self.bound_under(within, label));
            self.table.push(label, child);
        }
        self.close(level, start, steps, within);
        let result = self.table.finish(level, start);
        self.table.remember(question, result)
    }

    /// Takes the steps that begin at this level, until the pending node, whose children are closed, grows no more.
    fn close(&mut self, level: Level, start: usize, steps: &Steps, within: Id) {
        let Some(tops) = steps.tops.get(level as usize).filter(|tops| !tops.is_empty()) else { return };
        let mut grown: SmallVec<[u32; 8]> = self.table.pending[start..].iter().map(|edge| edge.label).collect();
        while !grown.is_empty() {
            grown.sort_unstable();
            grown.dedup();
            for value in std::mem::take(&mut grown) {
                self.table.meter.charge(1);
                for step in &tops[starting_from(tops, value)] {
                    let pending = &self.table.pending[start..];
                    let child = pending[pending.partition_point(|edge| edge.label < value)].child;
                    let child = self.fire(child, step.child, self.bound_under(within, step.after()), Some(steps));
                    if self.merge(start, step.after(), child) {
                        grown.push(step.after());
                    }
                }
            }
        }
    }

    /// Adds states under one value of the pending node, and says whether any is new.
    #[inline]
    fn merge(&mut self, start: usize, label: u32, child: Id) -> bool {
        if child == EMPTY {
            return false;
        }
        match self.table.pending[start..].binary_search_by_key(&label, |edge| edge.label) {
            Ok(at) => {
                let old = self.table.pending[start + at].child;
                self.table.pending[start + at].child = self.unite(old, child);
                self.table.pending[start + at].child != old
            }
            Err(at) => {
                self.table.pending.insert(start + at, Edge { label, child });
                true
            }
        }
    }
}
