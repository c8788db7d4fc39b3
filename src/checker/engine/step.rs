//! The whole spec in one state: which events are enabled, what a step leads to, and how a run ends.

use std::collections::{BTreeMap, BTreeSet};

use language::{Side, Timing, Value};

use super::ending::{Cause, Culprit, Ending, Fault, Kind};
use super::events::EventId;
use super::host::JointStep;
use super::layout::State;
use super::moves::Movement;
use super::offers::{Offer, SyncKind};
use super::program::{InstanceId, Program};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    State(State),
    Ended(Ending),
}

/// A state with everything that is on offer in it.
#[derive(Clone, Debug)]
pub struct Situation {
    pub state: State,
    /// For each instance.
    pub offers: Vec<Vec<Offer>>,
    /// The requested and spontaneous events that are not prevented, each with its priority.
    pub contenders: BTreeMap<EventId, Value>,
    pub enabled: Vec<EventId>,
    /// Present if the run ends here, and not normally.
    pub dead_end: Option<Ending>,
}

/// A step in full, for showing what each instance did.
#[derive(Clone, Debug)]
pub struct Step {
    pub outcome: Outcome,
    /// As far as it got, if the run ended.
    pub after: State,
    pub movements: Vec<(InstanceId, Movement)>,
}

impl Program {
    pub fn start(&self) -> Step {
        match (&self.host, self.host_error()) {
            (Some(host), _) => self.conclude(None, &self.blank, host.step(self, None, &self.blank)),
            (None, Some(host_error)) => self.set_back(host_error.clone()),
            (None, None) => self.move_all(None, &self.blank, self.blank.clone(), Vec::new()),
        }
    }

    pub fn situation(&self, state: &[u64]) -> Situation {
        let mut culprits = Vec::new();
        let offers_of = |instance| {
            let blame = |fault| culprits.push(Culprit { instance: Some(instance), fault });
            self.offers(state, instance, None).map_err(blame).unwrap_or_default()
        };
        let offers: Vec<Vec<Offer>> = (0..self.instances.len()).map(offers_of).collect();
        let contenders = self.contenders(&offers);
        let is_finished = self.is_finished(state);
        let enabled = if culprits.is_empty() && !is_finished { self.winners(&contenders) } else { Vec::new() };
        let dead_end = if !culprits.is_empty() {
            self.unwaived(state, Ending { kind: Kind::Error, culprits })
        } else if enabled.is_empty() && !is_finished {
            self.dead_end(state, |instance| first_request(&offers[instance]))
        } else {
            None
        };
        Situation { state: State::from_slice(state), offers, contenders, enabled, dead_end }
    }

    pub fn step(&self, situation: &Situation, event: EventId) -> Step {
        if let Some(host) = &self.host {
            return self.conclude(Some(event), &situation.state, host.step(self, Some(event), &situation.state));
        }
        let blocked = situation.offers.iter().enumerate().filter_map(|(instance, offers)| {
            let block = offers.iter().find(|offer| offer.event == event && offer.sync_kind.blocks())?;
            Some(Culprit { instance: Some(instance), fault: block.violation() })
        });
        let mut culprits: Vec<Culprit> = blocked.collect();
        let mut after = situation.state.clone();
        if let Err(fault) = self.run_effect(event, &mut after, None) {
            culprits.push(Culprit { instance: None, fault });
            return Step { outcome: Outcome::Ended(self.judge(Some(event), culprits)), after, movements: Vec::new() };
        }
        self.move_all(Some(event), &situation.state, after, culprits)
    }

    /// Whether some instance has come to a `Finish`.
    pub fn is_finished(&self, state: &[u64]) -> bool {
        (0..self.instances.len()).any(|instance| self.rests(state, instance).any(|(_, sync)| sync.ends_run))
    }

    /// Whether this offer of the instance keeps its event from being enabled.
    pub fn prevents(&self, instance: InstanceId, offer: &Offer) -> bool {
        offer.sync_kind.blocks() && (self.host.is_some() || self.scenario(instance).kind.is_on(self.side(offer.event)))
    }

