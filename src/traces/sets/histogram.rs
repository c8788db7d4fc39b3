//! How often things happen in a set.

use std::collections::BTreeMap;

use checker::budget::Checked;
use checker::engine::{EventId, EventTest, Stepper};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::automaton::Edge;
use super::filters::{Filter, FilterKind};
use super::tally::Memories;
use super::trace_counter::TraceCounter;
use super::{Answer, MOST_WORK, TraceSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Runs of this many consecutive shown events.
    Events(usize),
    /// The same, in the traces projected on each object in turn.
    ObjectEvents(usize),
    /// The events of one name together, whatever their objects and arguments. A bar has the first event of its name.
    Names,
    Lengths,
    /// The states in which an instance is active.
    Active,
    /// The steps at which an event was enabled and another was taken.
    NotChosen,
    /// The traces in which an event is requested and never occurs.
    NeverGranted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    Occurrences,
    Traces,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bar {
    pub events: Vec<EventId>,
    /// The object projected on, the instance that is active, or the length.
    pub subject: Option<usize>,
    pub occurrences: BigUint,
}

pub(super) type Gram = SmallVec<[EventId; 4]>;

impl TraceSet {
    /// Most frequent first, or for lengths shortest first.
    pub fn histogram(&self, measure: Measure) -> Answer<Vec<Bar>> {
        let bar = |events: &[EventId], subject, occurrences| Bar { events: events.to_vec(), subject, occurrences };
        let mut bars = Vec::new();
        match measure {
            Measure::Events(length) => {
                bars.extend(self.grams(length)?.into_iter().map(|(gram, count)| bar(&gram, None, count)))
            }
            Measure::ObjectEvents(length) => {
                for object in 0..self.alphabet.object_names().len() {
                    let projected = self.projected_on(object)?;
                    bars.extend(
                        projected.grams(length)?.into_iter().map(|(gram, count)| bar(&gram, Some(object), count)),
                    );
                }
            }
            Measure::Names => {
                let (mut firsts, mut totals) = (FxHashMap::default(), BTreeMap::<EventId, BigUint>::new());
                for event in self.alphabet.events().checked() {
                    firsts.entry(self.alphabet.bare_name(event)).or_insert(event);
                }
                for (gram, count) in self.grams(1)? {
                    *totals.entry(firsts[&self.alphabet.bare_name(gram[0])]).or_default() += count;
                }
                bars.extend(totals.into_iter().map(|(first, count)| bar(&[first], None, count)));
            }
            Measure::Lengths => {
                let mut lengths = match self.logged() {
                    None => self.tally(0, MOST_WORK, |length, _| length + 1)?,
                    Some(logged) => {
                        let mut counts: BTreeMap<usize, BigUint> = BTreeMap::new();
                        logged.each().for_each(|(_, events)| *counts.entry(events.len()).or_default() += 1_u8);
                        counts.into_iter().collect()
                    }
                };
                lengths.sort();
                return Ok(lengths.into_iter().map(|(length, count)| bar(&[], Some(length), count)).collect());
            }
            Measure::Active => {
                bars.extend(self.active()?.into_iter().map(|(instance, count)| bar(&[], Some(instance), count)))
            }
            Measure::NotChosen => {
                bars.extend(self.not_chosen()?.into_iter().map(|(event, count)| bar(&[event], None, count)))
            }
            Measure::NeverGranted => {
                let program = self.alphabet.program()?;
                let (mut stepper, mut requested) = (Stepper::new(program.clone()), program.no_events());
                for state in self.finite()?.node_ids().filter_map(|node| self.state(node)) {
                    requested.extend(stepper.requests(state).map(|request| request.event.index()));
                }
                for event in requested.ones() {
                    let empty = bar(&[EventId(event as u32)], None, BigUint::ZERO);
                    bars.push(Bar { occurrences: self.traces_with(measure, &empty)?, ..empty });
                }
            }
        }
        bars.retain(|bar| bar.occurrences != BigUint::ZERO);
        bars.sort_by(|a, b| {
            b.occurrences.cmp(&a.occurrences).then_with(|| (a.subject, &a.events).cmp(&(b.subject, &b.events)))
        });
        Ok(bars)
    }

    pub(super) fn projected_on(&self, object: usize) -> Answer<Self> {
        self.showing(|_, edge| Ok(self.alphabet.objects_of(edge.event).contains(&object)))
    }

    /// The first `top` bars by weight, each with its number of traces. `bars` are in the order of `histogram`.
    pub fn top_bars(
        &self,
        measure: Measure,
        bars: Vec<Bar>,
        weight: Weight,
        top: usize,
    ) -> Answer<Vec<(Bar, BigUint)>> {
        let (mut best, counter) = (Vec::<(Bar, BigUint)>::new(), TraceCounter::new(self, measure));
        let is_by_traces = weight == Weight::Traces && measure != Measure::Lengths;
        for bar in bars {
            // No bar has more traces than occurrences, so once those are too few, the rest cannot get in.
            if best.len() >= top && (!is_by_traces || best.last().is_none_or(|(_, least)| bar.occurrences <= *least)) {
                break;
            }
            let traces = counter.traces_with(&bar)?;
            best.insert(best.partition_point(|(_, other)| !is_by_traces || *other >= traces), (bar, traces));
            best.truncate(top);
        }
        Ok(best)
    }

    /// The number of traces that add to each bar.
    pub fn traces_with_each(&self, measure: Measure, bars: &[Bar]) -> Answer<Vec<BigUint>> {
        let counter = TraceCounter::new(self, measure);
        bars.iter().map(|bar| counter.traces_with(bar)).collect()
    }

    /// The number of traces that add to a bar, by filtering the set.
    pub(super) fn traces_with(&self, measure: Measure, bar: &Bar) -> Answer<BigUint> {
        let set = match measure {
            Measure::Events(_) | Measure::ObjectEvents(_) => {
                let tests: Vec<EventTest> =
                    bar.events.iter().map(|&event| EventTest::among([event.index()].into_iter().collect())).collect();
                self.in_a_row(&tests, &[bar.subject])?
            }
            _ => self.apply(&self.filter_for(measure, bar))?,
        };
        Ok(set.count().exact().cloned().unwrap_or_default())
    }

    /// The filter that keeps those traces. For a projection, it keeps those that have the events in any object's.
    pub fn filter_for(&self, measure: Measure, bar: &Bar) -> Filter {
        let events = self.alphabet.patterns_for(&bar.events);
        let subject = bar.subject.unwrap_or(0);
        match measure {
            Measure::Events(1) | Measure::ObjectEvents(1) => FilterKind::With.with(events),
            Measure::Names => FilterKind::With.with(self.bar_label(measure, bar)),
            Measure::Events(_) => FilterKind::Sequence.with(events),
            Measure::ObjectEvents(_) => FilterKind::ObjectSequence.with(events),
            Measure::Lengths => FilterKind::Length.with(subject.to_string()),
            Measure::Active => FilterKind::Active.with(self.bar_subject(measure, bar).unwrap_or_default()),
            Measure::NotChosen => FilterKind::NotChosen.with(events),
            Measure::NeverGranted => FilterKind::NeverGranted.with(events),
        }
    }

    pub fn bar_subject(&self, measure: Measure, bar: &Bar) -> Option<String> {
        bar.subject.map(|subject| match measure {
            Measure::Active => self.alphabet.program().map(|it| it.instances[subject].name.clone()).unwrap_or_default(),
            Measure::Lengths => language::text::counted(subject, "event"),
            _ => self.alphabet.object_names()[subject].to_owned(),
        })
    }

    pub fn bar_label(&self, measure: Measure, bar: &Bar) -> String {
        if let (Measure::Names, &[first]) = (measure, &bar.events[..]) {
            return self.alphabet.bare_name(first);
        }
        let events = (!bar.events.is_empty()).then(|| self.alphabet.event_names(&bar.events).join("; "));
        self.bar_subject(measure, bar).into_iter().chain(events).collect::<Vec<_>>().join(": ")
    }

    /// An occurrence is a way to arrive with the gram's beginning, times a way to finish after its last event.
    fn grams(&self, length: usize) -> Answer<Vec<(Gram, BigUint)>> {
        if let Some(logged) = self.logged() {
            return logged.grams(length);
        }
        let automaton = self.finite()?;
        let departures = automaton.departures();
        let mut totals: FxHashMap<(u32, EventId), BigUint> = FxHashMap::default();
        let mut add = |node, context, paths: &BigUint| {
            for edge in automaton.edges_of(node).iter().filter(|edge| edge.is_shown) {
                *totals.entry((context, edge.event)).or_default() += paths * &departures[edge.target as usize];
            }
        };
        let last_events = |context: &Gram, edge: &Edge| {
            let events: Gram = context.iter().copied().chain(edge.is_shown.then_some(edge.event)).collect();
            Gram::from_slice(&events[events.len().saturating_sub(length - 1)..])
        };
        let mut contexts = Memories::new(Gram::new(), last_events);
        if length == 1 {
            automaton.node_ids().zip(automaton.arrivals()).for_each(|(node, paths)| add(node, 0, paths));
        } else {
            self.sweep(&mut contexts, 4 * MOST_WORK, add)?;
        }
        let gram = |((context, event), count): ((u32, EventId), BigUint)| {
            (contexts.known[context as usize].iter().copied().chain([event]).collect::<Gram>(), count)
        };
        Ok(totals.into_iter().checked().map(gram).filter(|(gram, _)| gram.len() == length).collect())
    }

    fn active(&self) -> Answer<BTreeMap<usize, BigUint>> {
        let (automaton, program) = (self.finite()?, self.alphabet.program()?);
        let mut totals: BTreeMap<usize, BigUint> = BTreeMap::new();
        for (node, state) in automaton.node_ids().filter_map(|node| Some((node as usize, self.state(node)?))) {
            let through = &automaton.arrivals()[node] * &automaton.departures()[node];
            program.active_instances(state).for_each(|instance| *totals.entry(instance).or_default() += &through);
        }
        Ok(totals)
    }

    fn not_chosen(&self) -> Answer<BTreeMap<EventId, BigUint>> {
        let (automaton, mut stepper) = (self.finite()?, Stepper::new(self.alphabet.program()?.clone()));
        let mut totals: BTreeMap<EventId, BigUint> = BTreeMap::new();
        for (node, state) in automaton.node_ids().filter_map(|node| Some((node, self.state(node)?))) {
            let enabled = &stepper.look(state).events;
            for edge in automaton.edges_of(node) {
                let through = &automaton.arrivals()[node as usize] * &automaton.departures()[edge.target as usize];
                enabled
                    .iter()
                    .filter(|&&other| other != edge.event)
                    .for_each(|&other| *totals.entry(other).or_default() += &through);
            }
        }
        Ok(totals)
    }
}
