//! Finds states by a condition, and goes from one to the next.

use std::sync::Arc;

use egui::Ui;

use crate::app::message::Message;
use crate::app::panels::Shell;
use crate::app::widgets;
use crate::app::worker::{Job, Same};
use crate::explore::{Exploration, StateId};
use crate::spec::Diagnostics;
use crate::text::{counted, grouped};
use crate::traces::states_where;

#[derive(Default)]
pub(super) struct Finder {
    typed: String,
    condition: Option<String>,
    found: Job<(Same<Exploration>, String), Result<Vec<StateId>, Diagnostics>>,
    /// How many of the states found have been visited, and whether the next is due.
    visited: usize,
    is_due: bool,
}

impl Finder {
    pub fn show(&mut self, ui: &mut Ui, shell: Shell<'_>, exploration: &Arc<Exploration>) {
        if widgets::input(ui, "Find a state", "Find: a condition, or #12", &mut self.typed, ui.available_width() - 6.0)
        {
            let condition = Some(self.typed.clone()).filter(|text| !text.trim().is_empty());
            self.visited = if condition == self.condition { self.visited } else { 0 };
            (self.condition, self.is_due) = (condition, true);
        }
        let Some(condition) = self.condition.clone() else { return self.found = Job::default() };
        self.found.ask(shell.workers, (Same::of(exploration), condition), |(exploration, condition)| {
            Ok(states_where(&exploration.0, &condition)?)
        });
        let Some(found) = self.found.current().filter(|_| self.is_due) else { return };
        self.is_due = false;
        shell.send(Message::Notice(match found {
            Err(problem) => problem.headline(),
            Ok(states) if states.is_empty() => "No explored state is like that.".to_owned(),
            Ok(states) => {
                let at = self.visited % states.len();
                self.visited += 1;
                shell.send(Message::GoToState(states[at], None));
                format!(
                    "Number {} of {} like that. Enter goes to the next.",
                    grouped(at + 1),
                    counted(states.len(), "state")
                )
            }
        }));
    }

    pub fn states(&self) -> &[StateId] {
        self.found.current().and_then(|found| found.as_deref().ok()).unwrap_or_default()
    }
}
