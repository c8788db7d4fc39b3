//! What the `Stepper` can know before any step: which events can occur at all, and which can change an attribute.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use language::{Expr, ExprKind, Purpose, Side, StatementKind, Type, Value};

use super::evaluate::Evaluator;
use super::events::EventId;
use super::program::{InstanceId, Program, Status};
use crate::budget::Checked;

/// With more events than this, or more pairs of a request and an event, every event is taken to be possible.
const MOST_SIFTED: usize = 1 << 17;

/// An event's position among those that are possible. Most specs have so few that a set of them is one word.
pub(super) type Number = usize;

/// A class, one of its attributes, and the object if that is the same in every state.
type Target = (usize, usize, Option<Value>);

#[derive(Debug)]
pub(super) struct Wiring {
    /// Those that are spontaneous, or that some request could name. Ascending.
    pub events: Vec<EventId>,
    /// Sets of them, 64 to a word.
    pub system: Vec<u64>,
    pub spontaneous: Vec<u64>,
    writers: OnceLock<BTreeMap<Target, Vec<Number>>>,
}

impl Wiring {
    pub fn of(program: &Program) -> Self {
        let events = requestable(program).unwrap_or_else(|| program.events().collect());
        let set = |has: &dyn Fn(EventId) -> bool| {
            events
                .chunks(64)
                .map(|word| word.iter().rev().fold(0, |bits, &it| bits << 1 | u64::from(has(it))))
                .collect()
        };
        let system = set(&|event| program.side(event) == Side::System);
        let spontaneous = set(&|event| program.signature(event).spontaneous);
        Self { events, system, spontaneous, writers: OnceLock::new() }
    }

    pub fn number(&self, event: EventId) -> Option<Number> {
        self.events.binary_search(&event).ok()
    }

    /// The events that can change what the instance's invariant or one of its `until`s reads. There may be repeats.
    pub fn affecting(&self, program: &Program, instance: InstanceId) -> Vec<Number> {
        let (scenario, scope) = (program.scenario(instance), Evaluator::of_instance(program, &program.blank, instance));
        let untils = scenario.statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Sync(sync) => sync.until.as_ref(),
            _ => None,
        });
        let mut targets = Vec::new();
        for condition in untils.chain(&scenario.invariant) {
            // The parts of definitions come last, and have locals of their own.
            let own = condition.parts().len();
            for (at, part) in condition.deep_parts().into_iter().enumerate() {
                if let ExprKind::Attribute(object, attribute) = &part.kind {
                    targets.extend(target(Some(&scope).filter(|_| at < own), object, *attribute));
                }
            }
        }
        targets.sort_unstable();
        targets.dedup();
        let writers = self.writers.get_or_init(|| self.find_writers(program));
        let of_target = |(class, attribute, object): Target| {
            let all = writers.range((class, attribute, object)..=(class, attribute, object.or(Some(Value::MAX))));
            all.map(|(_, events)| events).chain(writers.get(&(class, attribute, None))).flatten().copied()
        };
        targets.into_iter().flat_map(of_target).collect()
    }

    fn find_writers(&self, program: &Program) -> BTreeMap<Target, Vec<Number>> {
        let mut writers: BTreeMap<Target, Vec<Number>> = BTreeMap::new();
        for (number, &event) in self.events.iter().enumerate().checked() {
            for assignment in &program.signature(event).effect {
                let scope = Evaluator::new(program, &program.blank).with_locals(&program.event_values(event));
                if let Some(target) = target(Some(&scope), &assignment.object, assignment.attribute) {
                    writers.entry(target).or_default().push(number);
                }
            }
        }
        writers
    }
}

fn target(scope: Option<&Evaluator<'_>>, object: &Expr, attribute: usize) -> Option<Target> {
    let Type::Class(class) = object.of else { return None };
    let is_bound = |scope: &&Evaluator<'_>| {
        !object.contains(&|kind| matches!(kind, ExprKind::Local(slot) if *slot >= scope.locals.len()))
    };
    Some((class, attribute, scope.filter(is_bound).and_then(|scope| scope.in_every_state(object)?.ok())))
}

fn requestable(program: &Program) -> Option<Vec<EventId>> {
    (65..=MOST_SIFTED).contains(&program.event_count()).then_some(())?;
    let mut events: Vec<EventId> = program.spontaneous_events().collect();
    for instance in 0..program.instances.len() {
        let scope = Evaluator::of_instance(program, &program.blank, instance);
        for usage in program.scenario(instance).patterns().iter().filter(|it| it.purpose == Purpose::Request) {
            scope.each_that_could_fit(usage.pattern, |event| events.push(event));
            (events.len() <= MOST_SIFTED).then_some(())?;
        }
    }
    events.sort_unstable();
    events.dedup();
    Some(events)
}

impl Program {
    /// The conditions of an instance that an event can turn by changing what they read. Nothing, if any event can.
    ///
    /// In a state that a run reaches, every invariant holds, and no `until` does at which an instance rests. Another
    /// branch may have set a variable since, though.
    pub fn watched_conditions<'a>(
        &'a self,
        state: &'a [u64],
        instance: InstanceId,
    ) -> Option<impl Iterator<Item = &'a Expr>> {
        let scenario = self.scenario(instance);
        let untils = || self.rests(state, instance).filter_map(|(_, sync)| sync.until.as_ref());
        let is_always_awake =
            scenario.thread_count > 1 && untils().any(|it| it.contains(&|kind| matches!(kind, ExprKind::Variable(_))));
        let invariant =
            scenario.invariant.as_ref().filter(|_| !scenario.at_rest && self.status(state, instance) == Status::Active);
        (!is_always_awake).then(|| untils().chain(invariant))
    }
}
