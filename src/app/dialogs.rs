//! Asks the desktop for a file, without stopping the window.

use std::path::PathBuf;

use super::worker::Workers;

#[derive(Default)]
pub(super) struct Dialogs {
    /// Given in place of asking, where there is no desktop to ask.
    #[cfg(test)]
    pub answer: Option<PathBuf>,
}

impl Dialogs {
    pub fn open(&self, workers: &Workers, then: impl FnOnce(&Workers, PathBuf) + Send + 'static) {
        self.ask(
            workers,
            || rfd::AsyncFileDialog::new().add_filter("Scenario specification", &["ron"]).pick_file(),
            then,
        );
    }

    pub fn save(&self, workers: &Workers, name: &str, then: impl FnOnce(&Workers, PathBuf) + Send + 'static) {
        self.ask(workers, || rfd::AsyncFileDialog::new().set_file_name(name).save_file(), then);
    }

    /// Some desktops need the dialog to be made on the main thread, so only the waiting is done on a worker.
    fn ask<F>(
        &self,
        workers: &Workers,
        dialog: impl FnOnce() -> F,
        then: impl FnOnce(&Workers, PathBuf) + Send + 'static,
    ) where
        F: Future<Output = Option<rfd::FileHandle>> + Send + 'static,
    {
        #[cfg(test)]
        if let Some(path) = self.answer.clone() {
            return workers.spawn(|workers| then(workers, path));
        }
        let dialog = dialog();
        workers.spawn(|workers| {
            pollster::block_on(dialog).into_iter().next().map_or((), |file| then(workers, file.path().to_owned()))
        });
    }
}
