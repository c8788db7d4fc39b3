//! `playout traces`

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, ValueEnum};
use num_bigint::BigUint;
use serde_json::{Map, Value, json};

use super::check::SearchOptions;
use super::groups::Groups;
use super::{Input, Report, Status};
use crate::engine::Program;
use crate::explore::Exploration;
use crate::formats::{self, csv};
use crate::spec::Diagnostics;
use crate::text::{counted, grouped};
use crate::traces::{
    Bar, Bound, Chip, ChipKind, Class, Collection, Measure, Selector, SetOperation, Trace, TraceSet, align,
};

const MOST_CLASSES: usize = 100;

#[derive(Args)]
pub(super) struct Traces {
    #[command(flatten)]
    input: Input,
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

struct Findings {
    set: TraceSet,
    measure: Measure,
    common: Vec<String>,
    bars: Vec<(Bar, Option<BigUint>)>,
    classes: Option<(Vec<Class>, usize)>,
    listed: Vec<Trace>,
    aligned: Vec<[Option<String>; 2]>,
}

impl Traces {
    pub fn report(&self) -> Result<Report, Diagnostics> {
        let set = self.set(self.input.program()?)?;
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
            aligned: aligned.iter().map(|row| row.map(|event| event.map(|it| set.program.event_name(it)))).collect(),
            common: common?.iter().map(|common| set.program.event_name(common.event)).collect(),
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
        Ok(self.input.options.report(Status::Done, || findings.to_json(), || findings.to_text()))
    }

    fn set(&self, program: Arc<Program>) -> Result<TraceSet, Diagnostics> {
        let collection = match &self.to {
            Some(to) => Collection::Between { from: self.from.clone().unwrap_or_default(), to: to.clone() },
            None if self.passing => Collection::Passing,
            None => Collection::Violating(self.groups.selectors()),
        };
        let collected = match self.random {
            Some(runs) => {
                TraceSet::random(&program, runs, self.steps, self.seed, Some(&self.groups.selectors()), Arc::default())?
            }
            None => self.combined(&Arc::new(self.search.explore(program, false)?), &collection)?,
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

impl Findings {
    fn names(&self, trace: &Trace) -> Vec<String> {
        trace.shown_events().map(|event| self.set.program.event_name(event)).collect()
    }

    fn label(&self, bar: &Bar) -> String {
        self.set.bar_label(self.measure, bar)
    }

    fn to_json(&self) -> Value {
        let (set, program) = (&self.set, &self.set.program);
        let bar = |(bar, traces): &(Bar, Option<BigUint>)| {
            let mut entry = Map::from_iter([("events".to_owned(), program.event_names(&bar.events).into())]);
            entry.extend(set.bar_subject(self.measure, bar).map(|subject| ("of".to_owned(), subject.into())));
            entry.insert("occurrences".to_owned(), bar.occurrences.to_string().into());
            entry.extend(traces.iter().map(|traces| ("traces".to_owned(), traces.to_string().into())));
            entry
        };
        let mut answer = json!({
            "count": set.count().exact().map(ToString::to_string),
            "violations": set.violations().exact().map(ToString::to_string),
            "exactness": set.exactness(),
            "max_length": set.length_bound(),
            "caveats": set.caveats.iter().map(ToString::to_string).collect::<Vec<_>>(),
            "common": self.common,
            "histogram": self.bars.iter().map(bar).collect::<Vec<_>>(),
            "traces": self.listed.iter().map(|trace| json!({"events": self.names(trace), "cycle_length": trace.cycle})).collect::<Vec<_>>(),
        });
        if let Some((classes, total)) = &self.classes {
            let class =
                |class: &Class| json!({"events": program.event_names(&class.events), "count": class.count.to_string()});
            answer["classes"] = classes.iter().map(class).collect();
            answer["class_count"] = (*total).into();
        }
        if !self.aligned.is_empty() {
            answer["aligned"] = json!(self.aligned);
        }
        answer
    }

    fn to_text(&self) -> Vec<String> {
        let set = &self.set;
        let [count, violations] =
            [set.count(), set.violations()].map(|count| count.exact().cloned().unwrap_or_default());
        let caveats: String = set.caveats.iter().map(|caveat| format!("; {caveat}")).collect();
        let mut lines = vec![format!(
            "{}, {} ({}{caveats}).",
            counted(count, "trace"),
            counted(violations, "violation"),
            set.exactness()
        )];
        let mut section = |title: String, rows: Vec<String>| {
            if !rows.is_empty() {
                lines.push(format!("\n{title}:"));
                lines.extend(rows.into_iter().map(|row| format!("  {row}")));
            }
        };
        section("In every trace".to_owned(), self.common.clone());
        let width = self.bars.iter().map(|(bar, _)| grouped(&bar.occurrences).len()).max().unwrap_or(0);
        let bar = |(bar, traces): &(Bar, Option<BigUint>)| {
            let traces =
                traces.as_ref().map(|traces| format!("  (in {})", counted(traces, "trace"))).unwrap_or_default();
            format!("{:>width$}  {}{traces}", grouped(&bar.occurrences), self.label(bar))
        };
        section("Histogram".to_owned(), self.bars.iter().map(bar).collect());
        if let Some((classes, total)) = &self.classes {
            let class = |class: &Class| {
                format!("{}: {}", counted(&class.count, "trace"), set.program.event_names(&class.events).join("; "))
            };
            section(format!("Classes, {} of {}", classes.len(), grouped(total)), classes.iter().map(class).collect());
        }
        let row = |row: &[Option<String>; 2]| row.each_ref().map(|name| name.as_deref().unwrap_or("-")).join("  |  ");
        section("Side by side".to_owned(), self.aligned.iter().map(row).collect());
        for trace in &self.listed {
            let cycle = if trace.cycle > 0 {
                format!(", of which the last {} repeat for ever", trace.cycle)
            } else {
                String::new()
            };
            section(format!("A trace of {}{cycle}", counted(trace.events.len(), "event")), self.names(trace));
        }
        lines
    }
}
