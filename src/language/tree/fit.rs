//! Gives each value of a tree its shape, and reports those that do not fit. What strings say is left to the checker.

use super::shape::{Contents, Field, Form, Shape};
use super::{Kind, Mistakes, Node, Tree};
use crate::diagnostics::{Diagnostic, did_you_mean};
use crate::source::Span;

pub(super) fn fit(tree: &Tree, shape: &'static Shape, mistakes: &mut Mistakes) -> Vec<Option<&'static Shape>> {
    let mut fitter = Fitter { shapes: vec![None; tree.elements.len()], mistakes };
    match tree.root() {
        Some(root) => fitter.value(root, shape),
        None if fitter.mistakes.problems.is_empty() => {
            let help = "a spec looks like `Spec(events: {...}, scenarios: [...])`".to_owned();
            fitter.report(tree.whole().span().part(0..0), "the file is empty", help);
        }
        None => {}
    }
    fitter.shapes
}

struct Fitter<'a> {
    shapes: Vec<Option<&'static Shape>>,
    mistakes: &'a mut Mistakes,
}

impl Fitter<'_> {
    fn value(&mut self, node: Node<'_>, shape: &'static Shape) {
        match (shape, node.kind()) {
            (Shape::List(item) | Shape::OneOrList(item) | Shape::Nested(item), Kind::List) => {
                let item = if matches!(shape, Shape::Nested(_)) { shape } else { item };
                for part in node.parts() {
                    match part.kind() {
                        Kind::Entry => self.misplaced(node, part, "a list has no keys or fields", None),
                        _ => self.value(part, item),
                    }
                }
            }
            (Shape::OneOrList(item) | Shape::Nested(item), _) => return self.value(node, item),
            (Shape::List(_), _) => return self.mismatch(node, "expected a list, in `[` and `]`"),
            (Shape::Map { key, value }, Kind::Map) => self.map(node, key, value),
            (Shape::Map { .. }, _) => return self.mismatch(node, "expected a map, as in `{\"key\": value}`"),
            (Shape::Record { noun, forms }, _) => {
                let Some(form) = self.form(node, noun, forms) else { return };
                match (&form.contents, node.kind()) {
                    (Contents::Nothing, Kind::Word) => {}
                    (Contents::Nothing, _) => self.mismatch(node, format!("`{}` takes no brackets", form.keyword)),
                    (_, Kind::Word) => return self.mismatch(node, format!("expected `(` after `{}`", form.keyword)),
                    (Contents::Fields(fields), _) => self.fields(node, fields),
                    (Contents::Operands(shapes), _) => self.operands(node, form.keyword, shapes),
                }
            }
            (Shape::Boolean, _) if !matches!(node.written(), "true" | "false") => {
                return self.mismatch(node, "expected `true` or `false`, without quotes");
            }
            _ => {}
        }
        self.shapes[node.id as usize] = Some(shape);
    }

    fn map(&mut self, node: Node<'_>, key_shape: &'static Shape, value_shape: &'static Shape) {
        for part in node.parts() {
            match part.key_and_value() {
                Some((key, value)) => {
                    self.value(key, key_shape);
                    self.value(value, value_shape);
                }
                None if part.kind() == Kind::Entry => {}
                None => self.misplaced(node, part, "expected a key, `:` and a value", None),
            }
        }
    }

    fn form(&mut self, node: Node<'_>, noun: &str, forms: &'static [Form]) -> Option<&'static Form> {
        let keywords = forms.iter().map(|form| form.keyword);
        let message = match (node.keyword(), forms) {
            (None, [only]) if node.kind() == Kind::Record => return Some(only),
            (None, _) => format!("expected {} {noun}", if noun.starts_with('o') { "an" } else { "a" }),
            (Some(keyword), _) => match forms.iter().find(|form| form.keyword == keyword) {
                Some(form) => return Some(form),
                None => format!("unknown {noun} `{keyword}`"),
            },
        };
        if node.is_among_flaws() && node.kind() != Kind::Record {
            self.mistakes.damage.push(node.span().start);
        } else {
            self.report(node.head(), message, suggestion(node.keyword().unwrap_or_default(), keywords));
        }
        None
    }

    fn fields(&mut self, record: Node<'_>, fields: &'static [Field]) {
        let (mut seen, mut is_any_unknown) = (0_u64, false);
        for part in record.parts() {
            let key = part.parts().next().filter(|key| part.kind() == Kind::Entry && key.kind() == Kind::Word);
            let Some((key, name)) = key.and_then(|key| Some((key, key.keyword()?))) else {
                let help = format!("a field's name has no quotes, as in `{}: ...`", fields[0].name);
                self.misplaced(record, part, "expected a field", help);
                is_any_unknown = true;
                continue;
            };
            let Some(at) = fields.iter().position(|field| field.name == name) else {
                let help = suggestion(name, fields.iter().map(|field| field.name));
                self.report_if(record.is_closed(), key.span(), format!("unknown field `{name}`"), help);
                is_any_unknown = true;
                continue;
            };
            if seen & 1 << at != 0 {
                self.report_if(record.is_closed(), key.span(), format!("the field `{name}` is given twice"), None);
            }
            seen |= 1 << at;
            let Some((_, written)) = part.key_and_value() else { continue };
            match written.unwrapped() {
                Some(value) => self.value(value, fields[at].shape),
                None if fields[at].is_required => self.mismatch(written, format!("the field `{name}` needs a value")),
                None => {}
            }
        }
        for (_, field) in fields.iter().enumerate().filter(|(at, field)| field.is_required && seen & 1 << at == 0) {
            let is_sure = !is_any_unknown && !record.is_flawed();
            self.report_if(is_sure, record.head(), format!("the field `{}` is missing", field.name), None);
        }
    }

    fn operands(&mut self, record: Node<'_>, keyword: &str, shapes: &[&'static Shape]) {
        if record.parts().next().is_none() {
            self.report_if(!record.is_flawed(), record.span(), "the brackets are empty", None);
        }
        for (at, part) in record.parts().enumerate() {
            let message = match shapes.get(at) {
                _ if part.kind() == Kind::Entry => format!("`{keyword}` has no fields"),
                Some(shape) => {
                    self.value(part, shape);
                    continue;
                }
                None if shapes.len() == 1 => format!("several values go in a list, as in `{keyword}([a, b])`"),
                None => format!("`{keyword}` takes at most {} values", shapes.len()),
            };
            return self.misplaced(record, part, message, None);
        }
    }

    fn mismatch(&mut self, node: Node<'_>, message: impl Into<String>) {
        self.report_if(!node.is_among_flaws(), node.head(), message, None);
    }

    fn misplaced(
        &mut self,
        group: Node<'_>,
        part: Node<'_>,
        message: impl Into<String>,
        help: impl Into<Option<String>>,
    ) {
        self.report_if(!group.is_flawed(), part.head(), message, help);
    }

    /// Beside a missing bracket or comma, what does not fit is most likely no mistake of its own.
    fn report_if(&mut self, is_sure: bool, span: Span, message: impl Into<String>, help: impl Into<Option<String>>) {
        self.mistakes.damage.push(span.start);
        if is_sure {
            self.mistakes.add(Diagnostic::at(span, message).help(help));
        }
    }

    fn report(&mut self, span: Span, message: impl Into<String>, help: impl Into<Option<String>>) {
        self.report_if(true, span, message, help);
    }
}

fn suggestion(written: &str, known: impl Iterator<Item = &'static str> + Clone) -> String {
    did_you_mean(written, known.clone()).unwrap_or_else(|| match known.collect::<Vec<_>>()[..] {
        [only] => format!("expected `{only}`"),
        ref all => format!("expected one of `{}`", all.join("`, `")),
    })
}
