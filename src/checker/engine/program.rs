//! A spec with its constants filled in and its scenarios instantiated.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use language::{
    Declared, Origin, Scenario, Side, Span, Spec, Statement, StatementId, StatementKind, Sync, Timing, Value,
};

use super::cells::Cell;
use super::config::Config;
use super::ending::Fault;
use super::events::{EventId, Family};
use super::host::{Host, HostError};
use super::layout::{Field, Interval, Mask, State};
use super::outline::Outline;
use super::shapes::Shape;
use super::values::Numbering;
use super::waivers::Waivers;
use super::wiring::Wiring;

#[derive(Debug)]
pub struct Program {
    pub spec: Arc<Spec>,
    pub config: Config,
    pub constants: Vec<Value>,
    /// Sorted by class, so that each class is an interval.
    pub objects: Vec<Object>,
    pub classes: Vec<Interval>,
    /// The objects of each declaration.
    pub(super) declarations: Vec<Interval>,
    pub(super) records: Vec<OnceLock<Result<Arc<Shape>, Fault>>>,
    pub(super) families: Vec<Family>,
    pub(super) sides: Vec<Side>,
    pub(super) event_ids: OnceLock<HashMap<String, EventId>>,
    /// Those that are switched on.
    pub instances: Vec<Instance>,
    /// Those whose invariant has to hold only at rest.
    pub judged_at_rest: Vec<InstanceId>,
    /// For each scenario, every instance that it could have.
    pub roster: Vec<Vec<Switch>>,
    /// For each scenario.
    pub(super) outlines: Vec<Outline>,
    /// The initial attributes and variables, with no instance active.
    pub blank: State,
    pub thresholds: super::Thresholds,
    pub(super) waivers: Waivers,
    pub(super) numbering: Numbering,
    pub(super) wiring: OnceLock<Arc<Wiring>>,
    /// For a JavaScript program.
    pub host: Option<Arc<dyn Host>>,
    pub(super) host_error: OnceLock<HostError>,
}

#[derive(Debug)]
pub struct Object {
    pub name: String,
    pub class: usize,
    pub index: Value,
    pub attributes: Vec<Cell>,
}

#[derive(Debug)]
pub struct Switch {
    pub name: String,
    pub on: bool,
}

pub type InstanceId = usize;

#[derive(Debug)]
pub struct Instance {
    pub name: String,
    pub scenario: usize,
    pub roles: Vec<Value>,
    pub variables: Vec<Cell>,
    pub(super) threads: Vec<Field>,
    /// For each `Repeat`, the rounds left after the present one. For each deadline, the events that it has left.
    pub(super) counters: Vec<(StatementId, Field)>,
    /// If it has copies, the fields of each, like those above. The first are those very fields.
    pub(super) slots: Vec<Vec<Field>>,
    /// If it has copies: for each `must`, the fields that make up its key.
    pub(super) keys: Vec<(StatementId, Vec<Field>)>,
    /// All of the above.
    pub mask: Mask,
}

/// A statement of one instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub instance: InstanceId,
    pub statement: StatementId,
    /// Tells apart the copies that wait for different things at a `must`. Elsewhere it is 0, which means any copy.
    pub key: u32,
}

impl Place {
    pub fn at(instance: InstanceId, statement: StatementId) -> Self {
        Self { instance, statement, key: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Dormant,
    Active,
    Finished,
}

impl Program {
    /// The words in each state.
    pub fn state_width(&self) -> usize {
        self.blank.len()
    }

    /// Those that can change. Of several copies, only the first's.
    pub fn fields_of_a_state(&self) -> Vec<Field> {
        let mut fields = Vec::new();
        let cells =
            self.objects.iter().flat_map(|it| &it.attributes).chain(self.instances.iter().flat_map(|it| &it.variables));
        cells.for_each(|cell| cell.each_field(&mut |field| fields.push(*field)));
        fields
            .extend(self.instances.iter().flat_map(|it| it.threads.iter().chain(it.counters.iter().map(|(_, it)| it))));
        fields.retain(|it| it.bits != 0);
        fields
    }

    pub fn scenario(&self, instance: InstanceId) -> &Scenario {
        &self.spec.scenarios[self.instances[instance].scenario]
    }

    /// Whether a scenario has any instance.
    pub fn is_on(&self, scenario: usize) -> bool {
        self.roster[scenario].iter().any(|switch| switch.on)
    }

    pub fn statement(&self, place: Place) -> &Statement {
        &self.scenario(place.instance).statements[place.statement]
    }

    pub fn status(&self, state: &[u64], instance: InstanceId) -> Status {
        match self.stop(state, instance, 0) {
            Some(_) => Status::Active,
            None if self.scenario(instance).trigger.is_some() => Status::Dormant,
            None => Status::Finished,
        }
    }

    pub fn active_instances<'a>(&'a self, state: &'a [u64]) -> impl Iterator<Item = InstanceId> + 'a {
        (0..self.instances.len()).filter(|&instance| self.status(state, instance) == Status::Active)
    }

    /// The instances that are not the same in the two states.
    pub fn moved<'a>(&'a self, before: &'a [u64], after: &'a [u64]) -> impl Iterator<Item = InstanceId> + 'a {
        (0..self.instances.len())
            .filter(|&it| self.instances[it].mask.iter().any(|&(word, bits)| (before[word] ^ after[word]) & bits != 0))
    }

