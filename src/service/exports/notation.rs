//! A run as the text of a sequence diagram, for pasting into a document.

use checker::engine::{EventId, Program};
use indexmap::IndexSet;
use language::Side;
use traces::sets::Trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Mermaid,
    PlantUml,
}

/// The lanes that an event goes from and to. One that is no message goes from its side to its first object, or to itself.
pub(super) fn parties(program: &Program, event: EventId) -> [String; 2] {
    let (own, name) = (format!("{:?}", program.side(event)), |object: usize| program.objects[object].name.clone());
    match program.route(event) {
        Some(route) => route.map(name),
        None => [own.clone(), program.objects_of(event).first().copied().map_or(own, name)],
    }
}

impl Notation {
    pub fn of_run(self, program: &Program, run: &Trace) -> String {
        let (mut lanes, mut arrows) = (IndexSet::new(), String::new());
        for (at, &event) in run.events.iter().enumerate() {
            let [from, to] = parties(program, event).map(|it| lanes.insert_full(it).0);
            let line = if program.side(event) == Side::System { "-" } else { "--" };
            let head = if self == Self::Mermaid { ">>" } else { ">" };
            arrows += if at + run.cycle == run.events.len() { "loop for ever\n" } else { "" };
            arrows += &format!("p{from} {line}{head} p{to}: {}\n", self.escaped(&program.event_label(event)));
        }
        arrows += if run.cycle > 0 { "end\n" } else { "" };
        let declare = |(at, name): (usize, &String)| match self {
            Self::Mermaid => format!("participant p{at} as {}\n", self.escaped(name)),
            Self::PlantUml => format!("participant \"{}\" as p{at}\n", self.escaped(name)),
        };
        let lanes: String = lanes.iter().enumerate().map(declare).collect();
        match self {
            Self::Mermaid => format!("sequenceDiagram\n{lanes}{arrows}"),
            Self::PlantUml => format!("@startuml\n{lanes}{arrows}@enduml\n"),
        }
    }

    /// Whatever could be markup becomes a numbered character.
    fn escaped(self, text: &str) -> String {
        let mark = if self == Self::Mermaid { "#" } else { "&#" };
        let is_plain = |letter: char| letter.is_alphanumeric() || " (),".contains(letter);
        text.chars().map(|it| if is_plain(it) { it.to_string() } else { format!("{mark}{};", u32::from(it)) }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_has_its_lanes_its_sides_and_its_cycle() {
        let program = checker::testing::program(
            r#"Spec(classes: {"C": {}}, objects: {"c": Object(class: "C", count: 1)}, events: {"tick": Environment(), "C -> C.go": System()}, scenarios: [])"#,
        );
        let run = Trace::of(vec![EventId(0), EventId(1)], 1);
        let expected = "sequenceDiagram\nparticipant p0 as Environment\nparticipant p1 as c#91;0#93;\np0 -->> p0: tick\nloop for ever\np1 ->> p1: go\nend\n";
        assert_eq!(Notation::Mermaid.of_run(&program, &run), expected);
        assert!(Notation::PlantUml.of_run(&program, &run).ends_with("p1 -> p1: go\nend\n@enduml\n"));
    }
}
