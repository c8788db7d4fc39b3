//! Scenarios and their statements.

use std::collections::HashSet;

use super::{Findings, Scope, Sees};
use crate::spec::file::{self, Form, Raw};
use crate::spec::literal::{self, Text};
use crate::spec::model::*;
use crate::spec::parser::Parser;
use crate::spec::source::{Span, did_you_mean};
use crate::spec::syntax;

pub(super) fn check_all(spec: &Spec, findings: &mut Findings<'_>, written: &[file::Scenario<'_>]) -> Vec<Scenario> {
    let mut names = HashSet::new();
    let mut scenarios = Vec::new();
    for written in written {
        let scope = Scope::new(spec, findings, Sees::Attributes);
        let checker = Checker {
            scope,
            kind: written.kind,
            statements: Vec::new(),
            thread: 0,
            thread_count: 1,
            in_loop: false,
            depth: 0,
        };
        let scenario = checker.scenario(written);
        let span = literal::span(findings.file, written.fields.name);
        if scenario.name.is_empty() {
            findings.report(span, "a scenario needs a name", None);
        } else if !names.insert(scenario.name.clone()) {
            findings.report(span, format!("there is already a scenario named `{}`", scenario.name), None);
        }
        scenarios.push(scenario);
    }
    scenarios
}

struct Checker<'a, 'f> {
    scope: Scope<'a, 'f>,
    kind: ScenarioKind,
    statements: Vec<Statement>,
    thread: usize,
    thread_count: usize,
    in_loop: bool,
    depth: usize,
}

impl Checker<'_, '_> {
    fn scenario(mut self, written: &file::Scenario<'_>) -> Scenario {
        let fields = &written.fields;
        let span = Span::within(self.scope.findings.file, written.keyword);
        let mut roles = Vec::new();
        for text in self.scope.findings.strings(fields.for_each) {
            let role = self.scope.findings.parse(&text, Parser::declaration);
            roles.push(self.scope.declare_local(&role.unwrap_or_else(|| self.salvage(&text))));
        }
        let filter = fields.filter.map(|filter| self.scope.read(filter, Type::Bool));
        let variables = self.scope.findings.strings(fields.vars).iter().map(|text| self.variable(text)).collect();
        let trigger = fields.trigger.map(|trigger| self.patterns(Some(trigger)));
        self.add(span, |checker| {
            let body = match &fields.body {
                Some(body) => checker.block(body),
                None => vec![checker.add(span, |_| StatementKind::Sync(Sync::default()))],
            };
            checker.within(fields.block, fields.interrupt, fields.strict, body)
        });
        let watches = matches!(self.kind, ScenarioKind::Requirement | ScenarioKind::Monitor);
        Scenario {
            name: self.scope.findings.prose(Some(fields.name)).trim().to_owned(),
            doc: self.scope.findings.prose(fields.doc),
            kind: self.kind,
            enabled: fields.enabled.unwrap_or(self.kind != ScenarioKind::Test),
            roles,
            filter,
            variables,
            trigger,
            retrigger: fields.retrigger.or((!watches).then_some(Retrigger::Ignore)),
            is_retrigger_written: fields.retrigger.is_some(),
            invariant: fields.invariant.map(|invariant| self.scope.read(invariant, Type::Bool)),
            statements: self.statements,
            thread_count: self.thread_count,
            span,
        }
    }

    /// Stands in for a declaration that did not parse, so that its uses are not reported as well.
    fn salvage(&self, text: &Text) -> syntax::Declaration {
        let word = text.value.split(|letter| !unicode_ident::is_xid_continue(letter)).find(|word| !word.is_empty());
        let name = syntax::Name { text: word.unwrap_or_default().to_owned(), span: text.span() };
        syntax::Declaration { name, of: syntax::Type::Broken }
    }

