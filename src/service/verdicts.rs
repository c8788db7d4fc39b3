//! What a spec makes of all the traces of a log.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::budget;
use crate::engine::{GroupName, Program};
use crate::error::Error;
use crate::logs::{Judge, Judgement, Log, ReplayOptions, Verdict};
use crate::text::{counted, grouped};

/// A verdict takes a few hundred bytes.
const MOST_JUDGED: usize = 1_000_000;

pub(crate) struct Verdicts {
    /// In watch-only mode, this lacks the scenarios that drive a run.
    pub program: Arc<Program>,
    pub traces: Vec<Judgement>,
    /// In the order of [`Verdict::ALL`].
    pub counts: [usize; 3],
    pub by_severity: Vec<usize>,
    /// The traces that fail alike.
    pub groups: IndexMap<GroupName, Vec<u32>>,
}

impl Verdicts {
    pub fn of(log: &Log, program: &Arc<Program>, options: ReplayOptions) -> Result<Self, Error> {
        if log.trace_count() > MOST_JUDGED {
            let most = grouped(MOST_JUDGED);
            return Err(Error::TooLarge(format!("at most {most} traces can be judged here; use `playout replay`")));
        }
        budget::announce(format!("Judging {}", counted(log.trace_count(), "trace")));
        let mut judge = Judge::new(program, options)?;
        let (traces, program) = (judge.judge_all(log)?, judge.program);
        let mut groups: IndexMap<GroupName, Vec<u32>> = IndexMap::new();
        for (trace, judgement) in (0..).zip(&traces) {
            if let Some((_, failure)) = &judgement.failure {
                groups.entry(failure.group(&program)).or_default().push(trace);
            }
        }
        let mut by_severity = Vec::from_iter(0..traces.len());
        by_severity.sort_by_cached_key(|&it| (traces[it].verdict(), Reverse(traces[it].severity())));
        let counts = Verdict::ALL.map(|verdict| traces.iter().filter(|it| it.verdict() == verdict).count());
        Ok(Self { program, traces, counts, by_severity, groups })
    }
}
