//! Which instances the `Stepper` has to look at. Among thousands, nearly all stand still and say nothing in any one
//! state, so they are indexed by the words of the state that they read and of the events that they react to.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::layout::{Mask, State};
use super::program::{InstanceId, Program};
use super::view::View;

/// Up to here, looking at them all is quicker than any index.
pub(super) const FEW_INSTANCES: usize = 192;

pub(super) struct Attention {
    /// The state that every instance's present view is of.
    seen: Option<State>,
    readers: Index,
    listeners: Index,
    /// Those whose present view requests or prevents something, fails, or ends the run.
    speaking: FixedBitSet,
    /// Those that test an `until` or an invariant after any event.
    watching: FixedBitSet,
    scratch: FixedBitSet,
}

/// For each word, the instances that have ever had to do with it.
struct Index {
    lists: Vec<Vec<InstanceId>>,
    known: FxHashSet<(usize, InstanceId)>,
}

impl Index {
    fn new(words: usize) -> Self {
        Self { lists: vec![Vec::new(); words], known: FxHashSet::default() }
    }

    fn add(&mut self, word: usize, instance: InstanceId) {
        if self.known.insert((word, instance)) {
            self.lists[word].push(instance);
        }
    }
}

impl Attention {
    pub fn new(program: &Program) -> Self {
        let nobody = FixedBitSet::with_capacity(program.instances.len());
        Self {
            seen: None,
            readers: Index::new(program.state_width()),
            listeners: Index::new(program.event_count().div_ceil(64)),
            speaking: nobody.clone(),
            watching: nobody.clone(),
            scratch: nobody,
        }
    }

    /// The instances whose view may differ in this state. [`Attention::settle`] has to follow once they are refreshed.
    pub fn stale(&mut self, state: &[u64], into: &mut Vec<InstanceId>) {
        self.scratch.set_range(.., self.seen.is_none());
        for (word, (old, new)) in self.seen.take().iter().flatten().zip(state).enumerate() {
            if old != new {
                self.scratch.extend(self.readers.lists[word].iter().copied());
            }
        }
        into.clear();
        into.extend(self.scratch.ones());
    }

    pub fn learn(&mut self, instance: InstanceId, view: &View, reads: &Mask) {
        reads.iter().for_each(|&(word, _)| self.readers.add(word, instance));
        view.concerns.iter().for_each(|(bits, _)| self.listeners.add(bits.word, instance));
    }

    pub fn note_present(&mut self, instance: InstanceId, view: &View) {
        let is_silent = view.requests.is_empty() && view.prevents.is_empty() && view.fault.is_none() && !view.ends_run;
        self.speaking.set(instance, !is_silent);
        self.watching.set(instance, view.watch.is_some());
    }

    /// Gives the instances that have a say in which events are enabled.
    pub fn settle(&mut self, state: &[u64], into: &mut Vec<InstanceId>) {
        self.seen = Some(State::from_slice(state));
        into.clear();
        into.extend(self.speaking.ones());
    }

    /// The instances that may react to any of these events.
    pub fn concerned(&mut self, events: &[u64], into: &mut Vec<InstanceId>) {
        self.scratch.clone_from(&self.watching);
        for (word, _) in events.iter().enumerate().filter(|(_, bits)| **bits != 0) {
            self.scratch.extend(self.listeners.lists[word].iter().copied());
        }
        into.clear();
        into.extend(self.scratch.ones());
    }
}
