//! Breadth-first search on all cores, with the same result for any number of them.
//!
//! It takes the queue a batch at a time. Threads expand parcels of the batch and look the successors up in the store,
//! which nobody changes meanwhile. Then one thread goes through the parcels in order and numbers the new states.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::graph::{Graph, STRIDE, StateId, Target};
use super::groups::GroupKey;
use super::progress::Progress;
use super::store::{Store, same};
use crate::engine::{Ending, EventId, Outcome, Place, Program, Stepper};

/// The words of successors in a batch: enough to keep threads busy, and few enough to stay in the cache.
const BATCH_WORDS: usize = 1 << 18;
const PARCELS: usize = 32;
const SMALLEST_PARCEL: usize = 32;
/// Successors whose slots are loaded together.
const PROBES: usize = 64;
/// What fits the graph's 32-bit numbers.
const MOST_STATES: usize = 1 << 30;
const MOST_TRANSITIONS: usize = 3 << 30;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    pub states: usize,
    pub depth: Option<usize>,
    pub time: Option<Duration>,
    /// For the graph. Analysing it can take as much again.
    pub bytes: usize,
    pub stop_at_first_defect: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self { states: 100_000_000, depth: None, time: None, bytes: 3 << 30, stop_at_first_defect: false }
    }
}

/// Why a search stopped before it had seen everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    States,
    Depth,
    Time,
    Memory,
    FirstDefect,
    Cancelled,
}

impl fmt::Display for Cut {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Cut::States => "the limit on states was reached",
            Cut::Depth => "the limit on depth was reached",
            Cut::Time => "the limit on time was reached",
            Cut::Memory => "the limit on memory was reached",
            Cut::FirstDefect => "it stopped at the first defect",
            Cut::Cancelled => "it was cancelled",
        })
    }
}

/// Repeats an inlined call for the commonest widths of a state, so that its loops over words are compiled away.
macro_rules! by_width {
    ($actual:expr, |$width:ident| $call:expr) => {
        match $actual {
            1 => {
                let $width = 1;
                $call
            }
            2 => {
                let $width = 2;
                $call
            }
            $width => $call,
        }
    };
}

pub(super) fn search(program: Arc<Program>, limits: &Limits, progress: &Progress) -> Graph {
    let mut graph = Graph::empty(program.clone());
    let start = match program.start().outcome {
        Outcome::State(start) => start,
        Outcome::Ended(ending) => return Graph { failed_start: Some(ending), ..graph },
    };
    let hash = Store::hash(&start);
    if let Err(position) = graph.store.find(&start, hash) {
        graph.store.add(&start, hash, position);
    }
    let mut search = Search { graph, limits, progress, depth: 0, level_end: 1, sighted: FxHashSet::default() };
    search.run();
    search.graph
}

struct Search<'a> {
    graph: Graph,
    limits: &'a Limits,
    progress: &'a Progress,
    /// Of the states being expanded, the last of which is just before `level_end`.
    depth: usize,
    level_end: usize,
    sighted: FxHashSet<GroupKey>,
}

impl Search<'_> {
    fn run(&mut self) {
        let began = Instant::now();
        let program = self.graph.program.clone();
        let steppers = Mutex::new(Vec::new());
        let lock = || steppers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut parcels: Vec<Parcel> = (0..PARCELS).map(|_| Parcel::default()).collect();
        let mut batch_size = 1;
        while self.graph.expanded_count() < self.graph.state_count() {
            if let Some(cut) = self.reason_to_stop(began) {
                self.graph.cut = Some(cut);
                return;
            }
            let first = self.graph.expanded_count();
            let end = self.graph.state_count().min(first + batch_size);
            let parcel_size = (end - first).div_ceil(PARCELS).max(SMALLEST_PARCEL);
            let parcels = &mut parcels[..(end - first).div_ceil(parcel_size)];
            let store = &self.graph.store;
            let fill = |(number, parcel): (usize, &mut Parcel)| {
                let idle = lock().pop();
                let mut stepper = idle.unwrap_or_else(|| Box::new(Stepper::new(program.clone())));
                let from = first + number * parcel_size;
                let sources = from as StateId..end.min(from + parcel_size) as StateId;
                by_width!(program.state_width(), |width| parcel.fill(&mut stepper, store, sources, width));
                lock().push(stepper);
            };
            match parcels {
                [only] => fill((0, only)),
                _ => parcels.par_iter_mut().enumerate().with_max_len(1).for_each(fill),
            }
            let edges_before = self.graph.transition_count();
            parcels.iter_mut().for_each(|parcel| self.commit(parcel));
            let words = (self.graph.transition_count() - edges_before + end - first) * program.state_width();
            batch_size = (BATCH_WORDS * (end - first) / words).clamp(1, 4 * (end - first));
            self.progress.report(self.graph.state_count(), self.graph.transition_count());
        }
    }

    fn reason_to_stop(&self, began: Instant) -> Option<Cut> {
        if self.progress.is_cancelled() {
            Some(Cut::Cancelled)
        } else if self.limits.stop_at_first_defect && self.sighted.iter().any(|key| key.kind.is_defect()) {
            Some(Cut::FirstDefect)
        } else if self.graph.bytes() > self.limits.bytes || self.graph.transition_count() > MOST_TRANSITIONS {
            Some(Cut::Memory)
        } else {
            self.limits.time.filter(|&time| began.elapsed() > time).map(|_| Cut::Time)
        }
    }

    fn commit(&mut self, parcel: &mut Parcel) {
        let (first_state, first_edge) = (self.graph.expanded_count(), self.graph.transition_count() as u32);
        by_width!(self.graph.program.state_width(), |width| self.number_new_states(parcel, first_state, width));
        for (edge, ending) in std::mem::take(&mut parcel.endings) {
            let source = first_state + parcel.edge_ends.partition_point(|&end| end <= edge);
            if self.graph.violating.last() != Some(&(source as StateId)) {
                self.graph.violating.push(source as StateId);
            }
            let position = self.record(ending, Some(parcel.events[edge as usize]));
            parcel.targets[edge as usize] = Target::Ending(position).pack();
        }
        for (state, ending) in parcel.dead_ends.drain(..) {
            let position = self.record(ending, None);
            self.graph.dead_ends.push((state, position));
        }
        let graph = &mut self.graph;
        graph.first_edges.extend(parcel.edge_ends.iter().map(|end| first_edge + end));
        graph.events.extend(&parcel.events);
        graph.targets.extend_from_slice(&parcel.targets);
        graph.odd_musts.extend(parcel.odd_musts.iter().map(|&(edge, must)| (first_edge + edge, must)));
    }

    #[inline(always)]
    fn number_new_states(&mut self, parcel: &mut Parcel, first_state: usize, width: usize) {
        let graph = &mut self.graph;
        let most_states = self.limits.states.min(MOST_STATES);
        let mut next = 0;
        for (source, &edge_end) in (first_state..).zip(&parcel.edge_ends) {
            if source == self.level_end {
                (self.depth, self.level_end) = (self.depth + 1, graph.store.len());
            }
            if source % STRIDE == 0 {
                graph.discovered.push(graph.store.len() as u32);
            }
            let is_deepest = self.limits.depth == Some(self.depth);
            while let Some(&(edge, hash)) = parcel.unknown.get(next).filter(|(edge, _)| *edge < edge_end) {
                if next % PROBES == 0 {
                    graph.store.warm(parcel.unknown[next..].iter().take(PROBES).map(|&(_, hash)| hash));
                }
                let state = &parcel.unknown_words[next * width..][..width];
                next += 1;
                parcel.targets[edge as usize] = match graph.store.find(state, hash) {
                    Ok(known) => known,
                    Err(_) if is_deepest || graph.store.len() >= most_states => {
                        graph.cut = Some(if is_deepest { Cut::Depth } else { Cut::States });
                        Target::Unexplored.pack()
                    }
                    Err(position) => graph.store.add(state, hash, position),
                };
            }
        }
    }

    fn record(&mut self, ending: Ending, event: Option<EventId>) -> usize {
        for key in GroupKey::all_of(&self.graph.program, &ending, event) {
            if self.sighted.insert(key) {
                self.progress.sight(key);
            }
        }
        self.graph.endings.insert_full(ending).0
    }
}

