//! Instances that run several times at once, under `retrigger: Copy`.
//!
//! Such an instance has a slot for each copy, and its own fields are the first. The copies fill the slots in ascending
//! order, so that equal sets of them give equal words. To look at one, the rest of the engine is given a state in which
//! that is the only one.

use std::borrow::Cow;

use language::{Diagnostic, Expr, ExprKind, Purpose, Scenario, StatementId, StatementKind, Term, Value};

use super::ending::{Cause, Fault};
use super::events::EventId;
use super::layout::{Field, Interval, State};
use super::moves::Movement;
use super::offers::Offer;
use super::program::{InstanceId, Place, Program, Status};

/// The values of a copy's fields. The first is where its body rests.
type Held = Vec<Value>;

/// What one copy did in a step, with its position among the copies before and after.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopyMove {
    pub from: Option<usize>,
    pub to: Option<usize>,
    pub movement: Movement,
}

pub(super) type Moved = Result<Movement, (Fault, Box<Movement>)>;

impl Program {
    pub fn has_copies(&self, instance: InstanceId) -> bool {
        !self.instances[instance].slots.is_empty()
    }

    /// A state for each live copy, in which it is alone. An instance with none gives the state as it is.
    pub fn copies<'s>(&self, state: &'s [u64], instance: InstanceId) -> impl Iterator<Item = Cow<'s, [u64]>> + use<'s> {
        let alone = |held| Cow::Owned(self.holding(state, instance, &[held]).into_vec());
        let copies = Vec::from_iter(self.held(state, instance).into_iter().map(alone));
        copies.is_empty().then_some(Cow::Borrowed(state)).into_iter().chain(copies)
    }

    /// The same state but for the order of the slots, so that whatever looks at one copy looks at this.
    pub fn with_copy_first(&self, state: &[u64], instance: InstanceId, copy: usize) -> State {
        let mut held = self.held(state, instance);
        held[..=copy].rotate_right(1);
        self.holding(state, instance, &held)
    }

    /// The position of the copy that is at fault in a state, or in the step from there by an event.
    pub fn copy_at_fault(
        &self,
        state: &[u64],
        event: Option<EventId>,
        instance: InstanceId,
        fault: Fault,
    ) -> Option<usize> {
        self.copies(state, instance).position(|copy| {
            let mut after = State::from_slice(&copy);
            let is_offer = |it: &Offer| {
                it.span == fault.span
                    && it.sync_kind.blocks() == fault.cause.is_block()
                    && event.is_none_or(|event| it.event == event)
            };
            let mut moved = |event| {
                _ = self.run_effect(event, &mut after, None);
                let moved = self.advance(instance, Some(event), &copy, &mut after, None);
                moved.err().map(|(fault, _)| fault).or_else(|| self.fault_at_rest(&after, instance, None))
            };
            self.status(&copy, instance) == Status::Active
                && (self.offers(&copy, instance, None).is_ok_and(|all| all.iter().any(is_offer))
                    || event.and_then(&mut moved) == Some(fault))
        })
    }

    pub(super) fn held(&self, state: &[u64], instance: InstanceId) -> Vec<Held> {
        let live = self.instances[instance].slots.iter().take_while(|slot| slot[0].get(state) != 0);
        live.map(|slot| slot.iter().map(|field| field.get(state)).collect()).collect()
    }

    pub(super) fn holding(&self, state: &[u64], instance: InstanceId, copies: &[Held]) -> State {
        let mut state = State::from_slice(state);
        self.reset(&mut state, instance);
        for (slot, held) in self.instances[instance].slots.iter().zip(copies) {
            slot.iter().zip(held).for_each(|(field, &value)| field.set(&mut state, value));
        }
        state
    }

    /// `run` moves one copy, or with none tries the trigger. After a fault, `state` has only the copy that met it.
    pub(super) fn move_copies(
        &self,
        instance: InstanceId,
        before: &[u64],
        state: &mut [u64],
        run: impl Fn(Option<usize>, &[u64], &mut [u64]) -> Moved,
    ) -> Moved {
        let (mut all, mut moves, mut worst) = (Movement::default(), Vec::new(), None::<(Fault, State)>);
        let old = self.held(before, instance).into_iter().enumerate().map(|(at, held)| (Some(at), vec![held]));
        for (from, held) in old.chain([(None, Vec::new())]) {
            let (alone, mut after) = (self.holding(before, instance, &held), self.holding(state, instance, &held));
            let movement = run(from, &alone, &mut after).unwrap_or_else(|(fault, movement)| {
                if worst.as_ref().is_none_or(|(known, _)| fault.cause.is_violation() && !known.cause.is_violation()) {
                    worst = Some((fault, after.clone()));
                }
                *movement
            });
            let left = self.rests(&alone, instance).filter(|(place, _)| movement.left.contains(&place.statement));
            all.left_by_copies.extend(left.map(|(place, _)| place));
            all.include(&movement);
            moves.push((from, self.held(&after, instance).pop(), movement));
        }
        let mut live = Vec::from_iter(moves.iter().filter_map(|(_, held, _)| held.clone()));
        live.sort_unstable();
        live.dedup();
        let room = self.instances[instance].slots.len();
        let crowding = (live.len() > room)
            .then(|| (Cause::TooManyCopies(room).at(self.scenario(instance).span), state[..].into()));
        if let Some((fault, seen)) = worst.or(crowding) {
            state.copy_from_slice(&seen);
            return Err((fault, Box::new(all)));
        }
        state.copy_from_slice(&self.holding(state, instance, &live));
        let is_new = |place: &Place| !self.rests_at(before, *place) || all.left_by_copies.contains(place);
        all.begun_by_copies = self.rests(state, instance).map(|(place, _)| place).filter(is_new).collect();
        let copy_move = |(from, held, movement): (_, Option<Held>, _)| CopyMove {
            from,
            to: held.and_then(|it| live.binary_search(&it).ok()),
            movement,
        };
        all.copies = moves.into_iter().map(copy_move).collect();
        Ok(all)
    }

    /// A statement, as the first copy rests there.
    pub(super) fn place(&self, state: &[u64], instance: InstanceId, statement: StatementId) -> Place {
        let rank = |fields: &[Field]| {
            fields.iter().fold(0, |rank, it| rank * it.range.size() + it.get(state).abs_diff(it.range.low))
        };
        Place { instance, statement, key: self.key_fields(instance, statement).map_or(0, |it| rank(it) as u32 + 1) }
    }

    /// Those that a `must` can have.
    pub(super) fn keys(&self, place: Place) -> std::ops::RangeInclusive<u32> {
        self.key_fields(place.instance, place.statement).map_or(0..=0, |fields| 1..=key_count(fields) as u32)
    }

    fn key_fields(&self, instance: InstanceId, statement: StatementId) -> Option<&[Field]> {
        self.instances[instance].keys.iter().find(|(id, _)| *id == statement).map(|(_, fields)| &fields[..])
    }
}

