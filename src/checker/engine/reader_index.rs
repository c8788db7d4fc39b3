//! Which instances the `Stepper` has to look at again. One state differs from the last in a few bits, and most
//! instances read none of those.

use super::layout::{Mask, State};
use super::program::{InstanceId, Program};

pub(super) struct ReaderIndex {
    /// The state that every instance's present view is of, unless a stop came in between.
    seen: State,
    is_settled: bool,
    instances: usize,
    /// For each bit of a state, the set of the instances that have ever read it.
    readers: Vec<u64>,
    /// How far a bit's number is shifted to give its row.
    shift: u32,
    /// A set of instances, 64 to a word.
    pub stale: Vec<u64>,
}

impl ReaderIndex {
    pub fn new(program: &Program) -> Self {
        let (instances, bits) = (program.instances.len(), 64 * program.state_width());
        let row = instances.div_ceil(64);
        let shift = bits
            .div_ceil((program.thresholds.largest_reader_index_table / row.max(1)).max(1))
            .next_power_of_two()
            .ilog2();
        let readers = vec![0; bits.div_ceil(1 << shift) * row];
        Self { seen: program.blank.clone(), is_settled: false, instances, readers, shift, stale: vec![0; row] }
    }

    /// Adds the instances whose view may differ in this state to `stale`. The caller empties that, and then settles.
    #[inline(always)]
    pub fn turn_to(&mut self, state: &[u64]) {
        if !std::mem::replace(&mut self.is_settled, false) {
            (0..self.instances).for_each(|instance| self.stale[instance / 64] |= 1 << (instance % 64));
        }
        let length = self.stale.len();
        for (word, (old, &new)) in self.seen[..state.len()].iter_mut().zip(state).enumerate() {
            for bit in ones(word, std::mem::replace(old, new) ^ new) {
                let row = bit >> self.shift;
                match &mut self.stale[..] {
                    [stale] => *stale |= self.readers[row],
                    [low, high] => (*low, *high) = (*low | self.readers[2 * row], *high | self.readers[2 * row + 1]),
                    all => all.iter_mut().zip(&self.readers[row * length..]).for_each(|(stale, more)| *stale |= more),
                }
            }
        }
    }

    pub fn settle(&mut self) {
        self.is_settled = true;
    }

    pub fn learn(&mut self, instance: InstanceId, reads: &Mask) {
        for bit in reads.iter().flat_map(|&(word, bits)| ones(word, bits)) {
            self.readers[(bit >> self.shift) * self.stale.len() + instance / 64] |= 1 << (instance % 64);
        }
    }
}

/// The members of a set that lie in one of its words.
#[inline(always)]
pub fn ones(word: usize, mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(word * 64 + lowest as usize)
    })
}
