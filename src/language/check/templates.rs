//! Scenarios with patterns and expressions as parameters.
//!
//! A template's text is checked anew for each scenario that uses it, and an argument wherever its parameter stands.
//! Neither sees the other's names.

use std::rc::Rc;

use indexmap::IndexMap;

use super::expressions::BROKEN;
use super::{Findings, Scope, entries};
use crate::diagnostics::{Diagnostic, did_you_mean};
use crate::model::{Expr, Spec};
use crate::parser::Parser;
use crate::syntax::{self, Argument, Name, Sort};
use crate::tree::Node;

pub(super) struct Template<'t> {
    head: Node<'t>,
    name: Name,
    parameters: Vec<(Name, Sort)>,
    pub behaviour: Node<'t>,
}

pub(super) struct Templates<'t>(IndexMap<String, Template<'t>>);

/// What a template's parameters stand for in one scenario.
pub(super) struct Arguments {
    /// With no argument, the template is being read for the sake of its names alone.
    given: Vec<(Name, Option<Argument>)>,
    roles: Vec<String>,
}

impl<'t> Templates<'t> {
    /// Those of the files win over the library's.
    pub fn declare(findings: &mut Findings, files: &[Node<'t>], library: Option<Node<'t>>) -> Self {
        let mut templates: IndexMap<String, Template<'t>> = IndexMap::new();
        for (file, is_own) in files.iter().map(|file| (*file, true)).chain(library.map(|file| (file, false))) {
            for (head, behaviour) in entries(file.field("templates")) {
                let parsed = findings.string(head).and_then(|text| findings.parse(&text, Parser::template_head));
                let Some((name, parameters)) = parsed else { continue };
                for (at, (parameter, _)) in parameters.iter().enumerate() {
                    findings.note_declaration(parameter.span, "a parameter of a template");
                    if parameters[..at].iter().any(|(other, _)| other.text == parameter.text) {
                        findings.report(parameter.span, format!("`{}` is declared twice", parameter.text), None);
                    }
                }
                findings.note_declaration(name.span, "a template");
                match templates.get(&name.text) {
                    None => _ = templates.insert(name.text.clone(), Template { head, name, parameters, behaviour }),
                    Some(first) if is_own => {
                        let message = format!("there is already a template named `{}`", name.text);
                        findings.report_repeat(name.span, message, Some(first.name.span));
                    }
                    Some(_) => {}
                }
            }
        }
        Self(templates)
    }

    /// Reads a scenario's `is`, and makes the scope that of the template's text.
    pub fn apply(&self, scope: &mut Scope<'_>, written: Node<'_>) -> Option<&Template<'t>> {
        let text = scope.findings.string(written)?;
        let name = text.value.split('(').next().unwrap_or_default().trim();
        scope.findings.offer(name, self.0.keys().map(|name| (name.as_str(), "a template")));
        let Some(template) = self.0.get(name) else {
            let known = || self.0.keys().map(String::as_str);
            let all = || format!("expected one of `{}`", known().collect::<Vec<_>>().join("`, `"));
            let help = did_you_mean(name, known()).unwrap_or_else(all);
            scope.findings.report(text.span(), format!("unknown template `{name}`"), help);
            return None;
        };
        let start = text.value.len() - text.value.trim_start().len();
        scope.findings.note_use(text.span_of(start, start + name.len()), template.name.span);
        scope.findings.applications.push((text.span(), name.to_owned()));
        let sorts: Vec<Sort> = template.parameters.iter().map(|(_, sort)| *sort).collect();
        let declared = format!("it is declared as `{}`", template.head.written().trim_matches('"'));
        let parsed = crate::parser::parse(&text, |parser| parser.application(&sorts));
        let given = scope.findings.keep(parsed.map_err(|problem| problem.help(declared)))?;
        let given = template.parameters.iter().map(|(name, _)| name.clone()).zip(given.into_iter().map(Some)).collect();
        let roles = scope.locals.iter_mut().map(|(name, _)| std::mem::take(name)).collect();
        scope.arguments = Some(Rc::new(Arguments { given, roles }));
        Some(template)
    }

    /// Each one's text, with parameters that stand for nothing.
    pub fn unapplied(&self) -> impl Iterator<Item = (Node<'t>, Rc<Arguments>)> {
        self.0.values().map(|template| {
            let given = template.parameters.iter().map(|(name, _)| (name.clone(), None)).collect();
            (template.behaviour, Rc::new(Arguments { given, roles: Vec::new() }))
        })
    }

