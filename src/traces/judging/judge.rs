//! Takes the rows of a log to the spec, and lets the time pass between them.

use std::collections::BTreeMap;
use std::sync::Arc;

use checker::budget::{self, Checked};
use checker::engine::{
    EventId, Failure, Kind, Obligation, OpenEvent, Population, Program, SeenIds, Since, StandIns, Who, Witness,
};
use language::text::{counted, listed};
use language::{Diagnostics, Scenario, ScenarioKind, StatementId};
use rustc_hash::FxHashMap;

use super::closed::{Closed, ClosedRun};
use super::deadlines::DeadlineWaits;
use super::gaps::{Gaps, namesake};
use super::judgement::{Judgement, Recorder};
use super::spelling::Spelling;
use crate::logs::{HIDDEN, Label, Log, Time};

const MOST_REMEMBERED: usize = 200_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReplayOptions {
    /// Any event may occur, and only requirements and monitors judge.
    pub watch_only: bool,
    pub skip_undeclared: bool,
    /// The traces are over, so a `must` that is open at the end has failed.
    pub complete: bool,
}

#[derive(Default)]
pub(super) enum Run {
    #[default]
    Over,
    Closed(ClosedRun),
    Open(Box<Population>),
}

enum Engine {
    Closed(Box<Closed>),
    Open(Box<StandIns>, Spelling),
}

enum Event {
    Closed(EventId),
    Open(OpenEvent),
}

/// What one reading of a log has found out for the next.
#[derive(Clone, Default)]
struct FirstPass {
    /// The log has the clock's event, so its times do not count.
    has_ticks: bool,
    /// For the traces whose verdicts may depend on objects that come later. Nothing, until their ids are gathered.
    ids_by_trace: BTreeMap<usize, Option<SeenIds>>,
}

pub struct Judge {
    /// In watch-only mode, without the scenarios that drive a run.
    pub program: Arc<Program>,
    pub waits: BTreeMap<(usize, StatementId), DeadlineWaits>,
    options: ReplayOptions,
    engine: Engine,
    /// If its events between the rows do anything: one of them, and the nanoseconds from one to the next.
    tick: Option<(Event, i64)>,
    declared: FxHashMap<String, Option<EventId>>,
    gaps: Gaps,
    first_pass: FirstPass,
    traces: usize,
    latest: Option<Time>,
    has_used_times: bool,
    is_misled: bool,
}

impl Judge {
    pub fn new(program: &Arc<Program>, options: ReplayOptions) -> Result<Self, Diagnostics> {
        let watches = |it: &Scenario| matches!(it.kind, ScenarioKind::Requirement | ScenarioKind::Monitor);
        // Without the rules, nothing tells when the system is at rest.
        let scenarios =
            program.spec.scenarios.iter().enumerate().filter(|&(id, _)| options.watch_only && program.is_on(id));
        let at_rest = scenarios.clone().filter(|(_, it)| watches(it) && it.at_rest).map(|(_, it)| it.name.clone());
        let gaps = Gaps { at_rest: at_rest.collect(), ..Gaps::default() };
        let drivers = scenarios.filter(|(_, it)| !watches(it) || it.at_rest).map(|(id, _)| id);
        let config = drivers.fold(program.config.clone(), |config, it| config.switched(program, it, false));
        let program = if options.watch_only { Arc::new(program.with(&config)?) } else { program.clone() };
        Self::of(program, options, gaps)
    }

