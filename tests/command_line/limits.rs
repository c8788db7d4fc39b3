//! Oversized work ends in a partial result that says so, or in a clear message.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{playout, playout_json};

#[test]
fn a_slow_step_is_stopped_half_way() {
    let (code, answer) = playout_json(&["check", "tests/fixtures/limits/slow-step.ron", "--max-time", "0.3"]);
    assert_eq!((code, &answer["complete"], &answer["groups"]), (3, &json!(false), &json!([])));
}

#[test]
fn work_on_a_set_keeps_the_budget() {
    let long = ["traces", "specs/philosophers.ron", "--max-length", "100000"];
    for (limit, value, cause) in [("--max-time", "0.2", "time"), ("--max-memory", "40", "memory")] {
        let answer = playout(&[&long[..], &[limit, value]].concat());
        assert!(answer.code == 3 && answer.error.contains(&format!("the limit on {cause}")), "{}", answer.error);
    }
    let (code, answer) = playout_json(&[&long[..], &["--max-time", "0"]].concat());
    assert_eq!((code, &answer["count"], &answer["complete"]), (3, &Value::Null, &json!(false)));
}

#[test]
fn a_run_that_is_cut_short_is_no_pass() {
    let answer = playout(&["run", "specs/ring-road.ron", "--steps", "4000000000", "--max-time", "0.5"]);
    assert!(answer.code == 3 && (answer.out + &answer.error).contains("Incomplete"));
}

#[test]
fn waiting_for_input_keeps_the_budget_too() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_playout"));
    command.args(["query", "-", "hot", "--max-time", "0.1"]).stdin(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let _open = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[cfg(unix)]
#[test]
fn a_followed_log_is_let_go_when_nobody_reads_the_report() {
    use std::io::{BufRead, BufReader};
    let mut command = Command::new(env!("CARGO_BIN_EXE_playout"));
    command.args(["replay", "specs/hot-cold.ron", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"\"hot\"\n\"hot\"\n").unwrap();
    assert!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap().contains("false"));
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_long_chain_and_a_wide_choice_are_stepped_right() {
    let (code, answer) = playout_json(&["check", "tests/fixtures/limits/chain.ron", "--set", "N=5000"]);
    assert_eq!((code, &answer["states"], &answer["groups"][0]["shortest"]), (1, &json!(5001), &json!(5001)));
    let (_, answer) = playout_json(&["run", "tests/fixtures/limits/events.ron", "--set", "N=250000", "--steps", "40"]);
    assert_eq!(answer["runs"][0]["events"][39], "ack");
}

#[test]
fn a_scenario_can_be_added_for_one_command() {
    let (code, answer) =
        playout_json(&["check", "specs/hot-cold.ron", "--add", r#"Monitor(name: "NoCold", block: "cold")"#]);
    assert_eq!((code, &answer["groups"][0]["scenario"]), (1, &json!("NoCold")));
}

#[test]
fn the_command_line_and_the_library_give_the_same_answers() {
    for path in ["specs/car-to-x-defects.ron", "specs/arbiter.ron", "specs/hot-cold.ron"] {
        let analysis = playout::Spec::read(path).unwrap().explore(&playout::Config::new()).unwrap();
        let (_, answer) = playout_json(&["check", path]);
        let examples: Vec<_> = answer["groups"].as_array().unwrap().iter().map(|it| it["example"].clone()).collect();
        assert_eq!(examples, Vec::from_iter(analysis.groups().iter().map(|it| serde_json::json!(it.example))));
        assert_eq!(answer["realizable"].as_bool(), analysis.realizability().is_realizable());
    }
}
