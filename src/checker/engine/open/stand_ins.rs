//! All that is known of a spec with open objects, whatever the run.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use language::{Diagnostic, Diagnostics, ExprKind, Purpose, Side, StatementKind, Timing, Type, Value};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::alike;
use super::objects::{Ids, Objects};
use super::packing::{Listed, Model};
use super::questions::Answers;
use super::reach::{Watch, Way};
use super::table::{Binding, MOST_ROLES};
use crate::engine::witness::{Stay, Who};
use crate::engine::{Content, EventId, Fault, Program};

/// Of one class, in what a single move looks at.
const MOST_STAND_INS: usize = 256;

/// An event of a log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenEvent {
    /// Stands for all of it but its open objects.
    pub form: u32,
    pub ids: Ids,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct EventForm {
    pub signature: usize,
    pub slots: Vec<Slot>,
    /// Whether it is one of the clock's events between the rows.
    pub is_tick: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    /// With its class.
    Open(usize),
    /// With its rank among those that are not open.
    Object(usize),
    Code(Value),
}

/// What is the same for all instances of a table.
pub(super) struct Layout {
    pub scenario: usize,
    /// Of its open roles.
    pub classes: SmallVec<[usize; MOST_ROLES]>,
    pub reads_attributes: bool,
    pub watches: Vec<Watch>,
    /// The local state of an instance before the start.
    pub blank: u32,
    pub needs_index: bool,
}

/// The state of an instance, but for the objects in it and the times.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Local {
    pub table: usize,
    pub content: Content,
    pub stays: Vec<Stay>,
    /// The signatures of its present patterns, and after those the same for the clock's events between the rows.
    pub listens: FixedBitSet,
    pub is_active: bool,
    /// Whether it rests at a request, whatever its guard.
    pub may_request: bool,
    /// For each side, whether it has a request. That is kept up to date for the `watched` sides alone.
    pub bids: [bool; 2],
    /// The classes of the open objects that its requests leave to be chosen.
    pub choices: Vec<usize>,
    pub fault_at_rest: Option<Fault>,
    pub ends_run: bool,
}

pub struct StandIns {
    original: Arc<Program>,
    counts: Vec<usize>,
    pub(super) model: Model,
    pub(super) layouts: Vec<Layout>,
    /// For each side, whether a request can keep other events from being enabled.
    pub(super) watched: [bool; 2],
    pub(super) forms: IndexSet<EventForm, FxBuildHasher>,
    /// For each of those.
    pub(super) ways: Vec<Vec<Way>>,
    pub(super) locals: IndexSet<Local, FxBuildHasher>,
    /// For each class, and after those for all objects that are not open. The first of each is the initial one.
    pub(super) attributes: Vec<IndexSet<Content, FxBuildHasher>>,
    pub(super) answers: Answers,
    /// The deadlines that some instance came to, by scenario.
    pub reached: std::collections::BTreeSet<(usize, language::StatementId)>,
}

