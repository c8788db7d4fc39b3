//! Renders the pictures in `screenshots/`. This needs a Vulkan or OpenGL driver; a software one will do.

use super::*;

impl Window {
    fn photograph(&mut self, name: &str) -> &mut Self {
        self.0.remove_cursor();
        let picture = self.settle().settle().0.render().unwrap();
        let colours: std::collections::HashSet<_> = picture.pixels().map(|pixel| pixel.0).collect();
        assert!(colours.len() > 500, "{name} is nearly blank");
        picture.save(format!("{}/screenshots/{name}.png", env!("CARGO_MANIFEST_DIR"))).unwrap();
        self
    }
}

#[test]
#[ignore = "needs a renderer"]
fn the_window_renders() {
    let mut window = Window::with(None, [1440.0, 900.0]);
    window.photograph("start").click(GROUP_OF_670).photograph("violation");
    window.click("waits for obstacle → carB1.disallowPassage").click("In common tab").photograph("why");
    window.click("Show CarRegistersAtObstacle").click("Traces tab").photograph("scenario");
    window
        .click("Examples")
        .click("Hot and cold")
        .click("stuck after 4 events")
        .click("State graph tab")
        .click("Histogram tab")
        .click("Fit the graph")
        .photograph("deadlock");
    let mut window = Window::with(None, [1280.0, 720.0]);
    window.command("light dark").click(GROUP_OF_670).click("Sequence tab").photograph("sequence-light");
}

#[test]
#[ignore = "needs a renderer"]
fn an_endless_run_renders() {
    Window::with(None, [1440.0, 900.0])
        .click("Examples")
        .click("Ring road")
        .click("a cycle after")
        .click("Sequence tab")
        .photograph("endless");
}

#[test]
#[ignore = "needs a renderer"]
fn explanations_and_logs_render() {
    let mut window = Window::with(None, [1440.0, 900.0]);
    window
        .click(GROUP_OF_670)
        .click("Explain tab")
        .command("enlarge")
        .photograph("causes")
        .command("enlarge")
        .click("Turning point")
        .photograph("turning-point");
    window.click("Suspects").photograph("suspects").click("Repairs").photograph("repairs");
    window.open("specs/car-to-x-drives.seq").click("Trace 4 in the log").photograph("log");
}
