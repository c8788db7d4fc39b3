//! What the `Stepper` remembers of effects and moves: the bits that they assign or flip.
//!
//! Each event has a list of the instances that have ever reacted to it, and each view a row of links to its reactions.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::coverage::Coverage;
use super::ending::{Culprit, Fault};
use super::evaluate::Reads;
use super::events::EventId;
use super::layout::{Mask, State};
use super::memo::Memo;
use super::moves::Movement;
use super::program::{InstanceId, Place, Program, Status};
use super::wiring::{Number, Wiring};
use crate::spec::{ExprKind, StatementId};

/// Where a view's links lie. An event whose column is past its end does nothing to the instance.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    start: u32,
    length: u32,
}

/// Most reactions read nothing and flip bits in one word, and are right here. The others have a `source`.
#[derive(Clone, Copy, Default)]
struct Link {
    flips: u64,
    word: u32,
    /// Counted from 1.
    source: u32,
}

#[derive(Default)]
struct Source {
    memo: Memo,
    /// It serves all the events that only change what an `until` or an invariant reads.
    needs_change: bool,
}

#[derive(Default, PartialEq, Eq, Hash)]
struct Reaction {
    flips: Mask,
    fault: Option<Fault>,
    odd_musts: Vec<StatementId>,
}

/// For each word: the bits that are assigned, and their values.
type Effect = Result<SmallVec<[(usize, u64, u64); 1]>, Fault>;

#[derive(Default)]
struct Wire {
    /// For an effect that is known to read nothing and to assign within one word: that word, the bits and their values.
    plain_effect: Option<(usize, u64, u64)>,
    /// Each instance with the event's column in its rows.
    listeners: Vec<(u32, u32)>,
    effects: Option<Box<Memo>>,
}

pub(super) struct Reactions {
    /// For each instance, the row of its present view.
    pub rows: Vec<Row>,
    /// By the event's number.
    wires: Vec<Wire>,
    links: Vec<Link>,
    sources: Vec<Source>,
    reactions: IndexSet<Reaction, FxBuildHasher>,
    effects: IndexSet<Effect, FxBuildHasher>,
    columns: FxHashMap<InstanceId, FxHashMap<Number, u32>>,
    stirring: FxHashMap<InstanceId, Vec<Number>>,
    /// About how many entries all this has.
    pub size: usize,
}

/// What one state's steps leave behind, beside their successors. Each goes with the position of its event.
#[derive(Default)]
pub(super) struct Remarks {
    pub culprits: Vec<(usize, Culprit)>,
    pub odd_musts: Vec<(usize, Place)>,
}

/// One event in one state.
#[derive(Clone, Copy)]
pub(super) struct Occasion<'a> {
    pub program: &'a Program,
    pub state: &'a [u64],
    pub event: EventId,
    pub number: Number,
    pub position: usize,
}

impl Reactions {
    pub fn new(program: &Program, wiring: &Wiring) -> Self {
        let (links, sources, reactions, effects, columns, stirring, size) = Default::default();
        let rows = vec![Row::default(); program.instances.len()];
        let wires = wiring.events.iter().map(|_| Wire::default()).collect();
        Self { rows, wires, links, sources, reactions, effects, columns, stirring, size }
    }

    /// For an instance that rests as in `state`, and has these events among its offers.
    ///
    /// In a state that a run reaches, every invariant holds, and no `until` does at which an instance rests. So those
    /// matter only after an event that changes what they read. Another branch may have set a variable since, though.
    pub fn add_row(
        &mut self,
        program: &Program,
        wiring: &Wiring,
        state: &[u64],
        instance: InstanceId,
        concerns: BTreeMap<Number, Option<Fault>>,
    ) -> Row {
        let scenario = program.scenario(instance);
        let untils = || program.rests(state, instance).filter_map(|(_, sync)| sync.until.as_ref());
        let is_restless = scenario.thread_count > 1
            && untils().any(|until| until.contains(&|kind| matches!(kind, ExprKind::Variable(_))));
        let has_invariant = scenario.invariant.is_some() && program.status(state, instance) == Status::Active;
        let watched = if is_restless {
            (0..wiring.events.len()).collect()
        } else if has_invariant || untils().next().is_some() {
            self.stirring.entry(instance).or_insert_with(|| wiring.stirring(program, instance)).clone()
        } else {
            Vec::new()
        };
        let start = self.links.len();
        if !watched.is_empty() {
            self.sources.push(Source { needs_change: !is_restless, ..Source::default() });
            watched.into_iter().for_each(|number| self.link_to_last_source(start, instance, number));
        }
        for (number, fault) in concerns {
            let mut source = Source::default();
            if fault.is_some() {
                let reaction = self.reactions.insert_full(Reaction { fault, ..Reaction::default() }).0;
                source.memo.insert(state, reaction, &Mask::new());
            }
            self.sources.push(source);
            self.size += 2;
            self.link_to_last_source(start, instance, number);
        }
        self.size += (self.links.len() - start) / 2;
        Row { start: start as u32, length: (self.links.len() - start) as u32 }
    }

    fn link_to_last_source(&mut self, start: usize, instance: InstanceId, number: Number) {
        let columns = self.columns.entry(instance).or_default();
        let next = columns.len() as u32;
        let column = *columns.entry(number).or_insert(next);
        if column == next {
            self.wires[number].listeners.push((instance as u32, column));
        }
        let at = start + column as usize;
        self.links.resize(self.links.len().max(at + 1), Link::default());
        self.links[at].source = self.sources.len() as u32;
    }

