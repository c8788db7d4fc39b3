//! Reading the open log, judging it, and stepping through its traces.

use service::engine::GroupName;
use service::logs::{Judge, LogOptions, Preview, ReplayOptions};
use service::sets::Trace;
use service::text::grouped;
use service::{Job, Same, Verdicts};

use crate::App;
use crate::message::{LogView, Tab};
use crate::model::{OpenLog, Study, TraceSource};

/// The stepper keeps a state for each step.
const LONGEST_RUN: usize = 1_000_000;

impl App {
    pub(super) fn judge_log(&mut self) {
        let (Some(open_log), jobs) = (&mut self.model.log, &self.model.jobs) else { return };
        let (number, (path, options)) = (open_log.number, open_log.file());
        open_log.preview = jobs.ask((number, path.clone(), options.encoding.clone()), |(_, path, encoding)| {
            Ok(Preview::of(&path, encoding)?)
        });
        open_log.contents = jobs.ask((number, path, options), |(_, path, it)| service::read_log(&path, &it));
        let (preview, contents) = (&open_log.preview, &open_log.contents);
        let is_unclear = preview.answer().and_then(Option::as_ref).is_some_and(Preview::is_unclear);
        // Whatever a flag would mend on the command line, Columns mends here.
        let needs_flag = || contents.error().is_some_and(|it| it.headline().contains(" --"));
        if preview.has_just_ended() && is_unclear && open_log.reading.is_none()
            || contents.has_just_ended() && needs_flag()
        {
            open_log.view = LogView::Columns;
        }
        open_log.verdicts = match open_log.log().zip(self.model.session.as_ref()) {
            None => Job::default(),
            Some((log, session)) => {
                let question = (Same::of(log), Same::of(&session.program), open_log.options);
                jobs.ask(question, |(log, program, options)| Verdicts::of(&log, &program, options))
            }
        };
    }

    pub(super) fn show_log(&mut self, view: LogView) {
        self.model.log.iter_mut().for_each(|log| log.view = view);
        self.model.show(Tab::Log);
    }

    pub(super) fn read_log_with(&mut self, reading: LogOptions) {
        let Some(open_log) = &mut self.model.log else { return };
        let before = open_log.file();
        open_log.reading = Some(reading);
        if open_log.file() != before {
            // The traces are others now, and have other numbers.
            *open_log =
                OpenLog { view: open_log.view, number: open_log.number, ..OpenLog::of_source(&open_log.source()) };
        }
    }

    pub(super) fn select_logged(&mut self, name: GroupName) {
        let model = &mut self.model;
        let first = model.log.as_ref().and_then(|it| it.judged()?.groups.get(&name)?.first().copied());
        model.selection.clear();
        model.study.source = match model.study.source {
            TraceSource::LogReplayed | TraceSource::LogGroupReplayed(_) => TraceSource::LogGroupReplayed(name),
            _ => TraceSource::LogGroup(name),
        };
        first.into_iter().for_each(|trace| self.open_logged(trace as usize, None));
    }

    /// A step of the log's trace that is in the stepper leaves that trace there.
    pub(super) fn open_step(&mut self, run: &Trace, step: usize) {
        let is_logged = self.model.log.as_ref().zip(self.model.session.as_ref()).is_some_and(|(log, session)| {
            let own = &session.timeline.branch().events;
            let is_alike = run.events.iter().zip(own).all(|(a, b)| a == b);
            let is_there = step <= own.len() || session.explained.is_of_log_alone;
            log.stepped == Some(session.timeline.revision) && is_alike && is_there
        });
        match is_logged && run.cycle == 0 && run.lead_in.is_empty() {
            true => self.travel(|timeline| timeline.seek(step)),
            false => self.open_trace(run, step),
        }
    }

    pub(super) fn close_log(&mut self) {
        self.model.log = None;
        self.model.show(Tab::Graph);
        if self.model.study.source.is_log() {
            self.model.study = Study { source: TraceSource::Failing, ..Study::default() };
        }
    }

    /// The stepper shows only what the spec can do, so it says where a trace goes on without it.
    pub(super) fn open_logged(&mut self, trace: usize, position: Option<usize>) {
        let (Some(open_log), Some(session)) = (&mut self.model.log, &self.model.session) else { return };
        let Some(log) = open_log.log().filter(|log| trace < log.trace_count()).cloned() else { return };
        let Ok(mut judge) = Judge::new(&session.program, ReplayOptions { watch_only: false, ..open_log.options })
        else {
            return;
        };
        open_log.chosen = trace;
        let failure = open_log.judged().and_then(|it| it.traces[trace].failure.as_ref());
        let (all, position) = (log.events(trace), position.or(failure.map(|(at, _)| *at)).unwrap_or(usize::MAX));
        let mapped: Vec<_> =
            all.iter().take(LONGEST_RUN).map_while(|&event| judge.event_of(log.label(event)).ok()).collect();
        let (events, steps): (Vec<_>, _) =
            (mapped.iter().flatten().copied().collect(), mapped.iter().take(position).flatten().count());
        self.travel(|timeline| timeline.open(&events, None, steps));
        let (Some(open_log), Some(session)) = (&mut self.model.log, &self.model.session) else { return };
        open_log.stepped = Some(session.timeline.revision);
        if open_log.verdicts.error().is_some() && events.is_empty() {
            // The log is of another system, which its own view says.
            return;
        }
        let (program, branch) = (&session.program, session.timeline.branch());
        let reason = match (events.get(branch.events.len()), branch.states.get(branch.events.len())) {
            (Some(&next), Some(state)) => {
                format!(
                    "{} is not enabled: {}",
                    program.event_name(next),
                    program.why_not(&program.situation(state), next)
                )
            }
            (None, Some(_)) if mapped.len() == LONGEST_RUN => "it holds no more".to_owned(),
            (None, Some(_)) if mapped.len() < all.len() => {
                format!("the spec has no event {}", log.label(all[mapped.len()]))
            }
            _ => return,
        };
        self.model.notice = Some(format!("The stepper stops after step {}: {reason}.", grouped(branch.events.len())));
    }
}
