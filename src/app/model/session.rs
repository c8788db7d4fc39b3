//! One running program, and everything that is worked out from it.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use service::engine::{Config, EventId, GroupName, InstanceId, Kind, Program, State};
use service::explore::{Count, Exploration, StateId};
use service::game::{Commentary, GameValue};
use service::play::{Advisor, Assessment, Guides, Horizon, Line};
use service::spec::{Diagnostics, Disk, Span, Spec, is_program};
use service::{Error, Job, Same, budget};

use super::breakpoints::{Breakpoint, Stops};
use super::driving::Driver;
use super::explained::Explained;
use super::moment::Moment;
use super::study::Studied;
use super::timeline::Timeline;
use super::{Hover, OpenFiles};
use crate::workspace::Runs;

/// All that a program is made from.
#[derive(Clone, PartialEq)]
pub(crate) struct Setup {
    pub name: String,
    pub text: Arc<str>,
    pub config: Config,
    pub path: Option<PathBuf>,
    pub included: OpenFiles,
    /// Goes up when the user tries a broken spec again, since a file that it lacked may be there now.
    pub attempt: u64,
}

impl Setup {
    /// Included files are found by way of this name.
    pub fn source_name(&self) -> String {
        let path = self.path.as_ref().filter(|_| self.text.contains("include"));
        path.map_or_else(|| self.name.clone(), |path| path.display().to_string())
    }

    pub fn spec(&self) -> Result<Spec, Diagnostics> {
        if is_program(self.name.as_ref()) {
            let file = |path: &PathBuf| Ok((path.display().to_string(), self.included.read(path)?));
            let loaded = self.config.hosting.loaded.iter().map(file).collect::<Result<Vec<_>, Diagnostics>>()?;
            return Ok(Spec::of_program(&self.name, &self.text, &loaded, &self.config.scenarios, None));
        }
        Spec::load(&self.source_name(), &self.text, &self.included, &self.config.scenarios)
    }

    pub fn compile(self) -> Result<Arc<Program>, Error> {
        budget::announce(format!("Preparing {}", self.name));
        let (spec, mut config) = (Arc::new(self.spec()?), self.config);
        (config.is_lenient, config.hosting.foresees_switches) = (true, true);
        Ok(service::compile(spec, &config)?)
    }
}

/// The number of traces in each group of one exploration, to compare another with.
#[derive(Clone, Debug, Default)]
pub(crate) struct GroupCounts {
    pub groups: IndexMap<GroupName, Count>,
    pub is_complete: bool,
}

impl GroupCounts {
    pub fn of(exploration: &Exploration) -> Self {
        let groups =
            exploration.groups.iter().map(|group| (group.key.name(exploration.program()), group.traces.clone()));
        Self { groups: groups.collect(), is_complete: exploration.is_complete() }
    }
}

/// What smart play-out makes of a state.
#[derive(Clone, PartialEq)]
pub(crate) struct AdviceQuestion {
    program: Same<Program>,
    pub state: State,
    horizon: Horizon,
    exploration: Option<Same<Exploration>>,
}

impl AdviceQuestion {
    pub fn advisor(&self) -> Advisor {
        Advisor::new(self.program.0.clone(), self.horizon, self.exploration.clone().map(|it| it.0))
    }
}

pub(crate) struct Session {
    pub setup: Setup,
    pub program: Arc<Program>,
    pub timeline: Timeline,
    pub moment: Moment,
    pub stops: Arc<Stops>,
    pub driver: Driver,
    /// The groups before the last change.
    pub before: Option<GroupCounts>,
    pub search: Job<Arc<Exploration>>,
    /// What a search that is still running has found by hunting or counting.
    pub so_far: Option<Arc<Exploration>>,
    pub advice: Job<Vec<Assessment>>,
    /// The line of play that the user has asked to see.
    pub line: Job<Line>,
    pub guides: Option<Arc<Guides>>,
    /// What the controller is working toward.
    pub purpose: Job<Option<String>>,
    /// How counter play-out stands.
    pub commentary: Job<Option<Commentary>>,
    pub studied: Job<Studied>,
    pub hover: Option<Hover>,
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
        // With saved runs, the user goes back to where they were, and nothing is news.
        let (carried, revision) =
            (earlier.filter(|_| saved.is_none()), earlier.map_or(0, |it| it.timeline.revision + 1));
        let (mut timeline, stop) = match carried {
            Some(earlier) => earlier.timeline.replayed(program.clone()),
            None => Timeline::restored(program.clone(), &saved.unwrap_or_default()),
        };
        timeline.revision += revision;
        let session = Self {
            setup,
            moment: Moment::of(&program, &timeline),
            timeline,
            stops: Arc::new(Stops::new(&program, breakpoints)),
            driver: Driver::default(),
            before: carried.and_then(|it| {
                it.exploration().map(|exploration| GroupCounts::of(exploration)).or_else(|| it.before.clone())
            }),
            search: Job::default(),
            so_far: None,
            advice: Job::default(),
            line: Job::default(),
            hover: None,
            guides: None,
            purpose: Job::default(),
            commentary: Job::default(),
            studied: Job::default(),
            explained: Explained::default(),
            program,
        };
        (session, stop)
    }

    pub fn exploration(&self) -> Option<&Arc<Exploration>> {
        self.search.answer().or(self.so_far.as_ref())
    }

    /// The present state's number in the graph.
    pub fn state_id(&self) -> Option<StateId> {
        self.exploration()?.graph.find(self.timeline.state()?)
    }

    /// Where an instance rests, or else where its scenario is written.
    pub fn place_of(&self, scenario: usize, instance: Option<InstanceId>) -> Option<Span> {
        let rest =
            self.moment.situation.as_ref().zip(instance).and_then(|(it, id)| self.program.rests(&it.state, id).next());
        rest.map(|(place, _)| self.program.span_of(place)).or(self
            .program
            .spec
            .scenarios
            .get(scenario)
            .map(|it| it.span))
    }

    /// What the game makes of an enabled event, if that is known.
    pub fn game_value_of(&self, event: EventId) -> Option<GameValue> {
        let exploration = self.exploration()?;
        let edge = exploration.graph.edge_by(self.state_id()?, event)?;
        Some(exploration.game_value_after(edge)).filter(|game_value| *game_value != GameValue::Unknown)
    }

    /// The defect in which an enabled event ends the run, if it is known to.
    pub fn violation_by(&self, event: EventId) -> Option<Kind> {
        let graph = &self.exploration()?.graph;
        let (_, ending) = graph.exits_of(self.state_id()?).find(|(last, _)| *last == Some(event))?;
        Some(ending.kind).filter(|it| it.is_defect())
    }

    pub fn advice_question(&self, horizon: Horizon) -> Option<AdviceQuestion> {
        Some(AdviceQuestion {
            program: Same::of(&self.program),
            state: self.timeline.state()?.clone(),
            horizon: horizon.given_graph(self.exploration().is_some()),
            exploration: self.exploration().filter(|_| horizon == Horizon::All).map(Same::of),
        })
    }
}
