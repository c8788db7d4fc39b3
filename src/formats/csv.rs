//! Tables for spreadsheets: histograms, and logs with a column `event`.

use std::io::{self, BufRead, Write};

use num_bigint::BigUint;
use serde_json::{Map, Value};

use super::log::{Mistake, Row, RowWriter, each_line};
use crate::logs::Record;

/// Each row is a label and its counts.
pub(crate) fn write_counts(out: &mut dyn Write, header: &[&str], rows: &[(String, Vec<BigUint>)]) -> io::Result<()> {
    let mut writer = ::csv::Writer::from_writer(out);
    writer.write_record(header)?;
    for (label, counts) in rows {
        writer.write_record(std::iter::once(as_text(label)).chain(counts.iter().map(ToString::to_string)))?;
    }
    writer.flush()
}

/// A spreadsheet would take a cell that begins with one of these for a formula.
fn as_text(cell: &str) -> String {
    format!("{}{cell}", if is_formula(cell) { "'" } else { "" })
}

/// The guard itself is guarded too, so that reading can always take one off.
fn is_formula(cell: &str) -> bool {
    cell.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
}

/// A row is a line, which keeps line numbers exact and lets a stray quote spoil no more than its own row.
pub(super) fn read(input: impl BufRead, mut take: impl FnMut(Record<'_>) -> Result<(), String>) -> Result<(), Mistake> {
    let (mut table, mut has_ids) = (None::<(Splitter, Vec<String>)>, None);
    let read_line = |line: &str| {
        if line.chars().all(|letter| matches!(letter, ',' | ';' | ' ')) {
            return Ok(());
        }
        let Some((splitter, header)) = &mut table else {
            // Where decimals have a comma, spreadsheets put semicolons between cells.
            let mut splitter =
                Splitter::new([b';', b'\t'].into_iter().find(|it| line.as_bytes().contains(it)).unwrap_or(b','));
            let header: Vec<String> = splitter.cells(line)?.into_iter().map(str::to_owned).collect();
            let help = "the first row has to be a header with a column `event`, in cells separated by commas, semicolons or tabs; remove any title above it";
            table = Some((
                splitter,
                header.iter().any(|name| name.eq_ignore_ascii_case("event")).then_some(header).ok_or(help)?,
            ));
            return Ok(());
        };
        let has_decimal_comma = splitter.delimiter == b';';
        let (cells, mut row) = (splitter.cells(line)?, Row::default());
        if cells.len() > header.len() {
            return Err("this row has more cells than the header; an event with a comma in it needs quotes".to_owned());
        }
        for (name, cell) in header.iter().zip(cells) {
            row.field(name)
                .into_iter()
                .for_each(|field| *field = cell.strip_prefix('\'').filter(|it| is_formula(it)).unwrap_or(cell));
        }
        let time = if has_decimal_comma { row.time.replace(',', ".") } else { row.time.to_owned() };
        Row { time: &time, ..row }.hand_over(&mut has_ids, &mut take)
    };
    each_line(input, read_line).map(drop)
}

struct Splitter {
    delimiter: u8,
    reader: csv_core::Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            reader: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
            text: Vec::new(),
            ends: Vec::new(),
        }
    }

    fn cells(&mut self, line: &str) -> Result<Vec<&str>, String> {
        let line = format!("{line}\n");
        self.text.resize(line.len(), 0);
        self.ends.resize(line.len(), 0);
        let (outcome, read, written, count) = self.reader.read_record(line.as_bytes(), &mut self.text, &mut self.ends);
        if outcome != csv_core::ReadRecordResult::Record || read < line.len() {
            return Err("this row has a quote that is not closed; a cell cannot span lines".to_owned());
        }
        let text = std::str::from_utf8(&self.text[..written]).map_err(|error| error.to_string())?;
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        Ok(starts.zip(&self.ends[..count]).map(|(start, &end)| text[start..end].trim()).collect())
    }
}

pub(super) struct Writer<'a> {
    out: ::csv::Writer<&'a mut dyn Write>,
    columns: &'static [&'static str],
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write, enriched: bool) -> io::Result<Self> {
        let columns =
            &["trace", "event", "time", "mark", "active", "enabled", "objects"][..if enriched { 7 } else { 4 }];
        let mut out = ::csv::Writer::from_writer(out);
        out.write_record(columns)?;
        Ok(Self { out, columns })
    }
}

impl RowWriter for Writer<'_> {
    fn row(&mut self, fields: Map<String, Value>) -> io::Result<()> {
        Ok(self.out.write_record(self.columns.iter().map(|&name| fields.get(name).map(cell).unwrap_or_default()))?)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn cell(value: &Value) -> String {
    let plain = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    match value {
        Value::Array(items) => as_text(&items.iter().map(plain).collect::<Vec<_>>().join("; ")),
        Value::Object(items) => {
            as_text(&items.iter().map(|(name, it)| format!("{name} = {}", plain(it))).collect::<Vec<_>>().join("; "))
        }
        Value::String(text) => as_text(text),
        other => other.to_string(),
    }
}

#[test]
fn text_stays_text() {
    let mut out = Vec::new();
    write_counts(
        &mut out,
        &["what", "count"],
        &[("=1+1".into(), vec![2_u8.into()]), ("take(0, \"é\")".into(), vec![3_u8.into()])],
    )
    .unwrap();
    assert_eq!(String::from_utf8(out).unwrap(), "what,count\n'=1+1,2\n\"take(0, \"\"é\"\")\",3\n");
}
