//! Changes that remove a defect, and that no engineer would make.

use std::collections::BTreeSet;

use checker::engine::{EventId, InstanceId, Kind, Situation};
use checker::explore::{Exploration, Graph, Resistance};
use language::{Definition, Expr, ExprKind, Purpose, Scenario, ScenarioKind, Side, Span, Spec, Type};

use super::RepairKind;
use super::deadness::Values;
use super::proposal::Proposal;
use crate::coverage::warnings::names_no_event;
use crate::defect::Defect;
use crate::lexicon::{Quantities, Unread};
use crate::repairs::mutation::Size;
use crate::subject::Subject;
use crate::trial::Comparison;

const LEAST_BEHAVIOUR: f64 = 0.05;
const LEAST_CHOICES: f64 = 0.6;
/// The states in which a requirement is compared with the assumptions.
const MOST_COMPARED: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nonsense {
    VacuousRequirement,
    FrozenExpression,
    NeutralisedEffect,
    AbandonedEvent,
    NewMoves,
    ForbidsTheViolation,
    RestatesTheRequirement,
    StarvedPromise,
    NextToNoBehaviour,
}

/// What can be seen in the text alone.
pub(super) fn mixes_quantities(proposal: &Proposal, [old, changed]: [&Spec; 2]) -> bool {
    let start = proposal.change.span().start;
    let written = Span { end: start + proposal.change.new_text().len(), ..proposal.change.span() };
    matches!(proposal.kind, RepairKind::Edit | RepairKind::Weakening)
        && Quantities::of(changed, Some(written)).mixes_unrelated(|| Quantities::of(old, Some(proposal.change.span())))
        // Of an attribute that nothing read, it is not known what it measures.
        && (proposal.size < Size::Invention || Unread::of(changed).counts()[0] >= Unread::of(old).counts()[0])
}

pub(super) fn find(
    defect: &Defect,
    proposal: &Proposal,
    changed: &Exploration,
    comparison: &Comparison,
    values: [&Values; 2],
) -> Option<Nonsense> {
    let (old, spec) = (defect.graph(), &defect.program().spec);
    let is_large = proposal.size > Size::Phrase;
    let assumes = proposal.is_about_the_environment(spec);
    let is_error = defect.keys.iter().all(|key| key.kind == Kind::Error);
    let is_idle = |(id, scenario): (usize, &Scenario)| {
        let is_judge = matches!(scenario.kind, ScenarioKind::Requirement | ScenarioKind::Monitor)
            && spec.is_editable(scenario.span);
        // One that fails whenever it starts is meant never to.
        let has_rested = || old.coverage.left.iter().any(|it| it.0 == id);
        is_judge
            && old.coverage.entered.contains(&(id, 0))
            && !changed.graph.coverage.entered.contains(&(id, 0))
            && (has_rested() || proposal.subject == Subject::Scenario(id))
    };
    // A defect can open up a vast region, so its true repair may keep few states. But it leaves most choices in those.
    let is_tiny = comparison.kept < LEAST_BEHAVIOUR
        && comparison.choices_kept < LEAST_CHOICES
        && (changed.graph.transition_count() as f64) < LEAST_BEHAVIOUR * old.transition_count() as f64;
    let says_nothing = |scenario| {
        stray_patterns(&changed.graph, scenario) > stray_patterns(old, scenario)
            || repeats_the_assumptions(&changed.graph, scenario)
    };
    let weakened = proposal.subject.scenario().filter(|_| proposal.kind == RepairKind::Weakening);
    Some(match () {
        _ if spec.scenarios.iter().enumerate().any(is_idle) || weakened.is_some_and(says_nothing) => {
            Nonsense::VacuousRequirement
        }
        _ if freezes_a_definition(proposal, [spec, &changed.program().spec])
            || foregone_conditions(&changed.program().spec) > foregone_conditions(spec) =>
        {
            Nonsense::FrozenExpression
        }
        _ if matches!(proposal.subject, Subject::Effect(_)) && values[0].has_frozen_in(values[1]) => {
            Nonsense::NeutralisedEffect
        }
        _ if !comparison.revives && abandons_an_event(defect, changed) => Nonsense::AbandonedEvent,
        _ if assumes
            && comparison.has_new_environment_moves
            && (is_large || matches!(proposal.subject, Subject::Effect(_)))
            && !comparison.revives =>
        {
            Nonsense::NewMoves
        }
        _ if assumes
            && is_large
            && !is_error
            && (comparison.only_forbids_violations
                || proposal.assumes_no_conflict && comparison.forbids_a_violation) =>
        {
            Nonsense::ForbidsTheViolation
        }
        _ if proposal.kind == RepairKind::NewAssumption && restates(defect, changed) => {
            Nonsense::RestatesTheRequirement
        }
        _ if is_tiny && proposal.size > Size::Word => Nonsense::NextToNoBehaviour,
        _ if (is_large || !defect.hopeless.has(0))
            && starved_promises(changed) > starved_promises(&defect.exploration) =>
        {
            Nonsense::StarvedPromise
        }
        _ => return None,
    })
}

/// Whether a definition that spoke of the state no longer does.
fn freezes_a_definition(proposal: &Proposal, specs: [&Spec; 2]) -> bool {
    let Subject::Definition(id) = proposal.subject else { return false };
    let reads_state = |it: &Definition| it.formula.body.contains(&|kind| matches!(kind, ExprKind::Attribute(..)));
    specs.map(|spec| spec.definitions.get(id).is_some_and(reads_state)) == [true, false]
}

