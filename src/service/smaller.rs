//! Constants to offer where a spec has too many states to store.

use std::sync::Arc;

use checker::engine::{Kind, Program};
use checker::explore::{Exploration, Growth, Limits};

/// A graph of this size is there at once.
const SMALL_GRAPH_STATES: usize = 60_000;
const MOST_OFFERS: usize = 3;

#[derive(Debug, PartialEq, Eq)]
pub struct Smaller {
    pub constant: String,
    pub value: i64,
    /// Absent where lowering this constant alone is not enough.
    pub states: Option<usize>,
}

/// The constants that save most, each with a value as high as was found to give a handy graph.
pub fn smaller_constants(program: &Arc<Program>) -> Vec<Smaller> {
    let limits = Limits { states: SMALL_GRAPH_STATES, ..Limits::default() };
    let mut growth = Growth::of(&Exploration::along(program, SMALL_GRAPH_STATES / 10, []).graph);
    growth.try_constants(program);
    let offers = growth.lowerings.into_iter().take(MOST_OFFERS).map(|lowering| {
        let mut best = Smaller { constant: lowering.constant, value: lowering.value, states: None };
        let (mut low, mut high) = (1, lowering.value);
        while low <= high {
            let value = low.midpoint(high);
            let lowered = program.with(&program.config.clone().set(&best.constant, value));
            let explored = lowered.ok().map(|it| Exploration::of(Arc::new(it), &limits));
            // A value that breaks the spec is too low.
            let sound = explored
                .filter(|it| it.graph.failed_start.is_none() && it.groups.iter().all(|it| it.key.kind != Kind::Error));
            match sound {
                Some(it) if !it.is_complete() => high = value - 1,
                Some(it) => (best.value, best.states, low) = (value, Some(it.graph.state_count()), value + 1),
                None => low = value + 1,
            }
        }
        best
    });
    offers.collect()
}

#[test]
fn the_highest_value_that_fits_is_offered() {
    let config = checker::engine::Config::new().set("N", 12);
    let program = checker::testing::configured(&language::testing::example("two-phase-commit"), &config);
    let states = Some(6_usize.pow(6) + 4_usize.pow(6) + 2_usize.pow(6));
    assert_eq!(smaller_constants(&program), [Smaller { constant: "N".to_owned(), value: 6, states }]);
}
