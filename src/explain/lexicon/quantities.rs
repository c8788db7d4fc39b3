//! Which numbers of a spec measure the same thing, going by what it compares, adds and assigns.

use petgraph::unionfind::UnionFind;

use crate::spec::{BinaryOp, Expr, ExprKind, Span, Spec, Type};

/// Constants come first, and then the attributes of each class.
type Quantity = usize;

pub(in crate::explain) struct Quantities {
    kinds: UnionFind<Quantity>,
    first_attributes: Vec<Quantity>,
    /// The links that were left out.
    doubtful: Vec<[Quantity; 2]>,
}

impl Quantities {
    /// What is written across `doubted` does not count as evidence.
    pub fn of(spec: &Spec, doubted: Option<Span>) -> Self {
        let mut first_attributes = vec![spec.constants.len()];
        for class in &spec.classes {
            first_attributes.push(first_attributes[first_attributes.len() - 1] + class.attributes.len());
        }
        let kinds = UnionFind::new(first_attributes[spec.classes.len()]);
        let mut quantities = Self { kinds, first_attributes, doubtful: Vec::new() };
        let mut links: Vec<(Vec<Quantity>, Span)> = Vec::new();
        let mut of_range = rustc_hash::FxHashMap::default();
        for (class, declared) in spec.classes.iter().enumerate() {
            for (at, attribute) in
                declared.attributes.iter().enumerate().filter(|(_, it)| !it.domain.bounds().is_empty())
            {
                let (own, bounds) = (quantities.attribute(class, at), attribute.domain.bounds());
                let alike = *of_range.entry(spec.source.quote(bounds[0].span.to(bounds[1].span))).or_insert(own);
                let terms = bounds.iter().flat_map(|it| quantities.terms_of(it));
                links.push((terms.chain([own, alike]).collect(), attribute.span));
            }
        }
        for assignment in spec.signatures.iter().flat_map(|it| &it.effect) {
            if let Type::Class(class) = assignment.object.of {
                let target = quantities.attribute(class, assignment.attribute);
                links.push(([quantities.terms_of(&assignment.value), vec![target]].concat(), assignment.span));
            }
        }
        let written = spec.scenarios.iter().flat_map(|it| it.expressions()).map(|(_, expr)| expr);
        let written =
            written.chain(spec.definitions.iter().map(|it| &it.formula.body)).chain(spec.effect_expressions());
        for part in written.flat_map(Expr::parts).filter(|it| it.of == Type::Bool) {
            links.push((part.operands().iter().flat_map(|it| quantities.terms_of(it)).collect(), part.span));
        }
        for (linked, span) in links {
            let is_doubted =
                doubted.is_some_and(|it| it.file == span.file && it.start <= span.end && span.start <= it.end);
            for pair in linked.windows(2) {
                match is_doubted {
                    true => quantities.doubtful.push([pair[0], pair[1]]),
                    false => _ = quantities.kinds.union(pair[0], pair[1]),
                }
            }
        }
        quantities
    }

    /// Whether the doubted text mixes two things that the rest of the spec keeps apart.
    pub fn mixes_unrelated(&self) -> bool {
        self.doubtful.iter().any(|&[first, second]| self.are_apart(first, second))
    }

    /// Whether it makes sense to compare an attribute with a constant.
    pub fn goes_with(&self, (class, attribute): (usize, usize), constant: usize) -> bool {
        !self.are_apart(self.attribute(class, attribute), constant)
    }

    /// Of a constant that goes with no attribute, nothing is known.
    fn are_apart(&self, first: Quantity, second: Quantity) -> bool {
        let is_known = |quantity| (self.first_attributes[0]..self.kinds.len()).any(|it| self.kinds.equiv(it, quantity));
        !self.kinds.equiv(first, second) && is_known(first) && is_known(second)
    }

    fn attribute(&self, class: usize, attribute: usize) -> Quantity {
        self.first_attributes[class] + attribute
    }

    /// Those that a sum is made of.
    fn terms_of(&self, expr: &Expr) -> Vec<Quantity> {
        use BinaryOp::*;
        match (&expr.kind, expr.of) {
            (ExprKind::Constant(id), _) => vec![*id],
            (ExprKind::Attribute(object, at), Type::Integer) => match object.of {
                Type::Class(class) => vec![self.attribute(class, *at)],
                _ => Vec::new(),
            },
            (ExprKind::Binary(Add | Subtract | Min | Max, _) | ExprKind::If(_), Type::Integer) => {
                expr.operands().iter().flat_map(|it| self.terms_of(it)).collect()
            }
            _ => Vec::new(),
        }
    }
}
