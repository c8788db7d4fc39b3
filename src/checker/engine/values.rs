//! Records and collections as numbers, and every value as text.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use language::text::listed;
use language::{Container, NONE, Type, Value, written_name};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::cells::{Cell, Content};
use super::program::{InstanceId, Program};
use super::reader_index::ones;

/// Gives each collection a number, for those who take every value to be one: the analyses, and a bound name. No state
/// holds such a number.
#[derive(Debug, Default)]
pub(super) struct Numbering(Mutex<FxHashMap<Value, Content>>);

impl Program {
    /// Equal contents get equal numbers, whichever thread asks first. Ascending small numbers, as in most sets that a
    /// name runs over, are the bits of theirs. Any other content has a hash below zero, and is kept.
    pub fn number_of(&self, content: Content) -> Value {
        let add = |bits: Value, item: &Content| match *item {
            Content::One(bit @ 0..63) if bits >> bit == 0 => Some(bits | 1 << bit),
            _ => None,
        };
        match &content {
            Content::One(value) => return *value,
            Content::Many(items) if let Some(bits) = items.iter().try_fold(0, add) => return bits,
            Content::Many(_) => {}
        }
        let mut number = FxBuildHasher.hash_one(&content) as Value | Value::MIN;
        let mut known = self.numbering.0.lock().unwrap_or_else(PoisonError::into_inner);
        while *known.entry(number).or_insert_with(|| content.clone()) != content {
            number = number.wrapping_add(1) | Value::MIN;
        }
        number
    }

    pub(super) fn collection(&self, number: Value) -> Content {
        if number >= 0 {
            return ones(0, number as u64).map(|bit| Content::One(bit as Value)).collect();
        }
        let known = self.numbering.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(&number).cloned().unwrap_or(Content::Many(Vec::new()))
    }

    /// Whether its values are lists: those of a collection, and of a record that has too many to count.
    #[inline]
    pub fn is_compound(&self, of: Type) -> bool {
        match of {
            Type::Record(id) => self.record_shape(id).is_ok_and(|it| !it.is_coded()),
            _ => of.is_collection(),
        }
    }

    pub fn content_of(&self, value: Value, of: Type) -> Content {
        if self.is_compound(of) { self.collection(value) } else { Content::One(value) }
    }

    /// The same, for a value of the cell's type.
    pub fn content_for(&self, cell: &Cell, value: Value) -> Content {
        match cell {
            Cell::One(_) => Content::One(value),
            Cell::Parts(shape, _) if matches!(shape.form, super::Form::Record(_)) && shape.is_coded() => {
                Content::One(value)
            }
            _ => self.collection(value),
        }
    }

    /// Each collection is given by its number.
    pub fn variable_values(&self, state: &[u64], instance: InstanceId) -> Vec<Value> {
        self.instances[instance].variables.iter().map(|cell| self.number_of(cell.read(state))).collect()
    }

    /// The elements of an array, a queue or a set.
    pub fn members(&self, value: Value, of: Type) -> Vec<Value> {
        self.content_of(value, of).into_items().into_iter().map(|item| self.number_of(item)).collect()
    }

    /// The keys of a map, each with its value.
    pub fn entries(&self, map: Value) -> Vec<[Value; 2]> {
        let pair = |entry: Content| [0, 1].map(|at| self.number_of(entry.items()[at].clone()));
        self.collection(map).into_items().into_iter().map(pair).collect()
    }

    /// The name, the value and the type of each field of a record.
    pub fn fields(&self, record: Value, id: usize) -> Vec<(&str, Value, Type)> {
        let content = self.content_of(record, Type::Record(id));
        let parts = self.record_shape(id).ok().and_then(|shape| shape.split(&content).ok()).unwrap_or_default();
        let declared = self.spec.records[id].fields.iter().zip(parts);
        declared.map(|(it, part)| (it.name.as_str(), self.number_of(part), it.domain.value_type())).collect()
    }

    /// The members that a set has gained, and those that it has lost.
    pub fn set_changes(&self, [old, new]: [Value; 2], of: Type) -> [Vec<Value>; 2] {
        let only_in = |set, other| {
            let others = FxHashSet::from_iter(self.members(other, of));
            self.members(set, of).into_iter().filter(|it| !others.contains(it)).collect()
        };
        [only_in(new, old), only_in(old, new)]
    }

    /// Such as `gains 1 and loses 2`.
    pub fn show_set_change(&self, values: [Value; 2], of: Type) -> String {
        let changes =
            ["gains", "loses"].into_iter().zip(self.set_changes(values, of)).filter(|(_, all)| !all.is_empty());
        let said = |(verb, all): (_, Vec<Value>)| {
            format!("{verb} {}", listed(all.iter().map(|&it| self.show(it, of.element())), "and"))
        };
        Vec::from_iter(changes.map(said)).join(", and ")
    }

    pub fn show(&self, value: Value, of: Type) -> String {
        self.show_content(&self.content_of(value, of), of)
    }

    /// A value as it is written in a spec.
    pub fn written(&self, value: Value, of: Type) -> String {
        self.text_of(&self.content_of(value, of), of, true)
    }

    pub(super) fn show_content(&self, content: &Content, of: Type) -> String {
        self.text_of(content, of, false)
    }

    fn text_of(&self, content: &Content, of: Type, has_backticks: bool) -> String {
        let text = |content: &Content, of: Type| self.text_of(content, of, has_backticks);
        let joined = |text: &dyn Fn(&Content) -> String| Vec::from_iter(content.items().iter().map(text)).join(", ");
        match (of, content) {
            (Type::Record(id), _) => {
                let record = &self.spec.records[id];
                let parts = self.record_shape(id).ok().and_then(|shape| shape.split(content).ok()).unwrap_or_default();
                let fields = record.fields.iter().zip(&parts).map(|(it, part)| text(part, it.domain.value_type()));
                format!("{}({})", record.name, Vec::from_iter(fields).join(", "))
            }
            (Type::Collection(&(Container::Map(key), value)), _) => {
                format!(
                    "{{{}}}",
                    joined(&|it| format!("{}: {}", text(&it.items()[0], key), text(&it.items()[1], value)))
                )
            }
            (_, Content::Many(_)) => format!("[{}]", joined(&|item| text(item, of.element()))),
            (Type::Bool, &Content::One(value)) => (value != 0).to_string(),
            (Type::Enum(id), &Content::One(value)) => {
                let name = &self.spec.enums[id].values[value as usize];
                if has_backticks { written_name(name).into_owned() } else { name.clone() }
            }
            (Type::Class(_) | Type::AnyObject | Type::None, Content::One(NONE)) => "none".to_owned(),
            (Type::Class(_) | Type::AnyObject | Type::None, &Content::One(value)) => {
                self.objects[value as usize].name.clone()
            }
            (_, Content::One(value)) => value.to_string(),
        }
    }
}
