//! Endless runs that are defects: fair cycles that starve a `must`, and supersteps that need never end.
//!
//! The fair cycles in a set lie in its hull: what is left once every state is dropped that has no successor or no
//! predecessor there, or that raises an obligation which no run from it meets there (Emerson and Lei).

use language::Side;

use super::logic::{ALWAYS, Condition, NEVER};
use super::relations::Relation;
use super::routes::{Rings, Route};
use super::sets::{Point, States};
use super::space::{Moves, Space};
use crate::engine::{EventId, Place};

/// What a fair run does again and again, if it is again and again in a state that raises it.
struct Obligation {
    /// Any of these raises it.
    raised: Vec<Condition>,
    /// Positions in the moves, each with where taking it meets the obligation.
    met: Vec<(usize, Condition)>,
}

/// Whether a guarantee can rest at one `must` for ever, or the system can go on alone for ever.
pub(super) struct CycleQuery {
    moves: Moves,
    obligations: Vec<Obligation>,
    suspects: States,
}

impl CycleQuery {
    /// With no `must`, it is of divergence, in which fairness plays no part.
    pub fn new(space: &mut Space, must: Option<Place>) -> Self {
        let (program, reachable) = (space.program.clone(), space.reachable.clone());
        let transitions = space.model.transitions.iter().zip(&space.relations).enumerate();
        let Some(must) = must else {
            let own = transitions.filter(|(_, (it, _))| program.side(it.event) == Side::System);
            let relations: Vec<_> = own.map(|(at, (_, &relation))| (at, relation)).collect();
            return Self { moves: space.moves(relations), obligations: Vec::new(), suspects: reachable };
        };
        let starved = space.model.musts.get(&must);
        let staying =
            transitions.map(|(at, (it, &relation))| match starved.and_then(|must| must.leaves.get(&it.event)) {
                Some(&leaves) => {
                    (at, space.sets.relations.of(&space.logic, space.logic.unless(it.step, leaves), &it.written))
                }
                None => (at, relation),
            });
        let staying: Vec<(usize, Relation)> = staying.collect();
        let suspects = space.satisfying(&reachable, starved.map_or(NEVER, |must| must.rests));
        Self { moves: space.moves(staying), obligations: obligations(space), suspects }
    }

    /// That there is any fair run that goes on for ever.
    pub fn of_any_cycle(space: &mut Space) -> Self {
        let moves = space.moves(space.relations.clone().into_iter().enumerate());
        Self { moves, obligations: obligations(space), suspects: space.reachable.clone() }
    }

    /// Empty only if there is no such cycle.
    pub fn hull(&self, space: &mut Space) -> States {
        self.hull_of(space, self.suspects.clone())
    }

    /// The states among the `suspects` that a fair cycle through this one can tour, if there is any. If there is none,
    /// this gives fewer suspects, which with `keeps_all` have all the fair cycles of the old ones, and else at least one.
    pub fn component(
        &self,
        space: &mut Space,
        suspects: &States,
        state: &[u32],
        keeps_all: bool,
    ) -> Result<States, States> {
        let only = space.sets.only(state);
        let onward = space.sets.closure(&only, &self.moves.forward, Some(suspects));
        let component = space.sets.closure(&only, &self.moves.backward, Some(&onward));
        let mut fair = self.trimmed(space, component.clone());
        for obligation in &self.obligations {
            if !fair.is_empty() && self.meeting(space, obligation, &component).is_empty() {
                let raising = space.satisfying_any(&fair, obligation.raised.iter().copied());
                fair = space.sets.difference(&fair, &raising);
            }
        }
        if fair == component {
            return Ok(component);
        }
        let unfair = space.sets.difference(&component, &fair);
        if !keeps_all {
            let beyond = space.sets.difference(&onward, &unfair);
            let hull = self.hull_of(space, beyond);
            if !hull.is_empty() {
                return Err(hull);
            }
        }
        let rest = space.sets.difference(suspects, &unfair);
        Err(if keeps_all { self.trimmed(space, rest) } else { self.hull_of(space, rest) })
    }

    /// A fair cycle through a state of a fair component.
    pub fn cycle(&self, space: &mut Space, component: &States, start: &Point) -> Vec<EventId> {
        let mut tour = Route { steps: Vec::new(), end: start.clone() };
        let anything =
            Obligation { raised: Vec::new(), met: (0..self.moves.all.len()).map(|at| (at, ALWAYS)).collect() };
        loop {
            let unmet = self.obligations.iter().find(|it| self.is_unmet(space, it, &tour));
            if let Some(obligation) = unmet.or(tour.steps.is_empty().then_some(&anything)) {
                let meeting = self.meeting(space, obligation, component);
                self.go_to(space, &mut tour, &meeting, component);
                self.meet(space, &mut tour, obligation, component);
            } else if tour.end == *start {
                return tour.steps.iter().map(|&(_, at)| space.model.transitions[at].event).collect();
            } else {
                let home = space.sets.only(start);
                self.go_to(space, &mut tour, &home, component);
            }
        }
    }

