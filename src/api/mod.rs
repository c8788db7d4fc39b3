//! The library: the debugging method as a chain of calls. It has no analysis of its own.

mod analysis;
mod controller;
mod event;
mod filter;
mod findings;
mod limits;
mod log;
mod number;
mod run;
mod suite;
#[cfg(test)]
mod tests;
mod traces;

use std::sync::Arc;

pub use analysis::{Analysis, Cycles, Group};
pub use controller::{Basis, Controller};
pub use event::{Event, Value};
pub use filter::Filter;
pub use findings::Findings;
pub use limits::{Cancel, Limits};
pub use log::{Judgement, Log, LogReport};
pub use number::{Count, Number};
pub use run::{ActiveScenario, Run};
pub use suite::{Implementation, Mismatch, Suite};
pub use traces::Traces;

use crate::engine::{Config, Program};
use crate::service;
use crate::spec::{Diagnostics, Spec};

impl Spec {
    fn program(&self, config: &Config) -> Result<Arc<Program>, Diagnostics> {
        service::compile(Arc::new(self.clone()), config)
    }
}
