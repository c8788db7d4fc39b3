//! Union, intersection and difference.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use checker::Error;
use checker::engine::State;
use indexmap::{IndexMap, IndexSet};

use super::automaton::{Automaton, End, NodeId};
use super::{Answer, Caveat, States, TraceSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperation {
    Union,
    Intersection,
    Difference,
}

/// A node of each set, or of only one where the other has no such trace.
type Pair = [Option<NodeId>; 2];

impl TraceSet {
    /// Two traces are the same if they begin in the same state and have the same events, hidden ones included. Sets
    /// from two configurations compare by events alone, and cannot be united: the result belongs to the first.
    pub fn combine(&self, operation: SetOperation, other: &Self) -> Answer<Self> {
        if let Some((mine, theirs)) = self.logged().zip(other.logged()) {
            return Ok(self.with_logged(mine.combined(operation, theirs)?));
        }
        let programs = [self.alphabet.program()?, other.alphabet.program()?];
        let is_one_program = self.alphabet.is_that_of(programs[1]);
        let have_same_events = || {
            let [mine, theirs] = programs.map(|program| program.events().map(|it| program.event_name(it)));
            mine.eq(theirs)
        };
        if !is_one_program && (operation == SetOperation::Union || !have_same_events()) {
            let problem = "these sets come from different configurations";
            return Err(Error::input(format!(
                "{problem}, which allows only intersection and difference, with the same events"
            )));
        }
        let sets = [self, other];
        let shares_states =
            matches!((&self.states, &other.states), (States::Graph(a), States::Graph(b)) if Arc::ptr_eq(a, b));
        let copies_states = operation == SetOperation::Union && !shares_states;
        let mut roots: IndexMap<Option<&[u64]>, Pair> = IndexMap::new();
        for (side, set) in sets.into_iter().enumerate() {
            let start = programs[side].start().after;
            for &root in &set.automaton.roots {
                let state = set.state(root).filter(|state| **state != *start);
                if state.is_none() || is_one_program || side == 0 {
                    roots.entry(state).or_default()[side] = Some(root);
                }
            }
        }
        let is_wanted = |pair: &Pair| match operation {
            SetOperation::Union => true,
            SetOperation::Intersection => pair[0].is_some() && pair[1].is_some(),
            SetOperation::Difference => pair[0].is_some(),
        };
        let mut states: IndexSet<State> = IndexSet::new();
        let expand = |pair: &Pair, edges: &mut Vec<_>| {
            let mut next: BTreeMap<_, (bool, Pair)> = BTreeMap::new();
            for (side, node) in (0..2).filter_map(|side| Some((side, pair[side]?))) {
                for edge in sets[side].automaton.edges_of(node) {
                    next.entry(edge.event).or_insert((edge.is_shown, [None; 2])).1[side] = Some(edge.target);
                }
            }
            edges.extend(
                next.into_iter()
                    .filter(|(_, (_, pair))| is_wanted(pair))
                    .map(|(event, (is_shown, pair))| (event, is_shown, pair)),
            );
            let [mine, theirs] =
                [0, 1].map(|side| pair[side].map_or(End::default(), |it| sets[side].automaton.nodes[it as usize].end));
            let end = match (operation, theirs.copies > 0) {
                (SetOperation::Union, true) if mine.copies == 0 => theirs,
                (SetOperation::Intersection, false) | (SetOperation::Difference, true) => End::default(),
                _ => mine,
            };
            let side = usize::from(pair[0].is_none());
            let state = pair[side].and_then(|node| match copies_states {
                true => sets[side].state(node).map(|state| states.insert_full(State::from_slice(state)).0 as u32),
                false => sets[side].automaton.nodes[node as usize].state,
            });
            Ok((state, end))
        };
        let mut set = self.with_automaton(Automaton::unfold(roots.into_values().filter(is_wanted), expand)?);
        if copies_states {
            set.states = States::Listed(Arc::new(states.into_iter().collect()));
        }
        set.with_caveats_of(operation, other, shares_states)
    }

    /// Adds what the other operand's caveats mean for the result.
    fn with_caveats_of(mut self, operation: SetOperation, other: &Self, shares_states: bool) -> Answer<Self> {
        if operation == SetOperation::Union && shares_states {
            self.groups =
                self.groups.iter().chain(&*other.groups).copied().collect::<BTreeSet<_>>().into_iter().collect();
            self.cycles.extend(other.cycles.iter().cloned());
        }
        for caveat in other.caveats.iter().cloned() {
            self = match caveat {
                Caveat::Bounded(_) | Caveat::CompleteUpTo(_) => self,
                // Neither set has what the search did not see, or any endless run.
                Caveat::Incomplete(_) if shares_states => self.noting(caveat),
                Caveat::WithoutEndless | Caveat::UpToCycle => self.noting(caveat),
                Caveat::LeavesOut(_) if operation != SetOperation::Union => self,
                _ if operation == SetOperation::Difference => self.noting(Caveat::Subtracted(Box::new(caveat))),
                _ => self.noting(caveat),
            };
        }
        let Some(length) = self.known_up_to().into_iter().chain(other.known_up_to()).min() else { return Ok(self) };
        // Beyond its bound, nobody knows what the other set would have taken away.
        if operation == SetOperation::Difference && other.known_up_to().is_some() {
            return Ok(self.no_longer_than(length)?.limited_to(Caveat::Bounded(length)));
        }
        let has_longer = !self.is_finite() || self.up_to(length)?.count() != self.count();
        Ok(self.limited_to(if has_longer { Caveat::CompleteUpTo(length) } else { Caveat::Bounded(length) }))
    }
}
