//! Writes tables for spreadsheets: histograms, and logs with a column `event`.

use std::io::{self, Write};

use serde_json::{Map, Value};

use super::{INCOMPLETE, RowWriter};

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
