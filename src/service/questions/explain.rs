//! Why does the spec fail, and what would mend it?

use std::path::Path;
use std::sync::Arc;

use checker::budget::{self, Stop};
use checker::engine::Program;
use checker::explore::{Exploration, Limits};
use checker::{Error, Outcome};
use diagnosis::{Defect, Explanation, Feedback, Phases, RepairBudget};
use indexmap::IndexMap;
use language::text::counted;
use language::{SourceFile, Spec, read_text, styled_like};
use serde::Serialize;
use traces::judging::ReplayOptions;
use traces::logs::LogOptions;
use traces::sets::Selector;

use super::passages::{Passage, passages};
use crate::exports::{html, write_file};
use crate::{Answer, Method, Verdicts, Warning};

pub struct Question {
    pub program: Arc<Program>,
    pub limits: Limits,
    pub groups: Vec<Selector>,
    pub repair_budget: RepairBudget,
}

/// What the author says of the repairs, in the order in which it is applied.
#[derive(Clone, Default)]
pub struct Replies {
    /// The names of scenarios, constants, definitions or events.
    pub right: Vec<String>,
    /// Positions in the list, from 1.
    pub rejected: Vec<usize>,
    /// For each question in turn, whether its run should be possible.
    pub answers: Vec<bool>,
}

/// What both answers have.
#[derive(Default, Serialize)]
pub struct Subject {
    pub groups: Vec<String>,
    complete: bool,
    skipped: Vec<&'static str>,
    /// What a limit left out or, if no group was picked, what the search found.
    #[serde(skip)]
    pub remark: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Explained {
    #[serde(flatten)]
    pub subject: Subject,
    culprits: Vec<Suspect>,
    diagnoses: Vec<Vec<String>>,
    ochiai: Vec<Heat>,
    needed: Vec<String>,
    pub findings: Vec<Passage>,
}

#[derive(Serialize)]
struct Suspect {
    kind: &'static str,
    name: Option<String>,
    score: f64,
    file: String,
    line: usize,
    signals: IndexMap<&'static str, f64>,
}

#[derive(Serialize)]
struct Heat {
    file: String,
    line: usize,
    score: f64,
}

#[derive(Default, Serialize)]
pub struct Repaired {
    #[serde(flatten)]
    pub subject: Subject,
    pub repairs: Vec<Repair>,
    tried: usize,
    /// Those that the best repair has a change for.
    causes: Option<usize>,
    pub remarks: Vec<String>,
    /// A run that some of the repairs allow and others forbid.
    pub question: Option<Vec<String>>,
    /// For each answer, a `Test` that says the same.
    pub tests: Vec<String>,
    /// How far the search went.
    #[serde(skip)]
    pub extent: Option<String>,
}

#[derive(Serialize)]
pub struct Repair {
    kind: &'static str,
    pub description: String,
    pub diff: String,
    files: Vec<ChangedFile>,
    uncovered: Vec<String>,
    caused: Vec<String>,
    behaviour_kept: f64,
    other_defects: usize,
    partial: bool,
    #[serde(skip)]
    pub figures: String,
}

#[derive(Serialize)]
struct ChangedFile {
    file: String,
    text: String,
}

impl Question {
    /// Also writes it as a web page, if given a path.
    pub fn explanation(self, page: Option<&Path>) -> Result<Answer<Explained>, Error> {
        let (exploration, warnings) = self.search()?;
        let explain = || Explanation::of(&exploration, &self.groups, self.repair_budget);
        let explanation = budget::with_share_of_time(if page.is_some() { 0.6 } else { 1.0 }, explain)?;
        let summaries =
            page.map(|_| diagnosis::group_summaries(&exploration, explanation.as_ref(), self.repair_budget));
        budget::exempt(|| {
            if let Some((path, summaries)) = page.zip(summaries) {
                write_file(path, |out| html::write_report(out, &exploration, explanation.as_ref(), &summaries))?;
            }
            let Some(it) = &explanation else {
                let (outcome, subject) = Subject::none(&exploration);
                return Ok(Answer::new(outcome, Explained { subject, ..Explained::default() }, warnings));
            };
            let (program, source) = (&self.program, &self.program.spec.source);
            let (outcome, subject) = Subject::of(&exploration, it.titles.clone(), &it.phases, it.is_complete());
            let heat =
                |&(span, score)| Heat { file: source.file_name(span).clone(), line: source.shown_line(span), score };
            let found = Explained {
                subject,
                culprits: it.suspects.ranking.iter().map(|it| Suspect::of(&program.spec, it)).collect(),
                diagnoses: it.suspects.diagnoses.iter().map(|it| program.scenario_names(it)).collect(),
                ochiai: it.suspects.heat.iter().map(heat).collect(),
                needed: program.scenario_names(&it.isolation.needed),
                findings: passages(program, Some(&exploration.graph), &it.passages),
            };
            Ok(Answer::new(outcome, found, warnings))
        })
    }

