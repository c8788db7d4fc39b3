//! The questions that scripts ask, each with the type of its answer. Those types are the JSON of the command line, and
//! their defaults are what is printed when a limit leaves no result. A field that is skipped there is for the report.

pub(crate) mod bounds;
pub(crate) mod check;
pub(crate) mod coverage;
pub(crate) mod explain;
pub(crate) mod inject;
pub(crate) mod overview;
pub(crate) mod passages;
pub(crate) mod query;
pub(crate) mod replay;
pub(crate) mod run;
pub(crate) mod state;
pub(crate) mod suite;
pub(crate) mod sweep;
pub(crate) mod synthesize;
pub(crate) mod traces;

use num_bigint::BigUint;

use crate::explore::{Count, Exploration};

/// Where the graph is only the material for an answer, which needs the rest of the time.
pub(crate) const SHARE_OF_A_GRAPH: f64 = 0.5;

/// Past 2^53, the nearest that JSON's readers can hold.
fn rounded(count: &BigUint) -> serde_json::Number {
    let nearest =
        |_| serde_json::Number::from_f64(count.to_string().parse().map_or(f64::MAX, |it: f64| it.min(f64::MAX)));
    u64::try_from(count).map_or_else(nearest, |it| Some(it.into())).unwrap_or(0.into())
}

fn exactly(count: &Count) -> Option<String> {
    count.exact().map(ToString::to_string)
}

/// The titles of its groups.
pub(super) fn defects(exploration: &Exploration) -> Vec<String> {
    let defects = exploration.groups.iter().filter(|group| group.key.kind.is_defect());
    defects.map(|group| group.key.title(exploration.program())).collect()
}
