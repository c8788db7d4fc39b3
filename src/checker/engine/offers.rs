//! What one instance requests, waits for and blocks in a state.

use language::{Pattern, Span, StatementId, StatementKind, Value};
use rustc_hash::FxHashSet;

use super::ending::{Cause, Fault};
use super::evaluate::{Evaluator, Reads};
use super::events::EventId;
use super::matching::Reading;
use super::program::{InstanceId, Place, Program};
use crate::budget;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Offer {
    pub event: EventId,
    pub sync_kind: SyncKind,
    pub statement: StatementId,
    /// Of the pattern that matched.
    pub span: Span,
    /// The position of the copy that makes it.
    pub copy: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SyncKind {
    Request {
        priority: Value,
    },
    Wait,
    Block,
    /// Blocked by `strict`.
    OutOfOrder,
    /// Uses up one of a deadline.
    Counted,
    Interrupt,
    Trigger,
}

impl SyncKind {
    pub fn requests(self) -> bool {
        matches!(self, Self::Request { .. })
    }

    pub fn waits(self) -> bool {
        self == Self::Wait
    }

    pub fn awaits(self) -> bool {
        self.requests() || self.waits()
    }

    /// Whether `strict` lets its event pass.
    pub(super) fn is_in_order(self) -> bool {
        self.awaits() || self == Self::Interrupt
    }

    pub fn blocks(self) -> bool {
        matches!(self, Self::Block | Self::OutOfOrder)
    }
}

impl Offer {
    /// What is held against an instance if the event that it blocks occurs.
    pub(super) fn violation(&self) -> Fault {
        if self.sync_kind == SyncKind::Block { Cause::Blocked } else { Cause::OutOfOrder }.at(self.span)
    }
}

impl Program {
    /// An event is listed once for each pattern that matches it.
    pub(super) fn offers(
        &self,
        state: &[u64],
        instance: InstanceId,
        reads: Option<&Reads>,
    ) -> Result<Vec<Offer>, Fault> {
        self.offers_but(state, instance, reads, &[])
    }

    /// Without what is out of order in some strict statements.
    pub(super) fn offers_but(
        &self,
        state: &[u64],
        instance: InstanceId,
        reads: Option<&Reads>,
        left_out: &[StatementId],
    ) -> Result<Vec<Offer>, Fault> {
        budget::checkpoint();
        if let Some(host) = &self.host {
            return Ok(host.offers(self, state, instance));
        }
        let mut offers = Vec::new();
        for (copy, state) in (0..).zip(self.copies(state, instance)) {
            offers.append(&mut self.offers_of_copy(&state, (instance, copy), reads, left_out)?);
        }
        Ok(offers)
    }

    fn offers_of_copy(
        &self,
        state: &[u64],
        (instance, copy): (InstanceId, u32),
        reads: Option<&Reads>,
        left_out: &[StatementId],
    ) -> Result<Vec<Offer>, Fault> {
        let scenario = self.scenario(instance);
        let evaluator = Evaluator::of_instance(self, state, instance).noting(reads);
        let trigger = scenario.trigger.as_deref().filter(|_| copy == 0).unwrap_or_default();
        let mut list = OfferList {
            offers: Vec::new(),
            evaluator: evaluator.clone().for_trigger(),
            spared: FxHashSet::default(),
            copy,
        };
        list.add(trigger, SyncKind::Trigger, 0)?;
        list.evaluator = evaluator;

        for (Place { statement, .. }, sync) in self.rests(state, instance) {
            let first = list.offers.len();
            for case in &sync.cases {
                let priority = case.priority.as_ref().map_or(Ok(0), |priority| list.evaluator.value(priority))?;
                list.add(&case.request, SyncKind::Request { priority }, statement)?;
                list.add(&case.wait_for, SyncKind::Wait, statement)?;
            }
            list.add(&sync.block, SyncKind::Block, statement)?;
            if let Some(deadline) = &sync.deadline {
                let is_due = self.deadline_left(state, Place::at(instance, statement)) == Some(0);
                list.spared =
                    list.offers[first..].iter().filter(|it| it.sync_kind.awaits()).map(|it| it.event).collect();
                list.add(&deadline.of, if is_due { SyncKind::Block } else { SyncKind::Counted }, statement)?;
                list.spared.clear();
            }
        }

        let withins = || {
            self.enclosing(state, instance).filter_map(|id| match &scenario.statements[id].kind {
                StatementKind::Within(within) => Some((id, within)),
                _ => None,
            })
        };
        for (id, within) in withins() {
            list.add(&within.interrupt, SyncKind::Interrupt, id)?;
        }
        for (id, within) in withins().filter(|(_, within)| !within.block.is_empty()) {
            list.spare(SyncKind::awaits);
            list.add(&within.block, SyncKind::Block, id)?;
        }
        for (id, _) in withins().filter(|(id, within)| within.strict && !left_out.contains(id)) {
            list.spare(SyncKind::is_in_order);
            list.add_out_of_order(&self.outline(instance).out_of_order[&id], id);
        }
        Ok(list.offers)
    }
}

impl Program {
    /// Whether a statement at which its instance rests has an `until`, or requests or waits for one of the events.
    pub fn could_leave(&self, state: &[u64], place: Place, mut events: impl Iterator<Item = EventId>) -> bool {
        let Some((_, sync)) = self.sync(place) else { return false };
        // Copies that rest there with one key wait for the same events.
        let Some(state) = self.copies(state, place.instance).find(|it| self.rests_at(it, place)) else { return false };
        let mut evaluator = Evaluator::of_instance(self, &state, place.instance);
        let patterns = || sync.cases.iter().flat_map(|case| case.patterns());
        sync.until.is_some()
            || events.any(|event| patterns().any(|it| matches!(evaluator.matches(it, event), Ok(Some(_)))))
    }
}

struct OfferList<'a> {
    offers: Vec<Offer>,
    evaluator: Evaluator<'a>,
    /// Events that are not added, because the instance expects them.
    spared: FxHashSet<EventId>,
    copy: u32,
}

impl OfferList<'_> {
    fn add(&mut self, patterns: &[Pattern], sync_kind: SyncKind, statement: StatementId) -> Result<(), Fault> {
        patterns.iter().try_for_each(|pattern| self.add_matches(pattern, Reading::Exact, sync_kind, statement))
    }

    fn add_out_of_order(&mut self, patterns: &[Pattern], statement: StatementId) {
        for pattern in patterns {
            // Here a pattern that cannot be evaluated matches nothing.
            let _ = self.add_matches(pattern, Reading::Loose, SyncKind::OutOfOrder, statement);
        }
    }

    fn add_matches(
        &mut self,
        pattern: &Pattern,
        reading: Reading,
        sync_kind: SyncKind,
        statement: StatementId,
    ) -> Result<(), Fault> {
        self.evaluator.each_match(pattern, reading, |event| {
            if !self.spared.contains(&event) {
                self.offers.push(Offer { event, sync_kind, statement, span: pattern.span, copy: self.copy });
            }
        })
    }

    fn spare(&mut self, expected: impl Fn(SyncKind) -> bool) {
        self.spared = self.offers.iter().filter(|offer| expected(offer.sync_kind)).map(|offer| offer.event).collect();
    }
}
