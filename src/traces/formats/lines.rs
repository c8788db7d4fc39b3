//! A log's text, a line at a time.

use std::io::{self, BufRead};

use checker::budget;

use super::reading::Mistake;

pub(super) const NOT_TEXT: &str = "this is not UTF-8 text; name the file's encoding, as in --encoding windows-1252";
/// For a line, a row of CSV or a tag of XML, each of which is held in memory whole.
const MOST_BYTES: usize = 16 << 20;

pub(super) fn check_length(bytes: usize) -> io::Result<()> {
    match bytes {
        ..=MOST_BYTES => Ok(()),
        _ => Err(io::Error::other(format!(
            "this is too long: the limit for a line, row or tag is {} MiB",
            MOST_BYTES >> 20
        ))),
    }
}

/// Calls `take` with each line and its number, whether it ends in LF, CRLF or CR. It reads no further than it must, so
/// that a pipe can be followed.
pub(super) fn each_line(
    mut input: impl BufRead,
    mut take: impl FnMut(u64, &str) -> Result<(), Mistake>,
) -> Result<u64, Mistake> {
    let (mut number, mut partial, mut is_after_cr) = (0, Vec::new(), false);
    let mut take_all = |bytes: &[u8], number: &mut u64| -> Result<(), Mistake> {
        let text =
            std::str::from_utf8(bytes).unwrap_or_else(|_| bytes.utf8_chunks().next().map_or("", |it| it.valid()));
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()) {
            let (line, is_cr) = (&text[std::mem::replace(&mut start, end + 1)..end], bytes[end] == b'\r');
            if !std::mem::replace(&mut is_after_cr, is_cr) || is_cr || !line.is_empty() {
                *number += 1;
                // Files that were joined have a byte-order mark in the middle.
                take(*number, line.trim_start_matches('\u{feff}'))?;
            }
        }
        if text.len() < bytes.len() { Err((*number + 1, NOT_TEXT.to_owned())) } else { Ok(()) }
    };
    loop {
        budget::checkpoint();
        let chunk = input.fill_buf().map_err(|error| (number + 1, error.to_string()))?;
        let length = chunk.len();
        if length == 0 {
            partial.push(b'\n');
            return take_all(&partial, &mut number).map(|()| number);
        }
        check_length(partial.len()).map_err(|error| (number + 1, error.to_string()))?;
        match memchr::memchr2(b'\n', b'\r', chunk).zip(memchr::memrchr2(b'\n', b'\r', chunk)) {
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
