//! Seeded deep runs, for specs with too many states to visit. A hunt can show a defect, and never that there is none.
//!
//! What it finds becomes a small graph: the states near the start, and those on the runs. Groups, fairness and
//! explanations are then worked out on that graph as on any other, so the hunt judges nothing by itself.

mod novelty;
mod shrink;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::BTreeMap;
use std::sync::Arc;

use language::text::{counted, grouped};

use super::groups::GroupKey;
use super::search::{self, Trail};
use super::{Exploration, liveness, states_along};
use crate::engine::{EventId, Outcome, Place, Program, State, Stepper};
use novelty::Novelty;
use shrink::Goal;

/// Cycles are looked for once the runs that came back to a state have this many states between them.
const STATES_PER_CYCLE_SEARCH: usize = 5_000;
/// The steps that shrinking may take for the first group. Later ones get less, as there may be thousands.
const SHRINKING_STEPS: usize = 60_000;

pub struct Hunt {
    program: Arc<Program>,
    stepper: Stepper,
    random: fastrand::Rng,
    novelty: Novelty,
    /// What an endless run could be guilty of: starving this `must` or, with none, diverging.
    cycle_queries: Vec<Option<Place>>,
    /// The start, and runs that ended in something new. Later runs go on from these.
    restart_points: Vec<(Vec<EventId>, State)>,
    /// The states of runs that may hold an offending cycle.
    circling: Trail,
    found: BTreeMap<GroupKey, Found>,
    effort: Effort,
}

struct Found {
    events: Vec<EventId>,
    cycle: Vec<EventId>,
    is_shrunk: bool,
}

/// What a hunt has covered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    pub seed: u64,
    pub runs: usize,
    pub steps: usize,
    pub deepest: usize,
    /// Each as how many were seen, and how many there are.
    pub events: [usize; 2],
    pub statements: [usize; 2],
    /// The distinct values that attributes, variables, counters and margins had.
    pub values: usize,
}

impl std::fmt::Display for Effort {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let part = |[seen, all]: [usize; 2], noun| format!("{} of {}", grouped(seen), counted(all, noun));
        write!(
            out,
            "A hunt with seed {} took {} in {}, up to {} deep. It met {}, {} and {}.",
            self.seed,
            counted(self.steps, "step"),
            counted(self.runs, "run"),
            counted(self.deepest, "event"),
            part(self.events, "event"),
            part(self.statements, "statement"),
            counted(self.values, "distinct value"),
        )
    }
}

impl Hunt {
    pub fn new(program: &Arc<Program>, seed: u64) -> Self {
        let is_reported = |must: &Option<Place>| {
            let key = GroupKey::of_endless(program, *must);
            !program.waives_group(key.kind, key.scenario, None)
        };
        let start = if let Outcome::State(start) = program.start().outcome { Some(start) } else { None };
        Self {
            program: program.clone(),
            stepper: Stepper::new(program.clone()),
            random: fastrand::Rng::with_seed(seed),
            novelty: Novelty::default(),
            cycle_queries: liveness::cycle_queries(program).into_iter().filter(is_reported).collect(),
            restart_points: start.map(|start| (Vec::new(), start)).into_iter().collect(),
            circling: Trail::default(),
            found: BTreeMap::new(),
            effort: Effort { seed, ..Effort::default() },
        }
    }

    /// Takes about this many more steps, and shrinks what they find. If it is stopped, what it has found stays.
    pub fn go_on(&mut self, steps: usize) {
        let end = self.effort.steps.saturating_add(steps);
        while self.effort.steps < end && !self.restart_points.is_empty() {
            self.walk();
            if self.circling.len() > STATES_PER_CYCLE_SEARCH {
                self.look_for_cycles();
            }
        }
        self.look_for_cycles();
        self.shrink_all();
    }

