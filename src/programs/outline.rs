//! A spec with the shape of a program, as far as that is known: its events, its threads and the keys of its store.
//!
//! A name of threads is a scenario, and each `bp.sync` that they rest at is a statement. A thread's one variable holds
//! the number of its state. What it offers there, and where it goes, is for the host to say.

use std::collections::{BTreeMap, BTreeSet};

use language::{
    Case, Class, Constant, Declared, Diagnostic, Domain, Enum, Expr, ExprKind, Global, ObjectDeclaration, Pattern,
    Position, Scenario, ScenarioKind, Side, Signature, Span, Spec, Statement, StatementKind, Sync, Term, Type, Value,
    Within,
};
use rustc_hash::FxHashMap;

use crate::options::Options;
use crate::protocol::{EventText, SiteId};
use crate::scouting::FEW_STATES;
use crate::threads::{MOST_STATES, Set};
use crate::words::{Event, Name, Stored};
use crate::world::Tables;

/// Each thread is asked about each event, in each of its states.
pub(crate) const MOST_EVENTS: usize = 4_096;
/// With more, a pattern stands for all the events of their names.
const MOST_LISTED: usize = 16;
const ARRIVALS: &str = "external events";

/// How the numbers of a spec stand for those of the tables.
#[derive(Default)]
pub(crate) struct Outline {
    /// In the spec's order.
    pub events: Vec<Event>,
    /// For each name, the sites of its statements from 1 on. Scenarios have the numbers of names.
    pub sites: Vec<Vec<SiteId>>,
    pub slots: Vec<usize>,
    pub columns: Vec<Column>,
    /// The scenario that requests the external events. Its variable holds the number of the queue.
    pub arrivals: Option<usize>,
}

/// The values of one key of the store, as those of an attribute.
#[derive(Default)]
pub(crate) struct Column {
    pub codes: FxHashMap<Stored, Value>,
    pub values: FxHashMap<Value, Stored>,
}

struct Builder<'a> {
    tables: &'a Tables,
    spec: Spec,
    outline: Outline,
    /// Each event's signature, and the position of its data among the values there.
    places: FxHashMap<Event, (usize, Option<Value>)>,
}

pub(crate) fn outline(
    blank: &Spec,
    tables: &Tables,
    options: &Options,
    constants: &BTreeMap<String, Value>,
) -> (Spec, Outline) {
    let mut builder =
        Builder { tables, spec: blank.clone(), outline: Outline::default(), places: FxHashMap::default() };
    for (name, &value) in constants {
        builder.spec.globals.insert(name.clone(), Global::Constant(builder.spec.constants.len()));
        builder.spec.constants.push(Constant { name: name.clone(), value, span: Span::default() });
    }
    builder.add_events(options);
    builder.add_store();
    (0..tables.threads.words.names.len()).for_each(|name| builder.add_threads(name));
    builder.add_arrivals(options);
    let threads = &tables.threads;
    let message = "as in BPjs, this `const` keeps its first value in each round of the loop; write `let`";
    builder.spec.warnings.extend(threads.stale.iter().map(|&site| Diagnostic::at(threads.site(site), message)));
    builder.spec.syncs = Some(threads.setup.code.sites.iter().filter(|it| it.is_sync).map(|it| it.span).collect());
    (builder.spec, builder.outline)
}

