//! What the `Stepper` remembers of effects and moves: the bits that they assign or flip.
//!
//! Each event has a list of the instances that have ever reacted to it, and each view a row of links to its reactions.

mod block;

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

pub(super) use block::Block;

use super::coverage::Coverage;
use super::ending::{Culprit, Fault};
use super::evaluate::Reads;
use super::events::EventId;
use super::expansion::Expansion;
use super::layout::{Mask, State};
use super::memo::Memo;
use super::moves::Movement;
use super::program::{InstanceId, Place, Program};
use super::wiring::{Number, Wiring};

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
    /// One of `sources`, counted from 1.
    source: u32,
}

#[derive(Default, PartialEq, Eq, Hash)]
struct Reaction {
    flips: Mask,
    fault: Option<Fault>,
    odd_musts: Vec<Place>,
}

/// For each word: the bits that are assigned, and their values.
type Effect = Result<SmallVec<[(usize, u64, u64); 1]>, Fault>;

#[derive(Default)]
struct Wire {
    /// For an effect that is known to read nothing and to assign within one word: that word, the bits and their values.
    plain_effect: Option<(usize, u64, u64)>,
    listeners: Vec<Listener>,
    effects: Option<Box<Memo>>,
}

#[derive(Clone, Copy)]
struct Listener {
    instance: u32,
    /// The event's column in the instance's rows.
    column: u32,
    /// How many of the links in that column are not known to do nothing.
    live_links: u32,
}

pub(super) struct Reactions {
    /// By the event's number.
    wires: Vec<Wire>,
    /// The first link and the first reaction do nothing.
    links: Vec<Link>,
    sources: Vec<Memo>,
    reactions: IndexSet<Reaction, FxBuildHasher>,
    effects: IndexSet<Effect, FxBuildHasher>,
    /// For each event that an instance listens to, its position among the listeners.
    listening: FxHashMap<InstanceId, FxHashMap<Number, u32>>,
    affecting: FxHashMap<InstanceId, Vec<Number>>,
    /// About how many entries all this has.
    pub size: usize,
}

/// One event in one state.
#[derive(Clone, Copy)]
pub(super) struct EventInState<'a> {
    pub program: &'a Program,
    pub state: &'a [u64],
    pub event: EventId,
    pub number: Number,
    pub edge: usize,
}

impl Reactions {
    pub fn new(wiring: &Wiring) -> Self {
        let (sources, effects, listening, affecting, size) = Default::default();
        let (links, reactions) = (vec![Link::default()], IndexSet::from_iter([Reaction::default()]));
        let wires = wiring.events.iter().map(|_| Wire::default()).collect();
        Self { wires, links, sources, reactions, effects, listening, affecting, size }
    }

    /// For an instance that rests as in `state`, and has these events among its offers.
    pub fn add_row(
        &mut self,
        program: &Program,
        wiring: &Wiring,
        state: &[u64],
        instance: InstanceId,
        concerns: BTreeMap<Number, Option<Fault>>,
    ) -> Row {
        let watched = match program.watched_conditions(state, instance).map(|mut all| all.next()) {
            None => (0..wiring.events.len()).collect(),
            Some(Some(_)) => {
                self.affecting.entry(instance).or_insert_with(|| wiring.affecting(program, instance)).clone()
            }
            Some(None) => Vec::new(),
        };
        let start = self.links.len();
        if !watched.is_empty() {
            self.sources.push(Memo::default());
            watched.into_iter().for_each(|number| self.link_to_last_source(start, instance, number));
        }
        for (number, fault) in concerns {
            let mut source = Memo::default();
            if fault.is_some() {
                let reaction = self.reactions.insert_full(Reaction { fault, ..Reaction::default() }).0;
                source.insert(state, reaction, &Mask::new());
            }
            self.sources.push(source);
            self.size += 2;
            self.link_to_last_source(start, instance, number);
        }
        self.size += (self.links.len() - start) / 2;
        Row { start: start as u32, length: (self.links.len() - start) as u32 }
    }

    fn link_to_last_source(&mut self, start: usize, instance: InstanceId, number: Number) {
        let (listening, listeners) = (self.listening.entry(instance).or_default(), &mut self.wires[number].listeners);
        let column = listening.len() as u32;
        let position = *listening.entry(number).or_insert_with(|| {
            listeners.push(Listener { instance: instance as u32, column, live_links: 0 });
            listeners.len() as u32 - 1
        });
        let listener = &mut listeners[position as usize];
        let at = start + listener.column as usize;
        self.links.resize(self.links.len().max(at + 1), Link::default());
        listener.live_links += u32::from(self.links[at].source == 0);
        self.links[at].source = self.sources.len() as u32;
    }

    /// Turns the edge's copy of the state into its successor.
    #[inline(always)]
    pub fn take(&mut self, at: EventInState<'_>, rows: &[Row], expansion: &mut Expansion, coverage: &mut Coverage) {
        let (successor, mut remarks) = Remarks::beside(expansion, at);
        self.apply_effect(at, successor, &mut remarks, coverage);
        for next in 0..self.wires[at.number].listeners.len() {
            let listener = self.wires[at.number].listeners[next];
            let row = rows[listener.instance as usize];
            if listener.column < row.length {
                self.react(at, listener, row.start + listener.column, successor, &mut remarks, coverage);
            }
        }
    }

