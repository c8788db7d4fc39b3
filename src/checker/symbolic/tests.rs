use std::collections::BTreeMap;
use std::sync::Arc;

use language::Spec;
use language::testing::{example, fuzz_rounds};
use num_bigint::BigUint;
use serde_json::Value;

use super::{Halt, Reached};
use crate::engine::{Config, Kind, Program};
use crate::explore::{Exploration, GroupKey};
use crate::testing::{configured, explore, program, small_explorations};

fn solved(program: &Arc<Program>) -> Reached {
    let mut reached = Reached::of(program, u64::MAX).unwrap();
    reached.find_groups(u64::MAX).unwrap();
    reached
}

/// The explicit engine, given nothing but the states of an example, has to find its group.
fn assert_examples_are_real(program: &Arc<Program>, reached: &Reached, name: &str) {
    for (key, example) in &reached.examples {
        let alone = Exploration::along(program, 1, [[&example.events[..], &example.cycle].concat()]);
        let group = alone.groups.iter().find(|it| it.key == *key);
        assert!(group.is_some_and(|it| it.example.len() <= example.events.len()), "{}: {name}", key.title(program));
    }
}

fn assert_agrees(explicit: &Exploration, name: &str) {
    let (graph, reached) = (&explicit.graph, solved(explicit.program()));
    assert_eq!(reached.totals.states, graph.state_count().into(), "{name}");
    assert_eq!(reached.totals.transitions, graph.transition_count().into(), "{name}");
    let expected: BTreeMap<GroupKey, usize> = explicit.groups.iter().map(|it| (it.key, it.example.len())).collect();
    assert_eq!(Vec::from_iter(reached.examples.keys()), Vec::from_iter(expected.keys()), "{name}");
    assert_eq!(reached.vacuity, explicit.vacuity(), "{name}");
    for (key, example) in &reached.examples {
        assert!(example.is_shortest || graph.state_count() > 5_000, "{key:?}: {name}");
        assert!(!example.is_shortest || example.events.len() == expected[key], "{key:?}: {name}");
    }
    assert_examples_are_real(explicit.program(), &reached, name);
}

#[test]
fn it_agrees_with_the_explicit_engine_on_random_specs() {
    let mut kinds = BTreeMap::new();
    for (text, explicit) in small_explorations(fuzz_rounds(600) as u64, 2_000) {
        assert_agrees(&explicit, &text);
        explicit.groups.iter().for_each(|it| *kinds.entry((it.key.kind, it.cycle.is_empty())).or_insert(0) += 1);
    }
    assert!(kinds.len() == Kind::ALL.len() + 1 && kinds.values().all(|&count| count > 3), "{kinds:?}");
}