impl Builder<'_> {
    fn add_events(&mut self, options: &Options) {
        let Tables { threads, queues, .. } = self.tables;
        let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let (words, namesakes) = (&threads.words, threads.words.namesakes());
        for (event, (EventText(name, shown, _, in_java), span)) in words.events.values().enumerate().take(MOST_EVENTS) {
            let data = if namesakes[event] == event { shown } else { in_java };
            by_name.entry((name, data.is_some())).or_default().push((data.as_deref(), event, *span));
            // One for each place is enough.
            if namesakes[event] != event && self.spec.warnings.iter().all(|it| it.span != Some(*span)) {
                self.spec.warnings.push(Diagnostic::at(*span, words.contrast(event, namesakes[event])));
            }
        }
        let is_own = |event| {
            threads.locals.iter().any(|it| it.requests.contains(event)) || queues.iter().any(|it| it.contains(event))
        };
        let foreign = Vec::from_iter(options.external.iter().filter(|it| !is_own(it)));
        for ((name, has_data), mut events) in by_name {
            // Shorter first, so that 2 comes before 10.
            events.sort_by_key(|(data, ..)| (data.map(str::len), *data));
            let (id, (_, first, span)) = (self.spec.signatures.len(), events[0]);
            for (at, (_, event, _)) in (0..).zip(&events) {
                self.places.insert(*event, (id, has_data.then_some(at)));
                self.outline.events.push(*event);
            }
            let data = has_data.then(|| self.new_enum(name, events.iter().filter_map(|it| it.0)));
            let parameters = Vec::from_iter(data.map(|domain| Declared { name: "data".to_owned(), domain, span }));
            let side = if foreign.contains(&&first) { Side::Environment } else { Side::System };
            let (name, effect) = (name.clone(), Vec::new());
            self.spec.signatures_by_name.entry(name.clone()).or_default().push(id);
            self.spec.signatures.push(Signature {
                name,
                route: None,
                parameters,
                side,
                spontaneous: false,
                effect,
                name_span: span,
                span,
            });
        }
    }

    fn new_enum<'v>(&mut self, name: &str, values: impl Iterator<Item = &'v str>) -> Domain {
        self.spec.enums.push(Enum { name: name.to_owned(), values: values.map(str::to_owned).collect() });
        Domain::Enum(self.spec.enums.len() - 1)
    }

    /// A key that always holds a whole number, or always a truth, can be used as one in conditions.
    fn add_store(&mut self) {
        let (words, span, mut attributes) = (&self.tables.threads.words, Span::default(), Vec::new());
        for (name, stored) in words.keys.iter().zip(&self.tables.values) {
            let shown = || stored.iter().map(|&it| words.shown(it));
            let numbers: Option<Vec<Value>> =
                shown().map(|it| it.parse().ok().filter(|it: &Value| it.abs() < 1 << 31)).collect();
            let truths: Option<Vec<Value>> = shown().map(|it| it.parse::<bool>().ok().map(Value::from)).collect();
            let (domain, codes) = match (numbers, truths) {
                (Some(all), _) => {
                    (range(all.iter().copied().min().unwrap_or(0), all.iter().copied().max().unwrap_or(0)), all)
                }
                (_, Some(all)) => (Domain::Bool, all),
                _ => (self.new_enum(name, shown()), (0..stored.len() as Value).collect()),
            };
            let pairs = || stored.iter().copied().zip(codes.iter().copied());
            self.outline
                .columns
                .push(Column { codes: pairs().collect(), values: pairs().map(|(a, b)| (b, a)).collect() });
            attributes.push(Declared { name: name.clone(), domain, span });
        }
        if !attributes.is_empty() {
            self.spec.classes.push(Class { name: "Store".to_owned(), attributes });
            self.spec.objects.push(ObjectDeclaration {
                is_open: false,
                name: "store".to_owned(),
                class: 0,
                count: None,
                init: Vec::new(),
                span,
            });
            self.spec.globals.insert("store".to_owned(), Global::Object(0));
        }
    }

    fn add_threads(&mut self, name: Name) {
        let threads = &self.tables.threads;
        let Some((title, &span)) = threads.words.names.get_index(name) else { return };
        let (mut used, mut hot) = (BTreeMap::<SiteId, [BTreeSet<Event>; 4]>::new(), BTreeSet::new());
        for &id in threads.states[name].values() {
            let (local, sets) = (&threads.locals[id], [Set::WaitFor, Set::Block, Set::Interrupt]);
            let [requests, others @ ..] = used.entry(local.site).or_default();
            requests.extend(&local.requests);
            // Predicates have much to say, and the first few states give enough of an idea.
            for (events, set) in others.iter_mut().zip(sets).filter(|_| local.number <= FEW_STATES) {
                events.extend(threads.known_members(id, set));
            }
            hot.extend(local.is_hot.then_some(local.site));
        }
        let sync = |(&site, events): (&SiteId, &[BTreeSet<Event>; 4])| {
            let site = &threads.setup.code.sites[site];
            let [request, wait_for, block, interrupt] =
                std::array::from_fn(|at| self.patterns(&events[at], site.parts[at].unwrap_or(site.span)));
            (offering(request, [wait_for, interrupt].concat(), block), site.span)
        };
        let syncs = Vec::from_iter(used.iter().map(sync));
        let must = hot.first().map(|&only| if hot.len() == 1 { threads.site(only) } else { span });
        let (count, states) = (self.tables.slots.get(name).copied().unwrap_or(0).max(1), threads.states[name].len());
        let mut scenario =
            scenario(title, span, syncs, must, if states > FEW_STATES { MOST_STATES } else { 2 * states + 1 });
        scenario.roles.extend((count > 1).then(|| Declared {
            name: "copy".to_owned(),
            domain: range(1, count as Value),
            span,
        }));
        self.spec.scenarios.push(scenario);
        self.outline.sites.push(used.into_keys().collect());
        self.outline.slots.push(count);
    }

    fn add_arrivals(&mut self, options: &Options) {
        let events = BTreeSet::from_iter(self.tables.queues.iter().flatten().chain(&options.external).copied());
        let Some(&first) = events.first() else { return };
        let span = self.tables.threads.words.events[first].1;
        let syncs = vec![(offering(self.patterns(&events, span), Vec::new(), Vec::new()), span)];
        self.outline.arrivals = Some(self.spec.scenarios.len());
        // That an external event is blocked is no deadlock, which is the rule for an assumption's requests.
        self.spec.scenarios.push(Scenario {
            kind: ScenarioKind::Assumption,
            ..scenario(ARRIVALS, span, syncs, None, self.tables.queues.len())
        });
    }

    fn patterns(&self, events: &BTreeSet<Event>, span: Span) -> Vec<Pattern> {
        let places = events.iter().filter_map(|it| self.places.get(it).copied());
        let pattern = |signatures, terms| Pattern {
            signatures,
            terms,
            guard: None,
            span,
            parties: None,
            name: Some(span),
            events: span,
        };
        if events.len() > MOST_LISTED {
            return vec![pattern(
                Vec::from_iter(BTreeSet::from_iter(places.map(|(signature, _)| signature))),
                Vec::new(),
            )];
        }
        let only = |(signature, data): (usize, Option<Value>)| {
            let term =
                |value| Expr { of: self.spec.signatures[signature].parameters[0].domain.value_type(), ..number(value) };
            pattern(vec![signature], Vec::from_iter(data.map(|it| (Position::Argument(0), Term::Value(term(it))))))
        };
        places.map(only).collect()
    }
}

