//! One run of a hunt.

use std::hash::BuildHasher;

use language::Side;
use rustc_hash::FxBuildHasher;

use super::{Hunt, note};
use crate::engine::{EventId, Place, Program, State};
use crate::explore::groups::GroupKey;
use crate::explore::search::Trail;

const MOST_RESTART_POINTS: usize = 256;
/// No run goes on from a restart point that is deeper.
const DEEPEST_RESTART_POINT: usize = 100_000;
const LONGEST_RUN: usize = 5_000;
/// Margins take the plain semantics, which cost as much as many steps. So they are sampled, except after a new step.
const STEPS_PER_MARGIN: usize = 64;

/// How much a run likes each event. Runs with biases of their own reach corners that fair dice hardly ever do, such
/// as a full queue that is never served.
#[derive(Clone, Copy)]
enum Bias {
    Even,
    ByName(u64),
    ByEvent(u64),
}

impl Bias {
    fn weight(self, program: &Program, event: EventId) -> u64 {
        let (salt, subject) = match self {
            Self::Even => return 1,
            Self::ByName(salt) => (salt, program.signature_of(event)),
            Self::ByEvent(salt) => (salt, event.index()),
        };
        [1, 32, 32, 1024][fastrand::Rng::with_seed(FxBuildHasher.hash_one((salt, subject))).usize(..4)]
    }
}

impl Hunt {
    pub(super) fn walk(&mut self) {
        let Self { program, stepper, random, novelty, found, effort, restart_points, cycle_queries, .. } = self;
        let restart_point = match random.u8(..4) {
            0 => restart_points.len() - 1,
            1 => {
                restart_points.len()
                    - 1
                    - random.usize(..restart_points.len()).min(random.usize(..restart_points.len()))
            }
            _ => 0,
        };
        let (mut events, mut state) = restart_points[restart_point].clone();
        let bias = [Bias::Even, Bias::ByName(random.u64(..)), Bias::ByEvent(random.u64(..))][random.usize(..3)];
        let cycle_query = random.choice(cycle_queries.iter().copied()).filter(|_| random.u8(..3) == 0);
        // The states since the run last did something that would rule the cycle out.
        let (mut suspect_states, mut has_circled) = (Trail::default(), false);
        let (mut newest, mut weights) = (None, Vec::new());
        effort.runs += 1;
        // Each length gets as many steps in all as any other. A run that shows something new goes on for longer.
        let shortest: usize = if restart_point == 0 { 64 } else { 8 };
        let patience = shortest << random.u8(..).trailing_zeros().min(6);
        let (mut steps_left, last_step) = (patience, effort.steps + LONGEST_RUN);
        while steps_left > 0 && effort.steps < last_step {
            steps_left -= 1;
            effort.steps += 1;
            effort.deepest = effort.deepest.max(events.len());
            let expansion = stepper.expand(&state);
            if let Some(ending) = expansion.dead_end() {
                note(found, GroupKey::all_of(program, ending, None), || events.clone());
            }
            for (slot, ending) in &expansion.endings {
                let last = expansion.events[*slot];
                note(found, GroupKey::all_of(program, ending, Some(last)), || [&events[..], &[last]].concat());
            }
            let stays = |slot: usize, next: &[u64]| match cycle_query {
                Some(Some(must)) => {
                    stays_at(program, must, &state, next) && !expansion.odd_musts.contains(&(slot, must))
                }
                Some(None) => program.side(expansion.events[slot]) == Side::System,
                None => false,
            };
            if cycle_query.is_some() {
                suspect_states.insert(state.clone());
            }
            weights.clear();
            weights.extend(expansion.events.iter().enumerate().map(|(slot, &event)| {
                let Ok(next) = expansion.successor(slot) else { return 0 };
                let closes_cycle = stays(slot, next) && suspect_states.contains(next);
                has_circled |= closes_cycle;
                let keenness = if next == &state[..] {
                    1
                } else if stays(slot, next) {
                    256
                } else {
                    4
                };
                keenness * bias.weight(program, event)
            }));
            let Some(slot) = draw(&weights, random) else { break };
            let Ok(next) = expansion.successor(slot) else { break };
            if !stays(slot, next) {
                suspect_states.clear();
            }
            let event = expansion.events[slot];
            let is_new = novelty.note_step(program, &state, event, next);
            let has_new_margin =
                (is_new || effort.steps % STEPS_PER_MARGIN == 0) && novelty.note_margins(program, &state, event);
            events.push(event);
            state = State::from_slice(next);
            if is_new || has_new_margin {
                steps_left = steps_left.max(shortest);
                newest = Some((events.len(), state.clone()));
            }
        }
        if let Some((length, state)) = newest.filter(|(length, _)| *length < DEEPEST_RESTART_POINT) {
            if restart_points.len() == MOST_RESTART_POINTS {
                restart_points.remove(random.usize(1..MOST_RESTART_POINTS));
            }
            restart_points.push((events[..length].to_vec(), state));
        }
        if has_circled {
            self.effort.steps += events.len();
            let states = crate::explore::states_along(&mut self.stepper, &self.restart_points[0].1, &events);
            self.circling.extend(states);
        }
    }
}

fn stays_at(program: &Program, must: Place, before: &[u64], after: &[u64]) -> bool {
    program.rests_at(before, must) && program.rests_at(after, must)
}

/// A position, by its weight. Nothing, if all are 0.
fn draw(weights: &[u64], random: &mut fastrand::Rng) -> Option<usize> {
    let mut left = random.u64(..weights.iter().sum::<u64>().max(1));
    weights.iter().position(|&weight| left.checked_sub(weight).map(|rest| left = rest).is_none())
}
