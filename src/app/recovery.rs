//! Keeps a copy of unsaved work, for when the window ends without asking about it.
//!
//! Each window has a file of its own, and holds a lock beside it. A copy whose lock is free was left behind.
//! A thread does the writing, because a hidden window may get no frames.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use service::spec::Diagnostics;

use crate::model::Model;
use crate::workspace::{EXTENSION, SpecSource, Workspace};

const PAUSE_BETWEEN_WRITES: Duration = Duration::from_secs(1);
/// Runs can be long and change with every frame, so they alone bring about a new copy only this often.
const PAUSE_BETWEEN_RUNS: Duration = Duration::from_secs(3);

pub(crate) struct Recovery {
    copy: Arc<CopyFile>,
    /// The work, without its runs, that was last handed to the copy, and when.
    handed: Option<(Workspace, Instant)>,
}

struct CopyFile {
    folder: PathBuf,
    due: Mutex<Option<Change>>,
    /// Its path and its lock, from the first write on. Held while writing, so that older work never lands on newer.
    claim: Mutex<Option<(PathBuf, File)>>,
}

enum Change {
    Write(Box<Workspace>),
    Remove,
}

/// A copy that an earlier window left.
pub(crate) struct Abandoned {
    pub copy: PathBuf,
    /// Of the spec.
    pub name: String,
    /// When it was last written, in local time.
    pub time: String,
}

impl Recovery {
    /// `on_news` hears why writing the copy has begun to fail, and when it works again.
    pub fn start(folder: &Path, on_news: impl Fn(Option<String>) + Send + 'static) -> Self {
        let copy = Arc::new(CopyFile { folder: folder.to_owned(), due: Mutex::default(), claim: Mutex::default() });
        let (shared, mut told) = (Arc::downgrade(&copy), None);
        std::thread::spawn(move || {
            while let Some(failure) = shared.upgrade().map(|copy| copy.bring_up_to_date().err().map(|it| it.headline()))
            {
                if std::mem::replace(&mut told, failure.clone()) != failure {
                    on_news(failure);
                }
                std::thread::sleep(PAUSE_BETWEEN_WRITES);
            }
        });
        Self { copy, handed: None }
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

    /// A change that fails stays due, unless a newer one has come.
    fn bring_up_to_date(&self) -> Result<(), Diagnostics> {
        let mut claim = self.claim.lock().unwrap_or_else(PoisonError::into_inner);
        let due = || self.due.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(change) = due().take() else { return Ok(()) };
        let outcome = match (&change, &*claim) {
            (Change::Remove, claim) => claim.as_ref().map_or(Ok(()), |(path, _)| discard(path)),
            (Change::Write(work), Some((path, _))) => work.write(path),
            (Change::Write(work), None) => claim_name(&self.folder)
                .map_err(|error| Diagnostics::plain(format!("cannot write in {}: {error}", self.folder.display())))
                .and_then(|new| work.write(&claim.insert(new).0)),
        };
        outcome.inspect_err(|_| _ = due().get_or_insert(change))
    }
}

/// The newest first.
pub(crate) fn abandoned(folder: &Path) -> Vec<Abandoned> {
    let copies = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let written = |copy: &Path| Timestamp::try_from(copy.metadata().ok()?.modified().ok()?).ok();
    let mut copies = Vec::from_iter(copies.filter(|it| is_abandoned(it)).map(|it| (written(&it), it)));
    copies.sort();
    let described = |(time, copy): (Option<Timestamp>, PathBuf)| Abandoned {
        name: match Workspace::read(&copy).map(|it| it.spec) {
            Ok(SpecSource::File(path)) => path.display().to_string(),
            Ok(SpecSource::Text { name, .. }) => name,
            Err(_) => format!("a spec whose copy, {}, is damaged", copy.display()),
        },
        time: time.unwrap_or_default().to_zoned_datetime(TimeZone::system()).strftime("%-d %B %Y at %H:%M").to_string(),
        copy,
    };
    copies.into_iter().rev().map(described).collect()
}

fn is_abandoned(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == EXTENSION)
        && File::open(path.with_extension("lock")).map_or(true, |lock| lock.try_lock().is_ok())
}

/// A name that neither a running window nor a copy left behind has, with its lock.
fn claim_name(folder: &Path) -> io::Result<(PathBuf, File)> {
    fs::create_dir_all(folder)?;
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

pub(crate) fn discard(copy: &Path) -> Result<(), Diagnostics> {
    match fs::remove_file(copy) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Diagnostics::plain(format!("cannot remove {}: {error}", copy.display())))
        }
        _ => Ok(()),
    }
}
