//! Opening, saving, watching and exporting.

use std::io::{self, Write};
use std::path::Path;

use notify::Watcher;

use crate::app::examples::EXAMPLES;
use crate::app::message::{Departure, Message, Settlement, Writer};
use crate::app::model::{Document, Model};
use crate::app::{App, panels};
use crate::explore::Graph;
use crate::explore::play::{End, Run};
use crate::formats::{seq, write_file};

impl App {
    pub(super) fn leave(&mut self, context: &egui::Context, departure: Departure) {
        if self.model.document.is_dirty() {
            self.model.departure = Some(departure);
        } else {
            self.depart(context, departure);
        }
    }

    pub(super) fn settle(&mut self, context: &egui::Context, settlement: Settlement) {
        match settlement {
            Settlement::Save => self.save(context),
            Settlement::Discard => self.model.departure.take().map_or((), |departure| self.depart(context, departure)),
            Settlement::Stay => self.model.departure = None,
        }
    }

    fn depart(&mut self, context: &egui::Context, departure: Departure) {
        let document = match departure {
            Departure::File(path) => Document::open(&path),
            Departure::Example(number) => Ok(Document::example(&EXAMPLES[number])),
            Departure::Quit => {
                self.is_closing = true;
                return context.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        };
        match document {
            Err(problem) => self.model.problem = Some(problem.headline()),
            Ok(document) => {
                let Model { driving, limits, .. } = &self.model;
                self.model = Model { driving: *driving, limits: limits.clone(), ..Model::new(document) };
                (self.derived, self.panels) = Default::default();
                self.watch();
            }
        }
    }

    pub(super) fn save(&mut self, context: &egui::Context) {
        match self.model.document.path.clone() {
            Some(path) => self.save_to(context, &path),
            None => self.save_as(),
        }
    }

    pub(super) fn save_as(&self) {
        self.dialogs
            .save(&self.workers, &self.model.document.name, |workers, path| workers.send(Message::SaveAs(path)));
    }

    pub(super) fn save_to(&mut self, context: &egui::Context, path: &Path) {
        self.model.problem = self.model.document.save_to(path).err().map(|problem| problem.headline());
        if self.model.problem.is_none() {
            self.watch();
            self.settle(context, Settlement::Discard);
        }
    }

    pub(super) fn reload(&mut self) {
        if self.model.document.reload() {
            self.model.notice = Some(format!("{} changed on disk, and was reloaded.", self.model.document.name));
        }
    }

    /// Watches the folder and not the file, because editors save by replacing it.
    fn watch(&mut self) {
        self.watcher = None;
        let Some(path) = self.model.document.path.as_ref().and_then(|path| path.canonicalize().ok()) else { return };
        let (workers, name) = (self.workers.clone(), path.file_name().map(ToOwned::to_owned));
        let on_event = move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| {
                !event.kind.is_access() && event.paths.iter().any(|it| it.file_name() == name.as_deref())
            }) {
                workers.send(Message::FileChanged);
            }
        };
        let watching = notify::recommended_watcher(on_event).and_then(|mut watcher| {
            watcher.watch(path.parent().unwrap_or(&path), notify::RecursiveMode::NonRecursive).map(|()| watcher)
        });
        match watching {
            Ok(watcher) => self.watcher = Some(watcher),
            Err(error) => self.model.problem = Some(format!("Changes by other programs will not be noticed: {error}")),
        }
    }

    pub(super) fn export(&self, ending: &str, write: Writer) {
        let name = format!("{}{ending}", self.model.document.name.trim_end_matches(".ron"));
        self.dialogs.save(&self.workers, &name, |workers, path| {
            workers.send(match write_file(&path, write) {
                Ok(()) => Message::Notice(format!("Wrote {}.", path.display())),
                Err(problem) => Message::Problem(problem.headline()),
            });
        });
    }

    pub(super) fn export_run(&self) {
        let Some(session) = &self.model.session else { return };
        let (program, branch) = (session.program.clone(), session.timeline.branch());
        let dead_end = branch.states.get(branch.events.len()).and_then(|state| program.situation(state).dead_end);
        let run = Run { events: branch.events.clone(), end: dead_end.map_or(End::Stopped, End::Violation) };
        self.export(".seq", Box::new(move |out| seq::write_runs(out, &program, &[run])));
    }

    pub(super) fn export_chart(&self, context: &egui::Context) {
        let Some(session) = &self.model.session else { return };
        self.export("-sequence.svg", panels::sequence::svg(context, session));
    }

    pub(super) fn export_graph(&mut self, extension: &str, write: fn(&mut dyn Write, &Graph) -> io::Result<()>) {
        match self.model.session.as_ref().and_then(|session| session.exploration()).cloned() {
            Some(exploration) => {
                self.export(&format!(".{extension}"), Box::new(move |out| write(out, &exploration.graph)))
            }
            None => self.model.notice = Some("There is no state graph yet.".to_owned()),
        }
    }
}
