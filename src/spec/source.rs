//! Source text, places in it, and the messages that point at them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// More messages than this help nobody, and each takes a pass over the file to print.
const MOST_SHOWN: usize = 100;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { name: name.to_owned(), text: text.to_owned(), line_starts }
    }

    /// The line that `span` starts on, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start)
    }

    /// The character that `span` starts at in its line, counted from 1.
    pub fn column(&self, span: Span) -> usize {
        self.text[self.line_starts[self.line(span) - 1]..span.start].chars().count() + 1
    }

    /// The text of `span` on one line.
    pub fn quote(&self, span: Span) -> String {
        self.text[span.range()].split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// A file's text with no byte-order mark, and `\n` at the end of each line.
pub(crate) fn plain_text(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Plain text with the byte-order mark and the line ends that `original` has.
pub(crate) fn styled_like(original: &str, text: &str) -> String {
    let mark = if original.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    format!("{mark}{}", text.replace('\n', if original.contains("\r\n") { "\r\n" } else { "\n" }))
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// Where `part`, which must be a slice of `whole`, lies in it.
    pub fn within(whole: &str, part: &str) -> Self {
        let start = part.as_ptr().addr() - whole.as_ptr().addr();
        Self { start, end: start + part.len() }
    }

    pub fn to(self, last: Span) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic {
    pub message: String,
    /// Absent where the cause is outside the text, such as a constant that the user set and the spec lacks.
    pub span: Option<Span>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: Some(span), help: None }
    }

    pub fn unplaced(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None, help: None }
    }

    pub fn help(mut self, help: impl Into<Option<String>>) -> Self {
        self.help = help.into();
        self
    }

    pub fn headline(&self) -> String {
        self.help.as_ref().map_or_else(|| self.message.clone(), |help| format!("{}: {help}", self.message))
    }
}

/// Everything that is wrong with an input. It displays each mistake with its place and the underlined source.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostics {
    pub(crate) source: Arc<Source>,
    pub(crate) items: Vec<Diagnostic>,
}

impl Diagnostics {
    pub(crate) fn new(source: Arc<Source>, mut items: Vec<Diagnostic>) -> Self {
        items.sort_by_key(|item| item.span);
        // One mistake in a scenario shows up once for each of its instances.
        items.dedup_by(|a, b| a == b || (a.span.is_some() && a.span == b.span));
        Self { source, items }
    }

    /// A mistake that has no place in any text.
    pub(crate) fn plain(message: impl Into<String>) -> Self {
        Self::new(Arc::new(Source::new("", "")), vec![Diagnostic::unplaced(message)])
    }

    /// The first mistake in a line, for where there is no room to show the source.
    pub(crate) fn headline(&self) -> String {
        self.items.first().map(Diagnostic::headline).unwrap_or_default()
    }

    pub(crate) fn render(&self, item: &Diagnostic) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&item.message));
        if let Some(span) = item.span {
            let underline = AnnotationKind::Primary.span(span.range());
            group = group.element(Snippet::source(&self.source.text).path(&self.source.name).annotation(underline));
        }
        if let Some(help) = &item.help {
            group = group.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[group])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: Vec<String> = self.items.iter().take(MOST_SHOWN).map(|item| self.render(item)).collect();
        out.write_str(&shown.join("\n\n"))?;
        if self.items.len() > MOST_SHOWN {
            write!(out, "\n\nand {} more errors", self.items.len() - MOST_SHOWN)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Diagnostics {}

/// Suggests the known name that `written` is most likely a slip for.
pub(crate) fn did_you_mean<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let lower = written.to_lowercase();
    let length = lower.chars().count();
    let tolerance = if length < 3 { 0 } else { length.div_ceil(3) }.min(4);
    known
        .into_iter()
        .filter(|name| *name != written && name.chars().count().abs_diff(length) <= tolerance && length < 200)
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, name)| format!("did you mean `{name}`?"))
}
