//! Changes to a spec's text that leave its comments and layout as they are. Whoever makes one reads the result again,
//! so a change that does not fit an unusual layout is simply no valid spec.

use ron::value::RawValue;
use serde::Deserialize;

use super::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Splice {
    pub span: Span,
    pub text: String,
}

impl Splice {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn apply(&self, text: &str) -> String {
        [&text[..self.span.start], &self.text, &text[self.span.end..]].concat()
    }

    fn insertion(at: usize, text: String) -> Self {
        Self::new(Span { start: at, end: at }, text)
    }
}

/// The whole of the value that begins at `start`, such as a statement with all that is in it.
pub(crate) fn value_at(text: &str, start: usize) -> Option<Span> {
    let mut reader = ron::Deserializer::from_str(&text[start..]).ok()?;
    Some(Span::within(text, <&RawValue>::deserialize(&mut reader).ok()?.trim().get_ron()))
}

/// The string, with its quotes, whose whole content this is.
pub(crate) fn quoted(text: &str, content: Span) -> Option<Span> {
    let before = text[..content.start].trim_end().strip_suffix('"')?;
    let after = text[content.end..].trim_start().strip_prefix('"')?;
    Some(Span { start: before.len(), end: text.len() - after.len() })
}

/// Each field of the scenario or statement with this keyword: its name, and where its value is.
pub(crate) fn fields(text: &str, keyword: Span) -> Vec<(&str, Span)> {
    let next = |from: usize| {
        let (name, value) = skip_space(skip_space(&text[from..]).strip_prefix(['(', ','])?).split_once(':')?;
        let is_name = name.trim_end().chars().all(|letter| letter.is_ascii_lowercase() || letter == '_');
        Some((name.trim_end(), value_at(text, text.len() - value.len()).filter(|_| is_name)?))
    };
    std::iter::successors(next(keyword.end), |(_, value)| next(value.end)).collect()
}

fn skip_space(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = [("//", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| text.starts_with(start));
        match end.and_then(|(_, end)| text.split_once(end)) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

/// Takes an item out of its list, or a value out together with its field.
pub(crate) fn remove(text: &str, item: Span) -> Splice {
    let field = text[..item.start].trim_end().strip_suffix(':');
    let mut before = field.map_or(&text[..item.start], |rest| {
        rest.trim_end().trim_end_matches(|letter: char| letter.is_ascii_lowercase() || letter == '_')
    });
    let mut after = text[item.end..].trim_start_matches([' ', '\t']);
    match after.strip_prefix(',') {
        Some(rest) => after = rest.trim_start_matches([' ', '\t']),
        None => before = before.trim_end().strip_suffix(',').unwrap_or(before),
    }
    if after.starts_with('\n') {
        before = before.trim_end_matches([' ', '\t']);
        after = &after[usize::from(before.ends_with('\n'))..];
    }
    Splice::new(Span { start: before.len(), end: text.len() - after.len() }, "")
}

/// Puts an item after another in a list, or a field after another's value.
pub(crate) fn insert_after(text: &str, item: Span, new: &str) -> Splice {
    Splice::insertion(item.end, format!("{}{new}", separator(text, item)))
}

pub(crate) fn insert_before(text: &str, item: Span, new: &str) -> Splice {
    Splice::insertion(item.start, format!("{new}{}", separator(text, item)))
}

/// Adds a string beside another, which may have stood alone in place of a list.
pub(crate) fn extend(text: &str, string: Span, new: &str) -> Splice {
    match text[..string.start].trim_end().ends_with([':', '(']) {
        true => Splice::new(string, format!("[{}, \"{new}\"]", &text[string.range()])),
        false => insert_after(text, string, &format!("\"{new}\"")),
    }
}

/// An item that has its line to itself gets a neighbour on a line of its own.
fn separator(text: &str, item: Span) -> String {
    let line = text[..item.start].rsplit('\n').next().unwrap_or_default();
    let is_alone = !line.contains(['(', '[', ',']);
    if is_alone { format!(",\n{}", &line[..line.len() - line.trim_start().len()]) } else { ", ".to_owned() }
}
