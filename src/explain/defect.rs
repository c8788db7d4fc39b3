//! The groups of violations that are being explained, and the failing and passing runs to explain them by.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::budget;
use crate::engine::{EventId, Program};
use crate::explore::{Distances, Edge, Exploration, Graph, Group, GroupKey, Resistance, StateId, Target, defects};
use crate::traces::{Bound, Collection, Selector, Trace, TraceSet};

/// Of the failing runs, and of the passing ones.
const MOST_RUNS: usize = 100;

pub(crate) struct Defect {
    pub exploration: Arc<Exploration>,
    pub keys: Vec<GroupKey>,
    /// A shortest run into each group, shortest first.
    pub examples: Vec<Trace>,
    /// For each state where a run can fail: the events that are still to come, and how many of them are a cycle.
    pub(super) exits: BTreeMap<StateId, Trace>,
    pub(super) to_exit: Distances,
    /// The states from which every run ends in some defect, or stays in one of these groups for ever.
    pub(super) hopeless: Distances,
    pub(super) failing: Vec<Trace>,
    pub(super) passing: Vec<Trace>,
    /// Whether those are all the runs that there are.
    pub(super) has_all_runs: bool,
}

impl Defect {
    /// Nothing, if the selectors pick no group. With none, they pick every defect.
    pub fn of(exploration: &Arc<Exploration>, selectors: &[Selector]) -> Option<Self> {
        budget::announce("Collecting failing and passing runs".to_owned());
        let every_defect = [Selector::default()];
        let selectors = if selectors.is_empty() { &every_defect } else { selectors };
        let mut groups = Selector::groups(selectors, exploration);
        groups.sort_by_key(|group| group.example.len());
        groups.first()?;
        let (graph, predecessors) = (&exploration.graph, exploration.predecessors());
        let keys: Vec<GroupKey> = groups.iter().map(|group| group.key).collect();
        let exits = exits(graph, &groups, &keys);
        let starving = groups.iter().flat_map(|group| starving(exploration, group));
        let mut defect = Self {
            exploration: exploration.clone(),
            examples: groups.iter().map(|group| Trace::example_of(group)).collect(),
            to_exit: predecessors.distances(graph, Resistance::None, exits.keys().map(|&state| (state, None))),
            hopeless: predecessors.distances(
                graph,
                Resistance::Everybody,
                defects(graph).chain(starving.map(|it| (it, None))),
            ),
            keys,
            exits,
            failing: Vec::new(),
            passing: Vec::new(),
            has_all_runs: false,
        };
        // A set that is too large to work out leaves the examples, and random walks.
        let [(failing, has_failing), (passing, has_passing)] =
            [Collection::Violating(selectors.to_vec()), Collection::Passing].map(|collection| {
                let set = TraceSet::collect(exploration, &collection);
                let Ok(set) = set.and_then(|set| set.bounded(Bound::Length(None))) else { return (Vec::new(), false) };
                let (runs, are_all) = set.sample(MOST_RUNS, usize::MAX);
                (runs, are_all && set.caveats.is_empty())
            });
        defect.failing = failing;
        let missed: Vec<Trace> = defect.examples.iter().filter(|it| !defect.failing.contains(it)).cloned().collect();
        defect.failing.extend(missed);
        defect.has_all_runs = has_failing && has_passing && !passing.is_empty();
        defect.passing = if passing.is_empty() { defect.harmless_walks() } else { passing };
        Some(defect)
    }

    pub fn program(&self) -> &Arc<Program> {
        self.exploration.program()
    }

    pub(super) fn graph(&self) -> &Graph {
        &self.exploration.graph
    }

    pub fn titles(&self) -> Vec<String> {
        self.keys.iter().map(|key| key.title(self.program())).collect()
    }

    /// Which runs the figures come from.
    pub fn basis(&self) -> String {
        let (failing, passing) = (self.failing.len(), self.passing.len());
        let whence = if self.has_all_runs { "all" } else { "a sample of" };
        let cut = self.graph().cut.map(|cut| format!(" The search was incomplete: {cut}.")).unwrap_or_default();
        format!("From {whence} {failing} failing and {passing} passing runs.{cut}")
    }

    /// Where no run ends normally, these stand in: random runs as long as the failing ones, that could still pass.
    fn harmless_walks(&self) -> Vec<Trace> {
        let (graph, mut random) = (self.graph(), fastrand::Rng::with_seed(0));
        let length = self.failing.iter().map(|run| run.events.len()).max().unwrap_or(0);
        let mut walk = || {
            let (mut state, mut events) = (0, Vec::new());
            while events.len() < length {
                let ways = graph.edges(state).filter_map(|edge| Some((edge.event, edge.target.state()?)));
                let ways: Vec<_> = ways.filter(|(_, target)| !self.hopeless.has(*target)).collect();
                let Some((event, target)) = random.choice(ways) else { break };
                events.push(event);
                state = target;
            }
            Trace::of(events, 0)
        };
        (0..MOST_RUNS).map(|_| walk()).filter(|run| !run.events.is_empty()).collect()
    }

