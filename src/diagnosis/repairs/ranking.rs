//! The few repairs that are worth reading, in order.

use super::Repair;

const MOST_FOR_ONE_SUBJECT: usize = 3;
const MOST_REPAIRS: usize = 10;
const MOST_WEAKENINGS: usize = 6;
/// What a repair loses for each better one of its kind. If the best is the wrong sort of thing, so are its likes.
const REPETITION_PENALTY: f64 = 0.15;

pub(super) fn best_of(found: &[Repair]) -> Vec<Repair> {
    // A change that uncovers a group is no news beside the same with a further change that mends that.
    let is_completed = |it: &&Repair| {
        !it.uncovered.is_empty()
            && found.iter().any(|other| other.other_defects == 0 && other.description.starts_with(&it.description))
    };
    let mut by_merit: Vec<&Repair> = found.iter().filter(|it| !is_completed(it)).collect();
    by_merit.sort_by(|a, b| b.merit.total_cmp(&a.merit));
    let mut distinct: Vec<&Repair> = Vec::new();
    for repair in by_merit {
        let rivals = distinct.iter().filter(|it| it.subjects() == repair.subjects()).count();
        let is_repeat = |it: &&Repair| {
            it.program.spec.source == repair.program.spec.source
                || !repair.weakens() && it.comes_to_the_same(repair)
                || it.series.is_some() && it.series == repair.series
        };
        distinct.extend((rivals < MOST_FOR_ONE_SUBJECT && !distinct.iter().any(is_repeat)).then_some(repair));
    }
    let slip = distinct.first().copied().filter(|it| it.weakens() && it.mends_a_slip());
    let (mut open, weakenings): (Vec<&Repair>, Vec<&Repair>) =
        distinct.into_iter().partition(|it| !it.weakens() || slip.is_some_and(|slip| std::ptr::eq(slip, *it)));
    let mut ranked: Vec<&Repair> = Vec::new();
    while ranked.len() < MOST_REPAIRS {
        let worth = |repair: &Repair| {
            repair.merit - REPETITION_PENALTY * ranked.iter().filter(|it| it.kind == repair.kind).count() as f64
        };
        let Some(best) = (0..open.len()).min_by(|&a, &b| worth(open[b]).total_cmp(&worth(open[a]))) else { break };
        ranked.push(open.remove(best));
    }
    ranked.into_iter().chain(weakenings.into_iter().take(MOST_WEAKENINGS)).cloned().collect()
}
