//! Refuses a verdict on a log where another reading of its file would give another.

use checker::{Error, budget};
use indexmap::IndexMap;
use traces::logs::{
    Alternative, Doubt, Entry, Judge, Judgement, LogOptions, Record, Remarks, Verdict, is_standard_input, namesake,
};

/// The traces of a log, judged as their records come.
#[derive(Default)]
pub(crate) struct Stream {
    pub traces: IndexMap<String, Judgement>,
    is_open: bool,
}

impl Stream {
    /// Gives the position of a trace that has just failed.
    pub fn take(&mut self, judge: &mut Judge, record: Record<'_>) -> Result<Option<usize>, String> {
        if let Entry::Doubt(_) = record.entry {
            return Ok(None);
        }
        let traces = &mut self.traces;
        let known =
            record.trace.map_or(traces.len().checked_sub(1).filter(|_| self.is_open), |id| traces.get_index_of(id));
        let had_failed = known.is_some_and(|at| traces[at].failure.is_some());
        let id = || record.trace.map_or((traces.len() + 1).to_string(), str::to_owned);
        let at = known.ok_or_else(id).unwrap_or_else(|id| traces.insert_full(id, judge.begin()).0);
        self.is_open = record.entry != Entry::End;
        match record.entry {
            Entry::Event { label, time } => judge.take(&mut traces[at], label, time).map_err(|cause| {
                let advice = match namesake(&judge.program, label) {
                    Some(_) => "in a table, --argument makes a column an argument",
                    None => "--skip-undeclared passes over such events",
                };
                format!("{cause} ({advice})")
            })?,
            Entry::Deadlock => judge.halt(&mut traces[at]),
            Entry::Cycle => traces[at].is_endless = true,
            Entry::Doubt(_) | Entry::End => {}
        }
        Ok((!had_failed && traces[at].failure.is_some()).then_some(at))
    }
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
    let is_file = remarks.path.is_file() && !is_standard_input(&remarks.path);
    for doubt in remarks.doubts.iter().filter(|doubt| matters(doubt, judge)) {
        let agrees = |options: &LogOptions| {
            budget::announce("Judging another reading of the log");
            second_opinion(remarks, options, judge).is_some_and(|others| {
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
    (trace.verdict(), trace.failure.is_none())
}

/// Of the traces that do not pass.
fn worst(standings: impl Iterator<Item = (Verdict, bool)>) -> Option<(Verdict, bool)> {
    standings.filter(|(_, passes)| !passes).min()
}

/// Nothing, if the file cannot be read so.
fn second_opinion(remarks: &Remarks, options: &LogOptions, first: &Judge) -> Option<Vec<Judgement>> {
    let (mut judge, mut stream) = (first.fresh(), Stream::default());
    options.stream(&remarks.path, |record| stream.take(&mut judge, record).map(drop)).ok()?;
    stream.traces.values_mut().for_each(|it| judge.conclude(it));
    Some(stream.traces.into_values().collect())
}
