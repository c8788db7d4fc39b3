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

pub(crate) use gaps::{namesake, nothing_judged};
pub(crate) use label::{HIDDEN, Label, split_patterns};
pub(crate) use log::{Entry, Log, LogBuilder, Record};
pub use options::{DateOrder, LogOptions, TimeUnit, Trust};
pub(crate) use options::{LogFormat, is_gzip};
pub(crate) use overview::{LogPart, Succession, Variant, Waits};
pub(crate) use pattern::LabelPattern;
pub(crate) use query::Query;
pub(crate) use remarks::{Alternative, Doubt, Remarks, is_standard_input, name_of};
pub use replay::Verdict;
pub(crate) use replay::{Failure, Judge, Judgement, ReplayOptions};
pub(crate) use search::Searcher;
pub(crate) use time::Time;
