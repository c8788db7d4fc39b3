//! What must not be missed, in strips under the toolbar. None of them blocks the window.

use egui::{Color32, Ui};

use super::Shell;
use crate::app::commands::Command;
use crate::app::message::{Message, Settlement};
use crate::app::model::Tweaks;
use crate::app::widgets;

pub(super) fn show(ui: &mut Ui, shell: Shell<'_>) {
    let (model, palette) = (shell.model, shell.palette);
    let mut strip = |colour: Color32, text: String, actions: Vec<(&str, Message)>| {
        widgets::banner(ui, colour, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.colored_label(colour, text);
                for (name, message) in actions {
                    shell.on_click(&ui.button(name), || message);
                }
            });
        });
    };
    let name = &model.document.name;
    if model.departure.is_some() {
        let choices =
            [("Save them", Settlement::Save), ("Discard them", Settlement::Discard), ("Stay here", Settlement::Stay)];
        strip(
            palette.blocked,
            format!("{name} has unsaved edits."),
            choices.map(|(name, it)| (name, Message::Settle(it))).into(),
        );
    }
    if model.document.clash.is_some() {
        let choices = [("Keep my text", true), ("Load the file's text", false)]
            .map(|(name, keeps_mine)| (name, Message::Resolve { keeps_mine }));
        strip(palette.blocked, format!("Another program changed {name} while you had unsaved edits."), choices.into());
    }
    if let Some(problem) = &model.problem {
        strip(palette.violated, problem.clone(), vec![("Dismiss", Message::Dismiss)]);
    }
    if let Some(problems) = model.broken.as_ref().filter(|_| model.session.is_some()) {
        let place = problems.items.first().and_then(|item| item.span);
        let line = place.map(|span| format!("line {}: ", problems.source.line(span))).unwrap_or_default();
        let mut actions: Vec<_> = place.map(|span| ("Show the place", Message::ShowSource(span))).into_iter().collect();
        actions.extend(
            (model.tweaks != Tweaks::default()).then_some(("Reset the spec", Message::Command(Command::ResetSpec))),
        );
        strip(
            palette.violated,
            format!("The last good spec is still running, because of {line}{}", problems.headline()),
            actions,
        );
    }
}
