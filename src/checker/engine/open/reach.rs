//! Which instances an event can concern, as far as the text of the spec tells.

use language::{Expr, ExprKind, Pattern, Position, Purpose, Side, StatementKind, Term, Type};
use smallvec::SmallVec;

use super::packing::Model;
use super::stand_ins::{EventForm, Slot};
use crate::engine::{Evaluator, InstanceId};

/// Some of a table's instances.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Way {
    pub table: usize,
    /// Roles, each with the position of its object among those of the event.
    pub roles: SmallVec<[(usize, usize); 2]>,
    /// The position of an object that they have in a variable.
    pub held: Option<usize>,
}

/// How a condition gets to the object of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reader {
    Role(usize),
    Other,
}

/// An attribute on which it depends, whatever the event, what a table's instances do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Watch {
    pub class: usize,
    pub attribute: usize,
    pub reader: Reader,
}

impl Model {
    /// `is_tick` is for one of the clock's events between the rows.
    pub fn ways(&self, form: &EventForm) -> Vec<Way> {
        let program = self.in_real_time.as_ref().filter(|_| form.is_tick).unwrap_or(&self.program);
        let mut all = Vec::new();
        for (table, &instance) in self.instances.iter().enumerate() {
            let (mut ways, patterns) = (Vec::new(), program.scenario(instance).patterns());
            for usage in patterns.iter().filter(|it| it.pattern.signatures.contains(&form.signature)) {
                ways.extend(self.ways_of(table, usage.pattern, form));
            }
            ways.extend(self.is_always_awake(instance).then(|| Way { table, ..Way::default() }));
            ways.into_iter().for_each(|way| all.extend((!all.contains(&way)).then_some(way)));
        }
        all
    }

    /// Whether any event at all may move it: a branch can make another's `until` true after that was looked at.
    pub fn is_always_awake(&self, instance: InstanceId) -> bool {
        let scenario = self.program.scenario(instance);
        scenario.thread_count > 1
            && self.conditions(instance, [false; 2]).any(|it| it.contains(&|it| matches!(it, ExprKind::Variable(_))))
    }

    fn ways_of(&self, table: usize, pattern: &Pattern, form: &EventForm) -> Vec<Way> {
        let (program, instance) = (&self.program, self.instances[table]);
        let (roles, scenario) = (self.open_roles(instance), program.scenario(instance));
        let is_strict = scenario.statements.iter().any(|it| matches!(&it.kind, StatementKind::Within(it) if it.strict));
        let (evaluator, mut way) = (Evaluator::of_instance(program, &program.blank, instance), Way::default());
        let parties = if program.spec.signatures[form.signature].route.is_some() { 2 } else { 0 };
        let mut held_class = None;
        for (position, term) in &pattern.terms {
            let Term::Value(expr) = term else { continue };
            let at = match position {
                Position::Sender => 0,
                Position::Receiver => 1,
                Position::Argument(at) => parties + at,
            };
            let among_open = form.slots[..at].iter().filter(|it| matches!(it, Slot::Open(_))).count();
            let is_fixed = !expr.contains(&|it| matches!(it, ExprKind::Attribute(..)));
            match (&form.slots[at], evaluator.in_every_state(expr).filter(|_| is_fixed).and_then(Result::ok)) {
                (&Slot::Open(class), Some(value)) => {
                    let Some(role) = roles.iter().position(|&it| it == value && self.class(it) == class) else {
                        return Vec::new();
                    };
                    way.roles.push((role, among_open));
                }
                (&Slot::Open(class), None) if matches!(expr.kind, ExprKind::Variable(_)) && !is_strict => {
                    (way.held, held_class) = (Some(among_open), Some(class));
                }
                (&Slot::Object(rank), Some(value)) if value != self.closed[rank] => return Vec::new(),
                (&Slot::Code(code), Some(value))
                    if matches!(expr.of, Type::Integer | Type::Bool | Type::Enum(_)) && code != value =>
                {
                    return Vec::new();
                }
                _ => {}
            }
        }
        way.table = table;
        way.held.take_if(|_| {
            way.roles.len() == roles.len() && (0..roles.len()).all(|it| way.roles.iter().any(|role| role.0 == it))
        });
        // The variable may hold one of the roles.
        let own = (0..roles.len()).filter(|&it| Some(self.class(roles[it])) == held_class).filter_map(|role| {
            Some(Way { table, roles: way.roles.iter().copied().chain([(role, way.held?)]).collect(), held: None })
        });
        own.chain([way.clone()]).collect()
    }

    /// What an instance looks at after every event. For the `watched` sides, that includes what it requests.
    fn conditions(&self, instance: InstanceId, watched: [bool; 2]) -> impl Iterator<Item = &Expr> {
        let (spec, scenario) = (&self.program.spec, self.program.scenario(instance));
        let untils = scenario.statements.iter().filter_map(|it| match &it.kind {
            StatementKind::Sync(sync) => sync.until.as_ref(),
            _ => None,
        });
        let is_watched = move |side: Side| watched[side as usize];
        let requests = scenario.patterns().into_iter().filter(move |it| {
            it.purpose == Purpose::Request
                && it.pattern.signatures.iter().any(|&it| is_watched(spec.signatures[it].side))
        });
        untils.chain(&scenario.invariant).chain(requests.flat_map(|it| it.pattern.expressions()))
    }

    pub fn watches(&self, instance: InstanceId, watched: [bool; 2]) -> Vec<Watch> {
        let (roles, values) = (self.open_roles(instance), &self.program.instances[instance].roles);
        let declared = self.program.scenario(instance).roles.iter().zip(values);
        let locals = Vec::from_iter(declared.map(|(it, value)| {
            let role = roles.iter().position(|it| it == value);
            role.filter(|_| matches!(it.domain.value_type(), Type::Class(_))).map_or(Reader::Other, Reader::Role)
        }));
        let mut watches = Vec::new();
        self.conditions(instance, watched).for_each(|it| add_watches(it, &locals, &mut watches));
        watches
    }
}

fn add_watches(expr: &Expr, locals: &[Reader], watches: &mut Vec<Watch>) {
    let reader = |it: &Expr| match it.kind {
        ExprKind::Local(slot) => locals.get(slot).copied().unwrap_or(Reader::Other),
        _ => Reader::Other,
    };
    for part in expr.parts() {
        match &part.kind {
            ExprKind::Attribute(object, attribute) if let Type::Class(class) = object.of => {
                let watch = Watch { class, attribute: *attribute, reader: reader(object) };
                watches.extend((!watches.contains(&watch)).then_some(watch));
            }
            ExprKind::Call(formula, arguments) => {
                let inner = Vec::from_iter(arguments.iter().filter(|_| !formula.is_recursive).map(reader));
                add_watches(&formula.body, &inner, watches);
            }
            _ => {}
        }
    }
}
