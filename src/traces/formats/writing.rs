//! Writes the rows of a log in any format.

use std::io::{self, Write};

use serde_json::{Map, Value};

use super::{csv, json_lines, seq, xes};
use crate::logs::{Log, LogFormat, Time};

/// The column that says how an export falls short of the whole, and the mark of a row that holds nothing else.
pub const INCOMPLETE: &str = "incomplete";

/// What a writer has to know before the first row.
pub struct Layout<'a> {
    pub format: LogFormat,
    /// Between the cells of a table.
    pub separator: u8,
    pub is_enriched: bool,
    pub is_suite: bool,
    /// How the traces fall short of the whole.
    pub caveat: Option<&'a str>,
}

impl Layout<'_> {
    pub fn writer<'w>(&self, out: &'w mut dyn Write) -> io::Result<Box<dyn RowWriter + 'w>> {
        Ok(match self.format {
            LogFormat::Seq if self.is_enriched => {
                return Err(io::Error::other("SEQ holds only events; write JSON Lines or CSV"));
            }
            LogFormat::Seq => Box::new(seq::Writer::new(out, self.caveat)?),
            LogFormat::Jsonl => Box::new(json_lines::Writer(out)),
            LogFormat::Csv => Box::new(csv::Writer::new(out, self)?),
            LogFormat::Xes => Box::new(xes::Writer::new(out, self.caveat)?),
        })
    }
}

/// Seconds, where a number of JSON holds them exactly and they read back as seconds. Otherwise a date.
pub fn written_time(log: &Log, time: Time, format: LogFormat) -> Value {
    let seconds: f64 = time.to_string().parse().unwrap_or_default();
    let is_number =
        format != LogFormat::Xes && seconds.to_string() == time.to_string() && super::times::reads_back(time);
    match jiff::Timestamp::from_nanosecond(time.0) {
        Ok(date) if !is_number && log.remarks.unclear_times.is_none() => date.to_string().into(),
        _ => seconds.into(),
    }
}

pub trait RowWriter {
    fn row(&mut self, fields: Map<String, Value>) -> io::Result<()>;

    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}
