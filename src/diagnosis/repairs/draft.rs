//! A new scenario, with a name and a sentence that says what it does.

use language::{Fragment, ScenarioKind, Side, Spec, Value};

use super::RepairKind;
use super::proposal::Proposal;
use crate::lexicon::{Clock, Local, Term, capitalised};
use crate::new_scenario::{NewScenario, call, record};
use crate::subject::Subject;

pub(super) struct Draft {
    pub side: Side,
    pub scenario: NewScenario,
    pub cost: f64,
    /// As in [`Proposal::assumes_no_conflict`].
    pub assumes_no_conflict: bool,
    /// As in [`Proposal::series_member`].
    pub series_member: Option<(String, Value)>,
}

impl Draft {
    pub fn new(
        side: Side,
        roles: &[Local],
        name: String,
        sentence: String,
        fields: Vec<(&'static str, Fragment)>,
        cost: f64,
    ) -> Self {
        Self {
            side,
            scenario: NewScenario {
                name,
                sentence,
                roles: roles.iter().map(Local::declaration).collect(),
                fields,
                template: None,
            },
            cost,
            assumes_no_conflict: false,
            series_member: None,
        }
    }

    pub fn in_short(mut self, template: &'static str, arguments: &[&Term]) -> Self {
        self.scenario.template = Some((template, arguments.iter().map(|it| it.argument()).collect()));
        self
    }

    pub fn proposal(self, spec: &Spec) -> Option<Proposal> {
        let (kind, scenario_kind, noun) = match self.side {
            Side::System => (RepairKind::NewRule, ScenarioKind::Rule, "rule"),
            Side::Environment => (RepairKind::NewAssumption, ScenarioKind::Assumption, "assumption"),
        };
        let description = format!("Add the {noun} {}: {}", self.scenario.name_in(spec), self.scenario.doc());
        let change = self.scenario.added_to(spec, scenario_kind)?;
        Some(Proposal {
            series_member: self.series_member,
            assumes_no_conflict: self.assumes_no_conflict,
            ..Proposal::new(kind, Subject::Missing(self.side), change, description, self.cost)
        })
    }
}

/// The cheapest few, in order. Of those that act alike on the evidence, the later ones move back: they differ only in
/// runs that it lacks.
pub(super) fn cheapest<T>(mut all: Vec<(f64, u64, T)>, count: usize) -> impl Iterator<Item = (f64, T)> {
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut seen = rustc_hash::FxHashMap::<u64, usize>::default();
    let mut ranked: Vec<_> = all
        .into_iter()
        .map(|(cost, fingerprint, item)| {
            let twins = *seen.entry(fingerprint).and_modify(|it| *it += 1).or_default();
            (cost + 0.25 * (twins as f64).sqrt(), cost, item)
        })
        .collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.into_iter().take(count).map(|(_, cost, item)| (cost, item))
}

pub(super) fn wait_for(term: &Term) -> Fragment {
    call("WaitFor", term.fragment())
}

pub(super) fn ticks(count: usize, clock: &Clock<'_>) -> Fragment {
    match clock.count(count) {
        Fragment::Integer(1) => wait_for(clock.tick),
        times => record("Repeat", [("times", times), ("body", Fragment::List(vec![wait_for(clock.tick)]))]),
    }
}

/// A condition as a part of a name: `not v.loaded` gives `NotLoaded`.
pub(super) fn word_for(spec: &Spec, condition: &str) -> String {
    let words = || condition.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let is_value = |word: &&str| spec.enums.iter().flat_map(|it| &it.values).any(|it| it == word);
    let is_telling = |word: &&str| {
        spec.named_definitions().any(|(name, _)| name == *word)
            || spec.classes.iter().flat_map(|it| &it.attributes).any(|it| it.name == *word)
    };
    let word = capitalised(words().find(is_value).or(words().find(is_telling)).unwrap_or("needed"));
    let is_simple = !condition.contains([',', '<', '>']);
    let is_negated =
        condition.starts_with("not ") || is_simple && condition.contains("!=") != condition.ends_with("none");
    match () {
        _ if is_negated => format!("Not{word}"),
        _ if condition.contains('<') && !condition.contains(',') => format!("{word}Low"),
        _ if condition.contains('>') && !condition.contains(',') => format!("{word}High"),
        _ => word,
    }
}
