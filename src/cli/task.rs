//! From a subcommand's answer to what is printed, and to the exit code.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use service::budget::{self, Stop};
use service::exports::Output;
use service::exports::junit::{self, Case};
use service::text::grouped;
use service::{Answer, Error, Outcome};

use crate::limits::BudgetFlags;

/// A subcommand that asks one question, within a budget.
pub(crate) trait Task: Sync {
    type Found: Serialize + Default;

    /// Whether its report has the warnings, which otherwise go to standard error.
    const REPORTS_WARNINGS: bool = false;

    fn flags(&self) -> Flags<'_>;

    fn answer(&self) -> Result<Answer<Self::Found>, Error>;

    fn report(&self, answer: &Answer<Self::Found>) -> Vec<String>;

    /// Where to write the result for a CI server, and the files that it reads, the spec first.
    fn junit(&self) -> Option<(&PathBuf, Vec<PathBuf>)> {
        None
    }

    fn cases(&self, _answer: &Answer<Self::Found>) -> Vec<Case> {
        Vec::new()
    }

    /// Whether it has told of a defect before its answer, which then stands even if no answer comes.
    fn has_refuted(&self) -> bool {
        false
    }
}

/// What every subcommand takes.
pub(crate) struct Flags<'a> {
    pub budget: &'a BudgetFlags,
    pub json: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Status {
    Done = 0,
    Refuted = 1,
    BadInput = 2,
    Undecided = 3,
}

impl From<&Outcome> for Status {
    fn from(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Proved | Outcome::Reported => Self::Done,
            Outcome::Refuted => Self::Refuted,
            Outcome::Undecided(_) => Self::Undecided,
        }
    }
}

pub(crate) fn carry_out<T: Task>(task: &T) -> Status {
    if let Err(problem) =
        task.junit().map_or(Ok(()), |(path, inputs)| Output::check_all([(&Some(path.clone()), Output::XML)], inputs))
    {
        return report_error(&problem.into());
    }
    let tell_ci = |cases: &dyn Fn() -> Vec<Case>, outcome: &Outcome| {
        task.junit()
            .map_or(Ok(()), |(path, inputs)| junit::save(path, &inputs[0].display().to_string(), cases(), outcome))
    };
    let without_result = |error: Error| {
        // An earlier report must not pass for this one's.
        let _ = tell_ci(&Vec::new, &Outcome::Undecided(error.headline()));
        let (status, Error::Stopped(stop)) = (report_error(&error), error) else { return Status::BadInput };
        let answer = Answer::new(Outcome::of_judging(task.has_refuted(), Some(stop)), T::Found::default(), Vec::new());
        if let Some(mut json) = serde_json::to_value(&answer).ok().filter(|_| task.flags().json) {
            (json["complete"], json["stopped"]) = (false.into(), stop.to_string().into());
            let _ = print(&format!("{json:#}"));
        }
        if task.has_refuted() { Status::Refuted } else { status }
    };
    let abandon = |stop| std::process::exit(without_result(Error::Stopped(stop)) as i32);
    let work = || {
        let answer = task.answer()?;
        budget::exempt(|| {
            tell_ci(&|| task.cases(&answer), &answer.outcome)?;
            Ok((Status::from(&answer.outcome), texts(task, &answer)))
        })
    };
    let printed = task.flags().budget.supervise(work, abandon).and_then(|(status, [remarks, report])| {
        let _ = io::stderr().write_all(remarks.as_bytes());
        print(&report).map(|()| status)
    });
    printed.unwrap_or_else(without_result)
}

/// For standard error, and for standard output.
fn texts<T: Task>(task: &T, answer: &Answer<T::Found>) -> [String; 2] {
    let note = answer.note.iter().map(|note| format!("note: {note}\n"));
    let warnings = answer.warnings.iter().filter(|_| !T::REPORTS_WARNINGS).map(|warning| format!("{warning}\n"));
    let remarks = note.chain(warnings).collect();
    if task.flags().json {
        return [remarks, serde_json::to_string_pretty(answer).expect("an answer has only strings for keys")];
    }
    let mut lines = task.report(answer);
    // No report may end as if all were well, when it is not.
    if let Some(reason) = answer.outcome.reason().filter(|it| lines.last().is_none_or(|last| !last.contains(it))) {
        lines.push(format!("Undecided: {reason}."));
    }
    [remarks, lines.join("\n")]
}

pub(crate) fn report_error(error: &Error) -> Status {
    let (status, message) = match error {
        Error::Input(problems) => (Status::BadInput, problems.to_string()),
        Error::Stopped(stop) => {
            let limit = if *stop == Stop::Time { "time" } else { "memory" };
            (Status::Undecided, format!("Incomplete: {error}. Raise --max-{limit}, or ask for less."))
        }
        other => (Status::BadInput, format!("error: {other}")),
    };
    // If standard error is closed too, the exit code is all that is left to say it with.
    let _ = writeln!(io::stderr(), "{message}");
    status
}

pub(crate) fn print(text: &str) -> Result<(), Error> {
    let mut out = io::stdout().lock();
    match writeln!(out, "{text}").and_then(|()| out.flush()) {
        // A reader such as `head` has seen all that it wanted.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::input(format!("cannot write the report: {error}")))
        }
        _ => Ok(()),
    }
}

/// A line for each event of a run that has had so many `before`.
pub(crate) fn numbered(events: &[String], before: usize) -> impl Iterator<Item = String> {
    (before + 1..).zip(events).map(|(at, event)| format!("  {:>5}  {event}", grouped(at)))
}
