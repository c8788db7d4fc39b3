//! `playout tests`

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};

use super::limits::{BudgetFlags, SearchOptions};
use super::{Input, Report, Status, Task};
use crate::error::Error;
use crate::formats::check_outputs;
use crate::play::{Cover, Suite};
use crate::service;

#[derive(Args)]
pub(super) struct Tests {
    #[command(flatten)]
    input: Input,
    /// What the tests have to take between them
    #[arg(long, value_enum, default_value_t = Cover::Transitions)]
    cover: Cover,
    /// Write them as a log, by the ending; or, for NAME.itf.json, as NAME-1.itf.json and so on
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Give each event of the log the active scenarios, enabled events and objects
    #[arg(long, requires = "out")]
    enriched: bool,
    #[command(flatten)]
    search: SearchOptions,
}

impl Task for Tests {
    fn budget(&self) -> &BudgetFlags {
        &self.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.input.options.json.then(|| json!({"tests": 0, "events": 0, "covered": 0, "coverable": null}))
    }

    fn report(&self) -> Result<Report, Error> {
        check_outputs(&self.out, [&self.input.spec])?;
        let suite = Arc::new(Suite::of(&self.search.explore(self.input.program()?)?, self.cover));
        let files = match &self.out {
            Some(path) => service::save_suite(&suite, path, &self.input.spec, self.enriched)?,
            None => Vec::new(),
        };
        let files: Vec<String> = files.iter().map(|it| it.display().to_string()).collect();
        let to_json = || {
            json!({
                "complete": suite.is_complete(), "tests": suite.tests.len(), "events": suite.event_count(),
                "covered": suite.covered, "coverable": suite.coverable, "files": files,
            })
        };
        Ok(self.input.options.report(Status::of(false, suite.is_complete()), to_json, || self.to_text(&suite, &files)))
    }
}

impl Tests {
    fn to_text(&self, suite: &Suite, files: &[String]) -> Vec<String> {
        let written = match files {
            [] if self.out.is_none() => "--out writes them to a file.".to_owned(),
            [] => "No file was written.".to_owned(),
            [only] => format!("Written to {only}."),
            [first, .., last] => format!("Written to {first} up to {last}."),
        };
        let defects =
            suite.exploration.has_defect().then(|| "The spec has defects; `playout check` lists them.".to_owned());
        [suite.describe(self.cover), written].into_iter().chain(defects).chain(suite.shortfall()).collect()
    }
}
