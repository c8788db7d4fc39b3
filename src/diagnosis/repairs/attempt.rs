//! Tries one proposal: first on runs that are known to fail, and then by ever larger searches.

use std::sync::Arc;

use checker::engine::{Config, Kind, Program};
use checker::explore::{Exploration, Group, GroupKey, Limits};
use traces::sets::Trace;

use super::grammar::{Evidence, Proposal, Run};
use super::judgement::Judge;
use super::quick_replay::QuickReplay;
use super::{Repair, RepairKind};
use crate::defect::Defect;
use crate::subject::Subject;

/// The first scripts stay, and each run that fails in a search takes the place of an older one of the rest.
const FIRST_SCRIPTS: usize = 4;
const MOST_SCRIPTS: usize = 12;
const GOOD_SCRIPTS: usize = 4;
const SMALL_SEARCH: usize = 1_000;
/// What reading a spec costs beside exploring a state, for each so many bytes.
const BYTES_FOR_A_STATE: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// All the selected groups have to go, and none may come.
    Whole,
    /// The shortest failing run has to go. A further change may see to the rest.
    Part,
}

pub(super) enum Attempt {
    /// It is no valid spec, or has other events.
    Inapplicable,
    /// Perhaps with a run that others may fail on too.
    Failed(Option<Trace>),
    /// The same, where it may do for [`Mode::Part`].
    NearMiss(Option<Trace>),
    Undecided,
    /// It has passed the quick replay, in which it could not take this share of the good runs' events.
    Promising(f64),
    Works(Box<Repair>, Arc<Exploration>),
}

pub(super) struct Validator<'a> {
    pub defect: &'a Defect,
    pub judge: Judge<'a>,
    scripts: Vec<Trace>,
    good_scripts: Vec<Trace>,
}

/// What a group of the changed spec means for the change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Severity {
    None,
    /// A further change may mend it.
    Remaining,
    Fatal,
}

impl<'a> Validator<'a> {
    pub fn new(defect: &'a Defect, is_ablation: bool) -> Self {
        Self { defect, judge: Judge::new(defect, is_ablation), scripts: Vec::new(), good_scripts: Vec::new() }
    }

    /// The selected groups of the same kind and scenario as the first. One cause is likely behind them all.
    pub fn is_in_focus(&self, key: &GroupKey) -> bool {
        let first = self.defect.keys[0];
        (key.kind, key.scenario) == (first.kind, first.scenario) && self.defect.has(key)
    }

    pub fn is_selected(&self, changed: &Exploration, key: GroupKey) -> bool {
        self.defect.has(&self.judge.as_before(changed.program(), key))
    }

    pub fn learn_from(&mut self, evidence: &Evidence<'_>) {
        let spread = evidence.failing.iter().step_by(evidence.failing.len().div_ceil(FIRST_SCRIPTS).max(1));
        let script = |run: &Run| Trace::of(run.events[..run.events.len() - run.cycle].to_vec(), run.cycle);
        self.scripts = spread.map(script).collect();
        self.good_scripts = evidence.good.iter().take(GOOD_SCRIPTS).map(script).collect();
    }

    pub fn learn(&mut self, run: Trace) {
        if !self.scripts.contains(&run) {
            self.scripts.insert(FIRST_SCRIPTS.min(self.scripts.len()), run);
            self.scripts.truncate(MOST_SCRIPTS);
        }
    }

