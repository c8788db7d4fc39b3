//! The different ways into one group: runs whose slices use a place or a causal link that no earlier one used.

use checker::budget;
use checker::explore::Edge;
use language::Span;
use language::text::{counted, grouped};
use rustc_hash::FxHashSet;
use traces::sets::Trace;

use super::slice::{Cause, Role, Slice};
use crate::defect::Defect;
use crate::finding::{Finding, Passage};
use crate::runs::replay::{Replay, Replayer};

const MOST_TRIED: usize = 3_000;
/// For all of them together, as [`Defect::cost_of_replaying`] counts it.
const MOST_REPLAYED: usize = 2_000_000;
const MOST_NOVELTIES: usize = 5;

/// A place in the source, the part that it plays, and the signature of the event that it plays it with.
type Link = (Span, Role, Option<usize>);

fn link(replay: &Replay, cause: &Cause) -> Link {
    let step = cause.step.filter(|_| matches!(cause.role, Role::Moved | Role::Requested));
    (cause.span, cause.role, step.map(|step| replay.program.signature_of(replay.events[step - 1])))
}

impl Defect {
    /// Tries a shortest run through each transition that can lead into the group, shortest first. The last passage
    /// says how far that went.
    pub fn patterns(&self) -> Vec<Passage> {
        let (runs, total, are_all) = self.candidates();
        let (mut replayer, mut known, mut patterns) = (Replayer::new(self.program()), FxHashSet::default(), Vec::new());
        let mut tried = 0;
        for run in runs.iter().take_while(|_| budget::stopped().is_none()) {
            tried += 1;
            budget::announce(format!("Slicing run {} of {}", grouped(tried), grouped(runs.len())));
            let mut novelties = |run: &Trace| {
                let replay = replayer.replay(run);
                let causes = Slice::without_deadlines(&replay, &self.keys).causes.into_iter();
                let new: Vec<(Link, Cause)> =
                    causes.map(|it| (link(&replay, &it), it)).filter(|(it, _)| !known.contains(it)).collect();
                Some((replay, new)).filter(|(_, new)| !new.is_empty())
            };
            // What is new only in a detour that the failure does not need is no other cause.
            let Some(run) = novelties(run).map(|_| self.shrink(run)) else { continue };
            let Some((replay, mut new)) = novelties(&run) else { continue };
            new.retain(|(link, _)| known.insert(*link));
            let events = Finding::new(self.program().event_names(&run.events).join(" › ")).at_step(run.events.len());
            let told = new.iter().filter(|_| !patterns.is_empty()).take(MOST_NOVELTIES).map(|(_, cause)| {
                let occasion = cause
                    .step
                    .filter(|_| !cause.role.is_omission())
                    .map(|it| format!(" at {}", replay.name_of_step(it)));
                let text = format!("New{}: {}", occasion.unwrap_or_default(), cause.text);
                Finding { text, depth: 1, is_key: false, ..cause.finding() }
            });
            let title = format!("Pattern {}, in {}", patterns.len() + 1, counted(run.events.len(), "event"));
            let pattern = Passage::new(title, Some(&run), [events].into_iter().chain(told));
            patterns.push(pattern);
        }
        let extent = match tried >= runs.len() && are_all {
            true if self.graph().cut.is_some() => {
                "The search was incomplete, so there may be more patterns.".to_owned()
            }
            true => format!(
                "A shortest failing run was tried through each of the {} on the way.",
                counted(total, "transition")
            ),
            false => format!(
                "Only {} were tried, for {} on the way. There may be more patterns.",
                counted(tried, "run"),
                counted(total, "transition")
            ),
        };
        patterns.push(Passage::new("How far the search went", None, [Finding::new(extent)]));
        patterns
    }

    /// Also gives the number of transitions, and whether each has its run.
    fn candidates(&self) -> (Vec<Trace>, usize, bool) {
        let graph = self.graph();
        let leads_there = |edge: &Edge| edge.target.state().is_some_and(|it| it != edge.source && self.to_exit.has(it));
        let edges = || graph.state_ids().flat_map(|state| graph.edges(state)).filter(leads_there);
        let through = |edge: Edge| {
            let onward: Vec<Edge> =
                [edge].into_iter().chain(self.to_exit.descent(graph, edge.target.state()?)).collect();
            let tail = self.exits.get(&onward.last()?.target.state()?)?;
            let events = graph.path_to(edge.source).into_iter().chain(onward.iter().map(|edge| edge.event));
            Some(Trace::of(events.chain(tail.events.iter().copied()).collect(), tail.cycle))
        };
        let mut all = self.examples.iter().cloned().chain(edges().filter_map(through));
        let (mut runs, mut cost) = (Vec::new(), 0);
        while let Some(run) = (runs.len() < MOST_TRIED && cost < MOST_REPLAYED).then(|| all.next()).flatten() {
            cost += self.cost_of_replaying(&run);
            runs.push(run);
        }
        runs.sort_by(|a, b| (a.events.len(), &a.events).cmp(&(b.events.len(), &b.events)));
        runs.dedup();
        (runs, edges().count(), all.next().is_none())
    }
}
