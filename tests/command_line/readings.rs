//! A log is read as it was meant, or refused with the cause and the flag that settles it.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::Folder;

fn shop() -> Folder {
    let spec = r#"Spec(events: {"place": Environment(), "pay": Environment(), "ship": Environment(), "i": Environment()},
        scenarios: [Monitor(name: "PaidFirst", is: "precedes(pay, [ship, i])")])"#;
    Folder::with(&[("a.ron", spec)])
}

fn xes(head: &str, events: &[&[(&str, &str)]]) -> String {
    let attribute = |(key, value): &(&str, &str)| format!(r#"<string key="{key}" value="{value}"/>"#);
    let events = events.iter().map(|it| format!("<event>{}</event>", String::from_iter(it.iter().map(attribute))));
    format!("<log>{head}<trace>{}</trace></log>", String::from_iter(events))
}

#[test]
fn where_a_second_reading_changes_the_verdict_a_flag_has_to_settle_it() {
    let folder = shop();
    let steps = [("pay", "start"), ("pay", "ate_abort"), ("ship", "start"), ("ship", "complete")];
    let steps = steps.map(|(name, step)| [("concept:name", name), ("lifecycle:transition", step)]);
    let aborted = xes("", &steps.each_ref().map(|it| &it[..]));
    // Each with its cause, a flag by which it fails, and one by which it passes.
    for (name, text, cause, failing, passing) in [
        ("l.csv", "event,time\npay,2\nship,1", "l.csv:3: the times run backwards", "--sort-by-time", "--trust order"),
        (
            "l.csv",
            "event,at\npay,2026-01-02\nship,2026-01-01",
            "`at` holds times",
            "--newest-first --trust order",
            "--time-column ''",
        ),
        (
            "l.csv",
            "event,time\npay,2\nship,2\nplace,1",
            "--newest-first",
            "--newest-first",
            "--trust order --sort-by-time",
        ),
        (
            "l.csv",
            "event,time\npay,26/04/01\nship,26/03/30",
            "the year could be",
            "--date-order ymd --sort-by-time",
            "--date-order dmy",
        ),
        (
            "l.csv",
            "order,event\n1,place\n1,pay\n2,ship",
            "`order` could hold ids",
            "--trace-column order",
            "--trace-column ''",
        ),
        (
            "l.jsonl",
            "{\"o\": {\"id\": 1}, \"event\": \"pay\"}\n{\"o\": {\"id\": 2}, \"event\": \"ship\"}",
            "`o.id`",
            "--trace-column o.id",
            "--trace-column ''",
        ),
        ("l.csv", "case,event\nNULL,pay\nNULL,ship", "stand for none", "--newest-first --trust ids", "--trust ids"),
        ("l.csv", "event,time\nship,23:50\npay,00:10", "or pass midnight", "--trust order", "--sort-by-time"),
        (
            "l.csv",
            "event,day,clock\nplace,2026-03-15,12:00\npay,2026-03-14,11:00\nship,2026-03-14,10:00",
            "--time-column 'clock' --date-column 'day' with",
            "--time-column clock --date-column day --sort-by-time",
            "--trust order",
        ),
        ("l.seq", "\"place\"\n2. ship\n\"pay\"", "l.seq:2: `ship` names an event", "", ""),
        ("l.csv", "case,event\n4.1E+17,pay\n4.1E+17,ship", "rounded", "--newest-first --trust ids", "--trust ids"),
        (
            "l.csv",
            "case,event\n410000000000001000,pay\n410000000000001000,ship",
            "rounded",
            "--newest-first --trust ids",
            "--trust ids",
        ),
        (
            "l.csv",
            "case,event,note\nA,place,\"x\nA,ship\nA,place,2\"\nA,pay,",
            "l.csv:2: a quoted cell",
            "",
            "--trust quotes",
        ),
        ("l.csv", "case,note,event\nA,\"x,ship\nA,2\",pay", "l.csv:2: a quoted cell", "", "--trust quotes"),
        ("l.csv", "event\ni\npay", "hidden", "--hidden ''", "--hidden i"),
        ("l.xes", &aborted, "lifecycle", "--keep lifecycle:transition=complete", "--keep lifecycle:transition=start"),
        ("l.seq", "“ship”\n\"pay\"", "l.seq:1: this event is in curly quotes", "", ""),
        ("l.seq", "\"place\"\n'ship'\n\"pay\"", "l.seq:2: `ship` names an event", "", ""),
        ("l.seq", "\"place\"\n2. \"ship\"\n\"pay\"", "l.seq:2: `ship` names an event", "", ""),
        ("l.seq", "\"place\"\nship\n\"pay\"", "l.seq:2: `ship` names an event", "", ""),
        ("l.json", "{\"event\": \"ship\"}", "--format jsonl", "--format jsonl", ""),
    ] {
        folder.write(name, text);
        folder.expect(&format!("replay a.ron {name}"), 2, cause);
        for (flags, code) in [(failing, 1), (passing, 0)].into_iter().filter(|(flags, _)| !flags.is_empty()) {
            folder.expect(&format!("replay a.ron {name} {flags}"), code, "trace");
        }
        let (spec, log) = (playout::Spec::read(folder.0.path().join("a.ron")).unwrap(), folder.0.path().join(name));
        let judged = playout::Log::read(log).and_then(|log| spec.judge(&playout::Config::new(), &log));
        assert!(judged.unwrap_err().to_string().contains(cause), "{text}");
    }
}

#[test]
fn an_ordinary_log_needs_no_flag() {
    let folder = shop();
    for (name, text) in [
        ("l.csv", "event,time\nplace,2\npay,1\nship,3"),
        ("l.csv", "event,level,note,id\nplace,INFO,a,1\npay,INFO,b,2\nship,WARN,b,3"),
        ("l.csv", "event,day,clock\npay,2026-03-14,16:00\nship,2026-03-15,09:00"),
        ("l.csv", "event,made,due\npay,2026-03-14 10:00,2026-04-01\nship,2026-03-14 11:00,2026-03-20"),
        ("l.csv", "event,duration\npay,00:05:00\nship,00:02:00"),
        ("l.csv", "event,sum,valid,logger\nplace,10,true,api\npay,12.50,false,bank\nship,10,true,api"),
        ("l.csv", "event,time\npay,1\nplace,NULL\nship,2"),
        ("l.csv", "event,order\npay,1\npay,2\nship,1"),
        ("l.csv", "case,event,note\nA,place,\"gift wrap\nand a card, please, thanks\"\nA,pay,"),
        ("l.csv", "case,event,Mark\nA,pay,FRAGILE\nA,ship,empty"),
        ("l.csv", "case,event\n410000000000001000,pay\n410000000000001001,pay"),
        ("l.csv", "event,time\npay,20260331\nship,20260401"),
        ("l.csv", "event,time\npay,14/03/26\nship,15/03/26"),
        ("l.seq", "An order\n# \"ship\"\n\"i\"\n\u{feff}\"pay\"\n\"i()\""),
    ] {
        folder.write(name, text);
        folder.expect(&format!("replay a.ron {name}"), 0, "trueSoFar");
    }
}

#[test]
fn times_that_run_backwards_are_seen_in_any_spelling_and_among_placeholders() {
    let folder = shop();
    for (name, later, earlier) in [
        ("made", "2026-03-14 11:00:00 CET", "2026-03-14 10:00:00 CET"),
        ("made", "Mar 14 11:00:00", "Mar 14 10:00:00"),
        ("made", "20260314110000", "20260314100000"),
        ("made", "14-MAR-26 11.00.00.000000 AM", "14-MAR-26 10.00.00.000000 AM"),
        ("made", "2026-03-14-11.00.00.000000", "2026-03-14-10.00.00.000000"),
        ("made", "02/01/2026", "01/13/2026"),
        ("createdAt", "46112,5", "46112,25"),
        ("Time (s)", "12.5", "3.2"),
    ] {
        folder.write("l.csv", format!("case;event;{name}\n2;place;?\n3;place;NULL\n1;pay;{later}\n1;ship;{earlier}"));
        folder.expect("replay a.ron l.csv", 2, "backwards");
        folder.write("l.csv", format!("case;event;{name}\n1;pay;{earlier}\n1;ship;{later}"));
        folder.expect("replay a.ron l.csv", 0, "trueSoFar");
    }
}

#[test]
fn an_event_with_stray_marks_is_not_skipped_as_a_stranger() {
    let folder = shop();
    for label in ["'ship'", "ship\u{200b}", "Ship"] {
        folder.write("l.csv", format!("event\nplace\n{label}"));
        folder.expect("replay a.ron l.csv --skip-undeclared", 3, "was skipped");
    }
}

#[test]
fn an_export_of_a_part_stays_marked_when_it_is_exported_again() {
    let folder = shop();
    for ending in ["seq", "jsonl", "csv", "xes"] {
        folder.expect(&format!("traces a.ron --max-length 2 --out part.{ending}"), 0, "traces");
        folder.expect(&format!("traces part.{ending} --out again.seq --csv bars.csv"), 0, "only a part");
        for copy in ["again.seq", "bars.csv"] {
            let text = std::fs::read_to_string(folder.0.path().join(copy)).unwrap();
            assert!(text.contains("of infinitely many"), "{ending}: {text}");
        }
    }
}

#[test]
fn a_followed_log_is_refused_as_soon_as_it_is_in_doubt() {
    for (text, format, cause) in [
        ("{\"event\": \"ship\"}\n", "", "--format jsonl"),
        ("case,event\n", "", "--format csv"),
        ("event,time\npay,2\nship,1\n", "--format csv", "backwards"),
        ("event,order\npay,1\nship,2\nplace,1\n", "--format csv", "could hold ids"),
    ] {
        let folder = shop();
        let mut command = folder.command(&format!("replay a.ron - --max-time 60 {format}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(text.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}

#[test]
fn a_wait_is_exact_or_the_log_is_refused() {
    let folder = shop();
    for (header, first, second, flags, seconds) in [
        ("time", "2026-03-31T12:00:00.000000040Z", "2026-03-31T12:00:00.000000090Z", "", 5e-8),
        ("time", "1774958400.000000001", "1774958400.000000002", "", 1e-9),
        ("time", "9999-12-30", "9999-12-30T00:00:01", "", 1.0),
        ("time", "1774958400000", "1774958490500", "", 90.5),
        ("time", "1774958400000000", "1774958490500000", "", 90.5),
        ("time", "1774958400000000001", "1774958400000000002", "", 1e-9),
        ("Date,Time", "2026-03-30,23:50:00", "2026-03-31,00:10", "", 1200.0),
        ("Tag,Time", "30.03.2026,23:50:00", "31.03.2026,00:10:00", "--date-column Tag", 1200.0),
        ("time", "20260331", "20260401", "--time-format %Y%m%d", 86400.0),
        ("time", "20260331235959", "20260401000000", "--time-format %Y%m%d%H%M%S", 1.0),
        ("time", "46112.3958333333", "46112.6458333333", "--time-unit days", 21600.0),
        ("time", "500000000000", "500000000007", "--time-unit ns", 7e-9),
        ("time", "26/03/30 12:00", "26/03/31 12:00", "--date-order ymd", 86400.0),
    ] {
        folder.write("l.csv", format!("event,{header}\npay,{first}\nship,{second}"));
        if let Some((flag, _)) = flags.split_once(' ') {
            folder.expect("overview l.csv", 2, flag);
        }
        for ending in ["jsonl", "csv", "xes"] {
            folder.expect(&format!("traces l.csv {flags} --out copy.{ending}"), 0, "1 trace");
            for log in [format!("l.csv {flags}"), format!("copy.{ending}")] {
                assert_eq!(
                    folder.json(&format!("overview {log}")).1["follows"][1]["waits"]["longest"],
                    seconds,
                    "{first} in {log}"
                );
            }
        }
    }
}

#[test]
fn decimals_are_numbers() {
    let folder = Folder::with(&[("l.csv", "case;event;sum\nA;pay;19.99\nB;pay;120,50\nC;pay;250.0\nD;pay;-0.5")]);
    for (pattern, traces) in
        [("?s) when s > 100", "BC"), ("?s) when s * 2 == 39.98 or s < -0.25", "AD"), ("250)", "C"), ("120.5)", "B")]
    {
        let (_, answer) = folder.json(&format!("query l.csv '{{pay({pattern}}}' --argument sum"));
        let found = answer["matches"].as_array().unwrap().iter().map(|it| it["trace"].as_str().unwrap());
        assert_eq!(String::from_iter(found), traces, "{pattern}");
    }
}

#[test]
fn xes_is_read_as_its_standard_says() {
    let folder = shop();
    let classifiers = r#"<classifier name="Step" keys="step"/><classifier name="Both" keys="step 'done by'"/>"#;
    let by_step = xes(classifiers, &[&[("step", "pay"), ("done by", "x")], &[("step", "é"), ("done by", "y")]]);
    let named = |name, more| [("event", "E-1"), ("concept:name", name), ("lifecycle:transition", more)];
    let latin = format!(r#"<?xml version="1.0" encoding="ISO-8859-1"?>{by_step}"#);
    for (bytes, flags, events) in [
        (by_step.clone().into_bytes(), "", ["pay", "é"]),
        (by_step.clone().into_bytes(), "--event-column Both", ["pay+x", "é+y"]),
        (by_step.replace("<trace>", "").replace("</trace>", "").into_bytes(), "", ["pay", "é"]),
        (latin.chars().map(|it| it as u8).collect(), "", ["pay", "é"]),
        (xes("", &[&named("a", "START"), &named("a", "COMPLETE"), &named("b", "Closed")]).into_bytes(), "", ["a", "b"]),
    ] {
        folder.write("l.xes", bytes);
        assert_eq!(folder.json(&format!("overview l.xes {flags}")).1["variants"][0]["events"], json!(events));
    }
}

#[test]
fn a_huge_line_is_refused_at_the_limit() {
    let folder = shop();
    for (name, start, filling) in [
        ("l.seq", "\"", "a"),
        ("l.jsonl", "{\"event\": \"", "a"),
        ("l.csv", "event\n", "a"),
        ("l.csv", "event\n\"", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n"),
        ("l.xes", "<log><trace><event><string key=\"", "a"),
    ] {
        folder.write(name, start.to_owned() + &filling.repeat((18 << 20) / filling.len()));
        folder.expect(&format!("overview {name}"), 2, "16 MiB");
    }
}
