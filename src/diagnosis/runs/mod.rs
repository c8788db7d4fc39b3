//! What happens in one run, and why.

pub mod breakdown;
pub mod changes;
pub mod replay;
pub mod why;
