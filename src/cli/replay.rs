//! `playout replay`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Input, Report, Status};
use crate::engine::Program;
use crate::formats::log::LogFormat;
use crate::logs::{Entry, Judge, Judgement, Record, ReplayOptions, Verdict};
use crate::spec::Diagnostics;
use crate::text::{counted, grouped};

#[derive(Args)]
pub(super) struct Replay {
    #[command(flatten)]
    input: Input,
    /// The log. With `-` it follows standard input, and reports each violation as it happens
    log: PathBuf,
    /// Let any event occur, and judge by requirements and monitors alone
    #[arg(long)]
    watch_only: bool,
    /// Pass over the events that the spec does not declare
    #[arg(long)]
    skip_undeclared: bool,
    /// List the traces by how badly a condition failed, and then by how near one came
    #[arg(long)]
    by_severity: bool,
    /// The log's format [default: by its ending, or else seq]
    #[arg(long, value_enum)]
    format: Option<LogFormat>,
}

impl Replay {
    pub fn report(&self) -> Result<Report, Diagnostics> {
        let options = ReplayOptions { watch_only: self.watch_only, skip_undeclared: self.skip_undeclared };
        let mut judge = Judge::new(&self.input.program()?, options)?;
        let program = judge.program.clone();
        let (mut traces, mut is_open) = (IndexMap::<String, Judgement>::new(), false);
        let take = |record: Record<'_>| {
            if let Entry::Comment(text) = record.entry {
                if program.known_event(text.trim_end_matches('"')).is_some() {
                    let _ = writeln!(
                        io::stderr(),
                        "warning: the line `{text}` names an event, but with no quote before it, it is a comment"
                    );
                }
                return Ok(());
            }
            let known =
                record.trace.map_or(traces.len().checked_sub(1).filter(|_| is_open), |id| traces.get_index_of(id));
            let had_failed = known.is_some_and(|at| traces[at].failure.is_some());
            let id = || record.trace.map_or((traces.len() + 1).to_string(), str::to_owned);
            let at = known.ok_or_else(id).unwrap_or_else(|id| traces.insert_full(id, judge.begin()).0);
            is_open = record.entry != Entry::End;
            match record.entry {
                Entry::Event { label, time } => judge
                    .take(&mut traces[at], label, time)
                    .map_err(|cause| format!("{cause} (--skip-undeclared passes over such events)"))?,
                Entry::Deadlock => judge.halt(&mut traces[at]),
                Entry::Cycle => traces[at].is_endless = true,
                Entry::Comment(_) | Entry::End => {}
            }
            if let Some((id, judgement)) =
                traces.get_index(at).filter(|(_, it)| !had_failed && it.failure.is_some() && self.follows())
            {
                self.announce(&headline(id, judgement));
            }
            Ok(())
        };
        self.format.or(LogFormat::of(&self.log)).unwrap_or(LogFormat::Seq).stream(&self.log, take)?;
        if traces.is_empty() {
            let _ = writeln!(io::stderr(), "warning: {} holds no trace, so nothing was judged", self.log.display());
        }
        if self.by_severity {
            traces.sort_by_cached_key(|_, it| (it.verdict(), std::cmp::Reverse(it.severity())));
        }
        let status =
            if traces.values().any(|it| it.verdict() == Verdict::False) { Status::Defect } else { Status::Done };
        let to_json = || json!({"traces": traces.iter().map(|(id, it)| to_json(&program, id, it)).collect::<Vec<_>>()});
        Ok(self.input.options.report(status, to_json, || to_text(&program, &traces, self.follows())))
    }

    fn follows(&self) -> bool {
        self.log.as_os_str() == "-"
    }

    /// Standard output has to stay one object under `--json`. If nobody listens, the exit code still tells.
    fn announce(&self, line: &str) {
        let _ =
            if self.input.options.json { writeln!(io::stderr(), "{line}") } else { writeln!(io::stdout(), "{line}") };
    }
}

fn headline(id: &str, judgement: &Judgement) -> String {
    let why = judgement
        .failure
        .as_ref()
        .map(|(at, it)| format!(" at event {}, {}: {}", grouped(at), it.kind_name(), it.reason));
    format!(
        "Trace {id}: {}{}.",
        judgement.verdict().name(),
        why.unwrap_or_else(|| format!(" after {}", counted(judgement.length, "event")))
    )
}

fn to_json(program: &Program, id: &str, judgement: &Judgement) -> Value {
    let name = |scenario: usize| &program.spec.scenarios[scenario].name;
    let (at, failure) = judgement.failure.as_ref().map(|(at, failure)| (at, failure)).unzip();
    let guarantees = judgement
        .guarantees(program)
        .map(|(it, verdict, at)| json!({"scenario": name(it), "verdict": verdict.name(), "at": at}));
    let margins = judgement.margins.values().map(|(it, at)| {
        json!({"scenario": name(it.scenario), "line": program.line(it.span), "failed": it.has_failed, "by": it.amount.to_string(), "at": at})
    });
    let [by_events, by_time] = judgement.longest_waits.map(|wait| {
        wait.map(|it| json!({"instance": program.instances[it.place.instance].name, "from": it.from, "events": it.events, "seconds": it.seconds}))
    });
    json!({
        "trace": id,
        "verdict": judgement.verdict().name(),
        "at": at,
        "kind": failure.map(|it| it.kind_name()),
        "scenario": failure.and_then(|it| it.scenario).map(name),
        "event": failure.and_then(|it| it.event).map(|it| program.event_name(it)),
        "reason": failure.map(|it| &it.reason),
        "skipped": judgement.skipped,
        "caveats": judgement.caveats().collect::<Vec<_>>(),
        "guarantees": guarantees.collect::<Vec<_>>(),
        "margins": margins.collect::<Vec<_>>(),
        "longest_wait": by_events,
        "longest_wait_in_time": by_time,
    })
}

fn to_text(program: &Program, traces: &IndexMap<String, Judgement>, is_announced: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for (id, judgement) in traces {
        lines.push(if is_announced {
            format!("Trace {id}: {}.", judgement.verdict().name())
        } else {
            headline(id, judgement)
        });
        for (scenario, verdict, at) in
            judgement.guarantees(program).filter(|(_, verdict, _)| *verdict != Verdict::TrueSoFar)
        {
            let at = at.map(|at| format!(" at event {}", grouped(at))).unwrap_or_default();
            lines.push(format!("  {}: {}{at}", program.spec.scenarios[scenario].name, verdict.name()));
        }
        let remarks = judgement.remarks(program).into_iter();
        lines.extend(
            remarks.map(|(text, at, span)| format!("  {text} (event {}, line {})", grouped(at), program.line(span))),
        );
        lines.extend(judgement.caveats().map(|caveat| format!("  {caveat}")));
    }
    let count = |verdict: Verdict| {
        format!("{} {}", grouped(traces.values().filter(|it| it.verdict() == verdict).count()), verdict.name())
    };
    let counts = Verdict::ALL.map(count);
    lines.push(format!("{}: {}.", counted(traces.len(), "trace"), counts.join(", ")));
    lines
}
