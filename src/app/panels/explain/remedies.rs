//! The parts of Explain that try other versions of the spec, and offer to apply them.

use std::sync::Arc;

use egui::{RichText, Ui};

use super::{passages, resumable};
use crate::app::message::Message;
use crate::app::model::{Session, Tweaks};
use crate::app::panels::{Shell, scrolled};
use crate::app::worker::{Job, Same};
use crate::app::{theme, widgets};
use crate::engine::Config;
use crate::explain::{self, Allowance, Defect, Isolation, Passage, Probe, Repair, Repairs, Suspects};
use crate::explore::Exploration;
use crate::spec::Spec;

#[derive(Default)]
pub(super) struct Remedies {
    isolation: Job<Same<Defect>, Isolation>,
    repairs: Job<Same<Defect>, (Repairs, Suspects)>,
    coverage: Job<Same<Exploration>, (Vec<Probe>, Vec<Passage>)>,
    /// The position of the repair whose diff is on show.
    unfolded: usize,
}

impl Remedies {
    /// The repairs, and the suspects as ranked with their help.
    pub fn search(
        &mut self,
        ui: &mut Ui,
        shell: Shell<'_>,
        session: &Session,
        defect: &Arc<Defect>,
    ) -> Option<&(Repairs, Suspects)> {
        let suspects = shell.awaited(ui, &session.explained.suspects)?.clone();
        let has_arrived = self.repairs.ask(shell.workers, Same::of(defect), move |Same(defect)| {
            let repairs = defect.repairs(&suspects, Allowance::default());
            let ranked = suspects.with_repairs(&defect, &repairs);
            (repairs, ranked)
        });
        self.unfolded = if has_arrived { 0 } else { self.unfolded };
        resumable(ui, shell, &mut self.repairs)
    }

    pub fn repairs(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session, defect: &Arc<Defect>) {
        let Some((repairs, _)) = self.search(ui, shell, session, defect).map(drop).and(self.repairs.current()) else {
            return;
        };
        scrolled(ui, "repairs", |ui| {
            for (at, repair) in repairs.found.iter().enumerate() {
                if repair.weakens && (at == 0 || !repairs.found[at - 1].weakens) {
                    widgets::heading(ui, "These change a requirement or monitor, and may weaken it");
                }
                if card(ui, shell, &session.program.spec, (at + 1, repair), at == self.unfolded) {
                    self.unfolded = at;
                }
            }
            widgets::caption(ui, repairs.extent());
        });
    }

    pub fn isolation(&mut self, ui: &mut Ui, shell: Shell<'_>, defect: &Arc<Defect>) {
        self.isolation.ask(shell.workers, Same::of(defect), |it| it.0.isolate());
        let (Some(isolation), program) = (resumable(ui, shell, &mut self.isolation), defect.program()) else { return };
        scrolled(ui, "isolation", |ui| {
            widgets::heading(ui, "The fewest scenarios");
            widgets::sentence(ui, &isolation.describe(program), shell.palette.text);
            shell
                .on_click(&ui.button("Switch all others off"), || Message::Tweak(configured(shell, &isolation.config)));
            widgets::heading(ui, "Single switches");
            if isolation.toggles.is_empty() {
                ui.weak("No single switch makes it go.");
            }
            for toggle in &isolation.toggles {
                widgets::sentence(
                    ui,
                    &toggle.describe(program),
                    if toggle.objection.is_some() { shell.palette.weak } else { shell.palette.text },
                );
                if toggle.objection.is_none() {
                    let label = format!(
                        "Switch {} {}",
                        program.spec.scenarios[toggle.scenario].name,
                        if toggle.turns_on { "on" } else { "off" }
                    );
                    shell.on_click(&ui.button(label), || Message::Tweak(configured(shell, &toggle.config)));
                }
            }
        });
    }

    pub fn coverage(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session) {
        let Some(exploration) = session.exploration() else {
            return widgets::hint(ui, "Coverage appears when the search is done.");
        };
        self.coverage.ask(shell.workers, Same::of(exploration), |it| {
            (explain::probe_requirements(&it.0), explain::coverage(&it.0))
        });
        let (Some((probes, unused)), program) = (resumable(ui, shell, &mut self.coverage), &session.program) else {
            return;
        };
        scrolled(ui, "coverage", |ui| {
            widgets::heading(
                ui,
                if probes.is_empty() { "No requirement or monitor is on" } else { "Can each requirement fail?" },
            );
            for probe in probes {
                let (is_doubtful, name) =
                    (probe.witness.is_none() || !probe.is_triggered, &program.spec.scenarios[probe.scenario].name);
                widgets::sentence(
                    ui,
                    &probe.describe(program),
                    if is_doubtful { shell.palette.blocked } else { shell.palette.text },
                );
                let Some(witness) = &probe.witness else { continue };
                ui.horizontal(|ui| {
                    let run = ui.button("Run its test").on_hover_text(RichText::new(&witness.test).font(theme::code()));
                    widgets::describe(&run, egui::WidgetType::Button, &format!("Run the test of {name}"));
                    shell.on_click(&run, || {
                        let mut tweaks = configured(shell, &witness.config);
                        tweaks.scenarios.retain(|other| other.lines().nth(1) != witness.test.lines().nth(1));
                        tweaks.scenarios.push(witness.test.clone());
                        Message::Tweak(tweaks)
                    });
                    if ui.button("Copy the test").clicked() {
                        ui.ctx().copy_text(format!("{},\n", witness.test));
                    }
                });
            }
            passages(ui, shell, program, unused);
            if unused.is_empty() {
                widgets::heading(ui, "Every scenario, statement and event is used");
            }
        });
    }
}

fn configured(shell: Shell<'_>, config: &Config) -> Tweaks {
    Tweaks { config: Config { is_lenient: false, ..config.clone() }, ..shell.model.tweaks.clone() }
}

/// Says whether the user asked to see its diff.
fn card(ui: &mut Ui, shell: Shell<'_>, spec: &Spec, (rank, repair): (usize, &Repair), is_unfolded: bool) -> bool {
    let (palette, mut is_asked) = (shell.palette, false);
    let margin = egui::Margin { right: 10, ..egui::Margin::ZERO };
    egui::Frame::new()
        .fill(palette.canvas)
        .corner_radius(theme::ROUND)
        .inner_margin(theme::GAP)
        .outer_margin(margin)
        .show(ui, |ui| {
            ui.set_width(ui.available_width());
            widgets::sentence(ui, &format!("{rank}. {}", repair.description), palette.text);
            ui.horizontal_wrapped(|ui| {
                let mut button = |name: &str| {
                    let response = ui.button(name);
                    widgets::describe(&response, egui::WidgetType::Button, &format!("{name} repair {rank}"));
                    response.clicked()
                };
                let (tries, applies) = (button("Try"), button("Apply"));
                is_asked = !is_unfolded && button("Show");
                if tries || applies {
                    shell.send(Message::TryRepair(repair.description.clone(), repair.text.clone()));
                }
                if applies {
                    shell.send(Message::ApplyRepair(true));
                }
                widgets::caption(ui, repair.figures());
            });
            if is_unfolded {
                ui.spacing_mut().item_spacing.y = 0.0;
                for line in repair.diff(spec).lines().filter(|line| !line.starts_with('@')) {
                    let colour = [('-', palette.violated), ('+', palette.requested)]
                        .into_iter()
                        .find(|(sign, _)| line.starts_with(*sign));
                    let text = format!("{} {}", &line[..1], line[1..].trim_start());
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
