//! The open objects of one run, and the attributes of all objects. An object that nothing refers to, and whose
//! attributes are as at the start, is forgotten.

use compact_str::CompactString;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

pub(super) type Id = u32;
pub type Ids = SmallVec<[Id; 4]>;

/// Each id of a run with its class, in the order in which they first come.
pub type SeenIds = Vec<(usize, CompactString)>;

/// Values in which open objects are known only by their positions in `refs`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Packed {
    /// Their number among all such values. That of the first attributes is 0.
    pub form: u32,
    pub refs: Ids,
}

struct Object {
    name: CompactString,
    class: u32,
    uses: u32,
    /// Ascending in the order in which they came.
    serial: u64,
    attributes: Option<Box<Packed>>,
}

#[derive(Default)]
pub(super) struct Objects {
    all: Vec<Object>,
    /// For each class.
    by_name: Vec<FxHashMap<CompactString, Id>>,
    /// For each class, those whose attributes have changed, by their form.
    changed: Vec<IndexMap<u32, IndexSet<Id, FxBuildHasher>, FxBuildHasher>>,
    vacant: Vec<Id>,
    /// Those that may have lost their last use.
    doubtful: Vec<Id>,
    serial: u64,
    /// The attributes of the objects that are not open.
    pub closed: Packed,
    pub never_forgets: bool,
    pub has_forgotten: bool,
}

impl Objects {
    pub fn new(classes: usize) -> Self {
        Self {
            by_name: vec![Default::default(); classes],
            changed: vec![Default::default(); classes],
            ..Self::default()
        }
    }

    #[inline]
    pub fn named(&mut self, class: usize, name: &str) -> Id {
        if let Some(&id) = self.by_name[class].get(name) {
            return id;
        }
        self.serial += 1;
        let object = Object { name: name.into(), class: class as u32, uses: 0, serial: self.serial, attributes: None };
        let id = self.vacant.pop().unwrap_or(self.all.len() as Id);
        match self.all.get_mut(id as usize) {
            Some(place) => *place = object,
            None => self.all.push(object),
        }
        self.by_name[class].insert(name.into(), id);
        self.doubtful.push(id);
        id
    }

    pub fn name(&self, id: Id) -> &str {
        &self.all[id as usize].name
    }

    pub fn serial(&self, id: Id) -> u64 {
        self.all.get(id as usize).map_or(0, |it| it.serial)
    }

    pub fn class(&self, id: Id) -> usize {
        self.all[id as usize].class as usize
    }

    pub fn of_class(&self, class: usize) -> impl Iterator<Item = Id> + '_ {
        self.by_name[class].values().copied()
    }

    /// Those whose attributes have changed, in groups that have the same but for the objects in them.
    pub fn changed(&self, class: usize) -> impl Iterator<Item = &IndexSet<Id, FxBuildHasher>> {
        self.changed[class].values()
    }

    /// Nothing, while they are as at the start.
    pub fn attributes(&self, id: Id) -> Option<&Packed> {
        self.all.get(id as usize)?.attributes.as_deref()
    }

    /// With no id, those of the objects that are not open.
    pub fn assign(&mut self, id: Option<Id>, new: Packed) {
        let is_first = new.form == 0;
        new.refs.iter().chain(id.as_ref().filter(|_| !is_first)).for_each(|&it| self.hold(it));
        let Some(id) = id else {
            return std::mem::replace(&mut self.closed, new).refs.into_iter().for_each(|it| self.release(it));
        };
        let (object, form) = (&mut self.all[id as usize], new.form);
        let old = std::mem::replace(&mut object.attributes, (!is_first).then(|| Box::new(new)));
        let groups = &mut self.changed[object.class as usize];
        if let Some(old) = &old
            && let Some(group) = groups.get_mut(&old.form)
            && group.swap_remove(&id)
            && group.is_empty()
        {
            groups.swap_remove(&old.form);
        }
        if !is_first {
            groups.entry(form).or_default().insert(id);
        }
        old.into_iter().flat_map(|it| it.refs.into_iter().chain([id])).for_each(|it| self.release(it));
    }

    #[inline]
    pub fn hold(&mut self, id: Id) {
        self.all[id as usize].uses += 1;
    }

    #[inline]
    pub fn release(&mut self, id: Id) {
        let object = &mut self.all[id as usize];
        object.uses -= 1;
        if object.uses == 0 {
            self.doubtful.push(id);
        }
    }

    /// Between two events.
    #[inline]
    pub fn forget_unused(&mut self) {
        while let Some(id) = self.doubtful.pop() {
            let object = &self.all[id as usize];
            if object.uses == 0
                && !self.never_forgets
                && self.by_name[object.class as usize].remove(&object.name).is_some()
            {
                self.vacant.push(id);
                self.has_forgotten = true;
            }
        }
    }

    pub fn seen_ids(&self) -> Option<SeenIds> {
        (!self.has_forgotten).then(|| self.all.iter().map(|it| (it.class as usize, it.name.clone())).collect())
    }
}
