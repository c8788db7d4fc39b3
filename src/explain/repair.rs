//! Searches for edits that remove a defect, and checks each by exploring the edited spec in full.

use std::sync::Arc;

use rayon::prelude::*;

use super::deadness::{deadness, values_taken};
use super::defect::Defect;
use super::mutation::{Edit, Edits, Size, edits};
use super::suspects::Suspects;
use super::trial::Baseline;
use crate::budget;
use crate::engine::{Attribute, Config, Outcome, Program};
use crate::explore::{Cut, Exploration, GroupKey};
use crate::spec::{ScenarioKind, Span, Spec, Value};
use crate::text::{counted, grouped};
use crate::traces::Trace;
use std::collections::BTreeSet;

const MOST_EDITS: usize = 3;
/// How many edits that help, but not enough, are each tried with a further one.
const BEAM: usize = 3;
const MOST_FOR_ONE_SCENARIO: usize = 3;
/// The budget is looked at between batches, so that the result does not depend on threads.
const BATCH: usize = 64;
/// With more groups than this, a search is quicker than replaying a run into each.
const MOST_REPLAYED_GROUPS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Allowance {
    /// For all the candidates together. Reading one counts as 50.
    pub states: usize,
}

impl Default for Allowance {
    fn default() -> Self {
        Self { states: 8_000_000 }
    }
}

pub(crate) struct Repairs {
    /// Best first, and those that weaken a requirement last.
    pub found: Vec<Repair>,
    pub tried: usize,
    /// Whether every candidate was tried, and explored to the end.
    pub is_complete: bool,
    /// Why the spec with the defect was not explored in full, if it was not.
    pub cut: Option<Cut>,
}

#[derive(Clone)]
pub(crate) struct Repair {
    pub description: String,
    /// The whole file, with plain line ends.
    pub text: String,
    /// Whether it changes a requirement, monitor or test: what is asked for, and not how it is done.
    pub weakens: bool,
    pub behaviour_kept: f64,
    /// The groups of defects that the spec still has.
    pub other_defects: usize,
    /// The scenarios that it edits, each with the place. Those of later edits are only the scenario's.
    pub(super) places: Vec<(usize, Span)>,
    pub(super) merit: f64,
    cost: f64,
    /// States and transitions.
    graph_size: [usize; 2],
    replaced: Vec<usize>,
}

impl Repairs {
    /// Before any edit has been tried.
    pub fn untried(exploration: &Exploration) -> Self {
        Self { found: Vec::new(), tried: 0, is_complete: false, cut: exploration.graph.cut }
    }

    pub fn extent(&self) -> String {
        let rest = match self.cut {
            Some(cut) => {
                format!(" The spec was explored only in part ({cut}), so repairs may have been missed or misjudged.")
            }
            None if self.is_complete => String::new(),
            None => " The search was cut short, so there may be other repairs.".to_owned(),
        };
        let none = match self.found.is_empty() {
            true if self.is_complete => "No repair was found. ",
            true => "It is not known whether there is a repair. ",
            false => "",
        };
        format!("{none}{} tried.{rest}", counted(self.tried, "edit"))
    }
}

impl Repair {
    /// In unified form, with a line of context.
    pub fn diff(&self, spec: &Spec) -> String {
        let diff = similar::TextDiff::from_lines(spec.file_text(), &self.text);
        diff.unified_diff().context_radius(1).missing_newline_hint(false).to_string()
    }

    /// Whether the other seems to say the same in other words.
    fn comes_to_the_same(&self, other: &Self) -> bool {
        let scenarios = |it: &Self| it.places.iter().map(|(scenario, _)| *scenario).collect::<BTreeSet<_>>();
        (scenarios(self), self.graph_size, self.behaviour_kept)
            == (scenarios(other), other.graph_size, other.behaviour_kept)
    }

    pub fn labelled(&self) -> String {
        format!("{}{}", if self.weakens { "Changes a requirement, and may weaken it: " } else { "" }, self.description)
    }

    pub fn figures(&self) -> String {
        let rest = match self.other_defects {
            0 => "No defect is left".to_owned(),
            count => format!("It leaves {} of other defects", counted(count, "group")),
        };
        format!("It keeps {:.0}% of the behaviour. {rest}.", 100.0 * self.behaviour_kept)
    }
}

/// A spec to edit: the original, or one in which earlier edits have removed a part of the defect.
struct Base {
    program: Arc<Program>,
    so_far: Option<Repair>,
    /// The groups that have to go, and a run into each.
    faults: Vec<(GroupKey, Trace)>,
}

enum Attempt {
    Failed,
    Undecided,
    Helps(Box<Base>),
    Works(Repair),
}

struct Search<'a> {
    defect: &'a Defect,
    suspects: &'a Suspects,
    baseline: Baseline<'a>,
    values: BTreeSet<(Attribute, Value)>,
}

