//! The names of threads, the events, and the keys and values of the store, numbered as they are met.

use indexmap::{IndexMap, IndexSet};
use language::Span;

use crate::protocol::{Command, EventText, ValueText};

pub(crate) type Name = usize;
pub(crate) type Event = usize;
pub(crate) type Key = usize;
/// Counted from 1. A key that the store lacks has 0.
pub(crate) type Stored = u32;

#[derive(Default)]
pub(crate) struct Words {
    /// Each with where a thread of that name is first registered.
    pub names: IndexMap<String, Span>,
    /// By name and data as they print, each with where it is first used.
    pub events: IndexMap<(String, Option<String>), (EventText, Span)>,
    pub keys: IndexSet<String>,
    values: IndexSet<ValueText>,
}

impl Words {
    pub fn name(&mut self, name: String, span: Span) -> Name {
        let entry = self.names.entry(name);
        let number = entry.index();
        entry.or_insert(span);
        number
    }

    pub fn event(&mut self, text: EventText, span: Span) -> Event {
        let entry = self.events.entry((text.0.clone(), text.1.clone()));
        let number = entry.index();
        entry.or_insert((text, span));
        number
    }

    pub fn value(&mut self, text: Option<ValueText>) -> Stored {
        text.map_or(0, |it| self.values.insert_full(it).0 as Stored + 1)
    }

    pub fn shown(&self, value: Stored) -> &str {
        value.checked_sub(1).map_or("absent", |at| &self.values[at as usize].shown)
    }

    /// Whether BPjs takes them for equal, if that is known.
    pub fn are_equal_in_java(&self, values: [Stored; 2]) -> Option<bool> {
        let [first, second] =
            values.map(|it| it.checked_sub(1).map_or(Some(""), |at| self.values[at as usize].in_java.as_deref()));
        Some(first? == second?)
    }

    /// A command with all that an engine has not been `told` yet.
    pub fn news(&self, told: &mut [usize; 3]) -> Command<'_> {
        let [events, keys, values] = std::mem::replace(told, [self.events.len(), self.keys.len(), self.values.len()]);
        Command {
            events: self.events[events..].values().map(|(text, _)| text).collect(),
            keys: self.keys[keys..].iter().map(String::as_str).collect(),
            values: self.values[values..].iter().map(|it| it.encoded.as_str()).collect(),
            ..Command::default()
        }
    }
}
