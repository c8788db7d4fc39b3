//! Edits inside expressions and effects.

use super::{Editor, Size};
use crate::spec::editing::{self, Splice};
use crate::spec::{BinaryOp, Expr, ExprKind, Quantifier, Signature, Span, Type, UnaryOp};

impl Editor<'_> {
    pub(super) fn expression(&mut self, whole: &Expr) {
        // Of edits that come to the same the first is kept, so the plainest go first: `n` before `n - 0`.
        whole.parts().into_iter().for_each(|part| self.simplify(whole.span, part));
        for part in whole.parts().into_iter().rev() {
            self.operator(whole.span, part);
            self.operand(whole.span, part);
        }
        if whole.of == Type::Bool && !matches!(whole.kind, ExprKind::Literal(_)) {
            let written = self.written(whole.span);
            self.change(Size::Phrase, whole.span, whole.span, &format!("not ({written})"));
            let written = if written.contains(" or ") { format!("({written})") } else { written.to_owned() };
            for condition in self.words.conditions.clone() {
                self.change(Size::Invention, whole.span, whole.span, &format!("{written} and {condition}"));
            }
        }
    }

    pub(super) fn effect(&mut self, signature: &Signature) {
        for assignment in &signature.effect {
            for part in assignment.object.parts().into_iter().chain(assignment.value.parts()) {
                self.operator(assignment.span, part);
                self.operand(assignment.span, part);
            }
            if let Some(string) = editing::quoted(self.text, assignment.span) {
                self.add(
                    Size::Clause,
                    editing::remove(self.text, string),
                    format!("drop the effect {}", self.written(string)),
                );
            }
        }
    }

    /// Leaves one side of an operator in place of the whole.
    fn simplify(&mut self, whole: Span, part: &Expr) {
        let ExprKind::Binary(operator, operands) = &part.kind else { return };
        let span = if matches!(operator, BinaryOp::Min | BinaryOp::Max) {
            part.span
        } else {
            operands[0].span.to(operands[1].span)
        };
        for operand in operands.iter().filter(|operand| operand.of == part.of) {
            self.change(
                if part.of == Type::Integer { Size::Word } else { Size::Phrase },
                whole,
                span,
                self.written(operand.span),
            );
        }
    }

    fn operator(&mut self, whole: Span, part: &Expr) {
        use BinaryOp::*;
        match &part.kind {
            ExprKind::Binary(Min, _) => self.rename(whole, part.span, "min", "max"),
            ExprKind::Binary(Max, _) => self.rename(whole, part.span, "max", "min"),
            ExprKind::Quantified(Quantifier::Forall, ..) => self.rename(whole, part.span, "forall", "exists"),
            ExprKind::Quantified(Quantifier::Exists, ..) => self.rename(whole, part.span, "exists", "forall"),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                self.change(Size::Word, whole, part.span, self.written(operand.span))
            }
            ExprKind::Binary(operator, operands) => {
                let others: &[&str] = match operator {
                    Or | And => &["or", "and"],
                    Equal | NotEqual if operands[0].of != Type::Integer => &["==", "!="],
                    Add | Subtract | Multiply | Divide | Remainder => &["+", "-", "*", "/", "%"],
                    _ => &[">", ">=", "<", "<=", "==", "!="],
                };
                let between = Span { start: operands[0].span.end, end: operands[1].span.start };
                others.iter().for_each(|other| self.change(Size::Word, whole, between, &format!(" {other} ")));
            }
            _ => {}
        }
    }

    fn operand(&mut self, whole: Span, part: &Expr) {
        let written = self.written(part.span);
        let (words, phrases): (Vec<String>, Vec<String>) = match (&part.kind, part.of) {
            (ExprKind::Literal(value), Type::Bool) => (vec![(*value == 0).to_string()], Vec::new()),
            (&ExprKind::Literal(value), Type::Integer) => {
                let near = |offsets: [i64; 2]| offsets.map(|it| value.saturating_add(it).to_string());
                (
                    near([-1, 1]).into(),
                    near([-2, 2]).into_iter().chain(["0".to_owned()]).chain(self.words.of_type(part.of)).collect(),
                )
            }
            (ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::If(_), _) => return,
            (_, Type::Bool) => {
                ([format!("not {written}")].into_iter().chain(self.words.of_type(part.of)).collect(), Vec::new())
            }
            (_, Type::Integer) => {
                let shifted = ["+", "-"].map(|sign| format!("{written} {sign} 1"));
                (self.words.of_type(part.of), shifted.into_iter().chain(["0".to_owned(), "1".to_owned()]).collect())
            }
            (_, of) => (self.words.of_type(of), Vec::new()),
        };
        // A name of another form, such as one object for a role, is a larger change than a like one.
        let is_like = |other: &str| {
            other.contains('.') == written.contains('.')
                && self.spec.globals.contains_key(other) == self.spec.globals.contains_key(written)
        };
        let sized: Vec<_> =
            words.into_iter().map(|it| (if is_like(&it) { Size::Word } else { Size::Phrase }, it)).collect();
        for (size, other) in sized.into_iter().chain(phrases.into_iter().map(|it| (Size::Phrase, it))) {
            self.change(size, whole, part.span, &other);
        }
        if let ExprKind::Attribute(object, _) = &part.kind
            && let Type::Class(class) = object.of
        {
            for sibling in self.spec.classes[class].attributes.iter().filter(|it| it.domain.value_type() == part.of) {
                self.change(Size::Word, whole, part.span, &format!("{}.{}", self.written(object.span), sibling.name));
            }
        }
    }

    /// Replaces the first `old` in `part`.
    fn rename(&mut self, whole: Span, part: Span, old: &str, new: &str) {
        if let Some(at) = self.written(part).find(old) {
            self.change(Size::Word, whole, Span { start: part.start + at, end: part.start + at + old.len() }, new);
        }
    }

    pub(super) fn swap(&mut self, size: Size, first: Span, second: Span) {
        let between = &self.text[first.end..second.start];
        let swapped = [self.written(second), between, self.written(first)].concat();
        let [first_text, second_text] = [first, second].map(|span| self.spec.source.quote(span));
        self.add(size, Splice::new(first.to(second), swapped), format!("swap `{first_text}` and `{second_text}`"));
    }
}
