//! Some of a log's traces. An automaton would take ten times the memory, so the few operations that all others are
//! built on are done here by going through the events.

use std::hash::Hash;
use std::sync::Arc;

use checker::Error;
use checker::budget::Checked;
use checker::engine::EventId;
use fixedbitset::FixedBitSet;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::automaton::{Automaton, Edge};
use super::common::{Common, MOST_ORDERED};
use super::histogram::Gram;
use super::tally::Memories;
use super::{Alphabet, Answer, Caveat, SetOperation, States, Trace, TraceSet, check_work};
use crate::logs::{Log, LogPart, Query, Searcher};

#[derive(Clone)]
pub struct Logged {
    pub log: Arc<Log>,
    /// Ascending.
    pub traces: Arc<Vec<u32>>,
    shown: Arc<FixedBitSet>,
}

impl TraceSet {
    /// All of a log's traces, or those with these numbers.
    pub fn of_log(log: &Arc<Log>, traces: Option<Vec<u32>>) -> Self {
        let mut shown = FixedBitSet::with_capacity(log.labels().len());
        shown.insert_range(..);
        log.hidden_event().into_iter().for_each(|event| shown.remove(event.index()));
        let traces = Arc::new(traces.unwrap_or_else(|| (0..log.trace_count() as u32).collect()));
        let states = States::Unknown(Logged { log: log.clone(), traces, shown: Arc::new(shown) });
        let automaton = Arc::new(Automaton::default().tidied());
        Self {
            alphabet: Alphabet::Log(log.clone()),
            states,
            automaton,
            caveats: Vec::from_iter(log.remarks.part.clone().map(Caveat::Exported)),
            groups: Arc::default(),
            cycles: Vec::new(),
        }
    }

    /// Why counts of it say less than they seem to: its search was cut short, or its log is a part.
    pub fn shortfall(&self) -> Option<String> {
        self.caveats.iter().find(|it| it.cut().is_some() || matches!(it, Caveat::Exported(_))).map(ToString::to_string)
    }

    pub fn logged(&self) -> Option<&Logged> {
        if let States::Unknown(logged) = &self.states { Some(logged) } else { None }
    }

    pub(super) fn with_logged(&self, logged: Logged) -> Self {
        Self { states: States::Unknown(logged), ..self.clone() }
    }
}

