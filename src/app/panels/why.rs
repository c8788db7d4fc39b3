//! Why an event is or is not enabled, for any event of the spec.

use egui::{Align, RichText, Ui};
use service::Same;
use service::budget::Checked;
use service::diagnosis::{FalseGuard, Sender, Why};
use service::engine::{Enabledness, EventId, Program, Situation, Status, SyncKind};

use super::breakdown;
use super::context::PanelContext;
use crate::message::Message;
use crate::model::{Hover, Session, Stamp};
use crate::widgets::{self, event_text, paint_text};
use crate::{containers, theme};

const MOST_LISTED: usize = 100;

#[derive(Default)]
pub(super) struct WhyPanel {
    search: String,
    answer: Option<((Stamp, EventId), Why)>,
}

impl WhyPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let program = &session.program;
        let Some(situation) = &session.moment.situation else { return widgets::hint(ui, "The run has no state.") };
        let asked = cx.model.pointed.event.as_ref().and_then(|name| program.event_named(name).ok());
        let list = egui::Panel::left("events")
            .frame(egui::Frame::NONE.inner_margin(egui::Margin { right: 8, ..egui::Margin::ZERO }));
        list.default_size(215.0).size_range(140.0..=420.0).show(ui, |ui| self.list(ui, cx, session, situation, asked));
        containers::rest(ui, egui::Frame::NONE.inner_margin(egui::Margin { left: 8, ..egui::Margin::ZERO }), |ui| {
            let Some(event) = asked else {
                return widgets::hint(
                    ui,
                    "Pick an event here, or click one anywhere, to see why it is or is not enabled.",
                );
            };
            let question = (session.moment.stamp, event);
            self.answer.take_if(|(known, _)| *known != question);
            let branch = session.timeline.branch();
            let past = session.timeline.cursor.min(branch.states.len() - 1);
            let (_, why) = self.answer.get_or_insert_with(|| {
                (question, Why::of(program, situation, event, (&branch.events[..past], &branch.states[..past])))
            });
            containers::scrolled(ui, "why", |ui| explain(ui, cx, program, event, why));
        });
    }

    fn list(
        &mut self,
        ui: &mut Ui,
        cx: PanelContext<'_>,
        session: &Session,
        situation: &Situation,
        asked: Option<EventId>,
    ) {
        let program = &session.program;
        widgets::input(ui, "Find an event", "Find an event", &mut self.search, f32::INFINITY);
        let found =
            cx.answer(ui, &cx.caches.found_events, (Same::of(program), self.search.clone()), |(program, search)| {
                let is_wanted =
                    |&event: &EventId| search.is_empty() || widgets::has_words(&event_text(&program, event), &search);
                Ok(program.events().checked().filter(is_wanted).collect::<Vec<_>>())
            });
        let Some(events) = found else { return };
        widgets::rows(ui, "events", events.len(), None, |ui, at| {
            let (event, text) = (events[at], event_text(program, events[at]));
            let (response, mut rect) = widgets::row(ui, &format!("Why {text}"), asked == Some(event), cx.is_lit(event));
            let (sign, is_enabled) =
                (cx.palette.side(program.side(event)), situation.enabled.binary_search(&event).is_ok());
            paint_text(
                ui,
                &mut rect,
                Align::Min,
                sign.icon,
                theme::body(),
                if is_enabled { sign.colour } else { cx.palette.weak },
            );
            paint_text(
                ui,
                &mut rect,
                Align::Min,
                &widgets::short_event_text(program, event),
                theme::small(),
                if is_enabled { sign.colour } else { cx.palette.text },
            );
            cx.link(&response, Hover::Event(event));
            cx.on_click(&response.on_hover_text(text), || Message::Ask(event));
        });
    }
}

