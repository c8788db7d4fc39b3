//! The state graph, and what it says: violation groups, liveness, games and play-out.

mod batch;
mod columns;
mod components;
mod count;
pub(crate) mod excerpt;
mod game;
mod graph;
mod groups;
mod liveness;
pub(crate) mod play;
mod progress;
mod search;
mod store;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub(crate) use count::{Count, path_counts};
pub(crate) use game::{Distances, Outlook, Predecessors, Prospect, Resistance, defects};
pub(crate) use graph::{Edge, Graph, StateId, Target};
pub(crate) use groups::{Group, GroupKey};
pub(crate) use progress::Progress;
pub(crate) use search::{Cut, Limits};

use crate::engine::Program;
use crate::text::counted;

/// After Cancel, the outlook is worked out on this many states only, so that nobody waits for it.
const HURRIED_STATES: usize = 100_000;

/// Everything that `check` finds out about a program.
pub(crate) struct Exploration {
    pub graph: Graph,
    pub groups: Vec<Group>,
    /// Unknown where the search was cut short, and what it saw does not force a defect.
    pub forced: Option<bool>,
    predecessors: OnceLock<Predecessors>,
    outlook: OnceLock<Outlook>,
}

impl Exploration {
    pub fn of(program: Arc<Program>, limits: &Limits, progress: &Progress) -> Self {
        Self::of_graph(search::search(program, limits, progress), progress)
    }

    fn of_graph(graph: Graph, progress: &Progress) -> Self {
        progress.begin_analysis();
        let (groups, forced) = rayon::join(|| groups::find(&graph, progress), || game::is_forced(&graph, progress));
        let forced = (forced || graph.cut.is_none()).then_some(forced);
        let exploration = Self { graph, groups, forced, predecessors: OnceLock::new(), outlook: OnceLock::new() };
        if progress.is_cancelled() { exploration.cancelled() } else { exploration }
    }

    /// Whatever the analyses skipped may hold a defect.
    fn cancelled(mut self) -> Self {
        self.graph.cut = Some(Cut::Cancelled);
        Self { forced: self.forced.filter(|&is_forced| is_forced), ..self }
    }

    /// Works the outlook out now, in a way that can be cancelled.
    pub fn with_outlook(self, progress: &Progress) -> Self {
        let predecessors = Predecessors::of(&self.graph, progress);
        let outlook = Outlook::of(&self.graph, &predecessors, progress);
        if progress.is_cancelled() {
            Self { outlook: Outlook::near_start(&self.graph, HURRIED_STATES).into(), ..self.cancelled() }
        } else {
            Self { predecessors: predecessors.into(), outlook: outlook.into(), ..self }
        }
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.graph.program
    }

    pub fn has_defect(&self) -> bool {
        self.groups.iter().any(|group| group.key.kind.is_defect())
    }

    /// The result in a sentence or two.
    pub fn verdict(&self) -> String {
        let defects = counted(self.groups.iter().filter(|group| group.key.kind.is_defect()).count(), "group");
        let finding = match self.forced {
            _ if !self.has_defect() && self.graph.cut.is_some() => {
                "No defect was found in the part explored.".to_owned()
            }
            _ if !self.has_defect() => "No defect.".to_owned(),
            Some(true) => format!("{defects} of defects. A defect is forced: no choice of the system avoids one."),
            Some(false) => {
                format!("{defects} of defects. None is forced: the system can keep a run from ending in one.")
            }
            None => format!("{defects} of defects so far. It is not known whether one is forced."),
        };
        match self.graph.cut {
            Some(cut) => format!("Incomplete: {cut}. {finding}"),
            None => finding,
        }
    }

    /// Takes a few passes over the graph, the first time.
    pub fn outlook(&self) -> &Outlook {
        self.outlook.get_or_init(|| Outlook::of(&self.graph, self.predecessors(), &Progress::default()))
    }

    /// Takes two passes over the graph, the first time.
    pub fn predecessors(&self) -> &Predecessors {
        self.predecessors.get_or_init(|| Predecessors::of(&self.graph, &Progress::default()))
    }
}
