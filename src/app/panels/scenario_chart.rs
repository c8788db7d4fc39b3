//! One scenario drawn in the manner of a Live Sequence Chart, with a cut where each active instance rests.

use egui::{Align2, Color32, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use service::engine::{Place, Program, SyncKind};
use service::spec::{Expr, Pattern, Scenario, Span, StatementId, StatementKind, Sync, Within};

use super::context::PanelContext;
use crate::drawing::Drawing;
use crate::message::Message;
use crate::model::Session;
use crate::theme::{self, Palette, Sign, icon};
use crate::widgets;

const PITCH: f32 = 28.0;
const INDENT: f32 = 9.0;

pub(super) fn show(ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
    let (program, pointed) = (&session.program, &cx.model.pointed);
    if program.spec.is_program() {
        return widgets::hint(ui, "A program's threads have no charts. Source shows the line where each rests.");
    }
    let scenarios = &program.spec.scenarios;
    let first_active = session.moment.active.first().map_or(0, |&instance| program.instances[instance].scenario);
    let id =
        scenarios.iter().position(|scenario| Some(&scenario.name) == pointed.scenario.as_ref()).unwrap_or(first_active);
    let Some(scenario) = scenarios.get(id) else { return widgets::hint(ui, "This spec has no scenarios.") };
    ui.horizontal(|ui| {
        let mut chosen = id;
        widgets::choice(
            ui,
            "Scenario to draw",
            &mut chosen,
            &scenarios.iter().map(|it| it.name.as_str()).enumerate().collect::<Vec<_>>(),
        );
        cx.offer(chosen, &id, |chosen| Message::ShowScenario(chosen, None));
        let roles: Vec<&str> = scenario.roles.iter().map(|role| role.name.as_str()).collect();
        let each = if roles.is_empty() { String::new() } else { format!(" for each {}", roles.join(", ")) };
        let filter = scenario
            .filter
            .as_ref()
            .map(|it| format!(" where {}", program.spec.source.quote(it.span)))
            .unwrap_or_default();
        let about = format!("{}{each}{filter}. {}", scenario.kind.keyword(), scenario.doc);
        ui.add(egui::Label::new(egui::RichText::new(about).small().weak()).truncate());
    });
    let frame = ui.available_rect_before_wrap();
    ui.painter().rect_filled(frame, theme::ROUND, cx.palette.canvas);
    egui::ScrollArea::both().id_salt(("chart", id)).auto_shrink(false).show(ui, |ui| {
        let (context, origin) = (ui.ctx().clone(), ui.max_rect().min);
        let mut chart = Chart::new(&context, cx.palette, program, scenario, origin, frame.width());
        chart.draw();
        let (mut right, bottom) = (chart.right, chart.y + 12.0);
        for (statement, y) in std::mem::take(&mut chart.rests) {
            let Some(state) = session.moment.situation.as_ref().map(|situation| &situation.state) else { continue };
            let is_here = |&&instance: &&usize| {
                program.instances[instance].scenario == id && program.rests_at(state, Place::at(instance, statement))
            };
            let instances: Vec<usize> = session.moment.active.iter().filter(is_here).copied().collect();
            if instances.is_empty() {
                continue;
            }
            let roles = |&instance: &usize| widgets::roles_of(&program.instances[instance].name, &scenario.name);
            let more = if instances.len() > 4 { format!(" and {} more", instances.len() - 4) } else { String::new() };
            let who = if scenario.roles.is_empty() {
                "here".to_owned()
            } else {
                instances.iter().take(4).map(roles).collect::<Vec<_>>().join(" · ") + &more
            };
            let colour = if instances.iter().any(|&it| session.moment.blames(it)) {
                cx.palette.violated
            } else {
                cx.palette.accent
            };
            let is_lit = instances.iter().any(|&it| {
                cx.is_instance_lit(program, it) || Some(&program.instances[it].name) == pointed.instance.as_ref()
            });
            chart.drawing.line(
                &[pos2(origin.x + 6.0, y), pos2(chart.right + 6.0, y)],
                Stroke::new(if is_lit { 3.0 } else { 1.5 }, colour),
                false,
            );
            let tag = chart.drawing.label(
                pos2(chart.right + 10.0, y),
                Align2::LEFT_CENTER,
                &who,
                theme::small(),
                [colour, cx.palette.wash(colour, 0.18)],
            );
            let line = program.line_name(scenario.statements[statement].span);
            widgets::describe(
                &ui.interact(tag, ui.id().with(("cut", statement)), Sense::hover()),
                egui::WidgetType::Label,
                &format!("At line {line}: {who}"),
            );
            right = right.max(tag.right());
        }
        for (at, (rect, label, span)) in chart.rows.iter().enumerate() {
            let response = ui.interact(*rect, ui.id().with(at), Sense::click());
            widgets::describe(&response, egui::WidgetType::Button, label);
            cx.on_click(&response.on_hover_text(format!("{label}\nLine {}", program.line_name(*span))), || {
                Message::ShowSource(*span)
            });
        }
        ui.allocate_rect(Rect::from_min_max(origin, pos2(right + 8.0, bottom)), Sense::hover());
        ui.painter().extend(chart.drawing.shapes);
    });
}

/// A pattern as written: its sender and receiver if it has them, and the rest.
fn parts(program: &Program, pattern: &Pattern) -> (Option<[String; 2]>, String) {
    let source = &program.spec.source;
    let Some(parties) = pattern.parties.filter(|_| pattern.is_written()) else {
        return (None, source.quote(pattern.span));
    };
    let rest = source.quote(Span { start: parties[1].end, ..pattern.span });
    (Some(parties.map(|it| source.quote(it))), rest.trim_start_matches(['.', ' ']).to_owned())
}

struct Chart<'a> {
    drawing: Drawing<'a>,
    palette: Palette,
    program: &'a Program,
    scenario: &'a Scenario,
    lanes: Vec<(String, f32)>,
    left: f32,
    right: f32,
    y: f32,
    /// The height of the cut before each statement at which an instance can rest.
    rests: Vec<(StatementId, f32)>,
    rows: Vec<(Rect, String, Span)>,
}

