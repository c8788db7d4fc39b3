//! Where a run stops by itself. Breakpoints are kept as text, so that they outlive edits to the spec.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use service::engine::{EventId, EventTest, InstanceId, Program};
use service::spec::{Diagnostics, Expr, Spec, StatementId, Type};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Breakpoint {
    pub kind: BreakpointKind,
    /// For a statement, its scenario.
    pub text: String,
    pub is_on: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum BreakpointKind {
    Event,
    Activation,
    /// Stops when it becomes true.
    Condition,
    /// The statement's number in its scenario, and its line of source, by which it is found again if it moves.
    Statement(StatementId, String),
}

impl Breakpoint {
    pub fn on_statement(spec: &Spec, scenario: usize, statement: StatementId) -> Self {
        let kind = BreakpointKind::Statement(statement, line_of(spec, scenario, statement).to_owned());
        Self { kind, text: spec.scenarios[scenario].name.clone(), is_on: true }
    }

    /// The scenario and statement that it is on now.
    pub fn statement(&self, spec: &Spec) -> Option<(usize, StatementId)> {
        let BreakpointKind::Statement(number, line) = &self.kind else { return None };
        let scenario = spec.scenarios.iter().position(|scenario| scenario.name == self.text)?;
        let statements = 0..spec.scenarios[scenario].statements.len();
        let moved =
            statements.clone().filter(|&it| line_of(spec, scenario, it) == line).min_by_key(|it| it.abs_diff(*number));
        Some((scenario, moved.or(statements.contains(number).then_some(*number))?))
    }

    fn compile(&self, program: &Program) -> Result<Stop, Diagnostics> {
        Ok(match self.kind {
            BreakpointKind::Event => Stop::Event(program.event_test(&self.text)?.into()),
            BreakpointKind::Activation => {
                Stop::Entering(program.instances_named(&self.text)?.into_iter().map(|it| (it, 0)).collect())
            }
            BreakpointKind::Condition => Stop::Condition(program.expression(&self.text, Some(Type::Bool))?),
            BreakpointKind::Statement(..) => {
                let (scenario, statement) =
                    self.statement(&program.spec).ok_or_else(|| Diagnostics::plain("that statement is gone"))?;
                let span = program.spec.scenarios[scenario].statements[statement].span;
                // Threads of several names can rest at one line of a program.
                let place = |instance| match program.spec.is_program() {
                    true => program.scenario(instance).statements.iter().position(|it| it.span == span),
                    false => (program.instances[instance].scenario == scenario).then_some(statement),
                };
                Stop::Entering((0..program.instances.len()).filter_map(|it| Some((it, place(it)?))).collect())
            }
        })
    }
}

fn line_of(spec: &Spec, scenario: usize, statement: StatementId) -> &str {
    spec.source.rest_of_line(spec.scenarios[scenario].statements[statement].span).trim()
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            BreakpointKind::Event => write!(out, "event {}", self.text),
            BreakpointKind::Activation => write!(out, "{} starts", self.text),
            BreakpointKind::Condition => write!(out, "when {}", self.text),
            BreakpointKind::Statement(_, line) => write!(out, "{}: {}", self.text, line.trim_end_matches(',')),
        }
    }
}

enum Stop {
    Event(Box<EventTest>),
    /// Statement 0 is the whole body.
    Entering(BTreeSet<(InstanceId, StatementId)>),
    Condition(Expr),
}

/// The breakpoints, compiled for one program.
pub(crate) struct Stops {
    program: Arc<Program>,
    pub breakpoints: Vec<Breakpoint>,
    stops: Vec<Result<Stop, String>>,
}

impl Stops {
    pub fn new(program: &Arc<Program>, breakpoints: &[Breakpoint]) -> Self {
        let stops = breakpoints.iter().map(|it| it.compile(program).map_err(|problem| problem.headline())).collect();
        Self { program: program.clone(), breakpoints: breakpoints.to_vec(), stops }
    }

    pub fn problem(&self, position: usize) -> Option<&String> {
        self.stops.get(position)?.as_ref().err()
    }

    /// The first breakpoint that a step hits.
    pub fn hit(&self, before: &[u64], event: EventId, after: &[u64]) -> Option<String> {
        let program = &self.program;
        let step = std::cell::LazyCell::new(|| program.step(&program.situation(before), event));
        // What cannot be evaluated stops the run too, so that the user gets to see why.
        let is_hit = |stop: &Stop| match stop {
            Stop::Event(test) => test.matches(program, before, event).unwrap_or(true),
            Stop::Entering(places) => {
                step.movements.iter().any(|(it, moved)| moved.entered.iter().any(|&at| places.contains(&(*it, at))))
            }
            Stop::Condition(expr) => program.evaluate(expr, before) == Ok(0) && program.evaluate(expr, after) != Ok(0),
        };
        let mut armed = self.breakpoints.iter().zip(&self.stops).filter(|(breakpoint, _)| breakpoint.is_on);
        armed
            .find(|(_, stop)| stop.as_ref().is_ok_and(is_hit))
            .map(|(breakpoint, _)| format!("Stopped at a breakpoint: {breakpoint}."))
    }
}
