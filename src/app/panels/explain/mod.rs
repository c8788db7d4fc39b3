//! Where the cause of the selected violations lies. Each part is worked out when it is first looked at.

mod remedies;
mod suspects;

use std::sync::Arc;

use egui::{RichText, Ui};
use service::diagnosis::{Defect, Finding, Passage};
use service::engine::Program;
use service::sets::{Alphabet, Trace, align};
use service::text::counted;
use service::{Same, budget};

use crate::message::{Message, Part};
use crate::model::Session;
use crate::panels::context::PanelContext;
use crate::{containers, job_status, theme, widgets};

/// A run of any length has a slice, and a frame lays out only this much of it.
const MOST_FINDINGS: usize = 150;

#[derive(Default)]
pub(super) struct Explain {
    remedies: remedies::Remedies,
}

impl Explain {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        parts(ui, cx);
        let explained = &session.explained;
        match (cx.model.pointed.part, explained.defect()) {
            (Part::Coverage, _) => remedies::coverage(ui, cx, session),
            (Part::Causes, _) if explained.run.is_some() => {
                containers::rest(ui, egui::Frame::NONE, |ui| {
                    containers::scrolled(ui, "causes", |ui| self.causes(ui, cx, session))
                });
            }
            (Part::Turning, Some(defect)) => self.turning(ui, cx, session, defect),
            (Part::Suspects, Some(defect)) => {
                let repairs = remedies::search(ui, cx, session, defect);
                let question = explained
                    .suspects
                    .shared_answer()
                    .zip(repairs.as_ref())
                    .map(|(suspects, repairs)| (Same::of(defect), Same::of(suspects), Same::of(repairs)));
                let ranked = question
                    .map(|it| cx.ask(it, |(defect, suspects, repairs)| Ok(suspects.with_repairs(&defect, &repairs))));
                let ranked = ranked.as_ref().and_then(|it| it.answer()).or(explained.suspects.answer());
                ranked
                    .into_iter()
                    .for_each(|it| containers::scrolled(ui, "suspects", |ui| suspects::show(ui, cx, defect, it)));
            }
            (Part::Patterns, Some(defect)) => {
                if let Some(patterns) = cx.answer(ui, Same::of(defect), |it| Ok(it.patterns())) {
                    containers::scrolled(ui, "patterns", |ui| passages(ui, cx, &session.program, &patterns));
                }
            }
            (Part::Isolate, Some(defect)) => remedies::isolation(ui, cx, defect),
            (Part::Repairs, Some(defect)) => self.remedies.repairs(ui, cx, session, defect),
            _ if explained.is_of_log_alone => widgets::hint(
                ui,
                "This failure is in the log, and not among the spec's own runs. Only Causes can tell of it.",
            ),
            _ => match (session.exploration(), job_status::show(ui, &explained.defect)) {
                (None, _) => widgets::hint(ui, "The explanation appears when the search is done."),
                (Some(it), Some(_)) => widgets::hint(
                    ui,
                    &format!("{} Coverage shows whether the requirements could fail at all.", it.verdict()),
                ),
                _ => {}
            },
        }
    }

    fn causes(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let explained = &session.explained;
        let subject = explained.defect().zip(explained.run.as_ref());
        if let Some((defect, run)) = subject {
            summary(ui, cx, session, defect, run);
        }
        ui.horizontal_wrapped(|ui| {
            let mut shows_marks = cx.model.shows_marks == Some(true);
            if ui
                .checkbox(&mut shows_marks, "Mark the run and the source")
                .on_hover_text("Dim the steps that are no cause, and show heat in Source")
                .changed()
            {
                cx.send(Message::ShowMarks(shows_marks));
            }
            let Some((defect, run)) = subject else { return };
            if !explained.is_of_own_run() {
                return cx.on_click(&ui.button("Open this shortest run"), || Message::OpenTrace(Trace::clone(run)));
            }
            let shrunk = cx.answer(ui, (Same::of(defect), run.clone()), |(defect, run)| Ok(defect.shrink(&run)));
            if let Some(shrunk) = shrunk.as_deref().filter(|it| it.events.len() < run.events.len()) {
                let button = ui.button(format!("Shrink to {}", counted(shrunk.events.len(), "event")));
                cx.on_click(&button.on_hover_text("Leave out every event that the violation can do without"), || {
                    Message::OpenTrace(shrunk.clone())
                });
            }
        });
        let Some((_, account)) = job_status::show(ui, &explained.account) else { return };
        for passage in account {
            let title = format!("{} ({})", passage.title, counted(passage.findings.len(), "line"));
            let section = egui::CollapsingHeader::new(title)
                .id_salt((&passage.title, subject.is_none()))
                .default_open(subject.is_none());
            section.show(ui, |ui| findings(ui, cx, &session.program, passage));
        }
        let Some((defect, _)) = subject else { return };
        ui.collapsing("What all failing runs share", |ui| {
            if let Some(shared) = cx.answer(ui, Same::of(defect), |it| Ok(it.shared_causes())) {
                passages(ui, cx, &session.program, &*shared);
            }
            widgets::caption(ui, defect.basis());
        });
    }

    fn turning(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session, defect: &Arc<Defect>) {
        let Some(run) = &session.explained.run else { return };
        let turning = cx.answer(ui, (Same::of(defect), run.clone()), |(defect, run)| {
            budget::announce("Comparing runs");
            let nearest = defect.nearest_passing(&run).map(|passing| (align(&run.events, &passing.events), passing));
            Ok((defect.turning_points(&run), nearest.map(|(rows, passing)| (passing, rows))))
        });
        let Some((found, nearest)) = turning.as_deref() else { return };
        if let Some((passing, rows)) = nearest {
            let panel = egui::Panel::right("nearest")
                .frame(egui::Frame::NONE.inner_margin(egui::Margin { left: 8, ..egui::Margin::ZERO }));
            panel.show_separator_line(false).resizable(false).exact_size(ui.available_width() * 0.5).show(ui, |ui| {
                ui.columns(2, |columns| {
                    columns
                        .iter_mut()
                        .zip(["This run", "The nearest passing run"])
                        .for_each(|(ui, it)| widgets::heading(ui, it))
                });
                super::traces::aligned_rows(ui, cx, &Alphabet::Spec(session.program.clone()), rows, |at| {
                    let side = usize::from(rows[at][0].is_none());
                    let step = rows[..=at].iter().filter(|row| row[side].is_some()).count();
                    cx.send(Message::OpenStep([&**run, passing][side].clone(), step));
                });
            });
        }
        containers::rest(ui, egui::Frame::NONE, |ui| {
            containers::scrolled(ui, "turning", |ui| {
                passages(ui, cx, &session.program, found);
                widgets::caption(ui, defect.basis());
            })
        });
    }
}

