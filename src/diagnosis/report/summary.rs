//! A failing run in at most five lines: what went wrong, the decisive step, and the likely cause.

use checker::engine::{Enabledness, EventId, Kind};
use language::Side;
use traces::sets::Trace;

use crate::causes::slice::{Role, Slice};
use crate::defect::Defect;
use crate::finding::{DECISIVE, Finding, Passage};
use crate::repairs::{Repair, Repairs};
use crate::runs::replay::{Replay, Replayer};
use crate::runs::why::Why;
use crate::subject::Subject;
use crate::suspects::Suspects;

/// A longer `doc` would crowd the summary.
const LONGEST_DOC: usize = 120;

pub(crate) const TITLE: &str = "In short";

impl Defect {
    /// Until there are repairs, it says less.
    pub fn summary(&self, run: &Trace, suspects: &Suspects, repairs: Option<&Repairs>) -> Passage {
        let replay = Replayer::new(self.program()).replay(run);
        let slice = Slice::of(&replay, &self.keys);
        let best = repairs.and_then(|it| it.found[..it.convincing()].first());
        // A repaired program numbers its events anew.
        let comparable = best.filter(|it| it.program.host.is_none());
        let decisive =
            comparable.and_then(|it| self.step_that_changes(&replay, run, it)).or_else(|| self.last_chance(run));
        let remedy = repairs.map(|repairs| match best {
            Some(best) => Finding::new(format!("Best repair: {}", best.labelled())),
            None => Finding::new(repairs.extent()),
        });
        let lines = [
            what_went_wrong(&replay, &slice),
            slice.deepest_omission(&replay),
            decisive,
            self.likely_cause(suspects, repairs),
            remedy,
        ];
        Passage::new(TITLE, Some(run), lines.into_iter().flatten())
    }

    fn likely_cause(&self, suspects: &Suspects, repairs: Option<&Repairs>) -> Option<Finding> {
        let blame = suspects.blame.describe();
        let Some(repairs) = repairs else { return blame.map(Finding::new) };
        let mended = repairs.found[..repairs.convincing()].first().and_then(|it| it.subjects().next());
        let first = suspects.ranking.iter().find(|it| Some(it.subject) == mended).or(suspects.ranking.first())?;
        let opening = if repairs.convincing() > 0 {
            "The likely cause is"
        } else {
            "The cause is not clear. The first suspect is"
        };
        let text = format!("{opening} {}. {}", first.subject.title(&self.program().spec), blame.unwrap_or_default());
        let span = Some(first.span).filter(|_| !matches!(first.subject, Subject::Missing(_)));
        Some(Finding { span, ..Finding::new(text.trim_end()).key() })
    }

    /// Where the run and the repaired spec part.
    fn step_that_changes(&self, replay: &Replay, run: &Trace, repair: &Repair) -> Option<Finding> {
        let (old, program) = (self.program(), repair.program.as_ref());
        let repaired = Replayer::new(&repair.program).replay(run);
        let (time, is_new) = (repaired.events.len(), |instance: usize| {
            old.spec.scenarios.iter().all(|it| it.name != program.scenario(instance).name)
        });
        let decisive = |step: usize, sequel: String| {
            let text = format!("{DECISIVE} {}{sequel}.", replay.name_of_step(step));
            Some(Finding::new(text).at_step(step))
        };
        let Some(&event) = run.events.get(time).filter(|_| time < repaired.states.len()) else {
            // The same run is no defect any more, because something new is owed or on offer at its end.
            let last = repaired.states.len().checked_sub(1)?;
            let since = program
                .active_instances(&repaired.states[last])
                .filter(|&it| is_new(it))
                .find_map(|it| started(&repaired, it, last))?;
            return decisive(since, ", which nothing follows up".to_owned());
        };
        let situation = repaired.situation(time);
        if let Enabledness::Prevented(blocks) = program.enabledness(&situation, event)
            && let Some(since) =
                blocks.iter().filter(|(it, _)| is_new(*it)).find_map(|(it, _)| started(&repaired, *it, time))
            && program.side(event) == Side::Environment
        {
            return decisive(
                since,
                format!(": nothing keeps {} from coming at step {}", program.event_name(event), time + 1),
            );
        }
        let is_novel = |it: &&_| program.side(**it) == Side::System && !replay.situation(time).enabled.contains(it);
        let with_reason = |&other: &EventId| {
            let why = Why::of(old, &replay.situation(time), other, (&[], &[]));
            let about_repair =
                why.false_guards.iter().find(|it| it.breakdown.names().any(|name| repair.places[0].0 == name));
            let reason = about_repair
                .and_then(|it| it.breakdown.facts(true).into_iter().chain(it.breakdown.facts(false)).next());
            (program.event_name(other), reason.map(|it| format!(", but {it}")).unwrap_or_default())
        };
        match situation.enabled.iter().find(is_novel).map(with_reason) {
            Some((other, but)) if program.side(event) == Side::Environment => {
                decisive(time, format!(": {other} should follow{but}"))
            }
            Some((other, but)) => decisive(time + 1, format!(": {other} could have come in its place{but}")),
            None => decisive(time + 1, ", which comes when it should not".to_owned()),
        }
    }

