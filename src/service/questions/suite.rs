//! Which tests cover the spec?

use std::path::PathBuf;
use std::sync::Arc;

use checker::Error;
use checker::engine::Program;
use checker::explore::Limits;
use checker::play::{Cover, Suite};
use serde::Serialize;

use super::SHARE_OF_A_GRAPH;
use crate::{Answer, Warning};

pub struct Question<'a> {
    pub program: Arc<Program>,
    pub limits: Limits,
    pub cover: Cover,
    pub out: &'a Option<PathBuf>,
    pub is_enriched: bool,
}

#[derive(Default, Serialize)]
pub struct Found {
    complete: bool,
    tests: usize,
    events: usize,
    covered: usize,
    coverable: Option<usize>,
    pub files: Vec<String>,
    #[serde(skip)]
    pub summary: String,
    #[serde(skip)]
    pub has_defect: bool,
}

impl Question<'_> {
    pub fn answer(self) -> Result<Answer<Found>, Error> {
        let exploration = crate::explore(self.program, &self.limits, SHARE_OF_A_GRAPH)?;
        let suite = Arc::new(Suite::of(&exploration, self.cover));
        let files = self.out.as_ref().map(|path| crate::save_suite(&suite, path, self.is_enriched)).transpose()?;
        let found = Found {
            complete: exploration.graph.cut.is_none(),
            tests: suite.tests.len(),
            events: suite.event_count(),
            covered: suite.covered,
            coverable: Some(suite.coverable),
            files: files.iter().flatten().map(|it| it.display().to_string()).collect(),
            summary: suite.describe(self.cover),
            has_defect: exploration.has_defect(),
        };
        Ok(Answer::new(suite.outcome(), found, Warning::after_search(&exploration)))
    }
}
