//! Finds every match of a query in a log's traces.
//!
//! A partial match that has come to a `.*` stays there for good. It is filed under the values that its next pattern has
//! to repeat, so an event meets only those that it can continue, and the time stays linear however many there are.

use checker::budget;
use checker::engine::EventId;
use fixedbitset::FixedBitSet;
use language::Diagnostics;
use language::text::grouped;
use rustc_hash::{FxHashMap, FxHashSet};

use super::label::Label;
use super::log::Log;
use super::pattern::Captures;
use super::query::Query;

/// The partial matches that each event may be tried on, on average, and how many more in all.
const USUAL_WORK: usize = 200;
const SPARE_WORK: usize = 50_000_000;

#[derive(Debug, PartialEq, Eq)]
pub struct Match<'a> {
    /// Positions in the trace, from 1. Matches that end at one event with the same captures count as one.
    pub first: usize,
    pub last: usize,
    pub captures: Captures<'a>,
}

/// Where a partial match began, and its captures.
type Partial<'a> = (usize, Captures<'a>);

pub struct Searcher<'a> {
    query: &'a Query,
    log: &'a Log,
    /// For each position, the labels that it could take.
    candidates: Vec<FixedBitSet>,
    credit: usize,
}

impl<'a> Searcher<'a> {
    pub fn new(query: &'a Query, log: &'a Log) -> Self {
        let mut candidates = vec![FixedBitSet::with_capacity(log.labels().len()); query.positions.len()];
        for (event, label) in log.labels().map(Label::parse).enumerate() {
            for (position, labels) in query.positions.iter().zip(&mut candidates) {
                labels.set(event, position.is_negated || position.pattern.as_ref().is_none_or(|it| it.fits(&label)));
            }
        }
        Self { query, log, candidates, credit: SPARE_WORK }
    }

    /// `events` are the trace's shown ones, each with its position. It stops once `found` returns false.
    pub fn search(
        &mut self,
        events: impl Iterator<Item = (usize, EventId)>,
        mut found: impl FnMut(Match<'a>) -> bool,
    ) -> Result<(), Diagnostics> {
        let (query, mut events) = (self.query, events.peekable());
        let is_gap = |at: usize| {
            query.positions[at].pattern.is_none()
                && query.positions[at].next.contains(&at)
                && !query.positions[at].is_last
        };
        let mut filed: Vec<FxHashMap<Captures<'a>, Vec<Partial<'a>>>> =
            query.positions.iter().map(|_| FxHashMap::default()).collect();
        let (mut in_gaps, mut open, mut is_first) = (FxHashSet::default(), Vec::<(usize, Partial<'a>)>::new(), true);
        let (mut next, mut ended) = (Vec::new(), Vec::new());
        while let Some((number, event)) = events.next() {
            budget::checkpoint();
            let could_take = |at: &usize| self.candidates[*at].contains(event.index());
            if std::mem::take(&mut is_first) || !query.is_anchored[0] {
                open.extend(
                    query.first.iter().copied().filter(could_take).map(|at| (at, (number, query.no_captures()))),
                );
            }
            let mut waiting = (0..filed.len()).filter(|&at| !filed[at].is_empty()).filter(could_take).peekable();
            self.credit += USUAL_WORK;
            if open.is_empty() && waiting.peek().is_none() {
                continue;
            }
            let label = Label::parse(self.log.label(event));
            for at in waiting {
                let key = query.positions[at]
                    .pattern
                    .as_ref()
                    .filter(|_| !query.positions[at].is_negated)
                    .map(|it| it.offered(&label));
                open.extend(
                    filed[at].get(&key.unwrap_or_default()).into_iter().flatten().map(|partial| (at, partial.clone())),
                );
            }
            self.credit = self.credit.checked_sub(open.len()).ok_or_else(|| {
                Diagnostics::plain(format!(
                    "over {} partial matches are open at once; repeat a captured value to narrow them",
                    grouped(USUAL_WORK)
                ))
            })?;
            for (at, (first, captures)) in open.drain(..) {
                let position = &query.positions[at];
                let Some(captures) = position.apply(&label, &captures) else { continue };
                if position.is_last && (!query.is_anchored[1] || events.peek().is_none()) {
                    ended.push((captures.clone(), first));
                }
                if !is_gap(at) {
                    next.extend(position.next.iter().map(|&after| (after, captures.clone(), first)));
                } else if in_gaps.insert((at, captures.clone())) {
                    for (after, following) in
                        position.next.iter().filter(|&&it| it != at).map(|&it| (it, &query.positions[it]))
                    {
                        let key =
                            following.pattern.as_ref().filter(|_| !following.is_negated).map(|it| it.wanted(&captures));
                        filed[after].entry(key.unwrap_or_default()).or_default().push((first, captures.clone()));
                    }
                }
            }
            next.sort_unstable();
            next.dedup_by(|later, earlier| (later.0, &later.1) == (earlier.0, &earlier.1));
            open.extend(next.drain(..).map(|(at, captures, first)| (at, (first, captures))));
            ended.sort_unstable();
            ended.dedup_by(|later, earlier| later.0 == earlier.0);
            if !ended.drain(..).all(|(captures, first)| found(Match { first, last: number, captures })) {
                break;
            }
        }
        Ok(())
    }
}
