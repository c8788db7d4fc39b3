//! Which scenario is at fault: four signals, and one ranking.

use std::collections::{BTreeMap, BTreeSet};

use super::defect::Defect;
use super::diagnosis::{LARGEST, Scenarios, diagnoses};
use super::finding::{Finding, Passage};
use super::repair::{Repair, Repairs};
use super::replay::Replayer;
use super::slice::{Role, Slice};
use super::trial::Baseline;
use crate::engine::Program;
use crate::spec::{ScenarioKind, Span, StatementId};
use crate::text::listed;
use crate::traces::Trace;

/// Each step away from the violation weakens a cause by this factor.
const FADING: f64 = 0.92;
const EASE_OF_WEAKENING: f64 = 0.25;

#[derive(Clone, Default)]
pub(crate) struct Suspects {
    /// Most suspicious first. Scenarios that no signal points at are left out.
    pub ranking: Vec<Suspect>,
    /// The Ochiai score of each statement that a failing run begins.
    pub heat: Vec<(Span, f64)>,
    pub diagnoses: Vec<Vec<usize>>,
}

#[derive(Clone)]
pub(crate) struct Suspect {
    pub scenario: usize,
    /// From 0 to 1, in the order of [`Suspect::SIGNALS`].
    pub signals: [f64; 4],
    /// Its most suspicious place.
    pub span: Span,
}

impl Suspect {
    /// Each with its weight. A repair that works is the best evidence there is.
    pub const SIGNALS: [(&str, f64); 4] = [("repair", 0.6), ("slice", 0.25), ("diagnosis", 0.05), ("ochiai", 0.1)];

    pub fn parts(&self) -> [f64; 4] {
        std::array::from_fn(|at| self.signals[at] * Self::SIGNALS[at].1)
    }

    pub fn score(&self) -> f64 {
        self.parts().iter().sum()
    }
}

pub(super) fn ochiai(in_failing: usize, in_passing: usize, failing: usize) -> f64 {
    in_failing as f64 / ((failing * (in_failing + in_passing)).max(1) as f64).sqrt()
}

impl Defect {
    /// By every signal but the edits, whose search in turn starts from this ranking.
    pub fn suspects(&self) -> Suspects {
        let (scenarios, slices) = (&self.program().spec.scenarios, self.slices());
        let mut ranking: Vec<Suspect> = (0..scenarios.len())
            .map(|scenario| Suspect { scenario, signals: [0.0; 4], span: scenarios[scenario].span })
            .collect();
        let mut strongest = vec![0.0; scenarios.len()];
        for slice in &slices {
            let mut weights = vec![0.0_f64; scenarios.len()];
            for (cause, scenario) in slice.causes.iter().filter_map(|cause| Some((cause, cause.scenario?))) {
                let weight = weight(cause.role) * FADING.powi(cause.distance as i32);
                weights[scenario] = weights[scenario].max(weight);
                if weight > strongest[scenario] {
                    (strongest[scenario], ranking[scenario].span) = (weight, cause.span);
                }
            }
            ranking.iter_mut().zip(weights).for_each(|(it, weight)| it.signals[1] += weight / slices.len() as f64);
        }
        for scenario in self.cures_by_switching_on() {
            ranking[scenario].signals[..2].fill(1.0);
        }
        let conflict = |slice: &Slice| -> Scenarios {
            let can_differ = |&it: &usize| matches!(scenarios[it].kind, ScenarioKind::Rule | ScenarioKind::Assumption);
            slice.causes.iter().filter_map(|cause| cause.scenario).filter(can_differ).collect()
        };
        let diagnoses: Vec<Vec<usize>> =
            diagnoses(&slices.iter().map(conflict).collect()).into_iter().map(Vec::from_iter).collect();
        for diagnosis in diagnoses.iter().rev() {
            diagnosis.iter().for_each(|&scenario| ranking[scenario].signals[2] = 1.0 / diagnosis.len() as f64);
        }
        let mut heat = Vec::new();
        for ((scenario, statement), score) in self.spectrum() {
            ranking[scenario].signals[3] = ranking[scenario].signals[3].max(score);
            heat.push((scenarios[scenario].statements[statement].span, score));
        }
        Suspects { ranking, heat, diagnoses }.sorted()
    }

