//! A small graph of labelled boxes and arrows, such as a strategy.

use egui::{Color32, Sense, Stroke, Ui};
use egui_graphs::MetadataFrame;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use service::{Error, Same};

use super::shapes::{Canvas, Stage};
use super::{Viewport, layout, tree};
use crate::panels::PanelContext;
use crate::{theme, widgets};

/// It is made on a worker.
pub(crate) struct LaidOut(Canvas, Vec<f32>);

impl LaidOut {
    pub fn of(graph: &DiGraph<String, String>) -> Result<Self, Error> {
        Ok(Self(layout::draw(graph)?, Vec::new()))
    }

    /// One for each arrow.
    pub fn with_widths(self, widths: Vec<f32>) -> Self {
        Self(self.0, widths)
    }
}

#[derive(Default)]
pub(crate) struct Diagram {
    stage: Option<Stage>,
    drawn: Option<(Same<LaidOut>, Canvas)>,
    camera: MetadataFrame,
}

impl Diagram {
    /// Fills the room that is left, and gives the node that was clicked.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: PanelContext<'_>,
        (title, laid_out): (&str, Same<LaidOut>),
        colour: Color32,
        present: Option<usize>,
    ) -> Option<usize> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        widgets::describe(&response, egui::WidgetType::Other, title);
        let palette = cx.palette;
        ui.painter().rect_filled(rect, theme::ROUND, palette.canvas);
        let LaidOut(fresh, widths) = &*laid_out.0;
        self.drawn.take_if(|(known, _)| *known != laid_out);
        let (_, canvas) = self.drawn.get_or_insert_with(|| {
            self.camera = tree::first_camera(fresh, rect.size());
            (laid_out.clone(), fresh.clone())
        });
        for at in 0..canvas.node_count() {
            let Some(look) = canvas.node_mut(NodeIndex::new(at)).map(|node| node.payload_mut()) else { continue };
            (look.fill, look.ink, look.stroke) = (palette.wash(colour, 0.17), palette.text, Stroke::new(1.0, colour));
            look.ring = (present == Some(at)).then_some(palette.accent);
        }
        for at in 0..canvas.edge_count() {
            let Some(look) = canvas.edge_mut(EdgeIndex::new(at)).map(|edge| edge.payload_mut()) else { continue };
            let width = widths.get(at).copied().unwrap_or(1.2);
            (look.stroke, look.ink) = (Stroke::new(width, palette.wash(colour, 0.7)), [palette.weak, palette.canvas]);
        }
        let view = Viewport { rect, fits: response.double_clicked(), exports: false };
        view.draw(
            ui,
            cx,
            (self.stage.get_or_insert_with(|| Stage::new(ui.ctx())), &response),
            canvas,
            &mut self.camera,
        );
        view.note(ui, cx, title);
        let pointer = response.interact_pointer_pos().filter(|_| response.clicked())?;
        canvas.node_by_screen_pos(&self.camera, (pointer - rect.min).to_pos2()).map(NodeIndex::index)
    }
}
