//! Who picks the events when the user presses Step or Play, and how far that goes.

use std::sync::{Arc, Mutex, PoisonError};

use service::engine::{EventId, Program};
use service::explore::Limits;
use service::play::{Follower, Guides, Horizon, Player, Run, Strategy, SystemPlayer};
use service::spec::Side;
use service::{Same, Task, Workers};

use super::breakpoints::Stops;
use super::timeline::Timeline;

/// One command plays no more events than this, so that an endless run cannot fill the memory.
pub(crate) const LONGEST_PLAY: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Driving {
    /// With none, the user plays the system.
    pub system: Option<Strategy>,
    pub environment: Opponent,
    pub seed: u64,
    /// Events a second, for Play.
    pub speed: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opponent {
    User,
    Random,
    /// It plays to win, and at random where it cannot.
    CounterPlay,
}

impl Default for Driving {
    fn default() -> Self {
        Self { system: Some(Strategy::Smart(Horizon::All)), environment: Opponent::Random, seed: 0, speed: 3.0 }
    }
}

impl Driving {
    pub fn is_counter_play(self) -> bool {
        self.system.is_none() && self.environment == Opponent::CounterPlay
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    Steps(usize),
    /// Up to the next state in which the system has nothing to do.
    Superstep,
}

impl Goal {
    fn is_reached(self, program: &Program, played: usize, mut enabled: impl Iterator<Item = EventId>) -> bool {
        match self {
            Goal::Steps(steps) => played >= steps,
            Goal::Superstep => {
                played >= LONGEST_PLAY || played > 0 && enabled.all(|event| program.side(event) != Side::System)
            }
        }
    }
}

pub(crate) struct Played {
    pub run: Run,
    /// The breakpoint that stopped it.
    pub hit: Option<String>,
    /// Whether the system had to choose where no event was safe.
    pub was_hopeless: bool,
    /// Whether the environment took the place of the user's pick.
    pub was_cut_in: bool,
}

type PlayerChoice = (Option<Strategy>, Opponent, u64, Option<Same<Guides>>);

#[derive(Default)]
pub(crate) struct Driver {
    /// Kept from one command to the next, so that a seed gives one stream of choices.
    player: Option<(PlayerChoice, Arc<Mutex<Player>>)>,
    pub busy: Option<Task<Played>>,
    /// Steps asked for while the worker was busy.
    pub queued: usize,
    /// While playing, the time at which the next event is due.
    pub playing: Option<f64>,
}

impl Driver {
    pub fn stop(&mut self) {
        (self.busy, self.queued, self.playing) = (None, 0, None);
    }

    /// Goes along the recorded run. Gives the goal that remains at its end, or the breakpoint that stopped it.
    pub fn follow(
        program: &Program,
        timeline: &mut Timeline,
        stops: &Stops,
        goal: Goal,
    ) -> Result<Option<Goal>, String> {
        let mut played = 0;
        while let Some(event) = timeline.next_event() {
            timeline.seek(timeline.cursor + 1);
            played += 1;
            let Some(after) = timeline.state() else { return Ok(None) };
            stops.hit(&timeline.branch().states[timeline.cursor - 1], event, after).map_or(Ok(()), Err)?;
            let enabled = std::iter::once_with(|| program.situation(after).enabled).flatten();
            if goal.is_reached(program, played, enabled) {
                return Ok(None);
            }
        }
        Ok(Some(if let Goal::Steps(steps) = goal { Goal::Steps(steps - played) } else { goal }))
    }

    pub fn choose_player(&mut self, program: &Arc<Program>, driving: Driving, guides: Option<&Arc<Guides>>) {
        let needs_graph =
            driving.system == Some(Strategy::Smart(Horizon::All)) || driving.environment == Opponent::CounterPlay;
        let guides = guides.filter(|_| needs_graph);
        let choice = (driving.system, driving.environment, driving.seed, guides.map(Same::of));
        if self.player.as_ref().is_none_or(|(present, _)| *present != choice) {
            let system = SystemPlayer::new(program, driving.system.unwrap_or(Strategy::First), guides.cloned());
            let mut player = Player::new(program.clone(), system, driving.seed);
            player.counter_play =
                guides.filter(|_| driving.environment == Opponent::CounterPlay).cloned().map(Follower::environment);
            player.user = if driving.system.is_none() {
                Some(Side::System)
            } else {
                (driving.environment == Opponent::User).then_some(Side::Environment)
            };
            self.player = Some((choice, Arc::new(Mutex::new(player))));
        }
    }

    /// Plays on from the cursor, on a worker.
    pub fn play(
        &mut self,
        workers: &Workers,
        limits: &Limits,
        program: Arc<Program>,
        timeline: &Timeline,
        stops: Arc<Stops>,
        (goal, pick): (Goal, Option<EventId>),
    ) {
        let (Some((_, player)), Some(start)) = (&self.player, timeline.state().cloned()) else { return };
        let (player, past) = (player.clone(), timeline.past().to_vec());
        self.busy = Some(workers.start(limits, move || {
            let mut player = player.lock().unwrap_or_else(PoisonError::into_inner);
            let (mut before, mut hit) = (start.clone(), None);
            let hopeless = player.hopeless;
            player.user_pick = pick;
            let run = player.play(&past, start, |state, played, enabled| {
                hit = played.last().and_then(|&event| stops.hit(&before, event, state));
                before.clone_from(state);
                hit.is_none() && !goal.is_reached(&program, played.len(), enabled.iter().copied())
            });
            let was_cut_in = pick.zip(run.events.first()).is_some_and(|(pick, first)| pick != *first);
            Ok(Played { run, hit, was_cut_in, was_hopeless: player.hopeless > hopeless })
        }));
    }
}
