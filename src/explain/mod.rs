//! Answers to "why?": about one step, one event, or a whole group of violations, up to checked repairs.

mod blame;
mod breakdown;
mod causes;
mod changes;
mod coverage;
mod defect;
mod diagnosis;
mod enforcing;
mod explanation;
mod finding;
mod group_summaries;
pub(crate) mod injection;
mod isolate;
mod lexicon;
mod mutation;
mod new_scenario;
mod patterns;
mod phases;
mod recording;
mod repair;
mod replay;
mod sample;
mod slice;
mod subject;
mod summary;
mod suspects;
#[cfg(test)]
mod tests;
mod trial;
mod turning;
mod vacuity;
mod warnings;
mod why;

pub(crate) use breakdown::Breakdown;
pub(crate) use changes::{Change, Verb, changes};
pub(crate) use coverage::coverage;
pub(crate) use defect::Defect;
pub(crate) use enforcing::scenario_for;
pub(crate) use explanation::Explanation;
pub(crate) use finding::{Finding, Passage};

pub(crate) use group_summaries::group_summaries;
pub(crate) use new_scenario::NewScenario;
pub(crate) use phases::Phases;
pub(crate) use recording::Recording;
pub(crate) use repair::{Allowance, Repair, RepairKind, Repairs};
pub(crate) use replay::{Replay, Replayer};
pub(crate) use slice::Slice;
pub(crate) use subject::Subject;
pub(crate) use suspects::{Suspect, Suspects};
pub(crate) use vacuity::{Probe, probe_requirements};
pub(crate) use warnings::warnings;
pub(crate) use why::{FalseGuard, Sender, Why};
