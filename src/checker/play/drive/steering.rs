//! Picks inputs. It keeps a map of where the system has waited, and goes to the nearest input that it has not tried.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Played;
use crate::engine::{EventId, Outcome, Program, State, Stepper};

/// A search for something untried looks at this many places.
const NEARBY: usize = 500;
/// After so many ways to a place have led elsewhere, the system is taken not to go there any more.
const MOST_MISSES: u8 = 12;
/// Of the inputs at one place, for the values that they lead to.
const MOST_COMPARED: usize = 16;

/// A state in which the system has waited.
struct Place {
    untried: Vec<EventId>,
    /// Each input with a place that it has led to.
    ways: Vec<(EventId, usize)>,
    /// The way by which it was first reached.
    parent: Option<(usize, EventId)>,
    misses: u8,
}

/// How one run chooses where the map gives no advice. No single way finds every kind of bug.
enum Policy {
    /// By a weight for each kind of event, so that some run fills a queue that others keep short.
    Weighted(Vec<f64>),
    /// Toward the values of attributes and variables that it has seen least, so that counters reach their ends.
    Curious,
    /// Only events with the values of the first few, so that a few objects have a long history.
    Narrow(FxHashSet<i64>),
}

pub(super) struct Steering {
    program: Arc<Program>,
    stepper: Stepper,
    pub random: fastrand::Rng,
    places: IndexMap<State, Place, FxBuildHasher>,
    untried: usize,
    /// Those before it have nothing untried.
    oldest: usize,
    /// Backwards: each place with the input to give there. The first has none, and is the goal.
    plan: Vec<(usize, Option<EventId>)>,
    policy: Policy,
    /// Whether this run goes by the map.
    is_guided: bool,
    /// For each field of a state and each value, how often a step has led to it.
    values: FxHashMap<(usize, i64), u32>,
    fields: Vec<crate::engine::Field>,
}

impl Steering {
    pub fn new(program: &Arc<Program>, seed: u64) -> Self {
        Self {
            fields: program.fields_of_a_state(),
            program: program.clone(),
            stepper: Stepper::new(program.clone()),
            random: fastrand::Rng::with_seed(seed),
            places: IndexMap::default(),
            untried: 0,
            oldest: 0,
            plan: Vec::new(),
            policy: Policy::Curious,
            is_guided: true,
            values: FxHashMap::default(),
        }
    }

    pub fn untried(&self) -> usize {
        self.untried
    }

    pub fn is_on_its_way(&self) -> bool {
        !self.plan.is_empty()
    }

    pub fn begin(&mut self) {
        let random = &mut self.random;
        self.policy = match random.u8(..4) {
            0 => Policy::Curious,
            1 => Policy::Narrow(FxHashSet::default()),
            _ => Policy::Weighted(
                self.program.spec.signatures.iter().map(|_| [0.02, 0.3, 1.0, 5.0][random.usize(..4)]).collect(),
            ),
        };
        self.is_guided = random.u8(..3) > 0;
        self.plan.clear();
    }

    /// The system waits in a state, after an input in another or after a reset.
    pub fn note(&mut self, step: Option<(&State, EventId)>, state: &State, allowed: &[EventId]) {
        let parent = step.and_then(|(before, input)| Some((self.places.get_index_of(before)?, input)));
        let here = self.places.get_index_of(state).unwrap_or_else(|| {
            self.untried += allowed.len();
            self.places
                .insert_full(state.clone(), Place { untried: allowed.to_vec(), ways: Vec::new(), parent, misses: 0 })
                .0
        });
        let Some(((before, _), (from, input))) = step.zip(parent) else { return };
        let place = &mut self.places[from];
        if let Some(at) = place.untried.iter().position(|&it| it == input) {
            place.untried.swap_remove(at);
            self.untried -= usize::from(place.misses < MOST_MISSES);
        }
        place.ways.extend((!place.ways.contains(&(input, here))).then_some((input, here)));
        for key in changes(&self.fields, before, state) {
            *self.values.entry(key).or_default() += 1;
        }
    }

    pub fn choose(&mut self, played: &Played, allowed: &[EventId]) -> Option<EventId> {
        let here = self.places.get_index_of(&played.state)?;
        if self.is_guided && self.untried > 0 {
            if self.plan.last().is_some_and(|&(place, _)| place != here) {
                self.miss();
            }
            if self.plan.is_empty() && (self.places[here].untried.is_empty() || played.inputs.is_empty()) {
                self.plan = self.way_to_untried(here, played.inputs.is_empty());
            }
            if let Some((_, Some(input))) = self.plan.pop() {
                return Some(input);
            } else if let untried @ [_, ..] = &self.places[here].untried.clone()[..] {
                return self.pick(&played.state, untried);
            }
        }
        self.pick(&played.state, allowed)
    }

