//! The editor, with the statements at which instances rest, breakpoints, and mistakes in place.

use std::sync::Arc;

use egui::{Align, RichText, Shape, Ui};

use super::context::PanelContext;
use super::highlight::highlight;
use super::source_marks::{GUTTER, Lines, gutter, heat, rests, reveal};
use crate::app::commands::Command;
use crate::app::message::Message;
use crate::app::model::{Setup, Stamp};
use crate::app::theme;
use crate::app::{job_status, widgets};
use crate::error::Error;
use crate::spec::Diagnostics;
use crate::text::counted;

/// The text, the places to underline, the theme and the scale.
type Look = (Arc<str>, Vec<std::ops::Range<usize>>, bool, f32);

#[derive(Default)]
pub(super) struct Source {
    /// The rows that the list of mistakes had. It keeps their room during a check, so that the editor does not jump.
    mistake_rows: usize,
    coloured: Option<(Look, egui::text::LayoutJob)>,
    revealed: Option<u64>,
    followed: Option<Stamp>,
}

impl Source {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>) {
        let document = &cx.model.document;
        let setup = Setup { text: document.edited.clone(), ..cx.model.setup() };
        let check = cx.ask(setup, |setup| match setup.compile() {
            Err(Error::Input(problems)) => Ok(Some(problems)),
            other => other.map(|_| None),
        });
        let problems = check.answer().and_then(Option::as_ref);
        ui.horizontal(|ui| {
            widgets::caption(ui, &document.name);
            if document.is_dirty() {
                cx.command_button(ui, Command::Save, "Save");
                if document.edited != document.running {
                    cx.command_button(ui, Command::Apply, "Try without saving");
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
        if check.running().is_none() {
            self.mistake_rows = problems.map_or(0, |problems| problems.items.len().min(5));
        }
        if self.mistake_rows > 0 || job_status::needs_attention(ui, &check) {
            let list = egui::Panel::bottom("mistakes")
                .frame(egui::Frame::NONE.inner_margin(egui::Margin { top: 6, ..egui::Margin::ZERO }));
            let height = 6.0 + theme::ROW * (self.mistake_rows + 1) as f32;
            list.show_separator_line(false).resizable(false).exact_size(height).show(ui, |ui| match problems {
                Some(problems) => mistakes(ui, cx, problems),
                None => _ = job_status::show(ui, &check),
            });
        }
        ui.painter().rect_filled(ui.available_rect_before_wrap(), theme::ROUND, cx.palette.canvas);
        egui::ScrollArea::both()
            .id_salt("source")
            .auto_shrink(false)
            .animated(false)
            .show(ui, |ui| self.editor(ui, cx, problems));
    }

    fn editor(&mut self, ui: &mut Ui, cx: PanelContext<'_>, problems: Option<&Diagnostics>) {
        let (document, palette) = (&cx.model.document, cx.palette);
        let problems = problems.map_or(&[][..], |problems| &problems.items);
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
            cx.send(Message::Edit { document: document.number, text });
        }
        let lines = Lines {
            galley: &output.galley,
            origin: output.galley_pos,
            right: ui.clip_rect().right().max(output.response.rect.right()),
        };
        let mut washes = Vec::new();
        let mut may_scroll = !output.response.has_focus();
        if let Some((span, number)) = cx.model.pointed.source.filter(|(span, _)| span.file == crate::spec::FileId::MAIN)
        {
            let line = document.edited.as_bytes().iter().take(span.start).filter(|&&byte| byte == b'\n').count() + 1;
            washes.extend(lines.rect(line).map(|rect| Shape::rect_filled(rect, 0.0, palette.raised)));
            if let Some(rect) = lines.rect(line).filter(|_| widgets::has_changed(&mut self.revealed, number)) {
                reveal(ui, rect);
                may_scroll = false;
            }
        }
        // Places in the running spec mean nothing in a text that has been edited since.
        let session = cx.model.session.as_ref().filter(|session| session.setup.text == document.edited);
        if let Some(session) = session {
            let follows = widgets::has_changed(&mut self.followed, session.moment.stamp) && may_scroll;
            washes.extend(heat(ui, cx, session, &lines));
            washes.extend(rests(ui, cx, session, &lines, follows));
        }
        ui.painter().set(behind, Shape::Vec(washes));
        gutter(ui, cx, session, &lines);
    }
}

fn mistakes(ui: &mut Ui, cx: PanelContext<'_>, problems: &Diagnostics) {
    ui.label(RichText::new(counted(problems.items.len(), "mistake")).font(theme::strong()).color(cx.palette.violated));
    widgets::rows(ui, "mistakes", problems.items.len(), None, |ui, at| {
        let item = &problems.items[at];
        let place = item
            .span
            .map(|span| format!("{}:{}", problems.source.line(span), problems.source.column(span)))
            .unwrap_or_default();
        let help = item.help.as_deref().unwrap_or_default();
        let (response, mut rect) = widgets::row(ui, format!("{place} {} {help}", item.message).trim(), false, false);
        widgets::paint_text(ui, &mut rect, Align::Min, &place, theme::code(), cx.palette.violated);
        widgets::paint_text(ui, &mut rect, Align::Min, &item.message, theme::body(), cx.palette.text);
        widgets::paint_text(ui, &mut rect, Align::Min, help, theme::body(), cx.palette.accent);
        item.span.into_iter().for_each(|span| cx.on_click(&response, || Message::ShowSource(span)));
        response.on_hover_ui(|ui| {
            _ = ui.add(egui::Label::new(RichText::new(problems.render(item)).font(theme::code())).extend())
        });
    });
}
