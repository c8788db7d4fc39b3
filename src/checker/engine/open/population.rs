//! The state of a run with open objects, and its steps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::IndexSet;
use language::Side;
use rustc_hash::FxBuildHasher;

use super::enabled::found;
use super::objects::{Id, Ids, Objects, Packed, SeenIds};
use super::stand_ins::{OpenEvent, StandIns};
use super::table::{Binding, Entry, Table};
use super::targets::{Target, TimedEvent};
use crate::engine::witness::{Failure, Since, Stay, Who, Witness};
use crate::engine::{Culprit, Kind};

pub struct Population {
    pub(super) objects: Objects,
    pub(super) tables: Vec<Table>,
    /// The entries that bear on the whole: by a request, a condition that is false at rest, or a `Finish`.
    pub(super) noted: IndexSet<(usize, Binding), FxBuildHasher>,
    pub(super) watched: [bool; 2],
    pub(super) may_finish: bool,
    may_fail_at_rest: bool,
    /// For each entry with a deadline, its earliest. Those that no longer apply are passed over when they come up.
    timers: BinaryHeap<Reverse<(i64, u32, Binding)>>,
    /// At this many, those that no longer apply are taken out.
    most_timers: usize,
    /// Whether all objects of the run are known.
    is_complete: bool,
    is_short: AtomicBool,
}

