//! Keeping the recovery copy in step with the model, and taking up one that an earlier window left.

use std::path::Path;

use crate::app::App;
use crate::app::message::{Departure, Message};
use crate::app::recovery::{self, Recovery};
use crate::spec::Diagnostics;

const WARNING: &str = "Unsaved work will not survive a crash";

impl App {
    pub(in crate::app) fn start_recovery(&mut self, folder: &Path) {
        let outbox = self.outbox.clone();
        let warn =
            move |problem: Diagnostics| outbox.send(Message::Problem(format!("{WARNING}: {}", problem.headline())));
        match Recovery::start(folder, warn) {
            Ok((recovery, abandoned)) => (self.recovery, self.model.history.recoverable) = (Some(recovery), abandoned),
            Err(error) => self.model.problem = Some(format!("{WARNING}: {error}")),
        }
    }

    pub(in crate::app) fn keep_copy(&mut self) {
        let Some(recovery) = &mut self.recovery else { return };
        if !self.is_closing && self.model.would_lose_work() {
            recovery.keep(&self.model);
        } else {
            recovery.forget();
        }
    }

    /// The process is about to end, whether or not the user was asked about unsaved work.
    pub(in crate::app) fn keep_last_copy(&mut self) -> Result<(), Diagnostics> {
        self.reload();
        self.keep_copy();
        self.recovery.as_ref().map_or(Ok(()), Recovery::flush)
    }

    pub(super) fn recover(&mut self, wanted: bool) {
        let Some(copy) = self.model.history.recoverable.clone() else { return };
        if wanted {
            self.leave(Departure::Recovered(copy));
        } else {
            self.stop_offering(recovery::discard(&copy));
        }
    }

    /// The old copy goes only once this window has one of its own.
    pub(super) fn adopt_copy(&mut self, copy: &Path) {
        let Some(recovery) = &mut self.recovery else { return };
        recovery.forget();
        recovery.keep(&self.model);
        let adopted = recovery.flush().and_then(|()| recovery::discard(copy));
        self.stop_offering(adopted);
    }

    fn stop_offering(&mut self, outcome: Result<(), Diagnostics>) {
        self.model.history.recoverable = None;
        if let Err(problem) = outcome {
            self.model.problem = Some(problem.headline());
        }
    }
}
