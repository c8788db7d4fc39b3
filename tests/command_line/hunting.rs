//! Specs with too many states to visit.

use std::process::Command;

use serde_json::{Value, json};

use super::{playout, playout_json};

/// 2^40 states, and a defect only after 200 ticks.
const DEEP: &str = r#"Spec(constants: {"LAMPS": 40, "TICKS": 200}, classes: {"Lamp": {"on": "bool"}},
    objects: {"lamp": Object(class: "Lamp", count: "LAMPS")},
    events: {"flip(l: Lamp)": Environment(effect: "l.on = not l.on"), "tick": Environment()},
    scenarios: [Monitor(name: "Late", body: [Repeat(times: "TICKS", body: [WaitFor("tick")]), Assert(false)])])"#;

fn deep_spec() -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let spec = folder.path().join("spec.ron").display().to_string();
    std::fs::write(&spec, DEEP).unwrap();
    (folder, spec)
}

#[test]
fn plain_check_finds_the_deep_violation_of_the_warehouse() {
    let constants = "V=5 J=4 N=14 CAP=34 LOW=15 K=100 DROP=6 FORK=10".split(' ').flat_map(|it| ["--set", it]);
    let flags: Vec<&str> = ["specs/warehouse.ron"].into_iter().chain(constants).collect();
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("found.seq").display().to_string();
    let (code, answer) = playout_json(&[&["check", "--out", &out], &flags[..]].concat());
    assert_eq!((code, &answer["engine"], &answer["complete"]), (1, &json!("hunt"), &json!(false)));
    let groups = answer["groups"].as_array().unwrap();
    let at = groups.iter().position(|it| it["kind"] == "safety").unwrap();
    assert_eq!([&groups[at]["shortest_is_exact"], &groups[at]["traces"]], [&json!(false), &Value::Null]);
    let (_, replayed) = playout_json(&[&["replay"], &flags[..], &[&out]].concat());
    let trace = &replayed["traces"][at];
    assert_eq!([&trace["scenario"], &trace["at"]], [&groups[at]["scenario"], &groups[at]["shortest"]]);
    assert!(
        answer["growth"]["lower"].as_array().unwrap().iter().any(|it| it["constant"] == "V"),
        "{}",
        answer["growth"]
    );
}

#[test]
fn a_hunt_passes_only_what_it_has_seen_whole() {
    let (_folder, spec) = deep_spec();
    let fruitless = playout(&["check", &spec, "--disable", "Late", "--engine", "hunt", "--steps", "5000"]);
    assert!(fruitless.code == 3 && fruitless.out.contains("41 of 41 events"), "{}", fruitless.out);
    let (code, answer) = playout_json(&["check", "specs/car-to-x.ron", "--engine", "hunt"]);
    assert_eq!((code, answer["states"].is_u64()), (0, true));
    let (code, answer) = playout_json(&["check", &spec, "--max-states", "150000"]);
    assert_eq!((code, &answer["engine"], &answer["hunt"]), (3, &json!("explicit"), &Value::Null));
}

#[test]
fn a_given_run_is_shrunk_or_refused() {
    let (folder, spec) = deep_spec();
    let log = folder.path().join("run.seq").display().to_string();
    std::fs::write(&log, "\"flip(lamp[3])\"\n\"tick\"\n".repeat(200)).unwrap();
    let (code, answer) = playout_json(&["check", &spec, "--from", &log]);
    assert_eq!((code, &answer["groups"][0]["example"]), (1, &json!(vec!["tick"; 200])));
    let refused = playout(&["check", &spec, "--from", &log, "--set", "TICKS=100"]);
    assert!(refused.code == 2 && refused.error.contains("event 201"), "{}", refused.error);
}

#[test]
#[cfg(unix)]
#[ignore = "needs GNU parallel"]
fn the_manual_s_recipe_for_parallel_works() {
    let (folder, _) = deep_spec();
    let recipe =
        include_str!("../../docs/large-specs.md").split("```bash\n").nth(1).unwrap().split("```").next().unwrap();
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_playout")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let output = Command::new("bash").args(["-c", recipe]).env("PATH", path).current_dir(&folder).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    let found = std::fs::read_to_string(folder.path().join("found.seq")).unwrap();
    let (comment, events) = found.split_once('\n').unwrap();
    assert!(comment.starts_with("These traces are incomplete"), "{comment}");
    assert_eq!(events, "\"tick\"\n".repeat(200));
}