impl<'a> Chart<'a> {
    fn new(
        context: &'a egui::Context,
        palette: Palette,
        program: &'a Program,
        scenario: &'a Scenario,
        origin: Pos2,
        room: f32,
    ) -> Self {
        let of_statement = |statement: &'a service::spec::Statement| -> Vec<&'a Pattern> {
            match &statement.kind {
                StatementKind::Sync(sync) => {
                    sync.cases.iter().flat_map(|case| case.patterns()).chain(&sync.block).collect()
                }
                StatementKind::Within(within) => within.block.iter().chain(&within.interrupt).collect(),
                _ => Vec::new(),
            }
        };
        let drawing = Drawing::new(context);
        let written: Vec<_> = scenario
            .trigger
            .iter()
            .flatten()
            .chain(scenario.statements.iter().flat_map(of_statement))
            .map(|it| parts(program, it))
            .collect();
        let names: indexmap::IndexSet<String> = written.iter().flat_map(|(route, _)| route.clone()).flatten().collect();
        let widest = written.iter().map(|(_, label)| drawing.measure(label, theme::small()).x).fold(0.0, f32::max);
        let width = (room - 170.0).max(names.len() as f32 * 120.0).max(widest + 130.0);
        let (left, pitch) = (origin.x + 14.0, width / names.len().max(1) as f32);
        let lanes = names.into_iter().enumerate().map(|(at, name)| (name, left + (at as f32 + 0.5) * pitch)).collect();
        Self {
            drawing,
            palette,
            program,
            scenario,
            lanes,
            left,
            right: left + width,
            y: origin.y + 8.0,
            rests: Vec::new(),
            rows: Vec::new(),
        }
    }

