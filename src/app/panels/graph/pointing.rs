//! What the mouse does on the states and edges.

use egui::{Response, RichText, Ui};
use egui_graphs::MetadataFrame;
use service::explore::excerpt::{Focus, Vertex};

use super::Picture;
use crate::message::Message;
use crate::model::Hover;
use crate::panels::context::PanelContext;
use crate::{theme, widgets};

/// A click goes to a state and opens it. A right click opens or closes it, and stays.
pub(super) fn point(
    ui: &Ui,
    cx: PanelContext<'_>,
    response: &Response,
    picture: &Picture,
    camera: &MetadataFrame,
    focus: &mut Focus,
) {
    let Some(pointer) =
        response.hover_pos().filter(|_| !response.dragged()).map(|pointer| (pointer - response.rect.min).to_pos2())
    else {
        return;
    };
    let (graph, program) = (&picture.exploration.graph, picture.exploration.program());
    let Some(node) = picture.canvas.node_by_screen_pos(camera, pointer) else {
        if let Some(link) = picture.canvas.edge_by_screen_pos(camera, pointer).map(|edge| &picture.excerpt.graph[edge])
        {
            cx.link(response, Hover::Event(link.events[0]));
            let names: Vec<String> =
                link.events.iter().take(20).map(|&event| widgets::event_text(program, event)).collect();
            response.clone().on_hover_text_at_pointer(names.join("\n"));
        }
        return;
    };
    ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
    let (state, event) = match picture.excerpt.graph[node] {
        Vertex::State { id, hidden } => {
            if !picture.excerpt.is_whole && (response.secondary_clicked() || response.clicked() && hidden > 0) {
                focus.opened.insert(id, hidden > 0);
            }
            (id, None)
        }
        Vertex::Ending { source, event, .. } => (source, Some(event)),
        Vertex::Class { first, .. } => (first, None),
    };
    cx.on_click(response, || Message::GoToState(state, event));
    response.clone().on_hover_ui_at_pointer(|ui| {
        let game_value = cx.palette.game_value(picture.exploration.game_value(state));
        for (_, ending) in graph.exits_of(state).filter(|(last, _)| *last == event) {
            ending.culprits.iter().take(10).for_each(|culprit| {
                _ = ui.colored_label(cx.palette.kind(ending.kind).colour, culprit.describe(program))
            });
        }
        if let Vertex::Class { description, .. } = &picture.excerpt.graph[node] {
            ui.label(description);
        } else if event.is_none() {
            ui.label(
                RichText::new(format!("State #{state}: {}", game_value.word))
                    .font(theme::strong())
                    .color(game_value.colour),
            );
            let words = graph.state(state);
            let object = |id: usize| {
                let values: Vec<String> =
                    program.attributes(words, id).iter().map(|(name, value)| format!("{name} = {value}")).collect();
                (!values.is_empty()).then(|| format!("{}: {}", program.objects[id].name, values.join(", ")))
            };
            let instances = program
                .active_instances(words)
                .map(|it| format!("{} at {}", program.instances[it].name, program.whereabouts(words, it)));
            widgets::caption(
                ui,
                (0..program.objects.len())
                    .filter_map(object)
                    .take(15)
                    .chain(instances.take(20))
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        }
    });
}
