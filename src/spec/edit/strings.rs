//! Edits inside the strings that hold expressions, patterns and assignments.

use super::Edit;
use super::fragment::{Fragment, escaped};
use crate::spec::model::Spec;
use crate::spec::source::Span;
use crate::spec::syntax::Phrase;
use crate::spec::tree::{Kind, Node};
use crate::spec::{literal, parser};

/// The places of a pattern's parts.
pub(crate) struct PatternParts {
    /// Absent for `*`.
    pub name: Option<Span>,
    /// All of it but the guard and its `when`.
    pub events: Span,
}

impl Spec {
    /// Replaces an expression or a part of one, in brackets where the operators around it would pull it apart.
    pub(crate) fn replace_expression(&self, part: Span, new: &str) -> Edit {
        let plain = self.replace_words(part, new);
        let string = self.token_at(part);
        let is_one_word = new.chars().all(|letter| unicode_ident::is_xid_continue(letter) || letter == '.');
        if is_one_word || string.kind() != Kind::String || stays_whole(string, &plain) {
            return plain;
        }
        self.replace_words(part, &format!("({new})"))
    }

    /// Replaces some words of a string, such as an operator, an event's name or a whole pattern.
    pub(crate) fn replace_words(&self, words: Span, new: &str) -> Edit {
        let leaf = self.token_at(words);
        if leaf.kind() == Kind::String {
            let is_raw = leaf.written().starts_with('r');
            return Edit::new(words, if is_raw { new.to_owned() } else { escaped(new) });
        }
        // Only a number or a boolean may stand without quotes.
        if new.parse::<i64>().is_ok() || new.parse::<bool>().is_ok() {
            Edit::new(words, new)
        } else {
            leaf.replace(&Fragment::string(new))
        }
    }

    /// What a part of a string says, with its escapes decoded: the text to build a replacement from.
    pub(crate) fn words(&self, part: Span) -> String {
        let (leaf, written) = (self.token_at(part), self.source.written(part));
        let decoded = match leaf.kind() {
            Kind::Number => leaf.text().ok(),
            _ if written.contains('\\') => literal::string(&format!("\"{written}\""), part).ok(),
            _ => None,
        };
        decoded.map_or_else(|| written.to_owned(), |text| text.value)
    }

    pub(crate) fn pattern_parts(&self, pattern: Span) -> Option<PatternParts> {
        let Ok(Phrase::Pattern(written)) = self.token_at(pattern).phrase() else { return None };
        Some(PatternParts { name: written.name.map(|name| name.span), events: written.events })
    }
}

/// Whether the text that `edit` puts into `string` is read there as one expression.
fn stays_whole(string: Node<'_>, edit: &Edit) -> bool {
    let (old, written) = (string.span(), string.written());
    let new = [&written[..edit.span.start - old.start], &edit.text, &written[edit.span.end - old.start..]].concat();
    let wanted = edit.span.part(0..edit.text.len());
    let phrase = literal::string(&new, old.part(0..new.len())).and_then(|text| parser::phrase(&text, string.shape()));
    phrase.is_ok_and(|phrase| phrase.expressions().iter().any(|expr| expr.span == wanted))
}
