//! Sets of traces, which are never listed.
//!
//! A set is an automaton cut from the state graph, or built from explicit runs. A filter multiplies it by a small
//! automaton of its own. Counts, intersections and histograms come from passes over it with big integers.

mod algebra;
mod align;
mod alphabet;
mod automaton;
mod bounds;
mod browse;
mod caveat;
mod collect;
mod common;
mod endless;
mod explicit;
mod filters;
mod histogram;
mod inert;
mod logged;
mod prefix_tree;
mod regroup;
mod tally;
#[cfg(test)]
mod tests;
mod trace_counter;

use std::sync::Arc;

use checker::engine::State;
use checker::explore::{Count, Cycles, Exploration, GroupKey};
use checker::{Error, budget};
use language::text::grouped;
use num_bigint::BigUint;

pub use algebra::SetOperation;
pub use align::{Aligned, align};
pub use alphabet::Alphabet;
pub use bounds::Bound;
pub use browse::Trace;
pub use caveat::Caveat;
pub use collect::{Collection, states_where};
pub use common::{Class, Common};
pub use endless::{CycleFacts, Endless};
pub use filters::{Filter, FilterKind};
pub use histogram::{Bar, Measure, Weight};
pub use prefix_tree::PrefixTree;
pub use regroup::{GroupBy, Row, Selector, regroup};

use automaton::{Automaton, NodeId};

#[derive(Clone)]
pub struct TraceSet {
    pub alphabet: Alphabet,
    states: States,
    automaton: Arc<Automaton>,
    /// How the set falls short of what was asked for. With none it is exact.
    pub caveats: Vec<Caveat>,
    /// The groups that it was collected from, none of which a bound may drop in silence.
    pub groups: Arc<[GroupKey]>,
    /// Where its endless runs go round.
    pub cycles: Vec<Arc<Cycles>>,
}

/// Where the nodes' states are kept.
#[derive(Clone)]
enum States {
    Graph(Arc<Exploration>),
    Listed(Arc<Vec<State>>),
    /// A log has no states, and its traces take the place of the automaton.
    Unknown(logged::Logged),
}

pub type Answer<T> = Result<T, Error>;

/// The nodes and edges that one set, or one pass over it, may take.
const MOST_WORK: usize = 60_000_000;

impl TraceSet {
    pub fn count(&self) -> Count {
        self.logged().map_or_else(|| self.total(|end| end.copies), |it| Count::Exact(it.traces.len().into()))
    }

    /// The same, but only a lower bound if the search was incomplete.
    pub fn count_in_spec(&self) -> Count {
        match self.count() {
            Count::Exact(count) if self.caveats.iter().any(|it| matches!(it, Caveat::Incomplete(_))) => {
                Count::AtLeast(count)
            }
            count => count,
        }
    }

    /// Counts a trace once for each instance that it violates.
    pub fn violations(&self) -> Count {
        self.total(|end| end.copies * end.violations)
    }

    /// The search that it was collected from, if it is of failing runs.
    pub fn failing_in(&self) -> Option<&Arc<Exploration>> {
        let States::Graph(exploration) = &self.states else { return None };
        Some(exploration).filter(|_| !self.groups.is_empty())
    }

    pub fn is_finite(&self) -> bool {
        self.automaton.is_acyclic
    }

    /// `exact`, `bounded` or `sampled`.
    pub fn exactness(&self) -> &'static str {
        self.caveats.iter().filter(|it| **it != Caveat::UpToCycle).map(Caveat::word).max().unwrap_or("exact")
    }

    /// The length at which an infinite set was cut.
    pub fn length_bound(&self) -> Option<usize> {
        self.caveats.iter().find_map(|caveat| if let Caveat::Bounded(length) = caveat { Some(*length) } else { None })
    }

    fn total(&self, weight: impl Fn(&automaton::End) -> u32) -> Count {
        if !self.is_finite() {
            return Count::Infinite;
        }
        let ends = self.automaton.nodes.iter().zip(self.automaton.arrivals());
        Count::Exact(
            ends.filter(|(node, _)| node.end.copies > 0).map(|(node, runs)| runs * weight(&node.end)).sum::<BigUint>(),
        )
    }

    /// A node after an event that ends the run has no state.
    fn state(&self, node: NodeId) -> Option<&[u64]> {
        let number = self.automaton.nodes.get(node as usize)?.state?;
        Some(match &self.states {
            States::Graph(exploration) => exploration.graph.state(number),
            States::Listed(states) => &states[number as usize],
            States::Unknown(_) => return None,
        })
    }

    fn with_automaton(&self, automaton: Automaton) -> Self {
        Self { automaton: Arc::new(automaton), ..self.clone() }
    }

    fn noting(mut self, caveat: Caveat) -> Self {
        if !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
        }
        self
    }

    fn finite(&self) -> Answer<&Automaton> {
        self.is_finite()
            .then_some(&*self.automaton)
            .ok_or_else(|| Error::input("the set is infinite: bound its length first"))
    }
}

fn check_work(work: usize, most: usize) -> Answer<()> {
    budget::checkpoint();
    if work > most {
        Err(Error::TooLarge(format!("this takes over {} steps to work out; narrow the set first", grouped(most))))
    } else {
        Ok(())
    }
}
