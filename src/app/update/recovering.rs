//! Keeping the recovery copy in step with the model, and taking up one that an earlier window left.

use std::path::{Path, PathBuf};

use service::spec::Diagnostics;

use crate::App;
use crate::message::{Message, OpenRequest};
use crate::model::About;
use crate::recovery::{self, Recovery};

impl App {
    pub(crate) fn start_recovery(&mut self, folder: &Path) {
        let outbox = self.outbox.clone();
        self.model.history.recoverable = recovery::abandoned(folder);
        self.recovery = Some(Recovery::start(folder, move |failure| outbox.send(Message::CopyKept(failure))));
    }

    pub(super) fn note_copy(&mut self, failure: Option<String>) {
        let text =
            failure.map(|cause| format!("Unsaved work will not survive a crash: {cause}. playout keeps trying."));
        self.model.problems.note(About::Recovery, text);
    }

    pub(crate) fn keep_copy(&mut self) {
        let Some(recovery) = &mut self.recovery else { return };
        if !self.is_closing && self.model.would_lose_work() {
            recovery.keep(&self.model);
        } else {
            recovery.forget();
        }
    }

    /// The process is about to end, whether or not the user was asked about unsaved work.
    pub(crate) fn keep_last_copy(&mut self) -> Result<(), Diagnostics> {
        self.reload();
        self.keep_copy();
        self.recovery.as_ref().map_or(Ok(()), Recovery::flush)
    }

    pub(super) fn recover(&mut self, copy: PathBuf, wanted: bool) {
        if wanted {
            self.leave(OpenRequest::Recovered(copy));
        } else {
            self.stop_offering(&copy, recovery::discard(&copy));
        }
    }

    /// The old copy goes only once this window has one of its own.
    pub(super) fn adopt_copy(&mut self, copy: &Path) {
        let Some(recovery) = &mut self.recovery else { return };
        recovery.forget();
        recovery.keep(&self.model);
        let adopted = recovery.flush().and_then(|()| recovery::discard(copy));
        self.stop_offering(copy, adopted);
    }

    fn stop_offering(&mut self, copy: &Path, outcome: Result<(), Diagnostics>) {
        self.model.history.recoverable.retain(|it| it.copy != copy);
        outcome.unwrap_or_else(|problem| self.model.problems.refuse(problem.headline()));
    }
}
