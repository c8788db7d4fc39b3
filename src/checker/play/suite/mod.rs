//! Tests for an implementation: a few runs from the start that together cover a spec, and never end badly.

#[cfg(test)]
mod tests;
mod tour;
mod ways;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use language::text::{counted, grouped};
use language::{StatementId, StatementKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Outcome;
use crate::budget::{self, Checked};
use crate::engine::{Coverage, EventId, Program, Situation, Step};
use crate::explore::{Edge, Exploration, Graph, StateId, Target};
use ways::{Ways, viable_states};

/// A test looks this far, in states, for more to cover before it ends; and further if a new test would be long.
const NEARBY_STATES: usize = 256;
const STATES_PER_EVENT: usize = 100;

/// What a suite of tests has to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
#[non_exhaustive]
pub enum Cover {
    /// Each event.
    Events,
    /// Each statement of each scenario, in any one of its instances.
    Statements,
    /// Each event in each state.
    Transitions,
}

pub struct Suite {
    pub exploration: Arc<Exploration>,
    pub tests: Vec<Vec<EventId>>,
    pub covered: usize,
    /// In the part of the graph that was explored.
    pub coverable: usize,
    /// The states in which a test may be: the run has not ended badly, and the system has a way to go on that does not.
    viable: FixedBitSet,
}

impl Suite {
    /// For transitions, it is as short as can be. Otherwise each test goes to the nearest state that has something left,
    /// and on for as long as there is more nearby. It then takes the outputs that are due.
    pub fn of(exploration: &Arc<Exploration>, cover: Cover) -> Self {
        budget::announce("Choosing tests");
        let (graph, viable) = (&exploration.graph, viable_states(exploration));
        let mut suite = Self { exploration: exploration.clone(), tests: Vec::new(), covered: 0, coverable: 0, viable };
        let ways = Ways::of(graph, &suite.viable);
        if ways.states.is_empty() {
            return suite;
        }
        let to_rest = ways.to_rest(exploration);
        let due_at_start = std::iter::successors(to_rest[0].map(|it| graph.edge(0, it)), |edge| {
            let next = edge.target.state()?;
            Some(graph.edge(next, to_rest[next as usize]?))
        });
        let due_at_start = Vec::from_iter(due_at_start.map(|it| it.event));
        let Some(mut goals) = Goals::of(&ways, cover) else {
            let edges = Vec::from_iter(ways.states.iter().flat_map(|&it| ways.from(it)));
            let ends = ways.states.iter().filter(|&&it| to_rest[it as usize].is_none()).map(|&it| [it, 0]);
            let arcs = Vec::from_iter(edges.iter().map(|it| [it.source, it.target.state().unwrap_or(0)]).chain(ends));
            let mut taken = tour::tour(graph.state_count(), &arcs, edges.len());
            // A test ends only where no output is due.
            let last_end = taken.iter().rposition(|&it| it as usize >= edges.len());
            taken.rotate_left(last_end.map_or(0, |it| it + 1));
            let tests = taken.split(|&it| it as usize >= edges.len()).filter(|it| !it.is_empty());
            let mut tests =
                Vec::from_iter(tests.map(|all| Vec::from_iter(all.iter().map(|&it| edges[it as usize].event))));
            tests.iter_mut().take(1).filter(|_| last_end.is_none()).for_each(|test| test.extend(&due_at_start));
            (suite.tests, suite.covered, suite.coverable) = (tests, edges.len(), edges.len());
            return suite;
        };
        suite.coverable = goals.count(&ways);
        for &state in &ways.states {
            while ways.from(state).any(|edge| goals.is_wanted(edge)) {
                let mut path = ways.path_to(state);
                let (mut test, mut here, reach) = (Vec::new(), state, NEARBY_STATES.max(STATES_PER_EVENT * path.len()));
                loop {
                    for edge in path {
                        goals.take(graph, edge);
                        test.push(edge.event);
                        here = edge.target.state().unwrap_or(here);
                    }
                    let due = || Some(vec![graph.edge(here, to_rest[here as usize]?)]);
                    let Some(next) = path_to_wanted(&ways, &goals, here, reach).or_else(due) else { break };
                    path = next;
                }
                suite.tests.push(test);
            }
        }
        // The start alone may have covered statements, and have outputs due.
        if suite.tests.is_empty() && goals.covered() > 0 {
            suite.tests.extend(Some(due_at_start).filter(|test| !test.is_empty()));
        }
        suite.covered = if suite.tests.is_empty() { 0 } else { goals.covered() };
        suite
    }

    pub fn outcome(&self) -> Outcome {
        let cut = self.exploration.graph.cut.map(|cut| format!("{cut}, so the tests cover only the part explored"));
        let none = "the suite has no test, since no run covers anything without ending badly";
        Outcome::of_reporting(cut.or(self.tests.is_empty().then(|| none.to_owned())))
    }

    pub fn describe(&self, cover: Cover) -> String {
        format!(
            "{} with {} in all. The suite takes {} of the {} {} that a run can take without ending badly.",
            counted(self.tests.len(), "test"),
            counted(self.event_count(), "event"),
            grouped(self.covered),
            grouped(self.coverable),
            ["events", "statements", "transitions"][cover as usize],
        )
    }

    pub fn event_count(&self) -> usize {
        self.tests.iter().map(Vec::len).sum()
    }

    /// The state before each event of a test, and after the last.
    pub fn states(&self, test: &[EventId]) -> Vec<StateId> {
        [0].into_iter().chain(self.exploration.graph.follow(test).filter_map(|edge| edge.target.state())).collect()
    }

    /// The system's events that are enabled in a state, and not known to end the run badly.
    pub fn outputs(&self, state: StateId) -> impl Iterator<Item = EventId> + '_ {
        let graph = &self.exploration.graph;
        let is_bad = |edge: &Edge| match edge.target {
            Target::State(target) => !self.viable.contains(target as usize),
            Target::Ending(_) => true,
            Target::Unexplored => false,
        };
        graph.edges(state).filter(move |edge| graph.is_by_system(*edge) && !is_bad(edge)).map(|edge| edge.event)
    }
}

