//! A spec plus a configuration to a program: states, offers, enabled events and steps.
//!
//! This is the only place that knows the semantics. `offers`, `moves` and `step` state them plainly, one instance and
//! one event at a time. The `Stepper` gives the same answers quickly, by remembering what those said.

mod attention;
mod cells;
mod collections;
mod compile;
mod config;
mod coverage;
mod dependencies;
mod ending;
mod evaluate;
mod events;
mod expansion;
mod group_name;
mod layout;
mod margins;
mod matching;
mod memo;
mod moves;
mod names;
mod offers;
mod picture;
mod program;
mod reactions;
mod standing;
mod step;
mod stepper;
mod storage;
#[cfg(test)]
mod tests;
mod view;
mod waivers;
mod wiring;

pub(crate) use attention::ones;
pub(crate) use cells::{Cell, Content};
pub(crate) use config::Acceptance;
pub use config::Config;
pub(crate) use coverage::Coverage;
pub(crate) use dependencies::Attribute;
pub use ending::Kind;
pub(crate) use ending::{Culprit, Ending, Fault};
pub(crate) use evaluate::{Evaluator, Reads};
pub(crate) use events::EventId;
pub(crate) use expansion::Expansion;
pub(crate) use group_name::GroupName;
pub(crate) use layout::{Interval, Mask, State, by_width};
pub(crate) use margins::Margin;
pub(crate) use matching::Reading;
pub(crate) use memo::hash_words;
pub(crate) use moves::{Movement, Oracle};
pub(crate) use names::EventTest;
pub(crate) use offers::{Offer, Stance};
pub(crate) use picture::{Mark, Picture};
pub(crate) use program::{InstanceId, Place, Program, Status};
pub(crate) use standing::Standing;
pub(crate) use step::{Outcome, Situation, Step};
pub(crate) use stepper::Stepper;
