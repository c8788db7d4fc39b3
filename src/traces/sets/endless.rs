//! Groups of endless runs as sets: the runs that lead into their cycles, and what those cycles have in common.

use std::sync::Arc;

use checker::engine::{EventId, Place, Program};
use checker::explore::{Cycles, Exploration};
use language::text::counted;

use super::automaton::End;
use super::{Answer, Caveat, Collection, Selector, SetOperation, TraceSet};

/// What a set has for the runs that never end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endless {
    LeftOut,
    /// One for each group, and only if no chosen run ends.
    OneLasso,
    /// Every run up to where it first comes to an offending cycle.
    UpToCycle,
}

/// What the offending cycles of one `must`, or those of a divergence, have in common.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CycleFacts {
    /// The instance that is starved, and the line of its `must` in its own file.
    pub starved: Option<(String, usize)>,
    /// That line, with its file unless that is the main one.
    line_name: String,
    pub states: usize,
    pub always: Vec<EventId>,
    pub never: Vec<EventId>,
    /// Each attribute with its value.
    pub fixed: Vec<[String; 2]>,
}

impl CycleFacts {
    /// One for each `must` that the selectors pick and some endless run starves, that of each group's example first.
    pub fn all(exploration: &Exploration, selectors: &[Selector]) -> Answer<Vec<Self>> {
        let (graph, program) = (&exploration.graph, exploration.program());
        let facts = |must: Option<Place>| {
            let summary = Cycles::of(graph, must).summary(graph);
            let fixed = summary.fixed.iter().map(|&(attribute, value)| program.attribute_as(attribute, value));
            let place = must.map(|it| (&program.instances[it.instance].name, program.span_of(it)));
            Self {
                starved: place.map(|(name, span)| (name.clone(), program.spec.source.shown_line(span))),
                line_name: place.map(|(_, span)| program.line_name(span)).unwrap_or_default(),
                states: summary.states,
                fixed: fixed.collect(),
                always: summary.always,
                never: summary.never,
            }
        };
        Ok(picked_fair_components(exploration, selectors)?.into_iter().map(facts).collect())
    }

    pub fn title(&self) -> String {
        let what = match &self.starved {
            Some((instance, _)) => format!("{instance} waits for ever at line {}", self.line_name),
            None => "the system never gives way".to_owned(),
        };
        format!("The cycles on which {what} ({})", counted(self.states, "state"))
    }

    /// Each heading with its lines. The values come first, since they tell the story most briefly.
    pub fn sections(&self, program: &Program) -> [(&'static str, Vec<String>); 3] {
        [
            ("Stays fixed", self.fixed.iter().map(|[name, value]| format!("{name} = {value}")).collect()),
            ("In every cycle", program.event_names(&self.always)),
            ("In no cycle", program.event_names(&self.never)),
        ]
    }
}

fn picked_fair_components(exploration: &Exploration, selectors: &[Selector]) -> Answer<Vec<Option<Place>>> {
    let matcher = Selector::compile(selectors, exploration.program())?;
    let mut picked = Vec::new();
    for group in &exploration.groups {
        let first = picked.len();
        picked.extend(group.endless.iter().filter(|must| matcher.matches_cycle(group.key.kind, **must)));
        picked[first..].sort_by_key(|must| *must != group.starved);
    }
    Ok(picked)
}

impl TraceSet {
    /// The runs in any of these groups, each once.
    pub fn failing(exploration: &Arc<Exploration>, selectors: &[Selector], endless: Endless) -> Answer<Self> {
        let set = Self::collect(exploration, &Collection::Violating(selectors.to_vec()))?;
        let fair_components = picked_fair_components(exploration, selectors)?;
        match endless {
            Endless::OneLasso => Ok(set),
            Endless::UpToCycle if !fair_components.is_empty() => {
                let cycles: Vec<_> =
                    fair_components.iter().map(|&must| Arc::new(Cycles::of(&exploration.graph, must))).collect();
                let at_state = |state| {
                    let violations = cycles.iter().filter(|it| it.contains(state)).count() as u32;
                    (violations > 0).then_some(End { copies: 1, violations, cycle: End::AT_CYCLE })
                };
                let mut ending = set.without_lassos();
                ending.caveats.retain(|caveat| *caveat != Caveat::WithoutEndless);
                let leading_in = Self::empty(exploration).cut_from(exploration, 0..1, at_state, |_, _, _| 0);
                let groups = Selector::groups(selectors, exploration).iter().map(|group| group.key).collect();
                let leading_in = Self { cycles, groups, ..leading_in }.noting(Caveat::UpToCycle);
                if ending.automaton.nodes.is_empty() {
                    Ok(leading_in)
                } else {
                    ending.combine(SetOperation::Union, &leading_in)
                }
            }
            _ => Ok(set.without_lassos()),
        }
    }
}
