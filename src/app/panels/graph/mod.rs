//! The state graph. It never draws more than an excerpt, so its cost does not grow with the spec.

mod colouring;
mod layout;
mod shapes;

use std::sync::Arc;

use egui::{Align, Pos2, Rect, Response, RichText, Sense, Ui, Vec2, vec2};
use egui_graphs::MetadataFrame;
use petgraph::graph::NodeIndex;

use super::Shell;
use crate::app::drawing::write_svg;
use crate::app::message::Message;
use crate::app::model::{Hover, Session, Stamp};
use crate::app::theme::{self, icon};
use crate::app::widgets;
use crate::app::worker::{Job, Same};
use crate::engine::Kind;
use crate::explore::excerpt::{Excerpt, Focus, Scope, Vertex};
use crate::explore::{Exploration, Prospect, StateId};
use crate::spec::Diagnostics;
use crate::text::{counted, grouped};
use crate::traces::{Selector, states_where};

/// The steps before the cursor that a neighbourhood keeps in view.
const TRAIL: usize = 8;
const ZOOM: std::ops::RangeInclusive<f32> = 0.02..=2.5;

struct Picture {
    exploration: Arc<Exploration>,
    excerpt: Excerpt,
    canvas: shapes::Canvas,
}

impl Picture {
    fn location(&self, state: StateId) -> Option<Pos2> {
        Some(self.canvas.node(self.excerpt.vertex_of(state)?)?.location())
    }
}

/// The moment, the mouse, the theme and the number of states found.
type Colouring = (Stamp, Option<Hover>, bool, usize);

#[derive(Default)]
pub(in crate::app) struct GraphPanel {
    scope: Scope,
    typed_keys: String,
    focus: Focus,
    drawn: Job<(Same<Exploration>, Scope, Focus), Result<Picture, Diagnostics>>,
    picture: Option<Result<Picture, Diagnostics>>,
    subject: Option<(Same<Exploration>, Scope)>,
    stage: Option<shapes::Stage>,
    camera: MetadataFrame,
    coloured: Option<Colouring>,
    present: Option<NodeIndex>,
    followed: Option<Stamp>,
    ignores_cursor: bool,
    finder: Finder,
}

#[derive(Default)]
struct Finder {
    typed: String,
    condition: Option<String>,
    found: Job<(Same<Exploration>, String), Result<Vec<StateId>, Diagnostics>>,
    /// How many of the states found have been visited, and whether the next is due.
    visited: usize,
    is_due: bool,
}

