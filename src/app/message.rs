//! Everything that can change the model. Panels and workers send these, and `update` applies them.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use service::Axis;
use service::diagnosis::Feedback;
use service::engine::{Config, EventId, GroupName, InstanceId};
use service::explore::{Limits, StateId};
use service::logs::{LogOptions, ReplayOptions};
use service::sets::{Selector, Trace};
use service::spec::Span;

use crate::commands::Command;
use crate::model::{Breakpoint, Driving, Hover, Problem, Study};

pub(crate) type Writer = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + Send>;

pub(crate) enum Message {
    Command(Command),
    Notice(String),
    Problem(String),
    Dismiss(Problem),

    /// Leaves the present document, once its unsaved edits are settled.
    Leave(OpenRequest),
    Settle(UnsavedChoice),
    /// The text of the editor, with the number of the document that it showed.
    Edit {
        document: u64,
        text: String,
    },
    FileChanged,
    /// Settles a clash between the editor and the file: `true` keeps the editor's text.
    Resolve {
        document: u64,
        keeps_mine: bool,
    },
    /// The same for the workspace: `true` replaces the file.
    ResolveWorkspace {
        keeps_mine: bool,
    },
    /// A copy that a crash left behind. With `false`, it is thrown away.
    Recover(PathBuf, bool),
    /// Why this window's own copy could not be written, or that it now could.
    CopyKept(Option<String>),
    /// The answer to the request of this number, typed or from a dialog. A dialog may close without a path.
    PathChosen {
        request: u64,
        path: Option<PathBuf>,
    },
    DropPathRequest,
    /// Asks where to write something, and suggests the spec's name with this ending.
    Export(String, Writer),

    Configure(Config),
    Limit(Limits),
    Sweep(Vec<Axis>),

    Take(EventId),
    Seek(usize),
    SwitchBranch(usize),
    GoToState(StateId, Option<EventId>),
    OpenTrace(Trace),
    /// A run, and the step to stand at.
    OpenStep(Trace, usize),
    ShowLine(EventId),
    /// The user takes the system, from the start, against the environment's best play.
    StartCounterPlay,
    Drive(Driving),
    SetBreakpoints(Vec<Breakpoint>),
    SetWatches(Vec<String>),

    /// With `adds`, the group joins or leaves the selection.
    SelectGroup {
        selector: Selector,
        adds: bool,
    },
    Study(Study),
    NameSet(String),
    ForgetSet(String),
    NameConfiguration(String),
    ForgetConfiguration(String),

    CloseLog,
    ShowLog(LogView),
    ReadLogWith(LogOptions),
    /// Studies the log's traces that fail in this way, and opens the first.
    SelectLogged(GroupName),
    ReplayWith(ReplayOptions),
    /// A trace of the log, and how many of its events to step through. With none, up to its failure.
    OpenLogged(usize, Option<usize>),
    /// A trace, and one of its failures.
    OpenFailure(usize, usize),
    FollowLog(bool),
    /// With the command as it was typed.
    Live(LiveAction, String),

    ShowTraces(TraceView),
    /// Puts the values that the constants have for the moment into the text.
    WriteConstants,
    /// Runs a repair, given its description and the new text of each document, and leaves the editor's as they are.
    TryRepair(String, Vec<(u64, Arc<str>)>),
    /// With `false`, the repair on trial is dropped.
    ApplyRepair(bool),
    /// All that the user has said of the repairs.
    Feedback(Feedback),

