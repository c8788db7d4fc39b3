//! Who wins from each node: Zielonka's algorithm, one strongly connected component at a time.
//!
//! One side wins the run that takes every edge of a component again and again. The other side can win only by keeping
//! away from certain colours. So for each such colour, the nodes from which the first side can force it are taken out,
//! and the rest is solved as a smaller game. Each level of that recursion has a colour less, so its depth does not
//! depend on the size of the graph.

use std::collections::BTreeSet;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use language::Side;
use rustc_hash::FxHashSet;

use super::arena::{Arena, Colour, Link, Must, Node};
use super::stack::Stack;
use crate::budget;
use crate::components::Tarjan;

/// A smaller game: the nodes that were entered at this depth, and the links between them that have none of the colours.
#[derive(Clone, Default)]
pub(super) struct Scope {
    depth: u32,
    banned: Arc<Vec<Colour>>,
}

impl Scope {
    pub fn without(&self, colour: Colour) -> Self {
        Self { depth: self.depth, banned: Arc::new([&self.banned[..], &[colour]].concat()) }
    }

    /// The same bans, for a solver that is not at work.
    pub fn outermost(&self) -> Self {
        Self { depth: 0, banned: self.banned.clone() }
    }

    #[inline]
    pub fn allows(&self, arena: &Arena, label: usize) -> bool {
        self.banned.iter().all(|&colour| !arena.labels[label].has(colour))
    }
}

/// How the winner wins from a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    /// By getting nearer to where it was aiming. If the node is its own, that is by this link.
    Approach(Link),
    /// By going for some colours in turn, within the nodes that have this position in `Solver::rounds`.
    Round(u32),
}

/// What a run that takes every link of some part again and again comes to.
pub(super) struct Judgement {
    pub winner: Side,
    /// Every run in that part that has all of these again and again has the same winner.
    pub colours: Vec<Colour>,
    /// A guarantee's `must` that no link leaves.
    pub starved: Option<Must>,
}

#[derive(Clone, Copy)]
struct Cell {
    /// The node is in every scope up to this depth.
    depth: u32,
    /// While nodes are being attracted: how many more of its links have to be. Otherwise zero.
    missing: u32,
    winner: Option<Side>,
}

pub(super) struct Solver {
    arena: Arc<Arena>,
    cells: Vec<Cell>,
    ways: Vec<Way>,
    tarjan: Tarjan,
    pub rounds: Vec<Scope>,
}

pub(super) fn opponent(side: Side) -> Side {
    if side == Side::System { Side::Environment } else { Side::System }
}

impl Solver {
    pub fn new(arena: Arc<Arena>) -> Self {
        let count = arena.node_count();
        Self {
            cells: vec![Cell { depth: 0, missing: 0, winner: None }; count],
            ways: vec![Way::Approach(0); count],
            tarjan: Tarjan::new(count),
            rounds: Vec::new(),
            arena,
        }
    }

    /// The nodes from which the system wins.
    pub fn winning_nodes(mut self) -> FixedBitSet {
        let mut open = self.escape_defects((0..self.cells.len() as Node).collect());
        self.solve(&open, &Scope::default());
        open.retain(|&node| self.winner(node) == Some(Side::System));
        let mut winning = FixedBitSet::with_capacity(self.cells.len());
        winning.extend(open.into_iter().map(|node| node as usize));
        winning
    }

    /// Takes out the nodes from which the environment can end the run in a defect.
    pub fn escape_defects(&mut self, nodes: Vec<Node>) -> Vec<Node> {
        let (scope, lost) = (self.enter(&nodes, &Scope::default()), self.arena.lost);
        let rest = self.attract(Side::Environment, &nodes, &scope, |solver, link| solver.arena.target(link) == lost);
        self.leave(&nodes, &scope);
        rest
    }

    pub fn winner(&self, node: Node) -> Option<Side> {
        self.cells[node as usize].winner
    }

    pub fn way(&self, node: Node) -> Way {
        self.ways[node as usize]
    }

