//! Compares a changed spec, explored in full, with the one that has the defect.

use std::sync::{Arc, OnceLock};

use checker::engine::{Acceptance, Kind, Program};
use checker::explore::{Exploration, GroupKey};
use checker::game::Realizability;
use language::Spec;
use rustc_hash::FxHashSet;

use super::conditions::{Condition, abandons_an_event, is_judge, starved_promises, tests_less};
use super::grammar::{Form, Proposal};
use super::score::Score;
use super::unused::{self, Values};
use super::{Repair, RepairKind};
use crate::coverage::vacuity::is_assumed;
use crate::defect::Defect;
use crate::same_runs::fingerprint;
use crate::subject::Subject;
use crate::trial::Baseline;

/// How often the groups that come to light are accepted in turn, to see what they hide.
const MOST_LAYERS: usize = 3;
/// How much a change of its bound counts as a change of a requirement.
const BOUND: f64 = 0.2;

pub(super) struct Judge<'a> {
    defect: &'a Defect,
    pub baseline: Baseline<'a>,
    values: Values,
    pub unused: usize,
    /// Whether the system could avoid the defects by its own choices.
    is_avoidable: bool,
    has_dead_events: bool,
    starved: usize,
    is_ablation: bool,
    hidden: OnceLock<FxHashSet<GroupKey>>,
}

impl<'a> Judge<'a> {
    pub fn new(defect: &'a Defect, is_ablation: bool) -> Self {
        let exploration = &defect.exploration;
        Self {
            defect,
            baseline: Baseline::new(defect),
            values: Values::of(exploration),
            unused: unused::parts(exploration),
            is_avoidable: exploration.realizability() == Realizability::Realizable,
            has_dead_events: unused::signatures(exploration) > 0,
            starved: starved_promises(exploration),
            is_ablation,
            hidden: OnceLock::new(),
        }
    }

    /// A new scenario comes before the temporary ones, and so changes their numbers.
    pub fn as_before(&self, changed: &Program, key: GroupKey) -> GroupKey {
        let own = self.defect.program().spec.own_scenarios().len();
        let added = changed.spec.own_scenarios().len() - own;
        let before = |id: usize| match id {
            _ if id < own => id,
            _ if id < own + added => usize::MAX,
            _ => id - added,
        };
        GroupKey { scenario: key.scenario.map(before), ..key }
    }

    /// What can be told against a change without trying it.
    pub fn foresee(&self, proposal: &Proposal) -> Score {
        self.score_of(proposal, proposal.kind, self.has_dead_events)
    }

    /// What it counts for that a change makes so many states. Another number leaves the design as it is.
    pub fn growth(&self, proposal: &Proposal, states: usize) -> f64 {
        let factor = states as f64 / self.defect.graph().state_count().max(1) as f64;
        if proposal.form == Form::Constant { 0.0 } else { factor.ln().max(0.0) }
    }

    /// `revives` says whether it lets events occur that never did.
    fn score_of(&self, proposal: &Proposal, kind: RepairKind, revives: bool) -> Score {
        // Nearly any defect can be assumed away. That time passes, that an event can come at all, or what the author has
        // written already, is another matter.
        let is_obvious = revives || matches!(proposal.form, Form::TimePasses | Form::SwitchOn);
        let assumes = !is_obvious && proposal.is_about_the_environment(&self.defect.program().spec);
        let is_a_constant = matches!(proposal.subject, Subject::Constant(_));
        Score {
            // Of two that come to the same, the one in a definition mends all its uses.
            size: f64::from(proposal.size)
                - if matches!(proposal.subject, Subject::Definition(_)) { 0.01 } else { 0.0 },
            new_rule: f64::from(kind == RepairKind::NewRule),
            environment: f64::from(assumes),
            avoidable: f64::from(assumes && self.is_avoidable),
            effect: f64::from(matches!(proposal.subject, Subject::Effect(_) | Subject::Start(_))),
            // Authors guess their bounds, and often guess too low.
            requirement: f64::from(kind == RepairKind::Weakening) * if is_a_constant { BOUND } else { 1.0 },
            ..Score::default()
        }
    }

