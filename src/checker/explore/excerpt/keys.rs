//! What the user picks to describe states by, or to tell them apart.

use language::{Diagnostics, Expr};

use crate::engine::Program;

pub struct Keys(Vec<Key>);

impl Keys {
    /// They are separated by `;`.
    pub fn parse(program: &Program, text: &str) -> Result<Self, Diagnostics> {
        let parts = text.split(';').map(str::trim).filter(|it| !it.is_empty());
        let keys: Vec<Vec<Key>> = parts.map(|part| Key::parse(program, part)).collect::<Result<_, _>>()?;
        Ok(Self(keys.into_iter().flatten().collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn read(&self, program: &Program, state: &[u64], into: &mut Vec<Option<i64>>) {
        self.0.iter().for_each(|key| key.read(program, state, into));
    }

    pub fn describe(&self, program: &Program, state: &[u64]) -> Vec<String> {
        self.0.iter().map(|key| key.describe(program, state)).collect()
    }
}

enum Key {
    Value(String, Expr),
    Place(usize),
}

impl Key {
    /// `Car.position` stands for that attribute of every car, and a scenario for where each of its instances is.
    fn parse(program: &Program, text: &str) -> Result<Vec<Self>, Diagnostics> {
        let value = |text: String| program.expression(&text, None).map(|expr| Key::Value(text, expr));
        if let Ok(instances) = program.instances_named(text) {
            return Ok(instances.into_iter().map(Key::Place).collect());
        }
        match text.split_once('.').map(|(class, attribute)| (program.objects_named(class), attribute)) {
            Some((Ok(objects), attribute)) => {
                objects.iter().map(|&it| value(format!("{}.{attribute}", program.objects[it].name))).collect()
            }
            _ => Ok(vec![value(text.to_owned())?]),
        }
    }

    fn read(&self, program: &Program, state: &[u64], into: &mut Vec<Option<i64>>) {
        match self {
            Key::Value(_, expr) => into.push(program.evaluate(expr, state).ok()),
            Key::Place(instance) => into
                .extend(program.rests(state, *instance).map(|(place, _)| Some(place.statement as i64)).chain([None])),
        }
    }

    fn describe(&self, program: &Program, state: &[u64]) -> String {
        match self {
            Key::Value(text, expr) => format!(
                "{text} = {}",
                program.evaluate(expr, state).map_or("?".to_owned(), |it| program.show(it, expr.of))
            ),
            Key::Place(instance) => {
                format!("{}: {}", program.instances[*instance].name, program.whereabouts(state, *instance))
            }
        }
    }
}
