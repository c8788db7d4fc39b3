//! `playout fmt`

use std::path::PathBuf;

use clap::Args;
use service::exports::write_file;
use service::spec::{formatted, read_text};
use service::text::counted;
use service::{Error, Outcome};

use crate::task::{Status, print};

#[derive(Args)]
pub(crate) struct Format {
    /// The spec files
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Change nothing, and exit 1 if any file would change
    #[arg(long)]
    check: bool,
}

impl Format {
    /// No file is written unless all can be read.
    pub fn carry_out(&self) -> Result<Status, Error> {
        let mut changed = Vec::new();
        for path in &self.files {
            let old = read_text(path)?;
            let new = formatted(&path.display().to_string(), &old)?;
            changed.extend((new != old).then_some((path, new)));
        }
        let mut lines = Vec::new();
        for (path, text) in &changed {
            if !self.check {
                write_file(path, |out| out.write_all(text.as_bytes()))?;
            }
            lines.push(format!("{} {}", if self.check { "Would format" } else { "Formatted" }, path.display()));
        }
        lines.push(format!("{} in order already.", counted(self.files.len() - changed.len(), "file")));
        print(&lines.join("\n"))?;
        Ok(Status::from(&if self.check && !changed.is_empty() { Outcome::Refuted } else { Outcome::Proved }))
    }
}
