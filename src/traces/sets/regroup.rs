//! Picks violations by kind, scenario, instance or event, and counts them by any of those.

use std::collections::BTreeMap;

use checker::engine::{Culprit, Ending, EventId, EventTest, GroupName, Kind, Place, Program};
use checker::explore::{Count, Exploration, Group, GroupKey, path_counts};
use num_bigint::BigUint;

use super::{Answer, Trace};

/// Names some violations in a way that outlives a change of configuration. What is left out can be anything, except
/// that no kind means any defect.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Selector {
    pub kind: Option<Kind>,
    /// A scenario or an instance. The inner `None` asks for violations that have no scenario.
    pub culprit: Option<Option<String>>,
    /// A pattern for the last event. The inner `None` asks for violations that have no event.
    pub event: Option<Option<String>>,
}

impl From<GroupName> for Selector {
    fn from(name: GroupName) -> Self {
        Self { kind: Some(name.kind), culprit: Some(name.scenario), event: Some(name.event) }
    }
}

impl Selector {
    pub fn of_group(key: GroupKey, program: &Program) -> Self {
        key.name(program).into()
    }

    /// The same, for all the events of the name that its own has.
    pub fn with_like_events(&self) -> Self {
        let bare = |event: &String| language::written_name(crate::logs::Label::parse(event).name).into_owned();
        Self { event: self.event.as_ref().map(|it| it.as_ref().map(bare)), ..self.clone() }
    }

    /// Reports the names and patterns that the program lacks.
    pub fn check(selectors: &[Self], program: &Program) -> Answer<()> {
        Self::compile(selectors, program).map(drop)
    }

    pub(super) fn compile<'a>(selectors: &[Self], program: &'a Program) -> Answer<Matcher<'a>> {
        let compile = |selector: &Self| {
            let instances = selector
                .culprit
                .as_ref()
                .map(|name| name.as_ref().map(|name| program.instances_named(name)).transpose());
            let event = selector
                .event
                .as_ref()
                .map(|pattern| pattern.as_ref().map(|pattern| program.event_test(pattern)).transpose());
            Ok(Compiled { kind: selector.kind, instances: instances.transpose()?, event: event.transpose()? })
        };
        Ok(Matcher { program, selectors: selectors.iter().map(compile).collect::<Answer<_>>()? })
    }

    /// A shortest run into what it picks.
    pub fn example(&self, exploration: &Exploration) -> Option<Trace> {
        let graph = &exploration.graph;
        let matcher = Self::compile(std::slice::from_ref(self), &graph.program).ok()?;
        let is_picked = |group: &&Group| match (&group.ending, group.starved) {
            (Some(ending), _) => matcher.violations(ending, group.key.event.map(|event| (graph.state(0), event))) > 0,
            (None, starved) => matcher.selectors[0].takes(
                group.key.kind,
                starved.map(|it| it.instance),
                None::<fn(&EventTest) -> bool>,
            ),
        };
        let mut groups = Self::groups(std::slice::from_ref(self), exploration);
        groups.sort_by_key(|group| group.example.len());
        // A group's own example may be about another of its instances.
        let nearest = groups.first().copied();
        nearest.filter(is_picked).map(Trace::example_of).or_else(|| {
            let mut exits = graph.exits();
            let exit = exits.find(|&(state, event, ending)| {
                matcher.violations(ending, event.map(|event| (graph.state(state), event))) > 0
            });
            exit.map(|(state, event, _)| Trace::of(graph.path_to(state).into_iter().chain(event).collect(), 0))
                .or(nearest.map(Trace::example_of))
        })
    }

    /// Those of the groups that it picks something from.
    pub fn groups<'a>(selectors: &[Self], exploration: &'a Exploration) -> Vec<&'a Group> {
        let Ok(matcher) = Self::compile(selectors, exploration.program()) else { return Vec::new() };
        exploration.groups.iter().filter(|group| matcher.touches(group.key)).collect()
    }
}

struct Compiled {
    kind: Option<Kind>,
    instances: Option<Option<Vec<usize>>>,
    event: Option<Option<EventTest>>,
}

impl Compiled {
    fn takes(&self, kind: Kind, instance: Option<usize>, event: Option<impl Fn(&EventTest) -> bool>) -> bool {
        let by_instance = match (&self.instances, instance) {
            (None, _) | (Some(None), None) => true,
            (Some(Some(wanted)), Some(instance)) => wanted.binary_search(&instance).is_ok(),
            _ => false,
        };
        let by_event = match (&self.event, event) {
            (None, _) | (Some(None), None) => true,
            (Some(Some(test)), Some(passes)) => passes(test),
            _ => false,
        };
        self.kind.map_or(kind.is_defect(), |wanted| wanted == kind) && by_instance && by_event
    }
}

pub(super) struct Matcher<'a> {
    program: &'a Program,
    selectors: Vec<Compiled>,
}