pub(super) fn key_count(fields: &[Field]) -> u64 {
    Interval::combinations(&Vec::from_iter(fields.iter().map(|it| it.range)))
}

/// The variables on which it depends whether a copy leaves a `must`. Copies that agree on them leave together, so a
/// copy stays for ever just if the `must` with those values does. That fails if another branch can interfere.
pub(super) fn deciding_variables(scenario: &Scenario, must: StatementId) -> Result<Vec<usize>, Diagnostic> {
    let statements = &scenario.statements;
    let around = || (0..=must).filter(|&id| statements[id].extent.contains(&must));
    let usages = around().flat_map(|id| scenario.patterns_of(id)).filter(|it| match it.purpose {
        Purpose::Request | Purpose::Wait => it.statement == must,
        purpose => purpose == Purpose::Interrupt,
    });
    let until = if let StatementKind::Sync(sync) = &statements[must].kind { sync.until.as_ref() } else { None };
    let parts = usages.flat_map(|it| it.pattern.expressions()).chain(until).flat_map(Expr::parts);
    let mut variables =
        Vec::from_iter(parts.filter_map(|it| if let ExprKind::Variable(slot) = it.kind { Some(slot) } else { None }));
    variables.sort_unstable();
    variables.dedup();

    let branches =
        around().flat_map(|id| if let StatementKind::Parallel(all) = &statements[id].kind { &all[..] } else { &[] });
    let beside = branches.filter(|it| it.body.iter().all(|&id| !statements[id].extent.contains(&must)));
    let binds = |term: &(_, Term)| matches!(term.1, Term::Bind { variable: Some(it), .. } if variables.contains(&it));
    let interferes = |&id: &StatementId| match &statements[id].kind {
        StatementKind::Exit => true,
        StatementKind::Set(updates) => updates.iter().any(|it| variables.contains(&it.variable)),
        StatementKind::Sync(sync) => sync.cases.iter().flat_map(|it| it.patterns()).flat_map(|it| &it.terms).any(binds),
        _ => false,
    };
    match beside.flat_map(|it| &it.body).flat_map(|&id| statements[id].extent.clone()).find(interferes) {
        None => Ok(variables),
        Some(other) => {
            let message =
                "playout cannot follow a copy at this `must`: another branch can exit, or change what it waits for";
            Err(Diagnostic::at(statements[must].span, message)
                .beside(Some(statements[other].span), "this is that branch's statement"))
        }
    }
}
