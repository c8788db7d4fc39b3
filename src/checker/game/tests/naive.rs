//! The game's rules in the plainest way, and a judge of cycles that knows nothing of the solver.

use std::collections::{BTreeMap, BTreeSet};

use language::{Side, Timing};

use crate::engine::{EventId, Place, Program};
use crate::testing::naive::{Arrow, Duty, Model};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    EnvironmentEvent,
    Free(Place),
    Raised(Duty),
    Met(Duty),
    Won,
    Lost,
}

pub type Marks = BTreeSet<Mark>;

/// The table of docs/controllers.md, for a run that has just these marks again and again.
pub fn system_wins(program: &Program, marks: &Marks) -> bool {
    if marks.contains(&Mark::Won) || marks.contains(&Mark::Lost) {
        return !marks.contains(&Mark::Lost);
    }
    let has_environment = program.events().any(|event| program.side(event) == Side::Environment);
    if program.spec.timing == Timing::SystemFirst && has_environment && !marks.contains(&Mark::EnvironmentEvent) {
        return false;
    }
    marks.iter().any(|mark| matches!(mark, Mark::Raised(duty) if !marks.contains(&Mark::Met(*duty))))
        || guarantees(program).all(|must| marks.contains(&Mark::Free(must)))
}

fn guarantees(program: &Program) -> impl Iterator<Item = Place> {
    program.musts().filter(|must| program.scenario(must.instance).kind.is_guarantee())
}

/// Of a turn in which the system picked `pick`, if it had any event, and the arrow's event occurred.
pub fn marks(model: &Model<'_>, state: usize, pick: Option<EventId>, arrow: &Arrow) -> Marks {
    let program = model.program;
    let is_free = |must: &Place| !program.rests_at(&model.situations[state].state, *must) || arrow.left.contains(must);
    let mut marks: Marks = guarantees(program).filter(is_free).map(Mark::Free).collect();
    marks.extend(model.raised(state).into_iter().filter(|duty| matches!(duty, Duty::Leave(_))).map(Mark::Raised));
    let is_promise =
        |must: &&Place| program.musts().any(|it| it == **must) && guarantees(program).all(|it| it != **must);
    marks.extend(arrow.left.iter().filter(is_promise).map(|&must| Mark::Met(Duty::Leave(must))));
    marks.extend((program.side(arrow.event) == Side::Environment).then_some(Mark::EnvironmentEvent));
    if let Some(pick) = pick.filter(|_| program.spec.fair && program.spec.timing == Timing::Interleaved) {
        marks.insert(Mark::Raised(Duty::Occur(pick)));
        marks.extend((arrow.event == pick).then_some(Mark::Met(Duty::Occur(pick))));
    }
    marks
}

/// The system's events in a state, or `None` alone.
pub fn picks(model: &Model<'_>, state: usize) -> Vec<Option<EventId>> {
    let enabled = model.situations[state].enabled.iter().copied();
    let picks: Vec<_> = enabled.filter(|&event| model.program.side(event) == Side::System).map(Some).collect();
    if picks.is_empty() { vec![None] } else { picks }
}

pub fn replies<'a>(model: &'a Model<'_>, state: usize, pick: Option<EventId>) -> impl Iterator<Item = &'a Arrow> {
    let can_occur = move |it: &&Arrow| Some(it.event) == pick || model.program.side(it.event) == Side::Environment;
    model.arrows[state].iter().filter(can_occur)
}

struct Vertex {
    owner: Side,
    marks: Marks,
    next: Vec<usize>,
}

