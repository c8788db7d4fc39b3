//! Sweeps, bounds, and suites of tests.

use std::fs;

use service::explore::Limits;

use super::editing::on_file;
use super::*;
use crate::message::Message;

/// The answer takes `WORK` ticks, and may take `K`.
const SERVER: &str = r#"Spec(
    constants: {"K": 4, "WORK": 3},
    classes: {"Server": {"done": "0..WORK"}},
    objects: {"server": Object(class: "Server")},
    events: {
        "ask": Environment(spontaneous: false),
        "tick": Environment(spontaneous: false, effect: "server.done = server.done + 1"),
        "answer": System(),
    },
    scenarios: [
        Assumption(name: "Client", body: [Request("ask"), Repeat(times: "WORK", body: [Request("tick")])]),
        Rule(name: "Works", trigger: "tick when server.done == WORK - 1", body: [Request("answer")]),
        Monitor(name: "Prompt", is: "responds_within(ask, answer, K, tick)"),
    ],
)"#;

#[test]
fn a_sweep_finds_the_smallest_value_and_a_click_adopts_it() {
    let (mut window, _, folder) = on_file(SERVER);
    window.click("Try a range of values for K").shows("K = 2: defect").shows("K = 4: no defect, in use");
    window.shows("the smallest K with no defect is 3").shows("no defect: 5").shows("0 groups");
    let samples = window.app().model.sweep.samples().unwrap();
    window.click("K = 2: defect").shows("safety of Prompt").shows("K = 2: defect, in use").shows("Modified");
    assert!(std::sync::Arc::ptr_eq(&samples, &window.app().model.sweep.samples().unwrap()), "it was swept again");
    window.click("K = 4").lacks("Modified").click("Prompt").shows("K = 2: no defect").click("Prompt");

    window.choose("Second constant to sweep", "WORK").enter("WORK from", "-1").enter("K to", "5");
    for (k, work) in (1..=5).flat_map(|k| (1..=6).map(move |work| (k, work))) {
        window.shows(&format!("K = {k} and WORK = {work}: {}", if work > k { "defect" } else { "no defect" }));
    }
    window.shows("K = 1 and WORK = -1: refused").click("K = 1 and WORK = 6");
    assert_eq!(Vec::from_iter(window.app().model.config.constants.values().copied()), [1, 6]);

    let workspace = folder.path().join("SWEEP.PLAYOUT");
    window.dialogs_answer(Some(Some(workspace.clone())));
    window.command("save the workspace").enter("K to", "99999").shows("too many combinations");
    Window::with(Some(&workspace), [1600.0, 1400.0]).shows("K = 1 and WORK = 6: defect, in use").lacks("K = 6 and");
}

#[test]
fn a_watch_has_its_bounds_and_a_deadline_its_worst_case() {
    let (mut window, _, _folder) = on_file(SERVER);
    window.click("Objects tab").enter("Watch", "10 - server.done").shows("10 - server.done: greatest 10");
    window.click("10 - server.done: least 7").shows("Step 4 of 4").shows("10 - server.done = 7");
    window.enter("Watch", "server.done > 1").click("server.done > 1: can be true").shows("Step 3 of 3");
    window.enter("Watch", "server.done < 9").shows("server.done < 9: always true");
    window.click("Deadline of Prompt at worst: 1 left").shows("Step 4 of 4");
    window.enter("K", "2").shows("Deadline of Prompt at worst: 0 left, and violated");
}

#[test]
fn a_collection_has_more_room_than_a_number() {
    let (mut window, _, _folder) = on_file(
        r#"Spec(classes: {"Lane": {"n": "0..3", "jobs": "queue(0..3, 3)"}, "Desk": {"n": "0..3", "jobs": "set(0..3)"}},
        objects: {"lane": Object(class: "Lane", count: 2), "desk": Object(class: "Desk")}, events: {}, scenarios: [])"#,
    );
    window.click("Objects tab");
    let place = |name: &str| window.node(name).rect();
    assert!(place("lane[1].jobs =").width() > 2.5 * place("lane[1].n =").width());
    assert!(place("desk.jobs =").top() >= place("desk.n =").bottom(), "a lone object has a row for each attribute");
}

#[test]
fn a_search_that_is_cut_short_proves_no_number() {
    let (mut window, _, _folder) = on_file(SERVER);
    window.app().outbox.send(Message::Limit(Limits { states: 3, ..Limits::default() }));
    window.settle().click("Objects tab").enter("Watch", "server.done < 2").shows("server.done < 2: only true so far");
    window.shows("3 left so far").click("Try a range of values for K").shows("K = 7: unknown").lacks("no defect:");
    window.shows("So far, no value of K is known to work.");
}

#[test]
fn a_suite_is_written_in_the_format_of_its_ending() {
    let (mut window, spec, folder) = on_file(SERVER);
    let mut write = |command: &str, name: &str| {
        window.dialogs_answer(Some(Some(folder.path().join(name))));
        window.command(command).texts().join("\n")
    };
    assert!(
        write("tests transitions", "all.csv")
            .contains("1 test with 5 events in all. The suite takes 5 of the 5 transitions")
    );
    assert!(write("tests events", "few.itf.json").contains("3 of the 3 events"));
    write("tests statements", "spec.ron");
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("all.csv").lines().last(), Some("1,answer,,,output,"));
    assert!(read("few-1.itf.json").contains(r#""mbt::actionTaken":"tick""#));
    assert_eq!(fs::read_to_string(spec).unwrap(), SERVER);
}
