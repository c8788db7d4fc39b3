//! States as packed words, and where each value lies in them.

use language::Value;
use smallvec::SmallVec;

/// The attribute values, and each instance's places, variables and rounds left. Equal states have equal words.
pub type State = SmallVec<[u64; 4]>;

/// Some of a state's bits, as word numbers with the bits in each.
pub type Mask = SmallVec<[(usize, u64); 2]>;

/// The values from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: Value,
    pub high: Value,
}

impl Interval {
    pub fn single(value: Value) -> Self {
        Self { low: value, high: value }
    }

    pub fn contains(self, value: Value) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn size(self) -> u64 {
        if self.low > self.high { 0 } else { self.high.abs_diff(self.low).saturating_add(1) }
    }

    /// How many ways there are to pick one value from each.
    pub fn combinations(intervals: &[Self]) -> u64 {
        intervals.iter().fold(1, |product, interval| product.saturating_mul(interval.size()))
    }

    /// Combination number `rank`, where the last value changes fastest.
    pub fn combination(intervals: &[Self], mut rank: u64) -> SmallVec<[Value; 8]> {
        let mut values = SmallVec::from_elem(0, intervals.len());
        for (value, interval) in values.iter_mut().zip(intervals).rev() {
            *value = interval.low.wrapping_add_unsigned(rank % interval.size());
            rank /= interval.size();
        }
        values
    }

    /// The inverse of [`Interval::combination`].
    pub fn rank(intervals: &[Self], values: &[Value]) -> u64 {
        intervals
            .iter()
            .zip(values)
            .fold(0, |rank, (interval, value)| rank * interval.size() + value.abs_diff(interval.low))
    }
}

/// The bits that hold one value. A value that cannot change takes none.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub word: usize,
    shift: u32,
    pub bits: u64,
    pub range: Interval,
}

impl Field {
    pub fn get(&self, state: &[u64]) -> Value {
        self.range.low.wrapping_add_unsigned((state[self.word] & self.bits) >> self.shift)
    }

    pub fn set(&self, state: &mut [u64], value: Value) {
        debug_assert!(self.range.contains(value));
        state[self.word] = state[self.word] & !self.bits | value.abs_diff(self.range.low) << self.shift;
    }
}

/// Hands out fields, none of which straddles two words.
#[derive(Default)]
pub(super) struct Packer {
    word: usize,
    used: u32,
}

impl Packer {
    pub fn field(&mut self, range: Interval) -> Field {
        let width = u64::BITS - range.high.abs_diff(range.low).leading_zeros();
        if width == 0 {
            return Field { word: 0, shift: 0, bits: 0, range };
        }
        if self.used + width > u64::BITS {
            (self.word, self.used) = (self.word + 1, 0);
        }
        let shift = self.used;
        self.used += width;
        Field { word: self.word, shift, bits: u64::MAX >> (u64::BITS - width) << shift, range }
    }

    pub fn words(&self) -> usize {
        self.word + 1
    }
}

/// Adds bits to a mask, whose words stay ascending, and says whether any was new.
pub(super) fn widen(mask: &mut Mask, word: usize, bits: u64) -> bool {
    let is_last = mask.last().is_some_and(|&(last, _)| last == word);
    match if is_last { Ok(mask.len() - 1) } else { mask.binary_search_by_key(&word, |&(known, _)| known) } {
        Ok(at) => {
            let old = mask[at].1;
            mask[at].1 |= bits;
            old != mask[at].1
        }
        Err(_) if bits == 0 => false,
        Err(at) => {
            mask.insert(at, (word, bits));
            true
        }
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
            3 => {
                let $width = 3;
                $call
            }
            $width => $call,
        }
    };
}
pub(crate) use by_width;
