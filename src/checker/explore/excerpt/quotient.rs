//! The graph with its states merged where they agree on some keys.

use language::Diagnostics;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Excerpt, Keys, MOST_LINKS, MOST_VERTICES, Vertex, link};
use crate::budget::Checked;
use crate::explore::Exploration;

pub(super) fn quotient(exploration: &Exploration, text: &str) -> Result<Excerpt, Diagnostics> {
    let (states, program) = (&exploration.graph, exploration.program());
    if text.trim().is_empty() {
        return Err(Diagnostics::plain(
            "Name what to tell states apart by: attributes such as `Car.position`, expressions or scenarios.",
        ));
    }
    let keys = Keys::parse(program, text)?;
    let mut graph = DiGraph::new();
    let mut known: FxHashMap<Vec<Option<i64>>, u32> = FxHashMap::default();
    let (mut classes, mut values) = (Vec::with_capacity(states.state_count()), Vec::new());
    for state in states.state_ids().checked() {
        values.clear();
        keys.read(program, states.state(state), &mut values);

        let class = known.get(&values).copied().unwrap_or_else(|| {
            let lines = keys.describe(program, states.state(state));
            let class = graph.add_node(Vertex::Class { description: lines.join("\n"), states: 0, first: state });
            *known.entry(values.clone()).or_insert(class.index() as u32)
        });
        if known.len() > MOST_VERTICES {
            return Err(Diagnostics::plain(format!(
                "That tells over {MOST_VERTICES} classes of states apart. Name fewer things."
            )));
        }
        if let Vertex::Class { states, .. } = &mut graph[NodeIndex::new(class as usize)] {
            *states += 1;
        }
        classes.push(class);
    }
    let mut seen = FxHashSet::default();
    for edge in states.state_ids().checked().flat_map(|state| states.edges(state)) {
        let ends = edge.target.state().map(|target| [edge.source, target].map(|state| classes[state as usize]));
        if let Some([source, target]) =
            ends.filter(|&[source, target]| source != target && seen.insert((source, target, edge.event)))
        {
            link(&mut graph, NodeIndex::new(source as usize), NodeIndex::new(target as usize), edge.event, 0);
        }
    }
    if graph.edge_count() > 2 * MOST_LINKS {
        return Err(Diagnostics::plain(format!(
            "That leaves over {} edges between classes. Name fewer things.",
            2 * MOST_LINKS
        )));
    }
    let note = format!("{} in {} classes", language::text::counted(states.state_count(), "state"), known.len());
    Ok(Excerpt { graph, is_whole: true, note, places: FxHashMap::default(), classes })
}
