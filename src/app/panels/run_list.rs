//! The events of the present run, one a row.

use egui::{Align, Ui};

use super::context::PanelContext;
use crate::message::Message;
use crate::model::{Hover, Session, Stamp};
use crate::theme::{self, icon};
use crate::widgets::{self, paint_text};

#[derive(Default)]
pub(super) struct RunList {
    followed: Option<Stamp>,
}

impl RunList {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let (program, palette, branch, cursor) =
            (&session.program, cx.palette, session.timeline.branch(), session.timeline.cursor);
        let reveal = widgets::has_changed(&mut self.followed, session.moment.stamp).then_some(cursor);
        widgets::rows(ui, "run", branch.events.len() + 1, reveal, |ui, position| {
            let Some(event) = position.checked_sub(1).map(|at| branch.events[at]) else {
                let (response, mut rect) = widgets::row(ui, "Step 0: start", cursor == 0, false);
                paint_text(ui, &mut rect, Align::Min, "Start of the run", theme::body(), palette.weak);
                return cx.on_click(&response, || Message::Seek(0));
            };
            let text = widgets::event_text(program, event);
            let is_dimmed = cx.model.marks().is_some_and(|it| it.is_beside_the_point(position));
            let label = format!("Step {position}: {text}{}", if is_dimmed { ", no cause" } else { "" });
            let (response, mut rect) = widgets::row(ui, &label, position == cursor, cx.is_lit(event));
            ui.multiply_opacity(if is_dimmed { theme::DIMMED } else { 1.0 });
            let ending = branch.ending.as_ref().filter(|_| position == branch.events.len());
            let sign = ending.map_or(palette.side(program.side(event)), |ending| palette.kind(ending.kind));
            if branch.cycle_start.is_some_and(|start| position > start) {
                paint_text(ui, &mut rect, Align::Max, icon::REPEAT, theme::body(), palette.violated);
            }
            paint_text(ui, &mut rect, Align::Min, sign.icon, theme::body(), sign.colour);
            let colour = if ending.is_some() {
                sign.colour
            } else if position > cursor {
                palette.weak
            } else {
                palette.text
            };
            paint_text(ui, &mut rect, Align::Min, &widgets::short_event_text(program, event), theme::small(), colour);
            cx.link(&response, Hover::Event(event));
            cx.on_click(&response.on_hover_text(format!("{position}. {text}")), || Message::Seek(position));
        });
    }
}
