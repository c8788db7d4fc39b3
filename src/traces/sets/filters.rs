//! Filters and transforms. Each works on what those before it left, and a filter sees only the events still shown.

use std::fmt;
use std::hash::Hash;

use checker::Error;
use checker::engine::{EventId, EventTest, Status, Stepper};
use language::Type;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::automaton::{Edge, NodeId};
use super::histogram::Measure;
use super::tally::Memories;
use super::{Alphabet, Answer, TraceSet};
use crate::logs::Query;

const LONGEST_SEQUENCE: usize = 63;

/// It is kept as text, so that it outlives a change to the spec. Several parts are separated by `;`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    pub kind: FilterKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilterKind {
    With,
    Without,
    Involving,
    NotInvolving,
    InOrder,
    Sequence,
    ObjectSequence,
    Length,
    Visits,
    Active,
    LastReceived,
    NotChosen,
    NeverGranted,
    Matches,
    Hide,
    Only,
    HideObject,
    OnlyObject,
    HideRequested,
    OnlyRequested,
    HideFrequent,
    HideRare,
}

pub struct FilterInfo {
    pub kind: FilterKind,
    pub flag: &'static str,
    pub title: &'static str,
    pub operand: &'static str,
    pub help: &'static str,
}

impl FilterKind {
    #[rustfmt::skip]
    pub const TABLE: [FilterInfo; 22] = {
        const fn row(kind: FilterKind, flag: &'static str, title: &'static str, operand: &'static str, help: &'static str) -> FilterInfo {
            FilterInfo { kind, flag, title, operand, help }
        }
        use FilterKind::*;
        [
            row(With, "with", "Contains", "PATTERN", "Keep traces that contain a match"),
            row(Without, "without", "Lacks", "PATTERN", "Keep traces that contain no match"),
            row(Involving, "involving", "Involves", "OBJECT", "Keep traces with an event that names the object"),
            row(NotInvolving, "not-involving", "Does not involve", "OBJECT", "Keep traces with no event that names the object"),
            row(InOrder, "in-order", "In this order", "PATTERN; PATTERN", "Keep traces with these matches in order, and anything between"),
            row(Sequence, "sequence", "In a row", "PATTERN; PATTERN", "Keep traces with these matches one right after the other"),
            row(ObjectSequence, "object-sequence", "In a row for some object", "PATTERN; PATTERN", "The same, in the trace projected on each object in turn"),
            row(Length, "length", "Length", "LOW..HIGH", "Keep traces of this many events, hidden ones included; a bound may be left out"),
            row(Visits, "visits", "Visits", "CONDITION", "Keep traces that visit a state where this holds, or the state #N"),
            row(Active, "active", "Scenario active", "NAME", "Keep traces in which the scenario or instance is active at some point"),
            row(LastReceived, "last-received", "Last received", "OBJECT; PATTERN", "Keep traces in which the last message to the object matches"),
            row(NotChosen, "not-chosen", "Enabled, not chosen", "PATTERN", "Keep traces in which a match was enabled and another event taken"),
            row(NeverGranted, "never-granted", "Never granted", "PATTERN", "Keep traces in which a match is requested and none occurs"),
            row(Matches, "query", "Matches query", "QUERY", "Keep traces with a match of a regular expression, such as {a(?x)} .* {b(x)}"),
            row(Hide, "hide", "Hide", "PATTERN", "Hide matching events"),
            row(Only, "only", "Show only", "PATTERN", "Show only matching events"),
            row(HideObject, "hide-object", "Hide object", "OBJECT", "Hide the events that name the object, or any object of a class"),
            row(OnlyObject, "only-object", "Project on", "OBJECT", "Show only the events that name the object, or any object of a class"),
            row(HideRequested, "hide-requested-by", "Hide requested by", "NAME", "Hide events where the scenario or instance requested them"),
            row(OnlyRequested, "only-requested-by", "Show only requested by", "NAME", "Show events only where the scenario or instance requested them"),
            row(HideFrequent, "hide-frequent", "Hide most frequent", "N", "Hide the N most frequent events"),
            row(HideRare, "hide-rare", "Hide least frequent", "N", "Hide the N least frequent events"),
        ]
    };

