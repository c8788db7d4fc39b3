//! Play-out: a strategy picks the system's events, and chance or an adversary the environment's.

mod adversary;
mod advice;
mod lookahead;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

pub(crate) use adversary::Adversary;
pub(crate) use advice::{Advisor, Assessment, Line, Rating};

use super::Exploration;
use crate::budget;
use crate::engine::{Ending, EventId, Outcome, Program, State, Stepper};
use crate::spec::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strategy {
    First,
    Random,
    Smart(Horizon),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Horizon {
    /// This many events, the next one included.
    Depth(u32),
    Superstep,
    All,
}

impl Horizon {
    pub const DEEPEST: u32 = 10_000;
}

impl fmt::Display for Horizon {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Horizon::Depth(1) => out.write_str("within 1 event"),
            Horizon::Depth(depth) => write!(out, "within {depth} events"),
            Horizon::Superstep => out.write_str("in this superstep"),
            Horizon::All => out.write_str("in the whole graph"),
        }
    }
}

/// Who picks among the system's events.
pub(crate) enum SystemPlayer {
    First,
    Random,
    Smart(Box<Advisor>),
}

impl SystemPlayer {
    pub fn new(program: &Arc<Program>, strategy: Strategy, exploration: Option<Arc<Exploration>>) -> Self {
        match strategy {
            Strategy::First => Self::First,
            Strategy::Random => Self::Random,
            Strategy::Smart(horizon) => Self::Smart(Box::new(Advisor::new(program.clone(), horizon, exploration))),
        }
    }
}

pub(crate) struct Player {
    program: Arc<Program>,
    stepper: Stepper,
    random: fastrand::Rng,
    pub system: SystemPlayer,
    /// With none, the environment picks at random.
    pub adversary: Option<Arc<Adversary>>,
    /// The side that the user plays. Play stops when the move is left to it.
    pub user: Option<Side>,
    /// The states of the present superstep.
    visited: FxHashSet<State>,
    /// The choices for which every system event was doomed.
    pub hopeless: usize,
    /// The choices for which the lookahead ran out of its budget before it found an event that is not doomed.
    pub unproven: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub events: Vec<EventId>,
    pub end: End,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Finished,
    /// It could have gone on.
    Stopped,
    Violation(Ending),
}

impl Player {
    pub fn new(program: Arc<Program>, system: SystemPlayer, seed: u64) -> Self {
        let (stepper, random) = (Stepper::new(program.clone()), fastrand::Rng::with_seed(seed));
        Self {
            program,
            stepper,
            random,
            system,
            adversary: None,
            user: None,
            visited: FxHashSet::default(),
            hopeless: 0,
            unproven: 0,
        }
    }

    /// Plays from the start, for at most `steps` events.
    pub fn run(&mut self, steps: usize) -> Run {
        match self.program.start().outcome {
            Outcome::Ended(ending) => Run { events: Vec::new(), end: End::Violation(ending) },
            Outcome::State(start) => self.play(start, |_, played, _| played.len() < steps),
        }
    }

    /// Plays until the run ends or `goes_on`, given the state, the events so far and those enabled, says no.
    /// If the work is stopped, it gives the events so far.
    pub fn play(&mut self, mut state: State, mut goes_on: impl FnMut(&State, &[EventId], &[EventId]) -> bool) -> Run {
        let mut events = Vec::new();
        let end = budget::attempt(|| {
            loop {
                budget::checkpoint();
                let look = self.stepper.look(&state);
                if look.events.is_empty() {
                    break look.dead_end.clone().map_or(End::Finished, End::Violation);
                }
                let enabled = look.events.clone();
                if !goes_on(&state, &events, &enabled) {
                    break End::Stopped;
                }
                let Some(event) = self.choose(&state, &enabled) else { break End::Stopped };
                let outcome = self.stepper.step(&state, event).expect("the event was chosen among the enabled ones");
                events.push(event);
                match outcome {
                    Outcome::State(next) => state = next,
                    Outcome::Ended(ending) => break End::Violation(ending),
                }
            }
        });
        Run { events, end: end.unwrap_or(End::Stopped) }
    }

    /// Where both sides have events, the environment cuts in or leaves the move to the system.
    fn choose(&mut self, state: &State, enabled: &[EventId]) -> Option<EventId> {
        let side = |event: &EventId| self.program.side(*event);
        let playable: Vec<EventId> = enabled.iter().copied().filter(|event| Some(side(event)) != self.user).collect();
        let chance = *self.random.choice(&playable)?;
        let pick = self.adversary.as_ref().and_then(|adversary| adversary.next_event(state)).unwrap_or(chance);
        if side(&pick) == Side::Environment {
            self.visited.clear();
            return Some(pick);
        }
        let own: Vec<EventId> = playable.into_iter().filter(|event| side(event) == Side::System).collect();
        (!own.is_empty()).then(|| self.choose_for_system(state, &own))
    }

    pub fn choose_for_system(&mut self, state: &State, own: &[EventId]) -> EventId {
        match &mut self.system {
            SystemPlayer::First => own[0],
            SystemPlayer::Random => own[self.random.usize(..own.len())],
            SystemPlayer::Smart(advisor) => {
                let mut shuffled = own.to_vec();
                self.random.shuffle(&mut shuffled);
                self.visited.insert(state.clone());
                let best = advisor.choose(state, &shuffled, &self.visited);
                self.hopeless += usize::from(matches!(best.rating, Rating::Doomed(_)));
                self.unproven += usize::from(best.rating == Rating::Unknown);
                best.event
            }
        }
    }
}
