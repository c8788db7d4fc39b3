//! Tables for spreadsheets.

use std::io::{self, Write};

use num_bigint::BigUint;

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
    let guard = if cell.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{cell}")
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
