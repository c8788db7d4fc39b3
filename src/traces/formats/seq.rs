//! SEQ, CADP's trace format: one quoted event a line, and `[]` between traces.

use std::borrow::Cow;
use std::io::{self, BufRead, Write};

use serde_json::{Map, Value};

use super::lines::each_line;
use super::reading::Mistake;
use super::{RowWriter, columns};
use crate::logs::{Alternative, Doubt, Entry, Record, Remarks};

/// To other tools this is a comment.
const CYCLE: &str = "From here on, the events repeat for ever.";
/// Begins the comment that says how an export falls short.
const PART: &str = "These traces are";

pub(super) fn read(
    input: impl BufRead,
    is_followed: bool,
    mut take: impl FnMut(Record<'_>) -> Result<(), String>,
) -> Result<Remarks, Mistake> {
    let mut part = None;
    let (mut in_comment, mut has_comments, mut has_events, mut is_deadlocked) = (false, false, false, false);
    let mut read_line = |number: u64, line: &str| {
        // One pass over the line tells whether it needs any closer look.
        let inside = line.as_bytes().get(1..line.len().saturating_sub(1)).unwrap_or_default();
        let is_plain = !in_comment
            && !line.starts_with('\x01')
            && !line.ends_with('\x01')
            && memchr::memchr2(b'"', 1, inside).is_none();
        let line = if is_plain { Cow::Borrowed(line) } else { Cow::Owned(without_comments(line, &mut in_comment)) };
        let entry = match line.as_bytes().first() {
            Some(b'"') if is_deadlocked => {
                return Err("an event follows `<deadlock>`; `[]` has to come between".to_owned());
            }
            Some(b'"') => Entry::Event { label: label(&line, is_plain)?, time: None },
            _ => match line.trim() {
                "[]" => Entry::End,
                "<deadlock>" => Entry::Deadlock,
                CYCLE => Entry::Cycle,
                "" | "<initial state>" | "<goal state>" => return Ok(()),
                other if let Some(rest) = other.strip_prefix(PART) => {
                    part = Some(rest.trim().trim_end_matches('.').to_owned());
                    return Ok(());
                }
                other if other.starts_with(['[', '(', '<', '~', '"']) => {
                    return Err(format!(
                        "expected a quoted event, `[]` or `<deadlock>`, found `{}`",
                        other.chars().take(60).collect::<String>()
                    ));
                }
                comment => {
                    has_comments = true;
                    let doubt = doubt(number, comment, is_followed && !has_events)?;
                    return doubt.map_or(Ok(()), |doubt| {
                        take(Record { line: number, trace: None, entry: Entry::Doubt(&doubt) })
                    });
                }
            },
        };
        has_events |= matches!(entry, Entry::Event { .. });
        is_deadlocked = matches!(entry, Entry::Deadlock);
        take(Record { line: number, trace: None, entry })
    };
    let lines = each_line(input, |number, line| read_line(number, line.trim_ascii()).map_err(|cause| (number, cause)))?;
    if in_comment {
        Err((lines, "a comment that begins with the byte 0x01 is never closed by 0x02".to_owned()))
    } else if has_comments && !has_events {
        Err((
            1,
            "there is text here, but no event: in SEQ each is on a line of its own, in straight double quotes. Other formats need the ending .jsonl, .csv or .xes, or --format"
                .to_owned(),
        ))
    } else {
        Ok(Remarks { part, ..Remarks::default() })
    }
}

/// Any text is a comment, so a line that was meant as an event is easily lost.
fn doubt(line: u64, comment: &str, may_be_header: bool) -> Result<Option<Doubt>, String> {
    const CURLY: [char; 6] = ['“', '”', '„', '«', '»', '＂'];
    let quote = |it: char| CURLY.contains(&it) || matches!(it, '"' | '\'' | '‘' | '’' | '`');
    if comment.starts_with(CURLY) && comment.ends_with(quote) && comment.split(quote).count() == 3 {
        return Err("this event is in curly quotes; SEQ needs straight ones, as in \"pay\"".to_owned());
    } else if comment.starts_with("{\"") && comment.ends_with('}') {
        return Err("this is JSON, and the log is read as SEQ; say --format jsonl".to_owned());
    } else if may_be_header && columns::has_event_column(comment.split(super::table::SEPARATORS)) {
        return Err("this is the header of a table, and the log is read as SEQ; say --format csv".to_owned());
    } else if matches!(comment, "Input" | "Output") || comment.starts_with(['#', '/', '%']) {
        return Ok(None);
    }
    let is_at_an_end = comment.starts_with(quote) || comment.ends_with(quote);
    let label = match comment.split(quote).collect::<Vec<_>>()[..] {
        [_, quoted, _] if is_at_an_end => quoted,
        _ => comment.trim_start_matches(|it: char| !it.is_alphabetic()).trim_matches(quote),
    };
    let help = "put it in straight double quotes, or begin the line with # if it is a comment";
    let text = format!("`{label}` names an event, but a line that begins with no quote is a comment; {help}");
    Ok(Some(Doubt { line: Some(line), text, alternative: Alternative::Event(label.trim().to_owned()) }))
}

#[inline]
fn label(line: &str, is_plain: bool) -> Result<&str, String> {
    let label = match line[1..].strip_suffix('"') {
        Some(label) if is_plain => label,
        _ => label_among_quotes(line)?,
    };
    Some(label.trim_ascii()).filter(|it| !it.is_empty()).ok_or_else(|| "the event has no name".to_owned())
}

/// The label reaches to the last quote, since its values may have quotes of their own. What follows is a comment.
fn label_among_quotes(line: &str) -> Result<&str, &'static str> {
    let (label, comment) = line[1..].rsplit_once('"').ok_or("the event's closing quote is missing")?;
    let pieces: Vec<&str> = label.split('"').collect();
    // Between two strings there is a gap, and a new name follows at once. After a quoted value, none does.
    let is_gap = |pair: &[&str]| {
        let is_apart = pair[0].starts_with([' ', '\t', '|', ',', ';', '&']) || pair[0].is_empty() && pieces.len() == 3;
        is_apart && pair[1].trim_start().starts_with(|it| !matches!(it, ')' | ']' | '}' | ',' | '!'))
    };
    if pieces[1..].chunks_exact(2).any(is_gap) {
        Err("there are several events on this line; each needs its own, and a comment after one can have no quotes")
    } else if comment.trim_start().starts_with(['|', '&', '*', '+', '[', '<', '~']) {
        Err("an operator or a mark follows the event; a log has one plain event or mark on each line")
    } else if comment.starts_with(char::is_alphanumeric) || !comment.is_empty() && pieces.len().is_multiple_of(2) {
        Err("the event's closing quote is missing, or the comment after it has a quote")
    } else {
        Ok(label)
    }
}

