//! The system's winning strategy: what it picks, what it remembers, and what it is working toward.

use std::sync::Arc;

use indexmap::IndexSet;
use language::Side;
use rustc_hash::FxBuildHasher;

use super::arena::{Colour, edges_by, is_guarantee};
use super::hollow::{self, Hollow};
use super::machine::{Machine, MachineNode};
use super::must_name;
use super::strategy::{Memory, Strategy};
use crate::budget;
use crate::engine::{EventId, Place, Program};
use crate::explore::{Edge, Exploration, Graph, StateId};

/// Wins from every state that the system can win, with any [`Memory`]. So play can go on after any winning move.
pub struct Controller {
    exploration: Arc<Exploration>,
    /// Wins wherever the system can.
    plain: Strategy,
    /// Has fewer hollow wins, but may win from fewer states.
    preferred: Option<Strategy>,
    /// The ways in which it wins from the start at the environment's expense.
    pub(super) hollow: Vec<Hollow>,
}

/// What the controller is working toward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Leaving this `must`. It may be unable to get there before the environment has kept a promise.
    Meet { must: Place, awaited: Option<Place> },
    /// Coming to a state in which the environment can keep this promise.
    Allow(Place),
    /// Ending the superstep.
    HandOver,
    /// Nothing is open, so it only keeps away from defects.
    StaySafe,
}

impl Purpose {
    pub fn describe(self, program: &Program) -> String {
        match self {
            Self::Meet { must, awaited: None } => format!("Working toward {}", must_name(program, must)),
            Self::Meet { must, awaited: Some(promise) } => {
                format!("Working toward {}, and relying on {}", must_name(program, must), must_name(program, promise))
            }
            Self::Allow(promise) => format!("Letting the environment keep {}", must_name(program, promise)),
            Self::HandOver => "Working toward the environment's next turn".to_owned(),
            Self::StaySafe => "No must is open: keeping away from defects".to_owned(),
        }
    }
}

impl Controller {
    pub fn new(exploration: Arc<Exploration>) -> Self {
        budget::announce("Building a controller");
        let solution = exploration.game().solution(&exploration.graph, Side::System);
        let mut plain = Strategy::new(solution, Side::System);
        let (preferred, hollow) = hollow::improve(&exploration, solution, &mut plain);
        Self { exploration, plain, preferred, hollow }
    }

    /// The hollow wins, in words.
    pub fn warnings(&self) -> Vec<String> {
        self.hollow.iter().map(|hollow| hollow.describe(self.exploration.program())).collect()
    }

    /// Nothing, where the system has no event or is not known to win.
    pub fn pick(&mut self, state: StateId, memory: &Memory) -> Option<EventId> {
        let (graph, strategy) = self.strategy_at(state);
        let memory = strategy.on_arrival(state, memory.clone());
        strategy.pick(graph, state, &memory).map(|edge| edge.event)
    }

    /// The memory after an event in a state, whoever chose it.
    pub fn after(&mut self, state: StateId, memory: &Memory, event: EventId) -> Memory {
        let (graph, strategy) = self.strategy_at(state);
        let memory = strategy.on_arrival(state, memory.clone());
        graph.edge_by(state, event).map(|edge| strategy.after(graph, &memory, edge)).unwrap_or_default()
    }

    /// Nothing, where the system is not known to win.
    pub fn purpose(&mut self, state: StateId, memory: &Memory) -> Option<Purpose> {
        let (graph, strategy) = self.strategy_at(state);
        let memory = strategy.on_arrival(state, memory.clone());
        let stages = strategy.decide(state, &memory)?.stages;
        let place = |must: u32| strategy.arena.musts.get(must as usize).copied();
        let awaited =
            stages.iter().find_map(|&(colour, _)| if let Colour::Owed(it) = colour { place(it) } else { None });
        Some(match stages.first().filter(|_| memory != Memory::default()) {
            Some(&(Colour::Free(must), _)) => match place(must)? {
                must if is_guarantee(&graph.program, must) => Purpose::Meet { must, awaited },
                promise => Purpose::Allow(promise),
            },
            Some(_) => Purpose::HandOver,
            None => Purpose::StaySafe,
        })
    }

    /// Nothing, unless the system wins from the start.
    pub fn machine(&mut self) -> Option<Machine> {
        let graph = &self.exploration.graph;
        let product = Product::of(graph, self.preferred.as_mut().unwrap_or(&mut self.plain))?;
        let node = |moves: &Vec<(Edge, Option<u32>)>| MachineNode {
            pick: moves.iter().find(|(edge, _)| graph.is_by_system(*edge)).map(|(edge, _)| edge.event),
            next: moves.iter().filter_map(|&(edge, next)| Some((edge.event, next? as usize))).collect(),
        };
        budget::announce("Merging the controller's nodes");
        Some(Machine { nodes: product.moves.iter().map(node).collect() }.merged())
    }

    fn strategy_at(&mut self, state: StateId) -> (&Graph, &mut Strategy) {
        let preferred = self.preferred.as_mut().filter(|strategy| strategy.way(state).is_some());
        (&self.exploration.graph, preferred.unwrap_or(&mut self.plain))
    }
}

/// Everything that can happen under a strategy of the system. Its nodes are pairs of a state and a memory.
pub(super) struct Product {
    /// For each node, the pick and the environment's edges, with the nodes that they lead to. The first is the start.
    pub moves: Vec<Vec<(Edge, Option<u32>)>>,
}

impl Product {
    pub fn of(graph: &Graph, strategy: &mut Strategy) -> Option<Self> {
        strategy.way(0).filter(|_| graph.state_count() > 0)?;
        let mut nodes: IndexSet<(StateId, Memory), FxBuildHasher> = IndexSet::default();
        nodes.insert((0, strategy.on_arrival(0, Memory::default())));
        let mut moves = Vec::new();
        while let Some((state, memory)) = nodes.get_index(moves.len()).cloned() {
            budget::checkpoint();
            let edges =
                strategy.pick(graph, state, &memory).into_iter().chain(edges_by(graph, state, Side::Environment));
            let follow = |edge: Edge| {
                let next = edge.target.state().map(|next| (next, strategy.after(graph, &memory, edge)));
                (edge, next.map(|next| nodes.insert_full(next).0 as u32))
            };
            moves.push(edges.map(follow).collect());
        }
        Some(Self { moves })
    }
}
