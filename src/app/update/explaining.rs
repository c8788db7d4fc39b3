//! Keeps the explanation in step with the selection and the run, and tries its repairs.

use std::sync::Arc;

use crate::app::App;
use crate::app::message::Tab;
use crate::app::model::Explained;
use crate::explain::{Defect, Slice};
use crate::service::{Job, Same};

impl App {
    pub(super) fn explain(&mut self) {
        let model = &mut self.model;
        let Some(session) = &mut model.session else { return };
        if !model.layout.shows(Tab::Explain) && model.shows_marks != Some(true) {
            return session.explained = Explained::default();
        }
        let (program, timeline, explained) = (session.program.clone(), &session.timeline, &mut session.explained);
        let jobs = &model.jobs;
        explained.defect = session.search.answer().map_or_else(Job::default, |exploration| {
            let question = (Same::of(exploration), model.selection.clone());
            jobs.ask(question, |(exploration, selection)| Ok(Defect::of(&exploration, &selection).map(Arc::new)))
        });
        let defect = explained.defect().cloned();
        explained.suspects =
            defect.as_ref().map_or_else(Job::default, |defect| jobs.ask(Same::of(defect), |it| Ok(it.suspects())));
        explained.own_run.take_if(|(revision, _)| *revision != timeline.revision);
        let (_, own_run) = explained.own_run.get_or_insert_with(|| {
            let branch = timeline.branch();
            let is_stuck = || branch.states.last().is_some_and(|state| program.situation(state).dead_end.is_some());
            let fails = branch.ending.is_some() || branch.cycle_start.is_some() || is_stuck();
            (timeline.revision, fails.then(|| Arc::new(branch.trace())))
        });
        explained.run = own_run.clone().or_else(|| defect.as_ref().map(|it| Arc::new(it.examples[0].clone())));
        let Some(run) = explained.run.clone() else { return explained.account = Job::default() };
        let keys = defect.map(|it| it.keys.clone()).unwrap_or_default();
        explained.account =
            jobs.ask((Same(program), run, keys), |(program, run, keys)| Ok(Slice::account(&program, &run, &keys)));
    }

    pub(super) fn try_repair(&mut self, description: String, text: &str) {
        let model = &mut self.model;
        let earlier = model.repair_on_trial().map(|it| format!("{it} "));
        // The repair is of the running text, so applying it would overwrite edits made since.
        if earlier.is_none() && model.document.edited != model.document.running {
            return model.problem =
                Some("The editor has changes that are not running. Try or save them first.".to_owned());
        }
        model.document.running = text.into();
        model.trial = Some((earlier.unwrap_or_default() + &description, model.document.running.clone()));
    }

    pub(super) fn apply_repair(&mut self, wanted: bool) {
        let model = &mut self.model;
        match model.repair_on_trial() {
            None => {}
            Some(_) if wanted => {
                model.document.edited = model.document.running.clone();
                model.notice = Some("The repair is in the editor. Save to write it to the file.".to_owned());
            }
            Some(_) => model.document.running = model.document.edited.clone(),
        }
        model.trial = None;
    }
}
