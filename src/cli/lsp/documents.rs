//! The editor's open files, and how the protocol names files and places.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};
use lsp_types::{Location, Position, Range, Url};
use service::spec::{Diagnostics, Disk, FileId, FileSystem, Origin, Source, Span, Survey};

/// The text of each. It wins over what is saved.
#[derive(Clone, Default)]
pub(super) struct Documents(pub BTreeMap<Url, String>);

impl Documents {
    /// Under whatever path the editor has it open.
    fn find(&self, path: &Path) -> Option<(&Url, &String)> {
        let wanted = self.identity(path);
        self.0.iter().find(|(uri, _)| self.identity(&path_of(uri)) == wanted)
    }

    /// Reads the spec whose main file is `root`, and says which of its files this is.
    pub fn survey(&self, root: &Path, file: &Url) -> Option<(Survey, FileId)> {
        let survey = Survey::of(&root.to_string_lossy(), &self.read(root).ok()?, self);
        self.file_in(&survey.source, file).map(|file| (survey, file))
    }

    pub fn file_in(&self, source: &Source, uri: &Url) -> Option<FileId> {
        let wanted = self.identity(&path_of(uri));
        let mut own = source.files().iter().filter(|it| matches!(it.origin, Origin::Main | Origin::Included));
        own.find(|it| self.identity(Path::new(&it.name)) == wanted).map(|it| it.id)
    }

    /// An edit has to go to the URI that the editor has open. The built-in templates are in no file.
    pub fn location(&self, source: &Source, span: Span) -> Option<Location> {
        let file = Some(source.file(span.file)).filter(|it| matches!(it.origin, Origin::Main | Origin::Included))?;
        let path = Path::new(&file.name);
        let uri =
            self.find(path).map(|(uri, _)| uri.clone()).or_else(|| Url::from_file_path(self.identity(path)).ok())?;
        Some(Location::new(uri, Lines::of(&file.text).range(span.range())))
    }
}

impl Disk for Documents {
    fn identity(&self, path: &Path) -> PathBuf {
        FileSystem.identity(path)
    }

    fn read(&self, path: &Path) -> Result<String, Diagnostics> {
        self.find(path).map_or_else(|| FileSystem.read(path), |(_, text)| Ok(text.clone()))
    }
}

/// A text that is in no file yet goes by its URI.
pub(super) fn path_of(uri: &Url) -> PathBuf {
    uri.to_file_path().unwrap_or_else(|()| uri.as_str().into())
}

/// The protocol counts lines from 0, and columns in units of UTF-16.
pub(super) struct Lines<'a>(&'a str, LineIndex);

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        Self(text, LineIndex::new(text))
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        let position = |offset: usize| {
            let place = self.1.try_line_col(TextSize::new(offset as u32))?;
            self.1.to_wide(WideEncoding::Utf16, place).map(|it| Position::new(it.line, it.col))
        };
        Range::new(position(bytes.start).unwrap_or_default(), position(bytes.end).unwrap_or_default())
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(whole) = self.1.line(line) else { return self.0.len() };
        let column = self.1.to_utf8(WideEncoding::Utf16, WideLineCol { line, col: character });
        let column = column.map_or(usize::MAX, |LineCol { col, .. }| col as usize);
        usize::from(whole.start()) + self.0[whole].trim_end_matches('\n').floor_char_boundary(column)
    }
}
