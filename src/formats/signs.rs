//! Signs that the rows of a file are not the traces that its author has in mind: times that run backwards, ids that
//! were rounded, and columns that are passed over although they look like ids or times.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::times;
use crate::logs::{Alternative, Doubt, LogOptions, Time, Trust};

/// A column with more different values than this, and no two alike, is taken to have none alike.
const MOST_VALUES: usize = 100_000;
/// The digits of a number that a spreadsheet keeps.
const KEPT_DIGITS: usize = 15;
/// Their values repeat, and name no trace.
const LOGGING_COLUMNS: [&str; 6] = ["level", "severity", "message", "msg", "note", "comment"];
/// Before `id`, these number the rows.
const ROW_WORDS: [&str; 7] = ["", "event", "row", "record", "log", "message", "span"];

/// Which ways the times of a column run, within each trace.
#[derive(Default)]
pub(super) struct Order {
    latest: FxHashMap<Box<str>, Time>,
    /// The first line with a time that is before, equal to and after the last.
    firsts: [Option<u64>; 3],
}

impl Order {
    /// Says whether this is the first time that runs backwards.
    pub fn take(&mut self, line: u64, trace: &str, time: Time) -> bool {
        let Some(latest) = self.latest.get_mut(trace) else {
            self.latest.insert(trace.into(), time);
            return false;
        };
        let step = time.cmp(&std::mem::replace(latest, time));
        *self.firsts[(step as i8 + 1) as usize].get_or_insert(line) == line && step == Ordering::Less
    }

    pub fn is_empty(&self) -> bool {
        self.latest.is_empty()
    }

    /// `column` is one that the options do not take for the time.
    pub fn doubt(&self, options: &LogOptions, column: Option<&str>) -> Option<Doubt> {
        let [backwards, tie, forwards] = self.firsts;
        let is_reversed = backwards.is_some() && forwards.is_none() && !options.newest_first;
        let time_column = column.map(str::to_owned).or(options.time_column.clone());
        let sorted = LogOptions { sort_by_time: true, time_column, ..options.clone() };
        let mut readings = vec![sorted.clone()];
        readings.extend((is_reversed && tie.is_some()).then_some(LogOptions { newest_first: true, ..sorted }));
        let (line, text) = if options.trust.contains(&Trust::Order) {
            return None;
        } else if options.sort_by_time {
            readings.remove(0);
            let help = "--newest-first turns them round too, and --trust order keeps them as they are";
            (tie.filter(|_| is_reversed)?, format!("the log is newest first, and has rows with the same time; {help}"))
        } else {
            let (what, pick) = match column {
                Some(name) => (format!("`{name}` holds times, which run"), format!("--time-column '{name}' with ")),
                None => ("the times run".to_owned(), String::new()),
            };
            let reversal = if is_reversed { ", --newest-first turns them round" } else { "" };
            let help =
                format!("{pick}--sort-by-time sorts the rows{reversal}, and --trust order keeps them as they are");
            (
                if options.newest_first { forwards } else { backwards }?,
                format!("{what} backwards in this trace; {help}"),
            )
        };
        Some(Doubt { line: Some(line), text, alternative: Alternative::Readings(readings) })
    }
}

/// Looks for trace ids that have been through a spreadsheet, and so may have merged or split.
#[derive(Default)]
pub(super) struct Ids {
    /// The first with an exponent.
    rounded: Option<(u64, String)>,
    /// The first that is written as `12`, and as `12.0`.
    whole: [Option<u64>; 2],
    /// The first with too many digits for a spreadsheet that has only zeros there.
    zeroed: Option<(u64, String)>,
    has_long_id: bool,
}

