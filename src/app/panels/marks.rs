//! What the game, or failing that the lookahead, makes of the present state and of each enabled event.

use egui::{RichText, Ui};
use service::engine::EventId;
use service::game::{Commentary, GameValue};
use service::play::{Assessment, Horizon, Rating, Strategy};
use service::spec::Side;
use service::text::counted;

use super::PanelContext;
use crate::message::Message;
use crate::model::{Opponent, Session};
use crate::theme::{self, Sign, icon};
use crate::widgets;

/// In a few words.
pub(super) fn defect_distances(cx: PanelContext<'_>, session: &Session) -> String {
    if let Some(purpose) = session.purpose.answer().cloned().flatten() {
        return purpose;
    }
    match session.exploration().zip(session.state_id()).map(|(exploration, state)| exploration.game_value(state)) {
        Some(GameValue::Winning) if cx.model.driving.environment == Opponent::CounterPlay => {
            "You can win from here, so the environment plays at random".to_owned()
        }
        Some(GameValue::Winning) => "A controller can avoid every defect from here".to_owned(),
        Some(GameValue::Losing) => "No controller wins from here".to_owned(),
        Some(GameValue::Doomed(within)) => format!("A defect can be forced within {}", counted(within, "event")),
        Some(GameValue::Unknown) | None => lookahead(cx, session).unwrap_or_default(),
    }
}

fn horizon(cx: PanelContext<'_>, session: &Session) -> Option<Horizon> {
    let Some(Strategy::Smart(horizon)) = cx.model.driving.system else { return None };
    Some(horizon.given_graph(session.exploration().is_some()))
}

fn lookahead(cx: PanelContext<'_>, session: &Session) -> Option<String> {
    let (horizon, advice) = (horizon(cx, session)?, session.advice.answer()?);
    let (own, others): (Vec<&Assessment>, Vec<&Assessment>) =
        advice.iter().partition(|it| session.program.side(it.event) == Side::System);
    let is_doomed = |it: &&Assessment| matches!(it.rating, Rating::Doomed(_));
    Some(if !own.is_empty() && own.iter().all(is_doomed) {
        format!("Nothing is safe: a defect is forced {horizon}")
    } else if others.iter().any(is_doomed) {
        format!("The environment can force a defect {horizon}")
    } else if advice.iter().all(|it| it.rating == Rating::Safe) {
        format!("No run ends in a defect {horizon}")
    } else if advice.iter().any(|it| it.rating == Rating::Unknown) {
        "The lookahead was cut short".to_owned()
    } else {
        format!("A defect is avoidable {horizon}")
    })
}

fn commentary(session: &Session) -> Option<&Commentary> {
    session.commentary.answer()?.as_ref()
}

/// What the environment is up to, in counter play-out.
pub(super) fn counter_play(ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
    let Some(commentary) = commentary(session) else { return };
    let colour = if commentary.cycle_from.is_some() { cx.palette.violated } else { cx.palette.environment };
    widgets::banner(ui, colour, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.label(
                RichText::new(format!("{}.", widgets::pretty(&commentary.describe(&session.program)))).color(colour),
            );
            if let Some(from) = commentary.cycle_from {
                cx.on_click(&ui.link("Go back there"), || Message::Seek(from));
            }
        });
    });
}

/// A click shows the line of play behind it.
pub(super) fn mark(ui: &mut Ui, cx: PanelContext<'_>, session: &Session, event: EventId, name: &str) {
    let assessment = || session.advice.answer()?.iter().find(|it| it.event == event).zip(horizon(cx, session));
    let (sign, meaning) = match (session.game_value_of(event), assessment()) {
        (Some(_), _) if commentary(session).is_some_and(|it| it.tried.contains(&event)) => (
            Sign { icon: icon::CHECK, word: "tried", colour: cx.palette.weak },
            "You have tried this here, and it loses.".to_owned(),
        ),
        _ if let Some(kind) = session.violation_by(event) => (
            Sign { word: "a violation at once", ..cx.palette.kind(kind) },
            format!("This event is {} itself.", kind.noun()),
        ),
        (Some(game_value), _) => (cx.palette.game_value(game_value), meaning_of_game_value(game_value)),
        (None, Some((assessment, horizon))) => {
            (cx.palette.rating(assessment.rating), meaning_of_rating(assessment.rating, horizon))
        }
        (None, None) => return,
    };
    let mark = widgets::tinted(ui, sign, "", theme::body(), 28.0, false);
    widgets::describe(&mark, egui::WidgetType::Button, &format!("{name} is {}", sign.word));
    cx.on_click(&mark.on_hover_text(format!("{meaning}\nClick for the line of play.")), || Message::ShowLine(event));
}

fn meaning_of_game_value(game_value: GameValue) -> String {
    match game_value {
        GameValue::Winning => "Winning: after this, a controller avoids every defect.".to_owned(),
        GameValue::Doomed(within) => format!("Doomed: a defect can be forced within {}.", counted(within, "event")),
        _ => "Losing: after this, the run ends in a defect or goes on for ever with one.".to_owned(),
    }
}

fn meaning_of_rating(rating: Rating, horizon: Horizon) -> String {
    match rating {
        Rating::Safe => format!("No run ends in a defect {horizon}."),
        Rating::Avoidable => {
            format!("No defect can be forced {horizon}. The search for one that could happen was cut short.")
        }
        Rating::Risky => format!("A defect can happen {horizon}, but the system can avoid it for that long."),
        Rating::Unknown => "Unknown: the search was cut short.".to_owned(),
        Rating::Doomed(Some(within)) => meaning_of_game_value(GameValue::Doomed(within)),
        Rating::Doomed(None) => "Doomed: the superstep cannot end without a defect.".to_owned(),
    }
}
