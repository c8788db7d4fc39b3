//! The present state: the events that can come next, or how the run ended.

use egui::{Align, RichText, Sense, Ui, vec2};
use service::diagnosis::changes;
use service::engine::{Ending, EventId, InstanceId, Kind, Program, Situation, SyncKind};
use service::explore::Group;
use service::play::Strategy;
use service::spec::Side;

use super::context::PanelContext;
use super::marks;
use crate::message::{Message, Tab};
use crate::model::{Hover, Session};
use crate::theme::{self, Sign};
use crate::widgets::{self, event_text};
use crate::{focus, job_status};

const MOST_BUTTONS: usize = 60;
const MOST_REASONS: usize = 30;

#[derive(Default)]
pub(super) struct Playout {
    search: String,
    offers: super::offers::Offers,
}

impl Playout {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let moment = &session.moment;
        let upper = egui::ScrollArea::vertical()
            .id_salt("next")
            .max_height(ui.available_height() * 0.5)
            .auto_shrink([false, true]);
        upper.min_scrolled_height(0.0).show(ui, focus::followed(|ui| self.what_is_next(ui, cx, session)));
        let Some(situation) = &moment.situation else { return };
        ui.add_space(2.0);
        self.offers.show(ui, cx, session, situation);
    }

    fn what_is_next(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let moment = &session.moment;
        super::live::status(ui, cx, session);
        match (&moment.ending, &moment.situation) {
            (Some(ending), _) => ended(ui, cx, session, ending),
            (None, Some(situation)) if !moment.is_over => {
                endless(ui, cx, session);
                marks::counter_play(ui, cx, session);
                self.next_events(ui, cx, session, situation);
            }
            _ if session.timeline.cursor == 0 => widgets::banner(ui, cx.palette.blocked, |ui| {
                ui.colored_label(cx.palette.blocked, "The run is over before its first event.");
            }),
            _ => widgets::banner(ui, cx.palette.requested, |ui| {
                ui.colored_label(
                    cx.palette.requested,
                    if moment.situation.as_ref().is_some_and(|it| session.program.is_finished(&it.state)) {
                        "The run ends normally, at a Finish."
                    } else {
                        "The run ends normally: nothing is enabled, requested or owed."
                    },
                );
            }),
        }
    }

    fn next_events(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session, situation: &Situation) {
        let is_crowded = situation.enabled.len() > MOST_BUTTONS;
        widgets::title(ui, "Click the next event", |ui| {
            if is_crowded {
                widgets::input(ui, "Find an enabled event", "Find", &mut self.search, 110.0);
            }
            ui.add(egui::Label::new(RichText::new(marks::defect_distances(cx, session)).small().weak()).truncate());
        });
        if job_status::needs_attention(ui, &session.commentary) {
            job_status::show(ui, &session.commentary);
        } else if job_status::needs_attention(ui, &session.purpose) {
            job_status::show(ui, &session.purpose);
        } else if job_status::needs_attention(ui, &session.advice) {
            job_status::show(ui, &session.advice);
        }
        let program = &session.program;
        for side in [Side::System, Side::Environment] {
            let is_wanted = |event: &EventId| {
                program.side(*event) == side
                    && (!is_crowded || widgets::has_words(&event_text(program, *event), &self.search))
            };
            let mut events = situation.enabled.iter().copied().filter(is_wanted).peekable();
            if events.peek().is_none() {
                continue;
            }
            let sign = cx.palette.side(side);
            ui.label(RichText::new(sign.word).small().color(sign.colour));
            ui.horizontal_wrapped(|ui| {
                events.by_ref().take(MOST_BUTTONS).for_each(|event| event_button(ui, cx, session, situation, event));
                if events.next().is_some() {
                    widgets::caption(ui, "and more: use Find");
                }
            });
        }
    }
}