    /// The `Sync` or `Parallel` at which a thread stands.
    pub(super) fn stop(&self, state: &[u64], instance: InstanceId, thread: usize) -> Option<StatementId> {
        let instance = &self.instances[instance];
        let number = instance.threads[thread].get(state) as usize;
        number.checked_sub(1).map(|at| self.outlines[instance.scenario].stops[thread][at])
    }

    /// The statements at which an instance rests, or any of its copies.
    pub fn rests<'a>(&'a self, state: &'a [u64], instance: InstanceId) -> impl Iterator<Item = (Place, &'a Sync)> + 'a {
        let threads = self.scenario(instance).thread_count;
        let place = move |state: &[u64], thread| Some(self.place(state, instance, self.stop(state, instance, thread)?));
        let mut of_copies = Vec::new();
        if self.has_copies(instance) {
            self.copies(state, instance)
                .for_each(|copy| of_copies.extend((0..threads).filter_map(|it| place(&copy, it))));
            of_copies.sort_unstable();
            of_copies.dedup();
        }
        let own = (0..if of_copies.is_empty() { threads } else { 0 }).filter_map(move |thread| place(state, thread));
        own.chain(of_copies).filter_map(|place| self.sync(place))
    }

    pub fn rests_at(&self, state: &[u64], place: Place) -> bool {
        self.first_rests_at(state, place)
            || self.has_copies(place.instance)
                && self.copies(state, place.instance).any(|it| self.first_rests_at(&it, place))
    }

    fn first_rests_at(&self, state: &[u64], place: Place) -> bool {
        self.stop(state, place.instance, self.statement(place).thread) == Some(place.statement)
            && (place.key == 0 || self.place(state, place.instance, place.statement) == place)
    }

    /// The same, for asking of many states.
    pub fn test_for_resting_at(&self, place: Place) -> impl Fn(&[u64]) -> bool + use<'_> {
        let (instance, thread) = (&self.instances[place.instance], self.statement(place).thread);
        let at = self.outlines[instance.scenario].stops[thread].binary_search(&place.statement).ok();
        let (field, number) = (instance.threads[thread], at.map_or(-1, |at| at as Value + 1));
        let has_copies = self.has_copies(place.instance);
        move |state| if has_copies { self.rests_at(state, place) } else { field.get(state) == number }
    }

    pub fn sync(&self, place: Place) -> Option<(Place, &Sync)> {
        match &self.statement(place).kind {
            StatementKind::Sync(sync) => Some((place, sync)),
            _ => None,
        }
    }

    /// All statements are, but the one that stands for a program's thread being hot.
    pub fn is_written(&self, place: Place) -> bool {
        self.host.is_none() || self.statement(place).thread == 0
    }

    /// Whether a run in which the system never gives way to the environment is a defect.
    pub fn can_diverge(&self) -> bool {
        self.spec.timing == Timing::SystemFirst && self.host.is_none() && self.sides.contains(&Side::Environment)
    }

    /// Every `must` of every instance.
    pub fn musts(&self) -> impl Iterator<Item = Place> + '_ {
        let places = (0..self.instances.len()).flat_map(|instance| {
            (0..self.scenario(instance).statements.len()).map(move |statement| Place::at(instance, statement))
        });
        let musts = places.filter(|&place| self.sync(place).is_some_and(|(_, sync)| sync.must));
        musts.flat_map(|must| self.keys(must).map(move |key| Place { key, ..must }))
    }

    /// The rounds that each enclosing `Repeat` has left after the present one.
    pub fn rounds_left(&self, state: &[u64], instance: InstanceId) -> Vec<(StatementId, Value)> {
        let repeats = self.enclosing(state, instance).map(|statement| Place::at(instance, statement));
        let repeats = repeats.filter(|&place| self.sync(place).is_none());
        repeats.filter_map(|place| Some((place.statement, self.counter(place)?.get(state)))).collect()
    }

    /// The events that a deadline has left, if its instance rests there. Of several copies, the fewest.
    pub fn deadline_left(&self, state: &[u64], place: Place) -> Option<Value> {
        let counter = self.sync(place).and(self.counter(place))?;
        let there = self.copies(state, place.instance).filter(|copy| self.first_rests_at(copy, place));
        there.map(|copy| counter.get(&copy)).min()
    }

    pub(super) fn counter(&self, place: Place) -> Option<&Field> {
        let counters = &self.instances[place.instance].counters;
        counters.binary_search_by_key(&place.statement, |(id, _)| *id).ok().map(|at| &counters[at].1)
    }

    /// Each of an instance's variables, with its value as text.
    pub fn variables(&self, state: &[u64], instance: InstanceId) -> Vec<(String, String)> {
        if let Some(host) = &self.host {
            return host.variables(self, state, instance);
        }
        let declared = self.scenario(instance).variables.iter().map(|(variable, _)| variable);
        self.shown_fields(state, declared, &self.instances[instance].variables)
    }

    /// Each of an object's attributes, with its value as text.
    pub fn attributes(&self, state: &[u64], object: usize) -> Vec<(String, String)> {
        let object = &self.objects[object];
        self.shown_fields(state, self.spec.classes[object.class].attributes.iter(), &object.attributes)
    }

    pub fn shown_attribute(&self, state: &[u64], object: usize, at: usize) -> String {
        let object = &self.objects[object];
        let of = self.spec.classes[object.class].attributes[at].domain.value_type();
        self.show_content(&object.attributes[at].read(state), of)
    }

    fn shown_fields<'a>(
        &self,
        state: &[u64],
        declared: impl Iterator<Item = &'a Declared>,
        cells: &[Cell],
    ) -> Vec<(String, String)> {
        let show = |(it, cell): (&'a Declared, &Cell)| {
            (it.name.clone(), self.show_content(&cell.read(state), it.domain.value_type()))
        };
        declared.zip(cells).map(show).collect()
    }

    /// `name(a, b)`, or the bare name where there are no values.
    pub(super) fn applied(&self, name: &str, declared: &[Declared], values: &[Value]) -> String {
        let shown: Vec<_> =
            declared.iter().zip(values).map(|(it, &value)| self.show(value, it.domain.value_type())).collect();
        if shown.is_empty() { name.to_owned() } else { format!("{name}({})", shown.join(", ")) }
    }

    /// `dormant`, `finished`, or the lines at which the instance rests.
    pub fn whereabouts(&self, state: &[u64], instance: InstanceId) -> String {
        let line = |(place, _)| {
            let left = self.deadline_left(state, place).map(|left| format!(" ({left} left)")).unwrap_or_default();
            format!("{}{left}", self.line_name(self.span_of(place)))
        };
        let mut lines: Vec<String> =
            self.rests(state, instance).filter(|&(place, _)| self.is_written(place)).map(line).collect();
        lines.dedup_by(|a, b| self.has_copies(instance) && a == b);
        match self.status(state, instance) {
            Status::Dormant => "dormant".to_owned(),
            Status::Finished if self.host.is_some() => "not running".to_owned(),
            Status::Finished => "finished".to_owned(),
            Status::Active => format!("line {}", lines.join(", ")),
        }
    }

    /// Where to send a reader for `span`: from inside a built-in template, to the scenario that uses it.
    pub fn shown_at(&self, instance: impl Into<Option<InstanceId>>, span: Span) -> Span {
        let is_built_in = self.spec.source.file(span.file).origin == Origin::Library;
        instance.into().filter(|_| is_built_in).map_or(span, |instance| self.scenario(instance).span)
    }

    pub fn span_of(&self, place: Place) -> Span {
        self.shown_at(place.instance, self.statement(place).span)
    }

    /// For a message: it names the file too, unless that is the main one.
    pub fn line_name(&self, span: Span) -> String {
        self.spec.source.line_name(span)
    }

    pub fn line(&self, span: Span) -> usize {
        self.spec.source.line(span)
    }
}
