//! `playout overview`

use std::path::PathBuf;

use clap::Args;
use service::exports::Output;
use service::questions::overview::{self, Found};
use service::text::{counted, duration, grouped, percent};
use service::{Answer, Error};

use crate::limits::BudgetFlags;
use crate::log_flags::LogFlags;
use crate::task::{Flags, Task};

#[derive(Args)]
pub(crate) struct Overview {
    /// The log, or `-` for standard input
    log: PathBuf,
    /// List at most this many variants, and as many pairs of events; all are counted
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Also draw which event follows which, for Graphviz
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// Print one JSON object in place of the report
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: LogFlags,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl Task for Overview {
    type Found = Found;

    fn flags(&self) -> Flags<'_> {
        Flags { budget: &self.budget, json: self.json }
    }

    fn answer(&self) -> Result<Answer<Found>, Error> {
        Output::check_all([(&self.dot, Output::DOT)], [&self.log])?;
        overview::answer(&*service::read_log(&self.log, &self.reading.options())?, self.limit, self.dot.as_deref())
    }

    fn report(&self, Answer { found, .. }: &Answer<Found>) -> Vec<String> {
        let [variants, follows] = [found.variant_count, found.follows_count].map(Option::unwrap_or_default);
        let rest = |count: usize| {
            (count > self.limit).then(|| format!("  and {} more; see --limit", grouped(count - self.limit)))
        };
        let mut lines = vec![format!("{} in {}:", counted(found.traces, "trace"), counted(variants, "variant"))];
        lines.extend(found.variants.iter().map(|it| {
            format!("  {:>9} {:>4}  {}", grouped(it.traces), percent(it.traces, found.traces), it.events.join("; "))
        }));
        lines.extend(rest(variants));
        lines.push("Which event follows which:".to_owned());
        lines.extend(found.follows.iter().map(|it| {
            let (from, to) = (it.from.as_deref().unwrap_or("(start)"), it.to.as_deref().unwrap_or("(end)"));
            let waits = it
                .waits
                .map(|it| format!(", after {} on average and {} at most", duration(it.mean), duration(it.longest)));
            format!("  {:>9}  {from}, then {to}{}", grouped(it.count), waits.unwrap_or_default())
        }));
        lines.extend(rest(follows));
        lines
    }
}
