//! The runs that lead into offending cycles, and what those cycles have in common.

use std::collections::BTreeSet;

use checker::engine::{Config, EventId};
use checker::explore::Count;
use checker::testing::naive::Model;
use checker::testing::{configured, explore, small_explorations};
use language::testing::example;

use crate::sets::*;

/// The runs of at most `length` events that come to one of these states for the first time.
fn runs_into(model: &Model<'_>, goals: &BTreeSet<usize>, from: usize, length: usize) -> usize {
    if goals.contains(&from) || length == 0 {
        return goals.contains(&from).into();
    }
    model.arrows[from].iter().flat_map(|arrow| &arrow.target).map(|&to| runs_into(model, goals, to, length - 1)).sum()
}

#[test]
fn endless_groups_agree_with_the_naive_cycles() {
    let (mut sets, mut telling) = (0, [0; 3]);
    for (text, exploration) in small_explorations(2500, 25) {
        let (graph, program) = (&exploration.graph, exploration.program());
        for group in exploration.groups.iter().filter(|group| group.traces == Count::Endless) {
            let model = Model::of(program).unwrap();
            let steps = |without| model.endless(without).into_iter().filter(|(key, ..)| *key == group.key);
            let (states, events): (BTreeSet<usize>, BTreeSet<EventId>) =
                steps(None).map(|(_, state, event)| (state, event)).unzip();
            let selectors = [Selector::of_group(group.key, program)];
            let [all, ending] = [Endless::UpToCycle, Endless::LeftOut]
                .map(|endless| TraceSet::failing(&exploration, &selectors, endless).unwrap().up_to(5).unwrap());
            let expected = ending.count().exact().unwrap() + runs_into(&model, &states, 0, 5);
            assert_eq!(all.count(), Count::Exact(expected), "{text}");
            for trace in all.sample(5, usize::MAX).0.iter().filter(|trace| trace.cycle > 0) {
                let path = model.follow(0, &trace.events);
                let cycle = &path[path.len() - trace.cycle..];
                assert_eq!(cycle[trace.cycle - 1].1.target, Ok(cycle[0].0), "{text}");
                assert!(group.endless == [None] || model.is_fair(cycle), "{text}");
                sets += 1;
            }
            let [facts] = &CycleFacts::all(&exploration, &selectors).unwrap()[..] else { continue };
            let always = events.iter().copied().filter(|&event| steps(Some(event)).next().is_none());
            assert_eq!(BTreeSet::from_iter(facts.always.clone()), always.collect(), "{text}");
            let occurring: BTreeSet<EventId> = model.arrows.iter().flatten().map(|arrow| arrow.event).collect();
            assert_eq!(BTreeSet::from_iter(facts.never.clone()), &occurring - &events, "{text}");
            let values = |attribute, states: &mut dyn Iterator<Item = usize>| -> BTreeSet<_> {
                states.map(|state| program.attribute_text(graph.state(state as u32), attribute)).collect()
            };
            let fixed = program.all_attributes().filter(|&it| values(it, &mut (0..graph.state_count())).len() > 1);
            let fixed = fixed.map(|it| values(it, &mut states.iter().copied())).filter(|values| values.len() == 1);
            assert_eq!(facts.fixed, Vec::from_iter(fixed.flatten()), "{text}");
            for (count, size) in telling.iter_mut().zip([facts.always.len(), facts.never.len(), facts.fixed.len()]) {
                *count += usize::from(size > 0);
            }
        }
    }
    assert!(sets > 100 && telling.iter().all(|&count| count > 5), "{sets} lassos, {telling:?}");
}

#[test]
fn on_the_ring_road_lane_a_keeps_the_passage_while_lane_b_waits() {
    let exploration = explore(&configured(&example("ring-road"), &Config::new()));
    let all = CycleFacts::all(&exploration, &[Selector::default()]).unwrap();
    let [(_, fixed), (_, always), (_, never)] = all[0].sections(exploration.program());
    assert!(all[0].title().contains("cars[1]"), "{}", all[0].title());
    assert!(fixed.contains(&"cars[1].cleared = false".to_owned()), "{fixed:?}");
    assert!(
        ["cars[0]", "cars[2]"].iter().all(|car| always.contains(&format!("obstacle -> {car}.allowPassage()"))),
        "{always:?}"
    );
    assert!(never.contains(&"obstacle -> cars[1].allowPassage()".to_owned()), "{never:?}");
}
