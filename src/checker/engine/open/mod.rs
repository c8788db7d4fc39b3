//! Follows a run that has any number of objects of the open classes.
//!
//! Such objects are alike, and a move looks at only a few of them. So each move is worked out in a small program with
//! stand-ins for those few, and remembered (`stand_ins`, `questions`). A `Population` stores only the instances that
//! differ from one whose objects have not been seen yet (`table`).

mod alike;
mod enabled;
mod objects;
mod packing;
mod population;
mod questions;
mod reach;
mod stand_ins;
mod table;
mod targets;

pub use objects::SeenIds;
pub use population::{Obligation, Population};
pub use stand_ins::{OpenEvent, StandIns};
