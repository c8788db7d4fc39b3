//! What goes to and from `js/threads.js`, as JSON.

use serde::{Deserialize, Serialize};

pub(crate) type SiteId = usize;

/// Its name, and its data as it prints, as JavaScript can make it again, and as BPjs compares it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EventText(pub String, pub Option<String>, pub Option<String>, pub Option<String>);

/// A value in the store, in the same three ways. How BPjs compares it may not be known.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct ValueText {
    pub shown: String,
    pub encoded: String,
    pub in_java: Option<String>,
}

/// One move of a thread, or the way to another thread. A store has a value for each key, counted from 1.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(crate) enum Input {
    Root {
        root: usize,
        store: Vec<u32>,
    },
    Event {
        event: usize,
        store: Vec<u32>,
    },
    Interrupt {
        interrupt: usize,
        store: Vec<u32>,
    },
    /// Goes on with a thread that the last step has registered.
    Child {
        child: usize,
    },
    /// Goes on as the child of a fork in the last step.
    Fork {
        fork: usize,
    },
}

/// With none of `inputs` and `test`, the engine ends.
#[derive(Default, Serialize)]
pub(crate) struct Command<'a> {
    pub inputs: Option<Vec<&'a Input>>,
    /// Whether the inputs begin at a root, and not where the thread is.
    pub is_anew: bool,
    /// One of the sets of the present statement, and the first event to test.
    pub test: Option<(usize, usize)>,
    /// Those that this engine has not been told yet.
    pub events: Vec<&'a EventText>,
    pub keys: Vec<&'a str>,
    pub values: Vec<&'a str>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
pub(crate) enum Place {
    Site { site: SiteId },
    Line { file: usize, line: usize },
}

/// A key of the store with its value, and whether the stored object itself was changed.
type Write = (String, Option<ValueText>, bool);

/// All that one thread has done in one step. For the setting up, the first threads are the children.
#[derive(Default, Deserialize)]
pub(crate) struct Report {
    pub end: End,
    /// The keys of the store that it read. Absent if it listed them all.
    pub reads: Option<Vec<String>>,
    pub writes: Vec<Write>,
    pub enqueued: Vec<EventText>,
    pub log: Vec<String>,
    pub children: Vec<(String, SiteId)>,
    pub forks: Vec<SiteId>,
    /// What it changed that another thread may see, with the variable's name.
    pub changes: Vec<(String, (String, SiteId))>,
    /// What it can still read that another thread may change.
    pub holds: Vec<String>,
    /// The `const`s that kept their first value, and would have had another.
    pub stale: Vec<SiteId>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum End {
    Rests(Box<Rest>),
    #[default]
    Done,
    Violated(String, Place),
    Failed(String, Place),
    Refused(String, Place),
    Sharing(String, SiteId),
    Exhausted(String, Option<Place>),
    /// To a test.
    Answers(Vec<Answer>),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Answer {
    Answer(bool),
    End(End),
}

#[derive(Deserialize)]
pub(crate) struct Rest {
    /// Equal only for states from which a thread behaves alike.
    pub key: String,
    /// The innermost of the `calls` that is not in the library.
    pub site: SiteId,
    pub calls: Vec<SiteId>,
    pub is_hot: bool,
    pub priority: Option<i64>,
    pub has_handler: bool,
    pub requests: Vec<EventText>,
    /// `waitFor`, `block` and `interrupt`.
    pub sets: [Members; 3],
    /// Of a `block` with a predicate. It is the same for those that BPjs takes for equal.
    pub block_in_java: Option<String>,
    pub variables: Vec<(String, String)>,
}

#[derive(Deserialize)]
pub(crate) struct Members {
    pub events: Vec<EventText>,
    /// Equal only for predicates that agree on every event.
    pub predicate: Option<String>,
}
