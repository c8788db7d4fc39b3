//! The parts of Cause that try other versions of the spec, and offer to apply them.

use std::sync::Arc;

use egui::{RichText, Ui};
use service::Same;
use service::diagnosis::{self, Defect, Feedback, Meaning, PlayIn, Repair, Repairs};
use service::engine::{Config, EventId};
use service::sets::Trace;

use super::passages;
use crate::message::Message;
use crate::model::Session;
use crate::panels::context::PanelContext;
use crate::{theme, widgets};

#[derive(Default)]
pub(super) struct Remedies {
    /// The description of the repair whose diff is on show.
    unfolded: String,
}

impl Remedies {
    pub fn best(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session, repairs: &Arc<Repairs>) {
        repairs.remarks().for_each(|it| _ = widgets::sentence(ui, &it, cx.palette.text));
        self.cards(ui, cx, session, repairs, 0..repairs.convincing().min(1));
        if session.explained.repairs.running().is_none() {
            match repairs.convincing() {
                0 => _ = widgets::caption(ui, repairs.extent()),
                _ => question(ui, cx, session, repairs),
            }
        }
        what_was_said(ui, cx, session);
    }

    pub fn others(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session, repairs: &Repairs) {
        self.cards(ui, cx, session, repairs, 1..repairs.convincing());
        widgets::caption(ui, repairs.extent());
        if repairs.convincing() < repairs.found.len() {
            widgets::heading(ui, "Changes that weaken a requirement");
            self.cards(ui, cx, session, repairs, repairs.convincing()..repairs.found.len());
        }
    }

    fn cards(
        &mut self,
        ui: &mut Ui,
        cx: PanelContext<'_>,
        session: &Session,
        repairs: &Repairs,
        positions: std::ops::Range<usize>,
    ) {
        for (at, repair) in positions.map(|at| (at, &repairs.found[at])) {
            if card(ui, cx, session, (at + 1, repair), repair.description == self.unfolded) {
                self.unfolded.clone_from(&repair.description);
            }
        }
    }
}

fn feedback(session: &Session) -> Feedback {
    session.explained.heeded.as_ref().map(|(_, it, _)| it.clone()).unwrap_or_default()
}

fn say(cx: PanelContext<'_>, session: &Session, add: impl FnOnce(&mut Feedback)) {
    let mut said = feedback(session);
    add(&mut said);
    cx.send(Message::Feedback(said));
}

fn run_text(session: &Session, run: &[EventId]) -> String {
    Vec::from_iter(run.iter().map(|&it| format!("`{}`", widgets::event_text(&session.program, it).replace('`', ""))))
        .join(", ")
}

fn question(ui: &mut Ui, cx: PanelContext<'_>, session: &Session, repairs: &Arc<Repairs>) {
    let job = cx.ask(&cx.caches.question, Same::of(repairs), |it| Ok(it.question()));
    let Some(Some(run)) = job.answer() else { return };
    ui.collapsing("Other repairs fit too. Answer a question to choose", |ui| {
        let (before, last) = run.split_at(run.len() - 1);
        let when = if before.is_empty() {
            "at the start?".to_owned()
        } else {
            format!("after this run? {}", run_text(session, before))
        };
        widgets::sentence(ui, &format!("Should {} be possible {when}", run_text(session, last)), cx.palette.text);
        ui.horizontal(|ui| {
            for (label, is_possible) in [("Yes, it should", true), ("No, never", false)] {
                if ui.button(label).clicked() {
                    say(cx, session, |it| it.answers.push((run.clone(), is_possible)));
                }
            }
            cx.on_click(&ui.button("Show the run"), || Message::OpenTrace(Trace::of(before.to_vec(), 0)));
        });
        ui.add_space(theme::GAP);
    });
}

fn what_was_said(ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
    let (said, program) = (feedback(session), &session.program);
    for (run, is_possible) in &said.answers {
        let (word, meaning) =
            if *is_possible { ("Possible", Meaning::Test) } else { ("Not possible", Meaning::Impossible) };
        widgets::sentence(ui, &format!("{word}: {}", run_text(session, run)), cx.palette.weak);
        let state = &session.timeline.branch().states[0];
        let is_asked = ui.link(RichText::new("Keep this as a Test").small()).clicked();
        let written = is_asked.then(|| PlayIn { program, steps: run.clone(), other: None, state }.write(meaning));
        if let Some((description, text)) = written.flatten() {
            cx.send(Message::TryRepair(description, vec![(cx.model.document.number, text.as_str().into())]));
        }
    }
    if said != Feedback::default() {
        cx.on_click(&ui.button("Forget what I said"), || Message::Feedback(Feedback::default()));
    }
}

pub(super) fn isolation(ui: &mut Ui, cx: PanelContext<'_>, defect: &Arc<Defect>) {
    let Some(isolation) = cx.answer(ui, &cx.caches.isolation, Same::of(defect), |it| Ok(it.isolate())) else { return };
    let program = defect.program();
    ui.scope(|ui| {
        widgets::heading(ui, "The fewest scenarios");
        widgets::sentence(ui, &isolation.describe(program), cx.palette.text);
        cx.on_click(&ui.button("Switch all others off"), || Message::Configure(configured(cx, &isolation.config)));
        widgets::heading(ui, "Single switches");
        if isolation.toggles.is_empty() {
            ui.weak("No single switch makes it go.");
        }
        for toggle in &isolation.toggles {
            widgets::sentence(
                ui,
                &toggle.describe(program),
                if toggle.objection.is_some() { cx.palette.weak } else { cx.palette.text },
            );
            if toggle.objection.is_none() {
                let label = format!(
                    "Switch {} {}",
                    program.spec.scenarios[toggle.scenario].name,
                    if toggle.turns_on { "on" } else { "off" }
                );
                cx.on_click(&ui.button(label), || Message::Configure(configured(cx, &toggle.config)));
            }
        }
    });
}