    /// Gives each node a winner and a way. Each must have an allowed link to another of them.
    pub fn solve(&mut self, nodes: &[Node], outer: &Scope) {
        let scope = self.enter(nodes, outer);
        self.reopen(nodes);
        let (mut stack, mut component) = (Stack::default(), Vec::new());
        self.split(nodes, &scope, &mut stack);
        while stack.pop(&mut component) {
            budget::checkpoint();
            if let [node] = component[..]
                && self.decide_by_successors(node, &scope)
            {
                continue;
            }
            let open = self.extend_wins(Side::Environment, &component, &scope);
            let open = self.extend_wins(Side::System, &open, &scope);
            if !open.is_empty() {
                let undecided = self.decide_some(open, &scope);
                self.split(&undecided, &scope, &mut stack);
            }
        }
        self.leave(nodes, &scope);
    }

    /// The nodes from which `side` cannot force the colour without leaving `nodes`. The others get a way.
    pub fn out_of_reach(&mut self, side: Side, colour: Colour, nodes: &[Node], outer: &Scope) -> Vec<Node> {
        let scope = self.enter(nodes, outer);
        let rest = self.attract(side, nodes, &scope, |solver, link| solver.arena.label(link).has(colour));
        self.leave(nodes, &scope);
        self.reopen(nodes);
        rest
    }

    pub fn judge(&mut self, nodes: &[Node], outer: &Scope) -> Judgement {
        let labels = self.labels_among(nodes, outer);
        let labels = || labels.iter().map(|&number| &self.arena.labels[number]);
        let stuck: BTreeSet<Must> = labels().flat_map(|label| label.stuck.iter().copied()).collect();
        let owed: BTreeSet<Must> = labels().flat_map(|label| label.owed.iter().copied()).collect();
        let served: BTreeSet<Must> = labels().flat_map(|label| label.served.iter().copied()).collect();
        let starved = stuck.iter().copied().find(|must| labels().all(|label| label.stuck.contains(must)));
        if self.arena.must_hand_over && !labels().any(|label| label.by_environment) {
            return Judgement { winner: Side::Environment, colours: Vec::new(), starved: None };
        }
        let mut colours: Vec<Colour> = match (owed.difference(&served).next(), starved) {
            (None, Some(_)) => {
                let colours = owed.into_iter().map(Colour::Served).collect();
                return Judgement { winner: Side::Environment, colours, starved };
            }
            (Some(&unkept), _) if !stuck.is_empty() => vec![Colour::Owed(unkept)],
            _ => stuck.into_iter().map(Colour::Free).collect(),
        };
        colours.extend(self.arena.must_hand_over.then_some(Colour::EnvironmentEvent));
        colours.sort_unstable();
        Judgement { winner: Side::System, colours, starved }
    }

    /// Decides at least one of some nodes that neither side gains by leaving, and returns those that are still open.
    fn decide_some(&mut self, mut open: Vec<Node>, scope: &Scope) -> Vec<Node> {
        let Judgement { winner, colours, .. } = self.judge(&open, scope);
        let count = open.len();
        for colour in colours {
            let rest = self.out_of_reach(winner, colour, &open, scope);
            let narrower = scope.without(colour);
            // The system gains by keeping a promise from being served only where that promise is owed.
            if let Colour::Served(promise) = colour
                && !self.labels_among(&rest, &narrower).iter().any(|&it| self.arena.labels[it].owed.contains(&promise))
            {
                continue;
            }
            self.solve(&rest, &narrower);
            let before = open.len();
            open.retain(|&node| self.winner(node) != Some(opponent(winner)));
            self.reopen(&open);
            if open.len() < before {
                open = self.extend_wins(opponent(winner), &open, scope);
            }
        }
        if open.len() == count {
            for node in open.drain(..) {
                self.decide(node, winner, Way::Round(self.rounds.len() as u32));
            }
            self.rounds.push(scope.outermost());
        }
        open
    }

    /// Most components are one node without a loop, which need no more than this.
    fn decide_by_successors(&mut self, node: Node, scope: &Scope) -> bool {
        let (arena, owner) = (&self.arena, self.arena.owner(node));
        let mut links = arena.links(node).filter(|&link| self.has_link(link, scope));
        match links.clone().find(|&link| self.winner(arena.target(link)) == Some(owner)) {
            Some(link) => self.decide(node, owner, Way::Approach(link)),
            None if links.any(|link| arena.target(link) == node) => return false,
            None => self.decide(node, opponent(owner), Way::Approach(0)),
        }
        true
    }

