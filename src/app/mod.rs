//! The window. Panels read the model and send messages; `update` applies them; workers do whatever takes time.

mod commands;
mod dialogs;
mod drawing;
mod examples;
mod focus;
mod message;
mod model;
mod no_window;
mod panels;
mod recovery;
#[cfg(test)]
mod tests;
mod theme;
mod update;
mod widgets;
mod worker;

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::mpsc::Receiver;

use crate::spec::Diagnostics;
use message::{Departure, Message};
use model::{Document, Hover, Model};
use worker::Workers;

const NAME: &str = "playout";

pub(crate) fn open_window(file: Option<PathBuf>) -> Result<(), Diagnostics> {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([1024.0, 640.0])
        .with_icon(eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")).unwrap_or_default())
        .with_app_id(NAME);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create = |creation: &eframe::CreationContext<'_>| {
        let mut app = App::new(&creation.egui_ctx, file);
        creation.storage.into_iter().for_each(|storage| app.recall(storage));
        eframe::storage_dir(NAME).into_iter().for_each(|folder| app.start_recovery(&folder.join("recovery")));
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    eframe::run_native(NAME, options, Box::new(create)).map_err(|error| Diagnostics::plain(no_window::explain(&error)))
}

struct App {
    model: Model,
    derived: update::Derived,
    panels: panels::Panels,
    workers: Workers,
    inbox: Receiver<Message>,
    dialogs: dialogs::Dialogs,
    watcher: Option<notify::RecommendedWatcher>,
    recovery: Option<recovery::Recovery>,
    hover: Option<Hover>,
    title: Option<String>,
    is_closing: bool,
}

impl App {
    fn new(context: &egui::Context, file: Option<PathBuf>) -> Self {
        theme::install(context);
        let (workers, inbox) = Workers::new(context.clone());
        file.into_iter().for_each(|path| workers.send(Message::Leave(Departure::File(path))));
        Self {
            model: Model::new(Document::unfiled(examples::EXAMPLES[0].file, examples::EXAMPLES[0].text)),
            derived: Default::default(),
            panels: Default::default(),
            workers,
            inbox,
            dialogs: Default::default(),
            watcher: None,
            recovery: None,
            hover: None,
            title: None,
            is_closing: false,
        }
    }

    /// egui remembers the theme and the sizes of the panels by itself.
    fn recall(&mut self, storage: &dyn eframe::Storage) {
        self.model.desk.recent = eframe::get_value(storage, "recent").unwrap_or_default();
        let tabs: Vec<message::Tab> = eframe::get_value(storage, "tabs").unwrap_or_default();
        tabs.into_iter().filter(|&tab| tab != message::Tab::Log).for_each(|tab| self.model.show(tab));
    }

    fn read_input(&self, context: &egui::Context) {
        commands::pressed(context).into_iter().for_each(|command| self.workers.send(Message::Command(command)));
        let (dropped, is_closed) = context.input(|input| {
            (input.raw.dropped_files.first().map(|file| file.path().to_owned()), input.viewport().close_requested())
        });
        dropped.into_iter().for_each(|path| self.workers.send(Message::Leave(Departure::File(path))));
        if is_closed && !self.is_closing && (self.model.document.is_dirty() || self.model.has_unsaved_work()) {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            self.workers.send(Message::Leave(Departure::Quit));
        }
    }

    fn apply_messages(&mut self, context: &egui::Context) {
        while let Ok(message) = self.inbox.try_recv() {
            self.apply(context, message);
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        self.apply_messages(context);
        self.read_input(context);
        self.apply_messages(context);
        self.derive(context);
        self.keep_copy(context);
        let title = format!(
            "{}{} – playout",
            self.model.document.name,
            if self.model.document.is_dirty() { " (edited)" } else { "" }
        );
        if widgets::has_changed(&mut self.title, title.clone()) {
            context.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, "recent", &self.model.desk.recent);
        eframe::set_value(storage, "tabs", &self.model.tabs.to_vec());
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let hovered = Cell::new(None);
        let shell = panels::Shell {
            model: &self.model,
            workers: &self.workers,
            palette: theme::Palette::of(ui),
            hover: self.hover,
            hovered: &hovered,
        };
        self.panels.show(ui, shell);
        focus::outline(ui);
        if std::mem::replace(&mut self.hover, hovered.get()) != self.hover {
            ui.ctx().request_repaint();
        }
    }
}
