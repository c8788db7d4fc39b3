//! The states that runs reach, how many they are, and those in which runs end badly.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use language::Value;
use language::text::grouped;
use num_bigint::BigUint;

use super::images::Steps;
use super::logic::{Condition, Logic};
use super::meter::{Meter, refuse};
use super::model::Model;
use super::order;
use super::parts::{Parts, Widenings};
use super::reader::Layout;
use super::relations::{MOST_VALUES, Relation};
use super::sets::{Sets, States};
use crate::engine::{InstanceId, Kind, Program};
use crate::explore::GroupKey;

pub(super) struct Space {
    pub program: Arc<Program>,
    pub logic: Logic,
    pub sets: Sets,
    pub model: Model,
    /// One for each of the model's transitions.
    pub relations: Vec<Relation>,
    pub reachable: States,
}

/// Some of the model's transitions, or a part of each.
pub(super) struct Moves {
    /// Each one's position in the model, and its relation forward and backward.
    pub all: Vec<(usize, Relation, Relation)>,
    pub forward: Steps,
    pub backward: Steps,
}

impl Space {
    /// Begins again each time that an attribute with a wide range turns out to need more of its values.
    pub fn of(program: &Arc<Program>, start: &[u64], meter: &Rc<Meter>) -> Self {
        let mut widenings = Widenings::new();
        loop {
            let parts = Parts::of(program, &widenings, meter);
            let (levels, logic) = (order::levels(&parts, start, meter), Logic::new(meter.clone(), parts.count()));
            let model = Model::of(&Layout::new(&parts, &levels, &logic), start);
            let mut sets = Sets::new(meter.clone(), program.thresholds.first_sweep_at);
            let relations: Vec<Relation> =
                model.transitions.iter().map(|it| sets.relations.of(&logic, it.step, &it.written)).collect();
            let joined = sets.relations.joined(&logic, relations.iter().copied());
            let (first, steps) = (sets.only(&model.start), sets.steps(joined));
            let reachable = sets.closure(&first, &steps, None);
            let mut space = Self { program: program.clone(), logic, sets, model, relations, reachable };
            let missing = space.missing_values();
            if missing.is_empty() {
                return space;
            }
            for (slot, values) in missing {
                if parts.slots[slot].values.len() + values.len() > MOST_VALUES {
                    refuse(format!("{}, which takes over {} values", parts.slot_name(slot), grouped(MOST_VALUES)));
                }
                parts.widen(&mut widenings, slot, &values);
            }
        }
    }

    pub fn moves(&mut self, relations: impl IntoIterator<Item = (usize, Relation)>) -> Moves {
        let both_ways = |(at, relation)| (at, relation, self.sets.relations.reverse(relation));
        let all: Vec<_> = relations.into_iter().map(both_ways).collect();
        let forward = self.sets.relations.joined(&self.logic, all.iter().map(|it| it.1));
        let backward = self.sets.relations.joined(&self.logic, all.iter().map(|it| it.2));
        Moves { forward: self.sets.steps(forward), backward: self.sets.steps(backward), all }
    }

    pub fn satisfying(&mut self, states: &States, condition: Condition) -> States {
        let test = self.sets.relations.of(&self.logic, condition, &[]);
        self.sets.image(states, test, None)
    }

    /// The conditions are not joined, since that can take far more room than the states do.
    pub fn satisfying_any(&mut self, states: &States, conditions: impl IntoIterator<Item = Condition>) -> States {
        let tests: Vec<_> = conditions.into_iter().map(|it| self.sets.relations.of(&self.logic, it, &[])).collect();
        let tests = self.sets.steps(tests);
        self.sets.successors(states, &tests, None)
    }

    pub fn transition_count(&mut self) -> BigUint {
        let tests = self.model.transitions.iter().map(|it| self.sets.relations.of(&self.logic, it.enabled, &[]));
        let tests: Vec<Relation> = tests.collect();
        self.sets.count_passes(&self.reachable, &tests)
    }

    /// For each group of runs that end, the states in which they do, or from which their last event starts.
    pub fn last_states(&mut self) -> BTreeMap<GroupKey, States> {
        let (program, reachable) = (self.program.clone(), self.reachable.clone());
        let mut groups = BTreeMap::new();
        for (key, ends) in Vec::from_iter(self.model.transitions.iter().flat_map(|it| it.endings.iter().copied())) {
            groups.insert(key, self.satisfying(&reachable, ends));
        }
        self.blame(&reachable, Kind::Error, self.model.broken.clone(), &mut groups);

        let going = self.model.transitions.iter().map(|it| it.enabled).chain([self.model.halted]);
        let going = self.satisfying_any(&reachable, Vec::from_iter(going));
        let stuck = self.sets.difference(&reachable, &going);
        let is_guarantee = |(instance, _): &(InstanceId, Condition)| program.scenario(*instance).kind.is_guarantee();
        let requesting = self.model.requesting.iter().copied().filter(is_guarantee).collect();
        let quiet = self.blame(&stuck, Kind::Deadlock, requesting, &mut groups);
        let owing = self.model.musts.iter().map(|(place, must)| (place.instance, must.rests)).filter(is_guarantee);
        self.blame(&quiet, Kind::Liveness, owing.collect(), &mut groups);
        groups.retain(|_, states| !states.is_empty());
        groups
    }

    /// Files the states under the scenario of each instance whose condition holds there, and returns the others.
    fn blame(
        &mut self,
        states: &States,
        kind: Kind,
        culprits: Vec<(InstanceId, Condition)>,
        groups: &mut BTreeMap<GroupKey, States>,
    ) -> States {
        let (program, mut blameless) = (self.program.clone(), states.clone());
        let scenario = |(instance, _): &(InstanceId, Condition)| Some(program.instances[*instance].scenario);
        for alike in culprits.chunk_by(|a, b| scenario(a) == scenario(b)) {
            let blamed = self.satisfying_any(states, alike.iter().map(|&(_, condition)| condition));
            blameless = self.sets.difference(&blameless, &blamed);
            groups.insert(GroupKey { kind, scenario: scenario(&alike[0]), event: None }, blamed);
        }
        blameless
    }

    /// By slot, those that some step from a state that was reached would give it.
    fn missing_values(&mut self) -> BTreeMap<usize, Vec<Value>> {
        let (reachable, mut missing) = (self.reachable.clone(), BTreeMap::<usize, Vec<Value>>::new());
        for (slot, value, escapes) in Vec::from_iter(self.model.transitions.iter().flat_map(|it| it.escapes.clone())) {
            if !self.satisfying(&reachable, escapes).is_empty() {
                missing.entry(slot).or_default().push(value);
            }
        }
        for values in missing.values_mut() {
            values.sort_unstable();
            values.dedup();
        }
        missing
    }
}
