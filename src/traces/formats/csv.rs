//! Splits lines of CSV into cells, and writes tables for spreadsheets: histograms, and logs with a column `event`.

use std::io::{self, Write};

use serde_json::{Map, Value};

use super::lines::check_length;
use super::reading::Mistake;
use super::{INCOMPLETE, RowWriter};

/// It is given one line at a time, so that it knows each row's line, and a pipe can be followed.
pub(super) struct Reader {
    pub separator: u8,
    parser: csv_core::Reader,
    /// The cells of the row so far, and where each ends.
    text: Vec<u8>,
    ends: Vec<usize>,
    /// The line of the row that has a quote still open.
    pub open_row: Option<u64>,
}

impl Reader {
    pub fn new(separator: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
        Self { separator, parser, text: Vec::new(), ends: Vec::new(), open_row: None }
    }

    /// The row that ends with this line, and the line at which it began.
    pub fn take(&mut self, number: u64, mut line: &str) -> Result<Option<(u64, Vec<&str>)>, Mistake> {
        if self.open_row.is_none() {
            line =
                line.trim_start_matches(|it| matches!(it, ' ' | '\t' | '\u{feff}') && it != char::from(self.separator));
            if line.is_empty() {
                return Ok(None);
            }
            self.text.clear();
            self.ends.clear();
        }
        let (first, mut length) = (*self.open_row.get_or_insert(number), self.text.len());
        check_length(length + self.ends.len() + line.len()).map_err(|error| (first, error.to_string()))?;
        self.text.resize(length + line.len() + 1, 0);
        for mut input in [line.as_bytes(), b"\n"] {
            // The parser would take no input for the end of the file.
            while !input.is_empty() {
                let (outcome, read, written) = self.parser.read_field(input, &mut self.text[length..]);
                (input, length) = (&input[read..], length + written);
                if let csv_core::ReadFieldResult::Field { record_end } = outcome {
                    self.ends.push(length);
                    self.open_row.take_if(|_| record_end);
                }
            }
        }
        self.text.truncate(length);
        Ok(self.open_row.is_none().then(|| {
            let text = std::str::from_utf8(&self.text).expect("only ASCII is taken out of the lines");
            let starts = [0].iter().chain(&self.ends);
            (first, starts.zip(&self.ends).map(|(&start, &end)| &text[start..end]).collect())
        }))
    }
}

pub fn write_table<'a>(
    out: &mut dyn Write,
    header: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
) -> io::Result<()> {
    let mut writer = ::csv::Writer::from_writer(out);
    writer.write_record(header)?;
    for row in rows {
        writer.write_record(row.into_iter().map(|cell| as_text(cell.as_ref())))?;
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

pub(super) fn without_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|it| is_formula(it)).unwrap_or(cell)
}

pub(super) struct Writer<'a> {
    out: ::csv::Writer<&'a mut dyn Write>,
    columns: Vec<&'static str>,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write, layout: &super::Layout<'_>) -> io::Result<Self> {
        let mut columns = vec!["trace", "event", "time", "mark"];
        if layout.is_enriched {
            columns.extend(["active", "enabled", "objects", "final_active", "final_enabled", "final_objects"]);
        }
        if layout.is_suite {
            columns.extend(["role", "allowed"]);
        }
        columns.extend(layout.caveat.map(|_| INCOMPLETE));
        let mut out = ::csv::WriterBuilder::new().delimiter(layout.separator).from_writer(out);
        out.write_record(&columns)?;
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
    write_table(&mut out, ["what", "count"], [["=1+1", "2"], ["take(0, \"é\")", "3"]]).unwrap();
    assert_eq!(String::from_utf8(out).unwrap(), "what,count\n'=1+1,2\n\"take(0, \"\"é\"\")\",3\n");
}
