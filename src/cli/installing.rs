//! What a package installs beside the program.

use std::io::Write;
use std::path::Path;

use clap::CommandFactory;
use service::Error;

use crate::Arguments;
use crate::task::Status;

pub(crate) fn print_completions(shell: clap_complete::Shell) -> Result<Status, Error> {
    // It panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "playout", &mut script);
    std::io::stdout().write_all(&script).map_err(|error| Error::input(format!("cannot print the script: {error}")))?;
    Ok(Status::Done)
}

pub(crate) fn write_man_pages(folder: &Path) -> Result<Status, Error> {
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Arguments::command(), folder));
    written.map_err(|error| Error::input(format!("cannot write to {}: {error}", folder.display())))?;
    Ok(Status::Done)
}
