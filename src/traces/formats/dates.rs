//! Dates and times of day. `jiff` reads them, as ISO 8601 or by a format that is made of the parts listed here.

use std::cell::RefCell;

use jiff::Timestamp;
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::{Offset, TimeZone};
use rustc_hash::FxHashMap;

use crate::logs::Time;

const LONGEST: usize = 100;
const MOST_SHAPES: usize = 1_000;
const DAY: i128 = 86_400_000_000_000;
/// In strftime's notation, with `|` between the choices. A space stands for any amount of it, even none.
const WEEKDAYS: &str = "%a |%a, |%A |%A, |[";
const CLEAR_DATES: &str = "%Y-%m-%d|%Y/%m/%d|%Y.%m.%d|%d.%m.%Y|%d.%m.%y|%d. %m. %Y|%d-%b-%Y|%d-%b-%y|%d/%b/%Y|%d/%b/%y|\
    %Y-%b-%d|%Y %b %d|%d %b %Y|%d %b %y|%d %B %Y|%d. %B %Y|%d %bt %Y|%b %d|%b %d %Y|%b %d, %Y|%B %d %Y|%B %d, %Y";
/// By [`DateOrder`](crate::logs::DateOrder).
const UNCLEAR_DATES: [&str; 3] =
    ["%d/%m/%Y|%d/%m/%y|%d-%m-%Y|%d-%m-%y", "%m/%d/%Y|%m/%d/%y|%m-%d-%Y|%m-%d-%y", "%y/%m/%d|%y-%m-%d"];
