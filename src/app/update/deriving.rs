//! Keeps everything that follows from the model in step with it: the program, its graph, the advice and the traces.

use std::sync::Arc;

use crate::app::App;
use crate::app::message::Tab;
use crate::app::model::{Lookout, Moment, Opponent, Session, Setup, Stops};
use crate::app::worker::{Job, Same};
use crate::engine::Program;
use crate::explore::play::{Adversary, Advisor, Assessment, Line, Strategy};
use crate::explore::{Cut, Exploration, Limits};
use crate::spec::Diagnostics;
use crate::text::counted;
use crate::traces::Selector;

/// Recent explorations are kept, so that going back to one takes no time.
const MOST_KEPT: usize = 12;
const MOST_KEPT_BYTES: usize = 1 << 30;

#[derive(Default)]
pub(in crate::app) struct Derived {
    compiled: Job<Setup, Result<Arc<Program>, Diagnostics>>,
    kept: Vec<(Setup, Limits, Arc<Exploration>)>,
    pub(super) wanted_line: Option<Assessment>,
    line: Job<(Lookout, Assessment), Line>,
    pub(super) tickets: u64,
}

impl App {
    pub(in crate::app) fn derive(&mut self, context: &egui::Context) {
        self.compile();
        self.explore();
        self.keep_playing(context);
        self.advise();
        self.study();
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
        let setup = Setup {
            name: model.document.name.clone(),
            text: model.document.running.clone(),
            tweaks: model.tweaks.clone(),
        };
        let kept = derived
            .kept
            .iter()
            .find(|(other, ..)| *other == setup)
            .map(|(.., exploration)| exploration.program().clone());
        derived.compiled.ask(&self.workers, setup.clone(), |setup, _| kept.map_or_else(|| setup.compile(), Ok));
        match derived.compiled.take() {
            None => {}
            Some(Ok(_)) if model.session.as_ref().is_some_and(|session| session.setup == setup) => model.broken = None,
            Some(Ok(program)) => {
                let (session, stop) = Session::new(setup, program, &model.breakpoints, model.session.as_ref());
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
        let has_arrived = session.search.ask(&self.workers, model.limits.clone(), |limits, progress| {
            let exploration = ready.unwrap_or_else(|| Arc::new(Exploration::of(program, &limits, &progress)));
            exploration.outlook();
            exploration
        });
        let Some(exploration) = session.search.current().filter(|_| has_arrived) else { return };
        model.selection.retain(|selector| !Selector::groups(std::slice::from_ref(selector), exploration).is_empty());
        if exploration.graph.cut != Some(Cut::Cancelled) {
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
                _ = session.adversary.ask(&self.workers, target, |(exploration, key), _| {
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
        session.advice.ask(&self.workers, lookout.clone(), move |lookout, progress| {
            for_ratings(&lookout).assess(&lookout.0, &progress)
        });

        let Some(assessment) = derived.wanted_line else { return derived.line = Job::default() };
        let for_line = advisor(session.program.clone());
        derived.line.ask(&self.workers, (lookout, assessment), move |(lookout, it), progress| {
            for_line(&lookout).line(&lookout.0, it, &progress)
        });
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

    fn study(&mut self) {
        let model = &mut self.model;
        let Some((session, exploration)) =
            model.session.as_mut().and_then(|it| it.exploration().map(Same::of).map(|same| (it, same)))
        else {
            return;
        };
        let named = model.study.names().into_iter().filter_map(|name| model.sets.iter().find(|set| set.name == *name));
        let inquiry = (
            exploration,
            model.selection.clone(),
            model.study.clone(),
            named.map(|named| Same::of(&named.set)).collect(),
        );
        session.studied.ask(&self.workers, inquiry, |(exploration, selection, study, named), progress| {
            study.carry_out(
                &exploration.0,
                &selection,
                &named.into_iter().map(|set| set.0).collect::<Vec<_>>(),
                progress,
            )
        });
    }
}