impl GraphPanel {
    pub(super) fn show(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session) {
        let Some(exploration) = session.exploration() else {
            return widgets::hint(ui, "The graph appears when the search is done. You can step meanwhile.");
        };
        let (fits, exports) = self.controls(ui, shell, exploration);
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        widgets::describe(&response, egui::WidgetType::Other, "State graph");
        ui.painter().rect_filled(rect, theme::ROUND, shell.palette.canvas);
        self.refresh(shell, session, exploration, rect.size());
        let picture = match &mut self.picture {
            Some(Ok(picture)) => picture,
            other => {
                let text = other
                    .as_ref()
                    .and_then(|it| it.as_ref().err())
                    .map_or("Laying out…".to_owned(), Diagnostics::headline);
                return widgets::hint(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect.shrink(16.0))), &text);
            }
        };
        let found = self.finder.states();
        if widgets::has_changed(
            &mut self.coloured,
            (session.moment.stamp, shell.hover, ui.visuals().dark_mode, found.len()),
        ) {
            self.present = colouring::colour(picture, shell, session, found);
        }
        let has_moved = widgets::has_changed(&mut self.followed, session.moment.stamp);
        if let Some(node) =
            self.present.and_then(|present| picture.canvas.node(present)).filter(|_| has_moved && !self.ignores_cursor)
        {
            keep_in_view(&mut self.camera, node.location(), rect.size());
        }
        if fits {
            fit(&mut self.camera, &picture.canvas, rect.size());
        }
        navigate(ui, &response, &mut self.camera);
        let shapes = self.stage.get_or_insert_with(|| shapes::Stage::new(ui.ctx())).draw(
            &mut picture.canvas,
            rect.size(),
            &self.camera,
        );
        if exports {
            let (frame, palette, shapes) =
                (Rect::from_min_size(Pos2::ZERO, rect.size()), shell.palette, shapes.clone());
            shell.send(Message::Export(
                "-graph.svg".to_owned(),
                Box::new(move |out| write_svg(out, frame, palette, shapes)),
            ));
        }
        let mut all = egui::Shape::Vec(shapes);
        all.translate(rect.min.to_vec2());
        ui.painter_at(rect).add(all);
        legend(ui, shell, rect, &picture.excerpt.note);
        point(ui, shell, &response, picture, &self.camera, &mut self.focus);
    }

    /// Says whether the user asked to fit the view, and to export it.
    fn controls(&mut self, ui: &mut Ui, shell: Shell<'_>, exploration: &Arc<Exploration>) -> (bool, bool) {
        let leading =
            if let Scope::LeadingTo(_) = self.scope { self.scope.clone() } else { Scope::LeadingTo(Vec::new()) };
        let quotient = if let Scope::Quotient(_) = self.scope {
            self.scope.clone()
        } else {
            Scope::Quotient(self.typed_keys.clone())
        };
        let scopes = [
            (Scope::Automatic, "Automatic"),
            (Scope::Whole, "Whole graph"),
            (Scope::Neighbourhood, "Neighbourhood"),
            (leading, "Leading to the group"),
            (Scope::Collapsed, "Chains collapsed"),
            (quotient, "Quotient"),
        ];
        let mut asked = (false, false);
        ui.horizontal(|ui| {
            widgets::choice(ui, "Part of the graph", &mut self.scope, &scopes);
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                asked.1 = widgets::icon_button(ui, icon::EXPORT, "Export this view as SVG").clicked();
                asked.0 = widgets::icon_button(ui, icon::CORNERS_OUT, "Fit the graph").clicked();
                let follow = ui
                    .add(egui::Button::selectable(!self.ignores_cursor, icon::CROSSHAIR))
                    .on_hover_text("Follow the cursor");
                widgets::describe(&follow, egui::WidgetType::Button, "Follow the cursor");
                if follow.clicked() {
                    (self.ignores_cursor, self.followed) = (!self.ignores_cursor, None);
                }
                match &mut self.scope {
                    Scope::Quotient(keys) => {
                        if widgets::input(
                            ui,
                            "Tell states apart by",
                            "Car.position; a scenario",
                            &mut self.typed_keys,
                            ui.available_width() - 6.0,
                        ) {
                            keys.clone_from(&self.typed_keys);
                        }
                    }
                    _ => self.finder.show(ui, shell, exploration),
                }
            });
        });
        if let Scope::LeadingTo(keys) = &mut self.scope {
            *keys = Selector::groups(&shell.model.selection, exploration).iter().map(|group| group.key).collect();
        }
        asked
    }

    /// Asks for another excerpt only when the cursor has left this one, and then keeps its state where it was on screen.
    fn refresh(&mut self, shell: Shell<'_>, session: &Session, exploration: &Arc<Exploration>, view: Vec2) {
        let (branch, cursor) = (session.timeline.branch(), session.timeline.cursor);
        let recent = branch.states.iter().take(cursor + 1).skip(cursor.saturating_sub(TRAIL));
        let trail: Vec<StateId> = recent.filter_map(|state| exploration.graph.find(state)).collect();
        let here = trail.last().copied();
        if widgets::has_changed(&mut self.subject, (Same::of(exploration), self.scope.clone())) {
            (self.picture, self.focus) = (None, Focus { trail, ..Focus::default() });
        } else if let (Some(Ok(picture)), Some(here), None) = (&self.picture, here, self.drawn.progress())
            && !picture.excerpt.covers(here)
            && !self.ignores_cursor
        {
            self.focus.trail = trail;
        }
        self.drawn.ask(
            shell.workers,
            (Same::of(exploration), self.scope.clone(), self.focus.clone()),
            |(exploration, scope, focus), progress| {
                let excerpt = Excerpt::of(&exploration.0, &scope, &focus, &progress)?;
                Ok(Picture { canvas: layout::lay_out(&exploration.0, &excerpt)?, exploration: exploration.0, excerpt })
            },
        );
        let Some(drawn) = self.drawn.take() else { return };
        let place = |picture: &Result<Picture, Diagnostics>, state| picture.as_ref().ok()?.location(state);
        let before = here
            .and_then(|here| place(self.picture.as_ref()?, here))
            .map(|place| self.camera.canvas_to_screen_pos(place));
        if self.picture.is_none() {
            self.camera.zoom = 0.86;
        }
        if let Some(now) = here.and_then(|here| place(&drawn, here)).or_else(|| place(&drawn, 0)) {
            let usual = Pos2::new(view.x / 2.0, if cursor == 0 { 30.0 } else { view.y * 0.55 });
            self.camera.pan = before.unwrap_or(usual) - now * self.camera.zoom;
        }
        (self.picture, self.coloured) = (Some(drawn), None);
        // Opening a state far from the cursor must not pull the view back to it.
        self.followed.take_if(|_| self.focus.opened.is_empty());
    }

    /// Where a state is in the view, for tests that click it.
    #[cfg(test)]
    pub fn place_of(&self, state: StateId) -> Option<Vec2> {
        let picture = self.picture.as_ref()?.as_ref().ok()?;
        Some(self.camera.canvas_to_screen_pos(picture.location(state)?).to_vec2())
    }

    #[cfg(test)]
    pub fn node_rects(&self) -> Vec<Rect> {
        let nodes = self.picture.iter().flatten().flat_map(|picture| picture.canvas.nodes_iter());
        nodes.map(|(_, node)| Rect::from_center_size(node.location(), node.payload().size)).collect()
    }
}