    /// A scenario that is off is in no run, so only trying it can show that it is missed.
    fn cures_by_switching_on(&self) -> Vec<usize> {
        let (program, baseline) = (self.program(), std::cell::LazyCell::new(|| Baseline::new(self)));
        let cures = |&scenario: &usize| {
            let changed = Program::compile(program.spec.clone(), &program.config.switched(program, scenario, true));
            let verdict = changed.ok().and_then(|it| baseline.judge(&baseline.explore(it), &[]));
            verdict.is_some_and(|it| it.remaining == 0 && it.loss.is_none())
        };
        let is_off = |&it: &usize| !program.is_on(it) && program.spec.scenarios[it].kind != ScenarioKind::Test;
        (0..program.spec.scenarios.len()).filter(is_off).filter(cures).collect()
    }

    fn spectrum(&self) -> BTreeMap<(usize, StatementId), f64> {
        let (program, mut replayer) = (self.program(), Replayer::new(self.program()));
        let mut counts = |runs: &[Trace]| {
            let mut counts: BTreeMap<_, usize> = BTreeMap::new();
            for replay in runs.iter().map(|run| replayer.replay(run)) {
                let mut begun = BTreeSet::new();
                for (instance, movement) in replay.steps.iter().flat_map(|step| &step.movements) {
                    begun.extend(movement.entered.iter().map(|&it| (program.instances[*instance].scenario, it)));
                }
                begun.into_iter().for_each(|statement| *counts.entry(statement).or_default() += 1);
            }
            counts
        };
        let (failing, passing) = (counts(&self.sample.failing), counts(&self.sample.passing));
        let score =
            |(key, count)| (key, ochiai(count, passing.get(&key).copied().unwrap_or(0), self.sample.failing.len()));
        failing.into_iter().map(score).collect()
    }
}

fn weight(role: Role) -> f64 {
    match role {
        Role::FalseCondition => 1.0,
        Role::Prevented | Role::Narrowed => 0.9,
        Role::Absent => 0.7,
        Role::Violated | Role::Requested => 0.6,
        Role::Moved | Role::Awaited | Role::Assigned => 0.5,
    }
}

impl Suspects {
    pub fn with_repairs(&self, defect: &Defect, repairs: &Repairs) -> Self {
        let mut suspects = self.clone();
        // Whatever the fault, the violated scenario can be edited so as not to mind it.
        let merit = |repair: &Repair| repair.merit - if repair.weakens { EASE_OF_WEAKENING } else { 0.0 };
        let best = repairs.found.iter().map(merit).fold(f64::MIN, f64::max);
        for (repair, (scenario, span)) in repairs.found.iter().flat_map(|it| std::iter::repeat(it).zip(&it.places)) {
            let at = suspects.ranking.iter().position(|it| it.scenario == *scenario).unwrap_or_else(|| {
                let span = defect.program().spec.scenarios[*scenario].span;
                suspects.ranking.push(Suspect { scenario: *scenario, signals: [0.0; 4], span });
                suspects.ranking.len() - 1
            });
            // Any repair counts for something, and one as good as the best counts in full.
            let signal = 0.2 + 0.8 * (5.0 * (merit(repair) - best)).exp();
            if signal > suspects.ranking[at].signals[0] {
                (suspects.ranking[at].signals[0], suspects.ranking[at].span) = (signal, *span);
            }
        }
        suspects.sorted()
    }

    fn sorted(mut self) -> Self {
        self.ranking.retain(|suspect| suspect.score() > 0.0);
        self.ranking.sort_by(|a, b| b.score().total_cmp(&a.score()).then(a.scenario.cmp(&b.scenario)));
        self
    }

    pub fn diagnosed(&self, program: &Program) -> Passage {
        let finding = |scenarios: &Vec<usize>| {
            let names = scenarios.iter().map(|&it| &program.spec.scenarios[it].name);
            Some(Finding::new(listed(names, "and")).at(program.spec.scenarios[*scenarios.first()?].span))
        };
        let title = format!(
            "Diagnoses: on each line, up to {LARGEST} scenarios that could avoid these runs by behaving differently"
        );
        Passage::new(title, None, self.diagnoses.iter().filter_map(finding))
    }

    /// For each scenario.
    pub fn scores(&self, scenarios: usize) -> Vec<f64> {
        let mut scores = vec![0.0; scenarios];
        self.ranking.iter().for_each(|it| scores[it.scenario] = it.score());
        scores
    }

    pub fn score_of(&self, scenario: usize) -> f64 {
        self.ranking.iter().find(|it| it.scenario == scenario).map_or(0.0, Suspect::score)
    }
}
