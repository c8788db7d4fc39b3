use super::*;

#[test]
fn the_causes_of_a_group_link_to_steps_and_lines_and_dim_the_rest() {
    let mut window = Window::new();
    window.click(GROUP_OF_670).lacks("no cause").click("Explain tab");
    window
        .shows("The likely cause is ObstacleStopsWhenOccupied")
        .lacks("which does not come")
        .click("What failed to happen");
    window.shows("> 1 was false").shows("Step 4: carA1 → dashA1.showGo, no cause").lacks("register, no cause");
    window
        .click("What all failing runs share")
        .shows("In the slice of each")
        .click("values")
        .shows("c.cleared and c.lane != car.lane is true");
    window.click("What led there").click("step\u{a0}3").shows("Step 3 of 7");
    window.click("line\u{a0}81").shows("Ochiai score 0.");
    window
        .click("Traces tab")
        .enter("Trace number", "1")
        .click("Explain tab")
        .click("Shrink to 7 events")
        .shows("Step 7 of 7");
    window
        .click("Turning point")
        .shows("every run fails")
        .shows("– | carB1 → dashB1.showGo")
        .shows("carB1.cleared is false");
    window.click("Causes").click("Mark the run and the source").lacks("no cause");
}

#[test]
fn a_repair_is_ranked_tried_undone_and_applied() {
    let mut window = Window::new();
    window.click(GROUP_OF_670).click("Explain tab").click("Suspects").shows("Suspect 1: ObstacleStopsWhenOccupied");
    window.click("Repairs").shows("- trigger: \"car -> obstacle.register when");
    window.click("Try repair 1").shows("Trying a repair").shows("Gone: safety of CarReceives");
    assert!(!window.app().model.document.is_dirty());
    window
        .click("Causes")
        .click("Undo")
        .lacks("Trying a repair")
        .click(GROUP_OF_670)
        .click("Repairs")
        .click("Apply repair 1")
        .lacks(GROUP_OF_670);
    assert_eq!(
        *window.app().model.document.edited,
        language::testing::example("car-to-x-defects").replace("> 1", "> 0")
    );
}

#[test]
fn patterns_isolation_and_coverage_are_a_click_away() {
    let mut window = Window::on("Flasher manager");
    window.click("Explain tab").click("Patterns").shows("Pattern 3").lacks("Pattern 4");
    window
        .click("Isolate")
        .shows("DriverUsesTheControls off is no cure")
        .click("Switch all others off")
        .shows("1 group");
    assert_eq!(window.app().model.config.disabled.len(), 2);
    window.click("Examples").click("Production cell").click("Explain tab").shows("No defect").click("Coverage");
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

/// The tutorial's last chapter.
#[test]
fn playout_writes_the_two_missing_scenarios() {
    let mut window = Window::on("Car-to-X with two scenarios missing");
    window.click("env → carB1.passingObstacle").click("Explain tab").shows("The likely cause is a missing assumption");
    window.click("See the repairs").shows("uncovers liveness of EveryCarPasses").click("Apply repair 1");
    window.shows("1. Add the rule").click("Apply repair 1").shows("every play-out is sound");
    assert_eq!(window.session().program.spec.scenarios.len(), 11);
}

#[test]
fn a_property_becomes_a_scenario() {
    let mut window = Window::on("Level crossing");
    window.click("StayDown").click("Holds tab").shows("In all of these");
    window.click("Add monitor: For each x, `clear(x)` and `enter(x)` take turns");
    window.shows("Trying a repair").shows("ClearAndEnterTakeTurns");
}
