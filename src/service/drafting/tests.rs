use checker::testing::program;
use traces::judging::Verdict;
use traces::logs::{Entry, LogBuilder, Record};

use super::*;
use crate::Verdicts;

fn log_of(traces: &[Vec<&str>]) -> Log {
    let mut builder = LogBuilder::default();
    for labels in traces {
        let events = labels.iter().map(|label| Entry::Event { label, time: None });
        events.chain([Entry::End]).for_each(|entry| builder.add(Record { line: 0, trace: None, entry }).unwrap());
    }
    builder.finish()
}

/// Replays the log in the spec with all its monitors, each of which has to fail just in its exceptions.
fn checked_draft(log: &Log, share: f64) -> (Draft, String) {
    let draft = Draft::of(log, "Orders", share).unwrap();
    let text = draft.text(&Vec::from_iter(0..draft.offers.len())).unwrap();
    let (program, options) = (program(&text), ReplayOptions { complete: true, ..ReplayOptions::default() });
    let verdicts = Verdicts::of(log, &program, options).unwrap();
    for (at, (mined_property, _)) in draft.offers.iter().enumerate() {
        let fails = |trace: &u32| {
            verdicts.traces[*trace as usize].guarantees(&program).any(|it| (it.0, it.1) == (at, Verdict::False))
        };
        let failing: Vec<u32> = (0..log.trace_count() as u32).filter(fails).collect();
        assert_eq!(failing, mined_property.exceptions, "{} in {text}", mined_property.property.describe());
        assert!(failing.len() as f64 <= mined_property.concerned as f64 * (1.001 - share));
    }
    (draft, text)
}

#[test]
fn what_nearly_always_holds_is_offered_with_its_exceptions() {
    let mut traces = vec![vec!["place order", "pay", "Send invoice (copy)"]; 18];
    traces.extend([vec!["place order", "Send invoice (copy)", "pay"], vec!["place order", "pay", "complain"]]);
    let log = log_of(&traces);
    let offers = |share| -> Vec<String> {
        let line = |(it, _): &(MinedProperty, _)| {
            format!("{} {:?} of {}", it.property.describe(), it.exceptions, it.concerned)
        };
        checked_draft(&log, share).0.offers.iter().map(line).collect()
    };
    let (usual, strict) = (offers(0.9), offers(1.0));
    for line in [
        "`Send invoice (copy)` never comes before the first `pay`. [18] of 19",
        "`pay` is always followed by `Send invoice (copy)`. [18, 19] of 20",
    ] {
        assert!(usual.iter().any(|it| it == line), "{usual:#?}");
    }
    assert!(strict.iter().all(|it| it.contains(" [] of ") && usual.contains(it)), "{strict:#?}");
    assert!(!usual.iter().any(|it| it.starts_with("`complain` is always followed")), "it holds only where it is idle");
}

#[test]
fn values_and_parties_get_types() {
    let trace =
        vec!["env -> car[1].go(red, 2)", "car[0] -> env.seen(car[1])", "LIT !true", "i", "paid(10023)", "paid(77)"];
    let (_, text) = checked_draft(&log_of(&[trace, vec!["env -> car[0].go(dark blue, 5)"]]), 1.0);
    for part in [
        r#""GoValue": ["`dark blue`", "red"]"#,
        r#""car": Object(class: "Car", count: 2)"#,
        r#""Env -> Car.go(value: GoValue, value2: 2..5)": Environment()"#,
        r#""Car -> Env.seen(value: Car)""#,
        r#""LIT(value: bool)""#,
        r#""PaidValue": ["`10023`", "`77`"]"#,
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn any_labels_make_a_spec_whose_monitors_agree_with_the_log() {
    let families: [&[&str]; 12] = [
        &["open(1)", "open(2)", "close(1)", "close(2)", "close(3)"],
        &["take(a, 1)", "take(b, 2)", "give(a)", "give(b)"],
        &["x -> y.ping()", "y -> x.ping()", "x -> y.pong", "y -> x.pong"],
        &["f", "f(1)", "f(1, 2)"],
        &["Send invoice", "Send invoice (copy)"],
        &["say \"hi\"", "back\\slash", "it`s"],
        &["if", "none", "1st step", "größe", "?!"],
        &["SEND !+1 !x", "SEND !2 !value"],
        &["set(007)", "set(min)", "set(true)"],
        &["the shop -> y.buy()", "g(, 1)"],
        &["i", "tau"],
        &["to(x)", "to(some where)"],
    ];
    let mut offers = 0;
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let labels: Vec<&str> = (0..3).flat_map(|_| families[random.usize(..families.len())]).copied().collect();
        let usual: Vec<&str> = (0..8).map(|_| labels[random.usize(..labels.len())]).collect();
        let traces: Vec<Vec<&str>> =
            (0..20).map(|_| usual.iter().copied().filter(|_| random.u8(..20) > 0).collect()).collect();
        offers += checked_draft(&log_of(&traces), 0.8).0.offers.len();
    }
    assert!(offers > 1_000, "{offers}");
}
