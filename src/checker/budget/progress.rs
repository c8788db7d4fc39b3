//! What long work has to say while it runs.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// More would only scroll out of sight.
const MOST_FINDINGS: usize = 1_000;

#[derive(Debug, Default)]
pub struct Progress {
    activity: Mutex<String>,
    findings: Mutex<Vec<String>>,
    so_far: Mutex<Option<Arc<dyn Any + Send + Sync>>>,
}

impl Progress {
    /// Such as "Exploring 12,000 states".
    pub fn activity(&self) -> String {
        let activity = locked(&self.activity);
        if activity.is_empty() { "Working".to_owned() } else { activity.clone() }
    }

    /// The first few things that it has come across, in a line each.
    pub fn findings(&self) -> Vec<String> {
        locked(&self.findings).clone()
    }

    /// The answer as it stands, if the work has published one of this type.
    pub fn so_far<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        locked(&self.so_far).clone()?.downcast().ok()
    }

    pub fn publish(&self, so_far: impl Any + Send + Sync) {
        *locked(&self.so_far) = Some(Arc::new(so_far));
    }

    pub fn announce(&self, activity: String) {
        *locked(&self.activity) = activity;
    }

    pub fn note_finding(&self, finding: impl FnOnce() -> String) {
        let mut findings = locked(&self.findings);
        if findings.len() < MOST_FINDINGS {
            findings.push(finding());
        }
    }
}

fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}
