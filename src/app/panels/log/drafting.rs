//! "New spec from this log": the properties that its traces keep, to be ticked as monitors.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Align, RichText, Ui};
use service::diagnosis::MinedProperty;
use service::logs::Log;
use service::text::{counted, grouped};
use service::{Draft, Same};

use super::Picked;
use crate::message::{Message, OpenRequest};
use crate::model::{OpenLog, file_name};
use crate::panels::PanelContext;
use crate::widgets::{self, paint_text};
use crate::{job_status, theme};

/// Each monitor can double the states of a spec that nothing else constrains.
const USUALLY_TICKED: usize = 12;

pub(super) struct Drafting {
    percent: u8,
    /// What the user has ticked or unticked, by its sentence.
    ticks: HashMap<String, bool>,
}

impl Default for Drafting {
    fn default() -> Self {
        Self { percent: 90, ticks: HashMap::new() }
    }
}

impl Drafting {
    /// Gives the exceptions that were asked for.
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, open_log: &OpenLog, log: &Arc<Log>) -> Option<Picked> {
        ui.horizontal_wrapped(|ui| {
            ui.label("Offer as monitors what holds in");
            let shares = [(100, "all"), (99, "99%"), (95, "95%"), (90, "90%"), (80, "80%"), (70, "70%")];
            widgets::choice(ui, "Share of the traces", &mut self.percent, &shares);
            ui.label("of the traces that it concerns.");
        });
        let file = file_name(&open_log.path);
        let stem = file.split('.').find(|it| !it.is_empty()).unwrap_or("log").to_owned();
        let question = (Same::of(log), stem.clone(), self.percent);
        let draft = cx.answer(ui, &cx.caches.draft, question, |(log, name, percent)| {
            Draft::of(&log, &name, f64::from(percent) / 100.0)
        })?;
        let sentences: Vec<String> =
            draft.offers.iter().map(|(mined_property, _)| mined_property.property.describe()).collect();
        let is_usual = |at: usize| at < USUALLY_TICKED && !draft.offers[at].0.is_rare(log);
        let is_ticked = |&at: &usize| self.ticks.get(&sentences[at]).copied().unwrap_or(is_usual(at));
        let chosen: Vec<usize> = (0..sentences.len()).filter(is_ticked).collect();
        ui.horizontal_wrapped(|ui| {
            let text = cx
                .ask(&cx.caches.draft_text, (Same::of(&draft), chosen.clone()), |(draft, chosen)| draft.text(&chosen));
            if ui.add_enabled(text.answer().is_some(), egui::Button::new("Make the spec")).clicked() {
                let text = text.answer().cloned().unwrap_or_default();
                cx.send(Message::Leave(OpenRequest::Drafted { name: format!("{stem}.ron"), text }));
            }
            let (events, monitors) = (counted(draft.event_count, "event"), counted(chosen.len(), "monitor"));
            widgets::caption(ui, format!("with {events} and {monitors}"));
            for (name, is_on) in [("Tick all", true), ("Tick none", false)] {
                if ui.link(RichText::new(name).small()).clicked() {
                    self.ticks.extend(sentences.iter().map(|it| (it.clone(), is_on)));
                }
            }
            if draft.is_cut {
                ui.label(
                    RichText::new("More may hold: only the commonest were tried.").small().color(cx.palette.blocked),
                );
            }
            if job_status::needs_attention(ui, &text) {
                job_status::show(ui, &text);
            }
        });
        if sentences.is_empty() {
            widgets::hint(ui, "No simple property holds so often.");
        }
        let mut picked = None;
        widgets::rows(ui, "offers", sentences.len(), None, |ui, at| {
            picked = self.row(ui, cx, &draft.offers[at].0, &sentences[at], chosen.contains(&at)).or(picked.take());
        });
        picked
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        cx: PanelContext<'_>,
        mined_property: &MinedProperty,
        sentence: &str,
        is_ticked: bool,
    ) -> Option<Picked> {
        let (text, exceptions) = (widgets::pretty(&sentence.replace('`', "")), mined_property.exceptions.len());
        let (outcome, colour) = match exceptions {
            0 => (format!("in all {}", grouped(mined_property.concerned)), cx.palette.weak),
            _ => (
                format!("{} in {}", counted(exceptions, "exception"), grouped(mined_property.concerned)),
                cx.palette.blocked,
            ),
        };
        let (response, mut rect) = widgets::row(ui, &format!("{outcome}: {text}"), false, false);
        if widgets::row_checkbox(ui, &mut rect, &text, is_ticked, false).clicked() {
            self.ticks.insert(sentence.to_owned(), !is_ticked);
        }
        paint_text(ui, &mut rect, Align::Max, &outcome, theme::small(), colour);
        // The events' names have spaces, so a colour tells them from the words between.
        for (at, part) in widgets::pretty(sentence).split('`').map(str::trim).enumerate() {
            if !part.is_empty() && part != "." && rect.width() > 12.0 {
                let colour = if at % 2 == 1 { cx.palette.accent } else { cx.palette.text };
                paint_text(ui, &mut rect, Align::Min, part, theme::body(), colour);
                rect.min.x -= 2.0;
            }
        }
        let help = if exceptions > 0 { "\nClick to see the exceptions." } else { "" };
        let is_asked = response.on_hover_text(format!("{text}{help}")).clicked() && exceptions > 0;
        is_asked.then(|| Picked { title: format!("Exceptions to: {text}"), traces: mined_property.exceptions.clone() })
    }
}
