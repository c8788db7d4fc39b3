//! Asks the desktop for a file, without stopping the window.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::message::Message;
use super::worker::Workers;

/// rfd answers "no file" both for Cancel and where the desktop has no dialog. Nobody cancels this quickly.
const QUICKER_THAN_A_PERSON: Duration = Duration::from_millis(600);

type Sequel = Box<dyn FnOnce(&Workers, PathBuf) + Send>;

pub(super) struct PathRequest {
    pub prompt: &'static str,
    /// The name to start from, if the file is to be written.
    pub name: Option<String>,
    pub then: Sequel,
}

#[derive(Default)]
pub(super) struct Dialogs {
    /// Given in place of asking, where there is no desktop to ask. The inner `None` is no dialog.
    #[cfg(test)]
    pub answer: Option<Option<PathBuf>>,
}

impl Dialogs {
    pub fn open(
        &self,
        workers: &Workers,
        what: &str,
        extensions: &[&str],
        then: impl FnOnce(&Workers, PathBuf) + Send + 'static,
    ) {
        let request = PathRequest {
            prompt: "This desktop has no file dialog. Type the path to open:",
            name: None,
            then: Box::new(then),
        };
        self.ask(workers, || rfd::AsyncFileDialog::new().add_filter(what, extensions).pick_file(), request);
    }

    pub fn save(&self, workers: &Workers, name: &str, then: impl FnOnce(&Workers, PathBuf) + Send + 'static) {
        let prompt = "This desktop has no file dialog. Type the path to write:";
        let request = PathRequest { prompt, name: Some(name.to_owned()), then: Box::new(then) };
        self.ask(workers, || rfd::AsyncFileDialog::new().set_file_name(name).save_file(), request);
    }

    /// Some desktops need the dialog to be made on the main thread, so only the waiting is done on a worker.
    fn ask<F>(&self, workers: &Workers, dialog: impl FnOnce() -> F, request: PathRequest)
    where
        F: Future<Output = Option<rfd::FileHandle>> + Send + 'static,
    {
        let began = Instant::now();
        let settle = move |workers: &Workers, answer: Option<PathBuf>| match answer {
            Some(path) => (request.then)(workers, path),
            None if began.elapsed() < QUICKER_THAN_A_PERSON => workers.send(Message::AskForPath(request)),
            None => {}
        };
        #[cfg(test)]
        if let Some(answer) = self.answer.clone() {
            return workers.spawn(|workers| settle(workers, answer));
        }
        let dialog = dialog();
        workers.spawn(|workers| settle(workers, pollster::block_on(dialog).map(|file| file.path().to_owned())));
    }
}
