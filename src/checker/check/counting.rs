//! The symbolic engine's answer, on its own or in the pauses of a search.
//!
//! Its examples become a small graph, which the explicit engine analyses like any other. So each group is found twice.

use std::collections::BTreeSet;
use std::sync::Arc;

use language::text::counted;

use super::{DIVISOR_AFTER_STOP, STATES_NEAR_START};
use crate::budget;
use crate::engine::Program;
use crate::explore::{Exploration, Graph, GroupKey, Limits};
use crate::symbolic::{Halt, Reached};

/// The steps of work that the symbolic engine gets in a pause, for each state of the search.
const STEPS_PER_STATE: u64 = 2;
/// It gets at least this many before a search is given up for a hunt.
const LAST_STEPS: u64 = 10_000_000;
/// A search that was about to be given up goes on only if the count shows at most this many states. More take minutes.
const MOST_STATES_RESUMED: usize = 20_000_000;
/// Once the states are counted, and too many to store, the groups get this many times the steps.
const STEPS_FOR_GROUPS: u64 = 100;
/// No step keeps more, so the diagrams never take the memory that the search needs.
const BYTES_PER_STEP: usize = 64;

/// Tries the symbolic engine with ever more steps. These go by the search's states, and never by the clock.
#[derive(Default)]
pub(crate) struct Tries {
    reached: Option<Reached>,
    is_solved: bool,
    pub refusal: Option<String>,
    last_steps: u64,
    is_last: bool,
}

impl Tries {
    pub fn solved(&self) -> Option<&Reached> {
        self.reached.as_ref().filter(|_| self.is_solved)
    }

    /// Whether the search is known to need more room than it has, or more time than it is worth.
    pub fn rules_out(&self, search: &Graph, limits: &Limits) -> bool {
        self.reached.as_ref().is_some_and(|Reached { totals, .. }| {
            totals.states > limits.states.into()
                || self.is_last && totals.states > MOST_STATES_RESUMED.into()
                || search.projected_bytes(totals).is_none_or(|it| it > limits.memory / 2)
        })
    }

    /// A try is worth making only with several times the steps of the last.
    pub fn go_on(&mut self, search: &Graph, limits: &Limits, is_last: bool) {
        self.is_last = is_last;
        let fewest = if is_last { LAST_STEPS } else { 0 };
        let steps = fewest.max(STEPS_PER_STATE * search.state_count() as u64);
        let steps = steps.min((limits.memory / 2 / BYTES_PER_STEP) as u64);
        if self.is_solved || self.refusal.is_some() || steps < 3 * self.last_steps {
            return;
        }
        self.last_steps = steps;
        if let Err(Halt::Refused(reason)) = self.solve(search, limits, steps) {
            (self.reached, self.refusal) = (None, Some(reason));
        }
    }

    fn solve(&mut self, search: &Graph, limits: &Limits, steps: u64) -> Result<(), Halt> {
        if self.reached.is_none() {
            self.reached = Some(Reached::of(&search.program, steps)?);
        }
        let is_needed = self.rules_out(search, limits);
        let Some(reached) = &mut self.reached else { return Ok(()) };
        reached.find_groups(if is_needed { STEPS_FOR_GROUPS * steps } else { steps })?;
        let so_far = conclude(&search.program, reached, STATES_NEAR_START / DIVISOR_AFTER_STOP)?;
        let whole = budget::current();
        for group in so_far.groups.iter().filter(|it| it.key.kind.is_defect() && !search.has_seen(&it.key)) {
            let (title, depth) = (group.key.title(&search.program), counted(group.example.len(), "event"));
            whole.progress().note_finding(|| format!("{title}, {depth} deep"));
        }
        whole.progress().publish(so_far);
        self.is_solved = true;
        Ok(())
    }
}

/// The graph of the first `near_start` states and of the examples so far.
pub(crate) fn examples_of(program: &Arc<Program>, reached: &Reached, near_start: usize) -> Exploration {
    Exploration::along(program, near_start, reached.examples.values().map(|it| [&it.events[..], &it.cycle].concat()))
}

/// The same, once all groups are found.
pub(crate) fn conclude(program: &Arc<Program>, reached: &Reached, near_start: usize) -> Result<Exploration, Halt> {
    let exploration = examples_of(program, reached, near_start);
    budget::checkpoint();
    let has_same_groups = exploration.groups.iter().map(|group| &group.key).eq(reached.examples.keys());
    if !has_same_groups || exploration.is_complete() && exploration.size() != reached.totals {
        return Err(Halt::Refused("this spec: the explicit engine disagrees, which is a bug in playout".to_owned()));
    }
    Ok(exploration.marked_complete(reached.totals.clone(), reached.vacuity))
}

/// The groups whose examples are known to be shortest.
pub(crate) fn shortest(reached: &Reached) -> BTreeSet<GroupKey> {
    reached.examples.iter().filter(|(_, example)| example.is_shortest).map(|(key, _)| *key).collect()
}