    /// Nothing, if it fails a condition.
    pub fn repair(&self, proposal: &Proposal, changed: &Exploration) -> Option<Repair> {
        let (program, mut objections) = (changed.program(), Vec::new());
        let mut object = |condition, fails: bool| {
            objections.extend((fails && !objections.contains(&condition)).then_some(condition));
            (objections.len() <= usize::from(self.is_ablation)).then_some(())
        };
        object(Condition::Kept, self.baseline.loss(changed, &proposal.replaced).is_some())?;
        let is_in_effect = matches!(proposal.subject, Subject::Effect(_) | Subject::Start(_));
        object(Condition::Kept, is_in_effect && self.values.has_lost_a_change_in(&Values::of(changed), program))?;
        let (comparison, unused) = (self.baseline.compare(&changed.graph), unused::parts(changed));
        object(Condition::Kept, !comparison.revives && abandons_an_event(self.defect, changed))?;
        let moves_the_goal = matches!(proposal.subject, Subject::Definition(_)) && self.fails_the_old_goals(changed);
        let kind = if moves_the_goal { RepairKind::Weakening } else { proposal.kind };
        let is_blinded = kind == RepairKind::Weakening && (unused > self.unused || self.assumes_the_goal(program));
        object(
            Condition::Tested,
            is_blinded || tests_less((self.defect, self.starved), proposal, changed, &comparison),
        )?;

        let left = Vec::from_iter(changed.groups.iter().map(|it| it.key).filter(|it| it.kind.is_defect()));
        let new = left.iter().filter(|&&key| !self.baseline.had(&self.as_before(program, key)));
        let (uncovered, caused): (Vec<_>, _) = new.partition(|&&key| self.was_hidden(self.as_before(program, key)));
        // A violation that is left may come at another event than before.
        let is_of_the_defect =
            |key: GroupKey| self.defect.keys.iter().any(|it| (it.kind, it.scenario) == (key.kind, key.scenario));
        let does_harm = caused.iter().any(|&&key| !is_of_the_defect(self.as_before(program, key)));
        let [uncovered, caused]: [Vec<String>; 2] =
            [uncovered, caused].map(|all| all.iter().map(|key: &&GroupKey| key.title(program)).collect());
        let failures = |it: &Exploration| (it.groups.len() + it.graph.exits().count()) as f64;
        let share_left = failures(changed) / failures(&self.defect.exploration);
        let own = self.score_of(proposal, kind, comparison.revives);
        let score = Score {
            behaviour_lost: if comparison.loses_only_failures || comparison.kept == 1.0 {
                0.0
            } else {
                1.3 - comparison.kept
            },
            more_states: self.growth(proposal, changed.graph.state_count()),
            unused: (unused + usize::from(own.environment > 0.0 && self.assumes_the_goal(program))) as f64,
            defects_left: if left.is_empty() { 0.0 } else { share_left.min(2.0).midpoint(1.0) + f64::from(does_harm) },
            ..own
        };
        Some(Repair {
            kind,
            description: proposal.description.clone(),
            text: program.spec.file_text().to_owned(),
            constants: proposal.series_member.iter().filter(|_| proposal.form == Form::Constant).cloned().collect(),
            behaviour_kept: comparison.kept,
            loses_only_failures: comparison.loses_only_failures,
            mends_a_slip: proposal.size <= Form::Word.size() || unused < self.unused,
            other_defects: left.len(),
            uncovered,
            caused,
            places: vec![(proposal.subject, proposal.change.span())],
            score,
            program: program.clone(),
            runs: fingerprint(&changed.graph),
            objections,
            is_partial: false,
            series: proposal.series_member.as_ref().map(|(name, _)| name.clone()),
        })
    }

    /// Whether the violated requirement now holds whatever the system does, so that it has nothing to say any more.
    fn assumes_the_goal(&self, changed: &Program) -> bool {
        let (key, spec) = (self.defect.keys[0], &self.defect.program().spec);
        let goal = key.scenario.filter(|&it| key.kind == Kind::Safety && is_judge(&spec.scenarios[it]));
        let goal = goal.and_then(|id| changed.spec.scenarios.iter().position(|it| it.name == spec.scenarios[id].name));
        goal.is_some_and(|it| is_assumed(changed, it))
    }

    /// Whether the spec has such a run as it is, once the defect is accepted.
    fn was_hidden(&self, key: GroupKey) -> bool {
        let (program, mut found) = (self.defect.program(), FxHashSet::from_iter(self.defect.keys.iter().copied()));
        // Not `get_or_init`: a search shares out its work, and a thread that waited for it here could be given some.
        if self.hidden.get().is_none() {
            for _ in 0..MOST_LAYERS {
                let mut config = program.config.clone();
                config.accepted.extend(found.iter().map(|it| Acceptance::Group(it.name(program))));
                let Ok(accepting) = program.with(&config) else { break };
                let known = found.len();
                found.extend(self.baseline.explore(accepting).groups.iter().map(|it| it.key));
                if found.len() == known {
                    break;
                }
            }
        }
        self.hidden.get_or_init(|| found).contains(&key)
    }

    /// Of a definition that rules and requirements both read: whether the changed spec has a further defect, if the
    /// requirements go on reading the definition as it was.
    fn fails_the_old_goals(&self, changed: &Exploration) -> bool {
        let (old, mut mixed) = (&self.defect.program().spec, Spec::clone(&changed.program().spec));
        let pairs = mixed.scenarios.iter_mut().zip(&old.scenarios).filter(|(_, it)| is_judge(it));
        pairs.for_each(|(new, old)| new.clone_from(old));
        let explored = Program::compile(Arc::new(mixed), &changed.program().config).map(|it| self.baseline.explore(it));
        explored.is_ok_and(|it| it.groups.iter().any(|group| changed.groups.iter().all(|own| own.key != group.key)))
    }
}
