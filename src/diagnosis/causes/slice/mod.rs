//! The causal slice of a failing run: from the violation backwards, what made it happen and what failed to prevent it.

mod omissions;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use checker::budget;
use checker::engine::{Attribute, Culprit, Enabledness, Evaluator, EventId, InstanceId, Kind, Offer, State, SyncKind};
use checker::explore::GroupKey;
use language::text::listed;
use language::{Span, Spec, Term, Usage};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::finding::Finding;
use crate::runs::breakdown::Breakdown;
use crate::runs::replay::Replay;
use crate::runs::why::{Sender, false_guard};
use crate::subject::Subject;

/// The awaited events that are followed up for one instance. A wait for `*` would otherwise take in everything.
const MOST_AWAITED: usize = 8;
/// Of one scenario's instances that play the same part, this many are followed up.
const MOST_ALIKE: usize = 8;
const MOST_CAUSES: usize = 2_000;
const MOST_FACTS: usize = 2;

pub struct Slice {
    /// The steps that bear on the violation, counted from 1.
    pub steps: BTreeSet<usize>,
    /// Nearest to the violation first.
    pub(crate) causes: Vec<Cause>,
    /// Whether there were too many causes to follow them all.
    pub is_cut: bool,
}

pub(crate) struct Cause {
    pub role: Role,
    pub scenario: Option<usize>,
    pub span: Span,
    pub step: Option<usize>,
    pub text: String,
    /// The cause that this one helps to explain.
    pub parent: Option<usize>,
    pub distance: usize,
    /// The constants and definitions that decided it.
    pub decided_by: Vec<Subject>,
    /// The condition that it is about.
    pub breakdown: Option<Arc<Breakdown>>,
    /// For an obstacle, the step that put it there.
    pub since: Option<usize>,
}

impl Cause {
    pub fn finding(&self) -> Finding {
        let (is_key, breakdown) = (self.role == Role::FalseCondition, self.breakdown.clone());
        Finding { text: self.text.clone(), step: self.step, span: Some(self.span), depth: 0, is_key, breakdown }
    }

    /// What it casts suspicion on, each with its place.
    pub fn subjects<'a>(&'a self, spec: &'a Spec) -> impl Iterator<Item = (Subject, Span)> + 'a {
        let named = self.decided_by.iter().filter_map(|&it| Some((it, it.place(spec)?)));
        self.scenario.map(|it| (Subject::Scenario(it), self.span)).into_iter().chain(named)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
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
    Unchanged(Attribute, usize),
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
        Self::following(replay, keys, true)
    }

    /// Without the reasons why a deadline was missed, which depend on the moment at which one looks.
    pub(crate) fn without_deadlines(replay: &Replay, keys: &[GroupKey]) -> Self {
        Self::following(replay, keys, false)
    }

    fn following(replay: &Replay, keys: &[GroupKey], follows_stalls: bool) -> Self {
        let followed = replay.following_the_copies_at_fault();
        let replay = followed.as_ref().unwrap_or(replay);
        let slice = Slice { steps: BTreeSet::new(), causes: Vec::new(), is_cut: false };
        let mut slicer = Slicer { replay, slice, asked: FxHashSet::default(), open: VecDeque::new(), parent: None };
        slicer.begin(keys, follows_stalls);
        slicer.ask_here(replay.refused.map(|event| Question::Not(event, replay.events.len())));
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
                Question::Unchanged(attribute, time) => slicer.why_unchanged(attribute, time),
            }
        }
        slicer.slice
    }
}

