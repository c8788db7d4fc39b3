//! Breadth-first search on all cores, with the same result for any number of them.
//!
//! It takes the queue a batch at a time. All threads expand a batch, and then number its new states. One thread appends
//! the results to the graph, while the others expand the next batch, which needs no store. Where a limit may turn
//! states away, that thread numbers them too.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use language::text::counted;
use rustc_hash::FxHashSet;

use super::batch::{Batch, Chunk, PROBES, Unknown, Worker};
use super::graph::{Graph, STRIDE, StateId, Target};
use super::groups::{GroupKey, Sighting};
use super::numbering;
use super::store::Store;
use crate::budget::{self, Budget, Progress, Stop};
use crate::engine::{Ending, EventId, Outcome, Program, State, Stepper, by_width};

/// The words of successors in a batch: enough to keep threads busy, and few enough to stay in the cache.
const BATCH_WORDS: usize = 1 << 17;
/// What fits the graph's 32-bit numbers.
const MOST_STATES: usize = 1 << 30;
const MOST_TRANSITIONS: usize = 3 << 30;
const MOST_LEVELS: usize = 1 << 16;

/// States that a search stores even when it is full.
pub(super) type Trail = FxHashSet<State>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    pub states: usize,
    pub depth: Option<usize>,
    /// For all the phases of a piece of work together.
    pub time: Option<Duration>,
    /// Likewise, in bytes. The graph may take half, since analysing it can take as much again.
    pub memory: usize,
    pub stop_at_first_defect: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            states: 100_000_000,
            depth: None,
            time: None,
            memory: (6_u64 << 30).try_into().unwrap_or(usize::MAX),
            stop_at_first_defect: false,
        }
    }
}

impl Limits {
    /// The time counts from now.
    pub fn budget(&self) -> Budget {
        Budget::new(self.time, Some(self.memory))
    }
}

/// Why a search stopped before it had seen everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    States,
    Depth,
    FirstDefect,
    /// It gave way to a hunt.
    Hunted,
    /// It gave way to the symbolic engine, which has seen every state.
    Symbolic,
    Stopped(Stop),
}

impl fmt::Display for Cut {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Cut::States => "the limit on states was reached",
            Cut::Depth => "the limit on depth was reached",
            Cut::FirstDefect => "it stopped at the first defect",
            Cut::Hunted => "the states are many, so only some deep runs were followed",
            Cut::Symbolic => "the states are many, so only those near the start and on the examples are stored",
            Cut::Stopped(stop) => return stop.fmt(out),
        })
    }
}

/// Once it has the first state, a stop leaves it with the part that it has explored.
pub(super) fn search(program: Arc<Program>, limits: &Limits, progress: Option<&Progress>) -> Graph {
    steered(program, limits, progress, &Trail::default(), &mut |_| true)
}

/// The first `near_start` states, and those on the trail.
pub(super) fn along(program: &Arc<Program>, near_start: usize, trail: &Trail) -> Graph {
    let limits = Limits { states: near_start, ..Limits::default() };
    let graph = steered(program.clone(), &limits, None, trail, &mut |_| true);
    budget::checkpoint();
    graph
}

/// Between batches it asks whether it `goes_on`.
pub(super) fn steered(
    program: Arc<Program>,
    limits: &Limits,
    progress: Option<&Progress>,
    trail: &Trail,
    goes_on: &mut dyn FnMut(&Graph) -> bool,
) -> Graph {
    let mut graph = Graph::empty(program.clone());
    let start = match program.start().outcome {
        Outcome::State(start) => start,
        Outcome::Ended(ending) => return Graph { failed_start: Some(ending), ..graph },
    };
    let hash = Store::hash(&start);
    if let Err(position) = graph.store.find(&start, hash) {
        graph.store.add(&start, hash, position);
    }
    let mut search = Search { graph, limits, progress, trail, depth: 0, level_end: 1, has_defect: false };
    search.run(goes_on);
    search.graph
}

struct Search<'a> {
    graph: Graph,
    limits: &'a Limits,
    progress: Option<&'a Progress>,
    trail: &'a Trail,
    /// Of the states being expanded, the last of which is just before `level_end`.
    depth: usize,
    level_end: usize,
    has_defect: bool,
}

