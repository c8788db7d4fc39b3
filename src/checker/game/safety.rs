//! The game in which only endings count, solved forward from the states that are asked about.
//!
//! The system stays with its first pick in each state until that turns out to lose. So where defects are easy to
//! avoid, only a small part of the graph is looked at.

use fixedbitset::FixedBitSet;
use language::Side;

use super::arena::{Rules, edges_by};
use crate::explore::{Edge, Graph, StateId, Target};

pub(super) struct SafetyGame<'a> {
    graph: &'a Graph,
    rules: Rules,
    seen: FixedBitSet,
    lost: FixedBitSet,
    /// For each state, how many of its edges have been passed over in looking for a pick.
    passed: Vec<u32>,
    /// For each state, one more than the position in `reliances` of the last that is on it.
    last_reliance: Vec<u32>,
    reliances: Vec<Reliance>,
    /// States that are new, or whose pick has turned out to lose.
    open: Vec<(StateId, Task)>,
}

/// A state counts on the target of one of its edges not being lost.
#[derive(Clone, Copy)]
struct Reliance {
    source: StateId,
    if_lost: Task,
    previous: u32,
}

#[derive(Clone, Copy)]
enum Task {
    Visit,
    Pick,
    Lose,
}

impl<'a> SafetyGame<'a> {
    pub fn new(graph: &'a Graph, rules: Rules) -> Self {
        let count = graph.state_count();
        let (seen, lost) = (FixedBitSet::with_capacity(count), FixedBitSet::with_capacity(count));
        let (passed, last_reliance) = (vec![0; count], vec![0; count]);
        Self { graph, rules, seen, lost, passed, last_reliance, reliances: Vec::new(), open: Vec::new() }
    }

    pub fn wins(&mut self, state: StateId) -> bool {
        self.visit_later(state);
        while !self.lost[state as usize]
            && let Some((next, task)) = self.open.pop()
        {
            match task {
                _ if self.lost[next as usize] => {}
                Task::Visit => self.visit(next),
                Task::Pick => self.pick(next),
                Task::Lose => self.lose(next),
            }
        }
        !self.lost[state as usize]
    }

    pub fn wins_after(&mut self, edge: Edge) -> bool {
        !self.is_lost(edge) && edge.target.state().is_none_or(|next| self.wins(next))
    }

    fn visit_later(&mut self, state: StateId) {
        if !self.seen.put(state as usize) {
            self.open.push((state, Task::Visit));
        }
    }

    fn visit(&mut self, state: StateId) {
        let graph = self.graph;
        let replies = edges_by(graph, state, Side::Environment);
        if graph.edges(state).len() == 0 && self.rules.loses_in(graph, state)
            || replies.clone().any(|edge| self.is_lost(edge))
        {
            return self.lose(state);
        }
        replies.for_each(|edge| self.rely_on(edge, Task::Lose));
        if edges_by(graph, state, Side::System).next().is_some() {
            self.pick(state);
        }
    }

    fn pick(&mut self, state: StateId) {
        let (graph, numbers) = (self.graph, self.graph.edge_numbers(state));
        let mut rest = (numbers.start + self.passed[state as usize]..numbers.end).map(|it| graph.edge(state, it));
        match rest.find(|&edge| graph.is_by_system(edge) && !self.is_lost(edge)) {
            Some(edge) => {
                self.passed[state as usize] = edge.number - numbers.start;
                self.rely_on(edge, Task::Pick);
            }
            None => self.lose(state),
        }
    }

    fn rely_on(&mut self, edge: Edge, if_lost: Task) {
        let Some(target) = edge.target.state() else { return };
        self.reliances.push(Reliance { source: edge.source, if_lost, previous: self.last_reliance[target as usize] });
        self.last_reliance[target as usize] = self.reliances.len() as u32;
        self.visit_later(target);
    }

    fn lose(&mut self, state: StateId) {
        crate::budget::checkpoint();
        self.lost.insert(state as usize);
        let mut next = self.last_reliance[state as usize];
        while let Some(position) = next.checked_sub(1) {
            let Reliance { source, if_lost, previous } = self.reliances[position as usize];
            self.open.push((source, if_lost));
            next = previous;
        }
    }

    fn is_lost(&self, edge: Edge) -> bool {
        match edge.target {
            Target::State(next) => self.lost[next as usize],
            _ => self.rules.loses_by(self.graph, edge),
        }
    }
}
