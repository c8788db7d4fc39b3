//! Judges a changed spec against the one that has the defect. Both have the same events, so their numbers agree.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use checker::engine::{EventId, Program};
use checker::explore::{Edge, Exploration, Graph, GroupKey, Limits, Resistance, StateId};
use fixedbitset::FixedBitSet;
use language::Timing;
use language::Type;
use rustc_hash::FxHashSet;

use crate::defect::{Defect, Passability};

/// A changed spec may have this many states, or four times those of the original if that is more.
const ROOM: usize = 30_000;
/// For each state of the larger of two graphs that are compared.
const MOST_PAIRS: usize = 8;
/// How much a transition counts as behaviour to keep, if no run through it passes.
const FAILING_EDGE_WEIGHT: f64 = 0.15;

/// The spec with the defect, as what changed specs are compared with.
pub(crate) struct Baseline<'a> {
    defect: &'a Defect,
    groups: FxHashSet<GroupKey>,
    before: Activity,
    /// Whether going on for ever is itself the defect, and not only the way in which some runs go on.
    may_stop: bool,
}

pub(crate) struct Verdict {
    /// The defect's own groups that are still there.
    pub remaining: usize,
    pub added: BTreeSet<GroupKey>,
    /// What no longer happens, if the change does harm in that way.
    pub loss: Option<String>,
}

/// How a changed spec differs from the original after the same events.
pub(crate) struct Comparison {
    /// The share of the original's transitions that it takes. New choices where runs could pass before count against it.
    pub kept: f64,
    /// Whether it lacks some transitions, and no run through those could pass.
    pub loses_only_failures: bool,
    /// Whether it takes events of a signature that never occurred.
    pub revives: bool,
    /// Whether it takes some steps away from the environment, and each was a violation.
    pub only_forbids_violations: bool,
}

/// What shows that a spec still does something.
struct Activity {
    /// The events that some step takes without ending the run.
    events: BTreeSet<EventId>,
    /// Whether some run ends normally, with no `must` of an assumption left open.
    finishes: bool,
    /// Whether some run ends normally with one open: the environment is stuck.
    stalls: bool,
    goes_on: bool,
}

impl Activity {
    fn of(exploration: &Exploration) -> Self {
        let (graph, program) = (&exploration.graph, exploration.program());
        let mut events = program.no_events();
        for state in graph.state_ids() {
            events
                .extend(graph.edges(state).filter(|edge| edge.target.state().is_some()).map(|edge| edge.event.index()));
        }
        let musts: Vec<_> = program.musts().collect();
        let is_stuck = |state| musts.iter().any(|&must| program.rests_at(state, must)) && !program.is_finished(state);
        let ends =
            || graph.state_ids().filter(|&state| graph.ends_normally(state)).map(|state| is_stuck(graph.state(state)));
        Self {
            events: events.ones().map(|event| EventId(event as u32)).collect(),
            finishes: ends().any(|is_stuck| !is_stuck),
            stalls: ends().any(|is_stuck| is_stuck),
            goes_on: has_cycle(exploration),
        }
    }
}

pub(crate) fn has_cycle(exploration: &Exploration) -> bool {
    let graph = &exploration.graph;
    let stops = graph.state_ids().filter(|&state| graph.edge_numbers(state).is_empty()).map(|state| (state, None));
    let goals =
        stops.chain(graph.exits().filter(|(_, event, _)| event.is_some()).map(|(state, event, _)| (state, event)));
    graph.state_count() > 0 && !exploration.predecessors().distances(graph, Resistance::Everybody, goals).has(0)
}

impl<'a> Baseline<'a> {
    pub fn new(defect: &'a Defect) -> Self {
        let graph = defect.graph();
        let is_met_on_the_way = |must| {
            let mut edges = graph.state_ids().flat_map(|state| graph.edges(state));
            edges.any(|edge| graph.leaves(edge, must) && edge.target.state().is_some_and(|it| defect.to_exit.has(it)))
        };
        let mut endless = defect.exploration.groups.iter().filter(|it| defect.has(&it.key) && !it.cycle.is_empty());
        let may_stop = endless.any(|group| !group.starved.is_some_and(is_met_on_the_way));
        let groups = defect.exploration.groups.iter().map(|group| group.key).collect();
        Self { defect, groups, before: Activity::of(&defect.exploration), may_stop }
    }

    /// The states that a changed spec may have.
    pub fn room(&self) -> usize {
        ROOM.max(4 * self.defect.graph().state_count())
    }

    pub fn had(&self, key: &GroupKey) -> bool {
        self.groups.contains(key)
    }

    pub fn explore(&self, program: Program) -> Exploration {
        let limits = Limits { states: self.room(), ..Limits::default() };
        Exploration::of(Arc::new(program), &limits)
    }

    /// Nothing, if the search was cut short.
    pub fn judge(&self, changed: &Exploration) -> Option<Verdict> {
        let keys = || changed.groups.iter().map(|group| group.key);
        changed.graph.cut.is_none().then(|| Verdict {
            remaining: keys().filter(|key| self.defect.has(key)).count(),
            added: keys().filter(|key| !self.groups.contains(key)).collect(),
            loss: self.loss(changed, &[]),
        })
    }

