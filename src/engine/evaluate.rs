//! The values of expressions in a state.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::ending::{Cause, Fault};
use super::layout::{Field, Interval, Mask, widen};
use super::program::{InstanceId, Program};
use crate::budget;
use crate::spec::{
    BinaryOp, Diagnostics, Domain, Expr, ExprKind, Formula, NONE, Quantifier, Query, Span, Type, UnaryOp, Value,
};

/// Collects the bits of the attributes that an evaluation reads. Its result is the same wherever those are the same.
pub(super) type Reads = RefCell<Mask>;

#[derive(Clone)]
pub(crate) struct Evaluator<'a> {
    pub(super) program: &'a Program,
    attributes: &'a [u64],
    variables: (&'a [Field], &'a [u64]),
    pub(super) locals: SmallVec<[Value; 8]>,
    reads: Option<&'a Reads>,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, state: &'a [u64]) -> Self {
        Self { program, attributes: state, variables: (&[], state), locals: SmallVec::new(), reads: None }
    }

    pub fn of_instance(program: &'a Program, state: &'a [u64], instance: InstanceId) -> Self {
        let instance = &program.instances[instance];
        Self::new(program, state).with_locals(&instance.roles).with_variables(&instance.variables, state)
    }

    /// A trigger sees the variables' initial values.
    pub fn for_trigger(mut self) -> Self {
        self.variables.1 = &self.program.blank;
        self
    }

    pub fn with_locals(mut self, locals: &[Value]) -> Self {
        self.locals.extend_from_slice(locals);
        self
    }

    pub(super) fn with_variables(self, fields: &'a [Field], state: &'a [u64]) -> Self {
        Self { variables: (fields, state), ..self }
    }

    pub(super) fn noting(self, reads: Option<&'a Reads>) -> Self {
        Self { reads, ..self }
    }

    pub fn holds(&mut self, condition: &Expr) -> Result<bool, Fault> {
        Ok(self.value(condition)? != 0)
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Value, Fault> {
        let overflow = Cause::Overflow.at(expr.span);
        Ok(match &expr.kind {
            ExprKind::Literal(value) => *value,
            ExprKind::Constant(id) => self.program.constants[*id],
            ExprKind::Local(slot) => self.locals[*slot],
            ExprKind::Variable(slot) => self.variables.0[*slot].get(self.variables.1),
            ExprKind::Object(declaration, index) => {
                let objects = self.program.declarations[*declaration];
                let index = index.as_ref().map_or(Ok(0), |index| self.value(index))?;
                let object = objects.low.checked_add(index).filter(|&object| objects.contains(object));
                object.ok_or(Cause::BadIndex { index, count: objects.size() }.at(expr.span))?
            }
            ExprKind::Attribute(object, attribute) => {
                let field = self.field(object, *attribute, expr.span)?;
                if let Some(reads) = self.reads {
                    widen(&mut reads.borrow_mut(), field.word, field.bits);
                }
                field.get(self.attributes)
            }
            ExprKind::Index(object) => self.program.objects[self.object(object, expr.span)?].index,
            ExprKind::Unary(UnaryOp::Not, operand) => Value::from(!self.holds(operand)?),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.value(operand)?.checked_neg().ok_or(overflow)?,
            ExprKind::Unary(UnaryOp::Abs, operand) => self.value(operand)?.checked_abs().ok_or(overflow)?,
            ExprKind::Binary(operator, operands) => match (operator, self.value(&operands[0])?) {
                (BinaryOp::Or, 1) => 1,
                (BinaryOp::And, 0) => 0,
                (_, left) => apply(*operator, left, self.value(&operands[1])?).map_err(|cause| cause.at(expr.span))?,
            },
            ExprKind::If(parts) => {
                let branch = if self.holds(&parts[0])? { 1 } else { 2 };
                self.value(&parts[branch])?
            }
            ExprKind::Quantified(quantifier, domain, body) => self.quantify(*quantifier, domain, body, overflow)?,
            ExprKind::Entry(entries, index) => {
                let index = self.value(index)?;
                let entry = usize::try_from(index).ok().and_then(|at| entries.get(at));
                self.value(entry.ok_or(Cause::BadEntry { index, count: entries.len() }.at(expr.span))?)?
            }
            ExprKind::Call(formula, arguments) => self.inside(formula, arguments)?.value(&formula.body)?,
        })
    }

    /// The values that a parameter, role or quantifier runs over.
    pub fn interval(&mut self, domain: &Domain) -> Result<Interval, Fault> {
        Ok(match domain {
            Domain::Bool | Domain::Broken => Interval { low: 0, high: 1 },
            Domain::Range(bounds) => Interval { low: self.value(&bounds[0])?, high: self.value(&bounds[1])? },
            Domain::Enum(id) => Interval { low: 0, high: self.program.spec.enums[*id].values.len() as Value - 1 },
            Domain::Class(id) => self.program.classes[*id],
        })
    }

    pub(super) fn field(&mut self, object: &Expr, attribute: usize, span: Span) -> Result<&'a Field, Fault> {
        Ok(&self.program.objects[self.object(object, span)?].attributes[attribute])
    }

    fn object(&mut self, object: &Expr, span: Span) -> Result<usize, Fault> {
        match self.value(object)? {
            NONE => Err(Cause::AttributeOfNone.at(span)),
            object => Ok(object as usize),
        }
    }

    /// The evaluator for a definition's body.
    pub fn inside(&mut self, formula: &Formula, arguments: &[Expr]) -> Result<Self, Fault> {
        let mut locals = SmallVec::new();
        for (argument, parameter) in arguments.iter().zip(&formula.parameters) {
            let (value, range) = (self.value(argument)?, self.interval(&parameter.domain)?);
            if argument.of == Type::Integer && !range.contains(value) {
                return Err(Cause::OutOfType { value, low: range.low, high: range.high }.at(argument.span));
            }
            locals.push(value);
        }
        Ok(Self { locals, ..self.clone() })
    }

    fn quantify(
        &mut self,
        quantifier: Quantifier,
        domain: &Domain,
        body: &Expr,
        overflow: Fault,
    ) -> Result<Value, Fault> {
        budget::checkpoint();
        let Interval { low, high } = self.interval(domain)?;
        let mut total: Value = 0;
        for value in low..=high {
            self.locals.push(value);
            let term = self.value(body);
            self.locals.pop();
            match (quantifier, term?) {
                (Quantifier::Forall, 0) => return Ok(0),
                (Quantifier::Exists, 1) => return Ok(1),
                (Quantifier::Forall | Quantifier::Exists, _) => {}
                (Quantifier::Count | Quantifier::Sum, term) => total = total.checked_add(term).ok_or(overflow)?,
            }
        }
        Ok(if quantifier == Quantifier::Forall { 1 } else { total })
    }
}

