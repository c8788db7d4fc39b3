//! The best answer that can be had to "does this spec have a defect?", by searching, hunting, decision diagrams
//! or all three.

mod counting;

use std::collections::BTreeSet;
use std::sync::Arc;

use language::text::counted;

use crate::engine::{EventId, Kind, Program};
use crate::explore::{Cut, Effort, Exploration, Graph, Group, GroupKey, Growth, Hunt, Limits};
use crate::symbolic::{Halt, Reached};
use crate::{Error, budget};
use counting::Tries;

/// Of the time that is left. Every question that looks for defects takes as much, so that all find the same.
pub const SHARE_OF_A_SEARCH: f64 = 0.85;
/// A search pauses for a hunt when it has this many states, and each time that they have doubled.
const FIRST_HUNT_AT: usize = 100_000;
const STATES_PER_HUNTED_STEP: usize = 64;
/// A search with fewer states is never given up.
const FEWEST_STATES_GIVEN_UP: usize = 400_000;
const STEPS_PER_ROUND: usize = 20_000;
/// For a hunt that has no limit of time or steps.
const USUAL_STEPS: usize = 2_000_000;
/// The graph of a hunt has this many states around the start, for its runs to be contrasted with.
pub(crate) const STATES_NEAR_START: usize = 10_000;
/// After a stop it has this many times fewer, since making it cannot be stopped again.
pub(crate) const DIVISOR_AFTER_STOP: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Engine {
    /// Searches, and now and then hunts and tries the symbolic engine. With a limit on states or depth it only searches.
    #[default]
    Auto,
    Explicit,
    Symbolic,
    Hunt,
}

#[derive(Clone, Debug, Default)]
pub struct Method {
    pub engine: Engine,
    pub seed: u64,
    /// For [`Engine::Hunt`].
    pub steps: Option<usize>,
    /// Runs to take over, such as the findings of other hunts, each with where it is from.
    pub given: Option<Vec<(String, Vec<EventId>)>>,
    /// Whether a count is no answer, since the stored graph itself is wanted.
    pub needs_graph: bool,
}

pub struct Checked {
    /// If its cut is [`Cut::Hunted`] or [`Cut::Symbolic`], it holds only the states near the start and on the examples.
    pub exploration: Exploration,
    /// Present if there was a hunt, and the answer is not complete.
    pub effort: Option<Effort>,
    /// Present if the search did not fit.
    pub growth: Option<Growth>,
    /// What the symbolic engine could not take, if the answer is not complete.
    pub refusal: Option<String>,
    engine: Engine,
    complete_depth: usize,
    /// The groups to which the symbolic engine has found a shortest run.
    shortest: BTreeSet<GroupKey>,
}

impl Checked {
    fn of(exploration: Exploration) -> Self {
        let (complete_depth, shortest) = (exploration.graph.complete_depth, BTreeSet::new());
        let engine = match exploration.graph.cut {
            _ if exploration.totals.is_some() => Engine::Symbolic,
            Some(Cut::Hunted) => Engine::Hunt,
            _ => Engine::Explicit,
        };
        Self { exploration, effort: None, growth: None, refusal: None, engine, complete_depth, shortest }
    }

    /// The one that gave the verdict.
    pub fn engine(&self) -> &'static str {
        match self.engine {
            Engine::Symbolic => "symbolic",
            Engine::Hunt => "hunt",
            Engine::Auto | Engine::Explicit => "explicit",
        }
    }

    /// Whether no run into the group is shorter than its example.
    pub fn is_shortest(&self, group: &Group) -> bool {
        match self.exploration.graph.cut {
            None => true,
            _ if self.shortest.contains(&group.key) => true,
            // A cycle that begins nearer may run through states that were not seen.
            _ if matches!(group.key.kind, Kind::Liveness | Kind::Divergence) => group.example.is_empty(),
            _ if self.engine != Engine::Explicit => group.example.len() <= self.complete_depth,
            Some(_) => true,
        }
    }

    /// Finds the constants that would make a search fit, if it did not.
    pub fn with_advice(mut self) -> Self {
        if let Some(growth) = &mut self.growth {
            budget::announce("Trying lower constants");
            let _ = budget::with_share_of_time(0.3, || growth.try_constants(self.exploration.program()));
        }
        self
    }

    /// The graph to explain the defects by. A search that used up its time leaves none for passes over all that it
    /// stored, so only the states near the start and on the examples are kept then.
    pub fn into_evidence(self) -> Arc<Exploration> {
        let Exploration { graph, groups, .. } = &self.exploration;
        if graph.cut != Some(Cut::Stopped(budget::Stop::Time)) || graph.state_count() <= STATES_NEAR_START {
            return Arc::new(self.exploration);
        }
        let examples = groups.iter().map(|it| [&it.example[..], &it.cycle].concat());
        let mut sample =
            budget::exempt(|| Exploration::along(&graph.program, STATES_NEAR_START / DIVISOR_AFTER_STOP, examples));
        sample.graph.cut = graph.cut;
        Arc::new(sample)
    }

    /// What an incomplete answer rests on, and what could be done about it.
    pub fn caveats(&self) -> Vec<String> {
        let refusal = self.refusal.iter().map(|reason| format!("The symbolic engine cannot take {reason}."));
        let growth = self.growth.iter().flat_map(Growth::sentences);
        growth.chain(refusal).chain(self.effort.iter().map(Effort::to_string)).collect()
    }
}

