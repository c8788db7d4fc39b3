//! Exit code 0 means proved, or a whole report, and nothing less.

use serde_json::{Value, json};

use super::Folder;

const SHELF: (&str, &str) = (
    "shelf.ron",
    r#"Spec(constants: {"BOXES": 12}, events: {"stack": System()}, scenarios: [
        Rule(name: "Stacks", body: [Repeat(times: "BOXES", body: [Request("stack")])]),
        Monitor(name: "Fits", is: "at_most(10, stack)")])"#,
);

fn shop(scenarios: &str) -> Folder {
    let events = r#"{"order": Environment(), "pay": Environment(), "ship": System()}"#;
    Folder::with(&[("a.ron", &format!("Spec(events: {events}, scenarios: [{scenarios}])"))])
}

#[test]
fn a_search_that_is_cut_short_decides_nothing() {
    let folder = Folder::with(&[SHELF]);
    for (subcommand, whole) in
        [("check", 1), ("synthesize", 1), ("explain", 0), ("repair", 0), ("coverage", 0), ("traces", 0), ("tests", 3)]
    {
        assert_eq!(folder.json(&format!("{subcommand} shelf.ron")).0, whole, "{subcommand}");
        assert_eq!(folder.json(&format!("{subcommand} shelf.ron --set BOXES=3")).0, 0, "{subcommand}");
        let (code, answer) = folder.json(&format!("{subcommand} shelf.ron --max-states 5"));
        assert_eq!((code, &answer["complete"]), (3, &json!(false)), "{subcommand}");
        folder.expect(&format!("{subcommand} shelf.ron --max-depth 5"), 3, "the limit on depth");
    }
    for (flags, code) in [("8..10", 0), ("9..11", 1), ("9..11 --max-states 5", 3), ("1..11 --max-states 5", 3)] {
        assert_eq!(folder.json(&format!("sweep shelf.ron --over BOXES={flags}")).0, code, "{flags}");
    }
}

#[test]
fn every_subcommand_sees_the_defect_that_check_sees() {
    let folder = Folder::with(&[("a.ron", include_str!("../../specs/philosophers.ron"))]);
    for subcommand in ["explain --budget 1", "repair --budget 1", "coverage", "traces --max-length 30"] {
        let (code, answer) = folder.json(&format!("{subcommand} a.ron --set N=30 --max-memory 400"));
        assert_eq!((code, &answer["groups"]), (3, &json!(["deadlock of Philosopher"])), "{subcommand}");
    }
}

