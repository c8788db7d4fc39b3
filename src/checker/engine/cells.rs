//! Where an attribute or variable lies in a state, be it one value or a collection.

use language::{Container, Type, Value};

use super::ending::Cause;
use super::layout::{Field, Interval};
use super::memo::hash_words;

/// A value of any type. A set's members are in ascending order, each once.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Content {
    One(Value),
    Many(Vec<Content>),
}

impl Content {
    pub fn into_items(self) -> Vec<Self> {
        match self {
            Self::Many(items) => items,
            one => vec![one],
        }
    }

    /// Puts each list in order that stands for a set in a value of this type.
    pub fn conformed(self, of: Type) -> Self {
        let Some((container, element)) = of.opened() else { return self };
        let mut items: Vec<Self> = self.into_items().into_iter().map(|item| item.conformed(element)).collect();
        if container == Container::Set {
            items.sort_unstable();
            items.dedup();
        }
        Self::Many(items)
    }
}

#[derive(Clone, Debug)]
pub enum Cell {
    One(Field),
    Array(Box<[Cell]>),
    /// Its length, and then its slots from the front. Those past the length hold their lowest value.
    Queue(Box<[Field]>),
    /// The lowest value that it can hold, and a flag for that and each next one.
    Set(Value, Box<[Field]>),
}

impl Cell {
    pub fn differs(&self, before: &[u64], after: &[u64]) -> bool {
        let mut differs = false;
        self.each_field(&mut |field| differs |= field.get(before) != field.get(after));
        differs
    }

    pub fn can_change(&self) -> bool {
        let mut bits = 0;
        self.each_field(&mut |field| bits |= field.bits);
        bits != 0
    }

    /// Its value, or for a collection a hash of its content. Unlike a collection's number, that takes no memory.
    pub fn digest(&self, state: &[u64]) -> Value {
        if let Self::One(field) = self {
            return field.get(state);
        }
        let mut hash = 0;
        self.each_field(&mut |field| hash = hash_words([hash, field.get(state) as u64]));
        hash as Value
    }

    pub fn each_field(&self, visit: &mut impl FnMut(&Field)) {
        match self {
            Self::One(field) => visit(field),
            Self::Array(cells) => cells.iter().for_each(|cell| cell.each_field(visit)),
            Self::Queue(fields) | Self::Set(_, fields) => fields.iter().for_each(visit),
        }
    }

    /// The same shape, with other fields.
    pub(super) fn mapped(&self, new: &mut impl FnMut(&Field) -> Field) -> Self {
        match self {
            Self::One(field) => Self::One(new(field)),
            Self::Array(cells) => Self::Array(cells.iter().map(|cell| cell.mapped(new)).collect()),
            Self::Queue(fields) => Self::Queue(fields.iter().map(new).collect()),
            Self::Set(low, flags) => Self::Set(*low, flags.iter().map(new).collect()),
        }
    }

    pub fn read(&self, state: &[u64]) -> Content {
        Content::Many(match self {
            Self::One(field) => return Content::One(field.get(state)),
            Self::Array(cells) => cells.iter().map(|cell| cell.read(state)).collect(),
            Self::Queue(fields) => {
                fields[1..][..fields[0].get(state) as usize].iter().map(|slot| Content::One(slot.get(state))).collect()
            }
            Self::Set(low, flags) => {
                let held = flags.iter().enumerate().filter(|(_, flag)| flag.get(state) == 1);
                held.map(|(at, _)| Content::One(low + at as Value)).collect()
            }
        })
    }

    /// Sets every one of its fields, so that equal contents give equal words.
    pub fn write(&self, state: &mut [u64], content: &Content) -> Result<(), Cause> {
        let items = if let Content::Many(items) = content { &items[..] } else { std::slice::from_ref(content) };
        let values = items.iter().filter_map(|item| if let Content::One(value) = item { Some(*value) } else { None });
        match self {
            Self::One(field) => values.take(1).try_for_each(|value| field.store(state, value)),
            Self::Array(cells) if cells.len() != items.len() => {
                Err(Cause::WrongLength { given: items.len(), length: cells.len() })
            }
            Self::Array(cells) => cells.iter().zip(items).try_for_each(|(cell, item)| cell.write(state, item)),
            Self::Queue(fields) if fields.len() <= items.len() => {
                Err(Cause::Overfull { given: items.len(), room: fields.len() - 1 })
            }
            Self::Queue(fields) => {
                fields.iter().for_each(|field| field.set(state, field.range.low));
                fields[0].set(state, items.len() as Value);
                fields[1..].iter().zip(values).try_for_each(|(slot, value)| slot.store(state, value))
            }
            Self::Set(low, flags) => {
                flags.iter().for_each(|flag| flag.set(state, 0));
                let range = Interval { low: *low, high: low.saturating_add(flags.len() as Value - 1) };
                for value in values {
                    if !range.contains(value) {
                        return Err(Cause::OutOfType { value, low: range.low, high: range.high });
                    }
                    flags[(value - low) as usize].set(state, 1);
                }
                Ok(())
            }
        }
    }

    /// The element of an array, or of an array in it, that these indices pick.
    pub fn part(&self, indices: &[Value]) -> Result<&Self, Cause> {
        indices.iter().try_fold(self, |cell, &index| cell.element(index))
    }

    fn element(&self, index: Value) -> Result<&Self, Cause> {
        let cells = if let Self::Array(cells) = self { &cells[..] } else { &[] };
        usize::try_from(index).ok().and_then(|at| cells.get(at)).ok_or(Cause::BadElement { index, count: cells.len() })
    }
}

impl Field {
    /// Assigns a value that has to fit the field's type.
    fn store(&self, state: &mut [u64], value: Value) -> Result<(), Cause> {
        if !self.range.contains(value) {
            return Err(Cause::OutOfType { value, low: self.range.low, high: self.range.high });
        }
        self.set(state, value);
        Ok(())
    }
}
