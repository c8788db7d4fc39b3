//! Finds the instances that an event concerns, without going through the others.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::objects::Id;
use super::population::Population;
use super::questions::{Effect, Move, Visible, is_unseen};
use super::reach::Reader;
use super::stand_ins::{OpenEvent, StandIns};
use super::table::{Binding, Entry, MOST_ROLES};
use crate::budget;
use crate::engine::witness::Since;

/// An instance, or with free roles all those that no other target or entry covers, and what the event does to it.
pub(super) struct Target {
    pub table: usize,
    pub binding: Binding,
    pub old: Entry,
    /// Absent if nothing has to be stored.
    pub new: Option<Entry>,
    pub moved: Rc<Move>,
}

/// Where the search of a table begins.
struct Seed {
    table: usize,
    binding: Binding,
    held: Option<Id>,
    /// If not, an attribute that its conditions read has changed.
    is_by_pattern: bool,
}

/// An event and its time. With no event, it is the start.
#[derive(Clone, Copy)]
pub(super) struct TimedEvent<'a> {
    pub event: Option<&'a OpenEvent>,
    pub now: Since,
    /// If not, it is only asked whether anything prevents it.
    pub occurs: bool,
}

impl Population {
    #[inline]
    pub(super) fn targets(
        &self,
        spec: &mut StandIns,
        timed_event: TimedEvent<'_>,
        effect: Option<&(Visible, Rc<Effect>)>,
        targets: &mut Vec<Target>,
    ) -> Result<(), String> {
        let mut seeds = SmallVec::<[Seed; 8]>::new();
        let all = |table| Seed { table, binding: Binding::NONE, held: None, is_by_pattern: true };
        match timed_event.event {
            None => seeds.extend((0..self.tables.len()).map(all)),
            Some(OpenEvent { form, ids }) => {
                for way in &spec.ways[*form as usize] {
                    let bound = way.roles.iter().try_fold(Binding::NONE, |it, &(role, at)| it.with(role, ids[at]));
                    seeds.extend(bound.map(|binding| Seed {
                        binding,
                        held: way.held.map(|it| ids[it]),
                        ..all(way.table)
                    }));
                }
            }
        }
        if let Some((visible, effect)) = effect.filter(|(_, it)| !it.changed.is_empty()) {
            for (table, watch) in
                spec.layouts.iter().enumerate().flat_map(|(at, it)| it.watches.iter().map(move |it| (at, it)))
            {
                for (owner, ..) in effect.changed.iter().filter(|it| (it.1, it.2) == (watch.class, watch.attribute)) {
                    let binding = match watch.reader {
                        Reader::Role(role) => owner.and_then(|it| Binding::NONE.with(role, visible.ids[it as usize])),
                        Reader::Other => Some(Binding::NONE),
                    };
                    seeds.extend(binding.map(|binding| Seed { binding, is_by_pattern: false, ..all(table) }));
                }
            }
            seeds.sort_by_key(|it| it.table);
        }
        for seeds in seeds.chunk_by(|a, b| a.table == b.table) {
            let Seed { table, binding, .. } = seeds[0];
            if self.tables[table].is_whole(binding) && seeds.iter().all(|it| it.binding == binding) {
                targets.push(self.target(spec, table, binding, timed_event)?.0);
            } else {
                self.search(spec, seeds, timed_event, targets)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn target(
        &self,
        spec: &mut StandIns,
        table: usize,
        binding: Binding,
        timed_event: TimedEvent<'_>,
    ) -> Result<(Target, Visible), String> {
        let old = self.tables[table].get(binding).1;
        let (visible, moved) = spec.moved((table, binding, old), timed_event.event, &self.objects)?;
        let new = moved.after.as_ref().filter(|_| timed_event.occurs).map(|after| {
            let since = moved.sources.iter().map(|it| timed_event.now.carried(it, old.since()));
            Entry::new(after.form, visible.real(&after.refs), since.collect())
        });
        Ok((Target { table, binding, old: old.clone(), new, moved }, visible))
    }

    /// Whatever a binding with free roles does, each finer one that may do otherwise becomes a target too: its joins
    /// with entries and other targets, and those with an object that the move can tell from an unseen one.
    fn search(
        &self,
        spec: &mut StandIns,
        seeds: &[Seed],
        timed_event: TimedEvent<'_>,
        targets: &mut Vec<Target>,
    ) -> Result<(), String> {
        let (at, first) = (seeds[0].table, targets.len());
        let (table, classes) = (&self.tables[at], spec.layouts[at].classes.clone());
        let signature = timed_event
            .event
            .map(|it| &spec.forms[it.form as usize])
            .map(|form| form.signature + if form.is_tick { spec.model.program.spec.signatures.len() } else { 0 });
        // Each with whether an entry beneath it changes, so that it has to be stored even if it does not.
        let mut open: Vec<(Binding, bool)> = Vec::new();
        for seed in seeds {
            let listens = |local: u32| {
                let local = &spec.locals[local as usize];
                if seed.is_by_pattern { signature.is_none_or(|it| local.listens[it]) } else { local.is_active }
            };
            if let Some(id) = seed.held {
                open.extend(table.holding(id).filter_map(|it| Some((seed.binding.join(it)?, false))));
            } else {
                open.push((seed.binding, false));
                table.joins(seed.binding, listens, &mut |it| open.push((it, false)));
            }
        }
        let mut known = FxHashMap::<Binding, bool>::default();
        let mut coarse: [Vec<Binding>; 1 << MOST_ROLES] = Default::default();
        while let Some((binding, is_forced)) = open.pop() {
            budget::checkpoint();
            if known.get(&binding).is_some_and(|&was_forced| was_forced || !is_forced) {
                continue;
            }
            let (mut target, visible) = self.target(spec, at, binding, timed_event)?;
            let moved = target.moved.clone();
            let is_forced = is_forced || target.new.is_some();
            if is_forced && target.new.is_none() {
                target.new = Some(target.old.clone());
            }
            if known.insert(binding, is_forced).is_some() {
                targets.retain(|it| (it.table, it.binding) != (at, binding));
            }
            targets.push(target);
            if table.is_whole(binding) {
                continue;
            }
            let mut add = |finer: Binding| open.push((finer, is_forced));
            if is_forced {
                table.joins(binding, |_| true, &mut add);
                let rank = binding.rank();
                let others =
                    (0..coarse.len()).filter(|it| it & !rank != 0 && rank & !it != 0).flat_map(|it| &coarse[it]);
                others.filter_map(|&it| binding.join(it)).for_each(&mut add);
                coarse[rank].push(binding);
            }
            for (role, &class) in classes.iter().enumerate().filter(|(role, _)| binding.rank() >> role & 1 == 0) {
                let seen = visible.ids.iter().filter(|&&it| !is_unseen(it) && self.objects.class(it) == class);
                let changed = self.objects.changed(class).filter(|_| moved.reads >> role & 1 == 1).flatten();
                seen.chain(changed).filter_map(|&id| binding.with(role, id)).for_each(&mut add);
            }
            // What it brings to light counts only for objects that the run really has.
            let is_evident = moved.prevents.is_some() || moved.fault.is_some() && timed_event.occurs;
            if is_evident {
                let _ = self.members(&classes, binding, &mut |it| {
                    add(it);
                    ControlFlow::<()>::Continue(())
                });
            }
        }
        targets[first..].sort_by_key(|it| it.binding.rank());
        Ok(())
    }

    /// Each way to fill the free roles. If it comes to the end of the objects that are known, there may be more.
    pub(super) fn members<T>(
        &self,
        classes: &[usize],
        binding: Binding,
        visit: &mut impl FnMut(Binding) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        budget::checkpoint();
        let Some(role) = (0..classes.len()).find(|role| binding.rank() >> role & 1 == 0) else { return visit(binding) };
        let mut finer = self.objects.of_class(classes[role]).filter_map(|id| binding.with(role, id));
        finer.try_for_each(|it| self.members(classes, it, visit))?;
        self.note_shortage();
        ControlFlow::Continue(())
    }

    /// Those of them for which an entry counts.
    pub(super) fn covered<T>(
        &self,
        classes: &[usize],
        (table, binding): (usize, Binding),
        mut visit: impl FnMut(Binding) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        self.members(classes, binding, &mut |it| match self.tables[table].get(it).0 == binding {
            true => visit(it),
            false => ControlFlow::Continue(()),
        })
    }
}
