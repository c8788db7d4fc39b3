//! What went wrong, for as long as the user has not dealt with it.

use std::path::PathBuf;

#[derive(Default)]
pub(crate) struct Problems(Vec<Problem>);

#[derive(Clone, PartialEq)]
pub(crate) struct Problem {
    pub text: String,
    about: About,
}

/// What a problem is about. It goes when that works, or when the user dismisses it.
#[derive(Clone, PartialEq)]
pub(crate) enum About {
    /// Something that was asked for and refused, with nothing lost. The next file that is chosen ends it.
    Request,
    /// Saving the document of this number.
    Document(u64),
    Workspace,
    Export(PathBuf),
    /// A part of a workspace that could not be loaded.
    Set(String),
    Recovery,
}

impl Problems {
    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        self.0.iter()
    }

    pub fn refuse(&mut self, text: String) {
        let problem = Problem { text, about: About::Request };
        self.dismiss(&problem);
        self.0.push(problem);
    }

    /// Says how the latest try went, and gives back whether it worked.
    pub fn note(&mut self, about: About, failure: Option<String>) -> bool {
        let has_worked = failure.is_none();
        self.0.retain(|it| it.about != about);
        self.0.extend(failure.map(|text| Problem { text, about }));
        has_worked
    }

    pub fn dismiss(&mut self, problem: &Problem) {
        self.0.retain(|it| it != problem);
    }

    /// Those that still hold when another spec is opened.
    pub fn of_the_window(mut self) -> Self {
        self.0.retain(|it| matches!(it.about, About::Export(_) | About::Recovery));
        self
    }
}
