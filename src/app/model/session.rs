//! One running program, and everything that is worked out from it.

use std::sync::Arc;

use super::breakpoints::{Breakpoint, Stops};
use super::driving::Driver;
use super::explained::Explained;
use super::moment::Moment;
use super::study::{Material, Studied, Study};
use super::timeline::Timeline;
use crate::app::worker::{Job, Same};
use crate::engine::{Config, Program, State};
use crate::explore::play::{Adversary, Assessment, Horizon};
use crate::explore::{Count, Exploration, GroupKey, Limits};
use crate::formats::workspace::Runs;
use crate::spec::{Diagnostics, Spec};

/// The changes to a spec that hold for the moment, and never touch its file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::app) struct Tweaks {
    pub config: Config,
    /// The text of each temporary scenario.
    pub scenarios: Vec<String>,
}

/// All that a program is made from.
#[derive(Clone, PartialEq)]
pub(in crate::app) struct Setup {
    pub name: String,
    pub text: Arc<str>,
    pub tweaks: Tweaks,
}

impl Setup {
    pub fn compile(&self) -> Result<Arc<Program>, Diagnostics> {
        let spec = Spec::parse_with(&self.name, &self.text, &self.tweaks.scenarios)?;
        Program::compile(Arc::new(spec), &Config { is_lenient: true, ..self.tweaks.config.clone() }).map(Arc::new)
    }
}

/// The groups of one exploration, by title, to compare another with.
#[derive(Clone, Debug, Default)]
pub(in crate::app) struct Baseline {
    pub groups: Vec<(String, Count)>,
    pub is_complete: bool,
}

impl Baseline {
    pub fn of(exploration: &Exploration) -> Self {
        let groups =
            exploration.groups.iter().map(|group| (group.key.title(exploration.program()), group.traces.clone()));
        Self { groups: groups.collect(), is_complete: exploration.graph.cut.is_none() }
    }

    pub fn count(&self, title: &str) -> Option<&Count> {
        self.groups.iter().find(|(other, _)| other == title).map(|(_, count)| count)
    }
}

pub(in crate::app) type Lookout = (State, Horizon, Option<Same<Exploration>>);

pub(in crate::app) struct Session {
    pub setup: Setup,
    pub program: Arc<Program>,
    pub timeline: Timeline,
    pub moment: Moment,
    pub stops: Arc<Stops>,
    pub driver: Driver,
    /// The groups before the last change.
    pub before: Option<Baseline>,
    pub search: Job<Limits, Arc<Exploration>>,
    pub advice: Job<Lookout, Vec<Assessment>>,
    pub adversary: Job<(Same<Exploration>, GroupKey), Option<Arc<Adversary>>>,
    pub studied: Job<(Material, Study), Result<Studied, Diagnostics>>,
    pub explained: Explained,
}

impl Session {
    /// Carries the runs of the session before it over, and says where the current one stops, if it does.
    pub fn new(
        setup: Setup,
        program: Arc<Program>,
        breakpoints: &[Breakpoint],
        earlier: Option<&Session>,
        saved: Option<Runs>,
    ) -> (Self, Option<String>) {
        let (timeline, stop) = match earlier {
            Some(earlier) => earlier.timeline.replayed(program.clone()),
            None => Timeline::restored(program.clone(), &saved.unwrap_or_default()),
        };
        let session = Self {
            setup,
            moment: Moment::of(&program, &timeline),
            timeline,
            stops: Arc::new(Stops::new(&program, breakpoints)),
            driver: Driver::default(),
            before: earlier.and_then(|it| {
                it.exploration().map(|exploration| Baseline::of(exploration)).or_else(|| it.before.clone())
            }),
            search: Job::default(),
            advice: Job::default(),
            adversary: Job::default(),
            studied: Job::default(),
            explained: Explained::default(),
            program,
        };
        (session, stop)
    }

    pub fn exploration(&self) -> Option<&Arc<Exploration>> {
        self.search.current()
    }

    pub fn lookout(&self, horizon: Horizon) -> Option<Lookout> {
        Some((
            self.timeline.state()?.clone(),
            horizon,
            self.exploration().filter(|_| horizon == Horizon::All).map(Same::of),
        ))
    }

    pub fn studied_set(&self) -> Option<&Studied> {
        self.studied.current()?.as_ref().ok()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.driver.stop();
    }
}
