//! Reads a log from CSV as spreadsheets save it.
//!
//! The header is the first row with an event column, at whichever separator it has one. Sniffers go by the look of the
//! rows instead: they misread titles and commas inside events, and need a sample that a pipe may not have yet.

use std::io::BufRead;

use super::columns::{self, Columns};
use super::csv::{Reader, without_guard};
use super::lines::each_line;
use super::reading::Mistake;
use super::rows::Rows;
use crate::logs::Trust;

pub(super) const SEPARATORS: [char; 4] = ['|', '\t', ';', ','];
const MOST_TITLE_LINES: u64 = 100;

#[derive(Default)]
struct Header {
    separator: u8,
    names: Vec<String>,
    /// As in [`Columns::roles_filled`].
    roles: usize,
    line: u64,
}

struct Table<'r, 'a> {
    rows: &'r mut Rows<'a>,
    /// One for each separator, until the header is settled.
    readers: Vec<Reader>,
    /// Until one has an event column, it is the row to show to the user.
    header: Header,
    is_settled: bool,
}

pub(super) fn read(input: impl BufRead, rows: &mut Rows<'_>) -> Result<(), Mistake> {
    let readers = SEPARATORS.map(|it| Reader::new(it as u8)).into();
    let mut table = Table { rows, readers, header: Header::default(), is_settled: false };
    each_line(input, |number, line| if table.is_settled { table.add(number, line) } else { table.seek(number, line) })?;
    if !table.is_settled && table.header.filled() > 0 {
        table.settle()?;
    }
    match table.readers.iter().find_map(|it| it.open_row) {
        Some(line) => Err((line, "this row has a quote that is not closed".to_owned())),
        None => Ok(()),
    }
}

impl Table<'_, '_> {
    fn seek(&mut self, number: u64, line: &str) -> Result<(), Mistake> {
        if line.chars().all(|it| it.is_ascii_whitespace() || SEPARATORS.contains(&it)) {
            return Ok(());
        }
        if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] = line.trim_matches(['"', ' ']).as_bytes()
            && self.header.roles == 0
        {
            self.readers = vec![Reader::new(*separator)];
            return Ok(());
        }
        let mut splits = Vec::new();
        for reader in &mut self.readers {
            let separator = reader.separator;
            if let Some((line, cells)) = reader.take(number, line)? {
                let names = Vec::from_iter(cells.into_iter().map(|cell| text(cell).to_owned()));
                splits.push(Header { separator, roles: Columns::roles_filled(&names, self.rows.options), names, line });
            }
        }
        let row = splits.into_iter().max_by_key(|it| (it.roles, it.filled(), it.names.len())).unwrap_or_default();
        // A title such as "Activity, March" names only the event, so such a header waits for the row below it.
        if self.header.roles == 1 && row.roles <= 1 {
            return self.settle().and_then(|()| self.add(number, line));
        }
        // A title is padded with blank cells, but a header too may have one, as above a column of row numbers.
        if row.roles > 0 || row.filled() >= 2 * self.header.filled() {
            self.header = row;
        }
        let is_hopeless = self.header.roles == 0 && self.header.filled() > 0 && number >= MOST_TITLE_LINES;
        if self.header.roles > 1 || is_hopeless { self.settle() } else { Ok(()) }
    }

    fn settle(&mut self) -> Result<(), Mistake> {
        let Header { separator, ref names, roles, line } = self.header;
        columns::check_named(names, self.rows.options).map_err(|cause| (line, cause))?;
        if roles == 0 {
            let (help, has) = ("name the column of the events with --event-column", columns::quoted(names));
            self.rows.preview.iter_mut().for_each(|preview| preview.names.clone_from(names));
            return Err((
                line,
                format!("no header has a column `event` or `activity`, and this row has {has}; {help}"),
            ));
        }
        // Where decimals have a comma, spreadsheets put semicolons between cells.
        self.rows.has_decimal_comma = separator == b';';
        (self.readers, self.is_settled) = (vec![Reader::new(separator)], true);
        self.rows.name_columns(names.iter().map(String::as_str)).map_err(|cause| (line, cause))
    }

    fn add(&mut self, number: u64, line: &str) -> Result<(), Mistake> {
        let Some((line, cells)) = self.readers[0].take(number, line)? else { return Ok(()) };
        let (names, separator) = (&self.header.names, char::from(self.header.separator));
        let is_blank = cells.iter().all(|cell| cell.chars().all(|it| it.is_whitespace() || it == ';' || it == ','));
        if is_blank || names.len() > 1 && cells.iter().copied().map(text).eq(names) {
            return Ok(());
        }
        let as_names = || Vec::from_iter(cells.iter().map(|cell| text(cell).to_owned()));
        if cells.iter().any(|cell| columns::may_name_event(cell.trim(), self.rows.options))
            && !cells.iter().any(|cell| cell.trim().starts_with(|it: char| it.is_ascii_digit()))
            && Columns::roles_filled(&as_names(), self.rows.options) > 1
        {
            let help = "remove the titles above it, or give each table a file of its own";
            return Err((line, format!("this row is a header, unlike that in line {}; {help}", self.header.line)));
        }
        if number > line && !self.rows.options.trust.contains(&Trust::Quotes) {
            let text = cells.join(&separator.to_string());
            self.rows.doubt_quote(line, &Vec::from_iter(text.lines().map(|it| it.split(separator).collect())))?;
        }
        if cells.iter().skip(names.len()).any(|cell| !cell.trim().is_empty()) {
            let cause = "this row has more cells than the header; an event with a comma in it needs quotes, with no space before them";
            return Err((line, cause.to_owned()));
        }
        self.rows.add(line, |at| Some(cells.get(at).copied().map_or("", text)))
    }
}

impl Header {
    fn filled(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }
}

/// After a space, quotes are not CSV's own, but people mean them so.
fn text(cell: &str) -> &str {
    let quoted = cell.trim().strip_prefix('"').and_then(|it| it.strip_suffix('"')).filter(|_| cell.starts_with(' '));
    without_guard(quoted.unwrap_or(cell).trim())
}
