//! Every operation against plain enumeration.

mod endless;
mod examples;
mod logs;

use std::collections::{BTreeMap, BTreeSet};

use checker::engine::{Ending, EventId, Status};
use checker::testing::naive::Model;
use checker::testing::small_explorations;

use super::*;

const LENGTH: usize = 6;

/// A run as the states before its events, the events, and the state that it ends in or the way that it ends.
#[derive(Clone)]
struct Listed {
    steps: Vec<(usize, EventId)>,
    last: Option<usize>,
    ending: Option<Ending>,
    is_over: bool,
}

impl Listed {
    fn events(&self) -> Vec<EventId> {
        self.steps.iter().map(|step| step.1).collect()
    }

    fn states(&self) -> impl Iterator<Item = usize> + '_ {
        self.steps.iter().map(|step| step.0).chain(self.last)
    }

    fn fails(&self) -> bool {
        self.ending.as_ref().is_some_and(|ending| ending.kind.is_defect())
    }
}

/// All runs from a state of at most `LENGTH` events, over or not, in the order of their events.
fn list(model: &Model<'_>, steps: Vec<(usize, EventId)>, at: Result<usize, Ending>, runs: &mut Vec<Listed>) {
    let arrows = at.as_ref().map_or(&[][..], |&state| &model.arrows[state]);
    let ending = at.clone().map_or_else(Some, |state| model.situations[state].dead_end.clone());
    runs.push(Listed { steps: steps.clone(), last: at.clone().ok(), ending, is_over: arrows.is_empty() });
    for arrow in arrows.iter().filter(|_| steps.len() < LENGTH) {
        list(model, [&steps[..], &[(at.clone().unwrap(), arrow.event)]].concat(), arrow.target.clone(), runs);
    }
}

struct Case<'a> {
    text: &'a str,
    exploration: &'a Arc<Exploration>,
    model: &'a Model<'a>,
    runs: Vec<Listed>,
    /// The runs that end in a defect, both ways.
    failing: Vec<Listed>,
    set: TraceSet,
}

impl Case<'_> {
    fn collect(&self, collection: Collection) -> TraceSet {
        TraceSet::collect(self.exploration, &collection).unwrap().up_to(LENGTH).unwrap()
    }

    #[track_caller]
    fn assert_is<'r>(&self, set: &TraceSet, expected: impl IntoIterator<Item = &'r Listed>, what: &str) {
        let found: Vec<Vec<EventId>> = traces(set).into_iter().map(|trace| trace.events).collect();
        assert_eq!(found, expected.into_iter().map(Listed::events).collect::<Vec<_>>(), "{what} in {}", self.text);
    }

    fn name(&self, event: EventId) -> String {
        self.model.program.event_name(event)
    }
}

fn traces(set: &TraceSet) -> Vec<Trace> {
    let traces: Vec<Trace> = (0_u32..).map_while(|position| set.nth(&position.into())).collect();
    assert_eq!(set.count(), Count::Exact(traces.len().into()));
    traces
}

