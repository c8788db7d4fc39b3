//! Where it went wrong: the last moment at which a run could still pass, and how passing runs differ.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use checker::engine::EventId;
use checker::explore::{Edge, StateId};
use language::text::{listed, percent};
use traces::sets::Trace;

use crate::defect::{Defect, Passability};
use crate::finding::{Finding, Passage};

const MOST_BRANCH_POINTS: usize = 8;
const MOST_TELLING: usize = 6;
const MOST_COMPARED_STATES: usize = 5_000;

/// A run, its point of no return, and the events that could still have passed there.
type Parting<'a> = (&'a Trace, usize, Vec<EventId>);

impl Defect {
    pub fn turning_points(&self, run: &Trace) -> Vec<Passage> {
        let mut passages = vec![Passage::new("The point of no return", Some(run), self.last_chances(run))];
        passages.extend(self.branch_points());
        passages.push(Passage::new("Values that tell failing from passing", None, self.telling_values()));
        passages.retain(|passage| !passage.findings.is_empty());
        passages
    }

    /// The first step after which every run is known to fail, with its edge and the events known to leave a way.
    pub(crate) fn point_of_no_return(&self, run: &Trace) -> Option<(usize, Edge, Vec<EventId>)> {
        let mut edges = self.graph().follow(&run.events).enumerate();
        let (at, edge) = edges.find(|(_, edge)| self.passability_after(*edge) == Passability::Fails)?;
        let ways =
            self.graph().edges(edge.source).filter(|&other| self.passability_after(other) == Passability::CanPass);
        Some((at + 1, edge, ways.map(|other| other.event).collect()))
            .filter(|_| self.passability(0) != Passability::Fails)
    }

    fn last_chances(&self, run: &Trace) -> Vec<Finding> {
        let (graph, program, forced) = (self.graph(), self.program(), &self.exploration.defect_distances().forced);
        let is_open = || graph.follow(&run.events).any(|edge| self.passability_after(edge) == Passability::Unknown);
        let anybody = match self.point_of_no_return(run) {
            Some((step, edge, ways)) => {
                let instead = match &ways[..] {
                    [] => "The search was cut short, so it is not known whether a run could pass before.".to_owned(),
                    _ => format!(
                        "In its place, {} would have left a way to pass.",
                        listed(program.event_names(&ways), "or")
                    ),
                };
                let name = program.event_name(edge.event);
                let text = match edge.target.state() {
                    Some(_) => format!("After {name}, every run fails. {instead}"),
                    None => format!("The last chance is the violation itself, at {name}. {instead}"),
                };
                Finding::new(text).at_step(step).key()
            }
            None if self.passability(0) == Passability::Fails => Finding::new("Every run fails, whatever is chosen."),
            None if is_open() => Finding::new("The search was cut short, so it is not known whether there is one."),
            None => Finding::new("This run has none: at every step it could still pass."),
        };
        let lost = graph
            .follow(&run.events)
            .enumerate()
            .find(|(_, edge)| edge.target.state().is_some_and(|it| forced.has(it)));
        let system = match lost {
            _ if forced.has(0) => Some(Finding::new("The environment can force a defect from the start.").at_step(0)),
            Some((at, edge)) => {
                let text =
                    format!("After {}, no choice of the system rules a defect out.", program.event_name(edge.event));
                Some(Finding::new(text).at_step(at + 1))
            }
            None => None,
        };
        [anybody].into_iter().chain(system).collect()
    }

