//! Violations grouped by kind, scenario and last event.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::count::{Count, path_counts};
use super::game::Goal;
use super::graph::{Edge, Graph, StateId};
use super::liveness;
use crate::budget::{self, Stop};
use crate::engine::{Culprit, Ending, EventId, GroupName, Kind, Place, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupKey {
    pub kind: Kind,
    pub scenario: Option<usize>,
    pub event: Option<EventId>,
}

impl GroupKey {
    /// The groups that a run with this ending is in, each once.
    pub fn all_of<'a>(
        program: &'a Program,
        ending: &'a Ending,
        event: Option<EventId>,
    ) -> impl Iterator<Item = Self> + 'a {
        Self::with_violations(program, ending, event).map(|(key, _)| key)
    }

    /// The same, each with the number of instances that the run violates.
    pub fn with_violations<'a>(
        program: &'a Program,
        ending: &'a Ending,
        event: Option<EventId>,
    ) -> impl Iterator<Item = (Self, usize)> + 'a {
        let by_scenario = ending.culprits.chunk_by(|a, b| a.scenario(program) == b.scenario(program));
        by_scenario.map(move |culprits| {
            (Self { kind: ending.kind, scenario: culprits[0].scenario(program), event }, culprits.len())
        })
    }

    /// The group of the endless runs that starve a `must` or, with none, that diverge.
    pub fn of_endless(program: &Program, must: Option<Place>) -> Self {
        let kind = if must.is_some() { Kind::Liveness } else { Kind::Divergence };
        Self { kind, scenario: must.map(|must| program.instances[must.instance].scenario), event: None }
    }

    pub fn scenario_name<'a>(&self, program: &'a Program) -> Option<&'a str> {
        self.scenario.map(|scenario| program.spec.scenarios[scenario].name.as_str())
    }

    pub fn event_name(&self, program: &Program) -> Option<String> {
        self.event.map(|event| program.event_name(event))
    }

    pub fn name(&self, program: &Program) -> GroupName {
        program.group_name(self.kind, self.scenario, self.event)
    }

    pub fn title(&self, program: &Program) -> String {
        self.name(program).to_string()
    }
}

#[derive(Clone, Debug)]
pub struct Group {
    pub key: GroupKey,
    /// A shortest run to the violation, or to a state on an offending cycle.
    pub example: Vec<EventId>,
    /// Continues an endless example, and returns to where it began.
    pub cycle: Vec<EventId>,
    /// How a finite example ends.
    pub ending: Option<Ending>,
    /// The `must` that the cycle never leaves.
    pub starved: Option<Place>,
    /// The `must`s that some endless run starves. A divergence has `None`.
    pub endless: Vec<Option<Place>>,
    pub traces: Count,
    /// Counts a run once for each instance that it violates.
    pub violations: Count,
}

impl Group {
    /// The edges of the example's cycle.
    pub fn cycle_edges(&self, graph: &Graph) -> Vec<Edge> {
        graph.follow(self.example.iter().chain(&self.cycle)).skip(self.example.len()).collect()
    }

    /// Where runs end in this group, and the states of the example's cycle.
    pub fn goals<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = Goal> + 'a {
        let exits = graph
            .exits()
            .filter(|&(_, event, ending)| GroupKey::all_of(&graph.program, ending, event).any(|key| key == self.key));
        exits
            .map(|(state, event, _)| (state, event))
            .chain(self.cycle_edges(graph).into_iter().map(|edge| (edge.source, None)))
    }

    /// Why the example is a violation, in a sentence for each instance at fault.
    pub fn reasons(&self, program: &Program) -> Vec<String> {
        if let Some(must) = self.starved {
            return vec![Culprit::starved(program, must).describe(program)];
        }
        let culprits = self.ending.iter().flat_map(|ending| &ending.culprits);
        culprits.filter(|it| it.scenario(program) == self.key.scenario).map(|it| it.describe(program)).collect()
    }
}

/// What the search saw of a group whose runs end.
pub(super) struct Sighting {
    /// The first state in which one does, and how.
    pub nearest: StateId,
    pub ending: usize,
    pub exits: usize,
}

#[derive(Default)]
struct Tally {
    /// The exits whose runs have been counted. Any others have infinitely many, or after a stop at least one.
    counted: usize,
    traces: BigUint,
    violations: BigUint,
}

/// After a stop, the counts are lower bounds, and endless groups may be missing.
pub(super) fn find(graph: &Graph) -> (Vec<Group>, Option<Stop>) {
    let lassos = budget::attempt(|| liveness::lassos(graph));
    let (mut groups, counting) = finite_groups(graph);
    let stop = lassos.as_ref().err().copied().or(counting);
    for (key, lasso) in lassos.unwrap_or_default() {
        if graph.program.waives_group(key.kind, key.scenario, None) {
            continue;
        }
        let finite = groups.remove(&key);
        let group = Group {
            key,
            example: budget::exempt(|| graph.path_to(lasso.start)),
            cycle: lasso.cycle,
            ending: None,
            starved: lasso.must,
            endless: lasso.musts,
            traces: Count::Endless,
            violations: Count::Endless,
        };
        let group = match finite.filter(|finite| finite.example.len() <= group.example.len()) {
            Some(Group { example, ending, .. }) => Group { example, ending, cycle: Vec::new(), starved: None, ..group },
            None => group,
        };
        groups.insert(key, group);
    }
    (groups.into_values().collect(), stop)
}

fn finite_groups(graph: &Graph) -> (BTreeMap<GroupKey, Group>, Option<Stop>) {
    let group = |key, example, ending, traces, violations| {
        (
            key,
            Group {
                key,
                example,
                cycle: Vec::new(),
                ending: Some(ending),
                starved: None,
                endless: Vec::new(),
                traces,
                violations,
            },
        )
    };
    if let Some(ending) = &graph.failed_start {
        let count = |count: usize| Count::Exact(count.into());
        let keys = GroupKey::with_violations(&graph.program, ending, None);
        let groups = keys.map(|(key, violated)| group(key, Vec::new(), ending.clone(), count(1), count(violated)));
        return (groups.collect(), None);
    }
    if graph.sightings.is_empty() {
        return (BTreeMap::new(), None);
    }
    let mut tallies: FxHashMap<GroupKey, Tally> = FxHashMap::default();
    let add = |state, runs: &BigUint| {
        for (event, ending) in graph.exits_of(state) {
            for (key, violated) in GroupKey::with_violations(&graph.program, ending, event) {
                let tally = tallies.entry(key).or_default();
                tally.counted += 1;
                tally.traces += runs;
                tally.violations += runs * violated;
            }
        }
    };
    let stop = budget::attempt(|| path_counts(graph, add)).err();
    let mut paths: FxHashMap<StateId, Vec<EventId>> = FxHashMap::default();
    let finish = |(&key, sighting): (&GroupKey, &Sighting)| {
        let tally = tallies.remove(&key).unwrap_or_default();
        let uncounted = sighting.exits - tally.counted;
        let count =
            |sum| if stop.is_some() { Count::AtLeast(sum + uncounted) } else { Count::of(graph, uncounted, sum) };
        let mut example = paths.entry(sighting.nearest).or_insert_with(|| graph.path_to(sighting.nearest)).clone();
        example.extend(key.event);
        group(key, example, graph.ending(sighting.ending).clone(), count(tally.traces), count(tally.violations))
    };
    (budget::exempt(|| graph.sightings.iter().map(finish).collect()), stop)
}
