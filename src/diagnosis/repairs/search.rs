//! Tries the proposals of all families in turn, and goes on from those that help but are not enough.

use std::collections::BTreeMap;
use std::sync::Arc;

use checker::budget;
use checker::explore::{Exploration, Group};
use language::Value;
use language::text::counted;
use rayon::prelude::*;

use super::attempt::{Attempt, Mode, Validator};
use super::grammar::{self, Evidence, Form, Proposal};
use super::queues::Queues;
use super::score::Score;
use super::{Repair, RepairBudget, RepairKind, Repairs, worst_wait};
use crate::defect::Defect;
use crate::sample::Sample;
use crate::suspects::Suspects;

const MOST_CHANGES: usize = 4;
/// How many first changes that help, but not enough, are each tried with further ones.
const BEAM: usize = 2;
/// The budget is looked at between batches, so that the result does not depend on threads.
const REHEARSED_AT_ONCE: usize = 48;
const EXPLORED_AT_ONCE: usize = 6;
const FIRST_VALUES: usize = 12;
/// A change that cannot come first is tried for the list's sake, if its size is within this of the best repair's points.
const MARGIN: f64 = 1.0;
const MOST_KEPT: usize = 200;

struct Search<'a> {
    validator: Validator<'a>,
    suspects: &'a Suspects,
    repair_budget: RepairBudget,
    spent: usize,
    repairs: Repairs,
    /// For each constant, the values that were tried, and whether each works.
    series: BTreeMap<String, Vec<(Value, bool)>>,
    /// Those that mend the first groups, and leave or bring others.
    near_misses: Vec<Proposal>,
    partial: Vec<(Repair, Arc<Exploration>)>,
    /// Those that remove the first groups and leave other selected ones. They are offered only if nothing else is.
    stopgaps: Vec<Repair>,
    /// How many changes a repair may still have.
    changes: usize,
    /// The fewest points that a change may have which was too large to explore.
    undecided: f64,
}

impl Defect {
    /// If the budget runs out, it gives what it has found. Meanwhile it publishes that as its progress.
    pub fn repairs(&self, suspects: &Suspects, repair_budget: RepairBudget) -> Repairs {
        match &self.program().host {
            Some(host) => super::threads::repairs(self, &**host, repair_budget),
            None => self.repairs_by(MOST_CHANGES, suspects, repair_budget),
        }
    }

    fn repairs_by(&self, changes: usize, suspects: &Suspects, repair_budget: RepairBudget) -> Repairs {
        // A run that ends is far quicker to try changes on, so of several groups such a one is mended first.
        if let Some(finite @ 1..) = self.examples.iter().position(|it| it.cycle == 0)
            && let groups = self.exploration.groups.iter().filter(|it| self.has(&it.key)).collect()
            && let Some(mut reordered) = Defect::of_groups(&self.exploration, groups)
        {
            reordered.keys.swap(0, finite);
            reordered.examples.swap(0, finite);
            return reordered.repairs_by(changes, suspects, repair_budget);
        }
        let repairs = Repairs {
            is_complete: self.graph().cut.is_none(),
            has_run_out: false,
            ..Repairs::untried(&self.exploration)
        };
        let Ok(validator) = budget::attempt(|| Validator::new(self, repair_budget.is_ablation)) else {
            return Repairs::untried(&self.exploration);
        };
        let (series, near_misses, partial, stopgaps) = Default::default();
        let mut search = Search {
            validator,
            suspects,
            repair_budget,
            spent: 0,
            repairs,
            series,
            near_misses,
            partial,
            stopgaps,
            changes,
            undecided: f64::INFINITY,
        };
        let outcome = budget::attempt(|| search.run());
        search.repairs.has_run_out |= outcome.is_err() || budget::stopped().is_some() && !search.repairs.is_complete;
        budget::exempt(|| search.so_far())
    }
}

