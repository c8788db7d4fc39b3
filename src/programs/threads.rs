//! What each thread does alone: its states, and its moves between them. JavaScript runs once for each.

use std::collections::BTreeSet;
use std::sync::Arc;

use checker::budget;
use checker::engine::HostError;
use indexmap::{IndexMap, IndexSet};
use language::text::grouped;
use language::{Diagnostic, Source, Span};
use rustc_hash::FxHashMap;

use crate::protocol::{Answer, End, Input, Place, Report, Rest, SiteId};
use crate::runner::Setup;
use crate::runners::{Runners, Way};
use crate::sharing::{Owner, Sharing};
use crate::words::{Event, Key, Name, Stored, Words};

/// For all the threads of one name.
pub(crate) const MOST_STATES: usize = 100_000;
const MOST_GENERATIONS: usize = 100;
const MOST_CHILDREN: usize = 1_000;

pub(crate) type LocalId = usize;

/// A thread at a `bp.sync`, with the values of its variables.
pub(crate) struct Local {
    /// Among the states of its name, counted from 1.
    pub number: usize,
    pub site: SiteId,
    pub is_hot: bool,
    pub priority: Option<i64>,
    pub requests: Vec<Event>,
    /// By [`Set`]: the events that are listed, and the predicate for the rest.
    pub sets: [(Vec<Event>, Option<usize>); 3],
    /// The same for the `block`s that BPjs takes for equal.
    pub block_in_java: Option<usize>,
    pub variables: Vec<(String, String)>,
    name: Name,
    has_handler: bool,
    way: Way,
    owner: Owner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Set {
    WaitFor,
    Block,
    Interrupt,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Failure {
    pub message: String,
    pub span: Span,
    /// As against an exception.
    pub is_violation: bool,
}

/// A position among [`Threads::failures`].
pub(crate) type FailureId = usize;

/// All that a thread does from one `bp.sync` to the next.
pub(crate) struct Move {
    pub name: Name,
    /// Where it comes to rest, unless it ends.
    pub next: Result<Option<LocalId>, FailureId>,
    /// Absent if it looks at the whole store.
    pub reads: Option<Vec<Key>>,
    /// Each with whether the stored object itself was changed.
    pub writes: Vec<(Key, Stored, bool)>,
    pub enqueued: Vec<Event>,
    pub log: Vec<String>,
    /// The first moves of the threads that it starts.
    pub children: Vec<Move>,
}

/// The moves that read the same keys, by the values that those had.
type Cases = (Option<Vec<Key>>, FxHashMap<Vec<Stored>, Arc<Move>>);

struct Predicate {
    witness: (LocalId, Set),
    /// For the first so many events.
    answers: Vec<Result<Result<bool, FailureId>, HostError>>,
}

pub(crate) struct Threads {
    pub source: Arc<Source>,
    pub setup: Arc<Setup>,
    pub words: Words,
    pub locals: Vec<Local>,
    /// For each name, its states in the order of their numbers.
    pub states: Vec<IndexMap<String, LocalId>>,
    pub failures: IndexSet<Failure>,
    /// The `const`s in loops that have kept their first value, and would have had another.
    pub stale: BTreeSet<SiteId>,
    /// Whether BPjs takes two `block`s for equal that are not.
    pub has_lookalike_blocks: bool,
    /// Each with the predicate of the first.
    blocks_in_java: IndexMap<String, Option<usize>>,
    predicates: IndexMap<String, Predicate>,
    moves: FxHashMap<(LocalId, Event), Vec<Cases>>,
    /// Finding these out again would take seconds.
    host_errors: FxHashMap<(LocalId, Event, Vec<Stored>), HostError>,
    runners: Runners,
    sharing: Sharing,
}

impl Threads {
    /// Also gives what the top level does, with the first threads as its children.
    pub fn start(source: Arc<Source>, setup: Setup) -> Result<(Self, Move), HostError> {
        let setup = Arc::new(setup);
        let (runners, report) = Runners::new(setup.clone());
        let (words, locals, states, failures, stale, predicates, moves, host_errors, sharing) = Default::default();
        let mut threads = Self {
            source,
            setup,
            words,
            locals,
            states,
            failures,
            stale,
            has_lookalike_blocks: false,
            blocks_in_java: IndexMap::new(),
            predicates,
            moves,
            host_errors,
            runners,
            sharing,
        };
        if let End::Failed(message, place) | End::Violated(message, place) = &report.end {
            let help = message.contains("not defined").then(|| {
                "--set gives a global that the Java host would set, and --load runs another file first".to_owned()
            });
            let problem =
                Diagnostic::at(threads.span(*place), format!("the program fails before its threads start: {message}"));
            return Err(HostError::Refused(problem.help(help)));
        }
        threads.check(&report.end, "the top level of the program")?;
        let mut top = threads.effects(0, &report, Span::default());
        let mut store = vec![0; threads.words.keys.len()];
        top.writes.iter().for_each(|&(key, value, _)| store[key] = value);
        for (root, (name, site)) in report.children.into_iter().enumerate() {
            let name = threads.name(name, site);
            let way = threads.runners.extend(None, Input::Root { root, store: store.clone() });
            top.children.push(threads.run(name, way, Some(root), 0)?);
        }
        Ok((threads, top))
    }

    /// Whether an event is in one of a statement's sets, or how the predicate fails.
    pub fn has(&mut self, local: LocalId, set: Set, event: Event) -> Result<Result<bool, FailureId>, HostError> {
        let (listed, predicate) = &self.locals[local].sets[set as usize];
        let is_listed = listed.binary_search(&event).is_ok();
        let Some(predicate) = predicate.filter(|_| !is_listed) else { return Ok(Ok(is_listed)) };
        if event >= self.predicates[predicate].answers.len() {
            self.test(predicate)?;
        }
        self.predicates[predicate].answers[event].clone()
    }

    /// The events that are known to be in a set, without asking for more.
    pub fn known_members(&self, local: LocalId, set: Set) -> impl Iterator<Item = Event> + '_ {
        let (listed, predicate) = &self.locals[local].sets[set as usize];
        let answers = predicate.iter().flat_map(|&it| self.predicates[it].answers.iter().enumerate());
        listed.iter().copied().chain(answers.filter(|(_, it)| matches!(it, Ok(Ok(true)))).map(|(event, _)| event))
    }

    /// Nothing, if the event does not wake the thread. Also says whether it is interrupted.
    pub fn react(
        &mut self,
        local: LocalId,
        event: Event,
        store: &[Stored],
    ) -> Result<Option<(Arc<Move>, bool)>, HostError> {
        let Local { name, has_handler, way, owner, .. } = self.locals[local];
        let ending = |next| Arc::new(Move { next, ..Move::empty(name) });
        let is_interrupted = match self.has(local, Set::Interrupt, event)? {
            Err(failure) => return Ok(Some((ending(Err(failure)), false))),
            Ok(true) if !has_handler => return Ok(Some((ending(Ok(None)), true))),
            Ok(is_interrupted) => is_interrupted,
        };
        if !is_interrupted && self.locals[local].requests.binary_search(&event).is_err() {
            match self.has(local, Set::WaitFor, event)? {
                Err(failure) => return Ok(Some((ending(Err(failure)), false))),
                Ok(false) => return Ok(None),
                Ok(true) => {}
            }
        }
        let mut cases = self.moves.get(&(local, event)).into_iter().flatten();
        if let Some(known) = cases.find_map(|(keys, moves)| moves.get(&values_of(keys.as_deref(), store))) {
            return Ok(Some((known.clone(), is_interrupted)));
        }
        let (occasion, whole) = ((local, event, store.to_vec()), store.to_vec());
        self.host_errors.get(&occasion).cloned().map_or(Ok(()), Err)?;
        let input = if is_interrupted {
            Input::Interrupt { interrupt: event, store: whole }
        } else {
            Input::Event { event, store: whole }
        };
        let way = self.runners.extend(Some(way), input);
        let new = self.run(name, way, owner, 0).map(Arc::new).inspect_err(|host_error| {
            self.host_errors.extend(budget::stopped().is_none().then(|| (occasion, host_error.clone())));
        })?;
        let (keys, cases) = (new.all_reads(), self.moves.entry((local, event)).or_default());
        let at = cases.iter().position(|(known, _)| *known == keys).unwrap_or(cases.len());
        cases.extend((at == cases.len()).then(|| (keys.clone(), FxHashMap::default())));
        cases[at].1.insert(values_of(keys.as_deref(), store), new.clone());
        Ok(Some((new, is_interrupted)))
    }

    pub fn site(&self, site: SiteId) -> Span {
        self.setup.code.sites.get(site).map(|it| it.span).unwrap_or_default()
    }

    pub fn title(&self, name: Name) -> String {
        format!("the thread `{}`", self.words.names.get_index(name).map_or("", |(name, _)| name))
    }

    /// Gives a name its number, and room for its states.
    pub fn name(&mut self, name: String, site: SiteId) -> Name {
        let number = self.words.name(name, self.site(site));
        self.states.resize_with(self.words.names.len(), IndexMap::new);
        number
    }

    fn run(&mut self, name: Name, way: Way, owner: Owner, generation: usize) -> Result<Move, HostError> {
        let report = self.runners.run(way, &self.words);
        self.check(&report.end, &self.title(name)).map_err(|host_error| match host_error {
            HostError::Limit(it) => {
                HostError::Limit(Diagnostic { span: it.span.or(Some(self.words.names[name])), ..it })
            }
            other => other,
        })?;
        self.sharing.note(owner, &report).map_err(|(variable, site)| self.shared(&variable, site))?;
        let registered = self.words.names[name];
        if generation > MOST_GENERATIONS || report.children.len() + report.forks.len() > MOST_CHILDREN {
            return Err(HostError::Limit(Diagnostic::at(
                registered,
                format!("{} starts too many threads in one step", self.title(name)),
            )));
        }
        let mut own = self.effects(name, &report, registered);
        own.next = match report.end {
            End::Rests(rest) => Ok(Some(self.local(name, *rest, way, owner)?)),
            end => self.failure(end).map_or(Ok(None), Err),
        };
        let parent = self.words.names.get_index(name).map(|(name, _)| name.trim_start_matches("fork of ").to_owned());
        let children =
            report.children.into_iter().enumerate().map(|(child, (name, site))| (name, site, Input::Child { child }));
        let forks = report.forks.into_iter().enumerate();
        let forks = forks.map(|(fork, site)| {
            (format!("fork of {}", parent.as_deref().unwrap_or_default()), site, Input::Fork { fork })
        });
        for (name, site, input) in children.chain(forks) {
            let (name, way) = (self.name(name, site), self.runners.extend(Some(way), input));
            own.children.push(self.run(name, way, None, generation + 1)?);
        }
        Ok(own)
    }

    fn effects(&mut self, name: Name, report: &Report, span: Span) -> Move {
        let words = &mut self.words;
        self.stale.extend(&report.stale);
        let mut key = |key: &String| words.keys.insert_full(key.clone()).0;
        let reads = report.reads.as_ref().map(|keys| keys.iter().map(&mut key).collect());
        let written = Vec::from_iter(report.writes.iter().map(|(name, ..)| key(name)));
        let writes = written.into_iter().zip(&report.writes);
        let writes =
            writes.map(|(key, (_, value, is_in_place))| (key, words.value(value.clone()), *is_in_place)).collect();
        let enqueued = report.enqueued.iter().map(|it| words.event_that_occurs(it.clone(), span)).collect();
        Move { reads, writes, enqueued, log: report.log.clone(), ..Move::empty(name) }
    }

    fn local(&mut self, name: Name, rest: Rest, way: Way, owner: Owner) -> Result<LocalId, HostError> {
        if let Some(&known) = self.states[name].get(&rest.key) {
            self.runners.merge(way, self.locals[known].way);
            return Ok(known);
        }
        let (id, span) = (self.locals.len(), self.site(rest.site));
        if let Some(problem) = rest.calls.iter().find_map(|&it| self.setup.code.sites[it].refusal_of_sync()) {
            return Err(HostError::Refused(problem));
        } else if self.states[name].len() == MOST_STATES {
            let message = format!("{} has over {} states of its own", self.title(name), grouped(MOST_STATES));
            return Err(HostError::Limit(Diagnostic::at(span, message)));
        }
        let Self { words, predicates, .. } = self;
        let requests = rest.requests.into_iter().map(|it| words.event_that_occurs(it, span));
        let requests = Vec::from_iter(BTreeSet::from_iter(requests));
        let mut events =
            |all: Vec<_>| Vec::from_iter(BTreeSet::from_iter(all.into_iter().map(|it| words.event(it, span))));
        let mut kinds = [Set::WaitFor, Set::Block, Set::Interrupt].into_iter();
        let sets = rest.sets.map(|members| {
            let witness = (id, kinds.next().unwrap_or(Set::Interrupt));
            let predicate = members.predicate.map(|key| {
                let entry = predicates.entry(key);
                let number = entry.index();
                entry.or_insert(Predicate { witness, answers: Vec::new() });
                number
            });
            (events(members.events), predicate)
        });
        let block_in_java = rest.block_in_java.map(|key| {
            let (entry, predicate) = (self.blocks_in_java.entry(key), sets[Set::Block as usize].1);
            let number = entry.index();
            self.has_lookalike_blocks |= *entry.or_insert(predicate) != predicate;
            number
        });
        let Rest { site, is_hot, priority, has_handler, variables, .. } = rest;
        self.states[name].insert(rest.key, id);
        let number = self.states[name].len();
        self.locals.push(Local {
            number,
            site,
            is_hot,
            priority,
            requests,
            sets,
            block_in_java,
            variables,
            name,
            has_handler,
            way,
            owner,
        });
        Ok(id)
    }

    /// Asks a predicate about all the events that are new to it.
    fn test(&mut self, predicate: usize) -> Result<(), HostError> {
        let Predicate { witness: (local, set), ref answers } = self.predicates[predicate];
        let Local { way, owner, name, .. } = self.locals[local];
        let (report, title) = (self.runners.test(way, set as usize, answers.len(), &self.words), self.title(name));
        self.check(&report.end, &title)?;
        self.sharing.note(owner, &report).map_err(|(variable, site)| self.shared(&variable, site))?;
        let End::Answers(answers) = report.end else {
            return Err(HostError::Refused(Diagnostic::at(
                self.words.names[name],
                format!("{title} does not do the same each time"),
            )));
        };
        for answer in answers {
            let answer = match answer {
                Answer::Answer(is_member) => Ok(Ok(is_member)),
                Answer::End(end) => self.check(&end, &title).map(|()| self.failure(end).map_or(Ok(false), Err)),
            };
            self.predicates[predicate].answers.push(answer);
        }
        Ok(())
    }

    fn check(&self, end: &End, who: &str) -> Result<(), HostError> {
        Err(match end {
            End::Refused(reason, place) => {
                HostError::Refused(Diagnostic::at(self.span(*place), format!("playout cannot run this: {reason}")))
            }
            End::Sharing(variable, site) => self.shared(variable, *site),
            End::Exhausted(cause, place) => {
                let span = place.map(|it| self.span(it));
                HostError::Limit(Diagnostic { span, ..Diagnostic::unplaced(format!("{who} {cause}")) })
            }
            _ => return Ok(()),
        })
    }

    fn shared(&self, variable: &str, site: SiteId) -> HostError {
        let message = format!("playout cannot run this: one thread changes `{variable}`, and another can read it");
        let help = "give each thread its own variable with `let`, or keep the value in `bp.store`".to_owned();
        HostError::Refused(Diagnostic::at(self.site(site), message).help(help))
    }

    fn failure(&mut self, end: End) -> Option<FailureId> {
        let (is_violation, End::Violated(message, place) | End::Failed(message, place)) =
            (matches!(end, End::Violated(..)), end)
        else {
            return None;
        };
        Some(self.failures.insert_full(Failure { message, span: self.span(place), is_violation }).0)
    }

    fn span(&self, place: Place) -> Span {
        match place {
            Place::Site { site } => self.site(site),
            Place::Line { file, line } => {
                let Some(file) = self.source.files().get(file) else { return Span::default() };
                let text = file.text.split('\n').nth(line.saturating_sub(1)).unwrap_or(&file.text[..0]);
                Span { file: file.id, ..Span::within(&file.text, text.trim()) }
            }
        }
    }
}

impl Move {
    fn empty(name: Name) -> Self {
        let (writes, enqueued, log, children) = Default::default();
        Self { name, next: Ok(None), reads: Some(Vec::new()), writes, enqueued, log, children }
    }

    /// Whether it changes nothing but its own thread and the store.
    pub fn is_local(&self) -> bool {
        self.next.is_ok() && self.enqueued.is_empty() && self.children.is_empty()
    }

    fn all_reads(&self) -> Option<Vec<Key>> {
        let all = [self.reads.clone()].into_iter().chain(self.children.iter().map(Self::all_reads));
        Some(all.collect::<Option<Vec<_>>>()?.concat())
    }
}

/// Keys that were not known yet count as absent.
fn values_of(keys: Option<&[Key]>, store: &[Stored]) -> Vec<Stored> {
    match keys {
        Some(keys) => keys.iter().map(|&key| store.get(key).copied().unwrap_or(0)).collect(),
        None => store[..store.iter().rposition(|&it| it != 0).map_or(0, |last| last + 1)].to_vec(),
    }
}
