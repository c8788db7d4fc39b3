//! `playout explain`, `playout repair` and `playout coverage`

use clap::Args;
use serde_json::{Value, json};

use super::groups::Groups;
use super::limits::{BudgetFlags, SearchOptions};
use super::{Input, Report, Status, Task};
use crate::error::Error;
use crate::explain::{self, Allowance, Defect, Explanation, Finding, Passage, Probe, Suspect};
use crate::explore::Exploration;
use crate::formats::{check_outputs, html, read_text, write_file};
use crate::spec::styled_like;
use crate::traces::Selector;
use std::path::PathBuf;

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
}

#[derive(Args)]
pub(super) struct Coverage {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    search: SearchOptions,
}

impl Inquiry {
    /// `list` is the field that a script looks for, which is empty if there is nothing to explain.
    fn report(
        &self,
        list: &str,
        work: impl FnOnce(&Defect, Allowance) -> Result<Report, Error>,
    ) -> Result<Report, Error> {
        let (program, selectors) = (self.input.program()?, self.groups.selectors());
        Selector::check(&selectors, &program)?;
        let exploration = self.search.explore(program)?;
        let budget = Allowance { states: self.budget };
        let report = Defect::of(&exploration, &selectors).map(|it| work(&it, budget));
        let text = || vec![format!("There is no such group of violations. {}", exploration.verdict())];
        let json = || json!({list: [], "groups": [], "complete": exploration.graph.cut.is_none()});
        report.unwrap_or_else(|| Ok(self.input.options.report(Status::Done, json, text)))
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
        self.inquiry.report("suspects", |defect, budget| {
            let explanation = defect.explain(budget);
if let Some(path) = &self.html {
    write_file(path, |out| html::write_report(out, &defect.exploration, Some((&defect.titles(), &explanation))))?;
}
let Explanation { suspects, repairs, isolation, passages } = explanation;
            let (exploration, spec) = (&defect.exploration, &defect.program().spec);
            let names = |scenarios: &[usize]| scenarios.iter().map(|&it| &spec.scenarios[it].name).collect::<Vec<_>>();
            let suspect = |it: &Suspect| {
                let signals = Suspect::SIGNALS.iter().zip(it.signals).map(|((name, _), signal)| (name.to_string(), json!(signal)));
                json!({"scenario": spec.scenarios[it.scenario].name, "score": it.score(), "line": spec.source.line(it.span),
                    "signals": serde_json::Map::from_iter(signals)})
            };
            let to_json = || {
                json!({
                    "suspects": suspects.ranking.iter().map(suspect).collect::<Vec<_>>(),
                    "groups": defect.titles(),
                    "complete": exploration.graph.cut.is_none() && repairs.is_complete && isolation.is_complete,
                    "diagnoses": suspects.diagnoses.iter().map(|it| names(it)).collect::<Vec<_>>(),
                    "ochiai": suspects.heat.iter().map(|(span, score)| json!({"line": spec.source.line(*span), "score": score})).collect::<Vec<_>>(),
                    "needed": names(&isolation.needed),
                    "findings": passages_json(exploration, &passages),
                })
            };
            let to_text = || [defect.titles(), passages_text(exploration, &passages)].concat();
            Ok(self.inquiry.input.options.report(Status::Done, to_json, to_text))
        })
    }
}

impl Task for Repair {
    fn budget(&self) -> &BudgetFlags {
        &self.inquiry.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.inquiry.input.options.json.then(|| json!({"repairs": [], "groups": []}))
    }

    fn report(&self) -> Result<Report, Error> {
        self.inquiry.report("repairs", |defect, budget| {
            let (repairs, spec) = (defect.repairs(&defect.suspects(), budget), &defect.program().spec);
            let original = read_text(&self.inquiry.input.spec).unwrap_or_default();
            let repair = |it: &explain::Repair| {
                json!({"description": it.labelled(), "spec": styled_like(&original, &it.text), "diff": it.diff(spec),
                    "weakens_requirement": it.weakens, "behaviour_kept": it.behaviour_kept, "other_defects": it.other_defects})
            };
            let to_json = || {
                json!({"repairs": repairs.found.iter().map(repair).collect::<Vec<_>>(), "groups": defect.titles(),
                    "complete": defect.exploration.graph.cut.is_none() && repairs.is_complete, "tried": repairs.tried})
            };
            let to_text = || {
                let told = (1..).zip(&repairs.found).map(|(rank, it)| format!("\n{rank}. {}\n{}\n{}", it.labelled(), it.figures(), it.diff(spec).trim_end()));
                defect.titles().into_iter().chain(told).chain([format!("\n{}", repairs.extent())]).collect()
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
        let probes = explain::probe_requirements(&exploration);
        let (program, unused) = (exploration.program(), explain::coverage(&exploration));
        let name = |&scenario: &usize| &program.spec.scenarios[scenario].name;
        let probe = |it: &Probe| {
            let can_fail = Some(it.witness.is_some()).filter(|&can_fail| can_fail || it.is_complete);
            let switched_off = it.witness.as_ref().map(|it| it.switched_off.iter().map(name).collect::<Vec<_>>());
            json!({"scenario": name(&it.scenario), "triggered": it.is_triggered, "can_fail": can_fail,
                "switched_off": switched_off, "test": it.witness.as_ref().map(|it| &it.test)})
        };
        let to_json = || {
            json!({"complete": exploration.graph.cut.is_none(), "requirements": probes.iter().map(probe).collect::<Vec<_>>(),
                "findings": passages_json(&exploration, &unused)})
        };
        let to_text = || {
            let told = probes.iter().flat_map(|it| {
                [it.describe(program)].into_iter().chain(it.witness.iter().map(|it| format!("{}\n", it.test)))
            });
            let all_used = unused.is_empty().then(|| "Every scenario, statement and event is used.".to_owned());
            told.chain(passages_text(&exploration, &unused)).chain(all_used).collect()
        };
        Ok(self.input.options.report(Status::Done, to_json, to_text))
    }
}

fn passages_json(exploration: &Exploration, passages: &[Passage]) -> Vec<Value> {
    let program = exploration.program();
    let passage = |passage: &Passage| {
        let finding = |it: &Finding| {
            json!({"text": it.text, "depth": it.depth, "step": it.step, "state": passage.state_at(&exploration.graph, it),
                "line": it.span.map(|span| program.line(span))})
        };
        json!({"title": passage.title, "run": passage.run.as_ref().map(|run| program.event_names(&run.events)),
            "findings": passage.findings.iter().map(finding).collect::<Vec<_>>()})
    };
    passages.iter().map(passage).collect()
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
