//! What the tests share: short ways to build programs, random specs, and a naive explorer to compare with.

pub mod naive;
mod random_spec;

use std::sync::Arc;

pub use random_spec::random_spec;

use crate::engine::{Config, Program};
use crate::explore::{Exploration, Limits, Progress};
use crate::spec::Spec;

pub fn program(text: &str) -> Arc<Program> {
    configured(text, &Config::new())
}

pub fn configured(text: &str, config: &Config) -> Arc<Program> {
    let spec = Spec::parse("test.ron", text).unwrap_or_else(|problems| panic!("{problems}\n{text}"));
    Arc::new(Program::compile(Arc::new(spec), config).unwrap_or_else(|problems| panic!("{problems}\n{text}")))
}

pub fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/specs/{name}.ron", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn explore(program: &Arc<Program>) -> Arc<Exploration> {
    explore_within(program, &Limits::default())
}

pub fn explore_within(program: &Arc<Program>, limits: &Limits) -> Arc<Exploration> {
    Arc::new(Exploration::of(program.clone(), limits, &Progress::default()))
}

/// The random specs of the first `seeds` seeds that have at most `states` states, each with its text.
pub fn small_explorations(seeds: u64, states: usize) -> impl Iterator<Item = (String, Arc<Exploration>)> {
    let limits = Limits { states, ..Limits::default() };
    let explored = (0..seeds).map(random_spec).map(move |text| (explore_within(&program(&text), &limits), text));
    explored.filter(|(exploration, _)| exploration.graph.cut.is_none()).map(|(exploration, text)| (text, exploration))
}
