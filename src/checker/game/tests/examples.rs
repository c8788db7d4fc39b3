use super::*;
use crate::game::hollow::Hollow;

fn conformance(name: &str) -> Arc<Exploration> {
    let path = format!("{}/../../tests/conformance/{name}.ron", env!("CARGO_MANIFEST_DIR"));
    explore(&program(&std::fs::read_to_string(path).unwrap()))
}

#[test]
fn two_duties_take_two_nodes() {
    let exploration = conformance("games/two-duties");
    let machine = Controller::new(exploration.clone()).machine().unwrap();
    let picks: Vec<EventId> = machine.nodes.iter().flat_map(|node| node.pick).collect();
    assert_eq!(
        (machine.nodes.len(), exploration.program().event_names(&picks).join(" ")),
        (2, "serve(0) serve(1)".into())
    );
}

#[test]
fn the_environment_keeps_two_promises_in_turn() {
    let exploration = conformance("games/two-promises");
    let (program, mut counter, mut run) = (exploration.program(), CounterPlay::new(exploration.clone()), Vec::new());
    while counter.commentary(&run).unwrap().cycle_from.is_none() {
        run.push(counter.answer(&run, None).unwrap());
    }
    assert_eq!(program.event_names(&run), ["left", "right", "left"]);
    let phases: Vec<String> = counter.summary(&[]).phases.iter().map(|it| it.tactic.describe(program)).collect();
    assert_eq!(
        phases,
        [
            "Starving GetsGift (line 7), while keeping GoesLeft (line 5)",
            "Starving GetsGift (line 7), while keeping GoesRight (line 6)"
        ]
    );
    let left = program.known_event("left").unwrap();
    assert_eq!(counter.commentary(&[left; 5]).unwrap().cycle_from, None, "that cycle is unfair");
}

#[test]
fn the_environment_does_not_claim_what_the_system_can_escape() {
    let mut counter = CounterPlay::new(conformance("semantics/unfair-system"));
    assert_eq!((counter.commentary(&[]), counter.summary(&[]).phases.len()), (None, 0));
}

/// The system's first option is hollow. The requirement says whether it has to take it.
fn hollow_wins(assumption: &str, requirement: &str) -> (Vec<Hollow>, Vec<String>) {
    let exploration = explore(&program(&format!(
        r#"Spec(classes: {{"Door": {{"unlocked": "bool", "open": "bool"}}}}, objects: {{"door": Object(class: "Door")}},
        events: {{"tick": Environment(), "push": Environment(effect: "door.open = door.unlocked"),
            "stall": System(), "unlock": System(effect: "door.unlocked = true")}},
        scenarios: [Assumption(name: "A", {assumption}), Monitor(name: "M", {requirement}),
            Rule(name: "Choose", trigger: ["tick", "push"], body: [Request(["stall", "unlock"])])])"#
    )));
    let mut controller = Controller::new(exploration.clone());
    let picks: Vec<EventId> = controller.machine().unwrap().nodes.iter().flat_map(|node| node.pick).collect();
    (controller.hollow, exploration.program().event_names(&picks))
}

#[test]
fn a_hollow_win_is_taken_only_where_there_is_no_other() {
    let (promise, trap) =
        (r#"body: [Sync(until: "door.open", must: true)]"#, r#"trigger: "stall", body: [WaitFor("*"), Assert(false)]"#);
    for assumption in [promise, trap] {
        let (hollow, picks) = hollow_wins(assumption, "invariant: true");
        assert!(hollow.is_empty() && picks.contains(&"unlock".to_owned()), "{assumption}: {hollow:?} {picks:?}");
    }
    let locked = r#"invariant: "not door.unlocked""#;
    assert_eq!(hollow_wins(promise, locked).0, [], "it wins without that promise too");
    assert_eq!(hollow_wins(trap, locked).0, [Hollow::Breaks(0)]);
    let starving = Controller::new(conformance("games/starve-the-promise"));
    assert!(matches!(starving.hollow[..], [Hollow::Starves(Place { instance: 0, .. })]));
    assert_eq!(Controller::new(conformance("games/arbiter")).hollow, []);
}

#[test]
fn the_arbiter_needs_its_clients_to_give_back() {
    let program = conformance("games/arbiter").program().clone();
    let needs = needed_assumptions(&program, &Limits::default());
    assert_eq!(needs.needed.iter().map(|&it| &program.spec.scenarios[it].name).collect::<Vec<_>>(), ["GivesBack"]);
    let needs = needed_assumptions(&program, &Limits { states: 2, ..Limits::default() });
    assert_eq!((needs.needed.len(), needs.undecided.len()), (0, 2));
}

#[test]
fn without_a_controller_each_group_is_judged_alone() {
    let exploration = explore(&program(
        r#"Spec(events: {"a": System(), "b": System(), "e": Environment()}, timing: Interleaved, scenarios: [
            Rule(name: "Either", body: [Request(["a", "b"])]),
            Monitor(name: "NoA", block: "a"), Monitor(name: "NoB", block: "b"), Monitor(name: "NoE", block: "e")])"#,
    ));
    let sentences: Vec<String> =
        avoidances(&exploration).iter().flatten().map(|it| it.describe(exploration.program())).collect();
    assert_eq!(
        sentences,
        [
            "The system can avoid this if other defects do not count: at the start, pick b and not a.",
            "The system can avoid this if other defects do not count: at the start, pick a and not b.",
            "The system cannot avoid this."
        ]
    );
}
