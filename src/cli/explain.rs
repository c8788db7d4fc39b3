//! `playout explain`, `playout repair` and `playout coverage`

use std::path::Path;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};

use super::groups::Groups;
use super::limits::{BudgetFlags, SearchOptions};
use super::{Input, Report, Status, Task};
use crate::budget;
use crate::error::Error;
use crate::explain::{self, Allowance, Breakdown, Defect, Explanation, Finding, Passage, Phases, Probe, Suspect};
use crate::explore::Exploration;
use crate::formats::{check_outputs, html, read_text, write_file};
use crate::spec::SourceFile;
use crate::spec::styled_like;
use crate::traces::Selector;

#[derive(Args)]
struct Inquiry {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    groups: Groups,
    /// Explore at most about this many states in all, to check repairs
    #[arg(long, value_name = "STATES", default_value_t = Allowance::default().states)]
    budget: usize,
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(Args)]
pub(super) struct Explain {
    #[command(flatten)]
    inquiry: Inquiry,
    /// Also write the findings as a web page
    #[arg(long, value_name = "FILE.html")]
    html: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Repair {
    #[command(flatten)]
    inquiry: Inquiry,
    /// Stop soon after the first repair, which may not be the best
    #[arg(long)]
    first: bool,
}

#[derive(Args)]
pub(super) struct Coverage {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    search: SearchOptions,
}

impl Inquiry {
    fn explore(&self) -> Result<(Arc<Exploration>, Vec<Selector>), Error> {
        let (program, selectors) = (self.input.program()?, self.groups.selectors());
        Selector::check(&selectors, &program)?;
        Ok((self.search.explore(program)?, selectors))
    }

    fn allowance(&self) -> Allowance {
        Allowance::of(self.budget)
    }

    /// `list` is the field that a script looks for.
    fn nothing_to_explain(&self, list: &str, exploration: &Exploration) -> Report {
        let is_complete = exploration.graph.cut.is_none();
        let none = if is_complete { "There is no such group of violations." } else { "No such group has been found." };
        let text = || vec![format!("{none} {}", exploration.verdict())];
        self.input.options.report(Status::Done, || json!({list: [], "groups": [], "complete": is_complete}), text)
    }
}

impl Task for Explain {
    fn budget(&self) -> &BudgetFlags {
        &self.inquiry.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.inquiry.input.options.json.then(|| json!({"suspects": [], "groups": []}))
    }

