//! Answers to "why?": what a step changed, and why an event is or is not enabled.

mod changes;
mod why;

pub(crate) use changes::{Change, Verb, changes};
pub(crate) use why::{FalseGuard, Sender, Why};
