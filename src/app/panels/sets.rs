//! Named sets, and their union, intersection and difference.

use egui::{Align, Ui};
use service::sets::SetOperation;

use super::context::PanelContext;
use crate::containers;
use crate::message::Message;
use crate::model::{Session, Study, TraceSource};
use crate::theme::{self, icon};
use crate::widgets::{self, paint_text};

#[derive(Default)]
pub(super) struct Sets {
    name: String,
    operands: [usize; 2],
}

impl Sets {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let sets = &cx.model.sets;
        let study = |source| Message::Study(Study { source, ..Study::default() });
        let is_entered =
            widgets::input(ui, "Set name", "Name the traces on show, to keep them", &mut self.name, f32::INFINITY);
        if is_entered && !self.name.trim().is_empty() && session.studied.answer().is_some() {
            cx.send(Message::NameSet(std::mem::take(&mut self.name)));
            self.operands = [0, sets.len()];
        }
        containers::scrolled(ui, "sets", |ui| {
            for named in sets {
                let source = TraceSource::Named(named.name.clone());
                let (response, mut rect) = widgets::row(
                    ui,
                    &format!("Set {}: {}", named.name, named.count),
                    cx.model.study.source == source,
                    false,
                );
                cx.on_click(&widgets::row_button(ui, &mut rect, icon::X, &format!("Forget {}", named.name)), || {
                    Message::ForgetSet(named.name.clone())
                });
                paint_text(ui, &mut rect, Align::Max, &widgets::brief(&named.count), theme::strong(), cx.palette.text);
                let age = if named.set.logged().is_some() || named.set.alphabet.is_that_of(&session.program) {
                    ""
                } else {
                    ", from another configuration"
                };
                paint_text(ui, &mut rect, Align::Min, &named.name, theme::body(), cx.palette.text);
                paint_text(
                    ui,
                    &mut rect,
                    Align::Min,
                    &format!("{}{age}", named.set.exactness()),
                    theme::small(),
                    cx.palette.weak,
                );
                cx.on_click(&response, || study(source));
                if !named.set.caveats.is_empty() {
                    response.on_hover_text(widgets::exactness(&named.set));
                }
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
                    cx.on_click(&ui.button(format!("{operation:?}")), || {
                        study(TraceSource::Combined(first, operation, second))
                    });
                }
            });
        });
    }
}
