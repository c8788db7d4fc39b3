use std::collections::BTreeSet;
use std::sync::Arc;

use checker::play::{End, Player, SystemPlayer};
use checker::testing::program;
use language::testing::{example, random_spec};

use super::*;
use crate::testing::log_of;

/// Each match as its last position and its captures.
fn matches(query: &str, events: &str) -> Vec<String> {
    let (query, log) = (Query::parse(query).unwrap(), log_of(&[events]));
    let mut found = Vec::new();
    let note = |it: search::Match<'_>| {
        found.push(format!(
            "{}{}",
            it.last,
            it.captures.iter().flatten().map(|it| format!(" {it}")).collect::<String>()
        ));
        true
    };
    Searcher::new(&query, &log).search((1..).zip(log.events(0).iter().copied()), note).unwrap();
    found
}

#[test]
fn patterns_match_labels_of_both_styles() {
    let events = "SEND !3 !DATA; SEND(4, ACK); a -> b[1].SEND(5, DATA); RECV !\"x ! y\"; odd label";
    let cases: [(&str, &[&str]); 8] = [
        ("SEND", &["1", "2", "3"]),
        ("SEND(*, DATA)", &["1", "3"]),
        ("SEND !?n !* when n > 3", &["2 4", "3 5"]),
        ("* -> ?to.* when to == b[1]", &["3 b[1]"]),
        ("SEND(?n, ?what) when what != DATA or n % 2 == 1 and n < 4", &["1 3 DATA", "2 4 ACK"]),
        ("SEND(*)", &[]),
        ("RECV(?text)", &["4 x ! y"]),
        ("odd label", &["5"]),
    ];
    cases.into_iter().for_each(|(query, expected)| assert_eq!(matches(query, events), expected, "{query}"));
}

#[test]
fn expressions_combine_patterns() {
    let events = "open(1); open(2); read(1); close(1); read(1); close(2)";
    let cases: [(&str, &[&str]); 8] = [
        ("{open(?f)} {open(f + 1) when true}", &["2 1"]),
        ("^..", &["2"]),
        ("{open(?f)} .* {close(f)} .* {read(f)}", &["5 1"]),
        ("{open(?f)} {not read(f)}* {close(f)}", &["6 2"]),
        ("^{open}+ ({read} | {close})", &["3"]),
        ("{close(?f)}$", &["6 2"]),
        ("{read} {open}? {close(?f)}", &["4 1", "6 2"]),
        ("{open(?a)} . . .* {close(?b) when a < b}", &["6 1 2"]),
    ];
    cases.into_iter().for_each(|(query, expected)| assert_eq!(matches(query, events), expected, "{query}"));
    for (query, cause) in [
        ("{a} {b", "never closed"),
        ("a .* b", "in braces"),
        ("a | b", "in braces"),
        ("^a", "in braces"),
        ("({a}", "expected `)`"),
        ("{a}*", "no event"),
        ("{a(?x) when y > 1}", "not a captured value"),
        ("{}", "not an event pattern"),
    ] {
        assert!(Query::parse(query).unwrap_err().to_string().contains(cause), "{query}");
    }
}

fn random_query(random: &mut fastrand::Rng, depth: usize) -> String {
    let atoms = ["{a(?x)}", "{b(x)}", "{a(1)}", "{b(?y) when y > x}", "{not b(x)}", ".", ".*", ".*", "{b}"];
    let mut item = |_| match random.usize(..if depth == 0 { 4 } else { 6 }) {
        0..4 => random.choice(atoms).unwrap().to_owned(),
        4 => format!("({}){}", random_query(random, depth - 1), random.choice(["*", "+", "?"]).unwrap()),
        _ => format!("({} | {})", random_query(random, depth - 1), random_query(random, depth - 1)),
    };
    (0..2 + depth % 2).map(&mut item).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_search_agrees_with_trying_every_path() {
    let (mut random, mut compared) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..3000 {
        let anchors = (random.choice(["", "", "^"]).unwrap(), random.choice(["", "", "$"]).unwrap());
        let text = format!("{}{{a(?x)}}? {}{}", anchors.0, random_query(&mut random, 1), anchors.1);
        let Ok(query) = Query::parse(&text) else { continue };
        let events: Vec<String> =
            (0..7).map(|_| format!("{}({})", random.choice(["a", "b"]).unwrap(), random.u8(1..3))).collect();
        let starts = 0..if query.is_anchored[0] { 1 } else { events.len() };
        let mut open: Vec<_> = starts
            .flat_map(|at| query.first.iter().map(move |&it| (at, it)))
            .map(|(at, it)| (at, it, query.no_captures()))
            .collect();
        let mut expected = BTreeSet::new();
        while let Some((at, position, captures)) = open.pop() {
            let position = &query.positions[position];
            let Some(captures) = events.get(at).and_then(|it| position.apply(&Label::parse(it), &captures)) else {
                continue;
            };
            if position.is_last && (!query.is_anchored[1] || at + 1 == events.len()) {
                expected.insert(format!(
                    "{}{}",
                    at + 1,
                    captures.iter().flatten().map(|it| format!(" {it}")).collect::<String>()
                ));
            }
            open.extend(position.next.iter().map(|&next| (at + 1, next, captures.clone())));
        }
        assert_eq!(BTreeSet::from_iter(matches(&text, &events.join(";"))), expected, "{text} in {events:?}");
        assert_eq!(
            events.iter().fold(query.start(), |it, event| query.step(&it, event)).has_matched,
            !expected.is_empty(),
            "{text}"
        );
        compared += expected.len();
    }
    assert!(compared > 2000, "{compared}");
}

#[test]
fn many_open_matches_stay_within_the_allowance_of_work() {
    let events: Vec<String> =
        ["make", "drop"].iter().flat_map(|name| (0..30_000).map(move |it| format!("{name}({it})"))).collect();
    assert_eq!(matches("{make(?x)} .* {drop(x)}", &events.join(";")).len(), 30_000);
    assert_eq!(matches("({make}+)+ ({make} | {make})* {never}", &events.join(";")).len(), 0);
}

fn judged(spec: &str, options: ReplayOptions, traces: &[&str]) -> Vec<String> {
    let mut judge = Judge::new(&program(spec), options).unwrap();
    let judgements = judge.judge_all(&log_of(traces)).unwrap();
    let tell = |it: &Judgement| {
        let failure = it.failure.as_ref().map(|(at, failure)| format!(" {at} {}", failure.group(&judge.program)));
        let each: String = it
            .guarantees(&judge.program)
            .map(|(_, verdict, at)| {
                format!(" {}{}", &verdict.name()[..1], at.map_or(String::new(), |it| it.to_string()))
            })
            .collect();
        format!("{}{};{each}", it.verdict().name(), failure.unwrap_or_default())
    };
    judgements.iter().map(tell).collect()
}

const TANK: &str = r#"Spec(classes: {"Tank": {"level": "0..20"}}, objects: {"tank": Object(class: "Tank")},
    events: {"fill(n: 1..9)": Environment(effect: "tank.level = tank.level + n"), "drain": System(effect: "tank.level = 0"), "quake": Environment(), "check": Environment()},
    scenarios: [
        Assumption(name: "Calm", trigger: "quake", body: [Assert(false)]),
        Rule(name: "Drain", trigger: "check", body: [Request("drain")]),
        Monitor(name: "Low", invariant: "tank.level <= 10"),
        Requirement(name: "Emptied", trigger: "fill", retrigger: Ignore, body: [Sync(wait_for: "drain", must: true)]),
        Monitor(name: "Gentle", block: "fill(?n) when n > 8")])"#;

