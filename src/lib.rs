//! A debugger for scenario specifications.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
// Parts of the core are there for the window alone.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

#[cfg(feature = "gui")]
mod app;
mod cli;
mod engine;
mod explore;
mod formats;
mod spec;
#[cfg(test)]
mod testing;
mod text;

#[doc(hidden)]
pub use cli::main;
