//! What is enabled among all the objects of a run.

use std::ops::ControlFlow::{self, Break, Continue};

use language::{Side, Timing, Value};

use super::objects::{Id, Ids};
use super::population::Population;
use super::questions::{Request, is_unseen};
use super::stand_ins::{OpenEvent, Slot, StandIns};
use super::table::{Binding, FREE};
use super::targets::{Target, TimedEvent};
use crate::engine::Enabledness;
use crate::engine::witness::Since;

/// A search that ends with what it looked for, or because a step needs too many objects.
pub(super) type Search<T> = ControlFlow<Result<T, String>>;

type Visit<'a, T> = dyn FnMut(&mut StandIns, OpenEvent, &Request) -> Search<T> + 'a;

pub(super) fn found<T>(search: Search<T>) -> Result<Option<T>, String> {
    search.break_value().transpose()
}

fn or_stop<T, U>(result: Result<T, String>) -> ControlFlow<Result<U, String>, T> {
    result.map_or_else(|cause| Break(Err(cause)), Continue)
}

impl Population {
    /// Why the event is not enabled, if it is not.
    #[inline]
    pub(super) fn refusal(
        &self,
        spec: &mut StandIns,
        event: &OpenEvent,
        targets: &[Target],
    ) -> Result<Option<String>, String> {
        let in_words = |it: Enabledness<String, String>| it.in_words(String::clone, String::clone);
        if self.is_finished(spec) {
            return Ok(Some(in_words(Enabledness::Finished)));
        }
        let whole = || targets.iter().filter(|it| self.tables[it.table].is_whole(it.binding));
        let signature = &spec.model.program.spec.signatures[spec.forms[event.form as usize].signature];
        let (side, timing) = (signature.side, spec.model.program.spec.timing);
        let mut priority = whole().filter_map(|it| it.moved.priority).chain(signature.spontaneous.then_some(0)).max();
        for target in targets.iter().filter(|it| it.moved.priority.is_some()) {
            if target.moved.priority > priority {
                priority = priority.max(self.best_of_members(spec, target, event)?);
            }
        }
        let who = |it: &Target| spec.who(it.table, it.binding, &self.objects).name;
        let Some(priority) = priority else {
            let hint =
                whole().find_map(|it| Some(format!("; {} would, but {}", who(it), it.moved.held_back.as_ref()?)));
            return Ok(Some(in_words(Enabledness::NotRequested) + &hint.unwrap_or_default()));
        };
        if whole().any(|it| it.moved.prevents.is_some()) {
            let blockers =
                whole().filter_map(|it| it.moved.prevents.as_ref().map(|line| format!("{} (line {line})", who(it))));
            return Ok(Some(in_words(Enabledness::Prevented(blockers.take(5).collect()))));
        }
        if (!self.noted.is_empty() || priority < 0)
            && let Some((by, needed)) = self.contender(spec, side, Some(priority), false)?
        {
            let by = spec.label(&by, &self.objects);
            return Ok(Some(in_words(Enabledness::Outranked { priority, by, needed })));
        }
        if side == Side::Environment && timing == Timing::SystemFirst && !self.noted.is_empty() {
            let first = self.contender(spec, Side::System, None, false)?.map(|(it, _)| spec.label(&it, &self.objects));
            return Ok(first.map(|it| in_words(Enabledness::NotItsTurn(it))));
        }
        Ok(None)
    }

    /// The highest priority at which any of the instances that a target stands for requests the event.
    fn best_of_members(
        &self,
        spec: &mut StandIns,
        target: &Target,
        event: &OpenEvent,
    ) -> Result<Option<Value>, String> {
        let (mut best, classes) = (None, spec.layouts[target.table].classes.clone());
        found(self.members(&classes, target.binding, &mut |binding| {
            let instance = (target.table, binding, self.tables[target.table].get(binding).1);
            best = best.max(or_stop(spec.moved(instance, Some(event), &self.objects))?.1.priority);
            if best >= target.moved.priority { Break(Ok(())) } else { Continue(()) }
        }))?;
        Ok(best)
    }

    #[inline]
    pub(super) fn is_finished(&self, spec: &StandIns) -> bool {
        self.may_finish
            && self.noted.iter().any(|&(table, binding)| {
                spec.locals[self.tables[table].get(binding).1.local as usize].ends_run
                    && self.covered(&spec.layouts[table].classes, (table, binding), Break).is_break()
            })
    }

