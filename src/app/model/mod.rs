//! What the window shows. Panels read it; only `update` changes it.

mod breakpoints;
mod document;
mod driving;
mod moment;
mod session;
mod study;
mod timeline;

pub(super) use breakpoints::{Breakpoint, BreakpointKind, Stops};
pub(super) use document::Document;
pub(super) use driving::{Driver, Driving, Goal, LONGEST_PLAY, Opponent};
pub(super) use moment::{Moment, Stamp};
pub(super) use session::{Baseline, Lookout, Session, Setup, Tweaks};
pub(super) use study::{NamedSet, Origin, Studied, Study};
pub(super) use timeline::{Branch, Timeline};

use super::message::{Departure, Tab};
use crate::engine::{EventId, InstanceId};
use crate::explore::Limits;
use crate::spec::{Diagnostics, Span};
use crate::traces::Selector;

pub(super) struct Model {
    pub document: Document,
    pub tweaks: Tweaks,
    pub limits: Limits,
    /// Why the document, as tweaked, does not run. The session is then the last one that did.
    pub broken: Option<Diagnostics>,
    pub session: Option<Session>,
    pub driving: Driving,
    pub breakpoints: Vec<Breakpoint>,
    pub watches: Vec<String>,
    pub selection: Vec<Selector>,
    pub study: Study,
    pub sets: Vec<NamedSet>,
    pub configurations: Vec<(String, Tweaks, Baseline)>,
    /// The tab in front at the left, in the middle and at the right.
    pub tabs: [Tab; 3],
    pub pointed: Pointed,
    /// What waits for the user to settle unsaved edits.
    pub departure: Option<Departure>,
    pub notice: Option<String>,
    pub problem: Option<String>,
}

/// What the user has asked to see more of. Names are kept, because numbers change with the spec.
#[derive(Default)]
pub(super) struct Pointed {
    pub event: Option<String>,
    pub scenario: Option<String>,
    pub instance: Option<String>,
    /// With the number of the request, so that asking again scrolls again.
    pub source: Option<(Span, u64)>,
}

/// What the mouse is on, which lights up in every panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hover {
    Event(EventId),
    Instance(InstanceId),
    Scenario(usize),
}

impl Model {
    pub fn new(document: Document) -> Self {
        Self {
            document,
            tweaks: Tweaks::default(),
            // The window also works out each state's prospects, which takes about as much memory again.
            limits: Limits { states: 20_000_000, bytes: 1 << 30, ..Limits::default() },
            broken: None,
            session: None,
            driving: Driving::default(),
            breakpoints: Vec::new(),
            watches: Vec::new(),
            selection: Vec::new(),
            study: Study::default(),
            sets: Vec::new(),
            configurations: Vec::new(),
            tabs: [Tab::Objects, Tab::Graph, Tab::Histogram],
            pointed: Pointed::default(),
            departure: None,
            notice: None,
            problem: None,
        }
    }

    pub fn show(&mut self, tab: Tab) {
        let area = match tab {
            Tab::Objects | Tab::Breakpoints | Tab::Experiments => 0,
            Tab::Graph | Tab::Sequence | Tab::Scenario | Tab::Source | Tab::Why => 1,
            Tab::Histogram | Tab::Common | Tab::Traces | Tab::Sets => 2,
        };
        self.tabs[area] = tab;
    }
}
