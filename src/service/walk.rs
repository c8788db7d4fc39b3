//! A run that is taken an event at a time.

use std::sync::Arc;

use checker::engine::{Ending, EventId, HostError, Outcome, Program, Situation, State};
use checker::{Error, budget};
use language::Diagnostics;

#[derive(Clone)]
pub struct Walk {
    pub program: Arc<Program>,
    /// Each event, with the state before it.
    taken: Vec<(State, EventId)>,
    /// An event that ends the run leads to no state.
    pub now: Result<Situation, Ending>,
}

impl Walk {
    /// The run of these events, in a program that has room for it. Those that it lacks are an error.
    pub fn along(program: &Arc<Program>, events: &[String]) -> Result<Self, Error> {
        crate::with_room(program, |program| {
            let mut walk = Self::start(program.clone());
            for name in events {
                walk.take(program.event_named(name).map_err(|it| Error::input(it.headline()))?)?;
            }
            Ok(walk)
        })
    }

    /// The same program, with room for as much of each run as it can take. Fails if it cannot even start.
    pub fn make_room(program: &Arc<Program>, runs: &[Vec<String>]) -> Result<Arc<Program>, Error> {
        let (program, start) = program.with_room(|program| {
            let start = Self::start(program.clone());
            for run in runs {
                let mut walk = start.clone();
                let mut take = |name: &String| program.known_event(name).is_some_and(|it| walk.take(it).is_ok());
                // A limit only ends the run there.
                let _ = budget::attempt(|| run.iter().all(&mut take));
            }
            start
        })?;
        match program.host_error() {
            Some(HostError::Limit(limit)) if start.is_err() || program.instances.is_empty() => {
                Err(Diagnostics::new(program.spec.source.clone(), vec![limit.clone()]).into())
            }
            _ => Ok(start.map(|_| program)?),
        }
    }

    pub fn start(program: Arc<Program>) -> Self {
        Self { now: arrival(&program, program.start().outcome), taken: Vec::new(), program }
    }

    pub fn events(&self) -> impl Iterator<Item = EventId> + '_ {
        self.taken.iter().map(|(_, event)| *event)
    }

    /// How the run has ended, if it has and not normally.
    pub fn ending(&self) -> Option<&Ending> {
        match &self.now {
            Ok(situation) => situation.dead_end.as_ref(),
            Err(ending) => Some(ending),
        }
    }

    pub fn take(&mut self, event: EventId) -> Result<(), Error> {
        let program = &self.program;
        let refusal = |reason| Error::NotEnabled { event: program.event_name(event), reason };
        let situation = self.now.as_ref().map_err(|it| refusal(format!("the run has ended in {}", it.kind.noun())))?;
        if !situation.enabled.contains(&event) {
            return Err(refusal(program.enabledness(situation, event).describe(program)));
        }
        let next = arrival(program, program.step(situation, event).outcome);
        self.taken.push((situation.state.clone(), event));
        self.now = next;
        Ok(())
    }

    /// Takes the last event back.
    pub fn undo(&mut self) -> Option<EventId> {
        let (state, event) = self.taken.pop()?;
        self.now = Ok(self.program.situation(&state));
        Some(event)
    }
}

fn arrival(program: &Program, outcome: Outcome) -> Result<Situation, Ending> {
    match outcome {
        Outcome::State(state) => Ok(program.situation(&state)),
        Outcome::Ended(ending) => Err(ending),
    }
}