    fn variable(&mut self, text: &Text) -> (Declared, Option<Expr>) {
        let parsed = self.scope.findings.parse(text, Parser::variable);
        let (syntax::Declaration { name, of }, initial) = parsed.unwrap_or_else(|| (self.salvage(text), None));
        self.scope.check_new(&name);
        let domain = self.scope.domain(&of);
        let initial = initial.map(|initial| self.scope.expect(&initial, domain.value_type()));
        self.scope.variables.push((name.text.clone(), domain.value_type()));
        (Declared { name: name.text, domain, span: name.span }, initial)
    }

    fn add(&mut self, span: Span, build: impl FnOnce(&mut Self) -> StatementKind) -> StatementId {
        let id = self.statements.len();
        self.statements.push(Statement { kind: StatementKind::Exit, thread: self.thread, extent: id..id, span });
        // The first level is the scenario's own.
        if self.depth == file::MOST_NESTED_STATEMENTS + 2 {
            self.scope.findings.problems.push(file::too_deep(span));
        }
        self.depth += 1;
        self.statements[id].kind = build(self);
        self.depth -= 1;
        self.statements[id].extent.end = self.statements.len();
        id
    }

    fn block(&mut self, written: &[file::Statement<'_>]) -> Block {
        let statement = |written: &file::Statement<'_>| {
            let span = Span::within(self.scope.findings.file, written.keyword);
            self.add(span, |checker| checker.statement(&written.form, span))
        };
        written.iter().map(statement).collect()
    }

    fn statement(&mut self, form: &Form<'_>, span: Span) -> StatementKind {
        match form {
            Form::Sync(sync) => StatementKind::Sync(Sync {
                cases: vec![self.case(sync.request, sync.wait_for, sync.priority, &[])],
                block: self.patterns(sync.block),
                until: sync.until.map(|until| self.scope.read(until, Type::Bool)),
                must: sync.must.unwrap_or(false),
                ends_run: false,
            }),
            Form::Alt(alt) => StatementKind::Sync(Sync {
                cases: alt.cases.iter().map(|it| self.case(it.request, it.wait_for, it.priority, &it.then)).collect(),
                block: self.patterns(alt.block),
                until: None,
                must: alt.must.unwrap_or(false),
                ends_run: false,
            }),
            Form::If(written) => StatementKind::If {
                condition: self.scope.read(written.cond, Type::Bool),
                then: self.block(&written.then),
                otherwise: self.block(&written.otherwise),
            },
            Form::While(written) => StatementKind::Loop {
                condition: Some(self.scope.read(written.cond, Type::Bool)),
                body: self.nested(self.thread, true, &written.body),
            },
            Form::Loop(body) => StatementKind::Loop { condition: None, body: self.nested(self.thread, true, body) },
            Form::Repeat(written) => StatementKind::Repeat {
                times: self.scope.read(written.times, Type::Integer),
                body: self.nested(self.thread, true, &written.body),
            },
            Form::Break => {
                if !self.in_loop {
                    let place = if self.thread == 0 { "" } else { " inside its `Parallel` branch" };
                    let help = "`Exit` ends the whole body".to_owned();
                    self.scope.findings.report(span, format!("`Break` needs a loop around it{place}"), help);
                }
                StatementKind::Break
            }
            Form::Exit => StatementKind::Exit,
            Form::Set(raw) => StatementKind::Set(
                self.scope.findings.strings(Some(raw)).iter().filter_map(|text| self.set(text)).collect(),
            ),
            Form::Finish => StatementKind::Sync(Sync { ends_run: true, ..Sync::default() }),
            Form::Assert(raw, message) => {
                let condition = self.scope.read(raw, Type::Bool);
                let message = message.and_then(|raw| self.scope.findings.string(raw));
                self.scope.findings.messages.extend(message.map(|text| (condition.span, text.value)));
                StatementKind::Assert(condition)
            }
            Form::Parallel(branches) => {
                StatementKind::Parallel(branches.iter().map(|body| self.branch(body)).collect())
            }
            Form::Within(written) => {
                let body = self.block(&written.body);
                self.within(written.block, written.interrupt, written.strict, body)
            }
        }
    }