    fn report(&self) -> Result<Report, Error> {
        check_outputs(&self.html, [&self.inquiry.input.spec])?;
        let (exploration, selectors) = self.inquiry.explore()?;
        let allowance = self.inquiry.allowance();
        let explain = || Explanation::of(&exploration, &selectors, allowance);
        let (explanation, summaries) = match self.html {
            None => (explain(), Vec::new()),
            Some(_) => {
                let explanation = budget::with_share_of_time(0.6, explain).map_err(Error::Stopped)?;
                let summaries = explain::group_summaries(&exploration, explanation.as_ref(), allowance);
                (explanation, summaries)
            }
        };
        budget::exempt(|| {
            if let Some(path) = &self.html {
                write_file(path, |out| html::write_report(out, &exploration, explanation.as_ref(), &summaries))?;
            }
            let Some(explanation) = &explanation else {
                return Ok(self.inquiry.nothing_to_explain("suspects", &exploration));
            };
            let (to_json, to_text) =
                (|| explanation_json(&exploration, explanation), || explanation_text(&exploration, explanation));
            Ok(self.inquiry.input.options.report(Status::Done, to_json, to_text))
        })
    }
}

fn explanation_json(exploration: &Exploration, explanation: &Explanation) -> Value {
    let (spec, suspects) = (&exploration.program().spec, &explanation.suspects);
    let names = |scenarios: &[usize]| scenarios.iter().map(|&it| &spec.scenarios[it].name).collect::<Vec<_>>();
    let suspect = |it: &Suspect| {
        let signals =
            Suspect::SIGNALS.iter().zip(it.signals).map(|((name, _), signal)| (name.to_string(), json!(signal)));
        json!({"kind": it.subject.sort(), "name": it.subject.name(spec), "scenario": it.subject.scenario().and(it.subject.name(spec)), "score": it.score(), "file": spec.source.file_name(it.span), "line": spec.source.shown_line(it.span),
            "signals": serde_json::Map::from_iter(signals)})
    };
    let heat = suspects.heat.iter().map(|(span, score)| json!({"file": spec.source.file_name(*span), "line": spec.source.shown_line(*span), "score": score}));
    json!({
        "suspects": suspects.ranking.iter().filter(|it| it.subject.scenario().is_some()).map(suspect).collect::<Vec<_>>(),
        "culprits": suspects.ranking.iter().map(suspect).collect::<Vec<_>>(),
        "groups": explanation.titles,
        "complete": explanation.is_complete(),
        "skipped": explanation.phases.skipped,
        "diagnoses": suspects.diagnoses.iter().map(|it| names(it)).collect::<Vec<_>>(),
        "ochiai": heat.collect::<Vec<_>>(),
        "needed": names(&explanation.isolation.needed),
        "findings": passages_json(exploration, &explanation.passages),
    })
}

fn explanation_text(exploration: &Exploration, explanation: &Explanation) -> Vec<String> {
    let mut lines = explanation.titles.clone();
    lines.extend(explanation.phases.caveat());
    lines.extend(passages_text(exploration, &explanation.passages));
    lines
}

impl Task for Repair {
    fn budget(&self) -> &BudgetFlags {
        &self.inquiry.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.inquiry.input.options.json.then(|| json!({"repairs": [], "groups": []}))
    }

    fn report(&self) -> Result<Report, Error> {
        let (exploration, selectors) = self.inquiry.explore()?;
        let Some(defect) = Defect::of(&exploration, &selectors) else {
            return Ok(self.inquiry.nothing_to_explain("repairs", &exploration));
        };
        let mut phases = Phases::default();
        let suspects =
            phases.run("the suspects, which guide the search", 0.4, || defect.suspects()).unwrap_or_default();
        let allowance = Allowance { stops_at_first: self.first, ..self.inquiry.allowance() };
        let (repairs, spec) = (defect.repairs(&suspects, allowance), &defect.program().spec);
        budget::exempt(|| {
            let original = read_text(&self.inquiry.input.spec).unwrap_or_default();
            let repair = |it: &explain::Repair| {
                let file = |[_, new]: [&SourceFile; 2]| {
                    let original = read_text(Path::new(&new.name)).unwrap_or_default();
                    json!({"file": new.name, "text": styled_like(&original, &new.text)})
                };
                json!({"files": it.files(spec).map(file).collect::<Vec<_>>(),
                    "description": it.labelled(), "spec": styled_like(&original, &it.text), "diff": it.diff(spec),
                    "weakens_requirement": it.weakens(),
                    "kind": it.kind.name(), "uncovered": it.uncovered, "behaviour_kept": it.behaviour_kept, "other_defects": it.other_defects})
            };
            let to_json = || {
                json!({"repairs": repairs.found.iter().map(repair).collect::<Vec<_>>(), "groups": defect.titles(),
                    "complete": repairs.is_complete && phases.skipped.is_empty(), "skipped": phases.skipped, "tried": repairs.tried})
            };
            let to_text = || {
                let told = (1..).zip(&repairs.found).map(|(rank, it)| {
                    format!("\n{rank}. {}\n{}\n{}", it.labelled(), it.figures(), it.diff(spec).trim_end())
                });
                defect
                    .titles()
                    .into_iter()
                    .chain(told)
                    .chain([format!("\n{}", repairs.extent())])
                    .chain(phases.caveat())
                    .collect()
            };
            Ok(self.inquiry.input.options.report(Status::Done, to_json, to_text))
        })
    }
}

impl Task for Coverage {
    fn budget(&self) -> &BudgetFlags {
        &self.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.input.options.json.then(|| json!({"requirements": [], "findings": []}))
    }

