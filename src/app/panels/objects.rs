//! The objects' attributes, and the user's watch expressions.

use egui::{Align, Ui};

use super::context::PanelContext;
use crate::app::message::Message;
use crate::app::model::Session;
use crate::app::theme::{self, icon};
use crate::app::widgets::{self, paint_text};

#[derive(Default)]
pub(super) struct Objects {
    typed: String,
}

enum Line {
    Watch(usize),
    Object(usize),
    Attribute(usize, usize),
}

impl Objects {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let (program, palette) = (&session.program, cx.palette);
        let Some(state) = session.moment.situation.as_ref().map(|situation| &situation.state) else {
            return widgets::hint(ui, "The run has no state.");
        };
        let mut watches = cx.model.watches.clone();
        if widgets::input(ui, "Watch", "Watch an expression", &mut self.typed, f32::INFINITY)
            && !self.typed.trim().is_empty()
        {
            watches.push(std::mem::take(&mut self.typed));
        }
        let mut lines: Vec<Line> = (0..cx.model.watches.len()).map(Line::Watch).collect();
        let (rich, bare): (Vec<usize>, Vec<usize>) =
            (0..program.objects.len()).partition(|&id| !program.objects[id].attributes.is_empty());
        for id in rich.into_iter().chain(bare) {
            lines.push(Line::Object(id));
            lines.extend((0..program.objects[id].attributes.len()).map(|attribute| Line::Attribute(id, attribute)));
        }
        if lines.is_empty() {
            widgets::hint(ui, "This spec has no objects.");
        }
        let before = session.timeline.cursor.checked_sub(1).map(|at| &session.timeline.branch().states[at]);
        widgets::rows(ui, "objects", lines.len(), None, |ui, at| match lines[at] {
            Line::Watch(at) => {
                let text = &cx.model.watches[at];
                let value = program.expression(text, None).map_err(|problem| problem.headline()).and_then(|expr| {
                    program
                        .evaluate(&expr, state)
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
            Line::Object(id) => {
                let object = &program.objects[id];
                let (_, mut rect) = widgets::row(ui, &object.name, false, false);
                paint_text(ui, &mut rect, Align::Min, &object.name, theme::strong(), palette.text);
                paint_text(
                    ui,
                    &mut rect,
                    Align::Min,
                    &program.spec.classes[object.class].name,
                    theme::small(),
                    palette.weak,
                );
            }
            Line::Attribute(id, attribute) => {
                let (object, (name, value)) =
                    (&program.objects[id], program.attributes(state, id).swap_remove(attribute));
                let (_, mut rect) = widgets::row(ui, &format!("{}.{name} = {value}", object.name), false, false);
                let has_changed = before.is_some_and(|before| {
                    object.attributes[attribute].get(before) != object.attributes[attribute].get(state)
                });
                let (font, colour) =
                    if has_changed { (theme::strong(), palette.accent) } else { (theme::body(), palette.text) };
                rect.min.x += 12.0;
                paint_text(ui, &mut rect, Align::Max, &value, font, colour);
                paint_text(ui, &mut rect, Align::Min, name, theme::body(), palette.weak);
            }
        });
        cx.offer(watches, &cx.model.watches, Message::SetWatches);
    }
}
