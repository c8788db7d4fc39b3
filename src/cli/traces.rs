//! `playout traces`

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, ValueEnum};
use num_bigint::BigUint;
use serde_json::{Value, json};

use super::groups::Groups;
use super::limits::{BudgetFlags, SearchOptions};
use super::log_flags::LogFlags;
use super::trace_report::Findings;
use super::{Options, Report, Status, Task};
use crate::budget;
use crate::error::Error;
use crate::formats::log::{Export, LogFormat};
use crate::formats::{self, LogOptions, csv};
use crate::logs::ReplayOptions;
use crate::service::{self, Origin, Recipe, Sources};
use crate::traces::{
    Bar, Bound, CycleFacts, Endless, Filter, FilterKind, Measure, Selector, SetOperation, Trace, TraceSet, align,
};

const MOST_CLASSES: usize = 100;

#[derive(Args)]
pub(super) struct Traces {
    /// A spec, or a log: a file that ends in .seq, .jsonl, .csv, .tsv or .xes, perhaps with .gz; with --format, `-` is standard input
    file: PathBuf,
    /// Replay the log in this spec, so that its traces have states
    #[arg(long, value_name = "SPEC")]
    spec: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    groups: Groups,
    /// Where the groups have only endless runs, take one lasso of each
    #[arg(long)]
    lassos: bool,
    /// Also take every endless run, up to where its cycle begins, and say what the cycles have in common
    #[arg(long, conflicts_with_all = ["lassos", "passing", "to", "random"])]
    endless: bool,
    /// Take the runs that end normally
    #[arg(long, conflicts_with_all = ["kind", "scenario", "event", "to", "random"])]
    passing: bool,
    /// Take the runs from the states where this holds, or from state #N [default: the start]
    #[arg(long, value_name = "CONDITION", requires = "to")]
    from: Option<String>,
    /// Take the runs up to the first state where this holds
    #[arg(long, value_name = "CONDITION", conflicts_with_all = ["kind", "scenario", "event", "random"])]
    to: Option<String>,
    /// Do not explore: play this many random runs, and take those in the chosen groups
    #[arg(long, value_name = "N")]
    random: Option<usize>,
    /// Add the runs that violate this scenario or instance, before the filters
    #[arg(long, value_name = "S", conflicts_with = "random")]
    union: Vec<String>,
    /// Then keep only the runs that violate this one too
    #[arg(long, value_name = "S", conflicts_with = "random")]
    intersect: Vec<String>,
    /// Then drop the runs that violate this one
    #[arg(long, value_name = "S", conflicts_with = "random")]
    minus: Vec<String>,
    /// End each random run after this many events
    #[arg(long, value_name = "N", default_value_t = 1000)]
    steps: usize,
    /// For random runs and --sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Keep traces of at most this many events
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// Of an infinite set, take up to this many traces that visit no state twice
    #[arg(long, value_name = "N")]
    simple_paths: Option<usize>,
    /// The histogram counts runs of this many consecutive shown events
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=63))]
    ngram: u8,
    /// What the histogram counts
    #[arg(long, value_enum, default_value_t = Subject::Events)]
    histogram: Subject,
    /// Give each bar the number of traces that add to it
    #[arg(long)]
    by_traces: bool,
    /// Also write the histogram to this file
    #[arg(long, value_name = "FILE.csv")]
    csv: Option<PathBuf>,
    /// Also write the traces to this file: SEQ, or by its ending .jsonl, .csv or .xes
    #[arg(long, value_name = "FILE.seq")]
    out: Option<PathBuf>,
    /// Give each event there the active scenarios, enabled events and objects
    #[arg(long, requires = "out")]
    enriched: bool,
    /// List the classes of traces by the events that they have beside the common ones
    #[arg(long)]
    classes: bool,
    /// List the classes of traces that read the same, but for the order of matching events
    #[arg(long, value_name = "PATTERN", conflicts_with = "classes")]
    unordered: Option<String>,
    /// Print trace number N, counted from 1
    #[arg(long, value_name = "N")]
    nth: Vec<BigUint>,
    /// Align the traces with these two numbers
    #[arg(long, value_name = "N", num_args = 2, action = ArgAction::Set)]
    align: Vec<BigUint>,
    /// List simple properties that hold in every trace, those that tell failing from passing runs first
    #[arg(long)]
    properties: bool,
    /// Print a shortest trace
    #[arg(long)]
    shortest: bool,
    /// Print this many traces, drawn uniformly
    #[arg(long, value_name = "N", default_value_t = 0)]
    sample: u16,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    reading: LogFlags,
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    Events,
    /// Events in the traces projected on each object in turn
    ObjectEvents,
    /// One bar for each event name, over all objects and arguments
    Names,
    Lengths,
    /// The states in which each instance is active
    Active,
    /// Events that were enabled while another was taken
    NotChosen,
    /// Events that were requested and never occurred
    NeverGranted,
}