impl Defect {
    /// If the budget runs out, it gives what it has found.
    pub fn repairs(&self, suspects: &Suspects, allowance: Allowance) -> Repairs {
        let mut repairs = Repairs { is_complete: self.graph().cut.is_none(), ..Repairs::untried(&self.exploration) };
        let outcome = budget::attempt(|| {
            let search = Search {
                defect: self,
                suspects,
                baseline: Baseline::new(self),
                values: values_taken(&self.exploration),
            };
            let faults = self.keys.iter().copied().zip(self.examples.iter().cloned()).collect();
            let (mut bases, mut spent) = (vec![Base { program: self.program().clone(), so_far: None, faults }], 0);
            for round in 1..=MOST_EDITS {
                // Later rounds are left a share of the budget.
                let allowance = allowance.states - allowance.states / 10 * (MOST_EDITS - round);
                bases = search.round(&bases, &mut repairs, &mut spent, allowance);
            }
        });
        Repairs { found: best_of(repairs.found), is_complete: repairs.is_complete && outcome.is_ok(), ..repairs }
    }
}

fn best_of(mut found: Vec<Repair>) -> Vec<Repair> {
    found.sort_by(|a, b| a.weakens.cmp(&b.weakens).then(b.merit.total_cmp(&a.merit)));
    let scenario = |repair: &Repair| repair.places.first().map(|(scenario, _)| *scenario);
    let mut kept: Vec<Repair> = Vec::new();
    for repair in found {
        let rivals = kept.iter().filter(|it| scenario(it) == scenario(&repair)).count();
        let is_new = kept.iter().all(|it| it.text != repair.text && (repair.weakens || !it.comes_to_the_same(&repair)));
        kept.extend((rivals < MOST_FOR_ONE_SCENARIO && is_new).then_some(repair));
    }
    kept
}

