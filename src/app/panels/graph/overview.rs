//! The whole graph at a glance, however large: how many states lie at each depth, and what becomes of them.

use std::sync::Arc;

use egui::{RichText, Sense, Ui};
use egui_plot::{Bar, BarChart, Line, Plot, VLine};
use service::Same;
use service::budget::Checked;
use service::explore::{Exploration, Resistance, StateId};
use service::game::GameValue;
use service::sets::Selector;
use service::text::{counted, grouped};

use crate::message::Message;
use crate::model::Session;
use crate::panels::context::PanelContext;
use crate::widgets;

const MOST_COLUMNS: usize = 120;
/// From the bottom of a column up.
const GAME_VALUES: [GameValue; 4] = [GameValue::Doomed(0), GameValue::Losing, GameValue::Unknown, GameValue::Winning];

pub(crate) struct Overview {
    columns: Vec<Column>,
    /// How many depths a column takes together.
    width: usize,
    /// For each state, the fewest events that lead to it.
    depths: Vec<u32>,
}

#[derive(Clone, Default)]
struct Column {
    /// For each game value: the number of states, and the first.
    parts: [(usize, Option<StateId>); GAME_VALUES.len()],
    /// The states from which a run can get into the selected groups.
    leading: usize,
}

impl Overview {
    fn of(exploration: &Exploration, selection: &[Selector]) -> Self {
        let graph = &exploration.graph;
        // States are numbered breadth first.
        let mut depths: Vec<u32> = graph.state_ids().map(|state| if state == 0 { 0 } else { u32::MAX }).collect();
        for state in graph.state_ids().checked() {
            let next = depths[state as usize].saturating_add(1);
            graph.successors(state).for_each(|it| depths[it as usize] = depths[it as usize].min(next));
        }
        let reached = || graph.state_ids().zip(&depths).filter(|(_, depth)| **depth < u32::MAX).checked();
        let count = reached().map(|(_, &depth)| depth as usize + 1).max().unwrap_or(0);
        let width = count.div_ceil(MOST_COLUMNS).max(1);

        let groups = Selector::groups(selection, exploration);
        let goals = groups.iter().flat_map(|group| group.goals(graph));
        let leading = exploration.predecessors().distances(graph, Resistance::None, goals);
        let mut columns = vec![Column::default(); count.div_ceil(width)];
        for (state, &depth) in reached() {
            let (column, game_value) = (&mut columns[depth as usize / width], exploration.game_value(state));
            let is_alike = |it: &GameValue| std::mem::discriminant(it) == std::mem::discriminant(&game_value);
            let (states, first) = &mut column.parts[GAME_VALUES.iter().position(is_alike).unwrap_or(0)];
            (*states, *first) = (*states + 1, first.or(Some(state)));
            column.leading += usize::from(leading.has(state));
        }
        Self { columns, width, depths }
    }

    fn middle(&self, column: usize) -> f64 {
        (column * self.width) as f64 + (self.width - 1) as f64 / 2.0
    }

    fn describe(&self, cx: PanelContext<'_>, at: usize) -> String {
        let (column, first) = (&self.columns[at], at * self.width);
        let depth = if self.width == 1 { first.to_string() } else { format!("{first} to {}", first + self.width - 1) };
        let parts = GAME_VALUES.iter().zip(column.parts).filter(|(_, (states, _))| *states > 0);
        let parts = parts.map(|(&game_value, (states, _))| {
            format!("{} {}", grouped(states), cx.palette.game_value(game_value).word)
        });
        let leading =
            (!cx.model.selection.is_empty()).then(|| format!("{} can lead to the group", grouped(column.leading)));
        format!("Depth {depth}: {}", parts.chain(leading).collect::<Vec<_>>().join(", "))
    }
}

impl Column {
    /// A state of the part at this height, or else of the top part.
    fn state_at(&self, height: f64) -> Option<StateId> {
        let (mut top, mut state) = (0, None);
        for &(states, first) in &self.parts {
            if state.is_none() || (top as f64) < height {
                state = first.or(state);
            }
            top += states;
        }
        state
    }
}

pub(super) fn show(ui: &mut Ui, cx: PanelContext<'_>, session: &Session, exploration: &Arc<Exploration>) {
    let question = (Same::of(exploration), cx.model.selection.clone(), exploration.solved_game().is_some());
    let answer = cx.answer(ui, &cx.caches.overview, question, |(exploration, selection, _)| {
        Ok(Overview::of(&exploration, &selection))
    });
    let (Some(overview), palette, graph) = (answer, cx.palette, &exploration.graph) else { return };
    let (columns, is_selected) = (&overview.columns, !cx.model.selection.is_empty());
    ui.horizontal_wrapped(|ui| {
        let part = if graph.cut.is_some() { " found so far" } else { "" };
        widgets::caption(ui, format!("{}{part}, by distance from the start", counted(graph.state_count(), "state")));
        for (at, sign) in GAME_VALUES.map(|it| palette.game_value(it)).into_iter().enumerate() {
            if columns.iter().any(|it| it.parts[at].0 > 0) {
                ui.label(RichText::new(format!("■ {}", sign.word)).small().color(sign.colour));
            }
        }
        if is_selected {
            ui.label(RichText::new("— can lead to the selected group").small().color(palette.text));
        }
    });

    let here = session.timeline.state().and_then(|it| graph.find(it)).map(|it| overview.depths[it as usize]);
    let plot = Plot::new("overview").show_x(false).show_y(false).show_background(false).sense(Sense::click());
    let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    let shown = plot.show_grid([false, true]).include_y(0.0).show(ui, |plot| {
        let bars = columns.iter().enumerate().flat_map(|(at, column)| {
            let (overview, below) =
                (&overview, |part: usize| column.parts[..part].iter().map(|it| it.0).sum::<usize>());
            GAME_VALUES.into_iter().enumerate().map(move |(part, game_value)| {
                let bar = Bar::new(overview.middle(at), column.parts[part].0 as f64).base_offset(below(part) as f64);
                let fill = palette.wash(palette.game_value(game_value).colour, 0.7);
                bar.width(0.85 * overview.width as f64).fill(fill).stroke(egui::Stroke::NONE)
            })
        });
        plot.bar_chart(BarChart::new("", bars.collect()).allow_hover(false));
        if is_selected {
            let points = columns.iter().enumerate().map(|(at, it)| [overview.middle(at), it.leading as f64]);
            plot.line(Line::new("", points.collect::<Vec<_>>()).color(palette.text).width(1.5).allow_hover(false));
        }
        here.into_iter().for_each(|depth| plot.vline(VLine::new("", depth).color(palette.accent).allow_hover(false)));
    });
    let response = shown.response;
    widgets::describe(&response, egui::WidgetType::Other, "Overview of the graph");
    let Some(pointer) = response.hover_pos().map(|it| shown.transform.value_from_position(it)) else { return };
    let at = (pointer.x.round().max(0.0) as usize / overview.width).min(columns.len().saturating_sub(1));
    if let Some(state) = columns.get(at).and_then(|it| it.state_at(pointer.y)) {
        cx.on_click(&response, || Message::GoToState(state, None));
        response.on_hover_text_at_pointer(format!("{}\nClick to go there.", overview.describe(cx, at)));
    }
}
