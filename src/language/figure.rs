//! The parts of a spec's `view`. They have no effect on its meaning.

use crate::model::{Declared, Expr, Pattern};

/// The names that `colour` may use, unless the spec declares them. Each stands for its position.
pub const COLOURS: [&str; 6] = ["grey", "green", "amber", "red", "blue", "pink"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outline {
    Box,
    Circle,
    Line,
    Label,
}

#[derive(Clone, Debug)]
pub struct Figure {
    pub outline: Outline,
    /// The first locals of its expressions. In `colour`, the colours follow.
    pub roles: Vec<Declared>,
    pub when: Option<Expr>,
    /// If there are any, it is drawn only while an event that fits one is requested.
    pub requested: Vec<Pattern>,
    /// The object that it stands for.
    pub of: Option<Expr>,
    /// `x`, `y`, `width`, `height`, `turn` and `turns`.
    pub measures: [Option<Expr>; 6],
    pub colour: Option<Expr>,
    pub label: String,
    pub text: Option<Expr>,
}
