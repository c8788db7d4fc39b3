//! One piece of work on a thread of its own, within a budget.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use checker::Error;
use checker::budget::{Budget, Progress, Stop};
use checker::explore::Limits;

#[derive(Clone)]
pub struct Workers {
    wake: Arc<dyn Fn() + Send + Sync>,
    running: Arc<AtomicUsize>,
}

/// Dropping it cancels the work.
pub struct Task<T> {
    control: Arc<Control>,
    outcome: Receiver<Result<T, Error>>,
}

/// The means to watch some work, and to stop it.
pub struct Control {
    budget: Budget,
    began: Instant,
    is_dismissed: AtomicBool,
}

impl Workers {
    /// `wake` is called, from any thread, when there is news for the front end.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { wake: Arc::new(wake), running: Arc::default() }
    }

    pub fn wake(&self) {
        (self.wake)();
    }

    /// The work gets the time and memory of `limits`. It always has an outcome, even if it panics.
    pub fn start<T: Send + 'static>(
        &self,
        limits: &Limits,
        work: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Task<T> {
        let budget = Budget::for_one_job(limits.time, limits.memory);
        let control = Control { budget: budget.clone(), began: Instant::now(), is_dismissed: AtomicBool::new(false) };
        let (sender, outcome) = channel();
        let workers = self.clone();
        self.running.fetch_add(1, Ordering::SeqCst);
        std::thread::spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| budget.run(work)?)).unwrap_or_else(|it| Err(bug(&*it)));
            if sender.send(outcome).is_ok() {
                workers.wake();
            }
            workers.running.fetch_sub(1, Ordering::SeqCst);
        });
        Task { control: Arc::new(control), outcome }
    }

    pub fn are_idle(&self) -> bool {
        self.running.load(Ordering::SeqCst) == 0
    }
}

fn bug(panic: &(dyn Any + Send)) -> Error {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    Error::input(format!("this failed because of a bug in playout: {}", cause.unwrap_or("no cause is known")))
}

impl<T> Task<T> {
    pub fn control(&self) -> &Arc<Control> {
        &self.control
    }

    /// It is given once, when the work has ended.
    pub fn outcome(&self) -> Option<Result<T, Error>> {
        self.outcome.try_recv().ok()
    }

    pub(super) fn outcome_within(&self, patience: Duration) -> Option<Result<T, Error>> {
        self.outcome.recv_timeout(patience).ok()
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

impl Control {
    pub fn progress(&self) -> &Progress {
        self.budget.progress()
    }

    pub fn age(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn cancel(&self) {
        self.budget.cancel();
    }

    pub fn stop(&self) -> Option<Stop> {
        self.budget.stop()
    }

    pub(super) fn dismiss(&self) {
        self.is_dismissed.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_dismissed(&self) -> bool {
        self.is_dismissed.load(Ordering::Relaxed)
    }
}
