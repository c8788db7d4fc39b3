//! Endless runs that are defects: fair cycles that starve a `must`, and supersteps that need never end.
//!
//! Strong fairness is decided by refinement. Within a component, an obligation that none of its edges meets rules out
//! the states that raise it. What is left is split again, until a component has no such states, and so is fair.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use language::Side;
use rayon::prelude::*;

use super::components::Components;
use super::graph::{Edge, Graph, StateId};
use super::groups::GroupKey;
use crate::budget::{self, Checked};
use crate::engine::{EventId, Place, Program};

pub(super) struct Lasso {
    /// The state nearest to the start that lies on an offending cycle.
    pub start: StateId,
    pub cycle: Vec<EventId>,
    pub must: Option<Place>,
    /// All of the group's `must`s that some endless run starves.
    pub musts: Vec<Option<Place>>,
}

pub(super) fn lassos(graph: &Graph) -> BTreeMap<GroupKey, Lasso> {
    let program = &graph.program;
    let assumed = assumed_musts(program);
    let cycle_queries = cycle_queries(program);
    let budget = budget::current();
    let offence = |components: &mut Components<'_>, &must: &Option<Place>| {
        let cycle_query = CycleQuery { graph, of: must.into(), assumed: &assumed, without: None };
        let component =
            budget.enter(|| cycle_query.fair_components(components, cycle_query.suspect_states(), true)).pop()?;
        Some((must, component))
    };
    let fair_components: Vec<_> =
        cycle_queries.par_iter().map_init(|| Components::new(graph), offence).flatten().collect();

    let mut lassos: BTreeMap<GroupKey, Lasso> = BTreeMap::new();
    for (must, component) in fair_components {
        let key = GroupKey::of_endless(program, must);
        if lassos.get(&key).is_none_or(|known| component[0] < known.start) {
            let cycle =
                CycleQuery { graph, of: must.into(), assumed: &assumed, without: None }.cycle(&component, component[0]);
            let musts = lassos.remove(&key).map(|known| known.musts).unwrap_or_default();
            lassos.insert(key, Lasso { start: component[0], cycle, must, musts });
        }
        lassos.entry(key).and_modify(|lasso| lasso.musts.push(must));
    }
    lassos
}

/// Each `must` that a guarantee could starve at, and `None` if the system could diverge.
pub fn cycle_queries(program: &Program) -> Vec<Option<Place>> {
    let owed = program.musts().filter(|must| program.scenario(must.instance).kind.is_guarantee());
    owed.map(Some).chain(program.can_diverge().then_some(None)).collect()
}

pub(super) fn assumed_musts(program: &Program) -> Vec<Place> {
    program.musts().filter(|must| !program.scenario(must.instance).kind.is_guarantee()).collect()
}

pub(super) fn has_fair_cycle(graph: &Graph) -> bool {
    let cycle_query = CycleQuery { graph, of: Endless::Any, assumed: &assumed_musts(&graph.program), without: None };
    !cycle_query.fair_components(&mut Components::new(graph), cycle_query.suspect_states(), true).is_empty()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Endless {
    /// A guarantee rests at this `must` for ever.
    Starving(Place),
    /// The system goes on alone for ever.
    Diverging,
    Any,
}

impl From<Option<Place>> for Endless {
    fn from(must: Option<Place>) -> Self {
        must.map_or(Self::Diverging, Self::Starving)
    }
}

/// Whether there is an endless run of some kind.
pub(super) struct CycleQuery<'a> {
    pub graph: &'a Graph,
    pub of: Endless,
    /// The assumptions' `must`s.
    pub assumed: &'a [Place],
    /// An event that the cycle may not take.
    pub without: Option<EventId>,
}

#[derive(Clone, Copy)]
enum Obligation {
    Leave(Place),
    Occur(EventId),
}

/// The obligations that some edges leave unmet.
struct Unmet {
    musts: Vec<Place>,
    occurred: FixedBitSet,
}

