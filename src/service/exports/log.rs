//! Writes traces in any format of logs.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use checker::budget::Checked;
use checker::engine::{EventId, Kind, Program, Situation};
use checker::explore::{Cut, StateId};
use checker::play::Suite;
use diagnosis::{Replay, Replayer};
use language::text::grouped;
use language::{Diagnostics, Side};
use num_bigint::BigUint;
use serde_json::{Map, Value};
use traces::formats::{INCOMPLETE, Layout, written_time};
use traces::logs::{HIDDEN, LogFormat, is_gzip};
use traces::sets::{Alphabet, Trace, TraceSet};

use super::{Output, write_file};

const MOST_EXPORTED: u32 = 10_000_000;

/// Traces to write. Hidden events are written as the hidden event.
pub struct Export {
    alphabet: Alphabet,
    traces: Box<dyn Iterator<Item = Trace> + Send>,
    /// How the traces fall short of the whole. The file says so too.
    caveats: Vec<String>,
    separator: u8,
    /// If the traces are its tests.
    suite: Option<Arc<Suite>>,
}

impl Export {
    pub fn of_runs(program: &Arc<Program>, runs: Vec<Trace>) -> Self {
        Self {
            alphabet: Alphabet::Spec(program.clone()),
            traces: Box::new(runs.into_iter()),
            caveats: Vec::new(),
            separator: b',',
            suite: None,
        }
    }

    pub fn of_suite(suite: &Arc<Suite>) -> Self {
        let runs = suite.tests.iter().map(|test| Trace::of(test.clone(), 0)).collect();
        let (graph, program) = (&suite.exploration.graph, suite.exploration.program());
        Self { suite: Some(suite.clone()), ..Self::of_runs(program, runs).cut_short(graph.cut) }
    }

    pub fn cut_short(mut self, cut: Option<Cut>) -> Self {
        self.caveats.extend(cut.map(|cut| format!("incomplete: {cut}")));
        self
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
        Ok(Self {
            alphabet,
            traces: Box::new((0..count).filter_map(move |it| set.nth(&BigUint::from(it)))),
            caveats,
            separator: b',',
            suite: None,
        })
    }

    /// In the format that the ending names, or else as SEQ.
    pub fn save(self, path: &Path, enriched: bool) -> Result<(), Diagnostics> {
        Output::LOG.check(path)?;
        let format = LogFormat::of(path).unwrap_or(LogFormat::Seq);
        let is_tabbed = path.to_string_lossy().to_lowercase().trim_end_matches(".gz").ends_with(".tsv");
        let export = Self { separator: if is_tabbed { b'\t' } else { b',' }, ..self };
        write_file(path, |out| {
            if !is_gzip(path) {
                return export.write(out, format, enriched);
            }
            let mut packed = io::BufWriter::new(flate2::write::GzEncoder::new(out, flate2::Compression::default()));
            export.write(&mut packed, format, enriched)?;
            packed.into_inner().map_err(io::IntoInnerError::into_error)?.try_finish()
        })
    }

