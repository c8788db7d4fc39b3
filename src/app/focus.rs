//! Keeps the control that has the keyboard's focus in sight.

use egui::{Id, Response, Sense, StrokeKind, Ui, vec2};

use crate::message::Tab;
use crate::theme::{Palette, ROUND, ROW};
use crate::widgets;

/// Outlines the focused control. A text field has its own outline.
pub(crate) fn outline(ui: &Ui) {
    if let Some(response) = focused(ui).filter(|_| !ui.ctx().text_edit_focused()) {
        let painter = ui.ctx().layer_painter(response.layer_id);
        painter.rect_stroke(response.interact_rect, ROUND, (1.5, Palette::of(ui).accent), StrokeKind::Inside);
    }
}

/// Gives a view the focus on each new focus request. Tab then leads into it, and the arrow keys still step.
pub(crate) fn whole_view(ui: &Ui, tab: Tab, focus_request: Option<u32>) {
    let (id, answered) = (Id::new(("whole view", tab)), Id::new("summons"));
    let is_new = focus_request.is_some() && ui.data(|data| data.get_temp(answered)) != focus_request;
    if is_new || ui.memory(|memory| memory.has_focus(id)) {
        let response = ui.interact(ui.max_rect().shrink(1.0), id, Sense::focusable_noninteractive());
        widgets::describe(&response, egui::WidgetType::Other, &format!("{} view", tab.name()));
        if let Some(focus_request) = focus_request.filter(|_| is_new) {
            ui.data_mut(|data| data.insert_temp(answered, focus_request));
            response.request_focus();
        }
    }
}

/// Scrolls to a control in `content` that gains the focus, and a row further, so that a list has one for Tab to go to.
pub(crate) fn followed(content: impl FnOnce(&mut Ui)) -> impl FnOnce(&mut Ui) {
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
