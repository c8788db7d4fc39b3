//! Reads a log from CSV as spreadsheets save it.

use std::io::{self, BufRead, Read};

use super::columns::{self, Columns};
use super::csv::without_guard;
use super::lines::{NOT_TEXT, check_length};
use super::reading::Mistake;
use super::rows::Rows;
use crate::logs::{LogOptions, Trust};

const SEPARATORS: [u8; 4] = *b"|\t;,";
const MOST_TITLE_LINES: u64 = 100;

struct Header {
    separator: u8,
    names: Vec<String>,
    likeness: usize,
    line: u64,
}

pub(super) fn read(input: impl BufRead, rows: &mut Rows<'_>) -> Result<(), Mistake> {
    let mut lines = Lines {
        input,
        line: Vec::new(),
        given: 0,
        number: 0,
        is_after_cr: false,
        is_over: false,
        row: None,
        row_length: 0,
        indent: b" ",
    };
    let Some(Header { separator, names, line, likeness }) = find_header(&mut lines, rows.options)? else {
        return Ok(());
    };
    columns::check_named(&names, rows.options).map_err(|cause| (line, cause))?;
    if likeness == 0 {
        let (help, has) = ("name the column of the events with --event-column", columns::quoted(&names));
        rows.preview.iter_mut().for_each(|preview| preview.names.clone_from(&names));
        return Err((line, format!("no header has a column `event` or `activity`, and this row has {has}; {help}")));
    }
    rows.name_columns(names.iter().map(String::as_str)).map_err(|cause| (line, cause))?;
    // Where decimals have a comma, spreadsheets put semicolons between cells.
    rows.has_decimal_comma = separator == b';';
    lines.indent = if separator == b'\t' { b" " } else { b" \t" };
    let (mut table, mut cells) = (reader(separator, lines), csv::StringRecord::new());
    loop {
        let outcome = table.read_record(&mut cells);
        let lines = table.get_mut();
        let line = lines.row.take().unwrap_or(lines.number);
        lines.row_length = 0;
        match outcome {
            Ok(false) => return Ok(()),
            // Every line has its end, so only an open quote makes a row ask for more than there is.
            Ok(true) if lines.is_over => return Err((line, "this row has a quote that is not closed".to_owned())),
            Ok(true) => {}
            Err(error) if error.is_io_error() => return Err((line, error.to_string())),
            Err(_) => return Err((line, NOT_TEXT.to_owned())),
        }
        let is_blank = cells.iter().all(|cell| cell.chars().all(|it| it.is_whitespace() || it == ';' || it == ','));
        if is_blank || names.len() > 1 && cells.iter().map(text).eq(names.iter().map(String::as_str)) {
            continue;
        }
        if lines.number > line && !rows.options.trust.contains(&Trust::Quotes) {
            let text = Vec::from_iter(&cells).join(char::from(separator).encode_utf8(&mut [0; 4]));
            let as_rows = text.lines().map(|line| line.split(char::from(separator)).collect());
            rows.doubt_quote(line, &Vec::from_iter(as_rows))?;
        }
        if cells.iter().skip(names.len()).any(|cell| !cell.trim().is_empty()) {
            let cause = "this row has more cells than the header; an event with a comma in it needs quotes";
            return Err((line, cause.to_owned()));
        }
        rows.add(line, |at| Some(cells.get(at).map_or("", text)))?;
    }
}

fn reader<R: Read>(separator: u8, input: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(input)
}

/// After a space, quotes are not CSV's own, but people mean them so.
fn text(cell: &str) -> &str {
    let quoted = cell.trim().strip_prefix('"').and_then(|it| it.strip_suffix('"')).filter(|_| cell.starts_with(' '));
    without_guard(quoted.unwrap_or(cell).trim())
}

