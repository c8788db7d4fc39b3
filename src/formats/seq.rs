//! SEQ, CADP's trace format: one quoted event a line, and `[]` between traces.

use std::borrow::Cow;
use std::io::{self, BufRead, Write};

use serde_json::{Map, Value};

use super::log::{Mistake, RowWriter, each_line};
use crate::logs::{Entry, Record};

/// To other tools this is a comment.
const CYCLE: &str = "From here on, the events repeat for ever.";

pub(super) fn read(input: impl BufRead, mut take: impl FnMut(Record<'_>) -> Result<(), String>) -> Result<(), Mistake> {
    let (mut in_comment, mut has_comments, mut has_events, mut is_deadlocked) = (false, false, false, false);
    let lines = each_line(input, |line| {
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
                other if other.starts_with(['[', '(', '<', '~', '"']) => {
                    return Err(format!(
                        "expected a quoted event, `[]` or `<deadlock>`, found `{}`",
                        other.chars().take(60).collect::<String>()
                    ));
                }
                comment => {
                    has_comments = true;
                    return take(Record { trace: None, entry: Entry::Comment(comment) });
                }
            },
        };
        has_events |= matches!(entry, Entry::Event { .. });
        is_deadlocked = matches!(entry, Entry::Deadlock);
        take(Record { trace: None, entry })
    })?;
    if in_comment {
        Err((lines, "a comment that begins with the byte 0x01 is never closed by 0x02".to_owned()))
    } else if has_comments && !has_events {
        Err((
            1,
            "there is text here, but no event: in SEQ each is on a line of its own, in straight double quotes. JSON Lines and CSV need the ending .jsonl or .csv, or --format"
                .to_owned(),
        ))
    } else {
        Ok(())
    }
}

#[inline]
fn label(line: &str, is_plain: bool) -> Result<&str, String> {
    let label = line[1..]
        .strip_suffix('"')
        .ok_or("the event's closing quote is missing, or something follows it")?
        .trim_ascii();
    if label.is_empty() {
        Err("the event has no name".to_owned())
    } else if !is_plain
        && label.split('"').skip(1).step_by(2).any(|between| !between.is_empty() && between.trim().is_empty())
    {
        Err("there are several events on this line; each needs its own".to_owned())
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
    caveats: Vec<String>,
    /// The trace that is still to be closed.
    open: Option<Value>,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write, caveats: Vec<String>) -> Self {
        Self { out, caveats, open: None }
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
        if event.contains(['\n', '\r', '\x01']) {
            return Err(io::Error::other(format!("SEQ has no way to write the event {event:?}")));
        }
        self.caveats.drain(..).try_for_each(|caveat| writeln!(self.out, "These traces are {caveat}."))?;
        writeln!(self.out, "\"{event}\"")
    }
}