    pub fn repairs(self, replies: &Replies) -> Result<Answer<Repaired>, Error> {
        let named = |name: &String| {
            let problem = || Error::input(format!("the spec has no scenario, constant, definition or event `{name}`"));
            diagnosis::Subject::named(&self.program.spec, name).ok_or_else(problem)
        };
        let mut feedback =
            Feedback { right: replies.right.iter().map(named).collect::<Result<_, _>>()?, ..Feedback::default() };
        let (exploration, warnings) = self.search()?;
        let picked = Selector::groups(&self.groups, &exploration);
        if picked.is_empty() {
            let (outcome, subject) = Subject::none(&exploration);
            return Ok(Answer::new(outcome, Repaired { subject, ..Repaired::default() }, warnings));
        }
        let (mut phases, mut titles) =
            (Phases::default(), Vec::from_iter(picked.iter().map(|it| it.key.title(&self.program))));
        let mut repairs = diagnosis::Repairs::untried(&exploration);
        if let Some(defect) = phases.run("the failing runs", 1.0, || Defect::of(&exploration, &self.groups)).flatten() {
            let suspects =
                phases.run("the suspects, which guide the search", 0.4, || defect.suspects()).unwrap_or_default();
            let suspects = suspects.clearing(&feedback.right);
            repairs =
                phases.run("the repairs", 1.0, || defect.repairs(&suspects, self.repair_budget)).unwrap_or(repairs);
            titles = defect.titles();
        }
        budget::exempt(|| {
            for &rank in &replies.rejected {
                let repair = repairs.found.get(rank.wrapping_sub(1));
                let repair = repair.ok_or_else(|| Error::input(format!("there is no repair {rank} to reject")))?;
                feedback.rejected.push(repair.description.clone());
            }
            for (number, &is_possible) in (1..).zip(&replies.answers) {
                let run = repairs.agreeing_with(&feedback).question();
                let run = run.ok_or_else(|| Error::input(format!("there is no question for answer {number}")))?;
                feedback.answers.push((run, is_possible));
            }
            let (program, repairs) = (&self.program, repairs.agreeing_with(&feedback));
            let (outcome, subject) = Subject::of(&exploration, titles, &phases, repairs.is_complete);
            let found = Repaired {
                subject,
                repairs: repairs.found.iter().map(|it| Repair::of(&program.spec, it)).collect(),
                tried: repairs.tried,
                causes: repairs.found.first().map(|it| it.subjects().count()),
                remarks: repairs.remarks().collect(),
                question: repairs.question().map(|it| program.event_names(&it)),
                tests: feedback.tests(program).collect(),
                extent: Some(repairs.extent()),
            };
            Ok(Answer::new(outcome, found, warnings))
        })
    }

