//! Why an event is or is not enabled.

use language::Value;

use super::evaluate::Evaluator;
use super::events::EventId;
use super::offers::Offer;
use super::program::{InstanceId, Program};
use super::step::Situation;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Enabledness<Event = EventId, Block = (InstanceId, Offer)> {
    Enabled,
    /// A pattern cannot be evaluated in this state, so nothing is enabled.
    BrokenState,
    Finished,
    NotRequested,
    Prevented(Vec<Block>),
    Outranked {
        priority: Value,
        by: Event,
        needed: Value,
    },
    /// It is the environment's, and the system still has this event to take.
    NotItsTurn(Event),
}

impl Program {
    pub fn enabledness(&self, situation: &Situation, event: EventId) -> Enabledness {
        if situation.enabled.contains(&event) {
            return Enabledness::Enabled;
        }
        if self.is_finished(&situation.state) {
            return Enabledness::Finished;
        }
        let Some(&priority) = situation.contenders.get(&event) else {
            let is_offered =
                self.signature(event).spontaneous || situation.offers_of(event).any(|(_, it)| it.sync_kind.requests());
            let preventers = situation.offers_of(event).filter(|(instance, offer)| self.prevents(*instance, offer));
            return if is_offered { Enabledness::Prevented(preventers.collect()) } else { Enabledness::NotRequested };
        };
        let Some(&first) = situation.enabled.first() else { return Enabledness::BrokenState };
        let rivals = situation.contenders.iter().filter(|(rival, _)| self.side(**rival) == self.side(event));
        match rivals.rev().max_by_key(|(_, priority)| **priority) {
            Some((&by, &needed)) if needed > priority => Enabledness::Outranked { priority, by, needed },
            _ => Enabledness::NotItsTurn(first),
        }
    }

    /// The enabledness in words, with the guard that holds a request back, if one does.
    pub fn why_not(&self, situation: &Situation, event: EventId) -> String {
        let (enabledness, state) = (self.enabledness(situation, event), &situation.state);
        let hint = |it: InstanceId| {
            Some(format!("; {} would, but {}", self.instances[it].name, self.held_back(state, it, event)?))
        };
        let guard = (0..self.instances.len()).filter(|_| enabledness == Enabledness::NotRequested).find_map(hint);
        enabledness.describe(self) + &guard.unwrap_or_default()
    }

    /// The guard that keeps an instance from requesting the event, in words.
    pub(super) fn held_back(&self, state: &[u64], instance: InstanceId, event: EventId) -> Option<String> {
        let guard = self.copies(state, instance).find_map(|copy| {
            let mut requests = self.rests(&copy, instance).flat_map(|(_, sync)| &sync.cases).flat_map(|it| &it.request);
            requests.find_map(|it| Some(Evaluator::of_instance(self, &copy, instance).false_guard(it, event)?.0.span))
        })?;
        let line = self.line_name(self.shown_at(instance, guard));
        Some(format!("its guard `{}` is false (line {line})", self.spec.source.quote(guard)))
    }
}

impl Enabledness {
    pub fn describe(&self, program: &Program) -> String {
        let block = |&(instance, offer): &(InstanceId, Offer)| {
            let line = program.line_name(program.shown_at(instance, offer.span));
            format!("{} (line {line})", program.instances[instance].name)
        };
        self.in_words(|&event| program.event_name(event), block)
    }
}

impl<Event, Block> Enabledness<Event, Block> {
    pub(super) fn in_words(&self, event: impl Fn(&Event) -> String, block: impl Fn(&Block) -> String) -> String {
        match self {
            Enabledness::Enabled => "it is enabled".to_owned(),
            Enabledness::BrokenState => "a pattern cannot be evaluated in this state".to_owned(),
            Enabledness::Finished => "a `Finish` has ended the run".to_owned(),
            Enabledness::NotRequested => "nobody requests it".to_owned(),
            Enabledness::Prevented(blocks) => {
                format!("it is prevented by {}", Vec::from_iter(blocks.iter().map(block)).join(", "))
            }
            Enabledness::Outranked { priority, by, needed } => {
                format!("its priority, {priority}, is outranked by {} at {needed}", event(by))
            }
            Enabledness::NotItsTurn(first) => {
                format!("it is not the environment's turn: the system still has {}", event(first))
            }
        }
    }
}

impl Situation {
    /// Every instance's offers for one event.
    pub fn offers_of(&self, event: EventId) -> impl Iterator<Item = (InstanceId, Offer)> + '_ {
        let all =
            self.offers.iter().enumerate().flat_map(|(instance, offers)| offers.iter().map(move |it| (instance, *it)));
        all.filter(move |(_, offer)| offer.event == event)
    }
}
