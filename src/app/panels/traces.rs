//! The studied traces as a list, of which only the rows on screen exist, and two of them side by side.

use egui::{Align, Ui};
use num_bigint::BigUint;
use service::Same;
use service::engine::EventId;
use service::exports::log::Export;
use service::logs::LogFormat;
use service::sets::{Aligned, Alphabet, Trace, TraceSet, align};
use service::text::{counted, grouped};

use super::context::PanelContext;
use crate::message::Message;
use crate::model::{Session, Studied};
use crate::theme::{self, icon};
use crate::widgets::{self, paint_text};

/// A scroll bar cannot tell more rows apart than this, so the list is a window on the set.
const WINDOW: usize = 100_000;
/// Of a log's trace, this many events are drawn and compared.
const LONGEST: usize = 2_000;

#[derive(Default)]
pub(super) struct Traces {
    set: Option<Same<TraceSet>>,
    first: BigUint,
    chosen: Option<BigUint>,
    typed: String,
    draws: u64,
    /// The traces marked for comparing, and their alignment once there are two.
    pair: Vec<(BigUint, Trace)>,
    aligned: Vec<Aligned>,
}

impl Traces {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session, studied: &Studied) {
        let (set, count) = (&studied.set, studied.count.exact().cloned().unwrap_or_default());
        if self.set != Some(Same::of(set)) {
            *self = Self { set: Some(Same::of(set)), ..Self::default() };
        }
        if count == BigUint::ZERO {
            return widgets::hint(ui, "There are no such traces.");
        }
        let open = |trace: Trace| cx.send(Message::OpenTrace(set.carried_to(&session.program, trace)));
        let mut jump = None;
        ui.horizontal(|ui| {
            if ui.button("Shortest").clicked() {
                self.chosen = None;
                set.shortest_within(LONGEST).into_iter().for_each(open);
            }
            if ui.button("Sample").on_hover_text("Each trace is as likely as any other").clicked() {
                self.draws += 1;
                jump = set.random_position(&mut fastrand::Rng::with_seed(self.draws));
            }
            widgets::options_menu(ui, icon::EXPORT, "Export the traces", |ui| exports(ui, cx, set));
            if widgets::input(ui, "Trace number", "Go to number", &mut self.typed, f32::INFINITY) {
                jump = self
                    .typed
                    .replace([',', ' '], "")
                    .parse::<BigUint>()
                    .ok()
                    .filter(|it| *it > BigUint::ZERO && *it <= count)
                    .map(|it| it - 1_u8);
                jump.is_none()
                    .then(|| cx.send(Message::Notice(format!("Traces are numbered from 1 to {}.", grouped(&count)))));
            }
        });
        let reveal = jump.map(|position| {
            set.beginning_of(&position, LONGEST).into_iter().for_each(open);
            self.first = &position - &position % WINDOW;
            usize::try_from(self.chosen.insert(position).clone() - &self.first).unwrap_or(0)
        });
        let rows = usize::try_from(&count - &self.first).map_or(WINDOW, |rows| rows.min(WINDOW));
        if count > WINDOW.into() {
            widgets::caption(ui, format!("Listing {} from number {}", grouped(rows), grouped(&self.first + 1_u8)));
        }
        widgets::rows(ui, "traces", rows, reveal, |ui, at| {
            let position = &self.first + at;
            let Some(trace) = set.beginning_of(&position, LONGEST) else { return };
            if self.row(ui, cx, set, &position, &trace) {
                self.chosen = Some(position);
                open(trace);
            }
        });
        self.side_by_side(ui, cx, set);
    }

    /// Says whether it was clicked.
    fn row(&mut self, ui: &mut Ui, cx: PanelContext<'_>, set: &TraceSet, position: &BigUint, trace: &Trace) -> bool {
        let (number, shown): (String, Vec<EventId>) =
            (widgets::brief_number(&(position + 1_u8)), trace.shown_events().collect());
        let length = format!(
            "{}{}",
            counted(trace.events.len() + trace.omitted, "event"),
            if trace.cycle > 0 { ", endless" } else { "" }
        );
        let is_marked = self.pair.iter().any(|(other, _)| other == position);
        let (response, mut rect) =
            widgets::row(ui, &format!("Trace {number}: {length}"), self.chosen.as_ref() == Some(position), is_marked);
        if widgets::row_button(
            ui,
            &mut rect,
            if is_marked { icon::CHECK } else { icon::COLUMNS },
            &format!("Compare trace {number}"),
        )
        .clicked()
        {
            let is_full = self.pair.len() == 2;
            self.pair.retain(|(other, _)| other != position && !is_full);
            self.pair.extend((!is_marked).then(|| (position.clone(), trace.clone())));
            let shown: Vec<Vec<EventId>> = self.pair.iter().map(|(_, it)| it.shown_events().collect()).collect();
            self.aligned = if let [left, right] = &shown[..] { align(left, right) } else { Vec::new() };
        }
        paint_text(ui, &mut rect, Align::Min, &number, theme::small(), cx.palette.weak);
        rect.min.x = rect.min.x.max(response.rect.left() + 44.0);
        paint_text(ui, &mut rect, Align::Max, &length, theme::small(), cx.palette.text);
        // A strip with one shade for each event shows at a glance where neighbouring traces part.
        let pitch = (rect.width() / shown.len().max(1) as f32).clamp(1.0, 8.0);
        for (at, &event) in shown.iter().enumerate().take((rect.width() / pitch) as usize) {
            let colour = cx.palette.wash(
                widgets::label_colour(cx.palette, &set.alphabet, event),
                0.35 + 0.65 * (event.0 as f32 * 0.618).fract(),
            );
            let cell = egui::Rect::from_min_size(
                rect.min + egui::vec2(at as f32 * pitch, 6.0),
                egui::vec2((pitch - 1.0).max(1.0), 10.0),
            );
            ui.painter().rect_filled(
                cell,
                1.0,
                if cx.is_label_lit(&set.alphabet, event) { cx.palette.text } else { colour },
            );
        }
        let names = || {
            shown.iter().take(40).map(|&event| widgets::label_text(&set.alphabet, event)).collect::<Vec<_>>().join("\n")
        };
        response.on_hover_ui(|ui| _ = widgets::caption(ui, names())).clicked()
    }

    fn side_by_side(&mut self, ui: &Ui, cx: PanelContext<'_>, set: &TraceSet) {
        let [(left, _), (right, _)] = &self.pair[..] else { return };
        let mut is_open = true;
        let window = egui::Window::new(format!("Traces {} and {}", grouped(left + 1_u8), grouped(right + 1_u8)))
            .id("side by side".into());
        let window =
            window.open(&mut is_open).collapsible(false).default_pos([340.0, 110.0]).default_size([520.0, 440.0]);
        window.show(ui.ctx(), |ui| {
            if self.pair.iter().any(|(_, trace)| trace.omitted > 0) {
                widgets::caption(ui, format!("Only the first {} of each are compared.", counted(LONGEST, "event")));
            }
            aligned_rows(ui, cx, &set.alphabet, &self.aligned, |_| {});
        });
        self.pair.retain(|_| is_open);
    }
}

