//! The intersection of the studied traces, and the classes into which the rest falls.

use egui::{Align, Ui};

use super::Shell;
use crate::app::message::Message;
use crate::app::model::Studied;
use crate::app::theme;
use crate::app::widgets::{self, label_text, paint_text};
use crate::app::worker::{Job, Same};
use crate::engine::EventId;
use crate::spec::Diagnostics;
use crate::text::{counted, grouped};
use crate::traces::{Alphabet, Class, Common, FilterKind, TraceSet};

const MOST_CLASSES: usize = 40;
const MOST_EVENTS: usize = 200;

type Classes = Result<(Vec<Class>, usize), Diagnostics>;

#[derive(Default)]
pub(super) struct CommonPanel {
    by_sequence: bool,
    typed: String,
    unordered: String,
    common: Job<Same<TraceSet>, (Vec<Common>, Vec<EventId>)>,
    classes: Job<(Same<TraceSet>, Option<String>), Classes>,
}

impl CommonPanel {
    pub fn show(&mut self, ui: &mut Ui, shell: Shell<'_>, studied: &Studied) {
        self.common.ask(shell.workers, Same::of(&studied.set), |set| {
            (set.0.common().unwrap_or_default(), set.0.inert_events())
        });
        self.classes.ask(
            shell.workers,
            (Same::of(&studied.set), self.by_sequence.then(|| self.unordered.clone())),
            |(set, unordered)| {
                let set = set.0;
                Ok(unordered.map_or_else(
                    || set.complements(MOST_CLASSES),
                    |patterns| set.order_classes(&patterns, MOST_CLASSES),
                )?)
            },
        );
        let alphabet = &studied.set.alphabet;
        let Some((common, inert)) = self.common.current() else { return widgets::hint(ui, "Intersecting…") };
        super::scrolled(ui, "common", |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            widgets::heading(ui, &format!("{} in every trace", counted(common.len(), "event")));
            (0..common.len().min(MOST_EVENTS)).for_each(|at| common_row(ui, shell, alphabet, common, at));
            ui.add_space(theme::GAP);
            widgets::choice(
                ui,
                "Classes",
                &mut self.by_sequence,
                &[(false, "Classes by their other events"), (true, "Classes by how they read")],
            );
            if self.by_sequence
                && widgets::input(
                    ui,
                    "Unordered events",
                    "Events whose order is irrelevant",
                    &mut self.typed,
                    f32::INFINITY,
                )
            {
                self.unordered = self.typed.clone();
            }
            match self.classes.current() {
                None => widgets::hint(ui, "Sorting the traces…"),
                Some(Err(problem)) => widgets::problem(ui, &problem.headline()),
                Some(Ok((classes, total))) => {
                    classes.iter().for_each(|it| class(ui, shell, alphabet, it));
                    if *total > classes.len() {
                        widgets::caption(ui, format!("The largest {} of {} classes", classes.len(), grouped(total)));
                    }
                }
            }
            if !inert.is_empty() {
                widgets::heading(ui, "Cannot affect the outcome");
                let names: Vec<String> =
                    inert.iter().take(MOST_EVENTS).map(|&event| widgets::short_label_text(alphabet, event)).collect();
                widgets::caption(ui, names.join(", "));
                shell.on_click(&ui.button("Hide these events"), || {
                    Message::Study(
                        shell.model.study.with(FilterKind::Hide.with(alphabet.event_names(inert).join("; "))),
                    )
                });
            }
        });
    }
}

fn common_row(ui: &mut Ui, shell: Shell<'_>, alphabet: &Alphabet, common: &[Common], at: usize) {
    let Common { event, after } = &common[at];
    // Only the nearest predecessors are named; the others follow from them.
    let is_nearest = |earlier: &Common| {
        after.contains(&earlier.event)
            && !common.iter().any(|it| after.contains(&it.event) && it.after.contains(&earlier.event))
    };
    let numbers: Vec<String> = (1..)
        .zip(&common[..at])
        .filter(|(_, earlier)| is_nearest(earlier))
        .map(|(number, _)| format!("{number}"))
        .collect();
    let order = if numbers.is_empty() { String::new() } else { format!("after {}", numbers.join(", ")) };
    let text = label_text(alphabet, *event);
    let (response, mut rect) = widgets::row(
        ui,
        format!("Common {}: {text} {order}", at + 1).trim_end(),
        false,
        shell.is_label_lit(alphabet, *event),
    );
    paint_text(ui, &mut rect, Align::Min, &(at + 1).to_string(), theme::small(), shell.palette.weak);
    paint_text(ui, &mut rect, Align::Max, &order, theme::small(), shell.palette.weak);
    paint_text(
        ui,
        &mut rect,
        Align::Min,
        &text,
        theme::small(),
        widgets::label_colour(shell.palette, alphabet, *event),
    );
    shell.link_label(&response, alphabet, *event);
}

fn class(ui: &mut Ui, shell: Shell<'_>, alphabet: &Alphabet, class: &Class) {
    let names: Vec<String> =
        class.events.iter().take(MOST_EVENTS).map(|&event| widgets::short_label_text(alphabet, event)).collect();
    let (count, events) =
        (counted(&class.count, "trace"), if names.is_empty() { "nothing else".to_owned() } else { names.join(", ") });
    let (response, mut rect) = widgets::row(ui, &format!("Class of {count}: {events}"), false, false);
    paint_text(ui, &mut rect, Align::Min, &count, theme::strong(), shell.palette.text);
    paint_text(ui, &mut rect, Align::Max, "open one", theme::small(), shell.palette.accent);
    class.example.iter().for_each(|trace| shell.on_click(&response, || Message::OpenTrace(trace.clone())));
    ui.indent(&events, |ui| widgets::caption(ui, &events));
}