fn offering(request: Vec<Pattern>, wait_for: Vec<Pattern>, block: Vec<Pattern>) -> Sync {
    Sync { cases: vec![Case { request, wait_for, priority: None, then: Vec::new() }], block, ..Sync::default() }
}

/// A hot thread owes until it cools, whichever statements it passes. So its `must` is a last statement, in a branch of
/// its own.
fn scenario(name: &str, span: Span, syncs: Vec<(Sync, Span)>, must: Option<Span>, states: usize) -> Scenario {
    let must = must.map(|span| (1, (Sync { must: true, ..Sync::default() }, span)));
    let (thread_count, count) = (1 + usize::from(must.is_some()), syncs.len() + usize::from(must.is_some()));
    let body = Within { block: Vec::new(), interrupt: Vec::new(), strict: false, body: (1..=count).collect() };
    let whole = Statement { kind: StatementKind::Within(body), thread: 0, extent: 0..count + 1, span };
    let inner = (1..).zip(syncs.into_iter().map(|it| (0, it)).chain(must));
    let inner = inner.map(|(id, (thread, (sync, span)))| Statement {
        kind: StatementKind::Sync(sync),
        thread,
        extent: id..id + 1,
        span,
    });
    Scenario {
        name: name.to_owned(),
        doc: String::new(),
        kind: ScenarioKind::Rule,
        enabled: true,
        roles: Vec::new(),
        filter: None,
        variables: vec![(Declared { name: "state".to_owned(), domain: range(0, states as Value), span }, None)],
        trigger: None,
        retrigger: None,
        is_retrigger_written: false,
        copies: None,
        at_rest: false,
        invariant: None,
        statements: [whole].into_iter().chain(inner).collect(),
        thread_count,
        behaviour: span,
        span,
    }
}

fn number(value: Value) -> Expr {
    Expr { kind: ExprKind::Literal(value), of: Type::Integer, span: Span::default() }
}

fn range(low: Value, high: Value) -> Domain {
    Domain::Range(Box::new([number(low), number(high)]))
}
