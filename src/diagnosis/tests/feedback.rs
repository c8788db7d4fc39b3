//! Questions to the author, several causes at once, and what a repair may claim.

use super::*;
use crate::same_runs::{fingerprint, first_difference, has_run};

fn repairs_of(text: &str) -> Repairs {
    remedies(&defect_in(text, &Config::new(), None)).1
}

/// Those of up to `length` events.
fn runs_of(program: &Arc<Program>, length: usize) -> Option<BTreeSet<Vec<EventId>>> {
    let (model, mut runs, mut open) = (Model::of(program)?, BTreeSet::new(), vec![(0, Vec::new())]);
    while let Some((state, run)) = open.pop() {
        for arrow in model.arrows.get(state).into_iter().flatten().filter(|_| run.len() < length) {
            let longer = [&run[..], &[arrow.event]].concat();
            open.extend(arrow.target.as_ref().map(|&it| (it, longer.clone())));
            runs.insert(longer);
        }
    }
    Some(runs)
}

#[test]
fn two_specs_part_where_their_listed_runs_do() {
    let mut counts = [0; 2];
    for (text, whole) in small_explorations(250, 40).filter(|(_, it)| it.graph.state_count() > 0) {
        let program = whole.program();
        let other = explore(&configured(&text, &program.config.switched(program, 0, !program.is_on(0))));
        let runs = [program, other.program()].map(|it| runs_of(it, 4).filter(|_| other.graph.state_count() > 0));
        let [Some(mine), Some(theirs)] = runs else { continue };
        let shortest = mine.symmetric_difference(&theirs).map(Vec::len).min();
        let found = first_difference([program, other.program()]);
        if let Some(run) = &found {
            assert_ne!(has_run(program, run), has_run(other.program(), run), "{text}");
        }
        if !whole.groups.is_empty() || !other.groups.is_empty() {
            continue;
        }
        assert_eq!(found.as_ref().map(Vec::len).filter(|&it| it <= 4), shortest, "{text}");
        assert_eq!(fingerprint(&whole.graph) == fingerprint(&other.graph), found.is_none(), "{text}");
        counts[usize::from(found.is_some())] += 1;
    }
    assert!(counts.iter().all(|&it| it > 3), "{counts:?}");
}

#[test]
fn answers_lead_to_the_authors_fix_and_can_be_kept_as_tests() {
    let (sound, faulty) =
        (program(&example("level-crossing")), design::without(&example("level-crossing"), "StayDown"));
    let (all, mut feedback) = (repairs_of(&faulty), Feedback::default());
    while let Some(run) = all.agreeing_with(&feedback).question() {
        feedback.answers.push((run.clone(), has_run(&sound, &run)));
    }
    let left = all.agreeing_with(&feedback);
    assert!(!feedback.answers.is_empty() && left.found[0].runs == fingerprint(&explore(&sound).graph));
    for run in feedback.answers.iter().map(|(run, _)| run) {
        for (repair, is_possible) in all.found[..3].iter().flat_map(|it| [(it, false), (it, true)]) {
            let said = Feedback { answers: vec![(run.clone(), is_possible)], ..Feedback::default() };
            let spec = Spec::parse_with("", &repair.text, &Vec::from_iter(said.tests(&repair.program))).unwrap();
            let config = Config::new().enable(&spec.scenarios.last().unwrap().name);
            let tested = explore(&Arc::new(Program::compile(Arc::new(spec), &config).unwrap()));
            assert_eq!(tested.has_defect(), has_run(&repair.program, run) != is_possible, "{}", repair.description);
        }
    }
}

