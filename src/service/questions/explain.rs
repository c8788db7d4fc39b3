//! Why does the spec fail, and what would mend it?

use std::path::Path;
use std::sync::Arc;

use checker::budget::{self, Stop};
use checker::engine::Program;
use checker::explore::{Exploration, Limits};
use checker::{Error, Outcome};
use diagnosis::{Allowance, Defect, Explanation, Phases};
use indexmap::IndexMap;
use language::{SourceFile, Spec, read_text, styled_like};
use serde::Serialize;
use traces::sets::Selector;

use super::passages::{Passage, passages};
use crate::exports::{html, write_file};
use crate::{Answer, Method, Warning};

pub struct Question {
    pub program: Arc<Program>,
    pub limits: Limits,
    pub groups: Vec<Selector>,
    pub allowance: Allowance,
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
    behaviour_kept: f64,
    other_defects: usize,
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
        let explain = || Explanation::of(&exploration, &self.groups, self.allowance);
        let explanation = budget::with_share_of_time(if page.is_some() { 0.6 } else { 1.0 }, explain)?;
        let summaries = page.map(|_| diagnosis::group_summaries(&exploration, explanation.as_ref(), self.allowance));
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
                findings: passages(&exploration, &it.passages),
            };
            Ok(Answer::new(outcome, found, warnings))
        })
    }

    pub fn repairs(self) -> Result<Answer<Repaired>, Error> {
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
            repairs = phases.run("the repairs", 1.0, || defect.repairs(&suspects, self.allowance)).unwrap_or(repairs);
            titles = defect.titles();
        }
        budget::exempt(|| {
            let (outcome, subject) = Subject::of(&exploration, titles, &phases, repairs.is_complete);
            let all = repairs.found.iter().map(|it| Repair::of(&self.program.spec, it)).collect();
            let found = Repaired { subject, repairs: all, tried: repairs.tried, extent: Some(repairs.extent()) };
            Ok(Answer::new(outcome, found, warnings))
        })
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
            behaviour_kept: it.behaviour_kept,
            other_defects: it.other_defects,
            figures: it.figures(),
        }
    }
}