    /// Gives `side` the nodes from which it can force the run to one that it has won, and returns the others.
    fn extend_wins(&mut self, side: Side, open: &[Node], scope: &Scope) -> Vec<Node> {
        self.attract(side, open, scope, |solver, link| solver.winner(solver.arena.target(link)) == Some(side))
    }

    /// Gives `side` the nodes from which it can force a wanted link, nearest first, and returns the others.
    fn attract(&mut self, side: Side, open: &[Node], scope: &Scope, wanted: impl Fn(&Self, Link) -> bool) -> Vec<Node> {
        let arena = self.arena.clone();
        let mut attracted = Vec::new();
        let mut counted = |solver: &mut Self, node: Node| {
            budget::checkpoint();
            let mut links = arena.links(node).filter(|&link| solver.has_link(link, scope));
            let (missing, link) = if arena.owner(node) == side {
                links.find(|&link| wanted(solver, link)).map_or((1, 0), |link| (0, link))
            } else {
                (links.filter(|&link| !wanted(solver, link)).count() as u32, 0)
            };
            solver.cells[node as usize].missing = missing;
            attracted.extend((missing == 0).then_some((node, link)));
        };
        open.iter().for_each(|&node| counted(self, node));
        let mut done = 0;
        while let Some(&(node, _)) = attracted.get(done) {
            budget::checkpoint();
            done += 1;
            for incoming in arena.incoming(node) {
                let source = incoming.source as usize;
                // A wanted link has been counted already.
                if self.cells[source].missing > 0
                    && scope.allows(&arena, incoming.label as usize)
                    && !wanted(self, incoming.link)
                {
                    self.cells[source].missing -= 1;
                    attracted.extend((self.cells[source].missing == 0).then_some((incoming.source, incoming.link)));
                }
            }
        }
        for (node, link) in attracted {
            self.decide(node, side, Way::Approach(link));
        }
        open.iter().copied().filter(|&node| std::mem::take(&mut self.cells[node as usize].missing) > 0).collect()
    }

    fn labels_among(&mut self, nodes: &[Node], outer: &Scope) -> FxHashSet<usize> {
        let scope = self.enter(nodes, outer);
        let mut labels = FxHashSet::default();
        for &node in nodes {
            budget::checkpoint();
            let links = self.arena.links(node).filter(|&link| self.has_link(link, &scope));
            links.for_each(|link| _ = labels.insert(self.arena.label_number(link)));
        }
        self.leave(nodes, &scope);
        labels
    }

    fn split(&mut self, nodes: &[Node], scope: &Scope, stack: &mut Stack) {
        let arena = &self.arena;
        let target = |link| scope.allows(arena, arena.label_number(link)).then(|| arena.target(link));
        stack.add(&mut self.tarjan, nodes, |node| arena.links(node), target);
    }

    #[inline]
    fn has_link(&self, link: Link, scope: &Scope) -> bool {
        self.cells[self.arena.target(link) as usize].depth >= scope.depth
            && scope.allows(&self.arena, self.arena.label_number(link))
    }

    fn decide(&mut self, node: Node, winner: Side, way: Way) {
        self.cells[node as usize].winner = Some(winner);
        self.ways[node as usize] = way;
    }

    fn reopen(&mut self, nodes: &[Node]) {
        nodes.iter().for_each(|&node| self.cells[node as usize].winner = None);
    }

    fn enter(&mut self, nodes: &[Node], outer: &Scope) -> Scope {
        nodes.iter().for_each(|&node| self.cells[node as usize].depth = outer.depth + 1);
        Scope { depth: outer.depth + 1, banned: outer.banned.clone() }
    }

    fn leave(&mut self, nodes: &[Node], scope: &Scope) {
        nodes.iter().for_each(|&node| self.cells[node as usize].depth = scope.depth - 1);
    }
}
