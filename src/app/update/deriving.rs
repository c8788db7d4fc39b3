//! Keeps everything that follows from the model in step with it: the program, its graph, the advice and the traces.

use std::sync::Arc;

use service::Walk;
use service::budget::{self, Stop};
use service::diagnosis::Repairs;
use service::engine::{Config, EventId, HostError, Program};
use service::explore::{Cut, Exploration, Limits};
use service::game::GameValue;
use service::play::{Follower, Guides, Horizon, Strategy};
use service::sets::Selector;
use service::spec::Diagnostics;
use service::text::counted;
use service::{Error, Job, Same, Sources};

use crate::App;
use crate::message::Tab;
use crate::model::{About, Moment, Opponent, Rebuilding, Session, Setup, Stops, Studied, SweepQuestion, TraceSource};

/// Recent explorations are kept, so that going back to one takes no time.
const MOST_KEPT: usize = 12;
const MOST_KEPT_BYTES: usize = 1 << 30;

type Subject = (Same<Exploration>, Vec<Selector>);

#[derive(Default)]
pub(crate) struct Derived {
    kept: Vec<(Setup, Limits, Arc<Exploration>)>,
    /// Those that were found in the explorations that are kept, for each selection.
    pub(super) repairs: Vec<(Subject, Arc<Repairs>)>,
    pub(super) wanted_line: Option<EventId>,
    /// A JavaScript program that has turned out to be one that cannot be run faithfully.
    refused: Option<(Setup, Diagnostics)>,
}

impl App {
    /// Asks for all the work that the model needs now. Any other work of its own is cancelled.
    pub(crate) fn derive(&mut self) {
        self.model.jobs.limit(&self.model.limits);
        self.model.view_jobs.limit(&self.model.limits);
        self.compile();
        self.explore();
        self.finish_play();
        self.attend_to_live();
        self.keep_playing();
        self.finish_exports();
        self.comment();
        self.advise();
        self.sweep();
        self.judge_log();
        self.rebuild();
        self.study();
        self.explain();
        self.model.jobs.end_round();
        let Some(session) = &mut self.model.session else { return };
        if session.stops.breakpoints != self.model.breakpoints {
            session.stops = Arc::new(Stops::new(&session.program, &self.model.breakpoints));
        }
        if session.moment.stamp != (session.timeline.revision, session.timeline.cursor) {
            session.moment = Moment::of(&session.program, &session.timeline);
        }
    }

    fn compile(&mut self) {
        let (setup, model) = (self.model.setup(), &mut self.model);
        let running = model.session.as_ref().filter(|it| it.setup == setup).map(|it| it.program.clone());
        if let Some((program, HostError::Refused(problem))) =
            running.as_ref().and_then(|it| it.host_error().map(|why| (it, why)))
        {
            let problems = Diagnostics::new(program.spec.source.clone(), vec![problem.clone()]);
            (self.derived.refused, model.session) = (Some((setup.clone(), problems)), None);
        }
        if let Some((_, problems)) = self.derived.refused.as_ref().filter(|(refused, _)| *refused == setup) {
            return (model.compilation, model.broken) = (Job::default(), Some(problems.clone()));
        }
        let is_outgrown = |it: &Program| it.host_error() == Some(&HostError::Outgrown);
        if running.as_ref().is_some_and(|it| !is_outgrown(it)) {
            return (model.compilation, model.broken) = (Job::default(), None);
        }
        let kept = self.derived.kept.iter().find(|(other, ..)| *other == setup).map(|(.., it)| it.program().clone());
        model.compilation = match running.clone().or(kept) {
            known if model.document.is_program() => {
                let saved = model.pending.runs.iter().flat_map(|it| &it.branches).map(|it| it.events.clone());
                let runs = model.session.as_ref().map_or_else(|| saved.collect(), |it| it.timeline.runs());
                model.jobs.ask(
                    &model.caches.program_with_runs,
                    (setup.clone(), known.map(Same), runs),
                    |(setup, known, runs)| {
                        Walk::make_room(&known.map_or_else(|| setup.compile(), |it| Ok(it.0))?, &runs)
                    },
                )
            }
            Some(program) => Job::answered(program),
            None => model.jobs.ask(&model.caches.program, setup.clone(), Setup::compile),
        };
        if let Some(program) = model.compilation.answer().cloned() {
            let is_as_read = model.open_included(&program.spec.source);
            model.close_excluded(&program.spec.source);
            // Opening its files changes the setup, and not the spec.
            let setup = if is_as_read { model.setup() } else { setup };
            let (mut session, stop) =
                Session::new(setup, program, &model.breakpoints, model.session.as_ref(), model.pending.runs.take());
            // More room is no change.
            model.session.take().filter(|_| running.is_some()).into_iter().for_each(|it| session.before = it.before);
            (model.session, model.broken) = (Some(session), None);
            model.notice = stop.or(model.notice.take());
            model.view_jobs.clear();
            self.watch();
        } else if model.compilation.has_just_ended() {
            let error = model.compilation.error().filter(|error| !matches!(error, Error::Stopped(_)));
            model.broken = error.map(|error| match error {
                Error::Input(problems) => problems.clone(),
                other => Diagnostics::plain(other.headline()),
            });
            if model.session.is_none() {
                model.show(Tab::Source);
            }
            model.broken.clone().into_iter().for_each(|problems| _ = model.open_included(&problems.source));
            self.watch();
        }
    }

