mod exported;
mod report;

use std::sync::Arc;

use checker::testing::{explore, program};
use language::testing::{damaged, example, fuzz_rounds};
use traces::logs::{Log, LogFormat, LogOptions, Query};
use traces::sets::{Collection, FilterKind, Selector, TraceSet};
use traces::testing::log_of;

use super::log::Export;

const FORMATS: [LogFormat; 4] = [LogFormat::Seq, LogFormat::Jsonl, LogFormat::Csv, LogFormat::Xes];

/// With a buffer so small that lines straddle it.
fn read(format: LogFormat, text: impl AsRef<[u8]>) -> Result<Log, String> {
    read_with(&LogOptions::new(), format, text)
}

fn read_with(options: &LogOptions, format: LogFormat, text: impl AsRef<[u8]>) -> Result<Log, String> {
    let input = std::io::BufReader::with_capacity(7, text.as_ref());
    options.collect(format, "log".as_ref(), input).map_err(|it| it.headline())
}

fn shown(log: &Log) -> Vec<String> {
    let trace = |trace: usize| {
        let event = |(at, &event)| {
            format!("{}{}", log.label(event), log.time(trace, at).map(|it| format!("@{it}")).unwrap_or_default())
        };
        let marks = [
            (log.cycle(trace) > 0).then(|| format!("cycle {}", log.cycle(trace))),
            log.ends_in_deadlock(trace).then(|| "deadlock".to_owned()),
        ];
        log.events(trace)
            .iter()
            .enumerate()
            .map(event)
            .chain(marks.into_iter().flatten())
            .collect::<Vec<_>>()
            .join("; ")
    };
    (0..log.trace_count()).map(trace).collect()
}

fn written(set: &TraceSet, format: LogFormat, enriched: bool) -> String {
    let mut out = Vec::new();
    Export::of_set(set).unwrap().write(&mut out, format, enriched).unwrap();
    String::from_utf8(out).unwrap()
}

const SEQ: &str = "A comment\n<initial state>\n\"SEND !3 !\"é\"\"\n\u{1}\"no\"\n[]\u{2}\"i\" \u{1}why\u{2}\n<goal state>\n[]\n[]\n\"b(1, 2)\"\n<deadlock>\n[]\n";
const JSON: &str = "{\"trace\": 7, \"event\": \"a\", \"time\": 1.5}\n{\"trace\": \"x\", \"event\": \"b(1, 2)\", \"more\": []}\n{\"event\": \"c\", \"trace\": 7, \"time\": \"1970-01-01T00:01:00Z\"}\n";
const CSV: &str = "trace,event,time\n7,a,1.5\nx,\"b(1, 2)\",\n7,c,1970-01-01 00:01:00\n";
const XES: &str = r#"<log><global scope="event"><string key="concept:name" value="no"/></global>
<trace><string key="concept:name" value="7"/>
<event><string key="concept:name" value="&#97;"><string key="concept:name" value="no"/></string><float key="time" value="1.5"/></event>
<event><date key="time:timestamp" value="1970-01-01T01:01:00+01:00"/><string value="c" key="concept:name"/></event></trace>
<trace><string key="concept:name" value="7"/><event><string key="concept:name" value="b(1, 2)"/></event></trace>
</log>
"#;

#[test]
fn logs_read_the_same_however_they_were_saved() {
    let tabular = &["a@1.5; c@60", "b(1, 2)"][..];
    for (format, text, expected) in [
        (LogFormat::Seq, SEQ, &["SEND !3 !\"é\"; i", "", "b(1, 2); deadlock"][..]),
        (LogFormat::Jsonl, JSON, tabular),
        (LogFormat::Csv, CSV, tabular),
        (LogFormat::Xes, XES, tabular),
    ] {
        let spaced = text.replace('\n', " \n\n\t");
        for variant in [text, &text.replace('\n', "\r\n"), text.trim_end(), &spaced, &format!("\n{text}")] {
            assert_eq!(shown(&read(format, variant).unwrap()), expected, "{variant:?}");
        }
    }
    assert_eq!(shown(&read(LogFormat::Csv, "Time;Trace ID;EVENT\n1,5;7;a\n;;\n;x;b(1, 2)\n60;7;c").unwrap()), tabular);
}

#[test]
fn a_malformed_line_is_reported_with_its_number() {
    let cases: [(LogFormat, &[u8], &str); 17] = [
        (LogFormat::Seq, b"hot\n[]\ncold", "log:1: there is text here, but no event"),
        (LogFormat::Seq, b"\"a\"\n\n\"b\n", "log:3: the event's closing quote"),
        (LogFormat::Seq, b"\"a\" \"b\"", "log:1: there are several events"),
        (LogFormat::Seq, b"\"a\"\r\nnote\r\r\"b\r", "log:4: the event's closing quote"),
        (LogFormat::Seq, b"\"a\"\n<while> \"b\"", "log:2: expected a quoted event"),
        (LogFormat::Seq, b"<deadlock>\n\"a\"", "log:2: an event follows"),
        (LogFormat::Seq, b"\"a\"\n\"\xe9\"", "log:2: this is not UTF-8"),
        (LogFormat::Seq, b"\"a\"\n\x01\"b\"", "never closed"),
        (LogFormat::Jsonl, b"{\"event\": \"a\"}\n[1]", "log:2: this is not a JSON object"),
        (LogFormat::Jsonl, b"{\"name\": \"a\"}", "log:1: there is no `event`"),
        (
            LogFormat::Jsonl,
            b"{\"event\": \"a\"}\n{\"event\": \"a\", \"trace\": 1}",
            "log:2: some events have a trace id",
        ),
        (LogFormat::Csv, b"Monday's run\nstep,user\na,b", "log:2: no header has a column `event`"),
        (LogFormat::Csv, b"event\na\n\nb(1, 2)\nc\n", "log:4: this row has more cells"),
        (LogFormat::Csv, b"event\r\na\r\n\r\nb(1, 2)\r\nc\r\n", "log:4: this row has more cells"),
        (LogFormat::Csv, b"event\na\n\"b\nc\n", "log:3: this row has a quote that is not closed"),
        (LogFormat::Csv, b"event,time\na,noon", "log:2: the time `noon`"),
        (LogFormat::Csv, b"event\na\n\xe9\n", "log:3: this is not UTF-8"),
    ];
    for (format, text, cause) in cases {
        let problem = read(format, text).unwrap_err();
        assert!(problem.contains(cause), "{problem}, and not {cause}");
    }
}

