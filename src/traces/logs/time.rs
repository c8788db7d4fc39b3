//! The time of an event in a log.

use std::fmt;

const NANOSECONDS: i128 = 1_000_000_000;

/// In nanoseconds: since 1970 for a date, and else since whatever the log counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i128);

impl Time {
    /// The difference is taken first, so it loses nothing to the size of the times.
    pub fn seconds_since(self, earlier: Self) -> f64 {
        (self.0 - earlier.0) as f64 / NANOSECONDS as f64
    }

    pub fn day(self) -> i128 {
        self.0.div_euclid(86_400 * NANOSECONDS)
    }
}

/// In seconds, with every digit.
impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, size) = (if self.0 < 0 { "-" } else { "" }, self.0.abs());
        let digits = format!("{sign}{}.{:09}", size / NANOSECONDS, size % NANOSECONDS);
        out.write_str(digits.trim_end_matches('0').trim_end_matches('.'))
    }
}