/// The expansions of a run of states. Its edges are numbered from 0.
#[derive(Default)]
struct Parcel {
    edge_ends: Vec<u32>,
    events: Vec<EventId>,
    targets: Vec<u32>,
    /// The edges whose successors are not known to be in the store, with their hashes.
    unknown: Vec<(u32, u64)>,
    unknown_words: Vec<u64>,
    endings: Vec<(u32, Ending)>,
    dead_ends: Vec<(StateId, Ending)>,
    odd_musts: Vec<(u32, Place)>,
}

impl Parcel {
    #[inline(always)]
    fn fill(&mut self, stepper: &mut Stepper, store: &Store, sources: Range<StateId>, width: usize) {
        self.edge_ends.clear();
        self.events.clear();
        self.targets.clear();
        self.unknown.clear();
        self.unknown_words.clear();
        self.odd_musts.clear();
        let mut looked_up = 0;
        for source in sources.clone() {
            self.add(stepper, source, &store.get(source)[..width]);
            if self.unknown.len() >= looked_up + PROBES || source + 1 == sources.end {
                self.look_up(store, looked_up, width);
                looked_up = self.unknown.len();
            }
        }
        self.odd_musts.sort_unstable();
    }

    #[inline(always)]
    fn add(&mut self, stepper: &mut Stepper, source: StateId, state: &[u64]) {
        let expansion = stepper.expand(state);
        let first = self.events.len() as u32;
        self.events.extend_from_slice(&expansion.events);
        // Until something else is known, an edge leads back to its source. Many do.
        self.targets.resize(self.events.len(), source);
        self.edge_ends.push(self.events.len() as u32);
        let mut endings = expansion.endings.iter().peekable();
        for (slot, successor) in expansion.successors.chunks_exact(state.len()).enumerate() {
            if let Some((_, ending)) = endings.next_if(|(at, _)| *at == slot) {
                self.endings.push((first + slot as u32, ending.clone()));
            } else if !same(successor, state) {
                self.unknown.push((first + slot as u32, Store::hash(successor)));
                self.unknown_words.extend_from_slice(successor);
            }
        }
        self.odd_musts.extend(expansion.odd_musts.iter().map(|&(slot, must)| (first + slot as u32, must)));
        self.dead_ends.extend(expansion.dead_end.iter().map(|ending| (source, ending.clone())));
    }

    /// Resolves the unknown successors from position `from` on, and keeps those that are still unknown.
    #[inline(always)]
    fn look_up(&mut self, store: &Store, from: usize, width: usize) {
        store.warm(self.unknown[from..].iter().map(|&(_, hash)| hash));
        let mut kept = from;
        for at in from..self.unknown.len() {
            let (edge, hash) = self.unknown[at];
            if let Ok(known) = store.find(&self.unknown_words[at * width..][..width], hash) {
                self.targets[edge as usize] = known;
                continue;
            }
            self.unknown[kept] = (edge, hash);
            for word in 0..width {
                self.unknown_words[kept * width + word] = self.unknown_words[at * width + word];
            }
            kept += 1;
        }
        self.unknown.truncate(kept);
        self.unknown_words.truncate(kept * width);
    }
}
