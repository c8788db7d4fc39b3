//! Resolves names and checks types. It carries on after a mistake, so that one pass reports them all.

mod declarations;
mod definitions;
mod expressions;
mod patterns;
mod scenarios;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::diagnostics::{Diagnostic, Diagnostics};
use super::lexer::is_name;
use super::literal::Text;
use super::model::*;
use super::parser::{self, Parser, RESERVED};
use super::source::{Source, Span};
use super::syntax::Name;
use super::tree::{Node, Tree};

/// The first tree is the main file's, and each of the others is a temporary scenario.
pub(super) fn spec(source: &Arc<Source>, trees: Arc<[Tree]>) -> Result<Spec, Vec<Diagnostic>> {
    let problems = trees.iter().flat_map(Tree::problems).cloned().collect();
    // Where a declaration may have been lost, each use of its name would be reported as a mistake too.
    let is_intact = |file: &Node<'_>| trees[0].is_intact(trees[0].whole().span(), file.field("scenarios"));
    let Some(file) = trees[0].root().filter(is_intact) else { return Err(problems) };
    let is_interleaved = file.field("timing").and_then(Node::keyword) == Some("Interleaved");
    let mut spec = Spec {
        source: source.clone(),
        trees: trees.clone(),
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
        signatures_by_name: Default::default(),
        view: Vec::new(),
        scenarios: Vec::new(),
        timing: if is_interleaved { Timing::Interleaved } else { Timing::SystemFirst },
        fair: file.flag("fair").unwrap_or(false),
        quantifier_nests: Vec::new(),
        messages: BTreeMap::new(),
    };
    let mut findings = Findings { problems, ..Findings::default() };
    spec.name = findings.prose(file.field("name"));
    spec.doc = findings.prose(file.field("doc"));
    declarations::declare(&mut spec, &mut findings, file);
    let temporary = trees[1..].iter().filter_map(Tree::root).filter(|root| root.shape().is_some());
    spec.scenarios = scenarios::check_all(&spec, &mut findings, items(file.field("scenarios")).chain(temporary));
    spec.view = items(file.field("view")).filter_map(|it| view::figure(&spec, &mut findings, it)).collect();
    (spec.quantifier_nests, spec.messages) = (findings.quantifier_nests, findings.messages);
    if findings.problems.is_empty() { Ok(spec) } else { Err(findings.problems) }
}

fn items(list: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    list.into_iter().flat_map(Node::items)
}

fn entries(map: Option<Node<'_>>) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    map.into_iter().flat_map(Node::entries)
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

    /// A condition that may use these names beside the spec's own. Nothing, if it is not valid.
    pub(crate) fn condition_over(&self, locals: &[(String, Type)], text: &str) -> Option<Query<Expr>> {
        let query = self.query("condition", text, |scope, text| {
            scope.locals = locals.to_vec();
            let expr = scope.findings.parse(text, Parser::expression)?;
            Some(scope.expect(&expr, Type::Bool))
        });
        query.ok()
    }

    /// Likewise for a pattern.
    pub(crate) fn pattern_over(&self, locals: &[(String, Type)], text: &str) -> Option<Query<Pattern>> {
        let query = self.query("pattern", text, |scope, text| {
            scope.locals = locals.to_vec();
            let pattern = scope.findings.parse(text, Parser::pattern)?;
            Some(scope.pattern(&pattern))
        });
        query.ok()
    }

    fn query<T>(
        &self,
        name: &str,
        text: &str,
        check: impl FnOnce(&mut Scope<'_>, &Text) -> Option<T>,
    ) -> Result<Query<T>, Diagnostics> {
        let source = Arc::new(Source::new(name, text));
        let mut findings = Findings::default();
        let checked = check(&mut Scope::new(self, &mut findings, Sees::Attributes), &Text::verbatim(text));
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
struct Findings {
    problems: Vec<Diagnostic>,
    quantifier_nests: Vec<QuantifierNest>,
    messages: BTreeMap<Span, String>,
    /// Words in signatures that could not be read. Patterns that name them stay silent.
    broken_events: Vec<String>,
}

impl Findings {
    fn report(&mut self, span: Span, message: impl Into<String>, help: impl Into<Option<String>>) {
        self.problems.push(Diagnostic::at(span, message).help(help));
    }

    fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    fn string(&mut self, node: Node<'_>) -> Option<Text> {
        let text = node.text();
        if text.is_err() && node.is_among_flaws() {
            return None;
        }
        self.keep(text)
    }

    fn strings(&mut self, node: Option<Node<'_>>) -> Vec<Text> {
        items(node).filter_map(|item| self.string(item)).collect()
    }

    fn prose(&mut self, node: Option<Node<'_>>) -> String {
        node.and_then(|node| self.string(node)).map(|text| text.value).unwrap_or_default()
    }

    fn name(&mut self, node: Node<'_>) -> Option<Name> {
        let text = self.string(node)?;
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
struct Scope<'a> {
    spec: &'a Spec,
    findings: &'a mut Findings,
    sees: Sees,
    locals: Vec<(String, Type)>,
    variables: Vec<(String, Type)>,
    enclosing_quantifiers: Vec<Domain>,
}

impl<'a> Scope<'a> {
    fn new(spec: &'a Spec, findings: &'a mut Findings, sees: Sees) -> Self {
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
