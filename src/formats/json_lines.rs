//! JSON Lines: one object a line, with an `event` and perhaps a `trace` and a `time`.

use std::borrow::Cow;
use std::io::{self, BufRead, Write};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::log::RowWriter;
use super::reading::{Mistake, each_line};
use super::rows::Rows;

pub(super) fn read(input: impl BufRead, rows: &mut Rows<'_>) -> Result<(), Mistake> {
    // A row that was held back fails at its own line.
    let (mut number, mut failed_at) = (0, None);
    let read_line = |line: &str| {
        number += 1;
        if line.is_empty() {
            return Ok(());
        }
        let Object(fields) = serde_json::from_str(line).map_err(|error| {
            format!("this is not a JSON object on one line: {}", error.to_string().replace(" line 1 ", " "))
        })?;
        rows.name_columns(fields.iter().map(|(name, _)| name.as_str()))?;
        rows.add(number, |at| fields[at].1.as_deref()).map_err(|(line, cause)| {
            failed_at = Some(line);
            cause
        })
    };
    each_line(input, read_line).map(drop).map_err(|(line, cause)| (failed_at.unwrap_or(line), cause))
}

/// Numbers stay as they are written, so that long ids do not round to the same. A repeated key stays repeated.
#[derive(Default)]
struct Object<'a>(Vec<(String, Option<Cow<'a, str>>)>);

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = fields.next_entry::<String, &RawValue>()? {
            self.0.push((name, text(value.get())));
        }
        Ok(self)
    }
}

fn text(json: &str) -> Option<Cow<'_, str>> {
    match json.as_bytes() {
        b"null" => Some("".into()),
        [b'"', ..] if json.contains('\\') => serde_json::from_str::<String>(json).ok().map(Cow::Owned),
        [b'"', ..] => Some(json[1..json.len() - 1].into()),
        [b'[' | b'{', ..] => None,
        _ => Some(json.into()),
    }
}

pub(super) struct Writer<'a>(pub &'a mut dyn Write);

impl RowWriter for Writer<'_> {
    fn row(&mut self, fields: Map<String, Value>) -> io::Result<()> {
        writeln!(self.0, "{}", Value::Object(fields))
    }
}
