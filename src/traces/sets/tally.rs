//! One pass over a finite set that sorts its traces by what a small automaton makes of them.

use std::hash::Hash;

use checker::budget::Checked;
use checker::engine::EventId;
use indexmap::IndexSet;
use num_bigint::BigUint;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::automaton::{Edge, NodeId};
use super::{Answer, TraceSet, check_work};

/// The automaton's states, numbered. Its steps depend on the event alone, so each is worked out once.
pub(super) struct Memories<M, F> {
    pub known: IndexSet<M, FxBuildHasher>,
    steps: FxHashMap<(u32, EventId, bool), u32>,
    step: F,
}

impl<M: Eq + Hash, F: FnMut(&M, &Edge) -> M> Memories<M, F> {
    pub fn new(start: M, step: F) -> Self {
        Self { known: IndexSet::from_iter([start]), steps: FxHashMap::default(), step }
    }

    #[inline]
    pub fn after(&mut self, memory: u32, edge: &Edge) -> u32 {
        let Self { known, steps, step } = self;
        *steps
            .entry((memory, edge.event, edge.is_shown))
            .or_insert_with(|| known.insert_full(step(&known[memory as usize], edge)).0 as u32)
    }
}

impl TraceSet {
    /// Calls `visit` once for each node and memory there, with the number of paths that arrive so.
    pub(super) fn sweep<M: Eq + Hash, F: FnMut(&M, &Edge) -> M>(
        &self,
        memories: &mut Memories<M, F>,
        most_work: usize,
        mut visit: impl FnMut(NodeId, u32, &BigUint),
    ) -> Answer<()> {
        let automaton = self.finite()?;
        let mut arriving: Vec<Vec<(u32, BigUint)>> = vec![Vec::new(); automaton.nodes.len()];
        automaton.roots.iter().for_each(|&root| arriving[root as usize].push((0, 1_u8.into())));
        let mut work = 0;
        for node in automaton.node_ids() {
            let mut here = std::mem::take(&mut arriving[node as usize]);
            here.sort_unstable_by_key(|(memory, _)| *memory);
            here.dedup_by(|(memory, paths), (kept, total)| {
                if memory == kept {
                    *total += &*paths;
                }
                memory == kept
            });
            work += here.len() * automaton.edges_of(node).len();
            check_work(work + 20 * memories.known.len(), most_work)?;
            here.iter().checked().for_each(|(memory, paths)| visit(node, *memory, paths));
            for edge in automaton.edges_of(node) {
                arriving[edge.target as usize].extend(
                    here.iter().checked().map(|(memory, paths)| (memories.after(*memory, edge), paths.clone())),
                );
            }
        }
        Ok(())
    }

    /// The memories with which traces end, each with the number of those traces.
    pub(super) fn tally<M: Clone + Eq + Hash>(
        &self,
        start: M,
        most_work: usize,
        step: impl FnMut(&M, &Edge) -> M,
    ) -> Answer<Vec<(M, BigUint)>> {
        let mut memories = Memories::new(start, step);
        let mut totals: std::collections::BTreeMap<u32, BigUint> = Default::default();
        if let Some(logged) = self.logged() {
            let ends = logged.memories(&mut memories, most_work)?;
            ends.into_iter().for_each(|(_, memory)| *totals.entry(memory).or_default() += 1_u8);
        }
        self.sweep(&mut memories, most_work, |node, memory, paths| {
            let copies = self.automaton.nodes[node as usize].end.copies;
            if copies > 0 {
                *totals.entry(memory).or_default() += paths * copies;
            }
        })?;
        Ok(totals.into_iter().map(|(memory, total)| (memories.known[memory as usize].clone(), total)).collect())
    }
}
