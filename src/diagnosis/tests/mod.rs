mod design;
mod feedback;
mod limits;

use std::collections::BTreeSet;
use std::sync::Arc;

use checker::engine::{Config, EventId, Kind, Program};
use checker::explore::{Exploration, GroupKey};
use checker::testing::naive::Model;
use checker::testing::{configured, explore, program, small_explorations};
use language::Spec;
use language::testing::example;
use traces::sets::{Selector, Trace};

use super::*;
use crate::suspects::hitting_sets::{LARGEST, Scenarios, diagnoses};

fn defect_in(text: &str, config: &Config, event: Option<&str>) -> Defect {
    let selector = Selector { event: event.map(|it| Some(it.to_owned())), ..Selector::default() };
    Defect::of(&explore(&configured(text, config)), &[selector]).unwrap()
}

fn remedies(defect: &Defect) -> (Vec<String>, Repairs) {
    let suspects = defect.suspects();
    let repairs = defect.repairs(&suspects, RepairBudget::of(2_000_000));
    let ranking = suspects.with_repairs(defect, &repairs).ranking;
    (ranking.iter().map(|it| it.subject.title(&defect.program().spec)).collect(), repairs)
}

fn told(passages: &[Passage]) -> String {
    passages.iter().flat_map(|it| &it.findings).map(|it| format!("{}\n", it.text)).collect()
}

fn random_defects(seeds: u64) -> impl Iterator<Item = (String, Defect)> {
    small_explorations(seeds, 60).filter_map(|(text, it)| Some((text, Defect::of(&it, &[])?)))
}

fn groups_of(program: &Arc<Program>, events: &[EventId]) -> BTreeSet<GroupKey> {
    let replay = Replayer::new(program).replay(&Trace::of(events.to_vec(), 0));
    let ending = replay.ending().filter(|it| replay.events.len() == events.len() && it.kind.is_defect());
    ending.iter().flat_map(|it| GroupKey::all_of(program, it, replay.last_event())).collect()
}

#[test]
fn the_off_by_one_is_suspected_and_repaired() {
    let config = Config::new().enable("DriverObeysStopSignal").enable("ObstacleReleasesWaitingCar");
    let text = example("car-to-x-defects");
    let (suspects, repairs) = remedies(&defect_in(&text, &config, Some("obstacleReached")));
    assert_eq!(suspects[0], "ObstacleStopsWhenOccupied");
    assert_eq!(repairs.found[0].text, text.replace("> 1", "> 0"));
    let defect = defect_in(&text, &Config::new(), Some("obstacleReached"));
    let (slice, passages) = Slice::account(defect.program(), &defect.examples[0], &defect.keys);
    assert_eq!(Vec::from_iter(slice.steps), [1, 2, 3, 5, 6, 7], "showGo is no cause");
    assert!(told(&passages).contains("> 1` was false: `count(c: Car, c.cleared and c.lane != car.lane)` was 1"));
    assert!(told(&defect.turning_points(&defect.examples[0])).contains("carA1.cleared is false in 100%"));
}

#[test]
fn a_missing_assumption_is_a_stopped_car_that_drove_on() {
    let defect = defect_in(&example("car-to-x"), &Config::new().disable("DriverObeysStopSignal"), None);
    let said = told(&Slice::account(defect.program(), &defect.examples[0], &defect.keys).1);
    assert!(
        said.contains("would have prevented env -> carB1.passingObstacle(), because of carB1 -> dashB1.showStop()"),
        "{said}"
    );
    assert_eq!(defect.suspects().ranking[0].subject.title(&defect.program().spec), "DriverObeysStopSignal");
    let isolation = defect.isolate();
    let cures: Vec<String> =
        isolation.toggles.iter().filter(|it| it.objection.is_none()).map(|it| it.describe(defect.program())).collect();
    assert_eq!(cures, ["Switching DriverObeysStopSignal on makes it go."]);
    assert!(
        isolation.toggles.iter().any(|it| it.describe(defect.program()).contains("CarDrivesAlongRoad off is no cure"))
    );
}

