//! A spec plus a configuration to a program: states, offers, enabled events and steps.
//!
//! This is the only place that knows the semantics. `offers`, `moves` and `step` state them plainly, one instance and
//! one event at a time. The `Stepper` gives the same answers quickly, by remembering what those said.

mod cells;
mod collections;
mod compile;
mod config;
mod copies;
mod coverage;
mod dependencies;
mod effects;
mod enabledness;
mod ending;
mod evaluate;
mod events;
mod expansion;
mod group_name;
mod host;
mod layout;
mod margins;
mod matching;
mod memo;
mod moves;
mod names;
mod offers;
mod open;
mod outline;
mod picture;
mod program;
mod reactions;
mod reader_index;
mod rest;
mod shapes;
#[cfg(test)]
mod spec_tests;
mod step;
mod stepper;
mod storage;
mod strictness;
#[cfg(test)]
mod tests;
mod thresholds;
mod values;
mod view;
mod waivers;
mod wiring;
mod witness;

pub use cells::{Cell, Content};
pub use config::Acceptance;
pub use config::Config;
pub use copies::CopyMove;
pub use coverage::Coverage;
pub use dependencies::Attribute;
pub use enabledness::Enabledness;
pub use ending::Kind;
pub use ending::{Cause, Culprit, Ending, Fault};
pub use evaluate::{Evaluator, Reads};
pub use events::EventId;
pub use expansion::Expansion;
pub use group_name::GroupName;
pub use host::{Host, HostError, Hosting, JointStep, Selection};
pub(crate) use layout::by_width;
pub use layout::{Field, Interval, Mask, State};
pub use margins::Margin;
pub use matching::Reading;
pub use memo::hash_words;
pub use moves::{Movement, Oracle};
pub use names::EventTest;
pub use offers::{Offer, SyncKind};
pub use open::{Obligation, OpenEvent, Population, SeenIds, StandIns};
pub use picture::{Mark, Picture};
pub use program::{Instance, InstanceId, Place, Program, Status};
pub use reader_index::ones;
pub use shapes::{Form, Shape};
pub use step::{Outcome, Situation, Step};
pub use stepper::Stepper;
pub use thresholds::Thresholds;
pub use witness::{Failure, Since, Sources, Stay, Who, Witness};