pub(super) fn coverage(ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
    let Some(exploration) = session.exploration() else {
        return widgets::hint(ui, "Coverage appears when the search is done.");
    };
    let coverage = cx.answer(ui, &cx.caches.coverage, Same::of(exploration), |it| {
        Ok((diagnosis::probe_requirements(&it), diagnosis::coverage(&it)))
    });
    let (Some((probes, unused)), program) = (coverage.as_deref(), &session.program) else { return };
    ui.scope(|ui| {
        if !program.spec.is_program() {
            widgets::heading(
                ui,
                if probes.is_empty() { "No requirement or monitor is on" } else { "Can each requirement fail?" },
            );
        }
        for probe in probes {
            let (is_doubtful, name) =
                (probe.witness.is_none() || !probe.is_triggered, &program.spec.scenarios[probe.scenario].name);
            widgets::sentence(
                ui,
                &probe.describe(program),
                if is_doubtful { cx.palette.blocked } else { cx.palette.text },
            );
            let Some(witness) = &probe.witness else { continue };
            ui.horizontal(|ui| {
                let run = ui.button("Run its test").on_hover_text(RichText::new(&witness.test).font(theme::code()));
                widgets::describe(&run, egui::WidgetType::Button, &format!("Run the test of {name}"));
                cx.on_click(&run, || {
                    let mut config = configured(cx, &witness.config);
                    config.scenarios.retain(|other| other.lines().nth(1) != witness.test.lines().nth(1));
                    config.scenarios.push(witness.test.clone());
                    Message::Configure(config)
                });
                if ui.button("Copy the test").clicked() {
                    ui.ctx().copy_text(format!("{},\n", witness.test));
                }
            });
        }
        passages(ui, cx, program, unused);
        if unused.is_empty() {
            widgets::heading(ui, "Every scenario, statement and event is used");
        }
    });
}

fn configured(cx: PanelContext<'_>, config: &Config) -> Config {
    Config { is_lenient: false, scenarios: cx.model.config.scenarios.clone(), ..config.clone() }
}

/// Says whether the user asked to see its diff.
fn card(
    ui: &mut Ui,
    cx: PanelContext<'_>,
    session: &Session,
    (rank, repair): (usize, &Repair),
    is_unfolded: bool,
) -> bool {
    let (spec, palette, mut is_asked) = (&session.program.spec, cx.palette, false);
    let margin = egui::Margin { right: 10, ..egui::Margin::ZERO };
    egui::Frame::new()
        .fill(palette.canvas)
        .corner_radius(theme::ROUND)
        .inner_margin(theme::GAP)
        .outer_margin(margin)
        .show(ui, |ui| {
            ui.set_width(ui.available_width());
            widgets::sentence(ui, &format!("{rank}. {}", repair.labelled()), palette.text);
            ui.horizontal_wrapped(|ui| {
                let mut button = |name: &str| {
                    let response = ui.button(name);
                    widgets::describe(&response, egui::WidgetType::Button, &format!("{name} repair {rank}"));
                    response.clicked()
                };
                let (tries, applies) = (button("Try"), button("Apply"));
                is_asked = !is_unfolded && button("Show the change");
                if button("Not this") {
                    say(cx, session, |it| it.rejected.push(repair.description.clone()));
                }
                if let Some((subject, name)) = repair.subjects().find_map(|it| Some((it, it.name(spec)?)))
                    && button(&format!("{name} is right"))
                {
                    say(cx, session, |it| it.right.push(subject));
                }
                if tries || applies {
                    let mut config = cx.model.config.clone();
                    config.constants.retain(|name, _| repair.constants.iter().all(|(changed, _)| changed != name));
                    let texts = repair
                        .files(spec)
                        .filter_map(|[old, new]| Some((cx.model.document_of(old)?.number, new.text.as_str().into())));
                    cx.send(Message::TryRepair(repair.description.clone(), texts.collect()));
                    cx.offer(config, &cx.model.config, Message::Configure);
                }
                if applies {
                    cx.send(Message::ApplyRepair(true));
                }
            });
            ui.horizontal_wrapped(|ui| widgets::caption(ui, repair.figures()));
            if is_unfolded {
                ui.spacing_mut().item_spacing.y = 0.0;
                let diff = repair.diff(spec);
                let lines = || diff.lines().filter(|line| !line.starts_with('@') && !line.starts_with("+++ "));
                let indents =
                    lines().filter(|line| !line.starts_with("--- ")).filter_map(|line| line[1..].find(|it| it != ' '));
                let indent = indents.min().unwrap_or(0);
                for line in lines() {
                    let colour = [('-', palette.violated), ('+', palette.requested)]
                        .into_iter()
                        .find(|(sign, _)| line.starts_with(*sign));
                    let text = match line.strip_prefix("--- ") {
                        Some(file) => format!("In {file}:"),
                        None => format!("{} {}", &line[..1], line.get(1 + indent..).unwrap_or_default()),
                    };
                    ui.add(
                        egui::Label::new(
                            RichText::new(text).font(theme::code()).color(colour.map_or(palette.weak, |(_, it)| it)),
                        )
                        .wrap(),
                    );
                }
            }
        });
    is_asked
}
