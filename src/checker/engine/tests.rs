//! One test for each sentence of the language that the conformance cases leave open.

use language::Spec;
use language::testing::example;

use super::*;
use crate::testing::{configured, explore, program};

const WORLD: &str = r#"
    constants: {"N": 3},
    enums: {"Colour": ["Red", "Green"]},
    classes: {"Node": {"level": "0..2", "next": "Node", "colour": "Colour"}, "Hub": {}},
    objects: {"hub": Object(class: "Hub"), "nodes": Object(class: "Node", count: "N", init: {"level": "index"})},
    events: {
        "a": System(), "b": System(), "c": System(), "say(n: 0..2)": System(),
        "up": System(effect: ["nodes[0].level = nodes[0].level + 1", "nodes[1].level = nodes[0].level"]),
        "Hub -> Node.ping": System(), "Node -> Node.ping": System(),
        "e": Environment(spontaneous: false, effect: "nodes[2].level = nodes[2].level + 1"),
        "f": Environment(spontaneous: false),
    },"#;

fn world(scenarios: &str) -> std::sync::Arc<Program> {
    program(&format!("Spec({WORLD} scenarios: [{scenarios}])"))
}

/// Drives `events` through a spec with the one scenario `S`. Gives what it then offers, or how the run ended.
#[track_caller]
fn check(scenario: &str, events: &str, expected: &str) {
    let script: Vec<String> =
        events.split(';').filter(|it| !it.is_empty()).map(|event| format!(r#"Request("{event}")"#)).collect();
    let program = world(&format!(r#"{scenario}, Test(name: "Drive", enabled: true, body: [{}])"#, script.join(",")));
    let mut outcome = program.start().outcome;
    for name in events.split(';').filter(|it| !it.is_empty()) {
        let Outcome::State(state) = &outcome else { panic!("the run ended before {name}") };
        let (situation, event) = (program.situation(state), program.event_named(name).unwrap());
        assert!(situation.enabled.contains(&event), "{name} is not enabled");
        outcome = program.step(&situation, event).outcome;
    }
    let ended = |ending: &Ending| {
        format!("{} {:?}", ending.kind, ending.culprits.iter().map(|it| it.fault.cause).collect::<Vec<_>>())
    };
    let found = match outcome {
        Outcome::Ended(ending) => ended(&ending),
        Outcome::State(state) => match program.situation(&state) {
            Situation { dead_end: Some(ending @ Ending { kind: Kind::Error, .. }), .. } => ended(&ending),
            _ if program.status(&state, 0) != Status::Active => format!("{:?}", program.status(&state, 0)),
            situation => {
                let list = |(sign, sync_kind): (&str, fn(SyncKind) -> bool)| {
                    program
                        .event_names(&situation.events(0, sync_kind))
                        .iter()
                        .map(|name| format!("{sign}{name}"))
                        .collect::<Vec<_>>()
                };
                let variables = program.variables(&state, 0).into_iter().map(|(name, value)| format!("{name}={value}"));
                let lists = [("!", SyncKind::requests as fn(_) -> _), ("?", SyncKind::waits), ("#", SyncKind::blocks)];
                lists.into_iter().flat_map(list).chain(variables).collect::<Vec<_>>().join(" ")
            }
        },
    };
    assert_eq!(found, expected);
}

#[test]
fn expressions_have_their_stated_values() {
    let program = world("");
    let Outcome::State(state) = program.start().outcome else { panic!() };
    let cases = [
        ("-1 % 5", "4"),
        ("-7 / 2", "-4"),
        ("7 / -2", "-3"),
        ("1 + 2 * 3 - 4", "3"),
        ("- -2", "2"),
        ("10 - 3 - 2", "5"),
        ("not 1 == 2 and true", "true"),
        ("true or false and false", "true"),
        ("!false && (false || true)", "true"),
        ("if false then 1 else 2 + 3", "5"),
        ("1 + if true then 1 else 2 + 3", "2"),
        ("min(3, max(1, abs(-2)))", "2"),
        ("sum(n: Node, n.level + n.index)", "6"),
        ("count(i: 1..N, i % 2 == 1)", "2"),
        ("count(b: bool, b)", "1"),
        ("forall(i: 1..0, false)", "true"),
        ("exists(c: Colour, c == nodes[0].colour)", "true"),
        ("hub.index", "0"),
        ("nodes[0].next", "none"),
        ("nodes[N - 1]", "nodes[2]"),
        ("nodes[0].next == none", "true"),
        ("nodes[1].colour", "Red"),
        ("false and 1 / 0 == 0", "false"),
        ("true or 1 / 0 == 0", "true"),
        ("exists(i: 0..1, 1 / (1 - i) == 1)", "true"),
        ("count(i: 0..1, 1 / (1 - i) == 1)", "DivisionByZero"),
        ("1 % 0", "DivisionByZero"),
        ("9223372036854775807 + 1", "Overflow"),
        ("-9223372036854775808 / -1", "Overflow"),
        ("-9223372036854775808 % -1", "0"),
        ("nodes[3]", "BadIndex { index: 3, count: 3 }"),
        ("nodes[-1]", "BadIndex { index: -1, count: 3 }"),
        ("nodes[0].next.level", "AttributeOfNone"),
        ("nodes[0].next.index", "AttributeOfNone"),
    ];
    for (text, expected) in cases {
        let expr = program.expression(text, None).unwrap();
        let found = program
            .evaluate(&expr, &state)
            .map_or_else(|fault| format!("{:?}", fault.cause), |it| program.show(it, expr.of));
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn patterns_match_what_they_name() {
    let waits =
        |pattern: &str, expected| check(&format!(r#"Monitor(name: "S", body: [WaitFor("{pattern}")])"#), "", expected);
    waits("say(3)", "");
    waits("nodes[0].next -> *.ping", "");
    waits("say(?n) when n > 0", "?say(1) ?say(2)");
    waits(
        "* -> nodes[1].* when true",
        "?hub -> nodes[1].ping() ?nodes[0] -> nodes[1].ping() ?nodes[1] -> nodes[1].ping() ?nodes[2] -> nodes[1].ping()",
    );
    waits("?s -> ?r.ping() when s == r and r.level == 2", "?nodes[2] -> nodes[2].ping()");
    waits("?s -> nodes[0].ping when s == hub", "?hub -> nodes[0].ping()");
    waits("say(1 / 0) when false", "error [DivisionByZero]");
}

#[test]
fn patterns_see_the_state_before_the_effect_and_statements_the_one_after() {
    let scenario = r#"Monitor(name: "S", vars: "x: 0..2", body: [WaitFor("up when nodes[0].level == 0"), Set("x = nodes[1].level"), Sync()])"#;
    check(scenario, "up", "x=1");
}

#[test]
fn bindings_come_from_the_first_match_and_requests_before_waits() {
    check(
        r#"Rule(name: "S", vars: ["x: 0..2", "y: 0..2"], body: [Sync(wait_for: "say(?x)", request: ["say(?y)", "say(?x)"]), Sync()])"#,
        "say(2)",
        "x=0 y=2",
    );
    check(
        r#"Rule(name: "S", vars: "x: 0..2", body: [Within(interrupt: "say(?x)", body: [Sync()]), Sync()])"#,
        "say(2)",
        "x=0",
    );
    check(
        r#"Rule(name: "S", vars: "x: 0..1", body: [WaitFor("say(?x)")])"#,
        "say(2)",
        "error [OutOfType { value: 2, low: 0, high: 1 }]",
    );
}

#[test]
fn a_trigger_sees_initial_values_and_is_evaluated_even_while_active() {
    let scenario = r#"Rule(name: "S", vars: "x: 0..2", trigger: "say(x)", retrigger: Restart, body: [Set("x = 2"), WaitFor("a"), WaitFor("b")])"#;
    check(scenario, "say(0);a;say(2)", "?b x=2");
    check(scenario, "say(0);a;say(0)", "?a x=2");
    check(r#"Rule(name: "S", trigger: "up when 1 / (1 - nodes[0].level) == 1")"#, "up", "error [DivisionByZero]");
}

#[test]
fn an_event_that_ends_the_body_by_interrupt_can_start_it_again() {
    check(r#"Rule(name: "S", trigger: "a", interrupt: "a", body: [WaitFor("b"), WaitFor("c")])"#, "a;b;a", "?b");
}

#[test]
fn a_lost_trigger_is_judged_by_a_fresh_start() {
    let with = |body: &str| {
        format!(r#"Monitor(name: "S", vars: "x: 0..2", trigger: "say(?x)", body: [{body}, WaitFor("a")])"#)
    };
    check(&with(r#"If(cond: "x == 2", then: [Exit])"#), "say(1);say(2);say(1)", "?a x=1");
    check(&with(r#"If(cond: "x == 2", then: [Exit])"#), "say(1);say(0)", "error [LostTrigger]");
    check(&with(r#"Assert("x > 0")"#), "say(1);say(0)", "safety [Assert]");
    check(
        r#"Monitor(name: "S", trigger: "a", body: [Repeat(times: 2, body: [WaitFor("b")])])"#,
        "a;b;a",
        "error [LostTrigger]",
    );
    check(r#"Monitor(name: "S", trigger: "a", body: [WaitFor("a"), WaitFor("b")])"#, "a;a", "?b");
}

#[test]
fn parallel_branches_move_in_written_order() {
    let scenario = r#"Rule(name: "S", vars: "x: 0..2", body: [Parallel([
        [Sync(until: "x == 1"), WaitFor("b")], [WaitFor("a"), Set("x = 1")], [Sync(until: "x == 1"), WaitFor("say(x)")]])])"#;
    check(scenario, "a", "?say(1) x=1");
    check(scenario, "a;c", "?b ?say(1) x=1");
    check(scenario, "a;say(1);b", "Finished");
    check(
        r#"Rule(name: "S", body: [Parallel([[WaitFor("a"), Exit], [WaitFor("a"), Assert(false)]]), Sync()])"#,
        "a",
        "Finished",
    );
}

#[test]
fn an_outer_interrupt_wins_and_interrupts_win_over_advancing() {
    let scenario = r#"Rule(name: "S", body: [Within(interrupt: "a", body: [
        Within(interrupt: ["a", "b"], body: [WaitFor("b"), Assert(false)]), WaitFor("say(0)")]), WaitFor("c")])"#;
    check(scenario, "a", "?c");
    check(scenario, "b", "?say(0)");
}

#[test]
fn blocks_spare_only_what_the_page_says() {
    check(r#"Rule(name: "S", body: [Sync(request: "a", block: "a")])"#, "", "!a #a");
    check(
        r#"Rule(name: "S", body: [Parallel([[Within(block: ["a", "b"], body: [Sync()])], [WaitFor("a")]])])"#,
        "",
        "?a #b",
    );
    let strict = r#"Rule(name: "S", strict: true, interrupt: "b", body: [WaitFor("a"), WaitFor(["b", "c when false", "say(1 / 0)", "say(nodes[1].level)"])])"#;
    check(strict, "", "?a #c #say(1)");
}

#[test]
fn loops_count_their_rounds() {
    let repeat = |times: &str| {
        format!(
            r#"Rule(name: "S", vars: "x: 0..2 = 2", body: [Repeat(times: "{times}", body: [Set("x = 0"), WaitFor("a")])])"#
        )
    };
    check(&repeat("x"), "a", "?a x=0");
    check(&repeat("x"), "a;a", "Finished");
    check(&repeat("-1"), "", "Finished");
    check(r#"Rule(name: "S", body: [Repeat(times: 10000, body: [])])"#, "", "Finished");
    check(r#"Rule(name: "S", body: [Repeat(times: 10001, body: [])])"#, "", "error [Spinning]");
    check(r#"Rule(name: "S", body: [Loop([Within(body: [WaitFor("a"), Break])]), WaitFor("b")])"#, "a", "?b");
}

#[test]
fn what_is_left_behind_is_no_part_of_the_state() {
    let states = |scenario: &str| explore(&world(scenario)).graph.state_count();
    assert_eq!(states(r#"Rule(name: "S", vars: "x: 0..2", body: [Request("say(?x)")])"#), 2);
    let rounds = r#"Repeat(times: 3, body: [Alt(cases: [Case(request: "a"), Case(request: "b", then: [Break])])])"#;
    assert_eq!(states(&format!(r#"Rule(name: "S", body: [{rounds}, Sync()])"#)), 4);
    assert_eq!(
        states(&format!(r#"Rule(name: "S", body: [Within(interrupt: "b", body: [Parallel([[{rounds}]])]), Sync()])"#)),
        4
    );
}

#[test]
fn the_first_row_that_applies_is_the_outcome() {
    let overflow = "OutOfType { value: 3, low: 0, high: 2 }";
    check(r#"Monitor(name: "S", trigger: "e", body: [Assert(false)])"#, "e", &format!("error [{overflow}]"));
    check(r#"Monitor(name: "S", block: "e")"#, "e", "safety [Blocked]");
    check(r#"Assumption(name: "S", trigger: "a", body: [Assert(false)])"#, "a", "safety [Assert]");
    check(
        r#"Assumption(name: "S", trigger: "f", invariant: false), Monitor(name: "M", block: "f")"#,
        "f",
        "assumption [Invariant]",
    );
    check(r#"Assumption(name: "S", trigger: "f", invariant: "1 / 0 == 0")"#, "f", "error [DivisionByZero]");
    check(r#"Monitor(name: "S", invariant: "nodes[0].level == 0", body: [WaitFor("up")])"#, "up", "Finished");
}

#[test]
fn a_restart_does_not_leave_a_must_but_coming_straight_back_does() {
    let groups = |fields: &str| {
        let scenarios = format!(
            r#"Assumption(name: "Poke", body: [Loop([Request("f")])]), Requirement(name: "S", trigger: "f", {fields})"#
        );
        explore(&world(&scenarios)).groups.len()
    };
    assert_eq!(groups(r#"retrigger: Restart, body: [Sync(wait_for: "a", must: true)]"#), 1);
    assert_eq!(groups(r#"body: [Sync(wait_for: "f", must: true)]"#), 0);
}

#[test]
fn switches_name_scenarios_or_instances_and_disable_wins() {
    let text = example("car-to-x-defects");
    let on = |config: Config| {
        let names =
            configured(&text, &config).instances.iter().map(|instance| instance.name.clone()).collect::<Vec<_>>();
        names.into_iter().filter(|name| name.starts_with("Driver")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(on(Config::new().enable("DriverObeysStopSignal( carB1 )")), "DriverObeysStopSignal(carB1)");
    assert_eq!(on(Config::new().disable("DriverObeysStopSignal").enable("DriverObeysStopSignal(carB1)")), "");
    let spec = std::sync::Arc::new(Spec::parse("car.ron", &text).unwrap());
    let problem = Program::compile(spec, &Config::new().disable("NoColision")).unwrap_err();
    assert_eq!(problem.headline(), "car.ron has no scenario or instance `NoColision`: did you mean `NoCollision`?");
}

#[test]
fn a_variable_can_span_all_64_bits() {
    let scenario = r#"Rule(name: "S", vars: ["b: bool", "x: -9223372036854775808..9223372036854775807 = -5"], body: [Set("x = x * x"), Sync()])"#;
    check(scenario, "", "b=false x=25");
}

#[test]
fn the_index_of_instances_changes_no_step() {
    let (mut random, mut wide, mut sizes) = (fastrand::Rng::with_seed(0), 0, std::collections::BTreeSet::new());
    for (text, exploration) in crate::testing::small_explorations(800, 200) {
        let (graph, program) = (&exploration.graph, exploration.program());
        let [mut plain, mut indexed] = [4, 0].map(|words| Stepper::with_plain_words(program.clone(), words));
        for state in (0..2 * graph.state_count()).map(|_| graph.state(random.u32(graph.state_ids()))) {
            let [expected, found] = [&mut plain, &mut indexed].map(|stepper| {
                let requests: Vec<_> = stepper.requests(state).map(|it| (it.instance, it.event)).collect();
                let it = stepper.expand(state);
                (
                    requests,
                    it.events.clone(),
                    it.successors.clone(),
                    it.endings.clone(),
                    it.odd_musts.clone(),
                    it.dead_ends.clone(),
                )
            });
            assert_eq!(found, expected, "{text}");
        }
        wide += usize::from(program.state_width() > 1);
        sizes.insert(program.event_count().div_ceil(64));
    }
    assert!(wide > 50 && sizes == [1, 2, 3].into(), "{wide} wide states, and events in {sizes:?} words");
}

#[test]
fn states_expand_in_blocks_as_they_do_one_by_one() {
    let (mut random, mut endings, mut odd_musts, mut dead_ends) = (fastrand::Rng::with_seed(0), 0, 0, 0);
    for (text, exploration) in crate::testing::small_explorations(400, 200) {
        let (graph, program) = (&exploration.graph, exploration.program());
        // Without plain words there are no blocks.
        let mut steppers = [4, 0].map(|words| Stepper::with_plain_words(program.clone(), words));
        for count in [20, 600, 20].into_iter().filter(|_| graph.state_count() > 0) {
            let states: Vec<u64> =
                (0..count).flat_map(|_| graph.state(random.u32(graph.state_ids()))).copied().collect();
            let [found, expected] = steppers.each_mut().map(|stepper| {
                let mut expansion = Expansion::default();
                stepper.expand_all(&states, &mut expansion);
                expansion
            });
            assert_eq!(found, expected, "{text}");
            endings += found.endings.len();
            odd_musts += found.odd_musts.len();
            dead_ends += found.dead_ends.len();
        }
    }
    assert!(endings > 1000 && odd_musts > 1000 && dead_ends > 1000, "{endings}, {odd_musts} and {dead_ends}");
}

#[test]
fn instances_that_are_too_many_for_their_size_are_refused() {
    let branches = vec![r#"[WaitFor("a(0)")]"#; 2000].join(", ");
    let cases = [
        (format!(r#"for_each: "i: 1..100000", body: [Parallel([{branches}])]"#), "variables and branches"),
        (r#"for_each: "i: 1..50000", block: "a(?x) when x == i""#.to_owned(), "pairs of an instance and an event"),
    ];
    for (fields, what) in cases {
        let text = format!(r#"Spec(events: {{"a(n: 1..900000)": System()}}, scenarios: [Rule(name: "R", {fields})])"#);
        let refusal = Program::compile(language::Spec::parse("", &text).unwrap().into(), &Config::new()).unwrap_err();
        assert!(refusal.headline().contains(what), "{}", refusal.headline());
    }
}