/// Works within this thread's budget. Each time that a hunt finds more, the progress gets an [`Exploration`] with it.
pub fn check(program: Arc<Program>, limits: &Limits, method: &Method) -> Result<Checked, Error> {
    let is_bounded = limits.states != Limits::default().states || limits.depth.is_some();
    match method.engine {
        Engine::Hunt => return hunt_alone(&program, limits, method),
        Engine::Symbolic => return diagrams_alone(&program),
        Engine::Auto | Engine::Explicit => {}
    }
    let tries = (!method.needs_graph).then(Tries::default);
    let mut other_engines =
        OtherEngines { program: &program, limits, seed: method.seed, hunt: None, tries, due: FIRST_HUNT_AT };
    let hunts = method.engine == Engine::Auto && !is_bounded;
    let mut goes_on = |graph: &Graph| !hunts || other_engines.take_turn(graph);
    let mut exploration = Exploration::watched(program.clone(), limits, SHARE_OF_A_SEARCH, &mut goes_on)?;
    let (complete_depth, cut) = (exploration.graph.complete_depth, exploration.graph.cut);
    let near_start = STATES_NEAR_START / if matches!(cut, Some(Cut::Stopped(_))) { DIVISOR_AFTER_STOP } else { 1 };
    let tries = other_engines.tries.filter(|_| cut.is_some()).unwrap_or_default();
    if let Some(reached) = tries.solved()
        && let Ok(exploration) = budget::exempt(|| counting::conclude(&program, reached, near_start))
    {
        return Ok(Checked { shortest: counting::shortest(reached), ..Checked::of(exploration) });
    }
    let is_too_large = cut.is_some_and(|cut| cut != Cut::FirstDefect) && exploration.graph.expanded_count() > 0;
    let (mut effort, growth) = (None, is_too_large.then(|| budget::exempt(|| Growth::of(&exploration.graph))));
    if let Some(hunt) = other_engines.hunt.as_mut().filter(|_| cut.is_some()) {
        effort = Some(budget::exempt(|| hunt.effort()));
        if hunt.findings().any(|(key, _)| exploration.groups.iter().all(|it| it.key != key)) {
            let examples = exploration.groups.iter().map(|it| [&it.example[..], &it.cycle].concat());
            exploration = budget::exempt(|| hunt.exploration(near_start, examples));
        }
    }
    Ok(Checked { effort, growth, refusal: tries.refusal, complete_depth, ..Checked::of(exploration) })
}

fn diagrams_alone(program: &Arc<Program>) -> Result<Checked, Error> {
    let refusal = |halt| match halt {
        Halt::Refused(reason) => Error::input(format!("the symbolic engine cannot take {reason}; use --engine auto")),
        Halt::OutOfSteps => Error::Stopped(budget::Stop::Time),
    };
    let mut reached = Reached::of(program, u64::MAX).map_err(refusal)?;
    let solve =
        || reached.find_groups(u64::MAX).and_then(|()| counting::conclude(program, &reached, STATES_NEAR_START));
    let checked = match budget::with_share_of_time(0.9, solve) {
        Ok(exploration) => Checked::of(exploration.map_err(refusal)?),
        Err(stop) => {
            let mut exploration =
                budget::exempt(|| counting::examples_of(program, &reached, STATES_NEAR_START / DIVISOR_AFTER_STOP));
            exploration.graph.cut = exploration.graph.cut.map(|_| Cut::Stopped(stop));
            Checked { engine: Engine::Symbolic, ..Checked::of(exploration) }
        }
    };
    Ok(Checked { shortest: counting::shortest(&reached), ..checked })
}

/// Works in the pauses of a search. These go by its states and not by the clock, so the result is always the same.
struct OtherEngines<'a> {
    program: &'a Arc<Program>,
    limits: &'a Limits,
    seed: u64,
    hunt: Option<Hunt>,
    tries: Option<Tries>,
    due: usize,
}

