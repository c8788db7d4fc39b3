//! Find and replace in the file on show.

use std::ops::Range;
use std::sync::Arc;

use egui::Ui;
use service::text::grouped;

use super::page::Page;
use crate::theme::icon;
use crate::widgets;

#[derive(Default)]
pub(super) struct Finder {
    pub is_open: bool,
    replaces: bool,
    wanted: String,
    replacement: String,
    minds_case: bool,
    /// What the matches were found for.
    searched: Option<(Arc<str>, String, bool)>,
    matches: Vec<Range<usize>>,
}

impl Finder {
    pub fn open(&mut self, ui: &Ui, page: &Page, replaces: bool) {
        (self.is_open, self.replaces) = (true, replaces);
        if !page.selected().is_empty() && !page.selected().contains('\n') {
            page.selected().clone_into(&mut self.wanted);
        }
        widgets::focus_and_select(ui, "Text to find", &self.wanted);
    }

    /// Those among these bytes.
    pub fn matches(&self, bytes: Range<usize>) -> &[Range<usize>] {
        let [first, end] = [bytes.start, bytes.end].map(|at| self.matches.partition_point(|it| it.start < at));
        if self.is_open { &self.matches[first..end] } else { &[] }
    }

    pub fn show(&mut self, ui: &mut Ui, page: &mut Page) {
        let asked = (self.wanted.clone(), self.minds_case);
        ui.horizontal_wrapped(|ui| {
            if widgets::input(ui, "Text to find", "Find", &mut self.wanted, 180.0) {
                self.step(page, !ui.input(|input| input.modifiers.shift));
                widgets::focus_input(ui, "Text to find");
            }
            let case = ui.toggle_value(&mut self.minds_case, "Aa").on_hover_text("Match the case");
            widgets::describe(&case, egui::WidgetType::Checkbox, "Match the case");
            for (icon, label, is_forward) in
                [(icon::ARROW_UP, "Previous match", false), (icon::ARROW_DOWN, "Next match", true)]
            {
                if widgets::icon_button(ui, icon, label).clicked() {
                    self.step(page, is_forward);
                }
            }
            self.is_open &= !widgets::icon_button(ui, icon::X, "Stop finding").clicked();
            if asked != (self.wanted.clone(), self.minds_case) {
                page.selection.caret = page.selection.bytes().start;
                page.selection.anchor = page.selection.caret;
                self.step(page, true);
            }
            self.search(page);
            let count = grouped(self.matches.len());
            match self.position(page) {
                _ if self.wanted.is_empty() => {}
                Some(at) => _ = widgets::caption(ui, format!("Match {} of {count}", grouped(at + 1))),
                None if self.matches.is_empty() => widgets::problem(ui, "Not in this file"),
                None => _ = widgets::caption(ui, format!("{count} in this file")),
            }
        });
        if self.replaces && !page.is_read_only {
            ui.horizontal_wrapped(|ui| self.replacing(ui, page));
        }
    }

    fn replacing(&mut self, ui: &mut Ui, page: &mut Page) {
        let is_entered = widgets::input(ui, "Replacement", "Replace with", &mut self.replacement, 180.0);
        if is_entered {
            widgets::focus_input(ui, "Replacement");
        }
        if ui.button("Replace").clicked() || is_entered {
            if self.position(page).is_some() {
                page.change(|draft| draft.insert(&self.replacement));
            }
            self.step(page, true);
        }
        if ui.button("Replace all").clicked() {
            let (old, mut new, mut done) = (&page.text.string, String::new(), 0);
            for found in &self.matches {
                new.extend([&old[done..found.start], &self.replacement]);
                done = found.end;
            }
            page.adopt(&(new + &old[done..]).into());
        }
        self.search(page);
    }

    /// Goes round at either end.
    pub fn step(&mut self, page: &mut Page, is_forward: bool) {
        self.search(page);
        let (selected, all) = (page.selection.bytes(), &self.matches);
        let next = match is_forward {
            true => all.iter().find(|it| it.start >= selected.end).or(all.first()),
            false => all.iter().rfind(|it| it.start < selected.start).or(all.last()),
        };
        next.into_iter().for_each(|found| page.select(found.clone()));
    }

    fn position(&self, page: &Page) -> Option<usize> {
        self.matches.iter().position(|it| *it == page.selection.bytes())
    }

    pub fn search(&mut self, page: &Page) {
        if widgets::has_changed(&mut self.searched, (page.text.string.clone(), self.wanted.clone(), self.minds_case)) {
            let [text, wanted] =
                [&*page.text.string, &self.wanted].map(|it| if self.minds_case { it.to_owned() } else { lower(it) });
            let found = text.match_indices(&wanted).take_while(|_| !wanted.is_empty());
            self.matches = found.map(|(at, it)| at..at + it.len()).collect();
        }
    }
}

/// In lower case, as far as that leaves every letter at its offset.
fn lower(text: &str) -> String {
    let lower = |letter: char| letter.to_lowercase().next().filter(|it| it.len_utf8() == letter.len_utf8());
    text.chars().map(|letter| lower(letter).unwrap_or(letter)).collect()
}