    fn explore(&mut self) {
        let (model, kept) = (&mut self.model, &mut self.derived.kept);
        let Some(session) = &mut model.session else { return };
        let known = kept
            .iter()
            .position(|(_, limits, it)| *limits == model.limits && Arc::ptr_eq(it.program(), &session.program));
        let before = session.exploration().map(Same::of);
        session.search = match known {
            Some(at) => Job::answered(kept[at].2.clone()),
            None => model.jobs.ask(
                &model.caches.search,
                (Same::of(&session.program), model.limits.clone()),
                |(program, limits)| {
                    let exploration =
                        service::check(program.0, &limits, &Default::default())?.exploration.with_defect_distances();
                    // If this is stopped, the verdict and the colours say that they do not know.
                    let _ = budget::attempt(|| exploration.game());
                    Ok(Arc::new(exploration))
                },
            ),
        };
        session.so_far = session.search.running().and_then(|search| search.progress().so_far());
        if session.exploration().map(Same::of) == before {
            return;
        }
        session.guides = session.exploration().cloned().map(Guides::new);
        if before.is_some() {
            // Their answers would keep the old graph in memory.
            model.view_jobs.clear();
        }
        let Some(exploration) = session.search.answer() else { return };
        model.selection.retain(|selector| !Selector::groups(std::slice::from_ref(selector), exploration).is_empty());
        // Another try might get further than a search that was stopped.
        if !matches!(exploration.graph.cut, Some(Cut::Stopped(Stop::Cancelled | Stop::Time))) {
            known.map(|at| kept.remove(at));
            kept.insert(0, (session.setup.clone(), model.limits.clone(), exploration.clone()));
            let totals = kept.iter().scan(0, |total, (.., it)| {
                *total += 2 * it.graph.bytes();
                Some(*total)
            });
            kept.truncate(totals.take_while(|&total| total <= MOST_KEPT_BYTES).count().clamp(1, MOST_KEPT));
            self.derived.repairs.retain(|((old, _), _)| kept.iter().any(|(.., it)| Same::of(it) == *old));
        }
    }

    fn comment(&mut self) {
        let (jobs, caches, driving) = (&self.model.jobs, &self.model.caches, self.model.driving);
        let Some(session) = &mut self.model.session else { return };
        (session.purpose, session.commentary) = Default::default();
        let Some(guides) = session.guides.as_ref().filter(|_| session.driver.playing.is_none()) else { return };
        let question = || (Same::of(guides), session.timeline.past().to_vec());
        if driving.environment == Opponent::CounterPlay {
            session.commentary = jobs.ask(&caches.commentary, question(), |(guides, run)| {
                Ok(guides.with_counter_play(|it| it.commentary(&run)))
            });
        }
        // Building the controller can take as long as the search, so it waits until somebody steps.
        if driving.system == Some(Strategy::Smart(Horizon::All))
            && session.timeline.cursor > 0
            && session
                .exploration()
                .is_some_and(|it| session.state_id().is_some_and(|state| it.game_value(state) == GameValue::Winning))
        {
            session.purpose = jobs.ask(&caches.purpose, question(), |(guides, run)| {
                let purpose = Follower::system(guides.0.clone())
                    .position(&run)
                    .and_then(|(state, memory)| guides.with_controller(|it| it.purpose(state, &memory)));
                Ok(purpose.map(|purpose| purpose.describe(guides.exploration.program())))
            });
        }
    }

