//! Every pattern and expression of a scenario, for the analyses that go through them all.

use super::model::{Expr, Pattern, Scenario, StatementId, StatementKind, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Trigger,
    Request,
    Wait,
    Block,
    Interrupt,
}

/// A pattern, and where it stands. A trigger belongs to statement 0, the whole body.
#[derive(Clone, Copy)]
pub(crate) struct Usage<'a> {
    pub purpose: Purpose,
    pub statement: StatementId,
    pub pattern: &'a Pattern,
}

impl Scenario {
    pub fn patterns(&self) -> Vec<Usage<'_>> {
        let mut lists = vec![(Purpose::Trigger, 0, self.trigger.as_deref().unwrap_or_default())];
        for (id, statement) in self.statements.iter().enumerate() {
            match &statement.kind {
                StatementKind::Sync(sync) => {
                    for case in &sync.cases {
                        lists.extend([(Purpose::Request, id, &case.request[..]), (Purpose::Wait, id, &case.wait_for)]);
                    }
                    lists.push((Purpose::Block, id, &sync.block));
                }
                StatementKind::Within(within) => {
                    lists.extend([(Purpose::Block, id, &within.block[..]), (Purpose::Interrupt, id, &within.interrupt)])
                }
                _ => {}
            }
        }
        let usages = lists.into_iter().flat_map(|(purpose, statement, patterns)| {
            patterns.iter().map(move |pattern| Usage { purpose, statement, pattern })
        });
        usages.collect()
    }

    /// The outermost expressions, those in patterns included, each with its statement.
    pub fn expressions(&self) -> Vec<(StatementId, &Expr)> {
        let initial = self.variables.iter().filter_map(|(_, value)| value.as_ref());
        let mut all: Vec<_> = self.filter.iter().chain(&self.invariant).chain(initial).map(|it| (0, it)).collect();
        for usage in self.patterns() {
            all.extend(usage.pattern.expressions().map(|it| (usage.statement, it)));
        }
        for (id, statement) in self.statements.iter().enumerate() {
            let own: Vec<&Expr> = match &statement.kind {
                StatementKind::Sync(sync) => sync.cases.iter().flat_map(|it| &it.priority).chain(&sync.until).collect(),
                StatementKind::If { condition: it, .. }
                | StatementKind::Repeat { times: it, .. }
                | StatementKind::Assert(it) => vec![it],
                StatementKind::Loop { condition, .. } => condition.iter().collect(),
                StatementKind::Set(assignments) => assignments.iter().map(|(_, value)| value).collect(),
                _ => Vec::new(),
            };
            all.extend(own.into_iter().map(|it| (id, it)));
        }
        all
    }
}

impl Pattern {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let values =
            self.terms.iter().filter_map(|(_, term)| if let Term::Value(value) = term { Some(value) } else { None });
        values.chain(&self.guard)
    }
}

impl Expr {
    /// Itself and everything written inside it.
    pub fn parts(&self) -> Vec<&Expr> {
        let (mut parts, mut open) = (Vec::new(), vec![self]);
        while let Some(part) = open.pop() {
            parts.push(part);
            open.extend(part.operands().iter().rev());
        }
        parts
    }
}
