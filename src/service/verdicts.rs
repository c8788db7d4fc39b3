//! What a spec makes of all the traces of a log.

use std::cmp::Reverse;
use std::sync::Arc;

use checker::engine::{GroupName, Program};
use checker::{Error, Outcome, budget};
use diagnosis::{Passage, Recording, Slice};
use indexmap::IndexMap;
use language::text::{counted, grouped};
use traces::logs::{Judge, Judgement, Log, Remarks, ReplayOptions, Verdict, nothing_judged};

use crate::Warning;
use crate::settling::settle;

/// A verdict takes a few hundred bytes.
const MOST_JUDGED: usize = 1_000_000;
/// Of a group's traces, for the causes that they share.
const MOST_COMPARED: usize = 50;

pub struct Verdicts {
    /// In watch-only mode, this lacks the scenarios that drive a run.
    pub program: Arc<Program>,
    pub traces: Vec<Judgement>,
    /// In the order of [`Verdict::ALL`].
    pub counts: [usize; 3],
    pub by_severity: Vec<usize>,
    /// The traces that fail alike, the largest group first.
    pub groups: IndexMap<GroupName, Vec<u32>>,
    pub outcome: Outcome,
    pub is_nothing_judged: bool,
    /// All that was left unjudged.
    pub warnings: Vec<Warning>,
    options: ReplayOptions,
}

impl Verdicts {
    pub fn of(log: &Log, program: &Arc<Program>, options: ReplayOptions) -> Result<Self, Error> {
        if log.trace_count() > MOST_JUDGED {
            let most = grouped(MOST_JUDGED);
            return Err(Error::TooLarge(format!("at most {most} traces can be judged here; use `playout replay`")));
        }
        budget::announce(format!("Judging {}", counted(log.trace_count(), "trace")));
        let mut judge = Judge::new(program, options)?;
        let traces = judge.judge_all(log)?;
        let ((outcome, warnings), program) = (conclusion(&log.remarks, &judge, &traces)?, judge.program);
        let mut groups: IndexMap<GroupName, Vec<u32>> = IndexMap::new();
        for (trace, judgement) in (0..).zip(&traces) {
            if let Some((_, failure)) = &judgement.failure {
                groups.entry(failure.group(&program)).or_default().push(trace);
            }
        }
        groups.sort_by_cached_key(|_, traces| Reverse(traces.len()));
        let mut by_severity = Vec::from_iter(0..traces.len());
        by_severity.sort_by_cached_key(|&it| (traces[it].verdict(), Reverse(traces[it].severity())));
        let counts = Verdict::ALL.map(|verdict| traces.iter().filter(|it| it.verdict() == verdict).count());
        let is_nothing_judged = nothing_judged(&traces).is_some();
        Ok(Self { program, traces, counts, by_severity, groups, outcome, is_nothing_judged, warnings, options })
    }

    /// The causes of a trace's failure, and those that it shares with the rest of its group.
    pub fn causes(&self, log: &Log, trace: usize) -> Result<(Slice, Vec<Passage>), Error> {
        budget::announce("Following the causes");
        let mut judge = Judge::new(&self.program, self.options)?;
        let mut recording = |trace: usize| {
            let (at, failure) = self.traces[trace].failure.as_ref()?;
            let events = log.events(trace)[..*at].iter().filter_map(|&it| judge.event_of(log.label(it)).ok()?);
            Some(Recording { events: events.collect(), failure, is_forced: self.options.watch_only })
        };
        let own = recording(trace).ok_or_else(|| Error::input("this trace does not fail"))?;
        let group = &self.groups[&own.failure.group(&self.program)];
        let sample = group.iter().step_by(group.len().div_ceil(MOST_COMPARED));
        let others: Vec<_> = sample.filter_map(|&it| recording(it as usize)).collect();
        Ok(own.account(&self.program, &log.name(trace), &others, group.len()))
    }
}

/// Of a whole log, with the warnings of what was left unjudged. It is refused if the file may mean something else.
pub(crate) fn conclusion(
    remarks: &Remarks,
    judge: &Judge,
    traces: &[Judgement],
) -> Result<(Outcome, Vec<Warning>), Error> {
    settle(remarks, judge, traces)?;
    let gaps = judge.gaps(traces);
    let outcome = Outcome::of_judging(traces.iter().any(|it| it.verdict() == Verdict::False), gaps.first());
    Ok((outcome, gaps.into_iter().map(Warning::from).collect()))
}
