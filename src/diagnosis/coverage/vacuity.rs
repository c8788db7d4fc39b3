//! Can a requirement fail at all? One that cannot says nothing, however well the spec passes it.

use std::collections::BTreeSet;
use std::sync::Arc;

use checker::budget;
use checker::engine::{Config, EventId, Kind, Program};
use checker::explore::{Exploration, GroupKey, Limits};
use language::text::listed;
use language::{ScenarioKind, Side, Spec};
use traces::sets::Trace;

const MOST_STATES: usize = 20_000;

pub struct Probe {
    pub scenario: usize,
    pub is_triggered: bool,
    pub witness: Option<Witness>,
    /// Whether every search that found no witness was complete.
    pub is_complete: bool,
}

pub struct Witness {
    pub switched_off: Vec<usize>,
    pub config: Config,
    /// The event that the requirement prevents, if that is what it does in place of being violated.
    pub stopped: Option<EventId>,
    /// The text of a `Test` scenario that drives the run.
    pub test: String,
}

impl Probe {
    pub fn describe(&self, program: &Program) -> String {
        let name = |&scenario: &usize| program.spec.scenarios[scenario].name.as_str();
        let trigger = if self.is_triggered { "is triggered" } else { "is never triggered in the runs explored" };
        let rest = match &self.witness {
            Some(witness) => {
                let how = witness
                    .stopped
                    .map_or("can be violated".to_owned(), |it| format!("stops a run at {}", program.event_name(it)));
                match &witness.switched_off[..] {
                    [] => format!("It {how} as the spec stands"),
                    [one] => format!("It {how} once {} is off", name(one)),
                    [_, _, _, _, ..] => format!("It {how} once all other scenarios are off"),
                    all => format!("It {how} once {} are off", listed(all.iter().map(name), "and")),
                }
            }
            None if self.is_complete => {
                "It cannot be violated or stop a run, whatever happens: it says nothing".to_owned()
            }
            None => "No way to violate it was found, but the search was cut short".to_owned(),
        };
        format!("{} {trigger}. {rest}.", name(&self.scenario))
    }
}

/// Tries each requirement and monitor as the spec stands, with each other scenario off, and alone among any events.
/// If the budget runs out, those that are still open stay so.
pub fn probe_requirements(exploration: &Exploration) -> Vec<Probe> {
    let program = exploration.program();
    let scenarios = &program.spec.scenarios;
    let on: Vec<usize> = (0..scenarios.len()).filter(|&it| program.is_on(it)).collect();
    let is_judge = |&&it: &&usize| matches!(scenarios[it].kind, ScenarioKind::Requirement | ScenarioKind::Monitor);
    let probe = |&scenario: &usize| Probe {
        scenario,
        is_triggered: exploration.graph.coverage.entered.contains(&(scenario, 0)),
        witness: None,
        is_complete: false,
    };
    let mut probes: Vec<Probe> = on.iter().filter(is_judge).map(probe).collect();
    // Each probe says for itself whether it was completed.
    let _ = budget::attempt(|| find_witnesses(exploration, &on, &mut probes));
    probes
}

fn find_witnesses(exploration: &Exploration, on: &[usize], probes: &mut [Probe]) {
    let (program, scenarios) = (exploration.program(), &exploration.program().spec.scenarios);
    for probe in probes.iter_mut() {
        probe.witness = witness(exploration, probe.scenario, &[], &program.config);
    }
    let explore = |spec: Arc<Spec>, off: &[usize]| {
        let config = off.iter().fold(program.config.clone(), |config, &it| config.switched(program, it, false));
        let changed = Arc::new(Program::compile(spec, &config).ok()?);
        Some((Exploration::of(changed, &Limits { states: MOST_STATES, ..Limits::default() }), config))
    };
    for &off in on {
        budget::announce(format!("Trying {} off", scenarios[off].name));
        let mut open = probes.iter_mut().filter(|it| it.witness.is_none() && it.scenario != off).peekable();
        if let Some((explored, config)) = open.peek().and_then(|_| explore(program.spec.clone(), &[off])) {
            open.for_each(|probe| probe.witness = witness(&explored, probe.scenario, &[off], &config));
        }
    }
    let unconstrained = unconstrained(&program.spec, |_| true);
    for probe in probes.iter_mut().filter(|it| it.witness.is_none()) {
        budget::announce(format!("Trying {} alone", scenarios[probe.scenario].name));
        let others: Vec<usize> = on.iter().copied().filter(|&it| it != probe.scenario).collect();
        if let Some((explored, config)) = unconstrained.clone().and_then(|spec| explore(spec, &others)) {
            probe.witness = witness(&explored, probe.scenario, &others, &config);
            probe.is_complete = explored.graph.cut.is_none();
        }
    }
}

