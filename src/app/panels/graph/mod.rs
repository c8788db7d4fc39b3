//! The state graph. It never draws more than an excerpt, so its cost does not grow with the spec.

mod camera;
mod colouring;
pub(super) mod diagram;
mod finder;
mod layout;
mod shapes;
mod tree;

use crate::game::Fate;
use std::sync::Arc;

use egui::{Align, Pos2, Rect, Response, RichText, Sense, Ui, Vec2, vec2};
use egui_graphs::MetadataFrame;
use petgraph::graph::NodeIndex;

use camera::{fit, keep_in_view, navigate};

use crate::app::drawing::write_svg;
use crate::app::message::Message;
use crate::app::model::{Hover, Session, Stamp};
use crate::app::panels::context::PanelContext;
use crate::app::theme::{self, icon};
use crate::app::{job_status, widgets};
use crate::budget;
use crate::engine::Kind;
use crate::error::Error;
use crate::explore::excerpt::{Excerpt, Focus, Scope, Vertex};
use crate::explore::{Exploration, StateId};
use crate::service::{Job, Same};
use crate::traces::Selector;

/// The steps before the cursor that a neighbourhood keeps in view.
const TRAIL: usize = 8;

#[derive(Clone)]
struct Picture {
    exploration: Arc<Exploration>,
    excerpt: Arc<Excerpt>,
    canvas: shapes::Canvas,
    /// For each class of a quotient.
    fates: Arc<[Fate]>,
}

impl Picture {
    fn location(&self, state: StateId) -> Option<Pos2> {
        Some(self.canvas.node(self.excerpt.vertex_of(state)?)?.location())
    }
}

/// The moment, the mouse, the theme and the states found.
type Colouring = (Stamp, Option<Hover>, bool, Option<Same<Result<Vec<StateId>, Error>>>);

#[derive(Default)]
pub(in crate::app) struct GraphPanel {
    scope: Scope,
    /// On show in place of the states, if present.
    tree: Option<tree::Tree>,
    typed_keys: String,
    focus: Focus,
    /// A copy of the last one that was laid out for the subject, to colour. It stays while the focus moves on.
    picture: Option<(Same<Picture>, Picture)>,
    is_laying_out: bool,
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
struct Viewport {
    rect: Rect,
    fits: bool,
    exports: bool,
}

impl Viewport {
    fn say(self, ui: &mut Ui, text: &str) {
        widgets::hint(&mut ui.new_child(egui::UiBuilder::new().max_rect(self.rect.shrink(16.0))), text);
    }

    fn status<T>(self, ui: &mut Ui, job: &Job<T>) {
        let room = self.rect.shrink2(vec2(8.0, 24.0));
        job_status::show(&mut ui.new_child(egui::UiBuilder::new().max_rect(room)), job);
    }

    fn draw(
        self,
        ui: &Ui,
        cx: PanelContext<'_>,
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
                (Rect::from_min_size(Pos2::ZERO, self.rect.size()), cx.palette, shapes.clone());
            cx.send(Message::Export(
                "-graph.svg".to_owned(),
                Box::new(move |out| write_svg(out, frame, palette, shapes)),
            ));
        }
        let mut all = egui::Shape::Vec(shapes);
        all.translate(self.rect.min.to_vec2());
        ui.painter_at(self.rect).add(all);
    }

    fn note(self, ui: &Ui, cx: PanelContext<'_>, note: &str) {
        let palette = cx.palette;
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
    pub(super) fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let (fits, exports) = self.controls(ui, cx, session.exploration());
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        widgets::describe(&response, egui::WidgetType::Other, "State graph");
        ui.painter().rect_filled(rect, theme::ROUND, cx.palette.canvas);
        let stage = self.stage.get_or_insert_with(|| shapes::Stage::new(ui.ctx()));
        let view = Viewport { rect, fits, exports };
        if let Some(tree) = &mut self.tree {
            return tree.show(ui, cx, session, (stage, view, &response));
        }
        let Some(exploration) = session.exploration() else {
            return view.say(ui, "The graph appears when the search is done. You can step meanwhile.");
        };
        let layout = self.refresh(cx, session, exploration, rect.size());
        let finding = self.finder.find(cx, exploration);
        let Some((_, picture)) = &mut self.picture else { return view.status(ui, &layout) };
        let found = finding.answer().and_then(|found| found.as_deref().ok()).unwrap_or_default();
        let colouring = (session.moment.stamp, cx.hover, ui.visuals().dark_mode, finding.shared_answer().map(Same::of));
        if widgets::has_changed(&mut self.coloured, colouring) {
            self.present = colouring::colour(picture, cx, session, found);
        }
        let has_moved = widgets::has_changed(&mut self.followed, session.moment.stamp);
        if let Some(node) =
            self.present.and_then(|present| picture.canvas.node(present)).filter(|_| has_moved && !self.ignores_cursor)
        {
            keep_in_view(&mut self.camera, node.location(), rect.size());
        }
        if let Some(stage) = &self.stage {
            view.draw(ui, cx, (stage, &response), &mut picture.canvas, &mut self.camera);
        }
        legend(ui, cx, rect);
        view.note(ui, cx, &picture.excerpt.note);
        point(ui, cx, &response, picture, &self.camera, &mut self.focus);
        if layout.answer().is_some() { view.status(ui, &finding) } else { view.status(ui, &layout) }
    }

