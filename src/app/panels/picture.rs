//! The spec's own picture of the system, at the cursor.

use egui::{Align2, Color32, Id, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, emath::RectTransform};
use service::Same;
use service::engine::{EventId, Mark, Program};
use service::spec::Outline;

use super::PanelContext;
use crate::message::Message;
use crate::model::{Hover, Session};
use crate::{theme, widgets};

const SECONDS_TO_MOVE: f32 = 0.25;
const MOST_OFFERED: usize = 30;

#[derive(Default)]
pub(super) struct PicturePanel {
    /// All that has been drawn for this program, so that the scale stays put as things move.
    extent: Option<(Same<Program>, Rect)>,
}

fn bounds(mark: &Mark, place: Pos2) -> Rect {
    let [min, max] = mark.corners().map(Pos2::from);
    Rect { min, max }.translate(place - Pos2::from(mark.place))
}

impl PicturePanel {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let (program, picture, palette) = (&session.program, &session.moment.picture, cx.palette);
        if let Some(fault) = picture.fault {
            widgets::problem(
                ui,
                &format!("A figure is left out: {} (line {}).", fault.cause, program.line_name(fault.span)),
            );
        } else if picture.is_cut {
            widgets::caption(ui, "There are too many figures to draw them all.");
        }
        self.extent.take_if(|(known, _)| *known != Same::of(program));
        let (_, extent) = self.extent.get_or_insert((Same::of(program), Rect::NOTHING));
        *extent = picture.marks.iter().fold(*extent, |all, it| all.union(bounds(it, it.place.into())));
        let (canvas, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let (painter, extent) = (ui.painter_at(canvas), extent.expand(1.0));
        painter.rect_filled(canvas, theme::ROUND, palette.canvas);
        let scale = (canvas.shrink(10.0).size() / extent.size()).min_elem().max(0.0);
        let to_screen = RectTransform::from_to(extent, Rect::from_center_size(canvas.center(), extent.size() * scale));

        let involved = session.moment.involved(program);
        let lit =
            if let Some(Hover::Event(event)) = cx.hover { program.objects_of(event).to_vec() } else { Vec::new() };
        for mark in &picture.marks {
            let id = Id::new(("mark", cx.model.document.number, mark.identity));
            let place = Pos2::from(
                [0, 1].map(|axis| ui.ctx().animate_value_with_time(id.with(axis), mark.place[axis], SECONDS_TO_MOVE)),
            );
            let rect = to_screen.transform_rect(bounds(mark, place));
            let colour = [
                palette.weak,
                palette.requested,
                palette.blocked,
                palette.violated,
                palette.system,
                palette.environment,
            ][mark.colour];
            let is_involved = mark.object.is_some_and(|it| involved.contains(&it));
            let (fill, stroke) = match mark.object {
                _ if is_involved => (palette.wash(palette.violated, 0.45), Stroke::new(2.5, palette.violated)),
                Some(object) => {
                    (palette.wash(colour, 0.35), Stroke::new(if lit.contains(&object) { 2.5 } else { 1.2 }, colour))
                }
                None => (palette.wash(colour, 0.12), Stroke::new(1.0, palette.wash(colour, 0.5))),
            };
            match mark.outline {
                Outline::Box => _ = painter.rect(rect, 3.0, fill, stroke, StrokeKind::Inside),
                Outline::Circle => _ = painter.circle(rect.center(), rect.width() / 2.0, fill, stroke),
                Outline::Line => {
                    _ = painter.line_segment(
                        [place, place + Vec2::from(mark.size)].map(|it| to_screen * it),
                        Stroke::new(1.5, colour),
                    )
                }
                Outline::Label => {}
            }
            let ink: Color32 = if mark.object.is_some() { palette.text } else { colour };
            painter.text(rect.center(), Align2::CENTER_CENTER, &mark.text, theme::small(), ink);
            if let Some(object) = mark.object {
                let response = ui.interact(rect, id, Sense::click());
                let name = &program.objects[object].name;
                widgets::describe(
                    &response,
                    egui::WidgetType::Button,
                    &format!("Figure of {name}{}", if is_involved { ", at fault" } else { "" }),
                );
                egui::Popup::menu(&response).show(|ui| offers(ui, cx, session, object));
            }
        }
    }
}

fn offers(ui: &mut Ui, cx: PanelContext<'_>, session: &Session, object: usize) {
    let program = &session.program;
    widgets::heading(ui, &program.objects[object].name);
    for (name, value) in program.attributes(&session.moment.values, object) {
        widgets::caption(ui, format!("{name} = {value}"));
    }
    let enabled = session.moment.situation.iter().filter(|_| !session.moment.is_over).flat_map(|it| &it.enabled);
    let own: Vec<EventId> =
        enabled.copied().filter(|&it| program.objects_of(it).contains(&object)).take(MOST_OFFERED).collect();
    if own.is_empty() {
        widgets::caption(ui, "None of its events is enabled.");
    }
    for event in own {
        cx.on_click(&ui.button(widgets::event_text(program, event)), || Message::Take(event));
    }
}
