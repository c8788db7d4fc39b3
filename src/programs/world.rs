//! What the threads do together when an event occurs: they move, write to the store, enqueue events and start others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use checker::engine::HostError;
use indexmap::IndexSet;
use language::Diagnostic;
use language::text::grouped;

use crate::protocol::SiteId;
use crate::threads::{Failure, FailureId, Local, LocalId, Move, Set, Threads};
use crate::words::{Event, Key, Name, Stored};

const MOST_OF_ONE_NAME: usize = 256;
const MOST_NAMES: usize = 2_000;
const MOST_VALUES: usize = 20_000;
const LONGEST_QUEUE: usize = 256;

/// The place of one thread among those of its name.
pub(crate) type Slot = (Name, usize);

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct World {
    pub threads: BTreeMap<Slot, LocalId>,
    pub store: Vec<Stored>,
    pub queue: Vec<Event>,
}

/// What one thread did in a step.
pub(crate) struct Change {
    pub slot: Slot,
    pub before: Option<LocalId>,
    pub after: Result<Option<LocalId>, FailureId>,
    pub is_interrupted: bool,
}

#[derive(Default)]
pub(crate) struct Stride {
    pub after: World,
    pub changes: Vec<Change>,
    pub log: Vec<(Slot, String)>,
    pub failures: Vec<(Slot, FailureId)>,
}

/// All that has been found out about a program. It only grows, whichever threads are switched on.
pub(crate) struct Tables {
    pub threads: Threads,
    top: Arc<Move>,
    /// For each name, how many threads of it have run at once.
    pub slots: Vec<usize>,
    /// For each key, the values that it has had.
    pub values: Vec<BTreeSet<Stored>>,
    /// The first is the empty one.
    pub queues: IndexSet<Vec<Event>>,
    /// The events at which one thread has written a key that another has used.
    pub contested: BTreeSet<Event>,
    /// Who has used each key at an event, and whether to write it. No key stands for all of them.
    uses: BTreeMap<Event, BTreeSet<(Option<Key>, Slot, bool)>>,
    has_started: bool,
}

/// The moves of one step.
struct Gathering<'a> {
    stride: Stride,
    moves: Vec<(Slot, &'a Move)>,
}

impl Tables {
    pub fn new(threads: Threads, top: Move) -> Self {
        Self {
            threads,
            top: Arc::new(top),
            slots: Vec::new(),
            values: Vec::new(),
            queues: [Vec::new()].into(),
            contested: BTreeSet::new(),
            uses: BTreeMap::new(),
            has_started: false,
        }
    }

    pub fn start(&mut self, is_on: &dyn Fn(Slot) -> bool) -> Result<Stride, HostError> {
        let (top, mut after) = (self.top.clone(), World::default());
        top.writes.iter().for_each(|&(key, value, _)| after.put(key, value));
        after.queue.clone_from(&top.enqueued);
        let mut gathering = Gathering { stride: Stride { after, ..Stride::default() }, moves: Vec::new() };
        self.spawn(&mut gathering, &top.children, is_on)?;
        self.conclude(gathering)
    }

    pub fn log_of_setting_up(&self) -> &[String] {
        &self.top.log
    }

    pub fn step(&mut self, world: &World, event: Event, is_on: &dyn Fn(Slot) -> bool) -> Result<Stride, HostError> {
        let mut woken = Vec::new();
        for (&slot, &local) in &world.threads {
            woken.extend(self.threads.react(local, event, &world.store)?.map(|reaction| (slot, local, reaction)));
        }
        let mut gathering =
            Gathering { stride: Stride { after: world.clone(), ..Stride::default() }, moves: Vec::new() };
        let is_requested = woken.iter().any(|(_, local, _)| self.threads.locals[*local].requests.contains(&event));
        if let Some(at) = world.queue.iter().position(|&it| it == event).filter(|_| !is_requested) {
            gathering.stride.after.queue.remove(at);
        }
        for (slot, local, (own, is_interrupted)) in &woken {
            self.note_uses(event, *slot, own);
            gathering.add(
                Change { slot: *slot, before: Some(*local), after: own.next, is_interrupted: *is_interrupted },
                own,
            );
        }
        if woken.iter().any(|(.., (own, _))| !own.children.is_empty()) {
            gathering.merge_twins();
            woken.iter().try_for_each(|(.., (own, _))| self.spawn(&mut gathering, &own.children, is_on))?;
        }
        self.conclude(gathering)
    }

