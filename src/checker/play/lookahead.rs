//! Searches from a state on the fly, in a graph that grows only where a question needs it.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexMap;
use language::Side;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::budget;
use crate::engine::{EventId, Program, State, Stepper};

/// Past this many edges, the graph is dropped before the next decision.
const MOST_EDGES: usize = 4_000_000;
/// A search for a rest looks at this many states breadth first, for a short reaction, and then dives.
const BROAD: usize = 2_000;

pub(super) type NodeId = usize;

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub event: EventId,
    pub by_system: bool,
    pub next: Next,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Next {
    Node(NodeId),
    Defect,
    /// The run is outside the assumptions.
    Escape,
}

/// How the system plays in a question.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum System {
    Resists,
    Helps,
}

/// The search has looked at as many edges as it may.
#[derive(Clone, Copy, Debug)]
pub(super) struct GaveUp;

/// The edges that a question may still look at.
pub(super) struct Effort {
    pub edges: usize,
}

impl Effort {
    fn spend(&mut self, edges: usize) -> Result<(), GaveUp> {
        budget::checkpoint();
        self.edges = self.edges.checked_sub(edges).ok_or(GaveUp)?;
        Ok(())
    }
}

#[derive(Default)]
struct Node {
    moves: Option<Arc<[Move]>>,
    is_defect: bool,
    /// For each way that the system plays: no defect comes in fewer events than the first, and one within the second.
    bounds: [(u32, Option<u32>); 2],
    rest: Rest,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Rest {
    #[default]
    Unknown,
    /// Some reaction of this length ends well, and unless it is empty it leads through a node with a shorter one.
    Within(u32),
    Never,
}

pub(super) struct Lookahead {
    program: Arc<Program>,
    stepper: Stepper,
    nodes: IndexMap<State, Node, FxBuildHasher>,
    edge_count: usize,
}

impl Lookahead {
    pub fn new(program: Arc<Program>) -> Self {
        Self { stepper: Stepper::new(program.clone()), program, nodes: IndexMap::default(), edge_count: 0 }
    }

    /// Begins a decision. Node numbers from before are void.
    pub fn root(&mut self, state: &[u64]) -> NodeId {
        if self.edge_count > MOST_EDGES {
            (self.nodes, self.edge_count) = (IndexMap::default(), 0);
        }
        intern(&mut self.nodes, state)
    }

    pub fn state(&self, node: NodeId) -> &State {
        self.nodes.get_index(node).expect("nodes stay until the next root").0
    }

    pub fn moves(&mut self, node: NodeId) -> Arc<[Move]> {
        if let Some(moves) = &self.nodes[node].moves {
            return moves.clone();
        }
        let state = self.state(node).clone();
        let expansion = self.stepper.expand(&state);
        let make_move = |(slot, &event): (usize, &EventId)| {
            let next = match expansion.successor(slot) {
                Ok(state) => Next::Node(intern(&mut self.nodes, state)),
                Err(ending) if ending.kind.is_defect() => Next::Defect,
                Err(_) => Next::Escape,
            };
            Move { event, by_system: self.program.side(event) == Side::System, next }
        };
        let moves: Arc<[Move]> = expansion.events.iter().enumerate().map(make_move).collect();
        self.edge_count += moves.len() * state.len().div_ceil(4);
        self.nodes[node].is_defect = expansion.dead_end().is_some();
        self.nodes[node].moves.insert(moves).clone()
    }

    /// Whether a move discharges an open `must` of a guarantee.
    pub fn discharges(&mut self, node: NodeId) -> Vec<EventId> {
        let state = self.state(node).clone();
        let (program, expansion) = (&self.program, self.stepper.expand(&state));
        let guarantees =
            program.active_instances(&state).filter(|&instance| program.scenario(instance).kind.is_guarantee());
        let open: Vec<_> =
            guarantees.flat_map(|instance| program.rests(&state, instance)).filter(|(_, sync)| sync.must).collect();
        let discharges = |&(slot, _): &(usize, &EventId)| {
            let leaves =
                |after: &[u64], must| program.rests_at(after, must) == expansion.odd_musts.contains(&(slot, must));
            expansion.successor(slot).is_ok_and(|after| open.iter().any(|&(must, _)| leaves(after, must)))
        };
        expansion.events.iter().enumerate().filter(discharges).map(|(_, &event)| event).collect()
    }

    /// The fewest events to a defect, if that is at most `depth`.
    pub fn distance(
        &mut self,
        node: NodeId,
        depth: u32,
        system: System,
        effort: &mut Effort,
    ) -> Result<Option<u32>, GaveUp> {
        if !self.falls(node, depth, system, effort)? {
            return Ok(None);
        }
        let (mut low, mut high) = (0, depth);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if self.falls(node, middle, system, effort)? { (low, middle) } else { (middle + 1, high) };
        }
        Ok(Some(low))
    }

