//! Counts the states and finds the groups with decision diagrams, which hold sets of states without listing them.
//!
//! `parts` and `order` give each part of a state a level. `reader`, `offers`, `moves`, `behaviour` and `model` turn the
//! program into conditions on the levels. `space`, `routes` and `cycles` search. The rest are the diagrams.

mod behaviour;
mod cases;
mod counting;
mod cycles;
mod effects;
mod images;
mod logic;
mod members;
mod meter;
mod model;
mod moves;
mod offers;
mod order;
mod parts;
mod reader;
mod relations;
mod routes;
mod sets;
mod space;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use language::text::counted;

pub use meter::Halt;

use crate::budget;
use crate::engine::{EventId, Outcome, Place, Program};
use crate::explore::{GroupKey, Totals, Vacuity, cycle_queries};
use cycles::CycleQuery;
use meter::{Meter, refuse};
use routes::Rings;
use sets::Point;
use space::{Moves, Space};

/// Once a group has an endless example, this many more steps of work may go into one that begins nearer.
const WORK_FOR_A_NEARER_CYCLE: u64 = 2_000_000;
/// The operations on diagrams recurse once for each level. In bytes, and enough for a build without optimisation.
const STACK_FOR_A_LEVEL: usize = 4 << 10;
const STACK_BESIDES: usize = 16 << 20;

/// A run into a group.
#[derive(Clone, Debug)]
pub struct Example {
    pub events: Vec<EventId>,
    /// Continues an endless example, and returns to where it began.
    pub cycle: Vec<EventId>,
    pub is_shortest: bool,
}

/// Every state that runs reach, and what has been found among them so far.
pub struct Reached {
    pub totals: Totals,
    pub examples: BTreeMap<GroupKey, Example>,
    /// Known once all groups are.
    pub vacuity: Option<Vacuity>,
    meter: Rc<Meter>,
    /// Absent if the run ends before the first state.
    search: Option<Search>,
}

struct Search {
    space: Space,
    moves: Moves,
    rings: Rings,
    /// The groups of endless runs that are still to be looked for, each with its cycle queries.
    open: Vec<(GroupKey, Vec<Option<Place>>)>,
    has_endings: bool,
}

impl Reached {
    /// Finds and counts the states, in at most this many steps of work.
    pub fn of(program: &Arc<Program>, steps: u64) -> Result<Self, Halt> {
        let meter = Rc::new(Meter::default());
        work(program, &meter, steps, || {
            if program.host.is_some() {
                refuse("a JavaScript program".to_owned());
            } else if !program.config.accepted.is_empty() {
                refuse("violations that are marked as acceptable".to_owned());
            }
            let (mut totals, mut examples, mut search) = (Totals::default(), BTreeMap::new(), None);
            match program.start().outcome {
                Outcome::Ended(ending) => {
                    let empty = Example { events: Vec::new(), cycle: Vec::new(), is_shortest: true };
                    examples.extend(GroupKey::all_of(program, &ending, None).map(|key| (key, empty.clone())));
                }
                Outcome::State(start) => {
                    budget::announce("Finding the states with decision diagrams");
                    let mut space = Space::of(program, &start, &meter);
                    totals =
                        Totals { states: space.sets.count(&space.reachable), transitions: space.transition_count() };
                    search = Some(Search::new(space));
                }
            }
            Self { totals, examples, vacuity: None, meter: meter.clone(), search }
        })
    }

    /// Finds every group, in at most this many more steps. What it has found stays if it is stopped, and it can go on.
    pub fn find_groups(&mut self, steps: u64) -> Result<(), Halt> {
        let Some(search) = &mut self.search else { return Ok(()) };
        budget::announce(format!("Looking for defects in {}", counted(&self.totals.states, "state")));
        work(&search.space.program.clone(), &self.meter, steps, || {
            if !search.has_endings {
                search.find_endings(&mut self.examples);
                search.has_endings = true;
            }
            while let Some((key, cycle_queries)) = search.open.last().cloned() {
                search.find_cycle(key, &cycle_queries, &mut self.examples);
                search.open.pop();
            }
            if self.examples.keys().all(|key| !key.kind.is_defect()) {
                self.vacuity = search.vacuity(&self.totals, !self.examples.is_empty());
            }
        })
    }
}

