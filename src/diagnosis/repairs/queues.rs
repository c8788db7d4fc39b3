//! The order in which changes are tried.
//!
//! The families take turns so that each further unit of size gets half as many tries. Those that pass the quick replay
//! wait for a search, which costs far more, in the order of what the quick replay suggests of their score.

use std::collections::{BTreeMap, VecDeque};

use super::grammar::{Form, Proposal};
use crate::subject::Subject;

/// The points that a change is taken to have against it, if it could take none of the good runs' events.
const ALL_MISSED: f64 = 8.0;
/// So many of a constant's nearest values do not wait.
const NEAREST_VALUES: u32 = 6;
/// The hundredths of points by which a deadline waits once a wider one has worked.
const TIGHTER: u32 = 100;

#[derive(Default)]
pub(super) struct Queues {
    /// Each with how many it has given.
    families: Vec<(VecDeque<Proposal>, u32)>,
    /// By hundredths of points, and then by when they came.
    promising: BTreeMap<(u32, usize), Proposal>,
    arrivals: usize,
}

impl Queues {
    pub fn of(families: impl IntoIterator<Item = Vec<Proposal>>) -> Self {
        Self { families: families.into_iter().map(|it| (it.into(), 0)).collect(), ..Self::default() }
    }

    pub fn next_to_rehearse(&mut self) -> Option<Proposal> {
        let open = self.families.iter_mut().filter(|(queue, _)| !queue.is_empty());
        let (queue, given) = open.min_by_key(|(queue, given)| u64::from(given + 16) << queue[0].size.min(30))?;
        *given += 1;
        queue.pop_front()
    }

    pub fn has_passed(&mut self, proposal: Proposal, missed: f64) {
        self.arrivals += 1;
        let is_near = matches!(proposal.subject, Subject::Constant(_)) && proposal.turn < NEAREST_VALUES;
        let points = if is_near { 0.0 } else { f64::from(proposal.size) + ALL_MISSED * missed };
        self.promising.insert(((100.0 * points) as u32, self.arrivals), proposal);
    }

    /// Deadlines are small and many, and most tighter ones work if one does. They would keep all else waiting.
    pub fn has_worked(&mut self, proposal: &Proposal) {
        let Some((series, _)) = proposal.series_member.as_ref().filter(|_| proposal.form == Form::Deadline) else {
            return;
        };
        let is_alike = |_: &_, it: &mut Proposal| it.series_member.as_ref().is_some_and(|(name, _)| name == series);
        for ((points, arrival), alike) in Vec::from_iter(self.promising.extract_if(.., is_alike)) {
            self.promising.insert((points + TIGHTER, arrival), alike);
        }
    }

    pub fn next_to_explore(&mut self) -> Option<Proposal> {
        self.promising.pop_first().map(|(_, it)| it)
    }

    /// Takes out those that are `wanted`, as they stand.
    pub fn split_off(&mut self, wanted: impl Fn(&Proposal) -> bool) -> Self {
        let split = |(queue, given): &mut (VecDeque<Proposal>, u32)| {
            let taken;
            (taken, *queue) = std::mem::take(queue).into_iter().partition(&wanted);
            (taken, *given)
        };
        Self {
            families: self.families.iter_mut().map(split).collect(),
            promising: self.promising.extract_if(.., |_, it| wanted(it)).collect(),
            arrivals: self.arrivals,
        }
    }

    pub fn has_any_to_rehearse(&self) -> bool {
        self.families.iter().any(|(queue, _)| !queue.is_empty())
    }

    pub fn has_any_to_explore(&self) -> bool {
        !self.promising.is_empty()
    }
}
