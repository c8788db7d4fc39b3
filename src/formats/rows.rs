//! From the rows of CSV, JSON Lines or XES to the records of a log.

use std::borrow::Cow;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::columns::{self, Columns};
use super::preview::Preview;
use super::reading::{LogOptions, Mistake};
use super::times::{self, Moment};
use crate::budget::{self, Checked};
use crate::logs::{Entry, Label, Record, Remark};
use crate::text::counted;

/// Where keys are made up row by row, there is no end to them.
const MOST_NAMES: usize = 10_000;

pub(super) struct Rows<'a> {
    pub options: &'a LogOptions,
    pub has_decimal_comma: bool,
    /// It gets the rows as they are, and no record is made.
    pub preview: Option<&'a mut Preview>,
    take: &'a mut dyn FnMut(Record<'_>) -> Result<(), String>,
    /// Whether rows have to be handed over as they come.
    is_followed: bool,
    /// Of the latest row.
    names: Vec<String>,
    columns: Columns,
    all_names: IndexSet<String>,
    uses: IndexSet<(&'static str, String)>,
    has_ids: Option<bool>,
    /// Whether the first id that is a whole number was written as `12.0`.
    ids_have_points: Option<bool>,
    /// Which reading of a `Moment::ByOrder` counts, and the line that showed it.
    date_order: Option<(usize, u64)>,
    /// The rows since the first date that reads in two ways, until one tells which is meant.
    held: Vec<Row<'static>>,
    first_unclear_date: String,
    latest_times: FxHashMap<Box<str>, f64>,
    /// Each with the first line that it is about, and how many there are.
    warnings: Vec<(&'static str, u64, usize)>,
    passed_over: usize,
}

struct Row<'a> {
    line: u64,
    trace: Cow<'a, str>,
    event: Cow<'a, str>,
    mark: Cow<'a, str>,
    time: Option<Moment>,
}

