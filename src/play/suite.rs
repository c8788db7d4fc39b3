//! Tests for an implementation: a few runs from the start that together cover a spec, and never end badly.

use std::collections::VecDeque;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::{self, Checked};
use crate::engine::{Coverage, EventId, Situation};
use crate::explore::{Edge, Exploration, Graph, StateId};
use crate::spec::StatementId;
use crate::text::{counted, grouped};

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

pub(crate) struct Suite {
    pub exploration: Arc<Exploration>,
    pub tests: Vec<Vec<EventId>>,
    pub covered: usize,
    /// In the part of the graph that was explored.
    pub coverable: usize,
}

impl Suite {
    /// Each test goes to the nearest state that has something left, and on for as long as there is more nearby.
    pub fn of(exploration: &Arc<Exploration>, cover: Cover) -> Self {
        budget::announce("Choosing tests");
        let graph = &exploration.graph;
        let mut suite = Self { exploration: exploration.clone(), tests: Vec::new(), covered: 0, coverable: 0 };
        if graph.expanded_count() == 0 || graph.dead_end(0).is_some() {
            return suite;
        }
        let (mut goals, parents) = (Goals::of(graph, cover), parents(graph));
        suite.coverable = goals.count(graph);
        for state in graph.state_ids() {
            while passable(graph, state).any(|edge| goals.is_wanted(edge)) {
                let edge_to =
                    |state: StateId| parents[state as usize].map(|(source, number)| graph.edge(source, number));
                let mut path: Vec<Edge> = std::iter::successors(edge_to(state), |it| edge_to(it.source)).collect();
                path.reverse();
                let (mut test, mut here, reach) = (Vec::new(), state, NEARBY_STATES.max(STATES_PER_EVENT * path.len()));
                loop {
                    for edge in path {
                        goals.take(graph, edge);
                        test.push(edge.event);
                        here = edge.target.state().unwrap_or(here);
                    }
                    let Some(next) = path_to_wanted(graph, &goals, here, reach) else { break };
                    path = next;
                }
                suite.tests.push(test);
            }
        }
        suite.covered = goals.covered();
        // The start alone may have covered statements.
        suite.tests.extend((suite.tests.is_empty() && suite.covered > 0).then(Vec::new));
        suite
    }

    pub fn is_complete(&self) -> bool {
        self.exploration.graph.cut.is_none()
    }

    pub fn describe(&self, cover: Cover) -> String {
        format!(
            "{} with {} in all. They take {} of the {} {} that a run can take without ending badly.",
            counted(self.tests.len(), "test"),
            counted(self.event_count(), "event"),
            grouped(self.covered),
            grouped(self.coverable),
            ["events", "statements", "transitions"][cover as usize],
        )
    }

    pub fn shortfall(&self) -> Option<String> {
        self.exploration.graph.cut.map(|cut| format!("Incomplete: {cut}. The tests cover only the part explored."))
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
            crate::explore::Target::State(target) => graph.dead_end(target).is_some(),
            crate::explore::Target::Ending(_) => true,
            crate::explore::Target::Unexplored => false,
        };
        graph.edges(state).filter(move |edge| graph.is_by_system(*edge) && !is_bad(edge)).map(|edge| edge.event)
    }
}

/// The edges to states in which the run is known not to have ended badly.
fn passable(graph: &Graph, state: StateId) -> impl Iterator<Item = Edge> + '_ {
    let is_fine = |target: StateId| (target as usize) < graph.expanded_count() && graph.dead_end(target).is_none();
    graph.edges(state).filter(move |edge| edge.target.state().is_some_and(is_fine))
}

/// For each state, the source and number of the last edge of a shortest run to it.
fn parents(graph: &Graph) -> Vec<Option<(StateId, u32)>> {
    let mut parents = vec![None; graph.state_count()];
    for edge in graph.state_ids().flat_map(|state| graph.edges(state)) {
        if let Some(target) = edge.target.state().filter(|&it| it > edge.source) {
            parents[target as usize].get_or_insert((edge.source, edge.number));
        }
    }
    parents
}

/// A shortest path that ends in a wanted edge, among about `reach` states.
fn path_to_wanted(graph: &Graph, goals: &Goals, from: StateId, reach: usize) -> Option<Vec<Edge>> {
    let (mut parents, mut queue) = (FxHashMap::<StateId, Edge>::default(), VecDeque::from([from]));
    while let Some(state) = queue.pop_front() {
        // An edge that stays costs no way back.
        let wanted = passable(graph, state).filter(|&edge| goals.is_wanted(edge));
        if let Some(last) = wanted.min_by_key(|edge| edge.target.state() != Some(state)) {
            let mut path: Vec<Edge> =
                std::iter::successors(Some(last), |it| parents.get(&it.source).copied()).collect();
            path.reverse();
            return Some(path);
        }
        for (edge, target) in passable(graph, state).filter_map(|edge| Some((edge, edge.target.state()?))) {
            if target != from && parents.len() < reach && !parents.contains_key(&target) {
                parents.insert(target, edge);
                queue.push_back(target);
            }
        }
    }
    None
}

/// A statement, with its scenario.
type Statement = (usize, StatementId);

/// Each holds what has been taken.
enum Goals {
    Events(FixedBitSet),
    Transitions(FixedBitSet),
    Statements {
        entered: FxHashSet<Statement>,
        /// By edge number, the statements that no nearer edge enters.
        firsts: FxHashMap<u32, Vec<Statement>>,
    },
}