/// A shortest path that ends in a wanted edge, among about `reach` states.
fn path_to_wanted(ways: &Ways<'_>, goals: &Goals, from: StateId, reach: usize) -> Option<Vec<Edge>> {
    // An edge that stays costs no way back.
    let leaves = |edge: &Edge| edge.target.state() != Some(edge.source);
    let edges = |state| ways.from(state);
    crate::explore::paths::shortest_path(from, reach, edges, |all| {
        all.filter(|&it| goals.is_wanted(it)).min_by_key(leaves)
    })
}

/// A statement, with its scenario.
type Statement = (usize, StatementId);

/// Each holds what has been taken.
enum Goals {
    Events(FixedBitSet),
    Statements {
        passed: FxHashSet<Statement>,
        /// By edge number, the statements that no nearer edge passes.
        firsts: FxHashMap<u32, Vec<Statement>>,
    },
}

impl Goals {
    /// Transitions need none.
    fn of(ways: &Ways<'_>, cover: Cover) -> Option<Self> {
        let graph = ways.graph;
        match cover {
            Cover::Events => Some(Self::Events(graph.program.no_events())),
            Cover::Transitions => None,
            Cover::Statements => {
                let passed = FxHashSet::from_iter(passed_in(&graph.program, graph.program.start()));
                let Coverage { entered: begun, left, .. } = &graph.coverage;
                let most = begun.iter().filter(|it| left.contains(it) || !is_wait(&graph.program, **it)).count();
                let (mut known, mut firsts) = (passed.clone(), FxHashMap::<_, Vec<_>>::default());
                for &state in ways.states.iter().checked() {
                    if known.len() == most {
                        break;
                    }
                    let situation = graph.program.situation(graph.state(state));
                    for edge in ways.from(state) {
                        let new = passed_by(graph, &situation, edge).into_iter().filter(|&it| known.insert(it));
                        new.for_each(|it| firsts.entry(edge.number).or_default().push(it));
                    }
                }
                Some(Self::Statements { passed, firsts })
            }
        }
    }

    /// Of all that can be taken, before any is.
    fn count(&self, ways: &Ways<'_>) -> usize {
        let edges = ways.states.iter().flat_map(|&state| ways.from(state));
        match self {
            Self::Events(_) => edges.map(|edge| edge.event).collect::<FxHashSet<_>>().len(),
            Self::Statements { passed, firsts } => passed.len() + firsts.values().map(Vec::len).sum::<usize>(),
        }
    }

    fn covered(&self) -> usize {
        match self {
            Self::Events(taken) => taken.count_ones(..),
            Self::Statements { passed, .. } => passed.len(),
        }
    }

    fn is_wanted(&self, edge: Edge) -> bool {
        match self {
            Self::Events(taken) => !taken.contains(edge.event.index()),
            Self::Statements { passed, firsts } => {
                firsts.get(&edge.number).is_some_and(|all| all.iter().any(|it| !passed.contains(it)))
            }
        }
    }

    fn take(&mut self, graph: &Graph, edge: Edge) {
        match self {
            Self::Events(taken) => taken.insert(edge.event.index()),
            Self::Statements { passed, .. } => {
                passed.extend(passed_by(graph, &graph.program.situation(graph.state(edge.source)), edge));
            }
        }
    }
}

fn passed_by(graph: &Graph, situation: &Situation, edge: Edge) -> Vec<Statement> {
    passed_in(&graph.program, graph.program.step(situation, edge.event))
}

/// A statement at which an instance rests is passed when it is left, and any other when it is begun.
fn passed_in(program: &Program, step: Step) -> Vec<Statement> {
    let mut passed = Vec::new();
    for (instance, moved) in step.movements {
        let with_scenario = |statement| (program.instances[instance].scenario, statement);
        passed.extend(moved.entered.into_iter().map(with_scenario).filter(|&it| !is_wait(program, it)));
        passed.extend(moved.left.into_iter().filter(|_| !moved.interrupted).map(with_scenario));
    }
    passed
}

fn is_wait(program: &Program, (scenario, statement): Statement) -> bool {
    matches!(&program.spec.scenarios[scenario].statements[statement].kind, StatementKind::Sync(it) if !it.ends_run)
}