    fn advise(&mut self) {
        let (model, wanted_line) = (&mut self.model, &mut self.derived.wanted_line);
        let Some(session) = &mut model.session else { return };
        (session.advice, session.line) = Default::default();
        let question = match model.driving.system {
            Some(Strategy::Smart(horizon)) if session.driver.playing.is_none() => session.advice_question(horizon),
            _ => None,
        };
        let is_solved = session.exploration().is_some_and(|it| it.graph.cut.is_none() && it.solved_game().is_some());
        if let Some(question) = question.clone().filter(|_| !is_solved) {
            session.advice = model.jobs.ask(&model.caches.advice, question, |it| Ok(it.advisor().assess(&it.state)));
        }
        let Some(event) = *wanted_line else { return };
        let assessment = session.advice.answer().and_then(|advice| advice.iter().find(|it| it.event == event));
        session.line =
            match (session.game_value_of(event).and(session.guides.as_ref()), question.zip(assessment.copied())) {
                (Some(guides), _) => model.jobs.ask(
                    &model.caches.line_after,
                    (Same::of(guides), session.timeline.past().to_vec(), event),
                    |(guides, past, event)| Ok([vec![event], guides.best_play(&[past, vec![event]].concat())].concat()),
                ),
                (None, Some(question)) => model
                    .jobs
                    .ask(&model.caches.line, question, |(it, assessment)| Ok(it.advisor().line(&it.state, assessment))),
                (None, None) => return,
            };
        if let Some(line) = session.line.answer() {
            let timeline = &mut session.timeline;
            timeline.open(&[timeline.past(), line].concat(), None, timeline.cursor);
            *wanted_line = None;
            model.notice = Some(format!(
                "The line of play, {}, lies ahead in the run. Step through it.",
                counted(line.len(), "event")
            ));
        }
    }

    /// A sweep goes on behind other views, but starts only in sight.
    fn sweep(&mut self) {
        let model = &mut self.model;
        let setup = model.session.as_ref().filter(|_| !model.sweep.axes.is_empty()).map(|it| it.setup.clone());
        let question = setup.map(|setup| SweepQuestion::new(setup, model.limits.clone(), &model.sweep.axes));
        let question =
            question.filter(|it| model.layout.shows(Tab::Sweep) || model.sweep.question.as_ref() == Some(it));
        model.sweep.job = question
            .clone()
            .map_or_else(Job::default, |it| model.jobs.ask(&model.caches.sweep, it, SweepQuestion::carry_out));
        model.sweep.question = question;
    }

    fn rebuild(&mut self) {
        let model = &mut self.model;
        let is_reading = model.log.as_ref().is_some_and(|it| it.contents.running().is_some());
        model.pending.rebuilding = Job::default();
        if !model.pending.is_due || model.session.is_none() || is_reading {
            return;
        }
        let question = Rebuilding {
            setup: Setup { config: Config::default(), ..model.setup() },
            limits: model.limits.clone(),
            open_log: model.log.as_ref().and_then(|it| Some((it.file(), Same::of(it.log()?)))),
            sets: model.pending.sets.clone(),
            operands: model.operands.clone(),
            configurations: model.configurations.iter().map(|(_, config, _)| config.clone()).collect(),
        };
        model.pending.rebuilding = model.jobs.ask(&model.caches.rebuilding, question, Rebuilding::carry_out);
        let Some(rebuilt) = model.pending.rebuilding.answer() else { return };
        model.pending.is_due = false;
        for (name, set) in &rebuilt.sets {
            match set {
                Ok(set) => {
                    model.pending.sets.retain(|(other, _)| other != name);
                    model.sets.push(set.clone());
                }
                Err(cause) => {
                    let text = format!("The set `{name}` is kept, but cannot be shown: {}", cause.headline());
                    model.problems.note(About::Set(name.clone()), Some(text));
                }
            }
        }
        for (_, config, groups) in &mut model.configurations {
            *groups = rebuilt.groups[config].clone();
        }
    }

    fn study(&mut self) {
        let model = &mut self.model;
        let sets = model.operands().map(|named| named.set.clone()).collect();
        let Some(session) = &mut model.session else { return };
        let (recipe, is_log) = (model.study.recipe(&model.selection), model.study.source.is_log());
        let sources = Sources {
            program: Some(session.program.clone()),
            exploration: session.exploration().filter(|_| recipe.origin.needs_search()).cloned(),
            log: model.log.as_ref().filter(|_| is_log).and_then(|it| Some((it.log()?.clone(), it.options))),
            sets,
        };
        let is_waiting = match model.study.source {
            TraceSource::Named(_) | TraceSource::Combined(..) => {
                model.pending.is_due && sources.sets.len() < model.study.names().len()
            }
            _ => (recipe.origin.needs_search() && sources.exploration.is_none()) || (is_log && sources.log.is_none()),
        };
        session.studied = if is_waiting {
            Job::default()
        } else {
            model.jobs.ask(&model.caches.studied, (recipe, sources), Studied::of)
        };
    }
}
