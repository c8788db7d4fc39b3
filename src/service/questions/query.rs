//! Where does a regular expression over events match a log?

use std::path::Path;

use checker::{Error, Outcome, budget};
use indexmap::{IndexMap, IndexSet};
use language::did_you_mean;
use serde::Serialize;
use traces::logs::{LogOptions, Query, Searcher};
use traces::sets::{FilterKind, TraceSet};

use crate::Answer;

pub struct Question<'a> {
    pub log: &'a Path,
    pub reading: LogOptions,
    pub query: &'a str,
    /// The captures whose distinct values are wanted, in place of the matches.
    pub printed: &'a [String],
    pub hidden: &'a [String],
    pub limit: usize,
}

#[derive(Default, Serialize)]
pub struct Found {
    pub count: Option<String>,
    pub matches: Vec<Match>,
    pub rows: IndexSet<Vec<Option<String>>>,
}

#[derive(Serialize)]
pub struct Match {
    pub trace: String,
    pub from: usize,
    pub to: usize,
    pub values: IndexMap<String, Option<String>>,
}

impl Question<'_> {
    pub fn answer(self) -> Result<Answer<Found>, Error> {
        let query = Query::parse(self.query)?;
        let slot = |name: &String| {
            query.names.iter().position(|it| it == name).ok_or_else(|| {
                let help = did_you_mean(name, query.names.iter().map(String::as_str));
                Error::input(format!(
                    "the query captures no `{name}`: {}",
                    help.unwrap_or(format!("write `?{name}` in it"))
                ))
            })
        };
        let printed: Vec<usize> = self.printed.iter().map(slot).collect::<Result<_, _>>()?;
        let log = crate::read_log(self.log, &self.reading)?;
        let set = self
            .hidden
            .iter()
            .try_fold(TraceSet::of_log(&log, None), |set, it| set.apply(&FilterKind::Hide.with(it)))?;
        let (mut searcher, mut count, mut found) = (Searcher::new(&query, &log), 0_usize, Found::default());
        budget::announce("Looking for matches");
        for (logged, trace) in set.logged().into_iter().cycle().zip(0..log.trace_count()) {
            searcher.search(logged.shown(trace), |it| {
                count += 1;
                let value = |slot: usize| it.captures[slot].map(str::to_owned);
                if !printed.is_empty() {
                    found.rows.insert(printed.iter().copied().map(value).collect());
                } else if found.matches.len() < self.limit {
                    let values = query.names.iter().cloned().zip((0..query.names.len()).map(value)).collect();
                    found.matches.push(Match { trace: log.name(trace), from: it.first, to: it.last, values });
                }
                true
            })?;
        }
        found.count = Some(count.to_string());
        Ok(Answer::new(Outcome::Reported, found, Vec::new()).about_log(&log.remarks))
    }
}