fn explain(ui: &mut Ui, cx: PanelContext<'_>, program: &Program, event: EventId, why: &Why) {
    let palette = cx.palette;
    ui.spacing_mut().interact_size.y = 18.0;
    let side = palette.side(program.side(event));
    ui.label(
        RichText::new(widgets::chip_text(side, &event_text(program, event))).font(theme::strong()).color(side.colour),
    );
    match &why.enabledness {
        Enabledness::Enabled if program.signature(event).spontaneous => {
            ui.label("Enabled: it is spontaneous, and nothing prevents or outranks it.")
        }
        Enabledness::Enabled => ui.label("Enabled: it is requested, and nothing prevents or outranks it."),
        enabledness => ui.label(format!("Not enabled: {}.", widgets::pretty(&enabledness.describe(program)))),
    };
    for &(instance, offer, ref guard) in why.offers.iter().take(MOST_LISTED) {
        ui.horizontal_wrapped(|ui| {
            cx.instance_link(ui, program, instance);
            let sign = palette.sync_kind(offer.sync_kind);
            let detail = match offer.sync_kind {
                SyncKind::Request { priority } if priority != 0 => format!(" at priority {priority}"),
                sync_kind if sync_kind.blocks() && !program.prevents(instance, &offer) => {
                    ", and is violated if it occurs".to_owned()
                }
                _ => String::new(),
            };
            ui.colored_label(sign.colour, format!("{} {} it{detail}", sign.icon, sign.word));
            cx.line_link(ui, program, program.shown_at(instance, offer.span));
        });
        guard.iter().for_each(|guard| breakdown::show(ui, cx, guard, false));
    }
    if !why.false_guards.is_empty() {
        widgets::heading(ui, "Would match, but the guard is false");
    }
    for guard in why.false_guards.iter().take(MOST_LISTED) {
        ui.horizontal_wrapped(|ui| {
            widgets::caption(ui, format!("The {} of", guard.role));
            cx.instance_link(ui, program, guard.instance);
            cx.line_link(ui, program, program.shown_at(guard.instance, guard.span));
        });
        guard_values(ui, cx, guard);
    }
    let is_requested = why.offers.iter().any(|(_, offer, _)| offer.sync_kind.requests());
    if !why.senders.is_empty() || !why.switched_off.is_empty() {
        widgets::heading(ui, if is_requested { "Could also request it" } else { "Could request it" });
    } else if !is_requested && !program.signature(event).spontaneous {
        widgets::heading(ui, "No scenario could ever request it");
    }
    why.senders.iter().take(MOST_LISTED).for_each(|it| sender(ui, cx, program, it));
    for &scenario in &why.switched_off {
        ui.horizontal_wrapped(|ui| {
            cx.on_click(&ui.link(&program.spec.scenarios[scenario].name), || Message::ShowScenario(scenario, None));
            ui.colored_label(
                palette.blocked,
                if program.roster[scenario].iter().any(|it| it.on) {
                    "is partly switched off"
                } else {
                    "is switched off"
                },
            );
        });
    }
}

fn sender(ui: &mut Ui, cx: PanelContext<'_>, program: &Program, sender: &Sender) {
    ui.horizontal_wrapped(|ui| {
        cx.instance_link(ui, program, sender.instance);
        cx.line_link(ui, program, program.shown_at(sender.instance, sender.span));
        widgets::caption(
            ui,
            match sender.status {
                Status::Active => "is active, but not asking for it now",
                Status::Finished => "has finished",
                Status::Dormant => "is dormant until",
            },
        );
        for &event in sender.triggers.iter().take(6) {
            cx.event_chip(ui, program, event, cx.palette.sync_kind(SyncKind::Trigger));
        }
    });
    if let Some((step, guard)) = &sender.missed {
        let link = ui.link(RichText::new(format!("That came at step {step}, but the guard was false:")).small());
        cx.on_click(&link, || Message::Seek(step - 1));
        guard_values(ui, cx, guard);
    }
}

fn guard_values(ui: &mut Ui, cx: PanelContext<'_>, guard: &FalseGuard) {
    widgets::banner(ui, cx.palette.weak, |ui| breakdown::show(ui, cx, &guard.breakdown, true));
}
