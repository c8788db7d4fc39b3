//! Faults of design: a bad threshold, a forgotten case, or a scenario that was never written.

use super::*;
use crate::suspects::blame::Blame;

pub(super) fn without(text: &str, scenario: &str) -> String {
    let spec = Spec::parse("", text).unwrap();
    spec.record_at(spec.scenarios.iter().find(|it| it.name == scenario).unwrap().span).remove().apply(&spec)
}

fn defect_of(text: &str) -> Defect {
    defect_in(text, &Config::new(), None)
}

fn repairs_of(text: &str, states: usize) -> (Defect, Suspects, Repairs) {
    let defect = defect_of(text);
    let suspects = defect.suspects();
    let repairs = defect.repairs(&suspects, RepairBudget::of(states));
    let suspects = suspects.with_repairs(&defect, &repairs);
    (defect, suspects, repairs)
}

/// Gives the summary and the best repair, which has to be of this kind and to keep the sound spec's events.
fn mended(sound: &str, faulty: &str, kind: RepairKind) -> (String, Repair) {
    let (defect, suspects, repairs) = repairs_of(faulty, 2_000_000);
    let best = repairs.found[0].clone();
    let [sound, repaired] = [sound, &best.text].map(|text| explore(&program(text)));
    assert!(best.kind == kind && !repaired.has_defect(), "{}", best.description);
    assert!(repaired.graph.coverage.occurred.is_superset(&sound.graph.coverage.occurred), "{}", best.description);
    let summary = defect.summary(&defect.examples[0], &suspects, Some(&repairs));
    assert!(summary.findings.len() <= 5);
    (told(&[summary]), best)
}

fn mended_without(name: &str, scenario: &str, kind: RepairKind) -> (String, Repair) {
    mended(&example(name), &without(&example(name), scenario), kind)
}

#[test]
fn an_empty_battery_is_the_thresholds_fault() {
    let sound = example("warehouse");
    let (summary, best) = mended(&sound, &sound.replace(r#""LOW": 6"#, r#""LOW": 4"#), RepairKind::Constant);
    assert_eq!(best.text, sound);
    assert!(best.description.contains("a design parameter") && best.description.contains("it works with 6"));
    assert!(
        summary.contains("`v.battery > 0` was false") && summary.contains("likely cause is the constant LOW"),
        "{summary}"
    );
}

#[test]
fn a_late_pick_up_is_the_chargers_fault() {
    let (summary, best) = mended_without("warehouse", "ChargingTakesAtMostTwoTicks", RepairKind::NewAssumption);
    assert!(best.description.contains("within 2 ticks"), "the longest wait that works: {}", best.description);
    assert!(
        summary.contains("PlugIn(agv[1]) blocks") && summary.contains("decisive step is plug(agv[1])"),
        "{summary}"
    );
}

#[test]
fn the_driver_is_assumed_to_wait_and_not_to_miss() {
    let (summary, best) = mended_without("car-to-x", "DriverObeysStopSignal", RepairKind::NewAssumption);
    let [sound, repaired] = [example("car-to-x"), best.text].map(|text| explore(&program(&text)));
    assert!(same_runs::fingerprint(&sound.graph) == same_runs::fingerprint(&repaired.graph), "{}", best.description);
    assert!(summary.contains("a missing assumption") && summary.contains("the rules are not at fault"), "{summary}");
}

#[test]
fn a_missing_reaction_is_written_for_every_car_with_a_name_and_a_doc() {
    let (_, best) = mended_without("car-to-x", "DashboardShowsStop", RepairKind::NewRule);
    let spec = Spec::parse("", &best.text).unwrap();
    let new = spec.scenarios.last().unwrap();
    assert_eq!((&*new.name, new.roles.len()), ("ShowStopAfterDisallowPassage", 1));
    assert!(new.doc.ends_with("request `car -> car.dashboard.showStop`.") && best.description.ends_with(&new.doc));
}

#[test]
fn a_missing_interlock_is_the_systems_own_fault() {
    let (summary, best) = mended_without("level-crossing", "StayDown", RepairKind::NewRule);
    assert!(best.description.contains("after `approach(t)` there is no `raise`"), "{}", best.description);
    assert!(summary.contains("a missing rule"), "{summary}");
}

#[test]
fn a_forgotten_conjunct_goes_back_into_its_definition() {
    let sound = r#"Spec(classes: {"Oven": {"shut": "bool", "wanted": "bool"}}, objects: {"oven": Object(class: "Oven")},
        definitions: {"ready": "oven.wanted and oven.shut"},
        events: {"door": Environment(effect: "oven.shut = not oven.shut"), "ask": Environment(effect: "oven.wanted = true"),
            "heat": System(effect: "oven.wanted = false")},
        scenarios: [Rule(name: "Heat", body: [Loop([Request("heat when ready")])]),
            Monitor(name: "Safe", block: "heat when not oven.shut")])"#;
    assert_eq!(mended(sound, &sound.replace(" and oven.shut", ""), RepairKind::Edit).1.text, sound);
}

#[test]
fn a_counter_that_is_emptied_in_time_needs_a_slow_user() {
    let text = r#"Spec(classes: {"Inbox": {"held": "0..3"}}, objects: {"inbox": Object(class: "Inbox")},
        events: {"tick": Environment(), "send": Environment(effect: "inbox.held = inbox.held + 1"),
            "take": System(effect: "inbox.held = max(inbox.held - 1, 0)")},
        scenarios: [Rule(name: "Work", body: [Loop([Repeat(times: 2, body: [WaitFor("tick")]), Request("take")])]),
            Monitor(name: "Room", invariant: "inbox.held < 3")])"#;
    let (_, _, repairs) = repairs_of(text, 2_000_000);
    let slow =
        |it: &Repair| it.kind == RepairKind::NewAssumption && it.description.contains("at most one `send` in 2 ticks");
    assert!(repairs.found.iter().any(slow), "{:#?}", Vec::from_iter(repairs.found.iter().map(Repair::labelled)));
}

