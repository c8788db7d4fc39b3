use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use language::Side;
use language::testing::example;

use super::*;
use crate::budget::{Budget, Stop};
use crate::engine::{Config, Kind, Situation};
use crate::testing::naive::Model;
use crate::testing::{configured, explore, explore_within, program, small_explorations};

#[test]
fn the_graph_is_the_one_that_plain_stepping_gives() {
    let mut edges = 0;
    for (text, exploration) in small_explorations(1500, 400) {
        let graph = &exploration.graph;
        let Some(model) = Model::of(&graph.program) else { continue };
        assert_eq!(graph.state_count(), model.situations.len(), "{text}");
        for (state, (situation, arrows)) in (0..).zip(model.situations.iter().zip(&model.arrows)) {
            assert_eq!(
                (graph.state(state), graph.dead_end(state)),
                (&situation.state[..], situation.dead_end.as_ref()),
                "{text}"
            );
            assert_eq!(graph.edges(state).len(), arrows.len(), "{text}");
            for (edge, arrow) in graph.edges(state).zip(arrows) {
                let target = match edge.target {
                    Target::Ending(ending) => Err(graph.ending(ending).clone()),
                    other => Ok(other.state().unwrap() as usize),
                };
                assert_eq!((edge.event, &target), (arrow.event, &arrow.target), "{text}");
                for must in graph.program.musts().filter(|_| target.is_ok()) {
                    assert_eq!(graph.leaves(edge, must), arrow.left.contains(&must), "{text}");
                }
                edges += 1;
            }
        }
    }
    assert!(edges > 30_000, "only {edges} edges were compared");
}

#[test]
fn groups_counts_and_verdicts_agree_with_the_naive_ones() {
    let (mut kinds, mut verdicts, mut cycles) = (BTreeSet::new(), BTreeSet::new(), 0);
    for (text, exploration) in small_explorations(2500, 40) {
        let Some(model) = Model::of(exploration.program()) else { continue };
        let summary = |group: &Group| (group.key, (group.example.len(), group.traces.exact().cloned()));
        assert_eq!(exploration.groups.iter().map(summary).collect::<BTreeMap<_, _>>(), model.groups(), "{text}");
        let size = model.situations.len();
        assert_eq!(exploration.forced, Some(model.falls(size + 1, true)[0]), "{text}");
        for (depth, resists) in (0..6).flat_map(|depth| [(depth, true), (depth, false)]) {
            let distances =
                if resists { &exploration.defect_distances().forced } else { &exploration.defect_distances().possible };
            let falls = exploration.graph.state_ids().map(|state| distances.get(state).is_some_and(|it| it <= depth));
            assert_eq!(falls.collect::<Vec<_>>(), model.falls(depth as usize, resists), "{text}");
        }
        for group in &exploration.groups {
            assert_replays(&model, group, &text);
            kinds.insert(group.key.kind);
            cycles += usize::from(group.starved.is_some());
        }
        verdicts.insert(exploration.forced);
    }
    assert_eq!((kinds.len(), verdicts.len()), (Kind::ALL.len(), 2));
    assert!(cycles > 50, "only {cycles} starving cycles were compared");
}

#[test]
fn a_spec_passes_only_if_the_naive_model_has_a_run() {
    let mut seen = BTreeMap::new();
    for (text, exploration) in small_explorations(6000, 40).filter(|(_, it)| !it.has_defect()) {
        let Some(model) = Model::of(exploration.program()) else { continue };
        let ends = |(situation, arrows): (&Situation, &Vec<_>)| arrows.is_empty() && situation.dead_end.is_none();
        let has_run =
            model.situations.iter().zip(&model.arrows).any(ends) || !model.on_fair_cycles(|_, _| true).is_empty();
        let expected = match (model.arrows[0].is_empty(), has_run) {
            (true, _) => Some(Vacuity::NoEvent),
            (_, false) => Some(Vacuity::NoRunAsAssumed),
            _ => None,
        };
        assert_eq!(exploration.vacuity(), expected, "{text}");
        *seen.entry(format!("{expected:?}")).or_insert(0) += 1;
    }
    assert!(seen.len() == 3 && seen.values().all(|&count| count > 3), "{seen:?}");
}

