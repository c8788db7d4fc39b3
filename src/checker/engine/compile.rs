//! Builds a program: evaluates the types, creates objects, events and instances, and lays out the state.

use std::collections::HashSet;
use std::sync::Arc;

use language::*;

use super::cells::Cell;
use super::config::{Config, unspaced};
use super::copies::{deciding_variables, key_count};
use super::ending::Fault;
use super::evaluate::Evaluator;
use super::events::Family;
use super::host::Host;
use super::layout::{Field, Interval, Mask, Packer, State, widen};
use super::program::{Instance, Object, Program, Switch};
use super::shapes::{Shape, combinations};
use super::storage::{Blueprint, check_room};
use crate::budget::Checked;

const MOST_OBJECTS: u64 = 100_000;
const MOST_ATTRIBUTES: u64 = 100_000;
const MOST_EVENTS: u64 = 1_000_000;
const MOST_INSTANCES: u64 = 100_000;
const MOST_ROLE_COMBINATIONS: u64 = 1_000_000;
const MOST_INSTANCE_FIELDS: u64 = 10_000_000;
const MOST_OFFERS: u64 = 1_000_000_000;
const MOST_QUANTIFIED: u64 = 1_000_000;
const USUAL_COPIES: u64 = 8;
const MOST_COPIES: u64 = 1000;
const MOST_KEYS: u64 = 10_000;

impl Program {
    pub fn compile(spec: Arc<Spec>, config: &Config) -> Result<Self, Diagnostics> {
        Self::hosted(spec, config, None)
    }

    /// With a host, the spec is only the outline of a program.
    pub fn hosted(spec: Arc<Spec>, config: &Config, host: Option<Arc<dyn Host>>) -> Result<Self, Diagnostics> {
        let mut compiler = Compiler {
            program: Program { host, ..Program::empty(spec.clone(), config) },
            packer: Packer::default(),
            problems: Vec::new(),
        };
        // Each phase needs those before it to have gone well.
        let phases =
            [Compiler::constants, Compiler::objects, Compiler::attributes, Compiler::events, Compiler::instances];
        for phase in phases {
            if let Err(problem) = phase(&mut compiler, &spec) {
                compiler.problems.push(problem);
            }
            if !compiler.problems.is_empty() {
                return Err(Diagnostics::new(spec.source.clone(), compiler.problems));
            }
        }
        compiler.program.grant_waivers();
        Ok(compiler.program)
    }

    fn empty(spec: Arc<Spec>, config: &Config) -> Self {
        Self {
            constants: spec.constants.iter().map(|it| *config.constants.get(&it.name).unwrap_or(&it.value)).collect(),
            config: config.clone(),
            objects: Vec::new(),
            classes: Vec::new(),
            declarations: vec![Interval::single(0); spec.objects.len()],
            records: spec.records.iter().map(|_| Default::default()).collect(),
            families: Vec::new(),
            sides: Vec::new(),
            event_ids: Default::default(),
            instances: Vec::new(),
            judged_at_rest: Vec::new(),
            roster: Vec::new(),
            outlines: spec.scenarios.iter().map(|it| super::outline::Outline::of(it, &spec.source)).collect(),
            blank: State::from_elem(0, 1),
            thresholds: Default::default(),
            waivers: Default::default(),
            numbering: Default::default(),
            wiring: Default::default(),
            host: None,
            host_error: Default::default(),
            spec,
        }
    }

    /// Refuses quantifiers that would take too long to evaluate.
    pub(super) fn check_quantifiers(&self, nests: &[QuantifierNest]) -> Result<(), Diagnostic> {
        for nest in nests {
            let size = combinations(&self.shapes(&nest.domains, nest.span)?);
            within_limit(size, MOST_QUANTIFIED, "values for a quantifier and those around it", nest.span)?;
        }
        Ok(())
    }

