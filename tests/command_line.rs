//! Runs the built program as a script would.

use std::process::Command;

use serde_json::{Value, json};

struct Answer {
    code: i32,
    out: String,
    error: String,
}

fn playout(arguments: &[&str]) -> Answer {
    let output = Command::new(env!("CARGO_BIN_EXE_playout"))
        .args(arguments)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Answer { code: output.status.code().unwrap(), out: text(output.stdout), error: text(output.stderr) }
}

fn playout_json(arguments: &[&str]) -> (i32, Value) {
    let answer = playout(&[arguments, &["--json"]].concat());
    (answer.code, serde_json::from_str(&answer.out).unwrap_or_else(|_| panic!("{arguments:?}: {}", answer.error)))
}

/// Drops the order of lists in which it means nothing, and the fields that a case leaves free.
fn canonical(field: &str, value: &Value) -> Value {
    let keys: &[&str] = match field {
        "groups" => &["kind", "scenario", "event", "shortest", "traces"],
        "histogram" => &["events", "occurrences"],
        "common" => &[],
        _ => return value.clone(),
    };
    let entry = |entry: &Value| {
        if keys.is_empty() { entry.to_string() } else { keys.iter().map(|key| format!("{} ", entry[key])).collect() }
    };
    let mut entries: Vec<String> = value.as_array().unwrap().iter().map(entry).collect();
    entries.sort();
    entries.into()
}

#[test]
fn the_conformance_cases_pass() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("conformance/cases.json")).unwrap();
    assert!(cases.len() > 60);
    for case in &cases {
        let arguments: Vec<&str> = case["args"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
        let (code, answer) = playout_json(&arguments);
        assert_eq!(code, case["exit"], "{arguments:?}");
        for (field, expected) in case["expect"].as_object().unwrap() {
            assert_eq!(canonical(field, &answer[field]), canonical(field, expected), "{field} of {arguments:?}");
        }
    }
}

#[test]
fn a_limit_is_never_a_pass() {
    let (code, answer) = playout_json(&["check", "specs/car-to-x.ron", "--max-states", "100"]);
    assert_eq!(
        (code, &answer["complete"], &answer["forced"], &answer["groups"]),
        (3, &json!(false), &Value::Null, &json!([]))
    );
    let answer = playout(&["check", "specs/car-to-x-defects.ron", "--max-states", "100"]);
    assert!(
        answer.code == 1 && answer.out.contains("Incomplete") && answer.out.contains("traces: at least"),
        "{}",
        answer.out
    );
}

#[test]
fn bad_input_names_its_cause() {
    let cases: [(&[&str], &str); 8] = [
        (&["check", "no-such.ron"], "cannot read no-such.ron"),
        (&["check", "Cargo.toml"], "Cargo.toml:1:"),
        (&["check", "specs/ring-road.ron", "--set", "CAR=2"], "did you mean `CARS`?"),
        (&["check", "specs/ring-road.ron", "--set", "CARS"], "as in N=5"),
        (&["state", "specs/hot-cold.ron", "--after", "hot", "--after", "hot"], "prevented by NeverHotTwice (line 11)"),
        (&["state", "specs/hot-cold.ron", "--after", "colt"], "did you mean `cold`?"),
        (&["state", "tests/conformance/semantics/two-routes.ron", "--after", "a", "--after", "bad"], "ends the run"),
        (&["run", "specs/hot-cold.ron", "--strategy", "smart", "--horizon", "0"], "a number from 1"),
    ];
    for (arguments, cause) in cases {
        let answer = playout(arguments);
        assert!(
            answer.code == 2 && answer.out.is_empty() && answer.error.contains(cause),
            "{arguments:?}: {}",
            answer.error
        );
    }
}

#[test]
fn runs_follow_their_strategy_and_seed() {
    let (code, answer) = playout_json(&["run", "specs/hot-cold.ron", "--strategy", "first"]);
    assert_eq!(
        (code, &answer["runs"]),
        (0, &json!([{"events": ["hot", "cold", "hot", "cold", "hot", "cold"], "end": "finished"}]))
    );
    let random =
        |seed| playout_json(&["run", "specs/hot-cold.ron", "--strategy", "random", "--runs", "30", "--seed", seed]);
    assert!(random("1").0 == 1 && random("1") == random("1") && random("1") != random("2"));
    let (code, answer) =
        playout_json(&["run", "specs/coffee-machine.ron", "--strategy", "smart", "--horizon", "4", "--steps", "90"]);
    assert_eq!(
        (code, &answer["runs"][0]["end"], answer["runs"][0]["events"].as_array().unwrap().len()),
        (0, &json!("limit"), 90)
    );
}

#[test]
fn runs_are_written_as_seq() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("runs.seq");
    playout(&[
        "run",
        "specs/hot-cold.ron",
        "--strategy",
        "first",
        "--steps",
        "1",
        "--runs",
        "2",
        "--out",
        file.to_str().unwrap(),
    ]);
    assert_eq!(std::fs::read_to_string(file).unwrap(), "\"hot\"\n[]\n\"hot\"\n");
}

#[test]
fn traces_are_regrouped_classified_and_bounded_openly() {
    let (_, answer) = playout_json(&["check", "specs/car-to-x-defects.ron", "--regroup", "kind"]);
    assert_eq!(answer["regrouped"], json!([{"kind": "safety", "name": null, "traces": "2776", "violations": "3028"}]));
    let (_, answer) = playout_json(&["traces", "specs/philosophers.ron", "--set", "N=3"]);
    assert_eq!(
        [&answer["count"], &answer["exactness"], &answer["max_length"]],
        [&json!("753"), &json!("bounded"), &json!(11)]
    );
    let (_, answer) = playout_json(&["traces", "specs/hot-cold.ron", "--unordered", "*", "--shortest"]);
    assert_eq!((&answer["class_count"], &answer["classes"][0]["count"]), (&json!(2), &json!("3")));
    assert_eq!(answer["traces"][0]["events"], json!(["cold", "cold", "cold", "hot"]));
    let (_, answer) = playout_json(&["traces", "specs/ring-road.ron"]);
    assert_eq!((&answer["count"], &answer["caveats"]), (&json!("0"), &json!(["without the endless runs"])));
    assert_eq!(
        playout_json(&["traces", "specs/ring-road.ron", "--lassos", "--shortest"]).1["traces"][0]["cycle_length"],
        21
    );
    assert_eq!(playout_json(&["traces", "specs/hot-cold.ron", "--random", "50"]).1["exactness"], "sampled");
}

#[test]
fn sets_are_combined_and_traces_aligned() {
    let count =
        |flags: &[&str]| playout_json(&[&["traces", "specs/car-to-x-defects.ron"], flags].concat()).1["count"].clone();
    assert_eq!(count(&["--event", "env -> carB1.obstacleReached", "--union", "NoCollision"]), "2652");
    assert_eq!(count(&["--intersect", "NoCollision"]), "1982");
    assert_eq!(count(&["--minus", "NoCollision"]), "794");
    let (_, answer) = playout_json(&["traces", "specs/hot-cold.ron", "--align", "4", "1"]);
    assert_eq!(
        answer["aligned"],
        json!([[null, "hot"], ["cold", "cold"], ["cold", "cold"], ["cold", "cold"], ["hot", "hot"]])
    );
}
