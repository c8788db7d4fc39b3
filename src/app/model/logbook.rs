//! The log that is open, and what the running spec makes of it.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use crate::app::worker::{Job, Same};
use crate::engine::{Kind, Program};
use crate::formats::log::LogFormat;
use crate::formats::workspace::LogSource;
use crate::logs::{Judge, Judgement, Log, ReplayOptions, Verdict};
use crate::spec::Diagnostics;
use crate::text::grouped;

/// A verdict takes a few hundred bytes.
const MOST_JUDGED: usize = 1_000_000;

type Hearing = (Same<Log>, Same<Program>, ReplayOptions);

pub(in crate::app) struct Logbook {
    pub path: PathBuf,
    pub options: ReplayOptions,
    /// The trace on show.
    pub chosen: usize,
    pub contents: Job<PathBuf, Result<Arc<Log>, Diagnostics>>,
    pub verdicts: Job<Hearing, Result<Verdicts, Diagnostics>>,
}

pub(in crate::app) struct Verdicts {
    /// In watch-only mode, this is not the session's.
    pub program: Arc<Program>,
    pub traces: Vec<Judgement>,
    pub counts: [usize; 3],
    pub by_severity: Vec<usize>,
    /// By title, the traces that fail alike.
    pub groups: IndexMap<String, (Option<Kind>, Vec<u32>)>,
}

impl Logbook {
    pub fn new(path: PathBuf, options: ReplayOptions) -> Self {
        Self { path, options, chosen: 0, contents: Job::default(), verdicts: Job::default() }
    }

    pub fn of_source(source: &LogSource) -> Self {
        Self::new(
            source.file.clone(),
            ReplayOptions { watch_only: source.watch_only, skip_undeclared: source.skip_undeclared },
        )
    }

    pub fn source(&self) -> LogSource {
        LogSource {
            file: self.path.clone(),
            watch_only: self.options.watch_only,
            skip_undeclared: self.options.skip_undeclared,
        }
    }

    pub fn read(path: &Path) -> Result<Arc<Log>, Diagnostics> {
        LogFormat::of(path).unwrap_or(LogFormat::Seq).read(path).map(Arc::new)
    }

    pub fn log(&self) -> Option<&Arc<Log>> {
        self.contents.current()?.as_ref().ok()
    }

    pub fn judged(&self) -> Option<&Verdicts> {
        self.verdicts.current()?.as_ref().ok()
    }
}

impl Verdicts {
    pub fn of(log: &Log, program: &Arc<Program>, options: ReplayOptions) -> Result<Self, Diagnostics> {
        if log.trace_count() > MOST_JUDGED {
            return Err(Diagnostics::plain(format!(
                "the window judges at most {} traces; use `playout replay`",
                grouped(MOST_JUDGED)
            )));
        }
        let mut judge = Judge::new(program, options)?;
        let (traces, program) = (judge.judge_all(log)?, judge.program);
        let mut groups: IndexMap<String, (Option<Kind>, Vec<u32>)> = IndexMap::new();
        for (trace, (_, failure)) in (0..).zip(&traces).filter_map(|(trace, it)| Some((trace, it.failure.as_ref()?))) {
            groups
                .entry(failure.group(&program).to_string())
                .or_insert((Some(failure.kind).filter(|&it| it != Kind::NotEnabled), Vec::new()))
                .1
                .push(trace);
        }
        let mut by_severity = Vec::from_iter(0..traces.len());
        by_severity.sort_by_cached_key(|&it| (traces[it].verdict(), Reverse(traces[it].severity())));
        let counts = Verdict::ALL.map(|verdict| traces.iter().filter(|it| it.verdict() == verdict).count());
        Ok(Self { program, traces, counts, by_severity, groups })
    }
}
