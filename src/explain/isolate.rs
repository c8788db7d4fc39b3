//! Which scenarios a defect needs, and which single switches make it go.

use super::defect::Defect;
use super::trial::Yardstick;
use crate::budget;
use crate::engine::{Config, Program};
use crate::explore::Exploration;
use crate::text::listed;

pub(crate) struct Isolation {
    /// With these alone the defect still shows, and with any one of them off as well it does not.
    pub needed: Vec<usize>,
    pub config: Config,
    pub toggles: Vec<Toggle>,
    /// Whether every configuration tried was explored in full.
    pub is_complete: bool,
}

pub(crate) struct Toggle {
    pub scenario: usize,
    pub turns_on: bool,
    pub config: Config,
    /// Why the groups' going is no cure, if it is none.
    pub objection: Option<String>,
    /// The groups that come in their place.
    pub brings: Vec<String>,
}

impl Isolation {
    pub fn describe(&self, program: &Program) -> String {
        let names: Vec<&str> = self.needed.iter().map(|&it| program.spec.scenarios[it].name.as_str()).collect();
        let rest = if self.is_complete {
            "With any fewer it does not."
        } else {
            "Some searches were cut short, so fewer may do."
        };
        format!(
            "The defect still shows with only these scenarios: {}. {rest}",
            if names.is_empty() { "none".to_owned() } else { names.join(", ") }
        )
    }
}

impl Toggle {
    pub fn describe(&self, program: &Program) -> String {
        let (name, way) = (&program.spec.scenarios[self.scenario].name, if self.turns_on { "on" } else { "off" });
        match &self.objection {
            Some(objection) => format!("Switching {name} {way} is no cure: {objection}."),
            None if self.brings.is_empty() => format!("Switching {name} {way} makes it go."),
            None => format!("Switching {name} {way} makes it go, but brings {}.", listed(&self.brings, "and")),
        }
    }
}

impl Defect {
    pub fn isolate(&self) -> Isolation {
        let (program, yardstick) = (self.program(), Yardstick::new(self));
        let scenarios = &program.spec.scenarios;
        let mut is_complete = true;
        let mut attempt = |config: &Config, scenario: usize, on: bool| -> Option<(Config, Exploration)> {
            budget::announce(format!("Trying {} {}", scenarios[scenario].name, if on { "on" } else { "off" }));
            let config = config.switched(program, scenario, on);
            let explored = yardstick.explore(Program::compile(program.spec.clone(), &config).ok()?);
            is_complete &= explored.graph.cut.is_none();
            Some((config, explored))
        };
        let mut toggles = Vec::new();
        for scenario in (0..scenarios.len()).filter(|&it| !program.roster[it].is_empty()) {
            let turns_on = !program.is_on(scenario);
            let Some((config, explored)) = attempt(&program.config, scenario, turns_on) else { continue };
            let Some(verdict) = yardstick.judge(&explored, &[]).filter(|verdict| verdict.remaining == 0) else {
                continue;
            };
            let is_judge = self.keys.iter().any(|key| key.scenario == Some(scenario));
            let objection = verdict.loss.or(is_judge.then(|| "it is the scenario that is violated".to_owned()));
            let brings = verdict.added.iter().map(|key| key.title(program)).collect();
            toggles.push(Toggle { scenario, turns_on, config, objection, brings });
        }
        toggles.sort_by_key(|toggle| (toggle.objection.is_some(), toggle.brings.len()));

        let (mut needed, mut config): (Vec<usize>, _) =
            ((0..scenarios.len()).filter(|&it| program.is_on(it)).collect(), program.config.clone());
        // Switching one off can free another that was needed before.
        let mut count = usize::MAX;
        while needed.len() < std::mem::replace(&mut count, needed.len()) {
            needed.retain(|&scenario| match attempt(&config, scenario, false) {
                Some((fewer, explored)) if explored.groups.iter().any(|group| self.keys.contains(&group.key)) => {
                    config = fewer;
                    false
                }
                _ => true,
            });
        }
        Isolation { needed, config, toggles, is_complete }
    }
}
