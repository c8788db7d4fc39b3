//! The order of repairs. Each has points against it, and the fewest come first.

use super::Repair;

const MOST_REPAIRS: usize = 10;
const MOST_WEAKENINGS: usize = 6;

/// How much of each thing there is against a repair. `Judge` measures them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Score {
    pub size: f64,
    pub behaviour_lost: f64,
    pub more_states: f64,
    pub new_rule: f64,
    pub environment: f64,
    pub avoidable: f64,
    pub effect: f64,
    pub requirement: f64,
    pub unused: f64,
    pub defects_left: f64,
}

impl Score {
    /// Each with its name, and the points for one unit of it.
    pub(super) fn parts(&mut self) -> [(&'static str, f64, &mut f64); 10] {
        [
            ("size", 1.0, &mut self.size),
            ("behaviour lost", 3.0, &mut self.behaviour_lost),
            ("more states", 2.0, &mut self.more_states),
            ("new rule", 1.0, &mut self.new_rule),
            ("environment", 3.0, &mut self.environment),
            ("avoidable", 2.0, &mut self.avoidable),
            ("effect", 4.0, &mut self.effect),
            ("requirement", 5.0, &mut self.requirement),
            ("unused parts", 5.0, &mut self.unused),
            ("defects left", 3.0, &mut self.defects_left),
        ]
    }

    pub fn points(self) -> f64 {
        self.points_without(None)
    }

    /// Without so many unused parts.
    pub(super) fn points_beyond(self, unused: f64) -> f64 {
        Self { unused: (self.unused - unused).max(0.0), ..self }.points()
    }

    fn points_without(mut self, part: Option<&str>) -> f64 {
        self.parts().into_iter().filter(|it| Some(it.0) != part).map(|(_, weight, amount)| weight * *amount).sum()
    }

    /// What is unused or left counts only in the end.
    pub(super) fn followed_by(self, mut next: Self) -> Self {
        let mut first = Self { unused: 0.0, defects_left: 0.0, ..self };
        next.parts().into_iter().zip(first.parts()).for_each(|(sum, own)| *sum.2 += *own.2);
        next
    }
}

impl Repair {
    fn has_subjects_of(&self, other: &Self) -> bool {
        self.subjects().eq(other.subjects())
    }

    /// Whether the other says the same in other words, or with another number.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        self.program.spec.source == other.program.spec.source
            || self.runs == other.runs && self.has_subjects_of(other) && !self.weakens()
            || self.series.is_some() && self.series == other.series
    }
}

/// The few that are worth reading, in order. Of those with the same runs, all but the best come after the others. So do
/// all weakenings but the best, which comes first only if it mends a slip. A wider bound nearly always fits, so it does only
/// once the author `has_answered` a question.
pub(super) fn listed(all: &[Repair], without: Option<&str>, has_answered: bool) -> Vec<Repair> {
    let is_accepted = |it: &&Repair| it.objections.iter().all(|it| Some(it.name()) == without);
    let mut ranked = Vec::from_iter(all.iter().filter(is_accepted));
    ranked.sort_by(|a, b| a.score.points_without(without).total_cmp(&b.score.points_without(without)));
    let [mut distinct, mut twins, mut weakenings]: [Vec<&Repair>; 3] = Default::default();
    if ranked.first().is_some_and(|it| it.weakens() && !(it.mends_a_slip && (has_answered || it.constants.is_empty())))
        && let Some(best) = ranked.iter().position(|it| !it.weakens())
    {
        ranked[..=best].rotate_right(1);
    }
    for repair in ranked {
        match () {
            _ if distinct.iter().chain(&twins).chain(&weakenings).any(|it| it.repeats(repair)) => {}
            _ if repair.weakens() && distinct.iter().any(|it| it.weakens()) => weakenings.push(repair),
            _ if distinct.iter().any(|it| it.runs == repair.runs && !it.weakens()) => twins.push(repair),
            _ => distinct.push(repair),
        }
    }
    let repairs = distinct.into_iter().chain(twins).take(MOST_REPAIRS);
    repairs.chain(weakenings.into_iter().take(MOST_WEAKENINGS)).cloned().collect()
}
