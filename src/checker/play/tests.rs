use language::testing::example;

use super::*;
use crate::engine::{Config, Kind};
use crate::testing::naive::{Arrow, Model};
use crate::testing::{configured, explore, program, small_explorations};

fn runs(program: &Arc<Program>, strategy: Strategy, count: u64) -> Vec<Run> {
    let exploration = (strategy == Strategy::Smart(Horizon::All)).then(|| Guides::new(explore(program)));
    let run =
        |seed| Player::new(program.clone(), SystemPlayer::new(program, strategy, exploration.clone()), seed).run(60);
    (0..count).map(run).collect()
}

fn deadlocks(name: &str, strategy: Strategy) -> usize {
    let is_deadlock = |run: &&Run| matches!(&run.end, End::Violation(ending) if ending.kind == Kind::Deadlock);
    runs(&program(&example(name)), strategy, 200).iter().filter(is_deadlock).count()
}

#[test]
fn smart_play_out_avoids_the_deadlocks_that_random_play_out_meets() {
    assert!(deadlocks("coffee-machine", Strategy::Random) > 100);
    assert!(deadlocks("coffee-machine", Strategy::Smart(Horizon::Depth(3))) > 100);
    assert_eq!(deadlocks("coffee-machine", Strategy::Smart(Horizon::Depth(4))), 0);
    assert_eq!(deadlocks("coffee-machine", Strategy::Smart(Horizon::All)), 0);
    assert!(deadlocks("hot-cold", Strategy::Random) > 50);
    assert_eq!(deadlocks("hot-cold", Strategy::Smart(Horizon::Superstep)), 0);
}

#[test]
fn ratings_and_their_lines_agree_with_minimax() {
    let mut seen = [0; 3];
    for (text, exploration) in small_explorations(500, 60) {
        let Some(model) = Model::of(exploration.program()) else { continue };
        let whole = model.situations.len() + 1;
        let forced: Vec<Vec<bool>> = (0..whole.max(5)).map(|depth| model.falls(depth, true)).collect();
        for (horizon, depth) in
            [(Horizon::Depth(1), 1), (Horizon::Depth(2), 2), (Horizon::Depth(5), 5), (Horizon::All, whole)]
        {
            let possible = model.falls(depth - 1, false);
            let mut advisor = Advisor::new(exploration.program().clone(), horizon, Some(exploration.clone()));
            for (state, situation) in model.situations.iter().enumerate() {
                for (assessment, arrow) in advisor.assess(&situation.state).into_iter().zip(&model.arrows[state]) {
                    let expected = match forced[..depth].iter().position(|falls| arrow.falls(falls)) {
                        Some(after) => Rating::Doomed(Some(after as u32 + 1)),
                        None if arrow.falls(&possible) => Rating::Risky,
                        None => Rating::Safe,
                    };
                    assert_eq!(
                        (assessment.event, assessment.rating),
                        (arrow.event, expected),
                        "{horizon:?} in {state} of {text}"
                    );
                    let line = advisor.line(&situation.state, assessment);
                    let fails = model.follow(state, &line).last().unwrap().1.falls(&forced[0]);
                    assert!(
                        line.len() <= depth && fails == (expected != Rating::Safe),
                        "{horizon:?} in {state} of {text}"
                    );
                    assert!(
                        !matches!(expected, Rating::Doomed(Some(length)) if length as usize != line.len()),
                        "{text}"
                    );
                    seen[usize::from(expected != Rating::Safe) + usize::from(expected == Rating::Risky)] += 1;
                }
            }
        }
    }
    assert!(seen.iter().all(|&count| count > 500), "{seen:?}");
}

#[test]
fn choices_are_as_good_as_any() {
    for (text, exploration) in small_explorations(500, 60) {
        let program = exploration.program();
        let Some(model) = Model::of(program) else { continue };
        let forced: Vec<Vec<bool>> = (0..4).map(|depth| model.falls(depth, true)).collect();
        let holds_out = |arrow: &&Arrow| forced.iter().take_while(|falls| !arrow.falls(falls)).count();
        let mut player =
            Player::new(program.clone(), SystemPlayer::new(program, Strategy::Smart(Horizon::Depth(4)), None), 1);
        for (situation, arrows) in model.situations.iter().zip(&model.arrows) {
            let own: Vec<&Arrow> = arrows.iter().filter(|arrow| program.side(arrow.event) == Side::System).collect();
            if let Some(best) = own.iter().map(holds_out).max() {
                let chosen =
                    player.choose_for_system(&[], &situation.state, &own.iter().map(|it| it.event).collect::<Vec<_>>());
                assert_eq!(own.iter().find(|arrow| arrow.event == chosen).map(holds_out), Some(best), "{text}");
            }
        }
    }
}

