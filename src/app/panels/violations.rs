//! The verdict and the groups of violations, with those that the last change brought or took away.

use egui::{Align, Ui};
use service::diagnosis::warnings;
use service::engine::{GroupName, Kind};
use service::explore::Exploration;
use service::game::Avoidance;
use service::sets::{GroupBy, Row, regroup};
use service::spec::Diagnostic;
use service::text::counted;
use service::{Same, budget};

use super::context::PanelContext;
use super::search::{limits, sightings, verdict};
use crate::job_status;
use crate::message::Message;
use crate::model::{GroupCounts, Hover, Session};
use crate::theme::{self, icon};
use crate::widgets::{self, paint_text};

#[derive(Default)]
pub(super) struct Violations {
    by: GroupBy,
}

enum Line<'a> {
    Heading(Kind, &'a str),
    Group(usize),
    Gone(&'a GroupName),
    Title(&'static str),
    Warning(&'a Diagnostic),
}

impl Violations {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        widgets::title(ui, "", |ui| {
            limits(ui, cx);
            let options = [
                (GroupBy::ScenarioAndEvent, "By scenario and event"),
                (GroupBy::Kind, "By kind"),
                (GroupBy::Scenario, "By scenario"),
                (GroupBy::Instance, "By instance"),
                (GroupBy::Event, "By event"),
                (GroupBy::EventName, "By event name"),
            ];
            widgets::choice(ui, "Grouping", &mut self.by, &options);
        });
        super::log::groups(ui, cx);
        let Some(exploration) = session.exploration() else {
            job_status::show(ui, &session.search);
            return session.search.running().into_iter().for_each(|search| sightings(ui, cx, search));
        };
        if let Some(search) = session.search.running() {
            ui.horizontal(|ui| job_status::progress(ui, search));
        }
        verdict(ui, cx, session, exploration);
        let listing = cx.answer(ui, (Same::of(exploration), self.by), |(it, by)| {
            budget::announce("Grouping the violations");
            Ok((regroup(&it, by), GroupCounts::of(&it), warnings(&it)))
        });
        let Some((rows, now, warnings)) = listing.as_deref() else { return };
        let avoidances = super::controller::avoidances(cx, exploration);
        let is_plain = self.by == GroupBy::ScenarioAndEvent;
        let mut lines = Vec::new();
        for (at, row) in rows.iter().enumerate() {
            let key = |row: &Row| (row.selector.kind, row.selector.culprit.clone());
            if is_plain && (at == 0 || key(&rows[at - 1]) != key(row)) {
                let scenario = row.selector.culprit.as_ref().and_then(Option::as_deref);
                lines.extend(row.selector.kind.map(|kind| Line::Heading(kind, scenario.unwrap_or("No scenario"))));
            }
            lines.push(Line::Group(at));
        }
        // What an incomplete search did not find may still be there.
        let earlier = session.before.iter().filter(|_| now.is_complete).flat_map(|before| before.groups.keys());
        lines.extend(earlier.filter(|&name| !now.groups.contains_key(name)).map(Line::Gone));
        lines.extend(
            (!warnings.is_empty())
                .then_some(Line::Title("Warnings"))
                .into_iter()
                .chain(warnings.iter().map(Line::Warning)),
        );
        widgets::rows(ui, "groups", lines.len(), None, |ui, at| match lines[at] {
            Line::Title(title) => {
                let (_, rect) = ui.allocate_space(egui::vec2(ui.available_width(), theme::ROW));
                paint_text(
                    ui,
                    &mut { rect },
                    Align::Min,
                    title,
                    egui::FontId { size: 11.5, ..theme::strong() },
                    cx.palette.weak,
                );
            }
            Line::Warning(warning) => {
                let (response, mut rect) = widgets::row(ui, &format!("Warning: {}", warning.message), false, false);
                rect.min.x -= 6.0;
                paint_text(ui, &mut rect, Align::Min, icon::WARNING, theme::body(), cx.palette.blocked);
                let line =
                    warning.span.map(|span| format!("line {}", session.program.line_name(span))).unwrap_or_default();
                paint_text(ui, &mut rect, Align::Max, &line, theme::small(), cx.palette.accent);
                paint_text(ui, &mut rect, Align::Min, &warning.message, theme::small(), cx.palette.text);
                warning.span.into_iter().for_each(|span| cx.on_click(&response, || Message::ShowSource(span)));
                response.on_hover_text(&warning.message);
            }
            Line::Heading(kind, scenario) => heading(ui, cx, session, kind, scenario),
            Line::Group(at) => {
                let name = now.groups.get_index(at).filter(|_| is_plain).map(|(name, _)| name);
                let before = session.before.as_ref().filter(|before| before.is_complete);
                let is_new = name.zip(before).is_some_and(|(name, before)| !before.groups.contains_key(name));
                let avoidance = avoidances.answer().filter(|_| is_plain).and_then(|all| all[at].as_ref());
                group(ui, cx, exploration, &rows[at], is_plain.then_some(at), is_new, avoidance);
            }
            Line::Gone(name) => {
                let title = widgets::pretty(&name.to_string());
                let (response, mut rect) = widgets::row(ui, &format!("Gone: {title}"), false, false);
                paint_text(
                    ui,
                    &mut rect,
                    Align::Min,
                    &format!("{} gone", icon::CHECK),
                    theme::small(),
                    cx.palette.requested,
                );
                paint_text(ui, &mut rect, Align::Min, &without_kind(name), theme::small(), cx.palette.weak);
                response.on_hover_text(format!("The last change removed this group: {title}"));
            }
        });
    }
}

/// For a row that shows the kind as a sign, or has no room for it.
pub(super) fn without_kind(name: &GroupName) -> String {
    widgets::pretty(&match (&name.scenario, &name.event) {
        (Some(scenario), Some(event)) => format!("{scenario} at {event}"),
        (Some(scenario), None) => scenario.clone(),
        (None, _) => name.to_string(),
    })
}

fn heading(ui: &mut Ui, cx: PanelContext<'_>, session: &Session, kind: Kind, scenario: &str) {
    let id = session.program.spec.scenarios.iter().position(|it| it.name == scenario);
    let (response, mut rect) = widgets::row(
        ui,
        &format!("{kind} of {scenario}"),
        false,
        id.is_some_and(|id| cx.hover == Some(Hover::Scenario(id))),
    );
    let sign = cx.palette.kind(kind);
    rect.min.x -= 6.0;
    paint_text(ui, &mut rect, Align::Min, sign.icon, theme::body(), sign.colour);
    paint_text(ui, &mut rect, Align::Max, sign.word, theme::small(), sign.colour);
    paint_text(ui, &mut rect, Align::Min, scenario, theme::body(), cx.palette.text);
    if let Some(id) = id {
        cx.link(&response, Hover::Scenario(id));
        cx.on_click(&response.on_hover_text(scenario), || Message::ShowScenario(id, None));
    }
}

/// `position` is the row's among the exploration's own groups, if it is one of them.
fn group(
    ui: &mut Ui,
    cx: PanelContext<'_>,
    exploration: &Exploration,
    row: &Row,
    position: Option<usize>,
    is_new: bool,
    avoidance: Option<&Avoidance>,
) {
    let (selector, palette) = (&row.selector, cx.palette);
    let (kind, own) = (selector.kind.unwrap_or(Kind::Safety), position.map(|at| &exploration.groups[at]));
    let name = match (selector.event.clone().flatten(), selector.culprit.clone().flatten(), own) {
        (Some(event), ..) => widgets::pretty(&event),
        (None, _, Some(group)) if group.example.is_empty() && group.cycle.is_empty() => "at the start".to_owned(),
        (None, _, Some(group)) => format!(
            "{} {}",
            if group.cycle.is_empty() { "stuck after" } else { "a cycle after" },
            counted(group.example.len(), "event")
        ),
        (None, Some(culprit), None) => culprit,
        (None, None, None) => kind.to_string(),
    };
    let event = own.and_then(|group| group.key.event);
    let label =
        format!("{name}: {} traces, {} violations{}", row.traces, row.violations, if is_new { ", new" } else { "" });
    let (response, mut rect) =
        widgets::row(ui, &label, cx.model.selection.contains(selector), event.is_some_and(|it| cx.is_lit(it)));
    paint_text(ui, &mut rect, Align::Max, &widgets::brief(&row.traces), theme::strong(), palette.text);
    match own {
        Some(_) => rect.min.x += 13.0,
        None => {
            paint_text(ui, &mut rect, Align::Min, palette.kind(kind).icon, theme::body(), palette.kind(kind).colour)
        }
    }
    if let Some(avoidance) = avoidance.filter(|it| it.is_avoidable() == Some(true)) {
        let word = if matches!(avoidance, Avoidance::Avoidable(_)) { "avoidable" } else { "avoidable alone" };
        paint_text(ui, &mut rect, Align::Max, word, theme::small(), palette.weak);
    }
    if is_new {
        paint_text(ui, &mut rect, Align::Max, "new", theme::small(), palette.blocked);
    }
    paint_text(
        ui,
        &mut rect,
        Align::Min,
        &name,
        theme::body(),
        if own.is_some() { palette.text.lerp_to_gamma(palette.weak, 0.4) } else { palette.text },
    );
    event.into_iter().for_each(|event| cx.link(&response, Hover::Event(event)));
    cx.on_click(&response, || Message::SelectGroup {
        selector: selector.clone(),
        adds: ui.input(|input| input.modifiers.command),
    });
    if let Some(group) = own.filter(|group| group.key.scenario.is_some() || group.key.event.is_none()) {
        response.context_menu(|ui| {
            let mut config = cx.model.config.clone();
            config.accepted.insert(service::engine::Acceptance::Group(group.key.name(exploration.program())));
            cx.on_click(&ui.button("Accept this group, and let runs go on"), || Message::Configure(config));
        });
    }
    let avoidance = avoidance.map(|it| widgets::pretty(&it.describe(exploration.program())) + "\n").unwrap_or_default();
    response.on_hover_text(format!("{label}\n{avoidance}Click for a shortest one. Ctrl+click selects several groups."));
}