    /// An event of that side which is requested or spontaneous and not prevented, with a priority `above` the given one.
    /// Unless it `is_thorough` it looks only at the instances that are known to have requests.
    pub(super) fn contender(
        &self,
        spec: &mut StandIns,
        side: Side,
        above: Option<Value>,
        is_thorough: bool,
    ) -> Result<Option<(OpenEvent, Value)>, String> {
        let attempt = |spec: &mut StandIns, event: OpenEvent, priority: Value| {
            let is_free =
                Some(priority) > above && spec.side(&event) == side && !or_stop(self.is_prevented(spec, &event))?;
            if is_free { Break(Ok((event, priority))) } else { Continue(()) }
        };
        let program = spec.model.program.clone();
        if above < Some(0) && side == Side::Environment {
            let mut forms = indexmap::IndexSet::new();
            forms.extend(program.spontaneous_events().map(|it| spec.parted(it, false).0));
            for form in forms {
                let classes = Vec::from_iter(
                    form.slots.iter().filter_map(|it| if let Slot::Open(it) = it { Some(*it) } else { None }),
                );
                let form = spec.number(form);
                let search = self.tuples(&classes, Ids::new(), &mut |ids| attempt(spec, OpenEvent { form, ids }, 0));
                if search.is_break() {
                    return found(search);
                }
            }
        }
        let mut visit = |(table, binding): (usize, Binding)| {
            let classes = spec.layouts[table].classes.clone();
            let local = &spec.locals[self.tables[table].get(binding).1.local as usize];
            if !local.may_request || !local.bids[side as usize] && spec.watched[side as usize] {
                return Continue(());
            }
            self.covered(&classes, (table, binding), |it| {
                self.each_request(spec, (table, it), &mut |spec, event, it| attempt(spec, event, it.priority))
            })
        };
        found(match is_thorough && !self.watched[side as usize] {
            true => self.entries().map(|(table, binding, _)| (table, binding)).try_for_each(visit),
            false => self.noted.iter().try_for_each(|&it| visit(it)),
        })
    }

    fn tuples<T>(&self, classes: &[usize], ids: Ids, visit: &mut impl FnMut(Ids) -> Search<T>) -> Search<T> {
        let Some(&class) = classes.get(ids.len()) else { return visit(ids) };
        let longer = |id: Id| ids.iter().copied().chain([id]).collect();
        self.objects.of_class(class).try_for_each(|id| self.tuples(classes, longer(id), visit))?;
        self.note_shortage();
        Continue(())
    }

    fn is_prevented(&self, spec: &mut StandIns, event: &OpenEvent) -> Result<bool, String> {
        let (timed_event, mut targets) =
            (TimedEvent { event: Some(event), now: Since::default(), occurs: false }, Vec::new());
        self.targets(spec, timed_event, None, &mut targets)?;
        Ok(targets.iter().any(|it| it.moved.prevents.is_some() && self.tables[it.table].is_whole(it.binding)))
    }

    /// Of an instance with no free role. Some may come twice.
    pub(super) fn each_request<T>(
        &self,
        spec: &mut StandIns,
        instance: (usize, Binding),
        visit: &mut Visit<'_, T>,
    ) -> Search<T> {
        let choices = spec.locals[self.tables[instance.0].get(instance.1).1.local as usize].choices.clone();
        self.choose(spec, instance, &mut Vec::new(), &choices, visit).map_continue(drop)
    }

    /// Goes on with the objects that any request names. Of objects with the same attributes, one is tried first.
    fn choose<T>(
        &self,
        spec: &mut StandIns,
        (table, binding): (usize, Binding),
        chosen: &mut Vec<(Id, usize)>,
        choices: &[usize],
        visit: &mut Visit<'_, T>,
    ) -> ControlFlow<Result<T, String>, Ids> {
        crate::budget::checkpoint();
        let instance = (table, binding, self.tables[table].get(binding).1);
        let ((visible, requests), mut named) = (or_stop(spec.requests(instance, chosen, &self.objects))?, Ids::new());
        for request in requests.iter() {
            let ids = visible.real(&request.event.ids);
            named.extend(chosen.iter().map(|it| it.0).filter(|it| ids.contains(it)));
            if !ids.iter().any(|&it| is_unseen(it)) {
                visit(spec, OpenEvent { form: request.event.form, ids }, request)?;
            }
        }
        for (at, &class) in choices.iter().enumerate() {
            let unseen = FREE - 8 - chosen.len() as Id;
            let mut is_named = |id: Id| {
                chosen.push((id, class));
                let inner = self.choose(spec, (table, binding), chosen, &choices[at + 1..], visit)?;
                chosen.pop();
                named.extend(inner.iter().copied().filter(|it| *it != id));
                named.sort_unstable();
                named.dedup();
                Continue(inner.contains(&id))
            };
            for group in self.objects.changed(class) {
                for &id in group.iter().filter(|it| !visible.ids.contains(it)) {
                    if !is_named(id)? && self.objects.attributes(id).is_none_or(|it| it.refs.is_empty()) {
                        break;
                    }
                }
            }
            if is_named(unseen)? {
                let plain = self.objects.of_class(class).filter(|&it| self.objects.attributes(it).is_none());
                plain.filter(|it| !visible.ids.contains(it)).try_for_each(|id| is_named(id).map_continue(drop))?;
                self.note_shortage();
            }
        }
        Continue(named)
    }
}