    /// What no longer happens. `replaced` are the signatures whose requests the change has rewritten.
    pub fn loss(&self, changed: &Exploration, replaced: &[usize]) -> Option<String> {
        let (program, before, now) = (self.defect.program(), &self.before, Activity::of(changed));
        // A request for the wrong event is put right by one for another, as long as as many events still occur.
        let is_replaced =
            |event| replaced.contains(&program.signature_of(event)) && now.events.len() >= before.events.len();
        let passed_before = self.defect.passability(0) != Passability::Fails;
        if let Some(&lost) =
            before.events.difference(&now.events).find(|&&event| !is_replaced(event) && self.matters(event, &now))
        {
            Some(format!("{} can no longer occur", program.event_name(lost)))
        } else if let Some(idle) =
            (0..program.roster.len()).find(|&it| changed.program().roster[it].is_empty() && program.is_on(it))
        {
            Some(format!("{} has no instances any more", program.spec.scenarios[idle].name))
        } else if before.goes_on && !now.goes_on && !self.may_stop {
            Some("no run goes on for ever any more".to_owned())
        } else if (before.finishes || now.events.is_empty()) && passed_before && !now.finishes && !now.goes_on {
            Some("no run comes to a proper end any more".to_owned())
        } else if now.stalls && !before.stalls {
            Some("runs now stop with the environment stuck at a `must`".to_owned())
        } else {
            None
        }
    }

    /// If others of its name still occur, an event may go that only failing runs take. So may one that gives an object
    /// data: a guard that is too weak lets data through that never should be.
    fn matters(&self, event: EventId, now: &Activity) -> bool {
        let (graph, program, hopeless) = (self.defect.graph(), self.defect.program(), &self.defect.hopeless);
        let has_siblings = now.events.iter().any(|&it| program.signature_of(it) == program.signature_of(event));
        let mut edges = graph.state_ids().flat_map(|state| graph.edges(state)).filter(|edge| edge.event == event);
        let parameters = || program.signature(event).parameters.iter().map(|it| it.domain.value_type());
        let gives_data = parameters().any(|it| matches!(it, Type::Class(_)))
            && parameters().any(|it| matches!(it, Type::Integer | Type::Record(_) | Type::Collection(_)));
        let can_pass = |edge: Edge| edge.target.state().is_some_and(|it| !hopeless.has(it));
        !has_siblings || !gives_data && (hopeless.has(0) || edges.any(can_pass))
    }

    pub fn compare(&self, changed: &Graph) -> Comparison {
        let (old, hopeless, program) = (self.defect.graph(), &self.defect.hopeless, self.defect.program());
        let live: FxHashSet<usize> = old.coverage.occurred.iter().map(|&it| program.signature_of(it)).collect();
        let is_live = |event: EventId| live.contains(&program.signature_of(event));
        let mut matched = FixedBitSet::with_capacity(old.transition_count());
        let (mut added, mut forbidden) = (FxHashSet::default(), [false; 2]);
        for (mine, theirs) in in_step(old, changed).take(MOST_PAIRS * changed.state_count().max(old.state_count())) {
            let is_environments_turn = changed.edges(theirs).all(|edge| !changed.is_by_system(edge))
                || program.spec.timing == Timing::Interleaved;
            for edge in old.edges(mine) {
                if changed.edge_by(theirs, edge.event).is_some() {
                    matched.insert(edge.number as usize);
                } else if is_environments_turn && !old.is_by_system(edge) {
                    forbidden[usize::from(edge.target.state().is_some())] = true;
                }
            }
            let was_environments_turn =
                old.edges(mine).all(|edge| !old.is_by_system(edge)) || program.spec.timing == Timing::Interleaved;
            for edge in changed.edges(theirs).filter(|it| is_live(it.event) && old.edge_by(mine, it.event).is_none()) {
                // To hand over in place of a step that is now blocked is no new choice.
                added.extend(
                    (!hopeless.has(mine) && (was_environments_turn || changed.is_by_system(edge)))
                        .then_some((mine, edge.event)),
                );
            }
        }
        let (mut kept, mut total, mut loses) = (0.0, added.len() as f64, [false; 2]);
        for edge in old.state_ids().flat_map(|state| old.edges(state)) {
            let Some(is_hopeless) = edge.target.state().map(|it| hopeless.has(it)) else { continue };
            let worth = if is_hopeless { FAILING_EDGE_WEIGHT } else { 1.0 };
            total += worth;
            match matched.contains(edge.number as usize) {
                true => kept += worth,
                false => loses[usize::from(is_hopeless)] = true,
            }
        }
        Comparison {
            kept: if total > 0.0 { kept / total } else { 1.0 },
            loses_only_failures: loses == [false, true],
            revives: changed.coverage.occurred.iter().any(|&it| !is_live(it)),
            only_forbids_violations: forbidden == [true, false],
        }
    }
}

/// The pairs of states that the same events lead to in two graphs, breadth first. Where the system does something in
/// the second alone, the first waits for it.
fn in_step<'a>(first: &'a Graph, second: &'a Graph) -> impl Iterator<Item = (StateId, StateId)> + 'a {
    let mut open = VecDeque::from_iter((first.state_count() > 0 && second.state_count() > 0).then_some((0, 0)));
    let mut seen = FxHashSet::from_iter([(0, 0)]);
    std::iter::from_fn(move || {
        let (mine, theirs) = open.pop_front()?;
        let both = first
            .edges(mine)
            .filter_map(|edge| Some((edge.target.state()?, second.edge_by(theirs, edge.event)?.target.state()?)));
        open.extend(both.filter(|&pair| seen.insert(pair)));
        if second.edges(theirs).all(|edge| second.is_by_system(edge) && first.edge_by(mine, edge.event).is_none()) {
            open.extend(second.successors(theirs).map(|next| (mine, next)).filter(|&pair| seen.insert(pair)));
        }
        Some((mine, theirs))
    })
}