impl StandIns {
    /// With `is_watch_only` nobody asks what is enabled.
    pub fn new(original: &Arc<Program>, is_watch_only: bool) -> Result<Self, Diagnostics> {
        let spec = &original.spec;
        let placed = |problem: Diagnostic| Diagnostics::new(spec.source.clone(), vec![problem]);
        let counts = Vec::from_iter((0..spec.classes.len()).map(|class| {
            let roles =
                spec.scenarios.iter().map(|it| &it.roles).chain(spec.signatures.iter().map(|it| &it.parameters));
            let count = roles.map(|all| all.iter().filter(|it| it.domain.value_type() == Type::Class(class)).count());
            count.max().unwrap_or(0).clamp(2, MOST_ROLES)
        }));
        alike::check(original).map_err(placed)?;
        let model = Model::new(original, &counts)?;
        let syncs = || spec.scenarios.iter().flat_map(|it| &it.statements).map(|it| &it.kind);
        let is_ranked =
            syncs().any(|it| matches!(it, StatementKind::Sync(it) if it.cases.iter().any(|it| it.priority.is_some())));
        let waits_for_rest = spec.timing == Timing::SystemFirst || !original.judged_at_rest.is_empty();
        let mut watched = [is_ranked && !is_watch_only; 2];
        watched[Side::System as usize] |= waits_for_rest && !is_watch_only;
        let (layouts, forms, ways, locals, attributes, answers, reached) = Default::default();
        let mut this = Self {
            original: original.clone(),
            counts,
            model,
            layouts,
            watched,
            forms,
            ways,
            locals,
            attributes,
            answers,
            reached,
        };

        let (model, mut listed) = (&this.model, Listed::new());
        let firsts = model.open.iter().map(|it| Vec::from_iter((it.size() > 0).then_some(it.low)));
        for objects in firsts.chain([model.closed.clone()]) {
            this.attributes.push(IndexSet::from_iter([model.attributes(&model.program.blank, &objects, &mut listed)]));
        }
        for table in 0..this.model.instances.len() {
            let layout = this.layout(table, &mut listed);
            this.layouts.push(layout);
        }
        match listed.first() {
            None => Ok(this),
            Some(&object) => {
                let class = &spec.classes[this.model.class(object)].name;
                let cause = format!("a record starts with the first `{class}` in a field, and a log has no first one");
                Err(Diagnostics::plain(format!("a log cannot be judged with open objects: {cause}")))
            }
        }
    }

