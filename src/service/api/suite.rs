//! Tests that a spec gives, and running them on a real system.

use std::sync::Arc;
use std::time::Duration;

use checker::engine::{EventId, Program};
use checker::play::{self, Cover, Driver, Fault, MOST_OUTPUTS, Mistake, Played, Subject, SubjectError};
use checker::{Error, Outcome};
use language::Side;
use language::text::listed;

use super::{Analysis, Event};
use crate::questions::drive::USUAL_INPUTS;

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

    /// Runs each test on a new system, as `playout drive` would, up to the first mismatch. That is then shrunk.
    ///
    /// Where the spec leaves a choice, the system may take another way than the test. The inputs are then picked as it
    /// goes, until all that its choices leave open is covered. The result is the number of inputs that were still
    /// untried somewhere when that was given up, so 0 means that none was.
    pub fn run<I: Implementation>(&self, new: impl FnMut() -> I) -> Result<usize, Mismatch> {
        if self.0.tests.is_empty() {
            return Err(Mismatch { test: 0, after: Vec::new(), allowed: Vec::new(), got: None });
        }
        let program = self.0.exploration.program();
        let mut driver = Driver::new(program, InProcess { program: program.clone(), new, system: None }, 0);
        let mut drive = || -> Result<_, Error> {
            let mut has_strayed = false;
            for test in &self.0.tests {
                let inputs = Vec::from_iter(test.iter().copied().filter(|&it| program.side(it) == Side::Environment));
                let played = driver.follow(&inputs)?;
                if played.mistake.is_some() {
                    return Ok((driver.runs, driver.shrink(played, Duration::ZERO)?.0));
                }
                has_strayed |= played.events != *test;
            }
            match has_strayed.then(|| driver.explore(driver.inputs + USUAL_INPUTS.max(driver.inputs))).transpose()? {
                Some(Some(played)) => Ok((driver.runs, driver.shrink(played, Duration::ZERO)?.0)),
                Some(None) => Ok((driver.untried(), Played::default())),
                None => Ok((0, Played::default())),
            }
        };
        let (number, mut played) = drive().expect("a system in this process can always be asked");
        let Some(Mistake { got, allowed, fault, .. }) = played.mistake else { return Ok(number) };
        played.events.pop_if(|_| got.is_some() && fault == Fault::Violation);
        Err(Mismatch {
            test: number,
            after: program.event_names(&played.events),
            allowed: program.event_names(&allowed),
            got,
        })
    }
}

struct InProcess<I, F> {
    program: Arc<Program>,
    new: F,
    system: Option<I>,
}

impl<I: Implementation, F: FnMut() -> I> Subject for InProcess<I, F> {
    fn ask(&mut self, input: Option<EventId>) -> Result<Vec<String>, SubjectError> {
        self.system.take_if(|_| input.is_none());
        let system = self.system.get_or_insert_with(&mut self.new);
        input.into_iter().for_each(|it| system.input(&Event::of(&self.program, it)));
        Ok(std::iter::from_fn(|| system.output()).take(MOST_OUTPUTS).collect())
    }
}
