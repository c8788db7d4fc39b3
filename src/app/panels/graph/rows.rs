//! Lays a run out in rows, to be read like text. A cycle starts a new row, and closes along the left margin.

use egui::{Pos2, Rect, Vec2, pos2, vec2};
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;

use super::layout::{extent, rounded};
use super::shapes::{Canvas, EdgeLook, NodeLook};

const GAP: Vec2 = vec2(20.0, 20.0);
const MOST_IN_A_ROW: usize = 12;

/// The nodes are in the order of the run. The rows are as long as lets all be drawn largest in `room`.
pub(super) fn draw(chain: &DiGraph<String, ()>, room: Vec2) -> Canvas {
    let sizes: Vec<Vec2> = chain.node_weights().map(|label| extent(label) + vec2(14.0, 8.0)).collect();
    let back = chain.edge_references().find(|it| it.target() <= it.source()).map(|it| it.target().index());
    let widest = sizes.iter().map(|it| it.x + GAP.x).fold(0.0, f32::max);
    let zoom = |places: &Vec<Rect>| (room / places.iter().copied().fold(Rect::NOTHING, Rect::union).size()).min_elem();
    let tries = (2..=2 * MOST_IN_A_ROW).map(|halves| in_rows(&sizes, halves as f32 * widest / 2.0, back));
    let places = tries.max_by(|a, b| zoom(a).total_cmp(&zoom(b))).unwrap_or_default();

    let mut canvas = Canvas::new();
    for (label, (place, &size)) in chain.node_weights().zip(places.iter().zip(&sizes)) {
        let look = NodeLook { size, label: label.as_str().into(), ..NodeLook::default() };
        canvas.add_node_with_location(look, place.center());
    }
    for edge in chain.edge_references() {
        let [from, to] = [edge.source(), edge.target()].map(|it| it.index());
        let [source, target] = [from, to].map(|at| Rect::from_center_size(places[at].center(), sizes[at]));
        let below = places[from].bottom() + GAP.y * 0.4;
        let down = [source.center_bottom(), pos2(source.center().x, below)];
        let points = if to <= from {
            [&down[..], &[pos2(-GAP.x, below), pos2(-GAP.x, target.center().y), target.left_center()]].concat()
        } else if places[from].top() == places[to].top() {
            vec![source.right_center(), target.left_center()]
        } else {
            [&down[..], &[pos2(target.center().x, below), target.center_top()]].concat()
        };
        let (anchor, points) = (points[0].lerp(points[1], 0.5), rounded(&points).into());
        canvas.add_edge(edge.source(), edge.target(), EdgeLook { points, anchor, ..EdgeLook::default() });
    }
    canvas
}

/// Each place is as high as its row.
fn in_rows(sizes: &[Vec2], width: f32, break_before: Option<usize>) -> Vec<Rect> {
    let (mut rows, mut used) = (Vec::<Vec<Vec2>>::new(), 0.0);
    for (at, &size) in sizes.iter().enumerate() {
        match rows.last_mut().filter(|_| used + size.x <= width && Some(at) != break_before) {
            Some(row) => row.push(size),
            None => {
                rows.push(vec![size]);
                used = 0.0;
            }
        }
        used += size.x + GAP.x;
    }
    let (mut places, mut corner) = (Vec::new(), Pos2::ZERO);
    for row in rows {
        let height = row.iter().map(|it| it.y).fold(0.0, f32::max);
        for size in row {
            places.push(Rect::from_min_size(corner, vec2(size.x, height)));
            corner.x += size.x + GAP.x;
        }
        corner = pos2(0.0, corner.y + height + GAP.y);
    }
    places
}
