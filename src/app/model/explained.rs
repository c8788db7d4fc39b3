//! The parts of an explanation that other panels show too: the slice of the present run, and the heat of statements.

use std::sync::Arc;

use service::diagnosis::{Defect, Feedback, Passage, Repairs, Slice, Suspects};
use service::sets::Trace;
use service::{Job, Same};

#[derive(Default)]
pub(crate) struct Explained {
    pub defect: Job<Option<Arc<Defect>>>,
    pub suspects: Job<Suspects>,
    pub repairs: Job<Arc<Repairs>>,
    /// The repairs as they were found, what the user has said of them, and those that agree with that.
    pub heeded: Option<(Same<Repairs>, Feedback, Arc<Repairs>)>,
    pub account: Job<(Slice, Vec<Passage>)>,
    /// The timeline's revision, and its current branch if that fails.
    pub own_run: Option<(u64, Option<Arc<Trace>>)>,
    /// That branch, or else a shortest run into the selected groups.
    pub run: Option<Arc<Trace>>,
    /// Whether the account is of a failure in the log that is no failing run of the spec.
    pub is_of_log_alone: bool,
}

impl Explained {
    pub fn defect(&self) -> Option<&Arc<Defect>> {
        self.defect.answer()?.as_ref()
    }

    /// While the search runs, those that it has found.
    pub fn repairs(&self) -> Option<Arc<Repairs>> {
        self.heeded.as_ref().map(|(.., it)| it.clone())
    }

    pub fn heed(&mut self, feedback: Feedback) {
        let found = self.repairs.answer().cloned().or_else(|| self.repairs.running()?.progress().so_far());
        let known =
            self.heeded.take().filter(|it| Some(&it.0) == found.as_ref().map(Same::of).as_ref() && it.1 == feedback);
        self.heeded = known.or_else(|| {
            let found = found?;
            let heeded =
                if feedback == Feedback::default() { found.clone() } else { Arc::new(found.agreeing_with(&feedback)) };
            Some((Same(found), feedback, heeded))
        });
    }

    pub fn is_of_own_run(&self) -> bool {
        matches!(self.own_run, Some((_, Some(_))))
    }

    /// Whether a step of the current branch, counted from 1, has no bearing on its violation.
    pub fn is_beside_the_point(&self, step: usize) -> bool {
        self.is_of_own_run() && self.account.answer().is_some_and(|(slice, _)| !slice.steps.contains(&step))
    }
}
