//! Keeps everything that follows from the model in step with it: the program, its graph, the advice and the traces.

use std::sync::Arc;

use crate::app::App;
use crate::app::message::Tab;
use crate::app::model::{Baseline, Lookout, Material, Moment, NamedSet, Opponent, Rebuilder, Session, Setup, Stops};
use crate::app::worker::{Job, Same};
use crate::budget::{self, Stop};
use crate::engine::Program;
use crate::explore::play::{Adversary, Advisor, Assessment, Line, Strategy};
use crate::explore::{Cut, Exploration, Limits};
use crate::spec::Diagnostics;
use crate::text::counted;
use crate::traces::Selector;

/// Recent explorations are kept, so that going back to one takes no time.
const MOST_KEPT: usize = 12;
const MOST_KEPT_BYTES: usize = 1 << 30;

type Rebuilt = (Vec<Result<NamedSet, Diagnostics>>, Vec<(String, Baseline)>);

#[derive(Default)]
pub(in crate::app) struct Derived {
    compiled: Job<Setup, Result<Arc<Program>, Diagnostics>>,
    kept: Vec<(Setup, Limits, Arc<Exploration>)>,
    pub(super) wanted_line: Option<Assessment>,
    line: Job<(Lookout, Assessment), Line>,
    pub(super) tickets: u64,
    rebuilt: Job<(), Rebuilt>,
}

impl App {
    pub(in crate::app) fn derive(&mut self, context: &egui::Context) {
        self.compile();
        self.explore();
        self.keep_playing(context);
        self.advise();
        self.judge_log();
        self.rebuild();
        self.study();
        self.explain();
        let Some(session) = &mut self.model.session else { return };
        if session.stops.breakpoints != self.model.breakpoints {
            session.stops = Arc::new(Stops::new(&session.program, &self.model.breakpoints));
        }
        if session.moment.stamp != (session.timeline.revision, session.timeline.cursor) {
            session.moment = Moment::of(&session.program, &session.timeline);
        }
    }

    fn compile(&mut self) {
        let (model, derived) = (&mut self.model, &mut self.derived);
        let setup = model.setup();
        let kept = derived
            .kept
            .iter()
            .find(|(other, ..)| *other == setup)
            .map(|(.., exploration)| exploration.program().clone());
        derived.compiled.ask(&self.workers, setup.clone(), |setup| kept.map_or_else(|| setup.compile(), Ok));
        match derived.compiled.take() {
            None => {}
            Some(Ok(_)) if model.session.as_ref().is_some_and(|session| session.setup == setup) => model.broken = None,
            Some(Ok(program)) => {
                let (session, stop) =
                    Session::new(setup, program, &model.breakpoints, model.session.as_ref(), model.pending.runs.take());
                (model.session, model.broken, self.hover) = (Some(session), None, None);
                model.notice = stop.or(model.notice.take());
            }
            Some(Err(problems)) => {
                model.broken = Some(problems);
                if model.session.is_none() {
                    model.show(Tab::Source);
                }
            }
        }
    }

    fn explore(&mut self) {
        let (model, kept) = (&mut self.model, &mut self.derived.kept);
        let Some(session) = &mut model.session else { return };
        let is_it = |(_, limits, it): &(Setup, Limits, Arc<Exploration>)| {
            *limits == model.limits && Arc::ptr_eq(it.program(), &session.program)
        };
        let (known, program) = (kept.iter().position(is_it), session.program.clone());
        let ready = known.map(|at| kept[at].2.clone());
        let has_arrived = session.search.ask(&self.workers, model.limits.clone(), move |limits| {
            let search =
                || Exploration::as_far_as_possible(program.clone(), &limits, 0.8).map(Exploration::with_outlook);
            let explored = || budget::current().narrowed(limits.time, Some(limits.memory)).run(search).flatten();
            ready.unwrap_or_else(|| {
                Arc::new(explored().unwrap_or_else(|stop| std::panic::resume_unwind(Box::new(stop))))
            })
        });
        let Some(exploration) = session.search.current().filter(|_| has_arrived) else { return };
        model.selection.retain(|selector| !Selector::groups(std::slice::from_ref(selector), exploration).is_empty());
        if exploration.graph.cut != Some(Cut::Stopped(Stop::Cancelled)) {
            known.map(|at| kept.remove(at));
            kept.insert(0, (session.setup.clone(), model.limits.clone(), exploration.clone()));
            let totals = kept.iter().scan(0, |total, (.., it)| {
                *total += 2 * it.graph.bytes();
                Some(*total)
            });
            kept.truncate(totals.take_while(|&total| total <= MOST_KEPT_BYTES).count().clamp(1, MOST_KEPT));
        }
    }

