//! Sets whose answers are known, or too large to enumerate.

use checker::engine::{Config, Program};
use checker::testing::{configured, explore, program};
use language::testing::example;

use super::*;

fn failing(program: &Arc<Program>) -> TraceSet {
    TraceSet::collect(&explore(program), &Collection::Violating(vec![Selector::default()])).unwrap()
}

#[test]
fn a_filter_can_make_an_infinite_set_finite_and_exact() {
    let set = failing(&configured(&example("philosophers"), &Config::new().set("N", 3)));
    assert_eq!(
        (set.count(), set.bounded(Bound::Length(None)).unwrap().caveats),
        (Count::Infinite, vec![Caveat::Bounded(11)])
    );
    let direct = set.apply(&FilterKind::Without.with("put")).unwrap();
    assert_eq!((direct.count(), direct.exactness()), (Count::Exact(6_u8.into()), "exact"));
}

#[test]
fn counts_pass_64_bits_and_samples_are_even() {
    let choices = |times| {
        failing(&program(&format!(
            r#"Spec(events: {{"e(n: 0..2)": System()}}, scenarios: [Rule(name: "R", body: [Repeat(times: {times}, body: [Request("e")]), Assert(false)])])"#
        )))
    };
    let huge = choices(100);
    assert_eq!(huge.count(), Count::Exact(BigUint::from(3_u8).pow(100)));
    assert_eq!(huge.nth(&(BigUint::from(3_u8).pow(100) - 1_u8)).unwrap().events, [EventId(2); 100]);
    let (small, mut random) = (choices(2), fastrand::Rng::with_seed(1));
    let drawn = counts((0..9000).map(|_| small.random_position(&mut random)));
    assert!(drawn.len() == 9 && drawn.values().all(|count| *count > 880_u16.into() && *count < 1120_u16.into()));
}

#[test]
fn dashboard_events_are_inert_only_while_no_driver_heeds_them() {
    let inert = |config: Config| {
        let set = failing(&configured(&example("car-to-x"), &config.disable("ObstacleReleasesWaitingCar")));
        set.inert_events()
            .into_iter()
            .map(|event| set.alphabet.program().unwrap().event_label(event))
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(
        inert(Config::new().disable("DriverObeysStopSignal")),
        ["showGo".to_owned(), "showStop".to_owned()].into()
    );
    assert!(!inert(Config::new()).contains("showStop"));
}

#[test]
fn aligned_traces_keep_their_own_events() {
    let [left, right] = [[0, 1, 2, 3], [0, 2, 4, 3]].map(|events| events.map(EventId));
    let rows: Vec<_> =
        align(&left, &right).iter().map(|row| row.map(|event| event.map_or(-1, |it| it.0 as i32))).collect();
    assert_eq!(rows, [[0, 0], [1, -1], [2, 2], [-1, 4], [3, 3]]);
}
