//! All that one instance does, as conditions. The values of its level are the ways in which it can rest: its
//! statements, variables and counters together.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use language::Value;
use language::text::grouped;
use rustc_hash::FxBuildHasher;

use super::logic::{ALWAYS, Condition, Logic, NEVER};
use super::meter::refuse;
use super::moves::{Mover, Outcome};
use super::offers::{Matcher, Offers};
use super::reader::{Layout, Reader};
use super::relations::MOST_VALUES;
use super::table::Level;
use crate::engine::{EventId, InstanceId, Place, Program, State, Status};

/// The readers before and after each event that is possible.
pub(super) struct Effects<'p> {
    pub before: Reader<'p>,
    pub after: BTreeMap<EventId, Reader<'p>>,
    /// For each level, the events that can change it.
    writers: Vec<Vec<EventId>>,
}

impl<'p> Effects<'p> {
    pub fn of(layout: &'p Layout<'p>) -> Self {
        let after: BTreeMap<_, _> = layout.parts.possible_events().map(|it| (it, Reader::after(layout, it))).collect();
        let mut writers = vec![Vec::new(); layout.levels.len()];
        for (&event, reader) in &after {
            layout.logic.charge(2);
            reader.assigned.keys().for_each(|&slot| writers[layout.levels[slot] as usize].push(event));
        }
        Self { before: Reader::new(layout), after, writers }
    }
}

/// Something that can be said of an instance in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fact {
    /// One of its patterns cannot be evaluated.
    Broken,
    EndsRun,
    /// Its invariant for states at rest is false, or with `false` cannot be evaluated.
    IsUnfitForRest(bool),
    RequestsAny,
    /// With this priority.
    Requests(EventId, Value),
    Blocks(EventId),
    RestsAtMust(Place),
    /// This `must` requests or waits for the event.
    Awaits(Place, EventId),
    /// What the event would do to it, other than by being blocked.
    IsViolatedBy(EventId),
    FailsAt(EventId),
    LeavesMust(Place, EventId),
}

pub(super) struct Behaviour {
    /// Those that are not listed never hold.
    pub facts: BTreeMap<Fact, Condition>,
    /// For each event that can change its level: the next value, where it neither blocks nor goes wrong.
    pub moves: BTreeMap<EventId, Condition>,
}

impl Behaviour {
    /// It rests at the start in the way that has the number 0.
    pub fn of(layout: &Layout<'_>, effects: &Effects<'_>, instance: InstanceId, start: &[u64]) -> Self {
        let (program, logic) = (layout.parts.program, layout.logic);
        let mut matcher = Matcher::new(layout, &effects.before, instance);
        let mover = Mover::new(layout, &effects.before, instance);
        let mut rests = Rests { program, instance, found: IndexSet::default() };
        rests.number_of(start);
        let (mut notes, mut from) = (Notes::default(), 0);
        while let Some(state) = rests.state(from) {
            logic.charge(8 + state.len() / 8);
            let offers = matcher.offers(&state);
            notes.add_offers(program, from, &offers);
            let scenario = program.scenario(instance);
            for invariant in scenario
                .invariant
                .iter()
                .filter(|_| scenario.at_rest && program.status(&state, instance) == Status::Active)
            {
                for known in program.copies(&state, instance).map(|copy| mover.value_before(invariant, &copy)) {
                    notes.add(Fact::IsUnfitForRest(true), from, known.0.when(0));
                    notes.add(Fact::IsUnfitForRest(false), from, known.0.fails);
                }
            }
            for event in affecting_events(program, effects, &mover, instance, &state, &offers) {
                for (outcome, condition) in mover.outcomes(&state, &offers, event, &effects.after[&event]) {
                    match outcome {
                        Outcome::Violated => notes.add(Fact::IsViolatedBy(event), from, condition),
                        Outcome::Error => notes.add(Fact::FailsAt(event), from, condition),
                        Outcome::Moved(after, movement) => {
                            let musts = program.rests(&state, instance).filter(|(_, sync)| sync.must);
                            for must in musts.map(|(place, _)| place).filter(|it| movement.leaves(*it)) {
                                notes.add(Fact::LeavesMust(must, event), from, condition);
                            }
                            let to = rests.number_of(&after);
                            if to != from {
                                notes.moves.entry(event).or_default().push((from, to, condition));
                            }
                        }
                    }
                }
            }
            from += 1;
        }
        let level = layout.levels[layout.parts.of_instance(instance)];
        logic.set_size(level, from);
        notes.into_behaviour(logic, level)
    }
}

