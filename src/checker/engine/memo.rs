//! Remembers a number for each state, by the few bits that it depends on.

use super::layout::{Mask, widen};

const FREE: u32 = u32::MAX;
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// The mask is learnt on the way. Whenever a result reads outside it, it grows and all results are forgotten, so
/// every stored result depends on the masked bits alone.
///
/// Much of a search is spent here, and most masks fit in one word. So the table is our own: a hit then takes one
/// multiplication and one load.
#[derive(Default)]
pub(super) struct Memo {
    /// The mask's first word, and a second that is turned so as to fall into its gaps. Then its other words.
    first: (usize, u64),
    second: (usize, u64),
    turn: u32,
    shift: u32,
    /// Open addressing, and at most half full.
    slots: Vec<Slot>,
    rest: Vec<(usize, u64)>,
    entries: usize,
    /// For each entry, the masked bits of the other words.
    rest_keys: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Slot {
    /// The masked first two words, with the others mixed in.
    key: u64,
    entry: u32,
    value: u32,
}

impl Memo {
    #[inline(always)]
    pub fn get(&self, state: &[u64]) -> Option<usize> {
        let key = self.key(state);
        let mut at = self.home(key);
        loop {
            let slot = self.slots.get(at).filter(|slot| slot.entry != FREE)?;
            let rest = || self.rest.iter().zip(&self.rest_keys[slot.entry as usize * self.rest.len()..]);
            if slot.key == key
                && (state.len() == 1
                    || self.rest.is_empty()
                    || rest().all(|(&(word, bits), &known)| state[word] & bits == known))
            {
                return Some(slot.value as usize);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    /// It may wrongly say no, but has no branch that depends on the state.
    #[inline(always)]
    pub fn has_at_first_glance(&self, state: &[u64], value: u32) -> bool {
        let key = self.key(state);
        let slot = self.slots.get(self.home(key)).filter(|_| self.rest.is_empty());
        slot.is_some_and(|slot| (slot.key == key) & (slot.value == value))
    }

    /// For a state that it does not know, with the bits that were read for the value.
    pub fn insert(&mut self, state: &[u64], value: usize, reads: &Mask) {
        let parts = [self.first, self.second].into_iter().chain(self.rest.iter().copied());
        let mut mask: Mask = parts.filter(|&(_, bits)| bits != 0).collect();
        if reads.iter().filter(|&&(word, bits)| widen(&mut mask, word, bits)).count() > 0 {
            *self = Self::masked(&mask);
        }
        // A small table is kept emptier, since a collision costs far more than its room does.
        let sparseness = match self.entries {
            ..64 => 8,
            64..8192 => 4,
            _ => 2,
        };
        if sparseness * self.entries >= self.slots.len() {
            let size = (2 * self.slots.len()).max(2);
            let old = std::mem::replace(&mut self.slots, vec![Slot { key: 0, entry: FREE, value: FREE }; size]);
            self.shift = u64::BITS - size.ilog2();
            old.into_iter().filter(|slot| slot.entry != FREE).for_each(|slot| self.place(slot));
        }
        self.rest_keys.extend(self.rest.iter().map(|&(word, bits)| state[word] & bits));
        self.place(Slot { key: self.key(state), entry: self.entries as u32, value: value as u32 });
        self.entries += 1;
    }

    fn masked(mask: &Mask) -> Self {
        let mut memo = Self { first: mask[0], rest: mask[1..].to_vec(), ..Self::default() };
        let fitting = |&(_, bits): &(usize, u64)| (0..64).find(|&turn| bits.rotate_left(turn) & mask[0].1 == 0);
        if let Some(turn) = memo.rest.first().and_then(fitting) {
            (memo.second, memo.turn) = (memo.rest.remove(0), turn);
        }
        memo
    }

    /// Two states with the same key and the same other words have the same first two words too.
    #[inline(always)]
    fn key(&self, state: &[u64]) -> u64 {
        if let [only] = state {
            return only & self.first.1;
        }
        let both = state[self.first.0] & self.first.1 | (state[self.second.0] & self.second.1).rotate_left(self.turn);
        self.rest.iter().fold(both, |key, &(word, bits)| key.rotate_left(7) ^ hash_words([state[word] & bits]))
    }

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        (key.wrapping_mul(SPREAD) >> self.shift) as usize
    }

    fn place(&mut self, slot: Slot) {
        let mut at = self.home(slot.key);
        while self.slots[at].entry != FREE {
            at = (at + 1) & (self.slots.len() - 1);
        }
        self.slots[at] = slot;
    }
}

/// Mixes well in both the high and the low bits, whichever few bits of the words differ.
#[inline]
pub fn hash_words(words: impl IntoIterator<Item = u64>) -> u64 {
    let fold = |word: u64, factor: u64| {
        let product = u128::from(word) * u128::from(factor);
        product as u64 ^ (product >> 64) as u64
    };
    let mixed = words.into_iter().fold(0x243f_6a88_85a3_08d3, |hash, word| fold(hash ^ word, 0x9e37_79b9_7f4a_7c15));
    fold(mixed, 0xd6e8_feb8_6659_fd93)
}
