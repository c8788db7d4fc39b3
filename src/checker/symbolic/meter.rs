//! Counts the engine's work in steps, so that when to give up does not depend on the clock.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::budget;

/// The budget is asked once in this many steps.
const STRIDE: u64 = 1 << 10;

/// Why the engine has no answer, although the budget is not used up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// It needs more steps than it was allowed.
    OutOfSteps,
    /// More steps would not help. This names the part of the spec.
    Refused(String),
}

#[derive(Default)]
pub(super) struct Meter {
    steps: Cell<u64>,
    next_look: Cell<u64>,
    last_step: Cell<u64>,
}

impl Meter {
    /// Does the work, unless it takes more than `steps`. A stop of the budget passes through.
    pub fn within<T>(&self, steps: u64, work: impl FnOnce() -> T) -> Result<T, Halt> {
        self.last_step.set(self.steps().saturating_add(steps));
        catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast::<Halt>() {
            Ok(halt) => *halt,
            Err(other) => resume_unwind(other),
        })
    }

    #[inline]
    pub fn charge(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps as u64);
        if self.steps.get() >= self.next_look.get() {
            self.look();
        }
    }

    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    #[cold]
    fn look(&self) {
        self.next_look.set(self.steps.get() + STRIDE);
        if self.steps.get() > self.last_step.get() {
            resume_unwind(Box::new(Halt::OutOfSteps));
        }
        budget::checkpoint();
    }
}

/// Unwinds to [`Meter::within`].
pub(super) fn refuse(reason: String) -> ! {
    resume_unwind(Box::new(Halt::Refused(reason)))
}
