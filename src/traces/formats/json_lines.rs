//! JSON Lines: one object a line, with an `event` and perhaps a `trace` and a `time`.

use std::borrow::Cow;
use std::io::{self, BufRead, Write};

use checker::budget::Checked;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::RowWriter;
use super::lines::each_line;
use super::reading::Mistake;
use super::rows::Rows;

/// An object inside more than this many is one value, as a list is.
const DEEPEST: usize = 8;
const LONGEST_PREFIX: usize = 100;

pub(super) fn read(input: impl BufRead, rows: &mut Rows<'_>) -> Result<(), Mistake> {
    let read_line = |number: u64, line: &str| {
        if line.trim_ascii().is_empty() {
            return Ok(());
        }
        let Object { fields, .. } = serde_json::from_str(line).map_err(|error| {
            (number, format!("this is not a JSON object on one line: {}", error.to_string().replace(" line 1 ", " ")))
        })?;
        rows.name_columns(fields.iter().map(|(name, _)| &**name)).map_err(|cause| (number, cause))?;
        rows.add(number, |at| fields[at].1.as_deref())
    };
    each_line(input, read_line).map(drop)
}

/// Numbers stay as they are written, so that long ids do not round to the same. A repeated key stays repeated. The
/// keys of an inner object follow that object's own and a dot.
struct Object<'a> {
    fields: Vec<(Cow<'a, str>, Option<Cow<'a, str>>)>,
    depth: usize,
}

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self { fields: Vec::with_capacity(16), depth: 0 })
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some((Key(name), value)) = fields.next_entry::<Key<'a>, &RawValue>()? {
            // Each inner key gets a copy of the name, so that has to be short.
            if value.get().starts_with('{') && self.depth < DEEPEST && name.len() <= LONGEST_PREFIX {
                let inner = value.deserialize_map(Self { fields: Vec::new(), depth: self.depth + 1 });
                let inner = inner.map_err(serde::de::Error::custom)?.fields.into_iter().checked();
                self.fields.extend(inner.map(|(key, value)| (format!("{name}.{key}").into(), value)));
            } else {
                self.fields.push((name, text(value.get())));
            }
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
