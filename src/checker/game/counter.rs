//! Counter play-out: the user plays the system, and this plays the environment, fairly, and wins.

use std::collections::BTreeSet;
use std::sync::Arc;

use language::Side;
use language::text::counted;
use rustc_hash::FxHashMap;

use super::arena::{Colour, Node, edges_by};
use super::must_name;
use super::solver::Way;
use super::strategy::{Memory, Strategy};
use crate::budget;
use crate::engine::{EventId, Place, Program};
use crate::explore::{Edge, Exploration, GroupKey, StateId, Target};

/// It keeps no position of its own, so the user can go back and try something else at any time.
pub struct CounterPlay {
    pub(super) exploration: Arc<Exploration>,
    strategy: Strategy,
    /// The picks that [`CounterPlay::answer_at`] has been given in each state.
    tried: FxHashMap<StateId, BTreeSet<EventId>>,
    /// For the nodes outside a round that have been asked about, where they lead.
    threats: FxHashMap<Node, Threat>,
}

/// How the environment means to win, if the system holds out as long as it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Threat {
    /// The run will end in a defect, such as this one.
    Defect(GroupKey),
    /// This `must` will stay open for ever.
    Starve(Place),
    /// The system will have to go on alone for ever.
    Diverge,
}

/// What the environment is doing in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tactic {
    pub threat: Threat,
    /// False while it is still steering toward the cycles that carry out an endless threat.
    pub has_arrived: bool,
    /// The promise that it keeps next, so as to stay fair.
    pub keeping: Option<Place>,
}

/// How things stand after a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commentary {
    pub tactic: Tactic,
    /// The most events that the system can hold out, if a defect that ends the run is forced.
    pub within: Option<u32>,
    /// The system's events that were picked in this state before, in this run or in another.
    pub tried: Vec<EventId>,
    /// If a losing cycle has closed: the run's events from this position on, repeated for ever, lose.
    pub cycle_from: Option<usize>,
}

impl Tactic {
    pub fn describe(self, program: &Program) -> String {
        let threat = match self.threat {
            Threat::Defect(key) => format!("Forcing {}", key.title(program)),
            Threat::Starve(must) if self.has_arrived => format!("Starving {}", must_name(program, must)),
            Threat::Starve(must) => format!("Steering to starve {}", must_name(program, must)),
            Threat::Diverge if self.has_arrived => "Watching a superstep that cannot end well".to_owned(),
            Threat::Diverge => "Steering to a superstep that cannot end well".to_owned(),
        };
        match self.keeping {
            Some(promise) => format!("{threat}, while keeping {}", must_name(program, promise)),
            None => threat,
        }
    }
}

impl Commentary {
    pub fn describe(&self, program: &Program) -> String {
        let tactic = self.tactic.describe(program);
        match (self.within, self.cycle_from) {
            (Some(events), _) => format!("{tactic}: a defect comes within {}", counted(events, "event")),
            (_, Some(from)) => format!("{tactic}. A losing cycle has closed: it begins with event {}", from + 1),
            _ => tactic,
        }
    }
}

impl CounterPlay {
    pub fn new(exploration: Arc<Exploration>) -> Self {
        budget::announce("Working out the environment's strategy");
        let solution = exploration.game().solution(&exploration.graph, Side::Environment);
        let strategy = Strategy::new(solution, Side::Environment);
        exploration.defect_distances();
        Self { exploration, strategy, tried: FxHashMap::default(), threats: FxHashMap::default() }
    }

    /// The event that occurs next: the system's `pick`, or one of the environment's, which may be cutting in.
    ///
    /// Nothing, if the run has ended, if the environment is not known to win, or if the system has events and `pick`
    /// is none of them.
    pub fn answer_at(&mut self, state: StateId, memory: &Memory, pick: Option<EventId>) -> Option<EventId> {
        let pick = edges_by(&self.exploration.graph, state, Side::System).find(|edge| Some(edge.event) == pick);
        let answer = self.reply(state, memory, pick)?;
        if let Some(pick) = pick {
            self.tried.entry(state).or_default().insert(pick.event);
        }
        Some(answer.event)
    }

    /// Nothing, if the run has ended in an event, or the environment is not known to win.
    pub fn commentary(&mut self, run: &[EventId]) -> Option<Commentary> {
        let positions = self.positions(run)?;
        let (present, earlier) = positions.split_last()?;
        let (state, exploration) = (present.0, self.exploration.clone());
        let tactic = self.tactic(state, &present.1)?;
        let mut tried = self.tried.get(&state).cloned().unwrap_or_default();
        let from_here = earlier.iter().zip(run).filter(|((source, _), _)| *source == state).map(|(_, &event)| event);
        tried.extend(from_here.filter(|&event| exploration.program().side(event) == Side::System));
        // A cycle proves something only if the environment's moves in it were this strategy's.
        let mut is_own = |at: usize| self.replies(earlier[at].0, &earlier[at].1).iter().any(|it| it.event == run[at]);
        let cycle_from =
            earlier.iter().rposition(|it| it == present).filter(|&from| (from..run.len()).all(&mut is_own));
        let within = exploration.defect_distances().forced.get(state);
        Some(Commentary { tactic, within, tried: tried.into_iter().collect(), cycle_from })
    }