    pub fn note_uses(&mut self, event: Event, slot: Slot, own: &Move) {
        let reads = own.reads.iter().flatten().map(|&key| Some(key)).chain(own.reads.is_none().then_some(None));
        for (key, writes) in reads.map(|key| (key, false)).chain(own.writes.iter().map(|it| (Some(it.0), true))) {
            let uses = self.uses.entry(event).or_default();
            let clashes = |&(other_key, other, other_writes): &(Option<Key>, Slot, bool)| {
                other != slot && (writes || other_writes) && key.zip(other_key).is_none_or(|(a, b)| a == b)
            };
            if uses.insert((key, slot, writes)) && uses.iter().any(clashes) {
                self.contested.insert(event);
            }
        }
    }

    /// BPjs asks each `block` about each request, so a predicate that throws there fails as soon as the threads rest.
    pub fn failing_blocks(&mut self, world: &World) -> Result<Vec<(Slot, FailureId)>, HostError> {
        let requests = world.threads.values().flat_map(|&it| &self.threads.locals[it].requests);
        let (requests, mut failures) = (BTreeSet::from_iter(requests.copied()), Vec::new());
        for (&slot, &local) in &world.threads {
            for &event in &requests {
                if let Err(failure) = self.threads.has(local, Set::Block, event)? {
                    failures.push((slot, failure));
                    break;
                }
            }
        }
        if self.threads.has_lookalike_blocks {
            requests.into_iter().try_for_each(|event| self.refuse_a_chance_block(world, event))?;
        }
        Ok(failures)
    }

    /// Of the `block`s that BPjs takes for equal, it heeds just one, and which is a matter of chance.
    fn refuse_a_chance_block(&mut self, world: &World, event: Event) -> Result<(), HostError> {
        let mut kinds = BTreeMap::<_, (Option<SiteId>, bool)>::new();
        for &local in world.threads.values() {
            let blocks = self.threads.has(local, Set::Block, event)? == Ok(true);
            let Local { block_in_java, site, .. } = self.threads.locals[local];
            let (blocker, is_sure) = kinds.entry(block_in_java.ok_or(local)).or_insert((None, true));
            (*blocker, *is_sure) = (blocker.or(blocks.then_some(site)), *is_sure && blocks);
        }
        let Some(site) = kinds.values().find_map(|it| it.0).filter(|_| kinds.values().all(|it| !it.1)) else {
            return Ok(());
        };
        let message = "playout cannot run this: two threads block sets with the same name and text, and BPjs heeds only one of them";
        let help = "give each set a name of its own, as in `bp.EventSet(\"row \" + row, …)`".to_owned();
        Err(HostError::Refused(Diagnostic::at(self.threads.site(site), message).help(help)))
    }

