use std::collections::BTreeSet;

use language::testing::example;

use super::Hunt;
use crate::engine::{Config, EventId, Kind};
use crate::explore::GroupKey;
use crate::testing::naive::Model;
use crate::testing::{configured, program, small_explorations};

/// The groups that these events end in, by the plain semantics. None, if one of them is not enabled.
fn groups_of(model: &Model<'_>, events: &[EventId]) -> Vec<GroupKey> {
    let mut state = 0;
    for (at, event) in events.iter().enumerate() {
        match model.arrows[state].iter().find(|it| it.event == *event).map(|it| &it.target) {
            Some(Ok(next)) => state = *next,
            Some(Err(ending)) if at + 1 == events.len() => {
                return GroupKey::all_of(model.program, ending, Some(*event)).collect();
            }
            _ => return Vec::new(),
        }
    }
    model.situations[state].dead_end.iter().flat_map(|it| GroupKey::all_of(model.program, it, None)).collect()
}

#[test]
fn a_hunt_finds_only_real_groups_and_nearly_all_of_them() {
    let (mut all, mut missed, mut endless) = (0, Vec::new(), 0);
    for (text, exploration) in small_explorations(300, 200) {
        let Some(model) = Model::of(exploration.program()) else { continue };
        let mut hunt = Hunt::new(exploration.program(), 1);
        hunt.go_on(20_000);
        let real: BTreeSet<_> = exploration.groups.iter().map(|it| it.key).filter(|it| it.kind.is_defect()).collect();
        let listed = hunt.exploration(1, []).groups;
        assert!(listed.iter().all(|it| real.contains(&it.key) || !it.key.kind.is_defect()), "{text}");
        for (key, found) in &hunt.found {
            assert!(listed.iter().any(|it| it.key == *key), "{text}");
            if found.cycle.is_empty() {
                assert!(groups_of(&model, &found.events).contains(key), "{text}");
                let without = |at: usize| [&found.events[..at], &found.events[at + 1..]].concat();
                assert!((0..found.events.len()).all(|at| !groups_of(&model, &without(at)).contains(key)), "{text}");
            } else {
                let arrows = model.follow(0, &[&found.events[..], &found.cycle].concat());
                let cycle = &arrows[found.events.len()..];
                assert_eq!(cycle[cycle.len() - 1].1.target, Ok(cycle[0].0), "{text}");
                assert!(key.kind == Kind::Divergence || model.is_fair(cycle), "{text}");
                endless += 1;
            }
        }
        all += real.len();
        missed.extend(real.iter().filter(|key| !hunt.found.contains_key(key)).map(|key| key.kind));
    }
    assert!(all > 200 && endless > 10 && missed.len() * 30 < all, "{missed:?} of {all} missed, {endless} endless");
}

#[test]
fn new_values_lead_where_dice_do_not() {
    // Of six events, five undo all that was gained.
    let lock = program(
        r#"Spec(classes: {"Lock": {"turns": "0..40"}}, objects: {"lock": Object(class: "Lock")},
        events: {"turn(n: 0..5)": Environment(effect: "lock.turns = if n == (lock.turns * 5 + 1) % 6 then lock.turns + 1 else 0")},
        scenarios: [Monitor(name: "Shut", invariant: "lock.turns < 40")])"#,
    );
    let mut hunt = Hunt::new(&lock, 0);
    hunt.go_on(600_000);
    assert_eq!(hunt.exploration(1, []).groups.iter().map(|it| it.example.len()).collect::<Vec<_>>(), [40]);
}

#[test]
fn a_fair_cycle_is_found_among_fifty_million_states_and_the_seed_decides_the_runs() {
    let road = configured(&example("ring-road"), &Config::new().set("CARS", 10));
    let hunted = |seed, steps| {
        let mut hunt = Hunt::new(&road, seed);
        hunt.go_on(steps);
        (hunt.findings().collect::<Vec<_>>(), hunt.effort())
    };
    assert!(hunted(0, 100_000).0.iter().any(|(key, _)| key.kind == Kind::Liveness));
    assert!(hunted(1, 3_000) == hunted(1, 3_000) && hunted(1, 3_000).1.steps != hunted(2, 3_000).1.steps);
}