fn without_comments(line: &str, in_comment: &mut bool) -> String {
    let is_kept = |letter: &char| {
        let was_in_comment = *in_comment;
        *in_comment = *letter == '\x01' || was_in_comment && *letter != '\x02';
        !was_in_comment && !*in_comment
    };
    line.chars().filter(is_kept).collect::<String>().trim().to_owned()
}

pub(super) struct Writer<'a> {
    out: &'a mut dyn Write,
    /// The trace that is still to be closed.
    open: Option<Value>,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write, caveat: Option<&str>) -> io::Result<Self> {
        if let Some(caveat) = caveat {
            writeln!(out, "{PART} {}.", caveat.replace(['\n', '\r'], " "))?;
        }
        Ok(Self { out, open: None })
    }
}

impl RowWriter for Writer<'_> {
    fn row(&mut self, fields: Map<String, Value>) -> io::Result<()> {
        if self.open.replace(fields["trace"].clone()).is_some_and(|open| open != fields["trace"]) {
            writeln!(self.out, "[]")?;
        }
        match fields.get("mark").and_then(Value::as_str) {
            Some("cycle") => writeln!(self.out, "{CYCLE}")?,
            Some("deadlock") => writeln!(self.out, "<deadlock>")?,
            Some(_) => {
                self.open = None;
                writeln!(self.out, "[]")?;
            }
            None => {}
        }
        let Some(event) = fields.get("event").and_then(Value::as_str) else { return Ok(()) };
        let is_misread = event.contains('"') && label_among_quotes(&format!("\"{event}\"")).is_err();
        if is_misread || event.contains(['\n', '\r', '\x01']) {
            return Err(io::Error::other(format!(
                "SEQ has no way to write the event {event:?}; write JSON Lines or CSV"
            )));
        }
        if let Some(role) = fields.get("role") {
            let allowed: Vec<&str> =
                fields["allowed"].as_array().into_iter().flatten().flat_map(Value::as_str).collect();
            let others =
                if allowed.is_empty() { String::new() } else { format!("; also allowed: {}", allowed.join("; ")) };
            writeln!(
                self.out,
                "{}{}",
                if role == "input" { "Input" } else { "Output" },
                others.replace(char::is_control, " ")
            )?;
        }
        writeln!(self.out, "\"{event}\"")
    }
}