    fn report(&self) -> Result<Report, Error> {
        let exploration = self.search.explore(self.input.program()?)?;
        let (program, unused) = (exploration.program(), explain::coverage(&exploration));
        let (probes, mut phases) = (explain::probe_requirements(&exploration), Phases::default());
        if let Some(stop) =
            budget::stopped().filter(|_| probes.iter().any(|it| it.witness.is_none() && !it.is_complete))
        {
            phases.skip("some of the tries to violate a requirement", stop);
        }
        let cut = exploration.graph.cut;
        let name = |&scenario: &usize| &program.spec.scenarios[scenario].name;
        let probe = |it: &Probe| {
            let can_fail = Some(it.witness.is_some()).filter(|&can_fail| can_fail || it.is_complete);
            let switched_off = it.witness.as_ref().map(|it| it.switched_off.iter().map(name).collect::<Vec<_>>());
            let is_triggered = Some(it.is_triggered).filter(|&is_triggered| is_triggered || cut.is_none());
            json!({"scenario": name(&it.scenario), "triggered": is_triggered, "can_fail": can_fail,
                "switched_off": switched_off, "test": it.witness.as_ref().map(|it| &it.test)})
        };
        let to_json = || {
            json!({"complete": cut.is_none() && phases.skipped.is_empty(), "skipped": phases.skipped,
                "requirements": probes.iter().map(probe).collect::<Vec<_>>(),
                "findings": passages_json(&exploration, &unused)})
        };
        let to_text = || {
            let told = probes.iter().flat_map(|it| {
                [it.describe(program)].into_iter().chain(it.witness.iter().map(|it| format!("{}\n", it.test)))
            });
            let all_used = unused.is_empty().then(|| "Every scenario, statement and event is used.".to_owned());
            let caveats =
                cut.map(|cut| format!("The search was incomplete: {cut}.")).into_iter().chain(phases.caveat());
            told.chain(passages_text(&exploration, &unused)).chain(all_used).chain(caveats).collect()
        };
        Ok(self.input.options.report(Status::Done, to_json, to_text))
    }
}

fn passages_json(exploration: &Exploration, passages: &[Passage]) -> Vec<Value> {
    let program = exploration.program();
    let passage = |passage: &Passage| {
        let states = passage.states(&exploration.graph);
        let finding = |it: &Finding| {
            json!({"text": it.text, "depth": it.depth, "step": it.step, "state": it.step.and_then(|step| states.get(step)),
                "file": it.span.map(|span| program.spec.source.file_name(span)),
                "line": it.span.map(|span| program.spec.source.shown_line(span)),
                "condition": it.breakdown.as_deref().map(breakdown_json)})
        };
        json!({"title": passage.title, "run": passage.run.as_ref().map(|run| program.event_names(&run.events)),
            "findings": passage.findings.iter().map(finding).collect::<Vec<_>>()})
    };
    passages.iter().map(passage).collect()
}

fn breakdown_json(it: &Breakdown) -> Value {
    json!({"text": it.text, "value": it.value, "decisive": it.is_decisive, "parts": it.parts.iter().map(breakdown_json).collect::<Vec<_>>()})
}

fn passages_text(exploration: &Exploration, passages: &[Passage]) -> Vec<String> {
    let line = |it: &Finding| format!("{}{}{}", "  ".repeat(1 + it.depth), it.text, it.places(exploration.program()));
    let lines = |it: &Passage| -> Vec<String> {
        (!it.title.is_empty())
            .then(|| format!("\n{}:", it.title))
            .into_iter()
            .chain(it.findings.iter().map(line))
            .collect()
    };
    passages.iter().flat_map(lines).collect()
}
