//! Dates and times of day, as people export them.

use jiff::civil::{self, Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, fmt::strtime};

use crate::logs::Time;

const DAY: i128 = 86_400_000_000_000;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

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
    standard(text).map(Moment::Known).or_else(|| customary(text))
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

fn customary(text: &str) -> Option<Moment> {
    let (date, clock, rest) = around_clock(text);
    let (mut half_of_day, mut zone, mut late_year) = (None, None, None);
    let words = rest.split([' ', '\u{a0}', '\u{202f}', '[', ']', '(', ')']).filter(|word| !word.is_empty());
    for word in words {
        match word.replace('.', "").to_ascii_lowercase().as_str() {
            "am" => half_of_day = Some(0),
            "pm" => half_of_day = Some(12),
            year if year.len() == 4 && year.bytes().all(|it| it.is_ascii_digit()) => late_year = Some(word),
            // An offset settles it, whatever name follows.
            _ if zone.as_ref().is_some_and(|it| *it != TimeZone::UTC) => {}
            _ => zone = Some(zone_named(word)?),
        }
    }
    let time = if clock.is_empty() { civil::Time::midnight() } else { time_of_day(clock, half_of_day)? };
    let zone = zone.unwrap_or(TimeZone::UTC);
    let at = |year: i16, month: i16, day: i16| {
        let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        zone.to_timestamp(DateTime::from_parts(date, time)).ok().map(exactly)
    };
    if date.is_empty() && !clock.is_empty() {
        return at(1970, 1, 1).map(Moment::OfDay);
    }
    let (mut month, mut numbers) = (None, Vec::new());
    for word in date.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).chain(late_year) {
        let word = word.to_lowercase();
        let among = |names: &[&str]| names.iter().position(|name| word.len() >= 3 && name.starts_with(&word));
        if let Some(number) = among(&MONTHS) {
            month = Some(number as i16 + 1);
        } else if among(&WEEKDAYS).is_none() && word != "at" {
            let digits = ["st", "nd", "rd", "th"].iter().find_map(|it| word.strip_suffix(it)).unwrap_or(&word);
            numbers.push((digits.parse::<i16>().ok()?, digits.len()));
        }
    }
    let full = |year: i16| year + [2000, 1900, 0][usize::from(year >= 69) + usize::from(year >= 100)];
    match (month, &numbers[..]) {
        (Some(month), &[(year, 4), (day, _)] | &[(day, _), (year, 2 | 4)]) => {
            at(full(year), month, day).map(Moment::Known)
        }
        (None, &[(year, 4), (month, _), (day, _)]) => at(year, month, day).map(Moment::Known),
        (None, &[(day, _), (month, _), (year, 2 | 4)]) if date.contains('.') => {
            at(full(year), month, day).map(Moment::Known)
        }
        (None, &[(first, first_digits), (second, _), (last, digits @ (1 | 2 | 4))]) => {
            let year_last = |month, day| at(full(last), month, day).filter(|_| digits > 1);
            let year_first = at(full(first), second, last).filter(|_| first_digits == 2 && digits < 4);
            let readings = [year_last(second, first), year_last(first, second), year_first];
            readings.iter().any(Option::is_some).then_some(Moment::ByOrder(readings))
        }
        _ => None,
    }
}

/// What comes before the time of day, that time, and what comes after it.
fn around_clock(text: &str) -> (&str, &str, &str) {
    let Some(colon) = text.find(':') else { return (text, "", "") };
    let digits = text[..colon].trim_end_matches(|it: char| it.is_ascii_digit()).len();
    // A web server puts a colon between the year and the hour.
    let start = if colon - digits == 4 { colon + 1 } else { digits };
    let rest = text[start..].trim_start_matches(|it: char| it.is_ascii_digit() || matches!(it, ':' | '.' | ','));
    let date = text[..start].strip_suffix('T').unwrap_or(&text[..start]);
    (date.trim(), text[start..text.len() - rest.len()].trim_end_matches(','), rest)
}

fn time_of_day(clock: &str, half_of_day: Option<i8>) -> Option<civil::Time> {
    let (hour, rest) = clock.split_once(':')?;
    let hour: i8 = hour.parse().ok().filter(|&hour| half_of_day.is_none() || hour <= 12)?;
    format!("{:02}:{rest}", half_of_day.map_or(hour, |half| hour % 12 + half)).parse().ok()
}

/// Abbreviations such as `CST` mean different things in different places, so they are not read.
fn zone_named(word: &str) -> Option<TimeZone> {
    let offset = ["UTC", "GMT", "Z"].iter().find_map(|it| word.strip_prefix(it)).unwrap_or(word);
    let Some(digits) = offset.strip_prefix(['+', '-']).filter(|it| it.is_ascii()) else {
        return if offset.is_empty() {
            Some(TimeZone::UTC)
        } else {
            TimeZone::get(word).ok().filter(|_| word.contains('/'))
        };
    };
    let (hours, minutes) =
        digits.split_once(':').unwrap_or(if digits.len() == 4 { digits.split_at(2) } else { (digits, "0") });
    let size = i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes.parse::<u8>().ok()?) * 60;
    Offset::from_seconds(if offset.starts_with('-') { -size } else { size }).ok().map(TimeZone::fixed)
}

#[test]
fn one_moment_in_many_spellings() {
    let spellings = "2026-03-14T13:00:00Z; 2026-03-14 13:00; 2026-03-14 14:00:00 +01:00; \
        2026-03-14 08:00:00.000 -0500; 2026-03-14 13:00:00 UTC; 2026-03-14T14:00:00[Europe/Berlin]; 2026/03/14 13:00:00; \
        2026-03-14T14:00:00+01:00[Europe/Berlin]; 14.03.2026 13:00:00,000; 14.3.26 13:00; 14-Mar-26 1:00 PM; \
        March 14th, 2026 at 1:00:00 p.m.; Sat, 14 Mar 2026 13:00:00 GMT; Sat Mar 14 13:00:00 UTC 2026; \
        14/Mar/2026:14:00:00 +0100; 2026-03-14 14:00:00 +0100 CET; 2026-03-14 18:30 UTC+5:30";
    let moment = Time(1_773_493_200_000_000_000);
    for text in spellings.split("; ") {
        assert_eq!(parse(text), Some(Moment::Known(moment)), "{text}");
    }
    assert_eq!(parse("3/14/2026 1:00 PM"), Some(Moment::ByOrder([None, Some(moment), None])));
    assert_eq!(formatted("14|03|2026 13h", "%d|%m|%Y %Hh").unwrap(), moment);
    for text in ["noon", "1,234", "2026-03-14 13:00 CST", "31.02.2026", "13/13/2026", "2026-03-14 13:00 PM"] {
        assert_eq!(parse(text), None, "{text}");
    }
}
