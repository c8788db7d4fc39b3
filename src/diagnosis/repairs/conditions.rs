//! What makes a change a repair. The defect has to go, which `attempt` sees to, and that must not be bought by taking
//! away what the spec is for.

use std::collections::BTreeSet;

use checker::explore::{Edge, Exploration, Resistance};
use language::{Purpose, Scenario, ScenarioKind, Side};

use super::RepairKind;
use super::grammar::{Form, Proposal};
use crate::defect::Defect;
use crate::subject::Subject;
use crate::trial::Comparison;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Condition {
    /// What could happen in a run that passes still can. [`crate::trial::Baseline::loss`] has the details.
    Kept,
    Tested,
}

impl Condition {
    pub const ALL: [Self; 2] = [Self::Kept, Self::Tested];

    pub fn name(self) -> &'static str {
        match self {
            Self::Kept => "good runs kept",
            Self::Tested => "requirements tested",
        }
    }
}

/// Whether no scenario asks any longer for something that the system did, if only in failing runs.
pub(super) fn abandons_an_event(defect: &Defect, changed: &Exploration) -> bool {
    let (old, new) = (defect.program(), changed.program());
    let usages = new.spec.scenarios.iter().flat_map(|it| it.patterns()).filter(|it| it.purpose == Purpose::Request);
    let requested = BTreeSet::from_iter(usages.flat_map(|it| it.pattern.signatures.iter().copied()));
    let mut done = defect.graph().coverage.occurred.iter().filter(|&&it| old.side(it) == Side::System);
    done.any(|&event| !requested.contains(&old.signature_of(event)))
}

/// Whether some requirement is put to the test less than before: it never starts, its violation is assumed away, or the
/// runs that would show its violation count as unfair. `starved` is of the spec with the defect.
pub(super) fn tests_less(
    (defect, starved): (&Defect, usize),
    proposal: &Proposal,
    changed: &Exploration,
    comparison: &Comparison,
) -> bool {
    let (old, spec) = (&defect.graph().coverage, &defect.program().spec);
    let is_idle = |(id, scenario): (usize, &Scenario)| {
        // One that fails whenever it starts is meant never to.
        let has_rested = || old.left.iter().any(|it| it.0 == id);
        is_judge(scenario)
            && spec.is_editable(scenario.span)
            && old.entered.contains(&(id, 0))
            && !changed.graph.coverage.entered.contains(&(id, 0))
            && (has_rested() || proposal.subject == Subject::Scenario(id))
    };
    let is_a_slip = proposal.form <= Form::Phrase && proposal.kind != RepairKind::NewAssumption;
    let is_violation = defect.keys.iter().any(|key| key.kind != checker::engine::Kind::Error);
    spec.scenarios.iter().enumerate().any(is_idle)
        || proposal.is_about_the_environment(spec) && !is_a_slip && is_violation && comparison.only_forbids_violations
        || !(is_a_slip && defect.hopeless.has(0)) && starved_promises(changed) > starved
}

pub(super) fn is_judge(scenario: &Scenario) -> bool {
    matches!(scenario.kind, ScenarioKind::Requirement | ScenarioKind::Monitor)
}

/// The assumptions' `must`s at which a run can go on for ever with no way of leaving them.
pub(super) fn starved_promises(exploration: &Exploration) -> usize {
    let (graph, program) = (&exploration.graph, exploration.program());
    let is_starved = |&must: &_| {
        let rests = program.test_for_resting_at(must);
        let resting = Vec::from_iter(graph.state_ids().filter(|&state| rests(graph.state(state))));
        let gets_out = |&&state: &&_| {
            let leaves = |edge: Edge| edge.target.state().is_none() || graph.leaves(edge, must);
            graph.edge_numbers(state).is_empty() || graph.edges(state).any(leaves)
        };
        let exits = resting.iter().filter(gets_out).map(|&it| (it, None));
        let relief = exploration.predecessors().distances(graph, Resistance::None, exits);
        resting.iter().any(|&state| !relief.has(state))
    };
    program.musts().filter(|must| !program.scenario(must.instance).kind.is_guarantee()).filter(is_starved).count()
}