    /// `enriched` adds the active scenarios, the enabled events and the objects as they are before each event, and
    /// to a trace's last row as they are at its end.
    pub fn write(self, out: &mut dyn Write, format: LogFormat, enriched: bool) -> io::Result<()> {
        let program = if enriched {
            Some(self.alphabet.program().map_err(|it| io::Error::other(it.headline()))?)
        } else {
            self.alphabet.program().ok()
        };
        let log = if let Alphabet::Log(log) = &self.alphabet { Some(log) } else { None };
        let mut replayer = program.filter(|_| enriched || self.suite.is_none()).map(Replayer::new);
        let caveat = Some(self.caveats.join("; ")).filter(|it| !it.is_empty());
        let caveat = caveat.as_deref();
        // These have no comments, so each row says it.
        let in_rows = caveat.filter(|_| matches!(format, LogFormat::Jsonl | LogFormat::Csv));
        let (separator, is_suite) = (self.separator, self.suite.is_some());
        let mut writer = Layout { format, separator, is_enriched: enriched, is_suite, caveat }.writer(out)?;
        let mut traces = self.traces.peekable();
        if let Some(caveat) = in_rows.filter(|_| traces.peek().is_none()) {
            writer.row(Map::from_iter([
                ("mark".to_owned(), INCOMPLETE.into()),
                (INCOMPLETE.to_owned(), caveat.into()),
            ]))?;
        }
        for (number, trace) in (1_u64..).zip(traces).checked() {
            let replay =
                replayer.as_mut().map(|it| it.replay(&Trace::of([&trace.lead_in[..], &trace.events].concat(), 0)));
            let source = log.zip(trace.logged);
            let id: Value = source.map_or(number.into(), |(log, trace)| log.name(trace).into());
            let row = |name: &str, value: &str| {
                Map::from_iter(
                    [("trace".to_owned(), id.clone()), (name.to_owned(), value.into())]
                        .into_iter()
                        .chain(in_rows.map(|caveat| (INCOMPLETE.to_owned(), caveat.into()))),
                )
            };
            let is_deadlock = source.is_some_and(|(log, trace)| log.ends_in_deadlock(trace))
                || replay.as_ref().and_then(|it| it.ending()).is_some_and(|ending| ending.kind == Kind::Deadlock);
            let has_mark = is_deadlock || trace.events.is_empty();
            let is_whole = |it: &&Replay| enriched && it.events.len() == trace.lead_in.len() + trace.events.len();
            let mut end = replay.as_ref().filter(is_whole).map(final_context).unwrap_or_default();
            let states = self.suite.as_ref().map(|suite| (suite, suite.states(&trace.events)));
            for (at, (&event, &is_shown)) in trace.events.iter().zip(&trace.is_shown).enumerate().checked() {
                let name = if is_shown { self.alphabet.event_name(event) } else { HIDDEN.to_owned() };
                // A spec may have an event of its own with the hidden one's name.
                let mut row = row("event", &if is_shown && name == HIDDEN { format!("{name}()") } else { name });
                let time =
                    source.and_then(|(log, trace)| Some(written_time(log, log.time_as_read(trace, at)?, format)));
                row.extend(time.map(|time| ("time".to_owned(), time)));
                row.extend((at + trace.cycle == trace.events.len()).then(|| ("mark".to_owned(), "cycle".into())));
                let time = trace.lead_in.len() + at;
                let situation =
                    replay.as_ref().filter(|it| enriched && time < it.states.len()).map(|it| it.situation(time));
                row.extend(
                    program.zip(situation).into_iter().flat_map(|(program, situation)| context(program, &situation)),
                );
                if let Some((suite, states)) = &states {
                    let (role, allowed) = test_step(suite, states[at], event);
                    row.extend([("role".to_owned(), role.into()), ("allowed".to_owned(), allowed.into())]);
                }
                if at + 1 == trace.events.len() && !has_mark {
                    row.extend(std::mem::take(&mut end));
                }
                writer.row(row)?;
            }
            if has_mark {
                let mut row = row("mark", if is_deadlock { "deadlock" } else { "empty" });
                row.extend(end);
                writer.row(row)?;
            }
        }
        writer.finish()
    }
}

fn context(program: &Program, situation: &Situation) -> [(String, Value); 3] {
    let active = program.active_instances(&situation.state).map(|it| program.instances[it].name.as_str());
    [
        ("active".to_owned(), active.collect()),
        ("enabled".to_owned(), program.event_names(&situation.enabled).into()),
        ("objects".to_owned(), objects(program, &situation.state)),
    ]
}

/// An event that ends the run leads to no state, so there are only the objects as it left them.
fn final_context(replay: &Replay) -> Vec<(String, Value)> {
    let time = replay.events.len();
    let fields = match time < replay.states.len() {
        true => context(&replay.program, &replay.situation(time)).to_vec(),
        false => vec![("objects".to_owned(), objects(&replay.program, &replay.steps[time].after))],
    };
    fields.into_iter().map(|(name, value)| (format!("final_{name}"), value)).collect()
}

fn objects(program: &Program, state: &[u64]) -> Value {
    let attributes = program.all_attributes().map(|it| program.attribute_text(state, it));
    Map::from_iter(attributes.map(|[name, value]| (name, value.into()))).into()
}

/// Whether a test gives the event or expects it, and the other outputs that would be allowed.
pub(super) fn test_step(suite: &Suite, before: StateId, event: EventId) -> (&'static str, Vec<String>) {
    let program = suite.exploration.program();
    let others = suite.outputs(before).filter(|&it| it != event).map(|it| program.event_name(it));
    (if program.side(event) == Side::System { "output" } else { "input" }, others.collect())
}
