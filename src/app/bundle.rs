//! The files that are built into the program. They lie outside this crate, so whoever opens the window hands them in.

pub struct Bundle {
    pub icon: &'static [u8],
    pub regular_font: &'static [u8],
    pub strong_font: &'static [u8],
    pub code_font: &'static [u8],
    /// The manual's page on the language.
    pub language: &'static str,
    /// What File > New starts from.
    pub template: &'static str,
    /// The window opens on the first.
    pub examples: &'static [Example],
}

pub struct Example {
    pub file: &'static str,
    pub title: &'static str,
    pub text: &'static str,
}
