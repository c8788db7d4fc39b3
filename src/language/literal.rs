//! Decodes the strings and numbers at the leaves of a tree, and keeps their places.

use crate::diagnostics::Diagnostic;
use crate::source::{FileId, Span};
use crate::tree::ron_message;

/// The content of a string, which knows where each of its bytes stands in the file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    pub value: String,
    file: FileId,
    start: usize,
    /// For each escape: where it ends in `value`, and where in the file.
    escapes: Vec<(usize, usize)>,
}

impl Text {
    /// The whole of a main file.
    pub fn verbatim(value: &str) -> Self {
        Self { value: value.to_owned(), ..Self::default() }
    }

    pub fn span(&self) -> Span {
        self.span_of(0, self.value.len())
    }

    pub fn span_of(&self, start: usize, end: usize) -> Span {
        let place = |at: usize, escapes_before: usize| {
            let (in_value, in_file) = self.escapes[..escapes_before].last().copied().unwrap_or((0, self.start));
            in_file + at - in_value
        };
        // A `\` at a line's end stands for nothing, and belongs to neither of the words around it.
        let last_before_start = self.escapes.partition_point(|&(at, _)| at <= start);
        let first_at_end = self.escapes.partition_point(|&(at, _)| at < end);
        let ends_in_escape = self.escapes.get(first_at_end).is_some_and(|&(at, _)| at == end);
        let start = place(start, last_before_start);
        Span { file: self.file, start, end: place(end, first_at_end + usize::from(ends_in_escape)).max(start) }
    }
}

pub(crate) fn string(written: &str, span: Span) -> Result<Text, Diagnostic> {
    let is_string = written.starts_with('"') || written.strip_prefix('r').is_some_and(|it| it.starts_with(['"', '#']));
    let Some(quote) = written.find('"').filter(|_| is_string) else {
        let is_word = written.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        return Err(Diagnostic::at(span, "expected a string")
            .help(is_word.then(|| format!("put it in quotes: `\"{written}\"`"))));
    };
    let value: String = ron::from_str(written).map_err(|error| {
        Diagnostic::at(span, ron_message(&error.code)).help("a backslash itself is written `\\\\`".to_owned())
    })?;
    let has_escapes = quote == 0 && value.len() + 2 != written.len();
    let escapes = if has_escapes { escapes(&value, &written[1..], span.end) } else { Vec::new() };
    Ok(Text { value, file: span.file, start: span.start + quote + 1, escapes })
}

/// `rest` spells `value` and a closing quote, and ends at the offset `end`.
fn escapes(value: &str, mut rest: &str, end: usize) -> Vec<(usize, usize)> {
    let mut escapes = Vec::new();
    for (at, letter) in value.char_indices() {
        while rest.starts_with("\\\n") || rest.starts_with("\\\r") {
            escapes.push((at, end - rest.len()));
            rest = rest[1..].trim_start_matches([' ', '\t', '\n', '\r']);
            escapes.push((at, end - rest.len()));
        }
        let spelled = match rest.as_bytes() {
            [b'\\', b'u', ..] => rest.find('}').map_or(2, |close| close + 1),
            [b'\\', b'x', ..] => 4 * letter.len_utf8(),
            [b'\\', ..] => 2,
            _ => letter.len_utf8(),
        };
        rest = rest.get(spelled..).unwrap_or_default();
        if spelled > letter.len_utf8() {
            escapes.push((at + letter.len_utf8(), end - rest.len()));
        }
    }
    escapes
}

/// A string, or a bare number or boolean.
pub(crate) fn expression(written: &str, span: Span) -> Result<Text, Diagnostic> {
    let value = if matches!(written, "true" | "false") {
        written.to_owned()
    } else if written.starts_with(|letter: char| letter.is_ascii_digit() || "+-.".contains(letter)) {
        // RON has more ways to write a number than expressions have.
        let invalid = |_| Diagnostic::at(span, format!("`{written}` is not a 64-bit integer"));
        ron::from_str::<i64>(written).map_err(invalid)?.to_string()
    } else {
        return string(written, span);
    };
    Ok(Text { escapes: vec![(value.len(), span.end)], value, file: span.file, start: span.start })
}

pub(crate) fn integer(written: &str, span: Span) -> Result<i64, Diagnostic> {
    ron::from_str(written).map_err(|_| Diagnostic::at(span, "expected a 64-bit integer, without quotes"))
}
