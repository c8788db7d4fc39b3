//! Showing the behaviour, and getting the scenario.

use super::*;

/// The tutorial's last chapter.
#[test]
fn an_assumption_is_played_in_for_one_car_and_a_repair_writes_the_missing_rule() {
    let mut window = Window::on("Car-to-X with two scenarios missing");
    window.group("carB1.passingObstacle");
    let tick = |window: &mut Window, event: &str| {
        let names = window.session().program.event_names(&window.session().timeline.branch().events);
        window.click(&format!("Pick step {}", 1 + names.iter().rposition(|it| it.contains(event)).unwrap()));
    };
    tick(&mut window, "showStop");
    tick(&mut window, "passingObstacle");
    window.0.state_mut().app.repair_budget = RepairBudget::default();
    window.fill("One more event", "showGo").click("Add carB1 → dashB1.showGo").click("The environment never does this");
    window
        .shows("Add the assumption NoPassingObstacleAfterShowStop")
        .shows("Gone: safety of NoCollision")
        .click("Keep it");
    assert!(window.app().model.document.edited.contains(r#"interrupt: "car -> car.dashboard.showGo""#));
    window.click("stuck after").shows("1. Add the rule").click("Apply repair 1").shows("every play-out is sound");
    assert_eq!(window.session().program.spec.scenarios.len(), 11);
}

#[test]
fn a_program_gets_a_thread() {
    let mut window = Window::on("Drawbridge");
    window.click("raise: ").click("Pick step 1").click("Pick step 4").click("Add leave(\"red\")");
    window.click("This must never happen").shows("Add a thread: after enter(\"red\"), there is no raise until");
    assert!(window.session().program.spec.scenarios.iter().any(|it| it.name.starts_with("after enter")));
}
