//! Where the cause of the selected violations lies. Each part is worked out when it is first looked at.

mod remedies;
mod suspects;

use std::sync::Arc;

use egui::{RichText, Ui};

use super::run_list::RunList;
use super::{Shell, scrolled};
use crate::app::message::Message;
use crate::app::model::Session;
use crate::app::theme;
use crate::app::widgets;
use crate::app::worker::{Job, Same};
use crate::engine::Program;
use crate::explain::{Defect, Finding, Passage};
use crate::text::counted;
use crate::traces::{Aligned, Alphabet, Trace, align};

/// A run of any length has a slice, and a frame lays out only this much of it.
const MOST_FINDINGS: usize = 150;

#[derive(Clone, Copy, Default, PartialEq)]
enum Part {
    #[default]
    Causes,
    Turning,
    Suspects,
    Patterns,
    Isolate,
    Repairs,
    Coverage,
}

type OfRun = (Same<Defect>, Arc<Trace>);
type Turning = (Vec<Passage>, Option<(Trace, Vec<Aligned>)>);

#[derive(Default)]
pub(super) struct Explain {
    part: Part,
    shared: Job<Same<Defect>, [Passage; 2]>,
    shrunk: Job<OfRun, Trace>,
    turning: Job<OfRun, Turning>,
    patterns: Job<Same<Defect>, Vec<Passage>>,
    remedies: remedies::Remedies,
}

impl Explain {
    pub fn show(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session, run_list: &mut RunList) {
        self.parts(ui);
        let explained = &session.explained;
        match (self.part, explained.defect()) {
            (Part::Coverage, _) => self.remedies.coverage(ui, shell, session),
            (Part::Causes, _) if explained.run.is_some() => {
                if explained.is_of_own_run() && ui.available_width() > 560.0 {
                    super::beside(ui, "explained run", 190.0, |ui| run_list.show(ui, shell, session));
                }
                super::rest(ui, egui::Frame::NONE, |ui| scrolled(ui, "causes", |ui| self.causes(ui, shell, session)));
            }
            (Part::Turning, Some(defect)) => self.turning(ui, shell, session, defect),
            (Part::Suspects, Some(defect)) => {
                let repairs = self.remedies.search(ui, shell, session, defect).map(|(_, suspects)| suspects);
                let ranked = repairs.or(explained.suspects.current().map(|it| &**it));
                ranked.into_iter().for_each(|it| scrolled(ui, "suspects", |ui| suspects::show(ui, shell, defect, it)));
            }
            (Part::Patterns, Some(defect)) => {
                self.patterns.ask(shell.workers, Same::of(defect), |it| it.0.patterns());
                resumable(ui, shell, &mut self.patterns)
                    .into_iter()
                    .for_each(|it| scrolled(ui, "patterns", |ui| passages(ui, shell, &session.program, it)));
            }
            (Part::Isolate, Some(defect)) => self.remedies.isolation(ui, shell, defect),
            (Part::Repairs, Some(defect)) => self.remedies.repairs(ui, shell, session, defect),
            _ => match (session.exploration(), shell.awaited(ui, &explained.defect)) {
                (None, _) => widgets::hint(ui, "The explanation appears when the search is done."),
                (Some(it), Some(_)) => widgets::hint(
                    ui,
                    &format!("{} Coverage shows whether the requirements could fail at all.", it.verdict()),
                ),
                _ => {}
            },
        }
    }

