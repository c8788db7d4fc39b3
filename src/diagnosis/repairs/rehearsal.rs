//! Plays a failing run again in a changed spec, as nearly as that allows. It takes far less than a search, and most
//! changes fail it.

use std::sync::Arc;

use checker::engine::{EventId, Outcome, Program, Stepper};
use checker::explore::GroupKey;

/// How far ahead in the script it looks for an event that is enabled.
const LOOK_AHEAD: usize = 12;
/// The events that it may take beyond the script's length.
const EXTRA_EVENTS: usize = 12;

pub(super) struct Rehearsal {
    program: Arc<Program>,
    stepper: Stepper,
    pub steps: usize,
}

impl Rehearsal {
    pub fn new(program: &Arc<Program>) -> Self {
        Self { program: program.clone(), stepper: Stepper::new(program.clone()), steps: 0 }
    }

    /// The groups of defects that the run ends in, and its length. It is a true run of the changed spec.
    pub fn play(&mut self, script: &[EventId]) -> (Vec<GroupKey>, usize) {
        let (program, mut random) = (&self.program, fastrand::Rng::with_seed(script.len() as u64));
        let mut rest: Vec<EventId> = script.iter().rev().copied().collect();
        let (mut outcome, mut last) = (program.start().outcome, None);
        for taken in 0..script.len() + script.len() / 2 + EXTRA_EVENTS {
            self.steps += 1;
            let expansion = match &outcome {
                Outcome::State(state) => self.stepper.look(state),
                Outcome::Ended(ending) if ending.kind.is_defect() => {
                    return (GroupKey::all_of(program, ending, last).collect(), taken);
                }
                Outcome::Ended(_) => break,
            };
            if let Some(ending) = expansion.dead_end() {
                return (GroupKey::all_of(program, ending, None).collect(), taken);
            }
            let scripted =
                (0..rest.len()).rev().take(LOOK_AHEAD).find(|&at| expansion.events.binary_search(&rest[at]).is_ok());
            last = scripted.map(|at| rest.remove(at)).or_else(|| random.choice(&expansion.events).copied());
            let (Outcome::State(state), Some(event)) = (&outcome, last) else { break };
            let Some(next) = self.stepper.step(state, event) else { break };
            outcome = next;
        }
        (Vec::new(), 0)
    }
}
