//! Changes for the moment beside the switches: accepted violations, temporary scenarios and named configurations.

use egui::{Align, Ui};

use super::Shell;
use crate::app::message::Message;
use crate::app::model::{Baseline, Session, Tweaks};
use crate::app::theme::{self, icon};
use crate::app::widgets::{self, paint_text};
use crate::spec::Spec;

#[derive(Default)]
pub(super) struct Experiments {
    scenario: String,
    problem: Option<String>,
    name: String,
    compared: Option<String>,
}

impl Experiments {
    pub fn show(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session) {
        let mut tweaks = shell.model.tweaks.clone();
        super::scrolled(ui, "experiments", |ui| {
            self.configurations(ui, shell, &mut tweaks);
            self.temporary_scenarios(ui, shell, &mut tweaks);
            widgets::heading(ui, "Accepted, so that runs go on");
            tweaks
                .config
                .accepted
                .retain(|acceptance| !removable(ui, shell, &widgets::pretty(&acceptance.to_string())));
            if tweaks.config.accepted.is_empty() {
                widgets::caption(ui, "Right-click a group of violations, or use the Run menu for a state.");
            }
        });
        self.comparison(ui, shell, session);
        shell.offer(tweaks, &shell.model.tweaks, Message::Tweak);
    }

    fn configurations(&mut self, ui: &mut Ui, shell: Shell<'_>, tweaks: &mut Tweaks) {
        if widgets::input(ui, "Configuration name", "Name this configuration", &mut self.name, f32::INFINITY)
            && !self.name.trim().is_empty()
        {
            shell.send(Message::NameConfiguration(std::mem::take(&mut self.name)));
        }
        for (name, saved, _) in &shell.model.configurations {
            let (response, mut rect) = widgets::row(ui, &format!("Switch to {name}"), saved == tweaks, false);
            shell.on_click(&widgets::row_button(ui, &mut rect, icon::X, &format!("Forget {name}")), || {
                Message::ForgetConfiguration(name.clone())
            });
            if widgets::row_button(ui, &mut rect, icon::COLUMNS, &format!("Compare {name} with now")).clicked() {
                self.compared = Some(name.clone());
            }
            paint_text(ui, &mut rect, Align::Min, name, theme::body(), shell.palette.text);
            if response.clicked() {
                *tweaks = saved.clone();
            }
        }
    }

    fn temporary_scenarios(&mut self, ui: &mut Ui, shell: Shell<'_>, tweaks: &mut Tweaks) {
        widgets::heading(ui, "Temporary scenarios");
        tweaks.scenarios.retain(|text| !removable(ui, shell, text));
        let editor = egui::TextEdit::multiline(&mut self.scenario)
            .font(theme::code())
            .desired_rows(2)
            .desired_width(f32::INFINITY);
        let field = ui.add(editor.hint_text("Rule(name: \"Try\", block: \"…\")"));
        ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Temporary scenario"));
        if !self.scenario.trim().is_empty() && ui.button("Add the scenario").clicked() {
            let scenarios = [&tweaks.scenarios[..], std::slice::from_ref(&self.scenario)].concat();
            self.problem = Spec::parse_with("", &shell.model.document.running, &scenarios)
                .err()
                .map(|problems| problems.headline());
            if self.problem.is_none() {
                (tweaks.scenarios, self.scenario) = (scenarios, String::new());
            }
        }
        self.problem.iter().for_each(|problem| widgets::problem(ui, problem));
    }

    fn comparison(&mut self, ui: &Ui, shell: Shell<'_>, session: &Session) {
        let Some((name, _, before)) =
            shell.model.configurations.iter().find(|(name, ..)| Some(name) == self.compared.as_ref())
        else {
            return;
        };
        let now = session.exploration().map(|exploration| Baseline::of(exploration)).unwrap_or_default();
        let mut is_open = true;
        egui::Window::new("Before and after")
            .open(&mut is_open)
            .collapsible(false)
            .default_pos([320.0, 120.0])
            .vscroll(true)
            .default_width(640.0)
            .show(ui.ctx(), |ui| {
                egui::Grid::new("before and after").striped(true).spacing([16.0, 2.0]).show(ui, |ui| {
                    ["Group", name, "Now"]
                        .into_iter()
                        .for_each(|title| _ = ui.label(egui::RichText::new(title).font(theme::strong())));
                    ui.end_row();
                    for (title, _) in
                        before.groups.iter().chain(now.groups.iter().filter(|(title, _)| before.count(title).is_none()))
                    {
                        ui.label(widgets::pretty(title));
                        for side in [before, &now] {
                            ui.label(side.count(title).map_or(
                                if side.is_complete { "none" } else { "not known" }.to_owned(),
                                widgets::brief,
                            ));
                        }
                        ui.end_row();
                    }
                });
            });
        self.compared.take_if(|_| !is_open);
    }
}

/// A row with a cross. Says whether that was clicked.
fn removable(ui: &mut Ui, shell: Shell<'_>, text: &str) -> bool {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (response, mut rect) = widgets::row(ui, &line, false, false);
    let is_removed = widgets::row_button(ui, &mut rect, icon::X, &format!("Remove {line}")).clicked();
    paint_text(ui, &mut rect, Align::Min, &line, theme::small(), shell.palette.text);
    response.on_hover_text(text);
    is_removed
}
