//! The instances of one scenario that differ only in their open objects.
//!
//! An entry with a free role stands for every object in that role, unless an entry of higher rank covers it. The rank
//! is the set of bound roles, read as a binary number. No entry is stored that only repeats what is beneath it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::objects::{Id, Ids, Objects};
use crate::engine::witness::Since;

pub(super) const MOST_ROLES: usize = 4;
pub(super) const FREE: Id = Id::MAX;

/// The object in each role. They all differ, since instances with the same object twice have a table of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Binding(pub [Id; MOST_ROLES]);

impl std::hash::Hash for Binding {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        let pair = |at: usize| u64::from(self.0[at]) | u64::from(self.0[at + 1]) << 32;
        hasher.write_u64(pair(0) ^ pair(2).rotate_left(17));
    }
}

impl Binding {
    pub const NONE: Self = Self([FREE; MOST_ROLES]);

    /// Its bound roles as bits.
    #[inline]
    pub fn rank(self) -> usize {
        (0..MOST_ROLES).map(|role| usize::from(self.0[role] != FREE) << role).sum()
    }

    pub fn ids(self) -> impl Iterator<Item = Id> {
        self.0.into_iter().filter(|&it| it != FREE)
    }

    /// Nothing, if the role has another object, or the object another role.
    #[inline]
    pub fn with(self, role: usize, id: Id) -> Option<Self> {
        (self.0[role] == id || self.0[role] == FREE && !self.0.contains(&id))
            .then(|| Self(std::array::from_fn(|at| if at == role { id } else { self.0[at] })))
    }

    pub fn join(self, other: Self) -> Option<Self> {
        (0..MOST_ROLES).filter(|&it| other.0[it] != FREE).try_fold(self, |joint, role| joint.with(role, other.0[role]))
    }

    #[inline]
    fn only(self, rank: usize) -> Self {
        Self(std::array::from_fn(|role| if rank >> role & 1 == 1 { self.0[role] } else { FREE }))
    }
}

/// The state of an instance.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub local: u32,
    rest: Option<Arc<Rest>>,
}

#[derive(Debug, PartialEq, Eq)]
struct Rest {
    refs: Ids,
    since: SmallVec<[Since; 1]>,
}

impl Entry {
    #[inline]
    pub fn new(local: u32, refs: Ids, since: SmallVec<[Since; 1]>) -> Self {
        Self { local, rest: (!refs.is_empty() || !since.is_empty()).then(|| Arc::new(Rest { refs, since })) }
    }

    /// The open objects in its variables.
    #[inline]
    pub fn refs(&self) -> &[Id] {
        self.rest.as_ref().map_or(&[], |it| &it.refs)
    }

    /// For each of its stays.
    #[inline]
    pub fn since(&self) -> &[Since] {
        self.rest.as_ref().map_or(&[], |it| &it.since)
    }
}

pub(super) struct Table {
    /// The entry with no role bound.
    fresh: Entry,
    /// By rank, less one.
    stored: Vec<FxHashMap<Binding, Entry>>,
    /// Absent where each event names all the roles of the instances that it concerns.
    index: Option<Index>,
}

#[derive(Default)]
struct Index {
    mentions: BTreeSet<(Id, Binding)>,
    /// By rank and local state.
    counts: FxHashMap<(usize, u32), usize>,
}

impl Table {
    pub fn new(roles: usize, fresh: Entry, has_index: bool) -> Self {
        Self { fresh, stored: vec![Default::default(); (1 << roles) - 1], index: has_index.then(Index::default) }
    }

    #[inline]
    pub fn is_whole(&self, binding: Binding) -> bool {
        binding.rank() == self.stored.len()
    }

    pub fn len(&self) -> usize {
        self.stored.iter().map(FxHashMap::len).sum()
    }

    #[inline]
    pub fn own(&self, binding: Binding) -> Option<&Entry> {
        binding.rank().checked_sub(1).map_or(Some(&self.fresh), |at| self.stored[at].get(&binding))
    }

    /// The entry that counts for a binding, with its own binding.
    #[inline]
    pub fn get(&self, binding: Binding) -> (Binding, &Entry) {
        self.own(binding).map_or_else(|| self.beneath(binding), |it| (binding, it))
    }

