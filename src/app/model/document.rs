//! The spec's text in three places: on disk, in the editor, and running. No edit in either of the first is ever lost.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::formats::{read_text, write_file};
use crate::spec::{Diagnostics, plain_text, styled_like};

pub(in crate::app) struct Document {
    /// Absent for a built-in example.
    pub path: Option<PathBuf>,
    pub name: String,
    /// The file as it was last read or written.
    on_disk: String,
    /// The same as the editor has it: with plain line ends and no byte-order mark.
    pub saved: Arc<str>,
    pub edited: Arc<str>,
    pub running: Arc<str>,
    /// What the file holds now, if it changed while there were unsaved edits.
    pub clash: Option<String>,
}

impl Document {
    pub fn unfiled(name: &str, text: &str) -> Self {
        Self::new(None, name.to_owned(), text.to_owned())
    }

    pub fn open(path: &Path) -> Result<Self, Diagnostics> {
        Ok(Self::new(Some(path.to_owned()), file_name(path), read_text(path)?))
    }

    fn new(path: Option<PathBuf>, name: String, on_disk: String) -> Self {
        let saved = plain(&on_disk);
        Self { path, name, on_disk, edited: saved.clone(), running: saved.clone(), saved, clash: None }
    }

    /// Takes up edits that were made to an earlier text. If the file has changed since, that is a clash.
    pub fn resume(&mut self, earlier: &str, edited: &str) {
        (self.on_disk, self.saved) = (styled_like(&self.on_disk, earlier), earlier.into());
        (self.edited, self.running) = (edited.into(), edited.into());
        self.reload();
    }

    pub fn is_dirty(&self) -> bool {
        self.edited != self.saved
    }

    /// Follows a change that another program made. Says whether the spec is now another.
    pub fn reload(&mut self) -> bool {
        // Editors remove or empty the file for a moment as they save it, and another change follows.
        let Some(text) = self.path.as_deref().and_then(|path| read_text(path).ok()).filter(|text| !text.is_empty())
        else {
            return false;
        };
        self.clash = (text != self.on_disk).then_some(text);
        let is_safe = self.clash.as_ref().is_some_and(|text| !self.is_dirty() || plain(text) == self.edited);
        if is_safe {
            self.resolve(false);
        }
        is_safe
    }

    pub fn resolve(&mut self, keeps_mine: bool) {
        let Some(text) = self.clash.take() else { return };
        (self.saved, self.on_disk) = (plain(&text), text);
        if !keeps_mine {
            (self.edited, self.running) = (self.saved.clone(), self.saved.clone());
        }
    }

    /// Writes the editor's text, with the line ends and byte-order mark that the file had.
    pub fn save_to(&mut self, path: &Path) -> Result<(), Diagnostics> {
        if self.path.as_deref() == Some(path) {
            // What cannot be read cannot be compared, and may be somebody's work.
            path.exists().then(|| read_text(path)).transpose()?;
            self.reload();
            if self.clash.is_some() {
                return Err(Diagnostics::plain(format!(
                    "{} was not saved, because another program has changed it",
                    self.name
                )));
            }
        }
        let text = styled_like(&self.on_disk, &self.edited);
        write_file(path, |out| out.write_all(text.as_bytes()))?;
        *self = Self::new(Some(path.to_owned()), file_name(path), text);
        Ok(())
    }
}

fn plain(text: &str) -> Arc<str> {
    plain_text(text).into()
}

pub(in crate::app) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
