//! The symbolic engine beside SPIN's search of 12 philosophers, and beside the explicit engine where it loses.

use std::path::Path;

use super::peers::spin;
use super::{Measurement, PLAYOUT, ROOT, measure, median};

const LARGER_WAREHOUSE: &str =
    "specs/warehouse.ron --set V=3 --set J=2 --set N=8 --set CAP=20 --set LOW=9 --set K=30 --set DROP=3 --set FORK=5";

pub fn beside_spin() {
    let yardstick = spin("philosophers", 12).seconds;
    println!("SPIN, 12 philosophers: {yardstick:.1} s");
    for spec in [
        "specs/two-phase-commit.ron --set N=30",
        "specs/philosophers.ron --set N=50",
        "specs/philosophers.ron --set N=100",
        "specs/ring-road.ron --set CARS=10",
        "specs/ring-road.ron --set CARS=14",
        "benches/pipeline.ron --set N=1000",
    ] {
        println!("{spec}");
        for engine in ["symbolic", "auto"] {
            let run = check(spec, engine);
            println!("  {}, {:.2} times as long as SPIN", describe(engine, &run), run.seconds / yardstick);
        }
    }
}

pub fn where_it_loses() {
    for spec in ["specs/warehouse.ron", LARGER_WAREHOUSE, "tests/fixtures/limits/counter.ron --set N=5000"] {
        println!("{spec}");
        let explicit = check(spec, "explicit");
        println!("  {}", describe("explicit", &explicit));
        for engine in ["symbolic", "auto"] {
            let run = check(spec, engine);
            println!("  {}, {:.1} times as long", describe(engine, &run), run.seconds / explicit.seconds);
        }
    }
}

/// A run that takes long is made only once.
fn check(spec: &str, engine: &str) -> Measurement {
    let run = || measure(PLAYOUT, &format!("check {spec} --engine {engine} --max-time 120 --json"), Path::new(ROOT));
    Some(run()).filter(|first| first.seconds > 5.0).unwrap_or_else(|| median(run))
}

fn describe(engine: &str, run: &Measurement) -> String {
    let answer: serde_json::Value = serde_json::from_str(&run.output).expect("JSON from playout");
    let groups = answer["groups"].as_array().map_or(0, Vec::len);
    let outcome = match Some(answer["states"].to_string().replace('"', "")).filter(|_| answer["complete"] == true) {
        Some(states) if states.len() > 30 => format!("a {}-digit number of states, {groups} groups", states.len()),
        Some(states) => format!("{states} states, {groups} groups"),
        None => "INCOMPLETE".to_owned(),
    };
    format!("{engine}: {outcome}, {:.2} s, {:.0} MiB", run.seconds, run.mebibytes)
}
