//! Smart play-out: rates events at a horizon, picks among them, and shows why.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Horizon;
use super::lookahead::{Effort, GaveUp, Lookahead, Move, Next, NodeId, System};
use crate::engine::{EventId, Program, State};
use crate::explore::Exploration;

/// The edges that one decision may look at to tell doomed from not doomed.
const PROOF_EFFORT: usize = 10_000_000;
/// After a decision that ran out, the next would most likely do so too, and gets this much until one succeeds.
const QUICK_PROOF_EFFORT: usize = 50_000;
/// Where the end of a superstep is out of reach, events are at least checked to this depth.
const FALLBACK_DEPTH: u32 = 4;
/// Telling safe from risky takes a look at everything within the horizon. It gets less, and least in mid-run.
const RISK_EFFORT: usize = 1_000_000;
const QUICK_RISK_EFFORT: usize = 5_000;
/// How far to look for the longest resistance when no superstep ends well.
const RESISTANCE_DEPTH: u32 = 200;
const LONGEST_SAFE_LINE: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rating {
    /// No defect can happen within the horizon.
    Safe,
    /// None can be forced. The search for one that could happen was cut short.
    Avoidable,
    /// A defect can happen, but the system can avoid it.
    Risky,
    /// The search was cut short.
    Unknown,
    /// A defect can be forced within this many events. With no number, the superstep cannot end well.
    Doomed(Option<u32>),
}

