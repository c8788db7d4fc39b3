//! `playout overview`

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::limits::BudgetFlags;
use super::log_flags::LogFlags;
use super::{Report, Status, Task};
use crate::error::Error;
use crate::formats::{check_outputs, graph, write_file};
use crate::logs::{Log, Succession, Variant};
use crate::text::{counted, duration, grouped, percent};

#[derive(Args)]
pub(super) struct Overview {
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
    fn budget(&self) -> &BudgetFlags {
        &self.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.json.then(|| json!({"variant_count": null, "variants": [], "follows_count": null, "follows": []}))
    }

    fn report(&self) -> Result<Report, Error> {
        check_outputs(&self.dot, [&self.log])?;
        let log = self.reading.read(&self.log)?;
        let (variants, successions) = (log.whole().variants(), log.whole().successions());
        if let Some(path) = &self.dot {
            write_file(path, |out| graph::write_successions(out, &log, &successions))?;
        }
        let text = match self.json {
            true => format!("{:#}", self.to_json(&log, &variants, &successions)),
            false => self.to_text(&log, &variants, &successions).join("\n"),
        };
        Ok(Report { status: Status::Done, text })
    }
}

fn labels<'a>(log: &'a Log, variant: &Variant) -> Vec<&'a str> {
    variant.events.iter().map(|&event| log.label(event)).collect()
}

impl Overview {
    fn to_json(&self, log: &Log, variants: &[Variant], successions: &[Succession]) -> Value {
        let variant = |it: &Variant| json!({"events": labels(log, it), "traces": it.traces.len(), "example": log.name(it.traces[0] as usize)});
        let succession = |it: &Succession| {
            let [from, to] = [it.from, it.to].map(|event| event.map(|it| log.label(it)));
            let waits = it.waits.map(|it| json!({"count": it.count, "mean": it.mean, "longest": it.longest}));
            json!({"from": from, "to": to, "count": it.count, "waits": waits})
        };
        json!({
            "variant_count": variants.len(),
            "variants": variants.iter().take(self.limit).map(variant).collect::<Vec<_>>(),
            "follows_count": successions.len(),
            "follows": successions.iter().take(self.limit).map(succession).collect::<Vec<_>>(),
        })
    }

    fn to_text(&self, log: &Log, variants: &[Variant], successions: &[Succession]) -> Vec<String> {
        let rest = |count: usize| {
            (count > self.limit).then(|| format!("  and {} more; see --limit", grouped(count - self.limit)))
        };
        let mut lines =
            vec![format!("{} in {}:", counted(log.trace_count(), "trace"), counted(variants.len(), "variant"))];
        lines.extend(variants.iter().take(self.limit).map(|it| {
            let share = percent(it.traces.len(), log.trace_count());
            format!("  {:>9} {share:>4}  {}", grouped(it.traces.len()), labels(log, it).join("; "))
        }));
        lines.extend(rest(variants.len()));
        lines.push("Which event follows which:".to_owned());
        lines.extend(successions.iter().take(self.limit).map(|it| {
            let (from, to) = (it.from.map_or("(start)", |it| log.label(it)), it.to.map_or("(end)", |it| log.label(it)));
            let waits = it
                .waits
                .map(|it| format!(", after {} on average and {} at most", duration(it.mean), duration(it.longest)));
            format!("  {:>9}  {from}, then {to}{}", grouped(it.count), waits.unwrap_or_default())
        }));
        lines.extend(rest(successions.len()));
        lines
    }
}
