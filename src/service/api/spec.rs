//! Reading a spec.

use std::path::Path;
use std::sync::Arc;

use checker::Error;
use checker::engine::{Config, Program};

/// A scenario specification that has been read and type-checked.
#[derive(Clone, Debug)]
pub struct Spec(Arc<language::Spec>);

impl Spec {
    /// Reads and checks a spec file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self(Arc::new(language::Spec::read(path)?)))
    }

    /// Reads and checks a spec. `name` stands for the text in messages, and is usually its path: the files that the
    /// text includes are looked for beside it.
    ///
    /// ```
    /// # use playout_service::api as playout;
    /// let text = r#"Spec(
    ///     events: {"start": System()},
    ///     scenarios: [Rule(name: "Go", body: [Request("strat")])],
    /// )"#;
    /// let mistakes = playout::Spec::parse("go.ron", text).unwrap_err();
    ///
    /// let problem = mistakes.iter().next().unwrap();
    /// assert_eq!(problem.message, "unknown event `strat`");
    /// assert_eq!(problem.help, Some("did you mean `start`?"));
    ///
    /// let place = problem.place.unwrap();
    /// assert_eq!((place.file, place.line, place.column), ("go.ron", 3, 50));
    /// assert_eq!(&text[place.bytes], "strat");
    /// ```
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Ok(Self(Arc::new(language::Spec::parse(name, text)?)))
    }

    pub(super) fn program(&self, config: &Config) -> Result<Arc<Program>, Error> {
        Ok(crate::compile(self.0.clone(), config)?)
    }
}