fn event_button(ui: &mut Ui, cx: PanelContext<'_>, session: &Session, situation: &Situation, event: EventId) {
    let (program, text) = (&session.program, event_text(&session.program, event));
    let is_rated = session.exploration().is_some() || matches!(cx.model.driving.system, Some(Strategy::Smart(_)));
    let sign = session.violation_by(event).map_or(cx.palette.side(program.side(event)), |kind| cx.palette.kind(kind));
    let sign = Sign { word: "Take", ..sign };
    // The mark's room is kept while it is worked out, so that the buttons do not shift.
    let width = ui.painter().layout_no_wrap(widgets::chip_text(sign, &text), theme::strong(), sign.colour).size().x
        + if is_rated { 40.0 } else { 12.0 };
    let (rect, _) = ui.allocate_exact_size(vec2(width.min(ui.max_rect().width()), 28.0), Sense::hover());
    let ui = &mut ui.new_child(
        egui::UiBuilder::new().max_rect(rect).id_salt(event).layout(egui::Layout::left_to_right(Align::Center)),
    );
    ui.spacing_mut().item_spacing.x = 2.0;
    let response = widgets::tinted(
        ui,
        sign,
        &text,
        theme::strong(),
        28.0,
        cx.is_lit(event) || session.timeline.next_event() == Some(event),
    );
    ui.painter().rect_stroke(response.rect, theme::ROUND, (1.0, sign.colour), egui::StrokeKind::Inside);
    cx.link(&response, Hover::Event(event));
    cx.on_click(&response, || Message::Take(event));
    if response.secondary_clicked() {
        cx.send(Message::Ask(event));
    }
    response.on_hover_ui(|ui| {
        let preview = || changes(program, Some((&situation.state, event)), &program.step(situation, event));
        let Ok(changes) = service::budget::attempt(preview) else { return };
        widgets::heading(ui, if changes.is_empty() { "This event changes nothing" } else { "This event" });
        for change in changes.iter().take(MOST_REASONS) {
            ui.colored_label(super::timeline::change_sign(cx.palette, change.verb).colour, change.to_string());
        }
    });
    marks::mark(ui, cx, session, event, &text);
}

fn ended(ui: &mut Ui, cx: PanelContext<'_>, session: &Session, ending: &Ending) {
    let (program, sign) = (&session.program, cx.palette.kind(ending.kind));
    widgets::banner(ui, sign.colour, |ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        ui.horizontal_wrapped(|ui| {
            ui.label(
                RichText::new(format!("{} The run ends in {}", sign.icon, ending.kind.noun()))
                    .font(theme::strong())
                    .color(sign.colour),
            );
            if let Some(&event) = session.timeline.branch().events.last().filter(|_| session.timeline.state().is_none())
            {
                ui.colored_label(sign.colour, "at");
                cx.event_chip(ui, program, event, cx.palette.side(program.side(event)));
            }
            if !cx.model.layout.shows(Tab::Cause) {
                cx.on_click(&ui.link("Why?"), || Message::Show(Tab::Cause));
            }
        });
        if let Some(situation) = session.moment.situation.as_ref().filter(|_| ending.kind == Kind::Deadlock) {
            return deadlock(ui, cx, program, situation, ending);
        }
        for culprit in ending.culprits.iter().take(MOST_REASONS) {
            ui.horizontal_wrapped(|ui| {
                match culprit.instance {
                    Some(instance) => cx.instance_link(ui, program, instance),
                    None => _ = ui.label(culprit.name(program)),
                }
                ui.label(format!("– {}", culprit.reason(program)));
                cx.line_link(ui, program, culprit.span(program));
            });
        }
    });
}

/// At the end of a lasso, says what is wrong with going round it.
fn endless(ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
    let branch = session.timeline.branch();
    let Some(start) = branch.cycle_start.filter(|_| session.timeline.next_event().is_none()) else { return };
    let is_shown = |group: &&Group| branch.events.split_at(start) == (&group.example[..], &group.cycle[..]);
    for group in session.exploration().iter().flat_map(|exploration| &exploration.groups).filter(is_shown) {
        let sign = cx.palette.kind(group.key.kind);
        widgets::banner(ui, sign.colour, |ui| {
            let title = format!("{} Repeating this cycle for ever is {}", sign.icon, group.key.kind.noun());
            ui.label(RichText::new(title).font(theme::strong()).color(sign.colour));
            group.reasons(&session.program).into_iter().for_each(|reason| _ = ui.label(reason));
        });
    }
}

fn deadlock(ui: &mut Ui, cx: PanelContext<'_>, program: &Program, situation: &Situation, ending: &Ending) {
    let requested = ending
        .culprits
        .iter()
        .filter_map(|culprit| culprit.instance)
        .flat_map(|it| situation.events(it, SyncKind::requests));
    for event in requested.collect::<std::collections::BTreeSet<_>>().into_iter().take(MOST_REASONS) {
        ui.horizontal_wrapped(|ui| {
            cx.event_chip(ui, program, event, cx.palette.side(program.side(event)));
            for (words, test) in
                [("is requested by", SyncKind::requests as fn(_) -> _), ("and blocked by", SyncKind::blocks)]
            {
                ui.label(words);
                let mut instances: Vec<InstanceId> =
                    situation.offers_of(event).filter(|(_, it)| test(it.sync_kind)).map(|(it, _)| it).collect();
                instances.dedup();
                instances.into_iter().for_each(|instance| cx.instance_link(ui, program, instance));
            }
        });
    }
}
