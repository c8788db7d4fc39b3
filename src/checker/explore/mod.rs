//! The state graph, and what it says: violation groups, liveness, and where a defect is forced.

mod batch;
mod columns;
mod components;
mod count;
mod cycles;
pub mod excerpt;
mod game;
mod graph;
mod groups;
mod growth;
mod hunt;
mod liveness;
mod numbering;
pub(crate) mod paths;
mod search;
mod store;
mod successor_cache;
#[cfg(test)]
mod tests;
mod vacuity;

use std::sync::{Arc, OnceLock};

use language::text::counted;
use num_bigint::BigUint;

pub use count::{Count, path_counts};
pub use cycles::Cycles;
pub use game::{DefectDistances, Distances, Predecessors, Resistance, defects};
pub use graph::{Edge, Graph, StateId, Target};
pub use groups::{Group, GroupKey};
pub use growth::{Growth, Lowering};
pub use hunt::{Effort, Hunt};
pub use liveness::cycle_queries;
pub use search::{Cut, Limits};
pub use vacuity::Vacuity;

use crate::budget::{self, Stop};
use crate::engine::{EventId, Outcome, Program, State, Stepper};

/// After a stop, the distances to defects are worked out on this many states only, so that nobody waits for it.
const STATES_AFTER_STOP: usize = 100_000;

/// How many states and transitions there are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub states: BigUint,
    pub transitions: BigUint,
}

/// Everything that `check` finds out about a program.
pub struct Exploration {
    pub graph: Graph,
    pub groups: Vec<Group>,
    /// Unknown where the search was cut short, and what it saw does not force a defect.
    pub forced: Option<bool>,
    /// Present if the symbolic engine has seen every state. The groups are then all, whatever the graph lacks.
    pub totals: Option<Totals>,
    vacuity: OnceLock<Option<Vacuity>>,
    predecessors: OnceLock<Predecessors>,
    defect_distances: OnceLock<DefectDistances>,
    pub(crate) game: OnceLock<crate::game::Game>,
}

impl Exploration {
    /// A search on behalf of some other work, which stops with that work.
    pub fn of(program: Arc<Program>, limits: &Limits) -> Self {
        let graph = search::search(program, limits, None);
        budget::checkpoint();
        let exploration = Self::of_graph(graph);
        budget::checkpoint();
        exploration
    }

    /// A search that the user asked for. It reports its progress, and if it is stopped it gives what it has found.
    /// It takes at most this share of the time that is left, and so does the analysis of an incomplete graph.
    pub fn as_far_as_possible(program: Arc<Program>, limits: &Limits, share_of_time: f64) -> Result<Self, Stop> {
        Self::watched(program, limits, share_of_time, &mut |_| true)
    }

    /// The same, but now and then the search asks whether it `goes_on`.
    pub fn watched(
        program: Arc<Program>,
        limits: &Limits,
        share_of_time: f64,
        goes_on: &mut dyn FnMut(&Graph) -> bool,
    ) -> Result<Self, Stop> {
        let (whole, trail) = (budget::current(), search::Trail::default());
        let graph = budget::with_share_of_time(share_of_time, || {
            search::steered(program, limits, Some(whole.progress()), &trail, goes_on)
        })?;
        graph.program.stop_unless_sound();
        budget::announce(format!("Analysing {}", counted(graph.state_count(), "state")));
        let share = if graph.cut.is_some() { share_of_time } else { 1.0 };
        budget::with_share_of_time(share, || {
            let mut exploration = Self::of_graph(graph);
            // Asking for it later then takes no time.
            if let Err(stop) = budget::attempt(|| exploration.vacuity()) {
                exploration.graph.cut = Some(Cut::Stopped(stop));
            }
            exploration
        })
    }

