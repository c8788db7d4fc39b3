//! The editor's open files, and how the protocol names files and places.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::formats::FileSystem;
use crate::spec::{Diagnostics, Disk, Origin, Source, Span, plain_text};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

/// The text of each, by its URI. It wins over what is saved.
#[derive(Default)]
pub(super) struct Documents(BTreeMap<String, String>);

impl Documents {
    /// Gives the URI of the file that a notification is about.
    pub fn take_in(&mut self, method: &str, news: &Value) -> Option<String> {
        let uri = news["textDocument"]["uri"].as_str()?.to_owned();
        let holder = match method {
            "textDocument/didOpen" => &news["textDocument"],
            "textDocument/didChange" => news["contentChanges"].as_array()?.last()?,
            "textDocument/didClose" => return self.0.remove(&uri).map(|_| uri),
            _ => return Some(uri),
        };
        self.0.insert(uri.clone(), plain_text(holder["text"].as_str()?));
        Some(uri)
    }

    pub fn uris(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// Its path and its text.
    pub fn get(&self, uri: &str) -> Option<(String, &str)> {
        Some((path_of(uri), self.0.get(uri)?))
    }
}

impl Disk for Documents {
    fn identity(&self, path: &Path) -> PathBuf {
        FileSystem.identity(path)
    }

    fn read(&self, path: &Path) -> Result<String, Diagnostics> {
        let wanted = self.identity(path);
        let open = self.0.iter().find(|(uri, _)| self.identity(Path::new(&path_of(uri))) == wanted);
        open.map_or_else(|| FileSystem.read(path), |(_, text)| Ok(text.clone()))
    }
}

fn path_of(uri: &str) -> String {
    let start = if cfg!(windows) { "file:///" } else { "file://" };
    percent_decode_str(uri.strip_prefix(start).unwrap_or(uri)).decode_utf8_lossy().into_owned()
}

/// Nothing for a place in the built-in templates, which are in no file.
pub(super) fn location(source: &Source, main_uri: &str, span: Span) -> Option<Value> {
    let file = source.file(span.file);
    let uri = match file.origin {
        Origin::Main => main_uri.to_owned(),
        Origin::Included => {
            let path = FileSystem.identity(Path::new(&file.name)).display().to_string();
            let path =
                if cfg!(windows) { format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/")) } else { path };
            format!("file://{}", utf8_percent_encode(&path, ESCAPED))
        }
        Origin::Temporary | Origin::Library => return None,
    };
    Some(json!({"uri": uri, "range": range(source, span)}))
}

/// The protocol counts lines from 0, and columns in units of UTF-16.
pub(super) fn range(source: &Source, span: Span) -> Value {
    let position = |offset: usize| {
        let line = source.file(span.file).text[..offset].rsplit('\n').next().unwrap_or_default();
        json!({"line": source.shown_line(Span { start: offset, ..span }) - 1, "character": line.encode_utf16().count()})
    };
    json!({"start": position(span.start), "end": position(span.end)})
}

/// A position past the end of its line, or of the text, stands for that end.
pub(super) fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|field| position[field].as_u64().unwrap_or(0) as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let mut units = 0;
    let is_before = |letter: &char| {
        units += letter.len_utf16();
        *letter != '\n' && units <= column
    };
    start + text[start..].chars().take_while(is_before).map(char::len_utf8).sum::<usize>()
}
