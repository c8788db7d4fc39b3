//! Breadth-first search on all cores, with the same result for any number of them.
//!
//! It takes the queue a batch at a time. Threads look a batch's successors up in the store, which nobody changes
//! meanwhile. Then one thread goes through them in order and numbers the new states, while the others expand the next
//! batch, which needs no store.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::batch::{Batch, PROBES, Parcel};
use super::graph::{Graph, STRIDE, StateId, Target};
use super::groups::GroupKey;
use super::progress::Progress;
use super::store::Store;
use crate::engine::{Ending, EventId, Outcome, Program, Stepper};

/// The words of successors in a batch: enough to keep threads busy, and few enough to stay in the cache.
const BATCH_WORDS: usize = 1 << 18;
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
        let crew = Crew { program: program.clone(), idle: Mutex::default() };
        let [mut present, mut next] = [Batch::default(), Batch::default()];
        let mut batch_size = 1;
        while self.graph.expanded_count() < self.graph.state_count() {
            if let Some(cut) = self.reason_to_stop(began) {
                self.graph.cut = Some(cut);
                break;
            }
            if present.parcels().is_empty() {
                present.take(&self.graph, self.graph.expanded_count(), batch_size);
                present.each(|parcel| crew.expand(parcel));
            }
            let store = &self.graph.store;
            present.each(|parcel| by_width!(program.state_width(), |width| parcel.look_up(store, width)));
            let count = present.end - self.graph.expanded_count();
            let edges: usize = present.parcels().iter().map(|parcel| parcel.events.len()).sum();
            batch_size = (BATCH_WORDS * count / ((edges + count) * program.state_width())).clamp(1, 4 * count);
            next.take(&self.graph, present.end, batch_size);
            let mut commit = || present.parcels().iter_mut().for_each(|parcel| self.commit(parcel));
            if next.parcels().len() > 1 {
                rayon::join(commit, || next.each(|parcel| crew.expand(parcel)));
            } else {
                commit();
                next.take(&self.graph, self.graph.expanded_count(), 0);
            }
            std::mem::swap(&mut present, &mut next);
            self.progress.report(self.graph.state_count(), self.graph.transition_count());
        }
        for stepper in crew.idle.into_inner().unwrap_or_else(PoisonError::into_inner) {
            self.graph.coverage.merge(stepper.coverage);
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
        graph.targets.extend(&parcel.targets);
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

/// One stepper for each thread at work.
struct Crew {
    program: Arc<Program>,
    idle: Mutex<Vec<Stepper>>,
}

impl Crew {
    fn expand(&self, parcel: &mut Parcel) {
        let lock = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = lock().pop();
        let mut stepper = idle.unwrap_or_else(|| Stepper::new(self.program.clone()));
        by_width!(self.program.state_width(), |width| parcel.expand(&mut stepper, width));
        lock().push(stepper);
    }
}
