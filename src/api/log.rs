//! Recorded traces, and what a spec makes of them.

use std::path::Path;
use std::sync::Arc;

use super::Traces;
use crate::engine::{Config, Kind};
use crate::error::Error;
use crate::formats::LogOptions;
use crate::logs::{self, Entry, LogBuilder, Record, ReplayOptions, Verdict};
use crate::service::{self, Verdicts};
use crate::spec::Spec;
use crate::traces::TraceSet;

/// Traces of a real system.
#[derive(Clone)]
pub struct Log {
    log: Arc<logs::Log>,
    options: ReplayOptions,
}

/// What a spec makes of one trace of a log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Judgement {
    /// The trace's id, or else its number from 1.
    pub trace: String,
    /// Whether it has failed.
    pub verdict: Verdict,
    /// The position of the first violation, counted from 1.
    pub at: Option<usize>,
    /// What went wrong there.
    pub kind: Option<Kind>,
    /// The scenario that was violated.
    pub scenario: Option<String>,
    /// The same in a sentence.
    pub reason: Option<String>,
    /// How many of its events were neither hidden nor skipped. With none, the verdict says nothing about the system.
    pub judged: usize,
}

impl LogOptions {
    /// Columns go by their usual names, and all rows are read in the order of the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// The column, key or XES attribute that holds the event.
    #[must_use]
    pub fn event_column(mut self, name: &str) -> Self {
        self.event_column = Some(name.to_owned());
        self
    }

    /// The one that says which trace a row belongs to.
    #[must_use]
    pub fn trace_column(mut self, name: &str) -> Self {
        self.trace_column = Some(name.to_owned());
        self
    }

    /// The one that holds the time.
    #[must_use]
    pub fn time_column(mut self, name: &str) -> Self {
        self.time_column = Some(name.to_owned());
        self
    }

    /// Appends this column's value to the event.
    #[must_use]
    pub fn argument(mut self, name: &str) -> Self {
        self.arguments.push(name.to_owned());
        self
    }

    /// Reads only the rows with this value. For one column, any of the values will do.
    #[must_use]
    pub fn keep(mut self, name: &str, value: &str) -> Self {
        self.keep.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Orders each trace by time. Equal times keep their order.
    #[must_use]
    pub fn sort_by_time(mut self) -> Self {
        self.sort_by_time = true;
        self
    }

    /// For a file that is not Unicode, such as `windows-1252`.
    #[must_use]
    pub fn encoding(mut self, label: &str) -> Self {
        self.encoding = Some(label.to_owned());
        self
    }

    /// How dates are written, such as `%d/%m/%Y %H:%M`.
    #[must_use]
    pub fn time_format(mut self, format: &str) -> Self {
        self.time_format = Some(format.to_owned());
        self
    }
}

impl Log {
    /// Reads a log in the format that its ending names, or else as SEQ.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { log: service::read_log(path.as_ref(), None)?, options: ReplayOptions::default() })
    }

    /// The same, with the columns and rows that the options pick.
    pub fn read_with(path: impl AsRef<Path>, options: &LogOptions) -> Result<Self, Error> {
        Ok(Self { log: service::read_log_with(path.as_ref(), options)?, options: ReplayOptions::default() })
    }

    /// Which columns were used, and what looked wrong. Each line begins with `note:` or `warning:`.
    pub fn remarks(&self) -> Vec<String> {
        self.log.remarks.iter().map(ToString::to_string).collect()
    }

    /// Makes one from traces in memory, with each event as it prints.
    pub fn from_traces(
        traces: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
    ) -> Result<Self, Error> {
        let mut builder = LogBuilder::default();
        let mut add = |entry: Entry<'_>| builder.add(Record { trace: None, entry }).map_err(Error::TooLarge);
        for trace in traces {
            trace.into_iter().try_for_each(|label| add(Entry::Event { label: label.as_ref(), time: None }))?;
            add(Entry::End)?;
        }
        Ok(Self { log: Arc::new(builder.finish()), options: ReplayOptions::default() })
    }

    /// When it is judged, any event may occur, and only requirements and monitors count.
    #[must_use]
    pub fn watch_only(mut self) -> Self {
        self.options.watch_only = true;
        self
    }

    /// When it is judged, the events that the spec does not declare are passed over.
    #[must_use]
    pub fn skip_undeclared(mut self) -> Self {
        self.options.skip_undeclared = true;
        self
    }

    /// When it is judged, its traces are over: a `must` that is open at the end has failed.
    #[must_use]
    pub fn complete(mut self) -> Self {
        self.options.complete = true;
        self
    }

    /// Its traces as a set, to count, filter and plot.
    pub fn traces(&self) -> Traces {
        Traces(TraceSet::of_log(&self.log, None))
    }
}

impl Spec {
    /// Judges each trace of a log, as `playout replay` does.
    pub fn replay(&self, config: &Config, log: &Log) -> Result<Vec<Judgement>, Error> {
        let Verdicts { program, traces, .. } = Verdicts::of(&log.log, &self.program(config)?, log.options)?;
        let judgement = |(trace, judged): (usize, logs::Judgement)| {
            let verdict = judged.verdict();
            let (at, failure) = judged.failure.unzip();
            Judgement {
                trace: log.log.name(trace),
                verdict,
                judged: judged.judged,
                at,
                kind: failure.as_ref().map(|it| it.kind),
                scenario: failure.as_ref().and_then(|it| it.group(&program).scenario),
                reason: failure.map(|it| it.reason),
            }
        };
        Ok(traces.into_iter().enumerate().map(judgement).collect())
    }

    /// For your own tests: panics if a trace of the log fails, or if none of its events was judged.
    #[track_caller]
    pub fn assert_allows(&self, config: &Config, log: &Log) {
        assert!(log.log.event_count() > 0, "the log has no event, so nothing was judged");
        match self.replay(config, log) {
            Ok(all) => {
                if let Some(it) = all.iter().find(|it| it.verdict == Verdict::False) {
                    panic!(
                        "trace {} fails at event {}: {}",
                        it.trace,
                        it.at.unwrap_or(0),
                        it.reason.as_deref().unwrap_or_default()
                    );
                }
                assert!(
                    all.iter().any(|it| it.judged > 0),
                    "every event is hidden or was skipped, so nothing was judged"
                );
            }
            Err(error) => panic!("{error}"),
        }
    }
}