    /// Says whether the user asked to fit the view, and to export it.
    fn controls(&mut self, ui: &mut Ui, cx: PanelContext<'_>, exploration: Option<&Arc<Exploration>>) -> (bool, bool) {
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
                if exploration.is_none() || self.tree.is_some() {
                    return;
                }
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
                    _ => self.finder.show(ui),
                }
            });
        });
        if let (Scope::LeadingTo(keys), Some(exploration)) = (&mut self.scope, exploration) {
            *keys = Selector::groups(&cx.model.selection, exploration).iter().map(|group| group.key).collect();
        }
        asked
    }

    /// Asks for another excerpt only when the cursor has left this one, and then keeps its state where it was on screen.
    fn refresh(
        &mut self,
        cx: PanelContext<'_>,
        session: &Session,
        exploration: &Arc<Exploration>,
        view: Vec2,
    ) -> Job<Picture> {
        let (branch, cursor) = (session.timeline.branch(), session.timeline.cursor);
        let recent = branch.states.iter().take(cursor + 1).skip(cursor.saturating_sub(TRAIL));
        let trail: Vec<StateId> = recent.filter_map(|state| exploration.graph.find(state)).collect();
        let here = trail.last().copied();
        if widgets::has_changed(&mut self.subject, (Same::of(exploration), self.scope.clone())) {
            (self.picture, self.focus) = (None, Focus { trail, ..Focus::default() });
        } else if let (Some((_, picture)), Some(here), false) = (&self.picture, here, self.is_laying_out)
            && !picture.excerpt.covers(here)
            && !self.ignores_cursor
        {
            self.focus.trail = trail;
        }
        let question = (Same::of(exploration), self.scope.clone(), self.focus.clone());
        let job = cx.ask(question, |(exploration, scope, focus)| {
            budget::announce("Laying out the graph");
            let excerpt = Arc::new(Excerpt::of(&exploration, &scope, &focus)?);
            Ok(Picture {
                fates: colouring::fates(&exploration, &excerpt).into(),
                canvas: layout::lay_out(&exploration, &excerpt)?,
                exploration: exploration.0,
                excerpt,
            })
        });
        self.is_laying_out = job.running().is_some();
        let shown = self.picture.as_ref().map(|(original, _)| original);
        let Some(drawn) = job.shared_answer().map(Same::of).filter(|drawn| shown != Some(drawn)) else { return job };
        let before = here
            .and_then(|here| self.picture.as_ref()?.1.location(here))
            .map(|place| self.camera.canvas_to_screen_pos(place));
        if self.picture.is_none() {
            self.camera.zoom = 0.86;
        }
        if let Some(now) = here.and_then(|here| drawn.location(here)).or_else(|| drawn.location(0)) {
            let usual = Pos2::new(view.x / 2.0, if cursor == 0 { 30.0 } else { view.y * 0.55 });
            self.camera.pan = before.unwrap_or(usual) - now * self.camera.zoom;
        }
        (self.picture, self.coloured) = (Some((drawn.clone(), Picture::clone(&drawn))), None);
        // Opening a state far from the cursor must not pull the view back to it.
        self.followed.take_if(|_| self.focus.opened.is_empty());
        job
    }

    /// Where a state is in the view, for tests that click it.
    #[cfg(test)]
    pub fn place_of(&self, state: StateId) -> Option<Vec2> {
        let (_, picture) = self.picture.as_ref()?;
        Some(self.camera.canvas_to_screen_pos(picture.location(state)?).to_vec2())
    }

    #[cfg(test)]
    pub fn node_rects(&self) -> Vec<Rect> {
        let nodes = self.picture.iter().flat_map(|(_, picture)| picture.canvas.nodes_iter());
        nodes.map(|(_, node)| Rect::from_center_size(node.location(), node.payload().size)).collect()
    }
}

fn legend(ui: &Ui, cx: PanelContext<'_>, view: Rect) {
    let palette = cx.palette;
    let strip = view.with_min_y(view.bottom() - 20.0);
    ui.painter().rect_filled(strip, theme::ROUND, palette.canvas);
    let mut rest = strip.shrink2(vec2(8.0, 0.0));
    let signs = [Fate::Winning, Fate::Losing, Fate::Doomed(0), Fate::Unknown].map(|it| palette.fate(it));
    let entries = signs.map(|sign| (format!("○ {}", sign.word), sign.colour));
    for (text, colour) in entries.into_iter().chain([("■ violating".to_owned(), palette.kind(Kind::Safety).colour)]) {
        widgets::paint_text(ui, &mut rest, Align::Min, &text, theme::small(), colour);
    }
}

/// A click goes to a state and opens it. A right click opens or closes it, and stays.
fn point(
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
        let fate = cx.palette.fate(picture.exploration.fate(state));
        for (_, ending) in graph.exits_of(state).filter(|(last, _)| *last == event) {
            ending.culprits.iter().take(10).for_each(|culprit| {
                _ = ui.colored_label(cx.palette.kind(ending.kind).colour, culprit.describe(program))
            });
        }
        if let Vertex::Class { description, .. } = &picture.excerpt.graph[node] {
            ui.label(description);
        } else if event.is_none() {
            ui.label(RichText::new(format!("State #{state}: {}", fate.word)).font(theme::strong()).color(fate.colour));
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
