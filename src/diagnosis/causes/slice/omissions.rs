//! The half of a slice that follows what did not happen.

use std::sync::Arc;

use checker::engine::{Attribute, Enabledness, Evaluator, EventId, InstanceId, Offer, Status, SyncKind};
use language::text::listed;
use language::{Side, Span, Type};
use rustc_hash::FxHashSet;

use super::{MOST_AWAITED, Question, Role, Slicer};
use crate::runs::breakdown::Breakdown;
use crate::runs::why::{FalseGuard, Sender, Why, values_in};

/// Of the events that could change one attribute.
const MOST_WRITERS: usize = 3;

impl Slicer<'_> {
    /// What would have moved an instance on.
    pub(crate) fn why_still(&mut self, instance: InstanceId, time: usize) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let (situation, name) = (&replay.situation(time), &program.instances[instance].name);
        for (place, sync) in program.rests(&situation.state, instance) {
            let evaluator = Evaluator::of_instance(program, &situation.state, instance);
            if let Some(until) = &sync.until {
                let values = values_text(&values_in(program, evaluator.clone(), until));
                let text = format!("{name} waits until `{}`{values}.", program.spec.source.quote(until.span));
                let cause = self.note(Role::FalseCondition, Some(instance), until.span, Some(time), text);
                self.hold_up(cause, Breakdown::of(program, &evaluator, until), time);
                self.ask_values(cause, program.read_by_condition(&situation.state, instance, until), time);
            }
            let is_offered = |span: Span| situation.offers[instance].iter().any(|offer| offer.span == span);
            for pattern in sync.cases.iter().flat_map(|case| case.patterns()).filter(|it| !is_offered(it.span)) {
                let text = format!("For {name}, `{}` matches no event now.", program.spec.source.quote(pattern.span));
                self.note(Role::FalseCondition, Some(place.instance), pattern.span, Some(time), text);
            }
        }
        let mut seen = FxHashSet::default();
        let awaited =
            situation.offers[instance].iter().filter(|it| it.sync_kind.awaits() || it.sync_kind == SyncKind::Interrupt);
        for offer in awaited.filter(|offer| seen.insert(offer.event)).take(MOST_AWAITED) {
            if self.asked.contains(&Question::Not(offer.event, time)) || replay.events.get(time) == Some(&offer.event) {
                continue;
            }
            if let Some(step) = replay.step_in_cycle(offer.event) {
                let text =
                    format!("{name} meets {} in every round, and gets no further.", program.event_name(offer.event));
                let cause = self.note(Role::Prevented, Some(instance), offer.span, Some(step), text);
                self.ask(cause, [Question::Step(step), Question::There(instance, step)]);
                continue;
            }
            let verb = if offer.sync_kind.requests() { "requests" } else { "waits for" };
            let text = format!("{name} {verb} {}, which does not come.", program.event_name(offer.event));
            let cause = self.note(Role::Awaited, Some(instance), offer.span, Some(time), text);
            self.ask(cause, [Question::Not(offer.event, time)]);
        }
    }

    pub(crate) fn why_not(&mut self, event: EventId, time: usize) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let why = Why::of(program, &replay.situation(time), event, (&replay.events[..time], &replay.states));
        let (name, declared) = (program.event_name(event), program.signature(event).span);
        match &why.enabledness {
            _ if replay.step_in_cycle(event).is_some() => {
                self.ask_here(replay.step_in_cycle(event).map(Question::Step))
            }
            Enabledness::Prevented(blocks) => {
                for &(blocker, block) in self.a_few_of_each(blocks.iter(), |it| Some(it.0)) {
                    let text = format!("{} blocks {name}.", program.instances[blocker].name);
                    let cause = self.note(Role::Prevented, Some(blocker), block.span, Some(time), text);
                    self.slice.causes[cause].since = self.standing_since(blocker, block, time);
                    for breakdown in self.opened(blocker, block.span, event, time) {
                        self.hold_up(cause, breakdown, time);
                    }
                    self.ask(cause, [Question::There(blocker, time), Question::Still(blocker, time)]);
                    self.ask_values(cause, self.read_by_offers(blocker, event, time), time);
                }
            }
            Enabledness::NotRequested => {
                let ability = format!("could request {name}");
                let guards: Vec<_> = why.false_guards.iter().filter(|guard| guard.role == "request").collect();
                guards.iter().for_each(|guard| self.false_guard(guard, &ability, time + 1));
                let guarded: FxHashSet<_> = guards.iter().map(|guard| guard.instance).collect();
                let senders = why.senders.iter().filter(|it| !guarded.contains(&it.instance));
                for sender in self.a_few_of_each(senders, |it| Some(it.instance)) {
                    self.absent(sender, &ability, time, Some(event));
                }
                for scenario in why.switched_off.iter().map(|&it| (it, &program.spec.scenarios[it])) {
                    let text = format!("{} {ability}, but is switched off.", scenario.1.name);
                    let cause = self.note(Role::Absent, None, scenario.1.span, None, text);
                    self.slice.causes[cause].scenario = Some(scenario.0);
                }
                if why.senders.is_empty() && why.switched_off.is_empty() {
                    self.note(Role::Absent, None, declared, None, format!("No scenario ever requests {name}."));
                }
            }
            Enabledness::Enabled => {
                _ = self.note(
                    Role::Absent,
                    None,
                    declared,
                    Some(time),
                    format!("{name} is enabled, but another event is chosen."),
                )
            }
            other => {
                _ = self.note(
                    Role::Absent,
                    None,
                    declared,
                    Some(time),
                    format!("{name} is on offer, but {}.", other.describe(program)),
                )
            }
        }
    }

    /// An instance that is not at the pattern with which it could have done something. If an event of it is `wanted`, so is
    /// whatever would bring it there.
    pub(crate) fn absent(&mut self, sender: &Sender, ability: &str, time: usize, wanted: Option<EventId>) {
        let (replay, program, instance) = (self.replay, &*self.replay.program, sender.instance);
        if let Some((step, guard)) = &sender.missed {
            return self.false_guard(guard, ability, *step);
        }
        let state = &replay.states[time];
        let mut present =
            program.rests(state, instance).flat_map(|(it, _)| program.scenario(instance).patterns_of(it.statement));
        if let Some(event) = wanted.filter(|_| present.any(|it| it.pattern.span == sender.span)) {
            let (name, pattern) = (&program.instances[instance].name, program.spec.source.quote(sender.span));
            let text = format!("{name} {ability}, but `{pattern}` names another event or none.");
            let cause = self.note(Role::FalseCondition, Some(instance), sender.span, Some(time), text);
            for breakdown in self.opened(instance, sender.span, event, time) {
                self.hold_up(cause, breakdown, time);
            }
            return;
        }
        let last = replay.last_move(instance, time);
        let triggers = || listed(program.event_names(&sender.triggers), "or");
        let whereabouts = match (sender.status, last) {
            (Status::Active, _) => format!("rests at {}", program.whereabouts(&replay.states[time], instance)),
            (Status::Finished, _) => "has finished".to_owned(),
            (Status::Dormant, Some(step)) => format!("ended at {}", replay.name_of_step(step)),
            (Status::Dormant, None) if sender.triggers.is_empty() => "has a trigger that matches no event".to_owned(),
            (Status::Dormant, None) => format!("has not been started by {}", triggers()),
        };
        let text = format!("{} {ability}, but {whereabouts}.", program.instances[instance].name);
        let cause = self.note(Role::Absent, Some(instance), sender.span, last, text);
        self.ask(cause, [Question::There(instance, time)]);
        if wanted.is_some() {
            self.ask(cause, (sender.status == Status::Active).then_some(Question::Still(instance, time)));
            self.ask(cause, sender.triggers.iter().take(MOST_AWAITED).map(|&event| Question::Not(event, time)));
        }
    }

    /// The guard was read in the state before `step`.
    pub(crate) fn false_guard(&mut self, guard: &FalseGuard, ability: &str, step: usize) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let (name, condition) = (&program.instances[guard.instance].name, program.spec.source.quote(guard.span));
        let is_trigger = guard.role == "trigger";
        let occasion =
            if is_trigger { format!("at {} its trigger's", replay.name_of_step(step)) } else { "its".to_owned() };
        let text =
            format!("{name} {ability}, but {occasion} guard `{condition}` was false{}.", values_text(&guard.values));
        let cause = self.note(
            Role::FalseCondition,
            Some(guard.instance),
            guard.span,
            Some(step - usize::from(!is_trigger)),
            text,
        );
        self.ask(cause, is_trigger.then_some(Question::Step(step)));
        match guard.role {
            "request" => self.hold_up(cause, guard.breakdown.clone(), step - 1),
            _ => self.decide(cause, guard.breakdown.clone(), true),
        }
        self.ask_values(cause, guard.reads.clone(), step - 1);
    }

    /// The events that could give an attribute another value: those that are asked for, or else the first few.
    pub(crate) fn why_unchanged(&mut self, attribute: Attribute, time: usize) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let (situation, class) = (replay.situation(time), Type::Class(program.objects[attribute.0].class));
        let may_write = |&event: &EventId| {
            program.signature(event).effect.iter().any(|it| (it.object.of, it.attribute) == (class, attribute.1))
        };
        let changes = |&event: &EventId| program.would_change(&situation.state, event, attribute);
        let (asked, others): (Vec<EventId>, Vec<EventId>) = program
            .events()
            .filter(may_write)
            .filter(changes)
            .partition(|&it| situation.offers_of(it).any(|(_, offer)| offer.sync_kind.requests()));
        let writers = if asked.is_empty() { others } else { asked };
        self.ask_here(writers.into_iter().take(MOST_WRITERS).map(|event| Question::Not(event, time)));
    }

    /// A condition that stands in the way, and so does whatever keeps it as it is.
    fn hold_up(&mut self, cause: usize, breakdown: Arc<Breakdown>, time: usize) {
        self.ask(cause, breakdown.attributes().into_iter().map(|it| Question::Unchanged(it, time)));
        self.decide(cause, breakdown, false);
    }

    /// The step since which an instance has held a block, unless it has always.
    fn standing_since(&self, blocker: InstanceId, block: Offer, time: usize) -> Option<usize> {
        let mut moves = self.replay.moves_back(blocker, time);
        moves
            .find(|(_, movement)| movement.entered.contains(&block.statement))
            .map(|(step, _)| step)
            .filter(|&step| step > 0)
    }

    /// For an instance that fails by counting some event while it waits for another: the time at which the system has
    /// stood still for longest.
    pub(crate) fn stall(&self, instance: InstanceId) -> Option<usize> {
        let (replay, program) = (self.replay, &*self.replay.program);
        let (last, now) =
            (replay.last_event().filter(|&it| program.side(it) == Side::Environment)?, replay.states.len() - 1);
        let has_other_hopes = replay.situation(now).offers[instance]
            .iter()
            .any(|it| it.sync_kind == SyncKind::Interrupt || it.sync_kind.awaits() && it.event != last);
        let mut moves = replay.moves_back(instance, now);
        let since = moves.find(|(_, movement)| movement.started).map(|(step, _)| step).filter(|_| has_other_hopes)?;
        let (mut longest, mut length) = ((0, now), 0);
        for time in since..=now {
            length = if replay.events[time] == last { length + 1 } else { 0 };
            longest = longest.max((length, time));
        }
        Some(longest.1)
    }
}

fn values_text(values: &[(String, String)]) -> String {
    let parts = values.iter().map(|(part, value)| format!("`{part}` was {value}"));
    if values.is_empty() { String::new() } else { format!(": {}", listed(parts, "and")) }
}
