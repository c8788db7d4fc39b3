//! A summary of each group on its own, for a report.

use std::sync::Arc;

use checker::budget;
use checker::explore::{Exploration, Group};
use traces::sets::Selector;

use super::explanation::Explanation;
use crate::defect::Defect;
use crate::finding::{Finding, Passage};
use crate::repairs::RepairBudget;

const MOST_SUMMARIES: usize = 20;
/// The summaries after these have no likely cause, since that takes a search for repairs.
const MOST_WITH_REPAIRS: usize = 6;

/// One for each of the first groups, in order. `known` saves work if it is of a single group.
pub fn group_summaries(
    exploration: &Arc<Exploration>,
    known: Option<&Explanation>,
    repair_budget: RepairBudget,
) -> Vec<Passage> {
    let (program, count) = (exploration.program(), exploration.groups.len().min(MOST_SUMMARIES));
    let summarise = |(at, group): (usize, &Group)| {
        let own = known.filter(|it| it.titles == [group.key.title(program)]).and_then(Explanation::summary).cloned();
        own.unwrap_or_else(|| {
            budget::announce(format!("Summing up group {} of {count}", at + 1));
            let repair_budget = (at < MOST_WITH_REPAIRS).then(|| RepairBudget::of(repair_budget.states / 2));
            let share = 1.0 / (count - at) as f64;
            let summary = budget::with_share_of_time(share, || summary_of(exploration, group, repair_budget));
            summary
                .unwrap_or_else(|stop| Passage::new("", None, [Finding::new(format!("There is no summary: {stop}."))]))
        })
    };
    exploration.groups.iter().take(count).enumerate().map(summarise).collect()
}

fn summary_of(exploration: &Arc<Exploration>, group: &Group, repair_budget: Option<RepairBudget>) -> Passage {
    let Some(defect) = Defect::of(exploration, &[Selector::of_group(group.key, exploration.program())]) else {
        return Passage::default();
    };
    let (mut suspects, mut repairs) = (defect.suspects(), None);
    if let Some(repair_budget) = repair_budget.filter(|_| group.key.kind.is_defect()) {
        repairs = budget::with_share_of_time(0.7, || defect.repairs(&suspects, repair_budget)).ok();
    }
    if let Some(repairs) = &repairs {
        suspects = suspects.with_repairs(&defect, repairs);
    }
    defect.summary(&defect.examples[0], &suspects, repairs.as_ref())
}
