//! Tries one proposal: first on runs that are known to fail, and then by ever larger searches.

use std::sync::Arc;

use checker::engine::{Config, EventId, Kind, Program};
use checker::explore::{Exploration, GroupKey, Limits};
use checker::game::Realizability;
use language::ScenarioKind;

use super::deadness::{Values, deadness, oddness, recurring};
use super::evidence::Evidence;
use super::merit::{Qualities, World};
use super::proposal::Proposal;
use super::rehearsal::Rehearsal;
use super::{Repair, RepairKind, nonsense, wording};
use crate::defect::Defect;
use crate::lexicon::Unread;
use crate::repairs::mutation::Size;
use crate::runs::replay::Replayer;
use crate::subject::Subject;
use crate::suspects::Suspects;
use crate::trial::Baseline;

/// The first scripts stay, and each run that fails in a search takes the place of an older one of the rest.
const FIRST_SCRIPTS: usize = 4;
const MOST_SCRIPTS: usize = 12;
const SMALL_SEARCH: usize = 1_000;
/// What reading a spec costs beside exploring a state, for each so many bytes.
const BYTES_FOR_A_STATE: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// All the selected groups have to go, and none may come.
    Whole,
    /// Those in focus have to go. Groups may come that those can have hidden.
    Part,
}

pub(super) enum Attempt {
    /// It is no valid spec, or has other events.
    Inapplicable,
    /// Perhaps with a run that others may fail on too.
    Failed(Option<Vec<EventId>>),
    Undecided,
    /// It was not seen to fail in the groups in focus, only in others.
    NearMiss,
    Works(Box<Repair>, Arc<Exploration>),
}

pub(super) struct Bench<'a> {
    pub defect: &'a Defect,
    pub suspects: &'a Suspects,
    baseline: Baseline<'a>,
    values: Values,
    deadness: f64,
    recurring: u64,
    scripts: Vec<Vec<EventId>>,
    is_avoidable: bool,
}

/// What a group of the changed spec means for the change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bearing {
    None,
    /// A further change may mend it.
    Remaining,
    Fatal,
}

impl<'a> Bench<'a> {
    pub fn new(defect: &'a Defect, suspects: &'a Suspects) -> Self {
        let exploration = &defect.exploration;
        Self {
            defect,
            suspects,
            baseline: Baseline::new(defect),
            values: Values::of(exploration),
            deadness: deadness(exploration),
            recurring: recurring(exploration, |state| !defect.hopeless.has(state)),
            scripts: Vec::new(),
            is_avoidable: exploration.realizability() == Realizability::Realizable,
        }
    }

    /// The selected groups of the same kind and scenario as the first. One cause is likely behind them all.
    pub fn is_in_focus(&self, key: &GroupKey) -> bool {
        let first = self.defect.keys[0];
        (key.kind, key.scenario) == (first.kind, first.scenario) && self.defect.has(key)
    }

    pub fn is_selected(&self, changed: &Exploration, key: GroupKey) -> bool {
        self.defect.has(&self.as_before(changed.program(), key))
    }

    pub fn learn_from(&mut self, evidence: &Evidence<'_>) {
        let spread = evidence.failing.iter().step_by(evidence.failing.len().div_ceil(FIRST_SCRIPTS).max(1));
        self.scripts = spread.map(|run| run.events.clone()).collect();
    }

    pub fn learn(&mut self, run: Vec<EventId>) {
        if !self.scripts.contains(&run) {
            self.scripts.insert(FIRST_SCRIPTS.min(self.scripts.len()), run);
            self.scripts.truncate(MOST_SCRIPTS);
        }
    }

    /// A new scenario comes before the temporary ones, and so changes their numbers.
    fn as_before(&self, changed: &Program, key: GroupKey) -> GroupKey {
        let own = self.defect.program().spec.own_scenarios().len();
        let added = changed.spec.own_scenarios().len() - own;
        let before = |id: usize| {
            if id < own {
                id
            } else if id < own + added {
                usize::MAX
            } else {
                id - added
            }
        };
        GroupKey { scenario: key.scenario.map(before), ..key }
    }