    pub fn spontaneous_events(&self) -> impl Iterator<Item = EventId> + '_ {
        let ends = self.families.iter().skip(1).map(|family| family.first).chain([self.event_count() as u32]);
        let families = self.families.iter().zip(ends).zip(&self.spec.signatures);
        families
            .filter(|(_, signature)| signature.spontaneous)
            .flat_map(|((family, end), _)| family.first..end)
            .map(EventId)
    }

    pub(super) fn contenders(&self, offers: &[Vec<Offer>]) -> BTreeMap<EventId, Value> {
        let mut contenders: BTreeMap<EventId, Value> = self.spontaneous_events().map(|event| (event, 0)).collect();
        let mut prevented = BTreeSet::new();
        for (instance, offers) in offers.iter().enumerate() {
            for offer in offers {
                if let SyncKind::Request { priority } = offer.sync_kind {
                    contenders.entry(offer.event).and_modify(|best| *best = priority.max(*best)).or_insert(priority);
                } else if self.prevents(instance, offer) {
                    prevented.insert(offer.event);
                }
            }
        }
        contenders.retain(|event, _| !prevented.contains(event));
        contenders
    }

    fn winners(&self, contenders: &BTreeMap<EventId, Value>) -> Vec<EventId> {
        let [system, environment] = [Side::System, Side::Environment].map(|side| {
            contenders.iter().filter(|(event, _)| self.side(**event) == side).map(|(_, &priority)| priority).max()
        });
        let environment = environment.filter(|_| system.is_none() || self.spec.timing == Timing::Interleaved);
        let needed = |event| if self.side(event) == Side::System { system } else { environment };
        contenders
            .iter()
            .filter(|&(&event, &priority)| needed(event) == Some(priority))
            .map(|(&event, _)| event)
            .collect()
    }

    /// How a run ends in a state where nothing is enabled.
    pub(super) fn dead_end(&self, state: &[u64], request: impl Fn(InstanceId) -> Option<Fault>) -> Option<Ending> {
        let open_must = |instance| {
            let (place, _) = self.rests(state, instance).find(|(_, sync)| sync.must)?;
            Some(Cause::MustAtDeadEnd.at(self.statement(place).span))
        };
        let blame = |kind, fault_of: &dyn Fn(InstanceId) -> Option<Fault>| {
            let guarantees = (0..self.instances.len()).filter(|&instance| self.scenario(instance).kind.is_guarantee());
            let culprits: Vec<_> =
                guarantees.filter_map(|it| Some(Culprit { instance: Some(it), fault: fault_of(it)? })).collect();
            (!culprits.is_empty()).then_some(Ending { kind, culprits })
        };
        self.unwaived(state, blame(Kind::Deadlock, &request).or_else(|| blame(Kind::Liveness, &open_must))?)
    }

    /// Moves every instance that is not among the culprits already.
    fn move_all(&self, event: Option<EventId>, before: &[u64], mut after: State, mut culprits: Vec<Culprit>) -> Step {
        let blocking: BTreeSet<InstanceId> = culprits.iter().filter_map(|culprit| culprit.instance).collect();
        let mut movements = Vec::new();
        for instance in (0..self.instances.len()).filter(|instance| !blocking.contains(instance)) {
            match self.advance(instance, event, before, &mut after, None) {
                Ok(movement) if movement.is_still() => {}
                Ok(movement) => movements.push((instance, movement)),
                Err((fault, _)) => culprits.push(Culprit { instance: Some(instance), fault }),
            }
        }
        self.conclude(event, before, JointStep { after, movements, culprits })
    }

    pub(super) fn conclude(&self, event: Option<EventId>, before: &[u64], moved: JointStep) -> Step {
        let JointStep { mut after, mut movements, culprits } = moved;
        let mut unwaived = |mut culprits: Vec<Culprit>, after: &mut State| {
            culprits.retain(|culprit| {
                let waived =
                    culprit.instance.filter(|_| self.waives(before, self.kind_of(event, culprit), culprit, event));
                if let Some(instance) = waived {
                    self.reset(after, instance);
                    let left_by_copies = Vec::from_iter(self.rests(before, instance).map(|(place, _)| place));
                    let left = left_by_copies.iter().map(|place| place.statement).collect();
                    movements.retain(|(other, _)| *other != instance);
                    movements.push((instance, Movement { left, left_by_copies, ended: true, ..Movement::default() }));
                }
                waived.is_none()
            });
            culprits
        };
        let mut culprits = unwaived(culprits, &mut after);
        if culprits.is_empty() {
            culprits = unwaived(self.culprits_at_rest(&after), &mut after);
        }
        let outcome = if culprits.is_empty() {
            Outcome::State(after.clone())
        } else {
            Outcome::Ended(self.judge(event, culprits))
        };
        Step { outcome, after, movements }
    }

    pub(super) fn kind_of(&self, event: Option<EventId>, culprit: &Culprit) -> Kind {
        let violated = culprit.instance.filter(|_| culprit.fault.cause.is_violation());
        violated.map_or(Kind::Error, |instance| self.kind_of_violation(instance, event))
    }

    pub fn kind_of_violation(&self, instance: InstanceId, event: Option<EventId>) -> Kind {
        let by_environment = event.is_some_and(|event| self.side(event) == Side::Environment);
        if by_environment && !self.scenario(instance).kind.is_guarantee() { Kind::Assumption } else { Kind::Safety }
    }

    /// Which of the things that went wrong in one step count.
    pub(super) fn judge(&self, event: Option<EventId>, mut culprits: Vec<Culprit>) -> Ending {
        let kind_of = |culprit: &Culprit| self.kind_of(event, culprit);
        let applies = |kind: &Kind| culprits.iter().any(|culprit| kind_of(culprit) == *kind);
        let kind = Kind::BY_PRECEDENCE.into_iter().find(applies).unwrap_or(Kind::Error);
        culprits.retain(|culprit| kind_of(culprit) == kind);
        culprits.sort_by_key(|culprit| culprit.instance);
        Ending { kind, culprits }
    }
}

/// What is held against an instance with these offers in a deadlock.
pub(super) fn first_request(offers: &[Offer]) -> Option<Fault> {
    offers.iter().find(|offer| offer.sync_kind.requests()).map(|offer| Cause::RequestStuck.at(offer.span))
}

impl Situation {
    /// The events for which an instance has an offer of such a kind, each once.
    pub fn events(&self, instance: InstanceId, sync_kind: impl Fn(SyncKind) -> bool) -> Vec<EventId> {
        let offers = self.offers[instance].iter().filter(|offer| sync_kind(offer.sync_kind));
        offers.map(|offer| offer.event).collect::<BTreeSet<_>>().into_iter().collect()
    }
}