impl OtherEngines<'_> {
    /// Whether the search should go on.
    fn take_turn(&mut self, graph: &Graph) -> bool {
        let states = graph.state_count();
        if states < self.due {
            return true;
        }
        self.due = 2 * self.due.max(states / 2 + 1);
        let is_winding_down = graph.widening().is_some_and(|it| it < 0.9);
        if is_winding_down {
            return true;
        }
        if let Some(goes_on) = self.count(graph, false) {
            return goes_on;
        }
        let goes_on = self.hunt(graph);
        if goes_on || self.limits.stop_at_first_defect { goes_on } else { self.count(graph, true).unwrap_or(false) }
    }

    /// Whether the search should go on, if the symbolic engine has the answer. A stored graph tells more than that.
    fn count(&mut self, graph: &Graph, is_last: bool) -> Option<bool> {
        let tries = self.tries.as_mut()?;
        tries.go_on(graph, self.limits, is_last);
        let has_defect = tries.solved()?.examples.keys().any(|key| key.kind.is_defect());
        Some(!(tries.rules_out(graph, self.limits) || has_defect && self.limits.stop_at_first_defect))
    }

    /// Whether the search should go on.
    fn hunt(&mut self, graph: &Graph) -> bool {
        let states = graph.state_count();
        budget::announce(format!("Hunting beyond {}", counted(states, "state")));
        let first_steps = if self.hunt.is_none() { STEPS_PER_ROUND / 2 } else { 0 };
        let hunt = self.hunt.get_or_insert_with(|| Hunt::new(self.program, self.seed));
        go_on(hunt, self.program, first_steps.max(states / STATES_PER_HUNTED_STEP), Some(graph));
        let Some(depth) = hunt.findings().filter(|(key, _)| !graph.has_seen(key)).map(|(_, depth)| depth).max() else {
            return true;
        };
        // A search that can hope to come so far gives exact counts and shortest runs, and is worth waiting for.
        let room =
            (states as f64 * (self.limits.memory / 2) as f64 / graph.bytes() as f64).min(self.limits.states as f64);
        let is_out_of_reach = states >= FEWEST_STATES_GIVEN_UP && graph.projected_states(depth) > room;
        !is_out_of_reach && !self.limits.stop_at_first_defect
    }
}

/// Whether it has found a group that was not known.
fn go_on(hunt: &mut Hunt, program: &Program, steps: usize, search: Option<&Graph>) -> bool {
    let known: Vec<_> = hunt.findings().map(|(key, _)| key).collect();
    hunt.go_on(steps);
    let is_new = |key: &_| known.binary_search(key).is_err() && search.is_none_or(|graph| !graph.has_seen(key));
    let new: Vec<_> = hunt.findings().filter(|(key, _)| is_new(key)).collect();
    let whole = budget::current();
    for (key, length) in &new {
        whole.progress().note_finding(|| format!("{}, {} deep", key.title(program), counted(length, "event")));
    }
    if !new.is_empty() {
        whole.progress().publish(
            hunt.exploration(
                STATES_NEAR_START / DIVISOR_AFTER_STOP,
                search.map(Graph::sighted_runs).unwrap_or_default(),
            ),
        );
    }
    !new.is_empty()
}

fn hunt_alone(program: &Arc<Program>, limits: &Limits, method: &Method) -> Result<Checked, Error> {
    let near = Limits { states: STATES_NEAR_START, ..limits.clone() };
    let near = Exploration::as_far_as_possible(program.clone(), &near, 0.25)?;
    let mut hunt = Hunt::new(program, method.seed);
    for (source, events) in method.given.iter().flatten() {
        hunt.adopt(events).map_err(|at| {
            let event = program.event_name(events[at]);
            Error::input(format!("{source}, event {}, {event}, is not enabled; `playout replay` says why", at + 1))
        })?;
    }
    let complete_depth = near.graph.complete_depth;
    if near.graph.cut.is_none() {
        return Ok(Checked::of(near));
    }
    let usual = if limits.time.is_some() { usize::MAX } else { USUAL_STEPS };
    let steps = method.steps.unwrap_or(if method.given.is_none() { usual } else { 0 });
    let rounds = || {
        hunt.go_on(0);
        for done in (0..steps).step_by(STEPS_PER_ROUND) {
            let groups = hunt.findings().count();
            budget::announce(format!("Hunting: {}, {} so far", counted(done, "step"), counted(groups, "group")));
            let has_more = go_on(&mut hunt, program, STEPS_PER_ROUND.min(steps - done), None);
            // Unless told how long to go on, it stops once a round adds nothing to the defects that it has.
            if has_more && limits.stop_at_first_defect || groups > 0 && !has_more && method.steps.is_none() {
                break;
            }
        }
    };
    let is_stopped = budget::with_share_of_time(SHARE_OF_A_SEARCH * 0.9, rounds).is_err();
    // No more states than the first search had time for.
    let (examples, states) = (
        near.groups.iter().map(|it| [&it.example[..], &it.cycle].concat()),
        near.graph.expanded_count().div_ceil(if is_stopped { DIVISOR_AFTER_STOP } else { 1 }),
    );
    if states == 0 {
        return Ok(Checked::of(near));
    }
    let (exploration, effort) = budget::exempt(|| (hunt.exploration(states, examples), hunt.effort()));
    let effort = Some(effort).filter(|it| it.runs > 0 && exploration.graph.cut.is_some());
    let complete_depth = complete_depth.min(exploration.graph.complete_depth);
    Ok(Checked { effort, complete_depth, ..Checked::of(exploration) })
}
