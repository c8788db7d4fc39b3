//! Play-out: a strategy picks the system's events, and chance or counter play-out the environment's.

mod advice;
mod drive;
mod guides;
mod lookahead;
mod suite;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use language::Side;
use rustc_hash::FxHashSet;

pub use advice::{Advisor, Assessment, Line, Rating};
pub use drive::{Driver, Fault, MOST_OUTPUTS, Mistake, Played, Referee, Subject, SubjectError};
pub use guides::{Follower, Guides};
pub use suite::Cover;
pub use suite::Suite;

use crate::budget;
use crate::engine::{Ending, EventId, Outcome, Program, State, Stepper};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    First,
    Random,
    Smart(Horizon),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Horizon {
    /// This many events, the next one included.
    Depth(u32),
    Superstep,
    All,
}

impl Horizon {
    pub const DEEPEST: u32 = 10_000;

    /// Until there is a graph, a short lookahead stands in for it.
    pub fn given_graph(self, has_graph: bool) -> Self {
        if self == Self::All && !has_graph { Self::Depth(4) } else { self }
    }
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
pub enum SystemPlayer {
    First,
    Random,
    /// It follows the controller wherever that wins, and else the lookahead.
    Smart(Box<Advisor>, Option<Follower>),
}

impl SystemPlayer {
    pub fn new(program: &Arc<Program>, strategy: Strategy, guides: Option<Arc<Guides>>) -> Self {
        match strategy {
            Strategy::First => Self::First,
            Strategy::Random => Self::Random,
            Strategy::Smart(horizon) => {
                let guides = guides.filter(|_| horizon == Horizon::All);
                let exploration = guides.as_ref().map(|it| it.exploration.clone());
                let advisor = Advisor::new(program.clone(), horizon.given_graph(guides.is_some()), exploration);
                Self::Smart(Box::new(advisor), guides.map(Follower::system))
            }
        }
    }
}

pub struct Player {
    program: Arc<Program>,
    stepper: Stepper,
    random: fastrand::Rng,
    pub system: SystemPlayer,
    /// The environment picks at random without it, and wherever it is not known to win.
    pub counter_play: Option<Follower>,
    /// The event that the user has picked for the system, which the environment may yet cut in on.
    pub user_pick: Option<EventId>,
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
pub struct Run {
    pub events: Vec<EventId>,
    pub end: End,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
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
            counter_play: None,
            user_pick: None,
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
            Outcome::State(start) => self.play(&[], start, |_, played, _| played.len() < steps),
        }
    }

    /// Plays on from `past` until the run ends or `goes_on`, given the state, the new events and those enabled, says no.
    /// If the work is stopped, it gives the events so far.
    pub fn play(
        &mut self,
        past: &[EventId],
        mut state: State,
        mut goes_on: impl FnMut(&State, &[EventId], &[EventId]) -> bool,
    ) -> Run {
        let (mut events, mut positions) = (past.to_vec(), FxHashSet::default());
        let end = budget::attempt(|| {
            loop {
                budget::checkpoint();
                let look = self.stepper.look(&state);
                if look.events.is_empty() {
                    break look.dead_end().cloned().map_or(End::Finished, End::Violation);
                }
                let enabled = look.events.clone();
                // Against the user, going round once more would show nothing new.
                let counter_play = self.counter_play.as_mut().filter(|_| self.user == Some(Side::System));
                let has_come_round =
                    counter_play.and_then(|it| it.position(&events)).is_some_and(|it| !positions.insert(it));
                if !goes_on(&state, &events[past.len()..], &enabled) || has_come_round {
                    break End::Stopped;
                }
                let Some(event) = self.choose(&events, &state, &enabled) else { break End::Stopped };
                let outcome = self.stepper.step(&state, event).expect("the event was chosen among the enabled ones");
                events.push(event);
                match outcome {
                    Outcome::State(next) => state = next,
                    Outcome::Ended(ending) => break End::Violation(ending),
                }
            }
        });
        Run { events: events.split_off(past.len()), end: end.unwrap_or(End::Stopped) }
    }

    /// Where both sides have events, the environment cuts in or leaves the move to the system.
    fn choose(&mut self, run: &[EventId], state: &State, enabled: &[EventId]) -> Option<EventId> {
        let program = self.program.clone();
        let is_own = |event: &EventId| program.side(*event) == Side::System;
        let own: Vec<EventId> = enabled.iter().copied().filter(is_own).collect();
        let mut pick = None;
        if self.counter_play.is_some() {
            pick = match (self.user, &own[..]) {
                (_, []) => None,
                (Some(Side::System), [only]) => self.user_pick.take().or(Some(*only)),
                (Some(Side::System), _) => Some(self.user_pick.take()?),
                _ => Some(self.choose_for_system(run, state, &own)),
            };
        }
        let answer = self.counter_play.as_mut().and_then(|counter_play| counter_play.answer(run, pick));
        let playable: Vec<EventId> =
            enabled.iter().copied().filter(|&it| Some(program.side(it)) != self.user).collect();
        let users = pick.filter(|_| self.user == Some(Side::System));
        match answer.or(users).or_else(|| self.random.choice(playable))? {
            event if is_own(&event) => pick.or_else(|| Some(self.choose_for_system(run, state, &own))),
            event => {
                self.visited.clear();
                Some(event)
            }
        }
    }

    pub fn choose_for_system(&mut self, run: &[EventId], state: &State, own: &[EventId]) -> EventId {
        match &mut self.system {
            SystemPlayer::First => own[0],
            SystemPlayer::Random => own[self.random.usize(..own.len())],
            SystemPlayer::Smart(advisor, controller) => {
                if let Some(pick) = controller.as_mut().and_then(|controller| controller.pick(run)) {
                    return pick;
                }
                let mut shuffled = own.to_vec();
                self.random.shuffle(&mut shuffled);
                self.visited.insert(state.clone());
                let best = advisor.choose(state, &shuffled, &self.visited);
                let is_lost = controller.as_mut().is_some_and(|controller| controller.is_lost(run));
                self.hopeless += usize::from(is_lost || matches!(best.rating, Rating::Doomed(_)));
                self.unproven += usize::from(best.rating == Rating::Unknown);
                best.event
            }
        }
    }
}
