//! Resolves names and checks types. It carries on after a mistake, so that one pass reports them all.

mod declarations;
mod definitions;
mod expressions;
mod patterns;
mod scenarios;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::file::{File, Raw};
use super::lexer::is_name;
use super::literal::{self, Text};
use super::model::*;
use super::parser::{self, Parser, RESERVED};
use super::source::{Diagnostic, Diagnostics, Source, Span};
use super::syntax::Name;

pub(super) fn spec(source: &Arc<Source>, file: &File<'_>) -> Result<Spec, Vec<Diagnostic>> {
    let mut spec = Spec {
        source: source.clone(),
        added: Vec::new(),
        name: String::new(),
        doc: String::new(),
        globals: Default::default(),
        constants: Vec::new(),
        enums: Vec::new(),
        classes: Vec::new(),
        objects: Vec::new(),
        tables: Vec::new(),
        definitions: Vec::new(),
        signatures: Vec::new(),
        scenarios: Vec::new(),
        timing: file.timing.unwrap_or_default(),
        fair: file.fair.unwrap_or(false),
        quantifier_nests: Vec::new(),
        messages: BTreeMap::new(),
    };
    let mut findings = Findings { file: &source.text, ..Findings::default() };
    spec.name = findings.prose(file.name);
    spec.doc = findings.prose(file.doc);
    declarations::declare(&mut spec, &mut findings, file);
    spec.scenarios = scenarios::check_all(&spec, &mut findings, &file.scenarios);
    (spec.quantifier_nests, spec.messages) = (findings.quantifier_nests, findings.messages);
    if findings.problems.is_empty() { Ok(spec) } else { Err(findings.problems) }
}

/// A pattern or expression that is not part of the spec: a breakpoint, a watch or a filter.
#[derive(Clone, Debug)]
pub(crate) struct Query<T> {
    pub checked: T,
    pub source: Arc<Source>,
    pub quantifier_nests: Vec<QuantifierNest>,
}

impl Spec {
    pub(crate) fn pattern_query(&self, text: &str) -> Result<Query<Pattern>, Diagnostics> {
        self.query("pattern", text, |scope, text| {
            let pattern = scope.findings.parse(text, Parser::pattern)?;
            Some(scope.pattern(&pattern))
        })
    }

    pub(crate) fn expression_query(&self, text: &str, expected: Option<Type>) -> Result<Query<Expr>, Diagnostics> {
        self.query("expression", text, |scope, text| {
            let expr = scope.findings.parse(text, Parser::expression)?;
            Some(scope.expect(&expr, expected.unwrap_or(Type::Broken)))
        })
    }

    fn query<T>(
        &self,
        name: &str,
        text: &str,
        check: impl FnOnce(&mut Scope<'_, '_>, &Text) -> Option<T>,
    ) -> Result<Query<T>, Diagnostics> {
        let source = Arc::new(Source::new(name, text));
        let mut findings = Findings::default();
        let checked = check(&mut Scope::new(self, &mut findings, Sees::Attributes), &Text::verbatim(&source.text, 0));
        match checked {
            Some(checked) if findings.problems.is_empty() => {
                Ok(Query { checked, source, quantifier_nests: findings.quantifier_nests })
            }
            _ => Err(Diagnostics::new(source, findings.problems)),
        }
    }
}

/// What checking has turned up so far, and the readers that add to it.
#[derive(Default)]
struct Findings<'a> {
    file: &'a str,
    problems: Vec<Diagnostic>,
    quantifier_nests: Vec<QuantifierNest>,
    messages: BTreeMap<Span, String>,
    /// Words in signatures that could not be read. Patterns that name them stay silent.
    broken_events: Vec<String>,
}

impl Findings<'_> {
    fn report(&mut self, span: Span, message: impl Into<String>, help: impl Into<Option<String>>) {
        self.problems.push(Diagnostic::at(span, message).help(help));
    }

    fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    fn string(&mut self, raw: Raw<'_>) -> Option<Text> {
        self.keep(literal::string(self.file, raw))
    }

    fn strings(&mut self, raw: Option<Raw<'_>>) -> Vec<Text> {
        raw.map(literal::items).unwrap_or_default().into_iter().filter_map(|item| self.string(item)).collect()
    }

    fn prose(&mut self, raw: Option<Raw<'_>>) -> String {
        raw.and_then(|raw| self.string(raw)).map(|text| text.value).unwrap_or_default()
    }

    fn name(&mut self, raw: Raw<'_>) -> Option<Name> {
        let text = self.string(raw)?;
        let name = Name { text: text.value.trim().to_owned(), span: text.span() };
        if !is_name(&name.text) {
            let rule = "a name has letters, digits and `_`, and does not start with a digit";
            self.report(name.span, format!("`{}` is not a valid name", name.text), rule.to_owned());
            return None;
        }
        Some(name)
    }

    fn parse<'t, T>(
        &mut self,
        text: &'t Text,
        rule: impl FnOnce(&mut Parser<'t>) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        self.keep(parser::parse(text, rule))
    }

    /// Reports a name that is a word of the language or is in the shared name space.
    fn check_free(&mut self, spec: &Spec, name: &Name) -> bool {
        let taken = match spec.globals.get(&name.text) {
            _ if RESERVED.contains(&name.text.as_str()) => "a word of the language",
            Some(Global::Constant(_)) => "the name of a constant",
            Some(Global::Enum(_)) => "the name of an enum",
            Some(Global::EnumValue(..)) => "the name of an enum value",
            Some(Global::Class(_)) => "the name of a class",
            Some(Global::Table(_)) => "the name of a table",
            Some(Global::Definition(_)) => "the name of a definition",
            Some(Global::Object(_) | Global::Broken) => "the name of an object",
            None => return true,
        };
        self.report(name.span, format!("`{}` is already {taken}", name.text), None);
        false
    }
}

/// How much of the world an expression may look at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sees {
    Constants,
    Objects,
    Attributes,
}

/// The names that an expression or pattern can use at one place in the spec.
struct Scope<'a, 'f> {
    spec: &'a Spec,
    findings: &'a mut Findings<'f>,
    sees: Sees,
    locals: Vec<(String, Type)>,
    variables: Vec<(String, Type)>,
    enclosing_quantifiers: Vec<Domain>,
}

impl<'a, 'f> Scope<'a, 'f> {
    fn new(spec: &'a Spec, findings: &'a mut Findings<'f>, sees: Sees) -> Self {
        Self { spec, findings, sees, locals: Vec::new(), variables: Vec::new(), enclosing_quantifiers: Vec::new() }
    }

    /// Reports a role, parameter or variable whose name is taken.
    fn check_new(&mut self, name: &Name) {
        let repeated = self.locals.iter().chain(&self.variables).any(|(other, _)| *other == name.text);
        if self.findings.check_free(self.spec, name) && repeated {
            self.findings.report(name.span, format!("`{}` is declared twice", name.text), None);
        }
    }
}