impl Logged {
    pub fn part(&self) -> LogPart<'_> {
        LogPart { log: &self.log, traces: self.traces.as_slice().into(), is_shown: Box::new(|it| self.is_shown(it)) }
    }

    pub fn each(&self) -> impl Iterator<Item = (usize, &[EventId])> {
        self.traces.iter().checked().map(|&trace| (trace as usize, self.log.events(trace as usize)))
    }

    #[inline]
    pub fn is_shown(&self, event: EventId) -> bool {
        self.shown.contains(event.index())
    }

    /// A trace's shown events, each with its position from 1.
    pub fn shown(&self, trace: usize) -> impl Iterator<Item = (usize, EventId)> + '_ {
        (1..).zip(self.log.events(trace).iter().copied()).filter(|&(_, event)| self.is_shown(event))
    }

    #[inline]
    pub(super) fn edge(&self, event: EventId) -> Edge {
        Edge { event, target: 0, is_shown: self.is_shown(event) }
    }

    /// At most its first `most` events.
    pub(super) fn trace(&self, trace: usize, most: usize) -> Trace {
        let all = self.log.events(trace);
        let events = all[..all.len().min(most)].to_vec();
        let (is_shown, omitted) =
            (events.iter().map(|&event| self.is_shown(event)).collect(), all.len() - events.len());
        Trace {
            is_shown,
            logged: Some(trace),
            omitted,
            ..Trace::of(events, if omitted > 0 { 0 } else { self.log.cycle(trace) })
        }
    }

    pub(super) fn filtered(&self, mut keeps: impl FnMut(usize, &[EventId]) -> Answer<bool>) -> Answer<Self> {
        let mut traces = Vec::new();
        for (trace, events) in self.each() {
            traces.extend(keeps(trace, events)?.then_some(trace as u32));
        }
        Ok(Self { traces: Arc::new(traces), ..self.clone() })
    }

    pub(super) fn showing(&self, mut stays: impl FnMut(&Edge) -> Answer<bool>) -> Answer<Self> {
        let mut shown = (*self.shown).clone();
        for event in self.shown.ones() {
            shown.set(event, stays(&self.edge(EventId(event as u32)))?);
        }
        Ok(Self { shown: Arc::new(shown), ..self.clone() })
    }

    pub(super) fn matching(&self, query: &Query) -> Answer<Self> {
        let mut searcher = Searcher::new(query, &self.log);
        self.filtered(|trace, _| {
            let mut has_match = false;
            let first_only = |_| {
                has_match = true;
                false
            };
            searcher.search(self.shown(trace), first_only)?;
            Ok(has_match)
        })
    }

    pub(super) fn combined(&self, operation: SetOperation, other: &Self) -> Answer<Self> {
        if !Arc::ptr_eq(&self.log, &other.log) {
            return Err(Error::input("these sets come from different logs"));
        }
        let wanted =
            |trace: &u32| other.traces.binary_search(trace).is_ok() == (operation == SetOperation::Intersection);
        let mut traces: Vec<u32> = self.traces.iter().copied().filter(wanted).collect();
        traces.extend(other.traces.iter().filter(|_| operation == SetOperation::Union));
        traces.sort_unstable();
        Ok(Self { traces: Arc::new(traces), ..self.clone() })
    }

    /// Each trace with the memory that it ends with.
    pub(super) fn memories<M: Eq + Hash, F: FnMut(&M, &Edge) -> M>(
        &self,
        memories: &mut Memories<M, F>,
        most_work: usize,
    ) -> Answer<Vec<(usize, u32)>> {
        let run = |(trace, events): (usize, &[EventId])| {
            let step = |memory, (at, &event): (usize, &EventId)| {
                // A memory can be as large as the trace so far.
                check_work((20 + at) * memories.known.len() / 4, most_work * 4)
                    .map(|()| memories.after(memory, &self.edge(event)))
            };
            Ok((trace, events.iter().enumerate().try_fold(0, step)?))
        };
        self.each().map(run).collect()
    }

    pub(super) fn grams(&self, length: usize) -> Answer<Vec<(Gram, BigUint)>> {
        if length == 1 {
            let mut counts = vec![0_u32; self.shown.len()];
            self.each().for_each(|(_, events)| events.iter().for_each(|event| counts[event.index()] += 1));
            return Ok(self
                .shown
                .ones()
                .map(|it| (Gram::from_elem(EventId(it as u32), 1), counts[it].into()))
                .collect());
        }
        let mut counts: FxHashMap<Gram, u32> = FxHashMap::default();
        for (trace, _) in self.each() {
            let mut window = Gram::new();
            for (_, event) in self.shown(trace) {
                window.push(event);
                if window.len() == length {
                    *counts.entry(window.clone()).or_default() += 1;
                    window.remove(0);
                    check_work(4 * counts.len(), super::MOST_WORK)?;
                }
            }
        }
        Ok(counts.into_iter().map(|(gram, count)| (gram, count.into())).collect())
    }

    /// For each run of `length` shown events, the number of traces that have it.
    pub(super) fn traces_by_gram(&self, length: usize) -> FxHashMap<Gram, usize> {
        // Each with the last trace that it was counted for.
        let mut counts: FxHashMap<Gram, (usize, usize)> = FxHashMap::default();
        for (trace, _) in self.each() {
            let mut window = Gram::new();
            for (_, event) in self.shown(trace).checked() {
                window.push(event);
                if window.len() == length {
                    let (count, last) = counts.entry(window.clone()).or_insert((0, usize::MAX));
                    *count += usize::from(std::mem::replace(last, trace) != trace);
                    window.remove(0);
                }
            }
        }
        counts.into_iter().map(|(gram, (count, _))| (gram, count)).collect()
    }

    pub(super) fn common(&self) -> Vec<Common> {
        // For each event, how many traces from the first on have all had it.
        let mut streaks = vec![0_u32; self.shown.len()];
        let mut common: Vec<EventId> = Vec::new();
        for (done, (_, events)) in (0..).zip(self.each()) {
            let wanted = if done == 0 { self.shown.count_ones(..) } else { common.len() };
            let continues = |event: &EventId| {
                let is_first = streaks[event.index()] == done && self.is_shown(*event);
                streaks[event.index()] += u32::from(is_first);
                is_first
            };
            common = events.iter().copied().filter(continues).take(wanted).collect();
        }
        let positions: FxHashMap<EventId, usize> = common.iter().copied().zip(0..).take(MOST_ORDERED).collect();
        let mut before: Vec<FixedBitSet> = (0..positions.len()).map(|position| (0..position).collect()).collect();
        let mut seen = FixedBitSet::with_capacity(positions.len());
        for (_, events) in self.each() {
            seen.clear();
            let firsts = events.iter().filter_map(|event| positions.get(event)).filter(|&&position| {
                let is_first = !seen.put(position);
                before
                    .get_mut(position)
                    .filter(|_| is_first)
                    .into_iter()
                    .for_each(|earlier| earlier.intersect_with(&seen));
                is_first
            });
            firsts.take(positions.len()).for_each(drop);
        }
        let after =
            |position: usize| before.get(position).iter().flat_map(|set| set.ones()).map(|it| common[it]).collect();
        common.iter().enumerate().map(|(position, &event)| Common { event, after: after(position) }).collect()
    }
}
