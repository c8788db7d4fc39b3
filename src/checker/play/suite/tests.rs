use std::collections::BTreeSet;

use language::Side;
use language::testing::example;

use super::{Cover, Suite, passed_in};
use crate::testing::naive::{Arrow, Model};
use crate::testing::{explore, program, small_explorations};

fn items(model: &Model<'_>, cover: Cover, arrows: &[(usize, &Arrow)]) -> BTreeSet<(usize, usize)> {
    let program = model.program;
    let steps = arrows.iter().map(|(state, arrow)| program.step(&model.situations[*state], arrow.event));
    match cover {
        Cover::Events => arrows.iter().map(|(_, arrow)| (0, arrow.event.index())).collect(),
        Cover::Transitions => arrows.iter().map(|(state, arrow)| (*state, arrow.event.index())).collect(),
        Cover::Statements => steps.chain([program.start()]).flat_map(|step| passed_in(program, step)).collect(),
    }
}

/// Adds states for as long as the rule lets one in.
fn closure(model: &Model<'_>, joins: impl Fn(usize, &BTreeSet<usize>) -> bool) -> BTreeSet<usize> {
    let mut states = BTreeSet::new();
    while let Some(next) = (0..model.arrows.len()).find(|it| !states.contains(it) && joins(*it, &states)) {
        states.insert(next);
    }
    states
}

#[test]
fn a_suite_takes_all_that_can_be_taken_never_ends_badly_and_leaves_no_output_due() {
    let (mut steps, mut rests) = (0, 0);
    for (text, exploration) in small_explorations(300, 200) {
        let Some(model) = Model::of(exploration.program()) else {
            assert!(Suite::of(&exploration, Cover::Statements).tests.is_empty());
            continue;
        };
        let is_output = |it: &Arrow| model.program.side(it.event) == Side::System;
        let is_among = |it: &Arrow, states: &BTreeSet<usize>| it.target.as_ref().is_ok_and(|it| states.contains(it));
        let bad = closure(&model, |state, bad| {
            let is_lost = |it: &Arrow| is_output(it) && (it.target.is_err() || is_among(it, bad));
            let arrows = &model.arrows[state];
            model.situations[state].dead_end.is_some() || !arrows.is_empty() && arrows.iter().all(is_lost)
        });
        let fine_from = |state: usize| model.arrows[state].iter().filter(|it| it.target.is_ok() && !is_among(it, &bad));
        let reached = closure(&model, |state, known| {
            let is_target = |it: &Arrow| it.target.as_ref().ok() == Some(&state);
            !bad.contains(&state) && (state == 0 || known.iter().any(|&it| fine_from(it).any(is_target)))
        });
        let outputs = |state| fine_from(state).filter(|it| is_output(it));
        let can_rest =
            closure(&model, |state, known| outputs(state).count() == 0 || outputs(state).any(|it| is_among(it, known)));
        let fine: Vec<_> = reached.iter().flat_map(|&state| fine_from(state).map(move |it| (state, it))).collect();
        for cover in [Cover::Events, Cover::Statements, Cover::Transitions] {
            let suite = Suite::of(&exploration, cover);
            if suite.tests.is_empty() {
                let start = if reached.is_empty() { BTreeSet::new() } else { items(&model, cover, &[]) };
                assert!(reached.is_empty() || items(&model, cover, &fine) == start, "{cover:?} of {text}");
                continue;
            }
            let taken: Vec<_> = suite.tests.iter().flat_map(|test| model.follow(0, test)).collect();
            let wanted = items(&model, cover, &fine);
            assert!(taken.len() == suite.event_count() && taken.iter().all(|(_, it)| is_among(it, &reached)), "{text}");
            assert_eq!(items(&model, cover, &taken), wanted, "{cover:?} of {text}");
            assert_eq!([suite.covered, suite.coverable], [wanted.len(); 2], "{cover:?} of {text}");
            for test in &suite.tests {
                let end = *model.follow(0, test).last().unwrap().1.target.as_ref().unwrap();
                assert!(outputs(end).count() == 0 || !can_rest.contains(&end), "{cover:?} of {text}");
                rests += usize::from(can_rest.contains(&end));
            }
            steps += taken.len();
        }
    }
    assert!(steps > 4_000 && rests > 200, "{steps} and {rests}");
}

#[test]
fn the_examples_take_at_most_eight_events_for_each_transition() {
    for name in [
        "car-to-x",
        "elevator",
        "level-crossing",
        "philosophers",
        "production-cell",
        "ring-road",
        "two-phase-commit",
        "warehouse",
    ] {
        let suite = Suite::of(&explore(&program(&example(name))), Cover::Transitions);
        assert!(suite.event_count() <= 8 * suite.covered, "{name}: {} for {}", suite.event_count(), suite.covered);
    }
}
