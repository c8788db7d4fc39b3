//! Included files, templates, deadlines and names in backticks.

use super::*;
use crate::engine::{Kind, Outcome};

/// Reads the first of these files.
fn read(files: &[(&str, &str)]) -> Result<Spec, Diagnostics> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("parts")).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    Spec::read(folder.path().join(files[0].0))
}

#[test]
fn files_are_included_once_and_the_outermost_decides() {
    let spec = read(&[
        (
            "main.ron",
            r#"Spec(include: ["parts/a.ron", "b.ron"], constants: {"N": 3}, scenarios: [Rule(name: "Main")])"#,
        ),
        ("parts/a.ron", r#"Spec(include: "../base.ron", fair: true, scenarios: [Rule(name: "A", block: "go")])"#),
        ("b.ron", "\u{feff}Spec(\r\ninclude: \"base.ron\", timing: Interleaved)\r\n"),
        (
            "base.ron",
            r#"Spec(constants: {"N": 1, "M": 1}, timing: SystemFirst, fair: false, events: {"go": System()})"#,
        ),
    ])
    .unwrap();
    assert_eq!((spec.constants[0].value, spec.timing, spec.fair), (3, Timing::Interleaved, true));
    assert_eq!(Vec::from_iter(spec.scenarios.iter().map(|it| &it.name)), ["A", "Main"]);
    assert!(spec.source.line_name(spec.scenarios[0].span).ends_with("a.ron"));

    // The folder is gone by now.
    let revised = spec.revised(&spec.set_constant("M", 7).unwrap().apply(&spec), &[]).unwrap();
    assert_eq!((revised.constants[1].value, revised.included().count()), (7, 3));
}

#[test]
fn mistakes_across_files_show_both_places() {
    let cases = [
        (r#"Spec(include: "a.ron")"#, r#"Spec(include: "./main.ron")"#, "includes itself"),
        (
            r#"Spec(include: "a.ron", enums: {"N": []})"#,
            r#"Spec(constants: {"N": 1})"#,
            "already the name of a constant",
        ),
        (r#"Spec(include: "a.ron", events: {"e": System()})"#, r#"Spec(events: {"e": System()})"#, "declared twice"),
        (
            r#"Spec(include: "a.ron", scenarios: [Rule(name: "R")])"#,
            r#"Spec(scenarios: [Test(name: "R")])"#,
            "already a scenario",
        ),
    ];
    for (main, other, said) in cases {
        let shown = read(&[("main.ron", main), ("a.ron", other)]).unwrap_err().to_string();
        assert!([said, "main.ron:1:", "a.ron:1:"].iter().all(|it| shown.contains(it)), "{shown}");
    }
    let [one, two] = [r#"Spec(constants: {"N": 1})"#, r#"Spec(constants: {"N": 2})"#];
    let siblings = |b| read(&[("main.ron", r#"Spec(include: ["a.ron", "b.ron"])"#), ("a.ron", one), ("b.ron", b)]);
    assert!(siblings(two).unwrap_err().headline().contains("disagree on `N`"));
    assert!(siblings(one).is_ok());
    assert!(read(&[("main.ron", r#"Spec(include: "gone.ron")"#)]).unwrap_err().to_string().contains("main.ron:1:16"));
}

/// Whether the monitor passes these events, and then whether it still owes something.
fn judged(program: &Program, events: &str) -> Option<bool> {
    let mut outcome = program.start().outcome;
    for name in events.chars() {
        let Outcome::State(state) = &outcome else { break };
        outcome = program.step(&program.situation(state), program.event_named(&name.to_string()).unwrap()).outcome;
    }
    let Outcome::State(state) = &outcome else { return None };
    Some(program.rests(state, 0).any(|(_, sync)| sync.must))
}

#[test]
fn each_template_of_the_library_means_what_a_plain_test_of_the_trace_says() {
    fn is_open(trace: &str) -> bool {
        trace.rfind('a') > trace.rfind('b')
    }
    /// From each `a` to the next `b`.
    fn waits(trace: &str) -> impl Iterator<Item = &str> {
        trace.split('b').filter_map(|part| Some(part.split_once('a')?.1))
    }
    type Meaning = fn(&str) -> Option<bool>;
    let meanings: [(&str, Meaning); 8] = [
        ("never([a, b])", |it| (!it.contains(['a', 'b'])).then_some(false)),
        ("always(o.n < 2)", |it| (it.matches('c').count() < 2).then_some(false)),
        ("precedes(a, b)", |it| (!it.split('a').next().unwrap().contains('b')).then_some(false)),
        ("responds(a, b)", |it| Some(is_open(it))),
        ("responds_within(a, b, 2, c)", |it| waits(it).all(|wait| wait.matches('c').count() <= 2).then(|| is_open(it))),
        ("alternates(a, b)", |it| "ababab".starts_with(&it.replace('c', "")).then_some(false)),
        ("not_between(c, a, b)", |it| waits(it).all(|wait| !wait.contains('c')).then_some(false)),
        ("at_most(2, a)", |it| (it.matches('a').count() <= 2).then_some(false)),
    ];
    for (template, meaning) in meanings {
        let program = program(&format!(
            r#"Spec(classes: {{"O": {{"n": "0..9"}}}}, objects: {{"o": Object(class: "O")}},
            events: {{"a": Environment(), "b": Environment(), "c": Environment(effect: "o.n = o.n + 1")}},
            scenarios: [Monitor(name: "M", is: "{template}")])"#
        ));
        for number in 0..3_usize.pow(6) {
            let trace: String = (0..6).map(|at| ['a', 'b', 'c'][number / 3_usize.pow(at) % 3]).collect();
            assert_eq!(judged(&program, &trace), meaning(&trace), "{template} on {trace}");
        }
    }
}

#[test]
fn a_template_and_its_arguments_do_not_see_each_other_s_names() {
    let spec = |application: &str| {
        with(&format!(r#"Monitor(name: "M", for_each: "i: 1..1", is: "{application}")"#)).replace(
            "scenarios:",
            r#"templates: {"never(n: expression)": Template(vars: "x: 0..n", invariant: "forall(i: 5..5, i + x + n == 7)")}, scenarios:"#,
        )
    };
    assert!(!explore(&program(&spec("never(LIMIT)"))).has_defect());
    assert!(explore(&program(&spec("never(1)"))).has_defect());
    let nested = spec("never(sum(k: 1..1, k + i))").replace("0..n", "0..1");
    assert!(!explore(&program(&nested)).has_defect());
    check(&spec("never(x)").replace("0..n", "0..1"), "x", "unknown name `x`");
    check(&spec("respond(start, rain)"), "respond(start, rain)", "did you mean `responds`?");
    check(&spec("responds(start)"), ")", "it is declared as `responds(cause: pattern, answer: pattern)`");
    check(&spec("responds(cars[i] -> hub.ping, strat)"), "strat", "unknown event");
    check(&spec("always(i)"), "i", "expected a boolean");
    check(
        &with(r#"Rule(name: "R", is: "never(start)", strict: true)"#),
        "true",
        "takes its `strict` from the template",
    );
}

#[test]
fn a_deadline_is_counted_on_arrival_and_spares_what_is_awaited() {
    let monitor = |statement: &str| {
        program(&format!(
            r#"Spec(classes: {{"O": {{"n": "-1..9"}}}}, objects: {{"o": Object(class: "O", init: {{"n": -1}})}},
            events: {{"a": Environment(), "b": Environment(), "c": Environment(effect: "o.n = min(o.n + 1, 3)")}},
            scenarios: [Monitor(name: "M", body: [Loop([WaitFor("a"), {statement}])])])"#
        ))
    };
    let varying = monitor(r#"Sync(wait_for: "b", within: Deadline(count: "o.n", of: ["b", "c"]))"#);
    let passes = |program, traces: [&str; 4]| traces.map(|trace| judged(program, trace).is_some());
    assert_eq!(passes(&varying, ["ab", "ac", "ccacb", "ccacc"]), [true, false, true, false]);
    let inside =
        monitor(r#"Alt(cases: [Case(wait_for: "b", then: [WaitFor("b")])], within: Deadline(count: 1, of: "c"))"#);
    assert_eq!(passes(&inside, ["acbcc", "acc", "acbbac", "aaac"]), [true, false, true, true]);
    // What was left is forgotten on leaving, by whichever way: at the first wait, or with 0, 1 or 2 left.
    let left = monitor(r#"Within(interrupt: "c", body: [Sync(wait_for: "b", within: Deadline(count: 2, of: "a"))])"#);
    assert_eq!(explore(&left).graph.state_count(), 4 * 5);
}

#[test]
fn names_in_backticks_print_and_are_found_without_them() {
    let text = r#"Spec(enums: {"Way": ["`by post`", "`none`", "Fax"]},
        events: {"`Send (copy); \"x\" -> y`(way: Way)": System(), "`a b`": System(), "ab": System()},
        scenarios: [Rule(name: "R", body: [Request("`Send (copy); \"x\" -> y`(?w) when w != `none`"), Request(["`a b`", "`ab`"])]),
            Monitor(name: "M", block: "`a b`")])"#;
    let program = program(text);
    assert_eq!(program.event_name(program.events().next().unwrap()), "Send (copy); \"x\" -> y(by post)");
    for event in program.events() {
        for name in [program.event_name(event), program.event_pattern(event)] {
            assert_eq!(program.known_event(&name), Some(event));
            let test = program.event_test(&name).unwrap();
            assert_eq!(Vec::from_iter(program.events().filter(|&it| test.could_match(it))), [event]);
        }
    }
    let exploration = explore(&program);
    assert_eq!((exploration.graph.transition_count(), exploration.groups[0].key.kind), (4, Kind::Safety));
    check(&with(r#"Rule(name: "R", block: "`start")"#), "`", "never closed");
    check(&with(r#"Rule(name: "R", vars: "`a b`: bool")"#), "`a b`", "expected a name");
}

#[test]
fn a_violation_inside_a_built_in_template_is_placed_at_its_use() {
    let text =
        "Spec(events: {\"rain\": Environment()},\nscenarios: [\nRequirement(name: \"Dry\", is: \"at_most(1, rain)\")])";
    let program = program(text);
    let exploration = explore(&program);
    assert_eq!(program.whereabouts(exploration.graph.state(1), 0), "line 3");
    let rain = program.event_named("rain").unwrap();
    let step = program.step(&program.situation(exploration.graph.state(1)), rain);
    let Outcome::Ended(ending) = step.outcome else { panic!("the second rain is allowed") };
    assert!(ending.culprits[0].describe(&program).ends_with("(line 3)"));
}
