//! Keeps the explanation in step with the selection and the run.

use std::sync::Arc;

use service::diagnosis::{Defect, Slice};
use service::engine::{GroupName, Kind};
use service::explore::Exploration;
use service::logs::Log;
use service::sets::Trace;
use service::{Job, Same, Verdicts};

use crate::App;
use crate::message::Tab;
use crate::model::{Explained, OpenLog, Timeline, TraceSource};

type LoggedTrace = (Same<Verdicts>, Same<Log>, (usize, usize));

impl App {
    pub(super) fn explain(&mut self) {
        let model = &mut self.model;
        let Some(session) = &mut model.session else { return };
        if !model.layout.shows(Tab::Cause) && model.selection.is_empty() {
            return session.explained = Explained::default();
        }
        let exploration = session.exploration().cloned();
        let logged = model.log.as_ref().and_then(|log| failing_trace(log, &model.study.source, &session.timeline));
        let selection = logged.as_ref().map_or(model.selection.clone(), |(name, _)| vec![name.clone().into()]);
        let (program, timeline, explained) = (session.program.clone(), &session.timeline, &mut session.explained);
        let (jobs, caches) = (&model.jobs, &model.caches);
        // The graph can say more only of a failure that a run of the spec can have too.
        explained.is_of_log_alone = logged.as_ref().is_some_and(|(name, _)| {
            let is_watched = model.log.as_ref().is_some_and(|it| it.options.watch_only);
            let is_in_graph = |it: &Arc<Exploration>| it.groups.iter().any(|group| group.key.name(&program) == *name);
            is_watched || name.kind == Kind::Liveness || !exploration.as_ref().is_some_and(is_in_graph)
        });
        explained.defect =
            exploration.as_ref().filter(|_| !explained.is_of_log_alone).map_or_else(Job::default, |exploration| {
                let question = (Same::of(exploration), selection.clone());
                jobs.ask(&caches.defect, question, |(exploration, selection)| {
                    Ok(Defect::of(&exploration, &selection).map(Arc::new))
                })
            });
        let defect = explained.defect().cloned();
        let feedback =
            model.feedback.as_ref().filter(|(it, _)| exploration.as_ref().map(Same::of).as_ref() == Some(it));
        let feedback = feedback.map(|(_, it)| it.clone()).unwrap_or_default();
        explained.suspects = defect.as_ref().map_or_else(Job::default, |defect| {
            jobs.ask(&caches.suspects, (Same::of(defect), feedback.right.clone()), |(it, right)| {
                Ok(it.suspects().clearing(&right))
            })
        });
        let subject = exploration.as_ref().filter(|_| feedback.right.is_empty()).map(|it| (Same::of(it), selection));
        let known = self.derived.repairs.iter().find(|(other, _)| Some(other) == subject.as_ref());
        explained.repairs = match (known, defect.as_ref().zip(explained.suspects.shared_answer())) {
            (Some((_, repairs)), Some(_)) => Job::answered(repairs.clone()),
            (None, Some((defect, suspects))) => {
                let question = (Same::of(defect), Same::of(suspects), self.repair_budget);
                jobs.ask(&caches.repairs, question, |(defect, suspects, repair_budget)| {
                    Ok(Arc::new(defect.repairs(&suspects, repair_budget)))
                })
            }
            _ => Job::default(),
        };
        if explained.repairs.has_just_ended() && explained.repairs.stop().is_none() {
            self.derived.repairs.extend(subject.zip(explained.repairs.answer().cloned()));
        }
        explained.heed(feedback);
        explained.own_run.take_if(|(revision, _)| *revision != timeline.revision);
        let (_, own_run) = explained.own_run.get_or_insert_with(|| {
            let branch = timeline.branch();
            let is_stuck = || branch.states.last().is_some_and(|state| program.situation(state).dead_end.is_some());
            let fails = branch.ending.is_some() || branch.cycle_start.is_some() || is_stuck();
            (timeline.revision, fails.then(|| Arc::new(branch.trace())))
        });
        if let Some((_, question)) = logged.filter(|_| explained.is_of_log_alone || own_run.is_some()) {
            explained.run = Some(own_run.clone().unwrap_or_else(|| Arc::new(Trace::of(Vec::new(), 0))));
            return explained.account =
                jobs.ask(&caches.log_causes, question, |(verdicts, log, trace)| verdicts.causes(&log, trace));
        }
        explained.run = own_run.clone().or_else(|| defect.as_ref().map(|it| Arc::new(it.examples[0].clone())));
        let Some(run) = explained.run.clone() else { return explained.account = Job::default() };
        let keys = defect.map(|it| it.keys.clone()).unwrap_or_default();
        explained.account = jobs.ask(&caches.causes, (Same(program), run, keys), |(program, run, keys)| {
            Ok(Slice::account(&program, &run, &keys))
        });
    }
}

/// The trace that is in the stepper, if it fails, with its group. Unless the stepper has a violation of its own, one of
/// the group that is studied will do.
fn failing_trace(log: &OpenLog, source: &TraceSource, timeline: &Timeline) -> Option<(GroupName, LoggedTrace)> {
    let verdicts = log.verdicts.shared_answer()?;
    let group_of = |which: (usize, usize)| {
        Some((verdicts.traces.get(which.0)?.nth_failure(which.1)?.1.group(&verdicts.program), which))
    };
    let stepped = group_of((log.chosen, log.failure)).filter(|_| log.stepped == Some(timeline.revision));
    let studied = source.log_group().filter(|_| timeline.branch().ending.is_none());
    let (name, trace) =
        stepped.or_else(|| group_of(verdicts.groups.get(studied?).map(|it| (it[0].0 as usize, it[0].1 as usize))?))?;
    Some((name, (Same::of(verdicts), Same::of(log.log()?), trace)))
}
