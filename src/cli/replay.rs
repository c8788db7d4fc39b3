//! `playout replay`

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::limits::BudgetFlags;
use super::log_flags::{LogFlags, tell};
use super::{Input, Report, Status, Task};
use crate::budget::{self, Checked};
use crate::engine::Program;
use crate::error::Error;
use crate::logs::{Entry, Judge, Judgement, Record, Remark, ReplayOptions, Verdict, namesake};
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
    /// The traces are over: a `must` that is open at the end is a failure
    #[arg(long)]
    complete: bool,
    /// List the traces by how badly a condition failed, and then by how near one came
    #[arg(long)]
    by_severity: bool,
    #[command(flatten)]
    reading: LogFlags,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl Task for Replay {
    fn budget(&self) -> &BudgetFlags {
        &self.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.input.options.json.then(|| json!({"traces": []}))
    }

    fn report(&self) -> Result<Report, Error> {
        let options = ReplayOptions {
            watch_only: self.watch_only,
            skip_undeclared: self.skip_undeclared,
            complete: self.complete,
        };
        let mut judge = Judge::new(&self.input.program()?, options)?;
        let program = judge.program.clone();
        let (mut traces, mut is_open) = (IndexMap::<String, Judgement>::new(), false);
        let has_failed = Arc::new(AtomicBool::new(false));
        let take = |record: Record<'_>| {
            if let Entry::Comment(text) = record.entry {
                let is_role = matches!(text, "Input" | "Output");
                if !is_role && program.known_event(text.trim_end_matches('"')).is_some() {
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
                Entry::Event { label, time } => judge.take(&mut traces[at], label, time).map_err(|cause| {
                    let advice = match namesake(&program, label) {
                        Some(_) => "in a table, --argument makes a column an argument",
                        None => "--skip-undeclared passes over such events",
                    };
                    format!("{cause} ({advice})")
                })?,
                Entry::Deadlock => judge.halt(&mut traces[at]),
                Entry::Cycle => traces[at].is_endless = true,
                Entry::Comment(_) | Entry::End => {}
            }
            if let Some((id, judgement)) =
                traces.get_index(at).filter(|(_, it)| !had_failed && it.failure.is_some() && self.follows())
            {
                has_failed.fetch_or(judgement.verdict() == Verdict::False, Ordering::Relaxed);
                self.announce(&headline(id, judgement));
            }
            Ok(())
        };
        if self.follows() {
            exit_when_output_closes(has_failed.clone());
        }
        budget::announce("Judging the log");
        let read = budget::with_share_of_time(0.6, || self.reading.options().stream(&self.log, take));
        let stop = read.as_ref().err().copied();
        if let Ok(remarks) = read {
            tell(&remarks?);
            tell(&Vec::from_iter(judge.warnings().into_iter().map(Remark::Warning)));
            for (id, judgement) in traces.iter_mut().checked() {
                let had_failed = judgement.failure.is_some();
                judge.conclude(judgement);
                if !had_failed && judgement.failure.is_some() && self.follows() {
                    self.announce(&headline(id, judgement));
                }
            }
        }
        let nothing_judged = Judgement::nothing_judged(traces.values()).filter(|_| stop.is_none());
        tell(nothing_judged.map(|cause| Remark::Warning(format!("{}: {cause}", self.log.display()))).as_slice());
        if self.by_severity {
            traces.sort_by_cached_key(|_, it| (it.verdict(), std::cmp::Reverse(it.severity())));
        }
        let status = Status::of(traces.values().any(|it| it.verdict() == Verdict::False), stop.is_none());
        let to_json = || {
            let traces: Vec<_> = traces.iter().checked().map(|(id, it)| to_json(&program, id, it)).collect();
            json!({"traces": traces, "complete": stop.is_none(), "nothing_judged": nothing_judged.is_some()})
        };
        let to_text = || {
            let rest = stop.map(|stop| format!("Incomplete: {stop}. The rest of the log was not judged."));
            to_text(&program, &traces, self.follows())
                .into_iter()
                .chain(rest)
                .chain(nothing_judged.map(|cause| format!("This is no pass: {cause}.")))
                .collect()
        };
        Ok(self.input.options.report(status, to_json, to_text))
    }
}

impl Replay {
    fn follows(&self) -> bool {
        self.log.as_os_str() == "-"
    }

    /// Standard output has to stay one object under `--json`. If nobody listens, there is no point in going on.
    fn announce(&self, line: &str) {
        let written =
            if self.input.options.json { writeln!(io::stderr(), "{line}") } else { writeln!(io::stdout(), "{line}") };
        if written.is_err() {
            budget::current().cancel();
        }
    }
}

/// The input may never end, or never give anything more to print, so a failed write would come too late or never.
fn exit_when_output_closes(has_failed: Arc<AtomicBool>) {
    #[cfg(unix)]
    std::thread::spawn(move || {
        use rustix::event::{PollFd, PollFlags, poll};
        let out = io::stdout();
        let mut watched = [PollFd::new(&out, PollFlags::HUP)];
        if poll(&mut watched, None).is_ok() && watched[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
            std::process::exit(Status::of(has_failed.load(Ordering::Relaxed), false) as i32);
        }
    });
    #[cfg(not(unix))]
    drop(has_failed);
}

fn headline(id: &str, judgement: &Judgement) -> String {
    let why = judgement
        .failure
        .as_ref()
        .map(|(at, it)| format!(" at event {}, {}: {}", grouped(at), it.kind.name(), it.reason));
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
        let source = &program.spec.source;
        json!({"scenario": name(it.scenario), "file": source.file_name(it.span), "line": source.shown_line(it.span), "failed": it.has_failed, "by": it.amount.to_string(), "at": at})
    });
    let [by_events, by_time] = judgement.longest_waits.map(|wait| {
        wait.map(|it| json!({"instance": program.instances[it.place.instance].name, "from": it.from, "events": it.events, "seconds": it.seconds}))
    });
    json!({
        "trace": id,
        "verdict": judgement.verdict().name(),
        "at": at,
        "kind": failure.map(|it| it.kind.name()),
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
    for (id, judgement) in traces.iter().checked() {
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
            remarks
                .map(|(text, at, span)| format!("  {text} (event {}, line {})", grouped(at), program.line_name(span))),
        );
        lines.extend(judgement.caveats().map(|caveat| format!("  {caveat}")));
    }
    let count = |verdict: Verdict| {
        format!("{} {}", grouped(traces.values().filter(|it| it.verdict() == verdict).count()), verdict.name())
    };
    let counts = Verdict::ALL.map(count);
    let skipped = Some(traces.values().map(|it| it.skipped).sum::<usize>()).filter(|&it| it > 0);
    let skipped = skipped.map(|it| format!(" {} skipped in all.", counted(it, "undeclared event"))).unwrap_or_default();
    lines.push(format!("{}: {}.{skipped}", counted(traces.len(), "trace"), counts.join(", ")));
    lines
}
