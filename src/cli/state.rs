//! `playout state`

use std::sync::Arc;

use clap::Args;
use serde_json::{Map, Value, json};

use super::limits::BudgetFlags;
use super::{Input, Report, Status, Task};
use crate::engine::{Ending, EventId, InstanceId, Program, Situation, Stance};
use crate::error::Error;
use crate::service::Walk;
use crate::spec::{Diagnostic, Diagnostics};

#[derive(Args)]
pub(super) struct ShowState {
    #[command(flatten)]
    input: Input,
    /// An event to take first, as it prints: 'env -> car.approach()'
    #[arg(long, value_name = "EVENT")]
    after: Vec<String>,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl Task for ShowState {
    fn budget(&self) -> &BudgetFlags {
        &self.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.input.options.json.then(|| json!({}))
    }

    fn report(&self) -> Result<Report, Error> {
        let program = self.input.program()?;
        let situation =
            self.replay(&program).map_err(|problem| Diagnostics::new(program.spec.source.clone(), vec![problem]))?;
        let shown = Shown { program: &program, situation };
        Ok(self.input.options.report(Status::Done, || shown.to_json(), || shown.to_text()))
    }
}

impl ShowState {
    fn replay(&self, program: &Arc<Program>) -> Result<Situation, Diagnostic> {
        let (mut walk, mut what) = (Walk::start(program.clone()), "the start".to_owned());
        for (at, name) in self.after.iter().enumerate() {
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
}

struct Shown<'a> {
    program: &'a Program,
    situation: Situation,
}

impl Shown<'_> {
    fn sorted(&self, events: &[EventId]) -> Vec<String> {
        let mut names = self.program.event_names(events);
        names.sort();
        names
    }

    fn lists(&self, instance: InstanceId) -> [Vec<String>; 3] {
        [Stance::requests, Stance::waits, Stance::blocks]
            .map(|stance| self.sorted(&self.situation.events(instance, stance)))
    }

    fn to_json(&self) -> Value {
        let entry = |instance: InstanceId| {
            let [requested, waited_for, blocked] = self.lists(instance);
            let lists = json!({"requested": requested, "waited_for": waited_for, "blocked": blocked});
            (self.program.instances[instance].name.clone(), lists)
        };
        let active: Map<String, Value> = self.program.active_instances(&self.situation.state).map(entry).collect();
        let end = match &self.situation.dead_end {
            Some(ending) => Some(ending.kind.name()),
            None => self.situation.enabled.is_empty().then_some("finished"),
        };
        json!({"enabled": self.sorted(&self.situation.enabled), "active": active, "end": end})
    }

    fn to_text(&self) -> Vec<String> {
        let (program, Situation { state, enabled, dead_end, .. }) = (self.program, &self.situation);
        let mut lines = vec![match dead_end {
            Some(ending) => format!("The run ends here: {}.", ending.kind),
            None if enabled.is_empty() => "The run ends here, normally.".to_owned(),
            None => "Enabled:".to_owned(),
        }];
        lines.extend(
            dead_end.iter().flat_map(|ending| &ending.culprits).map(|it| format!("  {}", it.describe(program))),
        );
        lines.extend(self.sorted(enabled).iter().map(|name| format!("  {name}")));
        for instance in program.active_instances(state) {
            let must = if program.rests(state, instance).any(|(_, sync)| sync.must) { ", at a must" } else { "" };
            lines.push(format!("\n{}{must}", program.instances[instance].name));
            lines.extend(program.variables(state, instance).iter().map(|(name, value)| format!("  {name} = {value}")));
            for (verb, names) in ["requests ", "waits for", "blocks   "].into_iter().zip(self.lists(instance)) {
                lines.extend(names.iter().map(|name| format!("  {verb} {name}")));
            }
        }
        let with_attributes =
            (0..program.objects.len()).filter(|&object| !program.objects[object].attributes.is_empty());
        for (at, object) in with_attributes.enumerate() {
            let values: Vec<_> =
                program.attributes(state, object).iter().map(|(name, value)| format!("{name} = {value}")).collect();
            lines.push(format!(
                "{}{}: {}",
                if at == 0 { "\n" } else { "" },
                program.objects[object].name,
                values.join(", ")
            ));
        }
        lines
    }
}
