//! The runs that the user has played, and the one cursor that all panels follow.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use service::engine::{Ending, EventId, HostError, Outcome, Program, State, Stepper};
use service::sets::Trace;

use crate::workspace::{self, Runs};

#[derive(Clone)]
pub(crate) struct Branch {
    pub events: Vec<EventId>,
    /// The state before each event and, unless the last event ends the run, the one after it.
    pub states: Vec<State>,
    /// How the last event, or the start, ended the run.
    pub ending: Option<Ending>,
    /// The position from which the events repeat for ever.
    pub cycle_start: Option<usize>,
    pub used: FixedBitSet,
    /// Opened from a list or the graph, and not played on: the next such run takes its place.
    is_preview: bool,
}

pub(crate) struct Timeline {
    program: Arc<Program>,
    stepper: Stepper,
    pub branches: Vec<Branch>,
    pub current: usize,
    /// How many of the current branch's events have happened.
    pub cursor: usize,
    /// Goes up whenever the current branch is another, or changes.
    pub revision: u64,
    /// An event at the cursor that a JavaScript program has had no room for. The next timeline takes it.
    outgrown_by: Option<String>,
}

impl Timeline {
    /// Each run as far as it still goes. Says where the current one stopped, if it did.
    pub fn restored(program: Arc<Program>, runs: &Runs) -> (Self, Option<String>) {
        let (mut stepper, mut branches, mut stop) = (Stepper::new(program.clone()), Vec::new(), None);
        for (at, saved) in runs.branches.iter().enumerate() {
            let mut branch = Branch::start(&program);
            let known = saved.events.iter().map_while(|name| program.known_event(name));
            let length = known.take_while(|&event| branch.push(&program, &mut stepper, event)).count();
            let returns = |&start: &usize| start < length && branch.states.get(start) == branch.states.get(length);
            branch.cycle_start = saved.cycle_start.filter(|_| length == saved.events.len()).filter(returns);
            if let Some(name) = saved.events.get(length).filter(|_| at == runs.current) {
                let reason = match (program.known_event(name), branch.states.get(length)) {
                    (None, _) => "the spec no longer has that event".to_owned(),
                    (_, None) => "the run now ends before it".to_owned(),
                    (Some(event), Some(state)) => {
                        program.enabledness(&program.situation(state), event).describe(&program)
                    }
                };
                let total = saved.events.len();
                stop = Some(format!(
                    "The run replays for {length} of its {total} steps and stops before {name}: {reason}."
                ));
            }
            branches.push(branch);
        }
        branches.extend(branches.is_empty().then(|| Branch::start(&program)));
        let mut timeline =
            Self { program, stepper, branches, current: 0, cursor: runs.cursor, revision: 0, outgrown_by: None };
        timeline.switch(runs.current);
        (timeline, stop)
    }

    pub fn saved(&self) -> Runs {
        let saved = |it: &Branch| workspace::Branch {
            events: self.program.event_names(&it.events),
            cycle_start: it.cycle_start,
        };
        Runs { branches: self.branches.iter().map(saved).collect(), current: self.current, cursor: self.cursor }
    }

    /// All that the next program needs room for.
    pub fn runs(&self) -> Vec<Vec<String>> {
        let wanted =
            self.outgrown_by.iter().map(|it| [self.program.event_names(self.past()), vec![it.clone()]].concat());
        self.branches.iter().map(|it| self.program.event_names(&it.events)).chain(wanted).collect()
    }

    /// The same runs in another program.
    pub fn replayed(&self, program: Arc<Program>) -> (Self, Option<String>) {
        let (mut timeline, stop) = Self::restored(program, &self.saved());
        timeline.branches.iter_mut().zip(&self.branches).for_each(|(new, old)| new.is_preview = old.is_preview);
        let wanted = self.outgrown_by.as_ref().and_then(|name| timeline.program.known_event(name));
        wanted.into_iter().for_each(|event| _ = timeline.take(event));
        (timeline, stop)
    }

    pub fn branch(&self) -> &Branch {
        &self.branches[self.current]
    }

    /// Absent once an event has ended the run.
    pub fn state(&self) -> Option<&State> {
        self.branch().states.get(self.cursor)
    }

    pub fn past(&self) -> &[EventId] {
        &self.branch().events[..self.cursor]
    }

