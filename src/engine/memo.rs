//! Remembers a function of a state by the few bits that it reads.

use super::layout::{Mask, widen};

const FREE: u32 = u32::MAX;
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// The mask is learnt on the way. Whenever a result reads outside it, it grows and all results are forgotten, so
/// every stored result depends on the masked bits alone.
///
/// Most of a search is spent here, and most masks lie in one word. So the table is our own: a hit then takes one
/// multiplication and one load.
pub(super) struct Memo<V> {
    /// The mask's first word, and its other words.
    first: (usize, u64),
    rest: Vec<(usize, u64)>,
    /// Open addressing, and at most a third full.
    slots: Vec<Slot>,
    shift: u32,
    entries: usize,
    /// For each entry, the masked bits of the other words.
    rest_keys: Vec<u64>,
    values: Vec<V>,
}

#[derive(Clone, Copy)]
struct Slot {
    /// The masked first word, with the others mixed in.
    key: u64,
    entry: u32,
    position: u32,
}

/// A value that many states have is stored once, which keeps a large memo in the cache.
pub(super) trait Shared {
    fn is_like(&self, _: &Self) -> bool {
        false
    }
}

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self {
            first: (0, 0),
            rest: Vec::new(),
            slots: Vec::new(),
            shift: 63,
            entries: 0,
            rest_keys: Vec::new(),
            values: Vec::new(),
        }
    }
}

impl<V: Shared> Memo<V> {
    pub fn constant(value: V) -> Self {
        let mut memo = Self::default();
        memo.insert(&[0], || (value, Mask::new()));
        memo
    }

    /// The position of the value for `state`. On a miss, `compute` gives that value and the bits that it read.
    #[inline(always)]
    pub fn position(&mut self, state: &[u64], compute: impl FnOnce() -> (V, Mask)) -> usize {
        match self.find(state) {
            Some(position) => position,
            None => self.insert(state, compute),
        }
    }

    #[inline(always)]
    pub fn get(&mut self, state: &[u64], compute: impl FnOnce() -> (V, Mask)) -> &V {
        let position = self.position(state, compute);
        &self.values[position]
    }

    #[inline(always)]
    pub fn at(&mut self, position: usize) -> &mut V {
        &mut self.values[position]
    }

    #[inline(always)]
    pub fn peek(&self, position: usize) -> &V {
        &self.values[position]
    }

    /// Whether the two states are sure to have the same value, once that of the first is known.
    #[inline(always)]
    pub fn cannot_tell(&self, known: &[u64], other: &[u64]) -> bool {
        let agrees = |&(word, bits): &(usize, u64)| (known[word] ^ other[word]) & bits == 0;
        agrees(&self.first) && (known.len() == 1 || self.rest.iter().all(agrees))
    }

    #[inline(always)]
    fn find(&self, state: &[u64]) -> Option<usize> {
        let key = self.key(state);
        let mut at = self.home(key);
        loop {
            let slot = self.slots.get(at).filter(|slot| slot.entry != FREE)?;
            let rest = || self.rest.iter().zip(&self.rest_keys[slot.entry as usize * self.rest.len()..]);
            if slot.key == key
                && (state.len() == 1 || rest().all(|(&(word, bits), &known)| state[word] & bits == known))
            {
                return Some(slot.position as usize);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    /// Two states with the same key and the same other words have the same first word too.
    #[inline(always)]
    fn key(&self, state: &[u64]) -> u64 {
        match state {
            [only] => only & self.first.1,
            _ => self.rest.iter().fold(state[self.first.0] & self.first.1, |key, &(word, bits)| {
                key.rotate_left(7) ^ hash_words([state[word] & bits])
            }),
        }
    }

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        (key.wrapping_mul(SPREAD) >> self.shift) as usize
    }

    #[cold]
    #[inline(never)]
    fn insert(&mut self, state: &[u64], compute: impl FnOnce() -> (V, Mask)) -> usize {
        let (value, reads) = compute();
        let mut mask: Mask =
            [self.first].into_iter().filter(|&(_, bits)| bits != 0).chain(self.rest.iter().copied()).collect();
        if reads.iter().filter(|&&(word, bits)| widen(&mut mask, word, bits)).count() > 0 {
            *self = Self { first: mask[0], rest: mask[1..].to_vec(), ..Self::default() };
        }
        if 3 * self.entries >= self.slots.len() {
            let size = (2 * self.slots.len()).max(2);
            let old = std::mem::replace(&mut self.slots, vec![Slot { key: 0, entry: FREE, position: 0 }; size]);
            self.shift = u64::BITS - size.ilog2();
            old.into_iter().filter(|slot| slot.entry != FREE).for_each(|slot| self.place(slot));
        }
        let position = self.values.iter().take(4).position(|known| known.is_like(&value)).unwrap_or_else(|| {
            self.values.push(value);
            self.values.len() - 1
        });
        self.rest_keys.extend(self.rest.iter().map(|&(word, bits)| state[word] & bits));
        self.place(Slot { key: self.key(state), entry: self.entries as u32, position: position as u32 });
        self.entries += 1;
        position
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
pub(crate) fn hash_words(words: impl IntoIterator<Item = u64>) -> u64 {
    let fold = |word: u64, factor: u64| {
        let product = u128::from(word) * u128::from(factor);
        product as u64 ^ (product >> 64) as u64
    };
    let mixed = words.into_iter().fold(0x243f_6a88_85a3_08d3, |hash, word| fold(hash ^ word, 0x9e37_79b9_7f4a_7c15));
    fold(mixed, 0xd6e8_feb8_6659_fd93)
}