    /// Takes a run from elsewhere as its own. Fails with the position of an event that is not enabled.
    pub fn adopt(&mut self, events: &[EventId]) -> Result<(), usize> {
        let Some((_, start)) = self.restart_points.first() else { return Ok(()) };
        let mut state = start.clone();
        for (at, &event) in events.iter().enumerate() {
            self.circling.insert(state.clone());
            match self.stepper.step(&state, event).ok_or(at)? {
                Outcome::State(next) => state = next,
                Outcome::Ended(_) if at + 1 < events.len() => return Err(at + 1),
                Outcome::Ended(ending) => {
                    note(&mut self.found, GroupKey::all_of(&self.program, &ending, Some(event)), || events.to_vec());
                }
            }
        }
        if let Some(ending) = self.stepper.look(&state).dead_end() {
            note(&mut self.found, GroupKey::all_of(&self.program, ending, None), || events.to_vec());
        }
        self.circling.insert(state);
        Ok(())
    }

    /// The groups of defects found, each with the length of its run.
    pub fn findings(&self) -> impl Iterator<Item = (GroupKey, usize)> + '_ {
        self.found.iter().map(|(key, found)| (*key, found.events.len()))
    }

    pub fn effort(&self) -> Effort {
        let (program, coverage) = (&self.program, &self.stepper.coverage);
        let on = (0..program.spec.scenarios.len()).filter(|&it| program.is_on(it));
        let mut entered = crate::engine::Coverage::of_start(program).entered;
        entered.extend(&coverage.entered);
        Effort {
            events: [coverage.occurred.len(), program.event_count()],
            statements: [entered.len(), on.map(|it| program.spec.scenarios[it].statements.len()).sum()],
            values: self.novelty.count(),
            ..self.effort.clone()
        }
    }

    /// The graph of the first `near_start` states, the runs found, and the `others`.
    pub fn exploration(&self, near_start: usize, others: impl IntoIterator<Item = Vec<EventId>>) -> Exploration {
        let own = self.found.values().map(|it| [&it.events[..], &it.cycle].concat());
        Exploration::along(&self.program, near_start, own.chain(others))
    }

    fn look_for_cycles(&mut self) {
        let trail = std::mem::take(&mut self.circling);
        if trail.is_empty() || self.cycle_queries.is_empty() {
            return;
        }
        let graph = search::along(&self.program, 1, &trail);
        for (key, lasso) in liveness::lassos(&graph) {
            let before = self.cycle_queries.len();
            self.cycle_queries.retain(|&must| GroupKey::of_endless(&self.program, must) != key);
            if self.cycle_queries.len() < before {
                let found = Found { events: graph.path_to(lasso.start), cycle: lasso.cycle, is_shrunk: false };
                self.found.entry(key).or_insert(found);
            }
        }
    }

    fn shrink_all(&mut self) {
        let open: Vec<GroupKey> = self.found.iter().filter(|(_, it)| !it.is_shrunk).map(|(key, _)| *key).collect();
        for (rank, key) in (1 + self.found.len() - open.len()..).zip(open) {
            let events = self.found[&key].events.clone();
            let mut states = states_along(&mut self.stepper, &self.restart_points[0].1, &events);
            let is_endless = !self.found[&key].cycle.is_empty();
            let goal = states.pop().filter(|_| is_endless).map_or(Goal::Group(key), Goal::State);
            let start = &self.restart_points[0].1;
            let events = shrink::shrink(&self.program, &mut self.stepper, start, events, &goal, SHRINKING_STEPS / rank);
            self.found.entry(key).and_modify(|found| (found.events, found.is_shrunk) = (events, true));
        }
    }
}

/// Until it is shrunk, a group keeps the shortest of its runs.
fn note(found: &mut BTreeMap<GroupKey, Found>, keys: impl Iterator<Item = GroupKey>, run: impl Fn() -> Vec<EventId>) {
    for key in keys.filter(|key| key.kind.is_defect()) {
        if found.get(&key).is_none_or(|known| !known.is_shrunk && run().len() < known.events.len()) {
            found.insert(key, Found { events: run(), cycle: Vec::new(), is_shrunk: false });
        }
    }
}
