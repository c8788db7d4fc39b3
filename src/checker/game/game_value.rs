//! What the game makes of a state or an event, for marks and colours.

use language::Side;

use crate::explore::{Edge, Exploration, StateId, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameValue {
    /// A controller avoids every defect from here.
    Winning,
    /// None does, but the system can keep the run from ending in one.
    Losing,
    /// The environment can end the run in a defect within this many events.
    Doomed(u32),
    /// It depends on what is unexplored, the game has not been solved, or the spec has no run to judge.
    Unknown,
}

impl Exploration {
    /// By what has been worked out so far.
    pub fn game_value(&self, state: StateId) -> GameValue {
        match (self.defect_distances().forced.get(state), self.solved_game().and_then(|game| game.winner(state))) {
            (Some(within), _) => GameValue::Doomed(within),
            (None, Some(Side::System)) if self.vacuity().is_none() => GameValue::Winning,
            (None, Some(Side::Environment)) => GameValue::Losing,
            (None, _) => GameValue::Unknown,
        }
    }

    /// The edge's own event counts toward a defect's distance.
    pub fn game_value_after(&self, edge: Edge) -> GameValue {
        match edge.target {
            Target::State(state) => match self.game_value(state) {
                GameValue::Doomed(within) => GameValue::Doomed(within + 1),
                other => other,
            },
            Target::Ending(ending) if self.graph.ending(ending).kind.is_defect() => GameValue::Doomed(1),
            Target::Ending(_) if self.vacuity().is_none() => GameValue::Winning,
            Target::Ending(_) | Target::Unexplored => GameValue::Unknown,
        }
    }
}
