//! What every question of a script gets back. The JSON is this value, and the report is written from it.

use std::fmt;

use checker::Outcome;
use checker::engine::Program;
use checker::explore::Exploration;
use diagnosis::warnings;
use diagnosis::warnings_without_search;
use language::Diagnostic;
use serde::Serialize;
use traces::logs::Remarks;

#[derive(Serialize)]
pub struct Answer<T> {
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(flatten)]
    pub found: T,
    pub warnings: Vec<Warning>,
    /// How a log was read.
    #[serde(skip)]
    pub note: Option<String>,
}

/// A sign that an answer may say less than it seems to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Warning {
    pub message: String,
    /// Only for a place in a spec.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
}

impl<T> Answer<T> {
    pub fn new(outcome: Outcome, found: T, warnings: Vec<Warning>) -> Self {
        Self { outcome, found, warnings, note: None }
    }

    pub(crate) fn about_log(mut self, remarks: &Remarks) -> Self {
        self.warnings.extend(remarks.all_warnings().into_iter().map(Warning::from));
        Self { note: remarks.note(), ..self }
    }
}

impl Warning {
    pub fn after_search(exploration: &Exploration) -> Vec<Self> {
        Self::placed(exploration.program(), checker::budget::exempt(|| warnings(exploration)))
    }

    pub fn without_search(program: &Program) -> Vec<Self> {
        Self::placed(program, warnings_without_search(program))
    }

    fn placed(program: &Program, all: Vec<Diagnostic>) -> Vec<Self> {
        let source = &program.spec.source;
        let placed = |Diagnostic { message, span, .. }| Self {
            message,
            file: span.map(|it| source.file_name(it).clone()),
            line: span.map(|it| source.shown_line(it)),
            column: span.map(|it| source.column(it)),
        };
        all.into_iter().map(placed).collect()
    }
}

impl From<String> for Warning {
    fn from(message: String) -> Self {
        Self { message, file: None, line: None, column: None }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(file), Some(line), Some(column)) = (&self.file, self.line, self.column) {
            write!(out, "{file}:{line}:{column}: ")?;
        }
        write!(out, "warning: {}", self.message)
    }
}
