//! The values of expressions that make or read collections.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use language::{Expr, ExprKind, Operation, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::cells::{Cell, Content};
use super::ending::{Cause, Fault};
use super::evaluate::Evaluator;
use super::program::Program;
use crate::budget;

/// Gives each collection a number, for those who take every value to be one: the analyses, and a quantifier's name.
/// Stepping through a spec needs none otherwise, and no state holds one.
#[derive(Debug, Default)]
pub(super) struct Numbering(Mutex<FxHashMap<Value, Content>>);

impl Program {
    /// Equal contents get equal numbers. They come from a hash, so they do not depend on which thread asks first.
    pub fn number_of(&self, content: Content) -> Value {
        if let Content::One(value) = content {
            return value;
        }
        let mut known = self.numbering.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut number = FxBuildHasher.hash_one(&content) as Value;
        while *known.entry(number).or_insert_with(|| content.clone()) != content {
            number = number.wrapping_add(1);
        }
        number
    }

    pub fn content_of(&self, value: Value, of: Type) -> Content {
        if of.is_collection() { self.collection(value) } else { Content::One(value) }
    }

    /// The same, for a value of the cell's type.
    pub fn content_for(&self, cell: &Cell, value: Value) -> Content {
        if let Cell::One(_) = cell { Content::One(value) } else { self.collection(value) }
    }

    /// Each collection is given by its number.
    pub fn variable_values(&self, state: &[u64], instance: super::InstanceId) -> Vec<Value> {
        self.instances[instance].variables.iter().map(|cell| self.number_of(cell.read(state))).collect()
    }

    fn collection(&self, value: Value) -> Content {
        let known = self.numbering.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(&value).cloned().unwrap_or(Content::Many(Vec::new()))
    }

    /// The elements of a value that is a collection.
    pub fn members(&self, value: Value, of: Type) -> Vec<Value> {
        self.content_of(value, of).into_items().into_iter().map(|item| self.number_of(item)).collect()
    }

