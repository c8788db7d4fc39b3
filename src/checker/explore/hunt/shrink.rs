//! Makes a run shorter by leaving events out, with no graph to search.

use crate::engine::{Ending, EventId, Outcome, Program, State, Stepper};
use crate::explore::groups::GroupKey;

pub(super) enum Goal {
    Group(GroupKey),
    /// Where a cycle begins.
    State(State),
}

/// Leaves out ever smaller stretches, until no one event can go or the steps are used up.
pub(super) fn shrink(
    program: &Program,
    stepper: &mut Stepper,
    start: &State,
    events: Vec<EventId>,
    goal: &Goal,
    steps: usize,
) -> Vec<EventId> {
    let mut trial = Trial { program, stepper, goal, steps };
    let Some(mut run) = trial.play(start, &events) else { return events };
    let mut size = run.len().div_ceil(2);
    while size > 0 && trial.steps > 0 {
        let (length, mut end) = (run.len(), run.len());
        while end > 0 && trial.steps > 0 {
            let from = end.saturating_sub(size);
            let rest: Vec<EventId> = run[end..].iter().map(|(_, event)| *event).collect();
            if let Some(shorter) = trial.play(&run[from].0, &rest) {
                run.splice(from.., shorter);
            }
            end = from;
        }
        size = if size == 1 && run.len() < length { 1 } else { size / 2 };
    }
    run.into_iter().map(|(_, event)| event).collect()
}

struct Trial<'a> {
    program: &'a Program,
    stepper: &'a mut Stepper,
    goal: &'a Goal,
    steps: usize,
}

impl Trial<'_> {
    /// The events taken up to the goal, each with the state before it. Those that cannot be taken are passed over,
    /// since they mostly follow from one that was left out.
    fn play(&mut self, from: &State, events: &[EventId]) -> Option<Vec<(State, EventId)>> {
        self.steps = self.steps.saturating_sub(events.len() + 1);
        let (program, goal) = (self.program, self.goal);
        let is_goal = |ending: &Ending, event| matches!(goal, Goal::Group(key) if GroupKey::all_of(program, ending, event).any(|it| it == *key));
        let is_there = |state: &State| matches!(goal, Goal::State(wanted) if wanted == state);
        let (mut state, mut run) = (from.clone(), Vec::new());
        for &event in events {
            if is_there(&state) {
                break;
            }
            match self.stepper.step(&state, event) {
                Some(Outcome::State(next)) => run.push((std::mem::replace(&mut state, next), event)),
                Some(Outcome::Ended(ending)) if is_goal(&ending, Some(event)) => {
                    run.push((state, event));
                    return Some(run);
                }
                _ => {}
            }
        }
        (is_there(&state) || self.stepper.look(&state).dead_end().is_some_and(|it| is_goal(it, None))).then_some(run)
    }
}
