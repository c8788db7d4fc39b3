//! The open log: its traces with their verdicts, and the events of one of them.

use egui::{Align, Color32, RichText, Ui};

use super::context::PanelContext;
use crate::app::commands::Command;
use crate::app::message::Message;
use crate::app::model::{OpenLog, file_name};
use crate::app::theme::{self, Palette, icon};
use crate::app::widgets::{self, paint_text};
use crate::app::{containers, focus, job_status};
use crate::error::Error;
use crate::logs::{Judgement, Log, Verdict};
use crate::service::Verdicts;
use crate::text::{counted, grouped};

/// A scroll bar cannot tell more rows apart than this.
const MOST_ROWS: usize = 100_000;

#[derive(Default)]
pub(super) struct LogPanel {
    by_severity: bool,
    /// The trace, and the position of its failure.
    revealed: Option<(usize, Option<usize>)>,
}

impl LogPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>) {
        let Some(open_log) = &cx.model.log else {
            widgets::hint(
                ui,
                "Drop a SEQ, JSON Lines, CSV or XES file here, to study its traces and judge them by the spec.",
            );
            ui.vertical_centered(|ui| cx.command_button(ui, Command::OpenLog, "Open a log…"));
            return;
        };
        self.controls(ui, cx, open_log);
        let log = match job_status::show(ui, &open_log.contents) {
            Some(log) if log.trace_count() > 0 => log,
            Some(_) => return widgets::hint(ui, "The log has no traces."),
            None => return,
        };
        for remark in &log.remarks {
            let colour =
                if matches!(remark, crate::logs::Remark::Warning(_)) { cx.palette.blocked } else { cx.palette.weak };
            widgets::sentence(ui, &remark.to_string(), colour);
        }
        if let Some(Error::Input(problem)) = open_log.verdicts.error() {
            let cause = widgets::pretty(&problem.headline());
            let advice = "Open the spec that this log belongs to, or skip the undeclared events.";
            let advice = if cause.contains("no event") { advice } else { "" };
            widgets::caption(ui, format!("No verdicts: {}. {advice}", cause.trim_end_matches(['?', '.'])));
        } else if let Some(verdicts) = job_status::show(ui, &open_log.verdicts) {
            summary(ui, cx.palette, verdicts);
        }
        containers::beside(ui, "log traces", 215.0, |ui| self.traces(ui, cx, open_log, log));
        containers::rest(ui, egui::Frame::NONE, |ui| self.events(ui, cx, open_log, log));
    }

    fn controls(&mut self, ui: &mut Ui, cx: PanelContext<'_>, open_log: &OpenLog) {
        let mut options = open_log.options;
        ui.horizontal(|ui| {
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                cx.on_click(&widgets::icon_button(ui, icon::X, "Close the log"), || Message::CloseLog);
                ui.checkbox(&mut options.skip_undeclared, "Skip undeclared")
                    .on_hover_text("Pass over the events that the spec does not declare");
                ui.checkbox(&mut options.watch_only, "Watch only")
                    .on_hover_text("Let any event occur, and judge by requirements and monitors alone");
                widgets::choice(
                    ui,
                    "Order of the traces",
                    &mut self.by_severity,
                    &[(false, "In order"), (true, "By severity")],
                );
                let size =
                    open_log.log().map(|log| format!(", {}", counted(log.event_count(), "event"))).unwrap_or_default();
                let title =
                    egui::Label::new(RichText::new(file_name(&open_log.path) + &size).small().weak()).truncate();
                ui.with_layout(egui::Layout::left_to_right(Align::Center), |ui| ui.add(title));
            });
        });
        cx.offer(options, &open_log.options, Message::ReplayWith);
    }

    fn traces(&self, ui: &mut Ui, cx: PanelContext<'_>, open_log: &OpenLog, log: &Log) {
        if log.trace_count() > MOST_ROWS {
            widgets::caption(ui, format!("The first {}; Traces has all", grouped(MOST_ROWS)));
        }
        widgets::rows(ui, "log traces", log.trace_count().min(MOST_ROWS), None, |ui, at| {
            let trace = open_log.judged().filter(|_| self.by_severity).map_or(at, |it| it.by_severity[at]);
            let judgement = open_log.judged().map(|it| &it.traces[trace]);
            let (name, detail) = (
                format!("Trace {}", log.name(trace)),
                judgement.map_or_else(|| counted(log.events(trace).len(), "event"), brief),
            );
            let (response, mut rect) =
                widgets::row(ui, &format!("{name} in the log: {detail}"), trace == open_log.chosen, false);
            let (sign, colour) = judgement.map_or(("", cx.palette.weak), |it| look(cx.palette, it.verdict()));
            paint_text(ui, &mut rect, Align::Max, &format!("{detail} {sign}"), theme::small(), colour);
            paint_text(ui, &mut rect, Align::Min, &name, theme::body(), cx.palette.text);
            cx.on_click(&response, || Message::OpenLogged(trace, None));
        });
    }

    fn events(&mut self, ui: &mut Ui, cx: PanelContext<'_>, open_log: &OpenLog, log: &Log) {
        let (trace, palette) = (open_log.chosen.min(log.trace_count() - 1), cx.palette);
        let judged = open_log.judged().map(|verdicts| (verdicts, &verdicts.traces[trace]));
        if let Some((verdicts, judgement)) = judged {
            let area = egui::ScrollArea::vertical().id_salt("verdict").max_height(ui.available_height() * 0.5);
            area.show(ui, focus::followed(|ui| reasons(ui, cx, verdicts, judgement, trace)));
            ui.separator();
        }
        let (events, failure) = (log.events(trace), judged.and_then(|(_, it)| it.failure.as_ref()).map(|(at, _)| *at));
        let first = failure.unwrap_or(0).saturating_sub(MOST_ROWS / 2).min(events.len().saturating_sub(MOST_ROWS));
        if events.len() > MOST_ROWS {
            widgets::caption(
                ui,
                format!("Events {} to {} of {}", grouped(first + 1), grouped(first + MOST_ROWS), grouped(events.len())),
            );
        }
        let reveal = widgets::has_changed(&mut self.revealed, (trace, failure))
            .then(|| failure.map_or(0, |at| at.saturating_sub(first + 1)));
        widgets::rows(ui, "log events", events.len().min(MOST_ROWS), reveal, |ui, row| {
            let (position, text) = (first + row + 1, widgets::pretty(log.label(events[first + row])));
            let is_it = failure == Some(position);
            let (response, mut rect) = widgets::row(
                ui,
                &format!("Event {position}: {text}{}", if is_it { ", falsifying" } else { "" }),
                is_it,
                false,
            );
            paint_text(ui, &mut rect, Align::Min, &grouped(position), theme::small(), palette.weak);
            rect.min.x = rect.min.x.max(response.rect.left() + 34.0);
            log.time(trace, position - 1).into_iter().for_each(|time| {
                let since = time - (0..position).find_map(|at| log.time(trace, at)).unwrap_or(time);
                paint_text(ui, &mut rect, Align::Max, &format!("{since:.3} s"), theme::small(), palette.weak);
            });
            paint_text(
                ui,
                &mut rect,
                Align::Min,
                &text,
                theme::small(),
                if is_it { palette.violated } else { palette.text },
            );
            cx.on_click(&response, || Message::OpenLogged(trace, Some(position)));
        });
    }
}

