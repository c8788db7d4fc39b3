//! The open question "which file?". A dialog or a typed path answers it, and it ends when its document is left.

use std::path::PathBuf;

use service::play::Cover;

use super::unique_number;
use crate::message::Writer;

pub(crate) struct PathRequest {
    /// A dialog's answer names this, so that a late answer cannot serve another request.
    pub number: u64,
    pub purpose: Purpose,
    /// Where to start looking.
    pub folder: PathBuf,
    /// The name to suggest for a file that is to be written.
    pub name: String,
    pub awaits_dialog: bool,
}

pub(crate) enum Purpose {
    Open,
    OpenLog,
    SaveSpec,
    SaveWorkspace,
    Export(Writer),
    Tests(Cover),
}

impl PathRequest {
    pub fn new(purpose: Purpose, folder: PathBuf, name: String) -> Self {
        Self { number: unique_number(), purpose, folder, name, awaits_dialog: true }
    }

    pub fn writes(&self) -> bool {
        !matches!(self.purpose, Purpose::Open | Purpose::OpenLog)
    }
}
