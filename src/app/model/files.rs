//! The files that the spec includes, each a document of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use service::spec::{Diagnostics, Disk, FileSystem, Origin, Source, SourceFile};

use super::{Document, Model, Setup};

/// The window's texts of included files. They win over what is saved.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct OpenFiles(Vec<(PathBuf, Arc<str>)>);

impl Disk for OpenFiles {
    fn identity(&self, path: &Path) -> PathBuf {
        FileSystem.identity(path)
    }

    fn read(&self, path: &Path) -> Result<String, Diagnostics> {
        let open = self.0.iter().find(|(open, _)| is_same(open, path));
        open.map_or_else(|| FileSystem.read(path), |(_, text)| Ok(text.to_string()))
    }
}

fn is_same(first: &Path, second: &Path) -> bool {
    first == second || FileSystem.identity(first) == FileSystem.identity(second)
}

impl Model {
    /// The main file comes first.
    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        [&self.document].into_iter().chain(&self.included)
    }

    pub fn documents_mut(&mut self) -> impl Iterator<Item = &mut Document> {
        [&mut self.document].into_iter().chain(&mut self.included)
    }

    /// Nothing for the built-in templates and for temporary scenarios, which are in no file.
    pub fn document_of(&self, file: &SourceFile) -> Option<&Document> {
        match file.origin {
            Origin::Main => Some(&self.document),
            Origin::Included => self.included.iter().find(|it| it.path.as_deref() == Some(Path::new(&file.name))),
            Origin::Temporary | Origin::Library => None,
        }
    }

    /// What is to run.
    pub fn setup(&self) -> Setup {
        self.setup_with(|document| &document.running)
    }

    /// What would run if the edits were tried.
    pub fn edited_setup(&self) -> Setup {
        self.setup_with(|document| &document.edited)
    }

    fn setup_with(&self, text: fn(&Document) -> &Arc<str>) -> Setup {
        Setup {
            name: self.document.name.clone(),
            text: text(&self.document).clone(),
            config: self.config.clone(),
            path: self.document.path.clone(),
            included: OpenFiles(
                self.included.iter().filter_map(|it| Some((it.path.clone()?, text(it).clone()))).collect(),
            ),
            attempt: self.attempt,
        }
    }

    /// Opens the files that a spec was read from. Says whether they all still hold what it read.
    pub fn open_included(&mut self, source: &Source) -> bool {
        let mut is_as_read = true;
        for file in source.files().iter().filter(|file| file.origin == Origin::Included) {
            let path = Path::new(&file.name);
            match self.included.iter_mut().find(|it| it.path.as_ref().is_some_and(|open| is_same(open, path))) {
                Some(document) => document.path = Some(path.to_owned()),
                None => {
                    let document = Document::open(path).ok();
                    is_as_read &= document.as_ref().is_none_or(|it| *it.running == *file.text);
                    self.included.extend(document);
                }
            }
        }
        is_as_read
    }

    /// Closes those that the spec no longer includes, unless they have edits.
    pub fn close_excluded(&mut self, source: &Source) {
        let is_included = |path: &PathBuf| source.files().iter().any(|file| Path::new(&file.name) == path);
        self.included.retain(|it| it.is_dirty() || it.path.as_ref().is_some_and(is_included));
    }
}