/// Whether the assumptions alone keep a scenario from being violated, whatever the system does. A search of a few
/// states has to show it.
pub(crate) fn is_assumed(program: &Program, scenario: usize) -> bool {
    let scenarios = &program.spec.scenarios;
    let others = (0..scenarios.len()).filter(|&it| it != scenario && scenarios[it].kind != ScenarioKind::Assumption);
    let config = others.fold(program.config.clone(), |config, it| config.switched(program, it, false));
    let free =
        unconstrained(&program.spec, |side| side == Side::System).and_then(|it| Program::compile(it, &config).ok());
    let limits = Limits { states: MOST_STATES / 4, stop_at_first_defect: true, ..Limits::default() };
    free.map(|it| Exploration::of(Arc::new(it), &limits)).is_some_and(|explored| {
        let is_violation = |key: GroupKey| (key.kind, key.scenario) == (Kind::Safety, Some(scenario));
        explored.graph.cut.is_none() && !explored.groups.iter().any(|group| is_violation(group.key))
    })
}

/// The spec with a test that asks for every event of the free sides all the time, and with neither side going first.
fn unconstrained(spec: &Spec, is_free: impl Fn(Side) -> bool) -> Option<Arc<Spec>> {
    let signatures = spec.signatures.iter().filter(|signature| is_free(signature.side));
    let names: BTreeSet<_> = signatures.map(|signature| language::written_name(&signature.name)).collect();
    let test =
        format!("Test(name: \"any event\", enabled: true, body: [Loop([Request({:?})])])", Vec::from_iter(names));
    let free = spec.revised(spec.file_text(), &[&spec.added[..], &[test]].concat()).ok()?;
    Some(Arc::new(Spec { timing: language::Timing::Interleaved, ..free }))
}

fn witness(explored: &Exploration, scenario: usize, off: &[usize], config: &Config) -> Option<Witness> {
    let (graph, program) = (&explored.graph, explored.program());
    let is_violation = |kind| matches!(kind, Kind::Safety | Kind::Liveness);
    let groups =
        explored.groups.iter().filter(|group| group.key.scenario == Some(scenario) && is_violation(group.key.kind));
    let violation = groups.min_by_key(|group| group.example.len()).map(|group| (Trace::example_of(group), None));
    let prevents = |it: &language::Usage<'_>| {
        it.pattern.signatures.iter().any(|&it| program.spec.signatures[it].side == Side::System)
    };
    let stoppage = || {
        program.spec.scenarios[scenario].patterns().iter().find(|it| prevents(it))?;
        graph.state_ids().take(MOST_STATES).find_map(|state| {
            let situation = program.situation(graph.state(state));
            let own = (0..program.instances.len()).filter(|&it| program.instances[it].scenario == scenario);
            let mut blocks =
                own.flat_map(|it| situation.offers[it].iter().filter(move |offer| program.prevents(it, offer)));
            let event =
                blocks.find(|block| situation.offers_of(block.event).any(|(_, it)| it.sync_kind.requests()))?.event;
            Some((Trace::of([graph.path_to(state), vec![event]].concat(), 0), Some(event)))
        })
    };
    let (run, stopped) = violation.or_else(stoppage)?;
    let requests = |events: &[EventId], indent: usize| -> String {
        events.iter().map(|&it| format!("{:indent$}Request(\"{}\"),\n", "", program.event_name(it))).collect()
    };
    let (start, cycle) = run.events.split_at(run.events.len() - run.cycle);
    let rest = match cycle {
        // The test's block goes on, so that an open `must` stays open.
        [] => "        Sync(),\n".to_owned(),
        _ => format!("        Loop([\n{}        ]),\n", requests(cycle, 12)),
    };
    let name = format!("{}Witness", program.spec.scenarios[scenario].name);
    let test = format!(
        "Test(\n    name: {name:?},\n    enabled: true,\n    block: \"*\",\n    body: [\n{}{rest}    ],\n)",
        requests(start, 8)
    );
    Some(Witness { switched_off: off.to_vec(), config: config.clone(), stopped, test })
}