    pub fn of_flag(flag: &str) -> Answer<Self> {
        let info = Self::TABLE.iter().find(|info| info.flag == flag);
        info.map(|info| info.kind).ok_or_else(|| Error::input(format!("there is no filter or transform `{flag}`")))
    }

    pub fn info(self) -> &'static FilterInfo {
        &Self::TABLE[self as usize]
    }

    /// A transform changes what is shown of the traces, and not which there are.
    pub fn is_transform(self) -> bool {
        self as usize >= Self::Hide as usize
    }

    pub fn needs_finite_set(self) -> bool {
        matches!(self, Self::HideFrequent | Self::HideRare)
    }

    pub fn with(self, text: impl Into<String>) -> Filter {
        Filter { kind: self, text: text.into() }
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.kind.info().title, self.text.trim())
    }
}

impl TraceSet {
    pub fn apply(&self, filter: &Filter) -> Answer<Self> {
        use FilterKind::*;
        let (program, text) = (self.alphabet.program(), filter.text.trim());
        let keeps = matches!(filter.kind, With | Involving | Only | OnlyObject | OnlyRequested);
        match filter.kind {
            With | Without | Involving | NotInvolving => {
                let tests = if matches!(filter.kind, With | Without) {
                    self.alphabet.tests(text)?
                } else {
                    self.object_tests(text)?
                };
                self.somewhere(
                    keeps,
                    |_| false,
                    |node, edge| Ok(edge.is_shown && self.any_matches(&tests, node, edge.event)?),
                )
            }
            Hide | Only | HideObject | OnlyObject => {
                let tests = if matches!(filter.kind, Hide | Only) {
                    self.alphabet.tests(text)?
                } else {
                    self.object_tests(text)?
                };
                self.showing(|node, edge| Ok(self.any_matches(&tests, node, edge.event)? == keeps))
            }
            InOrder => {
                let tests = self.alphabet.tests(text)?;
                let step = |&done: &usize, node, edge: &Edge| {
                    let advances =
                        edge.is_shown && self.any_matches(&tests[done..tests.len().min(done + 1)], node, edge.event)?;
                    Ok(Some(done + usize::from(advances)))
                };
                self.product(|_| 0, step, |&done| done == tests.len())
            }
            Sequence => self.in_a_row(&self.alphabet.tests(text)?, &[None]),
            ObjectSequence => self.in_a_row(
                &self.alphabet.tests(text)?,
                &(0..self.alphabet.object_names().len()).map(Some).collect::<Vec<_>>(),
            ),
            Length => self.of_length(text),
            Visits => self.visiting(text),
            Active => {
                let program = program?;
                let instances = program.instances_named(text)?;
                let is_active =
                    |state: &[u64]| instances.iter().any(|&instance| program.status(state, instance) == Status::Active);
                self.through(
                    &self.automaton.node_ids().map(|node| self.state(node).is_some_and(is_active)).collect::<Vec<_>>(),
                )
            }
            LastReceived => self.last_received(text),
            NotChosen => {
                let (tests, mut stepper) = (self.alphabet.tests(text)?, Stepper::new(program?.clone()));
                self.somewhere(
                    true,
                    |_| false,
                    |node, edge| {
                        let others = self
                            .state(node)
                            .map_or(&[][..], |state| &stepper.look(state).events)
                            .iter()
                            .filter(|&&it| it != edge.event);
                        others
                            .into_iter()
                            .try_fold(false, |found, &other| Ok(found || self.any_matches(&tests, node, other)?))
                    },
                )
            }
            NeverGranted => self.never_granted(text),
            Matches => self.matching(&Query::parse(text)?),
            HideRequested | OnlyRequested => {
                let program = program?;
                let (instances, mut stepper) = (program.instances_named(text)?, Stepper::new(program.clone()));
                self.showing(|node, edge| {
                    let mut requests = self.state(node).map(|state| stepper.requests(state)).into_iter().flatten();
                    Ok(requests.any(|request| request.event == edge.event && instances.contains(&request.instance))
                        == keeps)
                })
            }
            HideFrequent | HideRare => {
                let mut bars = self.histogram(Measure::Events(1))?;
                if filter.kind == HideRare {
                    bars.reverse();
                }
                let hidden: FxHashSet<EventId> = bars.iter().take(number(text)?).map(|bar| bar.events[0]).collect();
                self.showing(|_, edge| Ok(!hidden.contains(&edge.event)))
            }
        }
    }

