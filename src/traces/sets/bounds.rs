//! How an infinite set is made finite.

use std::collections::{BTreeMap, VecDeque};

use checker::Error;
use checker::engine::EventId;
use checker::explore::GroupKey;

use super::automaton::{Automaton, Edge, End, NodeId};
use super::{Answer, Caveat, MOST_WORK, States, TraceSet};

/// A bound that nobody chose lets in traces this much longer than the shortest, and some of each group.
const USUAL_SLACK: usize = 8;

/// What to take of an infinite set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Length(Option<usize>),
    SimplePaths { cap: usize },
}

impl TraceSet {
    /// Leaves a finite set as it is.
    pub fn bounded(&self, bound: Bound) -> Answer<Self> {
        match bound {
            _ if self.is_finite() => Ok(self.clone()),
            Bound::Length(Some(length)) => self.up_to(length),
            Bound::Length(None) => self.up_to_usual_length(),
            Bound::SimplePaths { cap } => self.simple_paths(cap),
        }
    }

    fn up_to_usual_length(&self) -> Answer<Self> {
        let distances = self.automaton.distances_to_end();
        let short =
            self.automaton.roots.iter().map(|&root| distances[root as usize] as usize).min().unwrap_or(0) + USUAL_SLACK;
        let with_every_group = self.shortest_in_each_group().into_values().fold(short, usize::max);
        match self.up_to(with_every_group) {
            Err(Error::TooLarge(_)) if with_every_group > short => self.up_to(short),
            outcome => outcome,
        }
    }

    /// The fewest events of a trace, for each of the groups that it was collected from and still has any of.
    fn shortest_in_each_group(&self) -> BTreeMap<GroupKey, usize> {
        let (automaton, mut shortest) = (&self.automaton, BTreeMap::new());
        let States::Graph(exploration) = &self.states else { return shortest };
        let (graph, mut is_seen) = (&exploration.graph, vec![false; automaton.nodes.len()]);
        let mut open: VecDeque<(NodeId, usize)> = automaton.roots.iter().map(|&root| (root, 0)).collect();
        while let Some((node, depth)) = open.pop_front().filter(|_| self.groups.len() > shortest.len().max(1)) {
            let (edges, node) = (automaton.edges_of(node), &automaton.nodes[node as usize]);
            let entered = self
                .cycles
                .iter()
                .filter(|it| node.end.cycle == End::AT_CYCLE && node.state.is_some_and(|state| it.contains(state)));
            for key in entered.map(|it| GroupKey::of_endless(&graph.program, it.must)) {
                shortest.entry(key).or_insert(depth);
            }
            for (event, ending) in node.state.into_iter().flat_map(|state| graph.exits_of(state)) {
                let is_in_set = match event {
                    Some(event) => edges.binary_search_by_key(&event, |edge| edge.event).is_ok(),
                    None => node.end.copies > 0,
                };
                for key in GroupKey::all_of(&graph.program, ending, event) {
                    if is_in_set && self.groups.binary_search(&key).is_ok() {
                        let length = depth + usize::from(event.is_some());
                        shortest.entry(key).or_insert(length);
                    }
                }
            }
            let new = edges.iter().filter(|edge| !std::mem::replace(&mut is_seen[edge.target as usize], true));
            open.extend(new.map(|edge| (edge.target, depth + 1)));
        }
        shortest
    }

