//! Keeps a copy of unsaved work, so that a crash loses only the last few seconds of it.
//!
//! Each window has a file of its own, and holds a lock beside it. A copy whose lock is free was left by a crash.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::formats::workspace::{EXTENSION, Workspace};
use crate::spec::Diagnostics;

pub(super) const SECONDS_BETWEEN_COPIES: f64 = 3.0;

pub(super) struct Recovery {
    copy: PathBuf,
    _lock: File,
    written: Option<Workspace>,
    pub last_look: f64,
}

impl Recovery {
    /// Also gives a copy that a crash left, if there is one.
    pub fn start(folder: &Path) -> std::io::Result<(Self, Option<PathBuf>)> {
        fs::create_dir_all(folder)?;
        let is_abandoned = |path: &PathBuf| {
            path.extension().is_some_and(|it| it == EXTENSION)
                && File::open(path.with_extension("lock")).map_or(true, |lock| lock.try_lock().is_ok())
        };
        let abandoned = fs::read_dir(folder)?.filter_map(|entry| Some(entry.ok()?.path())).filter(is_abandoned).max();
        for copy in
            (1..).map(|number| folder.join(format!("window-{number}.{EXTENSION}"))).filter(|copy| !copy.exists())
        {
            let lock = File::create(copy.with_extension("lock"))?;
            match lock.try_lock() {
                Ok(()) => return Ok((Self { copy, _lock: lock, written: None, last_look: f64::MIN }, abandoned)),
                Err(fs::TryLockError::WouldBlock) => {}
                Err(fs::TryLockError::Error(error)) => return Err(error),
            }
        }
        Err(std::io::Error::other("there are too many windows"))
    }

    /// With no unsaved work, the copy goes.
    pub fn keep(&mut self, work: Option<Workspace>) -> Result<(), Diagnostics> {
        if work == self.written {
            return Ok(());
        }
        self.written = work;
        match &self.written {
            Some(workspace) => workspace.write(&self.copy),
            None => discard(&self.copy),
        }
    }
}

pub(super) fn discard(copy: &Path) -> Result<(), Diagnostics> {
    fs::remove_file(copy).map_err(|error| Diagnostics::plain(format!("cannot remove {}: {error}", copy.display())))
}