fn look(palette: Palette, verdict: Verdict) -> (&'static str, Color32) {
    [(icon::X_CIRCLE, palette.violated), (icon::QUESTION, palette.blocked), (icon::CHECK_CIRCLE, palette.requested)]
        [verdict as usize]
}

fn word(verdict: Verdict) -> &'static str {
    ["false", "not sure", "true so far"][verdict as usize]
}

fn brief(judgement: &Judgement) -> String {
    let at = judgement.failure.as_ref().map(|(at, _)| format!(" at {}", grouped(at))).unwrap_or_default();
    let by = judgement.severity().filter(|&by| by > 0).map(|by| format!(", by {}", grouped(by))).unwrap_or_default();
    format!("{}{at}{by}", word(judgement.verdict()))
}

fn summary(ui: &mut Ui, palette: Palette, verdicts: &Verdicts) {
    ui.horizontal(|ui| {
        for (verdict, count) in Verdict::ALL.into_iter().zip(verdicts.counts) {
            let (sign, colour) = look(palette, verdict);
            ui.colored_label(
                if count > 0 { colour } else { palette.weak },
                format!("{sign} {} {}", grouped(count), word(verdict)),
            );
        }
    });
}

fn reasons(ui: &mut Ui, cx: PanelContext<'_>, verdicts: &Verdicts, judgement: &Judgement, trace: usize) {
    let (program, palette) = (&verdicts.program, cx.palette);
    let event_link = |ui: &mut Ui, at: usize| {
        cx.on_click(&ui.link(RichText::new(format!("event\u{a0}{}", grouped(at))).small()), || {
            Message::OpenLogged(trace, Some(at))
        })
    };
    ui.spacing_mut().interact_size.y = 18.0;
    if let Some((at, failure)) = &judgement.failure {
        ui.horizontal_wrapped(|ui| {
            widgets::sentence(ui, &format!("{}.", failure.reason), look(palette, judgement.verdict()).1);
            event_link(ui, *at);
        });
    }
    ui.horizontal_wrapped(|ui| {
        let (settled, others): (Vec<_>, Vec<_>) =
            judgement.guarantees(program).partition(|(_, verdict, _)| *verdict == Verdict::TrueSoFar);
        for (scenario, verdict, at) in others {
            let ((icon, colour), name) = (look(palette, verdict), &program.spec.scenarios[scenario].name);
            let text = format!("{name}{}", at.map(|at| format!(" at {}", grouped(at))).unwrap_or_default());
            let chip = widgets::chip(ui, theme::Sign { icon, word: word(verdict), colour }, &text, false)
                .on_hover_text(word(verdict));
            cx.on_click(&chip, || Message::OpenLogged(trace, at.or(Some(usize::MAX))));
        }
        let names: Vec<&str> = settled.iter().map(|(it, ..)| program.spec.scenarios[*it].name.as_str()).collect();
        widgets::caption(ui, format!("{} true so far", counted(names.len(), "guarantee")))
            .on_hover_text(names.join("\n"));
    });
    for (text, at, span) in judgement.remarks(program) {
        ui.horizontal_wrapped(|ui| {
            widgets::sentence(ui, &text, palette.text);
            event_link(ui, at);
            cx.line_link(ui, program, span);
        });
    }
    judgement.caveats().for_each(|caveat| _ = widgets::caption(ui, caveat));
}
