//! Refuses a verdict on a log where another reading of its file would give another.

use std::path::PathBuf;

use checker::{Error, budget};
use indexmap::IndexSet;
use traces::judging::{Judge, Judgement, Verdict, namesake};
use traces::logs::{Alternative, Doubt, Entry, LogOptions, Record, Remarks, is_standard_input};

/// The traces of a log, judged as their records come.
#[derive(Default)]
pub(crate) struct Stream {
    pub ids: IndexSet<String>,
    pub traces: Vec<Judgement>,
    is_open: bool,
}

impl Stream {
    /// Calls `note` with each trace that has new failures, its id, and how many it had before.
    #[inline]
    pub fn take(
        &mut self,
        judge: &mut Judge,
        record: Record<'_>,
        mut note: impl FnMut(&Judgement, &str, usize),
    ) -> Result<(), String> {
        let Self { ids, traces, is_open } = self;
        let known = match (record.entry, record.trace) {
            (Entry::Doubt(_), _) => return Ok(()),
            (Entry::CaughtUp, _) => {
                for (id, trace) in ids.iter().zip(traces) {
                    let before = trace.failures().len();
                    judge.catch_up(trace, false)?;
                    (trace.failures().len() > before).then(|| note(trace, id, before));
                }
                return Ok(());
            }
            (_, Some(id)) => ids.get_index_of(id),
            (_, None) => traces.len().checked_sub(1).filter(|_| *is_open),
        };
        let (at, before) = known.map_or((traces.len(), 0), |at| (at, traces[at].failures().len()));
        if known.is_none() {
            let mut id = record.trace.map_or((at + 1).to_string(), str::to_owned);
            // Only where files with and without ids are merged.
            while !ids.insert(id.clone()) {
                id.push('\'');
            }
            traces.push(judge.begin()?);
        }
        *is_open = record.entry != Entry::End;
        match record.entry {
            Entry::Event { label, time } => judge.take(&mut traces[at], label, time).map_err(|cause| {
                let advice = match namesake(&judge.program, label) {
                    _ if judge.spelled_by(label).is_some() => return cause,
                    Some(_) => {
                        "an argument comes from the column or key that its parameter is named after, or from --argument"
                    }
                    None => "--skip-undeclared passes over such events",
                };
                format!("{cause} ({advice})")
            })?,
            Entry::Deadlock => judge.halt(&mut traces[at])?,
            Entry::Cycle => traces[at].is_endless = true,
            Entry::Doubt(_) | Entry::End | Entry::CaughtUp => {}
        }
        (traces[at].failures().len() > before).then(|| note(&traces[at], &ids[at], before));
        Ok(())
    }
}

/// Whether they can be read a second time.
pub(crate) fn are_files(paths: &[PathBuf]) -> bool {
    !paths.is_empty() && paths.iter().all(|it| it.is_file() && !is_standard_input(it))
}

/// Whether it could bear on a verdict by this spec at all.
pub(crate) fn matters(doubt: &Doubt, judge: &Judge) -> bool {
    match &doubt.alternative {
        Alternative::Event(label) => judge.spelled_by(label).is_some(),
        Alternative::Readings(readings) => !readings.is_empty(),
        Alternative::Unknown => true,
    }
}

/// `traces` are the judge's verdicts on the log as it was read.
pub(crate) fn settle(remarks: &Remarks, judge: &Judge, traces: &[Judgement]) -> Result<(), Error> {
    if let Some(cause) = remarks.unclear_times().filter(|_| judge.counts_time()) {
        return Err(Error::input(cause));
    }
    let is_file = are_files(&remarks.paths);
    for doubt in remarks.doubts.iter().filter(|doubt| matters(doubt, judge)) {
        let agrees = |options: &LogOptions| {
            budget::announce("Judging another reading of the log");
            judge_other_reading(remarks, options, judge).is_some_and(|others| {
                // Where the rows make other traces, only the worst can be compared.
                let [own, others] = [traces, &others].map(|all| all.iter().map(standing));
                if own.len() == others.len() { own.eq(others) } else { worst(own) == worst(others) }
            })
        };
        if !matches!(&doubt.alternative, Alternative::Readings(readings) if is_file && readings.iter().all(agrees)) {
            return Err(Error::input(remarks.placed(doubt.line, &doubt.text)));
        }
    }
    Ok(())
}

/// The worse it is, the lower.
fn standing(trace: &Judgement) -> (Verdict, bool) {
    (trace.verdict(), trace.failure().is_none())
}

/// Of the traces that do not pass.
fn worst(standings: impl Iterator<Item = (Verdict, bool)>) -> Option<(Verdict, bool)> {
    standings.filter(|(_, passes)| !passes).min()
}

/// Nothing, if the file cannot be read so.
fn judge_other_reading(remarks: &Remarks, options: &LogOptions, first: &Judge) -> Option<Vec<Judgement>> {
    let mut judge = first.fresh().ok()?;
    loop {
        let mut stream = Stream::default();
        options.stream(&remarks.paths, false, |record| stream.take(&mut judge, record, |_, _, _| ())).ok()?;
        judge.conclude(&mut stream.traces, true).ok()?;
        if !judge.is_misled() {
            return Some(stream.traces);
        }
        judge.start_again().ok()?;
    }
}
