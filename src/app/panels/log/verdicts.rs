//! The log's traces with their verdicts, and the events of one of them.

use egui::{Align, Color32, RichText, Ui};
use service::logs::{Judgement, Log, Verdict};
use service::text::{counted, duration, grouped};
use service::{Error, Verdicts};

use super::{Picked, reworded};
use crate::message::{LogView, Message, Part};
use crate::model::OpenLog;
use crate::panels::PanelContext;
use crate::theme::{self, Palette, Sign, icon};
use crate::widgets::{self, paint_text};
use crate::{containers, focus, job_status};

/// A scroll bar cannot tell more rows apart than this.
const MOST_ROWS: usize = 100_000;

#[derive(Default)]
pub(super) struct TraceList {
    /// While there are some, only they are listed.
    pub picked: Option<Picked>,
    by_severity: bool,
    /// The trace that the list was last scrolled to.
    followed: Option<(usize, bool)>,
    /// The trace, and the position of its failure.
    revealed: Option<(usize, Option<usize>)>,
}

impl TraceList {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, open_log: &OpenLog, log: &Log) {
        ui.horizontal_wrapped(|ui| {
            open_log.judged().filter(|it| !it.is_nothing_judged).into_iter().for_each(|it| summary(ui, cx.palette, it));
            options(ui, cx, open_log);
        });
        if let Some(Error::Input(problem)) = open_log.verdicts.error() {
            ui.horizontal_wrapped(|ui| refusal(ui, cx, open_log, &problem.headline()));
        } else if let Some(cause) = job_status::show(ui, &open_log.verdicts).and_then(|it| it.outcome.reason()) {
            let (colour, text) = (cx.palette.blocked, format!("This is no pass: {}.", reworded(open_log, cause)));
            widgets::banner(ui, colour, |ui| _ = widgets::sentence(ui, &text, colour));
        }
        let others =
            open_log.judged().into_iter().flat_map(|it| it.warnings.iter().skip(it.outcome.reason().iter().len()));
        if let warnings @ [first, rest @ ..] = &Vec::from_iter(others.map(|it| &*it.message))[..] {
            let more = if rest.is_empty() { String::new() } else { format!(" And {} more.", rest.len()) };
            widgets::sentence(ui, &format!("Warning: {first}.{more}"), cx.palette.blocked)
                .on_hover_ui(|ui| _ = widgets::sentence(ui, &warnings.join("\n"), cx.palette.text));
        }
        if log.trace_count() > 0 {
            containers::beside(ui, "log traces", 215.0, |ui| self.traces(ui, cx, open_log, log));
            containers::rest(ui, egui::Frame::NONE, |ui| self.events(ui, cx, open_log, log));
        }
    }

    fn traces(&mut self, ui: &mut Ui, cx: PanelContext<'_>, open_log: &OpenLog, log: &Log) {
        if let Some(Picked { title, .. }) = &self.picked {
            let sign = Sign { icon: icon::X, word: "List all, and not only", colour: cx.palette.accent };
            if widgets::chip(ui, sign, title, false).on_hover_text(format!("{title}\nClick to list all.")).clicked() {
                self.picked = None;
            }
        } else {
            let orders = [(false, "In order"), (true, "By severity")];
            widgets::choice(ui, "Order of the traces", &mut self.by_severity, &orders);
        }
        let count = self.picked.as_ref().map_or(log.trace_count(), |it| it.traces.len());
        if count > MOST_ROWS {
            widgets::caption(ui, format!("The first {}; Traces has all", grouped(MOST_ROWS)));
        }
        let trace_at = |at: usize| match &self.picked {
            Some(picked) => picked.traces[at] as usize,
            None => open_log.judged().filter(|_| self.by_severity).map_or(at, |it| it.by_severity[at]),
        };
        let has_moved = widgets::has_changed(&mut self.followed, (open_log.chosen, self.picked.is_some()));
        let reveal = has_moved.then(|| (0..count.min(MOST_ROWS)).find(|&at| trace_at(at) == open_log.chosen)).flatten();
        widgets::rows(ui, "log traces", count.min(MOST_ROWS), reveal, |ui, at| {
            let trace = trace_at(at);
            let judgement = open_log.judged().map(|it| &it.traces[trace]);
            let (name, detail) = (
                format!("Trace {}", log.name(trace)),
                judgement.map_or_else(|| counted(log.events(trace).len(), "event"), brief),
            );
            let (response, mut rect) =
                widgets::row(ui, &format!("{name} in the log: {detail}"), trace == open_log.chosen, false);
            let verdict = judgement.filter(|it| !is_idle(it)).map(Judgement::verdict);
            let (sign, colour) = verdict.map_or(("", cx.palette.weak), |it| look(cx.palette, it));
            let colour = verdict.zip(open_log.judged()).map_or(colour, |(it, all)| trusted(cx.palette, it, all));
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
                let since = time.seconds_since((0..position).find_map(|at| log.time(trace, at)).unwrap_or(time));
                paint_text(ui, &mut rect, Align::Max, &duration(since), theme::small(), palette.weak);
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

pub(super) fn look(palette: Palette, verdict: Verdict) -> (&'static str, Color32) {
    [(icon::X_CIRCLE, palette.violated), (icon::QUESTION, palette.blocked), (icon::CHECK_CIRCLE, palette.requested)]
        [verdict as usize]
}

/// Where some of the log could not be judged, a trace that shows no violation has not been proved to have none.
fn trusted(palette: Palette, verdict: Verdict, all: &Verdicts) -> Color32 {
    if verdict == Verdict::TrueSoFar && !all.warnings.is_empty() { palette.weak } else { look(palette, verdict).1 }
}

fn refusal(ui: &mut Ui, cx: PanelContext<'_>, open_log: &OpenLog, cause: &str) {
    let (advice, link, view) = match cause.contains("has no event") || cause.contains("unknown event") {
        true => {
            let advice = "Open the spec that this log belongs to, skip the undeclared events, or";
            (advice, "make a spec from the log.", LogView::NewSpec)
        }
        false => ("", "Say how to read the log.", LogView::Columns),
    };
    let cause = widgets::pretty(&reworded(open_log, cause));
    widgets::sentence(
        ui,
        &format!("No verdicts: {}. {advice}", cause.trim_end_matches(['?', '.'])),
        cx.palette.blocked,
    );
    cx.on_click(&ui.link(link), || Message::ShowLog(view));
}

fn word(verdict: Verdict) -> &'static str {
    ["false", "not sure", "true so far"][verdict as usize]
}

/// Whether it passes only because none of its events was judged.
fn is_idle(judgement: &Judgement) -> bool {
    judgement.judged == 0 && judgement.verdict() == Verdict::TrueSoFar
}

fn brief(judgement: &Judgement) -> String {
    if is_idle(judgement) {
        return "nothing judged".to_owned();
    }
    let at = judgement.failure.as_ref().map(|(at, _)| format!(" at {}", grouped(at))).unwrap_or_default();
    let by = judgement.severity().filter(|&by| by > 0).map(|by| format!(", by {}", grouped(by))).unwrap_or_default();
    format!("{}{at}{by}", word(judgement.verdict()))
}

fn summary(ui: &mut Ui, palette: Palette, verdicts: &Verdicts) {
    for (verdict, count) in Verdict::ALL.into_iter().zip(verdicts.counts) {
        let ((sign, _), colour) = (look(palette, verdict), trusted(palette, verdict, verdicts));
        let text = format!("{sign}\u{a0}{} {}", grouped(count), word(verdict));
        ui.colored_label(if count > 0 { colour } else { palette.weak }, text);
    }
    ui.add_space(theme::GAP);
}

fn options(ui: &mut Ui, cx: PanelContext<'_>, open_log: &OpenLog) {
    let mut options = open_log.options;
    for (value, name, help) in [
        (&mut options.complete, "Complete", "The traces are over, so a must that is open at the end is a failure"),
        (&mut options.watch_only, "Watch only", "Let any event occur, and judge by requirements and monitors alone"),
        (&mut options.skip_undeclared, "Skip undeclared", "Pass over the events that the spec does not declare"),
    ] {
        ui.checkbox(value, name).on_hover_text(help);
    }
    cx.offer(options, &open_log.options, Message::ReplayWith);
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
            if ui.link(RichText::new("causes").small()).clicked() {
                cx.send(Message::OpenLogged(trace, None));
                cx.send(Message::Explain(Part::Causes));
            }
        });
    }
    ui.horizontal_wrapped(|ui| {
        if is_idle(judgement) {
            widgets::caption(ui, "None of its events was judged.");
            return;
        }
        let (settled, others): (Vec<_>, Vec<_>) =
            judgement.guarantees(program).partition(|(_, verdict, _)| *verdict == Verdict::TrueSoFar);
        for (scenario, verdict, at) in others {
            let ((icon, colour), name) = (look(palette, verdict), &program.spec.scenarios[scenario].name);
            let text = format!("{name}{}", at.map(|at| format!(" at {}", grouped(at))).unwrap_or_default());
            let chip = widgets::chip(ui, Sign { icon, word: word(verdict), colour }, &text, false)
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