#[test]
fn a_spec_with_no_run_is_not_sound() {
    let circular =
        r#"Assumption(name: "A", is: "precedes(order, pay)"), Assumption(name: "B", is: "precedes(pay, order)")"#;
    let broken = r#"Assumption(name: "A", trigger: ["order", "pay"], body: [Assert(false)])"#;
    let unfair = r#"Assumption(name: "A", body: [Sync(until: false, must: true)])"#;
    let trapped = r#"Assumption(name: "A", body: [Sync(wait_for: "pay", must: true), Assert(false)])"#;
    for (scenarios, cause) in
        [(circular, "prevented by B"), (broken, "breaking an"), (unfair, "unmet"), (trapped, "unmet")]
    {
        let folder = shop(scenarios);
        for command in ["check", "check --engine symbolic", "check --engine hunt", "synthesize", "explain", "repair"] {
            folder.expect(&format!("{command} a.ron"), 3, cause);
        }
        assert_eq!(folder.json("check a.ron").1["verdict"], "unknown");
        assert!(folder.json("coverage a.ron").1["warnings"].to_string().contains(cause));
        let analysis =
            playout::Spec::read(folder.0.path().join("a.ron")).unwrap().explore(&playout::Config::new()).unwrap();
        assert!(analysis.outcome().reason().unwrap().contains(cause));
        assert!(std::panic::catch_unwind(|| analysis.assert_sound()).is_err());
        assert!(std::panic::catch_unwind(|| analysis.assert_always("true")).is_err());
        assert!(std::panic::catch_unwind(|| analysis.assert_realizable()).is_err());
    }
    shop(circular).expect("run a.ron", 3, "no event was played");
    shop(broken).expect("run a.ron --runs 5", 3, "every run broke");
    shop(broken).expect("tests a.ron", 3, "no test");
    shop(r#"Assumption(name: "A", trigger: "pay", body: [Assert(false)])"#).expect("check a.ron", 0, "is sound");
    shop(r#"Assumption(name: "A", body: [Sync(wait_for: "pay", must: true)])"#).expect("check a.ron", 0, "is sound");
}

#[test]
fn a_log_that_was_not_judged_in_full_is_no_pass() {
    let folder = shop(
        r#"Assumption(name: "Once", trigger: "order", body: [WaitFor("order"), Assert(false)]),
        Rule(name: "Ships", trigger: "pay", body: [Request("ship")])"#,
    );
    let timed = r#"Spec(events: {"pay": Environment(), "ship": Environment(), "tick": Environment()},
        scenarios: [Monitor(name: "M", is: "responds_within(pay, ship, 2, tick)")])"#;
    folder.write("timed.ron", timed);
    for (spec, events, flags, code, text) in [
        ("a", "pay", "", 0, "1 trueSoFar"),
        ("a", "", "", 3, "no trace"),
        ("a", "noise", "--skip-undeclared", 3, "nothing was judged"),
        ("a", "pay noise", "--skip-undeclared", 0, "1 undeclared event"),
        ("a", "order ship(2)", "--skip-undeclared", 3, "`ship(2)` was skipped"),
        ("a", "order SHIP", "--skip-undeclared", 3, "`SHIP` was skipped"),
        ("a", "order order ship", "", 3, "broke an assumption"),
        ("a", "ship order order", "", 1, "not-enabled"),
        ("a", "ship", "--watch-only", 3, "no requirement or monitor"),
        ("timed", "pay ship", "", 3, "no `tick`"),
        ("timed", "pay tick", "", 0, "1 notSure"),
        ("timed", "ship", "", 0, "1 trueSoFar"),
    ] {
        folder.write("log.seq", String::from_iter(events.split_whitespace().map(|it| format!("\"{it}\"\n"))));
        let line = format!("replay {spec}.ron log.seq {flags}");
        folder.expect(&line, code, text);
        let (_, answer) = folder.json(&line);
        assert!(code != 3 || answer["warnings"].to_string().contains(text), "{answer}");
    }
    folder.write("log.seq", "From here on, the events repeat for ever.\n\"pay\"\n\"ship\"\n");
    folder.expect("replay a.ron log.seq", 3, "played once");
}

#[test]
fn a_sweep_passes_on_warnings_and_refusals() {
    let spec = r#"Spec(constants: {"N": 1}, events: {"a": Environment()}, tables: {"T": [1, 1]},
        scenarios: [Monitor(name: "M", for_each: "t: 1..N", where: "T[N] == 1", is: "always(true)")])"#;
    let folder = Folder::with(&[("a.ron", spec)]);
    folder.expect("sweep a.ron --over N=0..1", 0, "with N=0: M has no instances");
    folder.expect("sweep a.ron --over N=1..2", 3, "with N=2, the spec is refused");
}

