//! Logs in any of the three formats, read and written a record at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::sync::Arc;

use num_bigint::BigUint;
use serde_json::{Map, Value, json};

use super::{csv, json_lines, seq};
use crate::budget::{self, Checked};
use crate::engine::{Kind, Program, Situation};
use crate::explain::Replayer;
use crate::logs::{Entry, HIDDEN, Log, LogBuilder, Record};
use crate::spec::Diagnostics;
use crate::text::grouped;
use crate::traces::{Alphabet, Trace, TraceSet};

const MOST_EXPORTED: u32 = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum LogFormat {
    Seq,
    /// JSON Lines
    Jsonl,
    Csv,
}

/// A line's number, and what is wrong there.
pub(super) type Mistake = (u64, String);

impl LogFormat {
    pub const EXTENSIONS: [&str; 4] = ["seq", "jsonl", "ndjson", "csv"];

    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        let at = Self::EXTENSIONS.iter().position(|known| known.eq_ignore_ascii_case(extension))?;
        Some([Self::Seq, Self::Jsonl, Self::Jsonl, Self::Csv][at])
    }

    pub fn extension(self) -> &'static str {
        ["seq", "jsonl", "csv"][self as usize]
    }

    /// Hands each record over as soon as its line is there. `-` is standard input.
    pub fn stream(self, path: &Path, take: impl FnMut(Record<'_>) -> Result<(), String>) -> Result<(), Diagnostics> {
        if path == Path::new("-") {
            return self.parse("standard input", io::stdin().lock(), take);
        }
        let file =
            File::open(path).map_err(|error| Diagnostics::plain(format!("cannot read {}: {error}", path.display())))?;
        self.parse(&path.display().to_string(), BufReader::with_capacity(1 << 18, file), take)
    }

    pub(super) fn parse(
        self,
        name: &str,
        input: impl BufRead,
        take: impl FnMut(Record<'_>) -> Result<(), String>,
    ) -> Result<(), Diagnostics> {
        let outcome = match self {
            Self::Seq => seq::read(input, take),
            Self::Jsonl => json_lines::read(input, take),
            Self::Csv => csv::read(input, take),
        };
        outcome.map_err(|(line, cause)| Diagnostics::plain(format!("{name}:{line}: {cause}")))
    }

    pub fn read(self, path: &Path) -> Result<Log, Diagnostics> {
        let mut builder = LogBuilder::default();
        self.stream(path, |record| builder.add(record))?;
        Ok(builder.finish())
    }
}

/// Calls `take` with each line, without the space around it. It reads no further than it must, so
/// that a pipe can be followed.
pub(super) fn each_line(
    mut input: impl BufRead,
    mut take: impl FnMut(&str) -> Result<(), String>,
) -> Result<u64, Mistake> {
    let (mut number, mut partial) = (0, Vec::new());
    let mut take_all = |bytes: &[u8], number: &mut u64| -> Result<(), Mistake> {
        let mistake = |at: usize, cause: &str| {
            (*number + 1 + memchr::memchr_iter(b'\n', &bytes[..at]).count() as u64, cause.to_owned())
        };
        let text =
            std::str::from_utf8(bytes).map_err(|error| mistake(error.valid_up_to(), "this is not UTF-8 text"))?;
        if let Some(at) =
            memchr::memchr_iter(b'\r', bytes).find(|&at| !matches!(bytes.get(at + 1), Some(b'\n' | b'\r' | b' ')))
        {
            return Err(mistake(at, "a line ends in CR alone; save the file with LF or CRLF"));
        }
        let text = if *number == 0 { text.trim_start_matches('\u{feff}') } else { text };
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
            *number += 1;
            take(text[std::mem::replace(&mut start, end + 1)..end].trim_ascii()).map_err(|cause| (*number, cause))?;
        }
        Ok(())
    };
    loop {
        budget::checkpoint();
        let chunk = input.fill_buf().map_err(|error| (number + 1, error.to_string()))?;
        let length = chunk.len();
        if length == 0 {
            partial.push(b'\n');
            return take_all(&partial, &mut number).map(|()| number);
        }
        match memchr::memchr(b'\n', chunk).zip(memchr::memrchr(b'\n', chunk)) {
            None => partial.extend_from_slice(chunk),
            Some((first, last)) => {
                partial.extend_from_slice(&chunk[..=first]);
                take_all(&partial, &mut number)?;
                take_all(&chunk[first + 1..=last], &mut number)?;
                partial.clear();
                partial.extend_from_slice(&chunk[last + 1..]);
            }
        }
        input.consume(length);
    }
}

