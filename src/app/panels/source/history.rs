//! Undo and redo for one file.

use std::sync::Arc;

use super::draft::Selection;

const MOST_STEPS: usize = 1000;
const MOST_BYTES: usize = 64 << 20;
/// Typing with no pause of this many seconds is one step.
const PAUSE: f64 = 1.0;

pub(super) type Version = (Arc<str>, Selection);

#[derive(Default)]
pub(super) struct History {
    past: Vec<Version>,
    future: Vec<Version>,
    /// When the last change was, if it was typed, and where that left the caret.
    typed: Option<(f64, Selection)>,
}

impl History {
    /// `typed` is the time and the new selection, for a change that is no more than a key.
    pub fn record(&mut self, before: Version, typed: Option<(f64, Selection)>) {
        let goes_on = self.typed.zip(typed).is_some_and(|((then, at), (now, _))| now - then < PAUSE && at == before.1);
        self.typed = typed;
        self.future.clear();
        if !goes_on {
            let most = (MOST_BYTES / before.0.len().max(1)).clamp(1, MOST_STEPS);
            self.past.push(before);
            self.past.drain(..self.past.len().saturating_sub(most));
        }
    }

    pub fn undo(&mut self, present: Version) -> Option<Version> {
        self.typed = None;
        self.past.pop().inspect(|_| self.future.push(present))
    }

    pub fn redo(&mut self, present: Version) -> Option<Version> {
        self.future.pop().inspect(|_| self.past.push(present))
    }
}
