//! The values of expressions in all states at once, and what an event's effect makes of the attributes.
//!
//! Only the attributes are unknown here. Whatever reads none of them is left to the engine's own evaluator, and so is
//! each operation, once its operands are split into cases.

use std::cell::RefCell;
use std::collections::BTreeMap;

use language::text::grouped;
use language::{Assignment, BinaryOp, Container, Expr, ExprKind, Formula, NONE, Operation, Quantifier, Value};
use rustc_hash::FxHashMap;

use super::cases::Cases;
use super::logic::{ALWAYS, Condition, Logic, NEVER, in_pairs};
use super::meter::refuse;
use super::parts::{Parts, leaves};
use super::table::Level;
use crate::engine::{Cell, Content, Evaluator, EventId, Program};

const MOST_COMBINATIONS: usize = 1 << 22;
/// Each is a collection, which has to be kept to have a number.
const MOST_COLLECTIONS: usize = 1 << 16;

/// The parts of a state on their levels.
pub(super) struct Layout<'p> {
    pub parts: &'p Parts<'p>,
    pub levels: &'p [Level],
    pub logic: &'p Logic,
    /// The value of each slot.
    slots: Vec<Cases>,
}

impl<'p> Layout<'p> {
    pub fn new(parts: &'p Parts<'p>, levels: &'p [Level], logic: &'p Logic) -> Self {
        let slots = parts.slots.iter().zip(levels).map(|(slot, &level)| {
            logic.set_size(level, slot.values.len());
            let values = slot.values.iter().enumerate().map(|(at, &value)| (value, logic.is(level, at)));
            Cases { values: values.collect(), fails: NEVER }
        });
        Self { parts, levels, logic, slots: slots.collect() }
    }
}

/// A definition, its arguments and how deep it is in calls.
type Call = (*const Formula, Vec<Value>, u8);

/// Reads expressions after an effect, or with none before it. Its conditions are always on the state before.
pub(super) struct Reader<'p> {
    layout: &'p Layout<'p>,
    /// By slot. They mean nothing where the effect fails.
    pub assigned: BTreeMap<usize, Cases>,
    pub effect_fails: Condition,
    calls: RefCell<FxHashMap<Call, Cases>>,
}

impl<'p> Reader<'p> {
    pub fn new(layout: &'p Layout<'p>) -> Self {
        Self { layout, assigned: BTreeMap::new(), effect_fails: NEVER, calls: RefCell::default() }
    }

    pub fn after(layout: &'p Layout<'p>, event: EventId) -> Self {
        let (mut reader, program) = (Self::new(layout), layout.parts.program);
        let scope = Evaluator::new(program, &program.blank).with_locals(&program.event_values(event));
        program.signature(event).effect.iter().for_each(|assignment| reader.assign(&scope, assignment));
        let is_changed = |&slot: &usize, cases: &mut Cases| cases.values != layout.slots[slot].values;
        reader.assigned.retain(is_changed);
        reader
    }

    /// `scope` gives the locals and the variables.
    pub fn value(&self, scope: &Evaluator<'_>, expr: &Expr) -> Cases {
        let logic = self.layout.logic;
        logic.charge(2);
        if let Some(value) = scope.without_attributes(expr) {
            return Cases::fixed(value.ok());
        }
        match &expr.kind {
            _ if is_stored(expr) => self.at_cell(scope, expr, &mut |cell| self.read(cell, expr)),
            ExprKind::Binary(operator @ (BinaryOp::And | BinaryOp::Or), operands) => {
                let decisive = Value::from(*operator == BinaryOp::Or);
                self.unless_decided(decisive, &self.value(scope, &operands[0]), || self.value(scope, &operands[1]))
            }
            ExprKind::Binary(operator, operands) if !operands[0].of.is_collection() => {
                self.combine(scope, expr, &mut |values| Cases::fixed(operator.apply(values[0], values[1])))
            }
            ExprKind::If(parts) => {
                let branch = |holds| self.value(scope, &parts[if holds != 0 { 1 } else { 2 }]);
                self.conformed(self.value(scope, &parts[0]).then(logic, branch), expr)
            }
            ExprKind::Entry(entries, index) => {
                let entry = |index| usize::try_from(index).ok().and_then(|at| entries.get(at));
                let value = |index| entry(index).map_or(Cases::fixed(None), |it| self.value(scope, it));
                self.conformed(self.value(scope, index).then(logic, value), expr)
            }
            ExprKind::Quantified(quantifier, domain, body) => match scope.clone().interval(domain) {
                Ok(values) => self.quantify(scope, *quantifier, values.low..=values.high, body),
                Err(_) => Cases::fixed(None),
            },
            ExprKind::OverMembers(quantifier, parts) => self.value(scope, &parts[0]).then(logic, |collection| {
                self.quantify(scope, *quantifier, self.program().members(collection, parts[0].of), &parts[1])
            }),
            ExprKind::Call(formula, _) => self.call(scope, formula, expr),
            ExprKind::Recursion(id, _) => self.call(scope, &self.program().spec.definitions[*id].formula, expr),
            _ => {
                let Some(operation) = on_locals(expr) else {
                    self.refuse(expr, "which is of a kind that it does not know")
                };
                let blank = Evaluator::new(self.program(), &self.program().blank);
                self.combine(scope, expr, &mut |values| {
                    Cases::fixed(blank.clone().with_locals(values).value(&operation).ok())
                })
            }
        }
    }