    fn hull_of(&self, space: &mut Space, mut states: States) -> States {
        // How many obligations in a row have dropped nothing.
        let (mut idle, mut obligations) = (0, self.obligations.iter().cycle());
        states = self.trimmed(space, states);
        while idle < self.obligations.len()
            && !states.is_empty()
            && let Some(obligation) = obligations.next()
        {
            idle += 1;
            let raising = space.satisfying_any(&states, obligation.raised.iter().copied());
            if raising.is_empty() {
                continue;
            }
            let meeting = self.meeting(space, obligation, &states);
            let mut unfair = space.sets.difference(&raising, &meeting);
            if !unfair.is_empty() {
                let hopeful = space.sets.closure(&meeting, &self.moves.backward, Some(&states));
                unfair = space.sets.difference(&unfair, &hopeful);
            }
            if !unfair.is_empty() {
                let rest = space.sets.difference(&states, &unfair);
                (states, idle) = (self.trimmed(space, rest), 0);
            }
        }
        states
    }

    /// Those that have an endless past and an endless future in the set.
    fn trimmed(&self, space: &mut Space, mut states: States) -> States {
        loop {
            let lasting = space.sets.successors(&states, &self.moves.backward, Some(&states));
            let inner = space.sets.successors(&lasting, &self.moves.forward, Some(&lasting));
            if inner == states {
                return states;
            }
            states = inner;
        }
    }

    /// The states with a step that meets the obligation, and stays in the set.
    fn meeting(&self, space: &mut Space, obligation: &Obligation, states: &States) -> States {
        let mut meeting = space.sets.none();
        for &(at, condition) in &obligation.met {
            let sources = space.sets.image(states, self.moves.all[at].2, Some(states));
            let sources = space.satisfying(&sources, condition);
            meeting = space.sets.union(&meeting, &sources);
        }
        meeting
    }

    fn is_unmet(&self, space: &Space, obligation: &Obligation, tour: &Route) -> bool {
        let raises = |state: &Point| obligation.raised.iter().any(|&it| space.logic.holds(it, state));
        let meets = |(state, taken): &(Point, usize)| {
            obligation.met.iter().any(|&(at, it)| self.moves.all[at].0 == *taken && space.logic.holds(it, state))
        };
        space.logic.charge(tour.steps.len());
        tour.steps.iter().map(|(state, _)| state).chain([&tour.end]).any(raises) && !tour.steps.iter().any(meets)
    }

    fn go_to(&self, space: &mut Space, tour: &mut Route, goal: &States, component: &States) {
        let mut rings = Rings::new(space, &tour.end, Some(component));
        let (_, end) = rings.nearest(space, &self.moves, goal);
        let route = rings.route(space, &self.moves, end);
        tour.steps.extend(route.steps);
        tour.end = route.end;
    }

    fn meet(&self, space: &mut Space, tour: &mut Route, obligation: &Obligation, component: &States) {
        let here = space.sets.only(&tour.end);
        let step = obligation.met.iter().find_map(|&(at, condition)| {
            let (transition, forward, _) = self.moves.all[at];
            let next = space.sets.image(&here, forward, Some(component));
            (!next.is_empty() && space.logic.holds(condition, &tour.end)).then(|| (space.sets.pick(&next), transition))
        });
        let (next, transition) = step.expect("the tour has come to a state that meets the obligation");
        tour.steps.push((std::mem::replace(&mut tour.end, next), transition));
    }
}

/// For moves that have every transition of the model, in its order.
fn obligations(space: &Space) -> Vec<Obligation> {
    let (program, transitions) = (&space.program, &space.model.transitions);
    let position = |event: &EventId| transitions.binary_search_by_key(event, |it| it.event).ok();
    let assumed = space.model.musts.iter().filter(|(place, _)| !program.scenario(place.instance).kind.is_guarantee());
    let promises = assumed.map(|(&place, must)| {
        let offered = must.awaits.iter().filter(|(event, _)| program.side(**event) == Side::Environment);
        let enabled =
            offered.filter_map(|(event, &it)| Some(space.logic.and(it, transitions[position(event)?].enabled)));
        let has_until = program.sync(place).is_some_and(|(_, sync)| sync.until.is_some());
        Obligation {
            raised: if has_until { vec![must.rests] } else { enabled.collect() },
            met: must.leaves.iter().filter_map(|(event, &leaves)| Some((position(event)?, leaves))).collect(),
        }
    });
    let own =
        transitions.iter().enumerate().filter(|(_, it)| program.spec.fair && program.side(it.event) == Side::System);
    promises.chain(own.map(|(at, it)| Obligation { raised: vec![it.enabled], met: vec![(at, ALWAYS)] })).collect()
}
