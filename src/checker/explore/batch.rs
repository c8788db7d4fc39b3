//! The states that the search has in hand, in chunks that threads work on apart.

use rayon::prelude::*;

use super::graph::{Graph, StateId, Target};
use super::numbering::Claim;
use super::store::Store;
use super::successor_cache::SuccessorCache;
use crate::engine::{Expansion, Stepper};

/// Few enough for each to have many equal successors, and enough to keep all threads busy to the end.
const CHUNKS_FOR_A_THREAD: usize = 6;
const MOST_CHUNKS: usize = 32;
const SMALLEST_CHUNK: usize = 32;
/// Successors whose slots are loaded together.
pub(super) const PROBES: usize = 64;

#[derive(Default)]
pub(super) struct Batch {
    /// Those past `used` are kept for their memory.
    all: Vec<Chunk>,
    used: usize,
    /// The first state after the batch.
    pub end: usize,
}

impl Batch {
    /// Copies up to `size` states out of the store.
    pub fn take(&mut self, graph: &Graph, first: usize, size: usize) {
        self.end = graph.state_count().min(first + size);
        let chunks = (CHUNKS_FOR_A_THREAD * rayon::current_num_threads()).min(MOST_CHUNKS);
        let chunk_size = (self.end - first).div_ceil(chunks).max(SMALLEST_CHUNK);
        self.used = (self.end - first).div_ceil(chunk_size);
        self.all.resize_with(self.all.len().max(self.used), Chunk::default);
        for (chunk, from) in self.all.iter_mut().zip((first..self.end).step_by(chunk_size)) {
            chunk.first = from as StateId;
            chunk.sources.clear();
            chunk.sources.extend_from_slice(graph.store.words_of(from..self.end.min(from + chunk_size)));
        }
    }

    pub fn chunks(&mut self) -> &mut [Chunk] {
        &mut self.all[..self.used]
    }

    pub fn each(&mut self, work: impl Fn(&mut Chunk) + Send + Sync) {
        match self.chunks() {
            [only] => work(only),
            chunks => chunks.par_iter_mut().with_max_len(1).for_each(work),
        }
    }
}

/// The expansions of a run of states. Its edges are numbered from 0.
#[derive(Default)]
#[repr(align(128))] // Two threads must not write to one cache line.
pub(super) struct Chunk {
    first: StateId,
    sources: Vec<u64>,
    /// Without its successors.
    pub expansion: Expansion,
    /// Positions in `numbers`, until they are resolved.
    pub targets: Vec<u32>,
    pub unknown: Vec<Unknown>,
    pub unknown_words: Vec<u64>,
    /// Those of the sources, and then of the unknown successors.
    pub numbers: Vec<u32>,
    /// See `numbering`, which also lists the edges that are the first to reach a state, and those states.
    pub claims: Vec<Claim>,
    pub new_edges: Vec<u32>,
    pub new_words: Vec<u64>,
}

/// A successor that the store has to be asked for, with the first edge that leads to it.
#[derive(Clone, Copy)]
pub(super) struct Unknown {
    pub edge: u32,
    pub hash: u32,
}

/// What one thread needs to expand a chunk.
pub(super) struct Worker {
    pub stepper: Stepper,
    successor_cache: SuccessorCache,
    successors: Vec<u64>,
}

impl Worker {
    pub fn new(stepper: Stepper) -> Self {
        Self { stepper, successor_cache: SuccessorCache::default(), successors: Vec::new() }
    }
}

impl Chunk {
    #[inline(always)]
    pub fn expand(&mut self, Worker { stepper, successor_cache, successors }: &mut Worker, width: usize) {
        self.expansion.successors = std::mem::take(successors);
        stepper.expand_all(&self.sources, &mut self.expansion);
        *successors = std::mem::take(&mut self.expansion.successors);
        let (edges, words) = successor_cache.sift(&self.sources, successors, width, &mut self.targets);
        self.unknown.clear();
        let unknown = |(&edge, state)| Unknown { edge, hash: Store::hash(state) };
        self.unknown.extend(edges.iter().zip(words.chunks_exact(width)).map(unknown));
        words.clone_into(&mut self.unknown_words);
        self.numbers.clear();
        self.numbers.extend(self.first..self.first + (self.sources.len() / width) as StateId);
        self.numbers.resize(self.numbers.len() + edges.len(), Target::Unexplored.pack());
    }

    /// Finds the unknown successors that are in the store.
    #[inline(always)]
    pub fn look_up(&mut self, store: &Store, width: usize) {
        let numbers = self.numbers[self.sources.len() / width..].chunks_mut(PROBES);
        for ((unknown, words), numbers) in
            self.unknown.chunks(PROBES).zip(self.unknown_words.chunks(PROBES * width)).zip(numbers)
        {
            store.warm(unknown.iter().map(|it| it.hash));
            for ((unknown, state), number) in unknown.iter().zip(words.chunks_exact(width)).zip(numbers) {
                *number = store.find(state, unknown.hash).unwrap_or(*number);
            }
        }
    }

    pub fn resolve_targets(&mut self) {
        self.targets.iter_mut().for_each(|target| *target = self.numbers[*target as usize]);
    }
}
