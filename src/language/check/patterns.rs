//! Which signatures a pattern can match, and the types of the names that it binds.

use super::Scope;
use crate::diagnostics::did_you_mean;
use crate::model::*;
use crate::syntax::{self, Name};
use crate::types::Type;

impl Scope<'_> {
    pub(super) fn pattern(&mut self, written: &syntax::Pattern) -> Pattern {
        let mut signatures = self.signatures_named(written);
        let route = [Position::Sender, Position::Receiver].into_iter().zip(written.route.iter().flatten());
        let arguments = written.arguments.iter().flatten().enumerate().map(|(at, term)| (Position::Argument(at), term));
        let mut terms = Vec::new();
        let mut bound = Vec::new();
        for (position, term) in route.chain(arguments) {
            match term {
                syntax::Term::Any => {}
                syntax::Term::Bind(name) => {
                    let variable = self.variables.iter().position(|(variable, _)| *variable == name.text);
                    bound.push((position, name, variable));
                    terms.push((position, Term::Bind { variable, span: name.span }));
                }
                syntax::Term::Value(value) => {
                    let value = match position {
                        Position::Argument(_) => self.expect(value, self.type_at(&signatures, position)),
                        _ => self.party(value, position, written.name.as_ref(), &mut signatures),
                    };
                    terms.push((position, Term::Value(value)));
                }
            }
        }
        let outer = self.locals.len();
        for (position, name, variable) in bound {
            self.bind(name, self.type_at(&signatures, position), variable, outer);
        }
        let guard = written.guard.as_ref().map(|guard| self.expect(guard, Type::Bool));
        self.ended_bindings.extend(self.locals.drain(outer..).map(|(name, _)| name));
        let name = written.name.as_ref().map(|name| name.span);
        Pattern { signatures, terms, guard, span: written.span, parties: written.parties, name, events: written.events }
    }

    fn signatures_named(&mut self, written: &syntax::Pattern) -> Vec<usize> {
        let all = &self.spec.signatures;
        let Some(Name { text: name, span }) = &written.name else {
            if written.arguments.is_some() {
                self.findings.report(written.span, "an argument list needs an event name", None);
                return Vec::new();
            }
            return (0..all.len()).filter(|&id| written.route.is_none() || all[id].route.is_some()).collect();
        };
        let named = self.spec.signatures_by_name.get(name).cloned().unwrap_or_default();
        self.findings.offer(name, all.iter().map(|it| (it.name.as_str(), "an event")));
        named.iter().take(1).for_each(|&first| self.findings.note_use(*span, all[first].name_span));
        let given = written.arguments.as_ref().map(Vec::len);
        let (message, help) = match named.first().map(|&id| &all[id]) {
            _ if self.findings.broken_events.contains(name) => return Vec::new(),
            None => (format!("unknown event `{name}`"), did_you_mean(name, all.iter().map(|it| it.name.as_str()))),
            Some(first) if written.route.is_some() && first.route.is_none() => {
                (format!("`{name}` is a plain event, with no sender or receiver"), None)
            }
            Some(first) if given.is_some_and(|given| given != first.parameters.len()) => {
                let wanted = first.parameters.len();
                let plural = if wanted == 1 { "" } else { "s" };
                let message = format!("`{name}` takes {wanted} argument{plural}, not {}", given.unwrap_or(0));
                (message, Some(format!("it is declared as `{}`", self.spec.source.quote(first.span))))
            }
            Some(_) => return named,
        };
        self.findings.report(*span, message, help);
        Vec::new()
    }

    /// Checks a sender or receiver, and keeps the signatures that have its class there.
    fn party(
        &mut self,
        written: &syntax::Expr,
        position: Position,
        name: Option<&Name>,
        signatures: &mut Vec<usize>,
    ) -> Expr {
        let value = self.expression(written);
        match value.of {
            Type::Class(_) => {
                let first = signatures.first().map(|&id| &self.spec.signatures[id]);
                signatures.retain(|&id| self.type_at(&[id], position) == value.of);
                if let (Some(name), Some(first), true) = (name, first, signatures.is_empty()) {
                    let verb = if position == Position::Sender { "send" } else { "receive" };
                    let message = format!("{} cannot {verb} `{}` here", self.describe(value.of), name.text);
                    let help = format!("it is declared as `{}`", self.spec.source.quote(first.span));
                    self.findings.report(value.span, message, help);
                }
            }
            Type::None | Type::AnyObject | Type::Broken => {}
            other => {
                self.findings.report(value.span, format!("expected an object, found {}", self.describe(other)), None)
            }
        }
        value
    }

    fn type_at(&self, signatures: &[usize], position: Position) -> Type {
        let types =
            signatures.iter().map(|&id| &self.spec.signatures[id]).map(|signature| match (position, signature.route) {
                (Position::Argument(at), _) => signature.parameters[at].domain.value_type(),
                (Position::Sender, Some([class, _])) | (Position::Receiver, Some([_, class])) => Type::Class(class),
                (_, None) => Type::Broken,
            });
        types.reduce(|a, b| if a == b { a } else { Type::AnyObject }).unwrap_or(Type::Broken)
    }

    fn bind(&mut self, name: &Name, of: Type, variable: Option<usize>, outer: usize) {
        let Name { text, span } = name;
        self.findings.check_free(self.spec, name);
        match self.locals.iter().position(|(local, _)| local == text) {
            Some(slot) if slot < outer => {
                let help = format!("write `{text}` without the `?` to match the role's value");
                self.findings.report(*span, format!("`{text}` is a role, and cannot be bound"), help);
            }
            Some(_) => self.findings.report(*span, format!("`{text}` is bound twice in this pattern"), None),
            None => {}
        }
        if let Some(holds) = variable.map(|slot| self.variables[slot].1).filter(|&holds| !of.fits(holds)) {
            let message =
                format!("the variable `{text}` holds {}, but this binds {}", self.describe(holds), self.describe(of));
            self.findings.report(*span, message, None);
        }
        self.add_local(name, of, "a bound name");
    }
}