    #[inline(always)]
    fn apply_effect(
        &mut self,
        at: EventInState<'_>,
        successor: &mut [u64],
        remarks: &mut Remarks<'_>,
        coverage: &mut Coverage,
    ) {
        match self.wires[at.number].plain_effect {
            Some(effect) => assign(successor, effect),
            None => self.run_effect(at, successor, remarks, coverage),
        }
    }

    /// Says whether it could: the reaction is known, and only flips bits.
    #[inline(always)]
    fn react_as_usual(&self, link: u32, successor: &mut [u64]) -> bool {
        let link = self.links[link as usize];
        *word_of(successor, link.word as usize) ^= link.flips;
        let Some(source) = link.source.checked_sub(1) else { return true };
        match self.sources[source as usize].get(successor) {
            Some(0) => true,
            Some(found) if self.reactions[found].is_usual() => {
                self.reactions[found].flip(successor);
                true
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn react(
        &mut self,
        at: EventInState<'_>,
        listener: Listener,
        link: u32,
        successor: &mut [u64],
        remarks: &mut Remarks<'_>,
        coverage: &mut Coverage,
    ) {
        if self.react_as_usual(link, successor) {
            return;
        }
        let (instance, link) = (listener.instance as usize, link as usize);
        let known = self.sources[self.links[link].source as usize - 1].get(successor);
        let found = known.unwrap_or_else(|| self.learn(at, instance, link, successor, coverage));
        let reaction = &self.reactions[found];
        reaction.flip(successor);
        remarks.culprits.extend(reaction.fault.map(|fault| (at.edge, Culprit { instance: Some(instance), fault })));
        remarks.odd_musts.extend(reaction.odd_musts.iter().map(|&must| (at.edge, must)));
    }

    #[cold]
    fn learn(
        &mut self,
        EventInState { program, state, event, number, .. }: EventInState<'_>,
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
                // A program's thread may also write to the store.
                let own =
                    program.instances[instance].mask.iter().map(|&(word, _)| word).filter(|_| program.host.is_none());
                let words = own.chain(program.host.iter().flat_map(|_| 0..after.len()));
                let flips = words.map(|word| (word, successor[word] ^ after[word]));
                reaction.flips = flips.filter(|&(_, bits)| bits != 0).collect();
                reaction.odd_musts = odd_musts(program, instance, &movement, state, &after).collect();
            }
        }
        let (reads, link) = (reads.into_inner(), &mut self.links[link]);
        let source = &mut self.sources[link.source as usize - 1];
        let flips = reaction.flips.first().copied().unwrap_or_default();
        let is_plain = reads.is_empty() && reaction.is_usual() && reaction.flips.len() <= 1;
        let found = self.reactions.insert_full(reaction).0;
        if is_plain {
            *link = Link { flips: flips.1, word: flips.0 as u32, source: 0 };
            let listener = self.listening[&instance][&number] as usize;
            self.wires[number].listeners[listener].live_links -= u32::from(flips.1 == 0);
        } else {
            source.insert(successor, found, &reads);
            self.size += 1;
        }
        found
    }

    #[inline(never)]
    fn run_effect(
        &mut self,
        at: EventInState<'_>,
        successor: &mut [u64],
        remarks: &mut Remarks<'_>,
        coverage: &mut Coverage,
    ) {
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
            &Err(fault) => remarks.culprits.push((at.edge, Culprit { instance: None, fault })),
        }
    }
}

/// What steps leave behind beside their successors, by edge.
struct Remarks<'a> {
    culprits: &'a mut Vec<(usize, Culprit)>,
    odd_musts: &'a mut Vec<(usize, Place)>,
}

impl<'a> Remarks<'a> {
    /// With the successor.
    #[inline(always)]
    fn beside(expansion: &'a mut Expansion, at: EventInState<'_>) -> (&'a mut [u64], Self) {
        let Expansion { successors, culprits, odd_musts, .. } = expansion;
        (nth_mut(successors, at.edge, at.state.len()), Self { culprits, odd_musts })
    }
}

impl Reaction {
    #[inline(always)]
    fn is_usual(&self) -> bool {
        self.fault.is_none() && self.odd_musts.is_empty()
    }

    #[inline(always)]
    fn flip(&self, state: &mut [u64]) {
        self.flips.iter().for_each(|&(word, bits)| *word_of(state, word) ^= bits);
    }
}

#[inline(always)]
fn assign(state: &mut [u64], (word, bits, values): (usize, u64, u64)) {
    let word = word_of(state, word);
    *word = *word & !bits | values;
}

#[inline(always)]
fn nth_mut(states: &mut [u64], position: usize, width: usize) -> &mut [u64] {
    &mut states[position * width..][..width]
}

/// Spares a state of one word the test of bounds.
#[inline(always)]
fn word_of(state: &mut [u64], word: usize) -> &mut u64 {
    &mut state[if state.len() == 1 { 0 } else { word }]
}

pub(super) fn odd_musts<'a>(
    program: &'a Program,
    instance: InstanceId,
    movement: &'a Movement,
    before: &'a [u64],
    after: &'a [u64],
) -> impl Iterator<Item = Place> + 'a {
    let musts = program.rests(before, instance).filter(|(_, sync)| sync.must).map(|(place, _)| place);
    musts.filter(|must| movement.leaves(*must) == program.rests_at(after, *must))
}