impl Ids {
    /// Says whether this is the first that was surely rounded.
    pub fn take(&mut self, line: u64, id: &str) -> bool {
        let digits = id.strip_suffix(".0").unwrap_or(id);
        if !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit()) {
            self.whole[usize::from(digits.len() < id.len())].get_or_insert(line);
            match digits.trim_start_matches('0').get(KEPT_DIGITS..).filter(|rest| !rest.is_empty()) {
                Some(rest) if rest.bytes().all(|it| it == b'0') => {
                    _ = self.zeroed.get_or_insert_with(|| (line, id.to_owned()))
                }
                rest => self.has_long_id |= rest.is_some(),
            }
        } else if self.rounded.is_none()
            && id.rfind('+').is_some_and(|at| at > 0)
            && id.replace(',', ".").parse::<f64>().is_ok()
        {
            self.rounded = Some((line, id.to_owned()));
            return true;
        }
        false
    }

    pub fn doubt(&self, options: &LogOptions) -> Option<Doubt> {
        let (line, cause) =
            match (self.rounded.as_ref().or(self.zeroed.as_ref().filter(|_| !self.has_long_id)), self.whole) {
                _ if options.trust.contains(&Trust::Ids) => return None,
                (Some((line, id)), _) => {
                    (*line, format!("the trace id `{id}` seems to be rounded, so traces may have merged"))
                }
                (None, [Some(plain), Some(pointed)]) => (
                    plain.max(pointed),
                    "some trace ids end in `.0` and some do not, so traces may be split".to_owned(),
                ),
                _ => return None,
            };
        let text = format!("{cause}; export the ids as text, or say --trust ids");
        Some(Doubt { line: Some(line), text, alternative: Alternative::Unknown })
    }
}

/// A column that is not used.
#[derive(Default)]
pub(super) struct Spare {
    filled: usize,
    values: FxHashSet<Box<str>>,
    repeats: bool,
    has_other_than_times: bool,
    pub order: Order,
    /// The first day, and whether there is another.
    days: Option<(i128, bool)>,
}

impl Spare {
    /// Says whether it has just begun to look like ids, or like times that run backwards.
    pub fn take(&mut self, line: u64, trace: &str, value: &str) -> bool {
        if value.is_empty() {
            return false;
        }
        self.filled += 1;
        let mut has_news = false;
        if !self.has_other_than_times {
            match times::evident(value) {
                Some(time) => {
                    has_news = self.order.take(line, trace, time);
                    let (first, is_several) = self.days.get_or_insert((time.day(), false));
                    *is_several |= *first != time.day();
                }
                None => (self.has_other_than_times, self.order, self.days) = (true, Order::default(), None),
            }
        }
        if trace.is_empty() && !self.divides_rows() {
            self.repeats |= self.values.contains(value);
            self.values.extend((self.values.len() < MOST_VALUES).then(|| value.into()));
            has_news |= self.divides_rows();
        }
        has_news
    }

    fn divides_rows(&self) -> bool {
        self.repeats && self.values.len() > 1
    }

    pub fn has_several_days(&self) -> bool {
        self.days.is_some_and(|(_, is_several)| is_several)
    }

    /// Whether it could say which trace each of so many rows belongs to.
    pub fn could_be_ids(&self, name: &str, rows: usize) -> bool {
        let stem = ["id", "Id", "ID"].iter().find_map(|ending| {
            let stem = name.strip_suffix(ending)?;
            (*ending != "id" || !stem.ends_with(char::is_alphabetic)).then_some(stem)
        });
        let word = |text: &str| text.trim_matches(|it: char| !it.is_alphanumeric()).to_lowercase();
        let is_named_so = stem.is_some_and(|stem| !ROW_WORDS.contains(&word(stem).as_str()));
        let is_text_of_a_date = !self.has_other_than_times && self.values.iter().any(|it| it.parse::<u64>().is_err());
        // Two rows are too few to show a repeat.
        let acts_so = self.filled == rows && (self.repeats || rows == 2) && !is_text_of_a_date;
        self.values.len() > 1 && (is_named_so || acts_so && !LOGGING_COLUMNS.contains(&word(name).as_str()))
    }
}
