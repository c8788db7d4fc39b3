//! An environment that heads for one group of violations.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::engine::EventId;
use crate::explore::{Distances, Edge, Exploration, Group, GroupKey, Resistance, StateId, Target};

pub(crate) struct Adversary {
    exploration: Arc<Exploration>,
    key: GroupKey,
    /// Against the system's best play.
    forced: Distances,
    /// If the system plays along.
    possible: Distances,
    /// For an endless violation, the events that go on round its cycle from each of its states.
    cycle: FxHashMap<StateId, EventId>,
}

impl Adversary {
    pub fn new(exploration: Arc<Exploration>, group: &Group) -> Self {
        let (graph, key) = (&exploration.graph, group.key);
        let cycle = group.cycle_edges(graph).iter().map(|edge| (edge.source, edge.event)).collect();
        let [forced, possible] = [Resistance::System, Resistance::None]
            .map(|resists| exploration.predecessors().distances(graph, resists, group.goals(graph)));
        Self { key, forced, possible, cycle, exploration }
    }

    /// The fewest events to the violation from here, and whether the system is powerless against it.
    pub fn reach(&self, state: &[u64]) -> Option<(u32, bool)> {
        self.reach_from(self.exploration.graph.find(state)?)
    }

    pub fn reach_from(&self, state: StateId) -> Option<(u32, bool)> {
        let forced = self.forced.get(state).map(|distance| (distance, true));
        forced.or_else(|| self.possible.get(state).map(|distance| (distance, false)))
    }

    /// The next event on the shortest forcing route, or failing that on the shortest route. One of the system's means
    /// that the move is left to the system.
    pub fn next_event(&self, state: &[u64]) -> Option<EventId> {
        let graph = &self.exploration.graph;
        let state = graph.find(state)?;
        if let Some(&event) = self.cycle.get(&state) {
            return Some(event);
        }
        let (distance, is_forced) = self.reach_from(state)?;
        let distances = if is_forced { &self.forced } else { &self.possible };
        let gets_nearer = |edge: &Edge| match edge.target {
            Target::State(next) => distances.get(next).is_some_and(|rest| rest < distance),
            Target::Ending(ending) => {
                GroupKey::all_of(&graph.program, graph.ending(ending), Some(edge.event)).any(|key| key == self.key)
            }
            Target::Unexplored => false,
        };
        graph.edges(state).filter(gets_nearer).min_by_key(|&edge| graph.is_by_system(edge)).map(|edge| edge.event)
    }
}
