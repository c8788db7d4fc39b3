//! Each question that the model is derived from, with the type of its answer.

#![expect(clippy::type_complexity, reason = "each type is named once, here")]

use std::path::PathBuf;
use std::sync::Arc;

use service::diagnosis::{Defect, Passage, RepairBudget, Repairs, Slice, Subject, Suspects};
use service::engine::{EventId, Program};
use service::explore::{Exploration, GroupKey, Limits};
use service::game::Commentary;
use service::logs::{Log, LogOptions, Preview, ReplayOptions};
use service::play::{Assessment, Guides};
use service::questions::drive::Found;
use service::sets::{Selector, Trace};
use service::{Answer, Cache, Excerpt, Launch, Recipe, Same, Sources, Verdicts};

use super::following::Gathered;
use super::session::AdviceQuestion;
use super::sweeping::Samples;
use super::{Rebuilding, Rebuilt, Setup, Studied, SweepQuestion};

#[derive(Default)]
pub(crate) struct Caches {
    pub program_with_runs: Cache<(Setup, Option<Same<Program>>, Vec<Vec<String>>), Arc<Program>>,
    pub program: Cache<Setup, Arc<Program>>,
    pub search: Cache<(Same<Program>, Limits), Arc<Exploration>>,
    pub commentary: Cache<(Same<Guides>, Vec<EventId>), Option<Commentary>>,
    pub purpose: Cache<(Same<Guides>, Vec<EventId>), Option<String>>,
    pub advice: Cache<AdviceQuestion, Vec<Assessment>>,
    pub line_after: Cache<(Same<Guides>, Vec<EventId>, EventId), Vec<EventId>>,
    pub line: Cache<(AdviceQuestion, Assessment), Vec<EventId>>,
    pub sweep: Cache<SweepQuestion, Samples>,
    pub rebuilding: Cache<Rebuilding, Rebuilt>,
    pub studied: Cache<(Recipe, Sources), Studied>,
    pub defect: Cache<(Same<Exploration>, Vec<Selector>), Option<Arc<Defect>>>,
    pub suspects: Cache<(Same<Defect>, Vec<Subject>), Suspects>,
    pub repairs: Cache<(Same<Defect>, Same<Suspects>, RepairBudget), Arc<Repairs>>,
    pub log_causes: Cache<(Same<Verdicts>, Same<Log>, (usize, usize)), (Slice, Vec<Passage>)>,
    pub causes: Cache<(Same<Program>, Arc<Trace>, Vec<GroupKey>), (Slice, Vec<Passage>)>,
    pub live_test: Cache<(Same<Program>, Launch, u64), Answer<Found>>,
    pub preview: Cache<(u64, PathBuf, Option<String>), Option<Preview>>,
    pub log: Cache<(u64, PathBuf, LogOptions, Option<Same<Gathered>>), Arc<Log>>,
    pub verdicts: Cache<(Same<Log>, Same<Program>, ReplayOptions), Verdicts>,
    pub excerpt: Cache<(Same<Verdicts>, Same<Log>, (usize, usize)), Excerpt>,
}