    /// The graph of the first `near_start` states and of those on the runs. If that is not all, it counts as hunted.
    pub fn along(program: &Arc<Program>, near_start: usize, runs: impl IntoIterator<Item = Vec<EventId>>) -> Self {
        let (mut stepper, mut trail) = (Stepper::new(program.clone()), search::Trail::default());
        if let Outcome::State(start) = program.start().outcome {
            trail.extend(runs.into_iter().flat_map(|run| states_along(&mut stepper, &start, &run)));
        }
        let mut graph = search::along(program, near_start, &trail);
        graph.cut = graph.cut.map(|_| Cut::Hunted);
        Self::of_graph(graph)
    }

    /// Says that its groups are all that there are, among so many states.
    pub fn marked_complete(mut self, totals: Totals, vacuity: Option<Vacuity>) -> Self {
        self.graph.cut = self.graph.cut.map(|_| Cut::Symbolic);
        self.forced = self.forced.or((!self.has_defect()).then_some(false));
        Self { totals: Some(totals), vacuity: vacuity.into(), ..self }
    }

    /// Whether every state was seen, so that no group is missing.
    pub fn is_complete(&self) -> bool {
        self.graph.cut.is_none() || self.totals.is_some()
    }

    /// Of all states if they were counted, and else of those stored.
    pub fn size(&self) -> Totals {
        let (states, transitions) = (self.graph.state_count().into(), self.graph.transition_count().into());
        self.totals.clone().unwrap_or(Totals { states, transitions })
    }

    /// An analysis that is stopped may have missed a defect, so the result is then incomplete.
    fn of_graph(mut graph: Graph) -> Self {
        let ((groups, stop), forced) =
            budget::join(|| groups::find(&graph), || budget::attempt(|| game::is_forced(&graph)));
        graph.cut = graph.cut.or(stop.or(forced.err()).map(Cut::Stopped));
        let forced = forced.ok().filter(|&is_forced| is_forced || graph.cut.is_none());
        let (totals, vacuity, predecessors, defect_distances, game) = Default::default();
        Self { graph, groups, forced, totals, vacuity, predecessors, defect_distances, game }
    }

    /// Works the distances to defects out now, so that asking for them later takes no time.
    pub fn with_defect_distances(mut self) -> Self {
        if let Err(stop) = budget::attempt(|| _ = self.defect_distances()) {
            self.defect_distances =
                budget::exempt(|| DefectDistances::near_start(&self.graph, STATES_AFTER_STOP)).into();
            self.graph.cut = self.graph.cut.or(Some(Cut::Stopped(stop)));
            self.forced = self.forced.filter(|&is_forced| is_forced);
        }
        self
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.graph.program
    }

    pub fn has_defect(&self) -> bool {
        self.groups.iter().any(|group| group.key.kind.is_defect())
    }

    /// Why it proves nothing that a complete search found no defect, if it does not.
    pub fn vacuity(&self) -> Option<Vacuity> {
        let is_clean = self.is_complete() && !self.has_defect();
        is_clean.then(|| *self.vacuity.get_or_init(|| Vacuity::of(&self.graph)))?
    }

    /// Of the question whether every play-out is sound.
    pub fn outcome(&self) -> crate::Outcome {
        let cut = self.graph.cut.filter(|_| !self.is_complete()).map(|cut| cut.to_string());
        crate::Outcome::of_judging(self.has_defect(), cut.or_else(|| Some(self.vacuity()?.describe(self).message)))
    }

    /// Takes a few passes over the graph, the first time.
    pub fn defect_distances(&self) -> &DefectDistances {
        self.defect_distances.get_or_init(|| DefectDistances::of(&self.graph, self.predecessors()))
    }

    /// Takes two passes over the graph, the first time.
    pub fn predecessors(&self) -> &Predecessors {
        self.predecessors.get_or_init(|| Predecessors::of(&self.graph))
    }
}

/// From the start on, as far as the events lead to states.
fn states_along(stepper: &mut Stepper, start: &State, events: &[EventId]) -> Vec<State> {
    let mut states = vec![start.clone()];
    for &event in events {
        let Some(Outcome::State(next)) = states.last().and_then(|it| stepper.step(it, event)) else { break };
        states.push(next);
    }
    states
}
