//! How a question came out. Exit codes, colours and assertions all follow from this.

use serde::Serialize;

/// How a question came out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "outcome", content = "reason", rename_all = "lowercase")]
pub enum Outcome {
    /// All that was asked was judged, there was something to judge, and it holds.
    Proved,
    /// Something does not hold.
    Refuted,
    /// There is no verdict, or only part of a report, for this reason.
    Undecided(String),
    /// The question judges nothing, and its report is whole.
    Reported,
}

impl Outcome {
    /// A defect that was found stands, whatever was left open.
    #[doc(hidden)]
    pub fn of_judging(is_refuted: bool, gap: Option<impl ToString>) -> Self {
        if is_refuted { Self::Refuted } else { gap.map_or(Self::Proved, |it| Self::Undecided(it.to_string())) }
    }

    #[doc(hidden)]
    pub fn of_reporting(gap: Option<impl ToString>) -> Self {
        gap.map_or(Self::Reported, |it| Self::Undecided(it.to_string()))
    }

    /// Why it is undecided, if it is.
    pub fn reason(&self) -> Option<&str> {
        if let Self::Undecided(reason) = self { Some(reason) } else { None }
    }
}