#[test]
fn it_agrees_with_the_explicit_engine_on_the_conformance_cases() {
    let mut seen = std::collections::HashSet::new();
    for file in ["cases", "games", "additions", "data"] {
        let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
        let cases = std::fs::read_to_string(format!("{root}/tests/conformance/{file}.json")).unwrap();
        for case in serde_json::from_str::<Vec<Value>>(&cases).unwrap().iter().filter(|it| it["exit"] != 2) {
            let arguments: Vec<&str> = case["args"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
            let config = arguments.windows(2).fold(Config::new(), |config, pair| match (pair[0], pair[1]) {
                ("--set", text) if let Some((name, value)) = text.split_once('=') => {
                    config.set(name, value.parse().unwrap())
                }
                ("--enable", name) => config.enable(name),
                ("--disable", name) => config.disable(name),
                _ => config,
            });
            if seen.insert((arguments[1].to_owned(), config.clone())) {
                let spec = Arc::new(Spec::read(format!("{root}/{}", arguments[1])).unwrap());
                assert_agrees(&explore(&Arc::new(Program::compile(spec, &config).unwrap())), &arguments.join(" "));
            }
        }
    }
    assert!(seen.len() > 60, "{}", seen.len());
}

#[test]
fn it_counts_what_could_never_be_listed() {
    let commit = solved(&configured(&example("two-phase-commit"), &Config::new().set("N", 30)));
    let expected: BigUint = [6_u8, 4, 2].map(|base| BigUint::from(base).pow(30)).iter().sum();
    assert_eq!((commit.totals.states, commit.examples.len()), (expected, 0));

    let table = configured(&example("philosophers"), &Config::new().set("N", 30));
    let reached = solved(&table);
    let found: Vec<_> = reached.examples.iter().map(|(key, it)| (key.kind, it.events.len(), it.is_shortest)).collect();
    assert_eq!(found, [(Kind::Deadlock, 30, true)]);
    assert_examples_are_real(&table, &reached, "philosophers");
}

#[test]
fn examples_are_real_even_where_they_are_not_shortest() {
    let mut longer = 0;
    for (text, explicit) in small_explorations(150, 500) {
        let mut hasty = program(&text);
        Arc::get_mut(&mut hasty).unwrap().thresholds.work_for_shortest_runs = 0;
        let mut reached = Reached::of(&hasty, u64::MAX).unwrap();
        reached.find_groups(u64::MAX).unwrap();
        assert!(reached.examples.keys().eq(explicit.groups.iter().map(|it| &it.key)), "{text}");
        assert_examples_are_real(explicit.program(), &reached, &text);
        for (example, group) in reached.examples.values().zip(&explicit.groups) {
            assert!(!example.is_shortest || example.events.len() == group.example.len(), "{text}");
            longer += usize::from(example.events.len() > group.example.len());
        }
    }
    assert!(longer > 0);
}

#[test]
fn work_that_runs_out_of_steps_can_go_on() {
    let road = program(&example("ring-road"));
    assert_eq!(Reached::of(&road, 1_000).err(), Some(Halt::OutOfSteps));
    let (mut reached, mut steps) = (Reached::of(&road, u64::MAX).unwrap(), 1_000);
    while reached.find_groups(steps) == Err(Halt::OutOfSteps) {
        steps *= 2;
    }
    assert!(steps > 4_000 && reached.examples.keys().eq(explore(&road).groups.iter().map(|it| &it.key)));
    assert_examples_are_real(&road, &reached, "ring road");
}

#[test]
fn wide_ranges_references_and_branches_are_read_as_the_engine_reads_them() {
    let specs = [
        r#"Spec(classes: {"C": {"n": "-5000000000..5000000000", "m": "0..100000"}}, objects: {"c": Object(class: "C", init: {"n": 1})},
        events: {"leap": System(effect: "c.n = c.n * -7"), "creep": System(effect: "c.m = (c.m + 1) % 90")},
        scenarios: [Rule(name: "R", body: [Loop([Request(["leap", "creep"])])])])"#,
        r#"Spec(classes: {"A": {}, "Node": {"next": "Node", "grid": "[[bool; 2]; 1]"}},
        objects: {"a": Object(class: "A", count: 2), "node": Object(class: "Node", count: 3)},
        definitions: {"depth(n: Node)": "if n.next == none then 0 else 1 + depth(n.next)"},
        events: {"link(n: Node, m: Node)": Environment(effect: "n.next = m"),
            "mark": Environment(effect: "node[0].next.grid[0][depth(node[1])] = true")},
        scenarios: [Monitor(name: "Flat", invariant: "sum(n: Node, depth(n)) < 3 and node[1].grid != [[true, true]]")])"#,
        r#"Spec(events: {"a": System(), "b": Environment(), "c": System()}, timing: Interleaved,
        scenarios: [Rule(name: "R", vars: "x: 0..1", body: [Parallel([
            [Sync(until: "x == 1", must: true), Request("c")], [Request("a"), Set("x = 1")]])])])"#,
    ];
    specs.iter().for_each(|text| assert_agrees(&explore(&program(text)), text));
}

#[test]
fn what_it_cannot_take_is_refused_by_name() {
    let refusal = |attribute: &str, effect: &str, scenario: &str| {
        let text = format!(
            r#"Spec(classes: {{"Box": {{"held": "{attribute}"}}}}, objects: {{"box": Object(class: "Box")}},
            events: {{"go": Environment(effect: "{effect}")}}, scenarios: [{scenario}])"#
        );
        match Reached::of(&program(&text), u64::MAX).err() {
            Some(Halt::Refused(reason)) => reason,
            other => panic!("{other:?}: {text}"),
        }
    };
    let whole = r#"Monitor(name: "M", invariant: "contains(box.held, false)")"#;
    assert!(refusal("[bool; 40]", "box.held[0] = true", whole).contains("`box.held` (line 2)"));
    let long = r#"Monitor(name: "Patient", body: [Repeat(times: 100000, body: [WaitFor("go")])])"#;
    assert!(refusal("bool", "box.held = true", long).contains("Patient"));
}
