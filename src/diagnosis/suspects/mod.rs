//! What is at fault: four signals, and one ranking.

pub mod blame;
pub mod hitting_sets;
pub mod isolate;

use std::collections::{BTreeMap, BTreeSet};

use checker::engine::Program;
use language::text::listed;
use language::{ScenarioKind, Span, Spec, StatementId};
use traces::sets::Trace;

use crate::causes::slice::{Role, Slice};
use crate::defect::Defect;
use crate::finding::{Finding, Passage};
use crate::repairs::Repairs;
use crate::runs::replay::Replayer;
use crate::subject::Subject;
use crate::suspects::blame::Blame;
use crate::suspects::hitting_sets::{LARGEST, Scenarios, diagnoses};
use crate::trial::Baseline;

/// Each step away from the violation weakens a cause by this factor.
const DECAY: f64 = 0.92;
/// How quickly a repair ceases to count as its score falls behind the best.
const SHARPNESS: f64 = 0.5;

#[derive(Clone, Default)]
pub struct Suspects {
    /// Most suspicious first. What no signal points at is left out.
    pub ranking: Vec<Suspect>,
    /// The Ochiai score of each statement that a failing run begins.
    pub heat: Vec<(Span, f64)>,
    pub diagnoses: Vec<Vec<usize>>,
    pub blame: Blame,
    /// What the author says is right.
    pub(crate) cleared: Vec<Subject>,
}

#[derive(Clone)]
pub struct Suspect {
    pub subject: Subject,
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

pub(crate) fn ochiai(in_failing: usize, in_passing: usize, failing: usize) -> f64 {
    in_failing as f64 / ((failing * (in_failing + in_passing)).max(1) as f64).sqrt()
}

impl Defect {
    /// By every signal but the edits, whose search in turn starts from this ranking.
    pub fn suspects(&self) -> Suspects {
        let (scenarios, slices) = (&self.program().spec.scenarios, self.slices());
        let (spec, mut ranking) = (&self.program().spec, Ranking::default());
        let mut strongest = BTreeMap::new();
        for slice in &slices {
            let mut weights = BTreeMap::<Subject, f64>::new();
            for cause in &slice.causes {
                let weight = weight(cause.role) * DECAY.powi(cause.distance as i32);
                for (subject, span) in cause.subjects(spec) {
                    weights.entry(subject).and_modify(|it| *it = it.max(weight)).or_insert(weight);
                    if strongest.get(&subject).is_none_or(|&it| weight > it) {
                        strongest.insert(subject, weight);
                        ranking.of(subject, span).span = span;
                    }
                }
            }
            for (subject, weight) in weights {
                ranking.0.entry(subject).and_modify(|it| it.signals[1] += weight / slices.len() as f64);
            }
        }
        for scenario in self.cures_by_switching_on() {
            ranking.of_scenario(spec, scenario).signals[..2].fill(1.0);
        }
        let conflict = |slice: &Slice| -> Scenarios {
            let can_differ = |&it: &usize| matches!(scenarios[it].kind, ScenarioKind::Rule | ScenarioKind::Assumption);
            slice.causes.iter().filter_map(|cause| cause.scenario).filter(can_differ).collect()
        };
        let diagnoses: Vec<Vec<usize>> =
            diagnoses(&slices.iter().map(conflict).collect()).into_iter().map(Vec::from_iter).collect();
        for diagnosis in diagnoses.iter().rev() {
            diagnosis
                .iter()
                .for_each(|&scenario| ranking.of_scenario(spec, scenario).signals[2] = 1.0 / diagnosis.len() as f64);
        }
        let mut heat = Vec::new();
        for ((scenario, statement), score) in self.spectrum() {
            let signal = &mut ranking.of_scenario(spec, scenario).signals[3];
            *signal = signal.max(score);
            heat.push((scenarios[scenario].statements[statement].span, score));
        }
        // A monitor only watches, so it can be at fault only for its own violation.
        let violated: BTreeSet<usize> = self.keys.iter().filter_map(|key| key.scenario).collect();
        let is_bystander = |id: usize| scenarios[id].kind == ScenarioKind::Monitor && !violated.contains(&id);
        let blame = self.blame();
        if let Some((side, span)) = blame.side().zip(slices.first().and_then(|it| Some(it.causes.first()?.span))) {
            ranking.of(Subject::Missing(side), span).signals[1..3].fill(1.0);
        }
        let is_cleared =
            |id: usize| is_bystander(id) || blame == Blame::World && scenarios[id].kind == ScenarioKind::Rule;
        let ranking = ranking.0.into_values().filter(|it| !it.subject.scenario().is_some_and(is_cleared)).collect();
        Suspects { ranking, heat, diagnoses, blame, cleared: Vec::new() }.sorted()
    }

