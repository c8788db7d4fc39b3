//! The groups of violations that are being explained, and the failing and passing runs to explain them by.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use checker::budget;
use checker::engine::{EventId, Program};
use checker::explore::{Distances, Edge, Exploration, Graph, Group, GroupKey, Resistance, StateId, Target, defects};
use rustc_hash::{FxHashMap, FxHashSet};
use traces::sets::{Selector, Trace};

use crate::sample::Sample;

pub struct Defect {
    pub exploration: Arc<Exploration>,
    pub keys: Vec<GroupKey>,
    /// A shortest run into each group, shortest first.
    pub examples: Vec<Trace>,
    /// For each state where a run can fail: the events that are still to come, and how many of them are a cycle.
    pub(crate) exits: BTreeMap<StateId, Trace>,
    pub(crate) to_exit: Distances,
    /// The states from which every run ends in some defect, or stays in one of these groups for ever.
    pub(crate) hopeless: Distances,
    /// After a search that was cut short: the states from which no run is known to pass.
    doubtful: Option<Distances>,
    key_set: FxHashSet<GroupKey>,
    pub(crate) sample: Sample,
}

/// What is known of the runs from a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passability {
    CanPass,
    Fails,
    /// Each of them fails, or leaves the part that was explored.
    Unknown,
}

/// The groups that the selectors pick, shortest first. With no selector, that is every defect.
pub(crate) fn picked<'a>(exploration: &'a Exploration, selectors: &[Selector]) -> Vec<&'a Group> {
    let mut groups = Selector::groups(&or_every_defect(selectors), exploration);
    groups.sort_by_key(|group| group.example.len());
    groups
}

fn or_every_defect(selectors: &[Selector]) -> Vec<Selector> {
    if selectors.is_empty() { vec![Selector::default()] } else { selectors.to_vec() }
}

impl Defect {
    /// Nothing, if the selectors pick no group. With none, they pick every defect.
    pub fn of(exploration: &Arc<Exploration>, selectors: &[Selector]) -> Option<Self> {
        budget::announce("Collecting failing and passing runs");
        let mut defect = Self::of_groups(exploration, picked(exploration, selectors))?;
        let drawn = budget::with_share_of_time(0.25, || Sample::draw(&defect, &or_every_defect(selectors)));
        defect.sample = drawn.unwrap_or_else(|_| Sample::least(&defect));
        Some(defect)
    }

    /// With no sample of runs.
    pub(crate) fn of_groups(exploration: &Arc<Exploration>, mut groups: Vec<&Group>) -> Option<Self> {
        groups.sort_by_key(|group| group.example.len());
        groups.first()?;
        let (graph, predecessors) = (&exploration.graph, exploration.predecessors());
        let keys: Vec<GroupKey> = groups.iter().map(|group| group.key).collect();
        let key_set = keys.iter().copied().collect();
        let exits = exits(graph, &groups, &key_set);
        let trapped: Vec<StateId> = groups.iter().flat_map(|group| trapped(exploration, group)).collect();
        let starving = trapped.iter().filter(|&&state| !exploration.defect_distances().leads_to_unexplored(state));
        let failures = defects(graph).chain(starving.map(|&state| (state, None)));
        let doubts = || {
            let unexpanded = graph.state_ids().skip(graph.expanded_count());
            let states = unexpanded.chain(trapped.iter().copied()).map(|state| (state, None));
            let edges = graph.state_ids().flat_map(|state| graph.edges(state));
            let unexplored = edges.filter(|it| it.target == Target::Unexplored).map(|it| (it.source, Some(it.event)));
            defects(graph).chain(states).chain(unexplored)
        };
        Some(Self {
            exploration: exploration.clone(),
            examples: groups.iter().map(|group| Trace::example_of(group)).collect(),
            to_exit: predecessors.distances(graph, Resistance::None, exits.keys().map(|&state| (state, None))),
            hopeless: predecessors.distances(graph, Resistance::Everybody, failures),
            doubtful: graph.cut.map(|_| predecessors.distances(graph, Resistance::Everybody, doubts())),
            keys,
            key_set,
            exits,
            sample: Sample::default(),
        })
    }

    /// Whether no group of defects is left out.
    pub(crate) fn is_every_defect(&self) -> bool {
        self.exploration.groups.iter().all(|group| !group.key.kind.is_defect() || self.has(&group.key))
    }

    /// Whether a group is among those being explained.
    pub(crate) fn has(&self, key: &GroupKey) -> bool {
        self.key_set.contains(key)
    }

    pub(crate) fn passability(&self, state: StateId) -> Passability {
        if self.hopeless.has(state) || self.graph().failed_start.is_some() {
            Passability::Fails
        } else if self.doubtful.as_ref().is_some_and(|it| it.has(state)) {
            Passability::Unknown
        } else {
            Passability::CanPass
        }
    }

    pub(crate) fn passability_after(&self, edge: Edge) -> Passability {
        match edge.target {
            Target::State(state) => self.passability(state),
            Target::Ending(ending) if self.graph().ending(ending).kind.is_defect() => Passability::Fails,
            Target::Ending(_) => Passability::CanPass,
            Target::Unexplored => Passability::Unknown,
        }
    }

    /// A replay looks at each instance and each enabled event, at each of the run's events.
    pub(crate) fn cost_of_replaying(&self, run: &Trace) -> usize {
        let enabled = self.graph().transition_count() / self.graph().state_count().max(1);
        (run.events.len() + 1) * (self.program().instances.len() + enabled + 10)
    }

    /// Some that end normally or, where none does, that could still pass.
    pub fn passing_runs(&self) -> &[Trace] {
        &self.sample.passing
    }

    pub fn program(&self) -> &Arc<Program> {
        self.exploration.program()
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.exploration.graph
    }

    pub fn titles(&self) -> Vec<String> {
        self.keys.iter().map(|key| key.title(self.program())).collect()
    }

    /// Which runs the figures come from.
    pub fn basis(&self) -> String {
        let cut = self.graph().cut.map(|cut| format!(" The search was incomplete: {cut}.")).unwrap_or_default();
        format!("{}{cut}", self.sample.describe())
    }

    /// The shortest run into the same groups that can be had by leaving events out of this one. An endless run keeps
    /// its cycle.
    pub fn shrink(&self, run: &Trace) -> Trace {
        let graph = self.graph();
        let Some(last) = graph.follow(&run.events).nth(run.events.len().wrapping_sub(1)) else { return run.clone() };
        let groups_at = |state, event| -> Vec<GroupKey> {
            let endings = graph.exits_of(state).filter(|(last, _)| *last == event);
            endings.flat_map(|(_, it)| GroupKey::all_of(&graph.program, it, event)).filter(|it| self.has(it)).collect()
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

fn exits(graph: &Graph, groups: &[&Group], keys: &FxHashSet<GroupKey>) -> BTreeMap<StateId, Trace> {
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

/// The states from which no known run gets out of an endless group: it cannot leave the starved `must`, or the
/// environment never has another turn.
fn trapped(exploration: &Exploration, group: &Group) -> Vec<StateId> {
    let graph = &exploration.graph;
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
    caught().filter(|&state| !relief.has(state)).collect()
}

/// Whether a state rests at an endless group's `must` or, for a divergence, is in the middle of a superstep.
pub(crate) fn is_caught(graph: &Graph, group: &Group, state: StateId) -> bool {
    match group.starved {
        Some(must) => graph.program.rests_at(graph.state(state), must),
        None => !group.cycle.is_empty() && graph.edges(state).any(|edge| graph.is_by_system(edge)),
    }
}
