//! The game's strategies, built when they are first needed and then followed along a run.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use language::Side;

use crate::engine::EventId;
use crate::explore::{Edge, Exploration, StateId};
use crate::game::{Controller, CounterPlay, Memory};

/// The longest line of play that is shown for a winning event.
const LONGEST_LINE: usize = 24;

pub struct Guides {
    pub exploration: Arc<Exploration>,
    controller: OnceLock<Mutex<Controller>>,
    counter: OnceLock<Mutex<CounterPlay>>,
}

impl Guides {
    pub fn new(exploration: Arc<Exploration>) -> Arc<Self> {
        Arc::new(Self { exploration, controller: OnceLock::new(), counter: OnceLock::new() })
    }

    pub fn with_controller<T>(&self, work: impl FnOnce(&mut Controller) -> T) -> T {
        let controller = self.controller.get_or_init(|| Controller::new(self.exploration.clone()).into());
        work(&mut controller.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn with_counter_play<T>(&self, work: impl FnOnce(&mut CounterPlay) -> T) -> T {
        let counter = self.counter.get_or_init(|| CounterPlay::new(self.exploration.clone()).into());
        work(&mut counter.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// How a run goes on if both sides play their best, until it ends or comes round.
    pub fn best_play(self: &Arc<Self>, run: &[EventId]) -> Vec<EventId> {
        let (graph, mut run, start) = (&self.exploration.graph, run.to_vec(), run.len());
        let [mut system, mut environment] = [Follower::system(self.clone()), Follower::environment(self.clone())];
        let mut seen = Vec::new();
        while let Some(position) = environment.position(&run).filter(|it| !seen.contains(it)) {
            let state = position.0;
            seen.push(position);
            let forced = &self.exploration.defect_distances().forced;
            let holds_out = |edge: &Edge| edge.target.state().map(|next| forced.get(next).unwrap_or(u32::MAX));
            let longest = || graph.edges(state).filter(|&edge| graph.is_by_system(edge)).max_by_key(holds_out);
            let pick = system.pick(&run).or_else(|| Some(longest()?.event));
            let is_long = self.exploration.is_winning(state) && run.len() - start >= LONGEST_LINE;
            let next = environment.answer(&run, pick).or(pick).or_else(|| Some(graph.edges(state).next()?.event));
            let Some(next) = next.filter(|_| !is_long) else { break };
            run.push(next);
        }
        run.split_off(start)
    }
}

/// One side's strategy, with its memory of the run that it was last asked about.
pub struct Follower {
    guides: Arc<Guides>,
    is_system: bool,
    run: Vec<EventId>,
    /// Absent once the run has left the graph.
    position: Option<(StateId, Memory)>,
}

impl Follower {
    pub fn system(guides: Arc<Guides>) -> Self {
        let position = (guides.exploration.graph.state_count() > 0).then(Default::default);
        Self { guides, is_system: true, run: Vec::new(), position }
    }

    pub fn environment(guides: Arc<Guides>) -> Self {
        Self { is_system: false, ..Self::system(guides) }
    }

    /// The controller's choice after a run, if the system is known to win there.
    pub fn pick(&mut self, run: &[EventId]) -> Option<EventId> {
        let (state, memory) = self.position(run)?;
        self.guides.with_controller(|controller| controller.pick(state, &memory))
    }

    /// The event that occurs after a run and the system's pick, if the environment is known to win there.
    pub fn answer(&mut self, run: &[EventId], pick: Option<EventId>) -> Option<EventId> {
        let (state, memory) = self.position(run)?;
        self.guides.with_counter_play(|counter| counter.answer_at(state, &memory, pick))
    }

    pub fn is_lost(&mut self, run: &[EventId]) -> bool {
        self.position(run)
            .is_some_and(|(state, _)| self.guides.exploration.game().winner(state) == Some(Side::Environment))
    }

    pub fn position(&mut self, run: &[EventId]) -> Option<(StateId, Memory)> {
        if !run.starts_with(&self.run) {
            *self = Self { is_system: self.is_system, ..Self::system(self.guides.clone()) };
        }
        for &event in &run[self.run.len()..] {
            self.position = self.position.as_ref().and_then(|(state, memory)| {
                let edge = self.guides.exploration.graph.edge_by(*state, event)?;
                let memory = match self.is_system {
                    true => self.guides.with_controller(|controller| controller.after(*state, memory, event)),
                    false => self.guides.with_counter_play(|counter| counter.after(memory, edge)),
                };
                Some((edge.target.state()?, memory))
            });
            self.run.push(event);
        }
        self.position.clone()
    }
}