#[test]
fn a_repair_may_cause_a_group_and_says_so() {
    let defect = defect_in(&example("car-to-x-missing"), &Config::new(), Some("env -> carB1.passingObstacle"));
    let repairs = defect.repairs(&defect.suspects(), RepairBudget::of(1_600_000));
    let causes = |it: &Repair| it.figures().contains("causes liveness of EveryCarPasses");
    assert!(
        repairs.found.iter().take(3).any(causes),
        "{:#?}",
        Vec::from_iter(repairs.found.iter().map(Repair::labelled))
    );
}

#[test]
fn to_forbid_the_violation_is_no_repair() {
    let text = r#"Spec(classes: {"Sky": {"grey": "bool"}}, objects: {"sky": Object(class: "Sky")},
        events: {"turn": Environment(effect: "sky.grey = not sky.grey"), "rain": Environment()},
        scenarios: [Monitor(name: "Dry", block: "rain when sky.grey")])"#;
    let (_, suspects, repairs) = repairs_of(text, 1_000_000);
    assert_eq!(suspects.blame, Blame::World);
    assert!(
        repairs.found.iter().all(Repair::weakens),
        "{:#?}",
        Vec::from_iter(repairs.found.iter().map(Repair::labelled))
    );
}

#[test]
fn a_drain_is_not_mended_by_stopping_the_meter_or_by_another_quantity() {
    let text = r#"Spec(constants: {"TOP": 3, "FAR": 9}, classes: {"Van": {"fuel": "0..TOP", "place": "0..FAR"}},
        objects: {"van": Object(class: "Van", init: {"fuel": "TOP", "place": "FAR"})},
        events: {"drive": Environment(effect: "van.fuel = van.fuel - 1")},
        scenarios: [Monitor(name: "NeverDry", invariant: "van.fuel > 0")])"#;
    let (_, _, repairs) = repairs_of(text, 1_000_000);
    let said = Vec::from_iter(repairs.found.iter().map(Repair::labelled));
    assert!(
        repairs.tried > 20 && said.iter().all(|it| !it.contains("the effect of") && !it.contains("`van.place > 0`")),
        "{said:#?}"
    );
}

#[test]
fn a_bound_value_is_not_compared_with_another_quantity() {
    let (_, _, repairs) =
        repairs_of(&example("warehouse").replace("when occupied(n)", "when n < N and occupied(n)"), 2_000_000);
    let said = Vec::from_iter(repairs.found.iter().map(Repair::labelled));
    let is_mixed = |it: &String| ["n < CAP", "n < LOW", "< K"].iter().any(|mixed| it.contains(mixed));
    assert!(said[0].contains("KeepDistance") && !said.iter().any(is_mixed), "{said:#?}");
}