    fn draw(&mut self) {
        let (palette, top) = (self.palette, self.y);
        self.y += if self.lanes.is_empty() { 0.0 } else { 32.0 };
        if let Some(trigger) = &self.scenario.trigger {
            let top = self.y;
            self.drawing.text(
                pos2(self.left + 14.0, top + 3.0),
                Align2::LEFT_TOP,
                "trigger",
                theme::small(),
                palette.accent,
            );
            self.y += 10.0;
            trigger.iter().for_each(|pattern| {
                self.pattern(pattern, Sign { colour: palette.accent, ..palette.sync_kind(SyncKind::Trigger) }, false)
            });
            let (left, right, bottom) = (self.left, self.right, self.y + 4.0);
            let corners = [
                (left + 10.0, top),
                (right - 10.0, top),
                (right, top.midpoint(bottom)),
                (right - 10.0, bottom),
                (left + 10.0, bottom),
                (left, top.midpoint(bottom)),
                (left + 10.0, top),
            ];
            self.drawing.line(&corners.map(|(x, y)| pos2(x, y)), Stroke::new(1.0, palette.accent), true);
            self.y += 12.0;
        }
        self.statement(0);
        self.scenario.invariant.iter().for_each(|invariant| {
            self.condition(if self.scenario.at_rest { "at rest" } else { "always" }, invariant, palette.text)
        });
        let mut behind = Drawing::new(self.drawing.context());
        for (name, x) in &self.lanes {
            behind.line(&[pos2(*x, top + 22.0), pos2(*x, self.y + 4.0)], Stroke::new(1.0, palette.border), false);
            let head =
                Rect::from_center_size(pos2(*x, top + 11.0), vec2(behind.measure(name, theme::small()).x + 14.0, 22.0));
            behind.rect(head, theme::ROUND, palette.raised, Stroke::new(1.0, palette.border));
            behind.text(head.center(), Align2::CENTER_CENTER, name, theme::small(), palette.text);
        }
        self.drawing.shapes.insert(0, Shape::Vec(behind.shapes));
    }

    fn statement(&mut self, id: StatementId) {
        let (statement, palette) = (&self.scenario.statements[id], self.palette);
        let quote = |expr: &Expr| self.program.spec.source.quote(expr.span);
        match &statement.kind {
            StatementKind::Sync(sync) if sync.ends_run => {
                self.rests.push((id, self.y + 3.0));
                self.note("finish the run", palette.requested, statement.span)
            }
            StatementKind::Sync(sync) => self.sync(id, sync),
            StatementKind::If { condition, then, otherwise } => {
                let arms = [(format!("if {}", quote(condition)), then)]
                    .into_iter()
                    .chain((!otherwise.is_empty()).then(|| ("else".to_owned(), otherwise)));
                self.frame(statement.span, arms.collect(), |chart, body| chart.block(body));
            }
            StatementKind::Loop { condition, body } => {
                let title =
                    condition.as_ref().map_or("loop".to_owned(), |condition| format!("while {}", quote(condition)));
                self.frame(statement.span, vec![(title, body)], |chart, body| chart.block(body));
            }
            StatementKind::Repeat { times, body } => {
                self.frame(statement.span, vec![(format!("repeat {} times", quote(times)), body)], |chart, body| {
                    chart.block(body)
                })
            }
            StatementKind::Break => self.note("break", palette.weak, statement.span),
            StatementKind::Exit => self.note("exit", palette.weak, statement.span),
            StatementKind::Set(updates) => {
                for update in updates {
                    self.note(&self.program.spec.source.quote(update.span), palette.weak, update.span);
                }
            }
            StatementKind::Assert(condition) => self.condition("assert", condition, palette.text),
            StatementKind::Parallel(branches) => {
                let arms = branches
                    .iter()
                    .enumerate()
                    .map(|(at, it)| (if at == 0 { "in parallel" } else { "and" }.to_owned(), &it.body));
                self.frame(statement.span, arms.collect(), |chart, body| chart.block(body));
            }
            StatementKind::Within(within) => {
                self.within(statement.span, within, if id == 0 { "body" } else { "within" })
            }
        }
    }

    fn block(&mut self, block: &[StatementId]) {
        block.iter().for_each(|&id| self.statement(id));
    }

