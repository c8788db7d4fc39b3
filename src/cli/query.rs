//! `playout query`

use std::path::PathBuf;

use clap::Args;
use service::questions::query::{Found, Question};
use service::text::{counted, grouped};
use service::{Answer, Error};

use crate::limits::BudgetFlags;
use crate::log_flags::LogFlags;
use crate::task::{Flags, Task};

#[derive(Args)]
pub(crate) struct Search {
    /// The log, or `-` for standard input
    log: PathBuf,
    /// Such as '{CREATE !?class !* !?rev !* when rev >= 10} .* {DELETE !class !* !* !*}'
    query: String,
    /// Print only the distinct values of this capture; several give a row each
    #[arg(long, value_name = "NAME")]
    print: Vec<String>,
    /// Pass over matching events, as if they were not there
    #[arg(long, value_name = "PATTERN")]
    hide: Vec<String>,
    /// List at most this many matches; all are counted
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    limit: usize,
    /// Print one JSON object in place of the report
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: LogFlags,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl Task for Search {
    type Found = Found;

    fn flags(&self) -> Flags<'_> {
        Flags { budget: &self.budget, json: self.json }
    }

    fn answer(&self) -> Result<Answer<Found>, Error> {
        let Self { log, query, print, hide, limit, .. } = self;
        Question { log, reading: self.reading.options(), query, printed: print, hidden: hide, limit: *limit }.answer()
    }

    fn report(&self, Answer { found, .. }: &Answer<Found>) -> Vec<String> {
        if !self.print.is_empty() {
            let row = |row: &Vec<Option<String>>| {
                Vec::from_iter(row.iter().map(|it| it.as_deref().unwrap_or_default())).join("\t")
            };
            return found.rows.iter().map(row).collect();
        }
        let lines = found.matches.iter().map(|it| {
            let values = it.values.iter().filter_map(|(name, value)| Some(format!("  {name}={}", value.as_ref()?)));
            format!("trace {}, events {} to {}{}", it.trace, it.from, it.to, String::from_iter(values))
        });
        let (count, listed) = (found.count.clone().unwrap_or_default(), found.matches.len());
        let part = if count == listed.to_string() {
            String::new()
        } else {
            format!(", of which {} are listed", grouped(listed))
        };
        lines.chain([format!("{}{part}.", counted(count, "result"))]).collect()
    }
}
