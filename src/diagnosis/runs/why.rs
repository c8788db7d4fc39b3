//! Everything that bears on one event in one state.

use std::sync::Arc;

use checker::engine::{
    Attribute, Enabledness, Evaluator, EventId, InstanceId, Offer, Program, Reading, Situation, State, Status,
};
use language::{Expr, ExprKind, Pattern, Purpose, Span, StatementKind, Usage};

use super::breakdown::Breakdown;

/// How far back to look for a trigger that just failed to fire.
const LOOK_BACK: usize = 2_000;

pub struct Why {
    pub enabledness: Enabledness,
    /// Each with its guard, if it has one.
    pub offers: Vec<(InstanceId, Offer, Option<Arc<Breakdown>>)>,
    /// The present requests, waits and triggers that would match but for their guard.
    pub false_guards: Vec<FalseGuard>,
    /// The instances that do not request it now, but have a statement that could.
    pub senders: Vec<Sender>,
    /// The scenarios with such a statement that are wholly or partly switched off.
    pub switched_off: Vec<usize>,
}

pub struct FalseGuard {
    pub instance: InstanceId,
    pub role: &'static str,
    pub span: Span,
    /// What the guard reads, each with its value.
    pub values: Vec<(String, String)>,
    pub reads: Vec<Attribute>,
    pub breakdown: Arc<Breakdown>,
}

pub struct Sender {
    pub instance: InstanceId,
    pub span: Span,
    pub status: Status,
    /// The events that could start it, if it is dormant.
    pub triggers: Vec<EventId>,
    /// The last step, counted from 1, whose event would have started it but for the guard.
    pub missed: Option<(usize, FalseGuard)>,
}

impl Why {
    /// `past` is the run so far, as its events and the state before each.
    pub fn of(program: &Program, situation: &Situation, event: EventId, past: (&[EventId], &[State])) -> Self {
        let (state, instances) = (&situation.state, 0..program.instances.len());
        let with_guard = |(instance, offer): (InstanceId, Offer)| {
            let copy = program.copies(state, instance).nth(offer.copy as usize);
            let state = copy.as_deref().unwrap_or(state);
            let usage = program.pattern_at(state, instance, offer.span);
            let guard = usage.and_then(|Usage { pattern, purpose, .. }| {
                let evaluator = Evaluator::of_instance(program, state, instance);
                let mut evaluator = if purpose == Purpose::Trigger { evaluator.for_trigger() } else { evaluator };
                let guard = pattern.guard.as_ref().filter(|_| evaluator.fits(pattern, event) == Ok(true))?;
                Some(Breakdown::of(program, &evaluator.for_guard(pattern, event), guard))
            });
            (instance, offer, guard)
        };
        let offers: Vec<_> = situation.offers_of(event).map(with_guard).collect();
        let mut false_guards = Vec::new();
        for instance in instances.clone() {
            for copy in program.copies(state, instance) {
                for case in program.rests(&copy, instance).flat_map(|(_, sync)| &sync.cases) {
                    for (role, patterns) in [("request", &case.request), ("wait", &case.wait_for)] {
                        false_guards.extend(
                            patterns.iter().filter_map(|it| false_guard(program, &copy, (instance, role), it, event)),
                        );
                    }
                }
            }
            false_guards.extend(false_trigger(program, state, instance, event));
        }
        let is_silent = |&instance: &InstanceId| {
            !situation.offers[instance].iter().any(|it| it.event == event && it.sync_kind.requests())
        };
        let senders = instances
            .filter(is_silent)
            .filter_map(|instance| Sender::of(program, state, instance, event, past))
            .collect();
        let could_request = |&scenario: &usize| {
            program.roster[scenario].iter().any(|switch| !switch.on)
                && requests(program, scenario).any(|pattern| pattern.signatures.contains(&program.signature_of(event)))
        };
        let switched_off = (0..program.spec.scenarios.len()).filter(could_request).collect();
        Self { enabledness: program.enabledness(situation, event), offers, false_guards, senders, switched_off }
    }
}

