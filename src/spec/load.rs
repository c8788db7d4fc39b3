//! From files to their trees, and on to a checked spec.

use std::sync::Arc;

use super::check;
use super::diagnostics::{Diagnostic, Diagnostics};
use super::model::Spec;
use super::source::{Source, Span};
use super::tree::{Node, Tree, shape};

const FORMAT: u64 = 1;
pub(crate) const MOST_BYTES: usize = 8 << 20;

/// Gives the text of the file with this name: from the disk, from an editor, or from memory.
pub(crate) type Files<'a> = &'a dyn Fn(&str) -> Result<String, Diagnostics>;

impl Spec {
    /// Reads and checks a spec. `name` stands for the text in messages, and is usually its path.
    pub fn parse(name: &str, text: &str) -> Result<Spec, Diagnostics> {
        Self::parse_with(name, text, &[])
    }

    /// The same, with temporary scenarios.
    pub(crate) fn parse_with(name: &str, text: &str, scenarios: &[String]) -> Result<Spec, Diagnostics> {
        Self::load(name, &|_| Ok(text.to_owned()), scenarios)
    }

    /// Reads the spec whose main file is `name`. Each temporary scenario becomes a file of its own.
    pub(crate) fn load(name: &str, files: Files<'_>, scenarios: &[String]) -> Result<Spec, Diagnostics> {
        let mut source = Source::of_saved(name, &files(name)?);
        for (number, scenario) in (1..).zip(scenarios) {
            source.add_temporary(&format!("temporary scenario {number}"), scenario);
        }
        if source.files().iter().any(|file| file.text.len() > MOST_BYTES) {
            return Err(Diagnostics::plain(format!("a spec may be at most {} MiB long", MOST_BYTES >> 20)));
        }
        let mut trees = vec![Tree::parse(&source.files()[0], &shape::SPEC)];
        trees.extend(source.files()[1..].iter().map(|file| Tree::parse(file, &shape::SCENARIO)));
        let source = Arc::new(source);
        let fail = |problems| Diagnostics::new(source.clone(), problems);
        // A newer format may well have fields that we do not know, and then its number is the real news.
        check_format(&trees[0]).map_err(|problem| fail(vec![problem]))?;
        Ok(Spec { added: scenarios.to_vec(), ..check::spec(&source, trees.into()).map_err(fail)? })
    }

    /// The text of the main file.
    pub(crate) fn file_text(&self) -> &str {
        &self.source.text
    }

    /// The token that `span` starts in. For an expression or a pattern, that is its string.
    pub(crate) fn token_at(&self, span: Span) -> Node<'_> {
        self.trees[span.file.index()].token_at(span.start)
    }

    /// The whole of the scenario or statement that has this keyword.
    pub(crate) fn record_at(&self, keyword: Span) -> Node<'_> {
        let word = self.token_at(keyword);
        word.parent().filter(|parent| parent.span().start == keyword.start && parent.shape().is_some()).unwrap_or(word)
    }
}

fn check_format(tree: &Tree) -> Result<(), Diagnostic> {
    let Some(format) = tree.root().and_then(|root| root.written_field("format")?.unwrapped()) else { return Ok(()) };
    let message = match ron::from_str::<u64>(format.written()) {
        Ok(FORMAT) => return Ok(()),
        Ok(newer) if newer > FORMAT => format!(
            "this spec has format {newer}, which is newer than format {FORMAT}, the latest that this playout reads"
        ),
        _ => format!("`format` must be {FORMAT}"),
    };
    Err(Diagnostic::at(format.span(), message))
}