impl Goals {
    fn of(graph: &Graph, cover: Cover) -> Self {
        match cover {
            Cover::Events => Self::Events(graph.program.no_events()),
            Cover::Transitions => Self::Transitions(FixedBitSet::with_capacity(graph.transition_count())),
            Cover::Statements => {
                let entered = Coverage::of_start(&graph.program).entered;
                let (mut known, mut firsts) = (entered.clone(), FxHashMap::<_, Vec<_>>::default());
                for state in graph.state_ids().checked() {
                    if known.len() == graph.coverage.entered.len() {
                        break;
                    }
                    let situation = graph.program.situation(graph.state(state));
                    for edge in passable(graph, state) {
                        let new = entered_by(graph, &situation, edge).into_iter().filter(|&it| known.insert(it));
                        new.for_each(|it| firsts.entry(edge.number).or_default().push(it));
                    }
                }
                Self::Statements { entered, firsts }
            }
        }
    }

    /// Of all that can be taken, before any is.
    fn count(&self, graph: &Graph) -> usize {
        let edges = graph.state_ids().flat_map(|state| passable(graph, state));
        match self {
            Self::Events(_) => edges.map(|edge| edge.event).collect::<FxHashSet<_>>().len(),
            Self::Transitions(_) => edges.count(),
            Self::Statements { entered, firsts } => entered.len() + firsts.values().map(Vec::len).sum::<usize>(),
        }
    }

    fn covered(&self) -> usize {
        match self {
            Self::Events(taken) | Self::Transitions(taken) => taken.count_ones(..),
            Self::Statements { entered, .. } => entered.len(),
        }
    }

    fn is_wanted(&self, edge: Edge) -> bool {
        match self {
            Self::Events(taken) => !taken.contains(edge.event.index()),
            Self::Transitions(taken) => !taken.contains(edge.number as usize),
            Self::Statements { entered, firsts } => {
                firsts.get(&edge.number).is_some_and(|all| all.iter().any(|it| !entered.contains(it)))
            }
        }
    }

    fn take(&mut self, graph: &Graph, edge: Edge) {
        match self {
            Self::Events(taken) => taken.insert(edge.event.index()),
            Self::Transitions(taken) => taken.insert(edge.number as usize),
            Self::Statements { entered, .. } => {
                entered.extend(entered_by(graph, &graph.program.situation(graph.state(edge.source)), edge));
            }
        }
    }
}

fn entered_by(graph: &Graph, situation: &Situation, edge: Edge) -> Vec<Statement> {
    let movements = graph.program.step(situation, edge.event).movements.into_iter();
    let scenario = |instance: usize| graph.program.instances[instance].scenario;
    movements.flat_map(|(instance, moved)| moved.entered.into_iter().map(move |it| (scenario(instance), it))).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::{Cover, Suite};
    use crate::testing::naive::{Arrow, Model};
    use crate::testing::{example, explore, program, small_explorations};

    fn items(model: &Model<'_>, cover: Cover, arrows: &[(usize, &Arrow)]) -> BTreeSet<(usize, usize)> {
        let program = model.program;
        let steps = arrows.iter().map(|(state, arrow)| program.step(&model.situations[*state], arrow.event));
        match cover {
            Cover::Events => arrows.iter().map(|(_, arrow)| (0, arrow.event.index())).collect(),
            Cover::Transitions => arrows.iter().map(|(state, arrow)| (*state, arrow.event.index())).collect(),
            Cover::Statements => (steps.chain([program.start()]).flat_map(|step| step.movements))
                .flat_map(|(it, moved)| moved.entered.into_iter().map(move |at| (program.instances[it].scenario, at)))
                .collect(),
        }
    }

    #[test]
    fn a_suite_takes_all_that_can_be_taken_and_never_ends_badly() {
        let mut steps = 0;
        for (text, exploration) in small_explorations(300, 200) {
            let Some(model) = Model::of(exploration.program()).filter(|it| it.situations[0].dead_end.is_none()) else {
                assert!(Suite::of(&exploration, Cover::Statements).tests.is_empty());
                continue;
            };
            let is_fine =
                |(_, it): &(usize, &Arrow)| it.target.as_ref().is_ok_and(|&it| model.situations[it].dead_end.is_none());
            let all = model.arrows.iter().enumerate().flat_map(|(state, all)| all.iter().map(move |it| (state, it)));
            let fine: Vec<_> = all.filter(is_fine).collect();
            for cover in [Cover::Events, Cover::Statements, Cover::Transitions] {
                let suite = Suite::of(&exploration, cover);
                let taken: Vec<_> = suite.tests.iter().flat_map(|test| model.follow(0, test)).collect();
                let wanted = items(&model, cover, &fine);
                assert!(taken.len() == suite.event_count() && taken.iter().all(is_fine), "{text}");
                assert_eq!(items(&model, cover, &taken), wanted, "{cover:?} of {text}");
                assert_eq!([suite.covered, suite.coverable], [wanted.len(); 2], "{cover:?} of {text}");
                steps += taken.len();
            }
        }
        assert!(steps > 5_000);
    }

    #[test]
    fn the_examples_take_at_most_eight_events_for_each_transition() {
        for name in [
            "car-to-x",
            "elevator",
            "level-crossing",
            "philosophers",
            "production-cell",
            "ring-road",
            "two-phase-commit",
            "warehouse",
        ] {
            let suite = Suite::of(&explore(&program(&example(name))), Cover::Transitions);
            assert!(suite.event_count() <= 8 * suite.covered, "{name}: {} for {}", suite.event_count(), suite.covered);
        }
    }
}
