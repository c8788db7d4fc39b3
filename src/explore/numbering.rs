//! Numbers the new states of a batch on all cores, just as one thread would that went through the edges in order.
//!
//! An edge whose successor is not stored puts its ticket into that state's slot, and the earliest ticket stays there.
//! Each parcel then counts the tickets of its own that stayed, and the sums of those counts give the numbers.

use rayon::prelude::*;

use super::batch::{PROBES, Parcel, by_width};
use super::graph::StateId;
use super::store::{Store, TICKET};

/// The low bits of a ticket are a position among a parcel's unknown successors, and the next ones are the parcel.
const POSITION_BITS: u32 = 26;

/// What the other threads read of a parcel.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Showcase {
    words: Vec<u64>,
    /// For an unknown successor whose ticket stayed, how many of the parcel's did before it.
    ranks: Vec<u32>,
}

/// An edge to a state that was not stored.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    ticket: u32,
    slot: u32,
    winner: u32,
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
    parcels.par_iter_mut().enumerate().with_max_len(1).for_each(|(own, parcel)| {
        by_width!(store.width(), |width| claim(store, parcel, own, showcases, width));
    });
    parcels.par_iter_mut().zip(&mut *showcases).for_each(|(parcel, showcase)| {
        by_width!(store.width(), |width| rank(store, parcel, showcase, width));
    });
    let first =
        |next: &mut usize, parcel: &Parcel| Some(std::mem::replace(next, *next + parcel.new_edges.len()) as StateId);
    let firsts: Vec<StateId> = parcels.iter().scan(store.len(), first).collect();
    parcels.par_iter_mut().for_each(|parcel| {
        for claim in &parcel.claims {
            let ((owner, position), (_, own)) = (read(claim.winner), read(claim.ticket));
            let ((edge, hash), state) = (parcel.unknown[own], firsts[owner] + showcases[owner].ranks[position]);
            parcel.targets[edge as usize] = state;
            if claim.winner == claim.ticket {
                store.settle(claim.slot as usize, hash, state);
            }
        }
    });
    swap_words(parcels, showcases);
}

#[inline(always)]
fn read(ticket: u32) -> (usize, usize) {
    (((ticket & !TICKET) >> POSITION_BITS) as usize, ticket as usize & ((1 << POSITION_BITS) - 1))
}

#[inline(always)]
fn claim(store: &Store, parcel: &mut Parcel, own: usize, showcases: &[Showcase], width: usize) {
    let words_of = |ticket| {
        let (owner, position) = read(ticket);
        &showcases[owner].words[position * width..][..width]
    };
    parcel.claims.clear();
    let mut ticket = TICKET | (own as u32) << POSITION_BITS;
    for (unknown, words) in parcel.unknown.chunks(PROBES).zip(showcases[own].words.chunks(PROBES * width)) {
        store.warm_with_words(unknown.iter().map(|&(_, hash)| hash));
        for (&(edge, hash), state) in unknown.iter().zip(words.chunks_exact(width)) {
            match store.claim(state, hash, ticket, words_of) {
                Ok(known) => parcel.targets[edge as usize] = known,
                Err(slot) => parcel.claims.push(Claim { ticket, slot: slot as u32, winner: ticket }),
            }
            ticket += 1;
        }
    }
}

#[inline(always)]
fn rank(store: &Store, parcel: &mut Parcel, showcase: &mut Showcase, width: usize) {
    parcel.new_edges.clear();
    parcel.new_words.clear();
    showcase.ranks.resize(showcase.ranks.len().max(parcel.unknown.len()), 0);
    parcel.claims.iter_mut().for_each(|claim| claim.winner = store.slot(claim.slot as usize));
    for claim in parcel.claims.iter().filter(|claim| claim.winner == claim.ticket) {
        let (_, position) = read(claim.ticket);
        showcase.ranks[position] = parcel.new_edges.len() as u32;
        parcel.new_edges.push(parcel.unknown[position].0);
        parcel.new_words.extend_from_slice(&showcase.words[position * width..][..width]);
    }
}
