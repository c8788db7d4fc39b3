//! The language's definitions, computed in the plainest way: no caches, no packing of edges, no clever algorithms.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use language::{Side, Timing};
use num_bigint::BigUint;

use crate::engine::{Ending, EventId, Kind, Outcome, Place, Program, Situation, State};
use crate::explore::GroupKey;

pub struct Model<'a> {
    pub program: &'a Program,
    pub situations: Vec<Situation>,
    pub arrows: Vec<Vec<Arrow>>,
}

pub struct Arrow {
    pub event: EventId,
    pub target: Result<usize, Ending>,
    pub left: Vec<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Duty {
    Leave(Place),
    Occur(EventId),
}

impl<'a> Model<'a> {
    /// Nothing, if the start fails.
    pub fn of(program: &'a Program) -> Option<Self> {
        let Outcome::State(start) = program.start().outcome else { return None };
        let mut states: IndexSet<State> = IndexSet::from([start]);
        let mut model = Self { program, situations: Vec::new(), arrows: Vec::new() };
        while let Some(state) = states.get_index(model.situations.len()) {
            let situation = program.situation(state);
            let arrow = |&event| {
                let step = program.step(&situation, event);
                let left = step.movements.iter().flat_map(|(instance, it)| {
                    program.rests(&situation.state, *instance).map(|(place, _)| place).filter(|&place| it.leaves(place))
                });
                let left = left.collect();
                let target = match step.outcome {
                    Outcome::State(state) => Ok(states.insert_full(state).0),
                    Outcome::Ended(ending) => Err(ending),
                };
                Arrow { event, target, left }
            };
            model.arrows.push(situation.enabled.iter().map(arrow).collect());
            model.situations.push(situation);
        }
        Some(model)
    }

    /// For each group, its shortest length and the number of its traces, if finite.
    pub fn groups(&self) -> BTreeMap<GroupKey, (usize, Option<BigUint>)> {
        let size = self.situations.len();
        let mut groups: BTreeMap<GroupKey, (usize, Option<BigUint>)> = BTreeMap::new();
        let mut depths = vec![usize::MAX; size];
        let mut runs = BTreeMap::from([(0, BigUint::from(1_u8))]);
        // A run with as many events as there are states has gone round a cycle.
        for length in 0..=2 * size {
            let mut longer: BTreeMap<usize, BigUint> = BTreeMap::new();
            for (&state, count) in &runs {
                depths[state] = depths[state].min(length);
                let by_event = self.arrows[state]
                    .iter()
                    .filter_map(|arrow| Some((Some(arrow.event), arrow.target.as_ref().err()?)));
                for (event, ending) in
                    by_event.chain(self.situations[state].dead_end.iter().map(|ending| (None, ending)))
                {
                    let scenarios: BTreeSet<_> =
                        ending.culprits.iter().map(|culprit| culprit.scenario(self.program)).collect();
                    for scenario in scenarios {
                        let first = (length + usize::from(event.is_some()), Some(BigUint::ZERO));
                        let (_, total) = groups.entry(GroupKey { kind: ending.kind, scenario, event }).or_insert(first);
                        *total = total.take().filter(|_| length < size).map(|total| total + count);
                    }
                }
                for target in self.arrows[state].iter().flat_map(|arrow| &arrow.target) {
                    *longer.entry(*target).or_default() += count;
                }
            }
            runs = longer;
        }
        for (key, state, _) in self.endless(None) {
            let group = groups.entry(key).or_insert((usize::MAX, None));
            *group = (group.0.min(depths[state]), None);
        }
        groups
    }

    /// Each step on an offending cycle that lacks the event `without`.
    pub fn endless(&self, without: Option<EventId>) -> Vec<(GroupKey, usize, EventId)> {
        let (program, states) = (self.program, 0..self.situations.len());
        let mut found = Vec::new();
        if program.spec.timing == Timing::SystemFirst
            && program.events().any(|event| program.side(event) == Side::Environment)
        {
            let follows = |_, arrow: &Arrow| program.side(arrow.event) == Side::System && Some(arrow.event) != without;
            let reach = self.reach(follows);
            let key = GroupKey { kind: Kind::Divergence, scenario: None, event: None };
            for state in states.clone() {
                let returns =
                    |it: &&Arrow| it.target.as_ref().is_ok_and(|to| *to == state || reach[*to].contains(&state));
                found.extend(
                    self.arrows[state]
                        .iter()
                        .filter(|it| follows(state, it))
                        .filter(returns)
                        .map(|it| (key, state, it.event)),
                );
            }
        }
        for must in program.musts().filter(|must| program.scenario(must.instance).kind.is_guarantee()) {
            let key = GroupKey {
                kind: Kind::Liveness,
                scenario: Some(program.instances[must.instance].scenario),
                event: None,
            };
            let stays = |state: usize, arrow: &Arrow| {
                program.rests_at(&self.situations[state].state, must)
                    && !arrow.left.contains(&must)
                    && Some(arrow.event) != without
            };
            found.extend(self.on_fair_cycles(stays).into_iter().map(|(state, event)| (key, state, event)));
        }
        found
    }

