//! What the scenarios did anywhere in a search. The `Stepper` notes it as it works out each new offer and move, which
//! it does once for all the states that look alike, so this is exact and costs next to nothing.

use language::{Span, StatementId};
use rustc_hash::FxHashSet;

use super::events::EventId;
use super::moves::Movement;
use super::offers::{Offer, SyncKind};
use super::program::{InstanceId, Program};

/// Statements go with their scenario, and patterns by their place in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The events that are enabled somewhere.
    pub occurred: FxHashSet<EventId>,
    pub entered: FxHashSet<(usize, StatementId)>,
    /// The statements that an instance was at or inside in some state.
    pub occupied: FxHashSet<(usize, StatementId)>,
    pub left: FxHashSet<(usize, StatementId)>,
    /// The patterns that stood for some event in some state.
    pub offered: FxHashSet<Span>,
    /// Each request's pattern, with an event that it asked for.
    pub requested: FxHashSet<(Span, EventId)>,
    /// The requests with a priority above that of spontaneous events.
    pub urgent: FxHashSet<Span>,
    /// The blocks that prevented a request of their own statement.
    pub self_blocking: FxHashSet<Span>,
    /// The blocks of an event that was also an interrupt.
    pub over_interrupt: FxHashSet<Span>,
    pub ignored_triggers: FxHashSet<Span>,
}

impl Coverage {
    pub fn of_start(program: &Program) -> Self {
        let (mut coverage, mut state) = (Self::default(), program.blank.clone());
        if program.host.is_some() {
            program.start().movements.iter().for_each(|(instance, it)| coverage.note_movement(program, *instance, it));
        }
        for instance in 0..program.instances.len() {
            let moved = program.advance(instance, None, &program.blank, &mut state, None);
            coverage.note_movement(program, instance, &moved.unwrap_or_else(|(_, movement)| *movement));
        }
        coverage
    }

    pub fn merge(&mut self, other: Self) {
        self.occurred.extend(other.occurred);
        self.entered.extend(other.entered);
        self.occupied.extend(other.occupied);
        self.left.extend(other.left);
        self.offered.extend(other.offered);
        self.requested.extend(other.requested);
        self.urgent.extend(other.urgent);
        self.self_blocking.extend(other.self_blocking);
        self.over_interrupt.extend(other.over_interrupt);
        self.ignored_triggers.extend(other.ignored_triggers);
    }

    pub(super) fn note_offers(&mut self, program: &Program, state: &[u64], instance: InstanceId, offers: &[Offer]) {
        let scenario = program.instances[instance].scenario;
        self.occupied.extend(program.enclosing(state, instance).map(|statement| (scenario, statement)));
        let (mut requests, mut interrupts) = (FxHashSet::default(), FxHashSet::default());
        for offer in offers.iter().filter(|offer| offer.sync_kind != SyncKind::OutOfOrder) {
            self.offered.insert(offer.span);
            if let SyncKind::Request { priority } = offer.sync_kind {
                self.requested.insert((offer.span, offer.event));
                self.urgent.extend((priority > 0).then_some(offer.span));
                requests.insert((offer.statement, offer.event));
            }
            interrupts.extend((offer.sync_kind == SyncKind::Interrupt).then_some(offer.event));
        }
        for block in offers.iter().filter(|offer| offer.sync_kind == SyncKind::Block) {
            self.self_blocking.extend(requests.contains(&(block.statement, block.event)).then_some(block.span));
            self.over_interrupt.extend(interrupts.contains(&block.event).then_some(block.span));
        }
    }

    pub(super) fn note_movement(&mut self, program: &Program, instance: InstanceId, movement: &Movement) {
        let scenario = program.instances[instance].scenario;
        self.entered.extend(movement.entered.iter().map(|&statement| (scenario, statement)));
        self.left.extend(movement.left.iter().map(|&statement| (scenario, statement)));
        self.ignored_triggers.extend(movement.ignored);
    }
}
