//! Text to a checked spec with source spans, or to diagnostics.
//!
//! `file` reads the RON structure, `parser` the small languages inside its strings, and `check` resolves names and
//! types into the `model`. Nothing here depends on the values of constants: the engine fills those in.

mod check;
pub(crate) mod editing;
mod file;
mod lexer;
mod literal;
mod loose;
mod model;
mod parser;
mod parts;
mod source;
mod syntax;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use check::Query;
pub(crate) use file::MOST_BYTES;
pub(crate) use loose::Loose;
pub use model::Spec;
pub(crate) use model::*;
pub(crate) use parts::{Purpose, Usage};
pub use source::Diagnostics;
pub(crate) use source::{Diagnostic, Source, Span, did_you_mean, plain_text, styled_like};
pub(crate) use syntax::{BinaryOp, Quantifier, UnaryOp};

impl Spec {
    /// Reads and checks a spec. `name` stands for the text in messages, and is usually its path.
    pub fn parse(name: &str, text: &str) -> Result<Spec, Diagnostics> {
        Self::parse_with(name, text, &[])
    }

    /// The same, with more scenarios. Their text follows the file's, so that its own places stay as they are.
    pub(crate) fn parse_with(name: &str, text: &str, scenarios: &[String]) -> Result<Spec, Diagnostics> {
        let added: String = scenarios.iter().map(|scenario| format!("\n{scenario}")).collect();
        let source = Arc::new(Source::new(name, &format!("{}{added}", plain_text(text))));
        let fail = |items| Diagnostics::new(source.clone(), items);
        let mut start = source.text.len() - added.len();
        let mut file = file::read(&source.text[..start]).map_err(|problem| fail(vec![problem]))?;
        for scenario in scenarios {
            let span = Span { start: start + 1, end: start + 1 + scenario.len() };
            file.scenarios.push(file::read_scenario(&source.text, span).map_err(|problem| fail(vec![problem]))?);
            start = span.end;
        }
        Ok(Spec { added: scenarios.to_vec(), ..check::spec(&source, &file).map_err(fail)? })
    }

    /// The source without the temporary scenarios.
    pub(crate) fn file_text(&self) -> &str {
        &self.source.text[..self.source.text.len() - self.added.iter().map(|text| 1 + text.len()).sum::<usize>()]
    }
}
