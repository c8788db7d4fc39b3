//! Messages about mistakes, which point at their places.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Source, Span};

/// More messages than this help nobody, and each takes a pass over the file to print.
const MOST_SHOWN: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    /// Absent where the cause is outside the text, such as a constant that the user set and the spec lacks.
    pub span: Option<Span>,
    pub help: Option<String>,
    /// A second place, and what is there.
    pub other: Option<Box<(Span, &'static str)>>,
}

impl Diagnostic {
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: Some(span), help: None, other: None }
    }

    pub fn unplaced(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None, help: None, other: None }
    }

    pub fn help(mut self, help: impl Into<Option<String>>) -> Self {
        self.help = help.into();
        self
    }

    pub fn beside(self, span: Option<Span>, label: &'static str) -> Self {
        Self { other: span.map(|span| Box::new((span, label))), ..self }
    }

    pub fn headline(&self) -> String {
        self.help.as_ref().map_or_else(|| self.message.clone(), |help| format!("{}: {help}", self.message))
    }
}

/// Everything that is wrong with an input. It displays each mistake with its place and the underlined source.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostics {
    #[doc(hidden)]
    pub source: Arc<Source>,
    #[doc(hidden)]
    pub items: Vec<Diagnostic>,
}

/// One mistake, as [`Diagnostics::iter`] gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// What is wrong.
    pub message: &'a str,
    /// What to do about it, where that is known.
    pub help: Option<&'a str>,
    /// Absent where the cause is outside any text, such as a file that cannot be read.
    pub place: Option<Place<'a>>,
}

/// Where a [`Problem`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place<'a> {
    /// The name or path that the text was read under.
    pub file: &'a str,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// In the text as it was given, with its byte-order mark and carriage returns.
    pub bytes: Range<usize>,
}

impl Diagnostics {
    #[doc(hidden)]
    pub fn new(source: Arc<Source>, mut items: Vec<Diagnostic>) -> Self {
        items.sort_by_key(|item| item.span);
        // One mistake in a scenario shows up once for each of its instances.
        items.dedup_by(|a, b| a == b || (a.span.is_some() && a.span == b.span));
        Self { source, items }
    }

    /// A mistake that has no place in any text.
    #[doc(hidden)]
    pub fn plain(message: impl Into<String>) -> Self {
        Self::new(Arc::new(Source::new("", "")), vec![Diagnostic::unplaced(message)])
    }

    /// The first mistake in a line, for where there is no room to show the source.
    #[doc(hidden)]
    pub fn headline(&self) -> String {
        self.items.first().map(Diagnostic::headline).unwrap_or_default()
    }

    /// Each mistake, in the order of the text.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Problem<'_>> {
        self.items.iter().map(|item| Problem {
            message: &item.message,
            help: item.help.as_deref(),
            place: item.span.map(|span| self.place(span)),
        })
    }

    fn place(&self, span: Span) -> Place<'_> {
        let file = self.source.file(span.file);
        Place {
            file: &file.name,
            line: self.source.shown_line(span),
            column: self.source.column(span),
            bytes: file.offset_as_given(span.start)..file.offset_as_given(span.end),
        }
    }

    #[doc(hidden)]
    pub fn render(&self, item: &Diagnostic) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&item.message));
        let primary = item.span.map(|span| (span, AnnotationKind::Primary.span(span.range())));
        let other =
            item.other.as_deref().map(|&(span, label)| (span, AnnotationKind::Context.span(span.range()).label(label)));
        for (span, underline) in primary.into_iter().chain(other) {
            let file = self.source.file(span.file);
            let snippet = Snippet::source(&file.text).path(&file.name).line_start(file.first_shown_line());
            group = group.element(snippet.annotation(underline));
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
pub fn did_you_mean<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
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