fn assert_replays(model: &Model<'_>, group: &Group, text: &str) {
    let program = model.program;
    let end = model.follow(0, &group.example).last().map_or(Ok(0), |(_, arrow)| arrow.target.clone());
    if group.cycle.is_empty() {
        let ending = end.map_or_else(Some, |state| model.situations[state].dead_end.clone()).unwrap();
        assert!(GroupKey::all_of(program, &ending, group.key.event).any(|key| key == group.key), "{text}");
        return;
    }
    let cycle = model.follow(end.clone().unwrap(), &group.cycle);
    assert_eq!(cycle.last().unwrap().1.target, end, "{text}");
    let offends = |(state, arrow): &(usize, &crate::testing::naive::Arrow)| match group.starved {
        Some(must) => program.rests_at(&model.situations[*state].state, must) && !arrow.left.contains(&must),
        None => program.side(arrow.event) == Side::System,
    };
    assert!(cycle.iter().all(offends) && (group.starved.is_none() || model.is_fair(&cycle)), "{text}");
}

#[test]
fn any_number_of_threads_gives_the_same_graph() {
    let program = configured(&example("two-phase-commit"), &Config::new().set("N", 5).disable("CommitNeedsEveryVote"));
    let with = |threads| {
        let exploration =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| explore(&program));
        let graph = &exploration.graph;
        let states: Vec<_> = graph
            .state_ids()
            .map(|state| (graph.state(state).to_vec(), graph.edges(state).collect::<Vec<_>>()))
            .collect();
        (states, exploration.groups.iter().map(|group| group.example.clone()).collect::<Vec<_>>())
    };
    let alone = with(1);
    assert!(alone.0.len() > 10_000);
    assert!(alone == with(2) && alone == with(7));
}

#[test]
fn a_search_cut_short_invents_nothing() {
    let mut partial = 0;
    for (text, whole) in small_explorations(600, 400) {
        let size = whole.graph.state_count();
        assert_eq!(
            explore_within(whole.program(), &Limits { states: size.max(1), ..Limits::default() }).graph.cut,
            None
        );
        if size < 2 {
            continue;
        }
        let part = explore_within(whole.program(), &Limits { states: size / 2, ..Limits::default() });
        assert_eq!((part.graph.cut, part.graph.state_count()), (Some(Cut::States), size / 2), "{text}");
        assert!(part.forced.is_none() || part.forced == Some(true) && whole.forced == Some(true), "{text}");
        for group in &part.groups {
            let full = whole.groups.iter().find(|it| it.key == group.key).unwrap_or_else(|| panic!("{text}"));
            assert_eq!(group.traces.exact(), None, "{text}");
            if let (Count::AtLeast(some), Count::Exact(all)) = (&group.traces, &full.traces) {
                assert!(some <= all, "{text}");
            }
            partial += 1;
        }
    }
    assert!(partial > 100);
}

#[test]
fn cancelled_analyses_claim_nothing_wrong() {
    let cancelled = Budget::default();
    cancelled.cancel();
    use super::game::Risk;
    let (mut counts, mut risks) = (0, Vec::new());
    for (text, whole) in small_explorations(600, 400) {
        let graph = search::search(whole.program().clone(), &Limits::default(), None);
        let part = cancelled.enter(|| Exploration::of_graph(graph).with_defect_distances());
        let had_nothing_to_do =
            part.graph.cut.is_none() && part.groups.len() == whole.groups.len() && whole.graph.state_count() <= 1;
        assert!(had_nothing_to_do || part.graph.cut == Some(Cut::Stopped(Stop::Cancelled)), "{text}");
        if had_nothing_to_do {
            continue;
        }
        assert!(part.forced.is_none() || part.forced == Some(true) && whole.forced == Some(true), "{text}");
        for group in part.groups.iter().filter(|_| part.graph.failed_start.is_none()) {
            let full = whole.groups.iter().find(|it| it.key == group.key).unwrap_or_else(|| panic!("{text}"));
            let Count::AtLeast(some) = &group.traces else { panic!("{text}") };
            assert!(*some > 0_u8.into() && full.traces.exact().is_none_or(|all| some <= all), "{text}");
            counts += 1;
        }
        let hurried = DefectDistances::near_start(&whole.graph, whole.graph.state_count() / 2);
        for state in whole.graph.state_ids() {
            let (guess, truth) = (hurried.risk(state), whole.defect_distances().risk(state));
            let is_sound = match guess {
                Risk::Safe | Risk::Doomed => guess == truth,
                Risk::CanFail => truth != Risk::Safe,
                Risk::Unexplored => true,
            };
            assert!(is_sound && part.defect_distances().risk(state) == truth, "{text}");
            risks.extend((!risks.contains(&guess)).then_some(guess));
        }
    }
    assert!(counts > 100 && risks.len() == 4, "{counts} counts, {risks:?}");
}

