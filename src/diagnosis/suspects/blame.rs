//! What the game says about the side on which a fault lies.

use std::sync::Arc;

use checker::engine::{Config, Program};
use checker::explore::{Exploration, Limits};
use checker::game::Realizability;
use language::{Fragment, ScenarioKind, Side};

use crate::defect::Defect;

/// A system with no rules can do a great deal. What the environment forces, it mostly forces early.
const MOST_STATES: usize = 4_000;
/// So that the free system outranks any request of a requirement.
const PRIORITY: i64 = 1_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blame {
    /// The rules leave the system a choice that avoids every defect.
    Choices,
    /// No system at all could avoid the defects, whatever its rules.
    World,
    #[default]
    Open,
}

impl Blame {
    pub fn describe(self) -> Option<&'static str> {
        match self {
            Self::Choices => Some("The system could avoid this by its own choices."),
            Self::World => Some("No system could avoid this, so the rules are not at fault."),
            Self::Open => None,
        }
    }

    /// Where a scenario is missing, if one is.
    pub(crate) fn side(self) -> Option<Side> {
        match self {
            Self::Choices => Some(Side::System),
            Self::World => Some(Side::Environment),
            Self::Open => None,
        }
    }
}

impl Defect {
    pub(crate) fn blame(&self) -> Blame {
        let is_hopeless = |free: Program| {
            let limits = Limits { states: MOST_STATES, ..Limits::default() };
            Exploration::of(Arc::new(free), &limits).realizability() == Realizability::Unrealizable
        };
        match self.exploration.realizability() {
            Realizability::Realizable => Blame::Choices,
            // The game is about all defects together.
            Realizability::Unrealizable
                if self.is_every_defect() && with_free_system(self.program()).is_some_and(is_hopeless) =>
            {
                Blame::World
            }
            _ => Blame::Open,
        }
    }
}

/// The spec with one rule in place of all, which may take any of the system's events or leave the turn to the
/// environment. That takes an event of its own, so this gives up on a spec in which a pattern would match it.
fn with_free_system(program: &Program) -> Option<Program> {
    let spec = &program.spec;
    let kept = spec.scenarios.iter().filter(|it| it.kind != ScenarioKind::Rule).flat_map(|it| it.patterns());
    if kept.into_iter().any(|it| it.pattern.name.is_none()) {
        return None;
    }
    let names = |side| {
        Fragment::List(
            spec.signatures
                .iter()
                .filter(|it| it.side == side)
                .map(|it| Fragment::string(language::written_name(&it.name)))
                .collect(),
        )
    };
    let (own, others) = (names(Side::System), names(Side::Environment));
    let rule = format!(
        r#"Rule(name: "TheFreeSystem", body: [Loop([Alt(cases: [Case(request: {own}, priority: {PRIORITY}),
            Case(request: "theSystemPasses", priority: {PRIORITY}, then: [Sync(wait_for: {others}, block: {own})])])])])"#
    );
    let text = spec.add_event("theSystemPasses", &Fragment::Call("System", Vec::new()))?.apply(spec);
    let free = spec.revised(&text, &[spec.added.clone(), vec![rule]].concat()).ok()?;
    let rules = spec.scenarios.iter().filter(|it| it.kind == ScenarioKind::Rule);
    let config =
        rules.fold(Config { is_lenient: true, ..program.config.clone() }, |config, rule| config.disable(&rule.name));
    Program::compile(Arc::new(free), &config).ok()
}
