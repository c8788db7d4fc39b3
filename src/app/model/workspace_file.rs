//! The workspace's file. As with a spec, a save never overwrites what somebody else has put there.

use std::path::{Path, PathBuf};

use crate::workspace::Workspace;

pub(crate) struct WorkspaceFile {
    pub path: PathBuf,
    /// The work as it was when the file was last read or written.
    pub saved: Workspace,
    /// The file itself then.
    on_disk: Option<Vec<u8>>,
    /// Whether a save was refused because the file has changed since.
    pub has_clash: bool,
}

impl WorkspaceFile {
    pub fn new(path: &Path, saved: Workspace) -> Self {
        Self { path: path.to_owned(), saved, on_disk: std::fs::read(path).ok(), has_clash: false }
    }

    /// A file that is gone holds nobody's work.
    pub fn has_changed(&self) -> bool {
        self.path.is_file() && std::fs::read(&self.path).ok() != self.on_disk
    }
}
