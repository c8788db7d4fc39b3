//! Reading the open log, judging it, and stepping through its traces.

use crate::app::App;
use crate::app::message::Tab;
use crate::app::model::{Logbook, Origin, Study, Verdicts};
use crate::app::worker::Same;
use crate::logs::{Judge, ReplayOptions};
use crate::text::grouped;

/// The stepper keeps a state for each step.
const LONGEST_RUN: usize = 1_000_000;

impl App {
    pub(super) fn judge_log(&mut self) {
        let Some(logbook) = &mut self.model.log else { return };
        logbook.contents.ask(&self.workers, logbook.path.clone(), |path| Logbook::read(&path));
        let Some((log, session)) = logbook.log().zip(self.model.session.as_ref()) else { return };
        let hearing = (Same::of(log), Same::of(&session.program), logbook.options);
        logbook
            .verdicts
            .ask(&self.workers, hearing, |(log, program, options)| Verdicts::of(&log.0, &program.0, options));
    }

    pub(super) fn close_log(&mut self) {
        self.model.log = None;
        self.model.show(Tab::Graph);
        if self.model.study.origin.is_log() {
            self.model.study = Study { origin: Origin::Failing, ..Study::default() };
        }
    }

    /// The stepper shows only what the spec can do, so it says where a trace goes on without it.
    pub(super) fn open_logged(&mut self, trace: usize, position: Option<usize>) {
        let (Some(logbook), Some(session)) = (&mut self.model.log, &self.model.session) else { return };
        let Some(log) = logbook.log().filter(|log| trace < log.trace_count()).cloned() else { return };
        let Ok(mut judge) = Judge::new(&session.program, ReplayOptions { watch_only: false, ..logbook.options }) else {
            return;
        };
        logbook.chosen = trace;
        let failure = logbook.judged().and_then(|it| it.traces[trace].failure.as_ref());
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
