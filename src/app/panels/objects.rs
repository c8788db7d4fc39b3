//! The objects in a table for each class, the user's watch expressions, and the deadlines.

use egui::{Align, Ui};

use super::bounds;
use super::context::PanelContext;
use crate::app::job_status;
use crate::app::message::Message;
use crate::app::model::Session;
use crate::app::theme::{self, icon};
use crate::app::widgets::{self, paint_text};
use crate::spec::Type;

const NARROWEST_COLUMN: f32 = 58.0;

#[derive(Default)]
pub(super) struct Objects {
    typed: String,
}

enum Line {
    Watch(usize),
    Bounds(usize, Type),
    Deadlines,
    Deadline(usize),
    Class(usize),
    Object(usize),
}

impl Objects {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let (program, palette) = (&session.program, cx.palette);
        let (state, involved) = (&session.moment.values, session.moment.involved(program));
        let mut watches = cx.model.watches.clone();
        if widgets::input(ui, "Watch", "Watch an expression", &mut self.typed, f32::INFINITY)
            && !self.typed.trim().is_empty()
        {
            watches.push(std::mem::take(&mut self.typed));
        }
        let expressions: Vec<_> = cx.model.watches.iter().map(|text| program.expression(text, None)).collect();
        let mut lines = Vec::new();
        for (at, expr) in expressions.iter().enumerate() {
            lines.push(Line::Watch(at));
            lines.extend(expr.iter().filter(|it| bounds::has_bounds(it.of)).map(|it| Line::Bounds(at, it.of)));
        }
        let deadlines = bounds::deadlines(cx, session);
        if job_status::needs_attention(ui, &deadlines) {
            job_status::show(ui, &deadlines);
        }
        let slacks = deadlines.answer().map_or(&[][..], Vec::as_slice);
        lines.extend((!slacks.is_empty()).then_some(Line::Deadlines));
        lines.extend((0..slacks.len()).map(Line::Deadline));
        for (id, object) in program.objects.iter().enumerate().filter(|(_, it)| !it.attributes.is_empty()) {
            lines.extend(
                (id == 0 || program.objects[id - 1].class != object.class).then_some(Line::Class(object.class)),
            );
            lines.push(Line::Object(id));
        }
        let columns = program.spec.classes.iter().map(|it| it.attributes.len() + 1).max().unwrap_or(1);
        let width = ui.available_width().max(NARROWEST_COLUMN * columns as f32);
        if lines.is_empty() {
            widgets::hint(ui, "This spec has no objects with attributes.");
        }
        let before = session.timeline.cursor.checked_sub(1).map(|at| &session.timeline.branch().states[at]);
        let visible_width = ui.available_width();
        let mut line = |ui: &mut Ui, at: usize| match lines[at] {
            Line::Watch(at) => {
                let text = &cx.model.watches[at];
                let value = expressions[at].as_ref().map_err(|problem| problem.headline()).and_then(|expr| {
                    program
                        .evaluate(expr, state)
                        .map(|value| program.show(value, expr.of))
                        .map_err(|fault| fault.cause.to_string())
                });
                let whole = format!("{text} = {}", value.as_ref().unwrap_or_else(|problem| problem));
                let (response, mut rect) = widgets::row(ui, &whole, false, false);
                if widgets::row_button(ui, &mut rect, icon::X, &format!("Stop watching {text}")).clicked() {
                    watches.remove(at);
                }
                let colour = if value.is_ok() { palette.accent } else { palette.violated };
                paint_text(ui, &mut rect, Align::Max, value.as_deref().unwrap_or("error"), theme::body(), colour);
                paint_text(ui, &mut rect, Align::Min, text, theme::code(), palette.text);
                response.on_hover_text(whole);
            }
            Line::Bounds(at, of) => bounds::of_watch(ui, cx, session, &cx.model.watches[at], of),
            Line::Deadlines => {
                let mut rect = heading_row(ui, cx).shrink2(egui::vec2(4.0, 0.0));
                paint_text(ui, &mut rect, Align::Max, "at worst", theme::small(), palette.weak);
                paint_text(ui, &mut rect, Align::Min, "Deadline", theme::small(), palette.weak);
            }
            Line::Deadline(at) => {
                session.exploration().into_iter().for_each(|it| bounds::of_deadline(ui, cx, it, &slacks[at]))
            }
            Line::Class(class) => {
                let class = &program.spec.classes[class];
                let rect = heading_row(ui, cx);
                for (at, name) in
                    [&class.name].into_iter().chain(class.attributes.iter().map(|it| &it.name)).enumerate()
                {
                    paint_text(
                        ui,
                        &mut cell(rect, at, class.attributes.len()),
                        Align::Min,
                        name,
                        theme::small(),
                        palette.weak,
                    );
                }
            }
            Line::Object(id) => {
                let (object, attributes) = (&program.objects[id], program.attributes(state, id));
                let (rect, _) =
                    ui.allocate_exact_size(egui::vec2(ui.available_width(), theme::ROW), egui::Sense::hover());
                let colour = if involved.contains(&id) { palette.violated } else { palette.text };
                paint_text(ui, &mut cell(rect, 0, attributes.len()), Align::Min, &object.name, theme::body(), colour);
                let earlier = before.map(|before| program.attributes(before, id));
                for (at, (name, value)) in attributes.iter().enumerate() {
                    let mut place = cell(rect, at + 1, attributes.len());
                    let (response, whole) = (
                        ui.interact(place, ui.id().with(at), egui::Sense::hover()),
                        format!("{}.{name} = {value}", object.name),
                    );
                    widgets::describe(&response, egui::WidgetType::Label, &whole);
                    let old = earlier.as_ref().map(|it| &it[at].1).filter(|old| *old != value);
                    if old.is_some() {
                        ui.painter().rect_filled(
                            place.expand2(egui::vec2(3.0, -1.0)),
                            theme::ROUND,
                            palette.wash(palette.accent, 0.25),
                        );
                    }
                    paint_text(ui, &mut place, Align::Min, value, theme::small(), palette.text);
                    response.on_hover_text(old.map_or(whole.clone(), |old| format!("{whole}, and was {old}")));
                }
            }
        };
        egui::ScrollArea::horizontal().id_salt("tables").auto_shrink(false).show(ui, |ui| {
            ui.set_width(width);
            widgets::rows(ui, "objects", lines.len(), None, |ui, at| {
                // Only the tables scroll sideways.
                if !matches!(lines[at], Line::Class(_) | Line::Object(_)) {
                    ui.set_max_width(visible_width);
                }
                line(ui, at);
            });
        });
        cx.offer(watches, &cx.model.watches, Message::SetWatches);
    }
}

fn heading_row(ui: &mut Ui, cx: PanelContext<'_>) -> egui::Rect {
    let (_, rect) = ui.allocate_space(egui::vec2(ui.available_width(), theme::ROW));
    ui.painter().hline(rect.x_range(), rect.bottom() - 1.0, egui::Stroke::new(1.0, cx.palette.border));
    rect
}

/// The first column has the object's name.
fn cell(row: egui::Rect, column: usize, attributes: usize) -> egui::Rect {
    let width = (row.width() / (attributes + 1) as f32).min(150.0);
    egui::Rect::from_min_size(
        row.min + egui::vec2(column as f32 * width + 4.0, 0.0),
        egui::vec2(width - 8.0, row.height()),
    )
}
