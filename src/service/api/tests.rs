use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use language::testing::example;

use crate::api::*;

fn spec(name: &str) -> Spec {
    Spec::parse(name, &example(name)).unwrap()
}

fn panic_of<T>(work: impl FnOnce() -> T) -> String {
    *catch_unwind(AssertUnwindSafe(work)).err().expect("it passed").downcast::<String>().unwrap()
}

/// Any number of `a`s and `b`s, and then one of two mistakes. The second takes twelve `b`s.
const LOOPING: &str = r#"Spec(classes: {"C": {"n": "0..12"}}, objects: {"c": Object(class: "C")},
    events: {"a": System(), "b": System(effect: "c.n = min(c.n + 1, 12)"), "early": System(), "late": System()},
    scenarios: [Rule(name: "R", body: [Loop([Request(["a", "b", "early", "late when c.n == 12"])])]),
        Monitor(name: "M", block: ["early", "late"])])"#;

#[test]
fn an_incomplete_search_gives_no_exact_count_and_passes_no_assertion() {
    let limits = Limits::new().states(100);
    let part = limits.run(|| spec("car-to-x-defects").explore(&Config::new())).unwrap().unwrap();
    let failing = part.failing().unwrap();
    assert_eq!(failing.count(), None);
    assert!(matches!(part.groups()[0].traces, Count::AtLeast(_)));

    let part = limits.run(|| spec("car-to-x").explore(&Config::new())).unwrap().unwrap();
    assert!(panic_of(|| part.assert_sound()).starts_with("Incomplete"));
    assert!(panic_of(|| part.assert_always("true")).contains("is not shown to hold"));
    let check = |limits| spec("car-to-x").check(&Config::new(), limits).unwrap();
    assert!(panic_of(|| check(&limits).assert_sound()).starts_with("Incomplete"));
    let unlimited = Limits::new();
    check(&unlimited).assert_sound();
    let whole = spec("car-to-x").explore(&Config::new()).unwrap();
    whole.assert_sound();
    whole.assert_always("true");
    assert!(panic_of(|| whole.assert_violates(Kind::Safety, "NoCollision")).contains("No defect"));
}

#[test]
fn assertions_show_the_run() {
    let analysis = Spec::parse("", LOOPING).unwrap().explore(&Config::new()).unwrap();
    assert_eq!(analysis.assert_violates(Kind::Safety, "M").example, ["early"]);
    assert_eq!(analysis.assert_reachable("c.n == 2"), ["b", "b"]);
    assert!(panic_of(|| analysis.assert_sound()).contains("safety of M at early, after: early"));
    assert_eq!(panic_of(|| analysis.assert_always("c.n < 2")), "`c.n < 2` is false after: b; b");
    assert!(panic_of(|| analysis.assert_reachable("c.n > 12")).contains("in no state"));
}

#[test]
fn any_call_can_be_cancelled_or_limited() {
    let (spec, cancel) = (spec("philosophers"), Cancel::new());
    let failing = spec.explore(&Config::new()).unwrap().failing().unwrap();
    let limits = Limits::new().time(Duration::from_millis(20));
    assert_eq!(limits.run(|| failing.up_to(1_000_000).map(|it| it.count())).err(), Some(Stop::Time));
    cancel.cancel();
    let outcome =
        Limits::new().cancelled_by(&cancel).run(|| spec.explore(&Config::new())).map_err(Error::from).and_then(|it| it);
    assert_eq!(outcome.err(), Some(Error::Stopped(Stop::Cancelled)));
}

#[test]
fn a_difference_keeps_nothing_that_a_bound_hid() {
    let all = Spec::parse("", LOOPING).unwrap().explore(&Config::new()).unwrap().failing().unwrap();
    let [short, long] = [3, 6].map(|length| all.without("late").unwrap().up_to(length).unwrap());
    let rest = long.difference(&short).unwrap();
    assert_eq!((rest.count(), rest.caveats()), (Some(0.into()), short.caveats()));
    let both = long.union(&short).unwrap();
    assert_eq!(both.caveats(), ["of infinitely many, all with at most 3 events and some longer ones"]);
    let rest = all.difference(&all.simple_paths(2).unwrap()).unwrap();
    assert!(rest.caveats()[0].starts_with("perhaps with traces that should have gone"), "{:?}", rest.caveats());
}

#[test]
fn a_bound_names_the_groups_that_it_leaves_out() {
    let all = Spec::parse("", LOOPING).unwrap().explore(&Config::new()).unwrap().failing().unwrap();
    assert_eq!(all.up_to(12).unwrap().caveats()[1], "with none of safety of M at late, whose traces are all longer");
    let usual = all.finite().unwrap();
    assert_eq!(usual.caveats(), ["of infinitely many, all with at most 13 events"]);
    assert_eq!(usual.with("late").unwrap().count(), Some(1.into()));
    assert_eq!(usual.apply("length", "2..3").unwrap().count(), Some(6.into()));
}

#[test]
fn every_class_is_listed() {
    let log = Log::from_traces((0..150).map(|id| ["open".to_owned(), format!("close({id})")])).unwrap();
    assert_eq!(log.traces().complements().unwrap().len(), 150);
}

#[test]
fn a_run_steps_forth_and_back() {
    let config = Config::new().with_scenario(r#"Requirement(name: "NoA", block: "a")"#);
    let mut run = Spec::parse("", LOOPING).unwrap().start(&config).unwrap();
    run.assert_takes(&["b", "b"]);
    assert_eq!(run.value("c.n + 1"), Ok(Value::Integer(3)));
    assert_eq!(Vec::from_iter(run.active()[2].blocked.iter().map(Event::to_string)), ["a"]);
    assert!(matches!(run.take("a"), Err(Error::NotEnabled { reason, .. }) if reason.contains("NoA")));
    assert!(panic_of(|| run.assert_not_enabled("b")).contains("is enabled after: b; b"));
    assert!(panic_of(|| run.assert_takes(&["early"])).contains("a safety violation"));
    assert_eq!((run.enabled(), run.undo().unwrap().name, run.violation()), (Vec::new(), "early".to_owned(), None));

    let first = spec("car-to-x").start(&Config::new()).unwrap().enabled().remove(0);
    assert_eq!(
        (first.sender.as_deref(), first.receiver.as_deref(), first.by_system),
        (Some("env"), Some("carA1"), false)
    );
}

#[test]
fn a_log_is_judged() {
    let (spec, config) = (Spec::parse("", LOOPING).unwrap(), Config::new());
    let log = Log::from_traces([&["a", "b"][..], &["a", "late"], &["early"]]).unwrap();
    let judged: Vec<_> =
        spec.replay(&config, &log).unwrap().into_iter().map(|it| (it.verdict, it.at, it.kind)).collect();
    let failed = |at, kind| (Verdict::False, Some(at), Some(kind));
    assert_eq!(judged, [(Verdict::TrueSoFar, None, None), failed(2, Kind::NotEnabled), failed(1, Kind::Safety)]);
    assert!(panic_of(|| spec.assert_allows(&config, &log)).starts_with("trace 2 fails at event 2"));
    spec.assert_allows(&config, &Log::from_traces([["a", "other"]]).unwrap().skip_undeclared());
}