    /// `length` is that of some run into the group.
    fn bearing(&self, changed: &Program, key: GroupKey, length: usize) -> Bearing {
        let (key, first) = (self.as_before(changed, key), self.defect.keys[0]);
        let is_like_focus = (key.kind, key.scenario) == (first.kind, first.scenario);
        match (self.baseline.had(&key), self.defect.has(&key)) {
            _ if !key.kind.is_defect() => {
                if self.baseline.had(&key) {
                    Bearing::None
                } else {
                    Bearing::Fatal
                }
            }
            (true, false) => Bearing::None,
            _ if is_like_focus => Bearing::Fatal,
            (true, true) => Bearing::Remaining,
            // What fails sooner, or in a way that the change itself brings, only masks the defect.
            _ if length <= self.defect.examples[0].events.len() || key.scenario == Some(usize::MAX) => Bearing::Fatal,
            _ if matches!(key.kind, Kind::Deadlock | Kind::Divergence) => Bearing::Fatal,
            _ => Bearing::Remaining,
        }
    }

    fn compile(&self, proposal: &Proposal) -> Option<Arc<Program>> {
        let old = self.defect.program();
        let spec = old.spec.edited(&proposal.change).ok()?;
        let mut config = Config { is_lenient: true, ..old.config.clone() };
        if let Subject::Constant(id) = proposal.subject {
            config.constants.remove(&old.spec.constants[id].name);
        }
        let program = Program::compile(Arc::new(spec), &config).ok()?;
        let is_alike = (program.event_count(), program.objects.len()) == (old.event_count(), old.objects.len());
        is_alike.then(|| Arc::new(program))
    }

    /// Also gives the work that it took, in states.
    pub fn attempt(&self, proposal: &Proposal, mode: Mode) -> (Attempt, usize) {
        checker::budget::checkpoint();
        let files = self.defect.program().spec.source.files();
        let mut work = files.iter().map(|it| it.text.len()).sum::<usize>() / BYTES_FOR_A_STATE;
        let Some(program) = self.compile(proposal) else { return (Attempt::Inapplicable, work) };
        let (mut rehearsal, mut worst) = (Rehearsal::new(&program), Bearing::None);
        for script in &self.scripts {
            let (keys, length) = rehearsal.play(script);
            worst = keys.into_iter().map(|key| self.bearing(&program, key, length)).fold(worst, Bearing::max);
            if worst == Bearing::Fatal {
                break;
            }
        }
        work += (rehearsal.steps + program.instances.len()) * 3;
        let is_out = |worst| worst == Bearing::Fatal || worst == Bearing::Remaining && mode == Mode::Whole;
        let verdict = |worst, run| if worst == Bearing::Fatal { Attempt::Failed(run) } else { Attempt::NearMiss };
        if is_out(worst) {
            return (verdict(worst, None), work);
        }
        if nonsense::mixes_quantities(proposal, [&self.defect.program().spec, &program.spec]) {
            return (Attempt::Failed(None), work);
        }
        let room = self.baseline.room();
        let stop_at_first_defect = mode == Mode::Whole && self.defect.is_every_defect();
        for states in [SMALL_SEARCH, room / 10, room].into_iter().filter(|&it| it == room || it * 4 < room) {
            let changed =
                Exploration::of(program.clone(), &Limits { states, stop_at_first_defect, ..Limits::default() });
            work += changed.graph.state_count();
            let bearings =
                changed.groups.iter().map(|it| (self.bearing(&program, it.key, it.example.len() + it.cycle.len()), it));
            if let Some((worst, group)) = bearings.max_by_key(|(bearing, _)| *bearing).filter(|(it, _)| is_out(*it)) {
                return (verdict(worst, group.cycle.is_empty().then(|| group.example.clone())), work);
            }
            if changed.graph.cut.is_none() {
                work += 2 * changed.graph.state_count();
                return (self.judge(proposal, changed), work);
            }
        }
        (Attempt::Undecided, work)
    }

    /// Whether a run that a requirement or monitor objected to goes just as it did, so that only the verdict is new.
    fn overlooks_a_violation(&self, changed: &Arc<Program>) -> bool {
        let old = self.defect.program();
        let is_judge =
            |id: usize| matches!(old.spec.scenarios[id].kind, ScenarioKind::Requirement | ScenarioKind::Monitor);
        let is_objection = |key: &GroupKey| key.kind == Kind::Safety && key.scenario.is_some_and(is_judge);
        let examples = self.defect.keys.iter().zip(&self.defect.examples);
        examples.filter(|(key, _)| self.is_in_focus(key) && is_objection(key)).any(|(_, run)| {
            let [before, now] = [old, changed].map(|program| Replayer::new(program).replay(run).steps);
            let are_alike = |at: usize| {
                (0..old.objects.len())
                    .all(|it| old.attributes(&before[at].after, it) == changed.attributes(&now[at].after, it))
            };
            before.len() == now.len() && (0..now.len()).all(are_alike)
        })
    }