/// A row of JSON Lines or CSV, as it is read.
#[derive(Default)]
pub(super) struct Row<'a> {
    pub trace: &'a str,
    pub event: &'a str,
    pub time: &'a str,
    pub mark: &'a str,
}

impl<'a> Row<'a> {
    /// Other fields are passed over.
    pub fn field(&mut self, name: &str) -> Option<&mut &'a str> {
        let letters = || name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase());
        let fields = [
            (&["event"][..], &mut self.event),
            (&["trace", "traceid"], &mut self.trace),
            (&["time", "timestamp"], &mut self.time),
            (&["mark"], &mut self.mark),
        ];
        fields.into_iter().find(|(names, _)| names.iter().any(|it| letters().eq(it.chars()))).map(|(_, field)| field)
    }

    /// `has_ids` remembers whether the rows name their traces, which all or none must.
    pub fn hand_over(
        &self,
        has_ids: &mut Option<bool>,
        take: &mut impl FnMut(Record<'_>) -> Result<(), String>,
    ) -> Result<(), String> {
        let trace = Some(self.trace.trim()).filter(|id| !id.is_empty());
        if *has_ids.get_or_insert(trace.is_some()) != trace.is_some() {
            return Err("some events have a trace id and some have none".to_owned());
        }
        let event = || Ok::<_, String>(Entry::Event { label: self.event.trim(), time: seconds(self.time.trim())? });
        let entries: &[Entry<'_>] = match (self.mark.trim(), self.event.trim().is_empty()) {
            ("", false) => &[event()?],
            ("cycle", false) => &[Entry::Cycle, event()?],
            ("deadlock", true) => &[Entry::Deadlock],
            ("empty", true) => &[Entry::End],
            ("", true) => return Err("there is no `event` here".to_owned()),
            (mark, _) => {
                return Err(format!(
                    "the mark `{mark}` is not `cycle` with an event, or `deadlock` or `empty` with none"
                ));
            }
        };
        entries.iter().try_for_each(|&entry| take(Record { trace, entry }))
    }
}

fn seconds(time: &str) -> Result<Option<f64>, String> {
    let stamp = || time.parse().or_else(|_| jiff::tz::Offset::UTC.to_timestamp(time.parse()?)).ok();
    let seconds = time
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite())
        .or_else(|| stamp().map(|it: jiff::Timestamp| it.as_duration().as_secs_f64()));
    if seconds.is_none() && !time.is_empty() {
        return Err(format!("the time `{time}` is neither seconds, as in 1.5, nor a date, as in 2026-01-31T12:00:00"));
    }
    Ok(seconds)
}

/// Traces to write. Hidden events are written as the hidden event.
pub(crate) struct Export {
    alphabet: Alphabet,
    traces: Box<dyn Iterator<Item = Trace> + Send>,
    /// Says how the set falls short, where the format has comments.
    caveats: Vec<String>,
}

impl Export {
    pub fn of_runs(program: &Arc<Program>, runs: Vec<Trace>) -> Self {
        Self { alphabet: Alphabet::Spec(program.clone()), traces: Box::new(runs.into_iter()), caveats: Vec::new() }
    }