fn work<T>(program: &Program, meter: &Meter, steps: u64, work: impl FnOnce() -> T) -> Result<T, Halt> {
    if !cfg!(panic = "unwind") {
        return Err(Halt::Refused("a build of playout in which panics abort".to_owned()));
    }
    let mut levels = program.instances.len();
    program.objects.iter().flat_map(|it| &it.attributes).for_each(|cell| levels += parts::leaves(cell).len());
    stacker::grow(STACK_BESIDES + levels * STACK_FOR_A_LEVEL, || meter.within(steps, work))
}

impl Search {
    fn new(mut space: Space) -> Self {
        let moves = space.moves(space.relations.clone().into_iter().enumerate());
        let mut open: BTreeMap<GroupKey, Vec<Option<Place>>> = BTreeMap::new();
        for must in cycle_queries(&space.program) {
            open.entry(GroupKey::of_endless(&space.program, must)).or_default().push(must);
        }
        let start = space.model.start.clone();
        let rings = Rings::new(&mut space, &start, None);
        Self { space, moves, rings, open: open.into_iter().rev().collect(), has_endings: false }
    }

    fn find_endings(&mut self, examples: &mut BTreeMap<GroupKey, Example>) {
        for (key, states) in self.space.last_states() {
            examples.entry(key).or_insert_with(|| {
                let (ring, end) = self.rings.nearest(&mut self.space, &self.moves, &states);
                let mut events = self.run_to(end);
                events.extend(key.event);
                // A cycle may begin nearer.
                let is_shortest = self.rings.is_exact(ring) && self.open.iter().all(|(other, _)| *other != key);
                Example { events, cycle: Vec::new(), is_shortest }
            });
        }
    }

    /// Whether the group has any run is always settled. Which is the shortest is settled only while patience lasts.
    fn find_cycle(
        &mut self,
        key: GroupKey,
        cycle_queries: &[Option<Place>],
        examples: &mut BTreeMap<GroupKey, Example>,
    ) {
        let meter = self.space.sets.table.meter.clone();
        let mut last_step = examples.contains_key(&key).then(|| meter.steps() + WORK_FOR_A_NEARER_CYCLE);
        let mut is_shortest = true;
        for &must in cycle_queries {
            if last_step.is_some_and(|it| meter.steps() > it) {
                return;
            }
            let cycle_query = CycleQuery::new(&mut self.space, must);
            let mut hull = cycle_query.hull(&mut self.space);
            while !hull.is_empty() {
                let is_patient = meter.steps() <= *last_step.get_or_insert(meter.steps() + WORK_FOR_A_NEARER_CYCLE);
                let (ring, start) = self.rings.nearest(&mut self.space, &self.moves, &hull);
                is_shortest &= self.rings.is_exact(ring);
                if examples.get(&key).is_some_and(|known| known.events.len() <= ring) {
                    break;
                }
                match cycle_query.component(&mut self.space, &hull, &start, is_patient) {
                    Err(smaller) => (hull, is_shortest) = (smaller, is_shortest && is_patient),
                    Ok(component) => {
                        let cycle = cycle_query.cycle(&mut self.space, &component, &start);
                        examples.insert(key, Example { events: self.run_to(start), cycle, is_shortest: false });
                        break;
                    }
                }
            }
        }
        if let Some(example) = examples.get_mut(&key) {
            example.is_shortest = is_shortest && self.rings.is_exact(example.events.len());
        }
    }

    /// Where there is no defect, and so a run that stops in a state has ended normally.
    fn vacuity(&mut self, totals: &Totals, has_broken_assumptions: bool) -> Option<Vacuity> {
        let space = &mut self.space;
        let program = space.program.clone();
        if totals.transitions == 0_u8.into() {
            return Some(Vacuity::NoEvent);
        } else if !has_broken_assumptions && program.musts().all(|it| program.scenario(it.instance).kind.is_guarantee())
        {
            return None;
        }
        let (reachable, enabled) =
            (space.reachable.clone(), Vec::from_iter(space.model.transitions.iter().map(|it| it.enabled)));
        let always_goes_on = space.satisfying_any(&reachable, enabled) == reachable;
        (always_goes_on && CycleQuery::of_any_cycle(space).hull(space).is_empty()).then_some(Vacuity::NoRunAsAssumed)
    }

    fn run_to(&mut self, end: Point) -> Vec<EventId> {
        let route = self.rings.route(&mut self.space, &self.moves, end);
        route.steps.iter().map(|&(_, at)| self.space.model.transitions[at].event).collect()
    }
}