    /// The traces of at most `length` events.
    pub fn up_to(&self, length: usize) -> Answer<Self> {
        if let Some(logged) = self.logged() {
            return Ok(self.with_logged(logged.filtered(|_, events| Ok(events.len() <= length))?));
        }
        let distances = self.automaton.distances_to_end();
        let step = |&taken: &usize, _, edge: &Edge| {
            Ok(Some(taken + 1).filter(|taken| taken + distances[edge.target as usize] as usize <= length))
        };
        let set = self.product(|_| 0, step, |_| true)?;
        if self.is_finite() && self.known_up_to().is_none_or(|known| known <= length) {
            return Ok(set);
        }
        let mut set = set.limited_to(Caveat::Bounded(length));
        if let Ok(program) = self.alphabet.program() {
            let longer = self.shortest_in_each_group().into_iter().filter(|&(_, shortest)| shortest > length);
            let names: Vec<_> = longer.map(|(key, _)| key.name(program)).collect();
            set.caveats.extend((!names.is_empty()).then_some(Caveat::LeavesOut(names)));
        }
        Ok(set)
    }

    /// As `up_to`, for one who wants no longer trace: nothing is missing, unless it was missing before.
    pub(super) fn no_longer_than(&self, length: usize) -> Answer<Self> {
        let mut set = self.up_to(length)?;
        set.caveats = self.caveats.clone();
        if self.known_up_to().is_none_or(|known| known >= length) {
            set.caveats.retain(|it| !matches!(it, Caveat::Bounded(_) | Caveat::CompleteUpTo(_) | Caveat::LeavesOut(_)));
        }
        Ok(set)
    }

    /// The length up to which it has every trace, if it was cut at one.
    pub(super) fn known_up_to(&self) -> Option<usize> {
        self.caveats.iter().find_map(|caveat| match caveat {
            Caveat::Bounded(length) | Caveat::CompleteUpTo(length) => Some(*length),
            _ => None,
        })
    }

    /// Replaces what the caveats say about lengths.
    pub(super) fn limited_to(mut self, caveat: Caveat) -> Self {
        self.caveats.retain(|it| !matches!(it, Caveat::Bounded(_) | Caveat::CompleteUpTo(_)));
        self.noting(caveat)
    }

    /// Lists the traces that visit no state twice, depth first, until it has `cap` or has worked too long.
    fn simple_paths(&self, cap: usize) -> Answer<Self> {
        let base = &self.automaton;
        let distances = base.distances_to_end();
        let mut tree: Vec<(NodeId, Vec<Edge>)> = Vec::new();
        let (mut roots, mut found, mut is_capped) = (Vec::new(), 0, false);
        let mut on_path = rustc_hash::FxHashSet::default();
        /// The tree node of the parent and an edge from it, or else a state to take off the path.
        type Task = Result<(Option<usize>, Edge), Option<u32>>;
        let mut open: Vec<Task> = base
            .roots
            .iter()
            .rev()
            .map(|&target| Ok((None, Edge { event: EventId(0), target, is_shown: true })))
            .collect();
        while let Some(entry) = open.pop() {
            let (parent, edge) = match entry {
                Ok(entry) => entry,
                Err(state) => {
                    on_path.remove(&state);
                    continue;
                }
            };
            let node = &base.nodes[edge.target as usize];
            if !on_path.insert(node.state) {
                continue;
            }
            found += node.end.copies as usize;
            if found > cap || tree.len() > MOST_WORK / 30 {
                is_capped = true;
                break;
            }
            let id = tree.len();
            tree.push((edge.target, Vec::new()));
            match parent {
                Some(parent) => tree[parent].1.push(Edge { target: id as NodeId, ..edge }),
                None => roots.push(id as NodeId),
            }
            open.push(Err(node.state));
            let first = open.len();
            open.extend(base.edges_of(edge.target).iter().map(|&edge| Ok((Some(id), edge))));
            open[first..]
                .sort_by_key(|entry| entry.map(|(_, edge)| std::cmp::Reverse(distances[edge.target as usize])));
        }
        let mut automaton = Automaton::default();
        automaton.roots = roots;
        for (node, mut edges) in tree {
            edges.sort_by_key(|edge| edge.event);
            automaton.push(base.nodes[node as usize].state, base.nodes[node as usize].end, edges);
        }
        Ok(self.with_automaton(automaton.tidied()).noting(Caveat::SimplePaths { is_capped }))
    }
}