#[test]
fn the_only_comparison_of_two_quantities_can_be_mended() {
    let text = r#"Spec(constants: {"TOP": 3, "MOST": 3}, classes: {"Van": {"size": "0..TOP", "load": "0..MOST"}},
        objects: {"van": Object(class: "Van", init: {"size": "2"})},
        events: {"put(n: 0..MOST)": System(effect: "van.load = n")},
        scenarios: [Rule(name: "Fill", body: [Request("put(?n) when n > van.size")]),
            Monitor(name: "Light", invariant: "van.load < 3")])"#;
    let (_, _, repairs) = repairs_of(text, 1_000_000);
    let said = Vec::from_iter(repairs.found.iter().map(Repair::labelled));
    assert!(said.iter().any(|it| it.contains("to `n <= van.size`")), "{said:#?}");
}

#[test]
fn a_measure_is_not_replaced_by_the_value_that_it_should_have() {
    let text = r#"Spec(constants: {"LEAST": 1}, classes: {"Pump": {"off": "bool"}}, objects: {"pump": Object(class: "Pump", count: 2)},
        definitions: {"running": "count(p: Pump, not p.off)"}, events: {"stop(p: Pump)": System(effect: "p.off = true")},
        scenarios: [Rule(name: "Save", body: [Loop([Request("stop(?p) when running > 0 and not p.off")])]),
            Monitor(name: "Supplied", invariant: "running >= LEAST")])"#;
    let (_, _, repairs) = repairs_of(text, 1_000_000);
    let said = Vec::from_iter(repairs.found.iter().map(Repair::labelled));
    assert!(said[0].contains("Save") && repairs.found.iter().all(|it| it.text.contains("count(p: Pump")), "{said:#?}");
    assert!(said.iter().all(|it| !it.contains("LEAST >= LEAST")), "{said:#?}");
}

#[test]
fn a_shared_definition_that_only_changes_the_verdict_is_a_weakening() {
    let sound = include_str!("../../../benches/design/rolling-release.ron");
    let (_, _, repairs) = repairs_of(&without(sound, "SingleFault"), 8_000_000);
    let said = Vec::from_iter(repairs.found.iter().map(Repair::labelled));
    let of_capacity = Vec::from_iter(repairs.found.iter().filter(|it| it.description.contains("definition capacity")));
    assert!(!of_capacity.is_empty() && of_capacity.iter().all(|it| it.weakens()), "{said:#?}");
    let runs = same_runs::fingerprint(&explore(&program(sound)).graph);
    assert!(repairs.found[0].runs == runs && !repairs.found[0].weakens(), "{said:#?}");
}

#[test]
fn a_timer_that_never_runs_out_needs_time_to_pass() {
    let text = r#"Spec(events: {"tick": Environment(), "press": Environment(), "open": System(), "shut": System()},
        scenarios: [
            Rule(name: "Door", trigger: "press", body: [Request("open"), Repeat(times: 3, body: [WaitFor("tick")]), Request("shut")]),
            Monitor(name: "Shuts", trigger: "open", body: [Sync(wait_for: "shut", must: true)])])"#;
    let (_, _, repairs) = repairs_of(text, 1_000_000);
    let said = Vec::from_iter(repairs.found.iter().map(Repair::labelled));
    assert!(said[0].contains("`tick` keeps coming"), "{said:#?}");
}

#[test]
fn repairs_are_published_as_they_come() {
    let defect = defect_of(&without(&example("level-crossing"), "StayDown"));
    let (budget, repair_budget) =
        (checker::budget::Budget::default(), RepairBudget { stops_at_first: true, ..RepairBudget::default() });
    let first = budget.enter(|| defect.repairs(&defect.suspects(), repair_budget));
    let published = budget.progress().so_far::<Repairs>().unwrap();
    assert!(!first.is_complete && published.found[0].text == first.found[0].text);
}