    pub fn after(&mut self, memory: &Memory, edge: Edge) -> Memory {
        self.strategy.after(&self.exploration.graph, memory, edge)
    }

    /// The state and memory before each event and after the last, if the graph has them all.
    pub(super) fn positions(&mut self, run: &[EventId]) -> Option<Vec<(StateId, Memory)>> {
        let exploration = self.exploration.clone();
        let mut positions = vec![(0, Memory::default())];
        for edge in exploration.graph.follow(run) {
            let memory = self.after(&positions.last()?.1, edge);
            positions.push((edge.target.state()?, memory));
        }
        (positions.len() > run.len() && exploration.graph.state_count() > 0).then_some(positions)
    }

    /// What can occur next, over all of the system's picks.
    pub(super) fn replies(&mut self, state: StateId, memory: &Memory) -> Vec<Edge> {
        let mut picks: Vec<Option<Edge>> = edges_by(&self.exploration.graph, state, Side::System).map(Some).collect();
        picks.extend(picks.is_empty().then_some(None));
        picks.into_iter().filter_map(|pick| self.reply(state, memory, pick)).collect()
    }

    fn reply(&mut self, state: StateId, memory: &Memory, pick: Option<Edge>) -> Option<Edge> {
        let (graph, arena) = (&self.exploration.graph, self.strategy.arena.clone());
        self.strategy.way(state)?;
        if pick.is_none() && arena.owner(state) == Side::System {
            return None;
        }
        let options = pick.into_iter().chain(edges_by(graph, state, Side::Environment));
        let quickest = options.filter_map(|edge| Some((self.forced_after(edge)?, edge))).min_by_key(|(rest, _)| *rest);
        if let Some((_, edge)) = quickest {
            return Some(edge);
        }
        let mut node = state;
        if let Some(pick) = pick {
            node = arena.target(arena.link_of(graph, state, pick));
            if !arena.is_midway(node) {
                return Some(pick);
            }
            let [_, cut_in] = arena.replies(node);
            if self.strategy.decide(node, memory)?.link != cut_in {
                return Some(pick);
            }
            node = arena.target(cut_in);
        }
        arena.edge_of(graph, state, node, self.strategy.decide(node, memory)?.link)
    }

    /// The events that are left after this one, if a defect is then forced.
    fn forced_after(&self, edge: Edge) -> Option<u32> {
        match edge.target {
            Target::State(next) => self.exploration.defect_distances().forced.get(next),
            Target::Ending(ending) => self.exploration.graph.ending(ending).kind.is_defect().then_some(0),
            Target::Unexplored => None,
        }
    }

    pub(super) fn tactic(&mut self, state: StateId, memory: &Memory) -> Option<Tactic> {
        let stages = self.strategy.decide(state, memory)?.stages;
        let keeping = stages.iter().rev().find_map(|&(colour, _)| match colour {
            Colour::Served(promise) => self.strategy.arena.musts.get(promise as usize).copied(),
            _ => None,
        });
        let threat = self.threat(state)?;
        let has_arrived = matches!(threat, Threat::Defect(_)) || matches!(self.strategy.way(state)?, Way::Round(_));
        Some(Tactic { threat, has_arrived, keeping })
    }

    /// Follows the best play of both sides to a defect or a round.
    fn threat(&mut self, mut node: Node) -> Option<Threat> {
        let mut passed = Vec::new();
        let threat = loop {
            budget::checkpoint();
            if let Some(&known) = self.threats.get(&node) {
                break known;
            }
            passed.push(node);
            match self.onward(node)? {
                Ok(next) => node = next,
                Err(threat) => break threat,
            }
        };
        self.threats.extend(passed.into_iter().map(|node| (node, threat)));
        Some(threat)
    }

    /// The next node of the best play, or the threat in which it ends.
    fn onward(&self, node: Node) -> Option<Result<Node, Threat>> {
        let (graph, arena) = (&self.exploration.graph, &self.strategy.arena);
        let forced = &self.exploration.defect_distances().forced;
        let defect =
            |ending, event| GroupKey::all_of(&graph.program, ending, event).next().map(Threat::Defect).map(Err);
        if let Some(distance) = forced.get(node) {
            if let Some(ending) = graph.dead_end(node) {
                return defect(ending, None);
            }
            let edge = graph.edges(node).find(|&edge| self.forced_after(edge) == distance.checked_sub(1))?;
            return match edge.target {
                Target::Ending(ending) => defect(graph.ending(ending), Some(edge.event)),
                target => target.state().map(Ok),
            };
        }
        match self.strategy.way(node)? {
            Way::Round(round) => Some(Err(match self.strategy.starved_in(round) {
                Some(must) => Threat::Starve(arena.musts[must as usize]),
                None => Threat::Diverge,
            })),
            Way::Approach(link) if arena.owner(node) == Side::Environment => Some(Ok(arena.target(link))),
            Way::Approach(_) => {
                let is_forced = |node: Node| node == arena.lost || forced.has(node);
                let holds_out = |&next: &Node| match arena.is_midway(next) {
                    true => !is_forced(arena.target(arena.replies(next)[0])),
                    false => !is_forced(next),
                };
                arena.links(node).map(|link| arena.target(link)).find(holds_out).map(Ok)
            }
        }
    }
}
