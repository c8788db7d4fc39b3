//! Logs as other programs export them.

use std::io::Write;

use traces::logs::{Log, LogFormat, LogOptions};
use traces::sets::{FilterKind, TraceSet};
use traces::testing::log_of;

use super::{CSV, FORMATS, JSON, SEQ, XES, read, read_with, shown};
use crate::exports::log::Export;

fn remarks(log: &Log) -> String {
    log.remarks.note().into_iter().chain(log.remarks.all_warnings()).map(|it| format!("{it}\n")).collect()
}

#[test]
fn tables_read_the_same_in_any_layout() {
    for text in [
        "case_id,Activity\n1,a\n2,b\n1,c",
        "sep=|\rCase ID|event\r1|a\r2|b\r1|c\r",
        "Activity, March\n\ncase;event\n1;a\n;\n2;b\ncase;event\n1;c;;",
        "5\" disks\nnote\tcase\tEvent #\tEvent\n\t1\t1\ta\n\t2\t2\tb\nx\t1\t3\tc",
        "trace,\"a; long\nname\",event\n1,\"x,\r\n\r\ny\",a\n2,, \"b\"\n  \"1\",,c",
        "case,trace,activity,event\nx,1,no,a\nx,2,no,b\nx,1,no,c",
        "case,activity,type,about\n1,a,Event,Case\n2,b,Task,Case\n1,c,Event,Time",
        "case,event\n \u{feff}\n1,a\n2,b\n\u{feff}case,event\n1,c",
    ] {
        assert_eq!(shown(&read(LogFormat::Csv, text).unwrap()), ["a; c", "b"], "{text:?}");
    }
}

#[test]
fn a_table_gives_back_the_events_that_were_written() {
    const EVENTS: [&str; 6] = ["a", "pack(A17, m1)", "b; c", "x|y", "say(\"é\")", "sep=;"];
    const NOTES: [&str; 6] = ["", "late, again", "a; b", "a|b|c", "5\" disk", "one\n\ntwo"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let (separator, end) = ([",", ";", "\t", "|"][random.usize(..4)], ["\n", "\r\n", "\r"][random.usize(..3)]);
        let mut names = vec!["event"];
        names.extend(["trace", "Amount, EUR", "note; free", ""].into_iter().filter(|_| random.bool()));
        random.shuffle(&mut names);
        let row = |cells: &[&str]| {
            let written = |cell: &&str| match cell.contains(['"', '\n']) || cell.contains(separator) || cells.len() == 1
            {
                true => format!("\"{}\"", cell.replace('"', "\"\"")),
                false => cell.to_string(),
            };
            Vec::from_iter(cells.iter().map(written)).join(separator) + "\n"
        };
        let mut text = ["", "Orders, March\n\n", "Report;;\n;;\n"][random.usize(..3)].to_owned() + &row(&names);
        let events = Vec::from_iter((0..random.usize(1..5)).map(|_| EVENTS[random.usize(..EVENTS.len())]));
        for event in &events {
            text += &row(&Vec::from_iter(names.iter().map(|&name| match name {
                "event" => event,
                "trace" => "1",
                _ => NOTES[random.usize(..NOTES.len())],
            })));
        }
        let log = read(LogFormat::Csv, text.replace('\n', end)).unwrap_or_else(|it| panic!("{it} in {text:?}"));
        assert_eq!(shown(&log), [events.join("; ")], "{text:?}");
    }
}

#[test]
fn lines_may_end_in_any_way() {
    for (format, text) in FORMATS.into_iter().zip([SEQ, JSON, CSV, XES]) {
        for end in ["\r\n", "\r", "\r\r\n"] {
            assert_eq!(shown(&read(format, text.replace('\n', end)).unwrap()), shown(&read(format, text).unwrap()));
        }
    }
}

#[test]
fn columns_are_picked_and_accounted_for() {
    let text =
        "order,machine,event,size,state\n1,m,cut,2,done\n2,m,cut(x),\"1,5\",late\n2,n,pack,,done\n1,n,pack,1,begun";
    let plain = read(LogFormat::Csv, text).unwrap();
    assert!(
        remarks(&plain).contains("not used: `order`, `machine`") && remarks(&plain).contains("all rows are one trace")
    );
    let options =
        LogOptions::new().trace_column("Machine").argument("size").keep("state", "done").keep("state", "late");
    let log = read_with(&options, LogFormat::Csv, text).unwrap();
    assert_eq!(shown(&log), ["cut(2); cut(x, \"1,5\")", "pack"]);
    assert!(remarks(&log).ends_with("not used: `order`; 1 row not kept\n"), "{}", remarks(&log));
    for (format, text) in FORMATS.into_iter().zip([SEQ, JSON, CSV, XES]) {
        let problem = read_with(&LogOptions::new().keep("colour", "red"), format, text).unwrap_err();
        assert!(problem.contains("no column"), "{problem}");
    }
}

#[test]
fn any_date_of_a_file_tells_days_from_months() {
    let times = |options: &LogOptions, dates: &str| {
        let log = read_with(options, LogFormat::Csv, format!("event,time\na,{}", dates.replace(' ', "\na,")))?;
        Ok::<_, String>((log.time(0, 0).unwrap().day() as f64, remarks(&log)))
    };
    let usual = LogOptions::new();
    assert_eq!(times(&usual, "02/01/1970 13/01/1970").unwrap().0, 1.0);
    let (day, remarks) = times(&usual, "02/01/1970 01/13/1970").unwrap();
    assert!(day == 31.0 && remarks.contains("log:3: the times run backwards"), "{remarks}");
    assert!(times(&usual, "01/01/1970 02/01/1970").unwrap_err().starts_with("log:3: in `02/01/1970` either"));
    assert!(times(&usual, "13/01/1970 01/13/1970").unwrap_err().contains("other way round"));
    assert_eq!(times(&usual.time_format("%m/%d/%Y"), "02/01/1970").unwrap().0, 31.0);
}

