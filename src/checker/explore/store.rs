//! The set of states: their words in one flat array, and an index into it. States are compared in full.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::graph::StateId;
use crate::engine::hash_words;

/// Marks a slot that holds a ticket. None does outside `numbering`.
pub(super) const TICKET: u32 = 1 << 31;
/// The slots or states that one thread takes at a time, as the index grows.
const SHARE: usize = 1 << 14;

/// Open addressing. A slot holds a state's number plus one in its low bits, as many as a position in the table has,
/// and more of the hash in the rest, which saves most looks at a state that turns out to differ.
pub(super) struct Store {
    width: usize,
    words: Vec<u64>,
    count: usize,
    /// No slot tells of any other memory that changes meanwhile, so the order of accesses does not matter.
    slots: Vec<AtomicU32>,
}

impl Store {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), count: 0, slots: (0..256).map(|_| AtomicU32::new(0)).collect() }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.slots[..])
    }

    #[inline(always)]
    pub fn get(&self, id: StateId) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    pub fn words_of(&self, states: std::ops::Range<usize>) -> &[u64] {
        &self.words[states.start * self.width..states.end * self.width]
    }

    #[inline(always)]
    pub fn hash(state: &[u64]) -> u32 {
        hash_words(state.iter().copied()) as u32
    }

    #[inline(always)]
    pub fn slot(&self, position: usize) -> u32 {
        self.slots[position].load(Relaxed)
    }

    /// Loads the slots of these hashes. The loads are independent, so their cache misses overlap.
    #[inline(always)]
    pub fn warm(&self, hashes: impl Iterator<Item = u32>) {
        std::hint::black_box(hashes.fold(0, |seen, hash| seen ^ self.slot(self.home(hash))));
    }

    /// The number in the state's first slot, and whether it is the state's. This has no branch, so that the cache misses
    /// of several guesses overlap. The store must not be empty.
    #[inline(always)]
    pub fn guess(&self, state: &[u64], hash: u32) -> (StateId, bool) {
        let id = (self.slot(self.home(hash)) ^ self.tag(hash)).wrapping_sub(1);
        let id = std::hint::select_unpredictable(id < self.count as u32, id, 0);
        (id, same(&self.words[id as usize * state.len()..][..state.len()], state))
    }

    /// The state's number, or else the free slot where it belongs.
    #[inline(always)]
    pub fn find(&self, state: &[u64], hash: u32) -> Result<StateId, usize> {
        let mut position = self.home(hash);
        loop {
            match self.slot(position) {
                0 => return Err(position),
                slot if let Some(id) = self.holding(slot, state, hash) => return Ok(id),
                _ => position = (position + 1) & self.mask() as usize,
            }
        }
    }

    /// The state's number or an earlier ticket for it, or else the slot into which this ticket has gone.
    #[inline(always)]
    pub fn claim<'a>(
        &self,
        state: &[u64],
        hash: u32,
        ticket: u32,
        words_of: impl Fn(u32) -> &'a [u64],
    ) -> Result<StateId, usize> {
        let mut position = self.home(hash);
        loop {
            match self.slot(position) {
                slot if let Some(id) = self.holding(slot, state, hash) => return Ok(id),
                0 if self.slots[position].compare_exchange(0, ticket, Relaxed, Relaxed).is_ok() => {
                    return Err(position);
                }
                0 => {}
                other @ TICKET.. if same(words_of(other), state) => {
                    let earliest = if other < ticket { other } else { self.slots[position].fetch_min(ticket, Relaxed) };
                    return if earliest < ticket { Ok(earliest) } else { Err(position) };
                }
                _ => position = (position + 1) & self.mask() as usize,
            }
        }
    }

    /// Puts a number in place of a ticket.
    #[inline(always)]
    pub fn settle(&self, position: usize, hash: u32, id: StateId) {
        self.slots[position].store(self.tag(hash) | (id + 1), Relaxed);
    }

    /// Adds the next states, whose slots are settled.
    pub fn append(&mut self, words: &[u64]) {
        self.words.extend_from_slice(words);
        self.count += words.len() / self.width;
    }

    /// Adds a state at the free slot that `find` has just given.
    #[inline(always)]
    pub fn add(&mut self, state: &[u64], hash: u32, position: usize) -> StateId {
        self.settle(position, hash, self.count as StateId);
        self.words.extend_from_slice(state);
        self.count += 1;
        self.make_room(0);
        self.count as StateId - 1
    }

    /// For at most this many more states, most of which will turn out to be known.
    #[inline(always)]
    pub fn make_room(&mut self, more: usize) {
        while self.count * 10 > self.slots.len() * 7 || (self.count + more) * 10 > self.slots.len() * 9 {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let size = self.slots.len() * 2;
        // The old table is of no use here, and freeing it first lowers the peak.
        self.slots = Vec::new();
        if size <= SHARE {
            self.slots.resize_with(size, AtomicU32::default);
            return self.index(0..self.count);
        }
        self.slots = (0..size).into_par_iter().with_min_len(SHARE).map(|_| AtomicU32::new(0)).collect();
        let shares = (0..self.count.div_ceil(SHARE)).into_par_iter();
        shares.for_each(|share| self.index(share * SHARE..self.count.min((share + 1) * SHARE)));
    }

    fn index(&self, states: std::ops::Range<usize>) {
        let mut hashes = Vec::new();
        for first in states.clone().step_by(64) {
            hashes.clear();
            hashes.extend((first..states.end.min(first + 64)).map(|id| Self::hash(self.get(id as StateId))));
            self.warm(hashes.iter().copied());
            for (&hash, id) in hashes.iter().zip(first as StateId..) {
                let (mut position, slot) = (self.home(hash), self.tag(hash) | (id + 1));
                while self.slot(position) != 0
                    || self.slots[position].compare_exchange(0, slot, Relaxed, Relaxed).is_err()
                {
                    position = (position + 1) & self.mask() as usize;
                }
            }
        }
    }

    /// The number in a slot, if it is this state's.
    #[inline(always)]
    fn holding(&self, slot: u32, state: &[u64], hash: u32) -> Option<StateId> {
        let id = (slot ^ self.tag(hash)).wrapping_sub(1);
        (id < self.count as u32 && same(&self.words[id as usize * state.len()..][..state.len()], state)).then_some(id)
    }

    #[inline(always)]
    fn mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        (hash & self.mask()) as usize
    }

    #[inline(always)]
    fn tag(&self, hash: u32) -> u32 {
        hash & !self.mask() & !TICKET
    }
}

/// Most states are a word or two, for which this beats a call to `memcmp`.
#[inline(always)]
pub(super) fn same(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}