    fn miss(&mut self) {
        let goal = &mut self.places[self.plan[0].0];
        goal.misses = goal.misses.saturating_add(1);
        self.untried -= if goal.misses == MOST_MISSES { goal.untried.len() } else { 0 };
        self.plan.clear();
    }

    /// From the start, that is the oldest of them, however far it is.
    fn way_to_untried(&mut self, from: usize, is_start: bool) -> Vec<(usize, Option<EventId>)> {
        let is_wanted = |it: &Place| !it.untried.is_empty() && it.misses < MOST_MISSES;
        while self.places.get_index(self.oldest).is_some_and(|(_, it)| !is_wanted(it)) {
            self.oldest += 1;
        }
        if is_start && self.oldest < self.places.len() {
            return self.way_back(self.oldest, |place| self.places[place].parent);
        }
        self.way(from, NEARBY, |place| is_wanted(&self.places[place])).unwrap_or_default()
    }

    fn way(&self, from: usize, reach: usize, is_goal: impl Fn(usize) -> bool) -> Option<Vec<(usize, Option<EventId>)>> {
        let (mut parents, mut queue) = (FxHashMap::default(), VecDeque::from([from]));
        while let Some(place) = queue.pop_front() {
            if is_goal(place) {
                return Some(self.way_back(place, |it| parents.get(&it).copied()));
            }
            for &(input, next) in &self.places[place].ways {
                if next != from && parents.len() < reach && !parents.contains_key(&next) {
                    parents.insert(next, (place, input));
                    queue.push_back(next);
                }
            }
        }
        None
    }

    fn way_back(
        &self,
        goal: usize,
        parent: impl Fn(usize) -> Option<(usize, EventId)>,
    ) -> Vec<(usize, Option<EventId>)> {
        std::iter::successors(Some((goal, None)), |&(place, _)| parent(place).map(|(from, input)| (from, Some(input))))
            .collect()
    }

    /// The fewest inputs that are known to have led from one state to another.
    pub fn inputs_between(&self, from: &State, to: &State) -> Option<Vec<EventId>> {
        let (from, to) = (self.places.get_index_of(from)?, self.places.get_index_of(to)?);
        Some(self.way(from, usize::MAX, |it| it == to)?.into_iter().rev().filter_map(|(_, it)| it).collect())
    }

    fn pick(&mut self, state: &State, inputs: &[EventId]) -> Option<EventId> {
        let (program, random) = (&self.program, &mut self.random);
        match &mut self.policy {
            Policy::Weighted(weights) => {
                let weight = |it: &EventId| weights[program.signature_of(*it)];
                let mut left = random.f64() * inputs.iter().map(weight).sum::<f64>();
                let is_it = |it: &&EventId| {
                    left -= weight(it);
                    left < 0.0
                };
                inputs.iter().find(is_it).or(inputs.last()).copied()
            }
            Policy::Narrow(values) => {
                let is_known = |it: &&EventId| program.event_values(**it).first().is_none_or(|it| values.contains(it));
                let known = Vec::from_iter(inputs.iter().filter(is_known).copied());
                let input =
                    random.choice(if known.is_empty() || values.is_empty() { inputs } else { &known }).copied()?;
                values.extend(program.event_values(input).first());
                Some(input)
            }
            Policy::Curious => {
                let mut sample = random.choose_multiple(inputs.iter().copied(), MOST_COMPARED);
                random.shuffle(&mut sample);
                sample.into_iter().min_by_key(|&input| match self.stepper.step(state, input) {
                    Some(Outcome::State(after)) => {
                        let counts =
                            changes(&self.fields, state, &after).map(|it| self.values.get(&it).copied().unwrap_or(0));
                        // An input that the system undoes would otherwise stay new for ever.
                        counts.min().filter(|_| random.u8(..8) > 0).unwrap_or(if random.u8(..8) == 0 {
                            0
                        } else {
                            u32::MAX
                        })
                    }
                    _ => 0,
                })
            }
        }
    }
}

fn changes<'a>(
    fields: &'a [crate::engine::Field],
    before: &'a [u64],
    after: &'a [u64],
) -> impl Iterator<Item = (usize, i64)> + 'a {
    fields.iter().enumerate().filter(|(_, it)| it.get(before) != it.get(after)).map(|(at, it)| (at, it.get(after)))
}