#[test]
fn traces_and_guarantees_get_their_verdicts() {
    let traces = [
        "fill(2); check; drain",
        "fill !2; i",
        "fill(8); i; fill(7); fill(1); check; drain; fill(9)",
        "drain; fill(9)",
        "quake; fill(9)",
    ];
    let expected = [
        "trueSoFar; t t t t",
        "notSure; t t n t",
        "false 3 safety of Low at fill(7); t f3 n f7",
        "false 1 not-enabled at drain; t t n f2",
        "notSure 1 assumption of Calm at quake; n n n n",
    ];
    assert_eq!(judged(TANK, ReplayOptions::default(), &traces), expected);
    let lenient = ReplayOptions { watch_only: true, skip_undeclared: true, complete: false };
    assert_eq!(
        judged(TANK, lenient, &["drain; hum; quake", "hum; fill(9)"]),
        ["trueSoFar; t t t", "false 2 safety of Gentle at fill(9); t n f2"]
    );
    let refusal = Judge::new(&program(TANK), ReplayOptions::default()).unwrap().judge_all(&log_of(&["check; drian"]));
    assert_eq!(
        refusal.unwrap_err().headline(),
        "trace 1, event 2: the spec has no event `drian`: did you mean `drain`?"
    );
    assert_eq!(
        judged(&example("hot-cold"), ReplayOptions::default(), &["cold; cold; cold; hot"]),
        ["false 4 deadlock of AddHot; f4 t t"]
    );
    assert_eq!(
        judged(TANK, ReplayOptions::default(), &["fill(1); <deadlock>"]),
        ["false 1 liveness of Emptied; t t f1 t"]
    );
    assert_eq!(
        judged(TANK, ReplayOptions::default(), &["fill(1); check; <deadlock>"]),
        ["false 2 deadlock of Drain; f2 t f2 t"]
    );
}

#[test]
fn margins_and_waits_are_measured() {
    let mut judge = Judge::new(&program(TANK), ReplayOptions::default()).unwrap();
    let mut judgement = judge.begin();
    for (label, time) in [
        ("fill(3)", 1.0),
        ("check", 2.0),
        ("drain", 60.0),
        ("fill(4)", 61.0),
        ("fill(4)", 62.0),
        ("fill(6)", 63.0),
        ("fill(1)", 64.5),
    ] {
        judge.take(&mut judgement, label, Some(Time((time * 1e9) as i128))).unwrap();
    }
    let remarks: Vec<String> =
        judgement.remarks(&judge.program).into_iter().map(|(text, at, _)| format!("{at}: {text}")).collect();
    let expected = [
        "6: Low: `tank.level <= 10` failed by 4.",
        "5: Low: `tank.level <= 10` passed with 2 to spare.",
        "6: Gentle: `n > 8` passed with 2 to spare.",
        "4: The longest wait: Emptied, for 3 events and 3.5 s.",
        "1: The longest wait: Emptied, for 2 events and 59 s.",
    ];
    assert_eq!((remarks, judgement.severity()), (expected.map(str::to_owned).into(), Some(4)));
}

#[test]
fn a_played_run_is_judged_as_it_ended() {
    let mut failures = 0;
    for seed in 0..300 {
        let program: Arc<_> = program(&random_spec(seed));
        let run = Player::new(program.clone(), SystemPlayer::Random, seed).run(12);
        let mut judge = Judge::new(&program, ReplayOptions::default()).unwrap();
        let mut judgement = judge.begin();
        program.event_names(&run.events).iter().for_each(|name| judge.take(&mut judgement, name, None).unwrap());
        let expected = if let End::Violation(ending) = run.end { Some((run.events.len(), ending.kind)) } else { None };
        assert_eq!(judgement.failure.map(|(at, it)| (at, it.kind)), expected, "{}", random_spec(seed));
        failures += usize::from(expected.is_some());
    }
    assert!(failures > 50, "{failures}");
}
