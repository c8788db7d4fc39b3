//! What the tests share: short ways to build programs, and a naive explorer to compare with.

pub mod naive;
mod random_game;

use std::sync::Arc;

use language::Spec;
use language::testing::random_spec;

use crate::engine::{Config, Program, Thresholds};
use crate::explore::{Exploration, Limits};

pub fn program(text: &str) -> Arc<Program> {
    configured(text, &Config::new())
}

pub fn configured(text: &str, config: &Config) -> Arc<Program> {
    let spec = Spec::parse("test.ron", text).unwrap_or_else(|problems| panic!("{problems}\n{text}"));
    let mut program = Program::compile(Arc::new(spec), config).unwrap_or_else(|problems| panic!("{problems}\n{text}"));
    // So low that small specs take the ways that are made for large ones.
    program.thresholds = Thresholds {
        largest_reader_index_table: 64,
        widest_whole_range: 8,
        first_sweep_at: 1 << 8,
        ..program.thresholds
    };
    Arc::new(program)
}

pub fn explore(program: &Arc<Program>) -> Arc<Exploration> {
    explore_within(program, &Limits::default())
}

pub fn explore_within(program: &Arc<Program>, limits: &Limits) -> Arc<Exploration> {
    Arc::new(Exploration::of(program.clone(), limits))
}

/// The random specs of the first `seeds` seeds that have at most `states` states, each with its text.
pub fn small_explorations(seeds: u64, states: usize) -> impl Iterator<Item = (String, Arc<Exploration>)> {
    let limits = Limits { states, ..Limits::default() };
    let explored = (0..seeds).map(random_spec).map(move |text| (explore_within(&program(&text), &limits), text));
    explored.filter(|(exploration, _)| exploration.graph.cut.is_none()).map(|(exploration, text)| (text, exploration))
}

/// Specs of both random kinds, with at most 60 states.
pub fn games(seeds: u64) -> impl Iterator<Item = (String, Arc<Exploration>)> {
    let mazes = (0..seeds).map(random_game::random_game).map(|text| (explore(&program(&text)), text));
    let mazes = mazes.filter(|(it, _)| it.graph.state_count() <= 60).map(|(exploration, text)| (text, exploration));
    mazes.chain(small_explorations(seeds, 60))
}
