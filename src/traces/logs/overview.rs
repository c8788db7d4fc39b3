//! A log at a glance: its variants by frequency, and which event follows which. Hidden events are passed over.

use std::borrow::Cow;
use std::cmp::Reverse;

use checker::budget::{self, Checked};
use checker::engine::EventId;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::log::Log;

/// The traces that have the same events.
pub struct Variant {
    pub events: Vec<EventId>,
    pub traces: Vec<u32>,
}

/// One event right after another.
pub struct Succession {
    /// Absent for the start of a trace.
    pub from: Option<EventId>,
    /// Absent for its end.
    pub to: Option<EventId>,
    pub count: usize,
    /// Of those in which both events have a time, and it does not run backwards.
    pub waits: Option<Waits>,
}

/// In seconds.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Waits {
    pub count: usize,
    pub mean: f64,
    pub longest: f64,
}

/// Some of a log's traces, and the events that count in them.
pub struct LogPart<'a> {
    pub log: &'a Log,
    pub traces: Cow<'a, [u32]>,
    pub is_shown: Box<dyn Fn(EventId) -> bool + 'a>,
}

impl Log {
    pub fn whole(&self) -> LogPart<'_> {
        let (traces, hidden) = ((0..self.trace_count() as u32).collect(), self.hidden_event());
        LogPart { log: self, traces, is_shown: Box::new(move |event| Some(event) != hidden) }
    }
}

impl LogPart<'_> {
    /// The commonest first.
    pub fn variants(&self) -> Vec<Variant> {
        let mut variants: IndexMap<Vec<EventId>, Vec<u32>, FxBuildHasher> = IndexMap::default();
        for &trace in self.traces.iter().checked() {
            variants.entry(self.visible(trace as usize).map(|(_, event)| event).collect()).or_default().push(trace);
        }
        variants.sort_by_cached_key(|_, traces| Reverse(traces.len()));
        variants.into_iter().map(|(events, traces)| Variant { events, traces }).collect()
    }

    /// The commonest first.
    pub fn successions(&self) -> Vec<Succession> {
        let mut all: IndexMap<_, Succession, FxBuildHasher> = IndexMap::default();
        for trace in self.traces.iter().map(|&it| it as usize) {
            let (mut from, mut since) = (None, None);
            let events = self.visible(trace).map(|(at, event)| (Some(event), self.log.time(trace, at)));
            for (to, now) in events.chain([(None, None)]) {
                budget::checkpoint();
                let succession = all.entry((from, to)).or_insert(Succession { from, to, count: 0, waits: None });
                succession.count += 1;
                if let Some(wait) = now.zip(since).map(|(now, since)| now.seconds_since(since)).filter(|&it| it >= 0.0)
                {
                    let waits = succession.waits.get_or_insert(Waits { count: 0, mean: 0.0, longest: 0.0 });
                    waits.count += 1;
                    waits.mean += (wait - waits.mean) / waits.count as f64;
                    waits.longest = waits.longest.max(wait);
                }
                (from, since) = (to, now);
            }
        }
        all.sort_by_cached_key(|_, it| Reverse(it.count));
        all.into_values().collect()
    }

    fn visible(&self, trace: usize) -> impl Iterator<Item = (usize, EventId)> + '_ {
        self.log.events(trace).iter().copied().enumerate().filter(|(_, event)| (self.is_shown)(*event))
    }
}
