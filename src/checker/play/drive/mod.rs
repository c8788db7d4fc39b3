//! Tests a real system against its spec. It picks each input as it goes, and accepts every output that the spec allows.

mod referee;
mod shrinking;
mod steering;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

pub use referee::{Fault, Mistake, Played, Referee};
use steering::Steering;

use crate::engine::{EventId, Program};
use crate::{Error, budget};

/// The shortest runs have this many inputs. Half of all are so short, a quarter twice as long, and so on.
const SHORTEST_RUN: usize = 40;
/// A system may remember what its spec forgets, so covering all is no reason to stop at once. It goes on for this many
/// inputs for each transition, within this limit.
const FURTHER_INPUTS: (usize, usize) = (100, 10_000);

/// A system that is never at rest has its run ended after exactly this many outputs in a row.
pub const MOST_OUTPUTS: usize = 10_000;

/// A system under test.
pub trait Subject {
    /// Gives it an input or, with none, puts it back to its start. The answer is what it does until it waits again.
    fn ask(&mut self, input: Option<EventId>) -> Result<Vec<String>, SubjectError>;

    /// From now on it waits no longer than that for an answer or, with nothing, as long as at first.
    fn hurry(&mut self, _patience: Option<Duration>) {}

    /// Whatever has outlived its resets is thrown away.
    fn renew(&mut self) {}
}

#[derive(Clone, Debug)]
pub enum SubjectError {
    /// With what it last said.
    Crash(String),
    Timeout(String),
    /// It cannot be tested at all.
    Unusable(String),
}

pub struct Driver<S> {
    referee: Referee,
    steering: Steering,
    subject: S,
    pub runs: usize,
    pub inputs: usize,
    outputs: usize,
}

impl<S: Subject> Driver<S> {
    pub fn new(program: &Arc<Program>, subject: S, seed: u64) -> Self {
        Self {
            referee: Referee::new(program),
            steering: Steering::new(program, seed),
            subject,
            runs: 0,
            inputs: 0,
            outputs: 0,
        }
    }

    /// The transitions that it has taken.
    pub fn covered(&self) -> usize {
        self.referee.taken.len()
    }

    /// The inputs that it has not given in a state that it can steer to.
    pub fn untried(&self) -> usize {
        self.steering.untried()
    }

    /// One run with these inputs, but for those that the spec does not allow at their turn.
    pub fn follow(&mut self, inputs: &[EventId]) -> Result<Played, Error> {
        let mut left = inputs.iter().copied();
        self.run(|_, _, allowed| left.find(|it| allowed.contains(it)))
    }

    /// Stops at a failure, which it gives as it came, or after so many inputs in all, or when nothing new comes any more.
    pub fn explore(&mut self, most_inputs: usize) -> Result<Option<Played>, Error> {
        // A run with no input, or with no end to its outputs, costs something too.
        let spent = |it: &Self| it.inputs + it.runs + it.outputs / 100;
        let (mut last_news, mut empty_runs) = (spent(self), 0);
        loop {
            budget::announce(format!("Driving: {} inputs, {} transitions", self.inputs, self.covered()));
            let (covered, inputs) = (self.covered(), self.inputs);
            let mut left =
                (SHORTEST_RUN << (self.runs + 1).trailing_zeros().min(20)).min(most_inputs.saturating_sub(inputs));
            let mut allowed_in_all = most_inputs.saturating_sub(inputs);
            self.steering.begin();
            let played = self.run(|steering, played, allowed| {
                allowed_in_all = allowed_in_all.checked_sub(1)?;
                // The way to something untried is not cut short.
                left = left.checked_sub(usize::from(!steering.is_on_its_way()))?;
                steering.choose(played, allowed)
            })?;
            if played.mistake.is_some() {
                return Ok(Some(played));
            }
            last_news = if self.covered() > covered { spent(self) } else { last_news };
            empty_runs += usize::from(self.inputs == inputs) * (1 + played.events.len() / 100);
            let patience = (FURTHER_INPUTS.0 * self.covered().max(1)).min(FURTHER_INPUTS.1).max(last_news);
            if self.inputs.max(empty_runs) >= most_inputs || self.untried() == 0 && spent(self) - last_news >= patience
            {
                return Ok(None);
            }
        }
    }

    fn run(
        &mut self,
        mut choose: impl FnMut(&mut Steering, &Played, &[EventId]) -> Option<EventId>,
    ) -> Result<Played, Error> {
        self.runs += 1;
        let (mut played, mut input) = (self.referee.begin(), None);
        while played.mistake.is_none() {
            budget::checkpoint();
            let before = played.state.clone();
            self.referee.ask(&mut self.subject, &mut played, input)?;
            if played.mistake.is_some() {
                break;
            }
            let allowed = self.referee.inputs(&played.state);
            self.steering.note(input.map(|it| (&before, it)), &played.state, &allowed);
            input = choose(&mut self.steering, &played, &allowed);
            if input.is_none() {
                break;
            }
            self.inputs += 1;
        }
        self.outputs += played.events.len() - played.inputs.len();
        Ok(played)
    }
}
