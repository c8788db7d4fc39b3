//! The way by which panels and threads reach the model.

use std::sync::mpsc::{Receiver, Sender, channel};

use service::Workers;

use crate::message::Message;

#[derive(Clone)]
pub(crate) struct Outbox {
    messages: Sender<Message>,
    workers: Workers,
}

impl Outbox {
    pub fn new(workers: Workers) -> (Self, Receiver<Message>) {
        let (messages, inbox) = channel();
        (Self { messages, workers }, inbox)
    }

    pub fn send(&self, message: Message) {
        // Once the window is closed, nobody is waiting for news.
        let _ = self.messages.send(message);
        self.workers.wake();
    }
}