#[test]
fn the_order_of_includes_decides_nothing() {
    let folder = Folder::with(&[
        (
            "desk.ron",
            r#"Spec(events: {"order": Environment(), "confirm": System()}, scenarios: [
            Rule(name: "C", trigger: "order", retrigger: Ignore, body: [Sync(request: "confirm", must: true)]),
            Monitor(name: "M", is: "alternates(order, confirm)")])"#,
        ),
        ("racing.ron", "Spec(timing: Interleaved)"),
        ("calm.ron", "Spec(timing: SystemFirst)"),
        ("fair.ron", "Spec(fair: true)"),
        ("unfair.ron", "Spec(fair: false)"),
        ("site.ron", r#"Spec(include: "racing.ron")"#),
        ("defaults.ron", r#"Spec(include: "calm.ron")"#),
        ("company.ron", r#"Spec(include: ["site.ron", "defaults.ron"])"#),
        SHELF,
        ("peak.ron", r#"Spec(include: "shelf.ron", constants: {"BOXES": 11})"#),
        ("quiet.ron", r#"Spec(include: "shelf.ron", constants: {"BOXES": 1})"#),
        ("far.ron", r#"Spec(include: "peak.ron")"#),
        ("alien.ron", r#"Spec(constants: {"BOXES": 2})"#),
    ]);
    for (names, own, code, text) in [
        ("desk site company", "", 1, "safety of M"),
        ("desk racing calm", "", 2, "disagree on `timing`"),
        ("desk racing calm", "timing: SystemFirst", 0, "sound"),
        ("desk fair unfair", "", 2, "disagree on `fair`"),
        ("peak quiet", "", 2, "disagree on `BOXES`"),
        ("peak quiet", r#"constants: {"BOXES": 4}"#, 0, "5 states"),
        ("far quiet", "", 0, "2 states"),
        ("shelf quiet", "", 0, "2 states"),
        ("far alien", "", 2, "disagree on `BOXES`"),
        ("quiet", r#"constants: {"CRATES": 11}"#, 0, "nothing reads the constant `CRATES`"),
    ] {
        let mut names = Vec::from_iter(names.split(' ').map(|name| format!("{name}.ron")));
        for turn in 0..2 * names.len() {
            if turn == names.len() {
                names.reverse()
            } else {
                names.rotate_left(1)
            }
            folder.write("a.ron", format!("Spec(include: {names:?}, {own})"));
            folder.expect("check a.ron", code, text);
        }
    }
}

#[test]
fn a_renamed_template_does_not_fall_back_without_a_word() {
    let folder = Folder::with(&[("log.seq", "\"a\"")]);
    for (own, used, is_told) in [("never", "never", false), ("forbids", "never", true), ("forbids", "forbids", false)] {
        folder.write("house.ron", format!(r#"Spec(templates: {{"{own}(e: pattern)": Template(block: "e")}})"#));
        let scenarios = format!(r#"[Monitor(name: "M", is: "{used}(b)")]"#);
        folder.write(
            "a.ron",
            format!(
                r#"Spec(include: "house.ron", events: {{"a": Environment(), "b": System()}}, scenarios: {scenarios})"#
            ),
        );
        for line in ["check a.ron", "replay a.ron log.seq", "run a.ron", "traces a.ron"] {
            assert_eq!(
                folder.json(line).1["warnings"].to_string().contains("built-in `never`"),
                is_told,
                "{line} with {own}"
            );
        }
    }
}

#[test]
fn the_clock_is_what_deadlines_count() {
    let best = |name: &str| {
        let folder = Folder::with(&[(
            "a.ron",
            &format!(
                r#"Spec(
            events: {{"{name}": Environment(), "order": Environment(), "ready": Environment(), "beat": Environment(), "serve": System()}},
            scenarios: [Assumption(name: "Kitchen", is: "alternates(order, ready)"),
                Rule(name: "Serves", trigger: "ready", body: [Request("serve")]),
                Requirement(name: "InTime", is: "responds_within(order, serve, 2, beat)")])"#
            ),
        )]);
        folder.json("repair a.ron").1["repairs"][0]["diff"].as_str().unwrap().replace(name, "other")
    };
    assert!(best("receipt").contains("beat"));
    assert_eq!([best("printTicket"), best("tick")], [best("receipt"), best("receipt")]);
}

#[test]
fn an_export_of_a_part_says_so_itself() {
    let folder = Folder::with(&[SHELF]);
    for (subcommand, flag, name) in [
        ("traces", "--out", "t.seq"),
        ("traces", "--out", "t.jsonl"),
        ("traces", "--out", "t.csv"),
        ("traces", "--out", "t.xes"),
        ("check", "--out", "c.jsonl"),
        ("check", "--aut", "g.aut"),
        ("check", "--dot", "g.dot"),
        ("tests", "--out", "s.jsonl"),
    ] {
        for (limit, is_part) in [("--max-states 5", true), ("", false)] {
            folder.run(&format!("{subcommand} shelf.ron {flag} {name} {limit}"));
            assert_eq!(folder.read(name).to_lowercase().contains("incomplete"), is_part, "{name} {limit}");
            assert!(flag != "--out" || folder.run(&format!("overview {name}")).code == 0, "{name} {limit}");
        }
    }
}

#[test]
fn a_file_holds_what_its_name_promises() {
    let folder = Folder::with(&[SHELF]);
    for line in [
        "check --out t.json",
        "check --dot g.svg",
        "traces --csv h.json",
        "explain --html r.pdf",
        "tests --out t.json.gz",
    ] {
        folder.expect(&format!("{line} shelf.ron"), 2, "promises");
    }
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 1);
    folder.expect("check shelf.ron --out t.txt", 1, "safety");
}

#[test]
#[cfg(unix)]
fn standard_output_is_appended_to() {
    let folder = Folder::with(&[SHELF, ("journal", "earlier\n")]);
    let journal = std::fs::File::options().append(true).open(folder.0.path().join("journal")).unwrap();
    folder.command("check shelf.ron --dot /dev/stdout").stdout(journal).status().unwrap();
    let text = folder.read("journal");
    assert!(text.starts_with("earlier\ndigraph") && text.contains("}\nsafety of Fits"), "{text}");
}

#[test]
fn a_report_has_no_path_of_the_machine_and_no_markup_of_the_user_s() {
    let plant = r#"Spec(constants: {"N": 3}, events: {"pack": System(), "`<b>x`": System()}, scenarios: [
        Rule(name: "Sends", body: [Repeat(times: "N", body: [Request("pack")]), Request("`<b>x`")]),
        Monitor(name: "Fits", is: "at_most(2, pack)"), Monitor(name: "Calm", is: "never(`<b>x`)")])"#;
    let folder = Folder::with(&[("plant.ron", plant), ("a.ron", r#"Spec(include: "plant.ron")"#)]);
    let path = folder.0.path().display();
    folder.expect(&format!("explain '{path}/a.ron' --html r.html"), 0, "Fits");
    let page = folder.read("r.html");
    assert!(
        page.contains("plant.ron")
            && page.contains("&lt;b&gt;x")
            && !page.contains("<b>x")
            && !page.contains(&path.to_string())
    );
}

#[test]
fn itf_has_real_collections_and_no_stale_test_is_left() {
    let spec = r#"Spec(constants: {"N": 3}, classes: {"B": {"kinds": "set(0..3)", "rows": "[queue(bool, 1); 1]"}},
        objects: {"b": Object(class: "B")},
        events: {"add(n: 1..N)": Environment(effect: ["b.kinds = insert(b.kinds, n)", "b.rows[0] = [true]"])},
        scenarios: [Rule(name: "Once", body: [WaitFor("add"), Finish])])"#;
    let folder = Folder::with(&[("a.ron", spec), ("t-notes.itf.json", "{}")]);
    folder.expect("tests a.ron --out t.itf.json", 0, "t-3.itf.json");
    folder.expect("tests a.ron --out t.itf.json --set N=1", 0, "1 test");
    let test: Value = serde_json::from_str(&folder.read("t-1.itf.json")).unwrap();
    assert_eq!(test["states"][1]["b"], json!({"kinds": {"#set": [{"#bigint": "1"}]}, "rows": [[true]]}));
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 3);
    folder.write("t-7.itf.json", "{}");
    folder.expect("tests a.ron --out t.itf.json", 2, "t-7.itf.json would be taken");
    assert_eq!(folder.read("t-7.itf.json"), "{}");
}

#[test]
fn a_test_passes_each_statement_and_takes_what_is_due() {
    let folder = shop(r#"Rule(name: "R", body: [WaitFor("order"), Request("ship"), WaitFor("pay")])"#);
    folder.expect("tests a.ron --cover statements --out t.seq", 0, "1 test");
    assert!(folder.read("t.seq").ends_with("\"pay\"\n"));
    let folder = shop(r#"Rule(name: "R", trigger: ["order", "pay"], body: [Request("ship")])"#);
    folder.expect("tests a.ron --cover events --out t.seq", 0, "4 events");
    assert!(folder.read("t.seq").ends_with("\"ship\"\n"));
}
