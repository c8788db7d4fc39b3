//! Signs that a spec may pass for the wrong reason. What says "never" is said only of a complete search.

use super::trial::has_cycle;
use crate::engine::{Coverage, Kind, Program};
use crate::explore::Exploration;
use crate::spec::{Diagnostic, ExprKind, Purpose, Scenario, ScenarioKind, Side, StatementKind, Term, Usage};

/// In the order of the source.
pub(crate) fn warnings(exploration: &Exploration) -> Vec<Diagnostic> {
    let (graph, program) = (&exploration.graph, exploration.program());
    let mut warnings = Vec::new();
    for (id, scenario) in program.spec.scenarios.iter().enumerate() {
        unused_names(program, scenario, &mut warnings);
        for usage in scenario.patterns() {
            let never = || graph.cut.is_none().then(|| dead_pattern(program, &graph.coverage, id, usage))?;
            let message = misleading_pattern(&graph.coverage, scenario, usage).or_else(never);
            warnings
                .extend(message.map(|it| Diagnostic::at(usage.pattern.span, format!("in {}, {it}", scenario.name))));
        }
        for (number, statement) in scenario.statements.iter().enumerate() {
            let is_owed = matches!(&statement.kind, StatementKind::Sync(sync) if sync.must)
                && scenario.kind == ScenarioKind::Assumption;
            let is_stuck =
                graph.coverage.occupied.contains(&(id, number)) && !graph.coverage.left.contains(&(id, number));
            if is_owed && is_stuck && graph.cut.is_none() {
                warnings.push(Diagnostic::at(
                    statement.span,
                    format!("in the assumption {}, this `must` is never met", scenario.name),
                ));
            }
        }
    }
    let only_assumptions =
        !exploration.groups.is_empty() && exploration.groups.iter().all(|it| it.key.kind == Kind::Assumption);
    if only_assumptions
        && graph.cut.is_none()
        && !graph.state_ids().any(|it| graph.ends_normally(it))
        && !has_cycle(exploration)
    {
        let span = exploration.groups[0].key.scenario.map(|it| program.spec.scenarios[it].span);
        warnings.push(Diagnostic { span, ..Diagnostic::unplaced("every run ends by breaking an assumption") });
    }
    warnings.sort_by_key(|warning| warning.span);
    warnings
}

fn misleading_pattern(coverage: &Coverage, scenario: &Scenario, usage: Usage<'_>) -> Option<&'static str> {
    let span = usage.pattern.span;
    if coverage.self_blocking.contains(&span) {
        Some("this statement blocks its own request")
    } else if coverage.over_interrupt.contains(&span) {
        Some("this block overlaps an interrupt, which therefore cannot come")
    } else if coverage.ignored_triggers.contains(&span)
        && scenario.kind == ScenarioKind::Rule
        && !scenario.is_retrigger_written
    {
        Some(
            "this trigger can come while the rule is active, and is then ignored; if that is meant, write `retrigger: Ignore`",
        )
    } else {
        None
    }
}

fn dead_pattern(program: &Program, coverage: &Coverage, scenario: usize, usage: Usage<'_>) -> Option<&'static str> {
    let Usage { purpose, statement, pattern } = usage;
    let is_offered = coverage.offered.contains(&pattern.span);
    let has_run = program.is_on(scenario) && !coverage.occurred.is_empty();
    let is_read =
        if purpose == Purpose::Trigger { has_run } else { coverage.occupied.contains(&(scenario, statement)) };
    let is_granted = || {
        coverage.left.contains(&(scenario, statement))
            && coverage.requested.iter().any(|(span, event)| *span == pattern.span && coverage.occurred.contains(event))
    };
    let shuts_out = || {
        let mut spontaneous = program.events().filter(|&event| program.signature(event).spontaneous).peekable();
        coverage.urgent.contains(&pattern.span)
            && pattern.signatures.iter().any(|&it| program.spec.signatures[it].side == Side::Environment)
            && spontaneous.peek().is_some()
            && spontaneous.all(|event| !coverage.occurred.contains(&event))
    };
    match purpose {
        _ if !is_read => None,
        Purpose::Block if !is_offered => Some("this block never blocks anything"),
        _ if !is_offered => Some("this pattern never matches an event"),
        Purpose::Request if !is_granted() => Some("this request is never granted"),
        Purpose::Request if shuts_out() => Some("the priority of this request shuts out every spontaneous event"),
        _ => None,
    }
}

fn unused_names(program: &Program, scenario: &Scenario, warnings: &mut Vec<Diagnostic>) {
    let expressions = scenario.expressions();
    let mut is_bound_and_read = vec![false; scenario.variables.len()];
    for pattern in scenario.patterns().into_iter().map(|usage| usage.pattern) {
        let bindings = pattern.terms.iter().filter_map(|(_, term)| {
            if let Term::Bind { variable, span } = term { Some((variable, span)) } else { None }
        });
        for (slot, (variable, span)) in (scenario.roles.len()..).zip(bindings) {
            let is_it = |kind: &ExprKind| matches!(kind, ExprKind::Local(it) if *it == slot);
            let is_read = pattern.guard.iter().flat_map(|guard| guard.parts()).any(|part| is_it(&part.kind));
            match variable {
                Some(variable) => is_bound_and_read[*variable] |= is_read,
                None if is_read => {}
                None => {
                    let message = format!(
                        "in {}, `?{}` is never used; write `*`",
                        scenario.name,
                        program.spec.source.quote(*span)
                    );
                    warnings.push(Diagnostic::at(*span, message));
                }
            }
        }
    }
    for (slot, (variable, _)) in scenario.variables.iter().enumerate().filter(|(slot, _)| !is_bound_and_read[*slot]) {
        if !expressions
            .iter()
            .any(|(_, expr)| expr.contains(&|kind| matches!(kind, ExprKind::Variable(it) if *it == slot)))
        {
            warnings.push(Diagnostic::at(
                variable.span,
                format!("in {}, the variable `{}` is never read", scenario.name, variable.name),
            ));
        }
    }
}
