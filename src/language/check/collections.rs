//! Arrays, queues and sets: their types, their values and what can be done with them.

use super::Scope;
use super::expressions::{BROKEN, Typed};
use crate::model::*;
use crate::source::Span;
use crate::syntax::{self, Name, Quantifier};
use crate::types::{Container, MOST_LAYERS, Type};

/// A definition of the same name wins over each of these.
pub(super) const OPERATIONS: [(&str, Operation); 6] = [
    ("len", Operation::Length),
    ("contains", Operation::Contains),
    ("push", Operation::Push),
    ("pop", Operation::Pop),
    ("insert", Operation::Insert),
    ("remove", Operation::Remove),
];

impl Scope<'_> {
    pub(super) fn collection_domain(&mut self, written: &syntax::Collection) -> Domain {
        let element = self.domain(&written.element);
        let mut constants = self.for_constants();
        let size = written.size.as_ref().map(|size| constants.expect(size, Type::Integer));
        let of = element.value_type();
        if of.is_collection() && written.container != Container::Array {
            self.findings.report(written.span, "only an array can hold other collections", None);
            return Domain::Broken;
        }
        if of == Type::Broken || self.layered(of, written.container, written.span) == Type::Broken {
            return Domain::Broken;
        }
        Domain::Collection(Box::new(CollectionDomain { container: written.container, element, size }))
    }

    /// The type of a role, a parameter or a quantifier's name, which runs over all its values.
    pub(super) fn plain_domain(&mut self, written: &syntax::Type) -> Domain {
        let syntax::Type::Collection(collection) = written else { return self.domain(written) };
        self.findings.report(collection.span, "only attributes and variables can hold a collection", None);
        Domain::Broken
    }

    pub(super) fn list(&mut self, items: Vec<Expr>, span: Span) -> Typed {
        let element = self.type_of_all(&items);
        if items.iter().any(|item| item.of == Type::Broken) {
            return BROKEN;
        }
        (ExprKind::Collection(Operation::List, items), self.layered(element, Container::List, span))
    }

    pub(super) fn type_of_all(&mut self, items: &[Expr]) -> Type {
        items.iter().fold(Type::Broken, |so_far, item| self.joined(so_far, item))
    }

    pub(super) fn layered(&mut self, element: Type, container: Container, span: Span) -> Type {
        element.inside(container).unwrap_or_else(|| {
            let message = format!("this is nested too deeply: the limit is {MOST_LAYERS} collections");
            self.findings.report(span, message, None);
            Type::Broken
        })
    }

    pub(super) fn indexed(&mut self, collection: Expr, index: Expr) -> Typed {
        let message = match collection.of.opened() {
            Some((Container::Set, _)) => "a set has no order, and cannot be indexed",
            Some((_, element)) => {
                return (ExprKind::Collection(Operation::Element, vec![collection, index]), definite(element));
            }
            None if collection.of == Type::Broken => return BROKEN,
            None => "only tables, arrays, queues, and objects declared with a `count`, can be indexed",
        };
        self.findings.report(collection.span, message, None);
        BROKEN
    }

    pub(super) fn operation(&mut self, operation: Operation, name: &Name, written: &[syntax::Expr]) -> Typed {
        use Container::*;
        let wanted = if matches!(operation, Operation::Length | Operation::Pop) { 1 } else { 2 };
        if written.len() != wanted {
            let wanted = crate::text::counted(wanted, "argument");
            self.findings.report(name.span, format!("`{}` takes {wanted}, not {}", name.text, written.len()), None);
            return BROKEN;
        }
        let operands: Vec<Expr> = written.iter().map(|operand| self.expression(operand)).collect();
        let (noun, accepted): (_, &[Container]) = match operation {
            Operation::Push | Operation::Pop => ("a queue", &[Queue, List]),
            Operation::Insert => ("a set", &[Set, List]),
            Operation::Remove => ("a set or a queue", &[Set, Queue, List]),
            _ => ("a collection", &[Array, Queue, Set, List]),
        };
        let Some((container, element)) = self.opened(&operands[0], noun, accepted) else { return BROKEN };
        let element = operands.get(1).map_or(element, |value| self.joined(element, value));
        let of = match operation {
            Operation::Length => Type::Integer,
            Operation::Contains => Type::Bool,
            Operation::Remove => self.layered(element, container, name.span),
            _ => self.layered(element, accepted[0], name.span),
        };
        (ExprKind::Collection(operation, operands), of)
    }

    pub(super) fn over_members(&mut self, quantifier: Quantifier, name: &Name, parts: &[syntax::Expr; 2]) -> Typed {
        use Container::*;
        self.findings.check_free(self.spec, name);
        let collection = self.expression(&parts[0]);
        let opened = self.opened(&collection, "a collection", &[Array, Queue, Set, List]);
        self.add_local(name, opened.map_or(Type::Broken, |(_, element)| definite(element)), "a bound name");
        let (body_type, result) = quantifier.types();
        let body = self.expect(&parts[1], body_type);
        self.locals.pop();
        (ExprKind::OverMembers(quantifier, Box::new([collection, body])), result)
    }

    /// Takes `a[i][j]` apart into `a` and its indices. Nothing, if what is indexed cannot be assigned to.
    pub(super) fn assigned_part(&mut self, mut target: Expr) -> Option<(Expr, Vec<Expr>)> {
        let mut indices = Vec::new();
        while let ExprKind::Collection(Operation::Element, operands) = &mut target.kind {
            indices.insert(0, operands.pop()?);
            target = operands.pop()?;
            if matches!(target.of.opened(), Some((Container::Queue, _))) {
                let help = "assign the whole queue, with `push`, `pop` or `remove`".to_owned();
                self.findings.report(target.span, "a queue's elements cannot be assigned", help);
                return None;
            }
        }
        (target.of != Type::Broken).then_some((target, indices))
    }

    fn opened(&mut self, collection: &Expr, noun: &str, accepted: &[Container]) -> Option<(Container, Type)> {
        let opened = collection.of.opened().filter(|(container, _)| accepted.contains(container));
        if opened.is_none() && collection.of != Type::Broken {
            let message = format!("expected {noun}, found {}", self.describe(collection.of));
            self.findings.report(collection.span, message, None);
        }
        opened
    }

    fn joined(&mut self, element: Type, value: &Expr) -> Type {
        element.shared_with(value.of).unwrap_or_else(|| {
            let message = format!("expected {}, found {}", self.describe(element), self.describe(value.of));
            self.findings.report(value.span, message, None);
            element
        })
    }
}

/// `[]` never gives an element, so any type will do for one, except the one that fits everywhere.
fn definite(element: Type) -> Type {
    if element == Type::Broken { Type::Integer } else { element }
}
