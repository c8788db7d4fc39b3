//! The window. Panels read the model and send messages; `update` applies them; workers do whatever takes time.

mod commands;
mod dialogs;
mod drawing;
mod examples;
mod message;
mod model;
mod panels;
#[cfg(test)]
mod tests;
mod theme;
mod update;
mod widgets;
mod worker;

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::mpsc::Receiver;

use message::{Departure, Message};
use model::{Document, Hover, Model};
use worker::Workers;

pub(crate) fn open_window(file: Option<PathBuf>) -> eframe::Result {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([1024.0, 640.0])
        .with_app_id("playout");
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("playout", options, Box::new(|creation| Ok(Box::new(App::new(&creation.egui_ctx, file)))))
}

struct App {
    model: Model,
    derived: update::Derived,
    panels: panels::Panels,
    workers: Workers,
    inbox: Receiver<Message>,
    dialogs: dialogs::Dialogs,
    watcher: Option<notify::RecommendedWatcher>,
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
            model: Model::new(Document::example(&examples::EXAMPLES[0])),
            derived: Default::default(),
            panels: Default::default(),
            workers,
            inbox,
            dialogs: Default::default(),
            watcher: None,
            hover: None,
            title: None,
            is_closing: false,
        }
    }

    fn read_input(&self, context: &egui::Context) {
        commands::pressed(context).into_iter().for_each(|command| self.workers.send(Message::Command(command)));
        let (dropped, is_closed) = context.input(|input| {
            (input.raw.dropped_files.first().map(|file| file.path().to_owned()), input.viewport().close_requested())
        });
        dropped.into_iter().for_each(|path| self.workers.send(Message::Leave(Departure::File(path))));
        if is_closed && !self.is_closing && self.model.document.is_dirty() {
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
        let title = format!(
            "{}{} – playout",
            self.model.document.name,
            if self.model.document.is_dirty() { " (edited)" } else { "" }
        );
        if widgets::has_changed(&mut self.title, title.clone()) {
            context.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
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
        if std::mem::replace(&mut self.hover, hovered.get()) != self.hover {
            ui.ctx().request_repaint();
        }
    }
}
