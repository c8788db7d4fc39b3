//! Which of a table's columns, a JSON object's keys or an XES event's attributes holds what.

use language::did_you_mean;
use language::text::listed;

use crate::logs::{LogFormat, LogOptions};

/// Without case, spaces, dashes and underscores. An earlier name wins.
const EVENT: &[&str] = &["event", "concept:name", "activity"];
const TRACE: &[&str] = &["trace", "traceid", "case:concept:name", "caseid", "case"];
const TIME: &[&str] = &["time", "timestamp", "time:timestamp", "completetimestamp", "ts"];
const DATE: &[&str] = &["date"];
const LIFECYCLE: &[&str] = &["lifecycle:transition", "lifecycle"];
/// In XES the standard's keys come first, and then what the log's own classifiers make of each event.
const XES: [&[&str]; 3] = [
    &["concept:name", super::xes::EVENT_CLASS, "event", "activity"],
    &["case:concept:name", super::xes::TRACE_CLASS],
    &["time:timestamp", "time", "timestamp", "completetimestamp"],
];

fn usual_names(format: LogFormat) -> [&'static [&'static str]; 3] {
    if format == LogFormat::Xes { XES } else { [EVENT, TRACE, TIME] }
}

/// Positions among the names. A row of JSON or XES may lack any of them.
#[derive(Debug, Default)]
pub(super) struct Columns {
    pub event: Option<usize>,
    pub trace: Option<usize>,
    pub time: Option<usize>,
    pub date: Option<usize>,
    pub mark: Option<usize>,
    /// In which our own exports say how they fall short.
    pub part: Option<usize>,
    /// Absent too where the options say what to do with it.
    pub lifecycle: Option<usize>,
    /// One for each that the options ask for.
    pub arguments: Vec<Option<usize>>,
    pub kept: Vec<Option<usize>>,
}

impl Columns {
    pub fn among(names: &[String], options: &LogOptions, format: LogFormat) -> Result<Self, String> {
        let role = |chosen: &Option<String>, usual: &[&str], role: &str| {
            let found = candidates(names, chosen, usual);
            let can_pick = found.iter().any(|&at| names[at] != names[found[0]]);
            let help = if can_pick { format!(", or pick the {role} with --{role}-column") } else { String::new() };
            only(names, found).map_err(|cause| format!("{cause}; rename one{help}"))
        };
        let (other, [event, trace, time]) = (|name: &String| only(names, named(names, name)), usual_names(format));
        let mut columns = Self {
            event: role(&options.event_column, event, "event")?,
            trace: role(&options.trace_column, trace, "trace")?,
            time: role(&options.time_column, time, "time")?,
            date: match options.date_column {
                Some(_) => role(&options.date_column, DATE, "date")?,
                None => usually_named(names, DATE).first().copied(),
            },
            arguments: options.arguments.iter().map(other).collect::<Result<_, _>>()?,
            kept: options.keep.iter().map(|(name, _)| other(name)).collect::<Result<_, _>>()?,
            ..Self::default()
        };
        if options.time_column.is_none() && options.date_column.is_some() && columns.time.is_none() {
            columns.time = columns.date;
        }
        columns.date = columns.date.filter(|&at| columns.time.is_some_and(|time| time != at));
        let spare = |usual| usually_named(names, usual).into_iter().find(|&at| !columns.is_used(at));
        (columns.mark, columns.lifecycle) = (spare(&["mark"]), spare(LIFECYCLE));
        columns.part = names.iter().position(|it| it == super::INCOMPLETE).filter(|&at| !columns.is_used(at));
        Ok(columns)
    }

    pub fn is_used(&self, at: usize) -> bool {
        self.uses().any(|(_, used)| used == at)
    }

    /// How many of the event, the trace and the time have a column among these, or 0 if the event has none.
    pub fn roles_filled(names: &[String], options: &LogOptions) -> usize {
        let has = |chosen, usual| !candidates(names, chosen, usual).is_empty();
        let others = usize::from(has(&options.trace_column, TRACE)) + usize::from(has(&options.time_column, TIME));
        if has(&options.event_column, EVENT) { 1 + others } else { 0 }
    }

    pub fn uses(&self) -> impl Iterator<Item = (&'static str, usize)> {
        let roles = [("event", self.event), ("trace", self.trace), ("time", self.time)];
        let arguments = self.arguments.iter().map(|&at| ("argument", at));
        let all = roles.into_iter().chain(arguments).chain(self.kept.iter().map(|&at| ("selection", at)));
        all.filter_map(|(role, at)| Some((role, at?)))
    }
}

