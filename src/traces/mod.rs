//! Sets of traces, which are never listed.
//!
//! A set is an automaton cut from the state graph, or built from explicit runs. A filter multiplies it by a small
//! automaton of its own. Counts, intersections and histograms come from passes over it with big integers.

mod algebra;
mod align;
mod alphabet;
mod automaton;
mod browse;
mod chips;
mod collect;
mod common;
mod explicit;
mod histogram;
mod inert;
mod logged;
mod prefix_tree;
mod regroup;
mod tally;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use num_bigint::BigUint;

pub(crate) use algebra::SetOperation;
pub(crate) use align::{Aligned, align};
pub(crate) use alphabet::Alphabet;
use automaton::{Automaton, NodeId};
pub(crate) use browse::Trace;
pub(crate) use chips::{Chip, ChipKind};
pub(crate) use collect::{Bound, Collection, states_where};
pub(crate) use common::{Class, Common};
pub(crate) use histogram::{Bar, Measure, Weight};
pub(crate) use prefix_tree::PrefixTree;
pub(crate) use regroup::{GroupBy, Row, Selector, regroup};

use crate::engine::State;
use crate::explore::{Count, Cut, Exploration, Progress};
use crate::spec::Diagnostics;
use crate::text::{counted, grouped};

#[derive(Clone)]
pub(crate) struct TraceSet {
    pub alphabet: Alphabet,
    states: States,
    automaton: Arc<Automaton>,
    /// How the set falls short of what was asked for. With none it is exact.
    pub caveats: Vec<Caveat>,
    /// Cancels the work on this set, and on those made from it.
    progress: Arc<Progress>,
}

/// Where the nodes' states are kept.
#[derive(Clone)]
enum States {
    Graph(Arc<Exploration>),
    Listed(Arc<Vec<State>>),
    /// A log has no states, and its traces take the place of the automaton.
    Unknown(logged::Logged),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Caveat {
    Incomplete(Cut),
    Bounded(usize),
    Sampled(usize),
    SimplePaths {
        is_capped: bool,
    },
    /// There is one lasso for each group, in place of its endless runs.
    Lassos,
    WithoutEndless,
    /// This many of a log's traces go on beyond what the spec allows.
    CutByReplay(usize),
}

impl Caveat {
    pub fn word(self) -> &'static str {
        match self {
            Caveat::Sampled(_) | Caveat::Lassos | Caveat::SimplePaths { is_capped: true } => "sampled",
            _ => "bounded",
        }
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Caveat::Incomplete(cut) => write!(out, "from an incomplete search: {cut}"),
            Caveat::Bounded(length) => write!(out, "of infinitely many, all with at most {}", counted(length, "event")),
            Caveat::Sampled(runs) => write!(out, "from a sample of {}", counted(runs, "random run")),
            Caveat::SimplePaths { is_capped: false } => {
                out.write_str("of infinitely many, all that visit no state twice")
            }
            Caveat::SimplePaths { is_capped: true } => {
                out.write_str("of infinitely many, some that visit no state twice")
            }
            Caveat::Lassos => out.write_str("endless runs, of which each group gives one lasso"),
            Caveat::CutByReplay(traces) => {
                write!(out, "with {} cut where the spec cannot follow", counted(traces, "trace"))
            }
            Caveat::WithoutEndless => out.write_str("without the endless runs"),
        }
    }
}

pub(crate) type Answer<T> = Result<T, Diagnostics>;

/// The nodes and edges that one set, or one pass over it, may take.
const MOST_WORK: usize = 60_000_000;

impl TraceSet {
    pub fn count(&self) -> Count {
        self.logged().map_or_else(|| self.total(|end| end.copies), |it| Count::Exact(it.traces.len().into()))
    }

    /// Counts a trace once for each instance that it violates.
    pub fn violations(&self) -> Count {
        self.total(|end| end.copies * end.violations)
    }

    pub fn is_finite(&self) -> bool {
        self.automaton.is_acyclic
    }

    /// `exact`, `bounded` or `sampled`.
    pub fn exactness(&self) -> &'static str {
        self.caveats.iter().map(|caveat| caveat.word()).max().unwrap_or("exact")
    }

    /// The length at which an infinite set was cut.
    pub fn length_bound(&self) -> Option<usize> {
        self.caveats.iter().find_map(|caveat| if let Caveat::Bounded(length) = caveat { Some(*length) } else { None })
    }

    /// The same set, with its work cancelled by `progress`.
    pub fn watched_by(&self, progress: Arc<Progress>) -> Self {
        Self { progress, ..self.clone() }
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
            .ok_or_else(|| Diagnostics::plain("the set is infinite: bound its length first"))
    }
}

fn check_work(work: usize, most: usize, progress: &Progress) -> Answer<()> {
    if progress.is_cancelled() {
        Err(Diagnostics::plain("cancelled"))
    } else if work > most {
        Err(Diagnostics::plain(format!("this takes over {} steps to work out; narrow the set first", grouped(most))))
    } else {
        Ok(())
    }
}