    /// Each step on a fair cycle of arrows that `stays` allows. It tries every set of duties as the ones that the cycle never raises.
    pub fn on_fair_cycles(&self, stays: impl Fn(usize, &Arrow) -> bool + Copy) -> Vec<(usize, EventId)> {
        let (states, mut found) = (0..self.situations.len(), Vec::new());
        let raised: Vec<BTreeSet<Duty>> = states.clone().map(|state| self.raised(state)).collect();
        let reach = self.reach(stays);
        let duties: BTreeSet<Duty> =
            states.clone().filter(|it| reach[*it].contains(it)).flat_map(|it| raised[it].clone()).collect();
        for choice in 0..1_u32 << duties.len() {
            let avoided: BTreeSet<Duty> =
                (0..).zip(&duties).filter(|(bit, _)| choice >> bit & 1 == 1).map(|(_, it)| *it).collect();
            let allowed = |state: usize, arrow: &Arrow| stays(state, arrow) && raised[state].is_disjoint(&avoided);
            let reach = self.reach(allowed);
            for state in states.clone().filter(|it| reach[*it].contains(it)) {
                let around: Vec<usize> =
                    reach[state].iter().copied().filter(|&other| reach[other].contains(&state)).collect();
                let arrows = around.iter().flat_map(|&from| self.arrows[from].iter().map(move |arrow| (from, arrow)));
                let inner = arrows
                    .filter(|(from, it)| allowed(*from, it) && it.target.as_ref().is_ok_and(|to| around.contains(to)));
                let inner: Vec<_> = inner.collect();
                if self.is_fair(&inner) {
                    found.extend(inner.iter().filter(|(from, _)| *from == state).map(|(_, it)| (state, it.event)));
                }
            }
        }
        found
    }

    /// Whether a run that takes just these arrows again and again is fair.
    pub fn is_fair(&self, arrows: &[(usize, &Arrow)]) -> bool {
        let meets = |arrow: &Arrow, duty| match duty {
            Duty::Leave(place) => arrow.left.contains(&place),
            Duty::Occur(event) => arrow.event == event,
        };
        let states: BTreeSet<usize> = arrows.iter().map(|(state, _)| *state).collect();
        states
            .into_iter()
            .flat_map(|state| self.raised(state))
            .all(|duty| arrows.iter().any(|(_, arrow)| meets(arrow, duty)))
    }

    pub fn raised(&self, state: usize) -> BTreeSet<Duty> {
        let (program, situation) = (self.program, &self.situations[state]);
        let is_enabled = |event, side| program.side(event) == side && situation.enabled.contains(&event);
        let presses = |must: &Place| {
            let mut awaited = situation.offers[must.instance]
                .iter()
                .filter(|it| it.statement == must.statement && it.sync_kind.awaits())
                .filter(|it| {
                    program.rests_at(
                        &program.copies(&situation.state, must.instance).nth(it.copy as usize).unwrap(),
                        *must,
                    )
                });
            program.sync(*must).unwrap().1.until.is_some()
                || awaited.any(|offer| is_enabled(offer.event, Side::Environment))
        };
        let assumed = program.musts().filter(|must| !program.scenario(must.instance).kind.is_guarantee());
        let musts = assumed.filter(|&must| program.rests_at(&situation.state, must)).filter(presses).map(Duty::Leave);
        musts
            .chain(
                program.events().filter(|&event| program.spec.fair && is_enabled(event, Side::System)).map(Duty::Occur),
            )
            .collect()
    }

    /// For each state, those that one or more allowed arrows lead to.
    pub fn reach(&self, allowed: impl Fn(usize, &Arrow) -> bool) -> Vec<BTreeSet<usize>> {
        let targets = |state: usize| {
            self.arrows[state].iter().filter(|it| allowed(state, it)).flat_map(|it| it.target.clone()).collect()
        };
        let next: Vec<Vec<usize>> = (0..self.arrows.len()).map(targets).collect();
        let from = |first: &Vec<usize>| {
            let (mut seen, mut open) = (BTreeSet::new(), first.clone());
            while let Some(state) = open.pop() {
                if seen.insert(state) {
                    open.extend(&next[state]);
                }
            }
            seen
        };
        next.iter().map(from).collect()
    }

    /// Minimax: for each state, whether a defect comes within `depth` events.
    pub fn falls(&self, depth: usize, system_resists: bool) -> Vec<bool> {
        let dead = |situation: &Situation| situation.dead_end.is_some();
        (0..depth).fold(self.situations.iter().map(dead).collect(), |before: Vec<bool>, _| {
            let falls = |(situation, arrows): (&Situation, &Vec<Arrow>)| {
                let (choices, others): (Vec<&Arrow>, Vec<&Arrow>) =
                    arrows.iter().partition(|arrow| system_resists && self.program.side(arrow.event) == Side::System);
                let is_bad = |arrow: &&Arrow| arrow.falls(&before);
                dead(situation) || others.iter().any(is_bad) || (!choices.is_empty() && choices.iter().all(is_bad))
            };
            self.situations.iter().zip(&self.arrows).map(falls).collect()
        })
    }

    /// The arrows that these events take from a state.
    pub fn follow(&self, mut state: usize, events: &[EventId]) -> Vec<(usize, &Arrow)> {
        let take = |event: &EventId| {
            let taken =
                (state, self.arrows[state].iter().find(|arrow| arrow.event == *event).expect("the event is enabled"));
            state = *taken.1.target.as_ref().unwrap_or(&usize::MAX);
            taken
        };
        events.iter().map(take).collect()
    }
}

impl Arrow {
    pub fn falls(&self, states: &[bool]) -> bool {
        self.target.as_ref().map_or_else(|ending| ending.kind.is_defect(), |&state| states[state])
    }
}