fn for_each_case(check: impl Fn(&Case<'_>)) {
    let mut traces = 0;
    for (text, exploration) in small_explorations(750, 80) {
        let Some(model) = Model::of(exploration.program()) else { continue };
        let mut runs = Vec::new();
        list(&model, Vec::new(), Ok(0), &mut runs);
        let whole = TraceSet::collect(&exploration, &Collection::Violating(vec![Selector::default()])).unwrap();
        if runs.len() < 3000 && !whole.caveats.contains(&Caveat::Lassos) {
            let failing: Vec<Listed> = runs.iter().filter(|run| run.fails()).cloned().collect();
            traces += failing.len();
            check(&Case {
                text: &text,
                exploration: &exploration,
                model: &model,
                runs,
                failing,
                set: whole.up_to(LENGTH).unwrap(),
            });
        }
    }
    assert!(traces > 3000, "only {traces} traces were compared");
}

#[test]
fn collections_and_their_algebra() {
    for_each_case(|case| {
        case.assert_is(&case.set, &case.failing, "failing");
        let violations: usize =
            case.failing.iter().flat_map(|run| &run.ending).map(|ending| ending.culprits.len()).sum();
        assert_eq!(case.set.violations(), Count::Exact(violations.into()));
        assert_eq!(
            case.set.shortest().map(|trace| trace.events.len()),
            case.failing.iter().map(|run| run.steps.len()).min()
        );
        let passing = case.collect(Collection::Passing);
        let passes = |run: &&Listed| run.is_over && run.ending.is_none();
        case.assert_is(&passing, case.runs.iter().filter(passes), "passing");

        let goals = states_where(case.exploration, "hub.level == 1").unwrap();
        let is_goal = |state: usize| goals.contains(&(state as u32));
        let arrives = |run: &&Listed| run.last.is_some_and(is_goal) && !run.steps.iter().any(|step| is_goal(step.0));
        let between = case.collect(Collection::Between { from: String::new(), to: "hub.level == 1".into() });
        case.assert_is(&between, case.runs.iter().filter(arrives), "between");

        let short = case.set.no_longer_than(3).unwrap();
        let combined = |a: &TraceSet, operation, b| a.combine(operation, b).unwrap();
        case.assert_is(
            &combined(&case.set, SetOperation::Union, &between),
            case.runs.iter().filter(|it| it.fails() || arrives(it)),
            "union",
        );
        case.assert_is(
            &combined(&case.set, SetOperation::Difference, &short),
            case.failing.iter().filter(|it| it.steps.len() > 3),
            "difference",
        );
        case.assert_is(
            &combined(&between, SetOperation::Intersection, &case.set),
            case.failing.iter().filter(arrives),
            "intersection",
        );

        let whole = TraceSet::collect(case.exploration, &Collection::Violating(vec![Selector::default()])).unwrap();
        let simple = whole.bounded(Bound::SimplePaths { cap: 500 }).unwrap();
        if simple.caveats.contains(&Caveat::SimplePaths { is_capped: false }) {
            let is_simple = |run: &&Listed| run.states().collect::<BTreeSet<_>>().len() == run.states().count();
            case.assert_is(&simple.up_to(LENGTH).unwrap(), case.failing.iter().filter(is_simple), "simple paths");
        }
        let sample = TraceSet::random(case.exploration.program(), 20, LENGTH, 1, Some(&[Selector::default()])).unwrap();
        assert_eq!(
            (sample.exactness(), traces(&combined(&sample, SetOperation::Difference, &case.set))),
            ("sampled", Vec::new())
        );
    });
}

#[test]
fn filters() {
    for_each_case(|case| {
        let (program, situations) = (case.model.program, &case.model.situations);
        let named = |run: &Listed| run.events().into_iter().map(|event| case.name(event)).collect::<Vec<_>>();
        let level = |state: usize| program.attributes(&situations[state].state, 0)[0].1.clone();
        let has = |run: &Listed, part: &str| named(run).iter().any(|name| name.contains(part));
        let is = |event: EventId, name: &str| case.name(event) == name;
        let requests_b = |state: usize| {
            situations[state].offers.iter().flatten().any(|it| it.sync_kind.requests() && is(it.event, "b"))
        };
        let twice_for = |run: &Listed, unit: &str| {
            named(run)
                .iter()
                .filter(|it| it.contains(unit))
                .collect::<Vec<_>>()
                .windows(2)
                .any(|it| it.iter().all(|it| it.contains("ping")))
        };
        type Expected<'a> = &'a dyn Fn(&Listed) -> bool;
        let filters: [(FilterKind, &str, Expected<'_>); 14] = [
            (FilterKind::With, "put", &|run| has(run, "put")),
            (FilterKind::With, "* when hub.level == 1", &|run| run.steps.iter().any(|step| level(step.0) == "1")),
            (FilterKind::Without, "put; flip", &|run| !has(run, "put") && !has(run, "flip")),
            (FilterKind::Involving, "u[1]", &|run| has(run, "u[1]")),
            (FilterKind::NotInvolving, "Unit", &|run| !has(run, "u[")),
            (FilterKind::InOrder, "e; put", &|run| {
                named(run).iter().skip_while(|it| *it != "e").any(|it| it.contains("put"))
            }),
            (FilterKind::Sequence, "*; e; e", &|run| named(run).windows(3).any(|it| it[1..] == ["e", "e"])),
            (FilterKind::ObjectSequence, "ping; ping", &|run| {
                ["hub", "u[0]", "u[1]"].iter().any(|unit| twice_for(run, unit))
            }),
            (FilterKind::Length, "2..4", &|run| (2..=4).contains(&run.steps.len())),
            (FilterKind::Visits, "hub.level == 1", &|run| run.states().any(|state| level(state) == "1")),
            (FilterKind::Active, "S1", &|run| {
                let instances = program.instances_named("S1").unwrap();
                run.states().any(|state| {
                    instances.iter().any(|&it| program.status(&situations[state].state, it) == Status::Active)
                })
            }),
            (FilterKind::LastReceived, "u[0]; ping when hub.level == 0", &|run| {
                run.steps.iter().rfind(|step| is(step.1, "hub -> u[0].ping()")).is_some_and(|step| level(step.0) == "0")
            }),
            (FilterKind::NotChosen, "a", &|run| {
                run.steps
                    .iter()
                    .any(|&(state, taken)| !is(taken, "a") && situations[state].enabled.iter().any(|&it| is(it, "a")))
            }),
            (FilterKind::NeverGranted, "b", &|run| !named(run).contains(&"b".into()) && run.states().any(requests_b)),
        ];
        for (kind, text, expected) in filters {
            case.assert_is(
                &case.set.apply(&kind.with(text)).unwrap(),
                case.failing.iter().filter(|run| expected(run)),
                text,
            );
        }
    });
}

#[test]
fn transforms_intersections_and_histograms() {
    for_each_case(|case| {
        let (program, situations) = (case.model.program, &case.model.situations);
        let by_first = |(state, event): (usize, EventId)| {
            situations[state]
                .offers_of(event)
                .any(|(instance, it)| it.sync_kind.requests() && program.instances[instance].scenario == 0)
        };
        type Shows<'a> = &'a dyn Fn((usize, EventId)) -> bool;
        let transforms: [(FilterKind, &str, Shows<'_>); 3] = [
            (FilterKind::Hide, "e", &|step| case.name(step.1) != "e"),
            (FilterKind::HideObject, "u[0]", &|step| !case.name(step.1).contains("u[0]")),
            (FilterKind::OnlyRequested, "S0", &by_first),
        ];
        for (kind, text, shows) in transforms {
            let shown =
                |run: &Listed| run.steps.iter().filter(|&&step| shows(step)).map(|step| step.1).collect::<Vec<_>>();
            check_summaries(
                &case.set.apply(&kind.with(text)).unwrap(),
                &case.failing.iter().map(shown).collect::<Vec<_>>(),
                case.text,
            );
        }
        let bars = |measure| {
            case.set
                .histogram(measure)
                .unwrap()
                .into_iter()
                .map(|bar| ((bar.subject, bar.events), bar.occurrences))
                .collect::<BTreeMap<_, _>>()
        };
        assert_eq!(bars(Measure::Lengths), counts(case.failing.iter().map(|run| (Some(run.steps.len()), vec![]))));
        let name_of = |event| language::written_name(&program.signature(event).name).into_owned();
        let by_name = case.set.histogram(Measure::Names).unwrap();
        let named = by_name.iter().map(|bar| (case.set.bar_label(Measure::Names, bar), bar.occurrences.clone()));
        assert_eq!(BTreeMap::from_iter(named), counts(case.failing.iter().flat_map(Listed::events).map(name_of)));
        for (bar, traces) in by_name.iter().zip(case.set.traces_with_each(Measure::Names, &by_name).unwrap()) {
            let has_it = |run: &&Listed| run.steps.iter().any(|step| name_of(step.1) == name_of(bar.events[0]));
            assert_eq!(traces, case.failing.iter().filter(has_it).count().into());
        }
        let active = case
            .failing
            .iter()
            .flat_map(Listed::states)
            .flat_map(|state| program.active_instances(&situations[state].state));
        assert_eq!(bars(Measure::Active), counts(active.map(|instance| (Some(instance), vec![]))));
        let steps = case.failing.iter().flat_map(|run| &run.steps);
        let others =
            steps.flat_map(|&(state, taken)| situations[state].enabled.iter().filter(move |&&other| other != taken));
        assert_eq!(bars(Measure::NotChosen), counts(others.map(|&event| (None, vec![event]))));
        let ungranted = case.failing.iter().flat_map(|run| {
            let offers = run.states().flat_map(|state| situations[state].offers.iter().flatten());
            offers
                .filter(|it| it.sync_kind.requests() && !run.events().contains(&it.event))
                .map(|it| it.event)
                .collect::<BTreeSet<_>>()
        });
        assert_eq!(bars(Measure::NeverGranted), counts(ungranted.map(|event| (None, vec![event]))));
    });
}

fn counts<K: Ord>(keys: impl IntoIterator<Item = K>) -> BTreeMap<K, BigUint> {
    let mut counts: BTreeMap<K, BigUint> = BTreeMap::new();
    keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1_u8);
    counts
}

fn check_summaries(set: &TraceSet, shown: &[Vec<EventId>], text: &str) {
    assert_eq!(
        traces(set).iter().map(|trace| trace.shown_events().collect()).collect::<Vec<Vec<_>>>(),
        shown,
        "{text}"
    );
    for length in 1..=3 {
        let bars = set.histogram(Measure::Events(length)).unwrap();
        let found: BTreeMap<_, _> = bars.iter().map(|bar| (&bar.events[..], bar.occurrences.clone())).collect();
        assert_eq!(found, counts(shown.iter().flat_map(|trace| trace.windows(length))), "{text}");
        for (bar, traces) in bars.iter().zip(set.traces_with_each(Measure::Events(length), &bars).unwrap()) {
            let containing = shown.iter().filter(|trace| trace.windows(length).any(|gram| gram == bar.events)).count();
            assert_eq!(traces, containing.into(), "{text}");
        }
    }
    let in_all: BTreeSet<EventId> =
        shown.iter().flatten().copied().filter(|event| shown.iter().all(|it| it.contains(event))).collect();
    let precedes =
        |a: &EventId, b: EventId| shown.iter().all(|trace| trace.iter().take_while(|&&it| it != b).any(|it| it == a));
    let expected: BTreeMap<_, BTreeSet<_>> =
        in_all.iter().map(|&b| (b, in_all.iter().copied().filter(|a| precedes(a, b)).collect())).collect();
    assert_eq!(
        set.common()
            .unwrap()
            .into_iter()
            .map(|it| (it.event, it.after.into_iter().collect()))
            .collect::<BTreeMap<_, _>>(),
        expected,
        "{text}"
    );

    let rest = |trace: &[EventId]| {
        trace.iter().copied().filter(|it| !in_all.contains(it)).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>()
    };
    let (classes, _) = set.complements(usize::MAX).unwrap();
    assert!(
        classes
            .iter()
            .all(|class| rest(&class.example.as_ref().unwrap().shown_events().collect::<Vec<_>>()) == class.events)
    );
    assert_eq!(
        classes.into_iter().map(|it| (it.events, it.count)).collect::<BTreeMap<_, _>>(),
        counts(shown.iter().map(|it| rest(it))),
        "{text}"
    );
    let normal = |trace: &[EventId]| {
        let (bag, ordered): (Vec<EventId>, Vec<EventId>) =
            trace.iter().partition(|&&event| set.alphabet.program().unwrap().signature(event).name == "put");
        (ordered, counts(bag))
    };
    let (classes, _) = set.order_classes("put", usize::MAX).unwrap();
    assert_eq!(
        classes.into_iter().map(|it| (normal(&it.events), it.count)).collect::<BTreeMap<_, _>>(),
        counts(shown.iter().map(|it| normal(it)))
    );
}

#[test]
fn each_row_of_a_regrouping_counts_what_its_selector_collects() {
    let mut rows = 0;
    for (text, exploration) in small_explorations(400, 80) {
        for by in [
            GroupBy::ScenarioAndEvent,
            GroupBy::Kind,
            GroupBy::Scenario,
            GroupBy::Instance,
            GroupBy::Event,
            GroupBy::EventName,
        ] {
            for row in regroup(&exploration, by) {
                let set = TraceSet::collect(&exploration, &Collection::Violating(vec![row.selector.clone()])).unwrap();
                if row.traces == Count::Endless {
                    assert_ne!(set.exactness(), "exact", "{text}");
                } else {
                    assert_eq!((set.count(), set.violations()), (row.traces, row.violations), "{by:?} {text}");
                }
                rows += 1;
            }
        }
    }
    assert!(rows > 1000);
}

#[test]
fn projections_frequencies_and_bars_ranked_by_traces() {
    for_each_case(|case| {
        let (program, situations) = (case.model.program, &case.model.situations);
        let by_first = |(state, event): (usize, EventId)| {
            situations[state]
                .offers_of(event)
                .any(|(instance, it)| it.sync_kind.requests() && program.instances[instance].scenario == 0)
        };
        let mut ranked: Vec<_> = counts(case.failing.iter().flat_map(Listed::events)).into_iter().collect();
        ranked.sort_by(|a, b| b.1.cmp(&a.1));
        type Shows<'a> = &'a dyn Fn((usize, EventId)) -> bool;
        let shown = |shows: Shows<'_>| -> Vec<Vec<EventId>> {
            case.failing
                .iter()
                .map(|run| run.steps.iter().filter(|&&step| shows(step)).map(|step| step.1).collect())
                .collect()
        };
        let transforms: [(FilterKind, &str, Shows<'_>); 5] = [
            (FilterKind::Only, "put; e", &|step| case.name(step.1) == "e" || case.name(step.1).starts_with("put")),
            (FilterKind::OnlyObject, "u[1]", &|step| case.name(step.1).contains("u[1]")),
            (FilterKind::HideRequested, "S0", &|step| !by_first(step)),
            (FilterKind::HideFrequent, "1", &|step| step.1 != ranked[0].0),
            (FilterKind::HideRare, "1", &|step| step.1 != ranked[ranked.len() - 1].0),
        ];
        for (kind, text, shows) in transforms {
            let found: Vec<Vec<EventId>> = traces(&case.set.apply(&kind.with(text)).unwrap())
                .iter()
                .map(|it| it.shown_events().collect())
                .collect();
            assert_eq!(found, shown(shows), "{kind:?} in {}", case.text);
        }

        let mut pairs = Vec::new();
        for (id, object) in program.objects.iter().enumerate() {
            let projected = shown(&|step| case.name(step.1).contains(&object.name));
            pairs.extend(projected.iter().flat_map(|trace| trace.windows(2)).map(|pair| (Some(id), pair.to_vec())));
        }
        let bars = case.set.histogram(Measure::ObjectEvents(2)).unwrap().into_iter();
        assert_eq!(
            bars.map(|bar| ((bar.subject, bar.events), bar.occurrences)).collect::<BTreeMap<_, _>>(),
            counts(pairs),
            "{}",
            case.text
        );

        let containing = counts(case.failing.iter().flat_map(|run| run.events().into_iter().collect::<BTreeSet<_>>()));
        let mut expected: Vec<BigUint> = containing.into_values().collect();
        expected.sort_by(|a, b| b.cmp(a));
        expected.truncate(2);
        let top = case
            .set
            .top_bars(Measure::Events(1), case.set.histogram(Measure::Events(1)).unwrap(), Weight::Traces, 2)
            .unwrap();
        assert_eq!(top.into_iter().map(|(_, traces)| traces).collect::<Vec<_>>(), expected, "{}", case.text);
    });
}

#[test]
fn runs_from_a_set_of_states() {
    let compared = std::cell::Cell::new(0);
    for_each_case(|case| {
        let [starts, goals] =
            ["u[0].on", "not u[0].on"].map(|condition| states_where(case.exploration, condition).unwrap());
        let mut runs = Vec::new();
        starts.iter().for_each(|&start| list(case.model, Vec::new(), Ok(start as usize), &mut runs));
        let is_goal = |state: usize| goals.contains(&(state as u32));
        let arrives = |run: &&Listed| run.last.is_some_and(is_goal) && !run.steps.iter().any(|step| is_goal(step.0));
        let between = case.collect(Collection::Between { from: "u[0].on".into(), to: "not u[0].on".into() });
        case.assert_is(&between, runs.iter().filter(arrives), "from a condition");
        compared.set(compared.get() + runs.iter().filter(arrives).count());
    });
    assert!(compared.get() > 20, "only {} runs were compared", compared.get());
}
