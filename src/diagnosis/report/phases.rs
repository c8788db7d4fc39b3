//! Analyses that share one budget. One that runs out is left out, and named.

use checker::budget::{self, Stop};
use language::text::listed;

#[derive(Clone, Default)]
pub struct Phases {
    pub skipped: Vec<&'static str>,
    /// The limit that cut any of them short.
    pub stop: Option<Stop>,
}

impl Phases {
    /// Gives the work a share of the time that is left. `name` has to fit in "Left out: ...".
    pub fn run<T>(&mut self, name: &'static str, share: f64, work: impl FnOnce() -> T) -> Option<T> {
        let outcome = match budget::stopped() {
            Some(stop) => Err(stop),
            None => {
                budget::announce(format!("Working out {name}"));
                budget::with_share_of_time(share, || (work(), budget::stopped()))
            }
        };
        let (result, stop) = outcome.inspect_err(|&stop| self.skip(name, stop)).ok()?;
        // Some work winds up by itself, with a part of its result.
        self.stop = self.stop.or(stop);
        Some(result)
    }

    pub fn skip(&mut self, name: &'static str, stop: Stop) {
        self.skipped.push(name);
        self.stop = Some(stop);
    }

    pub fn caveat(&self) -> Option<String> {
        let stop = self.stop.filter(|_| !self.skipped.is_empty())?;
        let names = if self.skipped.len() > 2 { self.skipped.join(", ") } else { listed(&self.skipped, "and") };
        Some(format!("Incomplete: {stop}. Left out: {names}."))
    }
}
