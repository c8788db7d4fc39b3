//! Tests that a spec gives, and running them on a real system.

use std::sync::Arc;

use checker::Outcome;
use checker::engine::EventId;
use checker::play::{self, Cover};
use language::Side;
use language::text::listed;

use super::{Analysis, Event};

/// A real system, as [`Suite::run`] drives it.
pub trait Implementation {
    /// The environment does this.
    fn input(&mut self, event: &Event);

    /// The system's next event, as it prints. Nothing, if it is waiting for an input.
    fn output(&mut self) -> Option<String>;
}

/// Runs from the start that together cover a spec, and never end in a defect or a broken assumption.
#[derive(Clone)]
pub struct Suite(Arc<play::Suite>);

/// What an implementation did wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
pub struct Mismatch {
    /// Counted from 1. It is 0 where the suite has no test, so that nothing could be tried.
    pub test: usize,
    /// The events up to there.
    pub after: Vec<String>,
    /// The outputs that the spec allows there.
    pub allowed: Vec<String>,
    /// The one that came, if any did.
    pub got: Option<String>,
}

impl Mismatch {
    fn message(&self) -> String {
        let expected = if self.allowed.is_empty() { "no output".to_owned() } else { listed(&self.allowed, "or") };
        let (after, got) = (self.after.join(", "), self.got.as_deref().unwrap_or("no output"));
        match self.test {
            0 => "the suite has no test, so nothing was tried".to_owned(),
            test => format!("test {test}, after [{after}]: expected {expected}, but got {got}"),
        }
    }
}

impl Analysis {
    /// As `playout tests` writes them. If the search was cut short, they cover only the part explored.
    pub fn tests(&self, cover: Cover) -> Suite {
        Suite(Arc::new(play::Suite::of(&self.0, cover)))
    }
}

impl Suite {
    /// Undecided if it has no test, or if the search was cut short. The exit code of `playout tests` follows this.
    pub fn outcome(&self) -> Outcome {
        self.0.outcome()
    }

    /// The events of each test.
    pub fn tests(&self) -> impl ExactSizeIterator<Item = Vec<Event>> + '_ {
        self.0.tests.iter().map(|test| Event::all(self.0.exploration.program(), test.iter().copied()))
    }

    /// Runs each test on a new system, up to the first mismatch.
    ///
    /// Where the spec leaves a choice, the system may take another way than the test, which then ends there. The
    /// result is the number of tests that ended so. Only if it is 0 has the system been taken through all of the suite.
    pub fn run<I: Implementation>(&self, mut new: impl FnMut() -> I) -> Result<usize, Mismatch> {
        if self.0.tests.is_empty() {
            return Err(Mismatch { test: 0, after: Vec::new(), allowed: Vec::new(), got: None });
        }
        let mut tests = (1..).zip(&self.0.tests);
        tests.try_fold(0, |left, (number, test)| Ok(left + usize::from(!self.follows(number, test, new())?)))
    }

    fn follows(&self, number: usize, test: &[EventId], mut system: impl Implementation) -> Result<bool, Mismatch> {
        let (graph, program) = (&self.0.exploration.graph, self.0.exploration.program());
        for (at, state) in self.0.states(test).into_iter().enumerate() {
            let (got, allowed) = (system.output(), Vec::from_iter(self.0.outputs(state)));
            let output = got.as_deref().and_then(|it| program.known_event(it)).filter(|it| allowed.contains(it));
            let may_wait = allowed.is_empty() || graph.edges(state).any(|edge| !graph.is_by_system(edge));
            if output.is_none() && (got.is_some() || !may_wait) {
                let (after, allowed) = (program.event_names(&test[..at]), program.event_names(&allowed));
                return Err(Mismatch { test: number, after, allowed, got });
            }
            match test.get(at) {
                Some(&next) if output.is_none() && program.side(next) == Side::Environment => {
                    system.input(&Event::of(program, next));
                }
                Some(&next) if output != Some(next) => return Ok(false),
                _ => {}
            }
        }
        Ok(true)
    }
}
