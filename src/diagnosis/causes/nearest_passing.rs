//! The passing run that is most like a failing one. What differs between the two is where to look.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use checker::budget;
use checker::engine::EventId;
use checker::explore::{Resistance, StateId};
use rustc_hash::FxHashMap;
use traces::sets::Trace;

use crate::defect::{Defect, Passability, is_caught};

const MOST_ALIGNMENT_STEPS: usize = 2_000_000;
/// Dearer than adding an event, so that the nearest run is not simply the failing one without its last event.
const COST_OF_LEAVING_OUT: u32 = 3;

impl Defect {
    /// The passing run that takes the fewest changes to this one. It goes on to a normal end, if there is one.
    pub fn nearest_passing(&self, run: &Trace) -> Option<Trace> {
        let graph = self.graph();
        let (events, end) = self.nearest(run, false, MOST_ALIGNMENT_STEPS)?;
        let ends = graph.state_ids().filter(|&state| graph.ends_normally(state)).map(|state| (state, None));
        let to_end = self.exploration.predecessors().distances(graph, Resistance::None, ends);
        Some(Trace::of(events.into_iter().chain(to_end.descent(graph, end).map(|edge| edge.event)).collect(), 0))
    }

    /// Pairs failing runs with twins that get just as far and can still pass, so that neither has more events only
    /// because it goes on. A twin takes the same last event, or else the failing run is given without that.
    pub fn twins(&self, runs: &[Trace]) -> Vec<[Vec<EventId>; 2]> {
        let (graph, room) = (self.graph(), MOST_ALIGNMENT_STEPS / runs.len().max(1));
        let mut is_ever_harmless = FxHashMap::default();
        let pair = |run: &Trace| {
            let last = graph.follow(&run.events).last().filter(|edge| edge.target.state().is_none());
            let Some(last) = last else { return Some([run.events.clone(), self.nearest(run, false, room)?.0]) };
            let is_harmless =
                |state| graph.edge_by(state, last.event).is_some_and(|it| self.is_open(it.target.state()));
            if *is_ever_harmless.entry(last.event).or_insert_with(|| graph.state_ids().any(is_harmless)) {
                return Some([run.events.clone(), self.nearest(run, true, room)?.0]);
            }
            let before = Trace::of(run.events[..run.events.len() - 1].to_vec(), 0);
            let is_safe = |state| graph.edges(state).all(|it| it.event != last.event);
            Some([before.events.clone(), self.aligned(&before.events, false, is_safe, room)?.0])
        };
        runs.iter().filter_map(pair).collect()
    }

    /// The events that twins have more of only because the failing runs end before they can take them.
    pub fn overdue(&self, pairs: &[[Vec<EventId>; 2]]) -> BTreeSet<EventId> {
        let (graph, mut overdue, mut lacking) = (self.graph(), BTreeSet::new(), BTreeSet::new());
        for [failing, twin] in pairs {
            let count = |run: &[EventId], event| run.iter().filter(|it| **it == event).count();
            let last =
                graph.follow(failing).last().filter(|edge| edge.target.state().is_none()).map(|edge| edge.source);
            for &event in twin.iter().filter(|&&it| count(twin, it) > count(failing, it)) {
                let is_enabled = last.is_some_and(|state| graph.edge_by(state, event).is_some());
                if is_enabled { &mut overdue } else { &mut lacking }.insert(event);
            }
        }
        &overdue - &lacking
    }

    fn is_open(&self, state: Option<StateId>) -> bool {
        state.is_some_and(|it| self.passability(it) == Passability::CanPass)
    }

    fn nearest(&self, run: &Trace, keeps_last: bool, room: usize) -> Option<(Vec<EventId>, StateId)> {
        let groups = || self.exploration.groups.iter().filter(|it| run.cycle > 0 && self.has(&it.key));
        self.aligned(&run.events, keeps_last, |state| groups().all(|it| !is_caught(self.graph(), it, state)), room)
    }

    /// By Dijkstra, over pairs of a state and how many of the events are dealt with.
    fn aligned(
        &self,
        events: &[EventId],
        keeps_last: bool,
        is_goal: impl Fn(StateId) -> bool,
        room: usize,
    ) -> Option<(Vec<EventId>, StateId)> {
        type Node = (StateId, usize);
        let (graph, mut parents) = (self.graph(), FxHashMap::<Node, (Node, Option<EventId>)>::default());
        let mut open = BinaryHeap::from_iter((graph.state_count() > 0).then_some(Reverse((0, (0, 0), ((0, 0), None)))));
        let end = loop {
            budget::checkpoint();
            let Reverse((cost, node @ (state, done), parent)) =
                open.pop().filter(|_| parents.len() + open.len() < room)?;
            if !self.is_open(Some(state)) || parents.contains_key(&node) {
                continue;
            }
            parents.insert(node, parent);
            if done == events.len() && is_goal(state) {
                break node;
            }
            let can_skip = done + usize::from(keeps_last) < events.len();
            open.extend(can_skip.then_some(Reverse((cost + COST_OF_LEAVING_OUT, (state, done + 1), (node, None)))));
            for (event, target) in graph.edges(state).filter_map(|edge| Some((edge.event, edge.target.state()?))) {
                let way = (node, Some(event));
                open.extend((events.get(done) == Some(&event)).then_some(Reverse((cost, (target, done + 1), way))));
                open.push(Reverse((cost + 1, (target, done), way)));
            }
        };
        let backwards = std::iter::successors(Some(end), |node| Some(parents[node].0)).take_while(|&it| it != (0, 0));
        let mut taken = Vec::from_iter(backwards.filter_map(|node| parents[&node].1));
        taken.reverse();
        Some((taken, end.0))
    }
}

#[test]
fn no_run_that_can_pass_is_nearer_than_the_twin() {
    fn cost(run: &[EventId], other: &[EventId]) -> usize {
        let common = traces::sets::align(run, other).iter().filter(|row| !row.contains(&None)).count();
        COST_OF_LEAVING_OUT as usize * (run.len() - common) + other.len() - common
    }
    let mut compared = 0;
    for (text, exploration) in checker::testing::small_explorations(300, 60) {
        let exploration = std::sync::Arc::new(exploration);
        let Some(defect) = Defect::of(&exploration, &[]) else { continue };
        let (graph, run) = (defect.graph(), &defect.examples[0]);
        let twins = defect.twins(std::slice::from_ref(run));
        let Some([failing, twin]) = twins.first().filter(|[it, _]| run.cycle == 0 && *it == run.events && it.len() < 4)
        else {
            continue;
        };
        assert_eq!(graph.follow(twin).filter(|it| defect.is_open(it.target.state())).count(), twin.len(), "{text}");
        let must_end_alike = graph.follow(failing).last().is_some_and(|it| it.target.state().is_none());
        let mut open = vec![(0, Vec::new())];
        while let Some((state, other)) = open.pop() {
            assert!(
                must_end_alike && other.last() != failing.last() || cost(failing, &other) >= cost(failing, twin),
                "{text}"
            );
            let ways = graph.edges(state).filter(|it| other.len() < 5 && defect.is_open(it.target.state()));
            open.extend(ways.filter_map(|it| Some((it.target.state()?, [&other[..], &[it.event]].concat()))));
        }
        compared += 1;
    }
    assert!(compared > 5, "{compared}");
}