impl Rating {
    /// Lower is better.
    fn rank(self) -> (u8, Reverse<u32>) {
        match self {
            Rating::Safe => (0, Reverse(0)),
            Rating::Avoidable | Rating::Risky => (1, Reverse(0)),
            Rating::Unknown => (2, Reverse(0)),
            Rating::Doomed(within) => (3, Reverse(within.unwrap_or(u32::MAX))),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assessment {
    pub event: EventId,
    pub rating: Rating,
    /// Whether it leaves a guarantee's `must`.
    pub discharges: bool,
}

/// A line of play that bears a rating out, beginning with the rated event.
pub type Line = Vec<EventId>;

pub struct Advisor {
    horizon: Horizon,
    lookahead: Lookahead,
    exploration: Option<Arc<Exploration>>,
    has_run_out: bool,
}

impl Advisor {
    /// Only `Horizon::All` needs the exploration. Without it, every rating at that horizon is unknown.
    pub fn new(program: Arc<Program>, horizon: Horizon, exploration: Option<Arc<Exploration>>) -> Self {
        Self { horizon, lookahead: Lookahead::new(program), exploration, has_run_out: false }
    }

    /// Rates every enabled event.
    pub fn assess(&mut self, state: &[u64]) -> Vec<Assessment> {
        let root = self.lookahead.root(state);
        let discharging = self.lookahead.discharges(root);
        let mut efforts = [PROOF_EFFORT, RISK_EFFORT].map(|edges| Effort { edges });
        let moves = self.lookahead.moves(root);
        let assess = |step: &Move| Assessment {
            event: step.event,
            rating: self.rate(step, &mut efforts),
            discharges: discharging.contains(&step.event),
        };
        moves.iter().map(assess).collect()
    }

    /// The best of the system's events, and of equals the first. `visited` has the states of this superstep.
    pub(super) fn choose(&mut self, state: &[u64], events: &[EventId], visited: &FxHashSet<State>) -> Assessment {
        let root = self.lookahead.root(state);
        let moves = self.lookahead.moves(root);
        let discharging = self.lookahead.discharges(root);
        let proof = if self.has_run_out { QUICK_PROOF_EFFORT } else { PROOF_EFFORT };
        let mut efforts = [proof, QUICK_RISK_EFFORT].map(|edges| Effort { edges });
        let plan = match self.horizon {
            Horizon::Superstep => self.lookahead.reaction(root, &mut efforts[0]).unwrap_or(None),
            _ => None,
        };
        let mut steps: Vec<&Move> =
            events.iter().flat_map(|event| moves.iter().find(|step| step.event == *event)).collect();
        steps.sort_by_key(|step| !discharging.contains(&step.event));
        let mut rated = Vec::new();
        for step in steps {
            let (rating, discharges) = (self.rate(step, &mut efforts), discharging.contains(&step.event));
            // A superstep has to end: only a `must` is worth a step that does not shorten the plan, and only once.
            let strays = plan.is_some_and(|length| match step.next {
                Next::Node(next) if discharges && !visited.contains(self.lookahead.state(next)) => {
                    self.lookahead.known_reaction(next).is_none()
                }
                Next::Node(next) => self.lookahead.known_reaction(next).is_none_or(|rest| rest >= length),
                Next::Defect | Next::Escape => true,
            });
            rated.push((strays, Assessment { event: step.event, rating, discharges }));
            // The rest cannot be better, or there is no effort left to find that out.
            if !strays && matches!(rating, Rating::Safe | Rating::Avoidable) {
                break;
            }
        }
        let best = rated.into_iter().min_by_key(|(strays, assessment)| (*strays, assessment.rating.rank()));
        let (_, best) = best.expect("the system has an event to choose");
        self.has_run_out = best.rating == Rating::Unknown;
        best
    }

    fn rate(&mut self, step: &Move, [proof, risk]: &mut [Effort; 2]) -> Rating {
        let next = match step.next {
            Next::Defect => return Rating::Doomed(Some(1)),
            Next::Escape => return Rating::Safe,
            Next::Node(next) => next,
        };
        let can_fail = if self.horizon == Horizon::Superstep {
            match self.lookahead.reaction(next, proof) {
                Ok(Some(_)) => self.lookahead.failing_reaction(next, risk).map(|line| line.is_some()),
                Ok(None) => {
                    return Rating::Doomed(
                        self.distance(step, RESISTANCE_DEPTH, System::Resists, risk).unwrap_or(None),
                    );
                }
                Err(GaveUp) => {
                    let within = self.distance(step, FALLBACK_DEPTH, System::Resists, risk).unwrap_or(None);
                    return if within.is_some() { Rating::Doomed(within) } else { Rating::Unknown };
                }
            }
        } else {
            match self.distance(step, self.depth(), System::Resists, proof) {
                Ok(None) => self.distance(step, self.depth(), System::Helps, risk).map(|distance| distance.is_some()),
                Ok(within) => return Rating::Doomed(within),
                Err(GaveUp) => return Rating::Unknown,
            }
        };
        can_fail.map_or(Rating::Avoidable, |can_fail| if can_fail { Rating::Risky } else { Rating::Safe })
    }

    fn depth(&self) -> u32 {
        match self.horizon {
            Horizon::Depth(depth) => depth,
            Horizon::Superstep => RESISTANCE_DEPTH,
            Horizon::All => u32::MAX,
        }
    }

    /// The fewest events to a defect, the move included, if that is at most `depth`.
    fn distance(
        &mut self,
        step: &Move,
        depth: u32,
        system: System,
        effort: &mut Effort,
    ) -> Result<Option<u32>, GaveUp> {
        let beyond = match step.next {
            Next::Defect => Some(0),
            Next::Escape => None,
            Next::Node(next) if self.horizon != Horizon::All => {
                self.lookahead.distance(next, depth - 1, system, effort)?
            }
            Next::Node(next) => {
                let exploration = self.exploration.as_ref().ok_or(GaveUp)?;
                let (state, defect_distances) =
                    (exploration.graph.find(self.lookahead.state(next)).ok_or(GaveUp)?, exploration.defect_distances());
                match if system == System::Resists { &defect_distances.forced } else { &defect_distances.possible }
                    .get(state)
                {
                    None if defect_distances.leads_to_unexplored(state) => return Err(GaveUp),
                    distance => distance,
                }
            }
        };
        Ok(beyond.map(|beyond| beyond + 1))
    }

    /// For a doomed event, the best play of both sides. For a risky one, the shortest way to a defect. Otherwise, a
    /// line in which the system stays out of trouble.
    pub fn line(&mut self, state: &[u64], assessment: Assessment) -> Line {
        let root = self.lookahead.root(state);
        let mut effort = Effort { edges: PROOF_EFFORT };
        let mut line = Vec::new();
        let mut seen = FxHashSet::from_iter([root]);
        let mut step = self.lookahead.moves(root).iter().find(|step| step.event == assessment.event).copied();
        while let Some(Move { event, next, .. }) = step {
            line.push(event);
            let Next::Node(node) = next else { break };
            let depth = self.depth().saturating_sub(line.len() as u32);
            let in_superstep = self.horizon == Horizon::Superstep;
            step = match assessment.rating {
                _ if depth == 0 => None,
                Rating::Risky if in_superstep => {
                    line.extend(self.lookahead.failing_reaction(node, &mut effort).unwrap_or(None).unwrap_or_default());
                    None
                }
                Rating::Risky => self.towards_defect(node, depth, System::Helps, &mut effort),
                Rating::Doomed(Some(_)) => self.towards_defect(node, depth, System::Resists, &mut effort),
                _ if !seen.insert(node) => None,
                Rating::Doomed(None) => {
                    self.lookahead.moves(node).iter().find(|it| it.by_system && it.next != Next::Defect).copied()
                }
                Rating::Safe | Rating::Avoidable if in_superstep => self.towards_rest(node, &mut effort),
                Rating::Safe | Rating::Avoidable if line.len() < LONGEST_SAFE_LINE => {
                    let moves = self.lookahead.moves(node);
                    let holds =
                        |step: &&Move| matches!(self.distance(step, depth, System::Resists, &mut effort), Ok(None));
                    moves.iter().find(holds).copied()
                }
                _ => None,
            };
        }
        line
    }

    fn towards_defect(&mut self, node: NodeId, depth: u32, system: System, effort: &mut Effort) -> Option<Move> {
        let moves = self.lookahead.moves(node);
        let rated = moves
            .iter()
            .map(|step| (self.distance(step, depth, system, effort).unwrap_or(None).unwrap_or(u32::MAX), *step));
        let (choices, others): (Vec<_>, Vec<_>) =
            rated.partition(|(_, step)| step.by_system && system == System::Resists);
        let longest_resistance = choices.into_iter().max_by_key(|(distance, _)| *distance);
        others.into_iter().chain(longest_resistance).min_by_key(|(distance, _)| *distance).map(|(_, step)| step)
    }

    fn towards_rest(&mut self, node: NodeId, effort: &mut Effort) -> Option<Move> {
        let length = self.lookahead.reaction(node, effort).ok()??;
        let moves = self.lookahead.moves(node);
        let shortens = |step: &&Move| matches!(step.next, Next::Node(next) if step.by_system && self.lookahead.known_reaction(next).is_some_and(|rest| rest < length));
        moves.iter().find(shortens).copied()
    }
}
