//! The bars of a histogram, with their labels. This runs on a worker.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use num_bigint::BigUint;

use crate::app::widgets;
use crate::budget::{self, Checked};
use crate::engine::{EventId, Program};
use crate::error::Error;
use crate::service::{Recipe, Same, Sources};
use crate::traces::{Bar, Filter, Measure, TraceSet, Weight};

#[derive(Clone, PartialEq)]
pub(super) struct Options {
    pub measure: Measure,
    pub weight: Weight,
    pub by_name: bool,
    pub top: usize,
    pub search: String,
    pub beside_passing: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Subject {
    Set(Same<TraceSet>),
    Run(Same<Program>, Arc<[EventId]>),
}

/// With the traces to show beside it, if any.
pub(super) type Question = (Subject, Options, Option<(Recipe, Sources)>);

pub(super) struct Chart {
    pub columns: Vec<Column>,
    pub total: usize,
    /// The traces in the set and, if they are shown, in the passing runs, with how exact those are.
    pub sizes: Vec<BigUint>,
    pub passing_exactness: String,
}

#[derive(Clone)]
pub(super) struct Column {
    pub label: String,
    pub short: String,
    pub filter: Filter,
    pub event: Option<EventId>,
    /// Occurrences and traces: for the set, and then for the passing runs if they are shown.
    pub counts: Vec<[BigUint; 2]>,
}

pub(super) fn chart((subject, options, passing): Question) -> Result<Chart, Error> {
    let set = match subject {
        Subject::Set(set) => (*set.0).clone(),
        Subject::Run(program, events) => TraceSet::single(&program.0, &events),
    };
    let measure = options.measure;
    let label = |bar: &Bar| widgets::pretty(&set.bar_label(measure, bar));
    let passing = match passing {
        Some((recipe, sources)) if sources.program.as_ref().is_some_and(|it| set.alphabet.is_that_of(it)) => {
            let runs = recipe.prepare(&sources)?.set;
            runs.histogram(measure).map(|bars| Some((runs, bars)))?
        }
        _ => None,
    };
    budget::announce("Counting the bars");
    let mut bars = set.histogram(measure)?;
    let identity = |bar: &Bar| (bar.subject, bar.events.clone());
    let theirs = passing.as_ref().map_or(&[][..], |(_, bars)| bars);
    let mine: HashSet<_> = bars.iter().map(identity).collect();
    let only_theirs = theirs.iter().filter(|bar| !mine.contains(&identity(bar))).take(options.top);
    bars.extend(only_theirs.map(|bar| Bar { occurrences: BigUint::ZERO, ..bar.clone() }));
    let their_occurrences: HashMap<_, _> = theirs.iter().map(|bar| (identity(bar), &bar.occurrences)).collect();
    let bars: Vec<Bar> =
        bars.into_iter().checked().filter(|bar| widgets::has_words(&label(bar), &options.search)).collect();
    let total = bars.len();
    let column = |(bar, traces): (Bar, BigUint)| {
        let mut counts = vec![[bar.occurrences.clone(), traces]];
        if let Some((runs, _)) = &passing {
            counts.push([
                their_occurrences.get(&identity(&bar)).copied().cloned().unwrap_or_default(),
                runs.traces_with_each(measure, std::slice::from_ref(&bar))?.remove(0),
            ]);
        }
        let subject = set.bar_subject(measure, &bar);
        let name = |&event: &EventId| {
            let own = set.alphabet.program().ok().filter(|_| subject.is_some()).map(|it| it.event_label(event));
            own.unwrap_or_else(|| widgets::short_label_text(&set.alphabet, event))
        };
        let short = match &bar.events[..] {
            [] | [_] => label(&bar),
            events => format!(
                "{}{}",
                subject.as_ref().map(|it| format!("{it}: ")).unwrap_or_default(),
                events.iter().map(name).collect::<Vec<_>>().join(" › ")
            ),
        };
        Ok(Column {
            label: label(&bar),
            short,
            filter: set.filter_for(measure, &bar),
            event: bar.events.first().copied().filter(|_| bar.events.len() == 1 && set.logged().is_none()),
            counts,
        })
    };
    let mut columns: Vec<Column> = set
        .top_bars(measure, bars, options.weight, options.top)?
        .into_iter()
        .map(column)
        .collect::<Result<_, Error>>()?;
    if let Some((runs, _)) = passing.as_ref().filter(|_| measure != Measure::Lengths) {
        let sizes = [&set, runs].map(|it| it.count().exact().cloned().unwrap_or_default());
        let share =
            |column: &Column, side: usize| super::ratio(&column.counts[side][Weight::Traces as usize], &sizes[side]);
        let gap = |column: &Column| (share(column, 0) - share(column, 1)).abs();
        columns.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
    }
    if options.by_name && measure != Measure::Lengths {
        columns.sort_by(|a, b| a.label.cmp(&b.label));
    }
    let sizes = [&set]
        .into_iter()
        .chain(passing.iter().map(|(runs, _)| runs))
        .map(|it| it.count().exact().cloned().unwrap_or_default())
        .collect();
    Ok(Chart {
        columns,
        total,
        sizes,
        passing_exactness: passing.map(|(runs, _)| widgets::exactness(&runs)).unwrap_or_default(),
    })
}