impl CycleQuery<'_> {
    pub fn follows(&self, edge: Edge) -> bool {
        Some(edge.event) != self.without
            && match self.of {
                // Both of its ends rest at the `must`, so the edge leaves it only if it is odd.
                Endless::Starving(must) => !self.graph.is_odd(edge, must),
                Endless::Diverging => self.graph.is_by_system(edge),
                Endless::Any => true,
            }
    }

    pub fn suspect_states(&self) -> Vec<StateId> {
        let graph = self.graph;
        match self.of {
            Endless::Any => graph.state_ids().collect(),
            Endless::Starving(must) => graph.states_where(graph.program.test_for_resting_at(must)),
            Endless::Diverging => {
                let is_systems = |&state: &StateId| graph.edges(state).next().is_some_and(|it| graph.is_by_system(it));
                graph.state_ids().filter(is_systems).collect()
            }
        }
    }

    /// The largest fair components among the states, or only the one that is nearest to the start.
    pub fn fair_components(
        &self,
        components: &mut Components<'_>,
        states: Vec<StateId>,
        nearest_only: bool,
    ) -> Vec<Vec<StateId>> {
        let graph = self.graph;
        let mut open = components.cyclic(&states, |edge| self.follows(edge));
        let mut members = FixedBitSet::with_capacity(if open.is_empty() { 0 } else { graph.state_count() });
        let mut found: Vec<Vec<StateId>> = Vec::new();
        open.sort_unstable_by_key(|component| std::cmp::Reverse(component[0]));
        while let Some(component) = open.pop() {
            if nearest_only && found.last().is_some_and(|nearest| nearest[0] < component[0]) {
                continue;
            }
            component.iter().for_each(|&state| members.insert(state as usize));
            let is_inner = |edge: &Edge| {
                edge.target.state().is_some_and(|it| members.contains(it as usize)) && self.follows(*edge)
            };
            let unmet = self.unmet(component.iter().flat_map(|&state| graph.edges(state)).filter(is_inner));
            component.iter().for_each(|&state| members.remove(state as usize));
            let fair: Vec<StateId> =
                component.iter().copied().checked().filter(|&state| self.raised(state, &unmet).is_none()).collect();
            if fair.len() == component.len() {
                found.retain(|_| !nearest_only);
                found.push(component);
            } else {
                open.extend(components.cyclic(&fair, |edge| self.follows(edge)));
            }
        }
        found
    }

    fn unmet(&self, edges: impl Iterator<Item = Edge>) -> Unmet {
        let mut unmet = Unmet { musts: self.assumed.to_vec(), occurred: self.graph.program.no_events() };
        for edge in edges {
            unmet.occurred.insert(edge.event.index());
            unmet.musts.retain(|&must| !self.graph.leaves(edge, must));
        }
        unmet
    }

    /// An unmet obligation that visiting this state again and again would bring.
    fn raised(&self, state: StateId, unmet: &Unmet) -> Option<Obligation> {
        // Fairness plays no part in divergence.
        if self.of == Endless::Diverging {
            return None;
        }
        let (graph, program) = (self.graph, &self.graph.program);
        let enabled =
            |side| graph.edges(state).map(|edge| edge.event).filter(move |&event| program.side(event) == side);
        let words = graph.state(state);
        let can_be_left = |&&must: &&Place| {
            program.rests_at(words, must) && program.could_leave(words, must, enabled(Side::Environment))
        };
        let neglected =
            || enabled(Side::System).find(|event| program.spec.fair && !unmet.occurred.contains(event.index()));
        unmet
            .musts
            .iter()
            .find(can_be_left)
            .map(|&must| Obligation::Leave(must))
            .or_else(|| neglected().map(Obligation::Occur))
    }

    /// A fair cycle through a state of a fair component: a shortest one, plus a detour for each obligation.
    pub fn cycle(&self, component: &[StateId], start: StateId) -> Vec<EventId> {
        let returns = |edge: Edge| edge.target.state() == Some(start);
        let mut cycle = self.path(component, start, returns);
        loop {
            let unmet = self.unmet(cycle.iter().copied());
            let Some(obligation) = cycle.iter().find_map(|edge| self.raised(edge.source, &unmet)) else {
                return cycle.iter().map(|edge| edge.event).collect();
            };
            let detour = self.path(component, start, |edge| match obligation {
                Obligation::Leave(must) => self.graph.leaves(edge, must),
                Obligation::Occur(event) => edge.event == event,
            });
            let reached =
                detour.last().and_then(|edge| edge.target.state()).expect("a fair component meets what it raises");
            cycle.extend(detour);
            if reached != start {
                cycle.extend(self.path(component, reached, returns));
            }
        }
    }

    /// A shortest path inside the component whose last edge is wanted.
    fn path(&self, component: &[StateId], from: StateId, wanted: impl Fn(Edge) -> bool) -> Vec<Edge> {
        let stays = |edge: &Edge| edge.target.state().is_some_and(|target| component.binary_search(&target).is_ok());
        let edges = |state| self.graph.edges(state).filter(|edge| self.follows(*edge) && stays(edge));
        super::paths::shortest_path(from, usize::MAX, edges, |mut edges| edges.find(|&it| wanted(it)))
            .unwrap_or_default()
    }
}
