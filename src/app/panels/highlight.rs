//! Colours for a spec's text. It works on any text, since the editor holds broken ones too.

use std::ops::Range;

use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, Stroke};

use crate::app::theme::{self, Palette};

const WORDS: &[&str] =
    &["when", "and", "or", "not", "if", "then", "else", "true", "false", "none", "forall", "exists", "count", "sum"];

pub(super) fn highlight(text: &str, palette: Palette, underlined: &[Range<usize>]) -> LayoutJob {
    let mut job = LayoutJob::default();
    let (mut at, mut in_string) = (0, false);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let until = |end: Option<usize>| end.unwrap_or(rest.len());
        let in_quotes = palette.text.lerp_to_gamma(palette.system, 0.45);
        let (length, colour): (usize, Color32) = match first {
            '"' => {
                in_string = !in_string;
                (1, palette.weak)
            }
            '\\' if in_string => (rest.chars().take(2).map(char::len_utf8).sum(), in_quotes),
            '/' if !in_string && rest.starts_with("//") => (until(rest.find('\n')), palette.weak),
            '/' if !in_string && rest.starts_with("/*") => (until(rest.find("*/").map(|end| end + 2)), palette.weak),
            _ if first.is_alphanumeric() || first == '_' => {
                let word = &rest[..until(rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_'))];
                (
                    word.len(),
                    if in_string && !WORDS.contains(&word) { in_quotes } else { colour_of(word, in_string, palette) },
                )
            }
            _ if first.is_whitespace() => (until(rest.find(|letter: char| !letter.is_whitespace())), palette.weak),
            _ => (first.len_utf8(), if in_string { in_quotes } else { palette.weak }),
        };
        let mut format = TextFormat::simple(theme::code(), colour);
        if underlined.iter().any(|range| range.start < at + length && at < range.end.max(range.start + 1)) {
            (format.underline, format.background) =
                (Stroke::new(1.5, palette.violated), palette.wash(palette.violated, 0.2));
        }
        job.append(&rest[..length], 0.0, format);
        at += length;
    }
    job
}

fn colour_of(word: &str, in_string: bool, palette: Palette) -> Color32 {
    match word {
        "Request" | "request" => palette.requested,
        "WaitFor" | "wait_for" | "until" => palette.waited,
        "block" | "strict" => palette.blocked,
        "System" => palette.system,
        "Environment" => palette.environment,
        _ if in_string || word.starts_with(|letter: char| letter.is_uppercase() || letter.is_ascii_digit()) => {
            palette.accent
        }
        _ => palette.text,
    }
}
