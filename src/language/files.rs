//! Specs on disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::{Diagnostics, Disk, MOST_BYTES, Spec};

impl Spec {
    /// Reads and checks a spec file.
    pub fn read(path: impl AsRef<Path>) -> Result<Spec, Diagnostics> {
        let path = path.as_ref();
        Spec::parse(&path.display().to_string(), &read_text(path)?)
    }

    /// Reads and checks a spec. `name` stands for the text in messages, and is usually its path: the files that the
    /// text includes are looked for beside it.
    pub fn parse(name: &str, text: &str) -> Result<Spec, Diagnostics> {
        Self::parse_with(name, text, &[])
    }

    /// The same, with temporary scenarios.
    pub fn parse_with(name: &str, text: &str, scenarios: &[String]) -> Result<Spec, Diagnostics> {
        Self::load(name, text, &FileSystem, scenarios)
    }
}

pub struct FileSystem;

impl Disk for FileSystem {
    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    fn read(&self, path: &Path) -> Result<String, Diagnostics> {
        read_text(path)
    }
}

/// A spec's text.
pub fn read_text(path: &Path) -> Result<String, Diagnostics> {
    read_at_most(path, MOST_BYTES)
}

/// It stops at the limit, so that a file of any size is refused at once.
pub fn read_at_most(path: &Path, most: usize) -> Result<String, Diagnostics> {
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