    /// The shortest run into the same groups that can be had by leaving events out of this one. An endless run keeps
    /// its cycle.
    pub fn shrink(&self, run: &Trace) -> Trace {
        let graph = self.graph();
        let Some(last) = graph.follow(&run.events).nth(run.events.len().wrapping_sub(1)) else { return run.clone() };
        let groups_at = |state, event| -> Vec<GroupKey> {
            let endings = graph.exits_of(state).filter(|(last, _)| *last == event);
            endings
                .flat_map(|(_, it)| GroupKey::all_of(&graph.program, it, event))
                .filter(|it| self.keys.contains(it))
                .collect()
        };
        let (goal, event, kept) = match last.target {
            Target::State(state) => (state, None, run.cycle),
            _ => (last.source, Some(last.event), 1),
        };
        let wanted = groups_at(goal, event);
        let is_goal = |state| match run.cycle > 0 || wanted.is_empty() {
            true => state == goal,
            false => wanted.iter().all(|key| groups_at(state, event).contains(key)),
        };
        let (free, tail) = run.events.split_at(run.events.len() - kept);
        Trace::of([shortest_subsequence(graph, free, is_goal).as_deref().unwrap_or(free), tail].concat(), run.cycle)
    }
}

/// Breadth first. Of two ways to a state that are as long, the one that has used up less of `events` is the better.
fn shortest_subsequence(graph: &Graph, events: &[EventId], is_goal: impl Fn(StateId) -> bool) -> Option<Vec<EventId>> {
    let mut positions: FxHashMap<EventId, Vec<usize>> = FxHashMap::default();
    events.iter().enumerate().for_each(|(at, &event)| positions.entry(event).or_default().push(at));
    let mut least_used = FxHashMap::from_iter([(0, 0)]);
    // Each with its state, the events used up, and the node before it.
    let mut nodes = vec![(0, 0, 0)];
    let mut open = VecDeque::from([0]);
    while let Some(node) = open.pop_front() {
        let (state, used, _) = nodes[node];
        if is_goal(state) {
            let path = std::iter::successors(Some(node), |&it| Some(nodes[it].2)).take_while(|&it| it > 0);
            return Some(path.map(|it| events[nodes[it].1 - 1]).collect::<Vec<_>>().into_iter().rev().collect());
        }
        for edge in graph.edges(state) {
            let next = positions.get(&edge.event).and_then(|all| all.get(all.partition_point(|&at| at < used)));
            if let (Some(at), Some(target)) = (next, edge.target.state())
                && least_used.get(&target).is_none_or(|&least| at + 1 < least)
            {
                least_used.insert(target, at + 1);
                open.push_back(nodes.len());
                nodes.push((target, at + 1, node));
            }
        }
    }
    None
}

fn exits(graph: &Graph, groups: &[&Group], keys: &[GroupKey]) -> BTreeMap<StateId, Trace> {
    let mut exits = BTreeMap::new();
    for (state, event, ending) in graph.exits() {
        if GroupKey::all_of(&graph.program, ending, event).any(|key| keys.contains(&key)) {
            exits.entry(state).or_insert_with(|| Trace::of(event.into_iter().collect(), 0));
        }
    }
    for group in groups {
        let start = group.cycle_edges(graph).first().map(|edge| edge.source);
        exits.extend(start.map(|state| (state, Trace::of(group.cycle.clone(), group.cycle.len()))));
    }
    exits
}

/// The states from which no run gets out of an endless group: it cannot leave the starved `must`, or the environment
/// never has another turn.
fn starving(exploration: &Exploration, group: &Group) -> Vec<StateId> {
    let (graph, outlook) = (&exploration.graph, exploration.outlook());
    if group.cycle.is_empty() {
        return Vec::new();
    }
    let caught = || graph.state_ids().filter(|&state| is_caught(graph, group, state));
    let gets_out = |edge: Edge| match group.starved {
        Some(must) => graph.leaves(edge, must),
        None => edge.target.state().is_some_and(|target| !is_caught(graph, group, target)),
    };
    let leaving = caught().filter(|&state| graph.edges(state).any(gets_out));
    let relief = exploration.predecessors().distances(graph, Resistance::None, leaving.map(|state| (state, None)));
    caught().filter(|&state| !relief.has(state) && !outlook.leads_to_unexplored(state)).collect()
}

/// Whether a state rests at an endless group's `must` or, for a divergence, is in the middle of a superstep.
pub(super) fn is_caught(graph: &Graph, group: &Group, state: StateId) -> bool {
    match group.starved {
        Some(must) => graph.program.rests_at(graph.state(state), must),
        None => !group.cycle.is_empty() && graph.edges(state).any(|edge| graph.is_by_system(edge)),
    }
}
