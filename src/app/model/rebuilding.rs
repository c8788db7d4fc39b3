//! Works out again what a workspace stores only the recipe of: its named sets, and the groups of its configurations.

use std::sync::Arc;

use super::{Baseline, Logbook, Material, NamedSet, Setup, Study, Tweaks};
use crate::app::worker::Same;
use crate::explore::{Exploration, Limits};
use crate::formats::workspace::Set;
use crate::logs::Log;
use crate::spec::Diagnostics;
use crate::traces::TraceSet;

pub(in crate::app) struct Rebuilder {
    setup: Setup,
    limits: Limits,
    explored: Vec<(Tweaks, Arc<Exploration>)>,
    logs: Vec<(std::path::PathBuf, Arc<Log>)>,
}

impl Rebuilder {
    pub fn new(setup: Setup, limits: Limits, log: Option<(std::path::PathBuf, Arc<Log>)>) -> Self {
        Self { setup, limits, explored: Vec::new(), logs: Vec::from_iter(log) }
    }

    pub fn named_set(&mut self, name: &str, recipe: &Set) -> Result<NamedSet, Diagnostics> {
        let set = self.set(recipe)?;
        Ok(NamedSet { name: name.to_owned(), count: set.count(), set, recipe: recipe.clone() })
    }

    pub fn baseline(&mut self, tweaks: &Tweaks) -> Baseline {
        self.explore(tweaks).map(|it| Baseline::of(&it)).unwrap_or_default()
    }

    fn set(&mut self, recipe: &Set) -> Result<Arc<TraceSet>, Diagnostics> {
        let (study, selection) = Study::loaded(&recipe.traces)?;
        let exploration = self.explore(&Tweaks::loaded(&recipe.configuration)?)?;
        let log = recipe
            .log
            .as_ref()
            .map(Logbook::of_source)
            .map(|it| Ok::<_, Diagnostics>((Same(self.log(&it.path)?), it.options)));
        let material = Material {
            program: Same::of(exploration.program()),
            log: log.transpose()?,
            named: recipe.operands.iter().map(|it| self.set(it).map(Same)).collect::<Result<_, _>>()?,
            exploration: Some(Same(exploration)),
            selection,
        };
        let studied = study.carry_out(&material)?;
        studied.remaining.into_iter().flatten().try_for_each(|it| it.map(drop)).map_err(Diagnostics::plain)?;
        Ok(studied.set)
    }

    fn log(&mut self, path: &std::path::Path) -> Result<Arc<Log>, Diagnostics> {
        if let Some((_, log)) = self.logs.iter().find(|(known, _)| known == path) {
            return Ok(log.clone());
        }
        let log = Logbook::read(path)?;
        self.logs.push((path.to_owned(), log.clone()));
        Ok(log)
    }

    fn explore(&mut self, tweaks: &Tweaks) -> Result<Arc<Exploration>, Diagnostics> {
        if let Some((_, exploration)) = self.explored.iter().find(|(known, _)| known == tweaks) {
            return Ok(exploration.clone());
        }
        let program = Setup { tweaks: tweaks.clone(), ..self.setup.clone() }.compile()?;
        let exploration = Arc::new(Exploration::of(program, &self.limits));
        self.explored.push((tweaks.clone(), exploration.clone()));
        Ok(exploration)
    }
}
