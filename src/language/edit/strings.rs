//! Edits inside the strings that hold expressions, patterns and assignments.

use super::Edit;
use super::fragment::{Fragment, escaped};
use crate::model::Spec;
use crate::source::Span;
use crate::tree::{Kind, Node};
use crate::{literal, parser};

impl Spec {
    /// Replaces an expression or a part of one, in brackets where the operators around it would pull it apart.
    pub fn replace_expression(&self, part: Span, new: &str) -> Edit {
        let plain = self.replace_words(part, new);
        let string = self.token_at(part);
        let is_one_word = new.chars().all(|letter| unicode_ident::is_xid_continue(letter) || letter == '.');
        if is_one_word || string.kind() != Kind::String || stays_whole(string, &plain) {
            return plain;
        }
        self.replace_words(part, &format!("({new})"))
    }

    /// Replaces some words of a string, such as an operator, an event's name or a whole pattern.
    pub fn replace_words(&self, words: Span, new: &str) -> Edit {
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

    /// Adds a pattern beside one that is given to a template, which makes a list of the two if there is none.
    pub fn add_beside_argument(&self, pattern: Span, new: &str) -> Edit {
        let before =
            self.source.written(Span { start: self.token_at(pattern).span().start, end: pattern.start, ..pattern });
        let both = format!("{}, {new}", self.words(pattern));
        let is_in_list = before.matches('[').count() > before.matches(']').count();
        self.replace_words(pattern, &if is_in_list { both } else { format!("[{both}]") })
    }

    /// What a part of a string says, with its escapes decoded: the text to build a replacement from.
    pub fn words(&self, part: Span) -> String {
        let (leaf, written) = (self.token_at(part), self.source.written(part));
        let decoded = match leaf.kind() {
            Kind::Number => leaf.text().ok(),
            _ if written.contains('\\') => literal::string(&format!("\"{written}\""), part).ok(),
            _ => None,
        };
        decoded.map_or_else(|| written.to_owned(), |text| text.value)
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
