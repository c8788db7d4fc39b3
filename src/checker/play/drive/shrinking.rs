//! Looks for the fewest inputs that make a system fail in the same way.

use std::time::{Duration, Instant};

use super::{Driver, Fault, Played, Subject};
use crate::engine::EventId;
use crate::{Error, budget};

/// It gives up after so many random changes in a row have not helped.
const MOST_FRUITLESS: usize = 600;
/// For the system's own time. Only a slow one, or one that is started again and again, comes to this.
const MOST_TIME: Duration = Duration::from_secs(5);
/// While shrinking, a system counts as hanging after this part of the time that it is allowed.
const TIMEOUT_DIVISOR: u32 = 20;

impl<S: Subject> Driver<S> {
    /// Also says whether the result fails again on a system that is started anew. The counts stay as they were.
    pub fn shrink(&mut self, found: Played, reply_time: Duration) -> Result<(Played, bool), Error> {
        budget::announce("Shrinking the failure");
        let (counts, taken) = ((self.runs, self.inputs), std::mem::take(&mut self.referee.taken));
        let fault = found.mistake.as_ref().map(|it| it.fault);
        self.subject.hurry((fault == Some(Fault::Timeout)).then(|| reply_time / TIMEOUT_DIVISOR));
        let mut search = Search { best: found.clone(), fault, until: Instant::now() + MOST_TIME };
        // A limit leaves the best so far.
        let shrunk = budget::attempt(|| search.run(self).and_then(|()| search.confirm(self)));
        let is_repeated = shrunk.unwrap_or(Ok(false))?;
        ((self.runs, self.inputs), self.referee.taken) = (counts, taken);
        // A system in a hurry may have been only slow.
        Ok((if fault == Some(Fault::Timeout) && !is_repeated { found } else { search.best }, is_repeated))
    }
}

struct Search {
    best: Played,
    fault: Option<Fault>,
    until: Instant,
}

impl Search {
    fn run(&mut self, driver: &mut Driver<impl Subject>) -> Result<(), Error> {
        let mut fruitless = 0;
        while self.take_short_cuts(driver)? || self.remove_parts(driver)? {}
        while fruitless < MOST_FRUITLESS && self.best.inputs.len() > 1 && Instant::now() < self.until {
            let changed = self.changed(driver);
            fruitless += 1;
            if self.attempt(driver, &changed)? {
                while self.remove_parts(driver)? {}
                fruitless = 0;
            }
        }
        Ok(())
    }

    /// Says whether the inputs fail sooner than the best.
    fn attempt(&mut self, driver: &mut Driver<impl Subject>, inputs: &[EventId]) -> Result<bool, Error> {
        if Instant::now() > self.until {
            return Ok(false);
        }
        let played = driver.follow(&inputs[..inputs.len().min(self.best.inputs.len().saturating_sub(1))])?;
        let is_better = self.is_alike(&played) && played.inputs.len() < self.best.inputs.len();
        if is_better {
            self.best = played;
        }
        Ok(is_better)
    }

    fn is_alike(&self, played: &Played) -> bool {
        played.mistake.as_ref().map(|it| it.fault) == self.fault
    }

    /// Goes to one of its last states by the shortest way that is known.
    fn take_short_cuts(&mut self, driver: &mut Driver<impl Subject>) -> Result<bool, Error> {
        let (steps, inputs) = (self.best.inputs.clone(), self.best.input_events());
        for kept in std::iter::successors(Some(1), |it| Some(it + 1 + it / 2)).take_while(|&it| it < steps.len()) {
            let at = steps.len() - kept;
            let way = driver.steering.inputs_between(&steps[0].0, &steps[at].0).filter(|it| it.len() < at);
            if let Some(way) = way
                && self.attempt(driver, &[&way, &inputs[at..]].concat())?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Leaves out all inputs about one value, what lies between two visits to a state, and then ever smaller parts.
    fn remove_parts(&mut self, driver: &mut Driver<impl Subject>) -> Result<bool, Error> {
        let (length, program) = (self.best.inputs.len(), driver.referee.program.clone());
        let subject = |it: &EventId| program.event_values(*it).first().copied();
        for value in indexmap::IndexSet::<_>::from_iter(self.best.input_events().iter().map(subject)) {
            let others = Vec::from_iter(self.best.input_events().into_iter().filter(|it| subject(it) != value));
            self.attempt(driver, &others)?;
        }
        let mut at = 0;
        while let Some((state, _)) = self.best.inputs.get(at) {
            let again = self.best.inputs.iter().rposition(|it| it.0 == *state).filter(|&it| it > at + 1);
            again.map(|end| self.attempt_without(driver, at..end)).transpose()?;
            at += 1;
        }
        let sizes = std::iter::successors(Some(self.best.inputs.len() / 2), |it| Some(it / 2)).take_while(|&it| it > 3);
        for size in sizes.chain([3, 2, 1]) {
            let mut at = 0;
            while at + size < self.best.inputs.len() {
                if !self.attempt_without(driver, at..at + size)? {
                    at += if size > 3 { size } else { 1 };
                }
            }
        }
        Ok(self.best.inputs.len() < length)
    }

    fn attempt_without(
        &mut self,
        driver: &mut Driver<impl Subject>,
        part: std::ops::Range<usize>,
    ) -> Result<bool, Error> {
        let mut inputs = self.best.input_events();
        inputs.drain(part);
        self.attempt(driver, &inputs)
    }

    /// With a few inputs left out, moved, or exchanged for others of their kind.
    fn changed(&self, driver: &mut Driver<impl Subject>) -> Vec<EventId> {
        let (program, random, all) =
            (driver.referee.program.clone(), &mut driver.steering.random, self.best.input_events());
        let mut inputs = all.clone();
        for _ in 0..random.usize(..3) {
            let [from, to] = [(); 2].map(|()| random.usize(..inputs.len()));
            let moved = inputs.remove(from);
            let allowed = driver.referee.inputs(&self.best.inputs[from].0);
            let alike = Vec::from_iter(
                allowed.into_iter().filter(|&it| program.signature_of(it) == program.signature_of(moved)),
            );
            match random.u8(..3) {
                0 => inputs.insert(to, moved),
                1 => inputs.insert(from, all[to]),
                _ => inputs.insert(from, random.choice(alike).unwrap_or(moved)),
            }
        }
        for _ in 0..random.usize(1..=3).min(inputs.len() - 1) {
            inputs.remove(random.usize(..inputs.len() - 1));
        }
        inputs
    }

    /// A system that chooses at random gets several chances.
    fn confirm(&mut self, driver: &mut Driver<impl Subject>) -> Result<bool, Error> {
        driver.subject.hurry(None);
        driver.subject.renew();
        for _ in 0..20 {
            let played = driver.follow(&self.best.input_events())?;
            if self.is_alike(&played) {
                self.best = played;
                return Ok(true);
            } else if played.events.starts_with(&self.best.events) && self.fault == Some(Fault::Timeout) {
                break;
            }
        }
        Ok(false)
    }
}
