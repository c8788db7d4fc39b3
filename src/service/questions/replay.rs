//! Does a log keep to the spec?

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use checker::budget::{self, Checked};
use checker::engine::Program;
use checker::{Error, Outcome};
use language::text::grouped;
use serde::Serialize;
use traces::logs::{
    Entry, Judge, Judgement, LogOptions, Record, Remarks, ReplayOptions, Verdict, is_standard_input, nothing_judged,
};

use crate::settling::{Stream, matters};
use crate::verdicts::conclusion;
use crate::{Answer, Warning};

pub struct Question<'a> {
    pub program: Arc<Program>,
    /// With `-` it follows standard input.
    pub log: &'a Path,
    pub reading: LogOptions,
    pub options: ReplayOptions,
    pub is_by_severity: bool,
}

#[derive(Default, Serialize)]
pub struct Found {
    pub traces: Vec<Trace>,
    complete: bool,
    nothing_judged: bool,
}

#[derive(Serialize)]
pub struct Trace {
    pub trace: String,
    pub verdict: Verdict,
    pub at: Option<usize>,
    pub kind: Option<&'static str>,
    scenario: Option<Arc<str>>,
    event: Option<String>,
    pub reason: Option<String>,
    pub skipped: usize,
    pub caveats: Vec<String>,
    pub guarantees: Vec<Guarantee>,
    margins: Vec<Margin>,
    longest_wait: Option<Wait>,
    longest_wait_in_time: Option<Wait>,
    #[serde(skip)]
    pub length: usize,
    /// The margins and waits in sentences.
    #[serde(skip)]
    pub remarks: Vec<String>,
}

#[derive(Serialize)]
pub struct Guarantee {
    pub scenario: Arc<str>,
    pub verdict: Verdict,
    pub at: Option<usize>,
}

#[derive(Serialize)]
struct Margin {
    scenario: Arc<str>,
    file: String,
    line: usize,
    failed: bool,
    by: String,
    at: usize,
}

#[derive(Serialize)]
struct Wait {
    instance: String,
    from: usize,
    events: usize,
    seconds: Option<f64>,
}

impl Question<'_> {
    /// While it follows a log, each trace that fails is announced at once.
    pub fn answer(self, mut announce: impl FnMut(&Trace)) -> Result<Answer<Found>, Error> {
        let mut judge = Judge::new(&self.program, self.options)?;
        let (program, is_followed) = (judge.program.clone(), is_standard_input(self.log));
        let names = Vec::from_iter(program.spec.scenarios.iter().map(|it| Arc::from(&*it.name)));
        let shown = |id: &str, judgement: &Judgement| Trace::of(&program, &names, id, judgement);
        let (mut stream, mut doubts) = (Stream::default(), Vec::new());
        let take = |record: Record<'_>| {
            match record.entry {
                // It cannot be read a second time.
                Entry::Doubt(doubt) if is_followed && matters(doubt, &judge) => return Err(doubt.text.clone()),
                Entry::Doubt(doubt) if doubt.is_warning() || matters(doubt, &judge) => doubts.push(doubt.clone()),
                _ => {}
            }
            let failed = stream.take(&mut judge, record)?.filter(|_| is_followed);
            failed.and_then(|at| stream.traces.get_index(at)).into_iter().for_each(|(id, it)| announce(&shown(id, it)));
            Ok(())
        };
        budget::announce("Judging the log");
        let read = budget::with_share_of_time(0.6, || self.reading.stream(self.log, take));
        let (ids, mut traces): (Vec<String>, Vec<Judgement>) = stream.traces.into_iter().unzip();
        let complete = read.is_ok();
        let (remarks, (outcome, gaps)) = match read {
            Ok(remarks) => {
                let remarks = Remarks { doubts, ..remarks? };
                for (id, judgement) in ids.iter().zip(&mut traces).checked() {
                    let had_failed = judgement.failure.is_some();
                    judge.conclude(judgement);
                    remarks.unclear_times.iter().for_each(|_| judgement.forget_times());
                    if !had_failed && judgement.failure.is_some() && is_followed {
                        announce(&shown(id, judgement));
                    }
                }
                let conclusion = conclusion(&remarks, &judge, &traces)?;
                (remarks, conclusion)
            }
            Err(stop) => {
                let gap = format!("{stop}, so the rest of the log was not judged");
                let outcome = Outcome::of_judging(traces.iter().any(|it| it.verdict() == Verdict::False), Some(&gap));
                (Remarks::default(), (outcome, vec![gap.into()]))
            }
        };
        let nothing_judged = complete && nothing_judged(&traces).is_some();
        let mut traces = Vec::from_iter(ids.into_iter().zip(traces));
        if self.is_by_severity {
            traces.sort_by_cached_key(|(_, it)| (it.verdict(), Reverse(it.severity())));
        }
        let traces = traces.into_iter().checked().map(|(id, it)| shown(&id, &it)).collect();
        let warnings = [Warning::without_search(&program), gaps].concat();
        Ok(Answer::new(outcome, Found { traces, complete, nothing_judged }, warnings).about_log(&remarks))
    }
}

impl Trace {
    /// A log can have millions of traces, which share the `names` of the scenarios.
    fn of(program: &Program, names: &[Arc<str>], id: &str, judgement: &Judgement) -> Self {
        let (source, failure) = (&program.spec.source, judgement.failure.as_ref().map(|(_, it)| it));
        let guarantee = |(it, verdict, at): (usize, _, _)| Guarantee { scenario: names[it].clone(), verdict, at };
        let margins = judgement.margins.values().map(|(it, at)| Margin {
            scenario: names[it.scenario].clone(),
            file: source.file_name(it.span).clone(),
            line: source.shown_line(it.span),
            failed: it.has_failed,
            by: it.amount.to_string(),
            at: *at,
        });
        let [longest_wait, longest_wait_in_time] = judgement.longest_waits.map(|wait| {
            let (it, instance) = (wait?, program.instances[wait?.place.instance].name.clone());
            Some(Wait { instance, from: it.from, events: it.events, seconds: it.seconds })
        });
        let remark = |(text, at, span)| format!("{text} (event {}, line {})", grouped(at), program.line_name(span));
        Self {
            trace: id.to_owned(),
            verdict: judgement.verdict(),
            at: judgement.failure.as_ref().map(|(at, _)| *at),
            kind: failure.map(|it| it.kind.name()),
            scenario: failure.and_then(|it| it.scenario).map(|it| names[it].clone()),
            event: failure.and_then(|it| it.event).map(|it| program.event_name(it)),
            reason: failure.map(|it| it.reason.clone()),
            skipped: judgement.skipped,
            caveats: judgement.caveats().collect(),
            guarantees: judgement.guarantees(program).map(guarantee).collect(),
            margins: margins.collect(),
            longest_wait,
            longest_wait_in_time,
            length: judgement.length,
            remarks: judgement.remarks(program).into_iter().map(remark).collect(),
        }
    }
}
