//! The app in a window: its input, its panels, and what it asks of the desktop.

use std::cell::Cell;
use std::path::PathBuf;

use service::engine::Config;

use crate::commands::{self, Command};
use crate::dialogs::Dialogs;
use crate::message::{Message, OpenRequest};
use crate::model::Document;
use crate::panels::{self, Caches, PanelContext, Panels};
use crate::{App, Bundle, focus, no_window, theme, widgets};

const NAME: &str = "playout";

/// `config` is for the spec, or for the example that stands in for one.
pub fn open_window(bundle: &'static Bundle, files: Vec<PathBuf>, config: Config) -> Result<(), String> {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1440.0, 900.0])
        .with_maximized(true)
        .with_min_inner_size([1024.0, 640.0])
        .with_icon(eframe::icon_data::from_png_bytes(bundle.icon).unwrap_or_default())
        .with_app_id(NAME);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create = |creation: &eframe::CreationContext<'_>| {
        let mut window = MainWindow::new(&creation.egui_ctx, bundle, files);
        // A workspace has a configuration of its own.
        if config != Config::default() {
            window.app.outbox.send(Message::Configure(config));
        }
        creation.storage.into_iter().for_each(|storage| window.recall(storage));
        eframe::storage_dir(NAME).into_iter().for_each(|folder| window.app.start_recovery(&folder.join("recovery")));
        Ok(Box::new(window) as Box<dyn eframe::App>)
    };
    eframe::run_native(NAME, options, Box::new(create)).map_err(|error| no_window::explain(&error))
}

pub(crate) struct MainWindow {
    pub app: App,
    pub panels: Panels,
    caches: Caches,
    pub dialogs: Dialogs,
    title: Option<String>,
    /// The number of the document that the panels show.
    document: Option<u64>,
}

impl MainWindow {
    pub fn new(context: &egui::Context, bundle: &'static Bundle, files: Vec<PathBuf>) -> Self {
        theme::install(context, bundle);
        let context = context.clone();
        let app = App::new(bundle, files, move || context.request_repaint());
        Self {
            app,
            panels: Panels::default(),
            caches: Caches::default(),
            dialogs: Dialogs::default(),
            title: None,
            document: None,
        }
    }

    /// egui remembers the theme by itself.
    fn recall(&mut self, storage: &dyn eframe::Storage) {
        self.app.model.history.recent = eframe::get_value(storage, "recent").unwrap_or_default();
        if let Some(Some(arrangement)) = eframe::get_value(storage, "layout") {
            self.app.model.layout = crate::model::Layout::of(&arrangement);
        }
    }

    fn read_input(&self, context: &egui::Context) {
        commands::pressed(context).into_iter().for_each(|command| self.app.outbox.send(Message::Command(command)));
        let dropped =
            context.input(|input| Vec::from_iter(input.raw.dropped_files.iter().map(|it| it.path().to_owned())));
        dropped.into_iter().for_each(|path| self.app.outbox.send(Message::Leave(OpenRequest::File(path))));
    }

    /// The window's close button asks about unsaved work, just as Quit does.
    fn close_if_settled(&mut self, context: &egui::Context) {
        let is_requested = context.input(|input| input.viewport().close_requested());
        if is_requested && !self.app.is_closing {
            self.app.leave(OpenRequest::Quit);
            self.app.keep_copy();
        }
        match (is_requested, self.app.is_closing) {
            (true, false) => context.send_viewport_cmd(egui::ViewportCommand::CancelClose),
            (false, true) => context.send_viewport_cmd(egui::ViewportCommand::Close),
            _ => {}
        }
    }

    /// egui keeps each text field's undo history, which would bring one document's text into the next.
    fn forget_other_documents(&mut self, context: &egui::Context) {
        if widgets::has_changed(&mut self.document, self.app.model.document.number) {
            self.panels = Panels::default();
            context.data_mut(|data| data.remove_by_type::<egui::text_edit::TextEditState>());
        }
    }

    fn obey(&mut self, context: &egui::Context, command: Command) {
        match (command, &self.app.model.session) {
            (Command::Palette, _) => self.panels.palette.toggle(),
            (Command::Edit(editing), _) => self.panels.source.ask(editing),
            (Command::SwitchTheme, _) if context.theme() == egui::Theme::Dark => context.set_theme(egui::Theme::Light),
            (Command::SwitchTheme, _) => context.set_theme(egui::Theme::Dark),
            (Command::CopyRun(notation), Some(session)) => {
                context.copy_text(notation.of_run(&session.program, &session.timeline.branch().trace()));
                self.app.outbox.send(Message::Notice("The run is on the clipboard.".to_owned()));
            }
            (Command::ExportChart, Some(session)) => {
                let chart = panels::sequence::svg(context, session);
                self.app.outbox.send(Message::Export("-sequence.svg".to_owned(), chart));
            }
            _ => {}
        }
    }
}

impl eframe::App for MainWindow {
    fn logic(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        self.read_input(context);
        self.app.update(context.input(|input| input.time));
        for command in std::mem::take(&mut self.app.window_commands) {
            self.obey(context, command);
        }
        self.close_if_settled(context);
        self.forget_other_documents(context);
        if let Some(request) = &self.app.model.path_request {
            self.dialogs.serve(request, frame, &self.app.outbox);
        }
        if let Some(seconds) = self.app.seconds_to_next_step() {
            context.request_repaint_after_secs(seconds);
        }
        let title = format!(
            "{}{} – playout",
            self.app.model.document.name,
            if self.app.model.documents().any(Document::is_unsaved) { " (unsaved)" } else { "" }
        );
        if widgets::has_changed(&mut self.title, title.clone()) {
            context.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, "recent", &self.app.model.history.recent);
        eframe::set_value(storage, "layout", &self.app.model.layout.saved());
    }

    /// On macOS, Cmd+Q comes straight here, with no chance to ask about unsaved work.
    fn on_exit(&mut self) {
        while let Ok(message) = self.app.inbox.try_recv() {
            if let Message::Edit { document, text } = message {
                self.app.edit(document, text);
            }
        }
        self.app.model.live = Default::default();
        self.app.model.jobs.clear();
        if let Err(problem) = self.app.keep_last_copy() {
            eprintln!("{problem}");
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let (model, hovered) = (&self.app.model, Cell::new(None));
        let hover = model.session.as_ref().and_then(|session| session.hover);
        let palette = theme::Palette::of(ui);
        self.panels.show(
            ui,
            PanelContext { model, caches: &self.caches, outbox: &self.app.outbox, palette, hover, hovered: &hovered },
        );
        focus::outline(ui);
        // A hidden window is not drawn, so its views' work goes on.
        model.view_jobs.end_round_keeping_answers();
        if hovered.get() != hover {
            self.app.outbox.send(Message::Hover(hovered.get()));
        }
    }
}
