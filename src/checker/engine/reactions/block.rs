//! Takes each event in many states at once. The same instances react to it in all of them, so the loops are short and
//! the processor foresees their branches.

use std::hint::select_unpredictable;

use super::{EventInState, Link, Listener, Reactions, Remarks, Row, assign, nth_mut};
use crate::engine::coverage::Coverage;
use crate::engine::events::EventId;
use crate::engine::expansion::Expansion;
use crate::engine::layout::by_width;
use crate::engine::program::Program;
use crate::engine::reader_index::ones;
use crate::engine::wiring::{Number, Wiring};

/// The rows of all the states in a block should fit the fastest caches.
const ROWS: usize = 1 << 13;
const MOST_STATES: usize = 512;

/// States whose views and enabled events are known, and whose edges are still to be taken.
pub(crate) struct Block {
    instances: usize,
    states: u32,
    /// For each state, those of all its views.
    rows: Vec<Row>,
    /// The set of the instances whose row may differ from one state to another.
    pub stirred: Vec<u64>,
    /// By the event's number.
    out_edges: Vec<Vec<OutEdge>>,
}

/// An edge of the expansion, with the position of its state in the block.
#[derive(Clone, Copy)]
struct OutEdge {
    source: u32,
    edge: u32,
}

impl Block {
    pub const FEWEST_STATES: usize = 16;

    pub fn new(instances: usize) -> Self {
        Self { instances, states: 0, rows: Vec::new(), stirred: vec![0; instances.div_ceil(64)], out_edges: Vec::new() }
    }

    pub fn capacity(&self) -> usize {
        (ROWS / self.instances.max(1)).clamp(Self::FEWEST_STATES, MOST_STATES)
    }

    pub fn clear(&mut self, wiring: &Wiring) {
        self.states = 0;
        self.rows.clear();
        self.out_edges.resize_with(wiring.events.len(), Vec::new);
        self.out_edges.iter_mut().for_each(Vec::clear);
    }

    /// Adds a state with this set of enabled events, whose edges start at `edge`. Gives the edge after them.
    #[inline(always)]
    pub fn add(&mut self, rows: &[Row], enabled: impl Iterator<Item = u64>, mut edge: u32) -> u32 {
        let source = self.states;
        if source == 0 {
            self.stirred.fill(0);
        }
        self.states += 1;
        self.rows.extend_from_slice(rows);
        for (word, bits) in enabled.enumerate() {
            for number in ones(word, bits) {
                self.out_edges[number].push(OutEdge { source, edge });
                edge += 1;
            }
        }
        edge
    }

    #[inline(always)]
    fn link(&self, out_edge: OutEdge, listener: Listener) -> u32 {
        let row = self.rows[out_edge.source as usize * self.instances + listener.instance as usize];
        select_unpredictable(listener.column < row.length, row.start + listener.column, 0)
    }
}

impl Reactions {
    /// Appends the events and successors of the block's edges, whose ends the expansion has already.
    pub fn take_block(
        &mut self,
        (program, wiring): (&Program, &Wiring),
        (block, states): (&Block, &[u64]),
        expansion: &mut Expansion,
        coverage: &mut Coverage,
    ) {
        let (width, edge_count) = (program.state_width(), expansion.edge_ends.last().map_or(0, |&end| end as usize));
        expansion.events.resize(edge_count, EventId(0));
        expansion.successors.resize(edge_count * width, 0);
        let mut unusual = Vec::new();
        for (number, out_edges) in block.out_edges.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            let (event, effect) = (wiring.events[number], self.wires[number].plain_effect);
            let event_in_state = |OutEdge { source, edge }, width: usize| {
                let state = &states[source as usize * width..][..width];
                EventInState { program, state, event, number, edge: edge as usize }
            };
            let (events, successors) = (&mut expansion.events[..], &mut expansion.successors[..]);
            by_width!(width, |width| for at in out_edges.iter().map(|&it| event_in_state(it, width)) {
                let successor = nth_mut(successors, at.edge, width);
                successor.copy_from_slice(at.state);
                assign(successor, effect.unwrap_or_default());
                events[at.edge] = event;
            });
            for at in out_edges.iter().take_while(|_| effect.is_none()).map(|&it| event_in_state(it, width)) {
                let (successor, mut remarks) = Remarks::beside(expansion, at);
                self.apply_effect(at, successor, &mut remarks, coverage);
            }
            for next in 0..self.wires[number].listeners.len() {
                let listener = self.wires[number].listeners[next];
                self.all_react_as_usual(block, (number, listener), width, &mut expansion.successors, &mut unusual);
                for out_edge in unusual.drain(..) {
                    let at = event_in_state(out_edge, width);
                    let (successor, mut remarks) = Remarks::beside(expansion, at);
                    self.react(at, listener, block.link(out_edge, listener), successor, &mut remarks, coverage);
                }
            }
        }
    }

    /// Lists the out edges for which it could not.
    #[inline(never)]
    fn all_react_as_usual(
        &self,
        block: &Block,
        (number, listener): (Number, Listener),
        width: usize,
        successors: &mut [u64],
        unusual: &mut Vec<OutEdge>,
    ) {
        let out_edges = &block.out_edges[number];
        if block.stirred[listener.instance as usize / 64] >> (listener.instance % 64) & 1 == 0 {
            self.all_react_alike(block.link(out_edges[0], listener), out_edges, width, successors, unusual);
        } else if listener.live_links > 0 {
            by_width!(width, |width| for &out_edge in out_edges {
                let successor = nth_mut(successors, out_edge.edge as usize, width);
                if !self.react_as_usual(block.link(out_edge, listener), successor) {
                    unusual.push(out_edge);
                }
            });
        }
    }

    /// With the same link in all states. An invariant mostly holds, which a glance at its memo shows.
    #[inline(never)]
    fn all_react_alike(
        &self,
        link: u32,
        out_edges: &[OutEdge],
        width: usize,
        successors: &mut [u64],
        unusual: &mut Vec<OutEdge>,
    ) {
        let Link { flips, word, source } = self.links[link as usize];
        if flips != 0 {
            out_edges.iter().for_each(|it| successors[it.edge as usize * width + word as usize] ^= flips);
        }
        let Some(memo) = source.checked_sub(1).map(|source| &self.sources[source as usize]) else { return };
        unusual.extend_from_slice(out_edges);
        by_width!(width, |width| {
            let (left, mut count) = (&mut unusual[..], 0);
            for &out_edge in out_edges {
                left[count] = out_edge;
                count += usize::from(!memo.has_at_first_glance(nth_mut(successors, out_edge.edge as usize, width), 0));
            }
            unusual.truncate(count);
            unusual.retain(|it| !self.react_as_usual(link, nth_mut(successors, it.edge as usize, width)));
        });
    }
}
