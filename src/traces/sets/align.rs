//! Two traces side by side.

use checker::engine::EventId;
use similar::{Algorithm, DiffTag};

/// A row with the event of each trace. Both are there only if they are the same.
pub type Aligned = [Option<EventId>; 2];

pub fn align(left: &[EventId], right: &[EventId]) -> Vec<Aligned> {
    let mut rows = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, left, right) {
        let (tag, old, new) = operation.as_tag_tuple();
        rows.extend(left[old].iter().map(|&event| [Some(event), (tag == DiffTag::Equal).then_some(event)]));
        if tag != DiffTag::Equal {
            rows.extend(right[new].iter().map(|&event| [None, Some(event)]));
        }
    }
    rows
}
