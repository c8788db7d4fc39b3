//! Violations grouped by kind, scenario and last event.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::count::{Count, path_counts};
use super::game::Goal;
use super::graph::{Edge, Graph, StateId};
use super::liveness;
use super::progress::Progress;
use crate::engine::{Acceptance, Culprit, Ending, EventId, InstanceId, Kind, Place, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct GroupKey {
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

    pub fn scenario_name<'a>(&self, program: &'a Program) -> Option<&'a str> {
        self.scenario.map(|scenario| program.spec.scenarios[scenario].name.as_str())
    }

    pub fn event_name(&self, program: &Program) -> Option<String> {
        self.event.map(|event| program.event_name(event))
    }

    pub fn acceptance(&self, program: &Program) -> Acceptance {
        Acceptance::Group {
            kind: self.kind,
            scenario: self.scenario_name(program).map(str::to_owned),
            event: self.event_name(program),
        }
    }

    /// Stays the same across configurations and edits, which the numbers do not.
    pub fn title(&self, program: &Program) -> String {
        let scenario = self.scenario_name(program).map(|name| format!(" of {name}")).unwrap_or_default();
        let event = self.event_name(program).map(|name| format!(" at {name}")).unwrap_or_default();
        format!("{}{scenario}{event}", self.kind)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub key: GroupKey,
    /// A shortest run to the violation, or to a state on an offending cycle.
    pub example: Vec<EventId>,
    /// Continues an endless example, and returns to where it began.
    pub cycle: Vec<EventId>,
    /// How a finite example ends.
    pub ending: Option<Ending>,
    /// The `must` that the cycle never leaves.
    pub starved: Option<Place>,
    /// The instances that an endless run violates. A divergence has `None`.
    pub endless: Vec<Option<InstanceId>>,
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

struct Tally {
    ending: Ending,
    nearest: StateId,
    /// The exits whose runs have not been counted. Any that remain have infinitely many, or after Cancel at least one.
    uncounted: usize,
    traces: BigUint,
    violations: BigUint,
}

pub(super) fn find(graph: &Graph, progress: &Progress) -> Vec<Group> {
    let mut groups = finite_groups(graph, progress);
    for (key, lasso) in liveness::lassos(graph, progress) {
        if graph.program.waives_group(key.kind, key.scenario, None) {
            continue;
        }
        let finite = groups.remove(&key);
        let group = Group {
            key,
            example: graph.path_to(lasso.start),
            cycle: lasso.cycle,
            ending: None,
            starved: lasso.must,
            endless: lasso.instances,
            traces: Count::Endless,
            violations: Count::Endless,
        };
        let group = match finite.filter(|finite| finite.example.len() <= group.example.len()) {
            Some(Group { example, ending, .. }) => Group { example, ending, cycle: Vec::new(), starved: None, ..group },
            None => group,
        };
        groups.insert(key, group);
    }
    groups.into_values().collect()
}

fn finite_groups(graph: &Graph, progress: &Progress) -> BTreeMap<GroupKey, Group> {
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
        return keys.map(|(key, violated)| group(key, Vec::new(), ending.clone(), count(1), count(violated))).collect();
    }
    let mut tallies: FxHashMap<GroupKey, Tally> = FxHashMap::default();
    for (state, event, ending) in graph.exits() {
        for key in GroupKey::all_of(&graph.program, ending, event) {
            let fresh = || Tally {
                ending: ending.clone(),
                nearest: state,
                uncounted: 0,
                traces: BigUint::ZERO,
                violations: BigUint::ZERO,
            };
            tallies.entry(key).or_insert_with(fresh).uncounted += 1;
        }
    }
    if !tallies.is_empty() {
        path_counts(graph, progress, |state, runs| {
            for (event, ending) in graph.exits_of(state) {
                for (key, violated) in GroupKey::with_violations(&graph.program, ending, event) {
                    tallies.entry(key).and_modify(|tally| {
                        tally.uncounted -= 1;
                        tally.traces += runs;
                        tally.violations += runs * violated;
                    });
                }
            }
        });
    }
    let is_cancelled = progress.is_cancelled();
    let finish = |(key, tally): (GroupKey, Tally)| {
        let count = |sum| {
            if is_cancelled { Count::AtLeast(sum + tally.uncounted) } else { Count::of(graph, tally.uncounted, sum) }
        };
        let mut example = graph.path_to(tally.nearest);
        example.extend(key.event);
        group(key, example, tally.ending, count(tally.traces), count(tally.violations))
    };
    tallies.into_iter().map(finish).collect()
}