    fn last_chance(&self, run: &Trace) -> Option<Finding> {
        let (step, edge, _) = self.point_of_no_return(run)?;
        let text = format!("{DECISIVE} {}: after it, every run fails.", self.program().event_name(edge.event));
        Some(Finding::new(text).at_step(step)).filter(|_| edge.target.state().is_some())
    }
}

/// The last step up to `time` that triggered an instance.
fn started(replay: &Replay, instance: usize, time: usize) -> Option<usize> {
    replay.moves_back(instance, time).find(|(step, movement)| movement.started && *step > 0).map(|(step, _)| step)
}

fn what_went_wrong(replay: &Replay, slice: &Slice) -> Option<Finding> {
    let Some(cause) = slice.causes.iter().find(|it| it.role == Role::Violated) else {
        let first = replay.events.len() - replay.cycle + 1;
        return (replay.cycle > 0)
            .then(|| Finding::new("The system goes round for ever, and never hands over.").at_step(first));
    };
    let is_broken = replay.ending().is_some_and(|it| it.kind == Kind::Safety) && cause.scenario.is_some();
    let occasion = replay.last_event().map(|it| replay.program.event_name(it));
    let occasion = occasion.map(|it| if is_broken { format!("{it} violates ") } else { format!("At {it}, ") });
    let occasion = occasion.unwrap_or_default();
    // The author's words say what was wanted; an `Assert`'s message has said so already.
    let spec = &replay.program.spec;
    let doc =
        cause.scenario.filter(|_| !spec.messages.contains_key(&cause.span)).map(|it| spec.scenarios[it].doc.trim());
    let doc = doc.filter(|it| (1..=LONGEST_DOC).contains(&it.len()) && !it.contains('\n'));
    let doc = doc.map(|it| format!(" It says: \"{it}\"")).unwrap_or_default();
    Some(Finding { text: format!("{occasion}{}{doc}", cause.text), ..cause.finding() })
}

impl Slice {
    /// Of all that failed to happen, what stood in the way for longest.
    fn deepest_omission(&self, replay: &Replay) -> Option<Finding> {
        let is_about_waiting = |id: usize| {
            let mut above =
                std::iter::successors(Some(id), |&it| self.causes[it].parent).map(|it| self.causes[it].role);
            above.clone().any(|it| it == Role::Awaited) && above.all(|it| it.is_omission() || it == Role::Violated)
        };
        let obstacles = self
            .causes
            .iter()
            .enumerate()
            .filter(|(id, it)| matches!(it.role, Role::Prevented | Role::FalseCondition) && is_about_waiting(*id));
        let lasted = |cause: &crate::causes::slice::Cause| cause.since.map(|since| replay.events.len() - since);
        let (_, cause) =
            obstacles.max_by_key(|(id, it)| (lasted(it), it.role == Role::Prevented, std::cmp::Reverse(*id)))?;
        let since =
            cause.since.map(|it| format!("Since {} at step {it}, ", replay.name_of_step(it))).unwrap_or_default();
        Some(Finding { text: format!("{since}{}", cause.text), is_key: false, ..cause.finding() })
    }
}