impl Finder {
    fn show(&mut self, ui: &mut Ui, shell: Shell<'_>, exploration: &Arc<Exploration>) {
        if widgets::input(ui, "Find a state", "Find: a condition, or #12", &mut self.typed, ui.available_width() - 6.0)
        {
            let condition = Some(self.typed.clone()).filter(|text| !text.trim().is_empty());
            self.visited = if condition == self.condition { self.visited } else { 0 };
            (self.condition, self.is_due) = (condition, true);
        }
        let Some(condition) = self.condition.clone() else { return self.found = Job::default() };
        self.found.ask(shell.workers, (Same::of(exploration), condition), |(exploration, condition), _| {
            states_where(&exploration.0, &condition)
        });
        let Some(found) = self.found.current().filter(|_| self.is_due) else { return };
        self.is_due = false;
        shell.send(Message::Notice(match found {
            Err(problem) => problem.headline(),
            Ok(states) if states.is_empty() => "No explored state is like that.".to_owned(),
            Ok(states) => {
                let at = self.visited % states.len();
                self.visited += 1;
                shell.send(Message::GoToState(states[at], None));
                format!(
                    "Number {} of {} like that. Enter goes to the next.",
                    grouped(at + 1),
                    counted(states.len(), "state")
                )
            }
        }));
    }

    fn states(&self) -> &[StateId] {
        self.found.current().and_then(|found| found.as_deref().ok()).unwrap_or_default()
    }
}

fn keep_in_view(camera: &mut MetadataFrame, place: Pos2, view: Vec2) {
    let comfortable =
        Rect::from_min_max(Pos2::new(view.x * 0.2, 28.0), Pos2::new(view.x * 0.8, (view.y * 0.58).max(28.0)));
    let on_screen = camera.canvas_to_screen_pos(place);
    let is_far = !comfortable.expand2(vec2(view.x * 0.5, view.y)).contains(on_screen);
    camera.pan += comfortable.clamp(if is_far { Pos2::new(view.x / 2.0, on_screen.y) } else { on_screen }) - on_screen;
}

