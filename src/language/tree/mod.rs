//! The syntax tree of one file. Any text has one, and its leaves spell out that text, comments included.
//!
//! `tokens` and `build` read RON. `fit` holds the result to the `shape` of a spec, which also says how each string is
//! to be read: `Node::phrase` gives its subtree.

mod build;
mod fit;
mod node;
pub(crate) mod shape;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;

use std::fmt;
use std::sync::Arc;

pub(crate) use build::{MOST_NESTED_STATEMENTS, too_deep};
pub use node::Node;

use crate::diagnostics::Diagnostic;
use crate::source::{SourceFile, Span};
use shape::Shape;

/// A file of nothing but mistakes would otherwise take a hundred times its size.
const MOST_PROBLEMS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    // Leaves.
    Space,
    Comment,
    UnclosedComment,
    String,
    UnclosedString,
    Number,
    Word,
    Open(Bracket),
    Close(Bracket),
    Comma,
    Colon,
    /// A character that starts no token.
    Stray,
    // Branches.
    File,
    Attribute,
    /// `Keyword(..)`, or `(..)` alone.
    Record,
    List,
    Map,
    /// `key: value`, in a record or a map.
    Entry,
    /// Tokens that have no place where they stand.
    Error,
}

impl Kind {
    pub fn is_trivia(self) -> bool {
        matches!(self, Self::Space | Self::Comment | Self::UnclosedComment)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

impl Bracket {
    fn closer(self) -> char {
        [')', ']', '}'][self as usize]
    }
}

pub struct Tree {
    file: Arc<SourceFile>,
    /// In written order, each before those inside it.
    elements: Vec<Element>,
    /// For each element that is a value and fits its place.
    shapes: Vec<Option<&'static Shape>>,
    mistakes: Mistakes,
}

#[derive(Clone, Copy)]
struct Element {
    kind: Kind,
    /// Whether the punctuation between its own children is wrong.
    is_flawed: bool,
    start: u32,
    end: u32,
    parent: u32,
    /// The first element that is not inside it.
    after: u32,
}

impl Element {
    fn new(kind: Kind, start: u32, parent: u32) -> Self {
        Self { kind, is_flawed: false, start, end: start, parent, after: 0 }
    }
}

#[derive(Default)]
struct Mistakes {
    problems: Vec<Diagnostic>,
    /// The offsets at which something that the author wrote may have been passed over or misread.
    damage: Vec<usize>,
    /// No more mistakes are taken, and nothing in the tree is to be trusted.
    is_unreadable: bool,
}

impl Mistakes {
    fn add(&mut self, problem: Diagnostic) {
        if self.is_unreadable {
            return;
        }
        self.is_unreadable = self.problems.len() == MOST_PROBLEMS;
        self.problems.push(match self.is_unreadable {
            true => Diagnostic {
                message: "there are more mistakes, which are not listed".to_owned(),
                help: None,
                ..problem
            },
            false => problem,
        });
    }

    fn only(self) -> Self {
        Self { is_unreadable: true, ..self }
    }
}

impl Tree {
    /// Reads a file that should hold one value of this shape. Its length must fit in 32 bits.
    pub(crate) fn parse(file: &Arc<SourceFile>, shape: &'static Shape) -> Self {
        // A scenario that is copied out of a list brings its comma along.
        let (elements, mut mistakes) = build::build(file, std::ptr::eq(shape, &shape::SCENARIO));
        let mut tree = Self { file: file.clone(), elements, shapes: Vec::new(), mistakes: Mistakes::default() };
        tree.shapes = fit::fit(&tree, shape, &mut mistakes);
        mistakes.damage.sort_unstable();
        Self { mistakes, ..tree }
    }

    pub fn whole(&self) -> Node<'_> {
        Node { tree: self, id: 0 }
    }

    /// The file's one value.
    pub fn root(&self) -> Option<Node<'_>> {
        self.whole().parts().next()
    }

    /// The token that has the byte at `offset`, or the last one.
    pub fn token_at(&self, offset: usize) -> Node<'_> {
        let after = self.elements.partition_point(|element| element.start as usize <= offset);
        Node { tree: self, id: after as u32 - 1 }
    }

    /// What is wrong with its punctuation, keywords and fields.
    pub fn problems(&self) -> &[Diagnostic] {
        &self.mistakes.problems
    }

    /// Whether all that is written in `span` was understood, apart from what is inside the brackets of `except`.
    pub(crate) fn is_intact(&self, span: Span, except: Option<Node<'_>>) -> bool {
        let before = |offset: usize| self.mistakes.damage.partition_point(|&at| at < offset);
        let excepted = except.map_or(0, |list| before(list.span().end) - before(list.span().start + 1));
        !self.mistakes.is_unreadable && before(span.end) - before(span.start) == excepted
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the tree of {}", self.file.name)
    }
}

/// In lower case, as our own messages are.
pub(crate) fn ron_message(error: &ron::Error) -> String {
    let message = error.to_string();
    let mut letters = message.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
