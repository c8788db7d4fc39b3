//! What the `Stepper` remembers of one instance: its offers as bit sets, and its moves as bit flips.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::coverage::Coverage;
use super::ending::Fault;
use super::evaluate::Reads;
use super::events::EventId;
use super::layout::{Mask, State};
use super::memo::{Memo, Shared};
use super::moves::Movement;
use super::offers::Stance;
use super::program::{InstanceId, Place, Program, Status};
use super::step::first_request;
use crate::budget::Checked;
use crate::spec::{Side, StatementId, Value};

/// Up to 64 events that share a word.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    pub word: usize,
    pub bits: u64,
}

/// One instance's offers in all the states that look the same to it.
#[derive(Default)]
pub(super) struct View {
    pub requests: SmallVec<[(Side, Value, Bits); 1]>,
    pub prevents: SmallVec<[Bits; 1]>,
    /// The events that it reacts to, each word with the position of its first reaction.
    pub concerns: SmallVec<[(Bits, usize); 1]>,
    pub reactions: Vec<Memo<Reaction>>,
    /// The reaction to any other event, if it has an `until` or an invariant to test.
    pub watch: Option<Memo<Reaction>>,
    pub fault: Option<Fault>,
    pub first_request: Option<Fault>,
    pub ends_run: bool,
}

#[derive(Default)]
pub(super) struct Reaction {
    pub flips: Mask,
    pub unusual: Option<Box<Unusual>>,
}

pub(super) enum Unusual {
    Fault(Fault),
    OddMusts(Vec<StatementId>),
}

impl Shared for View {}

impl Shared for Reaction {
    fn is_like(&self, other: &Self) -> bool {
        self.flips == other.flips && self.unusual.is_none() && other.unusual.is_none()
    }
}

impl View {
    pub fn of(program: &Program, state: &[u64], instance: InstanceId, coverage: &mut Coverage) -> (Self, Mask) {
        let reads = Reads::new(program.instances[instance].mask.clone());
        let offers = match program.offers(state, instance, Some(&reads)) {
            Ok(offers) => offers,
            Err(fault) => return (Self { fault: Some(fault), ..Self::default() }, reads.into_inner()),
        };
        coverage.note_offers(program, state, instance, &offers);
        let ends_run = program.rests(state, instance).any(|(_, sync)| sync.ends_run);
        let mut view = Self { first_request: first_request(&offers), ends_run, ..Self::default() };
        let mut requests: BTreeMap<(Side, Value), Vec<EventId>> = BTreeMap::new();
        let mut prevented = Vec::new();
        let mut violations: BTreeMap<EventId, Option<Fault>> = BTreeMap::new();
        for offer in offers.iter().checked() {
            if program.prevents(instance, offer) {
                prevented.push(offer.event);
                continue;
            }
            let violation = violations.entry(offer.event).or_default();
            match offer.stance {
                Stance::Request { priority } => {
                    requests.entry((program.side(offer.event), priority)).or_default().push(offer.event)
                }
                stance if stance.blocks() && violation.is_none() => *violation = Some(offer.violation()),
                _ => {}
            }
        }
        for ((side, priority), events) in requests {
            view.requests.extend(words_of(events).into_iter().map(|bits| (side, priority, bits)));
        }
        view.prevents = words_of(prevented).into();
        let mut first = 0;
        for concern in words_of(violations.keys().copied()) {
            view.concerns.push((concern, first));
            first += concern.bits.count_ones() as usize;
        }
        let known = |violation: Option<Fault>| {
            violation.map_or_else(Memo::default, |fault| Memo::constant(Reaction::failed(fault)))
        };
        view.reactions = violations.into_values().checked().map(known).collect();
        let has_invariant =
            program.scenario(instance).invariant.is_some() && program.status(state, instance) == Status::Active;
        if has_invariant || program.rests(state, instance).any(|(_, sync)| sync.until.is_some()) {
            view.watch = Some(Memo::default());
        }
        (view, reads.into_inner())
    }
}

impl Reaction {
    pub fn of(
        program: &Program,
        instance: InstanceId,
        event: EventId,
        before: &[u64],
        successor: &[u64],
        coverage: &mut Coverage,
    ) -> (Self, Mask) {
        let (mut after, reads) = (State::from_slice(successor), Reads::default());
        let reaction = match program.advance(instance, Some(event), before, &mut after, Some(&reads)) {
            Err((fault, movement)) => {
                coverage.note_movement(program, instance, &movement);
                Self::failed(fault)
            }
            Ok(movement) => {
                coverage.note_movement(program, instance, &movement);
                let flips =
                    program.instances[instance].mask.iter().map(|&(word, _)| (word, successor[word] ^ after[word]));
                let odd: Vec<StatementId> =
                    odd_musts(program, instance, &movement, before, &after).map(|must| must.statement).collect();
                let unusual = (!odd.is_empty()).then(|| Box::new(Unusual::OddMusts(odd)));
                Self { flips: flips.filter(|&(_, bits)| bits != 0).collect(), unusual }
            }
        };
        (reaction, reads.into_inner())
    }

    fn failed(fault: Fault) -> Self {
        Self { flips: Mask::new(), unusual: Some(Box::new(Unusual::Fault(fault))) }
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

impl Bits {
    #[inline]
    pub fn events(self) -> impl Iterator<Item = EventId> {
        let mut rest = self.bits;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| rest.trailing_zeros())?;
            rest &= rest - 1;
            Some(EventId(self.word as u32 * 64 + lowest))
        })
    }

    #[inline]
    pub fn contains(self, event: EventId) -> bool {
        self.word == event.index() / 64 && self.bits >> (event.0 % 64) & 1 == 1
    }
}

pub(super) fn words_of(events: impl IntoIterator<Item = EventId>) -> Vec<Bits> {
    let mut words: BTreeMap<usize, u64> = BTreeMap::new();
    for event in events {
        *words.entry(event.index() / 64).or_default() |= 1 << (event.0 % 64);
    }
    words.into_iter().map(|(word, bits)| Bits { word, bits }).collect()
}
