//! The colours of a spec's text.

use egui::Color32;
use service::spec::highlight::{Class, Token, is_keyword};

use crate::theme::Palette;

pub(super) fn colour(token: &Token, text: &str, palette: Palette) -> Color32 {
    match (token.class, &text[token.bytes.clone()]) {
        (Class::Quote, _) => palette.weak,
        (_, word) if token.in_string && is_keyword(word) => palette.accent,
        _ if token.in_string => palette.text.lerp_to_gamma(palette.system, 0.45),
        (_, "Request" | "request") => palette.requested,
        (_, "WaitFor" | "wait_for" | "until") => palette.waited,
        (_, "block" | "strict") => palette.blocked,
        (_, "System") => palette.system,
        (_, "Environment") => palette.environment,
        (Class::Word, word) if word.starts_with(|it: char| it.is_uppercase() || it.is_ascii_digit()) => palette.accent,
        (Class::Word, _) => palette.text,
        _ => palette.weak,
    }
}