impl Search<'_> {
    fn run(&mut self) {
        budget::announce("Thinking of changes");
        let (defect, suspects, whole) = (self.validator.defect, self.suspects, self.repair_budget.states);
        if self.changes == MOST_CHANGES && whole > 0 {
            self.repairs.deadlines = worst_wait::remarks(defect, &self.validator.judge.baseline);
        }
        let evidence = Evidence::of(defect, |key| self.validator.is_in_focus(key));
        self.validator.learn_from(&evidence);
        let mut constants = self.in_order(grammar::constants(defect));
        // The likeliest values are tried at once, for a first answer while the rest is being thought of.
        let likeliest = constants.drain(..FIRST_VALUES.min(constants.len())).collect();
        self.work_through(&mut Queues::of([likeliest]), Mode::Whole, whole, false);
        if self.has_enough() {
            return self.repairs.has_run_out = true;
        }
        let scores = suspects.scores();
        let (families, is_whole) = grammar::changes(defect, &evidence, |it| scores.get(&it).copied().unwrap_or(0.0));
        self.repairs.is_complete &= is_whole;
        let mut queues = Queues::of([constants].into_iter().chain(families.into_iter().map(|it| self.in_order(it))));
        // Where several scenarios are violated and no small change mends them all, there are likely several faults.
        self.work_through(&mut queues, Mode::Whole, whole / 6, false);
        let has_several = self.sound().next().is_none() && !defect.keys.iter().all(|it| self.validator.is_in_focus(it));
        if has_several {
            self.combine(1);
        }
        // Those that could still come first get most of the budget, and the others what is left of a smaller share.
        let (lead, share) = (self.lead(), whole / 5 * 2);
        let mut rest = queues.split_off(|it| !self.could_come_first(lead, it));
        let most = if self.changes == MOST_CHANGES && !has_several { whole / 10 * 9 } else { share };
        self.repairs.has_run_out |= !self.work_through(&mut queues, Mode::Whole, most, true);
        self.work_through(&mut rest, Mode::Whole, share, false);
        self.repairs.is_complete &= self.undecided >= self.lead();
        if !has_several || self.sound().next().is_none() && self.stopgaps.is_empty() {
            self.combine(if self.changes == MOST_CHANGES { BEAM } else { 1 });
        }
    }

    /// Goes on from the best few of the changes that help, but are not enough.
    fn combine(&mut self, beam: usize) {
        if self.has_enough() {
            return;
        }
        let (room, mut of_kind) = (self.room_for_a_first_change(), BTreeMap::<_, Vec<Proposal>>::new());
        let worth_trying =
            self.near_misses.drain(..).filter(|it| it.kind != RepairKind::Weakening && f64::from(it.size) < room);
        worth_trying.for_each(|it| of_kind.entry(it.kind).or_default().push(it));
        let mut queues = Queues::of(of_kind.into_values().map(|it| self.in_order(it)));
        let is_through = self.work_through(&mut queues, Mode::Part, self.spent + self.repair_budget.states / 10, false);
        self.repairs.has_run_out |= !is_through && self.sound().next().is_none();
        self.partial.truncate(if self.changes > 1 { beam } else { 0 });
        self.go_on();
    }

    /// By size, and then by suspicion.
    fn in_order(&self, mut proposals: Vec<Proposal>) -> Vec<Proposal> {
        let (suspects, scores) = (self.suspects, self.suspects.scores());
        proposals.retain(|it| !suspects.cleared.contains(&it.subject));
        let suspicion = |it: &Proposal| (30.0 * scores.get(&it.subject).copied().unwrap_or(0.0)) as i64;
        proposals.sort_by_cached_key(|it| 10 * i64::from(it.size) + i64::from(it.turn.min(20)) - suspicion(it));
        proposals
    }

    fn sound(&self) -> impl Iterator<Item = &Repair> {
        self.repairs.all.iter().filter(|it| !it.weakens() && it.objections.is_empty())
    }

    fn has_enough(&self) -> bool {
        self.repair_budget.stops_at_first && self.sound().next().is_some()
    }

    fn best_points(&self) -> f64 {
        self.sound().map(|it| it.score.points()).fold(f64::INFINITY, f64::min)
    }

    /// The best repair's points, without the unused parts that all repairs so far have too.
    fn lead(&self) -> f64 {
        let unused = self.sound().map(|it| it.score.unused).fold(f64::INFINITY, f64::min);
        self.sound().map(|it| it.score.points_beyond(unused)).fold(f64::INFINITY, f64::min)
    }

    fn could_come_first(&self, lead: f64, proposal: &Proposal) -> bool {
        self.validator.judge.foresee(proposal).points() < lead
    }

    /// The most that a first change can have against it, if with a second it is to beat the best repair so far.
    fn room_for_a_first_change(&self) -> f64 {
        let whole = self.sound().filter(|it| it.new_groups() == 0);
        let points = whole.map(|it| it.score.points_beyond(self.validator.judge.unused as f64));
        points.fold(f64::INFINITY, f64::min) - f64::from(Form::SwitchOn.size())
    }

    /// Says whether it came to their end. With `only_to_win`, it passes over those that can no longer come first.
    fn work_through(&mut self, queues: &mut Queues, mode: Mode, repair_budget: usize, only_to_win: bool) -> bool {
        let mut best = f64::INFINITY;
        // On quick replays and on searches, which get equal shares.
        let mut spent = [0; 2];
        while queues.has_any_to_rehearse() || queues.has_any_to_explore() {
            if self.spent >= repair_budget || budget::stopped().is_some() || self.has_enough() {
                return false;
            }
            let explores = queues.has_any_to_explore() && (spent[1] < spent[0] || !queues.has_any_to_rehearse());
            let batch: Vec<Proposal> = match explores {
                true => std::iter::from_fn(|| queues.next_to_explore()).take(EXPLORED_AT_ONCE).collect(),
                false => std::iter::from_fn(|| queues.next_to_rehearse()).take(REHEARSED_AT_ONCE).collect(),
            };
            let budget = budget::current();
            let attempt =
                |it: &Proposal| budget.enter(|| budget::attempt(|| self.validator.attempt(it, mode, explores)));
            let attempts: Vec<_> = batch.par_iter().with_max_len(1).map(attempt).collect();
            let mut has_news = false;
            for (proposal, attempt) in batch.into_iter().zip(attempts) {
                let (attempt, work) = attempt.unwrap_or((Attempt::Undecided, 0));
                (self.spent, spent[usize::from(explores)]) = (self.spent + work, spent[usize::from(explores)] + work);
                self.repairs.tried += usize::from(mode == Mode::Whole && !explores);
                if matches!(attempt, Attempt::Works(..)) {
                    has_news = true;
                    queues.has_worked(&proposal);
                }
                match attempt {
                    Attempt::Promising(missed) => queues.has_passed(proposal, missed),
                    _ => self.record(proposal, attempt, mode),
                }
            }
            self.report(has_news);
            if self.best_points() < best {
                let lead;
                (best, lead) = (self.best_points(), self.lead());
                queues.split_off(|it| {
                    f64::from(it.size) > best + MARGIN || only_to_win && !self.could_come_first(lead, it)
                });
            }
        }
        true
    }

    fn record(&mut self, proposal: Proposal, attempt: Attempt, mode: Mode) {
        let is_decided = !matches!(attempt, Attempt::Undecided | Attempt::Inapplicable);
        if let Some((name, value)) = proposal.series_member.as_ref().filter(|_| is_decided && mode == Mode::Whole) {
            let works = matches!(&attempt, Attempt::Works(it, _) if it.objections.is_empty());
            self.series.entry(name.clone()).or_default().push((*value, works));
        }
        match attempt {
            Attempt::Inapplicable | Attempt::Promising(_) => {}
            Attempt::Failed(run) => run.into_iter().for_each(|it| self.validator.learn(it)),
            Attempt::Undecided => {
                let more_states = self.validator.judge.growth(&proposal, self.validator.judge.baseline.room());
                self.undecided =
                    self.undecided.min(Score { more_states, ..self.validator.judge.foresee(&proposal) }.points());
            }
            Attempt::NearMiss(run) => {
                run.into_iter().for_each(|it| self.validator.learn(it));
                self.near_misses.push(proposal);
            }
            Attempt::Works(mut repair, changed) => {
                let is_left = changed.groups.iter().any(|group| self.validator.is_selected(&changed, group.key));
                let is_in_focus =
                    |it: &Group| self.validator.is_in_focus(&self.validator.judge.as_before(changed.program(), it.key));
                let is_clean = repair.objections.is_empty() && repair.caused.is_empty();
                repair.is_partial = is_left && is_clean && !changed.groups.iter().any(is_in_focus);
                if !is_left {
                    self.keep((*repair).clone());
                } else if repair.is_partial {
                    self.stopgaps.push((*repair).clone());
                }
                if mode == Mode::Part && repair.objections.is_empty() {
                    self.partial.push((*repair, changed));
                    self.partial.sort_by(|a, b| a.0.score.points().total_cmp(&b.0.score.points()));
                    self.partial.dedup_by(|a, b| a.0.runs == b.0.runs || a.0.repeats(&b.0));
                    self.partial.truncate(BEAM);
                }
            }
        }
    }

    fn keep(&mut self, repair: Repair) {
        let all = &mut self.repairs.all;
        let place = all.partition_point(|it| it.score.points() <= repair.score.points());
        let is_outdone = |it: &Repair| it.objections.is_empty() && it.runs == repair.runs && it.repeats(&repair);
        if self.repair_budget.is_ablation || !all[..place].iter().any(is_outdone) {
            all.insert(place, repair);
            all.truncate(if self.repair_budget.is_ablation { 10 * MOST_KEPT } else { MOST_KEPT });
        }
    }

    fn report(&self, has_news: bool) {
        budget::announce(format!("{} tried", counted(self.repairs.tried, "change")));
        if has_news && self.changes == MOST_CHANGES && !self.repair_budget.is_ablation {
            budget::current().progress().publish(Repairs { is_complete: false, has_run_out: true, ..self.so_far() });
        }
    }

    /// Repairs what the best partial repairs leave.
    fn go_on(&mut self) {
        let states = self.repair_budget.states.saturating_sub(2 * self.spent).max(self.repair_budget.states / 2);
        let repair_budget =
            RepairBudget { states: states / self.partial.len().max(1), is_ablation: false, ..self.repair_budget };
        for (first, changed) in std::mem::take(&mut self.partial) {
            let defect = self.validator.defect;
            let is_left = |key: checker::explore::GroupKey| {
                let is_ours = defect.is_every_defect() || first.caused.contains(&key.title(changed.program()));
                self.validator.is_selected(&changed, key) || is_ours && key.kind.is_defect()
            };
            let left = changed.groups.iter().filter(|group| is_left(group.key)).collect();
            let has_a_chance = first.score.followed_by(Default::default()).points() < self.room_for_a_first_change();
            let Some(mut rest) = Defect::of_groups(&changed, left).filter(|_| has_a_chance) else { continue };
            rest.sample = Sample::least(&rest);
            let fresh = rest.suspects();
            let further = rest.repairs_by(self.changes - 1, &fresh.clearing(&self.suspects.cleared), repair_budget);
            self.repairs.tried += further.tried;
            self.repairs.has_run_out |= further.has_run_out && self.sound().next().is_none();
            let written = defect.program().spec.own_scenarios().len();
            let is_second_thought = |it: &Repair| it.places.iter().any(|it| it.0.scenario() >= Some(written));
            let next = further.found.into_iter().filter(|it| !it.weakens() && !is_second_thought(it));
            for both in next.take(BEAM + 1).map(|next| first.followed_by(next)) {
                match both.is_partial {
                    true => self.stopgaps.extend(first.is_partial.then_some(both)),
                    false => self.keep(both),
                }
            }
            self.report(true);
        }
    }

    fn so_far(&self) -> Repairs {
        // A change that brings a group is no news beside the same with a further change that mends that.
        let is_completed = |it: &&Repair| {
            let completes = |other: &Repair| other.other_defects == 0 && other.description.starts_with(&it.description);
            it.new_groups() > 0 && self.repairs.all.iter().any(completes)
        };
        let mut all = Vec::from_iter(self.repairs.all.iter().filter(|it| !is_completed(it)).cloned());
        if self.sound().next().is_none() {
            let fewest = self.stopgaps.iter().map(|it| it.other_defects).min();
            all.extend(self.stopgaps.iter().filter(|it| Some(it.other_defects) == fewest).cloned());
        }
        for repair in all.iter_mut().filter(|it| it.places.len() == 1 && it.new_groups() == 0) {
            if let Some(outcomes) = repair.constants.first().and_then(|(name, _)| self.series.get(name)) {
                repair.description = format!("{} {}", repair.description, grammar::range(&mut outcomes.clone()));
            }
        }
        Repairs { is_complete: self.repairs.is_complete && !self.repairs.has_run_out, ..self.repairs.with(all, false) }
    }
}
