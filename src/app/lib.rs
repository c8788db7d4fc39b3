//! The window. Panels read the model and send messages; `update` applies them; jobs do whatever takes time.

mod bundle;
mod commands;
mod containers;
mod dialogs;
mod drawing;
mod focus;
mod job_status;
mod message;
mod model;
mod no_window;
mod outbox;
mod panels;
mod recovery;
#[cfg(test)]
mod tests;
mod theme;
mod update;
mod watch;
mod widgets;
mod window;
mod workspace;

use std::path::PathBuf;
use std::sync::mpsc::Receiver;

use service::Workers;

pub use bundle::{Bundle, Example};
pub use window::open_window;

use message::{Message, OpenRequest};
use model::{Document, Model};
use outbox::Outbox;

/// All of the application but its looks. It needs no window.
struct App {
    model: Model,
    derived: update::Derived,
    workers: Workers,
    /// How far a search for repairs goes.
    repair_budget: service::diagnosis::RepairBudget,
    outbox: Outbox,
    inbox: Receiver<Message>,
    /// One for each file of the spec.
    watches: Vec<watch::Watch>,
    recovery: Option<recovery::Recovery>,
    /// Commands that only a window can obey.
    window_commands: Vec<commands::Command>,
    /// In seconds, by whatever clock `update` is given.
    now: f64,
    /// The user has quit, and any unsaved work is settled.
    is_closing: bool,
}

impl App {
    /// `wake` is called, from any thread, when it is time for another `update`.
    fn new(bundle: &'static Bundle, files: Vec<PathBuf>, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let workers = Workers::new(wake);
        let (outbox, inbox) = Outbox::new(workers.clone());
        files.into_iter().for_each(|path| outbox.send(Message::Leave(OpenRequest::File(path))));
        Self {
            model: Model::new(bundle, Document::unfiled(bundle.examples[0].file, bundle.examples[0].text), &workers),
            derived: Default::default(),
            workers,
            repair_budget: Default::default(),
            outbox,
            inbox,
            watches: Vec::new(),
            recovery: None,
            window_commands: Vec::new(),
            now: 0.0,
            is_closing: false,
        }
    }

    /// Applies the messages that have come, and brings all that follows from the model up to date.
    fn update(&mut self, now: f64) {
        self.now = now;
        while let Ok(message) = self.inbox.try_recv() {
            self.apply(message);
        }
        self.derive();
        self.keep_copy();
    }
}

// The tests use the program's own bundle, which names this crate.
#[cfg(test)]
extern crate self as app;

#[cfg(test)]
#[global_allocator]
static ALLOCATOR: service::budget::CountingAllocator = service::budget::CountingAllocator;
