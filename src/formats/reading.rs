//! Opens a log of any format, and hands its records over.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::log::LogFormat;
use super::preview::Preview;
use super::rows::Rows;
use super::{json_lines, seq, table, xes};
use crate::budget;
use crate::logs::{Log, LogBuilder, Record, Remark};
use crate::spec::Diagnostics;

pub(super) const NOT_TEXT: &str = "this is not UTF-8 text; name the file's encoding, as in --encoding windows-1252";
const BUFFER: usize = 1 << 18;

/// A line's number, and what is wrong there.
pub(super) type Mistake = (u64, String);

/// How to read a log, for [`Log::read_with`](crate::Log::read_with). What is not set goes by the usual names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LogOptions {
    pub(crate) format: Option<LogFormat>,
    pub(crate) event_column: Option<String>,
    pub(crate) trace_column: Option<String>,
    pub(crate) time_column: Option<String>,
    pub(crate) arguments: Vec<String>,
    pub(crate) keep: Vec<(String, String)>,
    pub(crate) sort_by_time: bool,
    pub(crate) encoding: Option<String>,
    pub(crate) time_format: Option<String>,
}

impl LogOptions {
    pub(crate) fn read(&self, path: &Path) -> Result<Log, Diagnostics> {
        let mut builder = LogBuilder::default();
        let remarks = self.open(path, false, |record| builder.add(record))?;
        let mut log = builder.finish();
        log.remarks = remarks;
        if self.sort_by_time && !log.sort_by_time() {
            let help = "there are no times to sort by; --time-column names their column";
            return Err(Diagnostics::plain(format!("{}: {help}", name_of(path))));
        }
        Ok(log)
    }

