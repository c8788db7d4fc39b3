//! The first rows of a table, JSON Lines or XES as they are, for picking the columns.

use std::path::Path;

use language::Diagnostics;

use super::columns;
use crate::logs::{LogFormat, LogOptions};

const MOST_ROWS: usize = 50;
const MOST_COLUMNS: usize = 200;

#[derive(Debug)]
pub struct Preview {
    format: LogFormat,
    pub names: Vec<String>,
    /// A row ends early if it lacks the last columns.
    pub rows: Vec<Vec<String>>,
}

impl Preview {
    /// Nothing for SEQ, which has no columns. A mistake after the first row only ends the preview.
    pub fn of(path: &Path, encoding: Option<String>) -> Result<Option<Self>, Diagnostics> {
        let Some(format) = LogFormat::of(path).filter(|&it| it != LogFormat::Seq) else { return Ok(None) };
        let read = |options: &LogOptions| {
            let mut preview = Self { format, names: Vec::new(), rows: Vec::new() };
            match options.read_into_preview(path, &mut preview) {
                Err(problem) if preview.names.is_empty() => Err(problem),
                _ => Ok(preview),
            }
        };
        let options = LogOptions { encoding, ..LogOptions::default() };
        let preview = read(&options)?;
        // A header with no usual name is known only once the rows below it have been passed over.
        match preview.names.iter().max_by_key(|name| name.len()).filter(|_| preview.rows.is_empty()) {
            Some(name) => read(&LogOptions { event_column: Some(name.clone()), ..options }).map(Some),
            None => Ok(Some(preview)),
        }
    }

    /// Says whether there is room for another.
    pub(super) fn add<'c>(&mut self, names: &[String], cell: impl Fn(usize) -> Option<&'c str>) -> bool {
        let mut row = Vec::new();
        for (at, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let column = self.names.iter().position(|known| known == name).unwrap_or(self.names.len());
            if column < MOST_COLUMNS {
                self.names.extend((column == self.names.len()).then(|| name.clone()));
                row.resize(row.len().max(column + 1), String::new());
                row[column] = cell(at).unwrap_or("…").to_owned();
            }
        }
        self.rows.push(row);
        self.rows.len() < MOST_ROWS
    }

    /// The columns that these options take for the event, the trace and the time.
    pub fn roles(&self, options: &LogOptions) -> [Option<usize>; 3] {
        columns::roles(&self.names, options, self.format)
    }

    /// Whether the usual names give no event, or give no trace though a column is left that could be one.
    pub fn is_unclear(&self) -> bool {
        let [event, trace, time] = self.roles(&LogOptions::default());
        let is_spare = |at: usize| ![event, time].contains(&Some(at));
        !self.names.is_empty() && (event.is_none() || trace.is_none() && (0..self.names.len()).any(is_spare))
    }
}