    fn program(&self) -> &'p Program {
        self.layout.parts.program
    }

    fn refuse(&self, expr: &Expr, reason: &str) -> ! {
        let program = self.program();
        refuse(format!("`{}` (line {}), {reason}", program.spec.source.quote(expr.span), program.line_name(expr.span)))
    }

    fn combine(&self, scope: &Evaluator<'_>, expr: &Expr, function: &mut dyn FnMut(&[Value]) -> Cases) -> Cases {
        let operands: Vec<Cases> = expr.operands().iter().map(|operand| self.value(scope, operand)).collect();
        self.check_size(&operands, expr);
        Cases::combine(self.layout.logic, &operands, function)
    }

    fn check_size(&self, operands: &[Cases], expr: &Expr) {
        let most = if expr.of.is_collection() { MOST_COLLECTIONS } else { MOST_COMBINATIONS };
        if Cases::combinations(operands) > most {
            self.refuse(expr, &format!("which has over {} cases", grouped(most)));
        }
    }

    /// `and` and `or`, which stop early.
    fn unless_decided(&self, decisive: Value, first: &Cases, second: impl Fn() -> Cases) -> Cases {
        first.then(self.layout.logic, |value| if value == decisive { Cases::fixed(Some(value)) } else { second() })
    }

    fn conformed(&self, cases: Cases, expr: &Expr) -> Cases {
        let program = self.program();
        let conform = |value| Some(program.number_of(program.content_of(value, expr.of).conformed(expr.of)));
        if expr.of.is_collection() { cases.map(self.layout.logic, conform) } else { cases }
    }

    fn quantify(
        &self,
        scope: &Evaluator<'_>,
        quantifier: Quantifier,
        values: impl IntoIterator<Item = Value>,
        body: &Expr,
    ) -> Cases {
        let logic = self.layout.logic;
        let terms = values.into_iter().map(|value| self.value(&scope.clone().with_locals(&[value]), body));
        let add = |sum: Cases, term: Cases| sum.then(logic, |sum| term.map(logic, |term| sum.checked_add(term)));
        let (decisive, mut is_decided) = (Value::from(quantifier == Quantifier::Exists), false);
        let total = match quantifier {
            Quantifier::Count => in_pairs(terms, add),
            // Whether it overflows depends on the order.
            Quantifier::Sum => terms.reduce(add),
            Quantifier::Forall | Quantifier::Exists => {
                let needed = terms.take_while(|it| !std::mem::replace(&mut is_decided, it.when(1 - decisive) == NEVER));
                in_pairs(needed, |first, second| self.unless_decided(decisive, &first, || second.clone()))
            }
        };
        total.unwrap_or_else(|| Cases::fixed(Some(Value::from(quantifier == Quantifier::Forall))))
    }

    fn call(&self, scope: &Evaluator<'_>, formula: &Formula, expr: &Expr) -> Cases {
        let result = self.combine(scope, expr, &mut |values| {
            let key = (std::ptr::from_ref(formula), values.to_vec(), scope.calls);
            if let Some(known) = self.calls.borrow().get(&key) {
                return known.clone();
            }
            let literal = |(argument, &value): (&Expr, _)| Expr { kind: ExprKind::Literal(value), ..*argument };
            let arguments: Vec<Expr> = expr.operands().iter().zip(values).map(literal).collect();
            let Ok(inside) = scope.clone().inside(formula, &arguments) else { return Cases::fixed(None) };
            let result = stacker::maybe_grow(4 << 20, 32 << 20, || self.value(&inside, &formula.body));
            self.calls.borrow_mut().insert(key, result.clone());
            result
        });
        self.conformed(result, expr)
    }

    /// Goes on from each cell that an expression can stand for. It has to be [`is_stored`].
    fn at_cell(&self, scope: &Evaluator<'_>, expr: &Expr, next: &mut dyn FnMut(&'p Cell) -> Cases) -> Cases {
        let (logic, operands) = (self.layout.logic, expr.operands());
        if let ExprKind::Attribute(object, attribute) = &expr.kind {
            return self.value(scope, object).then(logic, |object| match object {
                NONE => Cases::fixed(None),
                object => next(&self.program().objects[object as usize].attributes[*attribute]),
            });
        }
        let index = self.value(scope, &operands[1]);
        self.at_cell(scope, &operands[0], &mut |array| {
            index.then(logic, |index| array.part(&[index]).map_or(Cases::fixed(None), &mut *next))
        })
    }

    fn read(&self, cell: &Cell, expr: &Expr) -> Cases {
        let program = self.program();
        match (self.layout.parts.slot_of(cell), cell) {
            (Some(slot), _) => self.slot(slot).clone(),
            (None, Cell::Array(cells)) => {
                let elements: Vec<Cases> = cells.iter().map(|cell| self.read(cell, expr)).collect();
                self.check_size(&elements, expr);
                Cases::combine(self.layout.logic, &elements, &mut |values| {
                    let items = cells.iter().zip(values).map(|(cell, &value)| program.content_for(cell, value));
                    Cases::fixed(Some(program.number_of(Content::Many(items.collect()))))
                })
            }
            (None, _) => Cases::fixed(Some(program.number_of(cell.read(&program.blank)))),
        }
    }

    fn slot(&self, slot: usize) -> &Cases {
        self.assigned.get(&slot).unwrap_or(&self.layout.slots[slot])
    }

    fn assign(&mut self, scope: &Evaluator<'_>, assignment: &Assignment) {
        let (logic, program) = (self.layout.logic, self.program());
        let address: Vec<Cases> =
            [&assignment.object].into_iter().chain(&assignment.indices).map(|it| self.value(scope, it)).collect();
        self.check_size(&address, &assignment.object);
        let mut cells: Vec<&Cell> = Vec::new();
        let targets = Cases::combine(logic, &address, &mut |address| {
            let cell = self.layout.parts.cell_at(assignment, address);
            cells.extend(cell);
            Cases::fixed(cell.map(|_| cells.len() as Value - 1))
        });
        let (value, mut scratch) = (self.value(scope, &assignment.value), program.blank.clone());
        let mut failures = vec![self.effect_fails, targets.fails, value.fails];
        for &(target, is_target) in &targets.values {
            let cell = cells[target as usize];
            let slots = leaves(cell).into_iter().filter_map(|leaf| self.layout.parts.slot_of(leaf));
            let kept = |slot| self.slot(slot).values.iter().map(|&(old, was)| (old, logic.unless(was, is_target)));
            let mut outcomes: Vec<(usize, Vec<_>)> =
                slots.map(|slot| (slot, if is_target == ALWAYS { Vec::new() } else { kept(slot).collect() })).collect();
            for &(value, condition) in &value.values {
                logic.charge(1 + outcomes.len());
                let condition = logic.and(is_target, condition);
                if cell.write(&mut scratch, &program.content_of(value, assignment.value.of)).is_err() {
                    failures.push(condition);
                    continue;
                }
                for (slot, values) in &mut outcomes {
                    values.push((program.number_of(self.layout.parts.slots[*slot].cell.read(&scratch)), condition));
                }
            }
            self.assigned.extend(outcomes.into_iter().map(|(slot, it)| (slot, Cases::gather(logic, it, NEVER))));
        }
        self.effect_fails = logic.any(failures);
        self.calls.get_mut().clear();
    }
}

/// Whether it is an attribute, or an element of an array in one.
fn is_stored(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Attribute(..) => true,
        ExprKind::Collection(Operation::Element, operands) => {
            matches!(operands[0].of.opened(), Some((Container::Array, _))) && is_stored(&operands[0])
        }
        _ => false,
    }
}

/// The same operation, on locals in place of its operands. Only for one that always evaluates them all.
fn on_locals(expr: &Expr) -> Option<Expr> {
    let local = |slot: usize| Expr { kind: ExprKind::Local(slot), ..expr.operands()[slot] };
    let kind = match &expr.kind {
        ExprKind::Object(declaration, Some(_)) => ExprKind::Object(*declaration, Some(local(0).into())),
        ExprKind::Index(_) => ExprKind::Index(local(0).into()),
        ExprKind::Unary(operator, _) => ExprKind::Unary(*operator, local(0).into()),
        ExprKind::Binary(operator, _) => ExprKind::Binary(*operator, [local(0), local(1)].into()),
        ExprKind::Collection(operation, all) => ExprKind::Collection(*operation, (0..all.len()).map(local).collect()),
        _ => return None,
    };
    Some(Expr { kind, ..*expr })
}