#[test]
fn a_superstep_ends_well_whenever_it_can() {
    let mut reactions = 0;
    for (text, exploration) in small_explorations(1000, 60) {
        let program = exploration.program();
        let Some(model) = Model::of(program) else { continue };
        let own = |state: usize| -> Vec<EventId> {
            model.situations[state].enabled.iter().copied().filter(|&it| program.side(it) == Side::System).collect()
        };
        let is_rest = |&state: &usize| own(state).is_empty() && model.situations[state].dead_end.is_none();
        let reach = model.reach(|_, arrow| program.side(arrow.event) == Side::System);
        let mut advisor = Advisor::new(program.clone(), Horizon::Superstep, None);
        for (first, situation) in model.situations.iter().enumerate() {
            for (assessment, arrow) in advisor.assess(&situation.state).iter().zip(&model.arrows[first]) {
                let ends_well = arrow
                    .target
                    .as_ref()
                    .map_or_else(|it| !it.kind.is_defect(), |to| is_rest(to) || reach[*to].iter().any(is_rest));
                assert_eq!(!matches!(assessment.rating, Rating::Doomed(_)), ends_well, "{text}");
            }
            if !reach[first].iter().any(is_rest) {
                continue;
            }
            let mut player =
                Player::new(program.clone(), SystemPlayer::new(program, Strategy::Smart(Horizon::Superstep), None), 2);
            let take = |&state: &usize| {
                let event = (!is_rest(&state))
                    .then(|| player.choose_for_system(&[], &model.situations[state].state, &own(state)))?;
                Some(model.follow(state, &[event])[0].1.target.clone().unwrap_or_else(|_| panic!("{text}")))
            };
            assert!(is_rest(&std::iter::successors(Some(first), take).take(5000).last().unwrap()), "{text}");
            reactions += 1;
        }
    }
    assert!(reactions > 1000, "only {reactions} reactions were played");
}

#[test]
fn among_safe_events_one_that_discharges_a_must_comes_first() {
    let program = program(
        r#"Spec(events: {"idle": System(), "go": System()}, scenarios: [
            Rule(name: "Idle", body: [Repeat(times: 3, body: [Request("idle")])]),
            Rule(name: "Go", body: [Sync(request: "go", must: true)])])"#,
    );
    for horizon in [Horizon::Depth(3), Horizon::Superstep, Horizon::All] {
        assert!(
            runs(&program, Strategy::Smart(horizon), 20).iter().all(|run| program.event_name(run.events[0]) == "go")
        );
    }
}

#[test]
fn lookahead_works_on_a_spec_too_large_to_explore() {
    let program = configured(&example("philosophers"), &Config::new().set("N", 40));
    assert!(
        runs(&program, Strategy::Smart(Horizon::Depth(6)), 1)
            .iter()
            .all(|run| run.end == End::Stopped && run.events.len() == 60)
    );
}

#[test]
fn counter_play_out_ends_a_run_in_a_defect_that_is_forced() {
    let guides = Guides::new(explore(&program(&example("car-to-x-defects"))));
    for seed in 0..20 {
        let mut player = Player::new(guides.exploration.program().clone(), SystemPlayer::Random, seed);
        player.counter_play = Some(Follower::environment(guides.clone()));
        let run = player.run(100);
        assert!(matches!(run.end, End::Violation(ending) if ending.kind.is_defect()));
        assert!(run.events.len() as u32 <= guides.exploration.defect_distances().forced.get(0).unwrap());
    }
}

#[test]
fn smart_play_out_meets_every_must_also_when_taken_a_step_at_a_time() {
    let program = configured(&example("arbiter"), &Config::new().enable("GivesBack"));
    let system = SystemPlayer::new(&program, Strategy::Smart(Horizon::All), Some(Guides::new(explore(&program))));
    let (mut player, mut stepper) = (Player::new(program.clone(), system, 5), Stepper::new(program.clone()));
    let Outcome::State(mut state) = program.start().outcome else { panic!("the arbiter starts well") };
    let mut run = Vec::new();
    while run.len() < 600 {
        run.extend(player.play(&run, state.clone(), |_, played, _| played.is_empty()).events);
        let Some(Outcome::State(next)) = stepper.step(&state, run[run.len() - 1]) else { panic!("the run fails") };
        state = next;
    }
    let late = program.event_names(&run[500..]);
    assert!(["grant(clients[0])", "grant(clients[1])"].iter().all(|grant| late.iter().any(|it| it == grant)));
    assert_eq!(player.hopeless, 0);
}

#[test]
fn choices_on_an_unrealizable_spec_count_as_hopeless() {
    let program = program(&example("arbiter"));
    let guides = Guides::new(explore(&program));
    let system = SystemPlayer::new(&program, Strategy::Smart(Horizon::All), Some(guides.clone()));
    let mut player = Player::new(program, system, 0);
    player.run(50);
    assert!(player.hopeless > 0);
    let line = guides.best_play(&[]);
    assert!(guides.with_counter_play(|it| it.commentary(&line)).unwrap().cycle_from.is_some());
}
