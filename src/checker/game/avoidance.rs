//! For each group of defects: whether the system can avoid it, and which choice in its example was the wrong one.

use language::Side;
use language::text::{counted, listed};

use super::arena::{Colour, Rules, edges_by};
use super::safety::SafetyGame;
use super::strategy::Strategy;
use super::{Realizability, Solution, only_endings_matter};
use crate::budget;
use crate::engine::{EventId, Kind, Program};
use crate::explore::{Edge, Exploration, Graph, Group};

/// Without a controller, each group is a game of its own. Beyond the first few, these get this many transitions in all.
const MOST_WORK: usize = 20_000_000;
const FEWEST_GAMES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Avoidance {
    /// A controller avoids it together with every other defect.
    Avoidable(Option<Choice>),
    /// The system can avoid it if other defects do not count.
    AvoidableAlone(Option<Choice>),
    /// The environment can bring it about even if other defects do not count.
    Unavoidable,
    /// A limit left it open.
    Unknown,
}

/// A point in a group's example, followed by its cycle, at which the system should pick something else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The number of events before it.
    pub after: usize,
    pub taken: EventId,
    pub better: Vec<EventId>,
    /// If not, the pick that was taken is harmless once, and wrong only if it is taken every time.
    pub is_fatal: bool,
}

impl Avoidance {
    /// Whether the system can keep every run out of the group, unless that is unknown.
    pub fn is_avoidable(&self) -> Option<bool> {
        (*self != Self::Unknown).then_some(*self != Self::Unavoidable)
    }

    pub fn choice(&self) -> Option<&Choice> {
        match self {
            Self::Avoidable(choice) | Self::AvoidableAlone(choice) => choice.as_ref(),
            Self::Unavoidable | Self::Unknown => None,
        }
    }

    pub fn describe(&self, program: &Program) -> String {
        let finding = match self {
            Self::Avoidable(_) => "The system can avoid this",
            Self::AvoidableAlone(_) => "The system can avoid this if other defects do not count",
            Self::Unavoidable => "The system cannot avoid this",
            Self::Unknown => "It is not known whether the system can avoid this",
        };
        let Some(Choice { after, taken, better, is_fatal }) = self.choice() else { return format!("{finding}.") };
        let place = if *after == 0 { "at the start".to_owned() } else { format!("after {}", counted(after, "event")) };
        let (better, taken) = (listed(program.event_names(better), "or"), program.event_name(*taken));
        format!("{finding}: {place}, pick {better} and not {}{taken}.", if *is_fatal { "" } else { "always " })
    }
}

/// One for each of the exploration's groups. A broken assumption is no defect, and has none.
///
/// It solves the game if need be. If the work is stopped, it says less of the groups that are left.
pub fn avoidances(exploration: &Exploration) -> Vec<Option<Avoidance>> {
    if !exploration.has_defect() {
        return vec![None; exploration.groups.len()];
    }
    let graph = &exploration.graph;
    let realizability = budget::attempt(|| exploration.realizability()).unwrap_or(Realizability::Unknown);
    budget::announce("Finding the choices that avoid each group");
    let is_defect = |group: &&Group| group.key.kind.is_defect();
    let is_only_group = exploration.groups.iter().filter(is_defect).count() == 1 && graph.cut.is_none();
    let mut games_left = FEWEST_GAMES.max(MOST_WORK / graph.transition_count().max(1));
    let (mut safety, mut strategy) = (None, None);
    let mut choice_in = |group: &Group| {
        budget::checkpoint();
        if only_endings_matter(exploration) {
            let safety = safety.get_or_insert_with(|| SafetyGame::new(graph, Rules::default()));
            return fatal_choice(graph, group, |edge| safety.wins_after(edge));
        }
        let game = exploration.game();
        fatal_choice(graph, group, |edge| game.winner_after(graph, edge) == Some(Side::System)).or_else(|| {
            let new = || Strategy::new(game.solution(graph, Side::System), Side::System);
            neglected_choice(graph, group, strategy.get_or_insert_with(new))
        })
    };
    let mut judge = |group: &Group| {
        if realizability == Realizability::Realizable {
            Avoidance::Avoidable(budget::attempt(|| choice_in(group)).ok().flatten())
        } else if graph.failed_start.is_some()
            || realizability == Realizability::Unrealizable && is_only_group && !graph.program.spec.fair
        {
            Avoidance::Unavoidable
        } else if games_left > 0 && budget::stopped().is_none() {
            games_left -= 1;
            budget::attempt(|| alone(graph, group)).unwrap_or(Avoidance::Unknown)
        } else {
            Avoidance::Unknown
        }
    };
    exploration.groups.iter().map(|group| is_defect(&group).then(|| judge(group))).collect()
}

fn alone(graph: &Graph, group: &Group) -> Avoidance {
    // Whether the system wins, and if so the choice.
    let play = |wins_unexplored| {
        let rules = Rules { wins_unexplored, only: Some(group.key), ..Rules::default() };
        if !matches!(group.key.kind, Kind::Liveness | Kind::Divergence) {
            let mut game = SafetyGame::new(graph, rules);
            return game.wins(0).then(|| fatal_choice(graph, group, |edge| game.wins_after(edge)));
        }
        let solution = Solution::of(graph, &rules);
        let wins =
            |edge: Edge| edge.target.state().map_or_else(|| !rules.loses_by(graph, edge), |it| solution.wins(it));
        let neglected = || neglected_choice(graph, group, &mut Strategy::new(&solution, Side::System));
        solution.wins(0).then(|| fatal_choice(graph, group, wins).or_else(neglected))
    };
    match play(false) {
        Some(choice) => Avoidance::AvoidableAlone(choice),
        None if graph.cut.is_none() || play(true).is_none() => Avoidance::Unavoidable,
        None => Avoidance::Unknown,
    }
}

/// The first event of the example after which the system no longer wins. It is the system's, if it won at the start.
fn fatal_choice(graph: &Graph, group: &Group, mut wins: impl FnMut(Edge) -> bool) -> Option<Choice> {
    let (after, edge) =
        graph.follow(group.example.iter().chain(&group.cycle)).enumerate().find(|&(_, it)| !wins(it))?;
    let better = edges_by(graph, edge.source, Side::System).filter(|&other| wins(other));
    Some(Choice { after, taken: edge.event, better: better.map(|other| other.event).collect(), is_fatal: true })
}

/// The first pick in the example's cycle that the system would not make if it went for what the cycle denies.
fn neglected_choice(graph: &Graph, group: &Group, strategy: &mut Strategy) -> Option<Choice> {
    let must = group.starved.and_then(|starved| strategy.arena.musts.iter().position(|&must| must == starved));
    let memory = Strategy::aiming_at(must.map_or(Colour::EnvironmentEvent, |must| Colour::Free(must as u32)));
    let picks = (group.example.len()..).zip(group.cycle_edges(graph)).filter(|&(_, edge)| graph.is_by_system(edge));
    for (after, edge) in picks {
        if let Some(better) = strategy.pick(graph, edge.source, &memory).filter(|&better| better != edge) {
            return Some(Choice { after, taken: edge.event, better: vec![better.event], is_fatal: false });
        }
    }
    None
}
