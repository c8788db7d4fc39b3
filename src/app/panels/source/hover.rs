//! What a name is, and what it stands for at the run's cursor.

use egui::{RichText, Sense, Ui};
use service::engine::Program;
use service::spec::{FileId, Global, Span, Survey};

use super::text::Lines;
use crate::model::Session;
use crate::panels::PanelContext;
use crate::{theme, widgets};

const MOST_VALUES: usize = 12;
const MOST_LINES: usize = 8;

pub(super) fn name(ui: &Ui, cx: PanelContext<'_>, survey: &Survey, file: FileId, lines: &Lines<'_>, offset: usize) {
    let Some((name, declared)) = survey.name_in(file, offset) else { return };
    let Some(([what, written, comments], rect)) = survey.description(declared).zip(lines.rects(name.range()).next())
    else {
        return;
    };
    let text = survey.source.written(name).trim_matches('`');
    ui.interact(rect, ui.id().with(("name", name.start)), Sense::hover()).on_hover_ui(|ui| {
        widgets::sentence(ui, &format!("`{text}` is {what}"), cx.palette.text);
        if written.trim_matches('"') != text {
            let more = (written.lines().count() > MOST_LINES).then_some("…");
            let shown: Vec<&str> = written.lines().take(MOST_LINES).chain(more).collect();
            ui.label(RichText::new(shown.join("\n")).font(theme::code()).weak());
        }
        if !comments.is_empty() {
            ui.label(comments.replace("\n ", " "));
        }
        let Some(session) = &cx.model.session else { return };
        // A declaration is known by its place, which an edit moves.
        let running = session.program.spec.source.files();
        if running
            .iter()
            .zip(survey.source.files())
            .take_while(|(a, b)| a.origin == b.origin)
            .any(|(a, b)| a.text != b.text)
        {
            widgets::caption(ui, "Try the edits to see present values.");
            return;
        }
        let values = present_values(session, text, declared, &what);
        if !values.is_empty() {
            ui.separator();
            widgets::caption(ui, format!("At step {}", session.timeline.cursor));
        }
        for value in values.iter().take(MOST_VALUES) {
            ui.label(RichText::new(value).font(theme::code()).color(cx.palette.accent));
        }
        if values.len() > MOST_VALUES {
            widgets::caption(ui, format!("and {} more", values.len() - MOST_VALUES));
        }
    });
}

/// A line for each.
fn present_values(session: &Session, name: &str, declared: Span, what: &str) -> Vec<String> {
    let (program, moment) = (&*session.program, &session.moment);
    let (spec, state) = (&program.spec, &moment.values);
    let is_it = |span: Span| span.contains(declared);
    if what == "an event" {
        let enabled = moment.situation.iter().filter(|_| !moment.is_over).flat_map(|it| &it.enabled);
        let own = enabled.filter(|&&event| program.signature(event).name == name);
        let lines: Vec<_> = own.map(|&event| format!("{} is enabled", widgets::event_text(program, event))).collect();
        return if lines.is_empty() { vec![format!("{name} is not enabled")] } else { lines };
    }
    let mut values = Vec::new();
    for (id, object) in program.objects.iter().enumerate() {
        if let Some(at) = spec.classes[object.class].attributes.iter().position(|it| is_it(it.span)) {
            values.push(format!("{}.{name} = {}", object.name, program.attributes(state, id)[at].1));
        }
    }
    for &id in &moment.active {
        let (instance, scenario) = (&program.instances[id], program.scenario(id));
        let role = scenario.roles.iter().zip(&instance.roles).find(|(it, _)| is_it(it.span));
        let variable = scenario.variables.iter().position(|(it, _)| is_it(it.span)).zip(moment.situation.as_ref());
        let value = role
            .map(|(role, &value)| program.show(value, role.domain.value_type()))
            .or_else(|| variable.map(|(at, situation)| program.variables(&situation.state, id).swap_remove(at).1));
        values.extend(value.map(|value| format!("{name} = {value} in {}", instance.name)));
    }
    match (what, spec.globals.get(name)) {
        ("a class", Some(&Global::Class(class))) => objects(program, state, |it| program.objects[it].class == class),
        ("an object", _) => objects(program, state, |it| program.objects[it].name.split('[').next() == Some(name)),
        ("a constant" | "a definition" | "a table", _) => {
            let value = |expr: service::spec::Expr| Some(program.show(program.evaluate(&expr, state).ok()?, expr.of));
            Vec::from_iter(program.expression(name, None).ok().and_then(value).map(|it| format!("{name} = {it}")))
        }
        _ => values,
    }
}

fn objects(program: &Program, state: &[u64], is_wanted: impl Fn(usize) -> bool) -> Vec<String> {
    let line = |id: usize| {
        let values: Vec<_> = program.attributes(state, id).iter().map(|(name, it)| format!("{name} = {it}")).collect();
        (!values.is_empty()).then(|| format!("{}: {}", program.objects[id].name, values.join(", ")))
    };
    (0..program.objects.len()).filter(|&id| is_wanted(id)).filter_map(line).collect()
}
