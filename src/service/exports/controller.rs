//! A controller for other programs, for Graphviz, and as a rule for its own spec.

use std::io::{self, Write};

use checker::engine::Program;
use checker::game::Machine;
use indexmap::IndexSet;
use language::{Fragment, Side, written_name};

use super::graph::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ControllerFormat {
    Json,
    Dot,
    Rule,
}

impl ControllerFormat {
    pub fn write(self, out: &mut dyn Write, program: &Program, machine: &Machine) -> io::Result<()> {
        match self {
            Self::Json => write_json(out, program, machine),
            Self::Dot => write_dot(out, program, machine),
            Self::Rule => write_rule(out, program, machine),
        }
    }

    pub fn text(self, program: &Program, machine: &Machine) -> String {
        let mut bytes = Vec::new();
        self.write(&mut bytes, program, machine).expect("writing to memory cannot fail");
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[derive(serde::Serialize)]
struct Node {
    pick: Option<String>,
    next: indexmap::IndexMap<String, usize>,
}

fn write_json(out: &mut dyn Write, program: &Program, machine: &Machine) -> io::Result<()> {
    write!(out, "{{\"format\": 1, \"nodes\": [")?;
    for (number, node) in machine.nodes.iter().enumerate() {
        let next = node.next.iter().map(|(&event, &target)| (program.event_name(event), target)).collect();
        let node = serde_json::to_string(&Node { pick: node.pick.map(|event| program.event_name(event)), next })?;
        write!(out, "{}\n  {node}", if number == 0 { "" } else { "," })?;
    }
    writeln!(out, "\n]}}")
}

fn write_dot(out: &mut dyn Write, program: &Program, machine: &Machine) -> io::Result<()> {
    writeln!(out, "digraph {} {{\n  node [shape=box, style=rounded];", quoted(&program.spec.name))?;
    for (number, node) in machine.nodes.iter().enumerate() {
        let pick = node.pick.map_or_else(|| "wait".to_owned(), |event| format!("pick {}", program.event_name(event)));
        let border = if number == 0 { ", peripheries=2" } else { "" };
        writeln!(out, "  {number} [label={}{border}];", quoted(&format!("{number}\n{pick}")))?;
        for (target, events) in node.by_target() {
            writeln!(out, "  {number} -> {target} [label={}];", quoted(&program.event_names(&events).join("\n")))?;
        }
    }
    writeln!(out, "}}")
}

/// The rule blocks every event of the system but the one that it waits for, which is the pick. It requests nothing.
fn write_rule(out: &mut dyn Write, program: &Program, machine: &Machine) -> io::Result<()> {
    let spec = &program.spec;
    let name = unused("Controller", |name| spec.scenarios.iter().any(|scenario| scenario.name == name));
    let variable = unused("node", |name| spec.globals.contains_key(name));
    let own = spec.signatures.iter().filter(|signature| signature.side == Side::System);
    let blocked: IndexSet<_> = own.map(|signature| written_name(&signature.name)).collect();
    writeln!(out, "Rule(\n    name: \"{name}\",\n    vars: \"{variable}: 0..{}\",", machine.nodes.len() - 1)?;
    writeln!(out, "    block: {},\n    body: [Loop([", list(blocked))?;
    for (number, node) in machine.nodes.iter().enumerate() {
        if node.next.is_empty() {
            writeln!(out, "        If(cond: \"{variable} == {number}\", then: [Sync()]),")?;
            continue;
        }
        writeln!(out, "        If(cond: \"{variable} == {number}\", then: [Alt(cases: [")?;
        for (target, events) in node.by_target() {
            let events = list(events.iter().map(|&event| program.event_pattern(event)));
            writeln!(out, "            Case(wait_for: {events}, then: [Set(\"{variable} = {target}\")]),")?;
        }
        writeln!(out, "        ])]),")?;
    }
    writeln!(out, "    ])],\n)")
}

fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| Fragment::string(name.as_ref()).to_string()).collect();
    format!("[{}]", names.join(", "))
}

fn unused(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let (mut name, mut number) = (wanted.to_owned(), 1);
    while is_taken(&name) {
        number += 1;
        name = format!("{wanted}{number}");
    }
    name
}

#[test]
fn a_controller_as_a_rule_leaves_no_defect() {
    use checker::game::{Controller, Realizability};
    use checker::testing::{explore, games};

    let mut repaired = 0;
    for (text, exploration) in games(1000).filter(|(_, it)| it.realizability().is_realizable() == Some(true)) {
        let (program, machine) = (exploration.program(), Controller::new(exploration.clone()).machine().unwrap());
        let rule = ControllerFormat::Rule.text(program, &machine);
        let controlled = crate::compile(program.spec.clone(), &program.config.clone().with_scenario(&rule));
        assert_eq!(explore(&controlled.unwrap()).realizability(), Realizability::Sound, "{text}\n{rule}");
        repaired += usize::from(exploration.has_defect());
    }
    assert!(repaired > 100, "{repaired}");
}
