//! The constants whose values are being tried, and the verdicts that have come so far.

use std::sync::{Arc, OnceLock};

use service::explore::Limits;
use service::text::grouped;
use service::{Axis, Error, Job, Sample, budget};

use super::Setup;

/// A place for each combination, the last axis changing fastest.
pub(crate) type Samples = Arc<[OnceLock<Sample>]>;

#[derive(Default)]
pub(crate) struct Sweep {
    /// Across, and then down.
    pub axes: Vec<Axis>,
    pub question: Option<SweepQuestion>,
    pub job: Job<Samples>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct SweepQuestion {
    setup: Setup,
    limits: Limits,
    /// Down, and then across, so that the verdicts come row by row.
    pub axes: Vec<Axis>,
}

impl Sweep {
    pub fn samples(&self) -> Option<Samples> {
        let so_far = || Some(Samples::clone(&*self.job.running()?.progress().so_far()?));
        self.job.answer().cloned().or_else(so_far)
    }
}

impl SweepQuestion {
    /// The present values of the swept constants play no part, so that adopting some asks nothing anew.
    pub fn new(mut setup: Setup, limits: Limits, axes: &[Axis]) -> Self {
        setup.config.constants.retain(|name, _| axes.iter().all(|axis| axis.constant != *name));
        setup.config.is_lenient = true;
        Self { setup, limits, axes: axes.iter().rev().cloned().collect() }
    }

    pub fn carry_out(self) -> Result<Samples, Error> {
        let spec = Arc::new(self.setup.spec()?);
        let mut verdicts = service::sweep(&spec, &self.setup.config, &self.axes, &self.limits)?;
        let count = self.axes.iter().map(|axis| axis.values.clone().count()).product();
        let samples: Samples = (0..count).map(|_| OnceLock::new()).collect();
        for (done, place) in samples.iter().enumerate().take_while(|_| budget::stopped().is_none()) {
            budget::current().progress().publish(samples.clone());
            budget::announce(format!("Checking {} of {}", grouped(done + 1), grouped(count)));
            verdicts.next().into_iter().for_each(|sample| _ = place.set(sample));
        }
        Ok(samples)
    }
}
