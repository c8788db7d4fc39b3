//! Files to a checked spec with source spans, or to diagnostics.
//!
//! `tree` reads the RON structure, `parser` the small languages inside its strings, and `check` resolves names and
//! types into the `model`. Nothing here depends on the values of constants: the engine fills those in.

mod assist;
mod check;
mod diagnostics;
mod edit;
mod figure;
mod layout;
mod lexer;
mod literal;
mod load;
mod loose;
mod model;
mod parser;
mod parts;
mod source;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod types;

pub(crate) use assist::{Heading, Survey};
pub(crate) use check::{Candidate, Query};
pub(crate) use diagnostics::{Diagnostic, did_you_mean};
pub use diagnostics::{Diagnostics, Place, Problem};
pub(crate) use edit::{Edit, Fragment};
pub(crate) use figure::{COLOURS, Outline};
pub(crate) use layout::formatted;
pub(crate) use lexer::written_name;
pub(crate) use load::{Disk, MOST_BYTES, includes_of};
pub(crate) use loose::Loose;
pub use model::Spec;
pub(crate) use model::*;
pub(crate) use parts::{Purpose, Usage};
pub(crate) use source::{FileId, Origin, Source, SourceFile, Span, plain_text, styled_like};
pub(crate) use syntax::{BinaryOp, Quantifier, UnaryOp};
pub(crate) use tree::{Kind as NodeKind, Node};
pub(crate) use types::{Container, Type};
