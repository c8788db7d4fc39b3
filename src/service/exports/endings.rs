//! A file that is written holds what the ending of its name promises.

use std::path::{Path, PathBuf};

use language::Diagnostics;
use traces::logs::is_gzip;

use super::itf;
use super::output::{check_outputs, refusal};

/// Endings that promise a format. Any other, such as `.txt`, promises none.
const FORMAT_ENDINGS: [&str; 23] = [
    "aut", "csv", "dot", "gv", "gz", "htm", "html", "itf", "json", "jsonl", "ndjson", "pdf", "playout", "png", "ron",
    "seq", "svg", "tsv", "xes", "xls", "xlsx", "xml", "yaml",
];

/// A kind of output, as the endings that fit it.
#[derive(Clone, Copy, PartialEq)]
pub struct Output<'a>(pub &'a [&'a str]);

impl Output<'_> {
    pub const LOG: Self = Self(&["seq", "jsonl", "csv", "xes", "ndjson", "tsv"]);
    pub const SUITE: Self = Self(&["seq", "jsonl", "csv", "xes", "itf.json", "ndjson", "tsv"]);
    pub const DOT: Self = Self(&["dot", "gv"]);
    pub const AUT: Self = Self(&["aut"]);
    pub const CSV: Self = Self(&["csv"]);
    pub const HTML: Self = Self(&["html", "htm"]);
    pub const JSON: Self = Self(&["json"]);
    pub const XML: Self = Self(&["xml"]);
    pub const RON: Self = Self(&["ron"]);

    /// Each path that is given can be written, replaces no input and fits its kind.
    pub fn check_all<const N: usize>(
        outputs: [(&Option<PathBuf>, Self); N],
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(), Diagnostics> {
        let mut given = outputs.iter().filter_map(|(path, kind)| Some((path.as_ref()?, kind)));
        check_outputs(given.clone().map(|(path, _)| path), inputs)?;
        given.try_for_each(|(path, kind)| kind.check(path))
    }

    pub fn check(self, path: &Path) -> Result<(), Diagnostics> {
        let is_packed = is_gzip(path) && (self == Self::LOG || self == Self::SUITE);
        let unpacked = if is_packed { &path.with_extension("") } else { path };
        let ending = unpacked.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if !FORMAT_ENDINGS.contains(&&*ending)
            || self.0.contains(&&*ending)
            || self == Self::SUITE && itf::stem(path).is_some()
        {
            return Ok(());
        }
        let fitting = language::text::listed(self.0.iter().take(5).map(|it| format!(".{it}")), "or");
        Err(refusal(path, format!("it would not hold what .{ending} promises; end its name in {fitting}")))
    }
}
