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

/// What all the instances have to say of one event.
#[derive(Default)]
struct Voices {
    /// By priority.
    requests: BTreeMap<Value, Vec<Condition>>,
    prevented: Vec<Condition>,
    /// By kind, and then by scenario.
    faults: BTreeMap<(Kind, Option<usize>), Vec<Condition>>,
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
        let (mut bids, mut halts) = (BTreeMap::<EventId, Voices>::new(), Vec::new());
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
                model.take_in(program, &mut bids, instance, fact, condition);
            }
        }
        model.halted = logic.any(halts);
        for (event, enabled) in enabled_events(program, logic, &bids) {
            let (enabled, bids) = (logic.unless(enabled, model.halted), bids.remove(&event).unwrap_or_default());
            if enabled != NEVER {
                model.transitions.push(Transition::of(layout, event, enabled, &effects.after[&event], bids));
            }
        }
        model
    }

    fn take_in(
        &mut self,
        program: &Program,
        bids: &mut BTreeMap<EventId, Voices>,
        instance: InstanceId,
        fact: Fact,
        condition: Condition,
    ) {
        let (role, scenario) = (program.scenario(instance).kind, Some(program.instances[instance].scenario));
        let place = |statement| Place { instance, statement };
        let mut blame = |event, kind| {
            bids.entry(event).or_default().faults.entry((kind, scenario)).or_default().push(condition);
        };
        match fact {
            Fact::EndsRun => {}
            Fact::Broken => self.broken.push((instance, condition)),
            Fact::RequestsAny => self.requesting.push((instance, condition)),
            Fact::Requests(event, priority) => {
                bids.entry(event).or_default().requests.entry(priority).or_default().push(condition);
            }
            Fact::Blocks(event) if role.is_on(program.side(event)) => {
                bids.entry(event).or_default().prevented.push(condition);
            }
            Fact::Blocks(event) | Fact::IsViolatedBy(event) => {
                let is_excused = program.side(event) == Side::Environment && !role.is_guarantee();
                blame(event, if is_excused { Kind::Assumption } else { Kind::Safety });
            }
            Fact::FailsAt(event) => blame(event, Kind::Error),
            Fact::RestsAtMust(at) => self.musts.entry(place(at)).or_default().rests = condition,
            Fact::Awaits(at, event) => _ = self.musts.entry(place(at)).or_default().awaits.insert(event, condition),
            Fact::LeavesMust(at, event) => _ = self.musts.entry(place(at)).or_default().leaves.insert(event, condition),
        }
    }
}

/// Events, each with where it is requested at one priority and not prevented.
type Contenders = Vec<(EventId, Condition)>;

/// By requests, blocks, priorities and turns.
fn enabled_events(program: &Program, logic: &Logic, bids: &BTreeMap<EventId, Voices>) -> BTreeMap<EventId, Condition> {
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
    fn of(layout: &Layout<'_>, event: EventId, enabled: Condition, effect: &Reader<'_>, mut bids: Voices) -> Self {
        let (logic, mut goes_on) = (layout.logic, enabled);
        let mut endings = Vec::new();
        bids.faults.insert((Kind::Error, None), vec![effect.effect_fails]);
        for kind in [Kind::Assumption, Kind::Safety, Kind::Error] {
            let first = endings.len();
            for (&(_, scenario), faults) in bids.faults.iter().filter(|((other, _), _)| *other == kind) {
                let ends = logic.and(goes_on, logic.any(faults.iter().copied()));
                endings.extend((ends != NEVER).then_some((GroupKey { kind, scenario, event: Some(event) }, ends)));
            }
            goes_on = logic.unless(goes_on, logic.any(endings[first..].iter().map(|&(_, ends)| ends)));
        }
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
}
