//! The flags of every subcommand that reads a log.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use clap::Args;

use crate::error::Error;
use crate::formats::LogOptions;
use crate::formats::log::LogFormat;
use crate::logs::{Log, Remark};
use crate::service;

#[derive(Args)]
#[command(next_help_heading = "Reading a log")]
pub(super) struct LogFlags {
    /// The log's format [default: by its ending, or else seq]
    #[arg(long, value_enum)]
    pub format: Option<LogFormat>,
    /// The column, key or XES attribute that holds the event [default: by its usual names]
    #[arg(long, value_name = "NAME")]
    event_column: Option<String>,
    /// The one that says which trace a row belongs to
    #[arg(long, value_name = "NAME")]
    trace_column: Option<String>,
    /// The one that holds the time
    #[arg(long, value_name = "NAME")]
    time_column: Option<String>,
    /// Append this column's value to the event, as an argument
    #[arg(long, value_name = "NAME")]
    argument: Vec<String>,
    /// Read only the rows with this value; for one column, any of the values will do
    #[arg(long, value_name = "NAME=VALUE", value_parser = selection)]
    keep: Vec<(String, String)>,
    /// Order each trace by time; equal times keep their order
    #[arg(long)]
    sort_by_time: bool,
    /// For a file that is not Unicode, such as windows-1252 or shift_jis
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// How dates are written, such as '%d/%m/%Y %H:%M'
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<String>,
}

fn selection(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write the column and the value, as in status=complete")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

impl LogFlags {
    pub fn options(&self) -> LogOptions {
        LogOptions {
            format: self.format,
            event_column: self.event_column.clone(),
            trace_column: self.trace_column.clone(),
            time_column: self.time_column.clone(),
            arguments: self.argument.clone(),
            keep: self.keep.clone(),
            sort_by_time: self.sort_by_time,
            encoding: self.encoding.clone(),
            time_format: self.time_format.clone(),
        }
    }

    pub fn read(&self, path: &Path) -> Result<Arc<Log>, Error> {
        service::read_log_with(path, &self.options()).inspect(|log| tell(&log.remarks))
    }
}

pub(super) fn tell(remarks: &[Remark]) {
    for remark in remarks {
        let _ = writeln!(io::stderr(), "{remark}");
    }
}
