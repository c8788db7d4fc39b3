//! A place in a tree, and the ways to read on from it. Each gives nothing where the text is not as it expects.

use super::shape::Shape;
use super::{Element, Kind, Tree};
use crate::diagnostics::Diagnostic;
use crate::literal::{self, Text};
use crate::source::Span;

#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub(super) tree: &'t Tree,
    pub(super) id: u32,
}

impl<'t> Node<'t> {
    pub fn kind(self) -> Kind {
        self.element().kind
    }

    pub fn span(self) -> Span {
        let Element { start, end, .. } = *self.element();
        Span { file: self.tree.file.id, start: start as usize, end: end as usize }
    }

    /// Its first token, such as a statement's keyword.
    pub fn head(self) -> Span {
        self.children().next().map_or(self.span(), Node::head)
    }

    pub fn written(self) -> &'t str {
        &self.tree.file.text[self.span().range()]
    }

    pub fn tree(self) -> &'t Tree {
        self.tree
    }

    /// Absent for punctuation, and for a value that does not fit its place.
    pub fn shape(self) -> Option<&'static Shape> {
        self.tree.shapes[self.id as usize]
    }

    pub fn parent(self) -> Option<Self> {
        (self.id != 0).then(|| self.at(self.element().parent))
    }

    /// With punctuation, space and comments.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let first = (self.id + 1 < self.element().after).then(|| self.at(self.id + 1));
        std::iter::successors(first, |child| child.next_sibling())
    }

    /// Itself and everything inside it, in written order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.id..self.element().after).map(move |id| self.at(id))
    }

    pub fn next_sibling(self) -> Option<Self> {
        let next = self.element().after;
        (next < self.parent()?.element().after).then(|| self.at(next))
    }

    pub fn previous_sibling(self) -> Option<Self> {
        let parent = self.parent()?.id;
        let mut node = (self.id - 1 != parent).then(|| self.at(self.id - 1))?;
        while node.element().parent != parent {
            node = node.parent()?;
        }
        Some(node)
    }

    /// The values and entries directly inside it, without a record's keyword.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        use Kind::*;
        let children = self.children().skip(usize::from(self.kind() == Record));
        children.filter(|it| matches!(it.kind(), String | UnclosedString | Number | Word | Record | List | Map | Entry))
    }

    /// Of a record, or a word that stands alone.
    pub fn keyword(self) -> Option<&'t str> {
        let word = if self.kind() == Kind::Record { self.children().next()? } else { self };
        (word.kind() == Kind::Word).then(|| word.written().strip_prefix("r#").unwrap_or(word.written()))
    }

    /// The entries of a map, or the fields of a record, as they are written.
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        self.parts().filter_map(Node::key_and_value)
    }

    /// A field's value, taken out of its `Some(..)`. One that is `None` counts as left out.
    pub fn field(self, name: &str) -> Option<Self> {
        self.written_field(name)?.unwrapped().filter(|value| value.shape().is_some())
    }

    pub fn written_field(self, name: &str) -> Option<Self> {
        let is_it = |entry: &Self| entry.kind() == Kind::Entry && entry.at(entry.id + 1).keyword() == Some(name);
        Some(self.children().find(is_it)?.key_and_value()?.1)
    }

    pub fn flag(self, name: &str) -> Option<bool> {
        self.field(name)?.written().parse().ok()
    }

    /// A record's values that have no names, such as the pattern in `Request(..)`.
    pub fn operand(self, at: usize) -> Option<Self> {
        self.parts().nth(at).filter(|part| part.shape().is_some())
    }

    /// The items of a list that fit it. Any other value is a list of one.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let is_list = self.kind() == Kind::List;
        let listed = self.parts().take_while(move |_| is_list);
        listed.chain((!is_list).then_some(self)).filter(|item| item.shape().is_some())
    }

    /// What a string says, or a bare number or boolean where that will do.
    pub(crate) fn text(self) -> Result<Text, Diagnostic> {
        match self.shape() {
            Some(Shape::Expression) => literal::expression(self.written(), self.span()),
            _ => literal::string(self.written(), self.span()),
        }
    }

    pub(crate) fn key_and_value(self) -> Option<(Self, Self)> {
        let mut parts = (self.kind() == Kind::Entry).then(|| self.parts())?;
        parts.next().zip(parts.next())
    }

    pub(crate) fn is_some(self) -> bool {
        self.kind() == Kind::Record && &self.tree.file.text[self.head().range()] == "Some"
    }

    pub(crate) fn unwrapped(self) -> Option<Self> {
        if self.is_some() && self.parts().count() == 1 {
            return self.parts().next().filter(|it| it.kind() != Kind::Entry).or(Some(self));
        }
        (self.written() != "None").then_some(self)
    }

    pub(super) fn is_closed(self) -> bool {
        self.children().last().is_some_and(|last| matches!(last.kind(), Kind::Close(_)))
    }

    pub(super) fn is_flawed(self) -> bool {
        self.element().is_flawed
    }

    /// Whether the punctuation around it is wrong, so that it may not be what it seems.
    pub(crate) fn is_among_flaws(self) -> bool {
        self.parent().is_some_and(Node::is_flawed)
    }

    fn element(self) -> &'t Element {
        &self.tree.elements[self.id as usize]
    }

    fn at(self, id: u32) -> Self {
        Self { tree: self.tree, id }
    }
}
