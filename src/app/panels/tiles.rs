//! The views as tiles that can be dragged, split, closed and enlarged.

use egui::{Color32, Id, Response, Sense, Stroke, Ui, Visuals, WidgetText, pos2, vec2};
use egui_tiles::{Behavior, SimplificationOptions, TabState, Tabs, TileId, Tiles, Tree, UiResponse};

use super::PanelContext;
use crate::message::{Message, Tab};
use crate::theme::{self, icon};
use crate::{focus, widgets};

struct Tiler<'a, F> {
    cx: PanelContext<'a>,
    view: F,
}

pub(super) fn show(ui: &mut Ui, cx: PanelContext<'_>, view: impl FnMut(&mut Ui, Tab)) {
    let (layout, mut tiler) = (&cx.model.layout, Tiler { cx, view });
    ui.painter().rect_filled(ui.max_rect(), 0.0, cx.palette.panel);
    if let Some(tab) = layout.maximised {
        return Tree::new_tabs("maximised", vec![tab]).ui(&mut tiler, ui);
    }
    if layout.tree.is_empty() {
        return widgets::hint(ui, "Every view is closed. Open one from the View menu, or reset the layout there.");
    }
    let mut tree = layout.tree.clone();
    tree.ui(&mut tiler, ui);
    cx.offer(tree, &layout.tree, |tree| Message::Arrange(Box::new(tree)));
}

impl<F: FnMut(&mut Ui, Tab)> Behavior<Tab> for Tiler<'_, F> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, tab: &mut Tab) -> UiResponse {
        // A view keeps what is typed and scrolled in it, wherever it is put.
        let room = egui::UiBuilder::new().id(Id::new(*tab)).max_rect(ui.max_rect().shrink2(vec2(9.0, 5.0)));
        let clip = ui.clip_rect().intersect(ui.max_rect());
        focus::whole_view(ui, *tab, self.cx.model.layout.focus_request(*tab));
        let mut ui = ui.new_child(room);
        ui.set_clip_rect(clip);
        (self.view)(&mut ui, *tab);
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, tab: &Tab) -> WidgetText {
        tab.name().into()
    }

    /// A tab that holds a split is named after the views in it.
    fn tab_title_for_tile(&mut self, tiles: &Tiles<Tab>, tile: TileId) -> WidgetText {
        let (mut names, mut open) = (Vec::new(), vec![tile]);
        while let Some(tile) = open.pop() {
            names.extend(tiles.get_pane(&tile).map(|tab| tab.name()));
            open.extend(tiles.get_container(tile).into_iter().flat_map(|it| it.children_vec().into_iter().rev()));
        }
        names.join(" + ").into()
    }

    fn tab_ui(&mut self, tiles: &mut Tiles<Tab>, ui: &mut Ui, id: Id, tile: TileId, state: &TabState) -> Response {
        let (cx, name) = (self.cx, self.tab_title_for_tile(tiles, tile).text().to_owned());
        let galley = ui.painter().layout_no_wrap(
            name.clone(),
            egui::FontId { size: 12.5, ..theme::strong() },
            Color32::PLACEHOLDER,
        );
        let (_, rect) = ui.allocate_space(vec2(galley.size().x + 12.0, ui.available_height()));
        let response = ui.interact(rect, id, Sense::click_and_drag());
        widgets::describe(&response, egui::WidgetType::Button, &format!("{name} tab"));
        if !state.is_being_dragged {
            let colour = if state.active || response.hovered() { cx.palette.text } else { cx.palette.weak };
            ui.painter().galley(pos2(rect.left() + 9.0, rect.center().y - galley.size().y / 2.0), galley, colour);
        }
        if state.active {
            ui.painter().hline(
                rect.left() + 9.0..=rect.right() - 3.0,
                rect.bottom() - 1.5,
                Stroke::new(2.0, cx.palette.accent),
            );
        }
        if let Some(&tab) = tiles.get_pane(&tile) {
            cx.on_click(&response, || Message::Show(tab));
            if response.double_clicked() {
                cx.send(Message::Maximise(tab));
            }
            response.context_menu(|ui| cx.on_click(&ui.button("Close"), || Message::Close(tab)));
        }
        response
    }

    fn top_bar_right_ui(&mut self, tiles: &Tiles<Tab>, ui: &mut Ui, _: TileId, tabs: &Tabs, _: &mut f32) {
        let Some(&tab) = tabs.active.as_ref().and_then(|it| tiles.get_pane(it)) else { return };
        let (sign, verb) = if self.cx.model.layout.maximised.is_some() {
            (icon::ARROWS_IN, "Shrink")
        } else {
            (icon::ARROWS_OUT, "Enlarge")
        };
        ui.spacing_mut().button_padding.x = 3.0;
        self.cx.on_click(&widgets::icon_button(ui, sign, &format!("{verb} {}", tab.name())), || Message::Maximise(tab));
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..SimplificationOptions::default() }
    }

    fn tab_bar_height(&self, _: &egui::Style) -> f32 {
        27.0
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        self.cx.palette.panel
    }

    fn min_size(&self) -> f32 {
        110.0
    }

    fn resize_stroke(&self, _: &egui::Style, state: egui_tiles::ResizeState) -> Stroke {
        Stroke::new(
            1.0,
            if state == egui_tiles::ResizeState::Idle { self.cx.palette.border } else { self.cx.palette.accent },
        )
    }
}
