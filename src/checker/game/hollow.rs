//! Wins at the environment's expense: finding them in a strategy, and looking for a strategy without them.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use language::Side;

use super::arena::{Arena, Colour, Node, Rules, edges_by, is_guarantee};
use super::controller::Product;
use super::solver::{Scope, Solver};
use super::stack::Stack;
use super::strategy::Strategy;
use super::{Solution, must_name};
use crate::budget;
use crate::components::Tarjan;
use crate::engine::{InstanceId, Kind, Place, Program};
use crate::explore::{Distances, Exploration, Graph, Resistance, StateId, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hollow {
    /// Some run comes to where the environment has no way left but to break an assumption, such as this one.
    Breaks(InstanceId),
    /// Some run comes to where the environment can never keep this promise.
    Starves(Place),
}

impl Hollow {
    pub fn describe(self, program: &Program) -> String {
        match self {
            Self::Breaks(instance) => format!(
                "The controller wins some runs by leaving the environment no way but to break {}. None was found \
                 that does without.",
                program.instances[instance].name
            ),
            Self::Starves(promise) => format!(
                "The controller wins some runs only because the environment cannot keep its promise in {}. None was \
                 found that does without.",
                must_name(program, promise)
            ),
        }
    }
}

/// False if there is neither a promise to starve nor an assumption that some run breaks.
pub fn can_be_hollow(exploration: &Exploration) -> bool {
    let program = exploration.program();
    program.musts().any(|must| !is_guarantee(program, must))
        || exploration.groups.iter().any(|group| group.key.kind == Kind::Assumption)
}

/// A strategy with fewer hollow wins than `plain`, if one is found, and the hollow wins that remain.
///
/// For each hollow win it solves a stricter game that rules that one out, and keeps the result if the system still wins.
pub(super) fn improve(
    exploration: &Exploration,
    solution: &Solution,
    plain: &mut Strategy,
) -> (Option<Strategy>, Vec<Hollow>) {
    let graph = &exploration.graph;
    let cornered = cornered_states(exploration);
    let mut found = hollow_wins(graph, cornered.as_ref(), plain);
    let (mut rules, mut best, mut tried) = (Rules::default(), None, BTreeSet::new());
    while let Some(&hollow) = found.iter().find(|&&hollow| tried.insert(hollow)) {
        let mut candidates = vec![rules.clone()];
        match hollow {
            Hollow::Breaks(_) => {
                let is_cornered = |&state: &StateId| cornered.as_ref().is_some_and(|it| it.has(state));
                candidates[0].barred = graph.state_ids().filter(is_cornered).map(|state| state as usize).collect();
            }
            Hollow::Starves(promise) => {
                candidates[0].chances.push((promise, chances(solution, promise)));
                // A promise that cannot be kept makes no win hollow, if the system can do without it.
                candidates.push(Rules { released: [&rules.released[..], &[promise]].concat(), ..rules.clone() });
            }
        }
        let mut solved = candidates.into_iter().map(|stricter| (Solution::of(graph, &stricter), stricter));
        if let Some((solution, stricter)) = solved.find(|(solution, _)| solution.wins(0)) {
            let mut strategy = Strategy::new(&solution, Side::System);
            found = hollow_wins(graph, cornered.as_ref(), &mut strategy);
            (rules, best) = (stricter, Some(strategy));
        }
    }
    (best, found.into_iter().collect())
}

/// The states from which every run ends by breaking an assumption, if any run does.
fn cornered_states(exploration: &Exploration) -> Option<Distances> {
    let graph = &exploration.graph;
    let breaks = graph.exits().filter(|(_, _, ending)| ending.kind == Kind::Assumption);
    let mut breaks = breaks.map(|(state, event, _)| (state, event)).peekable();
    breaks.peek()?;
    Some(exploration.predecessors().distances(graph, Resistance::Everybody, breaks))
}

/// The nodes from which the environment can keep a promise, whichever winning moves the system makes.
fn chances(solution: &Solution, promise: Place) -> FixedBitSet {
    let arena: &Arena = &solution.arena;
    let number = arena.musts.iter().take_while(|&&must| must != promise).count() as u32;
    let nodes: Vec<Node> = solution.winning.ones().map(|node| node as Node).collect();
    let mut solver = Solver::new(solution.arena.clone());
    let mut chances = solution.winning.clone();
    for node in solver.out_of_reach(Side::Environment, Colour::Served(number), &nodes, &Scope::default()) {
        chances.remove(node as usize);
    }
    chances
}

fn hollow_wins(graph: &Graph, cornered: Option<&Distances>, strategy: &mut Strategy) -> BTreeSet<Hollow> {
    let promises: Vec<Place> =
        strategy.arena.musts.iter().copied().filter(|&must| !is_guarantee(&graph.program, must)).collect();
    if promises.is_empty() && cornered.is_none() {
        return BTreeSet::new();
    }
    let Some(product) = Product::of(graph, strategy) else { return BTreeSet::new() };
    let mut found = starved(graph, &product, &promises);
    if let Some(cornered) = cornered {
        let picks = product.moves.iter().flatten().filter(|(edge, _)| graph.is_by_system(*edge));
        let mut entries = picks.filter_map(|(edge, _)| edge.target.state()).chain([0]);
        let entry = entries.find(|&state| cornered.has(state));
        found.extend(entry.and_then(|state| first_broken(graph, state)).map(Hollow::Breaks));
    }
    found
}

/// Every run from the state ends by breaking an assumption.
fn first_broken(graph: &Graph, mut state: StateId) -> Option<InstanceId> {
    loop {
        match graph.edges(state).next()?.target {
            Target::State(next) => state = next,
            Target::Ending(ending) => return graph.ending(ending).culprits.first()?.instance,
            Target::Unexplored => return None,
        }
    }
}

/// The promises that are owed and never kept in some part of the product that no run leaves.
fn starved(graph: &Graph, product: &Product, promises: &[Place]) -> BTreeSet<Hollow> {
    let mut first_links = vec![0];
    let mut targets = Vec::new();
    for moves in &product.moves {
        targets.extend(moves.iter().filter_map(|&(_, next)| next));
        first_links.push(targets.len() as u32);
    }
    let links = |node: Node| first_links[node as usize]..first_links[node as usize + 1];
    let nodes: Vec<Node> = (0..product.moves.len() as Node).collect();
    let (mut stack, mut component, mut found) = (Stack::default(), Vec::new(), BTreeSet::new());
    stack.add(&mut Tarjan::new(nodes.len()), &nodes, links, |link| Some(targets[link as usize]));
    while stack.pop(&mut component) {
        budget::checkpoint();
        let moves = || component.iter().flat_map(|&node| &product.moves[node as usize]);
        if moves().any(|(_, next)| next.is_some_and(|next| component.binary_search(&next).is_err())) {
            continue;
        }
        let is_owed = |state: StateId, promise: Place| {
            let (words, enabled) = (graph.state(state), edges_by(graph, state, Side::Environment));
            graph.program.rests_at(words, promise)
                && graph.program.could_leave(words, promise, enabled.map(|edge| edge.event))
        };
        let is_starved = |&&promise: &&Place| {
            !moves().any(|&(edge, _)| graph.leaves(edge, promise))
                && moves().any(|(edge, next)| next.is_some() && is_owed(edge.source, promise))
        };
        found.extend(promises.iter().filter(is_starved).map(|&promise| Hollow::Starves(promise)));
    }
    found
}
