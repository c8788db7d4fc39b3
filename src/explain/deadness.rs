//! How much of a spec does nothing. Authors write each part to be used, so a slip tends to leave parts dead, and its
//! true repair brings them back to life. A false one kills more.

use std::collections::BTreeSet;

use super::warnings::warnings;
use crate::engine::{Attribute, Program};
use crate::explore::Exploration;
use crate::spec::{ExprKind, Purpose, Scenario, StatementKind, Value};

/// The states in which the values of attributes are collected.
const MOST_STATES: usize = 5_000;

/// In units of one declared event that never occurs.
pub(super) fn deadness(exploration: &Exploration) -> f64 {
    let (coverage, program) = (&exploration.graph.coverage, exploration.program());
    let used: BTreeSet<usize> = coverage.occurred.iter().map(|&event| program.signature_of(event)).collect();
    let mut total = (program.spec.signatures.len() - used.len()) as f64 + 0.5 * warnings(exploration).len() as f64;
    for (id, scenario) in program.spec.scenarios.iter().enumerate().filter(|(id, _)| program.is_on(*id)) {
        let is_dead = |statement: usize| {
            let is_stuck =
                matches!(&scenario.statements[statement].kind, StatementKind::Sync(sync) if !sync.cases.is_empty());
            !coverage.entered.contains(&(id, statement)) || is_stuck && !coverage.left.contains(&(id, statement))
        };
        total += 0.4 * (0..scenario.statements.len()).filter(|&it| is_dead(it)).count().min(3) as f64;
        total += 0.6 * oddities(scenario) as f64;
    }
    total
}

/// Roles that it never uses, and having no way to affect or judge a run.
fn oddities(scenario: &Scenario) -> usize {
    let expressions = scenario.expressions();
    let is_used = |role: usize| {
        let uses =
            expressions.iter().filter(|(_, it)| scenario.filter.as_ref().is_none_or(|filter| filter.span != it.span));
        uses.flat_map(|(_, it)| it.parts()).any(|part| matches!(part.kind, ExprKind::Local(slot) if slot == role))
    };
    let judges = |kind: &StatementKind| match kind {
        StatementKind::Sync(sync) => sync.must || sync.ends_run,
        StatementKind::Within(within) => within.strict,
        other => matches!(other, StatementKind::Assert(_)),
    };
    let has_a_say = scenario.invariant.is_some()
        || scenario.statements.iter().any(|statement| judges(&statement.kind))
        || scenario.patterns().iter().any(|it| matches!(it.purpose, Purpose::Request | Purpose::Block));
    (0..scenario.roles.len()).filter(|&role| !is_used(role)).count() + usize::from(!has_a_say)
}

/// Each value that an attribute takes. In a large graph, those in states spread evenly over it.
pub(super) fn values_taken(exploration: &Exploration) -> BTreeSet<(Attribute, Value)> {
    let (graph, program): (_, &Program) = (&exploration.graph, exploration.program());
    let states = graph.state_ids().step_by(graph.state_count() / MOST_STATES + 1).map(|state| graph.state(state));
    let mut values = rustc_hash::FxHashSet::default();
    for state in states {
        values.extend(program.all_attributes().map(|it| (it, program.attribute_value(state, it))));
    }
    values.into_iter().collect()
}