#[test]
fn a_wrong_requirement_gets_its_fix_and_a_label() {
    let text = example("car-to-x-bad-requirement");
    let (suspects, repairs) = remedies(&defect_in(&text, &Config::new(), None));
    assert_eq!(suspects[0], "NoCollision");
    assert_eq!(repairs.found[0].text, text.replace(r#"interrupt: "env -> car."#, r#"interrupt: "env -> other."#));
    assert!(repairs.found[0].labelled().starts_with("Changes a requirement"));
}

#[test]
fn edits_are_combined_where_one_is_not_enough() {
    let text = r#"Spec(events: {"go": Environment(spontaneous: false), "a(n: 0..3)": System(), "b(n: 0..3)": System()}, scenarios: [
        Assumption(name: "Go", body: [Request("go")]),
        Rule(name: "A", trigger: "go", body: [Request("a(1)")]), // Should be 2.
        Rule(name: "B", trigger: "go", body: [Request("b(1)")]),
        Monitor(name: "WantsA", body: [Sync(wait_for: "a(2)", must: true)]),
        Monitor(name: "WantsB", body: [Sync(wait_for: "b(0)", must: true)])])"#;
    let (_, repairs) = remedies(&defect_in(text, &Config::new(), None));
    assert_eq!(repairs.found[0].text, text.replace("a(1)", "a(2)").replace("b(1)", "b(0)"));
}

#[test]
fn every_repair_removes_the_defect_and_silences_nothing() {
    let mut checked = 0;
    for (text, defect) in random_defects(45) {
        let repairs = defect.repairs(&defect.suspects(), RepairBudget::of(40_000));
        let names = |it: &Exploration| -> BTreeSet<usize> {
            let edges = it
                .graph
                .state_ids()
                .flat_map(|state| it.graph.edges(state))
                .filter(|edge| edge.target.state().is_some());
            edges.map(|edge| it.program().signature_of(edge.event)).collect()
        };
        for repair in repairs.found.iter().filter(|it| !it.is_partial) {
            let repaired = explore(&program(&repair.text));
            let left =
                repaired.groups.iter().filter(|it| it.key.kind.is_defect()).map(|it| it.key.title(repaired.program()));
            assert!(
                BTreeSet::from_iter(left) == repair.uncovered.iter().chain(&repair.caused).cloned().collect()
                    && repaired.graph.cut.is_none(),
                "{}\n{text}",
                repair.description
            );
            assert!(
                !names(&repaired).is_empty() || names(&defect.exploration).is_empty(),
                "{}\n{text}",
                repair.description
            );
            checked += 1;
        }
    }
    assert!(checked > 20, "{checked}");
    let defect = defect_in(&example("hot-cold"), &Config::new(), None);
    assert!(!defect.repairs(&defect.suspects(), RepairBudget::of(0)).is_complete);
}

#[test]
fn ochiai_scores_statements() {
    let text = r#"Spec(events: {"pick(n: 1..5)": System()}, scenarios: [
        Rule(name: "Pick", body: [Request("pick(*)")]), Monitor(name: "Small", block: "pick(?n) when n > 3")])"#;
    let defect = defect_in(text, &Config::new(), None);
    assert_eq!(defect.basis(), "From all 2 failing and 3 passing runs.");
    assert_eq!(format!("{:.3}", defect.suspects().heat[1].1), "0.632");
}

#[test]
fn the_flasher_fails_in_three_ways() {
    let defect = defect_in(&example("flasher"), &Config::new(), None);
    let patterns = defect.patterns();
    let openings: Vec<String> =
        patterns.iter().filter_map(|it| Some(defect.program().event_name(it.run.as_ref()?.events[0]))).collect();
    assert_eq!((defect.keys.len(), openings), (1, ["turn(Left)", "pressWarning", "lock"].map(str::to_owned).into()));
    assert!(told(&patterns).contains("through each of the"));
}

#[test]
fn a_starved_must_says_what_it_waits_for() {
    let defect = defect_in(&example("car-to-x"), &Config::new().disable("ObstacleReleasesWaitingCar"), None);
    let said = told(&Slice::account(defect.program(), &defect.examples[0], &defect.keys).1);
    for part in [
        "has waited for env -> carB1.obstaclePassed() since",
        "from the system was obstacle -> carB1.disallowPassage()",
        "DriverObeysStopSignal(carB1) blocks",
    ] {
        assert!(said.replace("carA1", "carB1").replace("carA2", "carB1").contains(part), "{part} in {said}");
    }
}