#[test]
fn rules_are_cleared_only_where_none_could_help() {
    let mut cleared = 0;
    for (text, defect) in random_defects(150).filter(|(_, it)| it.blame() == Blame::World) {
        let program = defect.program();
        let rules =
            (0..program.roster.len()).filter(|&it| program.spec.scenarios[it].kind == language::ScenarioKind::Rule);
        for rule in rules {
            let changed = explore(&configured(&text, &program.config.switched(program, rule, !program.is_on(rule))));
            assert_eq!(changed.realizability().is_realizable(), Some(false), "{text}");
            cleared += 1;
        }
    }
    assert!(cleared > 10, "{cleared}");
}

#[test]
fn a_condition_opens_down_to_what_decides_it() {
    let program = program(&example("warehouse"));
    let (_, next) = program.spec.named_definitions().find(|(name, _)| *name == "next").unwrap();
    let (state, second) = (program.start().after, program.objects_named("agv[1]").unwrap()[0] as i64);
    let whole =
        Breakdown::of(&program, &checker::engine::Evaluator::new(&program, &state).with_locals(&[second]), &next.body);
    let at_fork = &whole.parts[1].parts[0];
    assert_eq!(
        Vec::from_iter(at_fork.parts.iter().map(|it| (&*it.text, it.is_decisive))),
        [("v.pos == FORK", true), ("low(v)", false)]
    );
    assert_eq!(at_fork.parts[1].facts(false), ["`v.battery <= LOW` was false (agv[1].battery = 12, LOW = 6)"]);
}

#[test]
fn faults_of_design_can_be_injected() {
    let trials = injection::inject(
        &explore(&program(&example("level-crossing"))),
        (injection::Faults::OfDesign, RepairBudget::of(300_000)),
        3,
        0,
    )
    .unwrap();
    assert!(trials.len() == 3 && trials.iter().all(|it| it.kind.starts_with("dropped")));
    assert!(trials.iter().any(|it| it.questions.is_some() && it.rank == Some(1)));
}

#[test]
fn a_property_as_a_monitor_is_violated_by_just_the_traces_that_break_it() {
    let (mut counts, mut random) = ([0; 2], fastrand::Rng::with_seed(0));
    for (text, defect) in
        random_defects(180).filter(|(text, it)| !text.contains('`') && it.examples.iter().all(|run| run.cycle == 0))
    {
        let collection = traces::sets::Collection::Violating(vec![Selector::default()]);
        let set = traces::sets::TraceSet::collect(&defect.exploration, &collection).unwrap().up_to(6).unwrap();
        let (traces, true) = set.sample(300, usize::MAX) else { continue };
        for property in Properties::of(&set, defect.passing_runs()).unwrap().list {
            let spec = &defect.program().spec;
            let mut scenario = scenario_for(defect.program(), &property).unwrap();
            // Where a template of the user's hides the built-in one, it is spelt out.
            scenario.template.take_if(|_| random.bool());
            let monitor = scenario.text(spec, language::ScenarioKind::Monitor, "");
            let watched = Spec::parse_with("", &text, &[monitor]).unwrap();
            let watched = Arc::new(Program::compile(Arc::new(watched), &Config::new()).unwrap());
            let is_it = |instance: usize| watched.instances[instance].scenario == spec.scenarios.len();
            for trace in &traces {
                let replay = Replayer::new(&watched).replay(trace);
                let ending = replay.ending().filter(|it| it.kind == Kind::Safety);
                let is_blocked = ending.is_some_and(|it| it.culprits.iter().any(|it| it.instance.is_some_and(is_it)));
                let last = &replay.steps[replay.events.len()].after;
                let is_owed = || watched.musts().any(|must| is_it(must.instance) && watched.rests_at(last, must));
                // After an error in an effect, no instance moves.
                if replay.ending().is_none_or(|it| it.kind != Kind::Error) {
                    assert_eq!(is_blocked || is_owed(), property.is_broken, "{} in {text}", property.describe());
                    counts[usize::from(property.is_broken)] += 1;
                }
            }
        }
    }
    assert!(counts[0] > 500 && counts[1] > 5, "{counts:?}");
}

#[test]
fn failing_runs_differ_in_that_a_car_passes_between_its_stop_and_its_go() {
    let defect = defect_of(&without(&example("car-to-x"), "DriverObeysStopSignal"));
    let collection = traces::sets::Collection::Violating(vec![Selector::default()]);
    let set = traces::sets::TraceSet::collect(&defect.exploration, &collection).unwrap();
    let said: Vec<String> =
        Properties::of(&set, defect.passing_runs()).unwrap().list.iter().map(|it| it.describe()).collect();
    let wanted = "For some car, `passingObstacle` comes after its `showStop` and before any `showGo`.";
    assert!(said[..8].iter().any(|it| it == wanted), "{said:#?}");
}

