//! Keeps the control that has the keyboard's focus in sight.

use egui::{Response, StrokeKind, Ui, vec2};

use super::theme::{Palette, ROUND, ROW};

/// Outlines the focused control. A text field has its own outline.
pub(super) fn outline(ui: &Ui) {
    if let Some(response) = focused(ui).filter(|_| !ui.ctx().text_edit_focused()) {
        let painter = ui.ctx().layer_painter(response.layer_id);
        painter.rect_stroke(response.interact_rect, ROUND, (1.5, Palette::of(ui).accent), StrokeKind::Inside);
    }
}

/// Scrolls to a control in `content` that gains the focus, and a row further, so that a list has one for Tab to go to.
pub(super) fn followed(content: impl FnOnce(&mut Ui)) -> impl FnOnce(&mut Ui) {
    |ui| {
        let outside = focused(ui).map(|response| response.id);
        content(ui);
        if let Some(response) = focused(ui).filter(|it| Some(it.id) != outside && it.gained_focus()) {
            ui.scroll_to_rect(response.rect.expand2(vec2(0.0, ROW)), None);
        }
    }
}

/// The focused control, once this frame has drawn it.
fn focused(ui: &Ui) -> Option<Response> {
    let id = ui.memory(|memory| memory.focused())?;
    ui.ctx().viewport(|viewport| viewport.this_pass.widgets.contains(id)).then(|| ui.ctx().read_response(id))?
}