/// The event's, the trace's and the time's, where there is just one.
pub(super) fn roles(names: &[String], options: &LogOptions, format: LogFormat) -> [Option<usize>; 3] {
    let [event, trace, time] = usual_names(format);
    [(&options.event_column, event), (&options.trace_column, trace), (&options.time_column, time)]
        .map(|(chosen, usual)| only(names, candidates(names, chosen, usual)).ok().flatten())
}

pub(super) fn has_event_column<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    !usually_named(&Vec::from_iter(cells.map(str::to_owned)), EVENT).is_empty()
}

/// Quick enough for every cell of a table.
pub(super) fn may_name_event(cell: &str, options: &LogOptions) -> bool {
    EVENT.iter().copied().chain(options.event_column.as_deref()).any(|name| name.eq_ignore_ascii_case(cell))
}

/// An empty name asks for no column.
fn candidates(names: &[String], chosen: &Option<String>, usual: &[&str]) -> Vec<usize> {
    match chosen.as_deref() {
        None => usually_named(names, usual),
        Some("") => Vec::new(),
        Some(name) => named(names, name),
    }
}

/// Fails if the options name a column that is not among these.
pub(super) fn check_named(names: &[String], options: &LogOptions) -> Result<(), String> {
    let roles = [&options.event_column, &options.trace_column, &options.time_column, &options.date_column]
        .into_iter()
        .flatten();
    let mut wanted = roles
        .filter(|name| !name.is_empty())
        .chain(&options.arguments)
        .chain(options.keep.iter().map(|(name, _)| name));
    let Some(missing) = wanted.find(|name| named(names, name).is_empty()) else { return Ok(()) };
    let help = did_you_mean(missing, names.iter().map(String::as_str));
    Err(format!("there is no column `{missing}`: {}", help.unwrap_or_else(|| format!("it has {}", quoted(names)))))
}

pub(super) fn quoted<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    listed(
        names.into_iter().map(|name| format!("`{}`", name.chars().take(40).collect::<String>().escape_debug())),
        "and",
    )
}

fn only(names: &[String], found: Vec<usize>) -> Result<Option<usize>, String> {
    match found[..] {
        [first, second, ..] => {
            Err(format!("the columns `{}` and `{}` cannot be told apart", names[first], names[second]))
        }
        _ => Ok(found.first().copied()),
    }
}

fn positions(names: &[String], is_wanted: impl Fn(&str) -> bool) -> Option<Vec<usize>> {
    Some((0..names.len()).filter(|&at| is_wanted(&names[at])).collect::<Vec<_>>()).filter(|found| !found.is_empty())
}

/// In lower case. `createdAt` has two.
pub(super) fn words(name: &str) -> impl Iterator<Item = String> {
    heck::ToSnakeCase::to_snake_case(name).split('_').map(str::to_owned).collect::<Vec<_>>().into_iter()
}

fn plain(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|it| !it.is_whitespace() && !matches!(it, '-' | '_')).flat_map(char::to_lowercase)
}

/// The attributes of an XES trace go by `case:NAME`, or by their own name if the event has none such.
fn named(names: &[String], wanted: &str) -> Vec<usize> {
    positions(names, |name| name == wanted)
        .or_else(|| positions(names, |name| plain(name).eq(plain(wanted))))
        .or_else(|| positions(names, |name| name.strip_prefix("case:").is_some_and(|it| plain(it).eq(plain(wanted)))))
        .unwrap_or_default()
}

/// The only one with that name or, failing that, the only key of that name inside an object.
pub(super) fn of_parameter(names: &[String], wanted: &str) -> Option<usize> {
    let inner = || positions(names, |name| name.strip_suffix(wanted).is_some_and(|it| it.ends_with('.')));
    only(names, Some(named(names, wanted)).filter(|it| !it.is_empty()).or_else(inner)?).ok()?
}

/// Failing those, `@timestamp` or `trace.id` will do. `Event #` will not, since it counts the events.
fn usually_named(names: &[String], usual: &[&str]) -> Vec<usize> {
    let decorated = |wanted: &&str| {
        positions(names, |name| {
            let is_counter = *wanted == "event" && name.contains(|it: char| it == '#' || it.is_numeric());
            !is_counter && plain(name).filter(|it| it.is_alphabetic()).eq(wanted.chars())
        })
    };
    let exact = usual.iter().find_map(|wanted| positions(names, |name| plain(name).eq(wanted.chars())));
    exact.or_else(|| usual.iter().find_map(decorated)).unwrap_or_default()
}