impl Matcher<'_> {
    /// How many of an ending's culprits are selected. `last` is the event that ended the run, and the state before it.
    pub fn violations(&self, ending: &Ending, last: Option<(&[u64], EventId)>) -> u32 {
        let passes = last
            .map(|(state, event)| move |test: &EventTest| test.matches(self.program, state, event).unwrap_or(false));
        let is_selected =
            |culprit: &&Culprit| self.selectors.iter().any(|it| it.takes(ending.kind, culprit.instance, passes));
        ending.culprits.iter().filter(is_selected).count() as u32
    }

    pub fn matches_cycle(&self, kind: Kind, must: Option<Place>) -> bool {
        self.selectors.iter().any(|it| it.takes(kind, must.map(|must| must.instance), None::<fn(&EventTest) -> bool>))
    }

    pub fn takes_endless(&self, group: &Group) -> bool {
        group.traces == Count::Endless && self.touches(group.key)
    }

    fn touches(&self, key: GroupKey) -> bool {
        let passes = key.event.map(|event| move |test: &EventTest| test.could_match(event));
        // Instances are in the order of their scenarios.
        let [first, end] = [0, 1].map(|after| {
            self.program.instances.partition_point(|it| key.scenario.is_some_and(|wanted| it.scenario < wanted + after))
        });
        let mut instances = (first..end).map(Some).chain(key.scenario.is_none().then_some(None));
        instances.any(|instance| self.selectors.iter().any(|selector| selector.takes(key.kind, instance, passes)))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GroupBy {
    #[default]
    ScenarioAndEvent,
    Kind,
    Scenario,
    Instance,
    Event,
    EventName,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub selector: Selector,
    pub traces: Count,
    pub violations: Count,
}

/// A run is counted once in each row that it belongs to. Rows are always apart by kind.
pub fn regroup(exploration: &Exploration, by: GroupBy) -> Vec<Row> {
    let (graph, program) = (&exploration.graph, exploration.program());
    if by == GroupBy::ScenarioAndEvent {
        let row = |it: &Group| Row {
            selector: Selector::of_group(it.key, program),
            traces: it.traces.clone(),
            violations: it.violations.clone(),
        };
        return exploration.groups.iter().map(row).collect();
    }
    let key_of = |kind: Kind, instance: Option<usize>, event: Option<EventId>| {
        let detail = match by {
            GroupBy::Kind | GroupBy::ScenarioAndEvent => None,
            GroupBy::Scenario => instance.map(|instance| program.instances[instance].scenario),
            GroupBy::Instance => instance,
            GroupBy::Event => event.map(EventId::index),
            GroupBy::EventName => event.and_then(|event| {
                program.spec.signatures.iter().position(|it| it.name == program.signature(event).name)
            }),
        };
        (kind, detail)
    };
    let keys_of = |ending: &Ending, event| {
        let mut keys: BTreeMap<_, usize> = BTreeMap::new();
        ending
            .culprits
            .iter()
            .for_each(|culprit| *keys.entry(key_of(ending.kind, culprit.instance, event)).or_default() += 1);
        keys
    };
    // For each row: its exits whose runs are not counted yet, its traces and its violations.
    let mut tallies: BTreeMap<_, (usize, BigUint, BigUint)> = BTreeMap::new();
    for (key, violated) in graph.failed_start.iter().flat_map(|ending| keys_of(ending, None)) {
        tallies.insert(key, (0, 1_u8.into(), violated.into()));
    }
    for key in graph.exits().flat_map(|(_, event, ending)| keys_of(ending, event).into_keys()) {
        tallies.entry(key).or_default().0 += 1;
    }
    path_counts(graph, |state, runs| {
        for (key, violated) in graph.exits_of(state).flat_map(|(event, ending)| keys_of(ending, event)) {
            let (uncounted, traces, violations) = tallies.entry(key).or_default();
            (*uncounted, *traces, *violations) = (*uncounted - 1, &*traces + runs, &*violations + runs * violated);
        }
    });
    let finish = |(key, (uncounted, traces, violations))| {
        (key, [traces, violations].map(|count| Count::of(graph, uncounted, count)))
    };
    let mut counts: BTreeMap<_, [Count; 2]> = tallies.into_iter().map(finish).collect();
    for group in &exploration.groups {
        counts.extend(
            group.endless.iter().map(|&it| {
                (key_of(group.key.kind, it.map(|must| must.instance), None), [Count::Endless, Count::Endless])
            }),
        );
    }
    let row = |((kind, detail), [traces, violations]): ((Kind, Option<usize>), [Count; 2])| {
        let (culprit, event) = match by {
            GroupBy::Kind | GroupBy::ScenarioAndEvent => (None, None),
            GroupBy::Scenario => (Some(detail.map(|id| program.spec.scenarios[id].name.clone())), None),
            GroupBy::Instance => (Some(detail.map(|id| program.instances[id].name.clone())), None),
            GroupBy::Event => (None, Some(detail.map(|id| program.event_name(EventId(id as u32))))),
            GroupBy::EventName => (None, Some(detail.map(|id| program.spec.signatures[id].name.clone()))),
        };
        Row { selector: Selector { kind: Some(kind), culprit, event }, traces, violations }
    };
    counts.into_iter().map(row).collect()
}
