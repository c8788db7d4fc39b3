//! The state graph. It never draws more than an excerpt, so its cost does not grow with the spec.

mod camera;
mod colouring;
pub(super) mod diagram;
mod finder;
mod layout;
mod overview;
mod pointing;
mod rows;
mod shapes;
#[cfg(test)]
mod testing;
mod tree;
mod viewport;

use std::sync::Arc;

use egui::{Align, Pos2, Rect, Sense, Ui, Vec2};
use egui_graphs::MetadataFrame;
use petgraph::graph::NodeIndex;
use service::explore::excerpt::{Excerpt, Focus, Keys, Scope};
use service::explore::{Exploration, StateId};
use service::game::GameValue;
use service::sets::Selector;
use service::{Error, Job, Same, budget};

use crate::model::{Hover, Session, Stamp};
use crate::panels::context::PanelContext;
use crate::theme::{self, icon};
use crate::widgets;
use camera::{fit, fitting_zoom, keep_in_view};
pub(super) use overview::Overview;
use pointing::point;
pub(super) use shapes::Canvas;
use viewport::{Viewport, legend};

/// The steps before the cursor that a neighbourhood keeps in view.
const TRAIL: usize = 8;
/// A failing run with more events than this does not fit in a neighbourhood, so it is shown by itself.
const SHORT_RUN: usize = 4;
/// A run is laid out anew when its room changes by about this much.
const RESIZING: f32 = 60.0;
/// A neighbourhood gives up so many of its states, in turn, until its labels can be read.
const FEWER: [usize; 3] = [10, 16, 21];
/// A graph opens whole, unless its states would be smaller than this.
const LEAST_ZOOM_AT_FIRST: f32 = 0.12;

#[derive(Clone, Copy, Default, PartialEq)]
enum Shown {
    #[default]
    Automatic,
    Run,
    Neighbourhood,
    Whole,
    LeadingTo,
    Folded,
    Merged,
    Overview,
    Tree,
}

const CHOICES: [(Shown, &str); 9] = [
    (Shown::Automatic, "Automatic"),
    (Shown::Run, "This run"),
    (Shown::Neighbourhood, "Neighbourhood"),
    (Shown::Whole, "Whole graph"),
    (Shown::LeadingTo, "Leading to the group"),
    (Shown::Folded, "Supersteps and chains folded"),
    (Shown::Merged, "Like states merged"),
    (Shown::Overview, "Overview by depth"),
    (Shown::Tree, "Prefix tree of the traces"),
];

/// The graph, the part of it, what its states are labelled with, and for a run the room that it has.
pub(super) type Subject = (Same<Exploration>, Scope, String, Vec2);

#[derive(Clone)]
pub(super) struct Picture {
    exploration: Arc<Exploration>,
    excerpt: Arc<Excerpt>,
    canvas: shapes::Canvas,
    /// For each class of a quotient.
    game_values: Arc<[GameValue]>,
}

impl Picture {
    fn of((exploration, scope, labels, room): &Subject, focus: &Focus) -> Result<Self, Error> {
        let keys = Keys::parse(exploration.program(), labels)?;
        let excerpt = Arc::new(Excerpt::of(exploration, scope, focus)?);
        let canvas = match scope {
            Scope::Run(..) => layout::lay_out_run(exploration, &excerpt, &keys, *room),
            _ => layout::lay_out(exploration, &excerpt, &keys)?,
        };
        let game_values = colouring::game_values(exploration, &excerpt).into();
        Ok(Self { game_values, canvas, exploration: exploration.0.clone(), excerpt })
    }

    fn location(&self, state: StateId) -> Option<Pos2> {
        Some(self.canvas.node(self.excerpt.vertex_of(state)?)?.location())
    }
}

/// The moment, the mouse, the theme and the states found.
type Colouring = (Stamp, Option<Hover>, bool, Option<Same<Result<Vec<StateId>, Error>>>);

#[derive(Default)]
pub(crate) struct GraphPanel {
    shown: Shown,
    tree: tree::Tree,
    /// What states are merged by and labelled with, each as it is being typed and as it was entered.
    merging: [String; 2],
    labels: [String; 2],
    /// The timeline's revision, its run, and whether that fails.
    run: Option<(u64, Scope, bool)>,
    focus: Focus,
    /// A copy of the last one that was laid out for the subject, to colour. It stays while the focus moves on.
    picture: Option<(Same<Picture>, Picture)>,
    is_laying_out: bool,
    subject: Option<Subject>,
    /// The size of the view when the subject came.
    view: Vec2,
    stage: Option<shapes::Stage>,
    camera: MetadataFrame,
    coloured: Option<Colouring>,
    present: Option<NodeIndex>,
    followed: Option<Stamp>,
    ignores_cursor: bool,
    finder: finder::Finder,
}