    fn advise(&mut self) {
        let (model, derived) = (&mut self.model, &mut self.derived);
        let Some(session) = &mut model.session else { return };
        let target = session.exploration().filter(|_| model.driving.environment == Opponent::Adversary).and_then(
            |exploration| Some((Same::of(exploration), Selector::groups(&model.selection, exploration).first()?.key)),
        );
        match target {
            None => session.adversary = Job::default(),
            Some(target) => {
                _ = session.adversary.ask(&self.workers, target, |(exploration, key)| {
                    let group = exploration.0.groups.iter().find(|group| group.key == key)?;
                    Some(Arc::new(Adversary::new(exploration.0.clone(), group)))
                })
            }
        }
        let lookout = match model.driving.system {
            Some(Strategy::Smart(horizon)) if session.driver.playing.is_none() => session.lookout(horizon),
            _ => None,
        };
        let Some(lookout) = lookout else { return session.advice = Job::default() };
        let advisor = |program| {
            move |(_, horizon, exploration): &Lookout| {
                Advisor::new(program, *horizon, exploration.clone().map(|it| it.0))
            }
        };
        let for_ratings = advisor(session.program.clone());
        session.advice.ask(&self.workers, lookout.clone(), move |lookout| for_ratings(&lookout).assess(&lookout.0));

        let Some(assessment) = derived.wanted_line else { return derived.line = Job::default() };
        let for_line = advisor(session.program.clone());
        derived
            .line
            .ask(&self.workers, (lookout, assessment), move |(lookout, it)| for_line(&lookout).line(&lookout.0, it));
        if let Some(line) = derived.line.take() {
            let timeline = &mut session.timeline;
            timeline.open(&[&timeline.branch().events[..timeline.cursor], &line].concat(), None, timeline.cursor);
            derived.wanted_line = None;
            model.notice = Some(format!(
                "The line of play, {}, lies ahead in the run. Step through it.",
                counted(line.len(), "event")
            ));
        }
    }

    fn rebuild(&mut self) {
        let model = &mut self.model;
        if !model.pending.is_due
            || model.session.is_none()
            || model.log.as_ref().is_some_and(|it| it.contents.current().is_none())
        {
            return;
        }
        let log = model.log.as_ref().and_then(|it| Some((it.path.clone(), it.log()?.clone())));
        let (setup, limits, sets, configurations) =
            (model.setup(), model.limits.clone(), model.pending.sets.clone(), model.configurations.clone());
        self.derived.rebuilt.ask(&self.workers, (), move |()| {
            let mut rebuilder = Rebuilder::new(setup, limits, log);
            let failure = |name, cause: Diagnostics| {
                Diagnostics::plain(format!("The set `{name}` is kept, but cannot be shown: {}", cause.headline()))
            };
            let sets = sets
                .iter()
                .map(|(name, it)| rebuilder.named_set(name, it).map_err(|cause| failure(name, cause)))
                .collect();
            (sets, configurations.into_iter().map(|(name, tweaks, _)| (name, rebuilder.baseline(&tweaks))).collect())
        });
        let Some((sets, baselines)) = self.derived.rebuilt.take() else { return };
        model.pending.is_due = false;
        for set in sets {
            match set {
                Ok(set) => {
                    let is_wanted = model.pending.sets.extract_if(.., |(name, _)| *name == set.name).count() > 0;
                    model.sets.extend(is_wanted.then_some(set));
                }
                Err(problem) => model.problem = Some(problem.headline()),
            }
        }
        for (name, baseline) in baselines {
            model
                .configurations
                .iter_mut()
                .filter(|(other, ..)| *other == name)
                .for_each(|(.., it)| *it = baseline.clone());
        }
    }

    fn study(&mut self) {
        let model = &mut self.model;
        let named = model.operands().map(|named| Same::of(&named.set)).collect();
        let (Some(session), is_log) = (&mut model.session, model.study.origin.is_log()) else { return };
        let material = Material {
            program: Same::of(&session.program),
            exploration: session.exploration().filter(|_| !is_log).map(Same::of),
            log: model.log.as_ref().filter(|_| is_log).and_then(|it| Some((Same::of(it.log()?), it.options))),
            selection: model.selection.clone(),
            named,
        };
        if material.exploration.is_none() && material.log.is_none() {
            return session.studied = Job::default();
        }
        session
            .studied
            .ask(&self.workers, (material, model.study.clone()), |(material, study)| study.carry_out(&material));
    }
}
