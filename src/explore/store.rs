//! The set of states: their words in one flat array, and an index into it. States are compared in full.

use super::graph::StateId;
use crate::engine::hash_words;

/// Open addressing. A slot holds a state's number plus one in its low bits, as many as a position in the table has,
/// and more of the hash in the rest, which saves most looks at a state that turns out to differ.
pub(super) struct Store {
    width: usize,
    words: Vec<u64>,
    count: usize,
    slots: Vec<u32>,
}

impl Store {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), count: 0, slots: vec![0; 256] }
    }

    pub fn len(&self) -> usize {
        self.count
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
    pub fn hash(state: &[u64]) -> u64 {
        hash_words(state.iter().copied())
    }

    /// Loads the slots of these hashes. The loads are independent, so their cache misses overlap.
    #[inline(always)]
    pub fn warm(&self, hashes: impl Iterator<Item = u64>) {
        std::hint::black_box(hashes.fold(0, |seen, hash| seen ^ self.slots[self.home(hash)]));
    }

    /// The state's number, or else the free slot where it belongs.
    #[inline(always)]
    pub fn find(&self, state: &[u64], hash: u64) -> Result<StateId, usize> {
        let (mask, tag) = (self.mask(), self.tag(hash));
        let mut position = self.home(hash);
        loop {
            let slot = self.slots[position];
            if slot == 0 {
                return Err(position);
            }
            if slot & !mask == tag
                && same(&self.words[((slot & mask) - 1) as usize * state.len()..][..state.len()], state)
            {
                return Ok((slot & mask) - 1);
            }
            position = (position + 1) & mask as usize;
        }
    }

    /// Adds a state at the free slot that `find` has just given.
    #[inline(always)]
    pub fn add(&mut self, state: &[u64], hash: u64, position: usize) -> StateId {
        self.words.extend_from_slice(state);
        self.count += 1;
        self.slots[position] = self.tag(hash) | self.count as u32;
        if self.count * 10 > self.slots.len() * 7 {
            self.grow();
        }
        self.count as StateId - 1
    }

    #[cold]
    fn grow(&mut self) {
        let size = self.slots.len() * 2;
        // The old table is of no use here, and freeing it first lowers the peak.
        self.slots = Vec::new();
        self.slots = vec![0; size];
        let mut hashes = Vec::new();
        for first in (0..self.count as StateId).step_by(64) {
            hashes.clear();
            hashes.extend((first..(first + 64).min(self.count as StateId)).map(|id| Self::hash(self.get(id))));
            self.warm(hashes.iter().copied());
            for (&hash, id) in hashes.iter().zip(first..) {
                let mut position = self.home(hash);
                while self.slots[position] != 0 {
                    position = (position + 1) & (size - 1);
                }
                self.slots[position] = self.tag(hash) | (id + 1);
            }
        }
    }

    fn mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    fn home(&self, hash: u64) -> usize {
        (hash as u32 & self.mask()) as usize
    }

    fn tag(&self, hash: u64) -> u32 {
        (hash >> 32) as u32 & !self.mask()
    }
}

/// Most states are a word or two, for which this beats a call to `memcmp`.
#[inline(always)]
pub(super) fn same(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}