impl Search<'_> {
    /// Tries one more edit on each base, and gives the bases for the next round.
    fn round(&self, bases: &[Base], repairs: &mut Repairs, spent: &mut usize, allowance: usize) -> Vec<Base> {
        let mut helping: Vec<Base> = Vec::new();
        // Once something works, only a few small edits can do better.
        let cheapest =
            repairs.found.iter().filter(|it| !it.weakens || it.cost < 2.0).map(|it| it.cost).reduce(f64::min);
        for base in bases {
            let so_far = base.so_far.as_ref().map_or(0.0, |it| it.cost);
            let mut candidates = self.candidates(base, repairs);
            candidates.retain(|edit| {
                cheapest.is_none_or(|cheapest| edit.size == Size::Word && so_far + edit.cost <= cheapest)
            });
            for batch in candidates.chunks(BATCH) {
                if *spent > allowance || budget::stopped().is_some() {
                    repairs.is_complete = false;
                    break;
                }
                let budget = budget::current();
                let attempt = |edit| budget.enter(|| budget::attempt(|| self.attempt(base, edit)));
                for attempt in batch.par_iter().map(attempt).collect::<Vec<_>>() {
                    let Ok((attempt, states)) = attempt else {
                        repairs.is_complete = false;
                        continue;
                    };
                    (*spent, repairs.tried) = (*spent + 50 + states, repairs.tried + 1);
                    match attempt {
                        Attempt::Failed => {}
                        Attempt::Undecided => repairs.is_complete = false,
                        Attempt::Helps(base) => helping.push(*base),
                        Attempt::Works(repair) => repairs.found.push(repair),
                    }
                }
                let merit = |base: &Base| base.so_far.as_ref().map_or(0.0, |it| it.merit);
                helping.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
                helping.dedup_by(|a, b| {
                    a.so_far.as_ref().zip(b.so_far.as_ref()).is_some_and(|(a, b)| a.comes_to_the_same(b))
                });
                helping.truncate(BEAM);
                budget::announce(format!(
                    "{} tried, of which {} work",
                    counted(repairs.tried, "edit"),
                    grouped(repairs.found.len())
                ));
            }
        }
        helping
    }

    /// The smallest first, and among those of one size the most suspicious.
    fn candidates(&self, base: &Base, repairs: &mut Repairs) -> Vec<Edit> {
        let program = &base.program;
        let Edits { list: mut edits, is_vocabulary_cut } = edits(&program.spec, |scenario| program.is_on(scenario));
        repairs.is_complete &= !is_vocabulary_cut;
        let scores = self.suspects.scores(program.spec.scenarios.len());
        edits.retain(|edit| base.so_far.is_none() || !self.weakens(edit));
        let suspicion = |edit: &Edit| edit.scenario.map_or(0.0, |scenario| scores[scenario]);
        edits.sort_by(|a, b| a.cost.total_cmp(&b.cost).then(suspicion(b).total_cmp(&suspicion(a))));
        edits
    }

    fn suspicion(&self, edit: &Edit) -> f64 {
        edit.scenario.map_or(0.0, |scenario| self.suspects.score_of(scenario))
    }

    fn weakens(&self, edit: &Edit) -> bool {
        let kind = edit.scenario.map(|scenario| self.defect.program().spec.scenarios[scenario].kind);
        kind.is_some_and(|kind| !matches!(kind, ScenarioKind::Rule | ScenarioKind::Assumption))
    }

    /// Also gives the number of states that it explored.
    fn attempt(&self, base: &Base, edit: &Edit) -> (Attempt, usize) {
        budget::checkpoint();
        let spec = &base.program.spec;
        let text = edit.change.apply(spec);
        let config = Config { is_lenient: true, ..base.program.config.clone() };
        let compiled = Spec::parse_with(&spec.source.name, &text, &spec.added)
            .and_then(|it| Program::compile(Arc::new(it), &config));
        let may_help = |program: &Program| {
            base.faults.len() > MOST_REPLAYED_GROUPS
                || !base.faults.iter().all(|(key, run)| still_fails(program, *key, run))
        };
        match compiled.ok().filter(may_help) {
            None => (Attempt::Failed, 0),
            Some(program) => {
                let changed = self.baseline.explore(program);
                (self.judge(base, edit, text, &changed), changed.graph.state_count())
            }
        }
    }

    fn judge(&self, base: &Base, edit: &Edit, text: String, changed: &Exploration) -> Attempt {
        let (earlier, original) = (base.so_far.as_ref(), &self.defect.exploration);
        let replaced: Vec<usize> = earlier.iter().flat_map(|it| &it.replaced).chain(&edit.replaced).copied().collect();
        let Some(verdict) = self.baseline.judge(changed, &replaced) else { return Attempt::Undecided };
        let is_fault = |key: &GroupKey| self.defect.has(key) || verdict.added.contains(key);
        let groups = changed.groups.iter().filter(|group| is_fault(&group.key));
        let faults: Vec<(GroupKey, Trace)> = groups.map(|group| (group.key, Trace::example_of(group))).collect();
        let left: BTreeSet<GroupKey> = faults.iter().map(|(key, _)| *key).collect();
        let has_helped = base.faults.iter().any(|(key, _)| !left.contains(key));
        if verdict.loss.is_some() || !has_helped || self.weakens(edit) && !faults.is_empty() {
            return Attempt::Failed;
        }
        let behaviour_kept = self.baseline.behaviour_kept(&changed.graph);
        let strength = edit
            .scenario
            .filter(|_| self.weakens(edit))
            .map_or(1.0, |it| self.baseline.strength_kept(&changed.graph, it));
        let [defects, defects_before] =
            [changed, original].map(|it| it.groups.iter().filter(|it| it.key.kind.is_defect()).count());
        let values = values_taken(changed);
        let values_lost = (self.values.difference(&values).count() as f64).sqrt();
        let cost = earlier.map_or(0.0, |it| it.cost) + edit.cost;
        // Any real share of a requirement's demands will do: the rest may be what was wrong with it.
        let merit = 0.5 * behaviour_kept + 0.4 * (3.0 * strength).min(1.0) + 0.1 * self.suspicion(edit)
            - 0.2 * cost
            - 0.35 * deadness(changed)
            - 0.1 * values_lost
            - 0.3 * defects as f64 / defects_before.max(1) as f64;
        let span = |scenario: usize| {
            if earlier.is_some() { original.program().spec.scenarios[scenario].span } else { edit.change.span() }
        };
        let repair = Repair {
            description: format!(
                "{}{}.",
                earlier.map(|it| format!("{} ", it.description)).unwrap_or_default(),
                edit.description
            ),
            text,
            weakens: self.weakens(edit),
            behaviour_kept,
            other_defects: defects,
            places: earlier
                .iter()
                .flat_map(|it| it.places.clone())
                .chain(edit.scenario.map(|it| (it, span(it))))
                .collect(),
            merit,
            cost,
            graph_size: [changed.graph.state_count(), changed.graph.transition_count()],
            replaced,
        };
        match faults.is_empty() {
            true => Attempt::Works(repair),
            false => {
                Attempt::Helps(Box::new(Base { program: changed.program().clone(), so_far: Some(repair), faults }))
            }
        }
    }
}

/// Whether a run that ended in a group still does. It takes far less than a search, and most edits fail it.
fn still_fails(program: &Program, key: GroupKey, run: &Trace) -> bool {
    let mut outcome = program.start().outcome;
    for &event in run.events.iter().filter(|_| run.cycle == 0) {
        let Outcome::State(state) = &outcome else { return false };
        let situation = program.situation(state);
        if !situation.enabled.contains(&event) {
            return false;
        }
        outcome = program.step(&situation, event).outcome;
    }
    let (ending, last) = match outcome {
        Outcome::State(state) => (program.situation(&state).dead_end, None),
        Outcome::Ended(ending) => (Some(ending), run.events.last().copied()),
    };
    ending.is_some_and(|ending| GroupKey::all_of(program, &ending, last).any(|other| other == key))
}