const OVEN: &str = r#"classes: {"Oven": {"shut": "bool", "wanted": "bool"}}, objects: {"oven": Object(class: "Oven")},
    events: {"door": Environment(effect: "oven.shut = not oven.shut"), "ask": Environment(effect: "oven.wanted = true"),
        "heat": System(effect: "oven.wanted = false")}"#;
const SAFE: &str = r#"Monitor(name: "Safe", is: "never(heat when not oven.shut)")"#;

#[test]
fn a_templates_argument_and_its_text_are_repaired() {
    let sound = format!(
        r#"Spec({OVEN}, templates: {{"offers(deed: pattern)": Template(body: [Loop([Request("deed")])])}},
        scenarios: [Rule(name: "Heat", is: "offers(heat when oven.wanted and oven.shut)"), {SAFE}])"#
    );
    for (old, new) in [(" and oven.shut", ""), ("and oven.shut", "and not oven.shut")] {
        assert_eq!(mended(&sound, &sound.replace(old, new), RepairKind::Edit).1.text, sound);
    }
    let sound = format!(
        r#"Spec({OVEN}, templates: {{"heats(need: expression)": Template(body: [Loop([Request("heat when need and oven.shut")])])}},
        scenarios: [Rule(name: "Heat", is: "heats(oven.wanted)"), {SAFE}])"#
    );
    assert_eq!(mended(&sound, &sound.replace("and oven.shut", "and not oven.shut"), RepairKind::Edit).1.text, sound);
}

#[test]
fn a_repair_names_the_included_file_that_it_changes() {
    let folder = tempfile::tempdir().unwrap();
    let plant = format!(
        r#"Spec({OVEN},
        scenarios: [Rule(name: "Heat", body: [Loop([Request("heat when oven.wanted and oven.shut")])])])"#
    );
    let [main, included] = ["main.ron", "plant.ron"].map(|name| folder.path().join(name));
    let text = format!(r#"Spec(include: ["plant.ron"], scenarios: [{SAFE}])"#);
    std::fs::write(&included, plant.replace(" and oven.shut", "")).unwrap();
    let spec = Arc::new(Spec::load(main.to_str().unwrap(), &text, &language::FileSystem, &[]).unwrap());
    let exploration = explore(&Arc::new(Program::compile(spec.clone(), &Config::new()).unwrap()));
    let defect = Defect::of(&exploration, &[]).unwrap();
    let best = &defect.repairs(&defect.suspects(), RepairBudget::of(2_000_000)).found[0];
    let changed: Vec<_> = best.files(&spec).map(|[_, new]| (&*new.name, &new.text)).collect();
    assert_eq!((changed, &best.text), (vec![(included.to_str().unwrap(), &plant)], &text));
    assert!(best.diff(&spec).starts_with(&format!("--- {}\n", included.display())));
}