    fn shapes<'a>(
        &self,
        domains: impl IntoIterator<Item = &'a Domain>,
        span: Span,
    ) -> Result<Vec<Arc<Shape>>, Diagnostic> {
        let shape = |domain| {
            self.shape(domain)
                .map_err(Diagnostic::from)
                .and_then(|it| check_room(&it, "a name here", span).map(|()| it))
        };
        domains.into_iter().map(shape).collect()
    }
}

fn within_limit(count: u64, limit: u64, what: &str, span: Span) -> Result<(), Diagnostic> {
    if count <= limit {
        return Ok(());
    }
    Err(Diagnostic::at(span, format!("this makes too many {what}: the limit is {limit}")))
}

impl From<Fault> for Diagnostic {
    fn from(fault: Fault) -> Self {
        Diagnostic::at(fault.span, format!("this cannot be evaluated: {}", fault.cause))
    }
}

/// What the instances so far add up to.
#[derive(Default)]
struct Load {
    instances: u64,
    fields: u64,
    offers: u64,
}

impl Load {
    fn add(
        &mut self,
        program: &Program,
        scenario: &Scenario,
        variables: &[Blueprint],
        instances: u64,
        copies: u64,
    ) -> Phase {
        let repeats = scenario.statements.iter().filter(|it| matches!(it.kind, StatementKind::Repeat { .. })).count();
        let widest = scenario.patterns().iter().map(|usage| program.width_of(usage.pattern)).max();
        self.instances += instances;
        let places = (scenario.thread_count + repeats + scenario.deadlines().count()) as u64;
        self.fields += instances * copies.max(1) * (variables.iter().map(|it| it.fields).sum::<u64>() + places);
        self.offers += instances * widest.unwrap_or(0);
        within_limit(self.instances, MOST_INSTANCES, "instances", scenario.span)?;
        within_limit(self.fields, MOST_INSTANCE_FIELDS, "variables and branches in all instances", scenario.span)?;
        within_limit(self.offers, MOST_OFFERS, "pairs of an instance and an event that it may match", scenario.span)
    }
}

struct Compiler {
    program: Program,
    packer: Packer,
    problems: Vec<Diagnostic>,
}

type Phase = Result<(), Diagnostic>;

impl Compiler {
    fn constants(&mut self, spec: &Spec) -> Phase {
        let config = &self.program.config;
        let known = || spec.constants.iter().map(|constant| constant.name.as_str());
        for name in config.constants.keys().filter(|name| !config.is_lenient && known().all(|known| known != *name)) {
            let problem = Diagnostic::unplaced(format!("{} has no constant `{name}`", spec.source.name));
            self.problems.push(problem.help(did_you_mean(name, known())));
        }
        Ok(())
    }

    fn objects(&mut self, spec: &Spec) -> Phase {
        let program = &mut self.program;
        let mut attribute_count = 0;
        for class in 0..spec.classes.len() {
            let first_of_class = program.objects.len() as Value;
            for (id, declared) in spec.objects.iter().enumerate().filter(|(_, declared)| declared.class == class) {
                let written = declared.count.as_ref();
                let count = written.map_or(Ok(1), |count| Evaluator::new(program, &program.blank).value(count))?;
                let span = written.map_or(declared.span, |count| count.span);
                let size = u64::try_from(count)
                    .map_err(|_| Diagnostic::at(span, format!("the count is {count}, below zero")))?;
                within_limit(size + program.objects.len() as u64, MOST_OBJECTS, "objects", span)?;
                attribute_count += size * spec.classes[class].attributes.len() as u64;
                within_limit(attribute_count, MOST_ATTRIBUTES, "attributes", span)?;
                let first = program.objects.len() as Value;
                program.declarations[id] = Interval { low: first, high: first + count - 1 };
                program.objects.extend((0..count).map(|index| {
                    let name = written.map_or_else(|| declared.name.clone(), |_| format!("{}[{index}]", declared.name));
                    Object { name, class, index, attributes: Vec::new() }
                }));
            }
            program.classes.push(Interval { low: first_of_class, high: program.objects.len() as Value - 1 });
        }
        program.records.fill_with(Default::default);
        for (id, record) in spec.records.iter().enumerate() {
            let shape = program.record_shape(id)?;
            record
                .fields
                .iter()
                .enumerate()
                .try_for_each(|(at, it)| check_room(shape.part(at), &format!("`{}`", it.name), it.span))?;
        }
        program.check_quantifiers(&spec.quantifier_nests)
    }

