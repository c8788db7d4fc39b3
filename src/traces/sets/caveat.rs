//! The ways in which a set can fall short of what was asked for.

use std::fmt;

use checker::engine::GroupName;
use checker::explore::Cut;
use language::text::{counted, listed};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    Incomplete(Cut),
    /// It has every trace up to this length, and no longer one.
    Bounded(usize),
    /// It has every trace up to this length, and only some longer ones.
    CompleteUpTo(usize),
    /// These groups have only traces that are longer than the bound.
    LeavesOut(Vec<GroupName>),
    Sampled(usize),
    SimplePaths {
        is_capped: bool,
    },
    /// There is one lasso for each group, in place of its endless runs.
    Lassos,
    WithoutEndless,
    /// Each endless run counts only up to where it first comes to an offending cycle.
    UpToCycle,
    /// This many of a log's traces go on beyond what the spec allows.
    CutByReplay(usize),
    /// The log is an export of a part, and says this of itself.
    Exported(String),
    /// What was taken away fell short in this way, so too little may have gone.
    Subtracted(Box<Caveat>),
}

impl Caveat {
    pub fn word(&self) -> &'static str {
        match self {
            Caveat::Sampled(_) | Caveat::Lassos | Caveat::SimplePaths { is_capped: true } => "sampled",
            Caveat::Subtracted(caveat) => caveat.word(),
            _ => "bounded",
        }
    }

    /// The limit that cut the search short, where the set falls short for that.
    pub fn cut(&self) -> Option<Cut> {
        match self {
            Caveat::Incomplete(cut) => Some(*cut),
            Caveat::Subtracted(caveat) => caveat.cut(),
            _ => None,
        }
    }

    /// Clearer than its usual text, which is part of the JSON and so has to stay.
    pub fn after_a_count(&self) -> String {
        match self {
            Caveat::Bounded(length) => {
                format!("only those with at most {}, out of infinitely many", counted(length, "event"))
            }
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Caveat::Incomplete(cut) => write!(out, "from an incomplete search: {cut}"),
            Caveat::Bounded(length) => write!(out, "of infinitely many, all with at most {}", counted(length, "event")),
            Caveat::CompleteUpTo(length) => {
                write!(out, "of infinitely many, all with at most {} and some longer ones", counted(length, "event"))
            }
            Caveat::LeavesOut(groups) => {
                write!(out, "with none of {}, whose traces are all longer", listed(groups, "and"))
            }
            Caveat::Sampled(runs) => write!(out, "from a sample of {}", counted(runs, "random run")),
            Caveat::SimplePaths { is_capped: false } => {
                out.write_str("of infinitely many, all that visit no state twice")
            }
            Caveat::SimplePaths { is_capped: true } => {
                out.write_str("of infinitely many, some that visit no state twice")
            }
            Caveat::Lassos => out.write_str("with only one example of each group's endless runs"),
            Caveat::CutByReplay(traces) => {
                write!(out, "with {} cut where the spec cannot follow", counted(traces, "trace"))
            }
            Caveat::UpToCycle => {
                out.write_str("with each endless run counted and filtered up to where its cycle begins")
            }
            Caveat::Exported(text) => out.write_str(text),
            Caveat::WithoutEndless => out.write_str("without the endless runs"),
            Caveat::Subtracted(caveat) => {
                write!(
                    out,
                    "perhaps with traces that should have gone, since those taken away are only a part ({caveat})"
                )
            }
        }
    }
}