    fn within(&mut self, span: Span, within: &'a Within, name: &str) {
        let mut arms = vec![(format!("{name}{}", if within.strict { ", in strict order" } else { "" }), None)];
        arms.extend(
            (!within.block.is_empty())
                .then(|| ("forbidden meanwhile".to_owned(), Some((&within.block, SyncKind::Block)))),
        );
        arms.extend(
            (!within.interrupt.is_empty())
                .then(|| ("left on".to_owned(), Some((&within.interrupt, SyncKind::Interrupt)))),
        );
        self.frame(span, arms, |chart, constraint| match constraint {
            None => chart.block(&within.body),
            Some((patterns, sync_kind)) => {
                patterns.iter().for_each(|pattern| chart.pattern(pattern, chart.palette.sync_kind(sync_kind), false))
            }
        });
    }

    fn sync(&mut self, id: StatementId, sync: &'a Sync) {
        let span = self.scenario.statements[id].span;
        self.rests.push((id, self.y + 3.0));
        self.y += 6.0;
        let case = |chart: &mut Self, case: &'a service::spec::Case| {
            case.request.iter().for_each(|it| {
                chart.pattern(it, chart.palette.sync_kind(SyncKind::Request { priority: 0 }), sync.must)
            });
            case.wait_for.iter().for_each(|it| chart.pattern(it, chart.palette.sync_kind(SyncKind::Wait), sync.must));
            case.priority.iter().for_each(|priority| chart.condition("priority", priority, chart.palette.weak));
            chart.block(&case.then);
        };
        sync.block.iter().for_each(|pattern| self.pattern(pattern, self.palette.sync_kind(SyncKind::Block), false));
        if let Some(deadline) = &sync.deadline {
            self.condition("within", &deadline.count, self.palette.weak);
            deadline
                .of
                .iter()
                .for_each(|pattern| self.pattern(pattern, self.palette.sync_kind(SyncKind::Counted), false));
        }
        let choices = sync.cases.iter().flat_map(|case| case.patterns()).count() + usize::from(sync.until.is_some());
        let until = |chart: &mut Self| {
            sync.until.iter().for_each(|it| {
                chart.condition(if sync.must { "must, until" } else { "until" }, it, chart.palette.waited)
            })
        };
        if choices > 1 {
            let arms =
                sync.cases.iter().enumerate().map(|(at, it)| (if at == 0 { "one of" } else { "or" }.to_owned(), it));
            self.frame(span, arms.collect(), |chart, it| {
                case(chart, it);
                until(chart);
            });
        } else if choices == 1 {
            sync.cases.iter().for_each(|it| case(self, it));
            until(self);
        } else {
            self.note("rests here", self.palette.weak, span);
        }
    }

    /// A box with a title for each of its arms.
    fn frame<T>(&mut self, span: Span, arms: Vec<(String, T)>, mut content: impl FnMut(&mut Self, T)) {
        let (palette, top, left, right) = (self.palette, self.y + 2.0, self.left, self.right);
        (self.left, self.right, self.y) = (left + INDENT, right - INDENT, top);
        for (at, (title, arm)) in arms.into_iter().enumerate() {
            if at > 0 {
                self.drawing.line(&[pos2(left, self.y), pos2(right, self.y)], Stroke::new(1.0, palette.weak), true);
            }
            let tab = self.drawing.label(
                pos2(left + 4.0, self.y + 2.0),
                Align2::LEFT_TOP,
                &title,
                theme::small(),
                [palette.text, palette.raised],
            );
            self.rows.push((tab, title, span));
            self.y += 18.0;
            content(self, arm);
            self.y += 5.0;
        }
        (self.left, self.right) = (left, right);
        self.drawing.rect(
            Rect::from_min_max(pos2(left, top), pos2(right, self.y)),
            2.0,
            Color32::TRANSPARENT,
            Stroke::new(1.0, palette.weak),
        );
        self.y += 5.0;
    }

    /// As in a Live Sequence Chart, what must happen is solid and what may happen is dashed.
    fn pattern(&mut self, pattern: &Pattern, sign: Sign, is_must: bool) {
        let (route, name) = parts(self.program, pattern);
        let label =
            format!("{} {name}{}", sign.icon, if is_must { format!("   {} must", icon::FLAG) } else { String::new() });
        let said = format!(
            "{}{} {}",
            if is_must { "must: " } else { "" },
            sign.word,
            widgets::pretty(&self.program.spec.source.quote(if pattern.is_written() {
                pattern.span
            } else {
                pattern.events
            }))
        );
        self.rows.push((Rect::from_x_y_ranges(self.left..=self.right, self.y..=self.y + PITCH), said, pattern.span));
        let stroke = Stroke::new(if is_must { 2.2 } else { 1.2 }, sign.colour);
        let place = |name: String| {
            pos2(
                self.lanes.iter().find(|(lane, _)| *lane == name).map_or(self.left, |lane| lane.1),
                self.y + PITCH - 6.0,
            )
        };
        let middle = match route.map(|route| route.map(place)) {
            Some([from, to]) if from == to => {
                self.drawing.arrow(
                    &[from - vec2(0.0, 5.0), from + vec2(22.0, -5.0), from + vec2(22.0, 2.0), from + vec2(0.0, 2.0)],
                    stroke,
                    !is_must,
                    6.0,
                );
                from - vec2(0.0, 3.0)
            }
            Some([from, to]) => {
                self.drawing.arrow(&[from, to], stroke, !is_must, 8.0);
                from.lerp(to, 0.5)
            }
            None => {
                let pill = Rect::from_center_size(
                    pos2(self.left.midpoint(self.right), self.y + PITCH / 2.0),
                    self.drawing.measure(&label, theme::small()) + vec2(18.0, 8.0),
                );
                self.drawing.rect(pill, 10.0, self.palette.wash(sign.colour, 0.13), stroke);
                pill.center_bottom() - vec2(0.0, 1.0)
            }
        };
        let half = self.drawing.measure(&label, theme::small()).x / 2.0;
        let x = middle.x.min(self.right - half - 4.0).max(self.left + half + 4.0);
        self.drawing.text(pos2(x, middle.y - 3.0), Align2::CENTER_BOTTOM, &label, theme::small(), sign.colour);
        self.y += PITCH;
    }

    fn condition(&mut self, word: &str, expr: &Expr, colour: Color32) {
        self.note(&format!("{word} {}", self.program.spec.source.quote(expr.span)), colour, expr.span);
    }

    fn note(&mut self, text: &str, colour: Color32, span: Span) {
        let size = self.drawing.measure(text, theme::small()) + vec2(16.0, 7.0);
        let rect = Rect::from_center_size(
            pos2(self.left.midpoint(self.right).max(self.left + size.x / 2.0), self.y + PITCH / 2.0),
            size,
        );
        self.drawing.rect(rect, 2.0, self.palette.canvas, Stroke::new(1.0, self.palette.wash(colour, 0.6)));
        self.drawing.text(rect.center(), Align2::CENTER_CENTER, text, theme::small(), colour);
        self.rows.push((rect, text.to_owned(), span));
        self.y += PITCH;
    }
}

#[test]
fn a_pattern_falls_into_its_lanes_and_its_label() {
    let text = r#"Spec(classes: {"C": {"on": "bool"}}, objects: {"c": Object(class: "C", count: 2)},
        events: {"C -> C.`x.y`": Environment(), "`a -> b`": Environment()},
        scenarios: [Monitor(name: "M", trigger: ["* -> c[1] . `x.y` when c[0].on", "`a -> b`"], body: [Exit])])"#;
    let program = checker::testing::program(text);
    let found = Vec::from_iter(program.spec.scenarios[0].trigger.iter().flatten().map(|it| parts(&program, it)));
    let lanes = ["*", "c[1]"].map(str::to_owned);
    assert_eq!(found, [(Some(lanes), "`x.y` when c[0].on".to_owned()), (None, "`a -> b`".to_owned())]);
}
