//! Gives an excerpt its positions, and turns it into the graph that egui_graphs draws. This runs on a worker.

use egui::{Pos2, Vec2, pos2, vec2};
use graphlay::{GraphBuilder, LayoutOptions, Size};
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;
use service::engine::Program;
use service::explore::excerpt::{Excerpt, Keys, Link, Vertex};
use service::explore::{Exploration, StateId};
use service::spec::Diagnostics;
use service::text::{counted, grouped};

use super::shapes::{Canvas, EdgeLook, NodeLook};
use crate::widgets;

pub(super) const TEXT: f32 = 11.0;
const MOST_NAMED: usize = 2;

/// Nodes and edges keep the numbers that they have in the excerpt. With no `keys`, a state says what has changed.
pub(super) fn lay_out(exploration: &Exploration, excerpt: &Excerpt, keys: &Keys) -> Result<Canvas, Diagnostics> {
    let label = |node, vertex: &Vertex| {
        let sources = excerpt.graph.neighbors_directed(node, petgraph::Incoming);
        let first = sources.filter_map(|it| state_of(&excerpt.graph[it])).min();
        [vec![vertex_label(vertex)], description(exploration, first, vertex, keys)].concat().join("\n")
    };
    draw(&excerpt.graph.map(label, |_, link| link_label(exploration.program(), link)))
}

/// For an excerpt that is one run. Each node has the event that led to it, which saves the room of the edges' labels.
pub(super) fn lay_out_run(exploration: &Exploration, excerpt: &Excerpt, keys: &Keys, room: Vec2) -> Canvas {
    let (chain, mut step) = (&excerpt.graph, 0);
    let mut deeds = chain.edge_weights().map(|link| {
        let more = if link.more > 0 { format!(" and {} more", link.more) } else { String::new() };
        step += 1 + link.more;
        format!("{}. {}{more}", step - link.more, widgets::short_event_text(exploration.program(), link.events[0]))
    });
    let (mut lines, mut before) = (Vec::new(), None);
    for (at, vertex) in chain.node_weights().enumerate() {
        let deed = if at == 0 { "start".to_owned() } else { deeds.next().unwrap_or_default() };
        let kind = matches!(vertex, Vertex::Ending { .. }).then(|| vertex_label(vertex));
        lines.push([vec![deed], Vec::from_iter(kind), description(exploration, before, vertex, keys)].concat());
        before = state_of(vertex);
    }
    if let (Some(back), Some(last)) = (deeds.next(), lines.last_mut()) {
        last.push(format!("then {back}"));
    }
    super::rows::draw(&chain.map(|node, _| lines[node.index()].join("\n"), |_, _| ()), room)
}

fn description(exploration: &Exploration, before: Option<StateId>, vertex: &Vertex, keys: &Keys) -> Vec<String> {
    match (before, state_of(vertex)) {
        (_, Some(state)) if !keys.is_empty() => keys.describe(exploration.program(), exploration.graph.state(state)),
        (Some(before), Some(state)) => changes(exploration, before, state).collect(),
        _ => Vec::new(),
    }
}

/// A graph whose nodes and edges are their labels.
pub(super) fn draw(graph: &DiGraph<String, String>) -> Result<Canvas, Diagnostics> {
    let size = |size: Vec2| Size::new(size.x.into(), size.y.into());
    let labels: Vec<String> = graph.node_weights().cloned().collect();
    let captions: Vec<String> = graph.edge_weights().cloned().collect();
    let mut builder = GraphBuilder::new();
    let boxes: Vec<_> = labels.iter().map(|label| builder.add_box(size(extent(label) + vec2(20.0, 10.0)))).collect();
    // Each label is laid out as a node in the middle of its edge, so that nothing can overlap it.
    for (edge, caption) in graph.edge_references().zip(&captions) {
        let label = builder.add_box(size(extent(caption)));
        builder.connect(boxes[edge.source().index()], label);
        builder.connect(label, boxes[edge.target().index()]);
    }
    let layout = graphlay::layout(&builder.build(), &options())
        .map_err(|error| Diagnostics::plain(format!("The graph cannot be laid out: {error}")))?;
    let point = |point: graphlay::Point| pos2(point.x as f32, point.y as f32);
    let mut canvas = Canvas::new();
    for (placement, label) in layout.nodes.iter().zip(labels) {
        let look = NodeLook {
            size: vec2(placement.size.width as f32, placement.size.height as f32),
            label: label.into(),
            ..NodeLook::default()
        };
        canvas.add_node_with_location(look, point(placement.center));
    }
    let routes = layout.edges.chunks(2).zip(&layout.nodes[boxes.len()..]);
    for ((edge, (halves, label)), caption) in graph.edge_references().zip(routes).zip(captions) {
        let points: Vec<Pos2> = halves.iter().flat_map(|half| &half.points).copied().map(point).collect();
        let anchor = point(label.center);
        canvas.add_edge(
            edge.source(),
            edge.target(),
            EdgeLook { points: rounded(&points).into(), anchor, label: caption.into(), ..EdgeLook::default() },
        );
    }
    Ok(canvas)
}

