//! All that a front end may name of the crates beneath this one: what questions and answers are made of.

pub use checker::{Error, Outcome};

pub mod budget {
    pub use checker::budget::{
        Budget, Checked, CountingAllocator, Stop, announce, attempt, checkpoint, current, exempt, stopped,
    };
}

pub mod diagnosis {
    pub use diagnosis::{
        Breakdown, Change, Defect, Explanation, FalseGuard, Feedback, Finding, Isolation, Meaning, MinedProperty,
        Passage, PlayIn, Probe, Properties, Property, Repair, RepairBudget, Repairs, Sender, Slice, Subject, Suspect,
        Suspects, Verb, Why, changes, coverage, group_summaries, injection, probe_requirements, scenario_for, warnings,
    };
}

pub mod engine {
    pub use checker::engine::{
        Acceptance, Attribute, Config, Enabledness, Ending, EventId, EventTest, GroupName, HostError, Hosting,
        InstanceId, Kind, Mark, Offer, Outcome, Picture, Place, Program, Selection, Situation, State, Status, Stepper,
        SyncKind,
    };
}

pub mod explore {
    pub use checker::explore::{
        Count, Cut, Exploration, Graph, Group, GroupKey, Limits, Resistance, StateId, Totals, excerpt,
    };
}

pub mod game {
    pub use checker::game::{
        Avoidance, Commentary, Conflict, GameValue, Machine, Needs, Realizability, Summary, avoidances, conflict,
        needed_assumptions,
    };
}

pub mod logs {
    pub use traces::formats::{Growing, Preview};
    pub use traces::judging::{DeadlineWaits, Failure, Judge, Judgement, ReplayOptions, Verdict};
    pub use traces::logs::{DateOrder, Log, LogFormat, LogOptions, LogPart, Succession, TimeUnit, Trust, Variant};
}

pub mod play {
    pub use checker::play::{
        Advisor, Assessment, Cover, End, Fault, Follower, Guides, Horizon, Line, Played, Player, Rating, Referee, Run,
        Strategy, Suite, SystemPlayer,
    };
}

pub mod sets {
    pub use traces::sets::{
        Aligned, Alphabet, Bar, Bound, Class, Common, CycleFacts, Endless, Filter, FilterKind, GroupBy, Measure,
        PrefixTree, Row, Selector, SetOperation, Trace, TraceSet, Weight, align, regroup, states_where,
    };
}

pub mod spec {
    pub use language::{
        Candidate, Case, Class, Diagnostic, Diagnostics, Disk, Expr, FileId, FileSystem, Fragment, Global, Heading,
        Origin, Outline, Pattern, Scenario, ScenarioKind, Side, Source, SourceFile, Span, Spec, Statement, StatementId,
        StatementKind, Survey, Sync, Type, Value, Within, formatted, highlight, includes_of, is_program, plain_text,
        read_at_most, read_text, styled_like,
    };
}

pub mod text {
    pub use language::text::{counted, duration, grouped, listed, percent};
}
