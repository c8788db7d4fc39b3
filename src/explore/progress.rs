//! The handle through which long work reports and is stopped.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::groups::GroupKey;

#[derive(Debug, Default)]
pub(crate) struct Progress {
    cancelled: AtomicBool,
    analysing: AtomicBool,
    states: AtomicUsize,
    transitions: AtomicUsize,
    sightings: Mutex<Vec<GroupKey>>,
    activity: Mutex<String>,
}

impl Progress {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Whether the search is over, and its graph is being analysed.
    pub fn is_analysing(&self) -> bool {
        self.analysing.load(Relaxed)
    }

    pub fn states(&self) -> usize {
        self.states.load(Relaxed)
    }

    pub fn transitions(&self) -> usize {
        self.transitions.load(Relaxed)
    }

    /// The groups met so far, before their traces are counted.
    pub fn sightings(&self) -> Vec<GroupKey> {
        self.sightings.lock().map(|keys| keys.clone()).unwrap_or_default()
    }

    /// What work that is not one search is busy with.
    pub fn activity(&self) -> String {
        self.activity.lock().map(|text| text.clone()).unwrap_or_default()
    }

    pub fn announce(&self, activity: String) {
        if let Ok(mut text) = self.activity.lock() {
            *text = activity;
        }
    }

    pub(super) fn report(&self, states: usize, transitions: usize) {
        self.states.store(states, Relaxed);
        self.transitions.store(transitions, Relaxed);
    }

    pub(super) fn sight(&self, key: GroupKey) {
        if let Ok(mut keys) = self.sightings.lock() {
            keys.push(key);
        }
    }

    pub(super) fn begin_analysis(&self) {
        self.analysing.store(true, Relaxed);
    }
}
