//! Keeping work within bounds.

use std::cell::RefCell;
use std::time::Duration;

use checker::budget::{self, Budget, Stop};
use checker::explore;

/// How far work may go. The defaults are those of `playout check`.
///
/// Work is stopped by unwinding, so in a program built with `panic = "abort"` only the search itself stops early.
///
/// ```
/// # use playout_service::api as playout;
/// # std::env::set_current_dir("../..").unwrap();
/// use playout::{Config, Limits, Spec};
///
/// let spec = Spec::read("specs/philosophers.ron")?;
/// let limits = Limits::new().states(50).time(std::time::Duration::from_secs(60));
/// let analysis = limits.run(|| spec.explore(&Config::new()))??;
/// assert!(!analysis.is_complete());
/// # Ok::<(), playout::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub(super) search: explore::Limits,
    cancel: Option<Cancel>,
}

/// Stops work from another thread. Its clones stop the same work.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Budget);

impl Cancel {
    /// One that has not been used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops all work that is under it, now or later.
    pub fn cancel(&self) {
        self.0.cancel();
    }

    /// What the work is busy with, such as "Exploring: 12,000 states, 2 groups so far".
    pub fn progress(&self) -> String {
        self.0.progress().activity()
    }
}

impl Limits {
    /// 100 million states and 6 GiB, with no limit on time.
    pub fn new() -> Self {
        Self::default()
    }

    /// A search stores at most this many states.
    #[must_use]
    pub fn states(mut self, states: usize) -> Self {
        self.search.states = states;
        self
    }

    /// A search stores only states within this many events of the start.
    #[must_use]
    pub fn depth(mut self, events: usize) -> Self {
        self.search.depth = Some(events);
        self
    }

    /// A search stops soon after the first defect that ends a run.
    #[must_use]
    pub fn first_defect(mut self) -> Self {
        self.search.stop_at_first_defect = true;
        self
    }

    /// Each piece of work takes at most this long.
    #[must_use]
    pub fn time(mut self, time: Duration) -> Self {
        self.search.time = Some(time);
        self
    }

    /// The process grows by at most this many bytes during each piece of work. Half of them may hold the state graph.
    #[must_use]
    pub fn memory(mut self, bytes: usize) -> Self {
        self.search.memory = bytes;
        self
    }

    /// The work stops when this is used.
    #[must_use]
    pub fn cancelled_by(mut self, cancel: &Cancel) -> Self {
        self.cancel = Some(cancel.clone());
        self
    }

    /// Holds any calls of this library to these limits, as one piece of work:
    /// `limits.run(|| traces.histogram(12))`.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, Stop> {
        let outer = self.cancel.as_ref().map_or_else(budget::current, |cancel| cancel.0.clone());
        let _restorer = Restorer(IN_FORCE.replace(explore::Limits { time: None, ..self.search.clone() }));
        outer.narrowed(self.search.time, Some(self.search.memory)).run(work)
    }

    /// Those of the innermost [`Limits::run`] on this thread. Its time is in the budget already.
    pub(super) fn in_force() -> explore::Limits {
        IN_FORCE.with_borrow(Clone::clone)
    }
}

thread_local! {
    static IN_FORCE: RefCell<explore::Limits> = RefCell::default();
}

/// Puts the outer limits back, even if the work panics.
struct Restorer(explore::Limits);

impl Drop for Restorer {
    fn drop(&mut self) {
        IN_FORCE.set(self.0.clone());
    }
}
