//! Searches for changes that remove a defect, and checks each by exploring the changed spec in full.
//!
//! `grammar` makes the changes, `search` tries them by size, `conditions` says which count as repairs, and `score` ranks
//! those. `feedback` narrows them down with the author. A program has only the new threads of `threads`.

mod attempt;
mod conditions;
mod feedback;
mod grammar;
mod judgement;
mod queues;
mod quick_replay;
mod score;
mod search;
mod threads;
mod unused;
mod worst_wait;

use std::sync::Arc;

use checker::engine::Program;
use checker::explore::{Cut, Exploration};
use language::text::{counted, listed};
use language::{Origin, SourceFile, Span, Spec, Value};

use crate::subject::Subject;
use conditions::Condition;
pub use feedback::Feedback;
use score::Score;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RepairBudget {
    /// For all the candidates together. Reading one and replaying runs in it counts as some hundreds.
    pub states: usize,
    pub stops_at_first: bool,
    /// Keep the changes that fail only a condition, for [`Repairs::without`].
    pub is_ablation: bool,
}

impl RepairBudget {
    pub const fn of(states: usize) -> Self {
        Self { states, stops_at_first: false, is_ablation: false }
    }
}

impl Default for RepairBudget {
    fn default() -> Self {
        Self::of(32_000_000)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RepairKind {
    Constant,
    Edit,
    NewRule,
    NewAssumption,
    /// It changes what is asked for, and not how that is done.
    Weakening,
}

impl RepairKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Constant => "constant",
            Self::Edit => "edit",
            Self::NewRule => "new-rule",
            Self::NewAssumption => "new-assumption",
            Self::Weakening => "weakening",
        }
    }
}

#[derive(Clone)]
pub struct Repairs {
    /// Best first. Weakenings come last, but for one that is better than all else.
    pub found: Vec<Repair>,
    /// Also those that are not worth listing, unless the author turns others down.
    all: Vec<Repair>,
    pub tried: usize,
    /// Whether every single change that could come first was tried, and explored to the end.
    pub is_complete: bool,
    /// Whether it stopped with such candidates left, so that a larger budget may find more.
    has_run_out: bool,
    /// Why the spec with the defect was not explored in full, if it was not.
    pub cut: Option<Cut>,
    /// What each missed deadline needs.
    deadlines: Vec<String>,
}

#[derive(Clone)]
pub struct Repair {
    /// Of one that combines several changes, the most drastic.
    pub kind: RepairKind,
    pub description: String,
    /// The whole main file, with plain line ends.
    pub text: String,
    /// The constants that it sets. An override of one has to go with it.
    pub constants: Vec<(String, Value)>,
    pub behaviour_kept: f64,
    /// The groups of defects that the spec still has.
    pub other_defects: usize,
    /// The titles of those among them that the defect had hidden.
    pub uncovered: Vec<String>,
    /// And of those that it brings about itself.
    pub caused: Vec<String>,
    /// What each of its changes is in, with the place.
    pub(crate) places: Vec<(Subject, Span)>,
    pub(crate) score: Score,
    pub(crate) program: Arc<Program>,
    /// The fingerprint of the repaired spec's runs.
    pub(crate) runs: u64,
    /// The conditions that it fails. Only an ablation keeps such a change.
    objections: Vec<Condition>,
    /// Whether it leaves some of the selected groups.
    pub is_partial: bool,
    loses_only_failures: bool,
    /// Whether it is so small, or brings so much into use, that it looks like the mending of a slip.
    mends_a_slip: bool,
    /// What it shares with those that differ from it only in a number.
    series: Option<String>,
}

impl Repairs {
    /// Before any change has been tried.
    pub fn untried(exploration: &Exploration) -> Self {
        let (found, all, deadlines) = Default::default();
        Self { found, all, tried: 0, is_complete: false, has_run_out: true, cut: exploration.graph.cut, deadlines }
    }

    fn with(&self, all: Vec<Repair>, has_answered: bool) -> Self {
        Self { found: score::listed(&all, None, has_answered), all, deadlines: self.deadlines.clone(), ..*self }
    }