    fn parts(&mut self, ui: &mut Ui) {
        let parts = [
            (Part::Causes, "Causes", "What led to the violation, and what failed to happen"),
            (Part::Turning, "Turning point", "Where failing and passing runs part"),
            (Part::Suspects, "Suspects", "Which scenario is most likely at fault"),
            (Part::Patterns, "Patterns", "The different ways into the group"),
            (Part::Isolate, "Isolate", "The fewest scenarios that show the defect"),
            (Part::Repairs, "Repairs", "Checked edits that remove it"),
            (Part::Coverage, "Coverage", "What no run uses, and whether each requirement can fail"),
        ];
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (part, name, help) in parts {
                ui.selectable_value(&mut self.part, part, name).on_hover_text(help);
            }
        });
    }

    fn causes(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session) {
        let explained = &session.explained;
        let subject = explained.defect().zip(explained.run.as_ref());
        ui.horizontal_wrapped(|ui| {
            let mut shows_marks = shell.model.shows_marks == Some(true);
            if ui
                .checkbox(&mut shows_marks, "Mark the run and the source")
                .on_hover_text("Dim the steps that are no cause, and show heat in Source")
                .changed()
            {
                shell.send(Message::ShowMarks(shows_marks));
            }
            let Some((defect, run)) = subject else { return };
            self.shrunk.ask(shell.workers, (Same::of(defect), run.clone()), |(defect, run)| defect.0.shrink(&run));
            if !explained.is_of_own_run() {
                shell.on_click(&ui.button("Open this shortest run"), || Message::OpenTrace(Trace::clone(run)));
            } else if let Some(shrunk) = self.shrunk.current().filter(|it| it.events.len() < run.events.len()) {
                let button = ui.button(format!("Shrink to {}", counted(shrunk.events.len(), "event")));
                shell
                    .on_click(&button.on_hover_text("Leave out every event that the violation can do without"), || {
                        Message::OpenTrace(shrunk.clone())
                    });
            }
        });
        let Some((_, account)) = explained.account.current() else { return };
        passages(ui, shell, &session.program, account);
        if let Some((defect, _)) = subject {
            self.shared.ask(shell.workers, Same::of(defect), |it| it.0.shared_causes());
            self.shared.current().into_iter().for_each(|shared| passages(ui, shell, &session.program, shared));
            widgets::caption(ui, defect.basis());
        }
    }

    fn turning(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session, defect: &Arc<Defect>) {
        let Some(run) = &session.explained.run else { return };
        self.turning.ask(shell.workers, (Same::of(defect), run.clone()), |(Same(defect), run)| {
            let nearest = defect.nearest_passing(&run).map(|passing| (align(&run.events, &passing.events), passing));
            (defect.turning_points(&run), nearest.map(|(rows, passing)| (passing, rows)))
        });
        let Some((found, nearest)) = self.turning.current() else { return widgets::hint(ui, "Comparing runs…") };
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
                super::traces::aligned_rows(ui, shell, &Alphabet::Spec(session.program.clone()), rows, |at| {
                    let side = usize::from(rows[at][0].is_none());
                    let step = rows[..=at].iter().filter(|row| row[side].is_some()).count();
                    shell.send(Message::OpenStep([&**run, passing][side].clone(), step));
                });
            });
        }
        super::rest(ui, egui::Frame::NONE, |ui| {
            scrolled(ui, "turning", |ui| {
                passages(ui, shell, &session.program, found);
                widgets::caption(ui, defect.basis());
            })
        });
    }
}

/// Like `Shell::awaited`, and offers to do cancelled work again.
fn resumable<'j, K, T>(ui: &mut Ui, shell: Shell<'_>, job: &'j mut Job<K, T>) -> Option<&'j T> {
    if job.was_cancelled() && ui.button("Cancelled. Start again").clicked() {
        *job = Job::default();
    }
    shell.awaited(ui, job)
}

fn passages(ui: &mut Ui, shell: Shell<'_>, program: &Program, passages: &[Passage]) {
    ui.spacing_mut().item_spacing.y = 3.0;
    for passage in passages.iter().filter(|passage| !passage.findings.is_empty()) {
        if !passage.title.is_empty() {
            widgets::heading(ui, &passage.title);
        }
        passage
            .findings
            .iter()
            .take(MOST_FINDINGS)
            .for_each(|it| finding(ui, shell, program, passage.run.as_ref(), it));
        if let Some(more @ 1..) = passage.findings.len().checked_sub(MOST_FINDINGS) {
            widgets::caption(ui, format!("{} more. Shrink the run to see fewer.", counted(more, "line")));
        }
    }
}

fn finding(ui: &mut Ui, shell: Shell<'_>, program: &Program, run: Option<&Trace>, finding: &Finding) {
    let indent = egui::Margin { left: 12 * finding.depth.min(8) as i8, right: 10, ..egui::Margin::ZERO };
    egui::Frame::NONE.inner_margin(indent).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = theme::ROW - 5.0;
        ui.horizontal_wrapped(|ui| {
            widgets::sentence(
                ui,
                &finding.text,
                if finding.is_key { shell.palette.blocked } else { shell.palette.text },
            );
            if let Some((run, step)) = run.zip(finding.step) {
                shell.on_click(&ui.link(RichText::new(format!("step\u{a0}{step}")).small()), || {
                    Message::OpenStep(run.clone(), step)
                });
            }
            finding.span.into_iter().for_each(|span| shell.line_link(ui, program, span));
        });
    });
}