#[test]
fn shrinking_finds_the_shortest_subsequence() {
    let mut shortened = 0;
    for (text, defect) in random_defects(250) {
        for run in defect.sample.failing.iter().filter(|run| run.cycle == 0 && run.events.len() <= 7).take(4) {
            let (wanted, shrunk) = (groups_of(defect.program(), &run.events), defect.shrink(run));
            let part = |mask: u32| -> Vec<EventId> {
                (0..).zip(&run.events).filter(|(at, _)| mask >> at & 1 == 1).map(|(_, &it)| it).collect()
            };
            let fails_alike = |events: &Vec<EventId>| groups_of(defect.program(), events).is_superset(&wanted);
            let candidates: Vec<_> = (0..1 << run.events.len()).map(part).filter(fails_alike).collect();
            assert!(candidates.contains(&shrunk.events), "{text}");
            assert_eq!(Some(shrunk.events.len()), candidates.iter().map(Vec::len).min(), "{text}");
            shortened += usize::from(shrunk.events.len() < run.events.len());
        }
    }
    assert!(shortened > 30, "{shortened}");
}

#[test]
fn turning_points_agree_with_a_naive_fixed_point() {
    let mut compared = 0;
    for (text, defect) in random_defects(450).filter(|(_, it)| it.examples.iter().all(|run| run.cycle == 0)) {
        let Some(model) = Model::of(defect.program()) else { continue };
        let mut is_hopeless: Vec<bool> = model.situations.iter().map(|it| it.dead_end.is_some()).collect();
        for state in (0..model.arrows.len()).cycle().take(model.arrows.len().pow(2)) {
            let fails = |target: &Result<usize, checker::engine::Ending>| {
                target.as_ref().map_or_else(|it| it.kind.is_defect(), |&it| is_hopeless[it])
            };
            is_hopeless[state] |=
                !model.arrows[state].is_empty() && model.arrows[state].iter().all(|arrow| fails(&arrow.target));
        }
        let id = |state: usize| defect.graph().find(&model.situations[state].state).unwrap();
        assert!((0..is_hopeless.len()).all(|state| defect.hopeless.has(id(state)) == is_hopeless[state]), "{text}");
        let run = &defect.examples[0];
        let nearest = defect.nearest_passing(run);
        assert_eq!(
            (nearest.is_some(), defect.point_of_no_return(run).is_some()),
            (!is_hopeless[0], !is_hopeless[0]),
            "{text}"
        );
        if let Some(passing) = nearest {
            let replay = Replayer::new(defect.program()).replay(&passing);
            assert!(replay.events == passing.events && replay.ending().is_none(), "{text}");
            compared += 1;
        }
    }
    assert!(compared > 20, "{compared}");
}

#[test]
fn any_defect_can_be_explained_and_isolated() {
    for (text, defect) in random_defects(60) {
        let Explanation { isolation, passages, .. } =
            Explanation::of(&defect.exploration, &[], RepairBudget::of(0)).unwrap();
        assert!(passages.iter().any(|it| it.title == "The violation"), "{text}");
        let shows =
            |config: &Config| explore(&configured(&text, config)).groups.iter().any(|it| defect.keys.contains(&it.key));
        assert!(shows(&isolation.config), "{text}");
        assert!(
            isolation.needed.iter().all(|&it| !shows(&isolation.config.switched(defect.program(), it, false))),
            "{text}"
        );
    }
}

#[test]
fn diagnoses_are_the_minimal_hitting_sets() {
    let mut random = fastrand::Rng::with_seed(1);
    let set = |bits: u32| -> Scenarios { (0..6).filter(|it| bits >> it & 1 == 1).collect() };
    for _ in 0..300 {
        let conflicts: BTreeSet<Scenarios> =
            (0..random.usize(1..6)).map(|_| set(random.u32(..) & random.u32(..))).collect();
        let hitting: Vec<Scenarios> =
            (0..64).map(set).filter(|it| conflicts.iter().all(|conflict| !conflict.is_disjoint(it))).collect();
        let minimal = hitting
            .iter()
            .filter(|it| it.len() <= LARGEST && hitting.iter().all(|other| other == *it || !other.is_subset(it)));
        assert_eq!(BTreeSet::from_iter(diagnoses(&conflicts)), minimal.cloned().collect());
    }
}

