//! A way to put a large value into a question.

use std::ops::Deref;
use std::sync::Arc;

/// Equal only to itself, for questions about things that are too large to compare.
pub struct Same<T>(pub Arc<T>);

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

impl<T> Deref for Same<T> {
    type Target = Arc<T>;

    fn deref(&self) -> &Arc<T> {
        &self.0
    }
}