    #[inline]
    fn beneath(&self, binding: Binding) -> (Binding, &Entry) {
        let own = binding.rank();
        let mut lower = (1..own).rev().filter(|rank| rank & !own == 0 && !self.stored[rank - 1].is_empty());
        let found = lower.find_map(|rank| self.stored[rank - 1].get_key_value(&binding.only(rank)));
        found.map_or((Binding::NONE, &self.fresh), |(binding, entry)| (*binding, entry))
    }

    /// Gives the entry that the binding had of its own, and whether it has one now.
    #[inline]
    pub fn set(&mut self, binding: Binding, entry: Entry, objects: &mut Objects) -> (Option<Entry>, bool) {
        let rank = binding.rank();
        let is_kept = rank == 0 || *self.beneath(binding).1 != entry;
        if is_kept {
            binding.ids().chain(entry.refs().iter().copied()).for_each(|it| objects.hold(it));
        }
        let old = match rank.checked_sub(1) {
            None => Some(std::mem::replace(&mut self.fresh, entry)),
            Some(at) if is_kept => self.stored[at].insert(binding, entry),
            Some(at) => self.stored[at].remove(&binding),
        };
        if let Some(old) = &old {
            binding.ids().chain(old.refs().iter().copied()).for_each(|it| objects.release(it));
        }
        if let Some(mut index) = self.index.take_if(|_| rank > 0) {
            let roles = binding.ids().filter(|_| self.stored.len() > 1);
            index.update(binding, &Ids::from_iter(roles), old.as_ref(), self.own(binding));
            self.index = Some(index);
        }
        (old, is_kept)
    }

    pub fn entries(&self) -> impl Iterator<Item = (Binding, &Entry)> {
        [(Binding::NONE, &self.fresh)].into_iter().chain(self.stored.iter().flatten().map(|(it, entry)| (*it, entry)))
    }

    /// The joins of a binding with those stored entries that bind some other role, and whose local state is wanted.
    pub fn joins(&self, binding: Binding, is_wanted: impl Fn(u32) -> bool, found: &mut impl FnMut(Binding)) {
        let own = binding.rank();
        for (rank, stored) in (1..).zip(&self.stored).filter(|(rank, it)| rank & !own != 0 && !it.is_empty()) {
            let mut join = |other: Binding, entry: &Entry| {
                binding.join(other).filter(|_| is_wanted(entry.local)).into_iter().for_each(&mut *found);
            };
            match (&self.index, binding.only(rank).ids().next()) {
                (Some(index), _) if !index.counts.keys().any(|it| it.0 == rank && is_wanted(it.1)) => {}
                (Some(index), Some(shared)) => {
                    index.mentioning(shared).filter(|it| it.rank() == rank).for_each(|it| join(it, &stored[&it]));
                }
                _ => stored.iter().for_each(|(other, entry)| join(*other, entry)),
            }
        }
    }

    /// The entries that have an object in a variable.
    pub fn holding(&self, id: Id) -> impl Iterator<Item = Binding> {
        let all = self.index.iter().flat_map(move |it| it.mentioning(id)).chain([Binding::NONE]);
        all.filter(move |&it| self.own(it).is_some_and(|entry| entry.refs().contains(&id)))
    }
}

impl Index {
    fn mentioning(&self, id: Id) -> impl Iterator<Item = Binding> {
        self.mentions.range((id, Binding([0; MOST_ROLES]))..=(id, Binding::NONE)).map(|(_, it)| *it)
    }

    fn update(&mut self, binding: Binding, roles: &[Id], old: Option<&Entry>, new: Option<&Entry>) {
        if old.map(Entry::refs) != new.map(Entry::refs) {
            old.iter()
                .flat_map(|it| it.refs().iter().chain(roles))
                .for_each(|&it| _ = self.mentions.remove(&(it, binding)));
            self.mentions.extend(new.iter().flat_map(|it| it.refs().iter().chain(roles)).map(|&it| (it, binding)));
        }
        new.into_iter().for_each(|it| *self.counts.entry((binding.rank(), it.local)).or_default() += 1);
        if let Some(key) = old.map(|it| (binding.rank(), it.local))
            && let Some(count) = self.counts.get_mut(&key)
        {
            *count -= 1;
            if *count == 0 {
                self.counts.remove(&key);
            }
        }
    }
}
