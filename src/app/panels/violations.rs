//! The verdict and the groups of violations, with those that the last change brought or took away.

use egui::{Align, RichText, Ui};

use super::Shell;
use crate::app::message::Message;
use crate::app::model::{Baseline, Hover, Session};
use crate::app::theme::{self, icon};
use crate::app::widgets::{self, paint_text};
use crate::app::worker::{Job, Same};
use crate::engine::Kind;
use crate::explore::{Count, Cut, Exploration, Progress};
use crate::text::{counted, grouped};
use crate::traces::{GroupBy, Row, regroup};

#[derive(Default)]
pub(super) struct Violations {
    by: GroupBy,
    rows: Job<(Same<Exploration>, GroupBy), (Vec<Row>, Baseline)>,
}

enum Line<'a> {
    Heading(Kind, &'a str),
    Group(usize),
    Gone(&'a str),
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
            return session.search.progress().into_iter().for_each(|progress| searching(ui, shell, session, progress));
        };
        verdict(ui, shell, exploration);
        self.rows.ask(shell.workers, (Same::of(exploration), self.by), |(it, by), _| {
            (regroup(&it.0, by), Baseline::of(&it.0))
        });
        let Some((rows, now)) = self.rows.current() else { return };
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
        let earlier = session.before.iter().filter(|_| now.is_complete).flat_map(|before| &before.groups);
        lines.extend(earlier.filter(|(title, _)| now.count(title).is_none()).map(|(title, _)| Line::Gone(title)));
        widgets::rows(ui, "groups", lines.len(), None, |ui, at| match lines[at] {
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

fn limits(ui: &mut Ui, shell: Shell<'_>) {
    let mut limits = shell.model.limits.clone();
    widgets::options_menu(ui, icon::SLIDERS_HORIZONTAL, "Limits of the search", |ui| {
        let number = |ui: &mut Ui, value: &mut usize, unit: &str| {
            let speed = *value as f64 * 0.01 + 0.1;
            ui.add(
                egui::DragValue::new(value)
                    .range(1..=usize::MAX >> 24)
                    .speed(speed)
                    .update_while_editing(false)
                    .prefix("At most ")
                    .suffix(unit),
            );
        };
        number(ui, &mut limits.states, " states");
        let mut mebibytes = limits.bytes >> 20;
        number(ui, &mut mebibytes, " MiB");
        limits.bytes = mebibytes << 20;
        for (label, unit, usual, is_depth) in
            [("Limit the depth", " events deep", 20, true), ("Limit the time", " seconds", 10, false)]
        {
            let mut limit = if is_depth { limits.depth } else { limits.time.map(|time| time.as_secs() as usize) };
            if ui.checkbox(&mut limit.is_some(), label).clicked() {
                limit = limit.xor(Some(usual));
            }
            limit.iter_mut().for_each(|value| number(ui, value, unit));
            if is_depth {
                limits.depth = limit
            } else {
                limits.time = limit.map(|seconds| std::time::Duration::from_secs(seconds as u64))
            }
        }
        ui.checkbox(&mut limits.stop_at_first_defect, "Stop at the first defect");
    });
    shell.offer(limits, &shell.model.limits, Message::Limit);
}

fn searching(ui: &mut Ui, shell: Shell<'_>, session: &Session, progress: &Progress) {
    ui.ctx().request_repaint_after_secs(0.1);
    ui.horizontal(|ui| {
        shell.on_click(&ui.button("Cancel"), || Message::StopSearch);
        ui.label(format!(
            "{} {}…",
            if progress.is_analysing() { "Analysing" } else { "Exploring" },
            counted(progress.states(), "state")
        ));
    });
    let sightings = progress.sightings();
    widgets::caption(
        ui,
        format!("{}, and {} so far", counted(progress.transitions(), "transition"), counted(sightings.len(), "group")),
    );
    widgets::rows(ui, "sightings", sightings.len(), None, |ui, at| {
        let (title, sign) =
            (widgets::pretty(&sightings[at].title(&session.program)), shell.palette.kind(sightings[at].kind));
        let (_, mut rect) = widgets::row(ui, &title, false, false);
        paint_text(ui, &mut rect, Align::Min, &widgets::chip_text(sign, &title), theme::small(), sign.colour);
    });
}

fn verdict(ui: &mut Ui, shell: Shell<'_>, exploration: &Exploration) {
    let (graph, palette) = (&exploration.graph, shell.palette);
    let (word, colour) = match (exploration.has_defect(), exploration.forced) {
        (false, None) => ("None found so far", palette.blocked),
        (false, _) => ("No defect", palette.requested),
        (true, Some(true)) => ("A defect is forced", palette.violated),
        (true, Some(false)) if exploration.groups.iter().any(|group| group.traces == Count::Endless) => {
            ("Defects, none forced", palette.blocked)
        }
        (true, Some(false)) => ("Defects are avoidable", palette.blocked),
        (true, None) => ("Defects found", palette.violated),
    };
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        ui.label(RichText::new(word).font(theme::strong()).color(colour)).on_hover_text(exploration.verdict());
        let size = format!("{}, {}", counted(graph.state_count(), "state"), counted(exploration.groups.len(), "group"));
        widgets::caption(ui, size).on_hover_text(format!("{} transitions", grouped(graph.transition_count())));
        if let Some(cut) = graph.cut {
            ui.label(RichText::new(format!("Incomplete: {cut}.")).small().color(palette.blocked));
        }
        if graph.cut == Some(Cut::Cancelled) {
            shell.on_click(&ui.button("Search again"), || Message::SearchAgain);
        }
    });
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
            tweaks.config.accepted.insert(group.key.acceptance(exploration.program()));
            shell.on_click(&ui.button("Accept this group, and let runs go on"), || Message::Tweak(tweaks));
        });
    }
    response.on_hover_text(format!("{label}\nClick for a shortest one. Ctrl+click selects several groups."));
}
