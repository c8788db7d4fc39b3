//! Reading XES, beside pm4py.

use std::io::Write;

use super::{PLAYOUT, measure, median};

const PM4PY: &str = "import pm4py, time
began = time.time()
log = pm4py.read_xes('log.xes', show_progress_bar=False)
print('events', len(log), 'seconds', time.time() - began)
";

/// The log has 30 activities in traces of 10 events, each with six attributes.
pub fn beside_pm4py(events: usize) {
    let (folder, mut random) = (tempfile::tempdir().expect("a temporary folder"), fastrand::Rng::with_seed(0));
    let mut file = std::io::BufWriter::new(std::fs::File::create(folder.path().join("log.xes")).expect("a new file"));
    let mut line = |text: &str| writeln!(file, "{text}").expect("room for the log");
    line("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<log xes.version=\"1849-2016\">");
    for trace in 0..events / 10 {
        line(&format!("  <trace>\n    <string key=\"concept:name\" value=\"case {trace}\"/>"));
        for hour in 10..20 {
            line("    <event>");
            for (kind, key, value) in [
                ("string", "concept:name", format!("activity {}", random.u8(..30))),
                ("date", "time:timestamp", format!("2026-03-14T{hour}:{}:00.000+01:00", random.u8(10..60))),
                ("string", "lifecycle:transition", "complete".to_owned()),
                ("string", "org:resource", format!("desk {}", random.u8(..))),
                ("float", "amount", format!("{}.5", random.u16(..))),
                ("int", "points", random.u8(..10).to_string()),
            ] {
                line(&format!("      <{kind} key=\"{key}\" value=\"{value}\"/>"));
            }
            line("    </event>");
        }
        line("  </trace>");
    }
    line("</log>");
    let bytes = file.into_inner().expect("room for the log").metadata().expect("the log's size").len();
    std::fs::write(folder.path().join("read.py"), PM4PY).expect("a new file");
    let ours = median(|| measure(PLAYOUT, "traces log.xes --json", folder.path()));
    let theirs = median(|| measure("python3", "read.py", folder.path()));
    assert!(ours.output.contains(&format!("\"count\": \"{}\"", events / 10)), "{}", ours.output);
    // Python's start and its imports are left out.
    let (_, seconds) = theirs.output.split_once(&format!("events {events} seconds ")).expect("all events in pm4py");
    let seconds: f64 = seconds.trim().parse().expect("a time from pm4py");
    println!(
        "XES, {events} events in {} MiB: playout {:.2} s, {:.0} MiB; pm4py {seconds:.1} s, {:.0} MiB; {:.1} times as fast",
        bytes >> 20,
        ours.seconds,
        ours.mebibytes,
        theirs.mebibytes,
        seconds / ours.seconds
    );
}