    pub fn next_event(&self) -> Option<EventId> {
        self.branch().events.get(self.cursor).copied()
    }

    pub fn seek(&mut self, position: usize) {
        self.cursor = position.min(self.branch().events.len());
    }

    pub fn switch(&mut self, branch: usize) {
        (self.current, self.revision) = (branch.min(self.branches.len() - 1), self.revision + 1);
        self.seek(self.cursor);
    }

    /// Takes an event at the cursor. In the past, a different choice starts a branch and keeps the old one.
    pub fn take(&mut self, event: EventId) -> bool {
        if self.next_event() != Some(event) {
            let past = &self.branch().events[..self.cursor];
            let has_it =
                |branch: &Branch| branch.events.get(self.cursor) == Some(&event) && branch.events.starts_with(past);
            match self.branches.iter().position(has_it) {
                Some(known) => self.switch(known),
                None if !self.grow(event) => return false,
                None => {}
            }
        }
        self.cursor += 1;
        true
    }

    fn grow(&mut self, event: EventId) -> bool {
        let mut fork = self.next_event().map(|_| self.branch().up_to(self.cursor));
        if !fork.as_mut().unwrap_or(&mut self.branches[self.current]).push(&self.program, &mut self.stepper, event) {
            let is_outgrown = self.program.host_error() == Some(&HostError::Outgrown);
            self.outgrown_by = is_outgrown.then(|| self.program.event_name(event));
            return false;
        }
        self.branches[self.current].is_preview = false;
        if let Some(fork) = fork {
            self.current = self.branches.len();
            self.branches.push(fork);
        }
        self.revision += 1;
        true
    }

    /// Shows a run from the start, with the cursor at `position`.
    pub fn open(&mut self, events: &[EventId], cycle_start: Option<usize>, position: usize) {
        let is_it = |branch: &Branch| branch.events == events && branch.cycle_start == cycle_start;
        let known = self.branches.iter().position(is_it).unwrap_or_else(|| {
            let mut branch = Branch { is_preview: true, ..Branch::start(&self.program) };
            let is_whole = events.iter().all(|&event| branch.push(&self.program, &mut self.stepper, event));
            branch.cycle_start = cycle_start.filter(|_| is_whole);
            self.branches.retain(|branch| !branch.is_preview && !branch.events.is_empty());
            self.branches.push(branch);
            self.branches.len() - 1
        });
        self.switch(known);
        self.seek(position);
    }
}

impl Branch {
    fn start(program: &Program) -> Self {
        let (states, ending) = match program.start().outcome {
            Outcome::State(state) => (vec![state], None),
            Outcome::Ended(ending) => (Vec::new(), Some(ending)),
        };
        Self { events: Vec::new(), states, ending, cycle_start: None, used: program.no_events(), is_preview: false }
    }

    fn up_to(&self, length: usize) -> Self {
        let (events, states) = (self.events[..length].to_vec(), self.states[..=length].to_vec());
        let mut used = FixedBitSet::with_capacity(self.used.len());
        used.extend(events.iter().map(|event| event.index()));
        Self { events, states, ending: None, cycle_start: None, used, is_preview: false }
    }

    /// Says whether the event was enabled.
    fn push(&mut self, program: &Program, stepper: &mut Stepper, event: EventId) -> bool {
        let step = || {
            let outcome = stepper.step(self.states.get(self.events.len())?, event)?;
            // A frame cannot stop halfway, so a JavaScript program must prove able to show the state.
            if let (Outcome::State(state), true) = (&outcome, program.spec.is_program()) {
                program.step(&program.situation(&self.states[self.events.len()]), event);
                program.situation(state);
            }
            Some(outcome)
        };
        match service::budget::attempt(step).unwrap_or(None) {
            None => return false,
            Some(Outcome::State(state)) => self.states.push(state),
            Some(Outcome::Ended(ending)) => self.ending = Some(ending),
        }
        self.events.push(event);
        self.used.insert(event.index());
        self.cycle_start = None;
        true
    }

    pub fn trace(&self) -> Trace {
        Trace::of(self.events.clone(), self.cycle_start.map_or(0, |start| self.events.len() - start))
    }

    /// How many events the two have in common from the start.
    pub fn shared_with(&self, other: &Self) -> usize {
        self.events.iter().zip(&other.events).take_while(|(a, b)| a == b).count()
    }
}