#[test]
fn sorting_keeps_ties_and_untimed_events_in_place() {
    let mut log = read(LogFormat::Csv, "trace,event,time\n1,c,5\n1,d,\n2,x,9\n1,a,1\n1,b,1\n2,y,").unwrap();
    log.sort_by_time();
    assert_eq!(shown(&log), ["a@1; b@1; c@5; d", "x@9; y"]);
}

#[test]
fn what_could_hide_an_event_is_refused_or_warned_of() {
    for (format, text, cause) in [
        (LogFormat::Csv, "event,Event\na,b", "log:1: the columns `event` and `Event` cannot be told apart"),
        (LogFormat::Csv, "case,event\n1,a\nEvent,Case\nb,2", "log:3: this row is a header, unlike that in line 1"),
        (LogFormat::Csv, "Filter:,Event\nBy:,me\ncase,event\n1,a", "log:3: this row is a header, unlike"),
        (LogFormat::Csv, "event,note\ra,\"5\rb,x\r", "log:2: this row has a quote that is not closed"),
        (LogFormat::Csv, "event,note\na,\"5\nb,x\nc,\"6\n", "log:2: a quoted cell here runs over lines"),
        (LogFormat::Csv, "case,event\n1.23457E+20,a", "log:2: the trace id `1.23457E+20` seems to be rounded"),
        (LogFormat::Csv, "case,event\n12,a\n12.0,b", "log:3: some trace ids end in `.0`"),
        (LogFormat::Csv, "event,time\na,46095.416667", "count of days"),
        (LogFormat::Jsonl, r#"{"event": "a", "event": "b"}"#, "cannot be told apart"),
        (LogFormat::Xes, "<log>\n<trace>\n</trace>", "log:3: the file ends before `</log>`"),
        (LogFormat::Xes, "<log><a>\n<event/></a></log>", "log:2: this `<event>` is not directly inside"),
        (LogFormat::Xes, "<log><trace>\n<event/></trace></log>", "log:2: there is no `event` here"),
        (LogFormat::Seq, "\"a\",\"b\"", "several events"),
        (LogFormat::Seq, "\"a\" []", "a mark follows"),
    ] {
        let said = read(format, text).map_or_else(|problem| problem, |log| remarks(&log));
        assert!(said.contains(cause), "{said}, and not {cause}");
    }
    let commented = read(LogFormat::Seq, "\"a\" (first)\n\"S !\" \" !\"x\"\" # second").unwrap();
    assert_eq!(shown(&commented), ["a; S !\" \" !\"x\""]);
    let two_in_one = Export::of_set(&TraceSet::of_log(&log_of(&["a\" | \"b"]), None)).unwrap();
    assert!(two_in_one.write(&mut Vec::new(), LogFormat::Seq, false).is_err());
}

#[test]
fn every_format_is_unpacked_and_decoded() {
    let folder = tempfile::tempdir().unwrap();
    let set = TraceSet::of_log(&log_of(&["café; <b>&", "x"]), None);
    for ending in ["seq", "jsonl", "csv", "tsv", "xes"] {
        let [plain, packed] = ["", ".gz"].map(|gz| folder.path().join(format!("log.{ending}{gz}")));
        for path in [&plain, &packed] {
            Export::of_set(&set).unwrap().save(path, false).unwrap();
        }
        let traces = |options: LogOptions, path| options.read(path).map(|it| shown(&it)).map_err(|it| it.headline());
        let (text, expected) = (std::fs::read_to_string(&plain).unwrap(), traces(LogOptions::new(), &packed));
        assert_eq!(expected.as_ref().unwrap(), &["café; <b>&", "x"]);
        let marked = format!("\u{feff}{text}");
        for bytes in [marked.clone().into_bytes(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
            std::fs::write(&plain, bytes).unwrap();
            assert_eq!(traces(LogOptions::new(), &plain), expected);
        }
        std::fs::write(&plain, encoding_rs::WINDOWS_1252.encode(&text).0).unwrap();
        assert!(traces(LogOptions::new(), &plain).unwrap_err().contains("--encoding"), "{ending}");
        assert_eq!(traces(LogOptions::new().encoding("latin1"), &plain), expected);
        let bytes = std::fs::read(&packed).unwrap();
        std::fs::File::create(&packed).unwrap().write_all(&bytes[..bytes.len() - 12]).unwrap();
        assert!(bytes[0] == 0x1f && traces(LogOptions::new(), &packed).is_err());
    }
}

#[test]
fn backticks_name_any_label() {
    let log = log_of(&["Send (copy)", "Send", "Send (copy)(+2)", "a -> b.x. y} when|(3)", "Why?"]);
    for (kind, text, count) in [
        (FilterKind::With, "`Send (copy)`", 2),
        (FilterKind::With, "`Send`", 1),
        (FilterKind::With, "`Send (copy)`(2)", 1),
        (FilterKind::With, "`Why?`; `no; such`", 1),
        (FilterKind::Matches, "a -> *.`x. y} when|`(?n) when n > 2", 1),
        (FilterKind::Matches, "{`x. y} when|`} | {`Why?`}", 2),
    ] {
        let set = TraceSet::of_log(&log, None).apply(&kind.with(text)).unwrap();
        assert_eq!(set.count().to_string(), count.to_string(), "{text}");
    }
}
