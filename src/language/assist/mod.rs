//! What an editor asks about a text that may be broken. Offsets are in a text with `\n` at each line's end.

mod completion;
pub mod highlight;
mod rename;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::check::{self, Notes};
use crate::load::{Disk, Loader};
use crate::source::{FileId, Source, Span};
use crate::tree::{Node, Tree};

/// The names in a spec's files, as far as they can be made out.
pub struct Survey {
    pub source: Arc<Source>,
    trees: Arc<[Tree]>,
    notes: Notes,
    /// Each name's place, with that of its declaration.
    pub mentions: BTreeMap<Span, Span>,
}

/// One line of an outline.
pub struct Heading {
    pub name: String,
    /// The section that it is in, or a scenario's keyword.
    pub what: String,
    pub whole: Span,
    pub name_span: Span,
}

impl Survey {
    pub fn of(name: &str, text: &str, disk: &dyn Disk) -> Self {
        let (loader, _) = Loader::run(name, text, disk, &[]);
        let (source, trees): (_, Arc<[Tree]>) = (Arc::new(loader.source), loader.trees.into());
        let notes = check::survey(&source, trees.clone(), loader.paths, &loader.order);
        let mentions = notes.declarations.iter().map(|(span, _)| (*span, *span)).chain(notes.uses.iter().copied());
        let mentions = mentions.map(|(span, declared)| (trimmed(&source, span), trimmed(&source, declared))).collect();
        Self { source, trees, notes, mentions }
    }

    /// The name that the offset is in or just after, and its declaration.
    pub fn name_in(&self, file: FileId, offset: usize) -> Option<(Span, Span)> {
        let (&name, &declared) = self.mentions.range(..Span { file, start: offset + 1, end: 0 }).next_back()?;
        (name.file == file && offset <= name.end).then_some((name, declared))
    }

    /// With the declaration itself.
    pub fn references(&self, declared: Span) -> impl Iterator<Item = Span> {
        self.mentions.iter().filter(move |(_, it)| **it == declared).map(|(span, _)| *span)
    }

    /// What a name is, its declaration as it is written, and the comments on the lines above that.
    pub fn description(&self, declared: Span) -> Option<[String; 3]> {
        let (_, what) = self.notes.declarations.iter().find(|(span, _)| span.contains(declared))?;
        let string = self.trees[declared.file.index()].token_at(declared.start);
        let is_key = |entry: &Node<'_>| entry.key_and_value().is_some_and(|(key, _)| key.span() == string.span());
        let whole = string.parent().filter(is_key).unwrap_or(string);
        let mut above = self.source.file(declared.file).text[..whole.span().start].rsplit('\n').map(str::trim);
        let starts_line = above.next() == Some("");
        let mut comments: Vec<&str> = above.map_while(|it| it.strip_prefix("//").filter(|_| starts_line)).collect();
        comments.reverse();
        Some([what.clone(), whole.written().to_owned(), comments.join("\n").trim().to_owned()])
    }

    /// The declarations and scenarios of a file, in written order.
    pub fn outline_of(&self, file: FileId) -> Vec<Heading> {
        let mut headings = Vec::new();
        for (section, value) in self.trees.get(file.index()).and_then(Tree::root).into_iter().flat_map(Node::entries) {
            for part in value.parts() {
                let (name, what) = match part.key_and_value() {
                    Some((key, _)) => (Some(key), section.written()),
                    None => (part.field("name"), part.keyword().unwrap_or_default()),
                };
                let text = name.and_then(|name| name.text().ok()).filter(|text| !text.value.trim().is_empty());
                headings.extend(text.map(|text| Heading {
                    name_span: text.span(),
                    name: text.value,
                    what: what.to_owned(),
                    whole: part.span(),
                }));
            }
        }
        headings
    }
}

/// A name that has a string to itself may have spaces around it.
fn trimmed(source: &Source, span: Span) -> Span {
    let written = source.written(span);
    let start = written.len() - written.trim_start().len();
    span.part(start..start + written.trim().len())
}
