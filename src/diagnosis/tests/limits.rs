//! What is not explored is not known, and what is left out is named.

use checker::budget::{Budget, Stop};
use checker::explore::Limits;
use checker::testing::explore_within;

use super::*;
use crate::defect::Passability;

const LATE: &str = include_str!("../../../tests/fixtures/limits/late.ron");
const COUNTER: &str = include_str!("../../../tests/fixtures/limits/counter.ron");
const INSTANCES: &str = include_str!("../../../tests/fixtures/limits/instances.ron");
const GROUPS: &str = include_str!("../../../tests/fixtures/limits/groups.ron");

fn cut_at(text: &str, states: usize) -> Arc<Exploration> {
    explore_within(&program(text), &Limits { states, ..Limits::default() })
}

#[test]
fn an_unexplored_run_is_not_a_passing_one() {
    let explanation = Explanation::of(&cut_at(LATE, 10), &[], RepairBudget::default()).unwrap();
    let said = told(&explanation.passages);
    assert!(said.contains("No passing run was found. The search was incomplete"), "{said}");
    assert!(said.contains("it is not known whether a run could pass before"), "{said}");
    for claim in ["a way to pass", "could still pass", "+ slow", "No repair was found", "through each of"] {
        assert!(!said.contains(claim), "{claim} in {said}");
    }
    assert!(!explanation.is_complete() && explanation.repairs.extent().contains("explored only in part"));
}

#[test]
fn what_a_cut_search_knows_of_a_state_is_true() {
    let mut seen = Vec::new();
    for (text, whole) in random_defects(200).filter(|(_, it)| it.examples.iter().all(|run| run.cycle == 0)) {
        let Some(part) = Defect::of(&cut_at(&text, whole.graph().state_count() / 2 + 1), &[]) else { continue };
        for state in part.graph().state_ids() {
            let truth = whole.passability(whole.graph().find(part.graph().state(state)).unwrap());
            assert!([truth, Passability::Unknown].contains(&part.passability(state)), "{text}");
            seen.push(part.passability(state));
        }
    }
    assert!(
        [Passability::CanPass, Passability::Fails, Passability::Unknown]
            .iter()
            .all(|passability| seen.contains(passability))
    );
}

#[test]
fn a_spent_budget_leaves_a_result_that_names_what_is_missing() {
    let (exploration, budget) = (explore(&program(&example("hot-cold"))), Budget::default());
    let defect = Defect::of(&exploration, &[]).unwrap();
    let suspects = defect.suspects();
    let requirements = explore(&program(&example("level-crossing")));
    budget.cancel();
    let explanation = budget.run(|| Explanation::of(&exploration, &[], RepairBudget::default())).unwrap().unwrap();
    assert!(!explanation.is_complete() && explanation.titles == defect.titles());
    assert!(explanation.phases.caveat().unwrap().contains(&format!("{}. Left out: the causes", Stop::Cancelled)));
    let repairs = budget.run(|| defect.repairs(&suspects, RepairBudget::default())).unwrap();
    assert!(repairs.extent().starts_with("It is not known whether there is a repair"));
    assert!(!budget.run(|| defect.isolate()).unwrap().is_complete);
    let probes = budget.run(|| probe_requirements(&requirements)).unwrap();
    assert!(!probes.is_empty() && probes.iter().all(|it| it.witness.is_none() && !it.is_complete));
}

#[test]
fn the_work_on_a_large_defect_is_bounded_and_says_so() {
    for text in [COUNTER, INSTANCES] {
        let defect = defect_in(text, &Config::new().set("N", 2_000), None);
        let (slice, passages) = Slice::account(defect.program(), &defect.examples[0], &defect.keys);
        assert!(slice.causes.len() < 2_100 && told(&passages).contains("too many causes to follow"));
    }
    let defect = defect_in(GROUPS, &Config::new().set("N", 1_000), None);
    assert!(defect.keys.len() == 1_000 && defect.sample.failing.len() <= 200 && defect.basis().contains("a sample"));
    let defect = defect_in(COUNTER, &Config::new().set("N", 25_000), None);
    assert!(defect.sample.failing == defect.examples && defect.basis().contains("few were replayed"));
}

#[test]
fn what_runs_over_nothing_is_pointed_out() {
    let nobody = explore(&configured(&example("philosophers"), &Config::new().set("N", -1)));
    let said: Vec<String> = warnings(&nobody).into_iter().map(|it| it.message).collect();
    assert!(said.iter().any(|it| it.ends_with("has no instances: the range 0..-2 is empty")), "{said:?}");
    assert!(said.iter().any(|it| it.starts_with("there is no event `take`")), "{said:?}");
    let text = r#"Spec(events: {"a": System()}, scenarios: [Rule(name: "R", body: [Request("a when forall(i: 1..0, i > 5)")]),
        Monitor(name: "M", for_each: "i: 0..1", where: "i > 1", block: "a"),
        Monitor(name: "Off", enabled: false, for_each: "i: 1..0", block: "a")])"#;
    let exploration = explore(&program(text));
    let said: Vec<String> = warnings(&exploration).into_iter().map(|it| it.message).collect();
    assert_eq!(
        said,
        ["this quantifier runs over nothing: the range 1..0 is empty", "M has no instances: `where` never holds"]
    );
    let unused = coverage(&exploration);
    assert_eq!((unused[0].title.as_str(), told(&unused).as_str()), ("Scenarios with no instances", "M\n"));
}
