//! Slices in sentences: for one run, and for the group as a whole.

mod nearest_passing;
pub mod patterns;
pub mod recording;
pub mod slice;
pub mod turning;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use checker::engine::{Enabledness, Kind, Program};
use checker::explore::GroupKey;
use indexmap::IndexMap;
use language::text::{counted, grouped, listed, percent};
use language::{Side, Span, Spec};
use rayon::prelude::*;
use traces::sets::Trace;

use crate::causes::slice::{Cause, Role, Slice};
use crate::defect::Defect;
use crate::finding::{Finding, Passage};
use crate::runs::replay::{Replay, Replayer};

impl Slice {
    /// The causes of one failing run, which need not be in any graph.
    pub fn account(program: &Arc<Program>, run: &Trace, keys: &[GroupKey]) -> (Self, Vec<Passage>) {
        Self::account_of(&Replayer::new(program).replay(run), run, keys)
    }

    pub(crate) fn account_of(replay: &Replay, run: &Trace, keys: &[GroupKey]) -> (Self, Vec<Passage>) {
        let (slice, program) = (Slice::of(replay, keys), &replay.program);
        let violated = slice.causes.iter().filter(|cause| cause.role == Role::Violated).map(Cause::finding);
        let endless = (replay.cycle > 0).then(|| {
            let first = replay.events.len() - replay.cycle;
            let is_alone = replay.events[first..].iter().all(|&event| program.side(event) == Side::System);
            let diverges = is_alone && keys.iter().any(|key| key.kind == Kind::Divergence);
            let rest = if diverges { " The system never gives the environment another turn." } else { "" };
            Finding::new(format!("From step {} on, the run goes round for ever.{rest}", first + 1)).at_step(first + 1)
        });
        let passages = [
            ("The violation", violated.chain(endless).chain(waits(replay)).collect()),
            ("What is switched off", if replay.is_forced { Vec::new() } else { switched_off(replay, run) }),
            ("What failed to happen", slice.omissions()),
            ("What led there", slice.history(replay)),
        ];
        let told = passages.into_iter().filter(|(_, findings)| !findings.is_empty());
        (slice, told.map(|(title, findings)| Passage::new(title, Some(run), findings)).collect())
    }

    /// As a tree, in which each finding gives a reason for the one above it.
    pub(crate) fn omissions(&self) -> Vec<Finding> {
        let mut reasons: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
        for (id, cause) in self.causes.iter().enumerate().filter(|(_, cause)| cause.role.is_omission()) {
            reasons.entry(cause.parent.filter(|&it| self.causes[it].role.is_omission())).or_default().push(id);
        }
        let below = |parent, depth| reasons.get(&parent).into_iter().flatten().rev().map(move |&id| (id, depth));
        let (mut findings, mut open) = (Vec::new(), below(None, 0).collect::<Vec<_>>());
        let mut said = BTreeSet::new();
        while let Some((id, depth)) = open.pop() {
            findings.extend(said.insert(&self.causes[id].text).then(|| Finding { depth, ..self.causes[id].finding() }));
            open.extend(below(Some(id), depth + 1));
        }
        findings
    }

    /// Steps that take the same event for the same reasons are told once.
    fn history(&self, replay: &Replay) -> Vec<Finding> {
        let mut of_step: BTreeMap<usize, Vec<&Cause>> = self.steps.iter().map(|&step| (step, Vec::new())).collect();
        for cause in self.causes.iter().filter(|it| !it.role.is_omission() && it.role != Role::Violated) {
            cause.step.and_then(|step| of_step.get_mut(&step)).into_iter().for_each(|here| here.push(cause));
        }
        let mut alike: IndexMap<_, (Vec<usize>, Vec<&Cause>)> = IndexMap::new();
        for (step, mut here) in of_step {
            let requesters: Vec<_> = here.iter().filter(|it| it.role == Role::Requested).map(|it| it.span).collect();
            // That a request moves its own scenario on goes without saying.
            here.retain(|it| it.role != Role::Moved || !requesters.contains(&it.span));
            here.sort_by_key(|cause| cause.role != Role::Requested);
            let reasons: BTreeSet<&str> = here.iter().map(|it| it.text.as_str()).collect();
            alike.entry((replay.events[step - 1], reasons)).or_insert((Vec::new(), here)).0.push(step);
        }
        let mut findings: Vec<Finding> = Vec::new();
        for (steps, here) in alike.into_values() {
            let again = match steps[..] {
                [_, .., last] => format!(", {} times up to step {last}", grouped(steps.len())),
                _ => String::new(),
            };
            findings.push(Finding::new(format!("{}{again}", replay.name_of_step(steps[0]))).at_step(steps[0]));
            findings.extend(here.into_iter().map(|cause| Finding { depth: 1, step: None, ..cause.finding() }));
        }
        findings.dedup();
        if self.is_cut {
            findings.insert(0, Finding::new("There are too many causes to follow them all. These are the nearest."));
        }
        findings
    }
}

