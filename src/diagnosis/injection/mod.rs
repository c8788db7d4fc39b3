//! Checks the analyses themselves: puts single faults into a sound spec, and sees whether they are found and mended.

mod faults;

use std::collections::BTreeMap;
use std::sync::Arc;

use checker::engine::Program;
use checker::explore::{Exploration, Graph, Limits};
use language::{Diagnostics, Spec};

use crate::defect::Defect;
use crate::repairs::{Allowance, Repair, RepairKind};
use crate::trial::{edge_by, in_step};
use faults::Fault;

/// How far down the list of repairs a right one is looked for.
const REPAIRS_READ: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Faults {
    Slips,
    OfDesign,
}

/// One injected defect, and what the analyses made of it.
#[derive(serde::Serialize)]
pub struct Trial {
    pub kind: &'static str,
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
    /// It even has the very same runs as the sound spec.
    #[serde(rename = "exact")]
    pub is_exact: bool,
    /// Of the first repair that is sound and of the right kind, counted from 1. A new assumption also has to allow
    /// every run of the sound spec.
    pub right_repair: Option<usize>,
}

/// Up to `count` faults that cause a defect, of each kind in turn.
pub fn inject(
    sound: &Exploration,
    (sort, allowance): (Faults, Allowance),
    count: usize,
    seed: u64,
) -> Result<Vec<Trial>, Diagnostics> {
    if sound.has_defect() || sound.graph.cut.is_some() {
        return Err(Diagnostics::plain(
            "defects can only be injected into a spec that is explored in full and has none",
        ));
    }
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
            trials.extend(faulty.map(|(defect, fault)| trial(sound, &defect, &fault, sort, allowance)));
        }
    }
    Ok(trials)
}

fn explore(sound: &Exploration, spec: Arc<Spec>) -> Option<Arc<Exploration>> {
    let (program, limits) =
        (sound.program(), Limits { states: 100_000.max(4 * sound.graph.state_count()), ..Limits::default() });
    let changed = Program::compile(spec, &program.config).ok()?;
    Some(Arc::new(Exploration::of(Arc::new(changed), &limits))).filter(|it| it.graph.cut.is_none())
}

fn trial(sound: &Exploration, defect: &Defect, fault: &Fault, sort: Faults, allowance: Allowance) -> Trial {
    let (spec, suspects) = (&sound.program().spec, defect.suspects());
    let repairs = defect.repairs(&suspects, allowance);
    let if_sound = |repair: &Repair| {
        let repaired = explore(sound, repair.program.spec.clone())?;
        (!repaired.has_defect() && repaired.graph.coverage.occurred.is_superset(&sound.graph.coverage.occurred))
            .then_some(repaired)
    };
    let is_right = |repair: &Repair| {
        let is_weak_enough =
            |it: Arc<Exploration>| repair.kind != RepairKind::NewAssumption || allows_all_of(&it.graph, &sound.graph);
        repair.kind == fault.remedy && if_sound(repair).is_some_and(is_weak_enough)
    };
    let (first, span) = (repairs.found.first().and_then(if_sound), fault.change.span());
    let mut ranking = suspects.with_repairs(defect, &repairs).ranking;
    ranking.retain(|it| sort == Faults::OfDesign || it.subject.scenario().is_some());
    Trial {
        kind: fault.kind,
        origin: fault.origin.name(spec).unwrap_or_default().to_owned(),
        slip: format!(
            "line {}: `{}` to `{}`",
            spec.source.line_name(span),
            spec.source.quote(span),
            fault.change.new_text()
        ),
        rank: ranking.iter().position(|it| it.subject == fault.culprit).map(|at| at + 1),
        first_repair: repairs.found.first().map(|repair| repair.description.clone()),
        is_sound: first.is_some(),
        is_exact: first.is_some_and(|it| have_same_runs(&sound.graph, &it.graph)),
        right_repair: repairs.found.iter().take(REPAIRS_READ).position(is_right).map(|at| at + 1),
    }
}

pub(crate) fn have_same_runs(first: &Graph, second: &Graph) -> bool {
    let ways =
        |graph: &Graph, state| graph.edges(state).map(|it| (it.event, it.target.state().is_some())).collect::<Vec<_>>();
    in_step(first, second).all(|(mine, theirs)| ways(first, mine) == ways(second, theirs))
}

fn allows_all_of(wide: &Graph, narrow: &Graph) -> bool {
    in_step(narrow, wide)
        .all(|(mine, theirs)| narrow.edges(mine).all(|edge| edge_by(wide, theirs, edge.event).is_some()))
}