/// For each state, whether the system wins: McNaughton's algorithm, which tries every mark at every level.
/// Nothing, if there are too many marks for that.
pub fn winning_states(model: &Model<'_>) -> Option<Vec<bool>> {
    let count = model.situations.len();
    let vertex = |owner, marks, next| Vertex { owner, marks, next };
    let mut vertices: Vec<Vertex> = (0..count).map(|_| vertex(Side::System, Marks::new(), Vec::new())).collect();
    vertices.push(vertex(Side::System, [Mark::Won].into(), vec![count]));
    vertices.push(vertex(Side::System, [Mark::Lost].into(), vec![count + 1]));
    for state in 0..count {
        if model.arrows[state].is_empty() {
            vertices[state].next.push(count + usize::from(model.situations[state].dead_end.is_some()));
            continue;
        }
        for pick in picks(model, state) {
            let first = vertices.len();
            for arrow in replies(model, state, pick) {
                let next = arrow.target.clone().unwrap_or_else(|ending| count + usize::from(ending.kind.is_defect()));
                vertices.push(vertex(Side::System, marks(model, state, pick, arrow), vec![next]));
            }
            let answering = vertices.len();
            vertices.push(vertex(Side::Environment, Marks::new(), (first..answering).collect()));
            vertices[state].next.push(answering);
        }
    }
    let all: Marks = vertices.iter().flat_map(|vertex| vertex.marks.iter().copied()).collect();
    let won = (all.len() <= 14)
        .then(|| solve(model.program, &vertices, (0..vertices.len()).collect(), &mut BTreeMap::new()))?;
    Some((0..count).map(|state| won.contains(&state)).collect())
}

type Part = BTreeSet<usize>;

fn solve(program: &Program, vertices: &[Vertex], part: Part, known: &mut BTreeMap<Part, Part>) -> Part {
    if let Some(won) = known.get(&part) {
        return won.clone();
    }
    let marks: Marks = part.iter().flat_map(|&vertex| vertices[vertex].marks.iter().copied()).collect();
    let (side, other) = match system_wins(program, &marks) {
        true => (Side::System, Side::Environment),
        false => (Side::Environment, Side::System),
    };
    let mut won = if side == Side::System { part.clone() } else { Part::new() };
    for mark in marks {
        let marked = part.iter().copied().filter(|&vertex| vertices[vertex].marks.contains(&mark)).collect();
        let rest = &part - &attractor(vertices, &part, side, marked);
        let system = solve(program, vertices, rest.clone(), known);
        let others = if other == Side::System { system } else { &rest - &system };
        if !others.is_empty() {
            let others = attractor(vertices, &part, other, others);
            won = solve(program, vertices, &part - &others, known);
            won.extend(others.into_iter().filter(|_| other == Side::System));
            break;
        }
    }
    known.insert(part, won.clone());
    won
}

fn attractor(vertices: &[Vertex], part: &Part, side: Side, mut set: Part) -> Part {
    loop {
        let before = set.len();
        for &vertex in part {
            let mut next = vertices[vertex].next.iter().filter(|next| part.contains(next));
            let is_in = |next: &usize| set.contains(next);
            if if vertices[vertex].owner == side { next.any(is_in) } else { next.all(is_in) } {
                set.insert(vertex);
            }
        }
        if set.len() == before {
            return set;
        }
    }
}

/// An edge of what can happen under a strategy.
pub type Turn = (usize, Marks, usize);

/// Whether `side` wins every endless run along these edges. Such a run stays in one component, and either has all of
/// its marks again and again, or from some point on does without one.
pub fn wins_every_cycle(program: &Program, side: Side, turns: &[Turn]) -> bool {
    let mut open = vec![(0..turns.len()).collect::<Vec<usize>>()];
    let mut seen = BTreeSet::new();
    while let Some(edges) = open.pop() {
        let graph =
            petgraph::graphmap::DiGraphMap::<usize, ()>::from_edges(edges.iter().map(|&it| (turns[it].0, turns[it].2)));
        for component in petgraph::algo::kosaraju_scc(&graph) {
            let component = BTreeSet::from_iter(component);
            let is_inner = |edge: &usize| component.contains(&turns[*edge].0) && component.contains(&turns[*edge].2);
            let inner: Vec<usize> = edges.iter().copied().filter(is_inner).collect();
            if inner.is_empty() || !seen.insert(inner.clone()) {
                continue;
            }
            let marks: Marks = inner.iter().flat_map(|&edge| turns[edge].1.iter().copied()).collect();
            if system_wins(program, &marks) != (side == Side::System) {
                return false;
            }
            let without = |mark| inner.iter().copied().filter(|&edge| !turns[edge].1.contains(mark)).collect();
            open.extend(marks.iter().map(without));
        }
    }
    true
}
