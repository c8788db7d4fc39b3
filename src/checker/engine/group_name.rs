//! The name of a group of violations.

use std::fmt;

use super::ending::Kind;
use super::events::EventId;
use super::program::Program;

/// It stays the same across configurations and edits, which a program's numbers do not. It displays as the title.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupName {
    pub kind: Kind,
    /// A divergence and an error in an effect have none.
    pub scenario: Option<String>,
    /// The event that ends the run, if one does.
    pub event: Option<String>,
}

impl fmt::Display for GroupName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.kind)?;
        self.scenario.iter().try_for_each(|scenario| write!(out, " of {scenario}"))?;
        self.event.iter().try_for_each(|event| write!(out, " at {event}"))
    }
}

impl Program {
    pub fn group_name(&self, kind: Kind, scenario: Option<usize>, event: Option<EventId>) -> GroupName {
        GroupName {
            kind,
            scenario: scenario.map(|scenario| self.spec.scenarios[scenario].name.clone()),
            event: event.map(|event| self.event_name(event)),
        }
    }
}
