//! Neighbouring states share many successors, and many edges lead back to their source. Finding those in a small table
//! costs far less than asking the store for each.

use std::hint::select_unpredictable;

use super::store::same;
use crate::engine::by_width;

const SLOTS: usize = 1 << 13;

#[derive(Default)]
pub(super) struct SuccessorCache {
    /// By hash, the position of the last state that had it. A stale one is harmless, as states are compared in full.
    slots: Vec<u32>,
    words: Vec<u64>,
    edges: Vec<u32>,
}

impl SuccessorCache {
    /// Gives the edges whose successors it has not seen before, and the words of those. It may give a state twice.
    /// Each edge's target becomes a position among the sources followed by those.
    #[inline(never)]
    pub fn sift(
        &mut self,
        sources: &[u64],
        successors: &[u64],
        width: usize,
        targets: &mut Vec<u32>,
    ) -> (&[u32], &[u64]) {
        let (known, most) = (sources.len() / width, (sources.len() + successors.len()) / width);
        let slots = at_least(&mut self.slots, SLOTS);
        let (words, edges) = (at_least(&mut self.words, most * width), at_least(&mut self.edges, most));
        words[..sources.len()].copy_from_slice(sources);
        for (position, source) in (0..).zip(sources.chunks_exact(width)) {
            slots[home(source)] = position;
        }
        let mut next = known;
        targets.resize(most - known, 0);
        by_width!(width, |width| for (edge, (target, successor)) in
            targets.iter_mut().zip(successors.chunks_exact(width)).enumerate()
        {
            // Writing it in any case spares a branch that cannot be foreseen.
            words[next * width..][..width].copy_from_slice(successor);
            edges[next] = edge as u32;
            let slot = &mut slots[home(successor)];
            let alike = (*slot as usize).min(next);
            *target = select_unpredictable(same(&words[alike * width..][..width], successor), alike, next) as u32;
            *slot = *target;
            next += usize::from(*target as usize == next);
        });
        (&edges[known..next], &words[known * width..next * width])
    }
}

#[inline(always)]
fn home(state: &[u64]) -> usize {
    let mixed =
        state.iter().fold(0_u64, |hash, word| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    (mixed >> (u64::BITS - SLOTS.ilog2())) as usize
}

#[inline(always)]
fn at_least<T: Clone + Default>(all: &mut Vec<T>, length: usize) -> &mut [T] {
    all.resize(all.len().max(length), T::default());
    &mut all[..length]
}
