//! Runs from one state into a set of states.

use super::meter::refuse;
use super::sets::{Point, States};
use super::space::{Moves, Space};

pub(super) struct Route {
    /// Each state but the last, with the position in the model of the transition that is taken there.
    pub steps: Vec<(Point, usize)>,
    pub end: Point,
}

/// Ever larger sets around one state, each of whose states is one step from the set before.
///
/// At first the search is breadth first, so that a state's ring is its distance. Those sets can be far larger than
/// the last, so once it has used up its work, it takes the events in turn, each from all that it has by then.
pub(super) struct Rings {
    rings: Vec<States>,
    /// How many of them are breadth first.
    exact: usize,
    frontier: States,
    within: Option<States>,
    work_left: u64,
    turn: usize,
}

impl Rings {
    pub fn new(space: &mut Space, centre: &[u32], within: Option<&States>) -> Self {
        let first = space.sets.only(centre);
        let (rings, within) = (vec![first.clone()], within.cloned());
        Self {
            rings,
            exact: 1,
            frontier: first,
            within,
            work_left: space.program.thresholds.work_for_shortest_runs,
            turn: 0,
        }
    }

    /// Whether no state outside this ring is as near as those in it.
    pub fn is_exact(&self, ring: usize) -> bool {
        ring < self.exact
    }

    /// The first ring that meets the goal, and a state in both. Some run has to lead there.
    pub fn nearest(&mut self, space: &mut Space, moves: &Moves, goal: &States) -> (usize, Point) {
        let mut known = 0;
        while !space.sets.meet(&self.rings[self.rings.len() - 1], goal) {
            known = self.rings.len();
            self.grow(space, moves);
        }
        let ring = known + self.rings[known..].partition_point(|ring| !space.sets.meet(ring, goal));
        let both = space.sets.intersection(&self.rings[ring], goal);
        (ring, space.sets.pick(&both))
    }

    /// To a state in one of the rings.
    pub fn route(&self, space: &mut Space, moves: &Moves, end: Point) -> Route {
        let (mut steps, mut here) = (Vec::new(), end.clone());
        while let Some(inner) = self.rings.partition_point(|it| !space.sets.contains(it, &here)).checked_sub(1) {
            let only = space.sets.only(&here);
            let back = moves.all.iter().find_map(|&(transition, _, backward)| {
                space.sets.relations.applies_to(backward, &here).then_some(())?;
                let sources = space.sets.image(&only, backward, Some(&self.rings[inner]));
                (!sources.is_empty()).then(|| (space.sets.pick(&sources), transition))
            });
            let back = back.expect("each state of a ring is a step from the ring before");
            here.clone_from(&back.0);
            steps.push(back);
        }
        steps.reverse();
        Route { steps, end }
    }

    fn grow(&mut self, space: &mut Space, moves: &Moves) {
        let (sets, within) = (&mut space.sets, self.within.as_ref());
        let (last, began) = (self.rings[self.rings.len() - 1].clone(), sets.table.meter.steps());
        if self.work_left > 0 {
            let next = sets.successors(&self.frontier, &moves.forward, within);
            let (ring, frontier) = (sets.union(&last, &next), sets.difference(&next, &last));
            if !frontier.is_empty() {
                self.rings.push(ring);
                (self.frontier, self.exact) = (frontier, self.rings.len());
                self.work_left = self.work_left.saturating_sub(sets.table.meter.steps() - began);
                return;
            }
        }
        for _ in 0..moves.all.len() {
            self.turn = (self.turn + 1) % moves.all.len();
            let next = sets.image(&last, moves.all[self.turn].1, within);
            let ring = sets.union(&last, &next);
            if ring != last {
                return self.rings.push(ring);
            }
        }
        refuse("this spec: it finds no run to a state that it has reached, which is a bug in playout".to_owned())
    }
}
