//! The states that the search has in hand, in parcels that threads work on apart.

use rayon::prelude::*;

use super::graph::{Graph, StateId};
use super::numbering::Claim;
use super::store::{Store, same};
use crate::engine::{Ending, EventId, Place, Stepper};

const PARCELS: usize = 32;
const SMALLEST_PARCEL: usize = 32;
/// Successors whose slots are loaded together.
pub(super) const PROBES: usize = 64;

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
            3 => {
                let $width = 3;
                $call
            }
            $width => $call,
        }
    };
}
pub(super) use by_width;

#[derive(Default)]
pub(super) struct Batch {
    /// Those past `used` are kept for their memory.
    all: Vec<Parcel>,
    used: usize,
    /// The first state after the batch.
    pub end: usize,
}

impl Batch {
    /// Copies up to `size` states out of the store.
    pub fn take(&mut self, graph: &Graph, first: usize, size: usize) {
        self.end = graph.state_count().min(first + size);
        let parcel_size = (self.end - first).div_ceil(PARCELS).max(SMALLEST_PARCEL);
        self.used = (self.end - first).div_ceil(parcel_size);
        self.all.resize_with(self.all.len().max(self.used), Parcel::default);
        for (parcel, from) in self.all.iter_mut().zip((first..self.end).step_by(parcel_size)) {
            parcel.first = from as StateId;
            parcel.sources.clear();
            parcel.sources.extend_from_slice(graph.store.words_of(from..self.end.min(from + parcel_size)));
        }
    }

    pub fn parcels(&mut self) -> &mut [Parcel] {
        &mut self.all[..self.used]
    }

    pub fn each(&mut self, work: impl Fn(&mut Parcel) + Send + Sync) {
        match self.parcels() {
            [only] => work(only),
            parcels => parcels.par_iter_mut().with_max_len(1).for_each(work),
        }
    }
}

/// The expansions of a run of states. Its edges are numbered from 0.
#[derive(Default)]
#[repr(align(128))] // Two threads must not write to one cache line.
pub(super) struct Parcel {
    first: StateId,
    sources: Vec<u64>,
    pub edge_ends: Vec<u32>,
    pub events: Vec<EventId>,
    pub targets: Vec<u32>,
    /// The edges whose successors are not known to be in the store, with their hashes.
    pub unknown: Vec<(u32, u64)>,
    pub unknown_words: Vec<u64>,
    /// See `numbering`, which also lists the edges that are the first to reach a state, and those states.
    pub claims: Vec<Claim>,
    pub new_edges: Vec<u32>,
    pub new_words: Vec<u64>,
    pub endings: Vec<(u32, Ending)>,
    pub dead_ends: Vec<(StateId, Ending)>,
    pub odd_musts: Vec<(u32, Place)>,
}

impl Parcel {
    #[inline(always)]
    pub fn expand(&mut self, stepper: &mut Stepper, width: usize) {
        self.edge_ends.clear();
        self.events.clear();
        self.targets.clear();
        self.unknown.clear();
        self.unknown_words.clear();
        self.odd_musts.clear();
        let sources = std::mem::take(&mut self.sources);
        for (source, state) in (self.first..).zip(sources.chunks_exact(width)) {
            self.add(stepper, source, state);
        }
        self.sources = sources;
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

    /// Resolves the successors that are in the store, and keeps the others.
    #[inline(always)]
    pub fn look_up(&mut self, store: &Store, width: usize) {
        let mut kept = 0;
        for at in 0..self.unknown.len() {
            if at % PROBES == 0 {
                store.warm(self.unknown[at..].iter().take(PROBES).map(|&(_, hash)| hash));
            }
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