    /// `length` is that of some run into the group. An edit `is_one_of_several` if it may mend just one way into a group.
    fn severity(&self, changed: &Program, key: GroupKey, length: usize, is_one_of_several: bool) -> Severity {
        let (key, first) = (self.judge.as_before(changed, key), self.defect.keys[0]);
        let is_later = length > self.defect.examples[0].events.len();
        match (self.judge.baseline.had(&key), self.defect.has(&key)) {
            (true, false) => Severity::None,
            _ if !key.kind.is_defect() => Severity::Fatal,
            _ if (key.kind, key.scenario) == (first.kind, first.scenario) => {
                if is_later && is_one_of_several && key.kind == Kind::Safety {
                    Severity::Remaining
                } else {
                    Severity::Fatal
                }
            }
            (true, true) => Severity::Remaining,
            // What fails sooner, or in a way that the change itself brings, only masks the defect.
            _ if !is_later || key.scenario == Some(usize::MAX) => Severity::Fatal,
            _ if matches!(key.kind, Kind::Deadlock | Kind::Divergence) => Severity::Fatal,
            _ => Severity::Remaining,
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

    /// Also gives the work that it took, in states. Without `explores`, it stops after the quick replay.
    pub fn attempt(&self, proposal: &Proposal, mode: Mode, explores: bool) -> (Attempt, usize) {
        checker::budget::checkpoint();
        let (spec, is_edit) = (&self.defect.program().spec, proposal.kind == RepairKind::Edit);
        let mut work = spec.source.files().iter().map(|it| it.text.len()).sum::<usize>() / BYTES_FOR_A_STATE;
        let Some(program) = self.compile(proposal) else { return (Attempt::Inapplicable, work) };
        let is_out = |worst| worst == Severity::Fatal || worst == Severity::Remaining && mode == Mode::Whole;
        let verdict = |worst, run| if worst == Severity::Fatal { Attempt::Failed(run) } else { Attempt::NearMiss(run) };
        let (mut quick_replay, mut worst, mut missed) = (QuickReplay::new(&program), Severity::None, 0);
        let (first_scripts, mut fail_sooner) = (self.scripts.len().min(FIRST_SCRIPTS), 0);
        for (at, script) in self.scripts.iter().chain(&self.good_scripts).enumerate() {
            let played = quick_replay.play(script);
            // If all of them do, the defect is only hidden behind another, even one that the spec has already.
            fail_sooner += usize::from(!played.groups.is_empty() && played.events.len() < script.events.len());
            if at + 1 == first_scripts && fail_sooner == first_scripts {
                worst = Severity::Fatal;
            }
            let severity = |&key: &GroupKey| self.severity(&program, key, played.events.len(), is_edit && at > 0);
            worst = played.groups.iter().map(severity).fold(worst, Severity::max);
            missed += if at < self.scripts.len() { 0 } else { played.missed };
            if is_out(worst) {
                break;
            }
        }
        work += (quick_replay.steps + program.instances.len()) * 3;
        if is_out(worst) {
            return (verdict(worst, None), work);
        } else if !explores {
            let share = missed as f64 / self.good_scripts.iter().map(|it| it.events.len()).sum::<usize>().max(1) as f64;
            let is_mixed = proposal.mixes_quantities([spec, &program.spec]);
            return (if is_mixed { Attempt::Inapplicable } else { Attempt::Promising(share) }, work);
        }
        let room = self.judge.baseline.room();
        let stop_at_first_defect = mode == Mode::Whole && self.defect.is_every_defect();
        for states in [SMALL_SEARCH, room / 10, room].into_iter().filter(|&it| it == room || it * 4 < room) {
            let changed =
                Exploration::of(program.clone(), &Limits { states, stop_at_first_defect, ..Limits::default() });
            work += changed.graph.state_count();
            let severity = |it: &Group| self.severity(&program, it.key, it.example.len() + it.cycle.len(), is_edit);
            if let Some(group) = changed.groups.iter().max_by_key(|it| severity(it)).filter(|it| is_out(severity(it))) {
                return (verdict(severity(group), Some(Trace::example_of(group))), work);
            }
            if changed.graph.cut.is_none() {
                let Some(repair) = self.judge.repair(proposal, &changed) else { return (Attempt::Failed(None), work) };
                work += 2 * changed.graph.state_count();
                return (Attempt::Works(Box::new(repair), Arc::new(changed)), work);
            }
        }
        (Attempt::Undecided, work)
    }
}