    fn spawn<'a>(
        &mut self,
        gathering: &mut Gathering<'a>,
        children: &'a [Move],
        is_on: &dyn Fn(Slot) -> bool,
    ) -> Result<(), HostError> {
        self.slots.resize(self.threads.words.names.len(), 0);
        for child in children {
            let threads = &gathering.stride.after.threads;
            let namesakes = || threads.range((child.name, 0)..(child.name + 1, 0));
            // Threads in one state do the same, so BPjs too keeps one of them.
            let twin = namesakes().find(|(_, local)| child.next == Ok(Some(**local))).map(|(slot, _)| *slot);
            let is_taken = |slot: &Slot| {
                threads.contains_key(slot)
                    || gathering.stride.changes.iter().any(|it| it.slot == *slot && it.before.is_none())
            };
            let free = (0..MOST_OF_ONE_NAME).map(|copy| (child.name, copy)).find(|slot| !is_taken(slot));
            let Some(slot) = twin.or(free).filter(|_| child.name < MOST_NAMES) else {
                let (title, names) = (self.threads.title(child.name), grouped(MOST_NAMES));
                let message = format!(
                    "{title} is one too many: the limits are {names} names, and {MOST_OF_ONE_NAME} threads of each"
                );
                return Err(HostError::Limit(Diagnostic::at(self.threads.words.names[child.name], message)));
            };
            self.slots[child.name] = self.slots[child.name].max(slot.1 + 1);
            let change = Change { slot, before: None, after: child.next, is_interrupted: false };
            match twin {
                _ if !is_on(slot) => {
                    // It keeps its place for this step, so that the next of its name gets another.
                    gathering.stride.changes.push(Change { after: Ok(None), ..change });
                    continue;
                }
                Some(_) => gathering.moves.push((slot, child)),
                None => gathering.add(change, child),
            }
            self.spawn(gathering, &child.children, is_on)?;
        }
        Ok(())
    }

    /// Writes to the store and the queue, which all threads have seen as they were.
    fn conclude(&mut self, Gathering { mut stride, moves }: Gathering<'_>) -> Result<Stride, HostError> {
        let words = &self.threads.words;
        let race = |slot: Slot, what: String| {
            let message =
                format!("playout cannot run this: {what} in one step, so Java's scheduler decides the result");
            Err(HostError::Refused(Diagnostic::at(words.names[slot.0], message)))
        };
        let mut written: BTreeMap<Key, Stored> = BTreeMap::new();
        for (at, &(slot, own)) in moves.iter().enumerate() {
            for &(key, value, is_in_place) in &own.writes {
                let reads = |(other, (_, it)): (usize, &(_, &Move))| {
                    other != at && it.reads.as_ref().is_none_or(|it| it.contains(&key))
                };
                let name = &words.keys[key];
                if is_in_place && moves.iter().enumerate().any(reads) {
                    return race(
                        slot,
                        format!("one thread changes the object at `{name}` in the store, and another reads it"),
                    );
                }
                let Some(earlier) = written.insert(key, value) else { continue };
                let (first, second) = (words.shown(earlier), words.shown(value));
                if words.are_equal_in_java([earlier, value]) != Some(first == second) {
                    let message = format!(
                        "playout cannot run this: two threads set `{name}` in the store to {first} and {second} in one \
                         step, and BPjs compares these by their Java classes"
                    );
                    return Err(HostError::Refused(Diagnostic::at(words.names[slot.0], message)));
                }
                if first != second {
                    let message = format!(
                        "it sets `{name}` in the store to {second}, and another thread to {first} in the same step"
                    );
                    let failure = Failure { message, span: words.names[slot.0], is_violation: true };
                    stride.failures.push((slot, self.threads.failures.insert_full(failure).0));
                }
            }
            if !own.enqueued.is_empty()
                && moves[..at].iter().any(|(_, it)| !it.enqueued.is_empty() && it.enqueued != own.enqueued)
            {
                return race(slot, "two threads enqueue different events".to_owned());
            }
            stride.after.queue.extend(&own.enqueued);
            stride.log.extend(own.log.iter().map(|line| (slot, line.clone())));
        }
        written.into_iter().for_each(|(key, value)| stride.after.put(key, value));
        if stride.after.queue.len() > LONGEST_QUEUE {
            return Err(HostError::Limit(Diagnostic::unplaced(format!(
                "over {LONGEST_QUEUE} external events are waiting"
            ))));
        }
        self.note(&stride.after).map(|()| stride)
    }

    fn note(&mut self, world: &World) -> Result<(), HostError> {
        // A key that is new was absent so far.
        let so_far = if std::mem::replace(&mut self.has_started, true) { [0].into() } else { BTreeSet::new() };
        self.values.resize(self.threads.words.keys.len(), so_far);
        for (key, values) in self.values.iter_mut().enumerate() {
            let value = world.store.get(key).copied().unwrap_or(0);
            if values.len() == MOST_VALUES && !values.contains(&value) {
                let (name, most) = (&self.threads.words.keys[key], grouped(MOST_VALUES));
                return Err(HostError::Limit(Diagnostic::unplaced(format!(
                    "`{name}` in the store has over {most} different values"
                ))));
            }
            values.insert(value);
        }
        if !self.queues.contains(&world.queue) {
            self.queues.insert(world.queue.clone());
        }
        Ok(())
    }
}

impl World {
    fn put(&mut self, key: Key, value: Stored) {
        self.store.resize(self.store.len().max(key + 1), 0);
        self.store[key] = value;
    }
}

impl<'a> Gathering<'a> {
    fn add(&mut self, change: Change, own: &'a Move) {
        match change.after {
            Ok(Some(local)) => _ = self.stride.after.threads.insert(change.slot, local),
            _ => _ = self.stride.after.threads.remove(&change.slot),
        }
        self.stride.failures.extend(change.after.err().map(|failure| (change.slot, failure)));
        self.moves.push((change.slot, own));
        self.stride.changes.push(change);
    }

    /// Threads that have come to one state would else pile up for ever.
    fn merge_twins(&mut self) {
        let (mut seen, Stride { after, changes, .. }) = (BTreeSet::new(), &mut self.stride);
        for (slot, local) in after.threads.extract_if(.., |_, local| !seen.insert(*local)) {
            match changes.iter_mut().find(|it| it.slot == slot) {
                Some(change) => change.after = Ok(None),
                None => changes.push(Change { slot, before: Some(local), after: Ok(None), is_interrupted: false }),
            }
        }
    }
}