#[test]
fn the_list_follows_what_is_turned_down() {
    let defect = defect_in(&example("car-to-x-defects"), &Config::new(), Some("obstacleReached"));
    let all = remedies(&defect).1;
    let others =
        all.agreeing_with(&Feedback { rejected: vec![all.found[0].description.clone()], ..Feedback::default() });
    assert!(!others.found.is_empty() && others.found.iter().all(|it| it.text != all.found[0].text));
    let right = Vec::from_iter(all.found[0].subjects());
    let again = defect.repairs(&defect.suspects().clearing(&right), RepairBudget::of(1_000_000));
    assert!(!again.found.is_empty() && again.found.iter().flat_map(Repair::subjects).all(|it| it != right[0]));
}

#[test]
fn a_missed_deadline_says_what_it_needs() {
    let text = r#"Spec(events: {"tick": Environment(), "ask": Environment(), "answer": System()}, scenarios: [
        Assumption(name: "Time", body: [Loop([Sync(request: "tick", must: true)])]),
        Rule(name: "Slow", trigger: "ask", retrigger: Ignore, body: [Repeat(times: 6, body: [WaitFor("tick")]), Request("answer")]),
        Monitor(name: "Quick", is: "responds_within(ask, answer, 2, tick)")])"#;
    assert_eq!(Vec::from_iter(repairs_of(text).remarks()), ["The deadline of Quick is 2, and needs 6."]);
    assert!(!explore(&program(&text.replace("2, tick", "6, tick"))).has_defect());
    assert!(explore(&program(&text.replace("2, tick", "5, tick"))).has_defect());
    assert!(repairs_of(&text.replace("Ignore", "Restart")).remarks().any(|it| it.contains("no bound will do")));
}

