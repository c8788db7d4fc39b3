use std::collections::BTreeSet;

use language::Side;

use super::*;
use crate::engine::{Outcome, State};
use crate::testing::{program, small_explorations};

/// Plays the system by another spec's plain rules.
struct Actor {
    program: Arc<Program>,
    state: Option<State>,
    /// With none, it takes the first output.
    random: Option<fastrand::Rng>,
    taken: BTreeSet<(State, EventId)>,
}

impl Actor {
    fn new(program: &Arc<Program>, seed: Option<u64>) -> Self {
        Self {
            program: program.clone(),
            state: None,
            random: seed.map(fastrand::Rng::with_seed),
            taken: BTreeSet::new(),
        }
    }

    fn step(&mut self, event: Option<EventId>) {
        let step = match (event, &self.state) {
            (Some(event), Some(state)) => {
                self.taken.insert((state.clone(), event));
                self.program.step(&self.program.situation(state), event)
            }
            _ => self.program.start(),
        };
        self.state = if let Outcome::State(state) = step.outcome { Some(state) } else { None };
    }
}

impl Subject for Actor {
    fn ask(&mut self, input: Option<EventId>) -> Result<Vec<String>, SubjectError> {
        self.step(input);
        let mut outputs = Vec::new();
        while let Some(state) = self.state.as_ref().filter(|_| outputs.len() < 500) {
            let mut enabled = self.program.situation(state).enabled;
            enabled.retain(|&it| self.program.side(it) == Side::System);
            let choice = self.random.as_mut().map_or(enabled.first(), |it| it.choice(&enabled));
            let Some(&output) = choice else { return Ok(outputs) };
            outputs.push(self.program.event_name(output));
            self.step(Some(output));
        }
        if self.state.is_some() { Err(SubjectError::Timeout(String::new())) } else { Ok(outputs) }
    }
}

#[test]
fn a_system_that_keeps_to_a_sound_spec_passes_and_is_given_every_input_everywhere() {
    let (mut passed, mut failed) = (0, 0);
    for (text, exploration) in small_explorations(400, 60).filter(|(_, it)| it.graph.state_count() > 1) {
        let program = exploration.program();
        let mut driver = Driver::new(program, Actor::new(program, None), 0);
        match driver.explore(3000).unwrap().and_then(|it| it.mistake) {
            // It never gives way.
            Some(Mistake { fault: Fault::Timeout, .. }) => {}
            Some(mistake) => {
                assert!(mistake.fault == Fault::Violation && exploration.has_defect(), "{mistake:?} in {text}");
                failed += 1;
            }
            None => {
                let taken = driver.subject.taken.clone();
                assert_eq!(driver.covered(), taken.len(), "{text}");
                for (state, event) in taken.iter().filter(|(_, it)| program.side(*it) == Side::Environment) {
                    let is_tried = |it: EventId| taken.contains(&(state.clone(), it));
                    assert!(driver.referee.inputs(state).into_iter().all(is_tried), "{event:?} in {text}");
                }
                passed += usize::from(driver.covered() > 2);
            }
        }
    }
    assert!(passed > 10 && failed > 10, "{passed} and {failed}");
}

const BANK: &str = r#"Spec(constants: {"N": 6, "TOP": 40},
    classes: {"Account": {"held": "0..TOP"}}, objects: {"account": Object(class: "Account", count: "N")},
    events: {"pay(a: Account)": Environment(effect: "a.held = min(a.held + 1, TOP)"), "empty(a: Account)": Environment(effect: "a.held = 0"),
        "thank(a: Account)": System(), "praise(a: Account)": System()},
    scenarios: [Rule(name: "Thanks", for_each: "a: Account", trigger: "pay(a)", body: [Request(["thank(a)", "praise(a) when a.held < TOP"])])])"#;

#[test]
fn a_deep_bug_among_too_many_states_is_found_and_shrunk_whatever_the_system_chooses() {
    let (spec, wrong) =
        (
            program(BANK),
            program(&BANK.replace(
                r#""thank(a)", "praise(a) when a.held < TOP""#,
                r#""thank(a) when a.held < TOP", "praise(a)""#,
            )),
        );
    for seed in 0..3 {
        assert!(Driver::new(&spec, Actor::new(&spec, Some(seed)), seed).explore(2000).unwrap().is_none());
        let mut driver = Driver::new(&spec, Actor::new(&wrong, Some(seed)), seed);
        let found = driver.explore(100_000).unwrap().unwrap();
        let (shrunk, is_repeated) = driver.shrink(found, Duration::ZERO).unwrap();
        assert_eq!((shrunk.inputs.len(), shrunk.mistake.unwrap().fault, is_repeated), (40, Fault::Unexpected, true));
    }
}