    fn of(program: Arc<Program>, options: ReplayOptions, gaps: Gaps) -> Result<Self, Diagnostics> {
        let (engine, tick) = if program.spec.has_open_objects() {
            let mut spec = StandIns::new(&program, options.watch_only)?;
            let tick = spec.tick().map(Event::Open);
            (Engine::Open(Box::new(spec), Spelling::new(&program)), tick)
        } else {
            let closed = Closed::new(&program, options.watch_only)?;
            let tick = closed.in_real_time.as_ref().and_then(Program::tick).map(Event::Closed);
            (Engine::Closed(Box::new(closed)), tick)
        };
        let tick = tick.zip(program.spec.clock.as_ref().and_then(|it| it.nanoseconds()));
        let (waits, declared, first_pass, traces, latest, has_used_times, is_misled) = Default::default();
        Ok(Self {
            program,
            waits,
            options,
            engine,
            tick,
            declared,
            gaps,
            first_pass,
            traces,
            latest,
            has_used_times,
            is_misled,
        })
    }

    /// One for another log.
    pub fn fresh(&self) -> Result<Self, Diagnostics> {
        Self::of(self.program.clone(), self.options, Gaps { at_rest: self.gaps.at_rest.clone(), ..Gaps::default() })
    }

    /// Whether what it has read of the log shows that it should have been judged otherwise from the start. That is so
    /// where the clock's event turns up after times were used, and where a verdict depends on ids that come later.
    pub fn is_misled(&self) -> bool {
        self.is_misled
    }

    /// Makes it ready to read the same log again, with what it has learnt.
    pub fn start_again(&mut self) -> Result<(), Diagnostics> {
        *self = Self { first_pass: std::mem::take(&mut self.first_pass), ..self.fresh()? };
        Ok(())
    }

    /// Whether any verdict depends on the unit of the times.
    pub fn counts_time(&self) -> bool {
        self.is_timed() && (self.tick.is_some() || self.reached().any(|it| self.program.spec.is_of_the_clock(it)))
    }

    fn is_timed(&self) -> bool {
        self.latest.is_some() && !self.first_pass.has_ticks
    }

    fn reached(&self) -> impl Iterator<Item = &language::Deadline> {
        let reached = match &self.engine {
            Engine::Closed(closed) => &closed.reached,
            Engine::Open(spec, _) => &spec.reached,
        };
        let deadlines = |scenario: usize| self.program.spec.scenarios[scenario].deadlines();
        reached
            .iter()
            .filter_map(move |&(scenario, statement)| Some(deadlines(scenario).find(|it| it.0 == statement)?.1))
    }

    /// What it has left unjudged of these traces, which are all that it has read.
    pub fn gaps(&self, traces: &[Judgement]) -> Vec<String> {
        let spec = &self.program.spec;
        let is_counted = |it: &&language::Deadline| {
            let is_tick = |it: &language::Pattern| spec.is_tick(it) && self.tick.is_some();
            !self.is_timed() || !spec.is_of_the_clock(it) && !it.of.iter().any(is_tick)
        };
        let mut reasons =
            self.gaps.reasons(&self.program, traces, self.options.watch_only, self.reached().filter(is_counted));
        if self.gaps.untimed > 0 && self.counts_time() {
            reasons
                .push(format!("{} had no time, so the clock could not judge all", counted(self.gaps.untimed, "event")));
        }
        if self.is_misled {
            let help = "judge the log from a file, which can be read again";
            reasons.push(format!("a verdict depends on objects that were not known at the time; {help}"));
        }
        reasons
    }

    /// The spec's event that a label spells, in our style or CADP's.
    pub fn spelled_by(&self, label: &str) -> Option<EventId> {
        let program = &self.program;
        let plain = program.known_event(label).or_else(|| program.known_event(&Label::parse(label).in_our_style()));
        let Engine::Open(spec, spelling) = &self.engine else { return plain };
        plain.or_else(|| spelling.among_few(program, label, |class, _| spec.stand_in(class).to_owned()))
    }

