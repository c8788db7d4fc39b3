//! All the analyses of one defect, as one text.

use std::sync::Arc;

use checker::engine::Program;
use checker::explore::{Exploration, GroupKey};
use language::text::listed;
use traces::sets::{Selector, Trace, align};

use super::phases::Phases;
use crate::causes::slice::Slice;
use crate::defect::{Defect, Passability, picked};
use crate::finding::{Finding, Passage};
use crate::repairs::{RepairBudget, Repairs};
use crate::subject::Subject;
use crate::suspects::isolate::Isolation;
use crate::suspects::{Suspect, Suspects};

/// Of each passage.
const EARLY_CAUSES: usize = 5;

pub struct Explanation {
    pub titles: Vec<String>,
    pub suspects: Suspects,
    pub repairs: Repairs,
    pub isolation: Isolation,
    pub passages: Vec<Passage>,
    pub phases: Phases,
}

impl Explanation {
    /// Nothing, if the selectors pick no group. The cheap analyses come first, so that a budget leaves the most.
    pub fn of(exploration: &Arc<Exploration>, selectors: &[Selector], repair_budget: RepairBudget) -> Option<Self> {
        let (program, groups) = (exploration.program(), picked(exploration, selectors));
        let (run, keys) =
            (Trace::example_of(groups.first()?), Vec::<GroupKey>::from_iter(groups.iter().map(|it| it.key)));
        let mut phases = Phases::default();
        let passages = phases.run("the causes", 0.5, || Slice::account(program, &run, &keys).1).unwrap_or_default();
        announce_causes(&passages);
        let defect = phases.run("all that compares runs or tries changes", 0.7, || Defect::of(exploration, selectors));
        let mut explanation = Self {
            titles: keys.iter().map(|key| key.title(program)).collect(),
            suspects: Suspects::default(),
            repairs: Repairs::untried(exploration),
            isolation: Isolation::untried(program),
            passages,
            phases,
        };
        if let Some(defect) = defect.flatten() {
            explanation.deepen(&defect, repair_budget);
        }
        explanation.passages.retain(|passage| !passage.findings.is_empty());
        Some(explanation)
    }

    /// Absent if the budget ran out before it.
    pub fn summary(&self) -> Option<&Passage> {
        self.passages.first().filter(|it| it.title == super::summary::TITLE)
    }

    pub fn is_complete(&self) -> bool {
        self.phases.stop.is_none() && self.repairs.is_complete && self.isolation.is_complete
    }

    fn deepen(&mut self, defect: &Defect, repair_budget: RepairBudget) {
        let (program, run, phases) = (defect.program(), &defect.examples[0], &mut self.phases);
        let suspects = phases.run("the suspects", 0.4, || defect.suspects()).unwrap_or_default();
        let mut details = phases.run("the turning points", 0.2, || defect.turning_points(run)).unwrap_or_default();
        details.extend(phases.run("the shared causes", 0.2, || defect.shared_causes()).into_iter().flatten());
        details.push(suspects.diagnosed(program));
        if let Some(repairs) = phases.run("the repairs", 0.6, || defect.repairs(&suspects, repair_budget)) {
            self.repairs = repairs;
        }
        if let Some(isolation) = phases.run("the scenarios that it needs", 0.4, || defect.isolate()) {
            let toggles = isolation.toggles.iter().map(|it| Finding::new(it.describe(program)));
            let needed = Finding::new(isolation.describe(program));
            details.push(Passage::new("Isolated", None, [needed].into_iter().chain(toggles)));
            self.isolation = isolation;
        }
        details.extend(phases.run("the nearest passing run", 0.5, || nearest_passing(defect, run)));
        details.extend(phases.run("the patterns", 0.5, || defect.patterns()).into_iter().flatten());
        self.suspects = suspects.with_repairs(defect, &self.repairs);

        let suspect = |it: &Suspect| {
            let parts = Suspect::SIGNALS.iter().zip(it.parts()).map(|((name, _), part)| format!("{name} {part:.2}"));
            let name = it.subject.title(&program.spec);
            let finding = Finding::new(format!("{:.2}  {name}: {}", it.score(), listed(parts, "and")));
            if matches!(it.subject, Subject::Missing(_)) { finding } else { finding.at(it.span) }
        };
        let ranking = self.suspects.ranking.iter().map(suspect).chain([Finding::new(defect.basis())]);
        let best = self.repairs.found.iter().take(3).map(|it| Finding::new(it.labelled()));
        let best = best.chain(self.repairs.remarks().chain([self.repairs.extent()]).map(Finding::new));
        self.passages
            .splice(..0, [Passage::new("Suspects", None, ranking), Passage::new("The best repairs", None, best)]);
        self.passages.extend(details);
        let summary = self.phases.run("the summary", 1.0, || defect.summary(run, &self.suspects, Some(&self.repairs)));
        self.passages.splice(..0, summary);
    }
}

/// They are ready long before the repairs.
fn announce_causes(passages: &[Passage]) {
    let whole = checker::budget::current();
    for passage in passages {
        for with_reasons in passage.findings.chunk_by(|_, next| next.depth > 0).take(EARLY_CAUSES) {
            let texts = Vec::from_iter(with_reasons.iter().take(3).map(|it| it.text.trim_end_matches('.')));
            whole.progress().note_finding(|| format!("{}: {}", passage.title.to_lowercase(), texts.join("; ")));
        }
    }
}

fn nearest_passing(defect: &Defect, run: &Trace) -> Passage {
    match defect.nearest_passing(run) {
        Some(passing) => differences(defect.program(), run, &passing),
        None => {
            let missed = (defect.passability(0) != Passability::Fails)
                .then(|| Finding::new("None was found in the part searched."));
            Passage::new("The nearest passing run", None, missed)
        }
    }
}

fn differences(program: &Program, failing: &Trace, passing: &Trace) -> Passage {
    let row = |row: [_; 2]| match row.map(|event: Option<_>| event.map(|it| program.event_name(it))) {
        [Some(both), Some(_)] => format!("  {both}"),
        [Some(failing), None] => format!("- {failing}"),
        [_, passing] => format!("+ {}", passing.unwrap_or_default()),
    };
    let rows = align(&failing.events, &passing.events).into_iter().map(row).map(Finding::new);
    Passage::new("The nearest passing run (+) beside the failing one (-)", Some(passing), rows)
}