fn fit(camera: &mut MetadataFrame, canvas: &shapes::Canvas, view: Vec2) {
    let nodes = canvas.nodes_iter().map(|(_, node)| Rect::from_center_size(node.location(), node.payload().size));
    let edges = canvas.edges_iter().map(|(_, edge)| Rect::from_points(&edge.payload().points));
    let bounds = nodes.chain(edges).fold(Rect::NOTHING, Rect::union).expand(30.0);
    camera.zoom = ((view - vec2(0.0, 20.0)) / bounds.size()).min_elem().clamp(*ZOOM.start(), 1.2);
    camera.pan = view / 2.0 - vec2(0.0, 10.0) - bounds.center().to_vec2() * camera.zoom;
}

/// Dragging pans, and the wheel or a pinch zooms about the mouse.
fn navigate(ui: &Ui, response: &Response, camera: &mut MetadataFrame) {
    camera.pan += response.drag_delta();
    if let Some(pointer) = response.hover_pos().map(|pointer| pointer - response.rect.min) {
        let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * 0.003).exp());
        let zoom = (camera.zoom * factor).clamp(*ZOOM.start(), *ZOOM.end());
        camera.pan = pointer - (pointer - camera.pan) * (zoom / camera.zoom);
        camera.zoom = zoom;
    }
}

fn legend(ui: &Ui, shell: Shell<'_>, view: Rect, note: &str) {
    let palette = shell.palette;
    let strip = view.with_min_y(view.bottom() - 20.0);
    ui.painter().rect_filled(strip, theme::ROUND, palette.canvas);
    let mut rest = strip.shrink2(vec2(8.0, 0.0));
    let signs =
        [Prospect::Safe, Prospect::CanFail, Prospect::Doomed, Prospect::Unexplored].map(|it| palette.prospect(it));
    let entries = signs.map(|sign| (format!("○ {}", sign.word), sign.colour));
    for (text, colour) in entries.into_iter().chain([("■ violating".to_owned(), palette.kind(Kind::Safety).colour)]) {
        widgets::paint_text(ui, &mut rest, Align::Min, &text, theme::small(), colour);
    }
    if !note.is_empty() {
        let galley = ui.painter().layout_no_wrap(note.to_owned(), theme::small(), palette.weak);
        let place = Rect::from_min_size(view.min + vec2(8.0, 4.0), galley.size());
        ui.painter().rect_filled(place.expand(3.0), theme::ROUND, palette.canvas);
        ui.painter().galley(place.min, galley, palette.weak);
        widgets::describe(&ui.interact(place, ui.id().with("note"), Sense::hover()), egui::WidgetType::Label, note);
    }
}

/// A click goes to a state and opens it. A right click opens or closes it, and stays.
fn point(ui: &Ui, shell: Shell<'_>, response: &Response, picture: &Picture, camera: &MetadataFrame, focus: &mut Focus) {
    let Some(pointer) =
        response.hover_pos().filter(|_| !response.dragged()).map(|pointer| (pointer - response.rect.min).to_pos2())
    else {
        return;
    };
    let (graph, program) = (&picture.exploration.graph, picture.exploration.program());
    let Some(node) = picture.canvas.node_by_screen_pos(camera, pointer) else {
        if let Some(link) = picture.canvas.edge_by_screen_pos(camera, pointer).map(|edge| &picture.excerpt.graph[edge])
        {
            shell.link(response, Hover::Event(link.events[0]));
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
    shell.on_click(response, || Message::GoToState(state, event));
    response.clone().on_hover_ui_at_pointer(|ui| {
        let prospect = shell.palette.prospect(picture.exploration.outlook().prospect(state));
        for (_, ending) in graph.exits_of(state).filter(|(last, _)| *last == event) {
            ending.culprits.iter().take(10).for_each(|culprit| {
                _ = ui.colored_label(shell.palette.kind(ending.kind).colour, culprit.describe(program))
            });
        }
        if let Vertex::Class { description, .. } = &picture.excerpt.graph[node] {
            ui.label(description);
        } else if event.is_none() {
            ui.label(
                RichText::new(format!("State #{state}: {}", prospect.word))
                    .font(theme::strong())
                    .color(prospect.colour),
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
