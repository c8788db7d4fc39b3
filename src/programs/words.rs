//! The names of threads, the events, and the keys and values of the store, numbered as they are met.

use indexmap::{IndexMap, IndexSet};
use language::Span;
use rustc_hash::FxHashMap;
use serde_json::Value;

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
    /// By name and data as BPjs compares them, each with where it is first used.
    pub events: IndexMap<(String, Option<String>), (EventText, Span)>,
    /// Of the events that print alike, the first that can occur. The others differ in the class of a number.
    occurring: FxHashMap<(String, Option<String>), Event>,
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
        let entry = self.events.entry((text.0.clone(), text.3.clone().or(text.1.clone())));
        let number = entry.index();
        entry.or_insert((text, span));
        number
    }

    /// For an event that is requested or enqueued.
    pub fn event_that_occurs(&mut self, text: EventText, span: Span) -> Event {
        let (label, event) = ((text.0.clone(), text.1.clone()), self.event(text, span));
        self.occurring.entry(label).or_insert(event);
        event
    }

    /// For each event, the one that prints as it does and gets that label.
    pub fn namesakes(&self) -> Vec<Event> {
        let mut known = self.occurring.clone();
        (0..)
            .zip(self.events.values())
            .map(|(event, (it, _))| *known.entry((it.0.clone(), it.1.clone())).or_insert(event))
            .collect()
    }

    pub fn contrast(&self, event: Event, other: Event) -> String {
        let [own, other] = [event, other].map(|it| self.events[it].0.3.as_deref().unwrap_or_default());
        format!(
            "as in BPjs, {0}({own}) here and {0}({other}) elsewhere are different events: `L` and `I` mark a Java `Long` \
             and `Integer`, as an index, a string's length, `e.data`, the store and `JSON.parse` give; add `+ 0` to \
             such a number, and to -0",
            self.events[event].0.0
        )
    }

    /// JavaScript for the event, or for a set of just it.
    pub fn source(&self, event: Event) -> Option<String> {
        let EventText(name, shown, encoded, in_java) = &self.events[event].0;
        let quoted = Value::from(&**name);
        let Some(shown) = shown else {
            let set = format!("bp.EventSet({quoted}, e => e.name == {quoted})");
            return Some(if encoded.is_some() { set } else { format!("bp.Event({quoted})") });
        };
        let data = serde_json::from_str(shown).ok()?;
        // A literal would be a `Double`, and so another event.
        let has_class = |key: &String| {
            key.contains("-0.0") || key.as_bytes().windows(2).any(|it| matches!(it, [b'0'..=b'9', b'L' | b'I']))
        };
        Some(match in_java.as_ref().is_some_and(has_class) {
            true => {
                format!("bp.EventSet({quoted}, e => e.name == {quoted} && e.data != null{})", tests("e.data", &data))
            }
            false => format!("bp.Event({quoted}, {shown})"),
        })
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

/// For each part of the value, `&&` and a test that the same is at `path`.
fn tests(path: &str, value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| tests(&format!("{path}[{}]", Value::from(&**key)), it)).collect()
        }
        Value::Array(items) => (0..).zip(items).map(|(at, it)| tests(&format!("{path}[{at}]"), it)).collect(),
        _ => format!(" && {path} == {value}"),
    }
}