    pub(super) fn show_content(&self, content: &Content, of: Type) -> String {
        match content {
            Content::One(value) => self.show(*value, of),
            Content::Many(items) => {
                let element = of.opened().map_or(Type::Broken, |(_, element)| element);
                format!(
                    "[{}]",
                    items.iter().map(|item| self.show_content(item, element)).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}

/// An attribute, a variable or an array's element. Its parts can be read alone, and only those are noted as read.
pub(super) struct Stored<'a> {
    pub cell: &'a Cell,
    pub is_attribute: bool,
}

impl<'a> Evaluator<'a> {
    /// The value of an expression of any type.
    pub(super) fn content(&mut self, expr: &Expr) -> Result<Content, Fault> {
        if !expr.of.is_collection() {
            return self.value(expr).map(Content::One);
        }
        let content = match &expr.kind {
            ExprKind::Collection(operation, operands) => return self.operate(*operation, operands, expr.of),
            ExprKind::If(parts) => {
                let branch = if self.holds(&parts[0])? { 1 } else { 2 };
                self.content(&parts[branch])?
            }
            ExprKind::Table(entries) => return self.operate(Operation::List, entries, expr.of),
            ExprKind::Entry(entries, index) => {
                let entry = self.entry(entries, index, expr.span)?;
                self.content(entry)?
            }
            ExprKind::Call(formula, arguments) => self.call(formula, arguments, Self::content)?,
            ExprKind::Recursion(id, arguments) => {
                self.call(&self.program.spec.definitions[*id].formula, arguments, Self::content)?
            }
            _ => {
                return Ok(match self.stored(expr)? {
                    Some(stored) => self.read(&stored),
                    None => self.program.content_of(self.value(expr)?, expr.of),
                });
            }
        };
        Ok(content.conformed(expr.of))
    }

    /// Kept out of `value`, whose frame is on the stack once for each level of every expression.
    #[inline(never)]
    pub(super) fn numbered(&mut self, expr: &Expr) -> Result<Value, Fault> {
        let content = match &expr.kind {
            ExprKind::Collection(operation, operands) => self.operate(*operation, operands, expr.of)?,
            _ => self.content(expr)?,
        };
        Ok(self.program.number_of(content))
    }

    #[inline(never)]
    pub(super) fn are_equal(&mut self, [left, right]: &[Expr; 2]) -> Result<bool, Fault> {
        // A list that is compared with a set stands for one.
        Ok(self.content(left)?.conformed(right.of) == self.content(right)?.conformed(left.of))
    }

    pub fn members(&mut self, collection: &Expr) -> Result<Vec<Value>, Fault> {
        Ok(self.content(collection)?.into_items().into_iter().map(|item| self.program.number_of(item)).collect())
    }

    pub(super) fn values(&mut self, all: &[Expr]) -> Result<SmallVec<[Value; 2]>, Fault> {
        all.iter().map(|expr| self.value(expr)).collect()
    }

    fn operate(&mut self, operation: Operation, operands: &[Expr], of: Type) -> Result<Content, Fault> {
        budget::checkpoint();
        if operation == Operation::List {
            let items = operands.iter().map(|item| self.content(item)).collect::<Result<_, _>>()?;
            return Ok(Content::Many(items).conformed(of));
        }
        let (collection, stored) = (&operands[0], self.stored(&operands[0])?);
        let operand = operands.get(1).map(|operand| self.content(operand)).transpose()?;
        if let Some(stored) = &stored
            && let Some(answer) = self.read_part(operation, stored, operand.as_ref())
        {
            return Ok(answer);
        }
        let mut items = match &stored {
            Some(stored) => self.read(stored),
            None => self.content(collection)?,
        }
        .into_items();
        let element = collection.of.opened().map_or(Type::Broken, |(_, element)| element);
        let is_operand = |item: &Content| {
            operand.as_ref().is_some_and(|it| it.clone().conformed(element) == item.clone().conformed(operands[1].of))
        };
        match (operation, &operand) {
            (Operation::Length, _) => return Ok(Content::One(items.len() as Value)),
            (Operation::Contains, _) => return Ok(Content::One(items.iter().any(is_operand).into())),
            (Operation::Element, &Some(Content::One(index))) => {
                let (count, at) = (items.len(), usize::try_from(index).unwrap_or(usize::MAX));
                return items.into_iter().nth(at).ok_or(Cause::BadElement { index, count }.at(collection.span));
            }
            (Operation::Pop, _) if items.is_empty() => return Err(Cause::EmptyQueue.at(collection.span)),
            (Operation::Pop, _) => _ = items.remove(0),
            (Operation::Remove, _) => items.retain(|item| !is_operand(item)),
            _ => items.extend(operand),
        }
        Ok(Content::Many(items).conformed(of))
    }

    /// The answer, where a few of the collection's fields give it.
    fn read_part(&self, operation: Operation, stored: &Stored<'a>, operand: Option<&Content>) -> Option<Content> {
        let read = |cell: &Cell| self.read(&Stored { cell, is_attribute: stored.is_attribute });
        let position = |value: Value, first: Value| usize::try_from(value.checked_sub(first)?).ok();
        match (operation, stored.cell, operand) {
            (Operation::Length, Cell::Array(cells), _) => Some(Content::One(cells.len() as Value)),
            (Operation::Length, Cell::Queue(fields), _) => Some(read(&Cell::One(fields[0]))),
            (Operation::Element, Cell::Array(cells), Some(&Content::One(at))) => cells.get(position(at, 0)?).map(read),
            (Operation::Element, Cell::Queue(fields), Some(index @ &Content::One(at))) => {
                let slot = fields[1..].get(position(at, 0)?)?;
                (*index < read(&Cell::One(fields[0]))).then(|| read(&Cell::One(*slot)))
            }
            (Operation::Contains, Cell::Set(low, flags), Some(&Content::One(value))) => {
                Some(read(&Cell::One(*flags.get(position(value, *low)?)?)))
            }
            _ => None,
        }
    }

    fn stored(&mut self, expr: &Expr) -> Result<Option<Stored<'a>>, Fault> {
        Ok(match &expr.kind {
            ExprKind::Variable(slot) => Some(Stored { cell: self.variable(*slot), is_attribute: false }),
            ExprKind::Attribute(object, attribute) => {
                Some(Stored { cell: self.cell(object, *attribute, expr.span)?, is_attribute: true })
            }
            ExprKind::Collection(Operation::Element, operands) => match self.stored(&operands[0])? {
                Some(array) => {
                    let element = array.cell.part(&[self.value(&operands[1])?]);
                    Some(Stored { cell: element.map_err(|cause| cause.at(operands[0].span))?, ..array })
                }
                None => None,
            },
            _ => None,
        })
    }
}
