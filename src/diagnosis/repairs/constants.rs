//! Other values for a constant, the nearest first.

use checker::engine::Program;
use language::{BinaryOp, Expr, ExprKind, Spec, Value};

use super::RepairKind;
use super::proposal::{Proposal, ReadBy, Readers};
use crate::repairs::mutation::Size;
use crate::subject::Subject;

/// Every value this near is tried. Beyond it the steps grow, up to four times the value.
const NEAR: Value = 8;

pub(super) fn proposals(program: &Program, readers: &Readers) -> Vec<Proposal> {
    let (spec, mut proposals) = (&program.spec, Vec::new());
    let constants_in = |all: &mut dyn Iterator<Item = &Expr>| -> Vec<usize> {
        all.flat_map(Expr::deep_parts)
            .filter_map(|it| if let ExprKind::Constant(id) = it.kind { Some(id) } else { None })
            .collect()
    };
    let (sizes, limits) = (constants_in(&mut spec.size_expressions()), constants_in(&mut limits(spec)));
    for (id, constant) in spec.constants.iter().enumerate() {
        let (subject, present) = (Subject::Constant(id), program.constants[id]);
        let (kind, cost, nature) = match readers.of(subject) {
            ReadBy { rules: false, assumptions: false, judges: true } => {
                (RepairKind::Weakening, 1.5, "a requirement's own bound")
            }
            _ if sizes.contains(&id) => (RepairKind::Constant, 1.8, "a size"),
            ReadBy { judges: true, .. } => (RepairKind::Constant, 1.6, "which a requirement reads too"),
            ReadBy { rules: true, .. } if !limits.contains(&id) => (RepairKind::Constant, 1.4, "a design parameter"),
            ReadBy { rules: true, .. } => (RepairKind::Constant, 0.3, "a design parameter"),
            ReadBy { assumptions: true, .. } => (RepairKind::Constant, 1.2, "an assumption about the world"),
            _ => (RepairKind::Constant, 1.6, "an initial value"),
        };
        for (rank, value) in values_around(present).enumerate() {
            let Some(change) = spec.set_constant(&constant.name, value) else { break };
            let description = format!("Change {}, {nature}, from {present} to {value}.", constant.name);
            let plain = Proposal::new(kind, subject, change, description, cost + 0.01 * rank as f64);
            proposals.push(Proposal { size: Size::Word, series_member: Some((constant.name.clone(), value)), ..plain });
        }
    }
    proposals
}

/// What is ordered or counted up to. A constant in one of these is a threshold; others name a place or a thing.
fn limits(spec: &Spec) -> impl Iterator<Item = &Expr> {
    use BinaryOp::*;
    let parts = spec.behaviour_expressions().chain(spec.effect_expressions()).flat_map(Expr::parts);
    let ordered = parts
        .filter(|it| matches!(it.kind, ExprKind::Binary(Less | LessOrEqual | Greater | GreaterOrEqual | Min | Max, _)));
    ordered.flat_map(Expr::operands).filter(|it| !matches!(it.kind, ExprKind::Call(..))).chain(spec.count_expressions())
}

/// A value that is not negative stays so.
fn values_around(present: Value) -> impl Iterator<Item = Value> {
    let step = |&distance: &Value| distance.checked_add(if distance < NEAR { 1 } else { distance / 3 });
    let distances = std::iter::successors(Some(1), step)
        .take_while(move |&it| it <= present.saturating_abs().saturating_mul(3).max(NEAR));
    let values = distances.flat_map(move |it| [present.checked_add(it), present.checked_sub(it)]).flatten();
    values.filter(move |&value| value >= 0 || present < 0)
}

/// Which of the values that were tried work, as a sentence.
pub(super) fn range(outcomes: &mut [(Value, bool)]) -> String {
    outcomes.sort_unstable();
    let stretches = outcomes.chunk_by(|a, b| a.1 && b.1 && a.0 + 1 == b.0).filter(|it| it[0].1);
    let stretches: Vec<String> = stretches
        .map(|it| match it {
            [(low, _), .., (high, _)] => format!("{low} to {high}"),
            _ => it[0].0.to_string(),
        })
        .collect();
    let (count, low, high) = (outcomes.len(), outcomes[0].0, outcomes[outcomes.len() - 1].0);
    format!(
        "Of {} tried between {low} and {high}, these work: {}.",
        language::text::counted(count, "value"),
        stretches.join(", ")
    )
}
