//! Signs that a log and a spec do not speak of the same things, so that a pass may mean little.

use std::collections::{BTreeMap, BTreeSet};

use super::label::Label;
use crate::engine::{EventId, Program};
use crate::spec::StatementKind;

#[derive(Default)]
pub(super) struct Doubts {
    /// The signatures of the log's events.
    seen: BTreeSet<usize>,
    /// For the first event of a name, the first label with that name which was skipped.
    misfits: BTreeMap<EventId, String>,
}

/// The first event of the spec that has the label's name, whatever its arguments and parties.
pub(crate) fn namesake(program: &Program, label: &str) -> Option<EventId> {
    let signatures = program.spec.signatures_by_name.get(Label::parse(label).name)?;
    signatures.iter().find_map(|&it| program.first_event(it))
}

impl Doubts {
    pub fn take(&mut self, program: &Program, label: &str, event: Option<EventId>) {
        match event {
            Some(event) => _ = self.seen.insert(program.signature_of(event)),
            None if let Some(other) = namesake(program, label) => {
                self.misfits.entry(other).or_insert_with(|| label.to_owned());
            }
            None => {}
        }
    }

    pub fn warnings(&self, program: &Program) -> Vec<String> {
        let misfits = self.misfits.iter().map(|(&event, label)| {
            format!("`{label}` was skipped, although the spec has events like `{}`", program.event_name(event))
        });
        let scenarios = program.spec.scenarios.iter().enumerate().filter(|(id, _)| program.is_on(*id));
        let deadlines = scenarios.flat_map(|(_, it)| &it.statements).filter_map(|it| match &it.kind {
            StatementKind::Sync(sync) => sync.deadline.as_ref(),
            _ => None,
        });
        let clocks = deadlines.map(|it| BTreeSet::from_iter(it.of.iter().flat_map(|it| it.signatures.clone())));
        let still: BTreeSet<usize> =
            clocks.filter(|it| !self.seen.is_empty() && it.is_disjoint(&self.seen)).flatten().collect();
        let still = still.into_iter().map(|it| {
            let name = &program.spec.signatures[it].name;
            format!("the log has no `{name}`, so no deadline that counts it can run out; times do not count as events")
        });
        misfits.chain(still).collect()
    }
}