fn options() -> LayoutOptions {
    let mut options = LayoutOptions::layered_default();
    options.direction = graphlay::Direction::TopBottom;
    options.routing.style = graphlay::RoutingStyle::Diagonal;
    options.cycles.strategy = graphlay::CycleStrategy::FollowFlow;
    options.effort = graphlay::Effort::Fast;
    (options.spacing.layer_gap, options.spacing.node_gap, options.spacing.dummy_gap) = (22.0, 12.0, 10.0);
    options
}

/// An estimate, because fonts belong to the frame. It errs on the wide side.
pub(super) fn extent(text: &str) -> Vec2 {
    let widest = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
    vec2(widest as f32 * TEXT * 0.57, text.lines().count() as f32 * TEXT * 1.25)
}

fn state_of(vertex: &Vertex) -> Option<StateId> {
    if let Vertex::State { id, .. } = vertex { Some(*id) } else { None }
}

/// The first few attributes that differ, with their new values.
fn changes(exploration: &Exploration, before: StateId, after: StateId) -> impl Iterator<Item = String> {
    let (program, [before, after]) = (exploration.program(), [before, after].map(|it| exploration.graph.state(it)));
    let changed = program
        .all_attributes()
        .filter(move |&it| program.attribute_value(before, it) != program.attribute_value(after, it));
    changed.take(MOST_NAMED).map(move |it| program.attribute_text(after, it).join(" = "))
}

fn vertex_label(vertex: &Vertex) -> String {
    match vertex {
        Vertex::State { id: 0, hidden: 0 } => "start".to_owned(),
        Vertex::State { id, hidden: 0 } => format!("#{id}"),
        Vertex::State { id, hidden } => format!("#{id}  +{}", grouped(hidden)),
        Vertex::Ending { kind, .. } => kind.to_string(),
        Vertex::Class { description, states, .. } => {
            format!("{}\n{}", counted(states, "state"), description.lines().take(8).collect::<Vec<_>>().join("\n"))
        }
    }
}

fn link_label(program: &Program, link: &Link) -> String {
    let mut lines: Vec<String> = match link.events[..] {
        [only] => <[String; 2]>::from(widgets::event_parts(program, only))
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect(),
        _ => link.events.iter().take(MOST_NAMED).map(|&event| widgets::short_event_text(program, event)).collect(),
    };
    lines.extend((link.events.len() > MOST_NAMED).then(|| format!("or {} more", link.events.len() - MOST_NAMED)));
    lines.extend((link.more > 0).then(|| format!("then {} more", link.more)));
    lines.join("\n")
}

/// Cuts each corner with a short curve.
pub(super) fn rounded(points: &[Pos2]) -> Vec<Pos2> {
    let curve = |corner: &[Pos2]| {
        let [from, to] = [corner[0], corner[2]]
            .map(|end| corner[1] + (end - corner[1]).normalized() * (corner[1].distance(end) / 2.0).min(14.0));
        [0.0, 0.33, 0.67, 1.0].map(|part| from.lerp(corner[1], part).lerp(corner[1].lerp(to, part), part))
    };
    let mut curved: Vec<Pos2> = points
        .first()
        .copied()
        .into_iter()
        .chain(points.windows(3).flat_map(curve))
        .chain(points.last().copied())
        .collect();
    curved.dedup_by(|a, b| a.distance(*b) < 0.3);
    curved
}
