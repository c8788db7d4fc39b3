use super::*;

impl Window {
    pub(super) fn open(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.command("type a path").enter("Path", &path.as_ref().display().to_string())
    }
}

#[test]
fn a_log_leads_to_its_falsifying_event_in_the_stepper() {
    let mut window = Window::new();
    window
        .open("specs/car-to-x-drives.seq")
        .shows("3 false")
        .shows("1 not sure")
        .shows("1 true so far")
        .shows("5 traces");
    window.click("Log, safety of NoCollision at env → carB1.passingObstacle: 1 trace");
    window
        .shows("Event 16: env → carB1.passingObstacle, falsifying")
        .shows("Step 16 of 16")
        .shows("The run ends in a safety violation");
    window.click("Event 3:").shows("Step 3 of 16");
    window
        .click("Trace 5 in the log: false at 3")
        .shows("is not enabled: nobody requests it")
        .shows("The stepper stops after step 2");
    window.click("Watch only").shows("2 false").click("Watch only");
    window
        .choose("Order of the traces", "By severity")
        .choose("Which traces", "The log, replayed in the spec")
        .shows("1 trace cut where");
    window.filter("Scenario active", "NoCollision").shows("Scenario active NoCollision: 2");
    window.click("Close the log").lacks("In the log").shows("2,776 traces");
}

#[test]
fn a_log_needs_no_spec_to_be_studied() {
    let mut window = Window::with(Some(Path::new("specs/class-history.seq")), [1600.0, 1400.0]);
    window.shows("the spec has no event").shows("CREATE !Foo !method !12 !x: 1 time in 1 trace").lacks("i: 1 time");
    window
        .filter("Matches query", "{CREATE(?c, *, *, ?m)} .* {DELETE(c, *, *, m)}")
        .shows("m)}: 1")
        .filter("Hide", "DELETE")
        .lacks("!19 !x: 1 time");
    window.click("Skip undeclared").shows("1 true so far").shows("9 undeclared events skipped");
    window
        .open("specs/car-to-x-drives.seq")
        .click("State graph tab")
        .choose("Part of the graph", "Prefix tree of the traces")
        .shows("7 prefix tree nodes");
    window
        .click("Traces tab")
        .click("Compare trace 3")
        .click("Compare trace 4")
        .shows("– | env → carA2.approachingObstacle");
    let written = window.exported(|window| window.click("Export the traces").click("As CSV…"));
    assert_eq!(written.lines().nth(1), Some("1,env -> carA1.approachingObstacle(),,"));
    window.click("Examples").click("Car-to-X, repaired").click("Log tab").shows("Trace 4 in the log: false at 16");
    window.open("specs/no-such.seq").shows("cannot read specs/no-such.seq");
}