    fn attributes(&mut self, spec: &Spec) -> Phase {
        let effects = spec.signatures.iter().flat_map(|signature| &signature.effect);
        let assigned: HashSet<(usize, usize)> = effects
            .filter_map(|effect| match effect.object.of {
                Type::Class(class) => Some((class, effect.attribute)),
                _ => None,
            })
            .collect();
        let plan = |class: &Class| class.attributes.iter().map(|it| Blueprint::of(&self.program, it)).collect();
        let blueprints: Vec<Vec<Blueprint>> = spec.classes.iter().map(plan).collect::<Result<_, _>>()?;
        let mut fields = 0;
        for (id, declared) in spec.objects.iter().enumerate() {
            let objects = self.program.declarations[id];
            fields += objects.size() * blueprints[declared.class].iter().map(|it| it.fields).sum::<u64>();
            within_limit(fields, MOST_ATTRIBUTES, "attributes and elements of them", declared.span)?;
            for object in objects.low..=objects.high {
                for (attribute, blueprint) in blueprints[declared.class].iter().enumerate() {
                    let written = declared.init.iter().find(|(id, _)| *id == attribute).map(|(_, value)| value);
                    let can_change = spec.is_program() || assigned.contains(&(declared.class, attribute));
                    let cell = self.cell(blueprint, written, can_change, &[object - objects.low], &[]);
                    self.program.objects[object as usize].attributes.push(cell);
                }
            }
        }
        Ok(())
    }

    fn events(&mut self, spec: &Spec) -> Phase {
        let program = &mut self.program;
        for signature in &spec.signatures {
            let parties = Vec::from_iter(signature.route.iter().flatten().map(|&class| Domain::Class(class)));
            let shapes = program
                .shapes(parties.iter().chain(signature.parameters.iter().map(|it| &it.domain)), signature.span)?;
            let first = program.sides.len();
            let end = combinations(&shapes).saturating_add(first as u64);
            within_limit(end, MOST_EVENTS, "events", signature.span)?;
            program.sides.resize(end as usize, signature.side);
            program.families.push(Family {
                first: first as u32,
                domains: shapes.iter().map(|it| it.codes()).collect(),
                shapes,
            });
        }
        Ok(())
    }

    fn instances(&mut self, spec: &Spec) -> Phase {
        let config = self.program.config.clone();
        let [enabled, disabled] = [&config.enabled, &config.disabled]
            .map(|names| names.iter().map(|name| unspaced(name)).collect::<HashSet<_>>());
        let (mut tried, mut load) = (0, Load::default());
        for (id, scenario) in spec.scenarios.iter().enumerate() {
            let key = unspaced(&scenario.name);
            let is_on = |name: &String| {
                let is_listed = |names: &HashSet<String>| names.contains(&key) || names.contains(name);
                (scenario.enabled || is_listed(&enabled)) && !is_listed(&disabled)
            };
            let role_lists = match self.role_lists(scenario, &mut tried) {
                Ok(role_lists) => role_lists,
                // A scenario that is off cannot be at fault.
                Err(_) if !is_on(&key) && !enabled.iter().any(|name| name.starts_with(&format!("{key}("))) => {
                    Vec::new()
                }
                Err(problem) => return Err(problem),
            };
            let switch = |roles: &Vec<Value>| {
                let name = self.program.applied(&scenario.name, &scenario.roles, roles);
                Switch { on: is_on(&unspaced(&name)), name }
            };
            let roster: Vec<Switch> = role_lists.iter().checked().map(switch).collect();
            let count = roster.iter().filter(|switch| switch.on).count() as u64;
            let variables =
                scenario.variables.iter().filter(|_| count > 0).map(|(it, _)| Blueprint::of(&self.program, it));
            let variables = variables.collect::<Result<Vec<_>, _>>()?;
            let copies = if count > 0 { self.copies(scenario)? } else { 0 };
            load.add(&self.program, scenario, &variables, count, copies)?;
            for (roles, switch) in role_lists.into_iter().zip(&roster).filter(|(_, switch)| switch.on).checked() {
                let mut instance = self.instance(id, scenario, switch.name.clone(), roles, &variables);
                self.make_room_for_copies(&mut instance, scenario, copies)?;
                self.program.judged_at_rest.extend(scenario.at_rest.then_some(self.program.instances.len()));
                self.program.instances.push(instance);
            }
            self.program.roster.push(roster);
        }
        if !config.is_lenient {
            self.check_switches(spec, config.enabled.iter().chain(&config.disabled));
        }
        Ok(())
    }