/// The events that can move an instance, or go wrong in it.
fn affecting_events(
    program: &Program,
    effects: &Effects<'_>,
    mover: &Mover<'_>,
    instance: InstanceId,
    state: &[u64],
    offers: &Offers,
) -> BTreeSet<EventId> {
    let mut read = Vec::new();
    for copy in program.copies(state, instance) {
        let Some(watched) = program.watched_conditions(&copy, instance) else {
            return effects.after.keys().copied().collect();
        };
        read.extend(watched.flat_map(|condition| mover.levels_read(condition, &copy)));
    }
    let heeded = offers.heeded.values().flat_map(|matches| matches.events.0.keys());
    read.into_iter().flat_map(|level| &effects.writers[level as usize]).chain(heeded).copied().collect()
}

/// The ways in which an instance rests, by its bits of a state.
struct Rests<'p> {
    program: &'p Program,
    instance: InstanceId,
    found: IndexSet<State, FxBuildHasher>,
}

impl Rests<'_> {
    fn number_of(&mut self, state: &[u64]) -> usize {
        let instance = &self.program.instances[self.instance];
        let number = self.found.insert_full(instance.mask.iter().map(|&(word, bits)| state[word] & bits).collect()).0;
        if number >= MOST_VALUES {
            let most = grouped(MOST_VALUES);
            refuse(format!("{}, whose statements and variables combine in over {most} ways", instance.name));
        }
        number
    }

    fn state(&self, number: usize) -> Option<State> {
        let (own, mut state) = (self.found.get_index(number)?, self.program.blank.clone());
        for (&(word, bits), value) in self.program.instances[self.instance].mask.iter().zip(own) {
            state[word] = state[word] & !bits | value;
        }
        Some(state)
    }
}

/// By the number of each way to rest. No condition can be put on the level until it is known how many there are.
#[derive(Default)]
struct Notes {
    facts: BTreeMap<Fact, Vec<(usize, Condition)>>,
    moves: BTreeMap<EventId, Vec<(usize, usize, Condition)>>,
}

impl Notes {
    fn add(&mut self, fact: Fact, rest: usize, condition: Condition) {
        if condition != NEVER {
            self.facts.entry(fact).or_default().push((rest, condition));
        }
    }

    fn add_offers(&mut self, program: &Program, rest: usize, offers: &Offers) {
        self.add(Fact::Broken, rest, offers.broken);
        for &(event, priority, condition) in &offers.requests {
            self.add(Fact::Requests(event, priority), rest, condition);
            self.add(Fact::RequestsAny, rest, condition);
        }
        offers.blocks.0.iter().for_each(|(&event, &condition)| self.add(Fact::Blocks(event), rest, condition));
        for ((place, sync), awaited) in
            offers.awaited.iter().filter_map(|(it, awaited)| Some((program.sync(*it)?, awaited)))
        {
            if sync.ends_run {
                self.add(Fact::EndsRun, rest, ALWAYS);
            }
            if sync.must {
                self.add(Fact::RestsAtMust(place), rest, ALWAYS);
                awaited.0.iter().for_each(|(&event, &it)| self.add(Fact::Awaits(place, event), rest, it));
            }
        }
    }

    fn into_behaviour(self, logic: &Logic, level: Level) -> Behaviour {
        let there = |rest, condition| logic.and(logic.is(level, rest), condition);
        let fact = |(fact, notes): (Fact, Vec<_>)| (fact, logic.any(notes.into_iter().map(|(at, it)| there(at, it))));
        let stays = logic.stays(level);
        let step = |(event, moves): (EventId, Vec<(usize, usize, Condition)>)| {
            let starts: Vec<Condition> = moves.iter().map(|&(from, _, condition)| there(from, condition)).collect();
            let ends = moves.iter().zip(&starts).map(|(it, &start)| logic.and(start, logic.becomes(level, it.1)));
            (event, logic.or(logic.any(ends), logic.unless(stays, logic.any(starts.iter().copied()))))
        };
        Behaviour {
            facts: self.facts.into_iter().map(fact).collect(),
            moves: self.moves.into_iter().map(step).collect(),
        }
    }
}
