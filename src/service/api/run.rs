//! Stepping through a spec.

use checker::engine::{Config, Kind, SyncKind};
use checker::{Error, budget};

use super::Spec;
use super::{Event, Value};
use crate::Walk;

impl Spec {
    /// A run at its start.
    ///
    /// ```
    /// # use playout_service::api as playout;
    /// # std::env::set_current_dir("../..").unwrap();
    /// use playout::{Config, Spec};
    ///
    /// let mut run = Spec::read("specs/hot-cold.ron")?.start(&Config::new())?;
    /// run.take("hot")?;
    /// run.assert_not_enabled("hot");
    /// assert_eq!(run.enabled()[0].name, "cold");
    /// # Ok::<(), playout::Error>(())
    /// ```
    pub fn start(&self, config: &Config) -> Result<Run, Error> {
        Ok(Run(Walk::along(&self.program(config)?, &[])?))
    }
}

/// A run that you take an event at a time.
#[derive(Clone)]
pub struct Run(Walk);

/// What an active instance of a scenario has on offer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ActiveScenario {
    /// Such as `NoCollision(carA1, carB1)`.
    pub name: String,
    /// The events that it requests.
    pub requested: Vec<Event>,
    /// The events that it waits for.
    pub waited_for: Vec<Event>,
    /// The events that it blocks.
    pub blocked: Vec<Event>,
}

impl Run {
    /// The events that can occur now. There are none once the run has ended.
    pub fn enabled(&self) -> Vec<Event> {
        Event::all(&self.0.program, self.0.now.iter().flat_map(|situation| situation.enabled.iter().copied()))
    }

    /// Takes an [`Event`], or the one that prints as this text. If it is not enabled, the error says why.
    pub fn take(&mut self, event: impl AsRef<str>) -> Result<(), Error> {
        let program = &self.0.program;
        let event = program.event_named(event.as_ref()).map_err(|problem| Error::input(problem.headline()))?;
        budget::attempt(|| self.0.take(event)).unwrap_or_else(|_| {
            // A JavaScript program needs more room, and its events then get other numbers.
            let events = self.0.program.event_names(&Vec::from_iter(self.0.events().chain([event])));
            Walk::along(&self.0.program, &events).map(|walk| self.0 = walk)
        })
    }

    /// Takes the last event back, and gives it.
    pub fn undo(&mut self) -> Option<Event> {
        self.0.undo().map(|event| Event::of(&self.0.program, event))
    }

    /// The events so far.
    pub fn events(&self) -> Vec<Event> {
        Event::all(&self.0.program, self.0.events())
    }

    /// The active instances. There are none after an event that ends the run.
    pub fn active(&self) -> Vec<ActiveScenario> {
        let (program, Ok(situation)) = (&self.0.program, &self.0.now) else { return Vec::new() };
        let describe = |instance: usize| {
            let [requested, waited_for, blocked] = [SyncKind::requests, SyncKind::waits, SyncKind::blocks]
                .map(|sync_kind| Event::all(program, situation.events(instance, sync_kind)));
            ActiveScenario { name: program.instances[instance].name.clone(), requested, waited_for, blocked }
        };
        program.active_instances(&situation.state).map(describe).collect()
    }

    /// The present value of an expression over the attributes, such as `count(c: Car, c.cleared)`.
    pub fn value(&self, expression: &str) -> Result<Value, Error> {
        let program = &self.0.program;
        let situation =
            self.0.now.as_ref().map_err(|_| Error::input("the last event ended the run, so it has no state"))?;
        let expr = program.expression(expression, None)?;
        let failed = |cause| Error::input(format!("`{expression}` cannot be evaluated: {cause}"));
        Ok(Value::of(program, program.evaluate(&expr, &situation.state).map_err(|it| failed(it.cause))?, expr.of))
    }

    /// How the run has ended, if it has and not normally, with a sentence for each instance at fault.
    pub fn violation(&self) -> Option<(Kind, Vec<String>)> {
        let ending = self.0.ending()?;
        Some((ending.kind, ending.culprits.iter().map(|culprit| culprit.describe(&self.0.program)).collect()))
    }

    /// For your own tests: takes these events, and panics if one is not enabled or the run ends other than normally.
    #[track_caller]
    pub fn assert_takes(&mut self, events: &[&str]) {
        for event in events {
            if let Err(error) = self.take(event) {
                panic!("{error}\nThe run so far: {}", self.told());
            }
        }
        if let Some((kind, reasons)) = self.violation() {
            panic!("the run ends in {}: {}\nThe run: {}", kind.noun(), reasons.join(". "), self.told());
        }
    }

    /// For your own tests: panics if the event is enabled, or the spec has none such.
    #[track_caller]
    pub fn assert_not_enabled(&self, event: &str) {
        match self.clone().take(event) {
            Err(Error::NotEnabled { .. }) => {}
            Err(error) => panic!("{error}"),
            Ok(()) => panic!("`{event}` is enabled after: {}", self.told()),
        }
    }

    fn told(&self) -> String {
        self.0.program.event_names(&Vec::from_iter(self.0.events())).join("; ")
    }
}
