//! The strings, numbers and lists at the leaves of a spec file, each with its place.

use super::file::{Raw, options};
use super::source::{Diagnostic, Span};

/// The content of a string, which knows where each of its bytes stands in the file.
#[derive(Clone, Debug, Default)]
pub(super) struct Text {
    pub value: String,
    start: usize,
    /// For each escape: where it ends in `value`, and how much longer the file's spelling is up to there.
    escapes: Vec<(usize, usize)>,
}

impl Text {
    pub fn verbatim(value: &str, start: usize) -> Self {
        Self { value: value.to_owned(), start, escapes: Vec::new() }
    }

    pub fn span(&self) -> Span {
        self.span_of(0, self.value.len())
    }

    pub fn span_of(&self, start: usize, end: usize) -> Span {
        let place = |at: usize| {
            let before = self.escapes.partition_point(|&(end, _)| end <= at);
            self.start + at + before.checked_sub(1).map_or(0, |last| self.escapes[last].1)
        };
        Span { start: place(start), end: place(end) }
    }
}

pub(super) fn span(file: &str, raw: Raw<'_>) -> Span {
    Span::within(file, raw.trim().get_ron())
}

pub(super) fn string(file: &str, raw: Raw<'_>) -> Result<Text, Diagnostic> {
    let written = raw.trim().get_ron();
    let span = span(file, raw);
    let (Ok(value), Some(quote)) = (options().from_str::<String>(written), written.find('"')) else {
        let is_word = written.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        return Err(Diagnostic::at(span, "expected a string")
            .help(is_word.then(|| format!("put it in quotes: `\"{written}\"`"))));
    };
    let mut escapes = Vec::new();
    if quote == 0 {
        let (mut rest, mut longer) = (&written[1..], 0);
        for (at, letter) in value.char_indices() {
            let spelled = match rest.as_bytes() {
                [b'\\', b'u', ..] => rest.find('}').map_or(2, |close| close + 1),
                [b'\\', b'x', ..] => 4 * letter.len_utf8(),
                [b'\\', ..] => 2,
                _ => letter.len_utf8(),
            };
            rest = rest.get(spelled..).unwrap_or_default();
            if spelled > letter.len_utf8() {
                longer += spelled - letter.len_utf8();
                escapes.push((at + letter.len_utf8(), longer));
            }
        }
    }
    Ok(Text { value, start: span.start + quote + 1, escapes })
}

/// A string, or a bare number or boolean.
pub(super) fn expression(file: &str, raw: Raw<'_>) -> Result<Text, Diagnostic> {
    let written = raw.trim().get_ron();
    let start = span(file, raw).start;
    match options().from_str::<i64>(written) {
        // RON has more ways to write a number than expressions have.
        Ok(number) if number.to_string().len() <= written.len() => Ok(Text::verbatim(&number.to_string(), start)),
        _ if matches!(written, "true" | "false") || written.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
            Ok(Text::verbatim(written, start))
        }
        _ => string(file, raw),
    }
}

pub(super) fn integer(file: &str, raw: Raw<'_>) -> Result<i64, Diagnostic> {
    raw.into_rust().map_err(|_| Diagnostic::at(span(file, raw), "expected a 64-bit integer, without quotes"))
}

/// The items of a list. Anything else is a list of one.
pub(super) fn items<'a>(raw: Raw<'a>) -> Vec<Raw<'a>> {
    options().from_str(raw.get_ron()).unwrap_or_else(|_| vec![raw])
}
