//! JSON Lines: one object a line, with an `event` and perhaps a `trace` and a `time`.

use std::borrow::Cow;
use std::io::{self, BufRead, Write};

use serde_json::{Map, Value};

use super::log::{Mistake, Row, RowWriter, each_line};
use crate::logs::Record;

pub(super) fn read(input: impl BufRead, mut take: impl FnMut(Record<'_>) -> Result<(), String>) -> Result<(), Mistake> {
    let mut has_ids = None;
    let read_line = |line: &str| {
        if line.is_empty() {
            return Ok(());
        }
        let object: Map<String, Value> = serde_json::from_str(line).map_err(|error| {
            format!("this is not a JSON object on one line: {}", error.to_string().replace(" line 1 ", " "))
        })?;
        let texts: Vec<Option<Cow<'_, str>>> = object.values().map(text).collect();
        let mut row = Row::default();
        for (name, text) in object.keys().zip(&texts) {
            if let Some(field) = row.field(name) {
                *field = text.as_deref().ok_or_else(|| format!("`{name}` has to be a string or a number"))?;
            }
        }
        row.hand_over(&mut has_ids, &mut take)
    };
    each_line(input, read_line).map(drop)
}

fn text(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Null => Some("".into()),
        Value::String(text) => Some(text.into()),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

pub(super) struct Writer<'a>(pub &'a mut dyn Write);

impl RowWriter for Writer<'_> {
    fn row(&mut self, fields: Map<String, Value>) -> io::Result<()> {
        writeln!(self.0, "{}", Value::Object(fields))
    }
}
