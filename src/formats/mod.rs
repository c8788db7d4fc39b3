//! The files that playout reads and writes.

pub(crate) mod csv;
pub(crate) mod graph;
pub(crate) mod html;
mod json_lines;
pub(crate) mod log;
mod seq;
#[cfg(test)]
mod tests;
#[cfg(feature = "gui")]
pub(crate) mod workspace;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::spec::{Diagnostics, Spec};

impl Spec {
    /// Reads and checks a spec file.
    pub fn read(path: impl AsRef<Path>) -> Result<Spec, Diagnostics> {
        let path = path.as_ref();
        Spec::parse(&path.display().to_string(), &read_text(path)?)
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Diagnostics> {
    std::fs::read_to_string(path)
        .map_err(|error| Diagnostics::plain(format!("cannot read {}: {error}", path.display())))
}

/// Replaces the file only once all of it is written. Through a link, it replaces the file that the link names.
pub(crate) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostics> {
    let attempt = || {
        let mut file = BufWriter::new(AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?);
        write(&mut file)?;
        file.into_inner()?.commit()
    };
    attempt().map_err(|error: io::Error| Diagnostics::plain(format!("cannot write {}: {error}", path.display())))
}
