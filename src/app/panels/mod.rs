//! Where the panels are, and what each is given. A panel keeps only what is typed or scrolled in it.

mod banners;
mod breakpoints;
mod common;
mod experiments;
mod explain;
mod filters;
pub(super) mod graph;
mod highlight;
mod histogram;
mod log;
mod objects;
mod palette;
mod playout;
mod run_list;
mod scenario_chart;
mod scenarios;
mod search;
pub(super) mod sequence;
mod sets;
mod source;
mod source_marks;
mod timeline;
mod toolbar;
mod traces;
mod violations;
mod why;

use std::cell::Cell;
use std::ops::RangeInclusive;

use egui::{CentralPanel, Frame, Margin, Panel, Response, Ui};

use super::commands::Command;
use super::focus::followed;
use super::message::{Message, Tab};
use super::model::{Hover, Model, Session};
use super::theme::{Palette, Sign, icon};
use super::widgets;
use super::worker::{Job, Workers};
use crate::engine::{EventId, InstanceId, Program};
use crate::spec::Span;
use crate::traces::Alphabet;

#[derive(Default)]
pub(super) struct Panels {
    pub palette: palette::CommandPalette,
    scenarios: scenarios::Scenarios,
    objects: objects::Objects,
    breakpoints: breakpoints::Breakpoints,
    experiments: experiments::Experiments,
    playout: playout::Playout,
    run_list: run_list::RunList,
    pub graph: graph::GraphPanel,
    sequence: sequence::Sequence,
    source: source::Source,
    why: why::WhyPanel,
    explain: explain::Explain,
    log: log::LogPanel,
    banners: banners::Banners,
    violations: violations::Violations,
    filters: filters::Filters,
    histogram: histogram::Histogram,
    common: common::CommonPanel,
    traces: traces::Traces,
    sets: sets::Sets,
}

#[derive(Clone, Copy)]
pub(super) struct Shell<'a> {
    pub model: &'a Model,
    pub workers: &'a Workers,
    pub palette: Palette,
    /// What the mouse was on in the last frame, and is on in this one.
    pub hover: Option<Hover>,
    pub hovered: &'a Cell<Option<Hover>>,
}

impl Shell<'_> {
    fn send(&self, message: Message) {
        self.workers.send(message);
    }

    fn on_click(&self, response: &Response, message: impl FnOnce() -> Message) {
        if response.clicked() {
            self.send(message());
        }
    }

    /// Sends an edited copy of a part of the model, if it differs.
    fn offer<T: PartialEq>(&self, edited: T, present: &T, message: impl FnOnce(T) -> Message) {
        if edited != *present {
            self.send(message(edited));
        }
    }

    fn link(&self, response: &Response, hover: Hover) {
        if response.hovered() {
            self.hovered.set(Some(hover));
        }
    }

    fn is_lit(&self, event: EventId) -> bool {
        self.hover == Some(Hover::Event(event))
    }

    /// A log numbers its events in its own way, so they light nothing up.
    fn is_label_lit(&self, alphabet: &Alphabet, event: EventId) -> bool {
        alphabet.program().is_ok() && self.is_lit(event)
    }

    fn link_label(&self, response: &Response, alphabet: &Alphabet, event: EventId) {
        alphabet.program().into_iter().for_each(|_| self.link(response, Hover::Event(event)));
    }

    fn is_instance_lit(&self, program: &Program, instance: InstanceId) -> bool {
        self.hover == Some(Hover::Instance(instance))
            || self.hover == Some(Hover::Scenario(program.instances[instance].scenario))
    }

    /// An event that lights up everywhere under the mouse, and asks why on a click.
    fn event_chip(&self, ui: &mut Ui, program: &Program, event: EventId, sign: Sign) {
        let response = widgets::chip(ui, sign, &widgets::event_text(program, event), self.is_lit(event));
        self.link(&response, Hover::Event(event));
        self.on_click(&response, || Message::Ask(event));
    }

    fn instance_link(&self, ui: &mut Ui, program: &Program, instance: InstanceId) {
        let response = ui.link(&program.instances[instance].name);
        self.link(&response, Hover::Instance(instance));
        self.on_click(&response, || Message::ShowScenario(program.instances[instance].scenario, Some(instance)));
    }

    fn line_link(&self, ui: &mut Ui, program: &Program, span: Span) {
        let response = ui.link(egui::RichText::new(format!("line\u{a0}{}", program.line(span))).small());
        self.on_click(&response.on_hover_text(program.spec.source.quote(span)), || Message::ShowSource(span));
    }

    /// The answer of some long work. Until it is there, this shows its progress and Cancel.
    fn awaited<'j, K, T>(&self, ui: &mut Ui, job: &'j Job<K, T>) -> Option<&'j T> {
        if let Some(budget) = job.budget() {
            ui.ctx().request_repaint_after_secs(0.1);
            ui.horizontal(|ui| {
                if ui.button("Cancel").clicked() {
                    budget.cancel();
                }
                ui.weak(format!("{}…", budget.progress().activity()));
            });
        }
        job.current()
    }

    fn command_button(&self, ui: &mut Ui, command: Command, text: &str) {
        let entry = command.entry();
        let response = ui.button(text);
        widgets::describe(&response, egui::WidgetType::Button, entry.title);
        self.on_click(&response.on_hover_text(format!("{}  {}", entry.title, entry.shortcut_text(ui))), || {
            Message::Command(command)
        });
    }

    fn tabs(&self, ui: &mut Ui, area: usize, tabs: &[(Tab, &str)]) -> Tab {
        widgets::tabs(ui, self.model.tabs[area], tabs).into_iter().for_each(|tab| self.send(Message::Show(tab)));
        self.model.tabs[area]
    }
}

