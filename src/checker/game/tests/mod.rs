mod examples;
mod naive;

use indexmap::IndexSet;

use super::counter::Threat;
use super::*;
use crate::engine::{Config, EventId};
use crate::explore::Limits;
use crate::testing::naive::Model;
use crate::testing::{configured, explore, explore_within, games, program};
use naive::{Mark, Marks, Turn, marks, picks, replies, system_wins, winning_states, wins_every_cycle};

fn realizable(seeds: u64) -> impl Iterator<Item = (String, Arc<Exploration>)> {
    games(seeds).filter(|(_, exploration)| exploration.realizability().is_realizable() == Some(true))
}

#[test]
fn the_regions_agree_with_the_naive_solver() {
    let mut lost_without_force = 0;
    for (text, exploration) in games(600) {
        let Some(expected) = Model::of(exploration.program()).as_ref().and_then(winning_states) else { continue };
        let solution = Solution::of(&exploration.graph, &Rules::default());
        for (state, &wins) in (0..).zip(&expected) {
            let winner = if wins { Side::System } else { Side::Environment };
            assert_eq!(
                (solution.wins(state), exploration.game().winner(state)),
                (wins, Some(winner)),
                "{state}: {text}"
            );
        }
        assert_eq!(exploration.realizability().is_realizable(), Some(expected[0]), "{text}");
        lost_without_force += usize::from(!expected[0] && exploration.forced == Some(false));
    }
    assert!(lost_without_force > 100, "{lost_without_force}");
}

#[test]
fn a_cut_graph_claims_only_what_the_whole_one_bears_out() {
    let mut claims = [0; 3];
    for (text, whole) in games(400).filter(|(_, it)| it.graph.state_count() > 3) {
        let part =
            explore_within(whole.program(), &Limits { states: whole.graph.state_count() - 2, ..Limits::default() });
        for state in part.graph.state_ids() {
            let claim = part.game().winner(state);
            assert!(claim.is_none() || claim == whole.game().winner(state), "{state}: {text}");
            claims[claim.map_or(2, |side| side as usize)] += 1;
        }
        let claim = part.realizability().is_realizable();
        assert!(claim.is_none() || claim == whole.realizability().is_realizable(), "{text}");
    }
    assert!(claims.iter().all(|&count| count > 50), "{claims:?}");
}

/// Plays a controller against everything from these pairs of a state and a memory, and judges the result.
fn assert_wins<M: Clone + Eq + std::hash::Hash>(
    model: &Model<'_>,
    mut nodes: IndexSet<(usize, M)>,
    mut step: impl FnMut(usize, &M, Option<EventId>) -> (Option<EventId>, Option<M>),
) {
    let (mut turns, mut at, text) = (Vec::<Turn>::new(), 0, model.program.spec.file_text());
    while let Some((state, memory)) = nodes.get_index(at).cloned() {
        assert!(model.situations[state].dead_end.is_none(), "{text}");
        let own = picks(model, state);
        let pick = own[0].and_then(|_| step(state, &memory, None).0);
        assert!(own.contains(&pick), "{text}");
        for arrow in replies(model, state, pick) {
            match &arrow.target {
                Ok(next) => {
                    let next = nodes.insert_full((*next, step(state, &memory, Some(arrow.event)).1.expect(text))).0;
                    turns.push((at, marks(model, state, pick, arrow), next));
                }
                Err(ending) => assert!(!ending.kind.is_defect(), "{text}"),
            }
        }
        at += 1;
    }
    assert!(wins_every_cycle(model.program, Side::System, &turns), "{text}");
}

#[test]
fn the_controller_wins_from_every_winning_state() {
    for (_, exploration) in games(1000) {
        let Some(model) = Model::of(exploration.program()) else { continue };
        let mut controller = Controller::new(exploration.clone());
        let winning = exploration.graph.state_ids().filter(|&it| exploration.game().winner(it) == Some(Side::System));
        let starts = winning.map(|state| (state as usize, Memory::default())).collect();
        assert_wins(&model, starts, |state, memory, event| {
            assert!(controller.purpose(state as StateId, memory).is_some());
            let after = event.map(|event| controller.after(state as StateId, memory, event));
            (controller.pick(state as StateId, memory), after)
        });
    }
}