    /// The choices at which the failing runs lose their last chance, most used first, each with such a run.
    fn branch_points(&self) -> Vec<Passage> {
        let program = self.program();
        let mut points: BTreeMap<EventId, Vec<Parting<'_>>> = BTreeMap::new();
        for (run, (step, edge, ways)) in
            self.sample.failing.iter().filter_map(|run| Some((run, self.point_of_no_return(run)?)))
        {
            if !ways.is_empty() {
                points.entry(edge.event).or_default().push((run, step, ways));
            }
        }
        let mut points: Vec<_> = points.into_iter().collect();
        points.sort_by_key(|(_, runs)| Reverse(runs.len()));
        let passage = |(rank, (event, runs)): (usize, &(EventId, Vec<Parting<'_>>))| {
            let (run, step, ways) = runs.iter().min_by_key(|(_, step, _)| *step)?;
            let (share, ways) =
                (percent(runs.len(), self.sample.failing.len()), listed(program.event_names(ways), "or"));
            let text =
                format!("{share} part at {}. In the earliest, {ways} could still pass.", program.event_name(*event));
            let title = if rank == 0 { "Where failing runs part from passing ones" } else { "" };
            Some(Passage::new(title, Some(run), [Finding::new(text).at_step(*step)]))
        };
        points.iter().take(MOST_BRANCH_POINTS).enumerate().filter_map(passage).collect()
    }

    /// Compares the states in which the runs fail with those in which the same event, or any end, does no harm.
    fn telling_values(&self) -> Vec<Finding> {
        let (graph, program) = (self.graph(), self.program());
        let event = self.examples[0].events.last().copied().filter(|_| self.keys[0].event.is_some());
        let is_like = |tail: &Trace| event.is_none() || tail.events.first().copied() == event;
        let failing: Vec<StateId> =
            self.exits.iter().filter(|(_, tail)| is_like(tail)).map(|(&state, _)| state).collect();
        let has_ends = graph.state_ids().any(|state| graph.ends_normally(state));
        let is_harmless = |&state: &StateId| match event {
            Some(event) => graph.edge_by(state, event).is_some_and(|edge| edge.target.state().is_some()),
            None if has_ends => graph.ends_normally(state),
            None => self.passability(state) == Passability::CanPass && !self.exits.contains_key(&state),
        };
        let all = [failing, graph.state_ids().filter(is_harmless).collect()];
        let is_sampled = all.iter().any(|states| states.len() > MOST_COMPARED_STATES);
        let sides = all.map(|states| {
            states.iter().copied().step_by(states.len() / (MOST_COMPARED_STATES + 1) + 1).collect::<Vec<_>>()
        });
        let mut counts: BTreeMap<_, ([usize; 2], StateId)> = BTreeMap::new();
        for (side, states) in sides.iter().enumerate() {
            for (&state, attribute) in
                states.iter().flat_map(|state| std::iter::repeat(state).zip(program.all_attributes()))
            {
                counts
                    .entry((attribute, program.attribute_value(graph.state(state), attribute)))
                    .or_insert(([0; 2], state))
                    .0[side] += 1;
            }
        }
        let gap =
            |counts: &[usize; 2]| counts[0] as f64 / sides[0].len() as f64 - counts[1] as f64 / sides[1].len() as f64;
        let mut telling: Vec<_> = counts.into_iter().filter(|(_, (counts, _))| gap(counts) >= 0.25).collect();
        telling.sort_by(|(_, (a, _)), (_, (b, _))| gap(b).total_cmp(&gap(a)));
        let occasion =
            event.map_or("the run fails".to_owned(), |event| format!("{} violates", program.event_name(event)));
        let finding = |((attribute, _), (counts, state)): ((_, i64), ([usize; 2], StateId))| {
            let [name, value] = program.attribute_text(graph.state(state), attribute);
            let [failing, passing] = [0, 1].map(|side| percent(counts[side], sides[side].len()));
            let states = match (is_sampled, graph.cut) {
                (true, None) => "a sample of the states",
                (true, Some(_)) => "a sample of the states explored",
                (false, None) => "the states",
                (false, Some(_)) => "the states explored",
            };
            Finding::new(format!(
                "{name} is {value} in {failing} of {states} where {occasion}, and in {passing} of the harmless ones."
            ))
        };
        telling.into_iter().take(MOST_TELLING).map(finding).collect()
    }
}
