//! The analyses of a defect, put together within one budget.

pub mod explanation;
pub mod group_summaries;
pub mod phases;
pub mod summary;
