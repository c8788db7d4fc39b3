//! One run as a chain of states, folded until it can be seen whole.

use language::text::counted;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::{Excerpt, Link, Vertex};
use crate::engine::EventId;
use crate::explore::{Edge, Graph, Target};

const MOST_STATES: usize = 24;

/// Vertices and links are in the order of the run. The last link of a cycle leads back.
pub(super) fn along(graph: &Graph, events: &[EventId], cycle: usize) -> Excerpt {
    let edges: Vec<Edge> = graph.follow(events).take_while(|it| it.target != Target::Unexplored).collect();
    let cycle_start = Some(events.len() - cycle).filter(|_| cycle > 0 && edges.len() == events.len());
    let (mut chain, mut places) = (DiGraph::new(), FxHashMap::default());
    let (steps, mut vertices) = (steps_shown(graph, &edges, cycle_start), Vec::new());
    for (at, &step) in steps.iter().enumerate() {
        let back = cycle_start.filter(|_| step == edges.len()).and_then(|it| steps.binary_search(&it).ok());
        vertices.push(match (back, step.checked_sub(1).map(|it| edges[it])) {
            (Some(back), _) => vertices[back],
            (_, Some(Edge { source, event, target: Target::Ending(ending), .. })) => {
                chain.add_node(Vertex::Ending { kind: graph.ending(ending).kind, source, event })
            }
            (_, edge) => {
                let id = edge.and_then(|it| it.target.state()).unwrap_or(0);
                let vertex = chain.add_node(Vertex::State { id, hidden: 0 });
                places.insert(id, vertex);
                vertex
            }
        });
        if let Some(from) = at.checked_sub(1).map(|it| steps[it]) {
            chain.add_edge(vertices[at - 1], vertices[at], Link { events: vec![events[from]], more: step - from - 1 });
        }
    }
    let rest = match cycle_start {
        Some(_) => format!(", of which the last {cycle} repeat for ever"),
        None if edges.len() < events.len() => ", as far as it was explored".to_owned(),
        None => String::new(),
    };
    let note = format!("The run: {}{rest}", counted(edges.len(), "event"));
    Excerpt { graph: chain, is_whole: true, note, places, classes: Vec::new() }
}

/// Supersteps are folded first, and then the beginning. The start and the ends of the cycle always stay.
fn steps_shown(graph: &Graph, edges: &[Edge], cycle_start: Option<usize>) -> Vec<usize> {
    let is_kept = |step: usize| step == 0 || step + 1 >= edges.len() || Some(step) == cycle_start;
    let mut steps: Vec<usize> = (0..=edges.len()).collect();
    let mut fold = |is_foldable: &dyn Fn(usize) -> bool| {
        let mut excess = steps.len().saturating_sub(MOST_STATES);
        steps.retain(|&step| {
            let goes = excess > 0 && !is_kept(step) && is_foldable(step);
            excess -= usize::from(goes);
            !goes
        });
    };
    fold(&|step| graph.is_by_system(edges[step]));
    fold(&|_| true);
    steps
}
