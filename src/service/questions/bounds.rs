//! How far does a number go, and how near does each deadline come to running out?

use std::sync::Arc;

use checker::engine::Program;
use checker::explore::Limits;
use checker::{Error, Outcome};
use language::Type;
use serde::Serialize;

use super::SHARE_OF_A_GRAPH;
use crate::{Answer, Slack, Warning};

#[derive(Default, Serialize)]
pub struct Found {
    pub complete: bool,
    /// Null where the search found none, and was cut short.
    pub defect: Option<bool>,
    pub undefined: usize,
    pub min: Option<i64>,
    pub to_min: Option<Vec<String>>,
    pub max: Option<i64>,
    pub to_max: Option<Vec<String>>,
    pub deadlines: Vec<Deadline>,
}

#[derive(Serialize)]
pub struct Deadline {
    pub scenario: String,
    pub instance: Option<String>,
    pub left: Option<i64>,
    pub run: Option<Vec<String>>,
    #[serde(skip)]
    pub line: String,
}

/// With no expression, of the deadlines.
pub fn answer(program: Arc<Program>, expression: Option<&str>, limits: &Limits) -> Result<Answer<Found>, Error> {
    let expr = expression.map(|text| program.expression(text, Some(Type::Integer))).transpose()?;
    if expr.is_none() && program.spec.scenarios.iter().all(|it| it.deadlines().next().is_none()) {
        return Err(Error::input("this spec has no deadline, so give an expression to find the bounds of"));
    }
    let exploration = crate::explore(program.clone(), limits, SHARE_OF_A_GRAPH)?;
    let (cut, has_defect) = (exploration.graph.cut, exploration.has_defect());
    let defect = (has_defect || cut.is_none()).then_some(has_defect);
    let mut found = Found { complete: cut.is_none(), defect, ..Found::default() };
    if let Some(expr) = &expr {
        let bounds = crate::bounds(&exploration, expr)?;
        found.undefined = bounds.undefined;
        if let Some(extremes) = bounds.extremes {
            [(found.min, found.to_min), (found.max, found.to_max)] =
                extremes.map(|it| (Some(it.value), Some(program.event_names(&it.run))));
        }
    } else {
        let deadline = |Slack { place, least }| Deadline {
            scenario: program.scenario(place.instance).name.clone(),
            instance: least.as_ref().map(|_| program.instances[place.instance].name.clone()),
            left: least.as_ref().map(|it| it.value),
            run: least.map(|it| program.event_names(&it.run)),
            line: program.line_name(program.span_of(place)),
        };
        found.deadlines = crate::slacks(&exploration).into_iter().map(deadline).collect();
    }
    let gap = cut.map(|cut| format!("{cut}, so the true bounds may lie further out"));
    Ok(Answer::new(Outcome::of_reporting(gap), found, Warning::after_search(&exploration)))
}
