//! What the window shows. Panels read it; only `update` changes it.

mod breakpoints;
mod caches;
mod document;
mod driving;
mod explained;
mod files;
mod following;
mod layout;
mod live;
mod moment;
mod open_log;
mod path_request;
mod problems;
mod rebuilding;
mod saving;
mod session;
mod study;
mod sweeping;
mod timeline;
mod workspace_file;

use crate::Bundle;
use service::diagnosis::Feedback;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use service::engine::{Config, EventId, InstanceId, Program};
use service::explore::{Exploration, Limits};
use service::sets::Selector;
use service::spec::{Diagnostics, Span};
use service::{Job, Jobs, Same, Task, Workers};

pub(crate) use breakpoints::{Breakpoint, BreakpointKind, Stops};
pub(crate) use document::{Document, file_name};
pub(crate) use driving::{Driver, Driving, Goal, LONGEST_PLAY, Opponent, Played};
pub(crate) use explained::Explained;
pub(crate) use files::OpenFiles;
pub(crate) use following::Following;
pub(crate) use layout::{Layout, Preset};
pub(crate) use live::{Live, Playing};
pub(crate) use moment::{Moment, Stamp};
pub(crate) use open_log::OpenLog;
pub(crate) use path_request::{PathRequest, Purpose};
pub(crate) use problems::{About, Problem, Problems};
pub(crate) use rebuilding::{Rebuilding, Rebuilt};
pub(crate) use session::{GroupCounts, Session, Setup};
pub(crate) use study::{NamedSet, Studied, Study, TraceSource};
pub(crate) use sweeping::{Sweep, SweepQuestion};
pub(crate) use timeline::{Branch, Timeline};
pub(crate) use workspace_file::WorkspaceFile;

use crate::message::{OpenRequest, Part, Tab, TraceView};
use crate::recovery::Abandoned;
use crate::workspace::{Arrangement, Runs, Set};

/// A view's quick answer is worth this much of a frame, since the view would otherwise flicker.
const WAIT_FOR_VIEWS: Duration = Duration::from_millis(2);

pub(crate) struct Model {
    pub bundle: &'static Bundle,
    /// What the user has said of the repairs. It holds for one version of the spec.
    pub feedback: Option<(Same<Exploration>, Feedback)>,
    /// The work that `update` asks for, and the work that the panels on show ask for.
    pub jobs: Jobs,
    pub view_jobs: Jobs,
    pub caches: caches::Caches,
    /// The files that are being written. Each task ends with what to tell the user.
    pub exports: Vec<(PathBuf, Task<String>)>,
    pub document: Document,
    pub included: Vec<Document>,
    pub config: Config,
    pub limits: Limits,
    /// As in [`Setup`].
    pub attempt: u64,
    /// The program that is to replace the session's.
    pub compilation: Job<Arc<Program>>,
    /// Why the document, as configured, does not run. The session is then the last one that did.
    pub broken: Option<Diagnostics>,
    pub session: Option<Session>,
    pub driving: Driving,
    pub breakpoints: Vec<Breakpoint>,
    pub watches: Vec<String>,
    pub sweep: Sweep,
    pub selection: Vec<Selector>,
    pub study: Study,
    pub sets: Vec<NamedSet>,
    /// The recipes of the sets that named sets are made from, as those were then.
    pub operands: Vec<Set>,
    pub configurations: Vec<(String, Config, GroupCounts)>,
    pub layout: Layout,
    pub pointed: Pointed,
    /// What waits for the user to settle unsaved edits.
    pub open_request: Option<OpenRequest>,
    pub path_request: Option<PathRequest>,
    pub notice: Option<String>,
    pub problems: Problems,
    pub log: Option<OpenLog>,
    pub live: Live,
    pub trial: Option<Trial>,
    pub workspace: Option<WorkspaceFile>,
    pub pending: Pending,
    pub history: History,
}

/// A change that is running, but is not in the editor.
pub(crate) struct Trial {
    pub description: String,
    /// For each document that it changes.
    pub texts: HashMap<u64, Arc<str>>,
    /// Where the user was, for Undo.
    pub config: Config,
    pub selection: Vec<Selector>,
    pub runs: Option<Runs>,
}

/// What a workspace holds that needs a running spec.
#[derive(Default)]
pub(crate) struct Pending {
    pub runs: Option<Runs>,
    pub layout: Option<Arrangement>,
    /// Those that cannot be rebuilt stay here, and are saved again as they were.
    pub sets: Vec<(String, Set)>,
    pub is_due: bool,
    pub rebuilding: Job<Rebuilt>,
}

/// What earlier documents and windows have left.
#[derive(Default)]
pub(crate) struct History {
    pub recent: Vec<PathBuf>,
    /// Work that windows left behind when they crashed, the newest first.
    pub recoverable: Vec<Abandoned>,
}

/// What the user has asked to see more of. Names are kept, because numbers change with the spec.
#[derive(Default)]
pub(crate) struct Pointed {
    pub event: Option<String>,
    pub scenario: Option<String>,
    pub instance: Option<String>,
    /// With the number of the request, as below.
    pub part: Option<(Part, u64)>,
    pub traces: TraceView,
    /// With the number of the request, so that asking again scrolls again.
    pub source: Option<(Span, u64)>,
}

/// What the mouse is on, which lights up in every panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hover {
    Event(EventId),
    Instance(InstanceId),
    Scenario(usize),
}

impl Model {
    pub fn new(bundle: &'static Bundle, document: Document, workers: &Workers) -> Self {
        Self {
            bundle,
            feedback: None,
            jobs: Jobs::new(workers.clone(), Duration::ZERO),
            caches: Default::default(),
            view_jobs: Jobs::new(workers.clone(), WAIT_FOR_VIEWS),
            exports: Vec::new(),
            compilation: Job::default(),
            document,
            config: Config::default(),
            limits: Limits { memory: 3 << 30, ..Limits::default() },
            broken: None,
            attempt: 0,
            included: Vec::new(),
            session: None,
            driving: Driving::default(),
            breakpoints: Vec::new(),
            watches: Vec::new(),
            sweep: Sweep::default(),
            selection: Vec::new(),
            study: Study::default(),
            sets: Vec::new(),
            operands: Vec::new(),
            configurations: Vec::new(),
            layout: Layout::preset(Preset::Usual),
            pointed: Pointed::default(),
            open_request: None,
            path_request: None,
            notice: None,
            problems: Problems::default(),
            log: None,
            live: Live::default(),
            trial: None,
            workspace: None,
            pending: Pending::default(),
            history: History::default(),
        }
    }

    pub fn show(&mut self, tab: Tab) {
        self.layout.show(tab);
    }

    /// The named sets that the study is made from.
    pub fn operands(&self) -> impl Iterator<Item = &NamedSet> {
        self.study.names().into_iter().filter_map(|name| self.sets.iter().find(|set| set.name == *name))
    }

    /// With nothing switched or added. A program cannot do without what its host gives it.
    pub fn plain_config(&self) -> Config {
        let Config { constants, hosting, .. } = self.config.clone();
        if self.document.is_program() { Config { constants, hosting, ..Config::default() } } else { Config::default() }
    }

    pub fn marks(&self) -> Option<&Explained> {
        self.session.as_ref().map(|session| &session.explained)
    }

    /// The description of the repair that is being tried.
    pub fn repair_on_trial(&self) -> Option<&str> {
        let Trial { description, texts, .. } = self.trial.as_ref()?;
        self.documents().any(|it| it.is_trying(texts)).then_some(description)
    }
}

/// Never the same twice, so that a late message can tell whether what it was meant for is still there.
pub(crate) fn unique_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
