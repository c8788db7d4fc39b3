//! Answers to "why?": about one step, one event, or a whole group of violations, up to checked repairs.

mod causes;
mod changes;
mod coverage;
mod deadness;
mod defect;
mod diagnosis;
mod explanation;
mod finding;
pub(crate) mod injection;
mod isolate;
mod mutation;
mod patterns;
mod phases;
mod repair;
mod replay;
mod sample;
mod slice;
mod suspects;
#[cfg(test)]
mod tests;
mod trial;
mod turning;
mod vacuity;
mod warnings;
mod why;

pub(crate) use changes::{Change, Verb, changes};
pub(crate) use coverage::coverage;
pub(crate) use defect::Defect;
pub(crate) use explanation::Explanation;
pub(crate) use finding::{Finding, Passage};

pub(crate) use phases::Phases;
pub(crate) use repair::{Allowance, Repair, Repairs};
pub(crate) use replay::Replayer;
pub(crate) use slice::Slice;
pub(crate) use suspects::{Suspect, Suspects};
pub(crate) use vacuity::{Probe, probe_requirements};
pub(crate) use warnings::warnings;
pub(crate) use why::{FalseGuard, Sender, Why};
