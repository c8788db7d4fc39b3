//! Work off the frame. A panel says what it wants to know, and the answer turns up in a later frame.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use super::message::Message;
use crate::budget::Budget;

#[derive(Clone)]
pub(super) struct Workers {
    context: egui::Context,
    messages: Sender<Message>,
    running: Arc<AtomicUsize>,
}

impl Workers {
    pub fn new(context: egui::Context) -> (Self, Receiver<Message>) {
        let (messages, inbox) = channel();
        (Self { context, messages, running: Arc::default() }, inbox)
    }

    /// Panels and threads change the model only through this.
    pub fn send(&self, message: Message) {
        // Once the window is closed, nobody is waiting for news.
        let _ = self.messages.send(message);
        self.context.request_repaint();
    }

    /// A panic in the work becomes a message, and the window goes on.
    pub fn spawn(&self, work: impl FnOnce(&Workers) + Send + 'static) {
        let workers = self.clone();
        self.running.fetch_add(1, Ordering::SeqCst);
        std::thread::spawn(move || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(&workers))) {
                let cause = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or_else(|| panic.downcast_ref::<&str>().copied());
                workers.send(Message::Problem(format!(
                    "Some background work failed, which is a bug in playout: {}",
                    cause.unwrap_or("?")
                )));
            }
            workers.context.request_repaint();
            workers.running.fetch_sub(1, Ordering::SeqCst);
        });
    }

    #[cfg(test)]
    pub fn is_idle(&self) -> bool {
        self.running.load(Ordering::SeqCst) == 0
    }
}

/// The answer to the last question asked. Asking another cancels the work on the one before.
pub(super) struct Job<K, T> {
    question: Option<K>,
    running: Option<(Budget, Receiver<T>)>,
    answer: Option<T>,
    is_current: bool,
    was_cancelled: bool,
}

impl<K, T> Default for Job<K, T> {
    fn default() -> Self {
        Self { question: None, running: None, answer: None, is_current: false, was_cancelled: false }
    }
}

impl<K: Clone + PartialEq + Send + 'static, T: Send + 'static> Job<K, T> {
    /// Says whether the answer has arrived just now.
    pub fn ask(&mut self, workers: &Workers, question: K, work: impl FnOnce(K) -> T + Send + 'static) -> bool {
        if self.question.as_ref() != Some(&question) {
            self.cancel();
            let (budget, (answers, inbox)) = (Budget::default(), channel());
            (self.question, self.running, self.is_current) =
                (Some(question.clone()), Some((budget.clone(), inbox)), false);
            // If the question has changed meanwhile, nobody takes the answer.
            workers.spawn(move |_| drop(budget.run(|| answers.send(work(question)).is_ok())));
        }
        self.was_cancelled = self.budget().map_or(self.was_cancelled, |budget| budget.stop().is_some());
        match self.running.as_ref().map(|(_, inbox)| inbox.try_recv()) {
            Some(Ok(answer)) => (self.answer, self.running, self.is_current) = (Some(answer), None, true),
            Some(Err(std::sync::mpsc::TryRecvError::Disconnected)) => (self.answer, self.running) = (None, None),
            _ => return false,
        }
        self.is_current
    }
}

impl<K, T> Job<K, T> {
    pub fn current(&self) -> Option<&T> {
        self.answer.as_ref().filter(|_| self.is_current)
    }

    /// This may answer an earlier question.
    pub fn latest(&self) -> Option<&T> {
        self.answer.as_ref()
    }

    /// Whether the answer is that of work which was cut short.
    pub fn was_cancelled(&self) -> bool {
        self.was_cancelled && self.running.is_none()
    }

    pub fn take(&mut self) -> Option<T> {
        self.answer.take()
    }

    /// Present while the work runs.
    pub fn budget(&self) -> Option<&Budget> {
        self.running.as_ref().map(|(budget, _)| budget)
    }

    pub fn cancel(&self) {
        self.budget().into_iter().for_each(Budget::cancel);
    }
}

impl<K, T> Drop for Job<K, T> {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// Equal only to itself, for questions about things that are too large to compare.
pub(super) struct Same<T>(pub Arc<T>);

impl<T> Same<T> {
    pub fn of(shared: &Arc<T>) -> Self {
        Self(shared.clone())
    }
}

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self::of(&self.0)
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
