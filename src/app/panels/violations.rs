//! The verdict and the groups of violations, with those that the last change brought or took away.

use egui::{Align, Ui};

use super::Shell;
use super::search::{limits, searching, verdict};
use crate::app::message::Message;
use crate::app::model::{Baseline, Hover, Origin, Session, Study};
use crate::app::theme::{self, icon};
use crate::app::widgets::{self, paint_text};
use crate::app::worker::{Job, Same};
use crate::engine::Kind;
use crate::explain::warnings;
use crate::explore::Exploration;
use crate::spec::Diagnostic;
use crate::text::{counted, grouped};
use crate::traces::{GroupBy, Row, regroup};

type Listing = (Vec<Row>, Baseline, Vec<Diagnostic>);

#[derive(Default)]
pub(super) struct Violations {
    by: GroupBy,
    rows: Job<(Same<Exploration>, GroupBy), Listing>,
}

enum Line<'a> {
    Heading(Kind, &'a str),
    Group(usize),
    Gone(&'a str),
    Title(&'static str),
    Logged(&'a str, Option<Kind>, &'a [u32]),
    Warning(&'a Diagnostic),
}

impl Violations {
    pub fn show(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session) {
        widgets::title(ui, "Violations", |ui| {
            limits(ui, shell);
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
        let Some(exploration) = session.exploration() else {
            return session.search.budget().into_iter().for_each(|budget| searching(ui, shell, budget));
        };
        verdict(ui, shell, exploration);
        self.rows.ask(shell.workers, (Same::of(exploration), self.by), |(it, by)| {
            (regroup(&it.0, by), Baseline::of(&it.0), warnings(&it.0))
        });
        let Some((rows, now, warnings)) = self.rows.current() else { return };
        let is_plain = self.by == GroupBy::ScenarioAndEvent;
        let mut lines = Vec::new();
        let logged =
            shell.model.log.as_ref().and_then(|log| log.judged()).map(|it| &it.groups).filter(|it| !it.is_empty());
        if let Some(groups) = logged {
            lines.push(Line::Title("In the log"));
            lines.extend(groups.iter().map(|(title, (kind, traces))| Line::Logged(title, *kind, traces)));
            lines.extend((!rows.is_empty()).then_some(Line::Title("In the spec")));
        }
        for (at, row) in rows.iter().enumerate() {
            let key = |row: &Row| (row.selector.kind, row.selector.culprit.clone());
            if is_plain && (at == 0 || key(&rows[at - 1]) != key(row)) {
                let scenario = row.selector.culprit.as_ref().and_then(Option::as_deref);
                lines.extend(row.selector.kind.map(|kind| Line::Heading(kind, scenario.unwrap_or("No scenario"))));
            }
            lines.push(Line::Group(at));
        }
        // What an incomplete search did not find may still be there.
        let earlier = session.before.iter().filter(|_| now.is_complete).flat_map(|before| &before.groups);
        lines.extend(earlier.filter(|(title, _)| now.count(title).is_none()).map(|(title, _)| Line::Gone(title)));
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
                    shell.palette.weak,
                );
            }
            Line::Logged(title, kind, traces) => logged_group(ui, shell, title, kind, traces),
            Line::Warning(warning) => {
                let (response, mut rect) = widgets::row(ui, &format!("Warning: {}", warning.message), false, false);
                rect.min.x -= 6.0;
                paint_text(ui, &mut rect, Align::Min, icon::WARNING, theme::body(), shell.palette.blocked);
                let line = warning.span.map(|span| format!("line {}", session.program.line(span))).unwrap_or_default();
                paint_text(ui, &mut rect, Align::Max, &line, theme::small(), shell.palette.accent);
                paint_text(ui, &mut rect, Align::Min, &warning.message, theme::small(), shell.palette.text);
                warning.span.into_iter().for_each(|span| shell.on_click(&response, || Message::ShowSource(span)));
                response.on_hover_text(&warning.message);
            }
            Line::Heading(kind, scenario) => heading(ui, shell, session, kind, scenario),
            Line::Group(at) => {
                let is_new = is_plain
                    && session
                        .before
                        .as_ref()
                        .is_some_and(|before| before.is_complete && before.count(&now.groups[at].0).is_none());
                group(ui, shell, exploration, &rows[at], is_plain.then_some(at), is_new);
            }
            Line::Gone(title) => {
                let title = widgets::pretty(title);
                let (response, mut rect) = widgets::row(ui, &format!("Gone: {title}"), false, false);
                paint_text(
                    ui,
                    &mut rect,
                    Align::Min,
                    &format!("{} gone", icon::CHECK),
                    theme::small(),
                    shell.palette.requested,
                );
                paint_text(
                    ui,
                    &mut rect,
                    Align::Min,
                    title.split_once(" of ").map_or(&title, |(_, rest)| rest),
                    theme::small(),
                    shell.palette.weak,
                );
                response.on_hover_text(format!("The last change removed this group: {title}"));
            }
        });
    }
}

fn logged_group(ui: &mut Ui, shell: Shell<'_>, title: &str, kind: Option<Kind>, traces: &[u32]) {
    let (origin, text) = (Origin::LogGroup(title.to_owned()), widgets::pretty(title));
    let label = format!("Log, {text}: {}", counted(traces.len(), "trace"));
    let (response, mut rect) = widgets::row(ui, &label, shell.model.study.origin == origin, false);
    let sign = shell.palette.kind(kind.unwrap_or(Kind::Error));
    rect.min.x -= 6.0;
    paint_text(
        ui,
        &mut rect,
        Align::Min,
        if kind.is_some() { sign.icon } else { icon::PROHIBIT },
        theme::body(),
        sign.colour,
    );
    paint_text(ui, &mut rect, Align::Max, &grouped(traces.len()), theme::strong(), shell.palette.text);
    paint_text(
        ui,
        &mut rect,
        Align::Min,
        text.split_once(" of ").map_or(&text, |(_, rest)| rest),
        theme::body(),
        shell.palette.text,
    );
    if response.on_hover_text(label).clicked() {
        shell.send(Message::Study(Study { origin, ..shell.model.study.clone() }));
        shell.send(Message::OpenLogged(traces[0] as usize, None));
    }
}

fn heading(ui: &mut Ui, shell: Shell<'_>, session: &Session, kind: Kind, scenario: &str) {
    let id = session.program.spec.scenarios.iter().position(|it| it.name == scenario);
    let (response, mut rect) = widgets::row(
        ui,
        &format!("{kind} of {scenario}"),
        false,
        id.is_some_and(|id| shell.hover == Some(Hover::Scenario(id))),
    );
    let sign = shell.palette.kind(kind);
    rect.min.x -= 6.0;
    paint_text(ui, &mut rect, Align::Min, sign.icon, theme::body(), sign.colour);
    paint_text(ui, &mut rect, Align::Max, sign.word, theme::small(), sign.colour);
    paint_text(ui, &mut rect, Align::Min, scenario, theme::body(), shell.palette.text);
    if let Some(id) = id {
        shell.link(&response, Hover::Scenario(id));
        shell.on_click(&response.on_hover_text(scenario), || Message::ShowScenario(id, None));
    }
}

/// `position` is the row's among the exploration's own groups, if it is one of them.
fn group(ui: &mut Ui, shell: Shell<'_>, exploration: &Exploration, row: &Row, position: Option<usize>, is_new: bool) {
    let (selector, palette) = (&row.selector, shell.palette);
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
        widgets::row(ui, &label, shell.model.selection.contains(selector), event.is_some_and(|it| shell.is_lit(it)));
    paint_text(ui, &mut rect, Align::Max, &widgets::brief(&row.traces), theme::strong(), palette.text);
    match own {
        Some(_) => rect.min.x += 13.0,
        None => {
            paint_text(ui, &mut rect, Align::Min, palette.kind(kind).icon, theme::body(), palette.kind(kind).colour)
        }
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
    event.into_iter().for_each(|event| shell.link(&response, Hover::Event(event)));
    shell.on_click(&response, || Message::SelectGroup {
        selector: selector.clone(),
        adds: ui.input(|input| input.modifiers.command),
    });
    if let Some(group) = own.filter(|group| group.key.scenario.is_some() || group.key.event.is_none()) {
        response.context_menu(|ui| {
            let mut tweaks = shell.model.tweaks.clone();
            tweaks.config.accepted.insert(crate::engine::Acceptance::Group(group.key.name(exploration.program())));
            shell.on_click(&ui.button("Accept this group, and let runs go on"), || Message::Tweak(tweaks));
        });
    }
    response.on_hover_text(format!("{label}\nClick for a shortest one. Ctrl+click selects several groups."));
}
