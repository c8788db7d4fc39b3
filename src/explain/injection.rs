//! Checks the analyses themselves: puts single slips into a sound spec, and sees whether they are found.
//!
//! The slips are made on the words of the text, with no use of the edits that repairs are made of.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::defect::Defect;
use super::repair::Allowance;
use super::trial::in_step;
use crate::engine::Program;
use crate::explore::{Exploration, Graph, Limits};
use crate::spec::{Diagnostics, Edit, Scenario, Span, Spec};

/// One injected defect, and what the analyses made of it.
pub(crate) struct Trial {
    pub kind: &'static str,
    pub scenario: String,
    pub slip: String,
    /// Of the faulty scenario among the suspects, counted from 1.
    pub rank: Option<usize>,
    pub first_repair: Option<String>,
    /// The first repair leaves no defect, and can still take every event that the sound spec can.
    pub is_sound: bool,
    /// It even has the very same runs as the sound spec.
    pub is_exact: bool,
}

/// Up to `count` slips that cause a defect, of each kind in turn.
pub(crate) fn inject(sound: &Exploration, count: usize, seed: u64) -> Result<Vec<Trial>, Diagnostics> {
    if sound.has_defect() || sound.graph.cut.is_some() {
        return Err(Diagnostics::plain(
            "defects can only be injected into a spec that is explored in full and has none",
        ));
    }
    let (program, spec) = (sound.program(), &sound.program().spec);
    let mut by_kind: BTreeMap<&str, Vec<(usize, Edit)>> = BTreeMap::new();
    for (id, scenario) in spec.scenarios.iter().enumerate().filter(|(id, _)| program.is_on(*id)) {
        slips(spec, scenario).into_iter().for_each(|(kind, edit)| by_kind.entry(kind).or_default().push((id, edit)));
    }
    let mut random = fastrand::Rng::with_seed(seed);
    by_kind.values_mut().for_each(|slips| random.shuffle(slips));
    let limits = Limits { states: 100_000.max(4 * sound.graph.state_count()), ..Limits::default() };
    let explore = |text: &str| {
        let changed = Program::compile(Arc::new(Spec::parse(&spec.source.name, text).ok()?), &program.config).ok()?;
        Some(Arc::new(Exploration::of(Arc::new(changed), &limits))).filter(|it| it.graph.cut.is_none())
    };
    let mut trials = Vec::new();
    while trials.len() < count && by_kind.values().any(|slips| !slips.is_empty()) {
        for (&kind, slips) in by_kind.iter_mut() {
            let mut attempts = std::iter::from_fn(|| slips.pop()).take_while(|_| trials.len() < count);
            let faulty = attempts.find_map(|(id, it)| Some((id, Defect::of(&explore(&it.apply(spec))?, &[])?, it)));
            let Some((scenario, defect, edit)) = faulty else { continue };
            let suspects = defect.suspects();
            let repairs = defect.repairs(&suspects, Allowance::default());
            let repaired = repairs.found.first().and_then(|repair| explore(&repair.text)).filter(|it| !it.has_defect());
            let is_sound = repaired
                .as_ref()
                .is_some_and(|it| it.graph.coverage.occurred.is_superset(&sound.graph.coverage.occurred));
            trials.push(Trial {
                kind,
                scenario: spec.scenarios[scenario].name.clone(),
                slip: format!(
                    "line {}: `{}` to `{}`",
                    spec.source.line(edit.span()),
                    spec.source.quote(edit.span()),
                    edit.new_text()
                ),
                rank: suspects
                    .with_repairs(&defect, &repairs)
                    .ranking
                    .iter()
                    .position(|it| it.scenario == scenario)
                    .map(|at| at + 1),
                first_repair: repairs.found.first().map(|repair| repair.description.clone()),
                is_sound,
                is_exact: is_sound && repaired.is_some_and(|it| have_same_runs(&sound.graph, &it.graph)),
            });
        }
    }
    Ok(trials)
}

fn have_same_runs(first: &Graph, second: &Graph) -> bool {
    let ways =
        |graph: &Graph, state| graph.edges(state).map(|it| (it.event, it.target.state().is_some())).collect::<Vec<_>>();
    in_step(first, second).all(|(mine, theirs)| ways(first, mine) == ways(second, theirs))
}

fn slips(spec: &Spec, scenario: &Scenario) -> Vec<(&'static str, Edit)> {
    let mut slips = Vec::new();
    let patterns = scenario.patterns().into_iter().map(|usage| usage.pattern.span);
    let mut words: Vec<Span> = patterns
        .clone()
        .chain(scenario.expressions().iter().map(|(_, it)| it.span))
        .flat_map(|it| words(spec, it))
        .collect();
    words.sort();
    words.dedup();
    let names = |all: &mut dyn Iterator<Item = &String>| all.cloned().collect::<Vec<_>>();
    let listed = |all: &[&str]| all.iter().map(|it| it.to_string()).collect::<Vec<_>>();
    let own = scenario.roles.iter().chain(scenario.variables.iter().map(|(it, _)| it)).map(|it| &it.name);
    let families = [
        ("operator", listed(&["<", "<=", ">", ">=", "==", "!="])),
        ("operator", listed(&["and", "or"])),
        ("operator", listed(&["+", "-"])),
        ("operator", listed(&["forall", "exists"])),
        ("value", listed(&["true", "false"])),
        ("value", names(&mut spec.enums.iter().flat_map(|it| &it.values))),
        ("name", names(&mut own.chain(spec.objects.iter().map(|it| &it.name)))),
        ("name", names(&mut spec.classes.iter().flat_map(|it| &it.attributes).map(|it| &it.name))),
        ("event", names(&mut spec.signatures.iter().map(|it| &it.name))),
    ];
    for span in words {
        let word = spec.source.written(span);
        for (kind, family) in families.iter().filter(|(_, family)| family.iter().any(|it| it == word)) {
            slips.extend(family.iter().filter(|it| *it != word).map(|other| (*kind, spec.replace_words(span, other))));
        }
        let neighbours =
            word.parse::<i32>().into_iter().flat_map(|number| [i64::from(number) - 1, i64::from(number) + 1]);
        slips.extend(neighbours.map(|number| ("value", spec.replace_words(span, &number.to_string()))));
        slips.extend((word == "not").then(|| ("operator", spec.replace_words(span, ""))));
    }
    slips.extend(patterns.map(|it| ("dropped pattern", spec.token_at(it).remove())));
    let statements = scenario.statements.iter().filter(|it| it.span != scenario.span && it.extent.len() == 1);
    slips.extend(statements.map(|it| ("dropped statement", spec.record_at(it.span).remove())));
    slips
}

/// The runs of letters and digits, and those of comparison and arithmetic signs.
fn words(spec: &Spec, within: Span) -> Vec<Span> {
    let part = spec.source.written(within);
    let names = part.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let signs = part.split(|letter: char| !"<>=!+-".contains(letter));
    names
        .chain(signs)
        .filter(|word| !word.is_empty())
        .map(|word| within.part(Span::within(part, word).range()))
        .collect()
}
