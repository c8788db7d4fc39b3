//! A set's traces merged where their shown events begin alike, in a tree that is small enough to draw.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use checker::engine::EventId;
use language::text::{counted, grouped};

use super::{Trace, TraceSet};

const MOST_TRACES: usize = 2_000;
const MOST_EVENTS: usize = 2_000;
const MOST_FORKS: usize = 120;

pub struct PrefixTree {
    /// The first is the root, and each comes after its parent.
    pub forks: Vec<Fork>,
    /// What it leaves out.
    pub note: String,
}

pub struct Fork {
    pub parent: Option<usize>,
    /// What all its traces have between the parent and it.
    pub events: Vec<EventId>,
    pub traces: usize,
    /// Those of its traces that go on along branches that are not drawn.
    pub hidden: usize,
    pub example: Trace,
}

impl TraceSet {
    /// The busiest branches get in first.
    pub fn prefix_tree(&self) -> PrefixTree {
        let (traces, are_all) = self.sample(MOST_TRACES, MOST_EVENTS);
        let shown: Vec<Vec<EventId>> = traces.iter().map(|trace| trace.shown_events().collect()).collect();
        let mut forks: Vec<Fork> = Vec::new();
        // Each branch with its size, its parent, how many events lie before it, and its traces.
        let mut open = BinaryHeap::from([(traces.len(), Reverse(None::<usize>), 0, Vec::from_iter(0..traces.len()))]);
        while let Some((count @ 1.., Reverse(parent), depth, members)) = open.pop() {
            if let Some(parent) = parent.filter(|_| forks.len() >= MOST_FORKS) {
                forks[parent].hidden += count;
                continue;
            }
            let rest = |member: usize| &shown[member][depth..];
            let shared =
                |&member: &usize| rest(member).iter().zip(rest(members[0])).take_while(|(a, b)| a == b).count();
            let length = parent.and_then(|_| members.iter().map(shared).min()).unwrap_or(0);
            let mut branches: BTreeMap<EventId, Vec<usize>> = BTreeMap::new();
            for (&member, &event) in members.iter().filter_map(|member| Some((member, rest(*member).get(length)?))) {
                branches.entry(event).or_default().push(member);
            }
            open.extend(branches.into_values().map(|it| (it.len(), Reverse(Some(forks.len())), depth + length, it)));
            let (events, example) = (rest(members[0])[..length].to_vec(), traces[members[0]].clone());
            forks.push(Fork { parent, events, traces: count, hidden: 0, example });
        }
        let notes = [
            (!are_all).then(|| format!("A sample of {} of {} traces", grouped(traces.len()), self.count())),
            traces
                .iter()
                .any(|trace| trace.omitted > 0)
                .then(|| format!("The first {} of each", counted(MOST_EVENTS, "event"))),
        ];
        PrefixTree { forks, note: notes.into_iter().flatten().collect::<Vec<_>>().join(". ") }
    }
}
