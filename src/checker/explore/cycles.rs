//! All the cycles on which endless runs go wrong in one way, and what those cycles have in common.

use fixedbitset::FixedBitSet;
use language::Value;

use super::components::Components;
use super::graph::{Graph, StateId};
use super::liveness::{CycleQuery, assumed_musts};
use crate::engine::{Attribute, EventId, Place};

/// The fair cycles that starve one `must` or, with none, the cycles on which the system never gives way.
pub struct Cycles {
    pub must: Option<Place>,
    assumed: Vec<Place>,
    /// The largest sets of states that such a cycle can tour. Each is ascending.
    components: Vec<Vec<StateId>>,
    members: FixedBitSet,
}

#[derive(Debug, PartialEq, Eq)]
pub struct CycleSummary {
    pub states: usize,
    /// The events that every one of the cycles has.
    pub always: Vec<EventId>,
    /// The events that none has, although they occur elsewhere.
    pub never: Vec<EventId>,
    /// The attributes that change elsewhere, and have this one value all round all the cycles.
    pub fixed: Vec<(Attribute, Value)>,
}

impl Cycles {
    pub fn of(graph: &Graph, must: Option<Place>) -> Self {
        let assumed = assumed_musts(&graph.program);
        let cycle_query = CycleQuery { graph, of: must.into(), assumed: &assumed, without: None };
        let components = cycle_query.fair_components(&mut Components::new(graph), cycle_query.suspect_states(), false);
        let members = components.iter().flatten().map(|&state| state as usize).collect();
        Self { must, assumed, components, members }
    }

    pub fn contains(&self, state: StateId) -> bool {
        self.members.contains(state as usize)
    }

    /// One of them that begins and ends in this state, if any goes through it.
    pub fn through(&self, graph: &Graph, state: StateId) -> Option<Vec<EventId>> {
        let component = self.components.iter().find(|states| states.binary_search(&state).is_ok())?;
        Some(self.cycle_query(graph, None).cycle(component, state))
    }

    pub fn summary(&self, graph: &Graph) -> CycleSummary {
        let (program, cycle_query) = (&graph.program, self.cycle_query(graph, None));
        let mut on_some = program.no_events();
        for component in &self.components {
            let edges =
                component.iter().flat_map(|&state| graph.edges(state)).filter(|&edge| cycle_query.follows(edge));
            let inner = edges.filter(|edge| edge.target.state().is_some_and(|it| component.binary_search(&it).is_ok()));
            on_some.extend(inner.map(|edge| edge.event.index()));
        }
        let is_missed = |event: &EventId| graph.coverage.occurred.contains(event) && !on_some.contains(event.index());
        CycleSummary {
            states: self.members.count_ones(..),
            always: self.unavoidable_events(graph),
            never: program.events().filter(is_missed).collect(),
            fixed: program.all_attributes().filter_map(|it| Some((it, self.fixed_value(graph, it)?))).collect(),
        }
    }

    /// Only the events of one cycle can be in all. One is, if no such cycle is left without it.
    fn unavoidable_events(&self, graph: &Graph) -> Vec<EventId> {
        let Some(first) = self.components.first() else { return Vec::new() };
        let (mut finder, mut seen) = (Components::new(graph), graph.program.no_events());
        let mut events = self.cycle_query(graph, None).cycle(first, first[0]);
        events.retain(|&event| {
            let states = self.members.ones().map(|state| state as StateId).collect();
            !seen.put(event.index())
                && self.cycle_query(graph, Some(event)).fair_components(&mut finder, states, true).is_empty()
        });
        events
    }

    fn fixed_value(&self, graph: &Graph, attribute: Attribute) -> Option<Value> {
        let value_in = |state| graph.program.attribute_value(graph.state(state), attribute);
        let value = value_in(*self.components.first()?.first()?);
        crate::budget::checkpoint();
        let stays = self.components.iter().flatten().all(|&state| value_in(state) == value);
        (stays && graph.state_ids().any(|state| value_in(state) != value)).then_some(value)
    }

    fn cycle_query<'a>(&'a self, graph: &'a Graph, without: Option<EventId>) -> CycleQuery<'a> {
        CycleQuery { graph, of: self.must.into(), assumed: &self.assumed, without }
    }
}
