//! The ways in which room is divided within a view.

use egui::{CentralPanel, Frame, Margin, Panel, Ui};

use crate::focus::followed;

/// A list at the left of a tab.
pub(crate) fn beside(ui: &mut Ui, id: &'static str, width: f32, content: impl FnOnce(&mut Ui)) {
    let list =
        Panel::left(id).frame(Frame::NONE.inner_margin(Margin { right: 6, ..Margin::ZERO })).show_separator_line(false);
    list.default_size(width).size_range(140.0..=420.0).show(ui, |ui| contained(ui, content));
}

pub(crate) fn rest(ui: &mut Ui, frame: Frame, content: impl FnOnce(&mut Ui)) {
    CentralPanel::no_frame().frame(frame).show(ui, |ui| contained(ui, content));
}

/// Fills the room that there is, and never asks for more, so that no content can resize a panel.
pub(crate) fn contained(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let rect = ui.available_rect_before_wrap();
    content(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect)));
    ui.advance_cursor_after_rect(rect);
}

pub(crate) fn scrolled(ui: &mut Ui, id: &str, content: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical().id_salt(id).auto_shrink(false).show(ui, followed(content));
}
