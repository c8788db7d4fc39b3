//! Events that cannot affect the outcome, and so are safe to hide.

use checker::engine::{EventId, InstanceId, Program};
use language::{Pattern, StatementKind};

use super::{States, TraceSet};

impl TraceSet {
    /// The shown events that, wherever they occur in the set, change no attribute, end no run, move no instance that
    /// requests or prevents other events, and leave a defect as possible or as forced as it was.
    pub fn inert_events(&self) -> Vec<EventId> {
        let (Ok(program), automaton) = (self.alphabet.program(), &self.automaton) else { return Vec::new() };
        let risk = |node: u32| match &self.states {
            States::Graph(exploration) => {
                automaton.nodes[node as usize].state.map(|state| exploration.defect_distances().risk(state))
            }
            _ => None,
        };
        let (mut shown, mut matters) = (program.no_events(), program.no_events());
        for node in automaton.node_ids() {
            for edge in automaton.edges_of(node).iter().filter(|edge| edge.is_shown) {
                let steers_nothing =
                    |(before, after)| program.moved(before, after).all(|it| !steers_others(program, it, edge.event));
                let is_inert = !matters.contains(edge.event.index())
                    && program.signature(edge.event).effect.is_empty()
                    && risk(node) == risk(edge.target)
                    && self.state(node).zip(self.state(edge.target)).is_some_and(steers_nothing);
                shown.insert(edge.event.index());
                matters.set(edge.event.index(), !is_inert);
            }
        }
        shown.difference(&matters).map(|event| EventId(event as u32)).collect()
    }
}

fn steers_others(program: &Program, instance: InstanceId, event: EventId) -> bool {
    let scenario = program.scenario(instance);
    let prevents =
        |pattern: &Pattern| pattern.signatures.iter().any(|&it| scenario.kind.is_on(program.spec.signatures[it].side));
    let asks_for_more = |pattern: &Pattern| pattern.signatures != [program.signature_of(event)];
    scenario.statements.iter().any(|statement| match &statement.kind {
        StatementKind::Sync(sync) => {
            sync.block.iter().any(prevents) || sync.cases.iter().flat_map(|it| &it.request).any(asks_for_more)
        }
        StatementKind::Within(within) => within.strict || within.block.iter().any(prevents),
        _ => false,
    })
}
