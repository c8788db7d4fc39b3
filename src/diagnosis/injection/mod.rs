//! Checks the analyses themselves: puts single faults into a sound spec, and sees whether they are found and mended.

mod faults;

use std::collections::BTreeMap;
use std::sync::Arc;

use checker::engine::Program;
use checker::explore::{Exploration, Limits};
use language::{Diagnostics, Side, Spec};

use crate::defect::Defect;
use crate::repairs::{Feedback, Repair, RepairBudget, Repairs};
use crate::same_runs::{fingerprint, has_run};
use crate::subject::Subject;
use faults::Fault;

/// How far down the list of repairs a right one is looked for.
const REPAIRS_READ: usize = 3;
const MOST_QUESTIONS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Faults {
    Slips,
    OfDesign,
}

/// One injected defect, and what the analyses made of it.
#[derive(serde::Serialize)]
pub struct Trial {
    pub kind: String,
    /// The scenario, definition or constant that was changed.
    #[serde(rename = "scenario")]
    pub origin: String,
    pub slip: String,
    /// Of what is at fault among the suspects, counted from 1. For a slip, only scenarios count.
    pub rank: Option<usize>,
    pub first_repair: Option<String>,
    /// The first repair leaves no defect, and can still take every event that the sound spec can.
    #[serde(rename = "sound")]
    pub is_sound: bool,
    /// It even has the very runs of the sound spec.
    #[serde(rename = "exact")]
    pub is_exact: bool,
    /// Of the first repair that is right, counted from 1. It leaves no defect, has the very runs of the sound spec, and
    /// changes a requirement just if the fault is in one.
    pub right_repair: Option<usize>,
    /// How many questions, answered from the sound spec, it takes to make a right repair the first.
    pub questions: Option<usize>,
    /// Whether the search for repairs came to its end.
    #[serde(rename = "complete")]
    pub is_complete: bool,
    /// In an ablation: for each condition and each part of the score, `right_repair` without it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub without: BTreeMap<&'static str, Option<usize>>,
}

/// Up to `count` faults that cause a defect, of each kind in turn.
pub fn inject(
    sound: &Exploration,
    (sort, repair_budget): (Faults, RepairBudget),
    count: usize,
    seed: u64,
) -> Result<Vec<Trial>, Diagnostics> {
    check_is_sound(sound)?;
    let (program, mut by_kind) = (sound.program(), BTreeMap::<&str, Vec<Fault>>::new());
    let all = match sort {
        Faults::Slips => faults::all_slips(program),
        Faults::OfDesign => faults::design_faults(program),
    };
    all.into_iter()
        .filter(|it| program.spec.is_editable(it.change.span()))
        .for_each(|fault| by_kind.entry(fault.kind).or_default().push(fault));
    let mut random = fastrand::Rng::with_seed(seed);
    by_kind.values_mut().for_each(|faults| random.shuffle(faults));
    let mut trials = Vec::new();
    while trials.len() < count && by_kind.values().any(|faults| !faults.is_empty()) {
        for faults in by_kind.values_mut() {
            let mut attempts = std::iter::from_fn(|| faults.pop()).take_while(|_| trials.len() < count);
            let faulty = attempts.find_map(|it| {
                Some((Defect::of(&explore(sound, Arc::new(program.spec.edited(&it.change).ok()?))?, &[])?, it))
            });
            trials.extend(
                faulty.map(|(defect, fault)| trial(sound, &defect, fault.story(&program.spec, sort), repair_budget)),
            );
        }
    }
    Ok(trials)
}

fn explore(sound: &Exploration, spec: Arc<Spec>) -> Option<Arc<Exploration>> {
    let changed = Program::compile(spec, &sound.program().config).ok()?;
    Some(Arc::new(Exploration::of(Arc::new(changed), &limits(sound)))).filter(|it| it.graph.cut.is_none())
}

fn limits(sound: &Exploration) -> Limits {
    Limits { states: 100_000.max(4 * sound.graph.state_count()), ..Limits::default() }
}