/// The first row with an event column, or else the first wide one. If it names nothing else and the next row does, it was a
/// title.
fn find_header(lines: &mut Lines<impl BufRead>, options: &LogOptions) -> Result<Option<Header>, Mistake> {
    let (mut separators, mut widest) = (SEPARATORS.to_vec(), None::<Header>);
    while let Some(mut row) = lines.next_text()?.filter(|_| lines.number <= MOST_TITLE_LINES || widest.is_none()) {
        let line = lines.number;
        if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] = row.trim_matches(['"', '\n', ' ']).as_bytes()
        {
            separators = vec![*separator];
            continue;
        }
        while ends_inside_quotes(&row) && lines.number < line + MOST_TITLE_LINES {
            let Some(more) = lines.next_text()? else { break };
            row += &more;
            check_length(row.len()).map_err(|error| (line, error.to_string()))?;
        }
        let header = Header::of(&row, line, &separators, options);
        if header.likeness == 1
            && let Some(next) = lines.next_text()?
        {
            lines.given = 0;
            if Header::of(&next, lines.number, &separators, options).likeness > 1 {
                continue;
            }
        }
        if header.likeness > 0 {
            return Ok(Some(header));
        }
        // A title is padded with blank cells, but a header too may have one, as above a column of row numbers.
        if widest.as_ref().is_none_or(|it| header.filled() >= 2 * it.filled()) {
            widest = Some(header);
        }
    }
    Ok(widest)
}

fn ends_inside_quotes(row: &str) -> bool {
    let opens_cell = |(before, _): (&str, &str)| before.bytes().last().is_none_or(|it| SEPARATORS.contains(&it));
    row.matches('"').count() % 2 == 1 && row.rsplit_once('"').is_some_and(opens_cell)
}

impl Header {
    fn filled(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }

    fn of(row: &str, line: u64, separators: &[u8], options: &LogOptions) -> Self {
        let split = |&separator: &u8| {
            let row = if separator == b'\t' { row.trim_start_matches(' ') } else { row.trim_start() };
            let cells =
                reader(separator, row.as_bytes()).into_records().next().and_then(Result::ok).unwrap_or_default();
            let names: Vec<String> = cells.iter().map(|cell| text(cell).to_owned()).collect();
            Self { separator, likeness: Columns::likeness(&names, options), names, line }
        };
        let rank = |it: &Self| (it.likeness, it.filled());
        separators.iter().map(split).max_by_key(rank).expect("there is a separator")
    }
}

/// Gives one line at a time, each ending in LF whatever it ended in. So line numbers are exact, and a pipe can be
/// followed.
struct Lines<R> {
    input: R,
    line: Vec<u8>,
    /// How much of the line has been read.
    given: usize,
    number: u64,
    is_after_cr: bool,
    is_over: bool,
    /// The line at which the row that is being read began.
    row: Option<u64>,
    row_length: usize,
    /// What to pass over at the start of a row.
    indent: &'static [u8],
}

impl<R: BufRead> Lines<R> {
    /// Moves on if the line has been read, and says whether there is one.
    fn refill(&mut self) -> io::Result<bool> {
        if self.given < self.line.len() {
            return Ok(true);
        }
        self.line.clear();
        self.given = 0;
        loop {
            checker::budget::checkpoint();
            let chunk = self.input.fill_buf()?;
            if std::mem::take(&mut self.is_after_cr) && chunk.first() == Some(&b'\n') {
                self.input.consume(1);
                continue;
            }
            if chunk.is_empty() && self.line.is_empty() {
                self.is_over = true;
                return Ok(false);
            }
            let (end, length) = (memchr::memchr2(b'\n', b'\r', chunk), chunk.len());
            self.line.extend_from_slice(&chunk[..end.unwrap_or(length)]);
            check_length(self.row_length + self.line.len())?;
            self.is_after_cr = end.is_some_and(|at| chunk[at] == b'\r');
            self.input.consume(end.map_or(length, |at| at + 1));
            if end.is_some() || length == 0 {
                self.line.push(b'\n');
                self.number += 1;
                return Ok(true);
            }
        }
    }

    /// The next line that has more than separators.
    fn next_text(&mut self) -> Result<Option<String>, Mistake> {
        while self.refill().map_err(|error| (self.number + 1, error.to_string()))? {
            self.given = self.line.len();
            if !self.line.iter().all(|it| it.is_ascii_whitespace() || SEPARATORS.contains(it)) {
                return String::from_utf8(self.line.clone()).map(Some).map_err(|_| (self.number, NOT_TEXT.to_owned()));
            }
        }
        Ok(None)
    }
}

impl<R: BufRead> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.refill()? && self.row.is_none() {
            self.given += self.line[self.given..].iter().take_while(|it| self.indent.contains(it)).count();
            self.row = (self.given + 1 < self.line.len()).then_some(self.number);
        }
        let length = (&self.line[self.given..]).read(buffer)?;
        self.given += length;
        self.row_length += length;
        Ok(length)
    }
}