/// One flag for each kind of filter. The filters come first, and then the transforms.
struct Filters(Vec<Filter>);

impl Args for Filters {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(FilterKind::TABLE.iter().map(|info| {
            let heading = if info.kind.is_transform() { "What is shown, after the filters" } else { "Filters" };
            Arg::new(info.flag)
                .long(info.flag)
                .value_name(info.operand)
                .help(info.help)
                .help_heading(heading)
                .action(ArgAction::Append)
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Filters {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut filters = Vec::new();
        for info in &FilterKind::TABLE {
            let texts: Vec<&str> =
                matches.get_many::<String>(info.flag).into_iter().flatten().map(String::as_str).collect();
            match info.kind {
                // Repeating one of these widens it.
                FilterKind::Only | FilterKind::OnlyObject if !texts.is_empty() => {
                    filters.push(info.kind.with(texts.join(";")))
                }
                _ => filters.extend(texts.into_iter().map(|text| info.kind.with(text))),
            }
        }
        Ok(Self(filters))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|filters| *self = filters)
    }
}

impl Task for Traces {
    fn budget(&self) -> &BudgetFlags {
        &self.search.budget
    }

    fn empty_json(&self) -> Option<Value> {
        self.options.json.then(|| json!({"count": null, "common": [], "histogram": [], "traces": []}))
    }

    fn report(&self) -> Result<Report, Error> {
        formats::check_outputs(self.out.iter().chain(&self.csv), self.spec.iter().chain([&self.file]))?;
        let (set, cycles) = self.set()?;
        if let Some(path) = &self.out {
            Export::of_set(&set)?.save(path, self.enriched)?;
        }
        let measure = match self.histogram {
            Subject::Events => Measure::Events(self.ngram.into()),
            Subject::ObjectEvents => Measure::ObjectEvents(self.ngram.into()),
            Subject::Names => Measure::Names,
            Subject::Lengths => Measure::Lengths,
            Subject::Active => Measure::Active,
            Subject::NotChosen => Measure::NotChosen,
            Subject::NeverGranted => Measure::NeverGranted,
        };
        budget::announce("Counting");
        let (common, bars) = budget::join(|| set.common(), || set.histogram(measure));
        let bars = bars?;
        let traces = if self.by_traces { set.traces_with_each(measure, &bars)? } else { Vec::new() };
        let classes = match &self.unordered {
            Some(patterns) => Some(set.order_classes(patterns, MOST_CLASSES)?),
            None => self.classes.then(|| set.complements(MOST_CLASSES)).transpose()?,
        };
        let shown = |number| numbered(&set, number).map(|trace| trace.shown_events().collect::<Vec<_>>());
        let aligned =
            if let [left, right] = &self.align[..] { align(&shown(left)?, &shown(right)?) } else { Vec::new() };
        let findings = Findings {
            aligned: aligned.iter().map(|row| row.map(|event| event.map(|it| set.alphabet.event_name(it)))).collect(),
            common: common?.iter().map(|common| set.alphabet.event_name(common.event)).collect(),
            bars: bars.into_iter().zip(traces.into_iter().map(Some).chain(std::iter::repeat(None))).collect(),
            listed: self.listed(&set)?,
            properties: self.properties.then(|| service::properties(&set)).transpose()?,
            classes,
            cycles,
            measure,
            set,
        };
        if let Some(path) = &self.csv {
            let row = |(bar, traces): &(Bar, Option<BigUint>)| {
                (findings.label(bar), [&bar.occurrences].into_iter().chain(traces).cloned().collect())
            };
            let header = &["what", "occurrences", "traces"][..2 + usize::from(self.by_traces)];
            formats::write_file(path, |out| {
                csv::write_counts(out, header, &findings.bars.iter().map(row).collect::<Vec<_>>())
            })?;
        }
        Ok(self.options.report(Status::Done, || findings.to_json(), || findings.to_text()))
    }
}

impl Traces {
    fn recipe(&self, is_log: bool) -> Result<Recipe, Error> {
        let (transforms, mut filters): (Vec<Filter>, Vec<Filter>) =
            self.filters.0.iter().cloned().partition(|filter| filter.kind.is_transform());
        filters.extend(self.max_length.map(|length| FilterKind::Length.with(format!("..{length}"))));
        filters.extend(transforms);
        let origin = match self.origin_in_spec() {
            origin if !is_log => origin,
            origin if self.lassos || self.endless || origin != Origin::Failing(vec![Selector::default()]) => {
                return Err(Error::input(
                    "the flags that pick a spec's runs do not apply to a log; filter it, or use `playout replay`",
                ));
            }
            _ if self.spec.is_some() => Origin::LogReplayed,
            _ => Origin::Log,
        };
        let bound = self.simple_paths.map_or(Bound::Length(None), |cap| Bound::SimplePaths { cap });
        let endless = match (self.endless, self.lassos) {
            (true, _) => Endless::UpToCycle,
            (_, true) => Endless::OneLasso,
            _ => Endless::LeftOut,
        };
        Ok(Recipe { origin, endless, filters, bound })
    }

    fn origin_in_spec(&self) -> Origin {
        let groups = self.groups.selectors();
        let mut origin = match (self.random, &self.to) {
            (Some(runs), _) => Origin::Random { runs, steps: self.steps, seed: self.seed, groups: Some(groups) },
            (_, Some(to)) => Origin::Between { from: self.from.clone().unwrap_or_default(), to: to.clone() },
            _ if self.passing => Origin::Passing,
            _ => Origin::Failing(groups),
        };
        let operations = [
            (SetOperation::Union, &self.union),
            (SetOperation::Intersection, &self.intersect),
            (SetOperation::Difference, &self.minus),
        ];
        for (operation, names) in operations {
            for name in names {
                let violating = Selector { culprit: Some(Some(name.clone())), ..Selector::default() };
                origin = Origin::Combined(origin.into(), operation, Origin::Failing(vec![violating]).into());
            }
        }
        origin
    }

    fn set(&self) -> Result<(TraceSet, Vec<CycleFacts>), Error> {
        let is_log = self.reading.options() != LogOptions::default()
            || LogFormat::of(&self.file).is_some()
            || self.spec.is_some();
        let (recipe, mut sources) = (self.recipe(is_log)?, Sources::default());
        let spec = if is_log { self.spec.as_ref() } else { Some(&self.file) };
        sources.program = spec.map(|path| self.options.program(path)).transpose()?;
        if is_log {
            sources.log = Some((self.reading.read(&self.file)?, ReplayOptions::default()));
        }
        let searched = sources.program.clone().filter(|_| recipe.origin.needs_search());
        sources.exploration = searched.map(|program| self.search.explore(program)).transpose()?;
        let cycles = sources.exploration.as_ref().filter(|_| self.endless).map(|it| recipe.origin.cycles(it));
        Ok((recipe.set(&sources)?, cycles.transpose()?.unwrap_or_default()))
    }

    fn listed(&self, set: &TraceSet) -> Result<Vec<Trace>, Error> {
        let mut listed: Vec<Trace> = self.nth.iter().map(|number| numbered(set, number)).collect::<Result<_, _>>()?;
        listed.extend(self.shortest.then(|| set.shortest()).flatten());
        let mut random = fastrand::Rng::with_seed(self.seed);
        listed.extend((0..self.sample).filter_map(|_| set.nth(&set.random_position(&mut random)?)));
        Ok(listed)
    }
}

fn numbered(set: &TraceSet, number: &BigUint) -> Result<Trace, Error> {
    let trace = (*number > BigUint::ZERO).then(|| set.nth(&(number - 1_u8))).flatten();
    trace.ok_or_else(|| Error::input(format!("there is no trace number {number} among {}", set.count())))
}