    /// Hands each record over as soon as its line is there, unless they have to be sorted. `-` is standard input.
    pub(crate) fn stream(
        &self,
        path: &Path,
        take: impl FnMut(Record<'_>) -> Result<(), String>,
    ) -> Result<Vec<Remark>, Diagnostics> {
        if !self.sort_by_time {
            return self.open(path, path == Path::new("-"), take);
        }
        let log = self.read(path)?;
        log.each_record(take).map_err(|cause| Diagnostics::plain(format!("{}: {cause}", name_of(path))))?;
        Ok(log.remarks)
    }

    fn open(
        &self,
        path: &Path,
        is_followed: bool,
        take: impl FnMut(Record<'_>) -> Result<(), String>,
    ) -> Result<Vec<Remark>, Diagnostics> {
        self.parse(self.format_of(path), &name_of(path), self.decoded(path)?, is_followed, take)
    }

    pub(super) fn read_into_preview(&self, path: &Path, preview: &mut Preview) -> Result<(), Diagnostics> {
        let mut take = |_: Record<'_>| Ok(());
        let mut rows = Rows::new(self, false, &mut take);
        rows.preview = Some(preview);
        read_rows(self.format_of(path), self.decoded(path)?, &mut rows).map_err(|it| placed(&name_of(path), it))
    }

    fn format_of(&self, path: &Path) -> LogFormat {
        self.format.or(LogFormat::of(path)).unwrap_or(LogFormat::Seq)
    }

    pub(super) fn for_format(&self, format: LogFormat) -> Self {
        let usual = (format == LogFormat::Xes).then(|| xes::TRACE_NAME.to_owned());
        Self { trace_column: self.trace_column.clone().or(usual), ..self.clone() }
    }

    fn decoded(&self, path: &Path) -> Result<impl BufRead + use<>, Diagnostics> {
        let unknown = |label| {
            Diagnostics::plain(format!("`{label}` is no encoding; some are windows-1252, utf-16 and shift_jis"))
        };
        let named = self
            .encoding
            .as_ref()
            .map(|it| Encoding::for_label_no_replacement(it.as_bytes()).ok_or_else(|| unknown(it)));
        let encoding = named.transpose()?;
        let bytes =
            unpacked(path).map_err(|error| Diagnostics::plain(format!("cannot read {}: {error}", name_of(path))))?;
        // UTF-8 passes through, so that a bad byte is reported with its line, and not replaced.
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(encoding.filter(|&it| it != UTF_8))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        Ok(BufReader::with_capacity(BUFFER, text))
    }

    pub(super) fn parse(
        &self,
        format: LogFormat,
        name: &str,
        input: impl BufRead,
        is_followed: bool,
        mut take: impl FnMut(Record<'_>) -> Result<(), String>,
    ) -> Result<Vec<Remark>, Diagnostics> {
        let options = self.for_format(format);
        let outcome = if format == LogFormat::Seq {
            if *self != (Self { format: self.format, encoding: self.encoding.clone(), ..Self::default() }) {
                let help = "which has no columns and no times; for another format, give its ending or --format";
                return Err(Diagnostics::plain(format!("{name} is read as SEQ, {help}")));
            }
            seq::read(input, take).map(|()| Vec::new())
        } else {
            let mut rows = Rows::new(&options, is_followed, &mut take);
            read_rows(format, input, &mut rows).and_then(|()| rows.finish(name))
        };
        outcome.map_err(|mistake| placed(name, mistake))
    }
}

fn read_rows(format: LogFormat, input: impl BufRead, rows: &mut Rows<'_>) -> Result<(), Mistake> {
    match format {
        LogFormat::Jsonl => json_lines::read(input, rows),
        LogFormat::Xes => xes::read(input, rows),
        _ => table::read(input, rows),
    }
}

fn placed(file: &str, (line, cause): Mistake) -> Diagnostics {
    Diagnostics::plain(format!("{file}:{line}: {cause}"))
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

fn unpacked(path: &Path) -> io::Result<Box<dyn Read>> {
    let source: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) };
    let mut source = BufReader::new(source);
    let is_gzip = source.fill_buf()?.starts_with(&[0x1f, 0x8b]);
    Ok(if is_gzip { Box::new(flate2::bufread::MultiGzDecoder::new(source)) } else { Box::new(source) })
}

/// Calls `take` with each line, without the space around it. It reads no further than it must, so
/// that a pipe can be followed.
pub(super) fn each_line(
    mut input: impl BufRead,
    mut take: impl FnMut(&str) -> Result<(), String>,
) -> Result<u64, Mistake> {
    let (mut number, mut partial) = (0, Vec::new());
    let mut take_all = |bytes: &[u8], number: &mut u64| -> Result<(), Mistake> {
        let mistake = |at: usize, cause: &str| {
            (*number + 1 + memchr::memchr_iter(b'\n', &bytes[..at]).count() as u64, cause.to_owned())
        };
        let text = std::str::from_utf8(bytes).map_err(|error| mistake(error.valid_up_to(), NOT_TEXT))?;
        if let Some(at) =
            memchr::memchr_iter(b'\r', bytes).find(|&at| !matches!(bytes.get(at + 1), Some(b'\n' | b'\r' | b' ')))
        {
            return Err(mistake(at, "a line ends in CR alone; save the file with LF or CRLF"));
        }
        let text = if *number == 0 { text.trim_start_matches('\u{feff}') } else { text };
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
            *number += 1;
            take(text[std::mem::replace(&mut start, end + 1)..end].trim_ascii()).map_err(|cause| (*number, cause))?;
        }
        Ok(())
    };
    loop {
        budget::checkpoint();
        let chunk = input.fill_buf().map_err(|error| (number + 1, error.to_string()))?;
        let length = chunk.len();
        if length == 0 {
            partial.push(b'\n');
            return take_all(&partial, &mut number).map(|()| number);
        }
        match memchr::memchr(b'\n', chunk).zip(memchr::memrchr(b'\n', chunk)) {
            None => partial.extend_from_slice(chunk),
            Some((first, last)) => {
                partial.extend_from_slice(&chunk[..=first]);
                take_all(&partial, &mut number)?;
                take_all(&chunk[first + 1..=last], &mut number)?;
                partial.clear();
                partial.extend_from_slice(&chunk[last + 1..]);
            }
        }
        input.consume(length);
    }
}
