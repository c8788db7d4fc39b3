//! What a hunt has seen so far, so that it can go on from where it saw something new.

use language::Value;
use rustc_hash::FxHashSet;

use crate::engine::{Attribute, EventId, InstanceId, Margin, Place, Program};

/// Past this, nothing counts as new.
const MOST_FEATURES: usize = 500_000;

#[derive(PartialEq, Eq, Hash)]
enum Feature {
    Event(EventId),
    Rest(Place),
    Attribute(Attribute, Value),
    Variable(InstanceId, usize, Value),
    RoundsLeft(Place, Value),
    Margin(language::Span, bool, u64),
}

#[derive(Default)]
pub(super) struct Novelty {
    seen: FxHashSet<Feature>,
}

impl Novelty {
    /// Of the values.
    pub fn count(&self) -> usize {
        self.seen.iter().filter(|it| !matches!(it, Feature::Event(_) | Feature::Rest(_))).count()
    }

    /// Whether the step shows anything new.
    pub fn note_step(&mut self, program: &Program, before: &[u64], event: EventId, after: &[u64]) -> bool {
        let known = self.seen.len();
        self.note(Feature::Event(event));
        for attribute in program.all_attributes() {
            let cell = &program.objects[attribute.0].attributes[attribute.1];
            if cell.differs(before, after) {
                self.note(Feature::Attribute(attribute, cell.digest(after)));
            }
        }
        for instance in program.moved(before, after) {
            for (place, _) in program.rests(after, instance) {
                self.note(Feature::Rest(place));
                if let Some(left) = program.deadline_left(after, place) {
                    self.note(Feature::RoundsLeft(place, left));
                }
            }
            for (number, cell) in program.instances[instance].variables.iter().enumerate() {
                self.note(Feature::Variable(instance, number, cell.digest(after)));
            }
            for (statement, rounds) in program.rounds_left(after, instance) {
                self.note(Feature::RoundsLeft(Place::at(instance, statement), rounds));
            }
        }
        self.seen.len() > known
    }

    pub fn note_margins(&mut self, program: &Program, before: &[u64], event: EventId) -> bool {
        let known = self.seen.len();
        for Margin { span, has_failed, amount, .. } in program.margins(before, event, false) {
            self.note(Feature::Margin(span, has_failed, amount));
        }
        self.seen.len() > known
    }

    fn note(&mut self, feature: Feature) {
        if self.seen.len() < MOST_FEATURES {
            self.seen.insert(feature);
        }
    }
}
