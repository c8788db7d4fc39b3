//! Why a question has no answer.

use language::{Diagnostics, Problem};

use crate::budget::Stop;

/// Why a question has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or written, or there is a mistake in a spec, a log, a pattern or a name.
    #[error(transparent)]
    Input(#[from] Diagnostics),
    /// The answer would be past a stated limit, whatever the budget.
    #[error("{0}")]
    TooLarge(String),
    /// The work ended before there was even a partial answer.
    #[error("stopped with no result: {0}")]
    Stopped(#[from] Stop),
    /// An event was to be taken, and cannot be.
    #[error("`{event}` is not enabled: {reason}")]
    NotEnabled {
        /// As it prints.
        event: String,
        /// Such as who blocks it.
        reason: String,
    },
}

impl Error {
    /// Each mistake in the input, in the order of the text. The other errors have none.
    pub fn iter(&self) -> impl Iterator<Item = Problem<'_>> {
        let problems = if let Self::Input(problems) = self { Some(problems.iter()) } else { None };
        problems.into_iter().flatten()
    }

    /// A mistake that has no place in any text.
    #[doc(hidden)]
    pub fn input(message: impl Into<String>) -> Self {
        Self::Input(Diagnostics::plain(message))
    }

    /// In one line.
    #[doc(hidden)]
    pub fn headline(&self) -> String {
        match self {
            Self::Input(problems) => problems.headline(),
            other => other.to_string(),
        }
    }
}
