//! Work that is done on other threads, for a front end that cannot wait.
//!
//! Such a front end goes in rounds. In each it asks for all that it wants to know, and the same question gives the same
//! job. Work that nobody has asked for in a round is cancelled, so no answer can outlive its question.

mod same;
mod task;
#[cfg(test)]
mod tests;

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use checker::Error;
use checker::budget::Stop;
use checker::explore::Limits;

pub use same::Same;
pub use task::{Control, Task, Workers};

type AnyAnswer = Arc<dyn Any + Send + Sync>;

pub struct Jobs {
    workers: Workers,
    limits: Limits,
    /// How long asking waits for new work, so that a quick answer is there in the round that asks for it.
    patience: Duration,
    entries: RefCell<Vec<Entry>>,
}

struct Entry {
    work: TypeId,
    question: Box<dyn Any>,
    task: Task<AnyAnswer>,
    outcome: Option<Result<AnyAnswer, Error>>,
    is_asked: bool,
}

/// The work on one question, as it stood when that was asked. The default stands for a question that was not.
pub struct Job<T> {
    control: Option<Arc<Control>>,
    outcome: Option<Result<Arc<T>, Error>>,
    has_just_ended: bool,
}

impl Jobs {
    pub fn new(workers: Workers, patience: Duration) -> Self {
        Self { workers, limits: Limits::default(), patience, entries: RefCell::default() }
    }

    /// Starts `work(question)`, unless that has been done. The work captures nothing, so that the question holds all
    /// that the answer depends on.
    pub fn ask<Q, T, W>(&self, question: Q, work: W) -> Job<T>
    where
        Q: Clone + PartialEq + Send + 'static,
        T: Send + Sync + 'static,
        W: FnOnce(Q) -> Result<T, Error> + Send + 'static,
    {
        const { assert!(size_of::<W>() == 0, "put what the work captures into the question") };
        let mut entries = self.entries.borrow_mut();
        entries.retain(|entry| !entry.task.control().is_dismissed());
        let is_it = |entry: &Entry| entry.work == TypeId::of::<W>() && entry.question.downcast_ref() == Some(&question);
        let (position, patience) = match entries.iter().position(is_it) {
            Some(position) => (position, Duration::ZERO),
            None => {
                let key = Box::new(question.clone());
                let task = self.workers.start(&self.limits, move || Ok(Arc::new(work(question)?) as AnyAnswer));
                entries.push(Entry { work: TypeId::of::<W>(), question: key, task, outcome: None, is_asked: true });
                (entries.len() - 1, self.patience)
            }
        };
        let entry = &mut entries[position];
        entry.is_asked = true;
        let was_running = entry.outcome.is_none();
        if was_running {
            entry.outcome = entry.task.outcome_within(patience);
        }
        let typed = |answer: AnyAnswer| answer.downcast().expect("one piece of work has one type of answer");
        Job {
            control: Some(entry.task.control().clone()),
            outcome: entry.outcome.clone().map(|outcome| outcome.map(typed)),
            has_just_ended: was_running && entry.outcome.is_some(),
        }
    }

    /// Cancels and forgets all that was not asked for in this round.
    pub fn end_round(&self) {
        self.entries.borrow_mut().retain_mut(|entry| std::mem::take(&mut entry.is_asked));
    }

    /// The same, but an answer is kept until its work is given another question, for a view that is shown again.
    pub fn end_round_keeping_answers(&self) {
        let mut entries = self.entries.borrow_mut();
        let asked: Vec<TypeId> = entries.iter().filter(|entry| entry.is_asked).map(|entry| entry.work).collect();
        entries.retain_mut(|entry| {
            std::mem::take(&mut entry.is_asked) || (entry.outcome.is_some() && !asked.contains(&entry.work))
        });
    }

    /// Cancels and forgets everything.
    pub fn clear(&self) {
        self.entries.borrow_mut().clear();
    }

    /// Sets the time and memory of each job. Work that other limits may have cut short is done again.
    pub fn limit(&mut self, limits: &Limits) {
        if (limits.time, limits.memory) != (self.limits.time, self.limits.memory) {
            self.limits = limits.clone();
            self.entries.get_mut().retain(|entry| entry.outcome.is_some() && entry.task.control().stop().is_none());
        }
    }
}

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self { control: None, outcome: None, has_just_ended: false }
    }
}

impl<T> Job<T> {
    /// For an answer that is known without any work.
    pub fn answered(answer: T) -> Self {
        Self { outcome: Some(Ok(Arc::new(answer))), ..Self::default() }
    }

    pub fn is_asked(&self) -> bool {
        self.control.is_some() || self.outcome.is_some()
    }

    pub fn answer(&self) -> Option<&T> {
        self.shared_answer().map(|answer| &**answer)
    }

    pub fn shared_answer(&self) -> Option<&Arc<T>> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    pub fn error(&self) -> Option<&Error> {
        self.outcome.as_ref()?.as_ref().err()
    }

    pub fn running(&self) -> Option<&Control> {
        self.control.as_deref().filter(|_| self.outcome.is_none())
    }

    /// Why the work ended early. It may have given a partial answer all the same.
    pub fn stop(&self) -> Option<Stop> {
        match self.outcome.as_ref()? {
            Err(Error::Stopped(stop)) => Some(*stop),
            _ => self.control.as_ref()?.stop(),
        }
    }

    /// True only the first time that the question is asked after its work has ended.
    pub fn has_just_ended(&self) -> bool {
        self.has_just_ended
    }

    /// The next time that the question is asked, its work begins anew.
    pub fn start_again(&self) {
        if let Some(control) = &self.control {
            control.dismiss();
        }
    }
}