    /// Whether a defect comes within `depth` events: an and/or search that stops at the first move that decides.
    fn falls(&mut self, root: NodeId, depth: u32, system: System, effort: &mut Effort) -> Result<bool, GaveUp> {
        struct Frame {
            node: NodeId,
            depth: u32,
            at: usize,
            has_escape: bool,
        }
        let mut frames = vec![Frame { node: root, depth, at: 0, has_escape: false }];
        let mut answer = false;
        while let Some(frame) = frames.last_mut() {
            let moves = self.paid_moves(frame.node, effort)?;
            let mut verdict = self.known(frame.node, frame.depth, system);
            let mut deeper = None;
            while verdict.is_none() && deeper.is_none() {
                effort.spend(1)?;
                let Some(step) = moves.get(frame.at) else {
                    let resists = system == System::Resists && moves.iter().any(|step| step.by_system);
                    verdict = Some(resists && !frame.has_escape);
                    break;
                };
                let is_choice = step.by_system && system == System::Resists;
                let falls = match step.next {
                    _ if is_choice && frame.has_escape => Some(false),
                    Next::Defect => Some(true),
                    Next::Escape => Some(false),
                    Next::Node(next) => self.known(next, frame.depth - 1, system).or_else(|| {
                        deeper = Some(Frame { node: next, depth: frame.depth - 1, at: 0, has_escape: false });
                        None
                    }),
                };
                if let Some(falls) = falls {
                    frame.at += 1;
                    frame.has_escape |= is_choice && !falls;
                    verdict = (falls && !is_choice).then_some(true);
                }
            }
            if let Some(falls) = verdict {
                let (fewest, within) = &mut self.nodes[frame.node].bounds[system as usize];
                if falls {
                    *within = Some(within.map_or(frame.depth, |known| known.min(frame.depth)));
                } else {
                    *fewest = (*fewest).max(frame.depth + 1);
                }
                answer = falls;
                frames.pop();
            }
            frames.extend(deeper);
        }
        Ok(answer)
    }

    fn known(&self, node: NodeId, depth: u32, system: System) -> Option<bool> {
        let node = &self.nodes[node];
        let (fewest, within) = node.bounds[system as usize];
        node.moves.as_ref()?;
        if node.is_defect || within.is_some_and(|within| within <= depth) {
            Some(true)
        } else {
            (depth == 0 || depth < fewest).then_some(false)
        }
    }

    /// The length of some reaction of the system that ends, and without a defect, if there is one.
    pub fn reaction(&mut self, root: NodeId, effort: &mut Effort) -> Result<Option<u32>, GaveUp> {
        let mut parents = FxHashMap::from_iter([(root, None)]);
        let mut open = VecDeque::from([root]);
        while let Some(node) = if parents.len() < BROAD { open.pop_front() } else { open.pop_back() } {
            let moves = self.paid_moves(node, effort)?;
            effort.spend(1)?;
            let length = match self.nodes[node].rest {
                Rest::Within(length) => length,
                Rest::Never => continue,
                Rest::Unknown if self.nodes[node].is_defect => continue,
                Rest::Unknown if moves.iter().all(|step| !step.by_system) => 0,
                Rest::Unknown => {
                    self.widen(node, &moves, &mut parents, &mut open);
                    continue;
                }
            };
            for (node, length) in std::iter::successors(Some(node), |node| parents[node]).zip(length..) {
                self.nodes[node].rest = Rest::Within(length);
            }
            return Ok(self.known_reaction(root));
        }
        parents.keys().for_each(|&node| self.nodes[node].rest = Rest::Never);
        Ok(None)
    }

    pub fn known_reaction(&self, node: NodeId) -> Option<u32> {
        match self.nodes[node].rest {
            Rest::Within(length) => Some(length),
            _ => None,
        }
    }

    /// A shortest reaction of the system that ends in a defect, if there is one.
    pub fn failing_reaction(&mut self, root: NodeId, effort: &mut Effort) -> Result<Option<Vec<EventId>>, GaveUp> {
        let mut parents = FxHashMap::from_iter([(root, None)]);
        let mut open = VecDeque::from([root]);
        while let Some(node) = open.pop_front() {
            let moves = self.paid_moves(node, effort)?;
            effort.spend(moves.len())?;
            let fatal = moves.iter().find(|step| step.by_system && step.next == Next::Defect);
            if fatal.is_some() || self.nodes[node].is_defect {
                let nodes: Vec<NodeId> = std::iter::successors(Some(node), |node| parents[node]).collect();
                let between = |pair: &[NodeId]| {
                    self.moves(pair[1])
                        .iter()
                        .find(|step| step.by_system && step.next == Next::Node(pair[0]))
                        .map(|step| step.event)
                };
                return Ok(Some(
                    nodes.windows(2).rev().filter_map(between).chain(fatal.map(|step| step.event)).collect(),
                ));
            }
            self.widen(node, &moves, &mut parents, &mut open);
        }
        Ok(None)
    }

    fn widen(
        &self,
        node: NodeId,
        moves: &[Move],
        parents: &mut FxHashMap<NodeId, Option<NodeId>>,
        open: &mut VecDeque<NodeId>,
    ) {
        for step in moves.iter().filter(|step| step.by_system) {
            if let Next::Node(next) = step.next {
                parents.entry(next).or_insert_with(|| {
                    open.push_back(next);
                    Some(node)
                });
            }
        }
    }

    fn paid_moves(&mut self, node: NodeId, effort: &mut Effort) -> Result<Arc<[Move]>, GaveUp> {
        let before = self.edge_count;
        let moves = self.moves(node);
        effort.spend(self.edge_count - before)?;
        Ok(moves)
    }
}

fn intern(nodes: &mut IndexMap<State, Node, FxBuildHasher>, state: &[u64]) -> NodeId {
    nodes.get_index_of(state).unwrap_or_else(|| nodes.insert_full(State::from_slice(state), Node::default()).0)
}
