//! The editor, with the statements at which instances rest, breakpoints, and mistakes in place.

use std::sync::Arc;

use egui::{Align, RichText, Shape, Ui, vec2};

use super::Shell;
use super::highlight::highlight;
use super::source_marks::{GUTTER, Lines, gutter, heat, rests, reveal};
use crate::app::commands::Command;
use crate::app::message::Message;
use crate::app::model::{Setup, Stamp};
use crate::app::theme;
use crate::app::widgets;
use crate::app::worker::Job;
use crate::spec::Diagnostics;
use crate::text::counted;

/// The text, the places to underline, the theme and the scale.
type Look = (Arc<str>, Vec<std::ops::Range<usize>>, bool, f32);

#[derive(Default)]
pub(super) struct Source {
    checked: Job<Setup, Option<Diagnostics>>,
    coloured: Option<(Look, egui::text::LayoutJob)>,
    revealed: Option<u64>,
    followed: Option<Stamp>,
}

impl Source {
    pub fn show(&mut self, ui: &mut Ui, shell: Shell<'_>) {
        let document = &shell.model.document;
        let setup =
            Setup { name: document.name.clone(), text: document.edited.clone(), tweaks: shell.model.tweaks.clone() };
        self.checked.ask(shell.workers, setup, |setup| setup.compile().err());
        ui.horizontal(|ui| {
            widgets::caption(ui, &document.name);
            if document.is_dirty() {
                shell.command_button(ui, Command::Save, "Save");
                if document.edited != document.running {
                    shell.command_button(ui, Command::Apply, "Try without saving");
                }
                widgets::caption(
                    ui,
                    if document.edited == document.running {
                        "Unsaved edits"
                    } else {
                        "Unsaved edits, not running yet"
                    },
                );
            }
        });
        if let Some(Some(problems)) = self.checked.latest() {
            let list = egui::Panel::bottom("mistakes")
                .frame(egui::Frame::NONE.inner_margin(egui::Margin { top: 6, ..egui::Margin::ZERO }));
            list.show_separator_line(false).show(ui, |ui| mistakes(ui, shell, problems));
        }
        ui.painter().rect_filled(ui.available_rect_before_wrap(), theme::ROUND, shell.palette.canvas);
        egui::ScrollArea::both()
            .id_salt("source")
            .auto_shrink(false)
            .animated(false)
            .show(ui, |ui| self.editor(ui, shell));
    }

    fn editor(&mut self, ui: &mut Ui, shell: Shell<'_>) {
        let (document, palette) = (&shell.model.document, shell.palette);
        let problems = self.checked.current().and_then(Option::as_ref).map_or(&[][..], |problems| &problems.items);
        let underlined: Vec<_> = problems.iter().filter_map(|item| Some(item.span?.range())).take(200).collect();
        let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _| {
            let look = (text.as_str().into(), underlined.clone(), ui.visuals().dark_mode, ui.pixels_per_point());
            self.coloured.take_if(|(known, _)| *known != look);
            let (_, job) = self.coloured.get_or_insert_with(|| (look, highlight(text.as_str(), palette, &underlined)));
            ui.painter().layout_job(job.clone())
        };
        let mut text = document.edited.to_string();
        let behind = ui.painter().add(Shape::Noop);
        let margin = egui::Margin { left: GUTTER as i8, right: 8, top: 6, bottom: 6 };
        let editor = egui::TextEdit::multiline(&mut text).code_editor().frame(egui::Frame::NONE.inner_margin(margin));
        let output = editor
            .id_salt("editor")
            .desired_width(f32::INFINITY)
            .min_size(ui.clip_rect().size())
            .layouter(&mut layouter)
            .show(ui);
        ui.ctx().accesskit_node_builder(output.response.id, |node| node.set_label("Spec text"));
        if output.response.changed() {
            shell.send(Message::Edit { document: document.number, text });
        }
        let lines = Lines {
            galley: &output.galley,
            origin: output.galley_pos,
            right: ui.clip_rect().right().max(output.response.rect.right()),
        };
        let mut washes = Vec::new();
        let mut may_scroll = !output.response.has_focus();
        if let Some((span, number)) =
            shell.model.pointed.source.filter(|(span, _)| span.file == crate::spec::FileId::MAIN)
        {
            let line = document.edited.as_bytes().iter().take(span.start).filter(|&&byte| byte == b'\n').count() + 1;
            washes.extend(lines.rect(line).map(|rect| Shape::rect_filled(rect, 0.0, palette.raised)));
            if let Some(rect) = lines.rect(line).filter(|_| widgets::has_changed(&mut self.revealed, number)) {
                reveal(ui, rect);
                may_scroll = false;
            }
        }
        // Places in the running spec mean nothing in a text that has been edited since.
        let session = shell.model.session.as_ref().filter(|session| session.setup.text == document.edited);
        if let Some(session) = session {
            let follows = widgets::has_changed(&mut self.followed, session.moment.stamp) && may_scroll;
            washes.extend(heat(ui, shell, session, &lines));
            washes.extend(rests(ui, shell, session, &lines, follows));
        }
        ui.painter().set(behind, Shape::Vec(washes));
        gutter(ui, shell, session, &lines);
    }
}

fn mistakes(ui: &mut Ui, shell: Shell<'_>, problems: &Diagnostics) {
    ui.label(
        RichText::new(counted(problems.items.len(), "mistake")).font(theme::strong()).color(shell.palette.violated),
    );
    ui.allocate_ui(vec2(ui.available_width(), theme::ROW * problems.items.len().min(5) as f32), |ui| {
        ui.set_height(theme::ROW * problems.items.len().min(5) as f32);
        widgets::rows(ui, "mistakes", problems.items.len(), None, |ui, at| {
            let item = &problems.items[at];
            let place = item
                .span
                .map(|span| format!("{}:{}", problems.source.line(span), problems.source.column(span)))
                .unwrap_or_default();
            let help = item.help.as_deref().unwrap_or_default();
            let (response, mut rect) =
                widgets::row(ui, format!("{place} {} {help}", item.message).trim(), false, false);
            widgets::paint_text(ui, &mut rect, Align::Min, &place, theme::code(), shell.palette.violated);
            widgets::paint_text(ui, &mut rect, Align::Min, &item.message, theme::body(), shell.palette.text);
            widgets::paint_text(ui, &mut rect, Align::Min, help, theme::body(), shell.palette.accent);
            item.span.into_iter().for_each(|span| shell.on_click(&response, || Message::ShowSource(span)));
            response.on_hover_ui(|ui| {
                _ = ui.add(egui::Label::new(RichText::new(problems.render(item)).font(theme::code())).extend())
            });
        });
    });
}