    Hover(Option<Hover>),
    Show(Tab),
    Close(Tab),
    Maximise(Tab),
    /// The tiles, after the user has dragged something.
    Arrange(Box<egui_tiles::Tree<Tab>>),
    Ask(EventId),
    Explain(Part),
    ShowScenario(usize, Option<InstanceId>),
    ShowSource(Span),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum OpenRequest {
    /// A spec, a log or a workspace.
    File(PathBuf),
    Recovered(PathBuf),
    New,
    /// A spec that was made from the open log.
    Drafted {
        name: String,
        text: String,
    },
    Example(usize),
    Quit,
}

#[derive(Clone, Copy)]
pub(crate) enum LiveAction {
    Start,
    Stop,
    Test,
}

#[derive(Clone, Copy)]
pub(crate) enum UnsavedChoice {
    Save,
    Discard,
    Stay,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tab {
    Violations,
    Scenarios,
    Cause,
    Graph,
    Source,
    Traces,
    Play,
    Picture,
    Objects,
    Run,
    Why,
    Scenario,
    Values,
    Breakpoints,
    Experiments,
    Controller,
    Sweep,
    Log,
    Live,
    Help,
}

impl Tab {
    /// Layouts are stored by these names. The others are those of views that it has taken in.
    pub const ALL: [(Self, &[&str]); 20] = [
        (Self::Violations, &["Violations"]),
        (Self::Scenarios, &["Scenarios"]),
        (Self::Cause, &["Cause", "Explain"]),
        (Self::Graph, &["State graph"]),
        (Self::Source, &["Source"]),
        (Self::Traces, &["Traces", "Histogram", "In common", "Holds", "Sets"]),
        (Self::Play, &["Now"]),
        (Self::Picture, &["Picture"]),
        (Self::Objects, &["Objects"]),
        (Self::Run, &["Run", "Sequence"]),
        (Self::Why, &["Why"]),
        (Self::Scenario, &["Scenario"]),
        (Self::Values, &["Values"]),
        (Self::Breakpoints, &["Breakpoints"]),
        (Self::Experiments, &["What if"]),
        (Self::Controller, &["Controller"]),
        (Self::Sweep, &["Sweep"]),
        (Self::Log, &["Log"]),
        (Self::Live, &["Real program"]),
        (Self::Help, &["Help"]),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1[0]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|(_, names)| names.contains(&name)).map(|(tab, _)| tab)
    }
}

/// A part of Cause that unfolds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Repairs,
    Causes,
    Turning,
    Suspects,
    Patterns,
    Isolate,
    Coverage,
}

impl Part {
    /// Each with its name, and what it tells.
    pub const ALL: [(Self, &str, &str); 7] = [
        (Self::Repairs, "Other repairs", "Checked changes that remove it"),
        (Self::Causes, "Causes", "What led to the violation, and what failed to happen"),
        (Self::Turning, "Turning point", "Where failing and passing runs part"),
        (Self::Suspects, "Suspects", "What is most likely at fault"),
        (Self::Patterns, "Patterns", "The different ways into the group"),
        (Self::Isolate, "Isolate", "The fewest scenarios that show the defect"),
        (Self::Coverage, "Coverage", "What no run uses, and whether each requirement can fail"),
    ];
}

/// A part of Traces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TraceView {
    #[default]
    Histogram,
    Common,
    Properties,
    List,
    Sets,
}

impl TraceView {
    /// Each with its name, and what it tells.
    pub const ALL: [(Self, &str, &str); 5] = [
        (Self::Histogram, "Histogram", "How often each event comes in the traces"),
        (Self::Common, "In common", "The events that every trace has"),
        (Self::Properties, "Properties", "What holds in every trace"),
        (Self::List, "List", "The traces, one by one"),
        (Self::Sets, "Sets", "Name these traces, and combine named sets"),
    ];
}

/// A part of Log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LogView {
    #[default]
    Verdicts,
    Waits,
    Variants,
    Flow,
    NewSpec,
    Columns,
}

impl LogView {
    /// Each with its name, and what it tells.
    pub const ALL: [(Self, &str, &str); 6] = [
        (Self::Verdicts, "Verdicts", "Each trace, judged by the spec"),
        (Self::Waits, "Waits", "How long the waits under each deadline took"),
        (Self::Variants, "Variants", "The traces that have the same events, commonest first"),
        (Self::Flow, "Flow", "Which event follows which, how often and after how long"),
        (Self::NewSpec, "New spec", "Declare the log's events, and monitor what holds in it"),
        (Self::Columns, "Columns", "Pick how the file is read"),
    ];
}