    fn check_switches<'a>(&mut self, spec: &Spec, switched: impl Iterator<Item = &'a String>) {
        let known: Vec<&str> = self.program.switch_names().collect();
        let keys: HashSet<String> = known.iter().map(|name| unspaced(name)).collect();
        for name in switched.filter(|name| !keys.contains(&unspaced(name))) {
            let problem = Diagnostic::unplaced(format!("{} has no scenario or instance `{name}`", spec.source.name));
            self.problems.push(problem.help(did_you_mean(name, known.iter().copied())));
        }
    }

    /// The combinations of roles for which `where` holds.
    fn role_lists(&self, scenario: &Scenario, tried: &mut u64) -> Result<Vec<Vec<Value>>, Diagnostic> {
        let shapes = self.program.shapes(scenario.roles.iter().map(|role| &role.domain), scenario.span)?;
        let combinations = combinations(&shapes);
        within_limit(
            combinations.saturating_add(*tried),
            MOST_ROLE_COMBINATIONS,
            "combinations of roles",
            scenario.span,
        )?;
        if scenario.filter.is_none() {
            within_limit(combinations, MOST_INSTANCES, "instances", scenario.span)?;
        }
        *tried += combinations;
        let mut role_lists = Vec::new();
        for roles in (0..combinations).checked().map(|rank| self.program.combination(&shapes, rank)) {
            let mut evaluator = Evaluator::new(&self.program, &self.program.blank).with_locals(&roles);
            if scenario.filter.as_ref().map_or(Ok(true), |filter| evaluator.holds(filter))? {
                role_lists.push(roles.to_vec());
            }
        }
        Ok(role_lists)
    }

    fn instance(
        &mut self,
        id: usize,
        scenario: &Scenario,
        name: String,
        roles: Vec<Value>,
        blueprints: &[Blueprint],
    ) -> Instance {
        let mut variables = Vec::new();
        for ((_, written), blueprint) in scenario.variables.iter().zip(blueprints) {
            variables.push(self.cell(blueprint, written.as_ref(), true, &roles, &variables));
        }
        let stop_counts: Vec<Value> =
            self.program.outlines[id].stops.iter().map(|stops| stops.len() as Value).collect();
        let threads: Vec<Field> =
            stop_counts.into_iter().map(|high| self.field(Interval { low: 0, high }, 0)).collect();
        let mut counters = Vec::new();
        for (statement, written) in scenario.statements.iter().enumerate() {
            let high = match &written.kind {
                StatementKind::Repeat { times, .. } => self.at_most(times, &roles, &variables).max(1) - 1,
                StatementKind::Sync(Sync { deadline: Some(it), .. }) => {
                    self.at_most(&it.count, &roles, &variables).max(0)
                }
                _ => continue,
            };
            counters.push((statement, self.field(Interval { low: 0, high }, 0)));
        }
        let mut mask = Mask::new();
        for cell in &variables {
            cell.each_field(&mut |field| _ = widen(&mut mask, field.word, field.bits));
        }
        for field in threads.iter().chain(counters.iter().map(|(_, field)| field)) {
            widen(&mut mask, field.word, field.bits);
        }
        Instance { name, scenario: id, roles, variables, threads, counters, slots: Vec::new(), keys: Vec::new(), mask }
    }

    /// How many an instance has room for. None, if it never runs twice at once.
    fn copies(&self, scenario: &Scenario) -> Result<u64, Diagnostic> {
        if scenario.retrigger != Some(Retrigger::Copy) || scenario.trigger.is_none() {
            return Ok(0);
        }
        let Some(written) = &scenario.copies else { return Ok(USUAL_COPIES) };
        let count = Evaluator::new(&self.program, &self.program.blank).value(written)?;
        let problem =
            || Diagnostic::at(written.span, format!("`copies` is {count}, and has to be from 1 to {MOST_COPIES}"));
        u64::try_from(count).ok().filter(|it| (1..=MOST_COPIES).contains(it)).ok_or_else(problem)
    }

    fn make_room_for_copies(&mut self, instance: &mut Instance, scenario: &Scenario, copies: u64) -> Phase {
        if copies == 0 {
            return Ok(());
        }
        let fields_of = |variables: &mut dyn Iterator<Item = usize>| {
            let mut fields = Vec::new();
            variables.for_each(|slot| instance.variables[slot].each_field(&mut |field| fields.push(*field)));
            fields
        };
        let counters = instance.counters.iter().map(|(_, field)| *field).collect();
        let first = [instance.threads.clone(), fields_of(&mut (0..instance.variables.len())), counters].concat();
        for (id, statement) in scenario.statements.iter().enumerate() {
            if matches!(&statement.kind, StatementKind::Sync(sync) if sync.must) {
                let fields = fields_of(&mut deciding_variables(scenario, id)?.into_iter());
                within_limit(
                    key_count(&fields),
                    MOST_KEYS,
                    "things that a copy can wait for at a `must`",
                    statement.span,
                )?;
                instance.keys.push((id, fields));
            }
        }
        for _ in 1..copies {
            let slot = Vec::from_iter(first.iter().map(|it| self.field(it.range, it.get(&self.program.blank))));
            slot.iter().for_each(|field| _ = widen(&mut instance.mask, field.word, field.bits));
            instance.slots.push(slot);
        }
        instance.slots.insert(0, first);
        Ok(())
    }

    /// An upper bound for `times`, which only decides how many bits its counter takes.
    fn at_most(&self, times: &Expr, roles: &[Value], variables: &[Cell]) -> Value {
        match times.kind {
            ExprKind::Variable(slot) if let Some(Cell::One(field)) = variables.get(slot) => field.range.high,
            _ if times.contains(&|kind| matches!(kind, ExprKind::Variable(_) | ExprKind::Attribute(..))) => Value::MAX,
            _ => Evaluator::new(&self.program, &self.program.blank).with_locals(roles).value(times).unwrap_or(0),
        }
    }

    /// Makes room for an attribute or variable, and gives it its initial value.
    fn cell(
        &mut self,
        blueprint: &Blueprint,
        written: Option<&Expr>,
        can_change: bool,
        locals: &[Value],
        variables: &[Cell],
    ) -> Cell {
        let initial = |expr: &Expr| {
            let blank = &self.program.blank;
            let mut evaluator =
                Evaluator::new(&self.program, blank).with_locals(locals).with_variables(variables, blank);
            blueprint.holding(&evaluator.content(expr)?, expr.span)
        };
        let alone = written.map(initial).transpose().unwrap_or_else(|problem| {
            self.problems.push(problem);
            None
        });
        blueprint
            .build(alone, |range, value| self.field(if can_change { range } else { Interval::single(value) }, value))
    }

    fn field(&mut self, range: Interval, initial: Value) -> Field {
        let field = self.packer.field(range);
        self.program.blank.resize(self.packer.words(), 0);
        field.set(&mut self.program.blank, initial);
        field
    }
}
