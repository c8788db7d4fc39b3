//! A spec with no run has no defect either, and that proves nothing.

use language::text::listed;
use language::{Diagnostic, Side};

use super::graph::Graph;
use super::liveness;
use crate::engine::{Kind, Outcome, Program};
use crate::explore::Exploration;

/// Why no run counts: none ends normally after some event, and none goes on for ever and is fair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vacuity {
    NoEvent,
    /// Each run breaks an assumption, or is unfair to one.
    NoRunAsAssumed,
}

impl Vacuity {
    /// Of a complete graph with no defect.
    pub(super) fn of(graph: &Graph) -> Option<Self> {
        if graph.transition_count() == 0 {
            return Some(Self::NoEvent);
        }
        let can_be_broken = !graph.endings.is_empty() || !liveness::assumed_musts(&graph.program).is_empty();
        let has_run = || graph.state_ids().any(|it| graph.ends_normally(it)) || liveness::has_fair_cycle(graph);
        (can_be_broken && !has_run()).then_some(Self::NoRunAsAssumed)
    }

    /// With the place of an assumption that has a part in it.
    pub fn describe(self, exploration: &Exploration) -> Diagnostic {
        let program = exploration.program();
        if self == Self::NoEvent {
            return Diagnostic::unplaced(format!("nothing can happen in this spec{}", first_refusal(program)));
        }
        let broken =
            exploration.groups.iter().filter(|it| it.key.kind == Kind::Assumption).filter_map(|it| it.key.scenario);
        let (mut scenarios, musts) = (Vec::from_iter(broken), liveness::assumed_musts(program));
        let how = match (scenarios.is_empty(), musts.is_empty()) {
            (_, true) => "every run ends by breaking an assumption",
            (true, _) => "every run leaves an assumption's `must` unmet for ever",
            _ => "every run breaks an assumption, or leaves its `must` unmet for ever",
        };
        scenarios.extend(musts.iter().map(|must| program.instances[must.instance].scenario));
        scenarios.sort_unstable();
        scenarios.dedup();
        let names = listed(program.scenario_names(&scenarios), "or");
        let span = scenarios.first().map(|&it| program.spec.scenarios[it].span);
        Diagnostic { span, ..Diagnostic::unplaced(format!("{how} ({names})")) }
    }
}

fn first_refusal(program: &Program) -> String {
    let event = program.events().find(|&it| program.side(it) == Side::Environment).or(program.events().next());
    match (program.start().outcome, event) {
        (Outcome::State(start), Some(event)) => {
            let why = program.why_not(&program.situation(&start), event);
            format!("; at the start, {} is not enabled: {why}", program.event_name(event))
        }
        _ => String::new(),
    }
}
