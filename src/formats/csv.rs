//! Tables for spreadsheets: histograms, and logs with a column `event`.

use std::io::{self, BufRead, Read, Write};

use num_bigint::BigUint;
use serde_json::{Map, Value};

use super::log::{Mistake, Row, RowWriter};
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

pub(super) fn read(
    mut input: impl BufRead,
    mut take: impl FnMut(Record<'_>) -> Result<(), String>,
) -> Result<(), Mistake> {
    // Where decimals have a comma, spreadsheets put semicolons between cells.
    let mut first = Vec::new();
    while first.trim_ascii().is_empty()
        && input.read_until(b'\n', &mut first).map_err(|error| (1, error.to_string()))? > 0
    {}
    let delimiter = if first.contains(&b';') && !first.contains(&b',') { b';' } else { b',' };
    let mut builder = ::csv::ReaderBuilder::new();
    let mut reader = builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(::csv::Trim::All)
        .from_reader(first.chain(input));
    let (mut header, mut has_ids, mut cells) = (None::<::csv::StringRecord>, None, ::csv::StringRecord::new());
    while reader
        .read_record(&mut cells)
        .map_err(|error| (error.position().map_or(1, |it| it.line()), error.to_string()))?
    {
        // Its own position is that of any blank lines before it, and a line that ends in CRLF is counted late.
        let line = cells.position().map_or(1, |it| it.line() + 1).max(reader.position().line()) - 1;
        let mistake = |cause: String| (line, cause);
        if cells.iter().all(str::is_empty) {
            continue;
        }
        let Some(header) = &header else {
            let help = "the first row has to be a header with a column `event`, in cells separated by commas or semicolons; remove any title above it";
            header = Some(
                cells
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case("event"))
                    .then(|| cells.clone())
                    .ok_or_else(|| mistake(help.to_owned()))?,
            );
            continue;
        };
        if cells.len() > header.len() || cells.iter().any(|cell| cell.contains('\n')) {
            return Err(mistake(
                "this row has more cells than the header, or an open quote; an event with a comma in it needs quotes"
                    .to_owned(),
            ));
        }
        let mut row = Row::default();
        for (name, cell) in header.iter().zip(&cells) {
            row.field(name)
                .into_iter()
                .for_each(|field| *field = cell.strip_prefix('\'').filter(|it| is_formula(it)).unwrap_or(cell));
        }
        let time = if delimiter == b';' { row.time.replace(',', ".") } else { row.time.to_owned() };
        Row { time: &time, ..row }.hand_over(&mut has_ids, &mut take).map_err(mistake)?;
    }
    Ok(())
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
