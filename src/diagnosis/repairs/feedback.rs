//! What the author says of the repairs, and what to ask where only the author can choose.

use checker::engine::{EventId, Program};
use language::ScenarioKind;

use super::{Repair, Repairs};
use crate::new_scenario::NewScenario;
use crate::same_runs::{first_difference, has_run};
use crate::subject::Subject;

/// Questions come from the differences between this many repairs.
const MOST_COMPARED: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Feedback {
    /// Runs, each with whether it should be possible.
    pub answers: Vec<(Vec<EventId>, bool)>,
    /// The descriptions of repairs.
    pub rejected: Vec<String>,
    /// What is not to be changed.
    pub right: Vec<Subject>,
}

impl Feedback {
    /// For each answer, the text of a `Test` that says the same.
    pub fn tests(&self, program: &Program) -> impl Iterator<Item = String> {
        let tests = self.answers.iter().map(|(run, is_possible)| NewScenario::test(program, run, *is_possible));
        tests.map(|it| it.text(&program.spec, ScenarioKind::Test, ""))
    }

    fn allows(&self, repair: &Repair) -> bool {
        !self.rejected.iter().any(|it| repair.description.starts_with(it))
            && repair.places.iter().all(|(subject, _)| !self.right.contains(subject))
            && self.answers.iter().all(|(run, is_possible)| has_run(&repair.program, run) == *is_possible)
    }
}

impl Repairs {
    /// Those that agree with it. Some that were too far down to be listed move up.
    pub fn agreeing_with(&self, feedback: &Feedback) -> Self {
        let left = self.all.iter().filter(|it| feedback.allows(it)).cloned().collect();
        // The search went only as far as it had to, to find the best.
        let is_complete = self.is_complete && self.found.first().is_none_or(|best| feedback.allows(best));
        Self { is_complete, ..self.with(left, !feedback.answers.is_empty()) }
    }

    /// A run that some of the best repairs allow and others forbid. Of the shortest that tell two of them apart, it is one
    /// that parts the best from the next, so that two answers can lift the third, and splits the others most evenly.
    pub fn question(&self) -> Option<Vec<EventId>> {
        let best = &self.found[..self.convincing().min(MOST_COMPARED)];
        let pairs = (1..best.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let differing = pairs.filter(|&[first, second]| best[first].runs != best[second].runs);
        let unfitness = |run: &Vec<EventId>| {
            let sides = Vec::from_iter(best.iter().map(|it| has_run(&it.program, run)));
            let allies = sides.iter().take_while(|&&it| it == sides[0]).count();
            let imbalance =
                (1..).zip(sides).map(|(rank, side)| if side { 840 / rank } else { -840 / rank }).sum::<i32>();
            (allies, imbalance.abs(), run.len())
        };
        differing.filter_map(|pair| first_difference(pair.map(|it| &best[it].program))).min_by_key(unfitness)
    }
}
