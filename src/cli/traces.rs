//! `playout traces`

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, ValueEnum};
use num_bigint::BigUint;

use super::check::SearchOptions;
use super::groups::Groups;
use super::trace_report::Findings;
use super::{Options, Report, Status};
use crate::engine::Program;
use crate::explore::Exploration;
use crate::formats::log::{Export, LogFormat};
use crate::formats::{self, csv};
use crate::logs::ReplayOptions;
use crate::spec::Diagnostics;
use crate::traces::{Bar, Bound, Chip, ChipKind, Collection, Measure, Selector, SetOperation, Trace, TraceSet, align};

const MOST_CLASSES: usize = 100;

#[derive(Args)]
pub(super) struct Traces {
    /// A spec, or a log: a file that ends in .seq, .jsonl or .csv
    file: PathBuf,
    /// Read the file as a log in this format; `-` is then standard input
    #[arg(long, value_enum)]
    format: Option<LogFormat>,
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
    /// Also write the traces to this file: SEQ, or by its ending .jsonl or .csv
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
    /// Print a shortest trace
    #[arg(long)]
    shortest: bool,
    /// Print this many traces, drawn uniformly
    #[arg(long, value_name = "N", default_value_t = 0)]
    sample: u16,
    #[command(flatten)]
    chips: Chips,
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    Events,
    /// Events in the traces projected on each object in turn
    ObjectEvents,
    Lengths,
    /// The states in which each instance is active
    Active,
    /// Events that were enabled while another was taken
    NotChosen,
    /// Events that were requested and never occurred
    NeverGranted,
}

/// One flag for each kind of chip. The filters come first, and then the transforms.
struct Chips(Vec<Chip>);

