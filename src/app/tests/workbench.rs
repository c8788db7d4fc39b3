use super::*;
use crate::app::message::{Message, Tab};
use crate::app::model::{Layout, Preset};

#[test]
fn views_close_reopen_and_fill_the_window() {
    let mut window = Window::new();
    window.app().outbox.send(Message::Close(Tab::Run));
    window.settle().lacks("Run tab").command("events of the run").shows("Step 0: start");
    window.click("Enlarge Violations").lacks("Next event").click("Shrink Violations").shows("Next event");
    window
        .command("layout editing")
        .shows("Spec text")
        .lacks("Histogram tab")
        .command("reset layout")
        .shows("Histogram tab");
    window.command("tour").shows("A short tour");
}

#[test]
fn a_layout_is_stored_as_it_is() {
    for preset in [Preset::Usual, Preset::Stepping, Preset::Analysing, Preset::Editing] {
        let mut layout = Layout::preset(preset);
        layout.show(Tab::Log);
        let again = Layout::of(&layout.saved().unwrap());
        assert!(again.saved() == layout.saved() && again.shows(Tab::Log));
    }
}

#[test]
fn the_picture_marks_who_collides_and_offers_events() {
    let mut window = Window::new();
    window
        .click("Take env → carA1.approachingObstacle")
        .click("Figure of carA1")
        .click("carA1 → obstacle.register")
        .shows("Step 2 of 2");
    window.click("env → carB1.passingObstacle").shows("Figure of carB1, at fault");
    window.click("Objects tab").shows("carB1.position = Passing");
    window
        .click("Values tab")
        .shows("Lane carB1.position: AtObstacle")
        .press(Key::Home)
        .shows("Lane carB1.position: Away");
}

#[test]
fn the_window_and_the_library_give_the_same_answers() {
    for (title, file) in
        [("Car-to-X with three defects", "car-to-x-defects"), ("Arbiter", "arbiter"), ("Hot and cold", "hot-cold")]
    {
        let window = Window::on(title);
        let exploration = window.session().exploration().unwrap();
        let analysis =
            crate::Spec::parse("", &crate::testing::example(file)).unwrap().explore(&crate::Config::new()).unwrap();
        let shown = exploration.groups.iter().map(|it| exploration.program().event_names(&it.example));
        assert_eq!(Vec::from_iter(shown), Vec::from_iter(analysis.groups().iter().map(|it| it.example.clone())));
        assert_eq!(exploration.known_realizability(), analysis.realizability());
    }
}

#[test]
fn an_included_file_is_found_beside_the_spec_and_reloaded() {
    let folder = tempfile::tempdir().unwrap();
    let (main, plant) = (folder.path().join("main.ron"), folder.path().join("plant.ron"));
    std::fs::write(&main, r#"Spec(include: ["plant.ron"], scenarios: [Monitor(name: "Dry", block: "rain")])"#).unwrap();
    std::fs::write(&plant, r#"Spec(events: {"rain": System()})"#).unwrap();
    let mut window = Window::with(Some(&main), [1600.0, 1400.0]);
    assert!(!window.session().exploration().unwrap().has_defect());
    std::fs::write(&plant, r#"Spec(events: {"rain": Environment()})"#).unwrap();
    let began = Instant::now();
    while !window.settle().session().exploration().is_some_and(|it| it.has_defect()) {
        assert!(began.elapsed() < DEADLINE);
    }
}
