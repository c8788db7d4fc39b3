//! What the window, the command line and the library all call, so that they give the same answers to the same
//! questions. It knows nothing of egui or the terminal.

mod answer;
mod bounds;
mod census;
mod checking;
mod drafting;
mod jobs;
pub(crate) mod questions;
mod recipe;
mod settling;
mod smaller;
mod sweep;
mod verdicts;
mod walk;

use crate::explain::Defect;
use crate::traces::{Properties, TraceSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use answer::{Answer, Warning};
pub(crate) use bounds::{Extreme, Slack, bounds, slacks};
pub(crate) use checking::{Checked, Engine, Method, SHARE_OF_A_SEARCH, check};
pub(crate) use drafting::Draft;
pub(crate) use jobs::{Control, Job, Jobs, Same, Task, Workers};
pub(crate) use recipe::{Origin, Prepared, Recipe, Sources};
pub(crate) use smaller::smaller_constants;
pub(crate) use sweep::{Axis, Sample, sweep};
pub(crate) use verdicts::Verdicts;
pub(crate) use walk::Walk;

use crate::budget;
use crate::engine::{Config, Program};
use crate::error::Error;
use crate::explore::{Exploration, Limits};
use crate::formats::itf;
use crate::formats::log::Export;
use crate::logs::{Log, LogOptions};
use crate::play::Suite;
use crate::spec::{Diagnostics, Spec};

/// Adds the configuration's scenarios to the spec, and fills in its constants and switches.
pub(crate) fn compile(spec: Arc<Spec>, config: &Config) -> Result<Arc<Program>, Diagnostics> {
    let spec = match config.scenarios == spec.added {
        true => spec,
        false => Arc::new(spec.revised(spec.file_text(), &config.scenarios)?),
    };
    Program::compile(spec, config).map(Arc::new)
}

/// Stores the graph, in a share of the time that is left. A search that is cut short gives what it has found, and says so.
pub(crate) fn explore(program: Arc<Program>, limits: &Limits, share_of_time: f64) -> Result<Arc<Exploration>, Error> {
    Ok(Arc::new(Exploration::as_far_as_possible(program, limits, share_of_time)?))
}

pub(crate) fn read_log(path: &Path, options: &LogOptions) -> Result<Arc<Log>, Error> {
    budget::announce(format!("Reading {}", path.display()));
    Ok(Arc::new(options.read(path)?))
}

/// Failing runs are contrasted with passing ones.
pub(crate) fn properties(set: &TraceSet) -> Result<Properties, Error> {
    let defect = set.failing_in().and_then(|exploration| Defect::of(exploration, &[]));
    set.properties(defect.as_ref().map_or(&[], Defect::passing_runs))
}

/// As ITF or as a log, by the ending. Gives the files that it wrote, none of which is the spec's.
pub(crate) fn save_suite(suite: &Arc<Suite>, path: &Path, enriched: bool) -> Result<Vec<PathBuf>, Error> {
    if itf::stem(path).is_some() {
        return Ok(itf::save(suite, path)?);
    }
    Export::of_suite(suite).save(path, enriched)?;
    Ok(vec![path.to_owned()])
}