    pub fn keep<M: Clone + Eq + Hash>(
        &self,
        start: M,
        step: impl Fn(&M, EventId) -> M,
        accepts: impl Fn(&M) -> bool,
    ) -> Answer<Self> {
        let step = |memory: &M, _, edge: &Edge| {
            Ok(Some(if edge.is_shown { step(memory, edge.event) } else { memory.clone() }))
        };
        self.product(|_| start.clone(), step, accepts)
    }

    fn object_tests(&self, text: &str) -> Answer<Vec<EventTest>> {
        text.split(';').map(|name| self.alphabet.involving(name)).collect()
    }

    pub(super) fn any_matches(&self, tests: &[EventTest], node: NodeId, event: EventId) -> Answer<bool> {
        let Alphabet::Spec(program) = &self.alphabet else {
            return Ok(tests.iter().any(|test| test.could_match(event)));
        };
        let Some(state) = self.state(node) else { return Ok(false) };
        let failed =
            |fault: checker::engine::Fault| Error::input(format!("the pattern cannot be evaluated: {}", fault.cause));
        tests.iter().try_fold(false, |found, test| Ok(found || test.matches(program, state, event).map_err(failed)?))
    }

    fn matching(&self, query: &Query) -> Answer<Self> {
        if let Some(logged) = self.logged() {
            return Ok(self.with_logged(logged.matching(query)?));
        }
        let names: Vec<String> = self.alphabet.events().map(|event| self.alphabet.event_name(event)).collect();
        let mut memories = Memories::new(query.start(), |before: &_, edge: &Edge| {
            if edge.is_shown { query.step(before, &names[edge.event.index()]) } else { before.clone() }
        });
        let step = |&(memory, _): &(u32, bool), _, edge: &Edge| {
            let after = memories.after(memory, edge);
            super::check_work(200 * memories.known.len(), super::MOST_WORK)?;
            Ok(Some((after, memories.known[after as usize].has_matched)))
        };
        self.product(|_| (0, false), step, |&(_, has_matched)| has_matched)
    }

    /// The traces in which something happens, or those in which it does not.
    fn somewhere(
        &self,
        wanted: bool,
        at_root: impl Fn(NodeId) -> bool,
        mut on_edge: impl FnMut(NodeId, &Edge) -> Answer<bool>,
    ) -> Answer<Self> {
        let step =
            |&seen: &bool, node, edge: &Edge| Ok(Some(seen || on_edge(node, edge)?).filter(|&seen| wanted || !seen));
        self.product(at_root, step, |&seen| seen == wanted)
    }

    fn through(&self, is_marked: &[bool]) -> Answer<Self> {
        self.somewhere(true, |root| is_marked[root as usize], |_, edge| Ok(is_marked[edge.target as usize]))
    }

    /// Matches in a row in some lane: the whole trace for `None`, or its projection on an object.
    pub(super) fn in_a_row(&self, tests: &[EventTest], lanes: &[Option<usize>]) -> Answer<Self> {
        if tests.len() > LONGEST_SEQUENCE {
            return Err(Error::input(format!("a sequence can have at most {LONGEST_SEQUENCE} patterns")));
        }
        // For each lane, a bit for each beginning of the sequence that its last events match. Nothing once it is found.
        type Memory = Option<SmallVec<[u64; 2]>>;
        let step = |memory: &Memory, node, edge: &Edge| {
            let Some(mut partial) = memory.clone().filter(|_| edge.is_shown) else { return Ok(Some(memory.clone())) };
            let mut matching = 0;
            for (at, test) in tests.iter().enumerate() {
                matching |= u64::from(self.any_matches(std::slice::from_ref(test), node, edge.event)?) << at;
            }
            let objects = if lanes == [None] { SmallVec::new() } else { self.alphabet.objects_of(edge.event) };
            for (bits, _) in
                partial.iter_mut().zip(lanes).filter(|(_, lane)| lane.is_none_or(|object| objects.contains(&object)))
            {
                *bits = (*bits << 1 | 1) & matching;
            }
            Ok(Some(partial.iter().all(|bits| bits >> (tests.len() - 1) == 0).then_some(partial)))
        };
        self.product(|_| Some(SmallVec::from_elem(0, lanes.len())), step, Option::is_none)
    }

