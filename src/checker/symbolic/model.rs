//! A whole program as conditions: when each event is enabled, what it leads to, and how runs end.
//!
//! This repeats the rules of the engine's `step`.

use std::collections::BTreeMap;

use language::{Side, Timing, Value};

use super::behaviour::{Behaviour, Effects, Fact};
use super::logic::{ALWAYS, Condition, Logic, NEVER};
use super::reader::{Layout, Reader};
use super::sets::Point;
use super::table::Level;
use crate::engine::{EventId, InstanceId, Kind, Place, Program};
use crate::explore::GroupKey;

pub(super) struct Model {
    pub start: Point,
    /// Of the events that can be enabled, ascending.
    pub transitions: Vec<Transition>,
    /// Where an instance has a pattern that cannot be evaluated.
    pub broken: Vec<(InstanceId, Condition)>,
    /// Those states, and the ones after a `Finish`.
    pub halted: Condition,
    /// Where an instance requests anything.
    pub requesting: Vec<(InstanceId, Condition)>,
    pub musts: BTreeMap<Place, Must>,
}

pub(super) struct Transition {
    pub event: EventId,
    pub enabled: Condition,
    /// Holds between a state and its successor. It gives the next values of the `written` levels, which are ascending.
    pub step: Condition,
    pub written: Vec<Level>,
    /// Where it is enabled, and ends the run in this group.
    pub endings: Vec<(GroupKey, Condition)>,
    /// Where it gives a slot a value that its level lacks. The `step` leaves these out.
    pub escapes: Vec<(usize, Value, Condition)>,
}

#[derive(Default)]
pub(super) struct Must {
    pub rests: Condition,
    /// Where it requests or waits for an event.
    pub awaits: BTreeMap<EventId, Condition>,
    /// Where an event would leave it.
    pub leaves: BTreeMap<EventId, Condition>,
}

type Faults = BTreeMap<(Kind, Option<usize>), Vec<Condition>>;

/// What all the instances have to say of one event.
#[derive(Default)]
struct Bids {
    /// By priority.
    requests: BTreeMap<Value, Vec<Condition>>,
    prevented: Vec<Condition>,
    /// By kind, and then by scenario.
    faults: Faults,
    moves: Vec<(Level, Condition)>,
}

impl Model {
    pub fn of(layout: &Layout<'_>, start: &[u64]) -> Self {
        let (program, logic, effects) = (layout.parts.program, layout.logic, Effects::of(layout));
        let mut model = Self {
            start: vec![0; layout.levels.len()],
            transitions: Vec::new(),
            broken: Vec::new(),
            halted: NEVER,
            requesting: Vec::new(),
            musts: BTreeMap::new(),
        };
        for (slot, &level) in layout.parts.slots.iter().zip(layout.levels) {
            let value = program.number_of(slot.cell.read(start));
            model.start[level as usize] = slot.values.partition_point(|&it| it < value) as u32;
        }
        let (mut bids, mut halts, mut unfit) = (BTreeMap::<EventId, Bids>::new(), Vec::new(), Vec::new());
        for event in program.spontaneous_events() {
            bids.entry(event).or_default().requests.insert(0, vec![ALWAYS]);
        }
        for instance in 0..program.instances.len() {
            let behaviour = Behaviour::of(layout, &effects, instance, start);
            for (event, step) in behaviour.moves {
                bids.entry(event).or_default().moves.push((layout.levels[layout.parts.of_instance(instance)], step));
            }
            for (fact, condition) in behaviour.facts {
                halts.extend(matches!(fact, Fact::Broken | Fact::EndsRun).then_some(condition));
                if let Fact::IsUnfitForRest(is_false) = fact {
                    unfit.push((instance, is_false, condition));
                }
                model.take_in(program, &mut bids, instance, fact, condition);
            }
        }
        model.halted = logic.any(halts);
        let enabled = enabled_events(program, logic, &bids);
        if !unfit.is_empty() {
            let of_system = enabled.iter().filter(|it| program.side(*it.0) == Side::System).map(|it| *it.1);
            let is_busy = logic.any(of_system.chain(model.broken.iter().map(|it| it.1)));
            unfit.iter_mut().for_each(|(.., condition)| *condition = logic.unless(*condition, is_busy));
        }
        for (event, enabled) in enabled {
            let (enabled, bids) = (logic.unless(enabled, model.halted), bids.remove(&event).unwrap_or_default());
            if enabled != NEVER {
                let transition = Transition::of(layout, event, enabled, &effects.after[&event], bids);
                model.transitions.push(transition.ending_at_rest(layout, &unfit));
            }
        }
        model
    }