impl Sender {
    fn of(
        program: &Program,
        state: &[u64],
        instance: InstanceId,
        event: EventId,
        (events, states): (&[EventId], &[State]),
    ) -> Option<Self> {
        let evaluator = Evaluator::of_instance(program, state, instance);
        let request = requests(program, program.instances[instance].scenario)
            .find(|pattern| evaluator.could_ever_fit(pattern, event))?;
        Some(Self::at(program, state, instance, request.span, (events, states)))
    }

    /// How an instance stands that has yet to come to the pattern at `span`.
    pub(crate) fn at(
        program: &Program,
        state: &[u64],
        instance: InstanceId,
        span: Span,
        (events, states): (&[EventId], &[State]),
    ) -> Self {
        let evaluator = Evaluator::of_instance(program, state, instance);
        let mut sender =
            Self { instance, span, status: program.status(state, instance), triggers: Vec::new(), missed: None };
        if sender.status == Status::Dormant {
            for pattern in program.scenario(instance).trigger.iter().flatten() {
                // A trigger that cannot be evaluated is reported as the state's error.
                let _ = evaluator
                    .clone()
                    .for_trigger()
                    .each_match(pattern, Reading::Unguarded, |event| sender.triggers.push(event));
            }
            let steps = events.iter().zip(states).enumerate().rev().take(LOOK_BACK);
            let mut since_active =
                steps.take_while(|(_, (_, state))| program.status(state, instance) == Status::Dormant);
            sender.missed = since_active
                .find_map(|(at, (&event, state))| Some((at + 1, false_trigger(program, state, instance, event)?)));
        }
        sender
    }
}

fn requests(program: &Program, scenario: usize) -> impl Iterator<Item = &Pattern> {
    let cases = program.spec.scenarios[scenario].statements.iter().flat_map(|statement| match &statement.kind {
        StatementKind::Sync(sync) => &sync.cases[..],
        _ => &[],
    });
    cases.flat_map(|case| &case.request)
}

fn false_trigger(program: &Program, state: &[u64], instance: InstanceId, event: EventId) -> Option<FalseGuard> {
    let mut patterns = program.scenario(instance).trigger.iter().flatten();
    patterns.find_map(|pattern| false_guard(program, state, (instance, "trigger"), pattern, event))
}

pub(crate) fn false_guard(
    program: &Program,
    state: &[u64],
    (instance, role): (InstanceId, &'static str),
    pattern: &Pattern,
    event: EventId,
) -> Option<FalseGuard> {
    let evaluator = Evaluator::of_instance(program, state, instance);
    let evaluator = if role == "trigger" { evaluator.for_trigger() } else { evaluator };
    let (guard, evaluator) = evaluator.false_guard(pattern, event)?;
    Some(FalseGuard {
        instance,
        role,
        span: guard.span,
        breakdown: Breakdown::of(program, &evaluator, guard),
        values: values_in(program, evaluator, guard),
        reads: program.read_by_pattern(state, instance, pattern, event),
    })
}

/// The parts that a condition reads, each with its value. One that has no parts gives none.
pub(crate) fn values_in(program: &Program, mut evaluator: Evaluator<'_>, condition: &Expr) -> Vec<(String, String)> {
    let (mut values, mut open) = (Vec::new(), vec![condition]);
    while let Some(expr) = open.pop() {
        use ExprKind::*;
        if matches!(expr.kind, Literal(_) | Object(..) | Unary(..) | Binary(..) | If(_)) {
            open.extend(expr.operands().iter().rev());
        } else if let Some(value) = evaluator.value(expr).ok().filter(|_| expr.span != condition.span) {
            let entry = (program.spec.source.quote(expr.span), program.show(value, expr.of));
            values.extend((!values.contains(&entry)).then_some(entry));
        }
    }
    values
}