    fn of_length(&self, text: &str) -> Answer<Self> {
        let (low, high) = text.split_once("..").unwrap_or((text, text));
        let low = if low.trim().is_empty() && !high.is_empty() { 0 } else { number(low)? };
        let set = match high.trim() {
            "" => self.clone(),
            _ if self.is_finite() => self.no_longer_than(number(high)?)?,
            _ => self.up_to(number(high)?)?,
        };
        if low == 0 {
            return Ok(set);
        }
        set.product(|_| 0, |&taken: &usize, _, _| Ok(Some(low.min(taken + 1))), |&taken| taken == low)
    }

    fn visiting(&self, condition: &str) -> Answer<Self> {
        if let super::States::Graph(exploration) = &self.states {
            let states = super::collect::states_where(exploration, condition)?;
            let is_marked = |state: Option<u32>| state.is_some_and(|state| states.binary_search(&state).is_ok());
            return self.through(&self.automaton.nodes.iter().map(|node| is_marked(node.state)).collect::<Vec<_>>());
        }
        let program = self.alphabet.program()?;
        let expr = program.expression(condition, Some(Type::Bool))?;
        let holds =
            |node| self.state(node).map_or(Ok(0), |state| program.evaluate(&expr, state)).map(|value| value != 0);
        let is_marked: Result<Vec<bool>, _> = self.automaton.node_ids().map(holds).collect();
        self.through(
            &is_marked.map_err(|fault| Error::input(format!("`{condition}` cannot be evaluated: {}", fault.cause)))?,
        )
    }

    fn last_received(&self, text: &str) -> Answer<Self> {
        let (name, patterns) =
            text.split_once(';').ok_or_else(|| Error::input("write an object and a pattern, with `;` between"))?;
        let (objects, tests) = (self.alphabet.objects_named(name)?, self.alphabet.tests(patterns)?);
        // For each of the objects, whether its last message matched.
        let step = |memory: &Vec<bool>, node, edge: &Edge| {
            let mut memory = memory.clone();
            let receiver = self.alphabet.receiver(edge.event).filter(|_| edge.is_shown);
            if let Some(at) = objects.iter().position(|&object| Some(object) == receiver) {
                memory[at] = self.any_matches(&tests, node, edge.event)?;
            }
            Ok(Some(memory))
        };
        self.product(|_| vec![false; objects.len()], step, |memory| memory.contains(&true))
    }

    fn never_granted(&self, text: &str) -> Answer<Self> {
        let (tests, mut stepper) = (self.alphabet.tests(text)?, Stepper::new(self.alphabet.program()?.clone()));
        let set = self.somewhere(false, |_| false, |node, edge| self.any_matches(&tests, node, edge.event))?;
        let is_requested = |node| {
            let mut requests = set.state(node).map(|state| stepper.requests(state)).into_iter().flatten();
            requests.try_fold(false, |found, request| Ok(found || set.any_matches(&tests, node, request.event)?))
        };
        set.through(&set.automaton.node_ids().map(is_requested).collect::<Answer<Vec<_>>>()?)
    }
}

fn number(text: &str) -> Answer<usize> {
    text.trim().parse().map_err(|_| Error::input(format!("expected a whole number, found `{}`", text.trim())))
}

impl TraceSet {
    /// Whether this automaton accepts some trace. It sees hidden events too, and gives a trace up by giving nothing.
    pub fn has_accepted<M: Clone + Eq + std::hash::Hash>(
        &self,
        start: M,
        step: impl Fn(&M, EventId) -> Option<M>,
        accepts: impl Fn(&M) -> bool,
    ) -> Answer<bool> {
        let accepted = self.product(|_| start.clone(), |memory, _, edge| Ok(step(memory, edge.event)), accepts)?;
        Ok(!accepted.automaton.roots.is_empty())
    }

    pub fn check_finite(&self) -> Answer<()> {
        if self.logged().is_some() { Ok(()) } else { self.finite().map(drop) }
    }
}