#[test]
fn each_limit_says_that_it_was_hit() {
    let program = program(&example("car-to-x-defects"));
    let cut = |limits| explore_within(&program, &limits);
    let shallow = cut(Limits { depth: Some(6), ..Limits::default() });
    assert_eq!((shallow.graph.cut, shallow.groups.len()), (Some(Cut::Depth), 3));
    assert_eq!(shallow.graph.path_to(shallow.graph.state_count() as StateId - 1).len(), 6);
    assert_eq!(cut(Limits { memory: 4000, ..Limits::default() }).graph.cut, Some(Cut::Stopped(Stop::Memory)));

    let first = cut(Limits { stop_at_first_defect: true, ..Limits::default() });
    assert!(first.graph.cut == Some(Cut::FirstDefect) && first.has_defect());

    let late = Budget::new(Some(Duration::ZERO), None);
    let stop = late.run(|| Exploration::as_far_as_possible(program.clone(), &Limits::default(), 1.0).err());
    assert_eq!(stop, Ok(Some(Stop::Time)));
}

#[test]
fn a_cancelled_search_keeps_what_it_has_found() {
    let text = r#"Spec(classes: {"C": {"n": "0..1000000000"}}, objects: {"c": Object(class: "C")},
        events: {"tick": System(effect: "c.n = c.n + 1"), "bad": System()},
        scenarios: [Rule(name: "Go", body: [Loop([Request(["tick", "bad"])])]), Monitor(name: "M", block: "bad")])"#;
    let budget = Budget::default();
    let part = std::thread::scope(|scope| {
        let search =
            scope.spawn(|| budget.run(|| Exploration::as_far_as_possible(program(text), &Limits::default(), 1.0)));
        while budget.progress().findings().is_empty() {
            std::thread::yield_now();
        }
        budget.cancel();
        search.join().unwrap().flatten().unwrap()
    });
    assert_eq!(budget.progress().findings(), ["safety of M at bad"]);
    assert!(part.verdict().starts_with("Incomplete: it was cancelled. 1 group of defects so far."));
    assert!(matches!(part.groups[0].traces, Count::AtLeast(_)) && part.groups[0].example.len() == 1);
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let text = r#"Spec(events: {"a": System(), "b": System()}, scenarios: [
        Rule(name: "Count", body: [Loop([Repeat(times: 200000, body: [Request("a")])])]),
        Requirement(name: "Starved", body: [Sync(wait_for: "b", must: true)])])"#;
    assert_eq!(explore(&program(text)).groups[0].cycle.len(), 200_000);
}

#[test]
fn event_numbers_survive_in_every_width() {
    for last in [255, 256, 65_535, 65_536] {
        let text = format!(
            r#"Spec(events: {{"e(n: 0..{last})": System()}}, scenarios: [Rule(name: "R", body: [Request("e({last})"), Assert(false)])])"#
        );
        let exploration = explore(&program(&text));
        assert_eq!(exploration.groups[0].key.event_name(exploration.program()), Some(format!("e({last})")));
    }
}

#[test]
fn runs_go_on_past_an_accepted_group() {
    let mut accepted = 0;
    for (text, before) in small_explorations(400, 60) {
        let Some(key) = before.groups.iter().map(|group| group.key).find(|key| key.scenario.is_some()) else {
            continue;
        };
        let config =
            Config { accepted: [crate::engine::Acceptance::Group(key.name(before.program()))].into(), ..Config::new() };
        let after = explore_within(&configured(&text, &config), &Limits { states: 60, ..Limits::default() });
        assert!(
            after.groups.iter().all(|group| group.key != key)
                && after.graph.state_count() >= before.graph.state_count(),
            "{text}"
        );
        if let Some(model) = Model::of(after.program()).filter(|_| after.graph.cut.is_none()) {
            let expected: Vec<GroupKey> = model.groups().into_keys().filter(|other| *other != key).collect();
            assert_eq!(after.groups.iter().map(|group| group.key).collect::<Vec<_>>(), expected, "{text}");
            accepted += 1;
        }
    }
    assert!(accepted > 100);
}

