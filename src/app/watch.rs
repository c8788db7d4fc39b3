//! Notices when a file changes, goes or comes back.
//!
//! It looks at the path again and again. The system's notifications follow a folder and not a path, so they end when
//! that folder is removed, and miss a link that is pointed elsewhere.

use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

const PAUSE: Duration = Duration::from_millis(250);

/// Watches until it is dropped.
pub(crate) struct Watch {
    _alive: Sender<()>,
}

impl Watch {
    /// The first look counts as a change, because the file may have changed since the caller read it.
    pub fn start(path: PathBuf, on_change: impl Fn() + Send + 'static) -> Self {
        let (alive, dropped) = channel();
        std::thread::spawn(move || {
            let mut last_seen = None;
            while dropped.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                let seen = Some(path.metadata().ok().map(|it| (it.modified().ok(), it.len(), it.permissions())));
                if seen != last_seen {
                    last_seen = seen;
                    on_change();
                }
            }
        });
        Self { _alive: alive }
    }
}