/// The time of day, its zone, and the year where `date` prints it. An abbreviation such as `CST` means different things
/// in different places, so it counts only after an offset.
const AFTER_THE_DATE: [&str; 5] = [
    " |T|:|, | at | - ",
    "%H:%M|%H:%M:%S|%H:%M:%S%.f|%H:%M:%S,%f|%I:%M %p|%I:%M:%S %p|%I:%M:%S%.f %p",
    " UTC| GMT| Z| (UTC)",
    " %z| %:z| %:::z| [%Q]| %Q",
    " %Y",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Moment {
    Known(Time),
    /// With no date.
    OfDay(Time),
    /// As it reads in each [`DateOrder`](crate::logs::DateOrder), in one of which at least it is a date.
    ByOrder([Option<Time>; 3]),
}

impl Moment {
    pub fn is_whole_day(self) -> bool {
        match self {
            Self::Known(time) => time.0 % DAY == 0,
            Self::OfDay(_) => false,
            Self::ByOrder(readings) => readings.into_iter().flatten().all(|time| time.0 % DAY == 0),
        }
    }

    /// Of a whole day.
    pub fn at(self, of_day: Time) -> Self {
        let later = |time: Time| Time(time.0 + of_day.0);
        match self {
            Self::Known(time) | Self::OfDay(time) => Self::Known(later(time)),
            Self::ByOrder(readings) => Self::ByOrder(readings.map(|time| time.map(later))),
        }
    }
}

pub(super) fn parse(text: &str) -> Option<Moment> {
    standard(text).map(Moment::Known).or_else(|| {
        let text = Some(text).filter(|it| it.len() <= LONGEST)?.replace(['\u{a0}', '\u{202f}'], " ");
        let by_order = || Some(UNCLEAR_DATES.map(|it| customary(&text, it))).filter(|it| *it != [None; 3]);
        let of_day = || text.contains(':').then(|| customary(&format!("1970-01-01 {text}"), "%Y-%m-%d "))?;
        let known = customary(&text, CLEAR_DATES).map(Moment::Known);
        known.or_else(|| by_order().map(Moment::ByOrder)).or_else(|| of_day().map(Moment::OfDay))
    })
}

fn exactly(stamp: Timestamp) -> Time {
    Time(stamp.as_nanosecond())
}

pub(super) fn formatted(text: &str, format: &str) -> Result<Time, jiff::Error> {
    let parts = strtime::parse(format, text)?;
    let stamp = match parts.iana_time_zone() {
        Some(zone) if parts.offset().is_none() => TimeZone::get(zone)?.to_timestamp(parts.to_datetime()?),
        _ => parts.to_timestamp().or_else(|_| Offset::UTC.to_timestamp(parts.to_datetime()?)),
    };
    stamp.map(exactly)
}

/// ISO 8601. Read as a civil time, one with a bracketed zone would lose it.
fn standard(text: &str) -> Option<Time> {
    let civil = || Offset::UTC.to_timestamp(text.parse().ok().filter(|_| !text.contains('['))?).ok();
    text.parse().ok().or_else(civil).map(exactly)
}

fn customary(text: &str, dates: &'static str) -> Option<Time> {
    // A file has few shapes, and finding a format takes ten times as long as using it.
    type Formats = FxHashMap<(String, &'static str), Option<(String, usize)>>;
    thread_local!(static FORMATS: RefCell<Formats> = RefCell::default());
    FORMATS.with_borrow_mut(|formats| {
        if formats.len() > MOST_SHAPES {
            formats.clear();
        }
        let shape = text.chars().map(|it| if it.is_ascii_digit() { '1' } else { it });
        let found = formats.entry((shape.collect(), dates)).or_insert_with_key(|(shape, _)| format_of(shape, dates));
        found.as_ref().and_then(|(format, length)| formatted(&text[..*length], format).ok())
    })
}

/// Takes the longest choice for each part that the text has. Also says how much of the text that reads.
fn format_of(text: &str, dates: &'static str) -> Option<(String, usize)> {
    let (mut format, mut rest) = (String::new(), text);
    for choices in [WEEKDAYS, dates].into_iter().chain(AFTER_THE_DATE) {
        let open = choices.split('|').filter(|it| !(it.contains('Y') && format.contains(['y', 'Y'])));
        let longest = open.filter_map(|it| Some((fit(it, rest)?, it))).max();
        let (length, choice) = longest.or((choices != dates).then_some((0, "")))?;
        (format, rest) = (format + choice, &rest[length..]);
    }
    (rest.is_empty() || format.contains('z') && !rest.contains('1')).then_some((format, text.len() - rest.len()))
}

/// `jiff` would take `1.1.1` for a date, `1:1` for a time, and any word for a zone.
fn fit(choice: &str, text: &str) -> Option<usize> {
    let (parts, length) = BrokenDownTime::parse_prefix(choice, text).ok()?;
    let is_whole = (text.starts_with("11") || !choice.starts_with("%y"))
        && (text[..length].ends_with("11") || !choice.ends_with(['y', 'M']))
        && parts.year().is_none_or(|it| it >= 1000)
        && parts.iana_time_zone().is_none_or(|it| it.contains('/'));
    is_whole.then_some(length)
}

#[test]
fn one_moment_in_many_spellings() {
    let spellings = "2026-03-14T13:00:00Z; 2026-03-14 13:00; 2026-03-14 14:00:00 +01:00; \
        2026-03-14 08:00:00.000 -0500; 2026-03-14 13:00:00 UTC; 2026-03-14T14:00:00[Europe/Berlin]; 2026/03/14 13:00:00; \
        2026-03-14T14:00:00+01:00[Europe/Berlin]; 14.03.2026 13:00:00,000; 14.3.26 13:00; 14-Mar-26 1:00 PM; \
        March 14, 2026 at 1:00:00\u{202f}PM; Sat, 14 Mar 2026 13:00:00 GMT; Sat Mar 14 13:00:00 UTC 2026; \
        14/Mar/2026:14:00:00 +0100; 2026-03-14 14:00:00 +0100 CET; Sat Mar 14 2026 18:30:00 GMT+0530 (India Standard Time)";
    let moment = Time(1_773_493_200_000_000_000);
    for text in spellings.split("; ") {
        assert_eq!(parse(text), Some(Moment::Known(moment)), "{text}");
    }
    assert_eq!(parse("3/14/2026 1:00 PM"), Some(Moment::ByOrder([None, Some(moment), None])));
    assert_eq!(parse("1:30 am"), Some(Moment::OfDay(Time(5_400_000_000_000))));
    assert!(matches!(parse("14/03/26"), Some(Moment::ByOrder([Some(_), None, Some(_)]))));
    assert_eq!(formatted("14|03|2026 13h", "%d|%m|%Y %Hh").unwrap(), moment);
    for text in
        "noon; 1,234; 1.2.3; 1/2/3; 1:2; Mar 14; ; 2026-03-14 13:00 CST; 31.02.2026; 13/13/2026; 13:00 PM".split("; ")
    {
        assert_eq!(parse(text), None, "{text}");
    }
}
