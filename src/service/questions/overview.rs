//! Which variants has a log, and which event follows which?

use std::path::Path;

use checker::{Error, Outcome};
use serde::Serialize;
use traces::logs::{self, Log, Waits};

use crate::Answer;
use crate::exports::{graph, write_file};

#[derive(Default, Serialize)]
pub struct Found {
    pub variant_count: Option<usize>,
    pub variants: Vec<Variant>,
    pub follows_count: Option<usize>,
    pub follows: Vec<Succession>,
    #[serde(skip)]
    pub traces: usize,
}

#[derive(Serialize)]
pub struct Variant {
    pub events: Vec<String>,
    pub traces: usize,
    example: String,
}

#[derive(Serialize)]
pub struct Succession {
    pub from: Option<String>,
    pub to: Option<String>,
    pub count: usize,
    pub waits: Option<Waits>,
}

/// Lists at most `limit` of each.
pub fn answer(log: &Log, limit: usize, dot: Option<&Path>) -> Result<Answer<Found>, Error> {
    // The waits are half of this answer.
    if let Some(cause) = log.remarks.unclear_times() {
        return Err(Error::input(cause));
    }
    let (variants, successions) = (log.whole().variants(), log.whole().successions());
    if let Some(path) = dot {
        write_file(path, |out| graph::write_successions(out, log, &successions))?;
    }
    let label = |event| log.label(event).to_owned();
    let variant = |it: &logs::Variant| Variant {
        events: it.events.iter().copied().map(label).collect(),
        traces: it.traces.len(),
        example: log.name(it.traces[0] as usize),
    };
    let succession = |it: &logs::Succession| Succession {
        from: it.from.map(label),
        to: it.to.map(label),
        count: it.count,
        waits: it.waits,
    };
    let found = Found {
        variant_count: Some(variants.len()),
        variants: variants.iter().take(limit).map(variant).collect(),
        follows_count: Some(successions.len()),
        follows: successions.iter().take(limit).map(succession).collect(),
        traces: log.trace_count(),
    };
    Ok(Answer::new(Outcome::Reported, found, Vec::new()).about_log(&log.remarks))
}
