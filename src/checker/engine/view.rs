//! What the `Stepper` remembers of an instance's offers: sets of events, as bits.

use std::collections::BTreeMap;

use language::{Side, Value};
use smallvec::SmallVec;

use super::ending::Fault;
use super::offers::{Offer, SyncKind};
use super::program::{InstanceId, Program};
use super::reactions::Row;
use super::step::first_request;
use super::wiring::{Number, Wiring};
use crate::budget::Checked;

/// With at most so many words of events and so many instances, all views are simply laid over one another.
pub(super) const MOST_PLAIN_WORDS: usize = 4;
pub(super) const MOST_PLAIN_INSTANCES: usize = 512;

/// Up to 64 events that share a word.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    pub word: usize,
    pub bits: u64,
}

/// For one word of events: those that are requested at priority 0, and those that are prevented.
pub(super) type Bid = [u64; 2];

/// One instance's offers, in all the states in which it rests alike and has the same.
#[derive(Default)]
#[repr(C)] // What every step needs comes first, and so shares a cache line.
pub(super) struct View {
    pub row: Row,
    /// Whether it has more to say than its `bid` does.
    pub is_special: bool,
    pub ends_run: bool,
    pub bid: [Bid; MOST_PLAIN_WORDS],
    pub requests: SmallVec<[(Side, Value, Bits); 1]>,
    pub prevents: SmallVec<[Bits; 1]>,
    pub fault: Option<Fault>,
    pub first_request: Option<Fault>,
}

impl View {
    pub fn failed(fault: Fault) -> Self {
        Self { fault: Some(fault), is_special: true, ..Self::default() }
    }

    /// It has no row yet. It comes with the events that it reacts to, each with the violation if it blocks that.
    pub fn of(
        program: &Program,
        wiring: &Wiring,
        state: &[u64],
        instance: InstanceId,
        (offers, out_of_order): (&[Offer], Vec<Bits>),
        plain_words: usize,
    ) -> (Self, BTreeMap<Number, Option<Fault>>) {
        let ends_run = program.rests(state, instance).any(|(_, sync)| sync.ends_run);
        let mut view = Self { first_request: first_request(offers), ends_run, is_special: ends_run, ..Self::default() };
        let mut requests: BTreeMap<(Side, Value), Vec<Number>> = BTreeMap::new();
        let (mut prevented, mut concerns) = (Vec::new(), BTreeMap::<Number, Option<Fault>>::new());
        for (offer, number) in offers.iter().checked().filter_map(|it| Some((it, wiring.number(it.event)?))) {
            if program.prevents(instance, offer) {
                prevented.push(number);
                continue;
            }
            let violation = concerns.entry(number).or_default();
            match offer.sync_kind {
                SyncKind::Request { priority } => {
                    requests.entry((program.side(offer.event), priority)).or_default().push(number)
                }
                sync_kind if sync_kind.blocks() && violation.is_none() => *violation = Some(offer.violation()),
                _ => {}
            }
        }
        for ((side, priority), events) in requests {
            view.requests.extend(words_of(events).map(|bits| (side, priority, bits)));
        }
        view.prevents = words_of(prevented).chain(out_of_order).collect();
        let requests = view.requests.iter().map(|&(_, priority, bits)| (0, priority == 0, bits));
        for (half, is_plain, Bits { word, bits }) in requests.chain(view.prevents.iter().map(|&it| (1, true, it))) {
            match view.bid[..plain_words].get_mut(word).filter(|_| is_plain) {
                Some(bid) => bid[half] |= bits,
                None => view.is_special = true,
            }
        }
        (view, concerns)
    }
}

pub(super) fn words_of(events: Vec<Number>) -> impl Iterator<Item = Bits> {
    let mut words: BTreeMap<usize, u64> = BTreeMap::new();
    for event in events {
        *words.entry(event / 64).or_default() |= 1 << (event % 64);
    }
    words.into_iter().map(|(word, bits)| Bits { word, bits })
}
