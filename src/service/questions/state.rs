//! What is on offer after some events?

use std::sync::Arc;

use checker::engine::{Ending, EventId, InstanceId, Program, Situation, SyncKind};
use checker::{Error, Outcome};
use indexmap::IndexMap;
use language::{Diagnostic, Diagnostics};
use serde::Serialize;

use crate::{Answer, Walk, Warning};

#[derive(Default, Serialize)]
pub struct Found {
    pub enabled: Vec<String>,
    pub active: IndexMap<String, Active>,
    pub end: Option<&'static str>,
    /// Why the run ends here, if not normally.
    #[serde(skip)]
    pub reasons: Vec<String>,
    /// Each that has attributes, with those as `name = value`.
    #[serde(skip)]
    pub objects: Vec<(String, Vec<String>)>,
}

#[derive(Serialize)]
pub struct Active {
    pub requested: Vec<String>,
    pub waited_for: Vec<String>,
    pub blocked: Vec<String>,
    #[serde(skip)]
    pub is_at_must: bool,
    #[serde(skip)]
    pub variables: Vec<String>,
}

pub fn answer(program: &Arc<Program>, after: &[String]) -> Result<Answer<Found>, Error> {
    let situation = replay(program, after).map_err(|it| Diagnostics::new(program.spec.source.clone(), vec![it]))?;
    let Situation { state, enabled, dead_end, .. } = &situation;
    let sorted = |events: &[EventId]| {
        let mut names = program.event_names(events);
        names.sort();
        names
    };
    let values =
        |all: Vec<(String, String)>| all.into_iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let active = |instance: InstanceId| {
        let [requested, waited_for, blocked] = [SyncKind::requests, SyncKind::waits, SyncKind::blocks]
            .map(|sync_kind| sorted(&situation.events(instance, sync_kind)));
        let is_at_must = program.rests(state, instance).any(|(_, sync)| sync.must);
        let variables =
            values(program.copies(state, instance).flat_map(|it| program.variables(&it, instance)).collect());
        (program.instances[instance].name.clone(), Active { requested, waited_for, blocked, is_at_must, variables })
    };
    let objects = program.objects.iter().enumerate().filter(|(_, it)| !it.attributes.is_empty());
    let found = Found {
        enabled: sorted(enabled),
        active: program.active_instances(state).map(active).collect(),
        end: dead_end.as_ref().map(|it| it.kind.name()).or(enabled.is_empty().then_some("finished")),
        reasons: dead_end.iter().flat_map(|it| &it.culprits).map(|it| it.describe(program)).collect(),
        objects: objects.map(|(at, it)| (it.name.clone(), values(program.attributes(state, at)))).collect(),
    };
    Ok(Answer::new(Outcome::Reported, found, Warning::without_search(program)))
}

fn replay(program: &Arc<Program>, after: &[String]) -> Result<Situation, Diagnostic> {
    let (mut walk, mut what) = (Walk::start(program.clone()), "the start".to_owned());
    for (at, name) in after.iter().enumerate() {
        if walk.now.is_err() {
            break;
        }
        let event = program.event_named(name)?;
        what = format!("event {}, `{}`,", at + 1, program.event_name(event));
        if let Err(Error::NotEnabled { reason, .. }) = walk.take(event) {
            return Err(Diagnostic::unplaced(format!("{what} is not enabled")).help(reason));
        }
    }
    walk.now.map_err(|Ending { kind, culprits }| {
        let message = format!("{what} ends the run ({kind}), so no state follows");
        Diagnostic::at(culprits[0].span(program), message).help(culprits[0].describe(program))
    })
}
