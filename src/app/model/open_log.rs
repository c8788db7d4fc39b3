//! The log that is open, and what the running spec makes of it.

use std::path::PathBuf;
use std::sync::Arc;

use crate::formats::workspace::LogSource;
use crate::logs::{Log, ReplayOptions};
use crate::service::{Job, Verdicts};

pub(in crate::app) struct OpenLog {
    /// Opening the same file again gives another number, and so reads it again.
    pub number: u64,
    pub path: PathBuf,
    pub options: ReplayOptions,
    /// The trace on show.
    pub chosen: usize,
    pub contents: Job<Arc<Log>>,
    pub verdicts: Job<Verdicts>,
}

impl OpenLog {
    pub fn new(path: PathBuf, options: ReplayOptions) -> Self {
        Self {
            number: super::unique_number(),
            path,
            options,
            chosen: 0,
            contents: Job::default(),
            verdicts: Job::default(),
        }
    }

    pub fn of_source(source: &LogSource) -> Self {
        Self::new(
            source.file.clone(),
            ReplayOptions { watch_only: source.watch_only, skip_undeclared: source.skip_undeclared, complete: false },
        )
    }

    pub fn source(&self) -> LogSource {
        LogSource {
            file: self.path.clone(),
            watch_only: self.options.watch_only,
            skip_undeclared: self.options.skip_undeclared,
        }
    }

    pub fn log(&self) -> Option<&Arc<Log>> {
        self.contents.answer()
    }

    pub fn judged(&self) -> Option<&Verdicts> {
        self.verdicts.answer()
    }
}
