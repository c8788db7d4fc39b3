//! What the tests share: short ways to build programs, random specs, and a naive explorer to compare with.

pub mod naive;
mod random_spec;

use std::sync::Arc;

pub use random_spec::random_spec;

use crate::engine::{Config, Program};
use crate::explore::{Exploration, Limits};
use crate::logs::{Entry, Log, LogBuilder, Record};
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
    Arc::new(Exploration::of(program.clone(), limits))
}

/// The random specs of the first `seeds` seeds that have at most `states` states, each with its text.
pub fn small_explorations(seeds: u64, states: usize) -> impl Iterator<Item = (String, Arc<Exploration>)> {
    let limits = Limits { states, ..Limits::default() };
    let explored = (0..seeds).map(random_spec).map(move |text| (explore_within(&program(&text), &limits), text));
    explored.filter(|(exploration, _)| exploration.graph.cut.is_none()).map(|(exploration, text)| (text, exploration))
}

/// Each trace is its labels with `;` between them.
pub fn log_of(traces: &[impl AsRef<str>]) -> Arc<Log> {
    let mut builder = LogBuilder::default();
    for trace in traces {
        let labels = trace.as_ref().split(';').map(str::trim).filter(|label| !label.is_empty());
        let entries = labels
            .map(|label| if label == "<deadlock>" { Entry::Deadlock } else { Entry::Event { label, time: None } });
        entries.chain([Entry::End]).for_each(|entry| builder.add(Record { trace: None, entry }).unwrap());
    }
    Arc::new(builder.finish())
}

/// The text with a few seeded edits of the kinds that trouble parsers.
pub fn damaged(text: &str, random: &mut fastrand::Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..=letters.len());
        let span = at..letters.len().min(at + random.usize(..6));
        let new: Vec<char> = match random.u8(..3) {
            0 => Vec::new(),
            1 => random
                .choice("\"'(){}[]<>!?*.,;:|^$-= \n\r\u{1}\u{2}\u{feff}é∞0".chars().collect::<Vec<_>>())
                .into_iter()
                .collect(),
            _ => letters.iter().skip(random.usize(..=letters.len())).take(8).copied().collect(),
        };
        letters.splice(span, new);
    }
    letters.into_iter().collect()
}

/// How many damaged inputs a test tries. `PLAYOUT_FUZZ=1000` tries a thousand times as many.
pub fn fuzz_rounds(usual: usize) -> usize {
    usual * std::env::var("PLAYOUT_FUZZ").ok().and_then(|factor| factor.parse().ok()).unwrap_or(1)
}
