//! Edits of the items between brackets: statements, patterns, scenarios and fields.

use super::{Edit, Fragment};
use crate::model::Spec;
use crate::source::Span;
use crate::tree::{Kind, Node};

impl<'t> Node<'t> {
    /// Takes an item out of its list, or a value out together with its field. Comments beside it stay.
    pub fn remove(self) -> Edit {
        let item = self.item();
        let (mut span, mut kept) = (item.span(), String::new());
        let text = item.tree().whole().written();
        match (item.comma(Node::next_sibling), item.comma(Node::previous_sibling)) {
            (Some(comma), _) => {
                kept.push_str(&text[span.end..comma.span().start]);
                span.end = comma.span().end;
            }
            (None, Some(comma)) => {
                kept.push_str(&text[comma.span().end..span.start]);
                span.start = comma.span().start;
            }
            (None, None) => {}
        }
        if !kept.trim().is_empty() {
            return Edit::new(span, kept);
        }
        let (before, after) =
            (text[..span.start].trim_end_matches(BLANKS), text[span.end..].trim_start_matches(BLANKS));
        if after.starts_with('\n') {
            span.start = before.len();
            span.end = text.len() - after.len() + usize::from(before.ends_with('\n'));
        } else if text[..span.end].ends_with(',') {
            span.end = text.len() - after.len();
        }
        Edit::new(span, "")
    }

    pub fn insert_before(self, new: &Fragment) -> Edit {
        let item = self.item();
        // A comment on the lines above an item is about that item, so the new one goes above both.
        let mut first = item;
        while let Some(comment) = first.indent().and_then(|_| first.previous_sibling()?.previous_sibling())
            && comment.kind() == Kind::Comment
            && comment.indent().is_some()
        {
            first = comment;
        }
        Edit::before(first.span(), format!("{new}{}", item.separator()))
    }

    pub fn insert_after(self, new: &Fragment) -> Edit {
        let item = self.item();
        // So is a comment at the end of its line.
        if let Some((indent, comma)) = item.indent().zip(item.comma(Node::next_sibling))
            && let Some(comment) = comma.comment_at_line_end()
        {
            return Edit::after(comment.span(), format!("\n{indent}{new},"));
        }
        if let Some((indent, comment)) = item.indent().zip(item.comment_at_line_end()) {
            let between = Span { start: item.span().end, ..comment.span() };
            let kept = &item.tree().whole().written()[between.range()];
            return Edit::new(between, format!(",{kept}\n{indent}{new}"));
        }
        Edit::after(item.span(), format!("{}{new}", item.separator()))
    }

    /// Adds a string beside this one, which may have stood alone in place of a list.
    pub fn add_beside(self, new: &Fragment) -> Edit {
        match self.parent().map(Node::kind) {
            Some(Kind::List) => self.insert_after(new),
            _ => self.replace(&Fragment::List(vec![Fragment::copy(self), new.clone()])),
        }
    }

    /// Adds a last item to a list or record.
    pub fn push(self, new: &Fragment) -> Edit {
        if let Some(last) = self.parts().last() {
            return last.insert_after(new);
        }
        let inside = self.children().skip_while(|child| !matches!(child.kind(), Kind::Open(_)));
        let inside: Vec<Node<'_>> = inside.collect();
        match inside[..] {
            [_, space, _] if space.kind() == Kind::Space => space.replace(new),
            [opener, ..] => Edit::after(opener.span(), new.to_string()),
            [] => self.replace(new),
        }
    }

    /// The item that follows it in its list.
    pub fn next_item(self) -> Option<Self> {
        let mut later = std::iter::successors(self.next_sibling(), |node| node.next_sibling());
        later.find(|node| node.shape().is_some())
    }

    /// What stands between two commas: itself, or the field that it is the value of.
    fn item(self) -> Self {
        match self.parent() {
            Some(parent) if parent.kind() == Kind::Entry || parent.is_some() => parent.item(),
            _ => self,
        }
    }

    fn comma(self, step: fn(Self) -> Option<Self>) -> Option<Self> {
        let neighbour = std::iter::successors(step(self), |&node| step(node)).find(|node| !node.kind().is_trivia());
        neighbour.filter(|node| node.kind() == Kind::Comma)
    }

    fn comment_at_line_end(self) -> Option<Self> {
        let next = self.next_sibling()?;
        let next =
            if next.kind() == Kind::Space && !next.written().contains('\n') { next.next_sibling()? } else { next };
        next.written().starts_with("//").then_some(next)
    }

    /// If it is the first thing on its line.
    fn indent(self) -> Option<&'t str> {
        let space = self.previous_sibling().filter(|node| node.kind() == Kind::Space)?;
        Some(space.written().rsplit_once('\n')?.1)
    }

    /// An item that starts its line gets a neighbour on a line of its own.
    fn separator(self) -> String {
        self.indent().map_or_else(|| ", ".to_owned(), |indent| format!(",\n{indent}"))
    }
}

const BLANKS: [char; 2] = [' ', '\t'];

impl Spec {
    /// Exchanges two items of a list, or two expressions of one string. The first must end before the second starts.
    pub fn swap(&self, first: Span, second: Span) -> Edit {
        let between = Span { start: first.end, end: second.start, ..first };
        Edit::new(first.to(second), [second, between, first].map(|span| self.source.written(span)).concat())
    }
}
