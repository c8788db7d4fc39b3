//! Tests that use the window as a person would: they click, type and read. Only `pictures` needs a renderer.

mod analysing;
#[path = "../../bundle.rs"]
pub mod bundle;
mod choosing;
mod coding;
mod controlling;
mod editing;
mod explaining;
mod frame_costs;
mod keyboard;
mod large;
mod logs;
mod numbers;
mod pictures;
mod playing_in;
mod programs;
mod recovering;
mod running;
mod stepping;
mod workbench;
mod workspaces;

use crate::message::Message;
use language::testing::project_path;
use service::diagnosis::RepairBudget;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::accesskit::Role;
use egui::{Key, Modifiers, Pos2};
use egui_kittest::kittest::{By, NodeT, Queryable};
use egui_kittest::{Harness, Node};

use crate::App;
use crate::model::Session;
use crate::window::MainWindow;

/// Far more than any test needs, so that one which hangs fails instead.
const DEADLINE: Duration = Duration::from_secs(600);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

struct Window(Harness<'static, MainWindow>);

impl Window {
    fn new() -> Self {
        Self::with(None, [1600.0, 1400.0])
    }

    fn with(file: Option<&Path>, size: [f32; 2]) -> Self {
        let builder = Harness::builder().with_size(size).with_step_dt(0.05);
        std::env::set_current_dir(project_path("")).unwrap();
        let open = |it: &mut eframe::CreationContext<'_>| {
            MainWindow::new(&it.egui_ctx, &bundle::BUNDLE, Vec::from_iter(file.map(Path::to_owned)))
        };
        let mut window = Self(builder.build_eframe(open));
        window.dialogs_answer(None);
        window.0.state_mut().app.repair_budget = RepairBudget::of(0);
        window.settle();
        window
    }

    /// Repairs take most of the time, so only the tests that look at them have them sought, and on a small budget.
    fn with_repairs(mut self) -> Self {
        self.0.state_mut().app.repair_budget = RepairBudget::of(RepairBudget::default().states / 10);
        self
    }

    /// Stands in for the desktop, which answers with this at once. With the outer `None`, its dialog stays open.
    fn dialogs_answer(&mut self, answer: Option<Option<PathBuf>>) {
        self.0.state_mut().dialogs.open = Box::new(move |request, _, outbox| {
            answer
                .iter()
                .for_each(|path| outbox.send(Message::PathChosen { request: request.number, path: path.clone() }));
        });
    }

    fn on(example: &str) -> Self {
        let mut window = Self::new();
        window.click("Examples").click(example).lacks("Car-to-X, repaired");
        window
    }

    /// Runs frames until no worker has been busy for a few of them.
    #[track_caller]
    fn settle(&mut self) -> &mut Self {
        let (mut calm, began) = (0, Instant::now());
        while calm < 5 {
            assert!(began.elapsed() < DEADLINE, "the work does not end: {}", self.texts().join(" | "));
            let was_idle = self.app().workers.are_idle();
            self.0.step();
            calm = if was_idle && self.app().workers.are_idle() { calm + 1 } else { 0 };
            // Frames must not take the cores from long work.
            std::thread::sleep(if calm == 0 { (began.elapsed() / 10).min(LONGEST_PAUSE) } else { Duration::ZERO });
        }
        self
    }

    fn texts(&self) -> Vec<String> {
        self.0.query_all(By::new()).filter_map(text_of).collect()
    }

    /// The last node that reads exactly so, or else the first that begins so.
    #[track_caller]
    fn node(&self, text: &str) -> Node<'_> {
        let nodes = || self.0.query_all(By::new()).filter(|node| node.accesskit_node().role() != Role::TextRun);
        let exact = nodes().rfind(|node| text_of(*node).is_some_and(|it| it == text));
        let found = exact.or_else(|| nodes().find(|node| text_of(*node).is_some_and(|it| it.starts_with(text))));
        found.unwrap_or_else(|| panic!("nothing reads `{text}` in {}", self.texts().join(" | ")))
    }

    #[track_caller]
    fn click(&mut self, text: &str) -> &mut Self {
        self.node(text).click_accesskit();
        self.settle()
    }

    fn click_at(&mut self, place: Pos2) -> &mut Self {
        self.0.hover_at(place);
        self.0.drag_at(place);
        self.0.drop_at(place);
        self.settle()
    }

    #[track_caller]
    fn choose(&mut self, list: &str, option: &str) -> &mut Self {
        self.click(list).click(option)
    }

    #[track_caller]
    fn fill(&mut self, field: &str, text: &str) -> &mut Self {
        self.node(field).focus();
        self.settle().0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.event(egui::Event::Paste(text.to_owned()));
        self.settle()
    }

    #[track_caller]
    fn enter(&mut self, field: &str, text: &str) -> &mut Self {
        self.fill(field, text).press(Key::Enter)
    }

    #[track_caller]
    fn filter(&mut self, kind: &str, text: &str) -> &mut Self {
        self.click("Traces tab").click("Add a filter").choose("Kind of filter", kind).enter("Filter text", text)
    }

    fn traces(&mut self, view: &str) -> &mut Self {
        self.click("Traces tab").click(view)
    }

    /// Selects it, also if it is folded away.
    fn group(&mut self, words: &str) -> &mut Self {
        self.command(&format!("group: {words}"))
    }

    fn press(&mut self, key: Key) -> &mut Self {
        self.0.key_press(key);
        self.settle()
    }

    fn command(&mut self, words: &str) -> &mut Self {
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::K);
        self.settle().0.event(egui::Event::Text(words.to_owned()));
        self.settle().press(Key::Enter)
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        assert!(self.texts().iter().any(|it| it.contains(text)), "`{text}` is not in {}", self.texts().join(" | "));
        self
    }

    #[track_caller]
    fn lacks(&mut self, text: &str) -> &mut Self {
        assert!(!self.texts().iter().any(|it| it.contains(text)), "`{text}` is in {}", self.texts().join(" | "));
        self
    }

    /// Does something that asks for a file name, and gives back what was written there.
    fn exported(&mut self, action: impl FnOnce(&mut Self) -> &mut Self) -> String {
        let folder = tempfile::tempdir().unwrap();
        self.dialogs_answer(Some(Some(folder.path().join("out"))));
        action(self);
        std::fs::read_to_string(folder.path().join("out")).unwrap()
    }

    fn app(&self) -> &App {
        &self.0.state().app
    }

    fn session(&self) -> &Session {
        self.app().model.session.as_ref().unwrap()
    }
}

fn text_of(node: Node<'_>) -> Option<String> {
    let node = node.accesskit_node();
    node.label().filter(|label| !label.is_empty()).or_else(|| node.value())
}
