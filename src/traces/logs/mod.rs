//! Traces that come from outside: their labels, queries over them, and their verdicts against a spec.

mod gaps;
mod label;
mod log;
mod options;
mod overview;
mod pattern;
mod query;
mod remarks;
mod replay;
mod search;
#[cfg(test)]
mod tests;
mod time;

pub use gaps::{namesake, nothing_judged};
pub use label::{HIDDEN, Label, split_patterns};
pub use log::{Entry, Log, LogBuilder, Record};
pub use options::{DateOrder, LogOptions, TimeUnit, Trust};
pub use options::{LogFormat, is_gzip};
pub use overview::{LogPart, Succession, Variant, Waits};
pub use pattern::LabelPattern;
pub use query::Query;
pub use remarks::{Alternative, Doubt, Remarks, is_standard_input, name_of};
pub use replay::Verdict;
pub use replay::{Failure, Judge, Judgement, ReplayOptions};
pub use search::Searcher;
pub use time::Time;
