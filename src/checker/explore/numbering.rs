//! Numbers the new states of a batch on all cores, just as one thread would that went through the edges in order.
//!
//! A successor that is not stored puts its ticket into that state's slot, and the earliest ticket stays there. Each
//! parcel then counts the tickets of its own that stayed, and the sums of those counts give the numbers.

use rayon::prelude::*;

use super::batch::{PROBES, Parcel};
use super::graph::StateId;
use super::store::{Store, TICKET};
use crate::engine::by_width;

/// The low bits of a ticket are a position among a parcel's unknown successors, and the next ones are the parcel.
const POSITION_BITS: u32 = 26;

/// What the other threads read of a parcel.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Showcase {
    words: Vec<u64>,
    /// For a ticket that stayed, how many of the parcel's did before it. For one that was put out, the one that stayed.
    outcomes: Vec<u32>,
}

/// A ticket that has been in a slot.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    ticket: u32,
    slot: u32,
}

pub(super) fn has_tickets_for(parcels: &[Parcel]) -> bool {
    parcels.len() <= (TICKET >> POSITION_BITS) as usize
        && parcels.iter().all(|it| it.unknown.len() >> POSITION_BITS == 0)
}

/// Gives every edge its target. The store lacks the words of the new states until it is given each parcel's.
pub(super) fn number(store: &mut Store, parcels: &mut [Parcel], showcases: &mut Vec<Showcase>) {
    store.make_room(parcels.iter().map(|parcel| parcel.unknown.len()).sum());
    showcases.resize_with(showcases.len().max(parcels.len()), Showcase::default);
    let swap_words = |parcels: &mut [Parcel], showcases: &mut [Showcase]| {
        parcels
            .iter_mut()
            .zip(showcases)
            .for_each(|(parcel, it)| std::mem::swap(&mut parcel.unknown_words, &mut it.words));
    };
    swap_words(parcels, showcases);
    let store = &*store;
    // In order, so that few tickets are put out.
    parcels.iter_mut().enumerate().par_bridge().for_each(|(own, parcel)| {
        by_width!(store.width(), |width| claim(store, parcel, own, showcases, width));
    });
    parcels.par_iter_mut().zip(&mut *showcases).for_each(|(parcel, showcase)| {
        by_width!(store.width(), |width| rank(store, parcel, showcase, width));
    });
    let first =
        |next: &mut usize, parcel: &Parcel| Some(std::mem::replace(next, *next + parcel.new_edges.len()) as StateId);
    let firsts: Vec<StateId> = parcels.iter().scan(store.len(), first).collect();
    parcels.par_iter_mut().zip(&firsts).for_each(|(parcel, &first)| {
        for (claim, state) in parcel.claims.iter().zip(first..) {
            store.settle(claim.slot as usize, parcel.unknown[read(claim.ticket).1].hash, state);
        }
        for number in &mut parcel.numbers {
            while *number >= TICKET {
                let (owner, position) = read(*number);
                let outcome = showcases[owner].outcomes[position];
                *number = if outcome >= TICKET { outcome } else { firsts[owner] + outcome };
            }
        }
        parcel.resolve_targets();
    });
    swap_words(parcels, showcases);
}

#[inline(always)]
fn read(ticket: u32) -> (usize, usize) {
    (((ticket & !TICKET) >> POSITION_BITS) as usize, ticket as usize & ((1 << POSITION_BITS) - 1))
}

/// Gives each unknown successor its number, or else a ticket that has been in its slot.
#[inline(always)]
fn claim(store: &Store, parcel: &mut Parcel, own: usize, showcases: &[Showcase], width: usize) {
    let words_of = |ticket| {
        let (owner, position) = read(ticket);
        &showcases[owner].words[position * width..][..width]
    };
    parcel.claims.clear();
    let sources = parcel.numbers.len() - parcel.unknown.len();
    let successors = parcel.unknown.chunks(PROBES).zip(showcases[own].words.chunks(PROBES * width));
    let tickets = (TICKET | (own as u32) << POSITION_BITS..).step_by(PROBES);
    for (((unknown, words), numbers), first_ticket) in
        successors.zip(parcel.numbers[sources..].chunks_mut(PROBES)).zip(tickets)
    {
        store.warm(unknown.iter().map(|it| it.hash));
        let (mut left, mut count) = ([0; PROBES], 0);
        for (at, ((unknown, state), number)) in
            unknown.iter().zip(words.chunks_exact(width)).zip(&mut *numbers).enumerate()
        {
            let is_right;
            (*number, is_right) = store.guess(state, unknown.hash);
            left[count % PROBES] = at;
            count += usize::from(!is_right);
        }
        for &at in &left[..count] {
            let ticket = first_ticket + at as u32;
            numbers[at] =
                store.claim(&words[at * width..][..width], unknown[at].hash, ticket, words_of).unwrap_or_else(|slot| {
                    parcel.claims.push(Claim { ticket, slot: slot as u32 });
                    ticket
                });
        }
    }
}

/// Keeps the claims whose tickets stayed.
#[inline(always)]
fn rank(store: &Store, parcel: &mut Parcel, showcase: &mut Showcase, width: usize) {
    parcel.new_edges.clear();
    parcel.new_words.clear();
    showcase.outcomes.resize(showcase.outcomes.len().max(parcel.unknown.len()), 0);
    parcel.claims.iter().for_each(|claim| showcase.outcomes[read(claim.ticket).1] = store.slot(claim.slot as usize));
    parcel.claims.retain(|claim| showcase.outcomes[read(claim.ticket).1] == claim.ticket);
    for (rank, claim) in (0..).zip(&parcel.claims) {
        let (_, position) = read(claim.ticket);
        showcase.outcomes[position] = rank;
        parcel.new_edges.push(parcel.unknown[position].edge);
        parcel.new_words.extend_from_slice(&showcase.words[position * width..][..width]);
    }
}
