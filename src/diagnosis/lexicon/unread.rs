//! What a spec declares and never reads. Authors declare things for a purpose, so these hint at what was left out.

use std::collections::BTreeSet;
use std::sync::Arc;

use language::{Expr, ExprKind, ScenarioKind, Spec, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Constant(usize),
    /// A class, and one of its attributes.
    Attribute(usize, usize),
    /// By its address.
    Definition(usize),
}

pub(crate) struct Unread(BTreeSet<Name>);

impl Unread {
    pub fn of(spec: &Spec) -> Self {
        let attributes = spec.classes.iter().enumerate();
        let attributes =
            attributes.flat_map(|(id, it)| (0..it.attributes.len()).map(move |at| Name::Attribute(id, at)));
        let definitions = spec.definitions.iter().map(|it| Name::Definition(Arc::as_ptr(&it.formula) as usize));
        let mut names: BTreeSet<Name> =
            (0..spec.constants.len()).map(Name::Constant).chain(attributes).chain(definitions).collect();
        let scenarios = spec.scenarios.iter().filter(|it| it.enabled && it.kind != ScenarioKind::Test);
        let in_scenarios = scenarios.flat_map(|it| it.expressions()).map(|(_, expr)| expr);
        for name in in_scenarios.chain(spec.size_expressions()).chain(spec.initial_expressions()).flat_map(names_in) {
            names.remove(&name);
        }
        for assignment in spec.signatures.iter().flat_map(|it| &it.effect) {
            let is_target = |name: &Name| matches!(*name, Name::Attribute(class, at) if (Type::Class(class), at) == (assignment.object.of, assignment.attribute));
            for name in names_in(&assignment.object).chain(names_in(&assignment.value)).filter(|it| !is_target(it)) {
                names.remove(&name);
            }
        }
        Self(names)
    }

    /// The attributes, and the rest.
    pub fn counts(&self) -> [usize; 2] {
        let attributes = self.0.iter().filter(|it| matches!(it, Name::Attribute(..))).count();
        [attributes, self.0.len() - attributes]
    }

    pub fn constants(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|name| if let Name::Constant(id) = name { Some(*id) } else { None })
    }

    pub fn is_read_by(&self, expr: &Expr) -> bool {
        !self.0.is_empty() && names_in(expr).any(|name| self.0.contains(&name))
    }
}

fn names_in(expr: &Expr) -> impl Iterator<Item = Name> {
    expr.deep_parts().into_iter().filter_map(|part| match &part.kind {
        ExprKind::Constant(id) => Some(Name::Constant(*id)),
        ExprKind::Call(formula, _) => Some(Name::Definition(Arc::as_ptr(formula) as usize)),
        ExprKind::Attribute(object, at) => match object.of {
            Type::Class(class) => Some(Name::Attribute(class, *at)),
            _ => None,
        },
        _ => None,
    })
}
