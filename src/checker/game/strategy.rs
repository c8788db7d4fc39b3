//! How one side wins, worked out as far as a play needs it.
//!
//! In a *round*, the side goes for a few colours in turn. Each turn is a *stage*. Where it cannot force the stage's
//! colour, it wins a smaller game without that colour, which has rounds of its own. The memory is the present stage at
//! each depth.

use std::collections::BTreeMap;
use std::sync::Arc;

use language::Side;
use smallvec::SmallVec;

use super::Solution;
use super::arena::{Arena, Colour, Link, Must, Node};
use super::solver::{Scope, Solver, Way};
use crate::budget;
use crate::explore::{Edge, Graph, StateId};

/// Any memory wins from any winning state, so play can begin anywhere with the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory(SmallVec<[Colour; 2]>);

struct Round {
    /// Ascending.
    nodes: Vec<Node>,
    scope: Scope,
    /// Ascending.
    colours: Vec<Colour>,
    starved: Option<Must>,
    /// For each colour, once it has been needed: a way for each node. Rounds are positions in `Strategy::rounds`.
    stages: Vec<Option<Vec<Way>>>,
}

/// What a strategy does at a node.
pub(super) struct Decision {
    /// It means nothing at the other side's nodes.
    pub link: Link,
    /// The colour that it is going for at each depth, and the one that follows.
    pub stages: SmallVec<[(Colour, Colour); 4]>,
}

pub(super) struct Strategy {
    pub arena: Arc<Arena>,
    side: Side,
    /// For each node that the side wins.
    ways: Vec<Option<Way>>,
    rounds: Vec<Round>,
    /// Absent while at work, so that one that was stopped halfway is not used again.
    solver: Option<Solver>,
}

impl Strategy {
    pub fn new(solution: &Solution, side: Side) -> Self {
        let arena = solution.arena.clone();
        let nodes = (0..arena.node_count() as Node).filter(|&node| solution.wins(node) == (side == Side::System));
        let nodes: Vec<Node> = nodes.collect();
        let mut solver = Solver::new(arena.clone());
        let mut strategy = Self { ways: vec![None; arena.node_count()], arena, side, rounds: Vec::new(), solver: None };
        let ways = if side == Side::System {
            let ways = vec![Way::Round(0); nodes.len()];
            strategy.add_round(nodes.clone(), Scope::default(), strategy.duties(), None);
            ways
        } else {
            let rest = solver.escape_defects(nodes.clone());
            strategy.ways_of(&mut solver, &nodes, &rest, &Scope::default())
        };
        for (node, way) in nodes.into_iter().zip(ways) {
            strategy.ways[node as usize] = Some(way);
        }
        Self { solver: Some(solver), ..strategy }
    }

    /// One round of all its duties lets the system meet a `must` wherever it can, also where it would win without.
    fn duties(&self) -> Vec<Colour> {
        let stuck = self.arena.labels.iter().flat_map(|label| &label.stuck);
        let mut duties: Vec<Colour> = stuck.map(|&must| Colour::Free(must)).collect();
        duties.extend(self.arena.must_hand_over.then_some(Colour::EnvironmentEvent));
        duties.sort_unstable();
        duties.dedup();
        duties
    }

    /// Nothing, where the side does not win.
    pub fn decide(&mut self, node: Node, memory: &Memory) -> Option<Decision> {
        let mut way = self.ways[node as usize]?;
        let mut stages = SmallVec::new();
        loop {
            let number = match way {
                Way::Approach(link) => return Some(Decision { link, stages }),
                Way::Round(number) => number as usize,
            };
            let round = &self.rounds[number];
            if round.colours.is_empty() {
                return Some(Decision { link: self.link_within(round, node), stages });
            }
            let remembered = memory.0.get(stages.len());
            let stage = remembered.map_or(0, |colour| round.colours.partition_point(|other| other < colour));
            let [stage, next] = [stage, stage + 1].map(|at| at % round.colours.len());
            stages.push((round.colours[stage], round.colours[next]));
            let position = round.nodes.binary_search(&node).expect("a round has the nodes that name it");
            way = self.stage(number, stage)[position];
        }
    }

    /// The edge that the system picks in a state, if it has one and wins there.
    pub fn pick(&mut self, graph: &Graph, state: StateId, memory: &Memory) -> Option<Edge> {
        if self.arena.owner(state) != Side::System {
            return None;
        }
        let link = self.decide(state, memory)?.link;
        self.arena.edge_of(graph, state, state, link)
    }