    fn judge(&self, proposal: &Proposal, changed: Exploration) -> Attempt {
        if self.baseline.loss(&changed, &proposal.replaced).is_some() {
            return Attempt::Failed(None);
        }
        let (comparison, values) = (self.baseline.compare(&changed.graph), Values::of(&changed));
        if nonsense::find(self.defect, proposal, &changed, &comparison, [&self.values, &values]).is_some() {
            return Attempt::Failed(None);
        }
        let (program, spec) = (changed.program(), &self.defect.program().spec);
        let defects =
            |it: &Exploration| it.groups.iter().map(|it| it.key).filter(|it| it.kind.is_defect()).collect::<Vec<_>>();
        let left = defects(&changed);
        // Of a definition that rules and requirements both read, only a run shows which of them a change is for.
        let moves_the_goal = matches!(proposal.subject, Subject::Definition(_)) && self.overlooks_a_violation(program);
        let kind = if moves_the_goal { RepairKind::Weakening } else { proposal.kind };
        let weakened = proposal.subject.scenario().filter(|_| proposal.kind == RepairKind::Weakening);
        let assumes = proposal.is_about_the_environment(spec);
        let uncovered: Vec<_> = left
            .iter()
            .filter(|&&key| !self.baseline.had(&self.as_before(program, key)))
            .map(|key| key.title(program))
            .collect();
        if !uncovered.is_empty() && nonsense::withholds_the_event(self.defect, &changed) {
            return Attempt::Failed(None);
        }
        let growth =
            |measure: &dyn Fn(&Program) -> usize| measure(program) as f64 - measure(self.defect.program()) as f64;
        let qualities = Qualities {
            kind,
            cost: proposal.cost,
            oddities: growth(&oddness),
            phrases: growth(&|it| wording::phrases(&it.spec)),
            aptness: growth(&|it| wording::aptness(&it.spec, spec.own_scenarios().len())),
            is_avoidable: self.is_avoidable,
            behaviour_kept: comparison.kept,
            strength_kept: weakened.map_or(1.0, |it| self.baseline.strength_kept(&changed.graph, it)),
            suspicion: self.suspects.score_of(proposal.subject),
            defects_left: (left.len() as f64 / defects(&self.defect.exploration).len().max(1) as f64).min(1.0),
            deadness: deadness(&changed) - self.deadness,
            values_lost: self.values.lost_in(&values),
            recurrence_lost: (self.recurring & !recurring(&changed, |_| true)).count_ones() as usize,
            uses_the_unread: proposal.size == Size::Invention
                && !assumes
                && Unread::of(&program.spec).counts()[0] < Unread::of(spec).counts()[0],
            world: match () {
                _ if !assumes || comparison.revives => World::Same,
                _ if proposal.assumes_no_conflict => World::AssumedConflictFree,
                _ if comparison.has_new_environment_moves => World::Redrawn,
                _ if self.is_avoidable => World::Blamed,
                _ => World::Narrowed,
            },
            uncovers: !uncovered.is_empty() && self.defect.is_every_defect(),
        };
        let repair = Repair {
            kind,
            description: proposal.description.clone(),
            text: program.spec.file_text().to_owned(),
            constants: proposal
                .series_member
                .iter()
                .filter(|_| matches!(proposal.subject, Subject::Constant(_)))
                .cloned()
                .collect(),
            behaviour_kept: comparison.kept,
            loses_only_failures: comparison.loses_only_failures,
            other_defects: left.len(),
            uncovered,
            places: vec![(proposal.subject, proposal.place)],
            merit: qualities.merit(),
            program: program.clone(),
            cost: proposal.cost,
            deadness: qualities.deadness,
            series: proposal.series_member.as_ref().map(|(name, _)| name.clone()),
            graph_size: [changed.graph.state_count(), changed.graph.transition_count()],
            defects_left: qualities.defects_left,
        };
        Attempt::Works(Box::new(repair), Arc::new(changed))
    }
}