    /// Turns a copy of the state into its successor.
    #[inline(always)]
    pub fn take(&mut self, at: Occasion<'_>, successor: &mut [u64], remarks: &mut Remarks, coverage: &mut Coverage) {
        let is_narrow = successor.len() == 1;
        let narrowed = |word: usize| if is_narrow { 0 } else { word };
        match self.wires[at.number].plain_effect {
            Some((word, bits, values)) => successor[narrowed(word)] = successor[narrowed(word)] & !bits | values,
            None => self.run_effect(at, successor, remarks, coverage),
        }
        let has_changed = successor.iter().zip(at.state).fold(0, |differs, (new, old)| differs | new ^ old) != 0;
        for next in 0..self.wires[at.number].listeners.len() {
            let (instance, column) = self.wires[at.number].listeners[next];
            let row = self.rows[instance as usize];
            if column >= row.length {
                continue;
            }
            let position = (row.start + column) as usize;
            let link = self.links[position];
            successor[narrowed(link.word as usize)] ^= link.flips;
            let Some(source) = link.source.checked_sub(1).map(|it| &self.sources[it as usize]) else { continue };
            if has_changed || !source.needs_change {
                let known = source.memo.get(successor);
                let found = known.unwrap_or_else(|| self.learn(at, instance as usize, position, successor, coverage));
                let reaction = &self.reactions[found];
                reaction.flips.iter().for_each(|&(word, bits)| successor[narrowed(word)] ^= bits);
                if reaction.fault.is_some() || !reaction.odd_musts.is_empty() {
                    remarks.add(at.position, instance as usize, reaction);
                }
            }
        }
    }

    #[cold]
    fn learn(
        &mut self,
        Occasion { program, state, event, .. }: Occasion<'_>,
        instance: InstanceId,
        link: usize,
        successor: &[u64],
        coverage: &mut Coverage,
    ) -> usize {
        let (mut after, reads, mut reaction) = (State::from_slice(successor), Reads::default(), Reaction::default());
        match program.advance(instance, Some(event), state, &mut after, Some(&reads)) {
            Err((fault, movement)) => {
                coverage.note_movement(program, instance, &movement);
                reaction.fault = Some(fault);
            }
            Ok(movement) => {
                coverage.note_movement(program, instance, &movement);
                let own = program.instances[instance].mask.iter();
                let flips = own.map(|&(word, _)| (word, successor[word] ^ after[word]));
                reaction.flips = flips.filter(|&(_, bits)| bits != 0).collect();
                reaction.odd_musts =
                    odd_musts(program, instance, &movement, state, &after).map(|it| it.statement).collect();
            }
        }
        let (reads, link) = (reads.into_inner(), &mut self.links[link]);
        let source = &mut self.sources[link.source as usize - 1];
        let is_usual = reaction.fault.is_none() && reaction.odd_musts.is_empty();
        let flips = reaction.flips.first().copied().unwrap_or_default();
        let is_plain = reads.is_empty() && is_usual && reaction.flips.len() <= 1;
        let found = self.reactions.insert_full(reaction).0;
        if is_plain {
            *link = Link { flips: flips.1, word: flips.0 as u32, source: 0 };
        } else {
            source.memo.insert(successor, found, &reads);
            self.size += 1;
        }
        found
    }

    #[inline(never)]
    fn run_effect(&mut self, at: Occasion<'_>, successor: &mut [u64], remarks: &mut Remarks, coverage: &mut Coverage) {
        let wire = &mut self.wires[at.number];
        let found = wire.effects.as_ref().and_then(|memo| memo.get(at.state)).unwrap_or_else(|| {
            coverage.occurred.insert(at.event);
            let (mut after, reads) = (State::from_slice(at.state), Reads::default());
            let assigned = at.program.run_effect(at.event, &mut after, Some(&reads));
            let writes: Effect =
                assigned.map(|mask| mask.iter().map(|&(word, bits)| (word, bits, after[word] & bits)).collect());
            let plain = writes.as_ref().ok().filter(|writes| writes.len() <= 1 && reads.borrow().is_empty());
            wire.plain_effect = plain.map(|writes| writes.first().copied().unwrap_or_default());
            let (found, is_new) = self.effects.insert_full(writes);
            if wire.plain_effect.is_none() {
                wire.effects.get_or_insert_default().insert(at.state, found, &reads.into_inner());
                self.size += 1 + 2 * usize::from(is_new);
            }
            found
        });
        match &self.effects[found] {
            Ok(all) => all.iter().for_each(|&(word, bits, values)| successor[word] = successor[word] & !bits | values),
            &Err(fault) => remarks.culprits.push((at.position, Culprit { instance: None, fault })),
        }
    }
}

impl Remarks {
    #[inline(never)]
    fn add(&mut self, position: usize, instance: InstanceId, reaction: &Reaction) {
        self.culprits.extend(reaction.fault.map(|fault| (position, Culprit { instance: Some(instance), fault })));
        self.odd_musts.extend(reaction.odd_musts.iter().map(|&statement| (position, Place { instance, statement })));
    }
}

pub(super) fn odd_musts<'a>(
    program: &'a Program,
    instance: InstanceId,
    movement: &'a Movement,
    before: &'a [u64],
    after: &'a [u64],
) -> impl Iterator<Item = Place> + 'a {
    let musts = program.rests(before, instance).filter(|(_, sync)| sync.must).map(|(place, _)| place);
    musts.filter(|must| movement.left.contains(&must.statement) == program.rests_at(after, *must))
}
