//! Shortest paths along some of a graph's edges.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::graph::{Edge, StateId};

/// It ends in the `last` edge of the nearest state that has one, among about `reach` states.
pub(crate) fn shortest_path<Edges: Iterator<Item = Edge>>(
    from: StateId,
    reach: usize,
    edges: impl Fn(StateId) -> Edges,
    last: impl Fn(Edges) -> Option<Edge>,
) -> Option<Vec<Edge>> {
    let (mut parents, mut queue) = (FxHashMap::<StateId, Edge>::default(), VecDeque::from([from]));
    while let Some(state) = queue.pop_front() {
        if let Some(last) = last(edges(state)) {
            let mut path = Vec::from_iter(std::iter::successors(Some(last), |it| parents.get(&it.source).copied()));
            path.reverse();
            return Some(path);
        }
        for (edge, target) in edges(state).filter_map(|edge| Some((edge, edge.target.state()?))) {
            if target != from && parents.len() < reach && !parents.contains_key(&target) {
                parents.insert(target, edge);
                queue.push_back(target);
            }
        }
    }
    None
}
