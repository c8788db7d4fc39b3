//! What could be written at one place in a spec.

use indexmap::IndexSet;

use crate::spec::{Declared, Expr, ExprKind, Scenario, Signature, Spec, Type, UnaryOp};

const MOST_PATTERNS_OF_A_SIGNATURE: usize = 24;

#[derive(Default)]
pub(super) struct Vocabulary {
    pub values: Vec<(String, Type)>,
    /// Each with its signature.
    pub patterns: IndexSet<(String, usize)>,
    pub conditions: IndexSet<String>,
}

impl Vocabulary {
    pub fn of_spec(spec: &Spec) -> Self {
        let constants = spec.constants.iter().map(|it| (it.name.clone(), Type::Integer));
        let objects =
            spec.objects.iter().filter(|it| it.count.is_none()).map(|it| (it.name.clone(), Type::Class(it.class)));
        let enums = spec.enums.iter().enumerate();
        let values = enums.flat_map(|(id, it)| it.values.iter().map(move |value| (value.clone(), Type::Enum(id))));
        Self { values: constants.chain(objects).chain(values).collect(), ..Self::default() }
    }

    pub fn of_effect(spec: &Spec, signature: &Signature) -> Self {
        let parties = ["sender", "receiver"].into_iter().zip(signature.route.into_iter().flatten());
        let parties = parties.map(|(name, class)| (name.to_owned(), Type::Class(class)));
        Self::with(spec, parties.chain(signature.parameters.iter().map(named)).collect())
    }

    pub fn of_scenario(spec: &Spec, scenario: &Scenario) -> Self {
        let own: Vec<_> = scenario.roles.iter().chain(scenario.variables.iter().map(|(it, _)| it)).map(named).collect();
        let mut words = Self::with(spec, own.clone());
        let is_name = |part: &&Expr| matches!(part.kind, ExprKind::Local(_) | ExprKind::Object(..));
        let used = scenario.expressions().into_iter().flat_map(|(_, expr)| expr.parts()).filter(is_name);
        for entry in used.map(|part| (spec.source.quote(part.span), part.of)) {
            words.values.extend((!words.values.contains(&entry)).then_some(entry));
        }
        for (id, signature) in spec.signatures.iter().enumerate() {
            words.patterns.extend(words.patterns_of(spec, signature, &own).into_iter().map(|text| (text, id)));
        }
        // What is written elsewhere may fit here too, if the roles have the same names.
        for other in &spec.scenarios {
            for pattern in other.patterns().into_iter().map(|it| it.pattern) {
                let bare = spec.source.quote(pattern.span).split(" when ").next().map(str::to_owned);
                words.patterns.extend(bare.zip(pattern.signatures.first().copied()));
            }
            let is_simple = |part: &&Expr| {
                part.of == Type::Bool
                    && !matches!(part.kind, ExprKind::Literal(_) | ExprKind::Unary(UnaryOp::Not, _))
                    && part.size() < 16
            };
            let parts = other.expressions().into_iter().flat_map(|(_, expr)| expr.parts()).filter(is_simple);
            words.conditions.extend(parts.map(|part| spec.source.quote(part.span)).filter(|it| !it.contains(" or ")));
        }
        words
    }

    /// These names, the spec's own, and their attributes.
    fn with(spec: &Spec, own: Vec<(String, Type)>) -> Self {
        let mut words = Self::of_spec(spec);
        words.values.splice(0..0, own);
        for (name, of) in words.values.clone() {
            let Type::Class(class) = of else { continue };
            words
                .values
                .extend(spec.classes[class].attributes.iter().map(named).map(|(it, of)| (format!("{name}.{it}"), of)));
        }
        for (name, of) in words.values.iter().filter(|(name, _)| !spec.globals.contains_key(name)) {
            match *of {
                Type::Bool => words.conditions.extend([name.clone(), format!("not {name}")]),
                Type::Enum(id) => {
                    words.conditions.extend(spec.enums[id].values.iter().map(|it| format!("{name} == {it}")))
                }
                _ => {}
            }
        }
        words
    }

    pub fn of_type(&self, of: Type) -> Vec<String> {
        self.values.iter().filter(|(_, other)| *other == of).map(|(name, _)| name.clone()).collect()
    }

    /// Its events with the scenario's own names, or `*`, in each position.
    fn patterns_of(&self, spec: &Spec, signature: &Signature, own: &[(String, Type)]) -> Vec<String> {
        let terms = |of: Type| -> Vec<String> {
            let is_own = |name: &String| own.iter().any(|(it, _)| name.split('.').next() == Some(it));
            let (mine, others): (Vec<String>, Vec<String>) = self.of_type(of).into_iter().partition(is_own);
            let is_only_one = matches!(of, Type::Class(class) if others.len() == 1 && spec.objects.iter().filter(|it| it.class == class).count() == 1);
            let fixed = others.into_iter().filter(|_| is_only_one || mine.is_empty() && of != Type::Integer);
            mine.iter().cloned().chain(fixed).chain((!is_only_one).then(|| "*".to_owned())).collect()
        };
        let types = signature
            .route
            .into_iter()
            .flatten()
            .map(Type::Class)
            .chain(signature.parameters.iter().map(|it| it.domain.value_type()));
        let rows = types.map(terms).fold(vec![Vec::new()], |rows: Vec<Vec<String>>, terms| {
            let longer = rows
                .iter()
                .flat_map(|row| terms.iter().map(move |term| [&row[..], std::slice::from_ref(term)].concat()));
            longer.take(MOST_PATTERNS_OF_A_SIGNATURE).collect()
        });
        let write = |row: Vec<String>| {
            let (route, arguments) = row.split_at(if signature.route.is_some() { 2 } else { 0 });
            let route = if route.is_empty() { String::new() } else { format!("{}.", route.join(" -> ")) };
            let arguments = if arguments.is_empty() { String::new() } else { format!("({})", arguments.join(", ")) };
            format!("{route}{}{arguments}", signature.name)
        };
        rows.into_iter().map(write).collect()
    }
}

fn named(declared: &Declared) -> (String, Type) {
    (declared.name.clone(), declared.domain.value_type())
}
