//! Whether any controller can meet a spec, and if so one that does.

use std::sync::Arc;

use checker::budget::Stop;
use checker::engine::Program;
use checker::game::{self, Machine, Realizability};
use language::Side;

use super::{Analysis, Limits};
use crate::exports::controller::ControllerFormat;

/// A way of picking the system's events that avoids every defect. It starts at node 0, and follows each event that
/// occurs.
///
/// ```
/// # use playout_service::api as playout;
/// # std::env::set_current_dir("../..").unwrap();
/// use playout::{Config, Limits, Realizability, Spec};
///
/// let spec = Spec::read("specs/arbiter.ron")?;
/// let hopeless = spec.explore(&Config::new())?;
/// assert_eq!(hopeless.realizability(), Realizability::Unrealizable);
/// assert_eq!(hopeless.core(&Limits::new())?.unwrap().scenarios, ["Exclusive", "Answered"]);
///
/// let config = Config::new().enable("GivesBack");
/// let controller = spec.explore(&config)?.assert_realizable();
/// let node = ["ask(clients[1])", "tick"].iter().try_fold(0, |node, event| controller.next(node, event)).unwrap();
/// assert_eq!(controller.pick(node).unwrap(), "grant(clients[1])");
///
/// spec.explore(&config.with_scenario(&controller.to_rule()))?.assert_sound();
/// # Ok::<(), playout::Error>(())
/// ```
#[derive(Clone)]
pub struct Controller {
    program: Arc<Program>,
    machine: Machine,
    warnings: Vec<String>,
}

/// The scenarios that a verdict rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Basis {
    /// Their names, in the spec's order.
    pub scenarios: Vec<String>,
    /// False if a limit left it open for some scenario.
    pub is_complete: bool,
}

/// The first of these calls solves the game, which can take as long as the search did. [`Limits::run`] bounds it.
impl Analysis {
    /// Whether some way of picking the system's events avoids every defect.
    pub fn realizability(&self) -> Realizability {
        self.0.realizability();
        self.0.shown_realizability()
    }

    /// The number of states from which the system is known to win.
    pub fn winning_states(&self) -> usize {
        self.0.game().count(Side::System)
    }

    /// A small controller, if the spec is known to be realizable.
    pub fn controller(&self) -> Option<Controller> {
        self.realizability().is_realizable().filter(|&is_realizable| is_realizable)?;
        let mut controller = game::Controller::new(self.0.clone());
        let (machine, warnings) = (controller.machine()?, controller.warnings());
        Some(Controller { program: self.0.program().clone(), machine, warnings })
    }

    /// If the spec is known to be unrealizable: requirements and monitors that no controller meets together, none of
    /// which can be left out. There are none if the rules fail unaided. Each trial is a search within the limits.
    pub fn core(&self, limits: &Limits) -> Result<Option<Basis>, Stop> {
        self.basis(false, limits, |program| {
            let conflict = game::conflict(program, &limits.search);
            (conflict.core, conflict.is_minimal)
        })
    }

    /// If the spec is known to be realizable: the assumptions with any one of which off it is not.
    pub fn needed_assumptions(&self, limits: &Limits) -> Result<Option<Basis>, Stop> {
        self.basis(true, limits, |program| {
            let needs = game::needed_assumptions(program, &limits.search);
            (needs.needed, needs.undecided.is_empty())
        })
    }

    /// For your own tests: panics unless there is a controller, and gives it.
    #[track_caller]
    pub fn assert_realizable(&self) -> Controller {
        let Some(controller) = self.controller() else { panic!("{}", self.0.verdict()) };
        controller
    }

    fn basis(
        &self,
        if_realizable: bool,
        limits: &Limits,
        find: impl FnOnce(&Program) -> (Vec<usize>, bool),
    ) -> Result<Option<Basis>, Stop> {
        limits.run(|| {
            let applies = self.realizability().is_realizable() == Some(if_realizable);
            let (scenarios, is_complete) = applies.then(|| find(self.0.program()))?;
            Some(Basis { scenarios: self.0.program().scenario_names(&scenarios), is_complete })
        })
    }
}

impl Controller {
    /// How many nodes it has.
    pub fn nodes(&self) -> usize {
        self.machine.nodes.len()
    }

    /// The system's choice at a node. It counts only where the system has an enabled event.
    pub fn pick(&self, node: usize) -> Option<String> {
        Some(self.program.event_name(self.machine.nodes.get(node)?.pick?))
    }

    /// The node after an event. There is none if the event cannot occur at this node, or ends the run.
    pub fn next(&self, node: usize, event: &str) -> Option<usize> {
        self.machine.nodes.get(node)?.next.get(&self.program.event_named(event).ok()?).copied()
    }

    /// The ways in which it wins at the environment's expense, in a sentence or two each.
    pub fn hollow_wins(&self) -> &[String] {
        &self.warnings
    }

    /// As `playout synthesize --out` writes it.
    pub fn to_json(&self) -> String {
        ControllerFormat::Json.text(&self.program, &self.machine)
    }

    /// For Graphviz.
    pub fn to_dot(&self) -> String {
        ControllerFormat::Dot.text(&self.program, &self.machine)
    }

    /// As a scenario to add to the spec, which then has no defect.
    pub fn to_rule(&self) -> String {
        ControllerFormat::Rule.text(&self.program, &self.machine)
    }
}