    pub fn of_set(set: &TraceSet) -> Result<Self, Diagnostics> {
        let count = set
            .count()
            .exact()
            .and_then(|count| u32::try_from(count).ok())
            .filter(|&count| count <= MOST_EXPORTED || set.logged().is_some());
        let count = count.ok_or_else(|| {
            Diagnostics::plain(format!(
                "the set has {} traces, and at most {} can be written; narrow it first",
                set.count(),
                grouped(MOST_EXPORTED)
            ))
        })?;
        let (caveats, alphabet, set) =
            (set.caveats.iter().map(ToString::to_string).collect(), set.alphabet.clone(), set.clone());
        Ok(Self { alphabet, traces: Box::new((0..count).filter_map(move |it| set.nth(&BigUint::from(it)))), caveats })
    }

    /// `enriched` adds the active scenarios, the enabled events and the objects as they are before each event.
    pub fn write(self, out: &mut dyn Write, format: LogFormat, enriched: bool) -> io::Result<()> {
        let program = if enriched {
            Some(self.alphabet.program().map_err(|it| io::Error::other(it.headline()))?)
        } else {
            self.alphabet.program().ok()
        };
        let log = if let Alphabet::Log(log) = &self.alphabet { Some(log) } else { None };
        let mut replayer = program.map(Replayer::new);
        let mut writer: Box<dyn RowWriter + '_> = match format {
            LogFormat::Seq if enriched => {
                return Err(io::Error::other("SEQ holds only events; write JSON Lines or CSV"));
            }
            LogFormat::Seq => Box::new(seq::Writer::new(out, self.caveats)),
            LogFormat::Jsonl => Box::new(json_lines::Writer(out)),
            LogFormat::Csv => Box::new(csv::Writer::new(out, enriched)?),
        };
        for (number, trace) in (1_u64..).zip(self.traces).checked() {
            let replay =
                replayer.as_mut().map(|it| it.replay(&Trace::of([&trace.lead_in[..], &trace.events].concat(), 0)));
            let source = log.zip(trace.logged);
            let id: Value = source.map_or(number.into(), |(log, trace)| log.name(trace).into());
            let row = |fields: Value| {
                Map::from_iter(
                    [("trace".to_owned(), id.clone())]
                        .into_iter()
                        .chain(fields.as_object().cloned().into_iter().flatten()),
                )
            };
            for (at, (&event, &is_shown)) in trace.events.iter().zip(&trace.is_shown).enumerate().checked() {
                let name = if is_shown { self.alphabet.event_name(event) } else { HIDDEN.to_owned() };
                // A spec may have an event of its own with the hidden one's name.
                let mut row =
                    row(json!({"event": if is_shown && name == HIDDEN { format!("{name}()") } else { name }}));
                row.extend(
                    source.and_then(|(log, trace)| log.time(trace, at)).map(|time| ("time".to_owned(), time.into())),
                );
                row.extend((at + trace.cycle == trace.events.len()).then(|| ("mark".to_owned(), "cycle".into())));
                let time = trace.lead_in.len() + at;
                let situation =
                    replay.as_ref().filter(|it| enriched && time < it.states.len()).map(|it| it.situation(time));
                row.extend(
                    program.zip(situation).into_iter().flat_map(|(program, situation)| context(program, &situation)),
                );
                writer.row(row)?;
            }
            let is_deadlock = source.is_some_and(|(log, trace)| log.ends_in_deadlock(trace))
                || replay.as_ref().and_then(|it| it.ending()).is_some_and(|ending| ending.kind == Kind::Deadlock);
            if is_deadlock || trace.events.is_empty() {
                writer.row(row(json!({"mark": if is_deadlock { "deadlock" } else { "empty" }})))?;
            }
        }
        writer.finish()
    }
}

pub(super) trait RowWriter {
    fn row(&mut self, fields: Map<String, Value>) -> io::Result<()>;

    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn context(program: &Program, situation: &Situation) -> [(String, Value); 3] {
    let active = program.active_instances(&situation.state).map(|it| program.instances[it].name.as_str());
    let objects = program
        .all_attributes()
        .map(|it| program.attribute_text(&situation.state, it))
        .map(|[name, value]| (name, value.into()));
    [
        ("active".to_owned(), active.collect()),
        ("enabled".to_owned(), program.event_names(&situation.enabled).into()),
        ("objects".to_owned(), Map::from_iter(objects).into()),
    ]
}
