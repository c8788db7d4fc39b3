//! How much of a spec does nothing. Authors write each part to be used, so a slip tends to leave parts dead, and its
//! true repair brings them back to life. A false one kills more.

use std::collections::BTreeSet;

use checker::engine::{Attribute, Program};
use checker::explore::{Exploration, StateId};
use language::{ExprKind, Purpose, Scenario, StatementKind, Sync, Value};

use crate::coverage::warnings::warnings;
use crate::lexicon::Unread;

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
    }
    total
}

/// It depends on the text alone.
pub(super) fn oddness(program: &Program) -> usize {
    let scenarios = program.spec.scenarios.iter().enumerate().filter(|(id, _)| program.is_on(*id));
    scenarios.map(|(_, it)| oddities(it)).sum::<usize>() + Unread::of(&program.spec).counts()[1]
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

    pub fn lost_in(&self, other: &Self) -> usize {
        self.0.difference(&other.0).count()
    }

    /// Whether some attribute that changes here never does in the other.
    pub fn has_frozen_in(&self, other: &Self) -> bool {
        let changes = |values: &Self, attribute| {
            values.0.range((attribute, Value::MIN)..=(attribute, Value::MAX)).nth(1).is_some()
        };
        self.0.iter().any(|&(attribute, _)| changes(self, attribute) && !changes(other, attribute))
    }
}

/// The signatures, among the first 64, of which some event can still come from every state that `counts`.
pub(super) fn recurring(exploration: &Exploration, counts: impl Fn(StateId) -> bool) -> u64 {
    let (graph, program) = (&exploration.graph, exploration.program());
    let bits: Vec<u64> =
        program.events().map(|it| 1_u64.checked_shl(program.signature_of(it) as u32).unwrap_or(0)).collect();
    let own = |state| graph.edges(state).fold(0, |all, edge| all | bits[edge.event.index()]);
    let mut ahead: Vec<u64> = graph.state_ids().map(own).collect();
    let mut open: Vec<StateId> = graph.state_ids().collect();
    while let Some(state) = open.pop() {
        checker::budget::checkpoint();
        for source in exploration.predecessors().of_state(state) {
            if ahead[state as usize] & !ahead[source as usize] != 0 {
                ahead[source as usize] |= ahead[state as usize];
                open.push(source);
            }
        }
    }
    graph
        .state_ids()
        .filter(|&state| counts(state))
        .map(|state| ahead[state as usize])
        .reduce(|a, b| a & b)
        .unwrap_or(0)
}
