//! The faults that can be put into a sound spec. Slips are made on the words of the text, with no use of the edits that
//! repairs are made of.

use checker::engine::Program;
use language::{BinaryOp, Edit, Expr, ExprKind, Scenario, ScenarioKind, Side, Span, Spec};

use super::{FaultInfo, Faults};
use crate::Subject;

pub(super) struct Fault {
    pub kind: &'static str,
    pub change: Edit,
    /// What is changed in the sound spec.
    pub origin: Subject,
    /// What is at fault afterwards.
    pub culprit: Subject,
}

impl Fault {
    pub fn story(&self, spec: &Spec, sort: Faults) -> FaultInfo {
        let (span, source) = (self.change.span(), &spec.source);
        FaultInfo {
            kind: self.kind.to_owned(),
            origin: self.origin.name(spec).unwrap_or_default().to_owned(),
            slip: format!("line {}: `{}` to `{}`", source.line_name(span), source.quote(span), self.change.new_text()),
            subject: self.culprit,
            is_in_requirement: self.origin.scenario().is_some_and(|it| !acts(&spec.scenarios[it])),
            is_slip: sort == Faults::Slips,
        }
    }
}

fn editing(kind: &'static str, subject: Subject, change: Edit) -> Fault {
    Fault { kind, change, origin: subject, culprit: subject }
}

pub(super) fn acts(scenario: &Scenario) -> bool {
    matches!(scenario.kind, ScenarioKind::Rule | ScenarioKind::Assumption)
}

pub(super) fn all_slips(program: &Program) -> Vec<Fault> {
    let spec = &program.spec;
    let scenarios = spec.scenarios.iter().enumerate().filter(|(id, _)| program.is_on(*id));
    let of_scenario = |(id, scenario)| {
        slips(spec, scenario).into_iter().map(move |(kind, it)| editing(kind, Subject::Scenario(id), it))
    };
    scenarios.flat_map(of_scenario).collect()
}

/// A rule or assumption that was never written, a forgotten conjunct or case, or a bad value of a constant.
pub(super) fn design_faults(program: &Program) -> Vec<Fault> {
    let (spec, mut faults) = (&program.spec, Vec::new());
    let mut conditions: Vec<(Subject, &Expr)> =
        (0..).map(Subject::Definition).zip(spec.definitions.iter().map(|it| &it.formula.body)).collect();
    for (id, scenario) in spec.scenarios.iter().enumerate().filter(|(id, it)| program.is_on(*id) && acts(it)) {
        let (kind, side) = match scenario.kind {
            ScenarioKind::Rule => ("dropped rule", Side::System),
            _ => ("dropped assumption", Side::Environment),
        };
        let change = spec.record_at(scenario.span).remove();
        faults.push(Fault { kind, change, origin: Subject::Scenario(id), culprit: Subject::Missing(side) });
        conditions.extend(
            scenario
                .expressions()
                .into_iter()
                .flat_map(|(_, expr)| expr.pieces())
                .map(|it| (Subject::Scenario(id), it)),
        );
    }
    for (subject, part) in
        conditions.into_iter().flat_map(|(subject, it)| it.parts().into_iter().map(move |part| (subject, part)))
    {
        let ExprKind::Binary(operator @ (BinaryOp::And | BinaryOp::Or), operands) = &part.kind else { continue };
        for (kept, dropped) in [(0, 1), (1, 0)].map(|(kept, dropped)| (&operands[kept], &operands[dropped])) {
            if !matches!(dropped.kind, ExprKind::Binary(inner, _) if inner == *operator) {
                faults.push(editing(
                    "dropped conjunct",
                    subject,
                    spec.replace_expression(part.span, &spec.words(kept.span)),
                ));
            }
        }
    }
    let in_sizes =
        |id| spec.size_expressions().any(|it| it.contains(&|kind| matches!(kind, ExprKind::Constant(it) if *it == id)));
    let in_actors = |id| {
        let mut read = spec.scenarios.iter().filter(|it| acts(it)).flat_map(|it| it.expressions());
        read.any(|(_, it)| it.contains(&|kind| matches!(kind, ExprKind::Constant(it) if *it == id)))
    };
    for (id, constant) in spec.constants.iter().enumerate().filter(|(id, _)| !in_sizes(*id) && in_actors(*id)) {
        let values =
            [-2, -1, 1, 2].into_iter().filter_map(|shift| constant.value.checked_add(shift)).filter(|&it| it >= 0);
        let changes = values.filter_map(|value| spec.set_constant(&constant.name, value));
        faults.extend(changes.map(|change| editing("shifted constant", Subject::Constant(id), change)));
    }
    faults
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