#[test]
fn logs_and_sets_read_back_the_same() {
    let odd = log_of(&["=1+1; '-x; say(\"é\", 2); i", "", "<deadlock>", "a; <deadlock>", ""]);
    let timed = Arc::new(read(LogFormat::Csv, CSV).unwrap());
    let failing = |name| {
        TraceSet::collect(&explore(&program(&example(name))), &Collection::Violating(vec![Selector::default()]))
            .unwrap()
    };
    for format in FORMATS {
        for log in [&odd, &timed].into_iter().take(if format == LogFormat::Seq { 1 } else { 2 }) {
            assert_eq!(shown(&read(format, written(&TraceSet::of_log(log, None), format, false)).unwrap()), shown(log));
        }
        let quiet = failing("hot-cold").apply(&FilterKind::Hide.with("hot")).unwrap();
        assert_eq!(
            shown(&read(format, written(&quiet, format, format != LogFormat::Seq)).unwrap())[3],
            "cold; cold; cold; i; deadlock"
        );
        assert!(shown(&read(format, written(&failing("ring-road"), format, false)).unwrap())[0].ends_with("cycle 21"));
    }
    assert!(written(&TraceSet::of_log(&odd, None), LogFormat::Csv, false).contains("\n1,'=1+1,"));
    let first: serde_json::Value =
        serde_json::from_str(written(&failing("car-to-x-defects"), LogFormat::Jsonl, true).lines().nth(1).unwrap())
            .unwrap();
    assert_eq!(
        (&first["enabled"][0], &first["objects"]["carA1.position"]),
        (&"carA1 -> obstacle.register()".into(), &"Approaching".into())
    );
    assert!(first["active"].as_array().unwrap().contains(&"EveryCarPasses(carA1)".into()));
}

#[test]
fn no_damage_to_a_log_pattern_or_query_causes_a_panic() {
    let (mut random, mut survivors) = (fastrand::Rng::with_seed(0), 0);
    let (log, spec) = (TraceSet::of_log(&log_of(&["a -> b.c(1, x); D !2 !é"]), None), program(&example("car-to-x")));
    for _ in 0..fuzz_rounds(2000) {
        for (format, text) in FORMATS.into_iter().zip([SEQ, JSON, CSV, XES]) {
            let Ok(log) = read(format, damaged(text, &mut random)).map(Arc::new) else { continue };
            let again = read(LogFormat::Jsonl, written(&TraceSet::of_log(&log, None), LogFormat::Jsonl, false));
            assert_eq!(again.unwrap().event_count(), log.event_count());
            survivors += 1;
        }
        let query = damaged(
            "^({?s -> *.c(?n, x) when n + 1 > 0 and s != b} | {not D !n !*})+ .* {D !?m !\"é\"}?$",
            &mut random,
        );
        let pattern = damaged("env -> ?c.passingObstacle() when count(d: Car, d.lane != c.lane) > 1", &mut random);
        let problems = [
            Query::parse(&query).err().map(checker::Error::from),
            log.apply(&FilterKind::Matches.with(&query)).err(),
            log.apply(&FilterKind::With.with(&pattern)).err(),
            spec.event_test(&pattern).err().map(checker::Error::from),
        ];
        assert!(problems.iter().flatten().all(|problem| problem.to_string().starts_with("error")));
    }
    assert!(survivors > 500);
}

#[test]
fn a_huge_or_foreign_spec_file_is_refused_with_its_cause() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"Spec(\n// caf\xe9").unwrap();
    assert!(language::Spec::read(&file).unwrap_err().headline().ends_with("line 2 is not UTF-8 text"));
    file.as_file().set_len(64 << 20).unwrap();
    assert!(language::Spec::read(&file).unwrap_err().headline().ends_with("the limit is 8 MiB"));
}

#[test]
#[cfg(unix)]
fn a_pipe_is_written_to_and_a_failed_write_leaves_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (pipe, file) = (folder.path().join("pipe"), folder.path().join("file"));
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        || std::fs::read_to_string(pipe).unwrap()
    });
    super::write_file(&pipe, |out| out.write_all(b"through")).unwrap();
    assert!(!pipe.is_file());
    assert_eq!(reader.join().unwrap(), "through");
    std::fs::write(&file, "precious").unwrap();
    let full = super::write_file(&file, |out| out.write_all(b"half").and(Err(std::io::ErrorKind::StorageFull.into())));
    assert!(full.unwrap_err().headline().contains("no storage space"));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "precious");
}
