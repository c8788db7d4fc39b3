//! `playout query`

use std::path::PathBuf;

use clap::Args;
use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::limits::BudgetFlags;
use super::log_flags::LogFlags;
use super::{Report, Status, Task};
use crate::budget::{self, Checked};
use crate::error::Error;
use crate::logs::{Query, Searcher};
use crate::spec::did_you_mean;
use crate::text::{counted, grouped};
use crate::traces::{FilterKind, TraceSet};

#[derive(Args)]
pub(super) struct Search {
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
    fn budget(&self) -> &BudgetFlags {
        &self.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.json.then(|| json!({"count": null, "matches": [], "rows": []}))
    }

    fn report(&self) -> Result<Report, Error> {
        let query = Query::parse(&self.query)?;
        let slot = |name: &String| {
            let help = || {
                did_you_mean(name, query.names.iter().map(String::as_str))
                    .unwrap_or_else(|| format!("write `?{name}` in it"))
            };
            query
                .names
                .iter()
                .position(|it| it == name)
                .ok_or_else(|| Error::input(format!("the query captures no `{name}`: {}", help())))
        };
        let printed: Vec<usize> = self.print.iter().map(slot).collect::<Result<_, _>>()?;
        let log = self.reading.read(&self.log)?;
        let set =
            self.hide.iter().try_fold(TraceSet::of_log(&log, None), |set, it| set.apply(&FilterKind::Hide.with(it)))?;
        let (mut searcher, mut count, mut matches, mut rows) =
            (Searcher::new(&query, &log), 0_usize, Vec::new(), IndexSet::new());
        budget::announce("Looking for matches");
        for (logged, trace) in set.logged().into_iter().cycle().zip(0..log.trace_count()) {
            searcher.search(logged.shown(trace), |found| {
                count += 1;
                rows.extend(
                    (!printed.is_empty()).then(|| printed.iter().map(|&slot| found.captures[slot]).collect::<Vec<_>>()),
                );
                matches.extend((matches.len() < self.limit && printed.is_empty()).then_some((trace, found)));
                true
            })?;
        }
        let values = |captures: &[Option<&str>]| -> Map<String, Value> {
            query.names.iter().zip(captures).map(|(name, value)| (name.clone(), json!(value))).collect()
        };
        let text = if self.json {
            let listed = matches.iter().checked().map(|(trace, it)| json!({"trace": log.name(*trace), "from": it.first, "to": it.last, "values": values(&it.captures)}));
            format!(
                "{:#}",
                json!({"count": count.to_string(), "matches": listed.collect::<Vec<_>>(), "rows": Vec::from_iter(rows)})
            )
        } else if printed.is_empty() {
            let lines = matches.iter().checked().map(|(trace, it)| {
                let values: String = query
                    .names
                    .iter()
                    .zip(&it.captures)
                    .filter_map(|(name, it)| Some(format!("  {name}={}", (*it)?)))
                    .collect();
                format!("trace {}, events {} to {}{values}\n", log.name(*trace), it.first, it.last)
            });
            let listed = if count > matches.len() {
                format!(", of which {} are listed", grouped(matches.len()))
            } else {
                String::new()
            };
            format!("{}{}{listed}.", lines.collect::<String>(), counted(count, "result"))
        } else {
            rows.iter()
                .map(|row| row.iter().map(|it| it.unwrap_or_default()).collect::<Vec<_>>().join("\t"))
                .collect::<Vec<_>>()
                .join("\n")
        };
        Ok(Report { status: Status::Done, text })
    }
}