    /// The causes of the first failure in each of a log's groups.
    pub fn of_log(self, path: &Path, reading: LogOptions, options: ReplayOptions) -> Result<Answer<Explained>, Error> {
        let log = reading.for_spec(&self.program.spec).read(path)?;
        let (verdicts, mut found) = (Verdicts::of(&log, &self.program, options)?, Explained::default());
        for (name, members) in &verdicts.groups {
            let (trace, number) = (members[0].0 as usize, members[0].1 as usize);
            let Some((at, failure)) = verdicts.traces[trace].nth_failure(number) else { continue };
            let (place, reason) = (verdicts.traces[trace].place(*at), verdicts.traces[trace].reason(failure));
            let first = diagnosis::Finding::new(format!("Trace {}, {place}: {reason}.", log.name(trace)));
            let title = format!("{name}, {} in the log", counted(members.len(), "time"));
            let mut all = vec![diagnosis::Passage::new(title, None, [first])];
            all.extend(verdicts.causes(&log, (trace, number))?.1.into_iter().filter(|it| !it.findings.is_empty()));
            found.findings.extend(passages(&verdicts.program, None, &all));
            found.subject.groups.push(name.to_string());
        }
        let gap = verdicts.outcome.reason().map(str::to_owned);
        found.subject.complete = gap.is_none();
        found.subject.remark = verdicts.groups.is_empty().then(|| "No violation was found in the log.".to_owned());
        Ok(Answer::new(Outcome::of_reporting(gap), found, verdicts.warnings).about_log(&log.remarks))
    }

    fn search(&self) -> Result<(Arc<Exploration>, Vec<Warning>), Error> {
        Selector::check(&self.groups, &self.program)?;
        let checked = crate::check(self.program.clone(), &self.limits, &Method::default())?;
        let warnings = Warning::after_search(&checked.exploration);
        Ok((checked.into_evidence(), warnings))
    }
}

impl Subject {
    fn of(exploration: &Exploration, groups: Vec<String>, phases: &Phases, is_complete: bool) -> (Outcome, Self) {
        let gap = exploration.graph.cut.map(|it| it.to_string()).or(phases.stop.as_ref().map(Stop::to_string));
        let subject = Self {
            groups,
            complete: is_complete && gap.is_none(),
            skipped: phases.skipped.clone(),
            remark: phases.caveat(),
        };
        (Outcome::of_reporting(gap), subject)
    }

    /// To have nothing to explain reads as a pass, so it has to be one.
    fn none(exploration: &Exploration) -> (Outcome, Self) {
        let complete = exploration.is_complete();
        let none = if complete { "There is no such group of violations." } else { "No such group has been found." };
        let cut = exploration.graph.cut.filter(|_| !complete).map(|it| it.to_string());
        let outcome = Outcome::of_reporting(cut.or(exploration.outcome().reason().map(str::to_owned)));
        (outcome, Self { complete, remark: Some(format!("{none} {}", exploration.verdict())), ..Self::default() })
    }
}

impl Suspect {
    fn of(spec: &Spec, it: &diagnosis::Suspect) -> Self {
        Self {
            kind: it.subject.sort(),
            name: it.subject.name(spec).map(str::to_owned),
            score: it.score(),
            file: spec.source.file_name(it.span).clone(),
            line: spec.source.shown_line(it.span),
            signals: diagnosis::Suspect::SIGNALS.iter().map(|(name, _)| *name).zip(it.signals).collect(),
        }
    }
}

impl Repair {
    fn of(spec: &Spec, it: &diagnosis::Repair) -> Self {
        let as_saved = |name: &str, text: &str| styled_like(&read_text(Path::new(name)).unwrap_or_default(), text);
        let file =
            |[_, new]: [&SourceFile; 2]| ChangedFile { file: new.name.clone(), text: as_saved(&new.name, &new.text) };
        Self {
            kind: it.kind.name(),
            description: it.labelled(),
            diff: it.diff(spec),
            files: it.files(spec).map(file).collect(),
            uncovered: it.uncovered.clone(),
            caused: it.caused.clone(),
            behaviour_kept: it.behaviour_kept,
            other_defects: it.other_defects,
            partial: it.is_partial,
            figures: it.figures(),
        }
    }
}
