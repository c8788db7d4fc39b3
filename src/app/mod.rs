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
mod watch;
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
    watch: Option<watch::Watch>,
    recovery: Option<recovery::Recovery>,
    hover: Option<Hover>,
    title: Option<String>,
    /// The number of the document whose typing the text fields can undo.
    typed_in: Option<u64>,
    /// The user has quit, and any unsaved work is settled.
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
            watch: None,
            recovery: None,
            hover: None,
            title: None,
            typed_in: None,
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
        let dropped = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        dropped.into_iter().for_each(|path| self.workers.send(Message::Leave(Departure::File(path))));
    }

    /// The window's close button asks about unsaved work, just as Quit does.
    fn close_if_settled(&mut self, context: &egui::Context) {
        let is_requested = context.input(|input| input.viewport().close_requested());
        if is_requested && !self.is_closing {
            self.leave(Departure::Quit);
        }
        match (is_requested, self.is_closing) {
            (true, false) => context.send_viewport_cmd(egui::ViewportCommand::CancelClose),
            (false, true) => context.send_viewport_cmd(egui::ViewportCommand::Close),
            _ => {}
        }
    }

    /// egui keeps each text field's undo history, which would bring one document's text into the next.
    fn forget_other_documents_typing(&mut self, context: &egui::Context) {
        if widgets::has_changed(&mut self.typed_in, self.model.document.number) {
            context.data_mut(|data| data.remove_by_type::<egui::text_edit::TextEditState>());
        }
    }

    fn apply_messages(&mut self, context: &egui::Context) {
        while let Ok(message) = self.inbox.try_recv() {
            self.apply(context, message);
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        self.apply_messages(context);
        self.read_input(context);
        self.apply_messages(context);
        self.close_if_settled(context);
        self.forget_other_documents_typing(context);
        if let Some(request) = &self.model.path_request {
            self.dialogs.serve(request, frame, &self.workers);
        }
        self.derive(context);
        self.keep_copy();
        let title = format!(
            "{}{} – playout",
            self.model.document.name,
            if self.model.document.is_unsaved() { " (unsaved)" } else { "" }
        );
        if widgets::has_changed(&mut self.title, title.clone()) {
            context.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, "recent", &self.model.desk.recent);
        eframe::set_value(storage, "tabs", &self.model.tabs.to_vec());
    }

    /// On macOS, Cmd+Q comes straight here, with no chance to ask about unsaved work.
    fn on_exit(&mut self) {
        while let Ok(message) = self.inbox.try_recv() {
            if let Message::Edit { document, text } = message {
                self.edit(document, text);
            }
        }
        if let Err(problem) = self.keep_last_copy() {
            eprintln!("{problem}");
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
        focus::outline(ui);
        if std::mem::replace(&mut self.hover, hovered.get()) != self.hover {
            ui.ctx().request_repaint();
        }
    }
}
