//! Keeps a copy of unsaved work, for when the window ends without asking about it.
//!
//! Each window has a file of its own, and holds a lock beside it. A copy whose lock is free was left behind.
//! A thread does the writing, because a hidden window may get no frames.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::model::Model;
use crate::formats::workspace::{EXTENSION, Workspace};
use crate::spec::Diagnostics;

const PAUSE_BETWEEN_WRITES: Duration = Duration::from_secs(1);
/// Runs can be long and change with every frame, so they alone bring about a new copy only this often.
const PAUSE_BETWEEN_RUNS: Duration = Duration::from_secs(3);

pub(super) struct Recovery {
    copy: Arc<CopyFile>,
    _lock: File,
    /// The work, without its runs, that was last handed to the copy, and when.
    handed: Option<(Workspace, Instant)>,
}

struct CopyFile {
    path: PathBuf,
    due: Mutex<Option<Change>>,
    /// Held while writing, so that older work never lands on newer.
    turn: Mutex<()>,
}

enum Change {
    Write(Box<Workspace>),
    Remove,
}

impl Recovery {
    /// Also gives a copy that an earlier window left, if there is one.
    pub fn start(
        folder: &Path,
        on_failure: impl Fn(Diagnostics) + Send + 'static,
    ) -> io::Result<(Self, Option<PathBuf>)> {
        fs::create_dir_all(folder)?;
        let abandoned =
            fs::read_dir(folder)?.filter_map(|entry| Some(entry.ok()?.path())).filter(|it| is_abandoned(it));
        let newest = abandoned.max_by_key(|copy| copy.metadata().and_then(|it| it.modified()).ok());
        let (path, lock) = claim_name(folder)?;
        let copy = Arc::new(CopyFile { path, due: Mutex::default(), turn: Mutex::default() });
        let shared = Arc::downgrade(&copy);
        std::thread::spawn(move || {
            while let Some(outcome) = shared.upgrade().map(|copy| copy.bring_up_to_date()) {
                outcome.unwrap_or_else(&on_failure);
                std::thread::sleep(PAUSE_BETWEEN_WRITES);
            }
        });
        Ok((Self { copy, _lock: lock, handed: None }, newest))
    }

    /// The copy is written within a second, with no further call.
    pub fn keep(&mut self, model: &Model) {
        let work = model.without_runs();
        let is_fresh = |(handed, at): &(Workspace, Instant)| *handed == work && at.elapsed() < PAUSE_BETWEEN_RUNS;
        if !self.handed.as_ref().is_some_and(is_fresh) {
            self.handed = Some((work, Instant::now()));
            self.copy.ask_for(Change::Write(Box::new(model.workspace())));
        }
    }

    /// There is no unsaved work any more, so the copy goes.
    pub fn forget(&mut self) {
        if self.handed.take().is_some() {
            self.copy.ask_for(Change::Remove);
        }
    }

    /// Returns once the disk holds what was last asked for.
    pub fn flush(&self) -> Result<(), Diagnostics> {
        self.copy.bring_up_to_date()
    }
}

impl CopyFile {
    fn ask_for(&self, change: Change) {
        *self.due.lock().unwrap_or_else(PoisonError::into_inner) = Some(change);
    }

    fn bring_up_to_date(&self) -> Result<(), Diagnostics> {
        let _turn = self.turn.lock();
        let due = self.due.lock().unwrap_or_else(PoisonError::into_inner).take();
        match due {
            Some(Change::Write(work)) => work.write(&self.path),
            Some(Change::Remove) => discard(&self.path),
            None => Ok(()),
        }
    }
}

fn is_abandoned(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == EXTENSION)
        && File::open(path.with_extension("lock")).map_or(true, |lock| lock.try_lock().is_ok())
}

/// A name that neither a running window nor a copy left behind has, with its lock.
fn claim_name(folder: &Path) -> io::Result<(PathBuf, File)> {
    for copy in (1..).map(|number| folder.join(format!("window-{number}.{EXTENSION}"))).filter(|copy| !copy.exists()) {
        let lock = File::create(copy.with_extension("lock"))?;
        match lock.try_lock() {
            Ok(()) => return Ok((copy, lock)),
            Err(fs::TryLockError::WouldBlock) => {}
            Err(fs::TryLockError::Error(error)) => return Err(error),
        }
    }
    Err(io::Error::other("there are too many windows"))
}

pub(super) fn discard(copy: &Path) -> Result<(), Diagnostics> {
    match fs::remove_file(copy) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Diagnostics::plain(format!("cannot remove {}: {error}", copy.display())))
        }
        _ => Ok(()),
    }
}