    /// The memory after an edge, whoever chose it.
    pub fn after(&mut self, graph: &Graph, memory: &Memory, edge: Edge) -> Memory {
        let (arena, state) = (self.arena.clone(), edge.source);
        let mut memory = memory.clone();
        let is_cut_in = arena.owner(state) == Side::System && !graph.is_by_system(edge);
        // The environment's memory follows only the event, so any pick will do for it.
        let link = match is_cut_in {
            true if self.side == Side::System => self.decide(state, &memory).map(|decision| decision.link),
            true => None,
            false => Some(arena.link_of(graph, state, edge)),
        };
        let link = link.unwrap_or(arena.links(state).start);
        self.note(&mut memory, state, link);
        let pick = arena.target(link);
        if arena.is_midway(pick) {
            let reply = arena.replies(pick)[usize::from(is_cut_in)];
            self.note(&mut memory, pick, reply);
            if is_cut_in {
                let cutting_in = arena.target(reply);
                self.note(&mut memory, cutting_in, arena.link_of(graph, cutting_in, edge));
            }
        }
        edge.target.state().map_or_else(Memory::default, |next| self.on_arrival(next, memory))
    }

    /// Lets the system pass over the duties that the next event meets whatever it is.
    pub fn on_arrival(&self, state: StateId, memory: Memory) -> Memory {
        if self.side == Side::Environment {
            return memory;
        }
        let duties = &self.rounds[0].colours;
        let present = memory.0.first().map_or(0, |colour| duties.partition_point(|other| other < colour));
        let is_open = |duty: &&Colour| !self.arena.links(state).all(|link| self.arena.label(link).has(**duty));
        match duties[present..].iter().chain(&duties[..present]).find(is_open) {
            Some(duty) if memory.0.first() == Some(duty) => memory,
            open => Memory(open.into_iter().copied().collect()),
        }
    }

    /// The memory with which the system goes for this first.
    pub fn aiming_at(colour: Colour) -> Memory {
        Memory([colour].into_iter().collect())
    }

    /// At the outermost depth.
    pub fn way(&self, node: Node) -> Option<Way> {
        self.ways[node as usize]
    }

    pub fn starved_in(&self, round: u32) -> Option<Must> {
        self.rounds[round as usize].starved
    }

    fn note(&mut self, memory: &mut Memory, node: Node, link: Link) {
        let Some(Decision { stages, .. }) = self.decide(node, memory) else { return };
        if let Some(depth) = stages.iter().position(|&(colour, _)| self.arena.label(link).has(colour)) {
            memory.0 = stages[..depth].iter().map(|&(colour, _)| colour).chain([stages[depth].1]).collect();
        }
    }

    fn link_within(&self, round: &Round, node: Node) -> Link {
        let stays = |&link: &Link| {
            round.scope.allows(&self.arena, self.arena.label_number(link))
                && round.nodes.binary_search(&self.arena.target(link)).is_ok()
        };
        self.arena.links(node).find(stays).expect("a run can stay in a round")
    }

    fn stage(&mut self, round: usize, stage: usize) -> &[Way] {
        if self.rounds[round].stages[stage].is_none() {
            let mut solver = self.solver.take().unwrap_or_else(|| Solver::new(self.arena.clone()));
            let Round { nodes, scope, colours, .. } = &self.rounds[round];
            let (nodes, narrower) = (nodes.clone(), scope.without(colours[stage]));
            let rest = solver.out_of_reach(self.side, colours[stage], &nodes, scope);
            self.rounds[round].stages[stage] = Some(self.ways_of(&mut solver, &nodes, &rest, &narrower));
            self.solver = Some(solver);
        }
        self.rounds[round].stages[stage].as_deref().unwrap_or_default()
    }

    /// The ways of all `nodes`, of which the solver has yet to solve `rest`.
    fn ways_of(&mut self, solver: &mut Solver, nodes: &[Node], rest: &[Node], scope: &Scope) -> Vec<Way> {
        solver.rounds.clear();
        solver.solve(rest, scope);
        debug_assert!(rest.iter().all(|&node| solver.winner(node) == Some(self.side)));
        let mut ways: Vec<Way> = nodes.iter().map(|&node| solver.way(node)).collect();
        let mut members: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for (position, way) in ways.iter().enumerate() {
            if let Way::Round(number) = way {
                members.entry(*number).or_default().push(position);
            }
        }
        for (number, positions) in members {
            budget::checkpoint();
            positions.iter().for_each(|&position| ways[position] = Way::Round(self.rounds.len() as u32));
            let nodes: Vec<Node> = positions.into_iter().map(|position| nodes[position]).collect();
            let scope = solver.rounds[number as usize].clone();
            let judgement = solver.judge(&nodes, &scope);
            self.add_round(nodes, scope, judgement.colours, judgement.starved);
        }
        ways
    }

    fn add_round(&mut self, nodes: Vec<Node>, scope: Scope, colours: Vec<Colour>, starved: Option<Must>) {
        self.rounds.push(Round { nodes, scope, stages: vec![None; colours.len()], colours, starved });
    }
}
