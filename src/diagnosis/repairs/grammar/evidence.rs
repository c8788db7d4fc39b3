//! Runs that a new scenario has to change, and runs that it had better leave alone.

use checker::engine::{EventId, State};
use checker::explore::{Graph, GroupKey, StateId};
use indexmap::IndexSet;
use language::Side;
use traces::sets::Trace;

use crate::defect::{Defect, Passability};
use crate::lexicon::Lexicon;

const MOST_FAILING: usize = 80;
const MOST_GOOD: usize = 40;
/// For each of the two kinds. There is always one failing run.
const MOST_STEPS: usize = 4_000;
const MOST_SIGNATURES: usize = 40;
const STATES_FOR_CONDITIONS: usize = 48;

pub(crate) struct Evidence<'a> {
    pub graph: &'a Graph,
    pub failing: Vec<Run>,
    pub good: Vec<Run>,
}

pub(crate) struct Run {
    /// An endless run has its cycle twice, so that all that starts in it is seen to go round.
    pub events: Vec<EventId>,
    /// Number `n` is that after `n` events. An event that ends the run leads to none.
    pub states: Vec<StateId>,
    /// The length of its cycle, or 0.
    pub cycle: usize,
}

impl Run {
    fn of(graph: &Graph, trace: &Trace) -> Self {
        let events = [&trace.events[..], &trace.events[trace.events.len() - trace.cycle..]].concat();
        let states = [0].into_iter().chain(graph.follow(&events).filter_map(|edge| edge.target.state())).collect();
        Self { events, states, cycle: trace.cycle }
    }
}

impl<'a> Evidence<'a> {
    /// The failing runs are those into the groups of `focus`.
    pub fn of(defect: &'a Defect, focus: impl Fn(&GroupKey) -> bool) -> Self {
        let graph = defect.graph();
        if graph.state_count() == 0 {
            return Self { graph, failing: Vec::new(), good: Vec::new() };
        }
        let examples =
            defect.keys.iter().zip(&defect.examples).filter(|(key, _)| focus(key)).map(|(_, run)| run.clone());
        let exits = graph
            .exits()
            .filter(|&(_, event, ending)| GroupKey::all_of(&graph.program, ending, event).any(|key| focus(&key)));
        let mut exits: Vec<(StateId, Option<EventId>)> = exits.map(|(state, event, _)| (state, event)).collect();
        let mut random = fastrand::Rng::with_seed(0);
        random.shuffle(&mut exits);
        let others = exits
            .into_iter()
            .map(|(state, event)| Trace::of(graph.path_to(state).into_iter().chain(event).collect(), 0));
        let failing = within_steps(
            examples.take(MOST_FAILING / 4).chain(others).take(MOST_FAILING).map(|it| Run::of(graph, &it)),
        );

        let length = 2 * failing.iter().map(|run| run.events.len()).max().unwrap_or(0).clamp(10, 60);
        let walk = || {
            let (mut events, mut states) = (Vec::new(), vec![0]);
            while events.len() < length {
                let ways =
                    graph.edges(states[events.len()]).filter_map(|edge| Some((edge.event, edge.target.state()?)));
                let Some((event, target)) = random
                    .choice(Vec::from_iter(ways.filter(|&(_, it)| defect.passability(it) == Passability::CanPass)))
                else {
                    break;
                };
                events.push(event);
                states.push(target);
            }
            Run { events, states, cycle: 0 }
        };
        Self { graph, failing, good: within_steps(std::iter::repeat_with(walk).take(MOST_GOOD)) }
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.failing.iter().chain(&self.good)
    }

    /// In a large spec, it has the events that came last before the failures. Also says whether it has all.
    pub fn lexicon(&self) -> (Lexicon<'a>, bool) {
        let (graph, program) = (self.graph, &*self.graph.program);
        let last_first = self.failing.iter().flat_map(|run| run.events.iter().rev().take(MOST_SIGNATURES / 2));
        let signatures: IndexSet<usize> =
            last_first.map(|&it| program.signature_of(it)).chain(0..program.spec.signatures.len()).collect();
        let mut nearest: Vec<usize> = signatures.iter().copied().take(MOST_SIGNATURES).collect();
        nearest.sort_unstable();

        let late = self.failing.iter().take(8).flat_map(|run| run.states.iter().rev().step_by(2).take(4).copied());
        let mut random = fastrand::Rng::with_seed(0);
        let spread = (0..STATES_FOR_CONDITIONS.min(graph.state_count())).map(|at| match graph.state_count() {
            ..=STATES_FOR_CONDITIONS => at as StateId,
            count => random.u32(..count as StateId),
        });
        let states: IndexSet<StateId> = late.chain(spread).collect();
        let states = states.into_iter().map(|it| State::from_slice(graph.state(it))).collect();
        (Lexicon::new(program, nearest, states), signatures.len() <= MOST_SIGNATURES)
    }

    /// The events that the system takes from `time` on, before the environment's next.
    pub fn reaction<'r>(&self, run: &'r Run, time: usize) -> &'r [EventId] {
        let rest = &run.events[time.min(run.events.len())..];
        &rest[..rest.iter().take_while(|&&it| self.graph.program.side(it) == Side::System).count()]
    }
}

fn within_steps(runs: impl Iterator<Item = Run>) -> Vec<Run> {
    let mut steps = 0;
    runs.take_while(|run| {
        let has_room = steps < MOST_STEPS;
        steps += run.events.len();
        has_room
    })
    .collect()
}
