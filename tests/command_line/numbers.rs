//! `sweep` and `bounds`.

use serde_json::{Value, json};

use super::{playout, playout_json};

const SHORT: &str = "specs/warehouse-short.ron";
const DEADLINE: &str = "tests/conformance/additions/deadline.ron";

fn column(answer: &Value, field: &str) -> Value {
    answer["results"].as_array().unwrap().iter().map(|it| it[field].clone()).collect()
}

#[test]
fn the_short_warehouse_has_the_verdicts_of_the_long_one() {
    for over in [["K=8..11", "LOW=6"], ["K=12", "LOW=3..8"], ["V=1..3", "J=1"]] {
        let [long, short] = ["tests/conformance/warehouse/warehouse.ron", SHORT]
            .map(|spec| playout_json(&["sweep", spec, "--over", over[0], "--over", over[1]]).1);
        assert_eq!((column(&long, "groups"), &short["complete"]), (column(&short, "groups"), &json!(true)), "{over:?}");
    }
}

#[test]
fn a_sweep_never_takes_what_it_did_not_check_for_a_pass() {
    let (code, answer) = playout_json(&["sweep", DEADLINE, "--over", "D=1..2", "--over", "K=1..2"]);
    assert_eq!((code, column(&answer, "defect")), (1, json!([false, false, true, false])));
    assert_eq!(answer["results"][2]["constants"], json!({"D": 2, "K": 1}));
    let (_, answer) = playout_json(&["sweep", SHORT, "--over", "V=-1..2", "--max-states", "50"]);
    assert!(answer["results"][0]["error"].as_str().unwrap().contains("below zero"));
    assert_eq!([&answer["results"][0]["defect"], &answer["results"][3]["defect"]], [&Value::Null; 2]);
    assert_eq!(answer["complete"], false);
    for (over, cause) in [
        ("KK=1..2", "no constant `KK`"),
        ("K=2..1", "is empty"),
        ("K=0..10000", "the limit is"),
        ("V=-2..-1", "below zero"),
    ] {
        let answer = playout(&["sweep", SHORT, "--over", over]);
        assert!(answer.code == 2 && answer.error.contains(cause), "{over}: {}", answer.error);
    }
}

#[test]
fn a_sweep_answers_where_only_the_symbolic_engine_can() {
    let (_, answer) = playout_json(&["sweep", "specs/philosophers.ron", "--over", "N=30"]);
    let (_, checked) = playout_json(&["check", "specs/philosophers.ron", "--set", "N=30"]);
    assert_eq!((&answer["complete"], column(&answer, "defect")), (&json!(true), json!([true])));
    assert_eq!((&answer["results"][0]["states"], &checked["engine"]), (&checked["states"], &json!("symbolic")));
}

#[test]
fn bounds_come_with_shortest_runs() {
    let roads = "tests/conformance/additions/roads.ron";
    let (code, answer) = playout_json(&["bounds", roads, "w.at"]);
    assert_eq!((code, &answer["to_min"], &answer["to_max"]), (0, &json!([]), &json!(["go(1)", "go(3)"])));
    let (_, answer) = playout_json(&["bounds", roads, "6 / w.at"]);
    assert_eq!([&answer["min"], &answer["max"], &answer["undefined"]], [2, 6, 1]);
    let (code, answer) = playout_json(&["bounds", roads, "w.at", "--max-depth", "1"]);
    assert_eq!((code, &answer["complete"], &answer["max"]), (3, &json!(false), &json!(2)));
    assert_eq!([playout(&["bounds", roads, "w.seen"]).code, playout(&["bounds", roads]).code], [2, 2]);

    let (_, answer) = playout_json(&["bounds", DEADLINE, "--set", "K=5"]);
    let prompt = json!({"scenario": "Prompt", "instance": "Prompt", "left": 3, "run": ["ask", "tick", "tick"]});
    assert_eq!(answer["deadlines"][1], prompt);
}
