//! The pieces of a spec's text, and their colours. It works on any text, since the editor holds broken ones too.

use std::ops::Range;

use egui::Color32;

use crate::theme::Palette;

const WORDS: &[&str] =
    &["when", "and", "or", "not", "if", "then", "else", "true", "false", "none", "forall", "exists", "count", "sum"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Word,
    Quote,
    Comment,
    Opener,
    Closer,
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Token {
    pub bytes: Range<usize>,
    pub class: Class,
    /// True of the quote that opens a string, and not of the one that closes it.
    pub in_string: bool,
}

pub(super) fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// All but the space between them.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token> {
    tokens_from(text, 0, false)
}

/// `at` is the end of a token, and `in_string` is that token's.
pub(super) fn tokens_from(text: &str, mut at: usize, mut in_string: bool) -> impl Iterator<Item = Token> {
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start();
        let (start, first) = (text.len() - rest.len(), rest.chars().next()?);
        let until = |end: Option<usize>| end.unwrap_or(rest.len());
        let (length, class) = match first {
            '"' => (1, Class::Quote),
            '(' | '[' | '{' => (1, Class::Opener),
            ')' | ']' | '}' => (1, Class::Closer),
            '\\' if in_string => (rest.chars().take(2).map(char::len_utf8).sum(), Class::Other),
            '/' if !in_string && rest.starts_with("//") => (until(rest.find('\n')), Class::Comment),
            '/' if !in_string && rest.starts_with("/*") => (until(rest.find("*/").map(|end| end + 2)), Class::Comment),
            _ if is_word_letter(first) => (until(rest.find(|letter| !is_word_letter(letter))), Class::Word),
            _ => (first.len_utf8(), Class::Other),
        };
        in_string ^= class == Class::Quote;
        at = start + length;
        Some(Token { bytes: start..at, class, in_string })
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Surroundings {
    Code,
    String,
    Comment,
}

/// What the end of this text lies in.
pub(super) fn surroundings(before: &str) -> Surroundings {
    let is_open = |comment: &str| comment.starts_with("//") || !comment.ends_with("*/");
    match tokens(before).last() {
        Some(last) if last.in_string => Surroundings::String,
        Some(Token { class: Class::Comment, bytes, .. })
            if bytes.end == before.len() && is_open(&before[bytes.clone()]) =>
        {
            Surroundings::Comment
        }
        _ => Surroundings::Code,
    }
}

impl Token {
    pub fn colour(&self, text: &str, palette: Palette) -> Color32 {
        match (self.class, &text[self.bytes.clone()]) {
            (Class::Quote, _) => palette.weak,
            (_, word) if self.in_string && WORDS.contains(&word) => palette.accent,
            _ if self.in_string => palette.text.lerp_to_gamma(palette.system, 0.45),
            (_, "Request" | "request") => palette.requested,
            (_, "WaitFor" | "wait_for" | "until") => palette.waited,
            (_, "block" | "strict") => palette.blocked,
            (_, "System") => palette.system,
            (_, "Environment") => palette.environment,
            (Class::Word, word) if word.starts_with(|it: char| it.is_uppercase() || it.is_ascii_digit()) => {
                palette.accent
            }
            (Class::Word, _) => palette.text,
            _ => palette.weak,
        }
    }
}
