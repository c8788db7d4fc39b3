//! The environment's strategy as a small graph, with states merged by what it is doing there.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::counter::{CounterPlay, Tactic};
use super::strategy::Memory;
use crate::budget;
use crate::engine::EventId;
use crate::explore::StateId;

/// The summary follows the strategy to this many pairs of a state and a memory.
const MOST_POSITIONS: usize = 50_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The first is where play begins. There are none if the environment does not win from there.
    pub phases: Vec<Phase>,
    /// For two positions in `phases`, which may be the same, the events that lead from one to the other.
    pub steps: BTreeMap<(usize, usize), BTreeSet<EventId>>,
    /// Whether the strategy goes on beyond what was looked at.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phase {
    pub tactic: Tactic,
    pub states: BTreeSet<StateId>,
    /// A shortest run into it, from the start.
    pub example: Vec<EventId>,
}

impl CounterPlay {
    /// What the environment does after this run, whatever the system picks.
    pub fn summary(&mut self, run: &[EventId]) -> Summary {
        let mut summary = Summary::default();
        let Some(first) = self.positions(run).and_then(|mut positions| positions.pop()) else { return summary };
        // Each with the position and the event by which it was first reached.
        let mut positions: IndexMap<(StateId, Memory), Option<(usize, EventId)>> = IndexMap::from([(first, None)]);
        let (mut phases, mut moves) = (Vec::new(), Vec::new());
        while let Some(((state, memory), _)) = positions.get_index(phases.len()) {
            budget::checkpoint();
            let (source, state, memory) = (phases.len(), *state, memory.clone());
            let Some(tactic) = self.tactic(state, &memory).filter(|_| source < MOST_POSITIONS) else { break };
            let phase = summary.phases.iter().position(|phase| phase.tactic == tactic).unwrap_or_else(|| {
                let back = std::iter::successors(positions[source], |&(before, _)| positions[before]);
                let mut onward: Vec<EventId> = back.map(|(_, event)| event).collect();
                onward.reverse();
                summary.phases.push(Phase { tactic, states: BTreeSet::new(), example: [run, &onward].concat() });
                summary.phases.len() - 1
            });
            summary.phases[phase].states.insert(state);
            phases.push(phase);
            for edge in self.replies(state, &memory) {
                let Some(next) = edge.target.state() else { continue };
                let entry = positions.entry((next, self.after(&memory, edge)));
                moves.push((source, edge.event, entry.index()));
                entry.or_insert(Some((source, edge.event)));
            }
        }
        summary.is_cut = positions.len() > MOST_POSITIONS;
        for (source, event, target) in moves.into_iter().filter(|&(_, _, target)| target < phases.len()) {
            summary.steps.entry((phases[source], phases[target])).or_default().insert(event);
        }
        summary
    }
}