impl Args for Chips {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(ChipKind::TABLE.iter().map(|info| {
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

impl FromArgMatches for Chips {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut chips = Vec::new();
        for info in &ChipKind::TABLE {
            let texts: Vec<&str> =
                matches.get_many::<String>(info.flag).into_iter().flatten().map(String::as_str).collect();
            match info.kind {
                // Repeating one of these widens it.
                ChipKind::Only | ChipKind::OnlyObject if !texts.is_empty() => {
                    chips.push(info.kind.with(texts.join(";")))
                }
                _ => chips.extend(texts.into_iter().map(|text| info.kind.with(text))),
            }
        }
        Ok(Self(chips))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|chips| *self = chips)
    }
}

impl Traces {
    pub fn report(&self) -> Result<Report, Diagnostics> {
        formats::check_outputs(self.out.iter().chain(&self.csv), self.spec.iter().chain([&self.file]))?;
        let set = self.set()?;
        if let Some(path) = &self.out {
            let export = Export::of_set(&set)?;
            formats::write_file(path, |out| {
                export.write(out, LogFormat::of(path).unwrap_or(LogFormat::Seq), self.enriched)
            })?;
        }
        let measure = match self.histogram {
            Subject::Events => Measure::Events(self.ngram.into()),
            Subject::ObjectEvents => Measure::ObjectEvents(self.ngram.into()),
            Subject::Lengths => Measure::Lengths,
            Subject::Active => Measure::Active,
            Subject::NotChosen => Measure::NotChosen,
            Subject::NeverGranted => Measure::NeverGranted,
        };
        let (common, bars) = rayon::join(|| set.common(), || set.histogram(measure));
        let with_traces = |bar: Bar| {
            Ok((self.by_traces.then(|| set.traces_with(measure, &bar)).transpose()?, bar))
                .map(|(count, bar)| (bar, count))
        };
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
            bars: bars?.into_iter().map(with_traces).collect::<Result<_, Diagnostics>>()?,
            listed: self.listed(&set)?,
            classes,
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

    fn of_log(&self, format: LogFormat) -> Result<TraceSet, Diagnostics> {
        let picks_runs = self.passing
            || self.lassos
            || self.to.is_some()
            || self.random.is_some()
            || self.groups.selectors() != [Selector::default()];
        if picks_runs || [&self.union, &self.intersect, &self.minus].iter().any(|names| !names.is_empty()) {
            return Err(Diagnostics::plain(
                "the flags that pick a spec's runs do not apply to a log; filter it, or use `playout replay`",
            ));
        }
        let log = Arc::new(format.read(&self.file, &Default::default())?);
        match &self.spec {
            Some(spec) => {
                TraceSet::replayed(&self.options.program(spec)?, &log, ReplayOptions::default(), Arc::default())
            }
            None => Ok(TraceSet::of_log(&log, None, Arc::default())),
        }
    }

    fn of_spec(&self, program: Arc<Program>) -> Result<TraceSet, Diagnostics> {
        let collection = match &self.to {
            Some(to) => Collection::Between { from: self.from.clone().unwrap_or_default(), to: to.clone() },
            None if self.passing => Collection::Passing,
            None => Collection::Violating(self.groups.selectors()),
        };
        Ok(match self.random {
            Some(runs) => {
                TraceSet::random(&program, runs, self.steps, self.seed, Some(&self.groups.selectors()), Arc::default())?
            }
            None => self.combined(&Arc::new(self.search.explore(program, false)?), &collection)?,
        })
    }

    fn set(&self) -> Result<TraceSet, Diagnostics> {
        let collected = match self.format.or(LogFormat::of(&self.file)) {
            Some(format) => self.of_log(format)?,
            None if self.spec.is_some() => self.of_log(LogFormat::Seq)?,
            None => self.of_spec(self.options.program(&self.file)?)?,
        };
        let (transforms, filters): (Vec<&Chip>, Vec<&Chip>) =
            self.chips.0.iter().partition(|chip| chip.kind.is_transform());
        let filtered = filters.into_iter().try_fold(collected, |set, chip| set.apply(chip))?;
        let short = self.max_length.map_or(Ok(filtered.clone()), |length| filtered.up_to(length))?;
        let finite = short.bounded(self.simple_paths.map_or(Bound::Length(None), |cap| Bound::SimplePaths { cap }))?;
        transforms.into_iter().try_fold(finite, |set, chip| set.apply(chip))
    }

    fn combined(&self, exploration: &Arc<Exploration>, collection: &Collection) -> Result<TraceSet, Diagnostics> {
        let collect = |collection: &Collection| {
            let set = TraceSet::collect(exploration, collection, Arc::default())?;
            Ok::<_, Diagnostics>(if self.lassos { set } else { set.without_lassos() })
        };
        let mut set = collect(collection)?;
        let operations = [
            (SetOperation::Union, &self.union),
            (SetOperation::Intersection, &self.intersect),
            (SetOperation::Difference, &self.minus),
        ];
        for (operation, names) in operations {
            for name in names {
                let selector = Selector { culprit: Some(Some(name.clone())), ..Selector::default() };
                set = set.combine(operation, &collect(&Collection::Violating(vec![selector]))?)?;
            }
        }
        Ok(set)
    }

    fn listed(&self, set: &TraceSet) -> Result<Vec<Trace>, Diagnostics> {
        let mut listed: Vec<Trace> = self.nth.iter().map(|number| numbered(set, number)).collect::<Result<_, _>>()?;
        listed.extend(self.shortest.then(|| set.shortest()).flatten());
        let mut random = fastrand::Rng::with_seed(self.seed);
        listed.extend((0..self.sample).filter_map(|_| set.nth(&set.random_position(&mut random)?)));
        Ok(listed)
    }
}

fn numbered(set: &TraceSet, number: &BigUint) -> Result<Trace, Diagnostics> {
    let trace = (*number > BigUint::ZERO).then(|| set.nth(&(number - 1_u8))).flatten();
    trace.ok_or_else(|| Diagnostics::plain(format!("there is no trace number {number} among {}", set.count())))
}