impl GraphPanel {
    pub(super) fn show(&mut self, ui: &mut Ui, cx: PanelContext<'_>, session: &Session) {
        let (fits, exports) = self.controls(ui, session.exploration().is_some());
        if let Some(exploration) = session.exploration().filter(|_| self.shown == Shown::Overview) {
            return overview::show(ui, cx, session, exploration);
        }
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        widgets::describe(&response, egui::WidgetType::Other, "State graph");
        ui.painter().rect_filled(rect, theme::ROUND, cx.palette.canvas);
        let stage = self.stage.get_or_insert_with(|| shapes::Stage::new(ui.ctx()));
        let view = Viewport { rect, fits, exports };
        if self.shown == Shown::Tree {
            return self.tree.show(ui, cx, session, (stage, view, &response));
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
        let inside = Rect::from_min_size(Pos2::ZERO, rect.size()).shrink(20.0);
        if let Some(node) = self.present.and_then(|present| picture.canvas.node(present))
            && has_moved
            && !self.ignores_cursor
            && !inside.contains(self.camera.canvas_to_screen_pos(node.location()))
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
    fn controls(&mut self, ui: &mut Ui, has_graph: bool) -> (bool, bool) {
        let mut asked = (false, false);
        ui.horizontal(|ui| {
            widgets::choice(ui, "Part of the graph", &mut self.shown, &CHOICES);
            if self.shown == Shown::Overview {
                return;
            }
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                asked.1 = widgets::icon_button(ui, icon::EXPORT, "Export this view as SVG").clicked();
                asked.0 = widgets::icon_button(ui, icon::CORNERS_OUT, "Fit the graph").clicked();
                if !has_graph || self.shown == Shown::Tree {
                    return;
                }
                let follow = ui
                    .add(egui::Button::selectable(!self.ignores_cursor, icon::CROSSHAIR))
                    .on_hover_text("Follow the cursor");
                widgets::describe(&follow, egui::WidgetType::Button, "Follow the cursor");
                if follow.clicked() {
                    (self.ignores_cursor, self.followed) = (!self.ignores_cursor, None);
                }
                let keys = |ui: &mut Ui, [typed, entered]: &mut [String; 2], label, hint, width| {
                    if widgets::input(ui, label, hint, typed, width) || typed.is_empty() {
                        entered.clone_from(typed);
                    }
                };
                let room = ui.available_width() - 6.0;
                if self.shown == Shown::Merged {
                    keys(
                        ui,
                        &mut self.merging,
                        "Tell states apart by",
                        "Tell apart by: Car.position; a scenario",
                        room,
                    );
                } else {
                    keys(
                        ui,
                        &mut self.labels,
                        "Label states with",
                        "Labels: expressions; a scenario",
                        room / 2.0 - 6.0,
                    );
                    self.finder.show(ui);
                }
            });
        });
        asked
    }

    fn scope(&mut self, cx: PanelContext<'_>, session: &Session, exploration: &Exploration) -> Scope {
        let (branch, revision) = (session.timeline.branch(), session.timeline.revision);
        self.run.take_if(|(known, ..)| *known != revision);
        let (_, run, fails) = self.run.get_or_insert_with(|| {
            let cycle = branch.cycle_start.map_or(0, |start| branch.events.len() - start);
            let is_stuck = || exploration.graph.dead_end(exploration.graph.find(branch.states.last()?)?);
            let fails = cycle > 0 || branch.ending.as_ref().or_else(is_stuck).is_some();
            (revision, Scope::Run(branch.events[..].into(), cycle), fails && branch.events.len() > SHORT_RUN)
        });
        match self.shown {
            Shown::Automatic if !*fails => Scope::Automatic,
            Shown::Automatic | Shown::Run | Shown::Overview | Shown::Tree => run.clone(),
            Shown::Neighbourhood => Scope::Neighbourhood,
            Shown::Whole => Scope::Whole,
            Shown::LeadingTo => {
                Scope::LeadingTo(Selector::groups(&cx.model.selection, exploration).iter().map(|it| it.key).collect())
            }
            Shown::Folded => Scope::Collapsed,
            Shown::Merged => Scope::Quotient(self.merging[1].clone()),
        }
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
        let scope = self.scope(cx, session, exploration);
        let is_run = matches!(scope, Scope::Run(..));
        let room = if is_run { (view / RESIZING).ceil() * RESIZING } else { Vec2::ZERO };
        let subject = (Same::of(exploration), scope, self.labels[1].clone(), room);
        if widgets::has_changed(&mut self.subject, subject.clone()) {
            (self.picture, self.focus, self.view) = (None, Focus { trail, ..Focus::default() }, view);
        } else if let (Some((_, picture)), Some(here), false) = (&self.picture, here, self.is_laying_out)
            && !picture.excerpt.covers(here)
            && !self.ignores_cursor
        {
            self.focus.trail = trail;
        }
        let job = cx.ask(&cx.caches.graph, (subject, self.focus.clone(), self.view), |(subject, focus, view)| {
            budget::announce("Laying out the graph");
            let mut picture = Picture::of(&subject, &focus)?;
            let can_shrink = matches!(subject.1, Scope::Automatic | Scope::Neighbourhood) && !picture.excerpt.is_whole;
            for fewer in FEWER {
                if can_shrink && fitting_zoom(&picture.canvas, view) < shapes::EDGE_LABEL_ZOOM {
                    picture = Picture::of(&subject, &Focus { fewer, ..focus.clone() })?;
                }
            }
            Ok(picture)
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
        let mut fitted = self.camera.clone();
        fit(&mut fitted, &drawn.canvas, view);
        if is_run || self.picture.is_none() && fitted.zoom >= LEAST_ZOOM_AT_FIRST {
            self.camera = fitted;
        }
        (self.picture, self.coloured) = (Some((drawn.clone(), Picture::clone(&drawn))), None);
        // Opening a state far from the cursor must not pull the view back to it.
        self.followed.take_if(|_| self.focus.opened.is_empty());
        job
    }
}
