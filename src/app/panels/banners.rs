//! What must not be missed, in strips under the toolbar. None of them blocks the window.

use std::path::PathBuf;

use egui::{Color32, Ui};
use service::text::listed;

use super::context::PanelContext;
use crate::commands::Command;
use crate::message::{Message, UnsavedChoice};
use crate::model::{Document, PathRequest, Purpose, file_name};
use crate::recovery::Abandoned;
use crate::widgets;

#[derive(Default)]
pub(super) struct Banners {
    /// The number of the request for a path, and what is typed for it.
    request: Option<u64>,
    typed: String,
    /// The file that the user has been warned of replacing.
    warned: Option<PathBuf>,
}

impl Banners {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>) {
        // However many there are, the views keep most of the window.
        // The panel around them is only as tall as it was a frame ago, so its room is no measure.
        let most = ui.ctx().content_rect().height() / 3.0;
        let area = egui::ScrollArea::vertical().id_salt("banners").max_height(most).min_scrolled_height(most);
        area.show(ui, |ui| messages(ui, cx));
        match &cx.model.path_request {
            Some(request) => {
                widgets::banner(ui, cx.palette.accent, |ui| _ = ui.horizontal(|ui| self.path(ui, cx, request)))
            }
            None => *self = Self::default(),
        }
    }

    fn path(&mut self, ui: &mut Ui, cx: PanelContext<'_>, request: &PathRequest) {
        if widgets::has_changed(&mut self.request, request.number) {
            self.warned = None;
            self.typed =
                if request.writes() { request.folder.join(&request.name).display().to_string() } else { String::new() };
            widgets::focus_input(ui, "Path");
        }
        ui.label(match request.purpose {
            Purpose::Open => "Open the spec, log or workspace",
            Purpose::OpenLog => "Open the log",
            Purpose::SaveSpec => "Save the spec as",
            Purpose::SaveWorkspace => "Save the workspace as",
            Purpose::Export(_) => "Export to",
            Purpose::Tests(_) => "Write the tests to a .jsonl, .csv, .xes, .seq or .itf.json file",
        });
        let is_entered = widgets::input(ui, "Path", "Type a path", &mut self.typed, 420.0);
        let is_confirmed =
            ui.button(if request.writes() { "Write the file" } else { "Open the file" }).clicked() || is_entered;
        let path = PathBuf::from(self.typed.trim().trim_matches('"'));
        if is_confirmed {
            widgets::focus_input(ui, "Path");
            if request.writes() && path.is_file() && self.warned.as_ref() != Some(&path) {
                self.warned = Some(path.clone());
            } else if !path.as_os_str().is_empty() {
                self.warned = None;
                cx.send(Message::PathChosen { request: request.number, path: Some(path.clone()) });
            }
        }
        if ui.button("Cancel").clicked() || ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            cx.send(Message::DropPathRequest);
        }
        if self.warned == Some(path) {
            ui.colored_label(cx.palette.blocked, "That file exists. Enter again replaces it.");
        } else if request.awaits_dialog {
            ui.weak("Choose in the dialog, or type here.");
        }
    }
}

fn messages(ui: &mut Ui, cx: PanelContext<'_>) {
    let (model, palette) = (cx.model, cx.palette);
    let mut strip = |colour: Color32, text: String, actions: Vec<(&str, Message)>| {
        widgets::banner(ui, colour, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.colored_label(colour, text);
                for (name, message) in actions {
                    cx.on_click(&ui.button(name), || message);
                }
            });
        });
    };
    if model.open_request.is_some() {
        let choices = [
            ("Save them", UnsavedChoice::Save),
            ("Discard them", UnsavedChoice::Discard),
            ("Stay here", UnsavedChoice::Stay),
        ];
        strip(
            palette.blocked,
            match model.documents().filter(|it| it.is_unsaved()).collect::<Vec<_>>()[..] {
                [] => "The workspace has unsaved changes.".to_owned(),
                [only] if only.is_dirty() => format!("{} has unsaved edits.", only.name),
                [only] => format!("The contents of {} are in no file.", only.name),
                ref several => format!("{} have unsaved edits.", listed(several.iter().map(|it| &it.name), "and")),
            },
            choices.map(|(name, it)| (name, Message::Settle(it))).into(),
        );
    }
    for Abandoned { copy, name, time } in &model.history.recoverable {
        let choices = [("Recover it", true), ("Throw it away", false)];
        let choices = choices.map(|(name, is_wanted)| (name, Message::Recover(copy.clone(), is_wanted)));
        strip(palette.blocked, format!("An earlier window left unsaved work on {name}, from {time}."), choices.into());
    }
    if let Some(file) = model.workspace.as_ref().filter(|file| file.has_clash) {
        let choices = vec![
            ("Save mine elsewhere", Message::Command(Command::SaveWorkspaceAs)),
            ("Replace it with mine", Message::ResolveWorkspace { keeps_mine: true }),
            ("Load it, and drop mine", Message::ResolveWorkspace { keeps_mine: false }),
        ];
        let text =
            format!("{} was not saved, because another window or program has changed it.", file_name(&file.path));
        strip(palette.violated, text, choices);
    }
    if let Some(repair) = model.repair_on_trial() {
        let choices = vec![("Keep it", Message::ApplyRepair(true)), ("Undo", Message::ApplyRepair(false))];
        strip(palette.accent, format!("Trying a change. {}", repair.replace('`', "")), choices);
    }
    for Document { number, name, loss, clash, .. } in model.documents() {
        if let Some(loss) = loss {
            let elsewhere = (*number == model.document.number).then_some(("Save it elsewhere", Command::SaveAs));
            let choices = [("Save it again", Command::Save)].into_iter().chain(elsewhere);
            strip(
                palette.blocked,
                format!("{loss}. What you see comes from the window's own copy of the spec."),
                choices.map(|(name, command)| (name, Message::Command(command))).collect(),
            );
        }
        if clash.is_some() {
            let choices = [("Keep my text", true), ("Load the file's text", false)]
                .map(|(name, keeps_mine)| (name, Message::Resolve { document: *number, keeps_mine }));
            let text = format!("Another program changed {name} while you had unsaved edits.");
            strip(palette.blocked, text, choices.into());
        }
    }
    for problem in model.problems.iter() {
        strip(palette.violated, problem.text.clone(), vec![("Dismiss", Message::Dismiss(problem.clone()))]);
    }
    if let Some(problems) = model.broken.as_ref().filter(|_| model.session.is_some()) {
        let place = problems.items.first().and_then(|item| item.span);
        let line = place.map(|span| format!("line {}: ", problems.source.line_name(span))).unwrap_or_default();
        let mut actions: Vec<_> = place.map(|span| ("Show the place", Message::ShowSource(span))).into_iter().collect();
        actions.extend(
            (model.config != model.plain_config()).then_some(("Reset the spec", Message::Command(Command::ResetSpec))),
        );
        strip(
            palette.violated,
            format!("The last good spec is still running, because of {line}{}", problems.headline()),
            actions,
        );
    }
}
