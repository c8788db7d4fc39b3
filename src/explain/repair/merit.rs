//! How likely a change that works is to be the one that the author would make.

use super::{Repair, RepairKind};

/// A change of a requirement with more merit than this looks like the mending of a slip.
pub(super) const OF_A_MENDED_REQUIREMENT: f64 = 0.25;
const WEIGHT_OF_COST: f64 = 0.2;
const WEIGHT_OF_BEHAVIOUR: f64 = 0.5;

/// What a change does to the environment. Nearly any defect can be assumed away.
#[derive(Clone, Copy, Debug)]
pub(super) enum World {
    Same,
    Narrowed,
    /// It is narrowed, although the system could avoid the defect.
    Blamed,
    /// It can do familiar things at new times.
    Redrawn,
}

#[derive(Debug)]
pub(super) struct Qualities {
    pub kind: RepairKind,
    pub cost: f64,
    pub size: crate::explain::mutation::Size,
    pub choices_kept: f64,
    pub oddness: f64,
    pub novelty: f64,
    pub aptness: f64,
    pub avoidable: bool,
    pub hopeless: bool,
    pub sort: &'static str,
    pub revives: bool,
    pub growth: f64,
    /// These are shares.
    pub behaviour_kept: f64,
    pub strength_kept: f64,
    pub suspicion: f64,
    pub defects_left: f64,
    /// How much more of the spec is unused than before.
    pub deadness: f64,
    pub values_lost: usize,
    /// The signatures that used to be able to come again from everywhere, and now are not.
    pub recurrence_lost: usize,
    /// It lets the system read an attribute that nothing read.
    pub uses_the_unread: bool,
    pub world: World,
    pub uncovers: bool,
}

impl Qualities {
    pub fn merit(&self) -> f64 {
        // Any real share of a requirement's demands will do: the rest may be what was wrong with it.
        WEIGHT_OF_BEHAVIOUR * self.behaviour_kept + 0.4 * (3.0 * self.strength_kept).min(1.0) + 0.1 * self.suspicion
            - WEIGHT_OF_COST * self.cost
            - 0.35 * self.deadness
            - 0.2 * self.oddness
            - 0.1 * (self.values_lost as f64).sqrt()
            - 0.2 * (self.recurrence_lost as f64).sqrt()
            - 0.3 * self.defects_left
            - if self.kind == RepairKind::Weakening { 0.4 } else { 0.0 }
            - if self.uncovers { 0.2 } else { 0.0 }
            + if self.uses_the_unread { 0.12 } else { 0.0 }
            - match self.world {
                World::Same => 0.0,
                World::Narrowed => 0.12,
                World::Blamed | World::Redrawn => 0.3,
            }
    }
}

/// What a first change takes from the merit of a second.
pub(super) fn toll(first: &Repair) -> f64 {
    WEIGHT_OF_COST * first.cost + WEIGHT_OF_BEHAVIOUR * (1.0 - first.behaviour_kept) + 0.35 * first.deadness
}

/// The most merit that a repair can have which goes on from this one.
pub(super) fn promise(first: &Repair) -> f64 {
    first.merit + 0.5 * f64::from(first.other_defects > 0) - WEIGHT_OF_COST * 0.5
}