impl Panels {
    pub fn show(&mut self, ui: &mut Ui, shell: Shell<'_>) {
        let frame = Frame::new().fill(shell.palette.panel).inner_margin(Margin::symmetric(10, 6));
        let width = ui.max_rect().width();
        Panel::top("toolbar").frame(frame).show(ui, |ui| {
            toolbar::show(ui, shell);
            self.banners.show(ui, shell);
        });
        self.palette.show(ui, shell);
        let Some(session) = &shell.model.session else {
            if shell.model.broken.is_some() {
                CentralPanel::no_frame().frame(frame).show(ui, |ui| self.source.show(ui, shell));
            }
            return;
        };
        Panel::bottom("timeline").frame(frame).show(ui, |ui| timeline::show(ui, shell, session));
        let side = |ui: &Ui, panel: Panel, id, share: f32, least: f32| {
            in_proportion(ui, panel.frame(Frame::NONE), id, (width, share), least..=width * 0.4)
        };
        let left =
            side(ui, Panel::left("left"), "left", 0.205, 230.0).show(ui, |ui| self.left(ui, shell, session, frame));
        remember_share(ui, "left", width, left.response.rect.width());
        let right =
            side(ui, Panel::right("right"), "right", 0.28, 330.0).show(ui, |ui| self.right(ui, shell, session, frame));
        remember_share(ui, "right", width, right.response.rect.width());
        CentralPanel::no_frame().show(ui, |ui| self.middle(ui, shell, session, frame));
    }

    fn left(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session, frame: Frame) {
        let tabs = [(Tab::Objects, "Objects"), (Tab::Breakpoints, "Breakpoints"), (Tab::Experiments, "What if")];
        split(ui, "scenarios", 0.6, frame, |ui| self.scenarios.show(ui, shell, session));
        rest(ui, frame, |ui| match shell.tabs(ui, 0, &tabs) {
            Tab::Breakpoints => self.breakpoints.show(ui, shell, session),
            Tab::Experiments => self.experiments.show(ui, shell, session),
            _ => self.objects.show(ui, shell, session),
        });
    }