/// Two traces side by side. `clicked` gets the number of a row.
pub(super) fn aligned_rows(
    ui: &mut Ui,
    cx: PanelContext<'_>,
    alphabet: &Alphabet,
    rows: &[Aligned],
    mut clicked: impl FnMut(usize),
) {
    widgets::rows(ui, "aligned", rows.len(), None, |ui, at| {
        let names = |name: fn(&Alphabet, EventId) -> String| {
            rows[at].map(|event| event.map_or("–".to_owned(), |it| name(alphabet, it)))
        };
        let differs = rows[at].contains(&None);
        let (response, rect) = widgets::row(ui, &names(widgets::label_text).join(" | "), differs, false);
        for (mut half, name) in
            <[_; 2]>::from(rect.split_left_right_at_fraction(0.5)).into_iter().zip(names(widgets::short_label_text))
        {
            half.max.x -= theme::GAP;
            paint_text(
                ui,
                &mut half,
                Align::Min,
                &name,
                theme::small(),
                if differs { cx.palette.text } else { cx.palette.weak },
            );
        }
        if response.clicked() {
            clicked(at);
        }
    });
}

fn exports(ui: &mut Ui, cx: PanelContext<'_>, set: &TraceSet) {
    let plain =
        [("SEQ", LogFormat::Seq, false), ("JSON Lines", LogFormat::Jsonl, false), ("CSV", LogFormat::Csv, false)];
    let enriched = [("JSON Lines, with states", LogFormat::Jsonl, true), ("CSV, with states", LogFormat::Csv, true)];
    for (name, format, enriched) in plain.into_iter().chain(enriched.into_iter().filter(|_| set.logged().is_none())) {
        if ui.button(format!("As {name}…")).clicked() {
            ui.close();
            cx.send(match Export::of_set(set) {
                Ok(export) => Message::Export(
                    format!("-traces.{}", format.extension()),
                    Box::new(move |out| export.write(out, format, enriched)),
                ),
                Err(problem) => Message::Problem(problem.headline()),
            });
        }
    }
}
