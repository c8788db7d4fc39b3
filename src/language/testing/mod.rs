//! What the tests of all crates share: the project's specs, random ones, and damage to them.

mod random_spec;

use std::path::{Path, PathBuf};

pub use random_spec::random_spec;

/// Of a file or folder, given from the top of the repository.
pub fn project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn example(name: &str) -> String {
    std::fs::read_to_string(project_path(&format!("specs/{name}.ron"))).unwrap()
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
