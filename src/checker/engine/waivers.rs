//! Violations that the user has marked as acceptable. The instance at fault simply ends, and the run goes on.

use super::config::Acceptance;
use super::ending::{Culprit, Ending, Kind};
use super::events::EventId;
use super::group_name::GroupName;
use super::layout::State;
use super::program::Program;
use super::step::Outcome;

#[derive(Debug, Default)]
pub(super) struct Waivers {
    groups: Vec<(Kind, Option<usize>, Option<EventId>)>,
    states: Vec<State>,
}

impl Waivers {
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.states.is_empty()
    }
}

impl Program {
    /// A mark that names nothing in this program waives nothing.
    pub(super) fn grant_waivers(&mut self) {
        // Groups sort first, and states by length, so the way to a state is open by the time it is followed.
        let mut accepted: Vec<Acceptance> = self.config.accepted.iter().cloned().collect();
        accepted.sort_by_key(|it| if let Acceptance::State(path) = it { path.len() + 1 } else { 0 });
        for acceptance in accepted {
            match acceptance {
                Acceptance::Group(GroupName { kind, scenario, event }) => {
                    let scenario =
                        scenario.map(|name| self.spec.scenarios.iter().position(|it| it.name == name).ok_or(()));
                    if let (Ok(scenario), Ok(event)) =
                        (scenario.transpose(), event.map(|name| self.event_named(&name)).transpose())
                    {
                        self.waivers.groups.push((kind, scenario, event));
                    }
                }
                Acceptance::State(path) => self.waivers.states.extend(self.state_after(&path)),
            }
        }
    }

    pub fn waives_group(&self, kind: Kind, scenario: Option<usize>, event: Option<EventId>) -> bool {
        self.waivers.groups.contains(&(kind, scenario, event))
    }

    pub(super) fn waives(&self, state: &[u64], kind: Kind, culprit: &Culprit, event: Option<EventId>) -> bool {
        self.waives_group(kind, culprit.scenario(self), event) || self.waivers.states.iter().any(|it| **it == *state)
    }

    /// A dead end all of whose culprits are waived is a normal end.
    pub(super) fn unwaived(&self, state: &[u64], mut ending: Ending) -> Option<Ending> {
        let kind = ending.kind;
        ending.culprits.retain(|culprit| !self.waives(state, kind, culprit, None));
        (!ending.culprits.is_empty()).then_some(ending)
    }

    fn state_after(&self, path: &[String]) -> Option<State> {
        let state = |outcome| if let Outcome::State(state) = outcome { Some(state) } else { None };
        path.iter().try_fold(state(self.start().outcome)?, |before, name| {
            let (situation, event) = (self.situation(&before), self.event_named(name).ok()?);
            state(situation.enabled.contains(&event).then(|| self.step(&situation, event))?.outcome)
        })
    }
}
