//! What is drawn beside and behind the editor's lines: rests, heat, line numbers and breakpoints.

use std::collections::BTreeMap;

use egui::{Align, Align2, Galley, Rect, Sense, Shape, Ui, pos2, vec2};

use super::context::PanelContext;
use crate::app::message::Message;
use crate::app::model::{Breakpoint, Session};
use crate::app::{theme, widgets};

pub(super) const GUTTER: f32 = 54.0;

pub(super) fn reveal(ui: &Ui, line: Rect) {
    ui.scroll_to_rect(line.with_max_x(line.left() + 1.0), Some(Align::Center));
}

pub(super) struct Lines<'a> {
    pub galley: &'a Galley,
    pub origin: egui::Pos2,
    pub right: f32,
}

impl Lines<'_> {
    /// A whole line with its gutter, counted from 1.
    pub fn rect(&self, line: usize) -> Option<Rect> {
        let row = self.galley.rows.get(line - 1)?.rect().translate(self.origin.to_vec2());
        Some(Rect::from_x_y_ranges(self.origin.x - GUTTER..=self.right, row.y_range()))
    }

    fn end(&self, line: usize) -> f32 {
        self.origin.x + self.galley.rows[line - 1].rect().right()
    }
}

/// Names the instances after the lines at which they rest, and gives the washes that go behind those lines.
/// If it `follows`, it scrolls to a violation, or to a rest when none is in view.
pub(super) fn rests(ui: &Ui, cx: PanelContext<'_>, session: &Session, lines: &Lines<'_>, follows: bool) -> Vec<Shape> {
    let (program, palette, moment) = (&session.program, cx.palette, &session.moment);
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
            .map(|name| name.split_once('(').map_or(*name, |(scenario, _)| widgets::roles_of(name, scenario)))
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

/// A bar beside each statement that failing runs begin: the stronger, the fewer passing ones do too.
pub(super) fn heat(ui: &Ui, cx: PanelContext<'_>, session: &Session, lines: &Lines<'_>) -> Vec<Shape> {
    let mut scores: BTreeMap<usize, f64> = BTreeMap::new();
    for (span, score) in cx.model.marks().and_then(|it| it.suspects.answer()).into_iter().flat_map(|it| &it.heat) {
        scores.entry(session.program.line(*span)).and_modify(|known| *known = known.max(*score)).or_insert(*score);
    }
    let bar = |(line, score): (usize, f64)| {
        let rect = lines.rect(line).filter(|rect| ui.is_rect_visible(*rect))?;
        let bar = Rect::from_x_y_ranges(rect.left() + GUTTER - 6.0..=rect.left() + GUTTER - 1.0, rect.y_range());
        let (response, text) =
            (ui.interact(bar, ui.id().with(("heat", line)), Sense::hover()), format!("Ochiai score {score:.3}"));
        widgets::describe(&response, egui::WidgetType::Label, &format!("Line {line}: {text}"));
        response.on_hover_text(text);
        let [strong, faint] =
            [1.0, 0.14].map(|strength| cx.palette.wash(cx.palette.blocked, strength * score.powi(2) as f32));
        Some([Shape::rect_filled(rect, 0.0, faint), Shape::rect_filled(bar, 0.0, strong)])
    };
    scores.into_iter().filter_map(bar).flatten().collect()
}

pub(super) fn gutter(ui: &Ui, cx: PanelContext<'_>, session: Option<&Session>, lines: &Lines<'_>) {
    let (palette, breakpoints) = (cx.palette, &cx.model.breakpoints);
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
        cx.on_click(&response.on_hover_cursor(egui::CursorIcon::PointingHand), || {
            let others = breakpoints.iter().enumerate().filter(|(at, _)| Some(*at) != set).map(|(_, it)| it.clone());
            Message::SetBreakpoints(
                others.chain(set.is_none().then(|| Breakpoint::on_statement(spec, scenario, statement))).collect(),
            )
        });
    }
}
