//! Named sets, and their union, intersection and difference.

use egui::{Align, Ui};

use super::Shell;
use crate::app::message::Message;
use crate::app::model::{Origin, Session, Study};
use crate::app::theme::{self, icon};
use crate::app::widgets::{self, paint_text};
use crate::traces::SetOperation;

#[derive(Default)]
pub(super) struct Sets {
    name: String,
    operands: [usize; 2],
}

impl Sets {
    pub fn show(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session) {
        let sets = &shell.model.sets;
        let study = |origin| Message::Study(Study { origin, ..Study::default() });
        let is_entered =
            widgets::input(ui, "Set name", "Name the traces on show, to keep them", &mut self.name, f32::INFINITY);
        if is_entered && !self.name.trim().is_empty() && session.studied_set().is_some() {
            shell.send(Message::NameSet(std::mem::take(&mut self.name)));
            self.operands = [0, sets.len()];
        }
        super::scrolled(ui, "sets", |ui| {
            for named in sets {
                let origin = Origin::Named(named.name.clone());
                let (response, mut rect) = widgets::row(
                    ui,
                    &format!("Set {}: {}", named.name, named.count),
                    shell.model.study.origin == origin,
                    false,
                );
                shell.on_click(&widgets::row_button(ui, &mut rect, icon::X, &format!("Forget {}", named.name)), || {
                    Message::ForgetSet(named.name.clone())
                });
                paint_text(
                    ui,
                    &mut rect,
                    Align::Max,
                    &widgets::brief(&named.count),
                    theme::strong(),
                    shell.palette.text,
                );
                let age = if named.set.logged().is_some() || named.set.alphabet.is_that_of(&session.program) {
                    ""
                } else {
                    ", from another configuration"
                };
                paint_text(ui, &mut rect, Align::Min, &named.name, theme::body(), shell.palette.text);
                paint_text(
                    ui,
                    &mut rect,
                    Align::Min,
                    &format!("{}{age}", named.set.exactness()),
                    theme::small(),
                    shell.palette.weak,
                );
                shell.on_click(&response, || study(origin));
            }
            if sets.len() < 2 {
                return widgets::hint(ui, "With two named sets you can take their union, intersection and difference.");
            }
            let names: Vec<(usize, &str)> = sets.iter().map(|set| set.name.as_str()).enumerate().collect();
            widgets::heading(ui, "Combine");
            ui.horizontal_wrapped(|ui| {
                for (label, operand) in ["First set", "Second set"].into_iter().zip(&mut self.operands) {
                    *operand = (*operand).min(sets.len() - 1);
                    widgets::choice(ui, label, operand, &names);
                }
            });
            ui.horizontal(|ui| {
                for operation in [SetOperation::Union, SetOperation::Intersection, SetOperation::Difference] {
                    let [first, second] = self.operands.map(|at| sets[at].name.clone());
                    shell.on_click(&ui.button(format!("{operation:?}")), || {
                        study(Origin::Combined(first, operation, second))
                    });
                }
            });
        });
    }
}