#[test]
fn each_witness_is_a_test_that_fails() {
    let idle = r#"Monitor(name: "Idle", block: "hot when N < 0"), Requirement(name: "Unstarted", trigger: "hot when N < 0", block: "cold"),"#;
    let cases = [
        example("car-to-x"),
        example("elevator"),
        example("hot-cold").replace("scenarios: [", &format!("scenarios: [{idle}")),
    ];
    let mut hopeless = Vec::new();
    for text in cases {
        let exploration = explore(&program(&text));
        for probe in probe_requirements(&exploration) {
            let Some(witness) = &probe.witness else {
                hopeless.push(probe.describe(exploration.program()));
                continue;
            };
            let spec = Spec::parse_with("", &text, std::slice::from_ref(&witness.test)).unwrap();
            let driven = explore(&Arc::new(Program::compile(Arc::new(spec), &witness.config).unwrap()));
            let is_it = |key: GroupKey| {
                if witness.stopped.is_some() {
                    key.kind == Kind::Deadlock
                } else {
                    key.scenario == Some(probe.scenario)
                }
            };
            assert!(driven.groups.iter().any(|group| is_it(group.key)), "{}", witness.test);
        }
    }
    assert!(
        hopeless.len() == 2
            && hopeless[0].starts_with("Idle is triggered. It cannot")
            && hopeless[1].starts_with("Unstarted is never"),
        "{hopeless:?}"
    );
}

#[test]
fn coverage_is_what_plain_stepping_meets() {
    for (text, exploration) in small_explorations(300, 60) {
        let (program, coverage) = (exploration.program(), &exploration.graph.coverage);
        let Some(model) = Model::of(program) else { continue };
        let events: BTreeSet<EventId> = model.arrows.iter().flatten().map(|arrow| arrow.event).collect();
        assert_eq!(BTreeSet::from_iter(coverage.occurred.iter().copied()), events, "{text}");
        let steps = model.situations.iter().flat_map(|it| it.enabled.iter().map(|&event| program.step(it, event)));
        let movements = steps.chain([program.start()]).flat_map(|step| step.movements);
        let entered: BTreeSet<_> = movements
            .flat_map(|(it, moved)| moved.entered.into_iter().map(move |at| (program.instances[it].scenario, at)))
            .collect();
        // A move that ends in a fault counts too, and a step does not list those.
        let found = BTreeSet::from_iter(coverage.entered.iter().copied());
        assert!(if exploration.groups.is_empty() { found == entered } else { found.is_superset(&entered) }, "{text}");
    }
    let said = told(&coverage(&explore(&program(&example("car-to-x-defects").replace("> 1", "> 5")))));
    assert!(
        said.starts_with("ObstacleStopsWhenOccupied\nDashboardShowsStop\n")
            && said.contains("obstacle -> carA1.disallowPassage()"),
        "{said}"
    );
}

