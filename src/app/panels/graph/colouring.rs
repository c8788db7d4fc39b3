//! Colours an excerpt by outcome, and marks the present run and the offending cycles on it.

use egui::Stroke;
use petgraph::graph::NodeIndex;
use rustc_hash::FxHashSet;
use service::budget::Checked;
use service::engine::EventId;
use service::explore::excerpt::{Excerpt, Vertex};
use service::explore::{Exploration, StateId};
use service::game::GameValue;
use service::spec::Side;

use super::Picture;
use crate::model::Session;
use crate::panels::context::PanelContext;

/// Of a long run, this many steps on each side of the cursor are marked.
const MARKED_STEPS: usize = 1_000;

/// Returns the vertex of the present moment.
pub(super) fn colour(
    picture: &mut Picture,
    cx: PanelContext<'_>,
    session: &Session,
    found: &[StateId],
) -> Option<NodeIndex> {
    let Picture { exploration, excerpt, canvas, game_values } = picture;
    let (palette, graph, branch, cursor) =
        (cx.palette, &exploration.graph, session.timeline.branch(), session.timeline.cursor);
    let vertex_at = |position: usize| excerpt.vertex_of(graph.find(branch.states.get(position)?)?);
    let near = cursor.saturating_sub(MARKED_STEPS)..(cursor + MARKED_STEPS).min(branch.events.len());
    let taken: FxHashSet<(NodeIndex, EventId)> =
        near.filter_map(|at| Some((vertex_at(at)?, branch.events[at]))).collect();
    let cycles =
        exploration.groups.iter().filter(|group| !group.cycle.is_empty()).flat_map(|group| group.cycle_edges(graph));
    let offending: FxHashSet<(NodeIndex, EventId)> =
        cycles.filter_map(|edge| Some((excerpt.vertex_of(edge.source)?, edge.event))).collect();
    let mut visited = FxHashSet::default();
    let mut present = (cursor.saturating_sub(MARKED_STEPS)..=cursor).rev().find_map(vertex_at);
    for (id, link) in excerpt.graph.edge_indices().zip(excerpt.graph.edge_weights()) {
        let (Some((source, target)), Some(edge)) = (excerpt.graph.edge_endpoints(id), canvas.edge_mut(id)) else {
            continue;
        };
        let is_in = |set: &FxHashSet<_>| link.events.iter().any(|&event| set.contains(&(source, event)));
        let (is_taken, is_offending, is_lit) =
            (is_in(&taken), is_in(&offending), link.events.iter().any(|&event| cx.is_lit(event)));
        let side = graph.program.side(link.events[0]);
        let colour = if is_offending { palette.violated } else { palette.side(side).colour };
        let look = edge.payload_mut();
        look.is_prominent = is_taken || is_offending || is_lit;
        look.stroke =
            if look.is_prominent { Stroke::new(2.6, colour) } else { Stroke::new(1.0, palette.wash(colour, 0.55)) };
        look.ink = [if look.is_prominent { colour } else { palette.weak }, palette.canvas];
        look.is_dashed = side == Side::Environment && !look.is_prominent;
        visited.extend([source, target].into_iter().filter(|_| is_taken));
        let is_last = session.timeline.state().is_none()
            && Some(source) == present
            && branch.events.last().is_some_and(|last| link.events.contains(last));
        if is_last && matches!(excerpt.graph[target], Vertex::Ending { .. }) {
            present = Some(target);
        }
    }
    for (id, vertex) in excerpt.graph.node_indices().zip(excerpt.graph.node_weights()) {
        let Some(look) = canvas.node_mut(id).map(|node| node.payload_mut()) else { continue };
        let (sign, is_violating) = match *vertex {
            Vertex::State { id, .. } => graph
                .dead_end(id)
                .map_or((palette.game_value(exploration.game_value(id)), false), |it| (palette.kind(it.kind), true)),
            Vertex::Ending { kind, .. } => (palette.kind(kind), true),
            Vertex::Class { .. } => (palette.game_value(game_values[id.index()]), false),
        };
        let is_found = matches!(vertex, Vertex::State { id, .. } if found.binary_search(id).is_ok());
        (look.fill, look.ink) =
            if is_violating { (sign.colour, palette.canvas) } else { (palette.wash(sign.colour, 0.17), palette.text) };
        look.stroke = if visited.contains(&id) {
            Stroke::new(2.0, sign.colour)
        } else {
            Stroke::new(1.0, palette.wash(sign.colour, 0.6))
        };
        look.is_square = is_violating || matches!(vertex, Vertex::Class { .. });
        look.ring = if present == Some(id) { Some(palette.accent) } else { is_found.then_some(palette.waited) };
    }
    present
}

/// For each class of a quotient, the game value that all of its states share. One with states of both sides is unknown.
pub(super) fn game_values(exploration: &Exploration, excerpt: &Excerpt) -> Vec<GameValue> {
    if !matches!(excerpt.graph.node_weights().next(), Some(Vertex::Class { .. })) {
        return Vec::new();
    }
    let mut game_values = vec![None; excerpt.graph.node_count()];
    for state in exploration.graph.state_ids().checked() {
        let Some(class) = excerpt.vertex_of(state) else { continue };
        let game_value = exploration.game_value(state);
        game_values[class.index()] = Some(match (game_values[class.index()].unwrap_or(game_value), game_value) {
            (GameValue::Winning, GameValue::Winning) => GameValue::Winning,
            (GameValue::Doomed(_), GameValue::Doomed(_)) => game_value,
            (GameValue::Doomed(_) | GameValue::Losing, GameValue::Doomed(_) | GameValue::Losing) => GameValue::Losing,
            _ => GameValue::Unknown,
        });
    }
    game_values.into_iter().map(|game_value| game_value.unwrap_or(GameValue::Unknown)).collect()
}