    /// Adds the stand-ins that its variables start with to `strays`.
    fn layout(&mut self, table: usize, strays: &mut Listed) -> Layout {
        let (model, instance) = (&self.model, self.model.instances[table]);
        let (program, roles) = (model.program.clone(), model.open_roles(instance));
        let (scenario, watches) = (program.scenario(instance), model.watches(instance, self.watched));
        let names_all_roles = |usage: &language::Usage<'_>| {
            let named =
                |slot| usage.pattern.expressions().any(|it| matches!(it.kind, ExprKind::Local(own) if own == slot));
            (0..scenario.roles.len()).all(named)
        };
        let classes = roles.iter().map(|&it| model.class(it)).collect();
        let needs_index = !watches.is_empty() && roles.len() > 1 || !scenario.patterns().iter().all(names_all_roles);
        let mut listed = roles.clone();
        let blank = self.local(table, &program.blank, &mut listed, [false; 2]);
        strays.extend_from_slice(&listed[roles.len()..]);
        Layout {
            scenario: program.instances[instance].scenario,
            classes,
            reads_attributes: scenario
                .expressions()
                .iter()
                .any(|it| it.1.contains(&|it| matches!(it, ExprKind::Attribute(..)))),
            watches,
            blank,
            needs_index,
        }
    }

    /// The number of an instance's local state. `listed` begins with its roles, and gains the objects in its variables.
    pub(super) fn local(&mut self, table: usize, state: &[u64], listed: &mut Listed, mut bids: [bool; 2]) -> u32 {
        let (model, instance) = (&self.model, self.model.instances[table]);
        let (program, signatures) = (&model.program, &model.program.spec.signatures);
        let (scenario, mut choices) = (program.scenario(instance), Vec::new());
        let mut listens = FixedBitSet::with_capacity(2 * signatures.len());
        let around = Vec::from_iter(program.enclosing(state, instance));
        let is_strict = |&id: &usize| matches!(&scenario.statements[id].kind, StatementKind::Within(it) if it.strict);
        for (offset, program) in [(0, program), (signatures.len(), model.in_real_time.as_ref().unwrap_or(program))] {
            let usages = program.scenario(instance).patterns().into_iter();
            let present = usages.filter(|it| {
                it.purpose == Purpose::Trigger || around.contains(&it.statement) || around.iter().any(is_strict)
            });
            listens.extend(present.flat_map(|it| &it.pattern.signatures).map(|it| offset + it));
        }
        if model.is_always_awake(instance) && !around.is_empty() {
            listens.insert_range(..);
        }
        for pattern in program.rests(state, instance).flat_map(|(_, it)| &it.cases).flat_map(|it| &it.request) {
            for &signature in &pattern.signatures {
                let mut left = choices.clone();
                for class in program.open_choices(pattern, signature) {
                    bids[signatures[signature].side as usize] = true;
                    match left.iter().position(|&it| it == class) {
                        Some(at) => _ = left.swap_remove(at),
                        None => choices.push(class),
                    }
                }
            }
        }
        let local = Local {
            table,
            content: model.instance(state, instance, listed),
            stays: program.stays(state, instance),
            listens,
            is_active: !around.is_empty(),
            may_request: program.rests(state, instance).flat_map(|(_, it)| &it.cases).any(|it| !it.request.is_empty()),
            bids: [0, 1].map(|side| bids[side] && self.watched[side]),
            choices,
            fault_at_rest: scenario.at_rest.then(|| program.fault_at_rest(state, instance, None)).flatten(),
            ends_run: program.rests(state, instance).any(|(_, it)| it.ends_run),
        };
        let deadlines = program.rests(state, instance).filter(|(_, it)| it.deadline.is_some());
        self.reached.extend(deadlines.map(|(place, _)| (program.instances[instance].scenario, place.statement)));
        self.locals.insert_full(local).0 as u32
    }

    /// Makes sure that there is a stand-in for each of these, and gives them.
    pub(super) fn stand_ins(&mut self, classes: &[usize]) -> Result<Listed, String> {
        let mut is_short = false;
        for (class, count) in self.counts.iter_mut().enumerate() {
            let needed = classes.iter().filter(|&&it| it == class).count();
            if needed > MOST_STAND_INS {
                let name = &self.original.spec.classes[class].name;
                return Err(format!(
                    "one step looks at more than {MOST_STAND_INS} objects of `{name}`; keep what is known of each in an \
                     attribute of its own, or in a scenario with `for_each`"
                ));
            } else if needed > *count {
                (*count, is_short) = (needed.next_power_of_two(), true);
            }
        }
        if is_short {
            self.model = Model::new(&self.original, &self.counts)
                .map_err(|it| format!("one step looks at too many open objects: {}", it.headline()))?;
        }
        Ok(self.model.stand_ins(classes.iter().copied()))
    }

    /// Its events tell the forms of a log's. It is replaced by a larger one when a step needs more stand-ins.
    pub fn program(&self) -> &Arc<Program> {
        &self.model.program
    }

    /// The name of an open object of that class, in the program.
    pub fn stand_in(&self, class: usize) -> &str {
        &self.model.program.objects[self.model.open[class].low as usize].name
    }

    /// Of an event of the program.
    pub fn form(&mut self, event: EventId) -> u32 {
        let form = self.parted(event, false).0;
        self.number(form)
    }

    /// Nothing, if it has any open object.
    pub fn without_ids(&mut self, event: EventId, is_tick: bool) -> Option<OpenEvent> {
        let (form, open) = self.parted(event, is_tick);
        open.is_empty().then(|| OpenEvent { form: self.number(form), ids: Ids::new() })
    }

    /// The clock's event between the rows, if that does anything.
    pub fn tick(&mut self) -> Option<OpenEvent> {
        self.without_ids(self.model.in_real_time.as_ref()?.tick()?, true)
    }

    pub(super) fn number(&mut self, form: EventForm) -> u32 {
        let (number, is_new) = self.forms.insert_full(form);
        if is_new {
            self.ways.push(self.model.ways(&self.forms[number]));
        }
        number as u32
    }

    /// With its stand-ins.
    pub(super) fn parted(&self, event: EventId, is_tick: bool) -> (EventForm, Listed) {
        let (model, mut open) = (&self.model, Listed::new());
        let signature = model.program.signature_of(event);
        let slot = |(code, of): (Value, Type)| match of {
            Type::Class(class) if model.is_open(code) => {
                open.push(code);
                Slot::Open(class)
            }
            Type::Class(_) => Slot::Object(model.closed.partition_point(|&it| it < code)),
            _ => Slot::Code(code),
        };
        let codes = model.program.event_codes(event).into_iter();
        let slots = codes.zip(model.program.spec.signatures[signature].types()).map(slot).collect();
        (EventForm { signature, slots, is_tick }, open)
    }

    /// The inverse of that.
    pub(super) fn event(&self, form: u32, open: impl IntoIterator<Item = Value>) -> EventId {
        let (form, mut open) = (&self.forms[form as usize], open.into_iter());
        let code = |slot: &Slot| match *slot {
            Slot::Open(class) => open.next().unwrap_or(self.model.open[class].low),
            Slot::Object(rank) => self.model.closed[rank],
            Slot::Code(code) => code,
        };
        self.model.program.families[form.signature].event(&Listed::from_iter(form.slots.iter().map(code)))
    }

    pub(super) fn side(&self, event: &OpenEvent) -> Side {
        self.model.program.spec.signatures[self.forms[event.form as usize].signature].side
    }

    /// As a log spells it.
    pub(super) fn label(&self, event: &OpenEvent, objects: &Objects) -> String {
        let (program, id) = (&self.model.program, self.event(event.form, []));
        let (signature, mut ids) = (program.signature(id), event.ids.iter());
        let slots = self.forms[event.form as usize].slots.iter().zip(program.event_values(id)).zip(signature.types());
        let values = Vec::from_iter(slots.map(|((slot, value), of)| match slot {
            Slot::Open(_) if let Some(&id) = ids.next() => objects.name(id).to_owned(),
            _ => program.show(value, of),
        }));
        match (signature.route, &values[..]) {
            (Some(_), [sender, receiver, rest @ ..]) => {
                format!("{sender} -> {receiver}.{}({})", signature.name, rest.join(", "))
            }
            (_, []) => signature.name.clone(),
            _ => format!("{}({})", signature.name, values.join(", ")),
        }
    }

    /// Of a binding with no free role.
    pub(super) fn who(&self, table: usize, binding: Binding, objects: &Objects) -> Who {
        let (program, instance) = (&self.model.program, self.model.instances[table]);
        let (scenario, open) = (program.scenario(instance), self.model.open_roles(instance));
        let role = |(declared, &value): (&language::Declared, &Value)| match declared.domain.value_type() {
            Type::Class(_) if let Some(at) = open.iter().position(|&it| it == value) => {
                objects.name(binding.0[at]).to_owned()
            }
            of => program.show(value, of),
        };
        let roles = Vec::from_iter(scenario.roles.iter().zip(&program.instances[instance].roles).map(role));
        let name =
            if roles.is_empty() { scenario.name.clone() } else { format!("{}({})", scenario.name, roles.join(", ")) };
        Who { name, ids: binding.ids().map(|it| objects.name(it).to_owned()).collect() }
    }
}

impl Program {
    /// The class of each open object that a pattern leaves to be chosen.
    fn open_choices(&self, pattern: &language::Pattern, signature: usize) -> Vec<usize> {
        use language::{Position, Term};
        let signature = &self.spec.signatures[signature];
        let parties = signature.route.iter().flat_map(|_| [Position::Sender, Position::Receiver]);
        let positions = parties.chain((0..signature.parameters.len()).map(Position::Argument));
        let is_given = |position| pattern.terms.iter().any(|it| it.0 == position && matches!(it.1, Term::Value(_)));
        let choice = |(position, of)| match of {
            Type::Class(class) if self.spec.is_open(class) && !is_given(position) => Some(class),
            _ => None,
        };
        positions.zip(signature.types()).filter_map(choice).collect()
    }
}
