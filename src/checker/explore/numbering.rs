//! Numbers the new states of a batch on all cores, just as one thread would that went through the edges in order.
//!
//! A successor that is not stored puts its ticket into that state's slot, and the earliest ticket stays there. Each
//! chunk then counts the tickets of its own that stayed, and the sums of those counts give the numbers.

use rayon::prelude::*;

use super::batch::{Chunk, PROBES};
use super::graph::StateId;
use super::store::{Store, TICKET};
use crate::engine::by_width;

/// The low bits of a ticket are a position among a chunk's unknown successors, and the next ones are the chunk.
const POSITION_BITS: u32 = 26;

/// What the other threads read of a chunk.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct SharedChunk {
    words: Vec<u64>,
    /// For a ticket that stayed, how many of the chunk's did before it. For one that was put out, the one that stayed.
    outcomes: Vec<u32>,
}

/// A ticket that has been in a slot.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    ticket: u32,
    slot: u32,
}

pub(super) fn has_tickets_for(chunks: &[Chunk]) -> bool {
    chunks.len() <= (TICKET >> POSITION_BITS) as usize && chunks.iter().all(|it| it.unknown.len() >> POSITION_BITS == 0)
}

/// Gives every edge its target. The store lacks the words of the new states until it is given each chunk's.
pub(super) fn number(store: &mut Store, chunks: &mut [Chunk], shared_chunks: &mut Vec<SharedChunk>) {
    store.make_room(chunks.iter().map(|chunk| chunk.unknown.len()).sum());
    shared_chunks.resize_with(shared_chunks.len().max(chunks.len()), SharedChunk::default);
    let swap_words = |chunks: &mut [Chunk], shared_chunks: &mut [SharedChunk]| {
        chunks
            .iter_mut()
            .zip(shared_chunks)
            .for_each(|(chunk, it)| std::mem::swap(&mut chunk.unknown_words, &mut it.words));
    };
    swap_words(chunks, shared_chunks);
    let store = &*store;
    // In order, so that few tickets are put out.
    chunks.iter_mut().enumerate().par_bridge().for_each(|(own, chunk)| {
        by_width!(store.width(), |width| claim(store, chunk, own, shared_chunks, width));
    });
    chunks.par_iter_mut().zip(&mut *shared_chunks).for_each(|(chunk, shared_chunk)| {
        by_width!(store.width(), |width| rank(store, chunk, shared_chunk, width));
    });
    let first =
        |next: &mut usize, chunk: &Chunk| Some(std::mem::replace(next, *next + chunk.new_edges.len()) as StateId);
    let firsts: Vec<StateId> = chunks.iter().scan(store.len(), first).collect();
    chunks.par_iter_mut().zip(&firsts).for_each(|(chunk, &first)| {
        for (claim, state) in chunk.claims.iter().zip(first..) {
            store.settle(claim.slot as usize, chunk.unknown[read(claim.ticket).1].hash, state);
        }
        for number in &mut chunk.numbers {
            while *number >= TICKET {
                let (owner, position) = read(*number);
                let outcome = shared_chunks[owner].outcomes[position];
                *number = if outcome >= TICKET { outcome } else { firsts[owner] + outcome };
            }
        }
        chunk.resolve_targets();
    });
    swap_words(chunks, shared_chunks);
}

#[inline(always)]
fn read(ticket: u32) -> (usize, usize) {
    (((ticket & !TICKET) >> POSITION_BITS) as usize, ticket as usize & ((1 << POSITION_BITS) - 1))
}

/// Gives each unknown successor its number, or else a ticket that has been in its slot.
#[inline(always)]
fn claim(store: &Store, chunk: &mut Chunk, own: usize, shared_chunks: &[SharedChunk], width: usize) {
    let words_of = |ticket| {
        let (owner, position) = read(ticket);
        &shared_chunks[owner].words[position * width..][..width]
    };
    chunk.claims.clear();
    let sources = chunk.numbers.len() - chunk.unknown.len();
    let successors = chunk.unknown.chunks(PROBES).zip(shared_chunks[own].words.chunks(PROBES * width));
    let tickets = (TICKET | (own as u32) << POSITION_BITS..).step_by(PROBES);
    for (((unknown, words), numbers), first_ticket) in
        successors.zip(chunk.numbers[sources..].chunks_mut(PROBES)).zip(tickets)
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
                    chunk.claims.push(Claim { ticket, slot: slot as u32 });
                    ticket
                });
        }
    }
}

/// Keeps the claims whose tickets stayed.
#[inline(always)]
fn rank(store: &Store, chunk: &mut Chunk, shared_chunk: &mut SharedChunk, width: usize) {
    chunk.new_edges.clear();
    chunk.new_words.clear();
    shared_chunk.outcomes.resize(shared_chunk.outcomes.len().max(chunk.unknown.len()), 0);
    chunk.claims.iter().for_each(|claim| shared_chunk.outcomes[read(claim.ticket).1] = store.slot(claim.slot as usize));
    chunk.claims.retain(|claim| shared_chunk.outcomes[read(claim.ticket).1] == claim.ticket);
    for (rank, claim) in (0..).zip(&chunk.claims) {
        let (_, position) = read(claim.ticket);
        shared_chunk.outcomes[position] = rank;
        chunk.new_edges.push(chunk.unknown[position].edge);
        chunk.new_words.extend_from_slice(&shared_chunk.words[position * width..][..width]);
    }
}