fn apply(operator: BinaryOp, left: Value, right: Value) -> Result<Value, Cause> {
    let divides = matches!(operator, BinaryOp::Divide | BinaryOp::Remainder);
    operator.apply(left, right).ok_or(if divides && right == 0 { Cause::DivisionByZero } else { Cause::Overflow })
}

/// Assigns a value that has to fit the field's type.
pub(super) fn store(field: &Field, state: &mut [u64], value: Value, span: Span) -> Result<(), Fault> {
    if !field.range.contains(value) {
        return Err(Cause::OutOfType { value, low: field.range.low, high: field.range.high }.at(span));
    }
    field.set(state, value);
    Ok(())
}

impl Program {
    /// Checks an expression over the attributes that the user typed.
    pub fn expression(&self, text: &str, expected: Option<Type>) -> Result<Expr, Diagnostics> {
        self.admit(self.spec.expression_query(text, expected)?)
    }

    pub fn evaluate(&self, expr: &Expr, state: &[u64]) -> Result<Value, Fault> {
        Evaluator::new(self, state).value(expr)
    }

    pub fn admit<T>(&self, query: Query<T>) -> Result<T, Diagnostics> {
        self.check_quantifiers(&query.quantifier_nests)
            .map_err(|problem| Diagnostics::new(query.source, vec![problem]))?;
        Ok(query.checked)
    }
}
