//! `playout tests`

use serde_json::{Value, json};

use super::playout_json;

#[test]
fn a_suite_replays_in_every_log_format() {
    let folder = tempfile::tempdir().unwrap();
    for ending in ["seq", "jsonl", "csv", "xes.gz"] {
        let out = folder.path().join(format!("tests.{ending}")).display().to_string();
        let (code, suite) = playout_json(&["tests", "specs/coffee-machine.ron", "--out", &out]);
        assert_eq!((code, &suite["covered"]), (0, &suite["coverable"]));
        let (code, replayed) = playout_json(&["replay", "specs/coffee-machine.ron", &out]);
        assert_eq!((code, &replayed["nothing_judged"]), (0, &json!(false)));
        assert_eq!(suite["tests"], replayed["traces"].as_array().unwrap().len());
    }
    let text = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let rows: Vec<Value> = text("tests.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!([&rows[0]["role"], &rows[1]["role"]], ["input", "output"]);
    assert_eq!(rows[1]["allowed"], json!(["machine -> machine.warmBoth()"]));
    assert!(text("tests.csv").contains(",output,machine -> machine.warmBoth()\n"));
    assert!(text("tests.seq").contains("Output; also allowed: machine -> machine.warmBoth()\n"));
    let (code, cut) = playout_json(&["tests", "specs/car-to-x.ron", "--max-states", "50"]);
    assert_eq!((code, &cut["complete"]), (3, &json!(false)));
}

#[test]
fn itf_has_a_file_for_each_test_and_a_state_after_each_step() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("t.itf.json").display().to_string();
    let (_, suite) = playout_json(&["tests", "specs/elevator.ron", "--cover", "events", "--out", &out]);
    assert_eq!(suite["tests"], folder.path().read_dir().unwrap().count());
    let trace: Value = serde_json::from_slice(&std::fs::read(folder.path().join("t-1.itf.json")).unwrap()).unwrap();
    let states = trace["states"].as_array().unwrap();
    let vars = trace["vars"].as_array().unwrap();
    assert!(
        states.iter().all(|state| state.as_object().unwrap().keys().skip(1).eq(vars.iter().flat_map(Value::as_str)))
    );
    assert_eq!(states[0]["cabin"], json!({"floor": {"#bigint": "0"}, "rising": false, "open": false}));
    assert_eq!(states[1]["mbt::nondetPicks"], json!({"l": {"tag": "Some", "value": "landing[0]"}}));
    assert_eq!([&states[1]["landing[0]"]["called"], &states[2]["mbt::actionTaken"]], [&json!(true), &json!("open")]);
}

#[test]
fn an_enriched_export_ends_with_the_final_state() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("run.jsonl").display().to_string();
    playout_json(&["run", "specs/elevator.ron", "--steps", "1", "--out", &out, "--enriched"]);
    let row: Value = serde_json::from_str(&std::fs::read_to_string(out).unwrap()).unwrap();
    let called = format!("{}.called", &row["event"].as_str().unwrap()["call(".len()..][.."landing[0]".len()]);
    assert_eq!([&row["objects"][&called], &row["final_objects"][&called]], ["false", "true"]);
}
