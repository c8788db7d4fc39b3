//! What the user changes without editing the file.

use std::collections::{BTreeMap, BTreeSet};

/// Values for a spec's constants, and scenarios or single instances to switch on or off.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Config {
    pub(crate) constants: BTreeMap<String, i64>,
    pub(crate) enabled: BTreeSet<String>,
    pub(crate) disabled: BTreeSet<String>,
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
