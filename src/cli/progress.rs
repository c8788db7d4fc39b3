//! A line of progress on the terminal.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use crate::explore::Progress;
use crate::text::counted;

/// Keeps the line up to date, if there is a terminal, while the work runs.
pub(super) fn showing<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (running, finished) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let spinner = indicatif::ProgressBar::new_spinner();
            while finished.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                spinner.set_message(message(progress));
                spinner.tick();
            }
            spinner.finish_and_clear();
        });
        let _running = running;
        work()
    })
}

fn message(progress: &Progress) -> String {
    Some(progress.activity()).filter(|activity| !activity.is_empty()).unwrap_or_else(|| {
        let phase = if progress.is_analysing() { "Analysing" } else { "Exploring" };
        format!(
            "{phase}: {}, {} so far",
            counted(progress.states(), "state"),
            counted(progress.sightings().len(), "group")
        )
    })
}
