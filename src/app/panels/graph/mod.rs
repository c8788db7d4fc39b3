//! The state graph. It never draws more than an excerpt, so its cost does not grow with the spec.

mod camera;
mod colouring;
mod finder;
mod layout;
mod shapes;
mod tree;

use std::sync::Arc;

use egui::{Align, Pos2, Rect, Response, RichText, Sense, Ui, Vec2, vec2};
use egui_graphs::MetadataFrame;
use petgraph::graph::NodeIndex;

use camera::{fit, keep_in_view, navigate};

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
use crate::traces::Selector;

/// The steps before the cursor that a neighbourhood keeps in view.
const TRAIL: usize = 8;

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
    /// On show in place of the states, if present.
    tree: Option<tree::Tree>,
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
    finder: finder::Finder,
}

/// The room that a graph is drawn in, and what the user has just asked for.
#[derive(Clone, Copy)]
struct View {
    rect: Rect,
    fits: bool,
    exports: bool,
}

impl View {
    fn say(self, ui: &mut Ui, text: &str) {
        widgets::hint(&mut ui.new_child(egui::UiBuilder::new().max_rect(self.rect.shrink(16.0))), text);
    }

    fn draw(
        self,
        ui: &Ui,
        shell: Shell<'_>,
        (stage, response): (&shapes::Stage, &Response),
        canvas: &mut shapes::Canvas,
        camera: &mut MetadataFrame,
    ) {
        if self.fits {
            fit(camera, canvas, self.rect.size());
        }
        navigate(ui, response, camera);
        let shapes = stage.draw(canvas, self.rect.size(), camera);
        if self.exports {
            let (frame, palette, shapes) =
                (Rect::from_min_size(Pos2::ZERO, self.rect.size()), shell.palette, shapes.clone());
            shell.send(Message::Export(
                "-graph.svg".to_owned(),
                Box::new(move |out| write_svg(out, frame, palette, shapes)),
            ));
        }
        let mut all = egui::Shape::Vec(shapes);
        all.translate(self.rect.min.to_vec2());
        ui.painter_at(self.rect).add(all);
    }

    fn note(self, ui: &Ui, shell: Shell<'_>, note: &str) {
        let palette = shell.palette;
        if !note.is_empty() {
            let galley = ui.painter().layout_no_wrap(note.to_owned(), theme::small(), palette.weak);
            let place = Rect::from_min_size(self.rect.min + vec2(8.0, 4.0), galley.size());
            ui.painter().rect_filled(place.expand(3.0), theme::ROUND, palette.canvas);
            ui.painter().galley(place.min, galley, palette.weak);
            widgets::describe(&ui.interact(place, ui.id().with("note"), Sense::hover()), egui::WidgetType::Label, note);
        }
    }
}

impl GraphPanel {
    pub(super) fn show(&mut self, ui: &mut Ui, shell: Shell<'_>, session: &Session) {
        let (fits, exports) = self.controls(ui, shell, session.exploration());
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        widgets::describe(&response, egui::WidgetType::Other, "State graph");
        ui.painter().rect_filled(rect, theme::ROUND, shell.palette.canvas);
        let stage = self.stage.get_or_insert_with(|| shapes::Stage::new(ui.ctx()));
        let view = View { rect, fits, exports };
        if let Some(tree) = &mut self.tree {
            return tree.show(ui, shell, session, (stage, view, &response));
        }
        let Some(exploration) = session.exploration() else {
            return view.say(ui, "The graph appears when the search is done. You can step meanwhile.");
        };
        self.refresh(shell, session, exploration, rect.size());
        let picture = match &mut self.picture {
            Some(Ok(picture)) => picture,
            other => {
                let text = other
                    .as_ref()
                    .and_then(|it| it.as_ref().err())
                    .map_or("Laying out…".to_owned(), Diagnostics::headline);
                return view.say(ui, &text);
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
        if let Some(stage) = &self.stage {
            view.draw(ui, shell, (stage, &response), &mut picture.canvas, &mut self.camera);
        }
        legend(ui, shell, rect);
        view.note(ui, shell, &picture.excerpt.note);
        point(ui, shell, &response, picture, &self.camera, &mut self.focus);
    }

    /// Says whether the user asked to fit the view, and to export it.
    fn controls(&mut self, ui: &mut Ui, shell: Shell<'_>, exploration: Option<&Arc<Exploration>>) -> (bool, bool) {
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
            let scopes: Vec<_> = scopes
                .into_iter()
                .map(|(it, name)| (Some(it), name))
                .chain([(None, "Prefix tree of the traces")])
                .collect();
            let mut scope = self.tree.is_none().then(|| self.scope.clone());
            widgets::choice(ui, "Part of the graph", &mut scope, &scopes);
            match scope {
                Some(scope) => (self.scope, self.tree) = (scope, None),
                None => _ = self.tree.get_or_insert_default(),
            }
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                asked.1 = widgets::icon_button(ui, icon::EXPORT, "Export this view as SVG").clicked();
                asked.0 = widgets::icon_button(ui, icon::CORNERS_OUT, "Fit the graph").clicked();
                let Some(exploration) = exploration.filter(|_| self.tree.is_none()) else { return };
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
        if let (Scope::LeadingTo(keys), Some(exploration)) = (&mut self.scope, exploration) {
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
        } else if let (Some(Ok(picture)), Some(here), None) = (&self.picture, here, self.drawn.budget())
            && !picture.excerpt.covers(here)
            && !self.ignores_cursor
        {
            self.focus.trail = trail;
        }
        self.drawn.ask(
            shell.workers,
            (Same::of(exploration), self.scope.clone(), self.focus.clone()),
            |(exploration, scope, focus)| {
                let excerpt = Excerpt::of(&exploration.0, &scope, &focus)?;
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

fn legend(ui: &Ui, shell: Shell<'_>, view: Rect) {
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
