//! Where the panels are.

use egui::{CentralPanel, Frame, Margin, Panel, Ui};

use super::context::PanelContext;
use super::{
    banners, breakpoints, common, experiments, explain, filters, graph, histogram, log, objects, palette, playout,
    progress, run_list, scenario_chart, scenarios, sequence, sets, source, timeline, toolbar, traces, violations, why,
};
use crate::app::commands::Command;
use crate::app::containers::{beside, in_proportion, remember_share, rest, split};
use crate::app::message::{Message, Tab};
use crate::app::model::Session;
use crate::app::theme::{self, icon};
use crate::app::widgets;

#[derive(Default)]
pub(in crate::app) struct Panels {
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
    controller: super::controller::ControllerPanel,
    log: log::LogPanel,
    banners: banners::Banners,
    violations: violations::Violations,
    filters: filters::Filters,
    histogram: histogram::Histogram,
    common: common::CommonPanel,
    traces: traces::Traces,
    sets: sets::Sets,
}

impl Panels {
    pub fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>) {
        let frame = Frame::new().fill(cx.palette.panel).inner_margin(Margin::symmetric(10, 6));
        let width = ui.max_rect().width();
        Panel::top("toolbar").frame(frame).show(ui, |ui| {
            toolbar::show(ui, cx);
            self.banners.show(ui, cx);
            progress::banners(ui, cx);
        });
        self.palette.show(ui, cx);
        let Some(session) = &cx.model.session else {
            if cx.model.broken.is_some() {
                CentralPanel::no_frame().frame(frame).show(ui, |ui| self.source.show(ui, cx));
            }
            return;
        };
        Panel::bottom("timeline").frame(frame).show(ui, |ui| timeline::show(ui, cx, session));
        let side = |ui: &Ui, panel: Panel, id, share: f32, least: f32| {
            in_proportion(ui, panel.frame(Frame::NONE), id, (width, share), least..=width * 0.4)
        };
        let left = side(ui, Panel::left("left"), "left", 0.205, 230.0).show(ui, |ui| self.left(ui, cx, session, frame));
        remember_share(ui, "left", width, left.response.rect.width());
        let right =
            side(ui, Panel::right("right"), "right", 0.28, 330.0).show(ui, |ui| self.right(ui, cx, session, frame));
        remember_share(ui, "right", width, right.response.rect.width());
        CentralPanel::no_frame().show(ui, |ui| self.middle(ui, cx, session, frame));
    }

    fn left(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session, frame: Frame) {
        let tabs = [(Tab::Objects, "Objects"), (Tab::Breakpoints, "Breakpoints"), (Tab::Experiments, "What if")];
        split(ui, "scenarios", 0.6, frame, |ui| self.scenarios.show(ui, cx, session));
        rest(ui, frame, |ui| match tab_bar(ui, cx, 0, &tabs) {
            Tab::Breakpoints => self.breakpoints.show(ui, cx, session),
            Tab::Experiments => self.experiments.show(ui, cx, session),
            _ => self.objects.show(ui, cx, session),
        });
    }

    fn middle(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session, frame: Frame) {
        let tabs = [
            (Tab::Graph, "State graph"),
            (Tab::Sequence, "Sequence"),
            (Tab::Scenario, "Scenario"),
            (Tab::Source, "Source"),
            (Tab::Why, "Why"),
            (Tab::Explain, "Explain"),
            (Tab::Controller, "Controller"),
            (Tab::Log, "Log"),
        ];
        let has_log = cx.model.log.is_some() || cx.model.tabs[1] == Tab::Log;
        let tabs = &tabs[..tabs.len() - usize::from(!has_log)];
        if !cx.model.is_enlarged {
            split(ui, "playout", 0.4, frame, |ui| self.playout.show(ui, cx, session));
        }
        let mut corner = ui.available_rect_before_wrap().shrink2(egui::vec2(8.0, 7.0));
        corner.set_height(theme::ROW);
        rest(ui, frame, |ui| match tab_bar(ui, cx, 1, tabs) {
            Tab::Sequence => self.sequence.show(ui, cx, session),
            Tab::Scenario => scenario_chart::show(ui, cx, session),
            Tab::Source => self.source.show(ui, cx),
            Tab::Why => self.why.show(ui, cx, session),
            Tab::Explain => self.explain.show(ui, cx, session, &mut self.run_list),
            Tab::Controller => self.controller.show(ui, cx, session),
            Tab::Log => self.log.show(ui, cx),
            _ => {
                beside(ui, "run list", 215.0, |ui| self.run_list.show(ui, cx, session));
                rest(ui, Frame::NONE, |ui| self.graph.show(ui, cx, session));
            }
        });
        let sign = if cx.model.is_enlarged { icon::ARROWS_IN_LINE_VERTICAL } else { icon::ARROWS_OUT_LINE_VERTICAL };
        cx.on_click(&widgets::row_button(ui, &mut corner, sign, Command::Enlarge.entry().title), || {
            Message::Command(Command::Enlarge)
        });
    }

    fn right(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session, frame: Frame) {
        let tabs = [
            (Tab::Histogram, "Histogram"),
            (Tab::Common, "In common"),
            (Tab::Properties, "Holds"),
            (Tab::Traces, "Traces"),
            (Tab::Sets, "Sets"),
        ];
        split(ui, "violations", 0.4, frame, |ui| self.violations.show(ui, cx, session));
        rest(ui, frame, |ui| {
            self.filters.show(ui, cx, session);
            match (tab_bar(ui, cx, 2, &tabs), session.studied.answer()) {
                (Tab::Histogram, _) => self.histogram.show(ui, cx, session),
                (Tab::Sets, _) => self.sets.show(ui, cx, session),
                (Tab::Properties, Some(studied)) => super::properties::show(ui, cx, session, studied),
                (Tab::Common, Some(studied)) => self.common.show(ui, cx, session, studied),
                (_, Some(studied)) => self.traces.show(ui, cx, session, studied),
                (_, None) => {}
            }
        });
    }
}

fn tab_bar(ui: &mut Ui, cx: PanelContext<'_>, area: usize, tabs: &[(Tab, &str)]) -> Tab {
    widgets::tabs(ui, cx.model.tabs[area], tabs).into_iter().for_each(|tab| cx.send(Message::Show(tab)));
    cx.model.tabs[area]
}
