//! The pictures in `screenshots/`. This needs a Vulkan or OpenGL driver; a software one will do.
//!
//! `UPDATE_SNAPSHOTS=1 cargo test --workspace --lib pictures -- --ignored` takes them anew. Nothing else writes them.

use std::collections::HashSet;

use egui_kittest::{SnapshotOptions, image_snapshot_options};

use super::*;

/// Between them, these show every kind of drawing and both themes. The others illustrate the manual, and
/// are only rendered.
const COMPARED: [&str; 4] = ["violation", "scenario", "deadlock", "sequence-light"];
/// Drivers round edges differently. One changed digit is more than this.
const MOST_DIFFERENT_PIXELS: usize = 10;
/// Smooth text alone gives more.
const FEWEST_COLOURS: usize = 200;
/// Enough for fades and scrolling to end.
const FRAMES_TO_COME_TO_REST: usize = 30;

fn is_updating() -> bool {
    std::env::var_os("UPDATE_SNAPSHOTS").is_some()
}

impl Window {
    /// A picture that is kept shows the repairs that a user gets. One that is only rendered can do without.
    fn for_the_manual(mut self) -> Self {
        if is_updating() {
            self.0.state_mut().app.repair_budget = RepairBudget::default();
        }
        self
    }

    fn photograph(&mut self, name: &str) -> &mut Self {
        self.0.remove_cursor();
        self.settle().0.run_steps(FRAMES_TO_COME_TO_REST);
        let picture = self.settle().0.render().unwrap();
        let colours = HashSet::<_>::from_iter(picture.pixels());
        assert!(colours.len() > FEWEST_COLOURS, "{name} is all but blank");
        if COMPARED.contains(&name) || is_updating() {
            let options = SnapshotOptions::new()
                .output_path(project_path("screenshots"))
                .max_failed_pixels(MOST_DIFFERENT_PIXELS);
            image_snapshot_options(&picture, name, &options);
        }
        self
    }
}

#[test]
#[ignore = "needs a renderer"]
fn the_window_looks_as_it_did() {
    let mut window = Window::with(None, [1440.0, 900.0]).with_repairs();
    window.photograph("start").click("obstacleReached: ").photograph("violation");
    window.group("carB1.obstacleReached").click("waits for obstacle → carB1.disallowPassage").photograph("why");
    window.traces("List").click("Show CarRegistersAtObstacle").photograph("scenario");
    window
        .click("Examples")
        .click("Hot and cold")
        .click("stuck after 4 events")
        .click("State graph tab")
        .click("Run tab")
        .photograph("deadlock");
    let mut window = Window::with(None, [1280.0, 720.0]).with_repairs();
    window.command("light dark").click("passingObstacle: ").photograph("sequence-light");
}

#[test]
#[ignore = "needs a renderer"]
fn an_endless_run_renders() {
    Window::with(None, [1440.0, 900.0])
        .for_the_manual()
        .click("Examples")
        .click("Ring road")
        .click("a cycle after")
        .click("Run tab")
        .photograph("endless");
}

#[test]
#[ignore = "needs a renderer"]
fn the_workbench_renders() {
    let mut window = Window::with(None, [1440.0, 900.0]).for_the_manual();
    window.click("passingObstacle: ").photograph("collision");
    window.click("Pick step 12").click("Pick step 15").photograph("play-in");
    window.click("Examples").click("Warehouse").command("layout stepping");
    (0..12).for_each(|_| _ = window.click("Superstep"));
    window.photograph("warehouse");
}

#[test]
#[ignore = "needs a renderer"]
fn a_counted_spec_renders() {
    let mut window = Window::with(None, [1440.0, 900.0]);
    window.click("Examples").click("Dining philosophers");
    window.app().outbox.send(crate::message::Message::Configure(service::engine::Config::new().set("N", 50)));
    window.settle().click("stuck after 50 events").click("State graph tab").click("Cause tab").photograph("counted");
}

#[test]
#[ignore = "needs a renderer"]
fn a_program_renders() {
    let mut window = Window::with(None, [1440.0, 900.0]).for_the_manual();
    window
        .click("Examples")
        .click("Drawbridge")
        .click("raise: ")
        .click("Source tab")
        .click("Objects tab")
        .photograph("program");
}

#[test]
#[ignore = "needs a renderer"]
fn a_protocol_renders() {
    let forgetful = language::testing::example("paxos").replace(" and v.ballot >= a.promised", "");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("paxos.ron"), forgetful).unwrap();
    Window::with(Some(&folder.path().join("paxos.ron")), [1440.0, 900.0])
        .for_the_manual()
        .click("accept")
        .photograph("paxos");
}

#[test]
#[ignore = "needs a renderer"]
fn running_systems_render() {
    let mut window = Window::with(Some(&project_path("specs/orders.ron")), [1440.0, 900.0]).for_the_manual();
    window
        .open("specs/orders.jsonl")
        .click("Log, safety of ShipsInTime")
        .photograph("orders")
        .click("Waits")
        .photograph("waits");
    let mut window = Window::with(Some(&project_path("specs/job-queue.ron")), [1440.0, 900.0]).for_the_manual();
    window
        .command("test a real program")
        .fill("Command", "python3 job_queue.py --leaky")
        .click("Test it")
        .photograph("drive");
}

#[test]
#[ignore = "needs a renderer"]
fn controllers_render() {
    let mut window = Window::with(None, [1440.0, 900.0]).for_the_manual();
    window
        .click("Examples")
        .click("Arbiter")
        .command("can a controller")
        .click("Try it yourself")
        .photograph("conflict");
    window.click("GivesBack").photograph("controller");
}

#[test]
#[ignore = "needs a renderer"]
fn explanations_and_logs_render() {
    let mut window = Window::with(None, [1440.0, 900.0]).for_the_manual();
    window
        .group("carB1.obstacleReached")
        .command("causes: ")
        .photograph("causes")
        .command("turning point: ")
        .photograph("turning-point");
    window.command("suspects: ").photograph("suspects").command("other repairs").photograph("repairs");
    window.open("specs/car-to-x-drives.seq").click("Trace 4 in the log").photograph("log");
    let (mut window, _folder) = super::explaining::crossing_without_a_rule(Window::with(None, [1440.0, 900.0]));
    window
        .click("Cause tab")
        .click("Other repairs fit too")
        .click("Show the run")
        .click("Run tab")
        .photograph("question");
}