#[test]
fn a_wider_bound_is_second_until_answers_speak_for_it() {
    let text = r#"Spec(constants: {"WORK": 3, "LIMIT": 2}, events: {"tick": Environment(), "ask": Environment(), "answer": System()}, scenarios: [
        Assumption(name: "Time", body: [Loop([Sync(request: "tick", must: true)])]),
        Rule(name: "Slow", trigger: "ask", retrigger: Ignore, body: [Repeat(times: "WORK", body: [WaitFor("tick")]), Request("answer")]),
        Monitor(name: "Quick", is: "responds_within(ask, answer, LIMIT, tick)")])"#;
    let (repairs, sound) = (repairs_of(text), program(&text.replace(r#""LIMIT": 2"#, r#""LIMIT": 3"#)));
    let wider = [("LIMIT".to_owned(), 3)];
    assert!(!repairs.found[0].weakens() && repairs.found[1].constants == wider);
    let mut feedback = Feedback::default();
    while let Some(run) = repairs.agreeing_with(&feedback).question() {
        feedback.answers.push((run.clone(), has_run(&sound, &run)));
    }
    assert_eq!(repairs.agreeing_with(&feedback).found[0].constants, wider);
}

#[test]
fn a_forgotten_wait_for_a_condition_is_put_back() {
    let sound = include_str!("../../../benches/drafts/tuning/rides.ron").replace(r#""RIDERS": 2"#, r#""RIDERS": 1"#);
    let repairs = repairs_of(&sound.replace(r#", until: "not held(r)""#, ""));
    let said = Vec::from_iter(repairs.found.iter().map(Repair::labelled));
    assert!(said.iter().any(|it| it.starts_with(r#"In GiveUp, add `until: "not held(r)"`"#)), "{said:#?}");
}

#[test]
fn an_event_is_blocked_just_where_it_would_break_the_invariant() {
    let text = r#"Spec(constants: {"LIMIT": 7}, classes: {"Tray": {"load": "0..9"}}, objects: {"tray": Object(class: "Tray", count: 2)},
        definitions: {"weight": "sum(t: Tray, t.load * (t.index + 1))"},
        events: {"put(t: Tray, n: 1..2)": System(effect: "t.load = t.load + n"), "clear(t: Tray)": System(effect: "t.load = 0")},
        scenarios: [Rule(name: "Work", body: [Loop([Request(["put", "clear"])])]), Monitor(name: "Light", is: "always(weight <= LIMIT)")])"#;
    let repairs = repairs_of(text);
    assert!(
        repairs.found[0].description.contains("no `put` wherever that would break Light"),
        "{}",
        repairs.found[0].description
    );
    // The loads with `first + 2 * second <= 7`.
    assert_eq!(explore(&repairs.found[0].program).graph.state_count(), 8 + 6 + 4 + 2);
    assert!(repairs.is_complete, "{}", repairs.extent());
}

#[test]
fn a_new_scenario_has_as_many_roles_as_the_violated_one() {
    let text = r#"Spec(events: {"lock(u: 0..1, f: 0..2)": Environment(), "unlock(u: 0..1, f: 0..2)": Environment(), "purge(u: 0..1, f: 0..2)": System()},
        timing: Interleaved, scenarios: [Rule(name: "Purges", body: [Loop([Request("purge")])]),
        Monitor(name: "Safe", for_each: ["u: 0..1", "f: 0..2"], is: "not_between(purge(u, f), lock(u, f), unlock(u, f))")])"#;
    let best = &repairs_of(text).found[0];
    assert!(
        best.description.contains("after `lock(u, f)` there is no `purge(u, f)` until `unlock(u, f)`"),
        "{}",
        best.description
    );
}

#[test]
fn two_faults_in_one_group_are_two_causes() {
    let sound = r#"Spec(classes: {"Shop": {"saw": "bool", "drill": "bool", "stopped": "bool"}}, objects: {"shop": Object(class: "Shop")},
        events: {"stop": Environment(effect: "shop.stopped = true"), "reset": Environment(effect: "shop.stopped = false"),
            "cut": Environment(), "bore": Environment(), "done": Environment(), "aim": System(),
            "sawOn": System(effect: "shop.saw = true"), "sawOff": System(effect: "shop.saw = false"),
            "drillOn": System(effect: "shop.drill = true"), "drillOff": System(effect: "shop.drill = false")},
        scenarios: [
            Rule(name: "Saw", trigger: "cut when not shop.stopped", retrigger: Ignore, body: [Request("sawOn"), WaitFor(["done", "stop"]), Request("sawOff")]),
            Rule(name: "Drill", trigger: "bore when not shop.stopped", retrigger: Ignore,
                body: [Request("aim"), Request("drillOn"), WaitFor(["done", "stop"]), Request("drillOff")]),
            Monitor(name: "Still", is: "always_at_rest(not shop.stopped or not (shop.saw or shop.drill))")])"#;
    let repairs = repairs_of(&sound.replace(r#"["done", "stop"]"#, r#""done""#));
    let right = repairs.found.iter().find(|it| it.text == sound);
    assert!(
        right.is_some_and(|it| it.subjects().count() == 2),
        "{:#?}",
        Vec::from_iter(repairs.found.iter().map(Repair::labelled))
    );
}

#[test]
fn a_repair_uncovers_what_the_defect_had_hidden() {
    let text = r#"Spec(events: {"go": Environment(spontaneous: false), "a(n: 0..1)": System(), "b(n: 0..1)": System()}, scenarios: [
        Assumption(name: "Go", body: [Request("go")]), Rule(name: "R", trigger: "go", body: [Request("a(1)"), Request("b(1)")]),
        Monitor(name: "A", is: "never(a(1))"), Monitor(name: "B", is: "never(b(1))")])"#;
    let repairs = repairs_of(text);
    assert!(repairs.remarks().any(|it| it.contains("2 causes")), "{}", repairs.found[0].description);
    let text = text.replace(r#"is: "never(b(1))""#, r#"trigger: "b", block: "rain""#);
    let unmendable = repairs_of(&text.replace(r#"events: {"#, r#"events: {"rain": Environment(), "#));
    let brought = Vec::from_iter(unmendable.found.iter().map(|it| (it.uncovered.join(""), it.caused.join(""))));
    assert!(brought.contains(&("safety of B at rain".to_owned(), String::new())), "{brought:?}");
}
