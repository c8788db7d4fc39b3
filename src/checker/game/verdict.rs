//! The one verdict on a spec: every play-out is sound, or a controller avoids every defect, or none does.

use std::fmt;

use language::Side;
use language::text::counted;

use super::only_endings_matter;
use crate::explore::Exploration;

/// Whether some way of picking the system's events avoids every defect. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Realizability {
    /// Every play-out is sound, so the system's choices do not matter.
    Sound,
    /// A controller avoids every defect, but not every play-out is known to.
    Realizable,
    /// No controller avoids every defect.
    Unrealizable,
    /// A limit left it open, or the spec has no run to judge.
    Unknown,
}

impl Realizability {
    /// Whether there is a controller, unless that is unknown.
    pub fn is_realizable(self) -> Option<bool> {
        (self != Self::Unknown).then_some(self != Self::Unrealizable)
    }

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Sound => "sound",
            Self::Realizable => "realizable",
            Self::Unrealizable => "unrealizable",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for Realizability {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Sound => "Every play-out is sound.",
            Self::Realizable => "A controller can avoid every defect.",
            Self::Unrealizable => "As the rules stand, no controller can avoid every defect.",
            Self::Unknown => "It is not known whether a controller can avoid every defect.",
        })
    }
}

impl Exploration {
    /// Solves the game, unless the groups tell.
    pub fn realizability(&self) -> Realizability {
        if self.known_realizability() == Realizability::Unknown {
            self.game();
        }
        self.known_realizability()
    }

    /// By what has been worked out so far, which takes no time.
    pub fn known_realizability(&self) -> Realizability {
        if self.forced == Some(true) {
            Realizability::Unrealizable
        } else if self.is_complete() && !self.has_defect() {
            Realizability::Sound
        } else if only_endings_matter(self) {
            Realizability::Realizable
        } else {
            match self.solved_game().and_then(|game| game.winner(0)) {
                Some(Side::System) => Realizability::Realizable,
                Some(Side::Environment) => Realizability::Unrealizable,
                None => Realizability::Unknown,
            }
        }
    }

    /// The same for the user, to whom a spec with no run is not sound.
    pub fn shown_realizability(&self) -> Realizability {
        if self.vacuity().is_some() { Realizability::Unknown } else { self.known_realizability() }
    }

    /// What is known of the result, in a few sentences.
    pub fn verdict(&self) -> String {
        if let Some(vacuity) = self.vacuity() {
            return format!("No verdict: {}.", vacuity.describe(self).message);
        }
        let groups = counted(self.groups.iter().filter(|group| group.key.kind.is_defect()).count(), "group");
        let defects = format!("{groups} of defects{}", if self.is_complete() { "" } else { " so far" });
        let finding = match self.known_realizability() {
            Realizability::Sound => "No defect. Every play-out is sound.".to_owned(),
            Realizability::Unknown if !self.has_defect() => "No defect was found in the part explored.".to_owned(),
            verdict if !self.has_defect() => format!("No defect was found in the part explored. {verdict}"),
            Realizability::Realizable => format!("{defects}. Some play-outs fail, but a controller can avoid them."),
            verdict if self.forced == Some(true) => format!("{defects}. A defect is forced. {verdict}"),
            verdict => format!("{defects}. {verdict}"),
        };
        match self.graph.cut.filter(|_| !self.is_complete()) {
            Some(cut) => format!("Incomplete: {cut}. {finding}"),
            None => finding,
        }
    }
}
