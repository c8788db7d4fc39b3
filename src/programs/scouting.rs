//! Random runs, which find most of a program's events and threads before the checker needs room for them.
//!
//! They decide nothing. What they miss, the checker comes upon, and it is then given more room and starts again.

use std::collections::BTreeSet;

use checker::budget;
use checker::engine::HostError;

use crate::options::Options;
use crate::threads::Set;
use crate::words::Event;
use crate::world::{Slot, Tables, World};

/// A thread with more states than this gets room for the most that it may have.
pub(crate) const FEW_STATES: usize = 64;

/// How far to go.
pub(crate) struct Effort {
    /// The steps that may bring nothing new.
    pub patience: usize,
    pub most_news: usize,
}

/// Begins at the worlds that the checker has had no room for, and then at the start.
pub(crate) fn scout(
    tables: &mut Tables,
    options: &Options,
    is_on: &dyn Fn(Slot) -> bool,
    mut footholds: Vec<World>,
    Effort { patience, most_news }: Effort,
) -> Result<(), HostError> {
    let start = tables.start(is_on)?;
    let (mut random, first_size, mut idle) = (fastrand::Rng::with_seed(patience as u64), size(tables), 0);
    let (mut known, mut here) = (first_size, None);
    while idle < patience && known < first_size + most_news && start.failures.is_empty() {
        budget::checkpoint();
        let world = here.take().or_else(|| footholds.pop()).unwrap_or_else(|| start.after.clone());
        let mut events = enabled(tables, options, &world)?;
        random.shuffle(&mut events);
        // Trying all of them costs too much where there are many, and the checker will anyway.
        for event in events.into_iter().take(4) {
            let stride = tables.step(&world, event, is_on)?;
            if stride.failures.is_empty() && stride.after != world && (here.is_none() || size(tables) > known) {
                here = Some(stride.after);
            }
        }
        idle = if size(tables) > known { 0 } else { idle + 1 };
        known = size(tables);
    }
    Ok(())
}

/// Of all that the checker needs room for.
fn size(tables: &Tables) -> usize {
    let states = tables.threads.states.iter().map(|it| it.len().min(FEW_STATES + 1));
    let others = tables.values.iter().map(BTreeSet::len).chain(tables.slots.iter().copied());
    tables.threads.words.events.len() + tables.queues.len() + states.chain(others).sum::<usize>()
}

fn enabled(tables: &mut Tables, options: &Options, world: &World) -> Result<Vec<Event>, HostError> {
    let mut requests = BTreeSet::from_iter(options.arrivals(&world.queue));
    for (&(name, _), &local) in &world.threads {
        let priority = options.priority(&tables.threads, name, local);
        requests.extend(tables.threads.locals[local].requests.iter().map(|&event| (priority, event)));
    }
    let (mut enabled, mut best) = (Vec::new(), None);
    for (priority, event) in requests.into_iter().rev() {
        let mut is_free = best.is_none_or(|best| priority == best);
        for &local in world.threads.values() {
            is_free = is_free && tables.threads.has(local, Set::Block, event)? != Ok(true);
        }
        if is_free {
            best = Some(priority);
            enabled.push(event);
        }
    }
    Ok(enabled)
}