    pub fn judge_all(&mut self, log: &Log) -> Result<Vec<Judgement>, Diagnostics> {
        loop {
            let judge = |trace: usize| {
                let placed =
                    |at: usize, cause| Diagnostics::plain(format!("trace {}, event {at}: {cause}", log.name(trace)));
                let mut judgement = self.begin().map_err(|cause| placed(0, cause))?;
                for (at, &event) in log.events(trace).iter().enumerate() {
                    self.take(&mut judgement, log.label(event), log.time_as_read(trace, at))
                        .map_err(|it| placed(at + 1, it))?;
                }
                judgement.is_endless = log.cycle(trace) > 0;
                if log.ends_in_deadlock(trace) {
                    self.halt(&mut judgement).map_err(|cause| placed(judgement.length, cause))?;
                }
                Ok(judgement)
            };
            let mut traces = (0..log.trace_count()).map(judge).collect::<Result<Vec<_>, Diagnostics>>()?;
            self.conclude(&mut traces, true).map_err(Diagnostics::plain)?;
            if !self.is_misled {
                traces.iter_mut().filter(|_| log.remarks.unclear_times.is_some()).for_each(Judgement::forget_times);
                return Ok(traces);
            }
            self.start_again()?;
        }
    }

    pub fn begin(&mut self) -> Result<Judgement, String> {
        let seen_ids = self.first_pass.ids_by_trace.get(&self.traces);
        let mut judgement = Judgement::default();
        judgement.run = match &self.engine {
            Engine::Closed(_) => Run::Closed(ClosedRun::default()),
            Engine::Open(spec, _) => {
                Run::Open(Box::new(Population::new(spec, seen_ids.and_then(Option::as_ref), seen_ids.is_some())))
            }
        };
        self.traces += 1;
        // What begins with the run begins at its first time.
        self.step(&mut judgement, None, false, Since { is_timed: true, ..Since::default() })?;
        Ok(judgement)
    }

    /// The spec's event for a label. Nothing, for the hidden event and for one that is skipped.
    fn event_of(&mut self, label: &str) -> Result<Option<EventId>, String> {
        if let Some(&event) = self.declared.get(label) {
            return Ok(event);
        }
        if label == HIDDEN {
            return Ok(None);
        }
        let event = match self.spelled_by(label) {
            None if !self.options.skip_undeclared => match namesake(&self.program, label) {
                Some(other) if self.program.signature(other).name == label => {
                    let parameters = self.program.signature(other).parameters.iter().map(|it| format!("`{}`", it.name));
                    let parties =
                        self.program.signature(other).route.map(|_| ["`sender`", "`receiver`"].map(str::to_owned));
                    let keys = listed(parties.into_iter().flatten().chain(parameters), "and");
                    let other = self.program.event_name(other);
                    return Err(format!("`{label}` needs a value for {keys}: those of that name look like `{other}`"));
                }
                Some(other) => {
                    let other = self.program.event_name(other);
                    return Err(format!("the spec has no event `{label}`: those of that name look like `{other}`"));
                }
                None => Some(self.program.event_named(label).map_err(|it| it.headline())?),
            },
            event => event,
        };
        self.gaps.note_label(&self.program, label, event);
        if self.declared.len() < MOST_REMEMBERED {
            self.declared.insert(label.to_owned(), event);
        }
        Ok(event)
    }