    /// A scenario that is off is in no run, so only trying it can show that it is missed.
    fn cures_by_switching_on(&self) -> Vec<usize> {
        let (program, baseline) = (self.program(), std::cell::LazyCell::new(|| Baseline::new(self)));
        let cures = |&scenario: &usize| {
            let changed = program.with(&program.config.switched(program, scenario, true));
            let verdict = changed.ok().and_then(|it| baseline.judge(&baseline.explore(it)));
            verdict.is_some_and(|it| it.remaining == 0 && it.loss.is_none())
        };
        let is_off = |&it: &usize| !program.is_on(it) && program.spec.scenarios[it].kind != ScenarioKind::Test;
        (0..program.spec.scenarios.len()).filter(is_off).filter(cures).collect()
    }

    fn spectrum(&self) -> BTreeMap<(usize, StatementId), f64> {
        let program = self.program();
        let counts = |runs: &[Trace]| {
            let (mut counts, mut replayer) = (BTreeMap::<_, usize>::new(), Replayer::new(program));
            for replay in runs.iter().map(|run| replayer.replay(run)) {
                let mut begun = BTreeSet::new();
                for (instance, movement) in replay.steps.iter().flat_map(|step| &step.movements) {
                    begun.extend(movement.entered.iter().map(|&it| (program.instances[*instance].scenario, it)));
                }
                begun.into_iter().for_each(|statement| *counts.entry(statement).or_default() += 1);
            }
            counts
        };
        let (failing, passing) =
            checker::budget::join(|| counts(&self.sample.failing), || counts(&self.sample.passing));
        let score =
            |(key, count)| (key, ochiai(count, passing.get(&key).copied().unwrap_or(0), self.sample.failing.len()));
        failing.into_iter().map(score).collect()
    }
}

#[derive(Default)]
struct Ranking(BTreeMap<Subject, Suspect>);

impl Ranking {
    fn of(&mut self, subject: Subject, span: Span) -> &mut Suspect {
        self.0.entry(subject).or_insert(Suspect { subject, signals: [0.0; 4], span })
    }

    fn of_scenario(&mut self, spec: &Spec, scenario: usize) -> &mut Suspect {
        self.of(Subject::Scenario(scenario), spec.scenarios[scenario].span)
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
    /// Without these, which no repair will then change.
    pub fn clearing(mut self, right: &[Subject]) -> Self {
        self.ranking.retain(|it| !right.contains(&it.subject));
        Self { cleared: right.to_vec(), ..self }
    }

    pub fn with_repairs(&self, defect: &Defect, repairs: &Repairs) -> Self {
        let (spec, mut ranking) =
            (&defect.program().spec, Ranking(self.ranking.iter().map(|it| (it.subject, it.clone())).collect()));
        let best = repairs.found.first().map_or(0.0, |it| it.score.points());
        // What is missing is in no run. It is missed where the runs go wrong, as surely as any cause there.
        let nearest = self
            .ranking
            .iter()
            .map(|it| it.signals)
            .fold([0.0_f64; 4], |all, it| std::array::from_fn(|at| all[at].max(it[at])));
        for repair in &repairs.found {
            // Any repair counts for something, and one as good as the best counts in full.
            let behind = repair.score.points() - best;
            let signal = if behind.abs() < 0.05 { 1.0 } else { 0.1 + 0.4 * (-SHARPNESS * behind.max(0.0)).exp() };
            for (at, &(subject, span)) in repair.places.iter().enumerate() {
                let span = if at == 0 { span } else { subject.place(spec).unwrap_or(span) };
                let suspect = ranking.of(subject, span);
                if signal > suspect.signals[0] {
                    (suspect.signals[0], suspect.span) = (signal, span);
                }
                if subject.scenario().is_none() {
                    (1..4).for_each(|at| suspect.signals[at] = suspect.signals[at].max(nearest[at] * signal * signal));
                }
            }
        }
        Self { ranking: ranking.0.into_values().collect(), ..self.clone() }.sorted()
    }

    fn sorted(mut self) -> Self {
        self.ranking.retain(|suspect| suspect.score() > 0.0);
        self.ranking.sort_by(|a, b| b.score().total_cmp(&a.score()).then(a.subject.cmp(&b.subject)));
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

    pub fn scores(&self) -> BTreeMap<Subject, f64> {
        self.ranking.iter().map(|it| (it.subject, it.score())).collect()
    }

    pub fn score_of(&self, subject: Subject) -> f64 {
        self.ranking.iter().find(|it| it.subject == subject).map_or(0.0, Suspect::score)
    }
}
