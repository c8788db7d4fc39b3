//! The causal slice of a failing run: from the violation backwards, what made it happen and what failed to prevent it.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::replay::Replay;
use super::why::{FalseGuard, Sender, Why, false_guard, values_in};
use crate::budget;
use crate::engine::{Attribute, Culprit, Evaluator, EventId, InstanceId, Offer, Stance, Standing, Status};
use crate::explore::GroupKey;
use crate::spec::{Purpose, Span};
use crate::text::listed;

/// The awaited events that are followed up for one instance. A wait for `*` would otherwise take in everything.
const MOST_AWAITED: usize = 8;
/// Of one scenario's instances that play the same part, this many are followed up.
const MOST_ALIKE: usize = 8;
const MOST_CAUSES: usize = 2_000;

pub(crate) struct Slice {
    /// The steps that bear on the violation, counted from 1.
    pub steps: BTreeSet<usize>,
    /// Nearest to the violation first.
    pub(super) causes: Vec<Cause>,
    /// Whether there were too many causes to follow them all.
    pub is_cut: bool,
}

pub(super) struct Cause {
    pub role: Role,
    pub scenario: Option<usize>,
    pub span: Span,
    pub step: Option<usize>,
    pub text: String,
    /// The cause that this one helps to explain.
    pub parent: Option<usize>,
    pub distance: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Violated,
    Requested,
    Moved,
    Assigned,
    /// It kept another event from being taken at that step.
    Narrowed,
    /// An event that was waited for, and did not come.
    Awaited,
    /// It could have sent or blocked something, and was somewhere else.
    Absent,
    FalseCondition,
    Prevented,
}

impl Role {
    /// Whether it is about what did not happen.
    pub fn is_omission(self) -> bool {
        matches!(self, Self::Awaited | Self::Absent | Self::FalseCondition | Self::Prevented)
    }
}

/// Why something is as it is. Times are numbers of events taken.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Step(usize),
    Unblocked(usize),
    There(InstanceId, usize),
    Value(Attribute, usize),
    Still(InstanceId, usize),
    Not(EventId, usize),
}

struct Slicer<'a> {
    replay: &'a Replay,
    slice: Slice,
    asked: FxHashSet<Question>,
    open: VecDeque<(Question, Option<usize>)>,
    /// The cause whose question is being answered.
    parent: Option<usize>,
}

impl Slice {
    /// A run can violate several scenarios. If any is in one of the groups, only those count.
    pub fn of(replay: &Replay, keys: &[GroupKey]) -> Self {
        let slice = Slice { steps: BTreeSet::new(), causes: Vec::new(), is_cut: false };
        let mut slicer = Slicer { replay, slice, asked: FxHashSet::default(), open: VecDeque::new(), parent: None };
        slicer.begin(keys);
        while let Some((question, parent)) = slicer.open.pop_front() {
            budget::checkpoint();
            if slicer.slice.causes.len() >= MOST_CAUSES {
                slicer.slice.is_cut = true;
                break;
            }
            slicer.parent = parent;
            match question {
                Question::Step(step) => slicer.why_step(step),
                Question::Unblocked(step) => slicer.why_unblocked(step),
                Question::There(instance, time) => slicer.why_there(instance, time),
                Question::Value(attribute, time) => slicer.why_value(attribute, time),
                Question::Still(instance, time) => slicer.why_still(instance, time),
                Question::Not(event, time) => slicer.why_not(event, time),
            }
        }
        slicer.slice
    }
}