    /// The labels of one trace as events of the spec as it is searched. Each id takes the next of its open objects, for
    /// as long as there is one. There is no event for a label that is hidden or skipped.
    pub fn events_of<'a>(
        &'a mut self,
        labels: impl IntoIterator<Item = &'a str> + 'a,
    ) -> impl Iterator<Item = Result<Option<EventId>, String>> + 'a {
        let mut ids: Vec<(usize, String)> = Vec::new();
        labels.into_iter().map(move |label| {
            let (Engine::Open(_, spelling), None) = (&self.engine, self.program.known_event(label)) else {
                return self.event_of(label);
            };
            let spec = &self.program.spec;
            let event = spelling.among_few(&self.program, label, |class, id| {
                let key = (class, id.to_owned());
                ids.extend((!ids.contains(&key)).then(|| key.clone()));
                let index = ids.iter().filter(|it| it.0 == class).position(|it| *it == key).unwrap_or(0);
                let open = spec.objects.iter().find(|it| it.is_open && it.class == class);
                open.map_or(String::new(), |it| format!("{}[{index}]", it.name))
            });
            match event {
                None if self.event_of(label)?.is_some() => {
                    Err(format!("`{label}` needs more objects than the spec's `count`"))
                }
                event => Ok(event),
            }
        })
    }

    #[inline]
    pub fn take(&mut self, judgement: &mut Judgement, label: &str, time: Option<Time>) -> Result<(), String> {
        budget::checkpoint();
        let since_origin = time.map(|it| nanoseconds(it, *judgement.origin.get_or_insert(it)).max(judgement.last.time));
        self.latest = self.latest.max(time);
        if let Some(until) = since_origin.filter(|_| !self.is_tick(label)) {
            self.pass_time(judgement, until, false)?;
        }
        let event = self.event_in(judgement, label)?;
        judgement.length += 1;
        judgement.last.time = since_origin.unwrap_or(judgement.last.time);
        let Some(event) = event else {
            judgement.skipped += usize::from(label != HIDDEN);
            return Ok(());
        };
        let now = Since { position: judgement.length, is_timed: time.is_some(), ..judgement.last };
        self.gaps.untimed += usize::from(time.is_none());
        self.step(judgement, Some(&event), false, now)?;
        (judgement.judged, judgement.last) = (judgement.judged + 1, now);
        judgement.last_timed = if now.is_timed { now } else { judgement.last_timed };
        Ok(())
    }

    /// After the first such row, times do not count.
    #[inline]
    fn is_tick(&mut self, label: &str) -> bool {
        let Some(clock) = self.program.spec.clock.as_ref().filter(|_| !self.first_pass.has_ticks) else { return false };
        let is_named = clock.event.signatures.iter().any(|&it| label.contains(&self.program.spec.signatures[it].name));
        if is_named && self.spelled_by(label).is_some_and(|it| self.program.is_tick(it)) {
            (self.first_pass.has_ticks, self.is_misled) = (true, self.is_misled || self.has_used_times);
            self.waits.clear();
        }
        self.first_pass.has_ticks
    }

    /// Whether the log has shown the clock's event only after its times were used.
    pub fn has_late_ticks(&self) -> bool {
        self.first_pass.has_ticks && self.has_used_times
    }

    #[inline]
    fn event_in(&mut self, judgement: &mut Judgement, label: &str) -> Result<Option<Event>, String> {
        if let (Engine::Open(spec, spelling), Run::Open(population)) = (&mut self.engine, &mut judgement.run)
            && let Some(event) = spelling.event(label, (spec, population), |it| _ = self.gaps.seen.insert(it))?
        {
            return Ok(Some(Event::Open(event)));
        }
        let Some(event) = self.event_of(label)? else { return Ok(None) };
        let Engine::Open(spec, _) = &mut self.engine else { return Ok(Some(Event::Closed(event))) };
        // Its name has punctuation.
        let plain =
            spec.program().known_event(&self.program.event_name(event)).and_then(|it| spec.without_ids(it, false));
        match plain {
            None if matches!(judgement.run, Run::Over) => Ok(Some(Event::Closed(event))),
            None => Err(format!("the ids in `{label}` cannot be told from its name")),
            Some(event) => Ok(Some(Event::Open(event))),
        }
    }

    #[inline]
    fn with_run<T: Default>(
        &mut self,
        judgement: &mut Judgement,
        now: Since,
        work: impl FnOnce(&mut Engine, &mut Run, &mut Recorder<'_>) -> Result<T, String>,
    ) -> Result<T, String> {
        if judgement.is_cut {
            return Ok(T::default());
        }
        let (mut run, waits) =
            (std::mem::take(&mut judgement.run), Some(&mut self.waits).filter(|_| !self.first_pass.has_ticks));
        let mut recorder = Recorder { judgement, program: &self.program, waits, now };
        let result = work(&mut self.engine, &mut run, &mut recorder);
        judgement.run = run;
        result
    }

    /// Says whether that changed anything. An event between the rows does not occur unless it is enabled.
    #[inline]
    fn step(
        &mut self,
        judgement: &mut Judgement,
        event: Option<&Event>,
        is_tick: bool,
        now: Since,
    ) -> Result<Option<bool>, String> {
        let is_watched = self.options.watch_only;
        let must_be_enabled = !is_watched && !is_tick && judgement.failure().is_none();
        self.with_run(judgement, now, |engine, run, recorder| match (engine, run) {
            (Engine::Closed(closed), Run::Closed(run)) => {
                let event = event.and_then(|it| if let Event::Closed(it) = it { Some(*it) } else { None });
                Ok(closed.take(run, (event, is_tick), now, recorder))
            }
            (Engine::Open(spec, _), Run::Open(population)) => {
                let event = event.and_then(|it| if let Event::Open(it) = it { Some(it) } else { None });
                match event.filter(|_| is_tick && !is_watched) {
                    Some(tick) if population.why_not(spec, tick)?.is_some() => Ok(None),
                    _ => population.take(spec, (event, must_be_enabled), now, recorder).map(Some),
                }
            }
            _ => Ok(None),
        })
    }

    /// Up to a row's time or, if that `is_last`, through it. The clock's events come behind the rows of their time.
    #[inline]
    fn pass_time(&mut self, judgement: &mut Judgement, until: i64, is_last: bool) -> Result<(), String> {
        let mut is_waiting = false;
        while !self.first_pass.has_ticks && !judgement.is_cut {
            let due = match &judgement.run {
                Run::Closed(run) => run.next_due(),
                Run::Open(population) => population.next_due(),
                Run::Over => None,
            };
            let last_tick = self.tick.as_ref().map_or(0, |(_, every)| (until - i64::from(!is_last)) / every);
            let tick = self.tick.as_ref().filter(|_| !is_waiting && judgement.ticks < last_tick);
            let tick = tick.map(|(_, every)| ((judgement.ticks + 1) * every).max(judgement.last.time));
            let now = |time| Since { position: judgement.length + 1, time, is_timed: true, is_late: false };
            match (tick, due.filter(|&it| it < until)) {
                (Some(time), due) if due.is_none_or(|it| time <= it) => {
                    budget::checkpoint();
                    let (tick, failures, now) = (self.tick.take(), judgement.failures().len(), now(time));
                    let outcome = self.step(judgement, tick.as_ref().map(|it| &it.0), true, now);
                    self.tick = tick;
                    match outcome? {
                        None => is_waiting = true,
                        Some(true) => (judgement.ticks, self.has_used_times) = (judgement.ticks + 1, true),
                        Some(false) => judgement.ticks = last_tick,
                    }
                    self.has_used_times |= judgement.failures().len() > failures;
                }
                (_, Some(due)) => {
                    self.with_run(judgement, now(due), |engine, run, recorder| {
                        match (engine, run) {
                            (Engine::Closed(closed), Run::Closed(run)) => closed.expire(run, recorder),
                            (Engine::Open(spec, _), Run::Open(population)) => population.expire(spec, recorder),
                            _ => {}
                        }
                        Ok(())
                    })?;
                    self.has_used_times |= judgement.missed().len() > 0;
                }
                (_, None) => break,
            }
        }
        Ok(())
    }

    /// Brings a trace up to the latest time in the whole log.
    pub fn catch_up(&mut self, judgement: &mut Judgement, is_last: bool) -> Result<i64, String> {
        let now = self.latest.zip(judgement.origin).map(|(latest, origin)| nanoseconds(latest, origin));
        now.map_or(Ok(0), |now| self.pass_time(judgement, now, is_last).map(|()| now))
    }

    /// For when it has been given all that it will get, which `is_all` unless a limit cut the log short.
    pub fn conclude(&mut self, traces: &mut [Judgement], is_all: bool) -> Result<(), String> {
        for (number, judgement) in traces.iter_mut().enumerate().checked() {
            let looks_for_dead_end = !self.options.watch_only && judgement.failure().is_none();
            self.with_run(judgement, judgement.last, |engine, run, recorder| {
                let (Engine::Open(spec, _), Run::Open(population)) = (engine, run) else { return Ok(()) };
                population.close();
                if looks_for_dead_end { population.dead_end(spec, recorder) } else { Ok(()) }
            })?;
            let now = if is_all { self.catch_up(judgement, true)? } else { judgement.last.time };
            let is_over = is_all && self.options.complete && !judgement.is_endless;
            let position = judgement.failures().map(|it| it.0).fold(judgement.length, usize::max);
            self.each_obligation(judgement, (false, is_over), |recorder, scenario, obligation, who| {
                let Obligation::Stay(stay, since) = obligation else { return };
                recorder.measure(stay, since, who);
                if stay.is_owed {
                    recorder.judgement.owing.insert(scenario);
                }
                if stay.is_owed && is_over {
                    let line = recorder.program.line_name(stay.span);
                    let reason = format!("the trace is over, and {} still rests at a must (line {line})", who().name);
                    recorder.record(position, Failure { reason, ..Failure::by(Kind::Liveness, scenario, who(), "") });
                }
            })?;
            let (waits, now) = (Some(&mut self.waits), Since { time: now, ..judgement.last });
            Recorder { judgement, program: &self.program, waits, now }.close_missed();
            if let Run::Open(population) = std::mem::take(&mut judgement.run)
                && population.is_short()
            {
                self.first_pass.ids_by_trace.insert(number, population.seen_ids());
                self.is_misled = true;
            }
        }
        Ok(())
    }

    /// The recorded system stopped here for good, so whatever it still owes, it fails.
    pub fn halt(&mut self, judgement: &mut Judgement) -> Result<(), String> {
        let mut failures = Vec::new();
        self.each_obligation(judgement, (true, true), |recorder, scenario, obligation, who| {
            let (kind, obligation, line) = match obligation {
                Obligation::Request(event, line) => (Kind::Deadlock, format!("requests {event}"), line.to_owned()),
                Obligation::Stay(stay, _) if stay.is_owed => {
                    (Kind::Liveness, "rests at a must".to_owned(), recorder.program.line_name(stay.span))
                }
                Obligation::Stay(..) => return,
            };
            let reason = format!("the trace stops for good, and {} still {obligation} (line {line})", who().name);
            failures.push(Failure { reason, ..Failure::by(kind, scenario, who(), "") });
        })?;
        failures.sort_by_key(|it| it.kind);
        self.with_run(judgement, Since { position: judgement.length, ..judgement.last }, |_, _, recorder| {
            failures.into_iter().for_each(|it| recorder.fail(it));
            Ok(())
        })
    }

    fn each_obligation(
        &mut self,
        judgement: &mut Judgement,
        (with_requests, are_all_wanted): (bool, bool),
        mut visit: impl FnMut(&mut Recorder<'_>, usize, Obligation<'_>, &dyn Fn() -> Who),
    ) -> Result<(), String> {
        self.with_run(judgement, judgement.last, |engine, run, recorder| {
            let visit = |scenario, obligation: Obligation<'_>, who: &dyn Fn() -> Who| {
                visit(recorder, scenario, obligation, who)
            };
            match (engine, run) {
                (Engine::Closed(closed), Run::Closed(run)) => closed.each_obligation(run, with_requests, visit),
                (Engine::Open(spec, _), Run::Open(it)) => {
                    it.each_obligation(spec, (with_requests, are_all_wanted), visit)?
                }
                _ => {}
            }
            Ok(())
        })
    }
}

#[inline]
fn nanoseconds(time: Time, origin: Time) -> i64 {
    (time.0 - origin.0).clamp(0, i128::from(i64::MAX / 2)) as i64
}
