//! What the window, the command line and the library all call, so that they give the same answers to the same
//! questions. It knows nothing of egui or the terminal.

mod bounds;
mod census;
mod checking;
mod drafting;
mod jobs;
mod recipe;
mod smaller;
mod sweep;
mod verdicts;
mod walk;

use crate::explain::Defect;
use crate::traces::{Properties, TraceSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use bounds::{Bounds, Extreme, Slack, bounds, slacks};
pub(crate) use checking::{Checked, Engine, Method, check};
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
use crate::formats::log::{Export, LogFormat};
use crate::formats::{LogOptions, itf};
use crate::logs::Log;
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

/// What else has to fit in the time that a search is given.
#[derive(Clone, Copy)]
pub(crate) enum Afterwards {
    /// The groups are the answer.
    Nothing,
    /// The graph is only the material for the answer.
    MoreWork,
}

impl Afterwards {
    fn share_of_time(self) -> f64 {
        match self {
            Self::Nothing => 0.85,
            Self::MoreWork => 0.5,
        }
    }
}

/// Searches within this thread's budget. A search that is cut short gives what it has found, and says so.
pub(crate) fn explore(program: Arc<Program>, limits: &Limits, afterwards: Afterwards) -> Result<Exploration, Error> {
    Ok(Exploration::as_far_as_possible(program, limits, afterwards.share_of_time())?)
}

/// With no format given, it goes by the file's ending, or else is SEQ.
pub(crate) fn read_log(path: &Path, format: Option<LogFormat>) -> Result<Arc<Log>, Error> {
    read_log_with(path, &LogOptions { format, ..LogOptions::default() })
}

pub(crate) fn read_log_with(path: &Path, options: &LogOptions) -> Result<Arc<Log>, Error> {
    budget::announce(format!("Reading {}", path.display()));
    Ok(Arc::new(options.read(path)?))
}

/// Failing runs are contrasted with passing ones.
pub(crate) fn properties(set: &TraceSet) -> Result<Properties, Error> {
    let defect = set.failing_in().and_then(|exploration| Defect::of(exploration, &[]));
    set.properties(defect.as_ref().map_or(&[], Defect::passing_runs))
}

/// As ITF or as a log, by the ending. Gives the files that it wrote, none of which is the spec's.
pub(crate) fn save_suite(suite: &Arc<Suite>, path: &Path, spec: &Path, enriched: bool) -> Result<Vec<PathBuf>, Error> {
    if itf::stem(path).is_some() {
        return Ok(itf::save(suite, path, spec)?);
    }
    Export::of_suite(suite).save(path, enriched)?;
    Ok(vec![path.to_owned()])
}