impl Search<'_> {
    fn run(&mut self, goes_on: &mut dyn FnMut(&Graph) -> bool) {
        let pool = Pool { program: self.graph.program.clone(), budget: budget::current(), idle: Mutex::default() };
        // Only expanding can unwind, and that changes nothing in the graph.
        if let Err(stop) = budget::attempt(|| self.work_through_queue(&pool, goes_on)) {
            self.graph.cut = Some(Cut::Stopped(stop));
        }
        for worker in pool.idle.into_inner().unwrap_or_else(PoisonError::into_inner) {
            self.graph.coverage.merge(worker.stepper.coverage);
        }
    }

    fn work_through_queue(&mut self, pool: &Pool, goes_on: &mut dyn FnMut(&Graph) -> bool) {
        let program = &pool.program;
        let [mut present, mut next] = [Batch::default(), Batch::default()];
        let (mut batch_size, mut shared_chunks) = (1, Vec::new());
        while self.graph.expanded_count() < self.graph.state_count() {
            if let Some(cut) =
                self.reason_to_stop().or_else(|| (!goes_on(&self.graph)).then_some(self.reason_to_give_way()))
            {
                self.graph.cut = Some(cut);
                break;
            }
            if present.chunks().is_empty() {
                present.take(&self.graph, self.graph.expanded_count(), batch_size);
                present.each(|chunk| pool.expand(chunk));
            }
            let is_numbered = self.has_room_for(present.chunks());
            if is_numbered {
                numbering::number(&mut self.graph.store, present.chunks(), &mut shared_chunks);
            } else {
                let store = &self.graph.store;
                present.each(|chunk| by_width!(program.state_width(), |width| chunk.look_up(store, width)));
            }
            let count = present.end - self.graph.expanded_count();
            let edges: usize = present.chunks().iter().map(|chunk| chunk.expansion.events.len()).sum();
            batch_size = (BATCH_WORDS * count / ((edges + count) * program.state_width())).clamp(1, 4 * count);
            next.take(&self.graph, present.end, batch_size);
            let mut commit = || present.chunks().iter_mut().for_each(|chunk| self.commit(chunk, is_numbered));
            if next.chunks().len() > 1 {
                budget::join(commit, || next.each(|chunk| pool.expand(chunk)));
            } else {
                commit();
                next.take(&self.graph, self.graph.expanded_count(), 0);
            }
            std::mem::swap(&mut present, &mut next);
            self.report(count);
        }
    }

    /// After a batch of `count` states. A deep and narrow graph has a batch for each.
    fn report(&self, count: usize) {
        let is_due = count > 1 || self.graph.expanded_count() < 64 || self.graph.expanded_count().is_multiple_of(64);
        if let Some(progress) = self.progress.filter(|_| is_due) {
            let (states, groups) = (self.graph.state_count(), self.graph.sightings.len());
            progress.announce(format!("Exploring: {}, {} so far", counted(states, "state"), counted(groups, "group")));
        }
    }

    fn reason_to_stop(&self) -> Option<Cut> {
        if self.limits.stop_at_first_defect && self.has_defect {
            Some(Cut::FirstDefect)
        } else if self.graph.bytes() > self.limits.memory / 2 || self.graph.transition_count() > MOST_TRANSITIONS {
            Some(Cut::Stopped(Stop::Memory))
        } else {
            budget::stopped().map(Cut::Stopped)
        }
    }

    fn reason_to_give_way(&self) -> Cut {
        if self.limits.stop_at_first_defect { Cut::FirstDefect } else { Cut::Hunted }
    }

    /// Whether they are enough to share out, and all their successors can be stored.
    fn has_room_for(&self, chunks: &[Chunk]) -> bool {
        let most = self.graph.state_count() + chunks.iter().map(|chunk| chunk.unknown.len()).sum::<usize>();
        let is_within_limits = self.limits.depth.is_none() && most <= self.limits.states.min(MOST_STATES);
        chunks.len() > 1 && is_within_limits && numbering::has_tickets_for(chunks)
    }

    fn commit(&mut self, chunk: &mut Chunk, is_numbered: bool) {
        let (first_state, first_edge) = (self.graph.expanded_count(), self.graph.transition_count() as u32);
        if is_numbered {
            self.append_new_states(chunk, first_state);
        } else {
            by_width!(self.graph.program.state_width(), |width| self.number_new_states(chunk, first_state, width));
        }
        for (edge, ending) in std::mem::take(&mut chunk.expansion.endings) {
            let source = first_state + chunk.expansion.edge_ends.partition_point(|&end| end as usize <= edge);
            if self.graph.violating.last() != Some(&(source as StateId)) {
                self.graph.violating.push(source as StateId);
            }
            let position = self.record(ending, source as StateId, Some(chunk.expansion.events[edge]));
            chunk.targets[edge] = Target::Ending(position).pack();
        }
        for (state, ending) in chunk.expansion.dead_ends.drain(..) {
            let state = (first_state + state) as StateId;
            let position = self.record(ending, state, None);
            self.graph.dead_ends.push((state, position));
        }
        let graph = &mut self.graph;
        graph.first_edges.extend(chunk.expansion.edge_ends.iter().map(|end| first_edge + end));
        graph.events.extend(&chunk.expansion.events);
        graph.targets.extend(&chunk.targets);
        graph.odd_musts.extend(chunk.expansion.odd_musts.iter().map(|&(edge, must)| (first_edge + edge as u32, must)));
    }

    fn append_new_states(&mut self, chunk: &Chunk, first_state: usize) {
        let (mut at, stored) = (0, self.graph.store.len());
        while at < chunk.expansion.edge_ends.len() {
            let first_edge = at.checked_sub(1).map_or(0, |before| chunk.expansion.edge_ends[before]);
            let source = first_state + at;
            self.come_to(source, stored + chunk.new_edges.partition_point(|&edge| edge < first_edge));
            at = (source + 1).next_multiple_of(STRIDE).min(self.level_end) - first_state;
        }
        self.graph.store.append(&chunk.new_words);
    }

    /// Notes how many states are `known` before a state is expanded, if it begins a level or a stride.
    #[inline(always)]
    fn come_to(&mut self, source: usize, known: usize) {
        let graph = &mut self.graph;
        if source == self.level_end {
            (self.depth, self.level_end) = (self.depth + 1, known);
            if graph.cut.is_none() {
                graph.complete_depth = self.depth;
                graph.levels.extend((self.depth < MOST_LEVELS).then_some(known as u32));
            }
        }
        if source.is_multiple_of(STRIDE) {
            graph.discovered.push(known as u32);
        }
    }

    #[inline(always)]
    fn number_new_states(&mut self, chunk: &mut Chunk, first_state: usize, width: usize) {
        let most_states = self.limits.states.min(MOST_STATES);
        let (mut next, sources) = (0, chunk.expansion.edge_ends.len());
        for (source, &edge_end) in (first_state..).zip(&chunk.expansion.edge_ends) {
            self.come_to(source, self.graph.store.len());
            let graph = &mut self.graph;
            let is_deepest = self.limits.depth == Some(self.depth);
            while let Some(&Unknown { hash, .. }) = chunk.unknown.get(next).filter(|it| it.edge < edge_end) {
                if next % PROBES == 0 {
                    graph.store.warm(chunk.unknown[next..].iter().take(PROBES).map(|it| it.hash));
                }
                let (state, number) =
                    (&chunk.unknown_words[next * width..][..width], &mut chunk.numbers[sources + next]);
                next += 1;
                if Target::unpack(*number) != Target::Unexplored {
                    continue;
                }
                match graph.store.find(state, hash) {
                    Ok(known) => *number = known,
                    Err(_) if (is_deepest || graph.store.len() >= most_states) && !self.trail.contains(state) => {
                        graph.cut = Some(if is_deepest { Cut::Depth } else { Cut::States });
                    }
                    Err(position) => *number = graph.store.add(state, hash, position),
                }
            }
        }
        chunk.resolve_targets();
    }

    fn record(&mut self, ending: Ending, state: StateId, event: Option<EventId>) -> usize {
        let Graph { program, endings, sightings, .. } = &mut self.graph;
        let position = endings.insert_full(ending).0;
        for key in GroupKey::all_of(program, &endings[position], event) {
            let first = || {
                if let Some(progress) = self.progress.filter(|_| key.kind.is_defect()) {
                    progress.note_finding(|| key.title(program));
                }
                Sighting { nearest: state, ending: position, exits: 0 }
            };
            sightings.entry(key).or_insert_with(first).exits += 1;
            self.has_defect |= key.kind.is_defect();
        }
        position
    }
}

/// A worker for each thread.
struct Pool {
    program: Arc<Program>,
    budget: Budget,
    idle: Mutex<Vec<Worker>>,
}

impl Pool {
    fn expand(&self, chunk: &mut Chunk) {
        /// Its coverage counts even if it is stopped half-way.
        struct Guard<'a>(&'a Pool, Option<Worker>);
        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                self.0.idle().extend(self.1.take());
            }
        }
        let mut guard = Guard(self, self.idle().pop());
        let worker = guard.1.get_or_insert_with(|| Worker::new(Stepper::new(self.program.clone())));
        self.budget.enter(|| by_width!(self.program.state_width(), |width| chunk.expand(worker, width)));
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