    /// The names of the conditions, and of the parts of the score.
    pub fn principles() -> impl Iterator<Item = &'static str> {
        Condition::ALL.map(Condition::name).into_iter().chain(Score::default().parts().map(|it| it.0))
    }

    /// The list as it would be without one of those.
    pub fn without(&self, principle: &str) -> Vec<Repair> {
        score::listed(&self.all, Some(principle), false)
    }

    /// How many of the first are worth showing at once. The rest are weakenings.
    pub fn convincing(&self) -> usize {
        let last = self.found.iter().rposition(|it| !it.weakens());
        last.map_or(usize::from(self.found.first().is_some_and(|it| it.mends_a_slip)), |at| at + 1)
    }

    /// What the search shows of the defect itself.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let causes = self.found.first().and_then(|best| match (best.places.len(), best.is_partial) {
            (1, false) => None,
            (count, false) => {
                Some(format!("There seem to be {count} causes, and the best repair has a change for each."))
            }
            (count, true) => {
                Some(format!("There seem to be at least {} causes. No repair was found for all of them.", count + 1))
            }
        });
        causes.into_iter().chain(self.deadlines.iter().cloned())
    }

    pub fn extent(&self) -> String {
        let rest = match self.cut {
            Some(cut) => {
                format!(" The spec was explored only in part ({cut}), so repairs may have been missed or misjudged.")
            }
            None if self.is_complete => String::new(),
            None if self.has_run_out => " The search was cut short, so there may be other repairs.".to_owned(),
            None => " Not every other change was checked, so there may be more repairs.".to_owned(),
        };
        let none = match self.convincing() {
            0 if self.cut.is_some() || self.tried == 0 && !self.is_complete => {
                "It is not known whether there is a repair. "
            }
            0 => "No convincing repair was found. ",
            _ => "",
        };
        format!("{none}{} tried.{rest}", counted(self.tried, "change"))
    }
}

impl Repair {
    pub fn weakens(&self) -> bool {
        self.kind == RepairKind::Weakening
    }

    /// What each of its changes is in.
    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.places.iter().map(|(subject, _)| *subject)
    }

    /// Each file that it changes, as it is and as it would be.
    pub fn files<'a>(&'a self, spec: &'a Spec) -> impl Iterator<Item = [&'a SourceFile; 2]> {
        let pairs = spec.source.files().iter().zip(self.program.spec.source.files());
        pairs.filter(|(old, new)| old.text != new.text).map(|(old, new)| [&**old, &**new])
    }

    /// In unified form, with a line of context. Files are named only if an included one changes.
    pub fn diff(&self, spec: &Spec) -> String {
        self.diff_naming(spec, |file| &file.name)
    }

    pub fn diff_naming<'a>(&'a self, spec: &'a Spec, name: impl Fn(&'a SourceFile) -> &'a str) -> String {
        let names_files = self.files(spec).any(|[old, _]| old.origin == Origin::Included);
        let of_file = |[old, new]: [&'a SourceFile; 2]| {
            let diff = similar::TextDiff::from_lines(&old.text, &new.text);
            let mut unified = diff.unified_diff();
            if names_files {
                unified.header(name(old), name(new));
            }
            unified.context_radius(1).missing_newline_hint(false).to_string()
        };
        self.files(spec).map(of_file).collect()
    }

    pub fn labelled(&self) -> String {
        format!(
            "{}{}",
            if self.weakens() { "Changes a requirement, and may weaken it: " } else { "" },
            self.description
        )
    }

    pub fn figures(&self) -> String {
        let share = 100.0 * self.behaviour_kept;
        let comfort = if self.loses_only_failures && share < 99.5 { ", and loses only runs that failed" } else { "" };
        let kept = match self.program.host {
            Some(_) => "It takes away only runs that had to fail.".to_owned(),
            None => format!("It keeps {share:.0}% of the behaviour{comfort}."),
        };
        let (others, mut said) = (self.other_defects - self.new_groups(), vec![kept]);
        if !self.uncovered.is_empty() {
            said.push(format!("It uncovers {}, which this defect had hidden.", listed(&self.uncovered, "and")));
        }
        if !self.caused.is_empty() {
            said.push(format!("It causes {}, which needs a further change.", listed(&self.caused, "and")));
        }
        said.extend((others > 0).then(|| format!("It leaves {} of other defects.", counted(others, "group"))));
        said.extend((self.other_defects == 0).then(|| "No defect is left.".to_owned()));
        said.join(" ")
    }

    fn new_groups(&self) -> usize {
        self.uncovered.len() + self.caused.len()
    }

    /// This, and then a repair of what it leaves.
    fn followed_by(&self, next: Self) -> Self {
        // A later change's places are in a text that the user has not seen.
        let later = next.places.iter().map(|(subject, _)| (*subject, self.places[0].1));
        Self {
            kind: self.kind.max(next.kind),
            description: format!("{} {}", self.description, next.description),
            constants: [self.constants.clone(), next.constants].concat(),
            behaviour_kept: self.behaviour_kept * next.behaviour_kept,
            loses_only_failures: self.loses_only_failures && next.loses_only_failures,
            places: self.places.iter().copied().chain(later).collect(),
            score: self.score.followed_by(next.score),
            series: None,
            mends_a_slip: false,
            ..next
        }
    }
}