#[test]
fn a_new_scenario_uses_a_template_unless_the_spec_gives_that_another_meaning() {
    let (sound, faulty) = (example("level-crossing"), without(&example("level-crossing"), "StayDown"));
    assert!(mended(&sound, &faulty, RepairKind::NewRule).1.text.contains(r#"is: "not_between(raise, approach(t), "#));
    let own = r#"templates: {"not_between(a: pattern, b: pattern, c: pattern)": Template(block: "a")}, scenarios: ["#;
    let (_, best) = mended(&sound, &faulty.replacen("scenarios: [", own, 1), RepairKind::NewRule);
    assert!(best.text.contains(r#"trigger: "approach(t)""#) && !best.text.contains("is: \"not_between"));
}

#[test]
fn a_forgotten_term_goes_back_into_its_sum() {
    let sound = r#"Spec(constants: {"SEATS": 3}, classes: {"Hall": {"seated": "0..SEATS + 3", "booked": "0..3"}},
        objects: {"hall": Object(class: "Hall")}, definitions: {"room": "hall.seated + hall.booked < SEATS"},
        events: {"ask": Environment(), "book": System(effect: "hall.booked = hall.booked + 1"),
            "sit": Environment(effect: ["hall.booked = hall.booked - 1", "hall.seated = hall.seated + 1"]),
            "leave": Environment(effect: "hall.seated = hall.seated - 1")},
        scenarios: [Rule(name: "Book", trigger: "ask when room", body: [Request("book")]),
            Assumption(name: "Guests", block: ["sit when hall.booked == 0", "leave when hall.seated == 0"]),
            Monitor(name: "Fits", invariant: "hall.seated <= SEATS")])"#;
    let faulty = sound.replace("hall.seated + hall.booked", "hall.seated").replace("0..3", "0..SEATS + 3");
    let (_, best) = mended(sound, &faulty, RepairKind::Edit);
    assert!(best.text.contains("hall.seated + hall.booked < SEATS"), "{}", best.description);
}

#[test]
fn a_new_deadline_counts_with_the_constant_that_nothing_reads() {
    let sound = example("warehouse");
    let faulty = without(&sound, "ChargingTakesAtMostTwoTicks").replacen(r#""LOW": 6"#, r#""LOW": 6, "CHARGE": 2"#, 1);
    let (_, best) = mended(&sound, &faulty, RepairKind::NewAssumption);
    assert!(best.text.contains(r#"within: Deadline(count: "CHARGE", of: "tick")"#), "{}", best.description);
}

#[test]
fn an_error_at_the_start_draws_no_warning_about_what_never_happens() {
    let text = r#"Spec(classes: {"Box": {"n": "0..1"}}, objects: {"b": Object(class: "Box")}, events: {"go": System()},
        scenarios: [Rule(name: "Go", body: [Request("go when b.n > 0")]), Monitor(name: "M", block: "go when 1 / b.n > 0")])"#;
    let exploration = explore(&program(text));
    assert!(exploration.has_defect() && warnings(&exploration).is_empty());
}

#[test]
fn a_wrong_monitor_is_not_satisfied_by_never_committing() {
    let sound = example("two-phase-commit");
    let (_, _, repairs) = repairs_of(&sound.replace("m.phase == Aborted))", "m.phase == Prepared))"), 500_000);
    assert!(!repairs.found.is_empty());
    assert!(repairs.found.iter().all(|it| it.text.contains("*.commit")), "{}", repairs.found[0].description);
}

const LOCK: &str = include_str!("../../../tests/fixtures/canal-lock.ron");

#[test]
fn a_requirement_is_not_mended_by_asking_for_what_is_assumed() {
    let (summary, best) = mended(LOCK, &without(LOCK, "LeavesPromptly"), RepairKind::NewAssumption);
    assert!(best.description.contains("After `openGate(1)`, `leave` comes within"), "{}", best.description);
    assert!(summary.contains("a missing assumption"), "{summary}");
}

#[test]
fn a_gate_that_opens_too_soon_is_neither_kept_shut_nor_overlooked() {
    let (_, _, repairs) = repairs_of(&LOCK.replace("when lock.level >= TOP", "when lock.level >= 2"), 4_000_000);
    assert!(repairs.found.iter().any(Repair::weakens));
    for repair in &repairs.found {
        let is_blind =
            warnings(&explore(&repair.program)).iter().any(|it| it.message.contains("NoSurge, this pattern"));
        assert!(repair.uncovered.is_empty() && !is_blind, "{}", repair.description);
    }
}

#[test]
fn a_run_in_which_time_stops_says_who_stops_it() {
    let (defect, _, repairs) = repairs_of(&LOCK.replace(" and contains(lock.paid, b)", ""), 2_000_000);
    let replay = runs::replay::Replayer::new(defect.program()).replay(&defect.examples[0]);
    let causes = Vec::from_iter(Slice::of(&replay, &defect.keys).causes.into_iter().map(|it| it.text));
    assert!(causes[0].contains("no event can come any more"), "{causes:#?}");
    assert!(causes.iter().any(|it| it == "EntersPromptly(boat[0]) blocks tick."), "{causes:#?}");
    assert!(repairs.found[0].figures().contains("loses only runs that failed"), "{}", repairs.found[0].figures());
    let spans = Vec::from_iter(warnings(&defect.exploration).iter().flat_map(|it| it.span));
    assert!(spans.len() == 1 && defect.program().spec.is_editable(spans[0]), "{spans:?}");
}
