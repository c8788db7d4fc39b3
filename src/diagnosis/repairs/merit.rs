//! How likely a change that works is to be the one that the author would make.
//!
//! The weights were fitted to injected faults. `playout inject` shows what a change of them does.

use super::{Repair, RepairKind};

/// A change of a requirement with more merit than this looks like the mending of a slip.
pub(super) const OF_A_MENDED_REQUIREMENT: f64 = 0.08;
const COST: f64 = 0.27;
const BEHAVIOUR: f64 = 0.42;
const DEADNESS: f64 = 0.52;
const DEFECTS_LEFT: f64 = 0.34;
const UNCOVERING: f64 = 0.7;

/// What a change does to the environment. Nearly any defect can be assumed away.
#[derive(Clone, Copy)]
pub(super) enum World {
    Same,
    Narrowed,
    /// It is narrowed, although the system could avoid the defect.
    Blamed,
    /// It can do familiar things at new times.
    Redrawn,
    /// Its objects are taken to keep out of each other's way by themselves.
    AssumedConflictFree,
}

pub(super) struct Qualities {
    pub kind: RepairKind,
    pub cost: f64,
    /// These four are shares.
    pub behaviour_kept: f64,
    pub strength_kept: f64,
    pub suspicion: f64,
    pub defects_left: f64,
    /// These four say how much more there is than before.
    pub deadness: f64,
    pub oddities: f64,
    pub phrases: f64,
    pub aptness: f64,
    pub values_lost: usize,
    /// The signatures that used to be able to come again from everywhere, and now are not.
    pub recurrence_lost: usize,
    /// It lets the system read an attribute that nothing read.
    pub uses_the_unread: bool,
    pub world: World,
    pub uncovers: bool,
    /// The system could avoid the defect by its choices.
    pub is_avoidable: bool,
}

impl Qualities {
    pub fn merit(&self) -> f64 {
        let of_kind = match self.kind {
            RepairKind::Constant => 0.03,
            RepairKind::Edit => -0.04 * self.phrases,
            RepairKind::NewRule if self.is_avoidable => 0.04,
            RepairKind::NewRule => -0.03,
            RepairKind::NewAssumption => 0.05,
            RepairKind::Weakening => -0.43 - 0.04 * self.phrases,
        };
        let of_world = match self.world {
            World::Same => 0.0,
            World::Narrowed => -0.2,
            World::Redrawn => -0.26,
            World::Blamed => -0.31,
            World::AssumedConflictFree => -0.75,
        };
        // Any real share of a requirement's demands will do: the rest may be what was wrong with it.
        let gains = BEHAVIOUR * self.behaviour_kept
            + 0.4 * (3.0 * self.strength_kept).min(1.0)
            + 0.05 * self.suspicion
            + 0.09 * self.aptness
            + 0.1 * f64::from(self.uses_the_unread);
        let losses = COST * self.cost
            + DEADNESS * self.deadness
            + 0.33 * self.oddities
            + 0.19 * (self.values_lost as f64).sqrt()
            + 0.17 * (self.recurrence_lost as f64).sqrt()
            + DEFECTS_LEFT * self.defects_left
            + UNCOVERING * f64::from(self.uncovers);
        of_kind + of_world + gains - losses
    }
}

/// What a first change takes from the merit of a second.
pub(super) fn first_change_penalty(first: &Repair) -> f64 {
    let alone = first.merit + DEFECTS_LEFT * first.defects_left + UNCOVERING * f64::from(!first.uncovered.is_empty());
    // That a second change completes it speaks for the first.
    BEHAVIOUR + 0.4 - alone - 0.15
}

/// About the most merit that a repair can have which goes on from this one.
pub(super) fn promise(first: &Repair) -> f64 {
    BEHAVIOUR + 0.4 - first_change_penalty(first) - COST * 0.5 + DEADNESS * first.deadness.max(0.0)
}
