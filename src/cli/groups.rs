//! The flags that pick groups of violations.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use service::engine::Kind;
use service::sets::Selector;

#[derive(Args)]
pub(crate) struct Groups {
    /// Only groups of this kind [default: every defect]
    #[arg(long, value_name = "K", value_parser = kind())]
    kind: Vec<Kind>,
    /// Only violations of this scenario or instance
    #[arg(long, value_name = "S")]
    scenario: Vec<String>,
    /// Only groups whose violating event matches
    #[arg(long, value_name = "PATTERN")]
    event: Vec<String>,
}

fn kind() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(|name| Kind::named(&name).ok_or("unknown kind"))
}

impl Groups {
    pub fn selectors(&self) -> Vec<Selector> {
        fn or_any<T: Clone>(values: &[T]) -> Vec<Option<T>> {
            if values.is_empty() { vec![None] } else { values.iter().cloned().map(Some).collect() }
        }
        let mut selectors = Vec::new();
        for kind in or_any(&self.kind) {
            for culprit in or_any(&self.scenario) {
                let selector = |event: Option<String>| Selector {
                    kind,
                    culprit: culprit.clone().map(Some),
                    event: event.map(Some),
                };
                selectors.extend(or_any(&self.event).into_iter().map(selector));
            }
        }
        selectors
    }
}