#[test]
fn the_merged_controller_wins() {
    for (_, exploration) in realizable(1000) {
        let (program, machine) = (exploration.program(), Controller::new(exploration.clone()).machine().unwrap());
        assert_wins(&Model::of(program).unwrap(), [(0, 0)].into(), |_, &node: &usize, event| {
            (machine.nodes[node].pick, event.and_then(|event| machine.nodes[node].next.get(&event).copied()))
        });
    }
}

#[test]
fn the_environment_wins_from_every_losing_state() {
    for (text, exploration) in games(1000) {
        let Some(model) = Model::of(exploration.program()) else { continue };
        let (graph, mut counter) = (&exploration.graph, CounterPlay::new(exploration.clone()));
        let losing = graph.state_ids().filter(|&it| exploration.game().winner(it) == Some(Side::Environment));
        let mut nodes: IndexSet<(StateId, Memory)> = losing.map(|state| (state, Memory::default())).collect();
        let (mut turns, mut at) = (Vec::<Turn>::new(), 0);
        while let Some((state, memory)) = nodes.get_index(at).cloned() {
            assert!(!graph.ends_normally(state) && counter.tactic(state, &memory).is_some(), "{state}: {text}");
            for pick in picks(&model, state as usize).into_iter().filter(|_| graph.dead_end(state).is_none()) {
                let answer = counter.answer_at(state, &memory, pick).expect(&text);
                let arrow = replies(&model, state as usize, pick).find(|it| it.event == answer).expect(&text);
                let edge = graph.edges(state).find(|edge| edge.event == answer).unwrap();
                match &arrow.target {
                    Ok(next) => {
                        let next = nodes.insert_full((*next as StateId, counter.after(&memory, edge))).0;
                        turns.push((at, marks(&model, state as usize, pick, arrow), next));
                    }
                    Err(ending) => assert!(ending.kind.is_defect(), "{text}"),
                }
            }
            at += 1;
        }
        assert!(wins_every_cycle(model.program, Side::Environment, &turns), "{text}");
    }
}

#[test]
fn a_cycle_that_is_said_to_lose_does_so_for_the_reason_given() {
    let (mut random, mut cycles) = (fastrand::Rng::with_seed(1), 0);
    for (text, exploration) in games(500).filter(|(_, it)| it.realizability() == Realizability::Unrealizable) {
        let Some(model) = Model::of(exploration.program()) else { continue };
        let mut counter = CounterPlay::new(exploration.clone());
        assert!(!counter.summary(&[]).phases.is_empty(), "{text}");
        let (mut run, mut seen, mut state) = (Vec::new(), Vec::<Marks>::new(), 0);
        while !model.arrows[state].is_empty() {
            let commentary = counter.commentary(&run).expect(&text);
            if let Some(from) = commentary.cycle_from {
                let again: Marks = seen[from..].iter().flatten().copied().collect();
                assert!(!system_wins(model.program, &again), "{text}");
                match commentary.tactic.threat {
                    Threat::Starve(must) => assert!(!again.contains(&Mark::Free(must)), "{text}"),
                    Threat::Diverge => assert!(!again.contains(&Mark::EnvironmentEvent), "{text}"),
                    Threat::Defect(_) => panic!("{text}"),
                }
                cycles += 1;
                break;
            }
            let pick = random.choice(picks(&model, state)).unwrap();
            let answer = counter.answer(&run, pick).unwrap();
            assert!(pick.is_none_or(|pick| counter.commentary(&run).unwrap().tried.contains(&pick)));
            let arrow = model.follow(state, &[answer])[0].1;
            run.push(answer);
            seen.push(marks(&model, state, pick, arrow));
            let Ok(next) = arrow.target else { break };
            state = next;
        }
    }
    assert!(cycles > 100, "{cycles}");
}