/// What an instance still has to do.
pub enum Obligation<'a> {
    Stay(&'a Stay, Since),
    /// The event, and the line.
    Request(String, &'a str),
}

impl Population {
    /// Before the start. With a `seen_ids`, it knows all objects from there on.
    pub fn new(spec: &StandIns, seen_ids: Option<&SeenIds>, never_forgets: bool) -> Self {
        let mut objects = Objects::new(spec.model.open.len());
        objects.never_forgets = never_forgets || seen_ids.is_some();
        seen_ids.into_iter().flatten().for_each(|(class, name)| _ = objects.named(*class, name));
        let table = |it: &super::stand_ins::Layout| {
            Table::new(it.classes.len(), Entry::new(it.blank, Ids::new(), Default::default()), it.needs_index)
        };
        Self {
            objects,
            tables: spec.layouts.iter().map(table).collect(),
            noted: IndexSet::default(),
            watched: spec.watched,
            may_finish: false,
            may_fail_at_rest: false,
            timers: BinaryHeap::new(),
            most_timers: 0,
            is_complete: seen_ids.is_some(),
            is_short: AtomicBool::new(false),
        }
    }

    /// The number by which the next event knows an object.
    #[inline]
    pub fn object(&mut self, class: usize, name: &str) -> Id {
        self.objects.named(class, name)
    }

    pub(super) fn note_shortage(&self) {
        self.is_short.fetch_or(!self.is_complete, Ordering::Relaxed);
    }

    /// Whether an object that it did not know at the time could have changed a verdict.
    pub fn is_short(&self) -> bool {
        self.is_short.load(Ordering::Relaxed)
    }

    /// No more objects come.
    pub fn close(&mut self) {
        self.is_complete = !self.objects.has_forgotten;
    }

    /// Nothing, if it has forgotten any.
    pub fn seen_ids(&self) -> Option<SeenIds> {
        self.objects.seen_ids()
    }

    /// How many instances it stores.
    pub fn size(&self) -> usize {
        self.tables.iter().map(Table::len).sum()
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (usize, Binding, &Entry)> {
        self.tables
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.entries().map(move |(binding, entry)| (at, binding, entry)))
    }

    /// Why an event is not enabled, if it is not.
    pub fn why_not(&self, spec: &mut StandIns, event: &OpenEvent) -> Result<Option<String>, String> {
        let (timed_event, mut targets) =
            (TimedEvent { event: Some(event), now: Since::default(), occurs: false }, Vec::new());
        self.targets(spec, timed_event, None, &mut targets)?;
        self.refusal(spec, event, &targets)
    }

    /// Takes an event, or with none starts, and says whether that changed anything. If it `must_be_enabled` and is not,
    /// that is a failure, and the event is taken all the same.
    #[inline]
    pub fn take(
        &mut self,
        spec: &mut StandIns,
        (event, must_be_enabled): (Option<&OpenEvent>, bool),
        now: Since,
        witness: &mut impl Witness,
    ) -> Result<bool, String> {
        let has_effect = |it: &&OpenEvent| {
            !spec.model.program.spec.signatures[spec.forms[it.form as usize].signature].effect.is_empty()
        };
        let effect = event.filter(has_effect).map(|it| spec.effect(it, &self.objects)).transpose()?;
        let mut targets = std::mem::take(&mut spec.answers.targets);
        self.targets(spec, TimedEvent { event, now, occurs: true }, effect.as_ref(), &mut targets)?;
        if let Some(event) = event.filter(|_| must_be_enabled)
            && let Some(why) = self.refusal(spec, event, &targets)?
        {
            self.dead_end(spec, witness)?;
            let reason = format!("{} is not enabled: {why}", spec.label(event, &self.objects));
            witness.fail(self.at(spec, Some(event), Failure::new(Kind::NotEnabled, reason)));
        }
        if let Some(reason) = effect.as_ref().and_then(|(_, it)| it.fault.clone()) {
            self.blame(spec, event, &targets, Some(reason), witness);
            return Ok(true);
        }
        let has_fault = targets.iter().any(|it| it.moved.fault.is_some());
        if has_fault {
            self.blame(spec, event, &targets, None, witness);
        }
        let is_late = |it: &Target| it.moved.left.iter().any(|&at| it.old.since()[at].is_late);
        for target in targets.iter().filter(|it| is_late(it) && !self.tables[it.table].is_whole(it.binding)) {
            self.leave_late(spec, target, &targets, witness);
        }
        let mut has_changed = false;
        for Target { table, binding, old, new, moved } in targets.drain(..) {
            if self.tables[table].is_whole(binding) {
                moved.margins.iter().for_each(|&it| witness.margin(it));
                for &at in &moved.left {
                    let stay = &spec.locals[old.local as usize].stays[at];
                    witness.left(stay, old.since()[at], &|| spec.who(table, binding, &self.objects));
                }
            }
            if let Some(new) = new {
                has_changed |= moved.restarts_a_deadline || new.local != old.local || new.refs() != old.refs();
                self.store(spec, table, binding, new);
            }
        }
        spec.answers.targets = targets;
        if let Some((visible, effect)) = &effect {
            for (owner, Packed { form, refs }) in &effect.assigned {
                self.objects
                    .assign(owner.map(|it| visible.ids[it as usize]), Packed { form: *form, refs: visible.real(refs) });
                has_changed = true;
            }
        }
        if self.may_fail_at_rest && !has_fault {
            self.judge_at_rest(spec, event, witness)?;
        }
        self.objects.forget_unused();
        Ok(has_changed)
    }

    /// Each instance that a target with free roles stands for was reported late, so each has its own end to report.
    #[cold]
    fn leave_late(&self, spec: &StandIns, target: &Target, all: &[Target], witness: &mut impl Witness) {
        let Target { table, binding, ref old, ref moved, .. } = *target;
        let entry = self.tables[table].get(binding).0;
        let _ = self.members(&spec.layouts[table].classes, binding, &mut |member| {
            let is_finer = |it: &Target| {
                it.table == table && it.binding.rank() > binding.rank() && it.binding.join(member) == Some(member)
            };
            if self.tables[table].get(member).0 == entry && !all.iter().any(is_finer) {
                for &at in moved.left.iter().filter(|&&at| old.since()[at].is_late) {
                    let stay = &spec.locals[old.local as usize].stays[at];
                    witness.left(stay, old.since()[at], &|| spec.who(table, member, &self.objects));
                }
            }
            Continue::<()>(())
        });
    }

    fn at(&self, spec: &StandIns, event: Option<&OpenEvent>, mut failure: Failure) -> Failure {
        if failure.ids.is_empty() {
            failure.ids.extend(event.iter().flat_map(|it| &it.ids).map(|&it| self.objects.name(it).to_owned()));
        }
        Failure { label: event.map(|it| spec.label(it, &self.objects)), ..failure }
    }

    /// The order in which a program with all these objects would have its instances.
    fn order(&self, spec: &StandIns, table: usize, binding: Binding) -> impl Ord + use<> {
        (spec.layouts[table].scenario, binding.0.map(|it| self.objects.serial(it)), table)
    }

    /// Only the gravest kind counts, and after an error in the effect no instance moves.
    #[cold]
    fn blame(
        &self,
        spec: &StandIns,
        event: Option<&OpenEvent>,
        targets: &[Target],
        in_effect: Option<String>,
        witness: &mut impl Witness,
    ) {
        let counts =
            |it: &&Target| self.tables[it.table].is_whole(it.binding) && (in_effect.is_none() || it.moved.blocks);
        let mut faults =
            Vec::from_iter(targets.iter().filter(counts).filter_map(|it| Some((it, it.moved.fault.as_ref()?))));
        faults.sort_by_key(|(it, _)| self.order(spec, it.table, it.binding));
        let gravest = Kind::BY_PRECEDENCE.into_iter().find(|kind| faults.iter().any(|it| it.1.0 == *kind));
        for (target, (kind, what)) in faults.into_iter().filter(|it| gravest == Some(it.1.0)) {
            let who = spec.who(target.table, target.binding, &self.objects);
            witness.fail(self.at(spec, event, Failure::by(*kind, spec.layouts[target.table].scenario, who, what)));
        }
        in_effect.into_iter().for_each(|reason| witness.fail(self.at(spec, event, Failure::new(Kind::Error, reason))));
    }

    fn judge_at_rest(
        &mut self,
        spec: &mut StandIns,
        event: Option<&OpenEvent>,
        witness: &mut impl Witness,
    ) -> Result<(), String> {
        let fault = |&(table, binding): &(usize, Binding)| {
            Some((table, binding, spec.locals[self.tables[table].get(binding).1.local as usize].fault_at_rest?))
        };
        let mut uneasy = Vec::from_iter(self.noted.iter().filter_map(fault));
        if uneasy.is_empty() || self.contender(spec, Side::System, None, false)?.is_some() {
            return Ok(());
        }
        let (program, mut failures) = (spec.model.program.clone(), Vec::new());
        for &(table, binding, fault) in &uneasy {
            let (layout, instance) = (&spec.layouts[table], spec.model.instances[table]);
            let (culprit, id) = (Culprit { instance: Some(instance), fault }, event.map(|it| spec.event(it.form, [])));
            let kind = program.kind_of(id, &culprit);
            let what = format!("{} (line {})", culprit.reason(&program), program.line_name(culprit.span(&program)));
            let entry = self.tables[table].get(binding).1;
            let _ = self.covered(&layout.classes, (table, binding), |it| {
                for (stay, since) in spec.locals[entry.local as usize].stays.iter().zip(entry.since()) {
                    witness.left(stay, *since, &|| spec.who(table, it, &self.objects));
                }
                let failure = Failure::by(kind, layout.scenario, spec.who(table, it, &self.objects), &what);
                failures.push((self.order(spec, table, it), self.at(spec, event, failure)));
                Continue::<()>(())
            });
        }
        failures.sort_by(|a, b| a.0.cmp(&b.0));
        failures.into_iter().for_each(|(_, it)| witness.fail(it));
        uneasy.sort_by_key(|it| Reverse(it.1.rank()));
        for (table, binding, _) in uneasy {
            self.store(spec, table, binding, Entry::new(spec.layouts[table].blank, Ids::new(), Default::default()));
        }
        Ok(())
    }

    #[inline]
    fn store(&mut self, spec: &StandIns, table: usize, binding: Binding, entry: Entry) {
        let (local, due) = (&spec.locals[entry.local as usize], due(spec, &entry));
        let (old, is_kept) = self.tables[table].set(binding, entry, &mut self.objects);
        if is_kept && (local.bids != [false; 2] || local.fault_at_rest.is_some() || local.ends_run) {
            self.noted.insert((table, binding));
            self.may_finish |= local.ends_run;
            self.may_fail_at_rest |= local.fault_at_rest.is_some();
        } else if !self.noted.is_empty() {
            self.noted.swap_remove(&(table, binding));
        }
        if let Some(due) = due.filter(|&it| is_kept && old.is_none_or(|old| self::due(spec, &old) != Some(it))) {
            self.timers.push(Reverse((due, table as u32, binding)));
            if self.timers.len() > self.most_timers {
                let tables = &self.tables;
                self.timers.retain(|Reverse((time, table, binding))| {
                    tables[*table as usize].own(*binding).and_then(|it| self::due(spec, it)) == Some(*time)
                });
                self.most_timers = 8 * self.timers.len() + 1024;
            }
        }
    }

    /// No deadline runs out before this.
    #[inline]
    pub fn next_due(&self) -> Option<i64> {
        self.timers.peek().map(|Reverse((due, ..))| *due)
    }

    /// That time has passed. Whoever is late stays where it is, so that it shows how late the event then comes.
    pub fn expire(&mut self, spec: &StandIns, witness: &mut impl Witness) {
        if self.is_finished(spec) {
            return self.timers.clear();
        }
        let (time, mut late, mut stored) = (self.next_due(), Vec::new(), Vec::new());
        while let Some(&Reverse((due, table, binding))) = self.timers.peek().filter(|it| Some(it.0.0) == time) {
            let table = table as usize;
            self.timers.pop();
            let Some(entry) = self.tables[table].own(binding).filter(|it| self::due(spec, it) == time) else {
                continue;
            };
            let mut all = smallvec::SmallVec::from_slice(entry.since());
            for (stay, since) in spec.locals[entry.local as usize].stays.iter().zip(&mut all) {
                if Since::due(*since, stay) == Some(due) {
                    let _ = self.covered(&spec.layouts[table].classes, (table, binding), |it| {
                        late.push((self.order(spec, table, it), stay, *since, spec.who(table, it, &self.objects)));
                        Continue::<()>(())
                    });
                    since.is_late = true;
                }
            }
            stored.push((table, binding, Entry::new(entry.local, entry.refs().into(), all)));
        }
        late.sort_by(|a, b| a.0.cmp(&b.0));
        late.into_iter().for_each(|(_, stay, since, who)| witness.late(stay, since, who));
        stored.sort_by_key(|it| it.1.rank());
        stored.into_iter().for_each(|(table, binding, entry)| self.store(spec, table, binding, entry));
    }

    /// The stays, and `with_requests` the first request of each guarantee. Of the instances that one entry stands for,
    /// only the first is visited unless `are_all_wanted`.
    pub fn each_obligation(
        &self,
        spec: &mut StandIns,
        (with_requests, are_all_wanted): (bool, bool),
        mut visit: impl FnMut(usize, Obligation<'_>, &dyn Fn() -> Who),
    ) -> Result<(), String> {
        if self.is_finished(spec) {
            return Ok(());
        }
        let is_asked =
            |local: &super::stand_ins::Local| if with_requests { local.is_active } else { !local.stays.is_empty() };
        let mut all = Vec::from_iter(self.entries().filter(|it| is_asked(&spec.locals[it.2.local as usize])));
        all.sort_by_cached_key(|it| self.order(spec, it.0, it.1));
        for (table, binding, entry) in all {
            let (scenario, classes) = (spec.layouts[table].scenario, spec.layouts[table].classes.clone());
            let may_request = with_requests && spec.model.program.spec.scenarios[scenario].kind.is_guarantee();
            let has_stays = !spec.locals[entry.local as usize].stays.is_empty();
            if !has_stays && (!may_request || !spec.locals[entry.local as usize].may_request) {
                continue;
            }
            found(self.covered(&classes, (table, binding), |it| {
                if may_request {
                    let first = self.each_request(spec, (table, it), &mut |spec, event, request| {
                        let obligation = Obligation::Request(spec.label(&event, &self.objects), &request.line);
                        visit(scenario, obligation, &|| spec.who(table, it, &self.objects));
                        Break(Ok(()))
                    });
                    if let Break(Err(cause)) = first {
                        return Break(Err(cause));
                    }
                }
                for (stay, since) in spec.locals[entry.local as usize].stays.iter().zip(entry.since()) {
                    visit(scenario, Obligation::Stay(stay, *since), &|| spec.who(table, it, &self.objects));
                }
                if are_all_wanted { Continue(()) } else { Break(Ok(())) }
            }))?;
        }
        Ok(())
    }

    /// Blames the guarantees that still owe something, if nothing is enabled. Only a refused event or the end of the
    /// run can show that, so it is not asked after each step.
    pub fn dead_end(&self, spec: &mut StandIns, witness: &mut impl Witness) -> Result<(), String> {
        let owes = |(table, _, entry): (usize, Binding, &Entry)| {
            let (local, scenarios) = (&spec.locals[entry.local as usize], &spec.model.program.spec.scenarios);
            local.stays.iter().any(|it| it.is_owed)
                || local.may_request && scenarios[spec.layouts[table].scenario].kind.is_guarantee()
        };
        if !self.entries().any(owes)
            || self.contender(spec, Side::Environment, None, true)?.is_some()
            || self.contender(spec, Side::System, None, true)?.is_some()
        {
            return Ok(());
        }
        let (program, mut failures) = (spec.model.program.clone(), Vec::new());
        self.each_obligation(spec, (true, true), |scenario, obligation, who| {
            let (kind, cause, line) = match obligation {
                Obligation::Request(_, line) => (Kind::Deadlock, crate::engine::Cause::RequestStuck, line.to_owned()),
                Obligation::Stay(stay, _) if stay.is_owed => {
                    (Kind::Liveness, crate::engine::Cause::MustAtDeadEnd, program.line_name(stay.span))
                }
                Obligation::Stay(..) => return,
            };
            failures.push(Failure::by(kind, scenario, who(), &format!("{cause} (line {line})")));
        })?;
        let gravest = failures.iter().map(|it| it.kind).min();
        failures.into_iter().filter(|it| Some(it.kind) == gravest).for_each(|it| witness.fail_earlier(it));
        Ok(())
    }
}

#[inline]
fn due(spec: &StandIns, entry: &Entry) -> Option<i64> {
    let since = entry.since();
    if since.is_empty() {
        return None;
    }
    since.iter().zip(&spec.locals[entry.local as usize].stays).filter_map(|(since, stay)| since.due(stay)).min()
}
