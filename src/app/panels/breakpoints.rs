//! The list of breakpoints.

use egui::{Align, Ui};

use super::context::PanelContext;
use crate::message::Message;
use crate::model::{Breakpoint, BreakpointKind, Session};
use crate::theme::{self, icon};
use crate::{containers, widgets};

pub(super) struct Breakpoints {
    kind: BreakpointKind,
    typed: String,
}

impl Default for Breakpoints {
    fn default() -> Self {
        Self { kind: BreakpointKind::Event, typed: String::new() }
    }
}

impl Breakpoints {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let mut breakpoints = cx.model.breakpoints.clone();
        let kinds = [
            (BreakpointKind::Event, "Event"),
            (BreakpointKind::Activation, "Start of"),
            (BreakpointKind::Condition, "Condition"),
        ];
        ui.horizontal(|ui| {
            widgets::choice(ui, "Kind of breakpoint", &mut self.kind, &kinds);
            let hint = match self.kind {
                BreakpointKind::Event => "pattern",
                BreakpointKind::Activation => "scenario",
                _ => "on attributes",
            };
            if widgets::input(ui, "New breakpoint", hint, &mut self.typed, f32::INFINITY)
                && !self.typed.trim().is_empty()
            {
                breakpoints.push(Breakpoint {
                    kind: self.kind.clone(),
                    text: std::mem::take(&mut self.typed),
                    is_on: true,
                });
            }
        });
        containers::scrolled(ui, "breakpoints", |ui| {
            for (at, breakpoint) in cx.model.breakpoints.iter().enumerate() {
                let text = breakpoint.to_string();
                let (response, mut rect) = widgets::row(ui, &format!("Breakpoint {text}"), false, false);
                breakpoints[at].is_on ^= widgets::row_checkbox(ui, &mut rect, &text, breakpoint.is_on, false).clicked();
                let is_removed = widgets::row_button(ui, &mut rect, icon::X, &format!("Remove {text}")).clicked();
                widgets::paint_text(ui, &mut rect, Align::Min, &text, theme::body(), cx.palette.text);
                let spec = &session.program.spec;
                let span =
                    breakpoint.statement(spec).map(|(id, statement)| spec.scenarios[id].statements[statement].span);
                span.into_iter().for_each(|span| cx.on_click(&response, || Message::ShowSource(span)));
                let place = span.map(|span| format!("\nLine {}", spec.source.line_name(span))).unwrap_or_default();
                response.on_hover_text(text + &place);
                session.stops.problem(at).into_iter().for_each(|problem| widgets::problem(ui, problem));
                if is_removed {
                    breakpoints.remove(at);
                    break;
                }
            }
            if breakpoints.is_empty() {
                widgets::hint(ui, "Type above and press Enter, or click beside a statement in the source.");
            }
        });
        cx.offer(breakpoints, &cx.model.breakpoints, Message::SetBreakpoints);
    }
}