impl Slicer<'_> {
    fn begin(&mut self, keys: &[GroupKey]) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let starved = replay.starved().into_iter().map(|must| Culprit::starved(program, must));
        let mut culprits: Vec<Culprit> = replay.ending().map_or(starved.collect(), |it| it.culprits.clone());
        let picked: FxHashSet<_> = keys.iter().map(|key| key.scenario).collect();
        let is_picked = |culprit: &Culprit| picked.contains(&culprit.scenario(program));
        if culprits.iter().any(is_picked) || replay.cycle > 0 && !keys.is_empty() {
            culprits.retain(is_picked);
        }
        let length = replay.events.len();
        for culprit in self.a_few_of_each(culprits.iter(), |it| it.instance) {
            let text = format!("{}: {}.", culprit.name(program), culprit.reason(program));
            let cause = self.note(Role::Violated, culprit.instance, culprit.fault.span, Some(length), text);
            let Some(now) = replay.states.len().checked_sub(1) else { continue };
            let last = replay.last_event();
            self.ask(cause, last.into_iter().flat_map(|_| [Question::Step(length), Question::Unblocked(length)]));
            let Some(instance) = culprit.instance else { continue };
            self.ask(cause, [Question::There(instance, now)]);
            self.ask(cause, replay.last_move(instance, now).map(Question::Unblocked));
            match last {
                Some(event) if !culprit.fault.cause.is_block() => {
                    self.ask_values(cause, program.read_by_move(&replay.states[now], instance, event), length)
                }
                _ => self.ask(cause, [Question::Still(instance, now)]),
            }
            self.ask_values(cause, last.map_or(Vec::new(), |event| self.read_by_offers(instance, event, now)), now);
        }
        // What goes round for ever is part of the violation.
        let cause = self.slice.causes.len().checked_sub(1);
        if culprits.is_empty() {
            self.open.extend((length - replay.cycle + 1..=length).map(|step| (Question::Step(step), cause)));
        }
    }

    fn why_step(&mut self, step: usize) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let (situation, event) = (&replay.situation(step - 1), replay.events[step - 1]);
        self.slice.steps.insert(step);
        let requests = situation.offers_of(event).filter(|(_, offer)| offer.stance.requests());
        for (instance, request) in self.a_few_of_each(requests, |it| Some(it.0)) {
            let text = format!("{} requested it.", program.instances[instance].name);
            let cause = self.note(Role::Requested, Some(instance), request.span, Some(step), text);
            self.ask(cause, [Question::There(instance, step - 1)]);
            self.ask_values(cause, self.read_by_offers(instance, event, step - 1), step - 1);
            let is_alternative = |offer: &&Offer| offer.stance.requests() && offer.statement == request.statement;
            for other in situation.offers[instance].iter().filter(is_alternative).take(MOST_AWAITED) {
                for (blocker, block) in
                    situation.offers_of(other.event).filter(|(it, offer)| program.prevents(*it, offer))
                {
                    let text = format!(
                        "{} blocked the alternative, {}.",
                        program.instances[blocker].name,
                        program.event_name(other.event)
                    );
                    let cause = self.note(Role::Narrowed, Some(blocker), block.span, Some(step), text);
                    self.ask(cause, [Question::There(blocker, step - 1)]);
                }
            }
        }
        for time in (0..step - 1).rev() {
            let earlier = &replay.situation(time);
            if let Standing::Prevented(blocks) = program.standing(earlier, event) {
                self.ask_here(blocks.iter().map(|(blocker, _)| Question::There(*blocker, time + 1)));
            }
            if !earlier.contenders.contains_key(&event) || replay.events[time] == event {
                break;
            }
        }
    }

    /// Who has a block for the step's event, and was not holding it.
    fn why_unblocked(&mut self, step: usize) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let Some(time) = step.checked_sub(1) else { return };
        let (state, event) = (&replay.states[time], replay.events[time]);
        for instance in (0..program.instances.len()).filter(|&it| program.scenario(it).kind.is_on(program.side(event)))
        {
            let evaluator = Evaluator::of_instance(program, state, instance);
            let mut usages = program.scenario(instance).patterns().into_iter();
            let block = usages.find(|it| it.purpose == Purpose::Block && evaluator.could_ever_fit(it.pattern, event));
            let Some(block) = block else { continue };
            let is_there = program.enclosing(state, instance).any(|it| it == block.statement);
            let ability = format!("could have blocked {}", program.event_name(event));
            match false_guard(program, state, (instance, "block"), block.pattern, event).filter(|_| is_there) {
                Some(guard) => self.false_guard(&guard, &ability, step),
                None if is_there => {}
                None => {
                    let past = (&replay.events[..time], &replay.states[..]);
                    self.absent(&Sender::at(program, state, instance, block.pattern.span, past), &ability, time, false);
                }
            }
        }
    }

    fn why_there(&mut self, instance: InstanceId, time: usize) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let Some(step) = replay.last_move(instance, time).filter(|&step| step > 0) else { return };
        if step < time {
            return self.ask_here([Question::There(instance, step)]);
        }
        let (before, event) = (&replay.situation(step - 1), replay.events[step - 1]);
        let Some((_, movement)) = replay.moves_back(instance, step).next() else { return };
        let (verb, stance): (&str, fn(Stance) -> bool) = match movement {
            _ if movement.started => ("started", |it| it == Stance::Trigger),
            _ if movement.interrupted => ("interrupted", |it| it == Stance::Interrupt),
            _ if movement.ended => ("ended", Stance::awaits),
            _ => ("advanced", Stance::awaits),
        };
        let offer = before.offers[instance].iter().find(|offer| offer.event == event && stance(offer.stance));
        let statement = program.scenario(instance).statements[movement.left.first().copied().unwrap_or(0)].span;
        let text = format!("It {verb} {}.", program.instances[instance].name);
        let cause = self.note(Role::Moved, Some(instance), offer.map_or(statement, |it| it.span), Some(step), text);
        self.ask(cause, [Question::Step(step)]);
        self.ask(cause, (!movement.started).then_some(Question::There(instance, step - 1)));
        self.ask_values(cause, self.read_by_offers(instance, event, step - 1), step - 1);
        self.ask_values(cause, program.read_by_move(&before.state, instance, event), step);
    }

    fn why_value(&mut self, attribute: Attribute, time: usize) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let value = |step: usize| program.attribute_value(&replay.steps[step].after, attribute);
        let Some(step) = (1..=time).rfind(|&step| value(step) != value(step - 1)) else { return };
        if step < time {
            return self.ask_here([Question::Value(attribute, step)]);
        }
        let ([name, value], event) =
            (program.attribute_text(&replay.steps[step].after, attribute), replay.events[step - 1]);
        let signature = program.signature(event);
        let span = signature.effect.iter().rfind(|it| it.attribute == attribute.1).map_or(signature.span, |it| it.span);
        let cause = self.note(Role::Assigned, None, span, Some(step), format!("Its effect set {name} to {value}."));
        self.ask(cause, [Question::Step(step)]);
        self.ask_values(cause, program.read_by_effect(&replay.states[step - 1], event), step - 1);
    }

    /// What would have moved an instance on.
    fn why_still(&mut self, instance: InstanceId, time: usize) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let (situation, name) = (&replay.situation(time), &program.instances[instance].name);
        for (place, sync) in program.rests(&situation.state, instance) {
            let evaluator = Evaluator::of_instance(program, &situation.state, instance);
            if let Some(until) = &sync.until {
                let values = values_text(&values_in(program, evaluator.clone(), until));
                let text = format!("{name} waits until `{}`{values}.", program.spec.source.quote(until.span));
                let cause = self.note(Role::FalseCondition, Some(instance), until.span, Some(time), text);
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
            situation.offers[instance].iter().filter(|it| it.stance.awaits() || it.stance == Stance::Interrupt);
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
            let verb = if offer.stance.requests() { "requests" } else { "waits for" };
            let text = format!("{name} {verb} {}, which does not come.", program.event_name(offer.event));
            let cause = self.note(Role::Awaited, Some(instance), offer.span, Some(time), text);
            self.ask(cause, [Question::Not(offer.event, time)]);
        }
    }

    fn why_not(&mut self, event: EventId, time: usize) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let why = Why::of(program, &replay.situation(time), event, (&replay.events[..time], &replay.states));
        let (name, declared) = (program.event_name(event), program.signature(event).span);
        match &why.standing {
            _ if replay.step_in_cycle(event).is_some() => {
                self.ask_here(replay.step_in_cycle(event).map(Question::Step))
            }
            Standing::Prevented(blocks) => {
                for &(blocker, block) in self.a_few_of_each(blocks.iter(), |it| Some(it.0)) {
                    let text = format!("{} blocks {name}.", program.instances[blocker].name);
                    let cause = self.note(Role::Prevented, Some(blocker), block.span, Some(time), text);
                    self.ask(cause, [Question::There(blocker, time), Question::Still(blocker, time)]);
                    self.ask_values(cause, self.read_by_offers(blocker, event, time), time);
                }
            }
            Standing::NotRequested => {
                let ability = format!("could request {name}");
                let guards: Vec<_> = why.false_guards.iter().filter(|guard| guard.role == "request").collect();
                guards.iter().for_each(|guard| self.false_guard(guard, &ability, time + 1));
                let guarded: FxHashSet<_> = guards.iter().map(|guard| guard.instance).collect();
                let senders = why.senders.iter().filter(|it| !guarded.contains(&it.instance));
                for sender in self.a_few_of_each(senders, |it| Some(it.instance)) {
                    self.absent(sender, &ability, time, true);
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
            Standing::Enabled => {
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

    /// An instance that is not at the pattern with which it could have done something. If that is `wanted`, so is
    /// whatever would bring it there.
    fn absent(&mut self, sender: &Sender, ability: &str, time: usize, wanted: bool) {
        let (replay, program, instance) = (self.replay, &*self.replay.program, sender.instance);
        if let Some((step, guard)) = &sender.missed {
            return self.false_guard(guard, ability, *step);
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
        if wanted {
            self.ask(cause, (sender.status == Status::Active).then_some(Question::Still(instance, time)));
            self.ask(cause, sender.triggers.iter().take(MOST_AWAITED).map(|&event| Question::Not(event, time)));
        }
    }

    /// The guard was read in the state before `step`.
    fn false_guard(&mut self, guard: &FalseGuard, ability: &str, step: usize) {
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
        self.ask_values(cause, guard.reads.clone(), step - 1);
    }

    /// What the instance's patterns that matched an event read.
    fn read_by_offers(&self, instance: InstanceId, event: EventId, time: usize) -> Vec<Attribute> {
        let (program, situation) = (&self.replay.program, &self.replay.situation(time));
        let has_matched = |span| situation.offers[instance].iter().any(|it| it.event == event && it.span == span);
        let usages = program.scenario(instance).patterns().into_iter().filter(|it| has_matched(it.pattern.span));
        usages.flat_map(|it| program.read_by_pattern(&situation.state, instance, it.pattern, event)).collect()
    }

    fn a_few_of_each<T>(
        &mut self,
        all: impl Iterator<Item = T>,
        instance: impl Fn(&T) -> Option<InstanceId>,
    ) -> Vec<T> {
        let (mut counts, mut kept) = (FxHashMap::<_, usize>::default(), Vec::new());
        for item in all {
            let count = counts.entry(instance(&item).map(|it| self.replay.program.instances[it].scenario)).or_default();
            *count += 1;
            self.slice.is_cut |= *count > MOST_ALIKE;
            kept.extend((*count <= MOST_ALIKE).then_some(item));
        }
        kept
    }

    fn note(
        &mut self,
        role: Role,
        instance: Option<InstanceId>,
        span: Span,
        step: Option<usize>,
        text: String,
    ) -> usize {
        let scenario = instance.map(|instance| self.replay.program.instances[instance].scenario);
        let distance = self.parent.map_or(0, |parent| self.slice.causes[parent].distance + 1);
        self.slice.causes.push(Cause { role, scenario, span, step, text, parent: self.parent, distance });
        self.slice.causes.len() - 1
    }

    fn ask(&mut self, cause: usize, questions: impl IntoIterator<Item = Question>) {
        self.open.extend(questions.into_iter().filter(|it| self.asked.insert(*it)).map(|it| (it, Some(cause))));
    }

    /// Passes the present question on, in other words.
    fn ask_here(&mut self, questions: impl IntoIterator<Item = Question>) {
        for question in questions.into_iter().filter(|it| self.asked.insert(*it)) {
            self.open.push_front((question, self.parent));
        }
    }

    fn ask_values(&mut self, cause: usize, attributes: Vec<Attribute>, time: usize) {
        self.ask(cause, attributes.into_iter().map(|attribute| Question::Value(attribute, time)));
    }
}

fn values_text(values: &[(String, String)]) -> String {
    let parts = values.iter().map(|(part, value)| format!("`{part}` was {value}"));
    if values.is_empty() { String::new() } else { format!(": {}", listed(parts, "and")) }
}