#[test]
fn each_warning_has_its_case_and_sound_specs_have_none() {
    let cases = [
        (r#"Rule(name: "R", body: [Request("a")]), Rule(name: "S", block: "a")"#, "request is never granted"),
        (r#"Rule(name: "R", body: [WaitFor("say(7)")])"#, "never matches"),
        (r#"Rule(name: "R", block: "a", body: [Request("a")])"#, "never blocks"),
        (r#"Rule(name: "R", block: "a", interrupt: "a")"#, "overlaps an interrupt"),
        (r#"Rule(name: "R", body: [Sync(request: "say(*)", block: "say(1)")])"#, "blocks its own request"),
        (r#"Rule(name: "R", trigger: "rain", body: [WaitFor("a")])"#, "is then ignored"),
        (
            r#"Assumption(name: "A", body: [Loop([Sync(request: "knock", priority: 1)])])"#,
            "shuts out every spontaneous",
        ),
        (r#"Assumption(name: "A", body: [Sync(wait_for: "a", must: true)])"#, "`must` is never met"),
        (
            r#"Assumption(name: "A", body: [WaitFor("rain"), Assert(false)])"#,
            "every run ends by breaking an assumption",
        ),
        (
            r#"Requirement(name: "Q", trigger: "knock", body: [Sync(wait_for: "a", must: true)])"#,
            "never put to the test",
        ),
        (r#"Monitor(name: "M", for_each: "i: 0..1", is: "never(say(i + 3) when i > 0)")"#, "never matches"),
        (r#"Rule(name: "R", vars: "x: 0..1", body: [Set("x = 1")])"#, "`x` is never read"),
        (r#"Rule(name: "R", body: [Request("say(?n)")])"#, "`?n` is never used"),
    ];
    let events =
        r#""a": System(), "say(n: 0..2)": System(), "rain": Environment(), "knock": Environment(spontaneous: false)"#;
    for (scenarios, expected) in cases {
        let found = warnings(&explore(&program(&format!("Spec(events: {{{events}}}, scenarios: [{scenarios}])"))));
        assert!(found.len() == 1 && found[0].message.contains(expected), "{scenarios}: {found:?}");
    }
    let sound = ["car-to-x", "elevator", "level-crossing", "production-cell", "two-phase-commit"].map(example);
    for text in sound.iter().map(String::as_str).chain([include_str!("../../../assets/template.ron")]) {
        let exploration = explore(&program(text));
        assert!(!exploration.has_defect() && warnings(&exploration).is_empty(), "{text}");
    }
}

#[test]
fn injected_defects_are_real_and_mostly_found() {
    let trials = injection::inject(
        &explore(&program(&example("level-crossing"))),
        (injection::Faults::Slips, RepairBudget::of(300_000)),
        6,
        0,
    )
    .unwrap();
    assert!(trials.len() == 6 && trials.iter().filter(|it| it.rank == Some(1)).count() >= 3);
    assert!(
        injection::inject(
            &explore(&program(&example("hot-cold"))),
            (injection::Faults::Slips, RepairBudget::of(300_000)),
            1,
            0
        )
        .is_err()
    );
}

#[test]
fn all_three_defects_are_repaired_together() {
    let text = example("car-to-x-defects");
    let (_, repairs) = remedies(&defect_in(&text, &Config::new(), None));
    assert_eq!(repairs.found[0].text, text.replace("> 1", "> 0").replace("            enabled: false,\n", ""));
}

#[test]
fn an_endless_superstep_is_explained_as_one() {
    let text = r#"Spec(events: {"go": Environment(spontaneous: false), "spin": System(), "done": System()}, scenarios: [
        Assumption(name: "Go", body: [Request("go")]),
        Rule(name: "Work", trigger: "go", body: [While(cond: true, body: [Request("spin")]), Request("done")]),
        Monitor(name: "Done", trigger: "go", body: [Sync(wait_for: "done", must: true)])])"#;
    let said = |kind| {
        let selectors = [Selector { kind: Some(kind), ..Selector::default() }];
        let defect = Defect::of(&explore(&program(text)), &selectors).unwrap();
        assert_eq!(defect.nearest_passing(&defect.examples[0]), None);
        told(&Explanation::of(&defect.exploration, &selectors, RepairBudget::of(0)).unwrap().passages)
    };
    let (divergence, liveness) = (said(Kind::Divergence), said(Kind::Liveness));
    assert!(
        divergence.contains("never gives the environment another turn") && divergence.contains("Every run fails"),
        "{divergence}"
    );
    assert!(
        liveness.contains("Work meets spin in every round") && !liveness.contains("spin, which does not come"),
        "{liveness}"
    );
}

#[test]
fn an_explanation_quotes_the_author_and_says_nothing_twice() {
    let text = r#"Spec(classes: {"O": {"ready": "bool"}}, objects: {"o": Object(class: "O")},
        events: {"ask": Environment(), "answer": System()},
        scenarios: [
            Rule(name: "Answer", body: [Loop([WaitFor("ask"), Request("answer when o.ready")])]),
            Requirement(name: "InTurn", doc: "Each question is answered before the next.", is: "alternates(ask, answer)"),
        ])"#;
    let defect = defect_in(text, &Config::default(), Some("ask"));
    let (program, start) = (defect.program(), defect.graph().state(1));
    let summary = told(&[defect.summary(&defect.examples[0], &defect.suspects(), None)]);
    assert!(summary.contains("It says: \"Each question is answered before the next.\""), "{summary}");
    assert!(defect.isolate().describe(program).contains("It shows with every rule off"));

    let (situation, answer) = (program.situation(start), program.event_named("answer").unwrap());
    assert_eq!(Why::of(program, &situation, answer, (&[], &[])).false_guards[0].values, []);
    let reason = program.why_not(&situation, answer);
    assert_eq!(reason, "nobody requests it; Answer would, but its guard `o.ready` is false (line 4)");
}