    fn within(
        &mut self,
        block: Option<Raw<'_>>,
        interrupt: Option<Raw<'_>>,
        strict: Option<bool>,
        body: Block,
    ) -> StatementKind {
        let strict = strict.unwrap_or(false);
        StatementKind::Within(Within { block: self.patterns(block), interrupt: self.patterns(interrupt), strict, body })
    }

    fn branch(&mut self, body: &[file::Statement<'_>]) -> Branch {
        let thread = self.thread_count;
        self.thread_count += 1;
        Branch { thread, body: self.nested(thread, false, body) }
    }

    fn nested(&mut self, thread: usize, in_loop: bool, body: &[file::Statement<'_>]) -> Block {
        let outer = (self.thread, self.in_loop);
        (self.thread, self.in_loop) = (thread, in_loop);
        let block = self.block(body);
        (self.thread, self.in_loop) = outer;
        block
    }

    fn case(
        &mut self,
        request: Option<Raw<'_>>,
        wait_for: Option<Raw<'_>>,
        priority: Option<Raw<'_>>,
        then: &[file::Statement<'_>],
    ) -> Case {
        Case {
            request: self.parsed_patterns(request).iter().map(|pattern| self.request(pattern)).collect(),
            wait_for: self.patterns(wait_for),
            priority: priority.map(|priority| self.scope.read(priority, Type::Integer)),
            then: self.block(then),
        }
    }

    fn parsed_patterns(&mut self, raw: Option<Raw<'_>>) -> Vec<syntax::Pattern> {
        let findings = &mut self.scope.findings;
        findings.strings(raw).iter().filter_map(|text| findings.parse(text, Parser::pattern)).collect()
    }

    fn patterns(&mut self, raw: Option<Raw<'_>>) -> Vec<Pattern> {
        self.parsed_patterns(raw).iter().map(|pattern| self.scope.pattern(pattern)).collect()
    }

    fn request(&mut self, written: &syntax::Pattern) -> Pattern {
        let pattern = self.scope.pattern(written);
        let owner = pattern.signatures.first().map(|&id| self.scope.spec.signatures[id].side);
        let (message, help) = match (&written.name, owner) {
            _ if self.kind == ScenarioKind::Monitor => {
                ("a monitor only watches, and cannot request".to_owned(), Some("use `wait_for`, or make it a `Rule`"))
            }
            (None, _) => ("a request must give its event's name".to_owned(), None),
            (Some(name), Some(Side::System)) if !self.kind.is_on(Side::System) => (
                format!("an assumption cannot request the system's event `{}`", name.text),
                Some("wait for it, or request it in a `Rule`"),
            ),
            (Some(name), Some(Side::Environment)) if !self.kind.is_on(Side::Environment) => (
                format!(
                    "a {} cannot request the environment's event `{}`",
                    self.kind.keyword().to_lowercase(),
                    name.text
                ),
                Some("wait for it, or request it in an `Assumption`"),
            ),
            _ => return pattern,
        };
        self.scope.findings.report(written.span, message, help.map(str::to_owned));
        pattern
    }

    fn set(&mut self, text: &Text) -> Option<(usize, Expr)> {
        let (target, value) = self.scope.findings.parse(text, Parser::assignment)?;
        let variables = &self.scope.variables;
        let slot = match &target.form {
            syntax::Form::Name(name) => variables.iter().position(|(it, _)| *it == name.text).ok_or_else(|| {
                let similar = did_you_mean(&name.text, variables.iter().map(|(it, _)| it.as_str()));
                let help = similar.unwrap_or_else(|| "variables are declared in `vars`".to_owned());
                (format!("`{}` is not a variable of this scenario", name.text), help)
            }),
            _ => Err((
                "`Set` can only assign to a variable".to_owned(),
                "attributes change in an event's `effect`".to_owned(),
            )),
        };
        let slot = slot.map_err(|(message, help)| self.scope.findings.report(target.span, message, help)).ok();
        let value = self.scope.expect(&value, slot.map_or(Type::Broken, |slot| self.scope.variables[slot].1));
        Some((slot?, value))
    }
}
