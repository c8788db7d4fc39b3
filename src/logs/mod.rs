//! Traces that come from outside: their labels, queries over them, and their verdicts against a spec.

mod doubts;
mod label;
mod log;
mod overview;
mod pattern;
mod query;
mod replay;
mod search;
#[cfg(test)]
mod tests;

pub(crate) use doubts::namesake;
pub(crate) use label::{HIDDEN, Label, split_patterns};
pub(crate) use log::{Entry, Log, LogBuilder, Record, Remark};
pub(crate) use overview::{LogPart, Succession, Variant};
pub(crate) use pattern::LabelPattern;
pub(crate) use query::Query;
pub use replay::Verdict;
pub(crate) use replay::{Failure, Judge, Judgement, ReplayOptions};
pub(crate) use search::Searcher;
