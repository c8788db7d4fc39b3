//! Splits a file into the tokens of RON. Every byte is in exactly one.

use super::{Bracket, Kind};

/// Each guess reads some text twice, so their number is bounded.
const MOST_GUESSED_QUOTES: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

pub(super) fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let (mut start, mut guesses) = (0, 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let (mut kind, mut length) = token(first, rest);
        if kind == Kind::String && guesses < MOST_GUESSED_QUOTES && ends_at_an_opening_quote(rest, length) {
            (kind, length) = (Kind::UnclosedString, rest.find('\n').unwrap_or(rest.len()));
            guesses += 1;
        }
        tokens.push(Token { kind, start: start as u32, end: (start + length) as u32 });
        start += length;
    }
    tokens
}

pub(crate) fn token(first: char, rest: &str) -> (Kind, usize) {
    let run =
        |from: usize, fits: fn(char) -> bool| rest[from..].find(|it| !fits(it)).map_or(rest.len(), |it| from + it);
    match first {
        '(' => (Kind::Open(Bracket::Round), 1),
        '[' => (Kind::Open(Bracket::Square), 1),
        '{' => (Kind::Open(Bracket::Curly), 1),
        ')' => (Kind::Close(Bracket::Round), 1),
        ']' => (Kind::Close(Bracket::Square), 1),
        '}' => (Kind::Close(Bracket::Curly), 1),
        ',' => (Kind::Comma, 1),
        ':' => (Kind::Colon, 1),
        '"' => string(rest),
        '/' if rest.starts_with("//") => (Kind::Comment, run(0, |it| it != '\n')),
        '/' if rest.starts_with("/*") => block_comment(rest),
        'r' if rest[1..].trim_start_matches('#').starts_with('"') => raw_string(rest),
        'r' if rest.starts_with("r#") => (Kind::Word, run(2, unicode_ident::is_xid_continue)),
        '0'..='9' | '+' | '-' | '.' => (Kind::Number, run(1, |it| it.is_ascii_alphanumeric() || "_.+-".contains(it))),
        _ if is_space(first) => (Kind::Space, run(0, is_space)),
        _ if first == '_' || unicode_ident::is_xid_start(first) => (Kind::Word, run(0, unicode_ident::is_xid_continue)),
        _ => (Kind::Stray, first.len_utf8()),
    }
}

fn is_space(letter: char) -> bool {
    matches!(letter, ' ' | '\t'..='\r' | '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}')
}

fn string(rest: &str) -> (Kind, usize) {
    let mut at = 1;
    while let Some(byte) = rest.as_bytes().get(at) {
        match byte {
            b'"' => return (Kind::String, at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    (Kind::UnclosedString, rest.len())
}

fn raw_string(rest: &str) -> (Kind, usize) {
    let quote = rest.len() - rest[1..].trim_start_matches('#').len();
    let ending = format!("\"{}", &rest[1..quote]);
    match rest[quote + 1..].find(&ending) {
        Some(at) => (Kind::String, quote + 1 + at + ending.len()),
        None => (Kind::UnclosedString, rest.len()),
    }
}

/// Whether the string's own closing quote seems to be missing, as in `"a), Request("b")`. No valid file looks so.
fn ends_at_an_opening_quote(rest: &str, length: usize) -> bool {
    let may_follow = |letter: char| is_space(letter) || ",:)]}/".contains(letter);
    !rest[length..].chars().next().is_none_or(may_follow)
        && rest[..length - 1].trim_end().ends_with(['(', '[', '{', ',', ':'])
}

fn block_comment(rest: &str) -> (Kind, usize) {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match rest.as_bytes()[at..] {
            [] => return (Kind::UnclosedComment, at),
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    (Kind::Comment, at)
}
