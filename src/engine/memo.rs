//! Remembers a function of a state by the few bits that it reads.

use hashbrown::HashTable;

use super::layout::{Mask, widen};

/// The mask is learnt on the way. Whenever a result reads outside it, it grows and all results are forgotten, so
/// every stored result depends on the masked bits alone.
pub(super) struct Memo<V> {
    mask: Mask,
    /// One masked word for each part of the mask, for each value.
    keys: Vec<u64>,
    values: Vec<V>,
    table: HashTable<u32>,
}

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self { mask: Mask::new(), keys: Vec::new(), values: Vec::new(), table: HashTable::new() }
    }
}

impl<V> Memo<V> {
    pub fn constant(value: V) -> Self {
        Self { values: vec![value], ..Self::default() }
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

    pub fn peek(&self, position: usize) -> &V {
        &self.values[position]
    }

    /// Whether the two states are sure to have the same value, once that of the first is known.
    #[inline(always)]
    pub fn cannot_tell(&self, known: &[u64], other: &[u64]) -> bool {
        self.mask.iter().all(|&(word, bits)| (known[word] ^ other[word]) & bits == 0)
    }

    #[inline(always)]
    fn find(&self, state: &[u64]) -> Option<usize> {
        let found = match self.mask[..] {
            [] => return (!self.values.is_empty()).then_some(0),
            [(word, bits)] => {
                let key = state[word] & bits;
                self.table.find(hash_words([key]), |&at| self.keys[at as usize] == key)
            }
            _ => return self.find_wide(state),
        };
        found.map(|&at| at as usize)
    }

    fn find_wide(&self, state: &[u64]) -> Option<usize> {
        let mask = &self.mask[..];
        let key = || mask.iter().map(|&(word, bits)| state[word] & bits);
        let is_key = |&at: &u32| key().zip(&self.keys[at as usize * mask.len()..]).all(|(a, &b)| a == b);
        self.table.find(hash_words(key()), is_key).map(|&at| at as usize)
    }

    #[cold]
    #[inline(never)]
    fn insert(&mut self, state: &[u64], compute: impl FnOnce() -> (V, Mask)) -> usize {
        let (value, reads) = compute();
        if reads.iter().filter(|&&(word, bits)| widen(&mut self.mask, word, bits)).count() > 0 {
            self.keys.clear();
            self.values.clear();
            self.table.clear();
        }
        let (position, width) = (self.values.len(), self.mask.len());
        self.values.push(value);
        if width > 0 {
            self.keys.extend(self.mask.iter().map(|&(word, bits)| state[word] & bits));
            let hash_at = |&at: &u32| hash_words(self.keys[at as usize * width..][..width].iter().copied());
            self.table.insert_unique(hash_at(&(position as u32)), position as u32, hash_at);
        }
        position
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
