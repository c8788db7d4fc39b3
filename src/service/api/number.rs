//! Numbers of traces, which can be far past any machine integer.

use std::fmt;

use checker::explore;

/// A whole number of any size. It displays in decimal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(pub(super) num_bigint::BigUint);

impl Number {
    /// The number, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        u64::try_from(&self.0).ok()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl From<u64> for Number {
    fn from(number: u64) -> Self {
        Self(number.into())
    }
}

/// How many traces there are, and how well that is known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Count {
    /// Just this many.
    Exact(Number),
    /// The search was cut short, so there may be more.
    AtLeast(Number),
    /// There are ever longer ones.
    Infinite,
    /// Some of them never end.
    Endless,
}

impl Count {
    pub(super) fn of(count: explore::Count) -> Self {
        match count {
            explore::Count::Exact(count) => Self::Exact(Number(count)),
            explore::Count::AtLeast(count) => Self::AtLeast(Number(count)),
            explore::Count::Infinite => Self::Infinite,
            explore::Count::Endless => Self::Endless,
        }
    }
}