    /// A template that took the place of a built-in one gives it back without a word when it is renamed.
    pub fn fallbacks(&self, spec: &Spec, findings: &Findings) -> Vec<Diagnostic> {
        let is_own = |it: &&Template<'_>| spec.is_editable(it.name.span);
        let users = |it: &Template<'_>| {
            Vec::from_iter(
                findings.applications.iter().filter(|(_, name)| *name == it.name.text).map(|(span, _)| *span),
            )
        };
        let is_idle = |file| self.0.values().all(|it| it.name.span.file != file || users(it).is_empty());
        let mut warnings = Vec::new();
        for (own, built_in) in self.0.values().filter(is_own).flat_map(|own| self.0.values().map(move |it| (own, it))) {
            let (file, [first, second]) = (own.name.span.file, [own, built_in].map(|it| it.parameters.iter()));
            let is_like = first.clone().map(|(name, _)| &name.text).eq(second.clone().map(|(name, _)| &name.text))
                || own.name.text.contains(&built_in.name.text);
            if is_own(&built_in)
                || !first.map(|(_, sort)| *sort as u8).eq(second.map(|(_, sort)| *sort as u8))
                || !is_like && !is_idle(file)
            {
                continue;
            }
            let knowing = users(own);
            let unaware =
                users(built_in).into_iter().find(|at| at.file != file && knowing.iter().all(|it| it.file != at.file));
            warnings.extend(unaware.map(|span| {
                let (name, other, file) = (&built_in.name.text, &own.name.text, spec.source.short_name(file));
                Diagnostic::at(
                    span,
                    format!("this is the built-in `{name}`; if `{other}` of {file} had that name, write `{other}`"),
                )
            }));
        }
        warnings
    }
}

impl Arguments {
    fn named(&self, name: &Name) -> Option<&(Name, Option<Argument>)> {
        self.given.iter().find(|(parameter, _)| parameter.text == name.text)
    }
}

impl Scope<'_> {
    pub(super) fn is_parameter(&self, name: &Name) -> bool {
        self.arguments.as_ref().is_some_and(|arguments| arguments.named(name).is_some())
    }

    /// The expression that a name stands for, if it is a parameter.
    pub(super) fn expression_argument(&mut self, name: &Name) -> Option<Expr> {
        let arguments = self.arguments.clone()?;
        let is_hidden = self.locals.iter().chain(&self.variables).any(|(local, _)| *local == name.text);
        let (parameter, argument) = arguments.named(name).filter(|_| !is_hidden)?;
        self.findings.note_use(name.span, parameter.span);
        match argument {
            Some(Argument::Expression(written)) => Some(self.as_at_use(&arguments, |scope| scope.expression(written))),
            Some(Argument::Patterns(_)) => None,
            None => Some(Expr { kind: BROKEN.0, of: BROKEN.1, span: name.span }),
        }
    }

    /// Checks a pattern or, if it is a parameter, each of those that it stands for.
    pub(super) fn each_meant<T>(
        &mut self,
        written: &syntax::Pattern,
        mut check: impl FnMut(&mut Self, &syntax::Pattern) -> T,
    ) -> Vec<T> {
        let arguments = self.arguments.clone();
        let meant =
            arguments.as_ref().zip(written.name.as_ref()).and_then(|(all, name)| Some((all, name, all.named(name)?)));
        let (arguments, name, parameter, patterns) = match meant {
            Some((all, name, (parameter, Some(Argument::Patterns(patterns))))) => (all, name, parameter, &patterns[..]),
            Some((all, name, (parameter, None))) => (all, name, parameter, &[][..]),
            _ => return vec![check(self, written)],
        };
        self.findings.note_use(name.span, parameter.span);
        if written.route.is_some() || written.arguments.is_some() || written.guard.is_some() {
            self.findings.report(written.span, "a parameter stands for a whole pattern, and takes no additions", None);
        }
        self.as_at_use(arguments, |scope| patterns.iter().map(|pattern| check(scope, pattern)).collect())
    }

    /// The template's own locals keep their slots, and lose their names.
    fn as_at_use<T>(&mut self, arguments: &Arguments, check: impl FnOnce(&mut Self) -> T) -> T {
        let names = arguments.roles.iter().cloned().chain(std::iter::repeat(String::new()));
        let locals = names.zip(&self.locals).map(|(name, (_, of))| (name, *of)).collect();
        let kept =
            (std::mem::replace(&mut self.locals, locals), std::mem::take(&mut self.variables), self.arguments.take());
        let checked = check(self);
        (self.locals, self.variables, self.arguments) = kept;
        checked
    }
}
