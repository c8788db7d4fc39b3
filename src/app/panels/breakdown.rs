//! An expression that opens into its parts and their values.

use egui::collapsing_header::CollapsingState;
use egui::text::LayoutJob;
use egui::{Id, Label, TextFormat, Ui};
use service::diagnosis::Breakdown;

use super::PanelContext;
use crate::theme;

/// Once it is open, so is all that decides it.
pub(super) fn show(ui: &mut Ui, cx: PanelContext<'_>, whole: &Breakdown, starts_open: bool) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = theme::ROW - 6.0;
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().indent = 14.0;
        part(ui, cx, ui.next_auto_id(), whole, starts_open);
    });
}

fn part(ui: &mut Ui, cx: PanelContext<'_>, id: Id, it: &Breakdown, starts_open: bool) {
    let (palette, mut line) = (cx.palette, LayoutJob::default());
    let [text, value] = if it.is_decisive { [palette.text, palette.accent] } else { [palette.weak; 2] };
    line.append(&it.text, 0.0, TextFormat::simple(theme::code(), text));
    line.append(&format!(" is {}", it.value), 0.0, TextFormat::simple(theme::code(), value));
    let label = |ui: &mut Ui| ui.add(Label::new(line).wrap());
    if it.parts.is_empty() {
        ui.horizontal(|ui| {
            ui.add_space(ui.spacing().indent);
            label(ui)
        });
        return;
    }
    let id = id.with(&it.text);
    CollapsingState::load_with_default_open(ui.ctx(), id, starts_open).show_header(ui, label).body(|ui| {
        it.parts.iter().enumerate().for_each(|(at, inner)| part(ui, cx, id.with(at), inner, inner.is_decisive));
    });
}
