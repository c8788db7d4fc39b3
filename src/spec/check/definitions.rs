//! Constant tables and named expressions. Each can use those written before it, so none is recursive.

use std::sync::Arc;

use super::declarations::global;
use super::expressions::{BROKEN, Typed};
use super::{Findings, Scope, Sees};
use crate::spec::diagnostics::did_you_mean;
use crate::spec::model::*;
use crate::spec::parser::{FUNCTIONS, Parser};
use crate::spec::source::Span;
use crate::spec::syntax::{self, Name};
use crate::spec::tree::Node;

/// Definitions that use one another can double in size with each line.
const MOST_PARTS: usize = 2000;

pub(super) fn declare_tables(spec: &mut Spec, findings: &mut Findings, written: Option<Node<'_>>) {
    for (key, list) in super::entries(written) {
        let (mut entries, mut of) = (Vec::new(), Type::Broken);
        for item in list.items() {
            let entry = Scope::new(spec, findings, Sees::Constants).read(item, of);
            if entry.contains(&|kind| matches!(kind, ExprKind::Entry(..))) {
                findings.report(entry.span, "a table cannot use another table", None);
            }
            of = if entries.is_empty() { entry.of } else { of };
            entries.push(entry);
        }
        if entries.is_empty() {
            findings.report(list.span(), "a table needs at least one entry", None);
        }
        if global(spec, findings, key, Global::Table(spec.tables.len())).is_some() {
            spec.tables.push(Table { entries: entries.into(), of });
        }
    }
}

pub(super) fn declare_definitions(spec: &mut Spec, findings: &mut Findings, written: Option<Node<'_>>) {
    for (key, body) in super::entries(written) {
        let Some(head) = findings.string(key).and_then(|text| findings.parse(&text, Parser::signature)) else {
            continue;
        };
        if head.route.is_some() || FUNCTIONS.contains(&head.name.text.as_str()) {
            let help = "write a new name and its parameters, as in `isFree(lane: Lane)`".to_owned();
            findings.report(head.name.span, "this cannot name a definition", help);
            continue;
        }
        let first_nest = findings.quantifier_nests.len();
        let mut scope = Scope::new(spec, findings, Sees::Attributes);
        let parameters = head.parameters.iter().map(|parameter| scope.declare_local(parameter)).collect();
        let mut body = scope.read(body, Type::Broken);
        if body.size() > MOST_PARTS {
            let message = format!("written out in full, this is too long: the limit is {MOST_PARTS} parts");
            findings.report(body.span, message, None);
            findings.quantifier_nests.truncate(first_nest);
            (body.kind, body.of) = BROKEN;
        }
        let nests = findings.quantifier_nests[first_nest..].iter().map(|nest| nest.domains.clone()).collect();
        if findings.check_free(spec, &head.name) {
            spec.globals.insert(head.name.text, Global::Definition(spec.definitions.len()));
            let formula = Arc::new(Formula { parameters, size: body.size(), body });
            spec.definitions.push(Definition { formula, nests });
        }
    }
}

impl Scope<'_> {
    pub(super) fn call(&mut self, name: &Name, arguments: &[syntax::Expr], span: Span) -> Typed {
        let spec = self.spec;
        let Some(&Global::Definition(id)) = spec.globals.get(&name.text) else {
            let defined = spec.globals.iter().filter(|(_, it)| matches!(it, Global::Definition(_)));
            let known = defined.map(|(name, _)| name.as_str()).chain(FUNCTIONS.iter().copied());
            let order = "definitions can be used in effects, scenarios and later definitions".to_owned();
            let help = did_you_mean(&name.text, known).unwrap_or(order);
            self.findings.report(name.span, format!("unknown function `{}`", name.text), help);
            return BROKEN;
        };
        let Definition { formula, nests } = &spec.definitions[id];
        if self.sees < Sees::Attributes {
            self.findings.report(name.span, "a definition cannot be used in a type", None);
            return BROKEN;
        }
        if arguments.len() != formula.parameters.len() {
            let wanted = crate::text::counted(formula.parameters.len(), "argument");
            self.findings.report(span, format!("`{}` takes {wanted}, not {}", name.text, arguments.len()), None);
            return BROKEN;
        }
        let nest =
            |inner: &Vec<Domain>| QuantifierNest { domains: [&self.enclosing_quantifiers[..], inner].concat(), span };
        self.findings.quantifier_nests.extend(nests.iter().map(nest));
        let checked = arguments.iter().zip(&formula.parameters).map(|(it, of)| self.expect(it, of.domain.value_type()));
        (ExprKind::Call(formula.clone(), checked.collect()), formula.body.of)
    }
}