#[test]
fn a_core_is_unrealizable_and_minimal() {
    let mut sizes = [0; 3];
    for (text, exploration) in games(500).filter(|(_, it)| it.realizability() == Realizability::Unrealizable) {
        let (found, spec) = (conflict(exploration.program(), &Limits::default()), &exploration.program().spec);
        let is_realizable = |more: Option<&usize>| {
            let config =
                found.others.iter().chain(more).fold(Config::new(), |all, &it| all.disable(&spec.scenarios[it].name));
            explore(&configured(&text, &config)).realizability().is_realizable().unwrap()
        };
        assert!(
            found.is_minimal && !is_realizable(None) && found.core.iter().all(|it| is_realizable(Some(it))),
            "{text}"
        );
        sizes[found.core.len().min(2)] += 1;
    }
    assert!(sizes.iter().all(|&count| count > 0), "{sizes:?}");
}

#[test]
fn a_choice_that_avoids_a_group_is_the_systems_and_wins() {
    let mut kinds = [0; 2];
    for (text, exploration) in realizable(1000) {
        let graph = &exploration.graph;
        for (group, avoidance) in exploration.groups.iter().zip(avoidances(&exploration)) {
            assert_eq!(matches!(avoidance, Some(Avoidance::Avoidable(_))), group.key.kind.is_defect());
            let Some(choice) = avoidance.as_ref().and_then(Avoidance::choice) else { continue };
            let taken = graph.follow(group.example.iter().chain(&group.cycle)).nth(choice.after).unwrap();
            let wins =
                |edge| graph.is_by_system(edge) && exploration.game().winner_after(graph, edge) == Some(Side::System);
            let better = graph.edges(taken.source).filter(|&edge| choice.better.contains(&edge.event) && wins(edge));
            assert!(taken.event == choice.taken && wins(taken) != choice.is_fatal, "{text}");
            assert!(!choice.better.is_empty() && better.count() == choice.better.len(), "{text}");
            kinds[usize::from(choice.is_fatal)] += 1;
        }
    }
    assert!(kinds.iter().all(|&count| count > 20), "{kinds:?}");
}

#[test]
fn the_safety_game_agrees_with_minimax_in_any_order_of_questions() {
    let (mut random, mut answers) = (fastrand::Rng::with_seed(2), [0; 2]);
    for (text, exploration) in games(500) {
        let Some(model) = Model::of(exploration.program()) else { continue };
        let forced = model.falls(model.situations.len() + 1, true);
        let mut game = safety::SafetyGame::new(&exploration.graph, Rules::default());
        let mut states: Vec<StateId> = exploration.graph.state_ids().collect();
        random.shuffle(&mut states);
        for state in states {
            assert_eq!(game.wins(state), !forced[state as usize], "{state}: {text}");
            answers[usize::from(forced[state as usize])] += 1;
        }
    }
    assert!(answers.iter().all(|&count| count > 500), "{answers:?}");
}

#[test]
fn stopped_work_claims_nothing_wrong_of_a_group() {
    let cancelled = crate::budget::Budget::default();
    cancelled.cancel();
    for (text, exploration) in games(100).filter(|(_, it)| it.has_defect()) {
        let hurried = cancelled.enter(|| avoidances(&exploration));
        for (hurried, full) in hurried.iter().flatten().zip(avoidances(&exploration).iter().flatten()) {
            assert!(hurried.is_avoidable().is_none_or(|it| Some(it) == full.is_avoidable()), "{text}");
        }
    }
}

impl CounterPlay {
    fn answer(&mut self, run: &[EventId], pick: Option<EventId>) -> Option<EventId> {
        let (state, memory) = self.positions(run)?.pop()?;
        self.answer_at(state, &memory, pick)
    }
}
