//! What the user changes without editing the file.

use std::collections::{BTreeMap, BTreeSet};

use super::ending::Kind;

/// Values for a spec's constants, and scenarios or single instances to switch on or off.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Config {
    pub(crate) constants: BTreeMap<String, i64>,
    pub(crate) enabled: BTreeSet<String>,
    pub(crate) disabled: BTreeSet<String>,
    pub(crate) accepted: BTreeSet<Acceptance>,
    /// Passes over names that the spec lacks, so that switches outlive an edit.
    pub(crate) is_lenient: bool,
}

/// Something that runs may go on past.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Acceptance {
    Group {
        kind: Kind,
        scenario: Option<String>,
        event: Option<String>,
    },
    /// Whatever goes wrong in the state that these events lead to, or in a step from it.
    State(Vec<String>),
}

impl Config {
    /// The spec as it is written.
    pub fn new() -> Self {
        Self::default()
    }

    /// Overrides a constant.
    #[must_use]
    pub fn set(mut self, constant: &str, value: i64) -> Self {
        self.constants.insert(constant.trim().to_owned(), value);
        self
    }

    /// Switches on a scenario, or one instance such as `NoCollision(carA1, carB1)`.
    #[must_use]
    pub fn enable(mut self, name: &str) -> Self {
        self.enabled.insert(name.to_owned());
        self
    }

    /// Switches off a scenario or one instance. This wins over [`Config::enable`].
    #[must_use]
    pub fn disable(mut self, name: &str) -> Self {
        self.disabled.insert(name.to_owned());
        self
    }
}

/// Names of events and instances are the same however they are spaced.
pub(super) fn unspaced(name: &str) -> String {
    name.split_whitespace().collect()
}
