//! The ways in which room is divided among panels, and within one.

use std::ops::RangeInclusive;

use egui::{CentralPanel, Frame, Margin, Panel, Ui};

use super::focus::followed;

/// The upper part of a column, which takes this share of it at first.
pub(super) fn split(ui: &mut Ui, id: &'static str, share: f32, frame: Frame, content: impl FnOnce(&mut Ui)) {
    let room = ui.available_height();
    let panel = in_proportion(
        ui,
        Panel::top(id).frame(frame).resizable(true),
        id,
        (room, share),
        90.0..=(room - 140.0).max(90.0),
    );
    let height = panel.show(ui, |ui| contained(ui, content)).response.rect.height();
    remember_share(ui, id, room, height);
}

/// egui keeps a panel's size when the room for it changes. This keeps its share of the room, which is `usual` at first.
pub(super) fn in_proportion(
    ui: &Ui,
    panel: Panel,
    id: &str,
    (room, usual): (f32, f32),
    sizes: RangeInclusive<f32>,
) -> Panel {
    let (known_room, share) =
        ui.data_mut(|data| data.get_persisted(egui::Id::new(("share", id)))).unwrap_or((0.0, usual));
    if known_room == room {
        // egui stores its own sizes by type id, which another build does not share.
        panel.default_size(room * share).size_range(sizes)
    } else {
        panel.exact_size((room * share).min(*sizes.end()).max(*sizes.start()))
    }
}

pub(super) fn remember_share(ui: &Ui, id: &str, room: f32, size: f32) {
    ui.data_mut(|data| data.insert_persisted(egui::Id::new(("share", id)), (room, size / room)));
}

/// A list at the left of a tab.
pub(super) fn beside(ui: &mut Ui, id: &'static str, width: f32, content: impl FnOnce(&mut Ui)) {
    let list =
        Panel::left(id).frame(Frame::NONE.inner_margin(Margin { right: 6, ..Margin::ZERO })).show_separator_line(false);
    list.default_size(width).size_range(140.0..=420.0).show(ui, |ui| contained(ui, content));
}

pub(super) fn rest(ui: &mut Ui, frame: Frame, content: impl FnOnce(&mut Ui)) {
    CentralPanel::no_frame().frame(frame).show(ui, |ui| contained(ui, content));
}

/// Fills the room that there is, and never asks for more, so that no content can resize a panel.
fn contained(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let rect = ui.available_rect_before_wrap();
    content(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect)));
    ui.advance_cursor_after_rect(rect);
}

pub(super) fn scrolled(ui: &mut Ui, id: &str, content: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical().id_salt(id).auto_shrink(false).show(ui, followed(content));
}
