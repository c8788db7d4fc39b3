//! A run with everything that every instance offered and did on the way.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::engine::{Ending, EventId, InstanceId, Outcome, Place, Program, Situation, State, Step};
use crate::traces::Trace;

/// Past this many remembered steps, all are dropped.
const MOST_REMEMBERED: usize = 20_000;

/// The runs of one group share most of their steps, so it works each out once.
pub(crate) struct Replayer {
    program: Arc<Program>,
    start: Arc<Step>,
    situations: FxHashMap<State, Arc<Situation>>,
    steps: FxHashMap<(State, EventId), Arc<Step>>,
}

pub(crate) struct Replay {
    pub program: Arc<Program>,
    /// As far as they were enabled.
    pub events: Vec<EventId>,
    /// How many of the last events repeat for ever.
    pub cycle: usize,
    /// Number `n` is that after `n` events. An event that ends the run leads to none.
    pub situations: Vec<Arc<Situation>>,
    pub states: Vec<State>,
    /// Number 0 is the start.
    pub steps: Vec<Arc<Step>>,
}

impl Replayer {
    pub fn new(program: &Arc<Program>) -> Self {
        let (situations, steps) = Default::default();
        Self { program: program.clone(), start: Arc::new(program.start()), situations, steps }
    }

    pub fn replay(&mut self, run: &Trace) -> Replay {
        let Self { program, situations: known, steps: taken, .. } = self;
        let (mut situations, mut steps) = (Vec::new(), vec![self.start.clone()]);
        while let Outcome::State(state) = &steps[steps.len() - 1].outcome {
            if taken.len() > MOST_REMEMBERED {
                (*known, *taken) = Default::default();
            }
            let situation = known.entry(state.clone()).or_insert_with(|| Arc::new(program.situation(state)));
            situations.push(situation.clone());
            let Some(&event) = run.events.get(steps.len() - 1).filter(|it| situation.enabled.contains(it)) else {
                break;
            };
            let step = taken.entry((state.clone(), event)).or_insert_with(|| Arc::new(program.step(situation, event)));
            steps.push(step.clone());
        }
        let events = run.events[..steps.len() - 1].to_vec();
        let cycle = if events.len() == run.events.len() { run.cycle } else { 0 };
        let states = situations.iter().map(|it| it.state.clone()).collect();
        Replay { program: program.clone(), events, cycle, situations, states, steps }
    }
}

impl Replay {
    /// The event that ended the run, if one did.
    pub fn last_event(&self) -> Option<EventId> {
        self.events.last().copied().filter(|_| self.situations.len() == self.events.len())
    }

    pub fn ending(&self) -> Option<&Ending> {
        match &self.steps[self.events.len()].outcome {
            Outcome::Ended(ending) => Some(ending),
            Outcome::State(_) => self.situations.last()?.dead_end.as_ref(),
        }
    }

    /// The last step up to `time` in which an instance moved.
    pub fn last_move(&self, instance: InstanceId, time: usize) -> Option<usize> {
        (0..=time).rfind(|&step| self.steps[step].movements.iter().any(|(moved, _)| *moved == instance))
    }

    /// The step since which an instance has rested at a statement, where it rests in the last state.
    pub fn rests_since(&self, place: Place) -> usize {
        let enters = |step: &Arc<Step>| {
            step.movements.iter().any(|(it, moved)| *it == place.instance && moved.entered.contains(&place.statement))
        };
        self.steps[..self.states.len()].iter().rposition(enters).unwrap_or(0)
    }

    /// The guarantees' `must`s that the run never leaves: those open at its dead end, or all round its cycle.
    pub fn starved(&self) -> Vec<Place> {
        let is_stuck = self.cycle > 0 || self.last_event().is_none() && self.ending().is_some();
        let Some(last) = self.states.last().filter(|_| is_stuck) else { return Vec::new() };
        let is_starved = |must: &Place| {
            self.program.scenario(must.instance).kind.is_guarantee()
                && self.program.rests_at(last, *must)
                && self.rests_since(*must) + self.cycle <= self.events.len()
        };
        self.program.musts().filter(is_starved).collect()
    }

    /// A step of the cycle that takes this event.
    pub fn step_in_cycle(&self, event: EventId) -> Option<usize> {
        (self.events.len() - self.cycle..self.events.len()).find(|&at| self.events[at] == event).map(|at| at + 1)
    }

    pub fn name_of_step(&self, step: usize) -> String {
        step.checked_sub(1).map_or("the start".to_owned(), |at| self.program.event_name(self.events[at]))
    }
}
