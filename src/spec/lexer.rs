//! Splits the text of an expression, pattern or declaration into tokens.

use super::diagnostics::Diagnostic;
use super::literal::Text;
use super::source::Span;

const SYMBOLS: &[&str] = &[
    "->", "..", "==", "!=", "<=", ">=", "&&", "||", "(", ")", "[", "]", ",", ".", ":", "?", "+", "-", "*", "/", "%",
    "<", ">", "=", "!",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Number,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(starts_word) && text.chars().all(unicode_ident::is_xid_continue)
}

fn starts_word(letter: char) -> bool {
    letter == '_' || unicode_ident::is_xid_start(letter)
}

/// The tokens of `text`, the last of which is `End`.
pub(super) fn tokens(text: &Text) -> Result<Vec<Token<'_>>, Diagnostic> {
    let mut tokens = Vec::new();
    let mut rest = text.value.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.value.len() - rest.len();
        let word = || rest.find(|letter| !unicode_ident::is_xid_continue(letter)).unwrap_or(rest.len());
        let (kind, length) = if first.is_ascii_digit() {
            (TokenKind::Number, word())
        } else if starts_word(first) {
            (TokenKind::Word, word())
        } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            (TokenKind::Symbol, symbol.len())
        } else {
            let meant = match first {
                '&' => Some("and"),
                '|' => Some("or"),
                '→' => Some("->"),
                '–' | '−' => Some("-"),
                _ => None,
            };
            let span = text.span_of(start, start + first.len_utf8());
            if first == ';' {
                let help = "several assignments or patterns go in a list: `[\"a = 1\", \"b = 2\"]`".to_owned();
                return Err(Diagnostic::at(span, "a string holds one thing, and has no `;`").help(help));
            }
            return Err(Diagnostic::at(span, format!("unexpected character `{}`", first.escape_debug()))
                .help(meant.map(|meant| format!("did you mean `{meant}`?"))));
        };
        tokens.push(Token { kind, text: &rest[..length], span: text.span_of(start, start + length) });
        rest = rest[length..].trim_start();
    }
    let end = text.value.len();
    tokens.push(Token { kind: TokenKind::End, text: "", span: text.span_of(end, end) });
    Ok(tokens)
}
