//! Holds each answer of a system to the spec.

use std::sync::Arc;

use language::text::listed;
use language::{Side, Timing};
use rustc_hash::FxHashSet;

use super::{Subject, SubjectError};
use crate::Error;
use crate::engine::{Ending, EventId, Kind, Outcome, Program, State, Stepper, hash_words};

const MOST_LISTED: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    /// The spec does not enable an output.
    Unexpected,
    /// The system waits, and the spec has an output to make.
    Missing,
    /// The run has come to a defect of the spec.
    Violation,
    Crash,
    Timeout,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub fault: Fault,
    /// The output, as the system spelled it.
    pub got: Option<String>,
    /// Those that would have been right.
    pub allowed: Vec<EventId>,
    pub reason: String,
}

/// A run, as far as it is one of the spec.
#[derive(Clone, Debug, Default)]
pub struct Played {
    pub events: Vec<EventId>,
    /// Each input, with the state in which it was given.
    pub inputs: Vec<(State, EventId)>,
    pub state: State,
    pub mistake: Option<Mistake>,
}

pub struct Referee {
    pub(super) program: Arc<Program>,
    stepper: Stepper,
    /// A hash of each state and event.
    pub(super) taken: FxHashSet<u64>,
}

impl Played {
    pub fn input_events(&self) -> Vec<EventId> {
        self.inputs.iter().map(|(_, it)| *it).collect()
    }
}

impl Referee {
    pub fn new(program: &Arc<Program>) -> Self {
        Self { program: program.clone(), stepper: Stepper::new(program.clone()), taken: FxHashSet::default() }
    }

    /// Before the system is asked anything.
    pub fn begin(&mut self) -> Played {
        match self.program.start().outcome {
            Outcome::State(state) => Played { state, ..Played::default() },
            Outcome::Ended(ending) => {
                Played { mistake: Some(self.violation(&ending, None, Vec::new())), ..Played::default() }
            }
        }
    }

    /// Those that are enabled, and break no assumption.
    pub fn inputs(&mut self, state: &[u64]) -> Vec<EventId> {
        self.enabled(state, Side::Environment, |ending| ending.kind != Kind::Assumption)
    }

    fn enabled(&mut self, state: &[u64], side: Side, may_end_in: impl Fn(&Ending) -> bool) -> Vec<EventId> {
        let expansion = self.stepper.expand(state);
        let is_wanted = |&(edge, &event): &(usize, &EventId)| {
            self.program.side(event) == side && expansion.successor(edge).err().is_none_or(&may_end_in)
        };
        expansion.events.iter().enumerate().filter(is_wanted).map(|(_, &event)| event).collect()
    }

    /// Gives the system an input that is enabled or, with none, resets it, and adds its answer to the run.
    pub fn ask(
        &mut self,
        subject: &mut impl Subject,
        played: &mut Played,
        input: Option<EventId>,
    ) -> Result<(), Error> {
        if let Some(input) = input {
            played.inputs.push((played.state.clone(), input));
            played.mistake = self.take(played, input, None).err();
            if played.mistake.is_some() {
                return Ok(());
            }
        }
        let (fault, reason) = match subject.ask(input) {
            Ok(outputs) => {
                played.mistake = self.judge(played, outputs).err();
                return Ok(());
            }
            Err(SubjectError::Unusable(cause)) => return Err(Error::input(cause)),
            Err(SubjectError::Crash(cause)) => (Fault::Crash, cause),
            Err(SubjectError::Timeout(cause)) => (Fault::Timeout, cause),
        };
        played.mistake = Some(Mistake { fault, got: None, allowed: self.outputs(&played.state), reason });
        Ok(())
    }

    fn outputs(&mut self, state: &[u64]) -> Vec<EventId> {
        self.enabled(state, Side::System, |_| false)
    }

    fn judge(&mut self, played: &mut Played, outputs: Vec<String>) -> Result<(), Mistake> {
        let (program, is_cut) = (self.program.clone(), outputs.len() == super::MOST_OUTPUTS);
        for got in outputs {
            let cause = match program.event_named(&got) {
                Err(problem) => problem.headline(),
                Ok(event) if program.side(event) != Side::System => format!("{got} is an input, and no output"),
                Ok(event) if self.stepper.look(&played.state).events.contains(&event) => {
                    self.take(played, event, Some(got))?;
                    continue;
                }
                Ok(event) => {
                    format!("{got} is not enabled: {}", program.why_not(&program.situation(&played.state), event))
                }
            };
            return Err(Mistake {
                fault: Fault::Unexpected,
                got: Some(got),
                allowed: self.outputs(&played.state),
                reason: cause,
            });
        }
        // Under `Interleaved` it may take its time, unless nothing else can happen.
        let enabled = self.stepper.look(&played.state).events.clone();
        let is_due = |it: &EventId| program.side(*it) == Side::System;
        let must_act = program.spec.timing == Timing::SystemFirst || enabled.iter().all(is_due);
        if is_cut || !must_act || !enabled.iter().any(is_due) {
            return Ok(());
        }
        let situation = program.situation(&played.state);
        let due = enabled.iter().filter(|it| is_due(it)).take(MOST_LISTED).filter_map(|&event| {
            let (instance, offer) = situation.offers_of(event).find(|(_, it)| it.sync_kind.requests())?;
            let line = program.line_name(program.shown_at(instance, offer.span));
            Some(format!("{} requests {} (line {line})", program.instances[instance].name, program.event_name(event)))
        });
        let reason = format!("the program waits, although {}", listed(Vec::from_iter(due), "and"));
        Err(Mistake { fault: Fault::Missing, got: None, allowed: self.outputs(&played.state), reason })
    }

    fn take(&mut self, played: &mut Played, event: EventId, got: Option<String>) -> Result<(), Mistake> {
        played.events.push(event);
        let (after, ending) = match self.stepper.step(&played.state, event) {
            Some(Outcome::State(after)) => {
                let dead_end = self.stepper.look(&after).dead_end().cloned();
                self.taken.insert(hash_words(played.state.iter().copied().chain([u64::from(event.0)])));
                (Some(after), dead_end)
            }
            Some(Outcome::Ended(ending)) => (None, Some(ending)),
            None => (None, None),
        };
        if let Some(ending) = ending {
            let mut allowed = if got.is_some() { self.outputs(&played.state) } else { Vec::new() };
            allowed.retain(|&it| it != event);
            return Err(self.violation(&ending, got, allowed));
        }
        after.into_iter().for_each(|it| played.state = it);
        Ok(())
    }

    fn violation(&self, ending: &Ending, got: Option<String>, allowed: Vec<EventId>) -> Mistake {
        let culprits = Vec::from_iter(ending.culprits.iter().take(MOST_LISTED).map(|it| it.describe(&self.program)));
        let reason = format!("the run ends in {}. {}", ending.kind.noun(), culprits.join("; "));
        Mistake { fault: Fault::Violation, got, allowed, reason }
    }
}
