//! Answers to "why?": about one step, one event, or a whole group of violations, up to checked repairs.
//!
//! `causes`, `suspects`, `repairs`, `properties` and `coverage` each answer one question, and `report` puts the answers
//! together. `runs` tells what happened in a single run. The other modules are what they share.

mod causes;
mod coverage;
mod defect;
mod finding;
pub mod injection;
mod lexicon;
mod new_scenario;
mod play_in;
mod properties;
mod repairs;
mod report;
mod runs;
mod same_runs;
mod sample;
mod subject;
mod suspects;
#[cfg(test)]
mod tests;
mod trial;

pub use causes::recording::Recording;
pub use causes::slice::Slice;
pub use coverage::coverage;
pub use coverage::vacuity::{Probe, probe_requirements};
pub use coverage::warnings::{warnings, warnings_without_search};
pub use defect::Defect;
pub use finding::{Finding, Passage};
pub use new_scenario::NewScenario;
pub use play_in::{Meaning, PlayIn};
pub use properties::enforcing::scenario_for;
pub use properties::{Form, MinedProperties, MinedProperty, Properties, Property};
pub use repairs::{Feedback, Repair, RepairBudget, RepairKind, Repairs};
pub use report::explanation::Explanation;
pub use report::group_summaries::group_summaries;
pub use report::phases::Phases;
pub use runs::breakdown::Breakdown;
pub use runs::changes::{Change, Verb, changes};
pub use runs::replay::{Replay, Replayer};
pub use runs::why::{FalseGuard, Sender, Why};
pub use subject::Subject;
pub use suspects::isolate::Isolation;
pub use suspects::{Suspect, Suspects};
