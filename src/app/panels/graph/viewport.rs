//! The room in which a graph is drawn, with its note and its legend.

use egui::{Align, Pos2, Rect, Response, Sense, Ui, vec2};
use egui_graphs::MetadataFrame;
use service::Job;
use service::engine::Kind;
use service::game::GameValue;

use super::camera::{fit, navigate};
use super::shapes;
use crate::drawing::write_svg;
use crate::message::Message;
use crate::panels::context::PanelContext;
use crate::{job_status, theme, widgets};

/// The room that a graph is drawn in, and what the user has just asked for.
#[derive(Clone, Copy)]
pub(super) struct Viewport {
    pub rect: Rect,
    pub fits: bool,
    pub exports: bool,
}

impl Viewport {
    pub fn say(self, ui: &mut Ui, text: &str) {
        widgets::hint(&mut ui.new_child(egui::UiBuilder::new().max_rect(self.rect.shrink(16.0))), text);
    }

    pub fn status<T>(self, ui: &mut Ui, job: &Job<T>) {
        let room = self.rect.shrink2(vec2(8.0, 24.0));
        job_status::show(&mut ui.new_child(egui::UiBuilder::new().max_rect(room)), job);
    }

    pub fn draw(
        self,
        ui: &Ui,
        cx: PanelContext<'_>,
        (stage, response): (&shapes::Stage, &Response),
        canvas: &mut shapes::Canvas,
        camera: &mut MetadataFrame,
    ) {
        if self.fits {
            fit(camera, canvas, self.rect.size());
        }
        navigate(ui, response, camera);
        let shapes = stage.draw(canvas, self.rect.size(), camera);
        if self.exports {
            let (frame, palette, shapes) =
                (Rect::from_min_size(Pos2::ZERO, self.rect.size()), cx.palette, shapes.clone());
            cx.send(Message::Export(
                "-graph.svg".to_owned(),
                Box::new(move |out| write_svg(out, frame, palette, shapes)),
            ));
        }
        let mut all = egui::Shape::Vec(shapes);
        all.translate(self.rect.min.to_vec2());
        ui.painter_at(self.rect).add(all);
    }

    pub fn note(self, ui: &Ui, cx: PanelContext<'_>, note: &str) {
        let palette = cx.palette;
        if !note.is_empty() {
            let galley = ui.painter().layout_no_wrap(note.to_owned(), theme::small(), palette.weak);
            let place = Rect::from_min_size(self.rect.min + vec2(8.0, 4.0), galley.size());
            ui.painter().rect_filled(place.expand(3.0), theme::ROUND, palette.canvas);
            ui.painter().galley(place.min, galley, palette.weak);
            widgets::describe(&ui.interact(place, ui.id().with("note"), Sense::hover()), egui::WidgetType::Label, note);
        }
    }
}

pub(super) fn legend(ui: &Ui, cx: PanelContext<'_>, view: Rect) {
    let palette = cx.palette;
    let strip = view.with_min_y(view.bottom() - 20.0);
    ui.painter().rect_filled(strip, theme::ROUND, palette.canvas);
    let mut rest = strip.shrink2(vec2(8.0, 0.0));
    let signs = [GameValue::Winning, GameValue::Losing, GameValue::Doomed(0), GameValue::Unknown]
        .map(|it| palette.game_value(it));
    let entries = signs.map(|sign| (format!("○ {}", sign.word), sign.colour));
    for (text, colour) in entries.into_iter().chain([("■ violating".to_owned(), palette.kind(Kind::Safety).colour)]) {
        widgets::paint_text(ui, &mut rest, Align::Min, &text, theme::small(), colour);
    }
}