    fn take_in(
        &mut self,
        program: &Program,
        bids: &mut BTreeMap<EventId, Bids>,
        instance: InstanceId,
        fact: Fact,
        condition: Condition,
    ) {
        let (role, scenario) = (program.scenario(instance).kind, Some(program.instances[instance].scenario));
        let mut blame = |event, kind| {
            bids.entry(event).or_default().faults.entry((kind, scenario)).or_default().push(condition);
        };
        match fact {
            Fact::EndsRun | Fact::IsUnfitForRest(_) => {}
            Fact::Broken => self.broken.push((instance, condition)),
            Fact::RequestsAny => self.requesting.push((instance, condition)),
            Fact::Requests(event, priority) => {
                bids.entry(event).or_default().requests.entry(priority).or_default().push(condition);
            }
            Fact::Blocks(event) if role.is_on(program.side(event)) => {
                bids.entry(event).or_default().prevented.push(condition);
            }
            Fact::Blocks(event) | Fact::IsViolatedBy(event) => {
                blame(event, program.kind_of_violation(instance, Some(event)))
            }
            Fact::FailsAt(event) => blame(event, Kind::Error),
            Fact::RestsAtMust(at) => self.musts.entry(at).or_default().rests = condition,
            Fact::Awaits(at, event) => _ = self.musts.entry(at).or_default().awaits.insert(event, condition),
            Fact::LeavesMust(at, event) => _ = self.musts.entry(at).or_default().leaves.insert(event, condition),
        }
    }
}

/// Events, each with where it is requested at one priority and not prevented.
type Contenders = Vec<(EventId, Condition)>;

/// By requests, blocks, priorities and turns.
fn enabled_events(program: &Program, logic: &Logic, bids: &BTreeMap<EventId, Bids>) -> BTreeMap<EventId, Condition> {
    // The system's first, and on each side the highest priority first.
    let mut ranks: BTreeMap<(Side, std::cmp::Reverse<Value>), Contenders> = BTreeMap::new();
    for (&event, bids) in bids {
        let prevented = logic.any(bids.prevented.iter().copied());
        for (&priority, requests) in &bids.requests {
            let contends = logic.unless(logic.any(requests.iter().copied()), prevented);
            ranks.entry((program.side(event), std::cmp::Reverse(priority))).or_default().push((event, contends));
        }
    }
    let mut enabled: BTreeMap<EventId, Condition> = BTreeMap::new();
    let (mut outranked, mut above) = (NEVER, None::<(Side, Contenders)>);
    for ((side, _), contenders) in ranks {
        outranked = match above {
            Some((other, mut rivals)) if other == side || program.spec.timing == Timing::SystemFirst => {
                rivals.sort_by_cached_key(|&(_, condition)| logic.top(condition));
                logic.or(outranked, logic.any(rivals.into_iter().map(|(_, condition)| condition)))
            }
            _ => NEVER,
        };
        for &(event, contends) in &contenders {
            let wins = enabled.entry(event).or_default();
            *wins = logic.or(*wins, logic.unless(contends, outranked));
        }
        above = Some((side, contenders));
    }
    enabled
}

impl Transition {
    fn of(layout: &Layout<'_>, event: EventId, enabled: Condition, effect: &Reader<'_>, mut bids: Bids) -> Self {
        let (logic, mut endings) = (layout.logic, Vec::new());
        bids.faults.insert((Kind::Error, None), vec![effect.effect_fails]);
        let goes_on = add_endings(logic, &mut endings, event, enabled, &bids.faults);
        let (mut changes, mut escapes) = (bids.moves, Vec::new());
        for (&slot, cases) in &effect.assigned {
            let (level, mut options) = (layout.levels[slot], Vec::new());
            for &(value, condition) in &cases.values {
                match layout.parts.slots[slot].values.binary_search(&value) {
                    Ok(at) => options.push(logic.and(condition, logic.becomes(level, at))),
                    Err(_) => escapes.push((slot, value, logic.and(goes_on, condition))),
                }
            }
            changes.push((level, logic.any(options)));
        }
        changes.sort_by_key(|&(level, _)| level);
        let step = logic.and(goes_on, logic.all(changes.iter().map(|&(_, change)| change)));
        Self { event, enabled, step, written: changes.iter().map(|&(level, _)| level).collect(), endings, escapes }
    }

    /// `unfit` says in which states at rest an instance's invariant is false, or else cannot be evaluated.
    fn ending_at_rest(mut self, layout: &Layout<'_>, unfit: &[(InstanceId, bool, Condition)]) -> Self {
        let (program, logic, mut faults) = (layout.parts.program, layout.logic, Faults::new());
        for &(instance, is_false, condition) in unfit {
            let kind = if is_false { program.kind_of_violation(instance, Some(self.event)) } else { Kind::Error };
            let leads_there = logic.before(self.step, &self.written, condition);
            faults.entry((kind, Some(program.instances[instance].scenario))).or_default().push(leads_there);
        }
        self.step = logic.and(self.step, add_endings(logic, &mut self.endings, self.event, ALWAYS, &faults));
        self
    }
}

/// Of the faults in one step, those of the first kind count. Gives where there is none.
fn add_endings(
    logic: &Logic,
    endings: &mut Vec<(GroupKey, Condition)>,
    event: EventId,
    mut goes_on: Condition,
    faults: &Faults,
) -> Condition {
    for kind in Kind::BY_PRECEDENCE {
        let first = endings.len();
        for (&(_, scenario), faults) in faults.iter().filter(|((other, _), _)| *other == kind) {
            let ends = logic.and(goes_on, logic.any(faults.iter().copied()));
            endings.extend((ends != NEVER).then_some((GroupKey { kind, scenario, event: Some(event) }, ends)));
        }
        goes_on = logic.unless(goes_on, logic.any(endings[first..].iter().map(|&(_, ends)| ends)));
    }
    goes_on
}
