//! The files of a spec, and places in them.

use std::ops::{Deref, Range};
use std::sync::Arc;

/// One of the files of a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FileId(u32);

impl FileId {
    /// The file that the user opened.
    pub const MAIN: Self = Self(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct SourceFile {
    pub id: FileId,
    pub name: String,
    pub text: String,
    /// The number of its first line.
    pub first_line: usize,
    line_starts: Vec<usize>,
    /// For each byte that `plain_text` left out, the offset of the byte before which it stood.
    left_out: Vec<usize>,
}

/// A set of files. It dereferences to the main one.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Source {
    files: Vec<Arc<SourceFile>>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        let mut source = Self { files: Vec::new() };
        source.add(name, text.to_owned(), 1, Vec::new());
        source
    }

    /// Of a text that may have a byte-order mark, and any line ends.
    pub(super) fn of_saved(name: &str, saved: &str) -> Self {
        let unmarked = saved.trim_start_matches('\u{feff}');
        let mut left_out = vec![0; saved.len() - unmarked.len()];
        left_out.extend(unmarked.match_indices("\r\n").enumerate().map(|(earlier, (at, _))| at - earlier + 1));
        let mut source = Self { files: Vec::new() };
        source.add(name, plain_text(saved), 1, left_out);
        source
    }

    /// Adds a text that is in no file. Its lines are numbered on from those before it, so that a message's "line 70"
    /// is never taken for a line of the main file.
    pub(super) fn add_temporary(&mut self, name: &str, text: &str) {
        let first_line = self.files.last().map_or(1, |last| last.first_line + last.line_starts.len());
        self.add(name, text.to_owned(), first_line, Vec::new());
    }

    fn add(&mut self, name: &str, text: String, first_line: usize, left_out: Vec<usize>) {
        let id = FileId(self.files.len() as u32);
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        self.files.push(Arc::new(SourceFile { id, name: name.to_owned(), text, first_line, line_starts, left_out }));
    }

    pub fn files(&self) -> &[Arc<SourceFile>] {
        &self.files
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.index()]
    }

    /// The line that `span` starts on, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        let file = self.file(span.file);
        file.first_line + file.lines_before(span.start)
    }

    /// The character that `span` starts at in its line, counted from 1.
    pub fn column(&self, span: Span) -> usize {
        let file = self.file(span.file);
        file.text[file.line_starts[file.lines_before(span.start)]..span.start].chars().count() + 1
    }

    pub fn written(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// The text of `span` on one line.
    pub fn quote(&self, span: Span) -> String {
        self.written(span).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The text from the start of `span` to the end of its line.
    pub fn rest_of_line(&self, span: Span) -> &str {
        self.file(span.file).text[span.start..].lines().next().unwrap_or_default()
    }
}

impl Deref for Source {
    type Target = SourceFile;

    fn deref(&self) -> &SourceFile {
        self.file(FileId::MAIN)
    }
}

impl SourceFile {
    pub(super) fn offset_as_given(&self, offset: usize) -> usize {
        offset + self.left_out.partition_point(|&at| at <= offset)
    }

    fn lines_before(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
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

/// A range of bytes in one file of a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// Where `part`, which must be a slice of `whole`, lies in it. `whole` is the text of a main file.
    pub fn within(whole: &str, part: &str) -> Self {
        let start = part.as_ptr().addr() - whole.as_ptr().addr();
        Self { file: FileId::MAIN, start, end: start + part.len() }
    }

    pub fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }

    /// Some bytes of it, counted from its start.
    pub fn part(self, bytes: Range<usize>) -> Self {
        Self { file: self.file, start: self.start + bytes.start, end: self.start + bytes.end }
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}
