//! Two traces side by side.

use similar::{Algorithm, DiffTag};

use crate::engine::EventId;

/// A row with the event of each trace. Both are there only if they are the same.
pub(crate) type Aligned = [Option<EventId>; 2];

pub(crate) fn align(left: &[EventId], right: &[EventId]) -> Vec<Aligned> {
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
