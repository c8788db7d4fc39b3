//! Sets of states, as diagrams in which every path has every level.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use super::meter::Meter;
use super::relations::Relations;
use super::table::{EMPTY, END, Id, Level, Table};

/// Its nodes are kept for as long as it is. Equal sets compare equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct States(Rc<Cell<Id>>);

/// One state: the number of its value at each level.
pub(super) type Point = Vec<u32>;

impl States {
    pub fn is_empty(&self) -> bool {
        self.root() == EMPTY
    }

    pub fn root(&self) -> Id {
        self.0.get()
    }
}

/// The first number of each question to the cache. Those from `Steps` on belong to one set of steps each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Union = 1,
    Intersection,
    Difference,
    Image,
    Steps,
}

pub(super) struct Sets {
    pub table: Table,
    pub relations: Relations,
    pub next_operation: u32,
    held: Vec<Weak<Cell<Id>>>,
    next_sweep: usize,
}

impl Sets {
    pub fn new(meter: Rc<Meter>, first_sweep_at: usize) -> Self {
        Self {
            table: Table::new(meter.clone()),
            relations: Relations::new(meter),
            next_operation: Operation::Steps as u32,
            held: Vec::new(),
            next_sweep: first_sweep_at,
        }
    }

    pub fn none(&mut self) -> States {
        self.hold(EMPTY)
    }

    pub fn only(&mut self, point: &[u32]) -> States {
        let (mut node, start) = (END, self.table.pending.len());
        self.table.meter.charge(point.len());
        for (level, &value) in point.iter().enumerate().rev() {
            self.table.push(value, node);
            node = self.table.finish(level as Level, start);
        }
        self.hold(node)
    }

    pub fn meet(&mut self, first: &States, second: &States) -> bool {
        !self.intersection(first, second).is_empty()
    }

    pub fn union(&mut self, first: &States, second: &States) -> States {
        let root = self.unite(first.root(), second.root());
        self.hold(root)
    }

    pub fn intersection(&mut self, first: &States, second: &States) -> States {
        let root = self.select(Operation::Intersection, first.root(), second.root());
        self.hold(root)
    }

    pub fn difference(&mut self, first: &States, second: &States) -> States {
        let root = self.select(Operation::Difference, first.root(), second.root());
        self.hold(root)
    }

    /// The first state of a set that is not empty.
    pub fn pick(&self, states: &States) -> Point {
        let first = |node| self.table.edges(node).first();
        std::iter::successors(first(states.root()), |edge| first(edge.child)).map(|edge| edge.label).collect()
    }

    pub fn contains(&self, states: &States, point: &[u32]) -> bool {
        self.table.meter.charge(point.len() / 8);
        point.iter().fold(states.root(), |node, &value| self.table.child(node, value)) == END
    }

    /// Every operation ends here, when no node is known by its number alone. So this is where nodes are swept up.
    pub fn hold(&mut self, root: Id) -> States {
        let states = States(Rc::new(Cell::new(root)));
        if self.held.len() == self.held.capacity() {
            self.held.retain(|it| it.strong_count() > 0);
            self.held.reserve(self.held.len());
        }
        self.held.push(Rc::downgrade(&states.0));
        if self.table.edge_count() > self.next_sweep {
            let held: Vec<_> = self.held.iter().filter_map(Weak::upgrade).collect();
            let numbers = self.table.keep_only(held.iter().map(|it| it.get()));
            held.iter().for_each(|it| it.set(numbers[it.get() as usize]));
            self.next_sweep = self.next_sweep.max(3 * self.table.edge_count());
        }
        states
    }

    pub fn unite(&mut self, first: Id, second: Id) -> Id {
        let (first, second) = (first.min(second), first.max(second));
        if first == EMPTY || first == second {
            return second;
        }
        let question = [Operation::Union as u32, first, second, 0];
        if let Some(known) = self.table.recall(question) {
            return known;
        }
        let (start, mut others) = (self.table.pending.len(), self.table.span(second));
        for at in self.table.span(first) {
            let mut edge = self.table.edge(at);
            while !others.is_empty() && self.table.edge(others.start).label <= edge.label {
                let other = self.table.edge(others.start);
                others.start += 1;
                if other.label == edge.label {
                    edge.child = self.unite(edge.child, other.child);
                } else {
                    self.table.pending.push(other);
                }
            }
            self.table.pending.push(edge);
        }
        others.for_each(|at| self.table.pending.push(self.table.edge(at)));
        let node = self.table.finish(self.table.level(first), start);
        self.table.remember(question, node)
    }

    /// The states of the first that are in the second or, for a difference, are not.
    pub fn select(&mut self, operation: Operation, first: Id, second: Id) -> Id {
        if first == EMPTY || second == EMPTY || first == second {
            return if (first == second) == (operation == Operation::Intersection) { first } else { EMPTY };
        }
        let question = [operation as u32, first, second, 0];
        if let Some(known) = self.table.recall(question) {
            return known;
        }
        let start = self.table.pending.len();
        for at in self.table.span(first) {
            let edge = self.table.edge(at);
            let child = self.select(operation, edge.child, self.table.child(second, edge.label));
            self.table.push(edge.label, child);
        }
        let node = self.table.finish(self.table.level(first), start);
        self.table.remember(question, node)
    }
}
