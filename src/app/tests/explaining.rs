use super::*;

#[test]
fn one_click_on_a_group_shows_its_cause() {
    let mut window = Window::new().with_repairs();
    assert_eq!(window.texts().iter().filter(|it| it.ends_with(" tab")).count(), 10);
    window.lacks("env → carB1.passingObstacle: ").click("passingObstacle: 1,982 traces");
    window
        .shows("comes after its showStop and before any showGo")
        .shows(", decisive")
        .shows("The likely cause is DriverObeysStopSignal")
        .shows("Try repair 1")
        .shows("the same events, in another order")
        .lacks("obstaclePassed: ");
    window
        .shows("Switching DriverObeysStopSignal on makes it go")
        .shows("Switching EveryCarPasses leaves the selected group");
    window
        .click("safety of CarReceives")
        .shows("and 2 groups like it")
        .shows("The likely cause is ObstacleStopsWhenOccupied")
        .shows("carB1.disallowPassage: 0 times in 0 traces; passing: ");
}

#[test]
fn the_causes_of_a_group_link_to_steps_and_lines_and_dim_the_rest() {
    let mut window = Window::new();
    window.group("carB1.obstacleReached").lacks("which does not come").click("Causes");
    window.shows("> 1 was false").shows("Message 4: carA1 → dashA1.showGo, no cause").lacks("register, no cause");
    window.click("What all failing runs share").shows("In the slice of each");
    window.click("values").shows("c.cleared and c.lane != car.lane is true");
    window.click("step\u{a0}3").shows("Step 3 of 7").click("line\u{a0}81").shows("Ochiai score 0.");
    window
        .traces("List")
        .enter("Trace number", "1")
        .click("Cause tab")
        .click("Shrink to 7 events")
        .shows("Step 7 of 7");
    window
        .click("Turning point")
        .shows("every run fails")
        .shows("– | env → carA1.obstaclePassed")
        .shows("carB1.cleared is false");
}

#[test]
fn a_repair_is_tried_undone_to_the_very_place_and_applied() {
    let mut window = Window::new().with_repairs();
    window.group("carB1.obstacleReached").click("Suspects").shows("Suspect 1: ObstacleStopsWhenOccupied");
    window.click("Show the change repair 1").shows("- trigger: \"car -> obstacle.register when").click("Back");
    let place = |it: &Window| (it.app().model.selection.clone(), it.session().timeline.saved());
    let (before, repairs) = (place(&window), window.session().explained.repairs().unwrap());
    window.click("Try repair 1").shows("Trying a change").shows("Gone: safety of CarReceives");
    assert!(!window.app().model.document.is_dirty());
    window.click("Undo").lacks("Trying a change").lacks(", new").shows("Step 6 of 7");
    assert!(
        place(&window) == before && std::sync::Arc::ptr_eq(&repairs, &window.session().explained.repairs().unwrap())
    );
    window.click("Apply repair 1").lacks("obstacleReached: 794");
    assert_eq!(
        *window.app().model.document.edited,
        language::testing::example("car-to-x-defects").replace("> 1", "> 0")
    );
}

#[test]
fn the_summary_names_all_that_was_counted() {
    let (mut window, _, _folder) = super::editing::on_file(
        r#"Spec(classes: {"Job": {"leased": "bool"}}, objects: {"job": Object(class: "Job", count: 3)},
            events: {"lease(j: Job)": Environment(effect: "j.leased = true")},
            scenarios: [Monitor(name: "One", invariant: "count(j: Job, j.leased) <= 1")])"#,
    );
    window.group("lease(job[1])").shows("was 2: job[0] and job[1]");
    window.click("Back").shows("lease(job[2]) is a violation at once").shows("lease(job[0]) is doomed");
}

#[test]
fn patterns_isolation_and_coverage_are_a_click_away() {
    let mut window = Window::on("Flasher manager");
    window.click("Cause tab").click("Patterns").shows("Pattern 3").lacks("Pattern 4");
    window
        .click("Isolate")
        .shows("DriverUsesTheControls off is no cure")
        .click("Switch all others off")
        .shows("1 group");
    assert_eq!(window.app().model.config.disabled.len(), 2);
    window.click("Examples").click("Production cell").click("Cause tab").shows("No defect");
    window
        .shows("PressNeverHitsArm is triggered. It can be violated once")
        .click("Run the test of PressNeverHitsArm")
        .shows("safety of PressNeverHitsArm");
}

#[test]
fn warnings_lead_to_their_place_and_findings_are_exported() {
    let mut window = Window::on("Coffee machine");
    window.click("Warning: in ColdTeaPot").shows("Spec text");
    let page = window.exported(|window| window.command("export findings"));
    assert!(
        page.contains("deadlock of Serve")
            && page.contains("<h2>Requirements")
            && page.contains("<summary>Suspects")
            && page.contains("overlaps an interrupt")
    );
}

pub(super) fn crossing_without_a_rule(window: Window) -> (Window, tempfile::TempDir) {
    let (mut window, folder) = (window.with_repairs(), tempfile::tempdir().unwrap());
    let lines = include_str!("../../../specs/level-crossing.ron").lines().filter(|it| !it.contains("StayDown"));
    let path = folder.path().join("crossing.ron");
    std::fs::write(&path, Vec::from_iter(lines).join("\n")).unwrap();
    window.open(path.display().to_string());
    (window, folder)
}

#[test]
fn the_repairs_follow_what_the_user_says() {
    let (mut window, _folder) = crossing_without_a_rule(Window::new());
    let best = |window: &Window| window.session().explained.repairs().unwrap().found[0].text.clone();
    let first = best(window.click("Cause tab"));
    assert_ne!(best(window.click("Not this repair 1")), first);
    assert_eq!(best(window.click("Forget what I said")), first);
    window.click("Other repairs fit too").shows("be possible after this run?");
    assert!(window.click("Show the run").session().timeline.cursor > 0);
    window.click("No, never").shows("Not possible:").click("Keep this as a Test").shows("Add the test NoRunTo");
}

#[test]
fn a_property_becomes_a_scenario() {
    let mut window = Window::on("Level crossing");
    window.click("StayDown").traces("Properties").shows("In all of these");
    window.click("Add monitor: For each x, `clear(x)` and `enter(x)` take turns");
    window.shows("Trying a change").shows("ClearAndEnterTakeTurns");
}
