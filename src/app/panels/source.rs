//! The editor, with the statements at which instances rest, breakpoints, and mistakes in place.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{Align, Align2, Galley, Rect, RichText, Sense, Shape, Ui, pos2, vec2};

use super::Shell;
use super::highlight::highlight;
use crate::app::commands::Command;
use crate::app::message::Message;
use crate::app::model::{Breakpoint, Session, Setup, Stamp};
use crate::app::theme;
use crate::app::widgets;
use crate::app::worker::Job;
use crate::spec::Diagnostics;
use crate::text::counted;

const GUTTER: f32 = 54.0;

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
        self.checked.ask(shell.workers, setup, |setup, _| setup.compile().err());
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
            shell.send(Message::Edit(text));
        }
        let lines = Lines {
            galley: &output.galley,
            origin: output.galley_pos,
            right: ui.clip_rect().right().max(output.response.rect.right()),
        };
        let mut washes = Vec::new();
        let mut may_scroll = !output.response.has_focus();
        if let Some((span, number)) = shell.model.pointed.source {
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
            washes.extend(rests(ui, shell, session, &lines, follows));
        }
        ui.painter().set(behind, Shape::Vec(washes));
        gutter(ui, shell, session, &lines);
    }
}

fn reveal(ui: &Ui, line: Rect) {
    ui.scroll_to_rect(line.with_max_x(line.left() + 1.0), Some(Align::Center));
}

struct Lines<'a> {
    galley: &'a Galley,
    origin: egui::Pos2,
    right: f32,
}

impl Lines<'_> {
    /// A whole line with its gutter, counted from 1.
    fn rect(&self, line: usize) -> Option<Rect> {
        let row = self.galley.rows.get(line - 1)?.rect().translate(self.origin.to_vec2());
        Some(Rect::from_x_y_ranges(self.origin.x - GUTTER..=self.right, row.y_range()))
    }

    fn end(&self, line: usize) -> f32 {
        self.origin.x + self.galley.rows[line - 1].rect().right()
    }
}

/// Names the instances after the lines at which they rest, and gives the washes that go behind those lines.
/// If it `follows`, it scrolls to a violation, or to a rest when none is in view.
fn rests(ui: &Ui, shell: Shell<'_>, session: &Session, lines: &Lines<'_>, follows: bool) -> Vec<Shape> {
    let (program, palette, moment) = (&session.program, shell.palette, &session.moment);
    let mut marks: BTreeMap<usize, (Vec<&str>, bool)> = BTreeMap::new();
    for (situation, &instance) in
        moment.situation.iter().flat_map(|situation| std::iter::repeat(situation).zip(&moment.active))
    {
        for (place, _) in program.rests(&situation.state, instance) {
            marks
                .entry(program.line(program.statement(place).span))
                .or_default()
                .0
                .push(&program.instances[instance].name);
        }
    }
    for culprit in moment.ending.iter().flat_map(|ending| &ending.culprits) {
        let (names, is_violated) = marks.entry(program.line(culprit.fault.span)).or_default();
        names.retain(|_| *is_violated);
        names.push(culprit.name(program));
        *is_violated = true;
    }
    let is_in_view = |line: usize| lines.rect(line).is_some_and(|rect| ui.is_rect_visible(rect));
    let wanted =
        marks.iter().min_by_key(|(line, (_, is_violated))| (!is_violated, !is_in_view(**line))).map(|(line, _)| *line);
    if let Some(rect) = wanted.filter(|&line| follows && !is_in_view(line)).and_then(|line| lines.rect(line)) {
        reveal(ui, rect);
    }
    let mark = |(line, (names, is_violated)): (usize, (Vec<&str>, bool))| {
        let rect = lines.rect(line).filter(|rect| ui.is_rect_visible(*rect))?;
        let colour = if is_violated { palette.violated } else { palette.accent };
        let roles: Vec<&str> = names
            .iter()
            .take(5)
            .map(|name| name.split_once('(').map_or(*name, |(_, roles)| roles.trim_end_matches(')')))
            .collect();
        let text = format!(
            "{} {}{}",
            if is_violated { "violated:" } else { "rests here:" },
            roles.join(" · "),
            if names.len() > 5 { " …" } else { "" }
        );
        let tag = ui.painter().text(
            pos2(lines.end(line) + 14.0, rect.center().y),
            Align2::LEFT_CENTER,
            &text,
            theme::small(),
            colour,
        );
        let response = ui.interact(tag, ui.id().with(("rest", line)), Sense::hover());
        widgets::describe(&response, egui::WidgetType::Label, &format!("Line {line} {text}"));
        Some(Shape::rect_filled(rect, 0.0, palette.wash(colour, 0.16)))
    };
    marks.into_iter().filter_map(mark).collect()
}

fn gutter(ui: &Ui, shell: Shell<'_>, session: Option<&Session>, lines: &Lines<'_>) {
    let (palette, breakpoints) = (shell.palette, &shell.model.breakpoints);
    let mut statements = BTreeMap::new();
    let mut marked = BTreeMap::new();
    if let Some(spec) = session.map(|session| &session.program.spec) {
        for (id, scenario) in spec.scenarios.iter().enumerate() {
            for (number, statement) in scenario.statements.iter().enumerate() {
                statements.entry(spec.source.line(statement.span)).or_insert((spec, id, number));
            }
        }
        let line = |(scenario, statement): (usize, usize)| {
            spec.source.line(spec.scenarios[scenario].statements[statement].span)
        };
        marked.extend(breakpoints.iter().enumerate().filter_map(|(at, it)| Some((line(it.statement(spec)?), at))));
    }
    let visible = (1..=lines.galley.rows.len())
        .filter_map(|line| Some((line, lines.rect(line).filter(|rect| ui.is_rect_visible(*rect))?)));
    for (line, rect) in visible {
        ui.painter().text(
            pos2(rect.left() + GUTTER - 10.0, rect.center().y),
            Align2::RIGHT_CENTER,
            line.to_string(),
            theme::code(),
            palette.wash(palette.weak, 0.75),
        );
        let Some(&(spec, scenario, statement)) = statements.get(&line) else { continue };
        let response =
            ui.interact(rect.with_max_x(rect.left() + GUTTER - 6.0), ui.id().with(("gutter", line)), Sense::click());
        widgets::describe(&response, egui::WidgetType::Button, &format!("Breakpoint at line {line}"));
        let set = marked.get(&line).copied();
        if set.is_some() || response.hovered() {
            let strength = if set.is_some_and(|at| breakpoints[at].is_on) { 1.0 } else { 0.4 };
            ui.painter().circle_filled(
                rect.left_center() + vec2(10.0, 0.0),
                4.5,
                palette.wash(palette.violated, strength),
            );
        }
        shell.on_click(&response.on_hover_cursor(egui::CursorIcon::PointingHand), || {
            let others = breakpoints.iter().enumerate().filter(|(at, _)| Some(*at) != set).map(|(_, it)| it.clone());
            Message::SetBreakpoints(
                others.chain(set.is_none().then(|| Breakpoint::on_statement(spec, scenario, statement))).collect(),
            )
        });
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
