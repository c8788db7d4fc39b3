//! How often are faults found and mended that were put into sound specs?

use std::path::{Path, PathBuf};
use std::sync::Arc;

use checker::engine::{Config, Program};
use checker::explore::Limits;
use checker::{Error, Outcome, budget};
use diagnosis::injection::{Faults, Trial, inject, try_written};
use diagnosis::{RepairBudget, Repairs};
use indexmap::IndexMap;
use language::{Spec, read_text};
use serde::{Deserialize, Serialize};

use super::SHARE_OF_A_GRAPH;
use crate::Answer;

pub struct Question {
    pub programs: Vec<Arc<Program>>,
    /// JSON files, each a list of faults that somebody has written down.
    pub lists: Vec<PathBuf>,
    pub limits: Limits,
    pub faults: Faults,
    pub repair_budget: RepairBudget,
    /// For each spec.
    pub count: usize,
    pub seed: u64,
}

#[derive(Default, Serialize)]
pub struct Found {
    pub rates: IndexMap<&'static str, f64>,
    /// In an ablation: for each condition and each part of the score, `right` and `right_in_three` without it.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub without: IndexMap<&'static str, [f64; 2]>,
    pub defects: Vec<Injected>,
}

#[derive(Deserialize)]
struct Written {
    /// A sound spec, from the folder of the list.
    spec: PathBuf,
    kind: String,
    culprit: String,
    #[serde(default)]
    story: String,
    #[serde(flatten)]
    edit: Option<Replacement>,
    #[serde(default)]
    edits: Vec<Replacement>,
}

#[derive(Deserialize)]
struct Replacement {
    old: String,
    new: String,
}

#[derive(Serialize)]
pub struct Injected {
    spec: String,
    #[serde(flatten)]
    trial: Trial,
    /// The scenarios that a random ranking has to choose from.
    #[serde(skip)]
    choices: usize,
}

impl Question {
    pub fn answer(self) -> Result<Answer<Found>, Error> {
        let mut defects = Vec::new();
        for program in &self.programs {
            if program.spec.is_program() {
                return Err(Error::input("faults can be put only into a spec, and not into a JavaScript program"));
            }
            let (sound, spec) =
                (crate::explore(program.clone(), &self.limits, SHARE_OF_A_GRAPH)?, &program.spec.source.name);
            let choices = scenarios_on(program);
            let trials = inject(&sound, (self.faults, self.repair_budget), self.count, self.seed);
            let trials = trials.map_err(|problem| Error::input(format!("{spec}: {}", problem.headline())))?;
            defects.extend(trials.into_iter().map(|trial| Injected { spec: spec.clone(), trial, choices }));
        }
        for list in &self.lists {
            let placed = |cause: String| Error::input(format!("{}: {cause}", list.display()));
            let all: Vec<Written> = serde_json::from_str(&read_text(list)?).map_err(|it| placed(it.to_string()))?;
            for (number, fault) in (1..).zip(all) {
                defects.push(self.written(list, fault).map_err(|it| placed(format!("fault {number}: {it}")))?);
            }
        }
        let mean =
            |value: &dyn Fn(&Injected) -> f64| defects.iter().map(value).sum::<f64>() / defects.len().max(1) as f64;
        let within = |top: usize| mean(&|it| it.trial.rank.is_some_and(|rank| rank <= top).into());
        let by_chance = |top: usize| mean(&|it| top.min(it.choices) as f64 / it.choices as f64);
        let rates = [
            ("first", within(1)),
            ("first_at_random", by_chance(1)),
            ("top_three", within(3)),
            ("top_three_at_random", by_chance(3)),
            ("sound", mean(&|it| it.trial.is_sound.into())),
            ("exact", mean(&|it| it.trial.is_exact.into())),
            ("right", mean(&|it| (it.trial.right_repair == Some(1)).into())),
            ("right_in_three", mean(&|it| it.trial.right_repair.is_some().into())),
            ("right_after_questions", mean(&|it| it.trial.questions.is_some().into())),
            ("complete", mean(&|it| it.trial.is_complete.into())),
        ];
        let without =
            |name| [1, usize::MAX].map(|top| mean(&|it| it.trial.without[name].is_some_and(|it| it <= top).into()));
        let without =
            Repairs::principles().filter(|_| self.repair_budget.is_ablation).map(|it| (it, without(it))).collect();
        Ok(Answer::new(
            Outcome::of_reporting(budget::stopped()),
            Found { rates: rates.into(), without, defects },
            Vec::new(),
        ))
    }

    fn written(&self, list: &Path, fault: Written) -> Result<Injected, Error> {
        let spec = Arc::new(Spec::read(list.with_file_name(&fault.spec))?);
        let mut text = spec.file_text().to_owned();
        for Replacement { old, new } in fault.edit.iter().chain(&fault.edits) {
            if text.matches(old).count() != 1 {
                return Err(Error::input(format!("{old:?} does not stand just once in {}", spec.source.name)));
            }
            text = text.replace(old, new);
        }
        let (faulty, program) = (Arc::new(spec.revised(&text, &[])?), crate::compile(spec.clone(), &Config::new())?);
        let sound = crate::explore(program.clone(), &self.limits, SHARE_OF_A_GRAPH)?;
        let trial = try_written(&sound, faulty, [fault.kind, fault.culprit, fault.story], self.repair_budget)?;
        Ok(Injected { spec: spec.source.name.clone(), trial, choices: scenarios_on(&program) })
    }
}

fn scenarios_on(program: &Program) -> usize {
    program.roster.iter().filter(|it| it.iter().any(|switch| switch.on)).count()
}