/// It says more as repairs are found.
fn summary(ui: &mut Ui, cx: PanelContext<'_>, session: &Session, defect: &Arc<Defect>, run: &Arc<Trace>) {
    let repairs = remedies::search(ui, cx, session, defect);
    let Some(suspects) = session.explained.suspects.shared_answer() else { return };
    let question = (Same::of(defect), run.clone(), Same::of(suspects), repairs.as_ref().map(Same::of));
    let summary = cx.answer(ui, question, |(defect, run, suspects, repairs)| {
        let ranked = repairs.as_ref().map(|it| suspects.with_repairs(&defect, it));
        Ok(defect.summary(&run, ranked.as_ref().unwrap_or(&suspects), repairs.as_ref().map(|it| &***it)))
    });
    let Some(summary) = summary else { return };
    widgets::banner(ui, cx.palette.accent, |ui| {
        findings(ui, cx, &session.program, &summary);
        if repairs.is_some_and(|it| it.convincing() > 0) {
            cx.on_click(&ui.button("See the repairs"), || Message::Explain(Part::Repairs));
        }
    });
}

fn parts(ui: &mut Ui, cx: PanelContext<'_>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (part, name, help) in Part::ALL {
            let button = ui.selectable_label(cx.model.pointed.part == part, name).on_hover_text(help);
            cx.on_click(&button, || Message::Explain(part));
        }
    });
}

fn passages(ui: &mut Ui, cx: PanelContext<'_>, program: &Program, passages: &[Passage]) {
    ui.spacing_mut().item_spacing.y = 3.0;
    for passage in passages.iter().filter(|passage| !passage.findings.is_empty()) {
        if !passage.title.is_empty() {
            widgets::heading(ui, &passage.title);
        }
        findings(ui, cx, program, passage);
    }
}

fn findings(ui: &mut Ui, cx: PanelContext<'_>, program: &Program, passage: &Passage) {
    ui.spacing_mut().item_spacing.y = 3.0;
    passage.findings.iter().take(MOST_FINDINGS).for_each(|it| finding(ui, cx, program, passage.run.as_ref(), it));
    if let Some(more @ 1..) = passage.findings.len().checked_sub(MOST_FINDINGS) {
        widgets::caption(ui, format!("{} more. Shrink the run to see fewer.", counted(more, "line")));
    }
}

fn finding(ui: &mut Ui, cx: PanelContext<'_>, program: &Program, run: Option<&Trace>, finding: &Finding) {
    let id = ui.id().with((&finding.text, finding.step));
    let is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let indent = egui::Margin { left: 12 * finding.depth.min(8) as i8, right: 10, ..egui::Margin::ZERO };
    egui::Frame::NONE.inner_margin(indent).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = theme::ROW - 5.0;
        ui.horizontal_wrapped(|ui| {
            widgets::sentence(ui, &finding.text, if finding.is_key { cx.palette.blocked } else { cx.palette.text });
            if let Some((run, step)) = run.zip(finding.step) {
                cx.on_click(&ui.link(RichText::new(format!("step\u{a0}{step}")).small()), || {
                    Message::OpenStep(run.clone(), step)
                });
            }
            finding.span.into_iter().for_each(|span| cx.line_link(ui, program, span));
            if finding.breakdown.as_ref().is_some_and(|it| !it.parts.is_empty())
                && ui.link(RichText::new(if is_open { "hide values" } else { "values" }).small()).clicked()
            {
                ui.data_mut(|data| data.insert_temp(id, !is_open));
            }
        });
        finding.breakdown.iter().filter(|_| is_open).for_each(|it| super::breakdown::show(ui, cx, it, true));
    });
}