/// A fault that somebody has written down. `culprit` is the name of what is changed or left out.
pub fn try_written(
    sound: &Exploration,
    faulty: Arc<Spec>,
    [kind, culprit, slip]: [String; 3],
    repair_budget: RepairBudget,
) -> Result<Trial, Diagnostics> {
    check_is_sound(sound)?;
    let program = Arc::new(Program::compile(faulty.clone(), &sound.program().config)?);
    let defect = Defect::of(&Arc::new(Exploration::of(program, &limits(sound))), &[]);
    let defect =
        defect.ok_or_else(|| Diagnostics::plain(format!("no defect was found with the fault in {culprit}")))?;
    let written = sound.program().spec.scenarios.iter().find(|it| it.name == culprit);
    let side =
        if written.is_some_and(|it| it.kind.is_on(Side::Environment)) { Side::Environment } else { Side::System };
    let subject = Subject::named(&faulty, &culprit).unwrap_or(Subject::Missing(side));
    let is_in_requirement = written.is_some_and(|it| !faults::acts(it));
    let story = FaultInfo { kind, origin: culprit, slip, subject, is_in_requirement, is_slip: false };
    Ok(trial(sound, &defect, story, repair_budget))
}

fn check_is_sound(spec: &Exploration) -> Result<(), Diagnostics> {
    match spec.has_defect() || spec.graph.cut.is_some() {
        true => {
            Err(Diagnostics::plain("defects can only be injected into a spec that is explored in full and has none"))
        }
        false => Ok(()),
    }
}

/// What is known of a fault.
struct FaultInfo {
    kind: String,
    origin: String,
    slip: String,
    /// What is at fault in the faulty spec.
    subject: Subject,
    is_in_requirement: bool,
    is_slip: bool,
}

fn trial(sound: &Exploration, defect: &Defect, story: FaultInfo, repair_budget: RepairBudget) -> Trial {
    let (suspects, runs) = (defect.suspects(), fingerprint(&sound.graph));
    let repairs = defect.repairs(&suspects, repair_budget);
    let is_right = |it: &Repair| {
        // Rules and requirements both may read these.
        let is_shared =
            matches!(story.subject, Subject::Definition(_) | Subject::Constant(_)) && it.subjects().eq([story.subject]);
        it.other_defects == 0 && it.runs == runs && (it.weakens() == story.is_in_requirement || is_shared)
    };
    let position = |found: &[Repair]| found.iter().take(REPAIRS_READ).position(is_right).map(|at| at + 1);
    let mut feedback = Feedback::default();
    let mut narrowed = std::iter::successors(Some(repairs.clone()), |left| {
        let run = left.question().filter(|_| feedback.answers.len() < MOST_QUESTIONS)?;
        feedback.answers.push((run.clone(), has_run(sound.program(), &run)));
        Some(repairs.agreeing_with(&feedback))
    });
    let is_sound = |it: Arc<Exploration>| {
        !it.has_defect() && it.graph.coverage.occurred.is_superset(&sound.graph.coverage.occurred)
    };
    let mut ranking = suspects.with_repairs(defect, &repairs).ranking;
    ranking.retain(|it| !story.is_slip || it.subject.scenario().is_some());
    let principles = Repairs::principles().filter(|_| repair_budget.is_ablation);
    Trial {
        rank: ranking.iter().position(|it| it.subject == story.subject).map(|at| at + 1),
        first_repair: repairs.found.first().map(|repair| repair.description.clone()),
        is_sound: repairs.found.first().and_then(|it| explore(sound, it.program.spec.clone())).is_some_and(is_sound),
        is_exact: repairs.found.first().is_some_and(|it| it.other_defects == 0 && it.runs == runs),
        right_repair: position(&repairs.found),
        questions: narrowed.position(|it| position(&it.found) == Some(1)),
        is_complete: repairs.is_complete,
        without: principles.map(|it| (it, position(&repairs.without(it)))).collect(),
        kind: story.kind,
        origin: story.origin,
        slip: story.slip,
    }
}
