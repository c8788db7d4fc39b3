//! Asks the desktop for a file, without stopping the window.

use std::path::PathBuf;

use super::message::Message;
use super::model::{PathRequest, Purpose};
use super::outbox::Outbox;
use crate::formats::workspace;
use crate::logs::LogFormat;

#[derive(Default)]
pub(super) struct Dialogs {
    /// The last request that got a dialog.
    served: Option<u64>,
    /// Stands in for the desktop, which answers with this at once. With the outer `None`, its dialog stays open.
    #[cfg(test)]
    pub answer: Option<Option<PathBuf>>,
}

impl Dialogs {
    /// Opens a dialog over the window, once for each request that wants one.
    pub fn serve(&mut self, request: &PathRequest, window: &eframe::Frame, outbox: &Outbox) {
        if !request.awaits_dialog || self.served.replace(request.number) == Some(request.number) {
            return;
        }
        let number = request.number;
        let answer = move |path: Option<PathBuf>| Message::PathChosen { request: number, path };
        if cfg!(test) {
            #[cfg(test)]
            if let Some(path) = self.answer.clone() {
                outbox.send(answer(path));
            }
            return;
        }
        // Some desktops need the dialog to be made on the main thread, so only the waiting is done on a worker.
        let dialog = rfd::AsyncFileDialog::new().set_parent(window).set_directory(&request.folder);
        match request.purpose {
            Purpose::Open => {
                let dialog = dialog.add_filter("Spec or workspace", &["ron", workspace::EXTENSION]);
                await_choice(outbox, dialog.pick_file(), answer)
            }
            Purpose::OpenLog => {
                await_choice(outbox, dialog.add_filter("Log", &LogFormat::EXTENSIONS).pick_file(), answer)
            }
            _ => await_choice(outbox, dialog.set_file_name(&request.name).save_file(), answer),
        }
    }
}

fn await_choice(
    outbox: &Outbox,
    dialog: impl Future<Output = Option<rfd::FileHandle>> + Send + 'static,
    answer: impl FnOnce(Option<PathBuf>) -> Message + Send + 'static,
) {
    let outbox = outbox.clone();
    std::thread::spawn(move || outbox.send(answer(pollster::block_on(dialog).map(|file| file.path().to_owned()))));
}
