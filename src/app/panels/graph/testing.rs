//! Where the graph is drawn, which tests cannot tell from its labels.

use egui::{Rect, Vec2};
use service::explore::StateId;

impl super::GraphPanel {
    pub fn place_of(&self, state: StateId) -> Option<Vec2> {
        let (_, picture) = self.picture.as_ref()?;
        Some(self.camera.canvas_to_screen_pos(picture.location(state)?).to_vec2())
    }

    pub fn node_rects_in_view(&self) -> Vec<Rect> {
        let nodes = self.picture.iter().flat_map(|(_, picture)| picture.canvas.nodes_iter());
        let place = |at| self.camera.canvas_to_screen_pos(at);
        nodes
            .map(|(_, it)| Rect::from_center_size(place(it.location()), it.payload().size * self.camera.zoom))
            .collect()
    }
}