#[test]
fn an_accepted_state_ends_its_runs_normally() {
    let path = ["cold", "cold", "cold", "hot"].map(str::to_owned).to_vec();
    let config = Config { accepted: [crate::engine::Acceptance::State(path)].into(), ..Config::new() };
    assert_eq!(explore(&configured(&example("hot-cold"), &config)).groups[0].traces, Count::Exact(3_u8.into()));
}

/// Idle instances with wide variables push the others' bits into further words.
#[test]
fn the_width_of_a_state_changes_nothing() {
    for padding in 1..=3 {
        let pad =
            format!(r#"scenarios: [Monitor(name: "Pad", for_each: "n: 1..{padding}", vars: "v: 0..999999999999999"),"#);
        for (text, narrow) in small_explorations(150, 200) {
            let wide = explore(&program(&text.replace("scenarios: [", &pad)));
            let summary = |it: &Exploration| {
                let groups: Vec<_> =
                    it.groups.iter().map(|group| (group.key.title(it.program()), group.traces.clone())).collect();
                (it.graph.state_count(), it.graph.transition_count(), groups)
            };
            assert_eq!(summary(&wide), summary(&narrow), "{text}");
        }
    }
}

#[test]
fn every_link_of_an_excerpt_is_a_way_through_the_graph() {
    use super::excerpt::{Excerpt, Focus, Scope, Vertex};
    let mut skipped = 0;
    for (text, exploration) in small_explorations(400, 60).filter(|(_, it)| it.graph.state_count() > 0) {
        let graph = &exploration.graph;
        for scope in [Scope::Whole, Scope::Collapsed] {
            let excerpt = Excerpt::of(&exploration, &scope, &Focus::default()).unwrap();
            let state = |vertex| if let Vertex::State { id, .. } = excerpt.graph[vertex] { Some(id) } else { None };
            let mut drawn = BTreeSet::new();
            for link in excerpt.graph.raw_edges() {
                let (source, target) = (state(link.source()).unwrap(), state(link.target()));
                drawn.extend(link.weight.events.iter().map(|&event| (source, event)));
                let first = graph
                    .edges(source)
                    .filter(|edge| edge.event == link.weight.events[0])
                    .filter_map(|edge| edge.target.state());
                let step = |front: BTreeSet<StateId>, _| front.iter().flat_map(|&it| graph.successors(it)).collect();
                assert_eq!((0..link.weight.more).fold(first.collect(), step), BTreeSet::from_iter(target), "{text}");
                skipped += link.weight.more;
            }
            let edges = excerpt.graph.node_indices().filter_map(state).flat_map(|it| graph.edges(it));
            assert!(!excerpt.is_whole || drawn == edges.map(|edge| (edge.source, edge.event)).collect(), "{text}");
        }
    }
    assert!(skipped > 50);
}

#[test]
fn numbering_on_all_cores_gives_the_graph_that_one_thread_gives() {
    for (name, constant, value) in [("philosophers", "N", 8), ("two-phase-commit", "N", 5), ("ring-road", "CARS", 5)] {
        let config = crate::engine::Config::new().set(constant, value);
        let program = crate::testing::configured(&language::testing::example(name), &config);
        // With a limit on depth, one thread numbers the states.
        let [shared, serial] = [None, Some(usize::MAX)].map(|depth| {
            let graph = super::search::search(program.clone(), &Limits { depth, ..Limits::default() }, None);
            assert!(graph.state_ids().all(|state| graph.find(graph.state(state)) == Some(state)));
            let edges = Vec::from_iter(graph.state_ids().flat_map(|state| graph.edges(state)));
            (graph.store.words_of(0..graph.state_count()).to_vec(), edges, graph.levels, graph.discovered)
        });
        assert!(shared == serial && shared.0.len() > 5_000, "{name}");
    }
}
