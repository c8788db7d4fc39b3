//! The game between system and environment: who wins where, and how. `docs/controllers.md` gives its rules.
//!
//! - [`Exploration::game`] says who wins from each state and edge, and [`Exploration::realizability`] sums that up.
//! - [`Controller`] is how the system wins, and [`Machine`] is the same with as few nodes as could be found.
//! - [`CounterPlay`] is how the environment wins, and [`Summary`] is a small picture of that.
//! - [`avoidances`] says of each group whether the system can avoid it.
//! - [`conflict`] and [`needed_assumptions`] say which scenarios the result rests on.
//!
//! All of these can take as long as a search, so they belong on a worker.

mod arena;
mod avoidance;
mod controller;
mod counter;
mod game_value;
mod hollow;
mod machine;
mod needs;
mod safety;
mod solver;
mod stack;
mod strategy;
mod summary;
#[cfg(test)]
mod tests;
mod verdict;

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use language::Side;
use language::text::counted;

pub use avoidance::{Avoidance, avoidances};
pub use controller::Controller;
pub use counter::{Commentary, CounterPlay};
pub use game_value::GameValue;
pub use hollow::can_be_hollow;
pub use machine::{Machine, MachineNode};
pub use needs::{Conflict, Needs, conflict, needed_assumptions};
pub use strategy::Memory;
pub use summary::Summary;
pub use verdict::Realizability;

use crate::budget;
use crate::engine::{Place, Program};
use crate::explore::{Edge, Exploration, Graph, Resistance, StateId, Target, defects};
use arena::{Arena, Node, Rules, is_guarantee};
use solver::Solver;

/// Who wins from each state. On a graph that was cut, a side wins only if it does so whatever lies beyond.
pub struct Game {
    /// The states that each side wins.
    regions: [FixedBitSet; 2],
    /// For each side, the game in which it loses what is unexplored. On a complete graph the first serves both.
    solutions: [OnceLock<Solution>; 2],
}

/// An arena with the nodes from which the system wins.
struct Solution {
    arena: Arc<Arena>,
    winning: FixedBitSet,
}

impl Solution {
    fn of(graph: &Graph, rules: &Rules) -> Self {
        let arena = Arc::new(Arena::of(graph, rules));
        Self { winning: Solver::new(arena.clone()).winning_nodes(), arena }
    }

    fn wins(&self, node: Node) -> bool {
        self.winning.contains(node as usize)
    }
}

impl Game {
    fn of(exploration: &Exploration) -> Self {
        let graph = &exploration.graph;
        budget::announce(format!("Solving the game on {}", counted(graph.state_count(), "state")));
        let states_where = |holds: &dyn Fn(StateId) -> bool| {
            let mut states = FixedBitSet::with_capacity(graph.state_count());
            states.extend(graph.state_ids().filter(|&state| holds(state)).map(|state| state as usize));
            states
        };
        let mut game = Self { regions: Default::default(), solutions: Default::default() };
        game.regions = if graph.cut.is_none() && !exploration.has_defect() {
            [states_where(&|_| true), states_where(&|_| false)]
        } else if only_endings_matter(exploration) {
            let forced = exploration.predecessors().distances(graph, Resistance::System, defects(graph));
            [states_where(&|state| !forced.has(state)), states_where(&|state| forced.has(state))]
        } else {
            let [cautious, hopeful] = [Side::System, Side::Environment].map(|side| game.solution(graph, side));
            [states_where(&|state| cautious.wins(state)), states_where(&|state| !hopeful.wins(state))]
        };
        game
    }

    /// Nobody, where it depends on what is unexplored.
    pub fn winner(&self, state: StateId) -> Option<Side> {
        [Side::System, Side::Environment].into_iter().find(|&side| self.regions[side as usize].contains(state as usize))
    }

    /// Who wins once the edge's event has occurred.
    pub fn winner_after(&self, graph: &Graph, edge: Edge) -> Option<Side> {
        match edge.target {
            Target::State(state) => self.winner(state),
            Target::Ending(ending) if graph.ending(ending).kind.is_defect() => Some(Side::Environment),
            Target::Ending(_) => Some(Side::System),
            Target::Unexplored => None,
        }
    }

    /// The number of states that a side is known to win.
    pub fn count(&self, side: Side) -> usize {
        self.regions[side as usize].count_ones(..)
    }

    fn solution(&self, graph: &Graph, side: Side) -> &Solution {
        let wins_unexplored = side == Side::Environment && graph.cut.is_some();
        self.solutions[usize::from(wins_unexplored)]
            .get_or_init(|| Solution::of(graph, &Rules { wins_unexplored, ..Rules::default() }))
    }
}

impl Exploration {
    /// Solves the game, the first time.
    pub fn game(&self) -> &Game {
        self.game.get_or_init(|| Game::of(self))
    }

    /// The game, if it has been solved.
    pub fn solved_game(&self) -> Option<&Game> {
        self.game.get()
    }

    /// Whether the system is known to win from a state.
    pub fn is_winning(&self, state: StateId) -> bool {
        self.game().winner(state) == Some(Side::System)
    }
}

/// Whether the system wins every endless run. Under `fair`, the groups leave out runs that a controller can lose.
fn only_endings_matter(exploration: &Exploration) -> bool {
    let program = exploration.program();
    exploration.graph.cut.is_none()
        && exploration.groups.iter().all(|group| group.endless.is_empty())
        && !(program.spec.fair && program.musts().any(|must| is_guarantee(program, must)))
}

/// `Answered(clients[0]) (line 19)`
pub fn must_name(program: &Program, must: Place) -> String {
    format!("{} (line {})", program.instances[must.instance].name, program.line_name(program.span_of(must)))
}
