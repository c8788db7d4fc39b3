//! Plays a run again in a changed spec, as nearly as that allows. It takes far less than a search, and most changes
//! fail it.

use std::sync::Arc;

use checker::engine::{EventId, Outcome, Program, Stepper};
use checker::explore::{Exploration, GroupKey};
use traces::sets::Trace;

/// How far ahead in the script it looks for an event that is enabled.
const LOOK_AHEAD: usize = 12;
/// The events that it may take beyond the script's length.
const EXTRA_EVENTS: usize = 12;

pub(super) struct QuickReplay {
    program: Arc<Program>,
    stepper: Stepper,
    pub steps: usize,
}

/// A true run of the changed spec.
#[derive(Default)]
pub(super) struct Played {
    /// The defects that it ends in, or goes round in.
    pub groups: Vec<GroupKey>,
    pub events: Vec<EventId>,
    /// The script's events that it could not take.
    pub missed: usize,
}

impl QuickReplay {
    pub fn new(program: &Arc<Program>) -> Self {
        Self { program: program.clone(), stepper: Stepper::new(program.clone()), steps: 0 }
    }

    pub fn play(&mut self, script: &Trace) -> Played {
        let cycle = &script.events[script.events.len() - script.cycle..];
        let mut played = self.follow(&[&script.events, cycle, cycle].concat());
        if played.groups.is_empty() && script.cycle > 0 {
            let along = Exploration::along(&self.program, 1, [played.events.clone()]);
            self.steps += 2 * played.events.len();
            played.groups = along.groups.iter().map(|it| it.key).filter(|it| it.kind.is_defect()).collect();
        }
        played
    }

    fn follow(&mut self, script: &[EventId]) -> Played {
        let (program, mut random) = (&self.program, fastrand::Rng::with_seed(script.len() as u64));
        let (mut rest, mut played) = (Vec::from_iter(script.iter().rev().copied()), Played::default());
        let mut outcome = program.start().outcome;
        while played.events.len() < script.len() + script.len() / 2 + EXTRA_EVENTS {
            self.steps += 1;
            let state = match &outcome {
                Outcome::State(state) => state,
                Outcome::Ended(ending) => {
                    let groups = GroupKey::all_of(program, ending, played.events.last().copied());
                    played.groups.extend(groups.filter(|it| it.kind.is_defect()));
                    break;
                }
            };
            let expansion = self.stepper.look(state);
            if let Some(ending) = expansion.dead_end() {
                played.groups.extend(GroupKey::all_of(program, ending, None));
                break;
            }
            let scripted =
                (0..rest.len()).rev().take(LOOK_AHEAD).find(|&at| expansion.events.binary_search(&rest[at]).is_ok());
            let event = scripted.map(|at| rest.remove(at)).or_else(|| random.choice(&expansion.events).copied());
            let Some(next) = event.and_then(|it| self.stepper.step(state, it)) else { break };
            played.events.extend(event);
            outcome = next;
        }
        Played { missed: rest.len(), ..played }
    }
}