impl Slicer<'_> {
    fn begin(&mut self, keys: &[GroupKey], follows_stalls: bool) {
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
            let text = format!("{}{}: {}.", culprit.name(program), self.which_copy(culprit), culprit.reason(program));
            let cause = self.note(Role::Violated, culprit.instance, culprit.fault.span, Some(length), text);
            let Some(now) = replay.states.len().checked_sub(1) else { continue };
            let last = replay.last_event();
            self.ask(cause, last.into_iter().flat_map(|_| [Question::Step(length), Question::Unblocked(length)]));
            let Some(instance) = culprit.instance else { continue };
            if let Some(breakdown) = self.failed_condition(culprit, instance) {
                self.decide(cause, breakdown, false);
            }
            self.ask(cause, [Question::There(instance, now)]);
            self.ask(
                cause,
                self.stall(instance).filter(|_| follows_stalls).map(|time| Question::Still(instance, time)),
            );
            if replay.ending().is_some_and(|it| it.kind == Kind::Liveness) {
                let always_on_offer = program.events().filter(|&it| program.signature(it).spontaneous);
                self.ask(cause, always_on_offer.take(MOST_AWAITED).map(|it| Question::Not(it, now)));
            } else {
                self.ask(cause, replay.last_move(instance, now).map(Question::Unblocked));
            }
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

    fn which_copy(&self, culprit: &Culprit) -> String {
        let (replay, program) = (self.replay, &*self.replay.program);
        let told = |(instance, state): (InstanceId, &State)| {
            let (started, _) = replay.moves_back(instance, replay.states.len() - 1).find(|(_, it)| it.started)?;
            let values =
                program.variables(state, instance).into_iter().map(|(name, value)| format!(", with {name} = {value}"));
            Some(format!(", in its copy from step {started}{}", String::from_iter(values)))
        };
        let is_old = |&(it, state): &(InstanceId, &State)| {
            program.has_copies(it)
                && (!culprit.fault.cause.is_violation() && replay.last_event().is_none()
                    || program.copy_at_fault(state, replay.last_event(), it, culprit.fault).is_some())
        };
        culprit.instance.zip(replay.states.last()).filter(is_old).and_then(told).unwrap_or_default()
    }

    fn why_step(&mut self, step: usize) {
        let (replay, program) = (self.replay, &*self.replay.program);
        let (situation, event) = (&replay.situation(step - 1), replay.events[step - 1]);
        self.slice.steps.insert(step);
        let requests = situation.offers_of(event).filter(|(_, offer)| offer.sync_kind.requests());
        for (instance, request) in self.a_few_of_each(requests, |it| Some(it.0)) {
            let text = format!("{} requested it.", program.instances[instance].name);
            let cause = self.note(Role::Requested, Some(instance), request.span, Some(step), text);
            for breakdown in self.opened(instance, request.span, event, step - 1) {
                self.decide(cause, breakdown, true);
            }
            self.ask(cause, [Question::There(instance, step - 1)]);
            self.ask_values(cause, self.read_by_offers(instance, event, step - 1), step - 1);
            let is_alternative = |offer: &&Offer| offer.sync_kind.requests() && offer.statement == request.statement;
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
            if let Enabledness::Prevented(blocks) = program.enabledness(earlier, event) {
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
            let block = program.blocks(instance).find(|it| evaluator.could_ever_fit(it.pattern, event));
            let Some(block) = block else { continue };
            let is_there = program.enclosing(state, instance).any(|it| it == block.statement);
            let ability = format!("could have blocked {}", program.event_name(event));
            match false_guard(program, state, (instance, "block"), block.pattern, event).filter(|_| is_there) {
                Some(guard) => self.false_guard(&guard, &ability, step),
                None if is_there => {}
                None => {
                    let past = (&replay.events[..time], &replay.states[..]);
                    self.absent(&Sender::at(program, state, instance, block.pattern.span, past), &ability, time, None);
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
        let (verb, sync_kind): (&str, fn(SyncKind) -> bool) = match movement {
            _ if movement.started => ("started", |it| it == SyncKind::Trigger),
            _ if movement.interrupted => ("interrupted", |it| it == SyncKind::Interrupt),
            _ if movement.ended => ("ended", SyncKind::awaits),
            _ if movement.left.is_empty() && !movement.counted.is_empty() => {
                ("counted towards the deadline of", |it| it == SyncKind::Counted)
            }
            _ => ("advanced", SyncKind::awaits),
        };
        let offer = before.offers[instance].iter().find(|offer| offer.event == event && sync_kind(offer.sync_kind));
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
        let [old, new] = [step - 1, step].map(value);
        let ([name, value], event) =
            (program.attribute_text(&replay.steps[step].after, attribute), replay.events[step - 1]);
        if program.host.is_some() {
            let moved = replay.steps[step].movements.iter().map(|(instance, _)| *instance);
            let writes = |&it: &InstanceId| program.may_write(&replay.states[step - 1], it, event, attribute);
            for instance in self.a_few_of_each(moved.filter(writes), |it| Some(*it)) {
                let rest = program.rests(&replay.states[step - 1], instance).next();
                let span = rest.map_or(program.scenario(instance).span, |(place, _)| program.span_of(place));
                let text = format!("{} went on, and {name} became {value}.", program.instances[instance].name);
                let cause = self.note(Role::Assigned, Some(instance), span, Some(step), text);
                self.ask(cause, [Question::There(instance, step)]);
            }
            return;
        }
        let signature = program.signature(event);
        let span = signature.effect.iter().rfind(|it| it.attribute == attribute.1).map_or(signature.span, |it| it.span);
        let text = match program.attribute_type(attribute) {
            of if of.is_set() => format!("By its effect, {name} {}.", program.show_set_change([old, new], of)),
            _ => format!("Its effect set {name} to {value}."),
        };
        let cause = self.note(Role::Assigned, None, span, Some(step), text);
        self.ask(cause, [Question::Step(step)]);
        self.ask_values(cause, program.read_by_effect(&replay.states[step - 1], event), step - 1);
    }

    /// The invariant or `Assert` that is false, or the guard of the block that is violated.
    fn failed_condition(&self, culprit: &Culprit, instance: InstanceId) -> Option<Arc<Breakdown>> {
        let (replay, program) = (self.replay, &*self.replay.program);
        let (now, last) = (replay.states.len() - 1, replay.last_event()?);
        if culprit.fault.cause.is_block() {
            return self.opened(instance, culprit.fault.span, last, now).pop();
        }
        let (_, condition) =
            program.scenario(instance).expressions().into_iter().find(|(_, it)| it.span == culprit.fault.span)?;
        let seen = program.state_at_fault(&replay.states[now], instance, last);
        Some(Breakdown::of(program, &Evaluator::of_instance(program, &seen, instance), condition))
            .filter(|it| !it.parts.is_empty())
    }

    /// The arguments of a pattern that are worked out, and then its guard if the event gets that far.
    fn opened(&self, instance: InstanceId, span: Span, event: EventId, time: usize) -> Vec<Arc<Breakdown>> {
        let program = &*self.replay.program;
        let Some(Usage { pattern, .. }) = program.pattern_at(&self.replay.states[time], instance, span) else {
            return Vec::new();
        };
        let mut evaluator = Evaluator::of_instance(program, &self.replay.states[time], instance);
        let arguments =
            pattern.terms.iter().filter_map(|(_, term)| if let Term::Value(it) = term { Some(it) } else { None });
        let mut all: Vec<_> = arguments
            .map(|it| Breakdown::of(program, &evaluator, it))
            .filter(|it| !it.attributes().is_empty())
            .collect();
        if let Some(guard) = pattern.guard.as_ref().filter(|_| evaluator.fits(pattern, event) == Ok(true)) {
            all.push(Breakdown::of(program, &evaluator.for_guard(pattern, event), guard));
        }
        all
    }

    /// Adds to a cause the facts that decided a condition. Where it is a side issue, only those about thresholds.
    fn decide(&mut self, cause: usize, breakdown: Arc<Breakdown>, is_side_issue: bool) {
        let cause = &mut self.slice.causes[cause];
        let is_news =
            |fact: &String| fact.split('`').nth(1).is_some_and(|it| !cause.text.contains(&format!("`{it}` was")));
        let facts: Vec<String> = breakdown.facts(is_side_issue).into_iter().filter(is_news).take(MOST_FACTS).collect();
        if !facts.is_empty() {
            cause.text = format!("{} Here {}.", cause.text, listed(facts, "and"));
        }
        cause.decided_by.extend(breakdown.names());
        cause.breakdown = Some(breakdown);
    }

    /// What the instance's patterns that matched an event read.
    fn read_by_offers(&self, instance: InstanceId, event: EventId, time: usize) -> Vec<Attribute> {
        let (program, situation) = (&self.replay.program, &self.replay.situation(time));
        let spans =
            BTreeSet::from_iter(situation.offers[instance].iter().filter(|it| it.event == event).map(|it| it.span));
        let usages = spans.into_iter().filter_map(|span| program.pattern_at(&situation.state, instance, span));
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
        self.slice.causes.push(Cause {
            role,
            scenario,
            span: self.replay.program.shown_at(instance, span),
            step,
            text,
            parent: self.parent,
            distance,
            decided_by: Vec::new(),
            breakdown: None,
            since: None,
        });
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