    fn middle(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session, frame: Frame) {
        let tabs = [
            (Tab::Graph, "State graph"),
            (Tab::Sequence, "Sequence"),
            (Tab::Scenario, "Scenario"),
            (Tab::Source, "Source"),
            (Tab::Why, "Why"),
            (Tab::Explain, "Explain"),
            (Tab::Log, "Log"),
        ];
        let has_log = shell.model.log.is_some() || shell.model.tabs[1] == Tab::Log;
        let tabs = &tabs[..tabs.len() - usize::from(!has_log)];
        if !shell.model.is_enlarged {
            split(ui, "playout", 0.4, frame, |ui| self.playout.show(ui, shell, session));
        }
        let mut corner = ui.available_rect_before_wrap().shrink2(egui::vec2(8.0, 7.0));
        corner.set_height(super::theme::ROW);
        rest(ui, frame, |ui| match shell.tabs(ui, 1, tabs) {
            Tab::Sequence => self.sequence.show(ui, shell, session),
            Tab::Scenario => scenario_chart::show(ui, shell, session),
            Tab::Source => self.source.show(ui, shell),
            Tab::Why => self.why.show(ui, shell, session),
            Tab::Explain => self.explain.show(ui, shell, session, &mut self.run_list),
            Tab::Log => self.log.show(ui, shell),
            _ => {
                beside(ui, "run list", 215.0, |ui| self.run_list.show(ui, shell, session));
                rest(ui, Frame::NONE, |ui| self.graph.show(ui, shell, session));
            }
        });
        let sign = if shell.model.is_enlarged { icon::ARROWS_IN_LINE_VERTICAL } else { icon::ARROWS_OUT_LINE_VERTICAL };
        shell.on_click(&widgets::row_button(ui, &mut corner, sign, Command::Enlarge.entry().title), || {
            Message::Command(Command::Enlarge)
        });
    }

    fn right(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session, frame: Frame) {
        let tabs =
            [(Tab::Histogram, "Histogram"), (Tab::Common, "In common"), (Tab::Traces, "Traces"), (Tab::Sets, "Sets")];
        split(ui, "violations", 0.4, frame, |ui| self.violations.show(ui, shell, session));
        rest(ui, frame, |ui| {
            self.filters.show(ui, shell, session);
            match (shell.tabs(ui, 2, &tabs), session.studied_set()) {
                (Tab::Histogram, _) => self.histogram.show(ui, shell, session),
                (Tab::Sets, _) => self.sets.show(ui, shell, session),
                (Tab::Common, Some(studied)) => self.common.show(ui, shell, studied),
                (_, Some(studied)) => self.traces.show(ui, shell, session, studied),
                (_, None) => {}
            }
        });
    }
}

/// The upper part of a column, which takes this share of it at first.
fn split(ui: &mut Ui, id: &'static str, share: f32, frame: Frame, content: impl FnOnce(&mut Ui)) {
    let room = ui.available_height();
    let panel = in_proportion(
        ui,
        Panel::top(id).frame(frame).resizable(true),
        id,
        (room, share),
        90.0..=(room - 140.0).max(90.0),
    );
    let height = panel.show(ui, |ui| contained(ui, content)).response.rect.height();
    remember_share(ui, id, room, height);
}

/// egui keeps a panel's size when the room for it changes. This keeps its share of the room, which is `usual` at first.
fn in_proportion(ui: &Ui, panel: Panel, id: &str, (room, usual): (f32, f32), sizes: RangeInclusive<f32>) -> Panel {
    let (known_room, share) =
        ui.data_mut(|data| data.get_persisted(egui::Id::new(("share", id)))).unwrap_or((0.0, usual));
    if known_room == room {
        // egui stores its own sizes by type id, which another build does not share.
        panel.default_size(room * share).size_range(sizes)
    } else {
        panel.exact_size((room * share).min(*sizes.end()).max(*sizes.start()))
    }
}

fn remember_share(ui: &Ui, id: &str, room: f32, size: f32) {
    ui.data_mut(|data| data.insert_persisted(egui::Id::new(("share", id)), (room, size / room)));
}

/// A list at the left of a tab.
fn beside(ui: &mut Ui, id: &'static str, width: f32, content: impl FnOnce(&mut Ui)) {
    let list =
        Panel::left(id).frame(Frame::NONE.inner_margin(Margin { right: 6, ..Margin::ZERO })).show_separator_line(false);
    list.default_size(width).size_range(140.0..=420.0).show(ui, |ui| contained(ui, content));
}

fn rest(ui: &mut Ui, frame: Frame, content: impl FnOnce(&mut Ui)) {
    CentralPanel::no_frame().frame(frame).show(ui, |ui| contained(ui, content));
}

/// Fills the room that there is, and never asks for more, so that no content can resize a panel.
fn contained(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let rect = ui.available_rect_before_wrap();
    content(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect)));
    ui.advance_cursor_after_rect(rect);
}

fn scrolled(ui: &mut Ui, id: &str, content: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical().id_salt(id).auto_shrink(false).show(ui, followed(content));
}
