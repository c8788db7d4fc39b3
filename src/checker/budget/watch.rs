//! The thread that reads the clock and the memory, so that a checkpoint only has to read a flag.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use super::{Budget, Stop};

const INTERVAL: Duration = Duration::from_millis(4);
/// Work goes on growing until its next checkpoint, and a partial result has to be put together. So it is stopped a
/// fifth short of its memory, or at most this far.
const LARGEST_MARGIN: usize = 256 << 20;

pub(super) fn during<T>(budget: &Budget, work: impl FnOnce() -> T) -> T {
    let ceiling = budget.0.memory.map(|memory| memory - (memory / 5).min(LARGEST_MARGIN));
    let before = if ceiling.is_some() { resident_bytes() } else { 0 };
    let is_over = move |ceiling: usize| match &budget.0.allocated {
        // Room that is allocated and not yet filled costs nothing.
        Some(count) => count.load(Ordering::Relaxed).max(0).unsigned_abs() > ceiling && resident_bytes() > ceiling,
        None => resident_bytes().saturating_sub(before) > ceiling,
    };
    if ceiling.is_none() && budget.0.deadline.is_none() {
        return work();
    }
    let look = move || {
        if budget.0.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            budget.halt(Stop::Time);
        } else if ceiling.is_some_and(is_over) {
            budget.halt(Stop::Memory);
        }
    };
    if budget.0.deadline.is_some() {
        look();
    }
    let (running, finished) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while budget.stop().is_none() && finished.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                look();
            }
        });
        let _running = running;
        work()
    })
}

fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}
