//! Reading the open log, judging it, and stepping through its traces.

use crate::app::App;
use crate::app::message::Tab;
use crate::app::model::{Study, TraceSource};
use crate::logs::{Judge, ReplayOptions};
use crate::service::{self, Job, Same, Verdicts};
use crate::text::grouped;

/// The stepper keeps a state for each step.
const LONGEST_RUN: usize = 1_000_000;

impl App {
    pub(super) fn judge_log(&mut self) {
        let (Some(open_log), jobs) = (&mut self.model.log, &self.model.jobs) else { return };
        open_log.contents =
            jobs.ask((open_log.number, open_log.path.clone()), |(_, path)| service::read_log(&path, None));
        open_log.verdicts = match open_log.log().zip(self.model.session.as_ref()) {
            None => Job::default(),
            Some((log, session)) => {
                let question = (Same::of(log), Same::of(&session.program), open_log.options);
                jobs.ask(question, |(log, program, options)| Verdicts::of(&log, &program, options))
            }
        };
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
        let Some(session) = &self.model.session else { return };
        let (program, branch) = (&session.program, session.timeline.branch());
        let reason = match (events.get(branch.events.len()), branch.states.get(branch.events.len())) {
            (Some(&next), Some(state)) => {
                format!(
                    "{} is not enabled: {}",
                    program.event_name(next),
                    program.standing(&program.situation(state), next).describe(program)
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
