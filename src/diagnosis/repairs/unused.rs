//! How much of a spec does nothing. Authors write each part to be used, so a slip tends to leave parts unused, and its
//! true repair brings them back into use. A false one idles more.

use std::collections::BTreeSet;

use checker::engine::{Attribute, Program};
use checker::explore::Exploration;
use language::{Expr, ExprKind, Purpose, Scenario, StatementKind, Sync, Type, Value};

use crate::coverage::warnings::warnings;
use crate::lexicon::Unread;

/// The states in which the values of attributes are collected.
const MOST_STATES: usize = 5_000;
/// Of one scenario, since all that follow a statement which is never left are never entered.
const MOST_STATEMENTS: usize = 3;

/// Its warnings, the events that never occur, the statements that never run, and the names that nothing reads.
pub(super) fn parts(exploration: &Exploration) -> usize {
    let (coverage, program) = (&exploration.graph.coverage, exploration.program());
    let of_scenario = |(id, scenario): (usize, &Scenario)| {
        let is_dead = |statement: usize| {
            let is_stuck =
                matches!(&scenario.statements[statement].kind, StatementKind::Sync(sync) if !sync.cases.is_empty());
            !coverage.entered.contains(&(id, statement)) || is_stuck && !coverage.left.contains(&(id, statement))
        };
        (0..scenario.statements.len()).filter(|&it| is_dead(it)).take(MOST_STATEMENTS).count() + oddities(scenario)
    };
    let scenarios = program.spec.scenarios.iter().enumerate().filter(|(id, _)| program.is_on(*id));
    let names = signatures(exploration) + Unread::of(&program.spec).counts()[1];
    // Such as `LOW >= LOW`.
    let varies = |kind: &ExprKind| matches!(kind, ExprKind::Attribute(..) | ExprKind::Local(_) | ExprKind::Variable(_));
    let is_foregone =
        |it: &&Expr| it.of == Type::Bool && matches!(it.kind, ExprKind::Binary(..)) && !it.contains(&varies);
    let foregone = program.spec.behaviour_expressions().flat_map(Expr::parts).filter(is_foregone).count();
    names + foregone + warnings(exploration).len() + scenarios.map(of_scenario).sum::<usize>()
}

/// Those of which no event ever occurs.
pub(super) fn signatures(exploration: &Exploration) -> usize {
    let (occurred, program) = (&exploration.graph.coverage.occurred, exploration.program());
    program.spec.signatures.len() - BTreeSet::from_iter(occurred.iter().map(|&it| program.signature_of(it))).len()
}

/// Roles that it never uses, having no way to affect or judge a run, and other things that nobody writes on purpose.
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
    let syncs = || {
        scenario
            .statements
            .iter()
            .filter_map(|it| if let StatementKind::Sync(sync) = &it.kind { Some(sync) } else { None })
    };
    let is_empty = |sync: &&Sync| {
        let has_no_way_out = sync.until.is_none() && sync.cases.iter().all(|it| it.patterns().next().is_none());
        has_no_way_out && (sync.must || sync.cases.len() > 1 || sync.cases.iter().any(|it| it.priority.is_some()))
            || sync.cases.len() > 1 && sync.cases.iter().any(|it| it.patterns().next().is_none())
    };
    let has_block = scenario.patterns().iter().any(|it| it.purpose == Purpose::Block);
    let body = if let StatementKind::Within(within) = &scenario.statements[0].kind { &within.body[..] } else { &[] };
    let last = body.last().map(|&it| &scenario.statements[it].kind);
    let ends_in_vain = !has_block
        && scenario.invariant.is_none()
        && !judges(&scenario.statements[0].kind)
        && matches!(last, Some(StatementKind::Sync(it)) if !it.must && !it.ends_run && it.cases.iter().all(|it| it.request.is_empty() && it.then.is_empty()));
    let names_one_of_its_kind = expressions.iter().flat_map(|(_, it)| it.parts()).any(|part| {
        matches!(part.kind, ExprKind::Object(_, None))
            && scenario.roles.iter().any(|role| role.domain.value_type() == part.of)
    });
    let is_one_shot = scenario.trigger.is_none()
        && syncs().count() == 1
        && syncs().all(|it| !it.cases.is_empty() && it.block.is_empty())
        && scenario.statements.len() == 2
        && scenario.invariant.is_none();
    (0..scenario.roles.len()).filter(|&role| !is_used(role)).count()
        + syncs().filter(is_empty).count()
        + [!has_a_say, ends_in_vain, names_one_of_its_kind, is_one_shot].into_iter().filter(|&it| it).count()
}

/// Each value that an attribute takes. In a large graph, those in states spread evenly over it.
pub(super) struct Values(BTreeSet<(Attribute, Value)>);

impl Values {
    pub fn of(exploration: &Exploration) -> Self {
        let (graph, program): (_, &Program) = (&exploration.graph, exploration.program());
        let states = graph.state_ids().step_by(graph.state_count() / MOST_STATES + 1).map(|state| graph.state(state));
        let mut values = rustc_hash::FxHashSet::default();
        for state in states {
            values.extend(program.all_attributes().map(|it| (it, program.attribute_value(state, it))));
        }
        Self(values.into_iter().collect())
    }

    /// Whether some attribute no longer changes in the other, or no longer takes one of its named values.
    pub fn has_lost_a_change_in(&self, other: &Self, program: &Program) -> bool {
        self.0.difference(&other.0).any(|&(attribute @ (object, at), _)| {
            let of = program.spec.classes[program.objects[object].class].attributes[at].domain.value_type();
            let changes = |it: &Self| it.0.range((attribute, Value::MIN)..=(attribute, Value::MAX)).nth(1).is_some();
            changes(self) && (matches!(of, Type::Enum(_)) || !changes(other))
        })
    }
}