/// How long each starved `must` has waited, and the last events that the objects concerned received.
fn waits(replay: &Replay) -> Vec<Finding> {
    let (program, mut findings) = (&replay.program, Vec::new());
    let mut concerned: Vec<_> = replay.last_event().into_iter().collect();
    for must in replay.starved() {
        let situation = replay.situation(replay.states.len() - 1);
        let is_its = |statement| statement == must.statement || !program.is_written(must);
        let offers = situation.offers[must.instance].iter().filter(|it| is_its(it.statement) && it.sync_kind.awaits());
        let awaited: Vec<_> = offers.map(|offer| offer.event).collect();
        let (name, since) = (&program.instances[must.instance].name, replay.rests_since(must));
        let what =
            if awaited.is_empty() { "its condition".to_owned() } else { listed(program.event_names(&awaited), "or") };
        let length = counted(replay.events.len() - since, "event");
        let text = format!("{name} has waited for {what} since {}, through {length}.", replay.name_of_step(since));
        findings.push(Finding::new(text).at_step(since).at(program.span_of(must)));
        concerned.extend(awaited);
    }
    let receivers: BTreeSet<usize> = concerned.iter().filter_map(|&it| Some(program.route(it)?[1])).collect();
    for object in receivers {
        let before_end = &replay.events[..replay.states.len().saturating_sub(1)];
        for side in [Side::System, Side::Environment] {
            let is_to_it =
                |&event: &_| program.side(event) == side && program.route(event).is_some_and(|it| it[1] == object);
            if let Some(at) = before_end.iter().rposition(is_to_it) {
                let (name, from) = (&program.objects[object].name, format!("{side:?}").to_lowercase());
                let text =
                    format!("The last that {name} received from the {from} was {}.", replay.name_of_step(at + 1));
                findings.push(Finding::new(text).at_step(at + 1));
            }
        }
    }
    findings
}

/// Replays the run with each scenario that is off switched on, to see whether it would have stepped in.
fn switched_off(replay: &Replay, run: &Trace) -> Vec<Finding> {
    let program = &replay.program;
    let intervention = |scenario: usize| {
        let config = program.config.switched(program, scenario, true);
        let other = Arc::new(program.with(&config).ok()?);
        let changed = Replayer::new(&other).replay(run);
        let time = changed.events.len();
        let situation = &(time < changed.states.len()).then(|| changed.situation(time))?;
        let is_its = |(instance, _): &(usize, _)| other.instances[*instance].scenario == scenario;
        let request = |event| situation.offers_of(event).filter(|(_, offer)| offer.sync_kind.requests()).find(is_its);
        let ((instance, offer), deed) = match run.events.get(time).map(|&event| other.enabledness(situation, event)) {
            Some(Enabledness::Prevented(blocks)) => (blocks.into_iter().find(is_its)?, "prevented"),
            _ => (situation.enabled.iter().find_map(|&event| request(event))?, "requested"),
        };
        let (name, event) = (&other.instances[instance].name, other.event_name(offer.event));
        let since = changed.name_of_step(changed.last_move(instance, time).unwrap_or(0));
        let doc = &program.spec.scenarios[scenario].doc;
        let text = format!("Switched on, {name} would have {deed} {event}, because of {since}. {doc}");
        Some(Finding::new(text.trim_end()).at_step(time).at(offer.span).key())
    };
    let is_off = |&scenario: &usize| program.roster[scenario].iter().any(|switch| !switch.on);
    (0..program.spec.scenarios.len()).filter(is_off).filter_map(intervention).collect()
}

impl Defect {
    pub(crate) fn slices(&self) -> Vec<Slice> {
        let (runs, budget) = (&self.sample.failing, checker::budget::current());
        let sliced = |share: &[Trace]| {
            let mut replayer = Replayer::new(self.program());
            Vec::from_iter(share.iter().map(|run| Slice::of(&replayer.replay(run), &self.keys)))
        };
        let shares = runs.par_chunks(runs.len().div_ceil(rayon::current_num_threads()).max(1));
        shares.flat_map_iter(|share| budget.enter(|| sliced(share))).collect()
    }

    /// The intersection of the failing runs' slices, and the rest of their union.
    pub fn shared_causes(&self) -> [Passage; 2] {
        shared_by(&self.program().spec, &self.slices())
    }
}

pub(crate) fn shared_by(spec: &Spec, slices: &[Slice]) -> [Passage; 2] {
    let mut counts: BTreeMap<(Span, Option<usize>), usize> = BTreeMap::new();
    for slice in slices {
        let places: BTreeSet<_> = slice.causes.iter().map(|it| (it.span, it.scenario)).collect();
        places.into_iter().for_each(|place| *counts.entry(place).or_default() += 1);
    }
    [true, false].map(|is_shared| {
        let finding = |(&(span, scenario), &count): (&(Span, Option<usize>), &usize)| {
            let owner = scenario.map(|it| format!("{}: ", spec.scenarios[it].name)).unwrap_or_default();
            let share = if is_shared { String::new() } else { format!(", in {}", percent(count, slices.len())) };
            Finding::new(format!("{owner}`{}`{share}", spec.source.quote(span))).at(span)
        };
        let title = if is_shared { "In the slice of each of these failing runs" } else { "In only some slices" };
        Passage::new(
            title,
            None,
            counts.iter().filter(|(_, count)| (**count == slices.len()) == is_shared).map(finding),
        )
    })
}
