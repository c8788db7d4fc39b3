//! A first spec for a log: its events, and monitors for the properties that its traces keep.

mod declarations;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use checker::engine::{Config, Program};
use checker::{Error, budget};
use diagnosis::{MinedProperties, MinedProperty, NewScenario, scenario_for};
use language::text::{counted, grouped};
use language::{Fragment, ScenarioKind, Spec, formatted};
use traces::judging::{Judge, ReplayOptions};
use traces::logs::Log;

use declarations::Declarations;

const MOST_EVENTS: usize = 5_000;
const FILE: &str = "the new spec";
const INTRODUCTION: &str = "\
// Any event may come at any time, so the search finds a way to violate each monitor. The log's own violations are
// listed first. Give the system its events, and turn the monitors into rules, requirements and assumptions.
";

pub struct Draft {
    /// With no scenario.
    spec: Arc<Spec>,
    pub event_count: usize,
    pub offers: Vec<(MinedProperty, NewScenario)>,
    /// As in [`MinedProperties`].
    pub is_cut: bool,
}

impl Draft {
    /// `share` is the least part of the traces concerned in which a property has to hold.
    pub fn of(log: &Log, name: &str, share: f64) -> Result<Self, Error> {
        budget::announce("Declaring the events");
        // Names and values from outside can clash in ways that whole labels cannot.
        let (declarations, program) = declared(log, name, true).or_else(|_| declared(log, name, false))?;
        let MinedProperties { list, is_cut } = MinedProperties::of(log, declarations.labels(), share);
        let offer = |mined_property: MinedProperty| {
            scenario_for(&program, &mined_property.property).map(|scenario| (mined_property, scenario))
        };
        let offers = list.into_iter().filter_map(offer).collect();
        Ok(Self { spec: program.spec.clone(), event_count: declarations.event_count(), offers, is_cut })
    }

    /// With a monitor for each of the offers at these positions.
    pub fn text(&self, chosen: &[usize]) -> Result<String, Error> {
        let mut spec = self.spec.clone();
        for (_, scenario) in chosen.iter().map(|&at| &self.offers[at]) {
            budget::checkpoint();
            let Some(edit) = scenario.added_to(&spec, ScenarioKind::Monitor) else { continue };
            spec = Arc::new(Spec::parse(FILE, &edit.apply(&spec))?);
        }
        Ok(formatted(FILE, spec.file_text())?)
    }
}

/// The program has an event for each of the log's labels.
fn declared<'a>(log: &'a Log, name: &str, takes_apart: bool) -> Result<(Declarations<'a>, Arc<Program>), Error> {
    let declarations = Declarations::of(log, takes_apart);
    match declarations.event_count() {
        0 => return Err(Error::input("the log holds no event to declare")),
        count if count > MOST_EVENTS => {
            let (count, most) = (counted(count, "different event"), grouped(MOST_EVENTS));
            let help = "leave the values that are seldom the same out of them";
            return Err(Error::input(format!("the log has {count}, and at most {most} are declared; {help}")));
        }
        _ => {}
    }
    let (name, fields) = (Fragment::string(name), declarations.fields());
    let spec = Spec::parse(FILE, &format!("{INTRODUCTION}Spec(\nname: {name},\n{fields}scenarios: [\n],\n)"))?;
    let program = crate::compile(Arc::new(spec), &Config::default())?;
    let mut judge = Judge::new(&program, ReplayOptions::default())?;
    judge.events_of(log.labels()).try_for_each(|it| it.map(drop)).map_err(Error::input)?;
    Ok((declarations, program))
}
