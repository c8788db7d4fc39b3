//! A change that has yet to be tried.

use std::sync::Arc;

use language::{Edit, ExprKind, ScenarioKind, Side, Span, Spec, Value};

use super::RepairKind;
use crate::repairs::mutation::{self, Size};
use crate::subject::Subject;

pub(super) struct Proposal {
    pub kind: RepairKind,
    pub subject: Subject,
    pub change: Edit,
    /// Where to look in the spec as it is.
    pub place: Span,
    pub description: String,
    /// How unlikely it is to be what was meant. Changing one word costs 1.
    pub cost: f64,
    pub size: Size,
    /// As an assumption, it would have the environment's objects keep out of each other's way with no help from the system.
    pub assumes_no_conflict: bool,
    /// The signatures of a request that it rewrites.
    pub replaced: Vec<usize>,
    /// For one of several that differ only in a number: what they share, and that number.
    pub series_member: Option<(String, Value)>,
}

impl Proposal {
    pub fn new(kind: RepairKind, subject: Subject, change: Edit, description: String, cost: f64) -> Self {
        let (place, size) = (change.span(), Size::Invention);
        Self {
            kind,
            subject,
            change,
            place,
            description,
            cost,
            size,
            assumes_no_conflict: false,
            replaced: Vec::new(),
            series_member: None,
        }
    }

    /// An edit of something that is written.
    pub fn editing(readers: &Readers, subject: Subject, change: Edit, description: String, cost: f64) -> Self {
        let (kind, surcharge) = match readers.of(subject) {
            ReadBy { rules: false, assumptions: false, judges: true } => (RepairKind::Weakening, 0.0),
            // It moves the goal along with the play.
            ReadBy { judges: true, .. } => (RepairKind::Edit, 0.4),
            _ => (RepairKind::Edit, 0.0),
        };
        Self::new(kind, subject, change, description, cost + surcharge)
    }

    pub fn of_slip(readers: &Readers, edit: mutation::Edit) -> Self {
        let plain = Self::editing(readers, edit.subject, edit.change, edit.description, edit.cost);
        let new = plain.change.new_text();
        let assumes_no_conflict =
            edit.size > Size::Phrase && (new.contains("priority") || new.contains("block") && new.contains('*'));
        Self { size: edit.size, replaced: edit.replaced, assumes_no_conflict, ..plain }
    }

    /// Whether it changes what the environment is taken to do.
    pub fn is_about_the_environment(&self, spec: &Spec) -> bool {
        match self.subject {
            Subject::Scenario(id) => spec.scenarios[id].kind == ScenarioKind::Assumption,
            Subject::Effect(id) => spec.signatures[id].side == Side::Environment,
            other => other == Subject::Missing(Side::Environment),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct ReadBy {
    /// Or effects.
    pub rules: bool,
    pub assumptions: bool,
    /// Requirements, monitors or tests.
    pub judges: bool,
}

/// Which sorts of scenario depend on each scenario, constant and definition.
pub(super) struct Readers(rustc_hash::FxHashMap<Subject, ReadBy>);

impl Readers {
    pub fn of_spec(spec: &Spec) -> Self {
        let mut readers = rustc_hash::FxHashMap::<Subject, ReadBy>::default();
        let scenarios = spec.scenarios.iter().enumerate().map(|(id, it)| {
            (Some(Subject::Scenario(id)), it.kind, it.expressions().into_iter().map(|(_, expr)| expr).collect())
        });
        for (own, kind, expressions) in
            scenarios.chain([(None, ScenarioKind::Rule, Vec::from_iter(spec.effect_expressions()))])
        {
            let read = expressions.iter().flat_map(|it| it.deep_parts()).filter_map(|part| match &part.kind {
                ExprKind::Constant(id) => Some(Subject::Constant(*id)),
                ExprKind::Call(formula, _) => {
                    spec.definitions.iter().position(|it| Arc::ptr_eq(&it.formula, formula)).map(Subject::Definition)
                }
                _ => None,
            });
            for subject in read.chain(own) {
                let entry = readers.entry(subject).or_default();
                match kind {
                    ScenarioKind::Rule => entry.rules = true,
                    ScenarioKind::Assumption => entry.assumptions = true,
                    _ => entry.judges = true,
                }
            }
        }
        Self(readers)
    }

    pub fn of(&self, subject: Subject) -> ReadBy {
        self.0.get(&subject).copied().unwrap_or_default()
    }
}
