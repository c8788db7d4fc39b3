//! Model-based diagnosis, after Reiter. If every rule and assumption in a slice behaves as written, that run fails: the
//! slice is a conflict. A diagnosis is a minimal set of them that has a member in every conflict.

use std::collections::BTreeSet;

use checker::budget::Checked;

pub(crate) type Scenarios = BTreeSet<usize>;

pub(crate) const LARGEST: usize = 3;

/// The minimal hitting sets of up to [`LARGEST`] members, smallest first.
pub(crate) fn diagnoses(conflicts: &BTreeSet<Scenarios>) -> Vec<Scenarios> {
    let (mut found, mut level) = (Vec::<Scenarios>::new(), BTreeSet::from([Scenarios::new()]));
    for _ in 0..=LARGEST {
        let mut next = BTreeSet::new();
        for set in level.into_iter().checked() {
            match conflicts.iter().find(|conflict| conflict.is_disjoint(&set)) {
                _ if found.iter().any(|smaller| smaller.is_subset(&set)) => {}
                Some(missed) => next.extend(missed.iter().map(|&member| &set | &Scenarios::from([member]))),
                None => found.push(set),
            }
        }
        level = next;
    }
    found
}