impl<'a> Rows<'a> {
    pub fn new(
        options: &'a LogOptions,
        is_followed: bool,
        take: &'a mut dyn FnMut(Record<'_>) -> Result<(), String>,
    ) -> Self {
        Self {
            options,
            has_decimal_comma: false,
            preview: None,
            take,
            is_followed,
            names: Vec::new(),
            columns: Columns::default(),
            all_names: IndexSet::new(),
            uses: IndexSet::new(),
            has_ids: None,
            ids_have_points: None,
            date_order: None,
            held: Vec::new(),
            first_unclear_date: String::new(),
            latest_times: FxHashMap::default(),
            warnings: Vec::new(),
            passed_over: 0,
        }
    }

    /// Says what the cells of the following rows are called.
    pub fn name_columns<'n>(&mut self, names: impl Iterator<Item = &'n str> + Clone) -> Result<(), String> {
        if self.names.iter().map(String::as_str).eq(names.clone()) && !self.names.is_empty() {
            return Ok(());
        }
        self.names = names.map(str::to_owned).collect();
        if self.preview.is_some() {
            return Ok(());
        }
        self.columns = Columns::among(&self.names, self.options)?;
        self.uses.extend(self.columns.uses().map(|(role, at)| (role, self.names[at].clone())));
        let has_room = self.all_names.len() < MOST_NAMES;
        let is_used = |at| self.columns.uses().any(|(_, used)| used == at);
        let names = self.names.iter().enumerate().filter(|(at, name)| !name.is_empty() && (has_room || is_used(*at)));
        self.all_names.extend(names.map(|(_, name)| name.clone()));
        Ok(())
    }

    /// `cell` gives nothing for a value that is no text, such as a list.
    pub fn add<'c>(&mut self, line: u64, cell: impl Fn(usize) -> Option<&'c str>) -> Result<(), Mistake> {
        budget::checkpoint();
        if let Some(preview) = &mut self.preview {
            return preview.add(&self.names, cell).then_some(()).ok_or((line, "the preview is full".to_owned()));
        }
        let Some(row) = self.row(line, cell).map_err(|cause| (line, cause))? else {
            self.passed_over += 1;
            return Ok(());
        };
        match row.time {
            Some(Moment::ByOrder([Some(_), Some(_)])) if self.date_order.is_none() => {}
            Some(Moment::ByOrder([day_first, _])) if self.date_order.is_none() => {
                self.date_order = Some((usize::from(day_first.is_none()), line));
                std::mem::take(&mut self.held).iter().checked().try_for_each(|row| self.hand_over(row))?;
                return self.hand_over(&row);
            }
            _ if self.held.is_empty() => return self.hand_over(&row),
            _ => {}
        }
        let [trace, event, mark] = [row.trace, row.event, row.mark].map(|it| Cow::Owned(it.into_owned()));
        self.held.push(Row { line, trace, event, mark, time: row.time });
        if self.is_followed { self.check_nothing_is_held() } else { Ok(()) }
    }

    /// A trace of XES that has no event.
    pub fn add_empty_trace(&mut self, line: u64, id: &str) -> Result<(), Mistake> {
        self.hand_over(&Row { line, trace: id.into(), event: "".into(), mark: "empty".into(), time: None })
    }

    pub fn warn(&mut self, line: u64, warning: &'static str) {
        match self.warnings.iter_mut().find(|(known, ..)| *known == warning) {
            Some((.., count)) => *count += 1,
            None => self.warnings.push((warning, line, 1)),
        }
    }

    /// Nothing, for a row that is not to be kept.
    fn row<'c>(&mut self, line: u64, cell: impl Fn(usize) -> Option<&'c str>) -> Result<Option<Row<'c>>, String> {
        let (columns, keep) = (&self.columns, &self.options.keep);
        let text = |column: Option<usize>| {
            let refusal = |at: usize| format!("`{}` has to be a string or a number", self.names[at]);
            column.map_or(Ok(""), |at| cell(at).map(str::trim).ok_or_else(|| refusal(at)))
        };
        let mark = text(columns.mark)?;
        for ((name, _), &column) in keep.iter().zip(&columns.kept) {
            let value = text(column)?;
            if !keep.iter().any(|(other, wanted)| other == name && wanted == value) {
                return Ok(None);
            }
        }
        let (event, time) = (text(columns.event)?, text(columns.time)?);
        if event.is_empty() && mark.is_empty() {
            return Err(match columns.event {
                Some(at) => format!("there is no event here: `{}` is blank", self.names[at]),
                None => {
                    let (name, names) = (self.options.event_column.as_deref(), columns::quoted(&self.names));
                    format!("there is no `{}` here; --event-column picks one of {names}", name.unwrap_or("event"))
                }
            });
        }
        let arguments: Vec<&str> = columns.arguments.iter().map(|&at| text(at)).collect::<Result<_, _>>()?;
        let format = self.options.time_format.as_deref();
        let moment = (!time.is_empty()).then(|| times::parse(time, format, self.has_decimal_comma)).transpose()?;
        let trace = text(columns.trace)?.into();
        let doubt = times::doubt(time).filter(|_| format.is_none());
        doubt.into_iter().for_each(|doubt| self.warn(line, doubt));
        if self.held.is_empty() && matches!(moment, Some(Moment::ByOrder(_))) {
            time.clone_into(&mut self.first_unclear_date);
        }
        Ok(Some(Row { line, trace, event: Label::with_arguments(event, &arguments), mark: mark.into(), time: moment }))
    }

    fn hand_over(&mut self, row: &Row<'_>) -> Result<(), Mistake> {
        let mistake = |cause: String| (row.line, cause);
        let trace = Some(&*row.trace).filter(|id| !id.is_empty());
        if *self.has_ids.get_or_insert(trace.is_some()) != trace.is_some() {
            return Err(mistake("some events have a trace id and some have none".to_owned()));
        }
        if row.trace.split_once("E+").is_some_and(|(digits, _)| digits.replace(',', ".").parse::<f64>().is_ok()) {
            self.warn(row.line, "a spreadsheet seems to have rounded this trace id, so that traces may have merged");
        }
        let whole = row.trace.strip_suffix(".0");
        if trace.is_some()
            && whole.unwrap_or(&row.trace).bytes().all(|it| it.is_ascii_digit())
            && *self.ids_have_points.get_or_insert(whole.is_some()) != whole.is_some()
        {
            self.warn(row.line, "some trace ids end in `.0` and some do not; `12.0` and `12` are two traces");
        }
        let time = row.time.map(|moment| self.seconds(moment)).transpose().map_err(mistake)?;
        if let Some(time) = time.filter(|_| !self.options.sort_by_time) {
            match self.latest_times.get_mut(&*row.trace).map(|latest| std::mem::replace(latest, time)) {
                Some(latest) if time < latest => {
                    self.warn(
                        row.line,
                        "the time runs backwards in this trace; --sort-by-time puts its events in order",
                    );
                }
                Some(_) => {}
                None => _ = self.latest_times.insert(row.trace.as_ref().into(), time),
            }
        }
        let event = Entry::Event { label: &row.event, time };
        let entries: &[Entry<'_>] = match (&*row.mark, row.event.is_empty()) {
            ("", false) => &[event],
            ("cycle", false) => &[Entry::Cycle, event],
            ("deadlock", true) => &[Entry::Deadlock],
            ("empty", true) => &[Entry::End],
            (mark, _) => {
                let help = "is not `cycle` with an event, or `deadlock` or `empty` with none";
                return Err(mistake(format!("the mark `{mark}` {help}")));
            }
        };
        entries.iter().try_for_each(|&entry| (self.take)(Record { trace, entry })).map_err(mistake)
    }

    fn seconds(&self, moment: Moment) -> Result<f64, String> {
        let (order, line) = self.date_order.unwrap_or_default();
        match moment {
            Moment::Known(seconds) => Ok(seconds),
            Moment::ByOrder(readings) => readings[order]
                .ok_or_else(|| format!("this date has its day and month the other way round from that in line {line}")),
        }
    }

    fn check_nothing_is_held(&self) -> Result<(), Mistake> {
        let Some(first) = self.held.first() else { return Ok(()) };
        let help = "say which with --time-format, as in '%d/%m/%Y %H:%M' or '%m/%d/%Y %H:%M'";
        Err((
            first.line,
            format!("in `{}` either the day or the month could be first; {help}", self.first_unclear_date),
        ))
    }

    /// What the user should know about how the file was read.
    pub fn finish(self, file: &str) -> Result<Vec<Remark>, Mistake> {
        self.check_nothing_is_held()?;
        let names = Vec::from_iter(self.all_names);
        if names.is_empty() {
            return Ok(Vec::new());
        }
        columns::check_named(&names, self.options).map_err(|cause| (1, cause))?;
        let unused: Vec<&String> = names.iter().filter(|name| self.uses.iter().all(|(_, it)| it != *name)).collect();
        let used: Vec<String> = self.uses.iter().map(|(role, name)| format!("{role} from `{name}`")).collect();
        let mut summary = format!("{file}: {}", used.join(", "));
        if !unused.is_empty() {
            summary += &format!("; not used: {}", columns::quoted(unused.iter().copied()));
        }
        if self.passed_over > 0 {
            summary += &format!("; {} not kept", counted(self.passed_over, "row"));
        }
        let mut remarks = vec![Remark::Note(summary)];
        let mut warn = |text: &str| remarks.push(Remark::Warning(format!("{file}{text}")));
        match self.has_ids {
            Some(false) if !unused.is_empty() && self.options.trace_column.is_none() => {
                warn(": no column names the trace, so all rows are one trace; --trace-column picks one");
            }
            None if self.passed_over > 0 => warn(": no row has the values that --keep asks for"),
            _ => {}
        }
        for (warning, line, count) in self.warnings {
            let more = if count > 1 { format!(" (and in {})", counted(count - 1, "more row")) } else { String::new() };
            warn(&format!(":{line}: {warning}{more}"));
        }
        Ok(remarks)
    }
}