/// The comparisons whose outcome the constants decide, such as `LOW >= LOW`.
fn foregone_conditions(spec: &Spec) -> usize {
    let varies = |kind: &ExprKind| matches!(kind, ExprKind::Attribute(..) | ExprKind::Local(_) | ExprKind::Variable(_));
    let parts = spec.behaviour_expressions().flat_map(Expr::parts);
    parts.filter(|it| it.of == Type::Bool && matches!(it.kind, ExprKind::Binary(..)) && !it.contains(&varies)).count()
}

fn stray_patterns(graph: &Graph, scenario: usize) -> usize {
    let patterns = graph.program.spec.scenarios.get(scenario).map(Scenario::patterns).unwrap_or_default();
    patterns.iter().filter(|it| names_no_event(graph, scenario, it.pattern)).count()
}

/// Whether it blocks nothing, and owes only what an assumption promises at the same time.
fn repeats_the_assumptions(graph: &Graph, scenario: usize) -> bool {
    let program = &graph.program;
    let owed = |situation: &Situation, instance: InstanceId| -> Vec<EventId> {
        let musts: Vec<_> = program.rests(&situation.state, instance).filter(|(_, sync)| sync.must).collect();
        let awaited = situation.offers[instance].iter().filter(|it| it.stance.awaits());
        awaited.filter(|it| musts.iter().any(|(place, _)| place.statement == it.statement)).map(|it| it.event).collect()
    };
    let instances = || 0..program.instances.len();
    let mut has_owed = false;
    let is_covered = |state| {
        let situation = program.situation(graph.state(state));
        let assumptions = instances().filter(|&it| program.scenario(it).kind == ScenarioKind::Assumption);
        let promised: BTreeSet<EventId> = assumptions.flat_map(|it| owed(&situation, it)).collect();
        instances().filter(|&it| program.instances[it].scenario == scenario).all(|it| {
            let owed = owed(&situation, it);
            has_owed |= !owed.is_empty();
            situation.offers[it].iter().all(|offer| !offer.stance.blocks())
                && (owed.is_empty() || owed.iter().any(|event| promised.contains(event)))
        })
    };
    graph.state_ids().step_by(graph.state_count() / MOST_COMPARED + 1).all(is_covered) && has_owed
}

/// Whether the violating event now never comes, although another scenario waits for it. What fails then is no hidden
/// defect, but the change's own.
pub(super) fn withholds_the_event(defect: &Defect, changed: &Exploration) -> bool {
    let program = defect.program();
    defect.keys.iter().any(|key| {
        let Some(event) = key.event.filter(|it| !changed.graph.coverage.occurred.contains(it)) else { return false };
        let others = program.spec.scenarios.iter().enumerate();
        let usages =
            others.filter(|&(id, _)| program.is_on(id) && Some(id) != key.scenario).flat_map(|(_, it)| it.patterns());
        let mut waits = usages.filter(|it| it.purpose == Purpose::Wait && it.pattern.name.is_some());
        waits.any(|it| it.pattern.signatures.contains(&program.signature_of(event)))
    })
}

/// Whether the system did something that no scenario asks for any longer.
fn abandons_an_event(defect: &Defect, changed: &Exploration) -> bool {
    let (old, new) = (defect.program(), changed.program());
    let usages = new.spec.scenarios.iter().flat_map(|it| it.patterns()).filter(|it| it.purpose == Purpose::Request);
    let requested: BTreeSet<usize> = usages.flat_map(|it| it.pattern.signatures.iter().copied()).collect();
    let mut done = defect.graph().coverage.occurred.iter().filter(|&&it| old.side(it) == Side::System);
    done.any(|&event| !old.signature(event).spontaneous && !requested.contains(&old.signature_of(event)))
}

/// Whether the new scenario speaks of the very events that a violated one does.
fn restates(defect: &Defect, changed: &Exploration) -> bool {
    let events = |it: &Scenario| -> BTreeSet<usize> {
        it.patterns().iter().flat_map(|it| it.pattern.signatures.clone()).collect()
    };
    let (old, new) = (&defect.program().spec, &changed.program().spec);
    let Some(added) = new.scenarios.get(old.own_scenarios().len()).map(events) else { return false };
    let mut violated = defect.keys.iter().filter_map(|key| Some(&old.scenarios[key.scenario?]));
    violated.any(|it| it.kind != ScenarioKind::Rule && added.len() > 1 && events(it) == added)
}

/// The assumptions' `must`s at which a run can go on for ever with no way of leaving them. Such runs count as unfair,
/// so any defect in them goes unreported.
fn starved_promises(exploration: &Exploration) -> usize {
    let (graph, program) = (&exploration.graph, exploration.program());
    let is_starved = |&must: &_| {
        let resting = || graph.state_ids().filter(move |&state| program.rests_at(graph.state(state), must));
        let gets_out = |&state: &_| {
            let leaves = |edge: checker::explore::Edge| {
                edge.target.state().is_none_or(|it| !program.rests_at(graph.state(it), must))
                    || graph.leaves(edge, must)
            };
            graph.edge_numbers(state).is_empty() || graph.edges(state).any(leaves)
        };
        let relief = exploration.predecessors().distances(
            graph,
            Resistance::None,
            resting().filter(gets_out).map(|it| (it, None)),
        );
        resting().any(|state| !relief.has(state))
    };
    program.musts().filter(|must| !program.scenario(must.instance).kind.is_guarantee()).filter(is_starved).count()
}
