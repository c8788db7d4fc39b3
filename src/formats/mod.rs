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

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::spec::{Diagnostics, MOST_BYTES, Spec};

impl Spec {
    /// Reads and checks a spec file.
    pub fn read(path: impl AsRef<Path>) -> Result<Spec, Diagnostics> {
        let path = path.as_ref();
        Spec::parse(&path.display().to_string(), &read_text(path)?)
    }
}

/// A spec's text.
pub(crate) fn read_text(path: &Path) -> Result<String, Diagnostics> {
    read_at_most(path, MOST_BYTES)
}

/// It stops at the limit, so that a file of any size is refused at once.
fn read_at_most(path: &Path, most: usize) -> Result<String, Diagnostics> {
    let attempt = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(most as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > most {
            return Err(io::Error::other(format!("it is too long: the limit is {} MiB", most >> 20)));
        }
        String::from_utf8(bytes).map_err(|error| {
            let line =
                1 + error.as_bytes()[..error.utf8_error().valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            io::Error::other(format!("line {line} is not UTF-8 text"))
        })
    };
    attempt().map_err(|error| Diagnostics::plain(format!("cannot read {}: {error}", path.display())))
}

/// Replaces the file only once all of it is written. Through a link, it replaces the file that the link names.
pub(crate) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostics> {
    let attempt = || {
        // A pipe or a device is to be written to, and never replaced.
        if path.metadata().is_ok_and(|it| !it.is_file()) {
            let mut stream = BufWriter::new(File::options().write(true).open(path)?);
            return write(&mut stream).and_then(|()| stream.flush());
        }
        let mut file = BufWriter::new(AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))?);
        write(&mut file)?;
        file.into_inner()?.commit()
    };
    attempt().map_err(|error: io::Error| Diagnostics::plain(format!("cannot write {}: {error}", path.display())))
}
