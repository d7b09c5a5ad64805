//! Times and periods as the text that pandas writes for them.

use jiff::civil::{DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::base::{Result, input, quote};

const START: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// A zone by its name or its offset, such as `Europe/Oslo` or `+05:30`. UTC needs none.
pub(super) fn zone(name: &str) -> Result<Option<TimeZone>> {
    if ["", "UTC", "Z"].contains(&name) {
        return Ok(None);
    }
    let fixed = || {
        let offset: Offset = jiff::fmt::strtime::parse("%:z", name).ok()?.offset()?;
        Some(offset.to_time_zone())
    };
    let found = fixed().or_else(|| TimeZone::get(name.trim_start_matches("dateutil/")).ok());
    found
        .map(Some)
        .ok_or_else(|| input!("its time zone {} is not known; save it with another", quote(name)))
}

/// A time since 1970, as a clock in its zone showed it. One outside the calendar, such as
/// PostgreSQL's `infinity`, is missing.
pub(super) fn instant(seconds: i128, zone: Option<&TimeZone>) -> String {
    let time = i64::try_from(seconds).ok().and_then(|seconds| {
        let shift = |zone: &TimeZone| {
            Timestamp::from_second(seconds).map_or(0, |time| zone.to_offset(time).seconds())
        };
        START
            .checked_add(SignedDuration::from_secs(seconds + i64::from(zone.map_or(0, shift))))
            .ok()
    });
    match time {
        Some(time) if time.time() == Time::midnight() => time.date().to_string(),
        Some(time) => time.to_string(),
        None => String::new(),
    }
}

/// What one of pandas' periods counts since 1970.
#[derive(Clone, Copy)]
pub(super) enum Period {
    Years,
    Quarters,
    Months,
    /// Weeks that end so many days after a Sunday.
    Weeks(i128),
    /// Days or less, of so many nanoseconds.
    Fixed(i128),
}

impl Period {
    pub fn of(frequency: &str) -> Option<Self> {
        let frequency = frequency.trim_start_matches(|c: char| c.is_ascii_digit());
        let (unit, end) = frequency.split_once('-').unwrap_or((frequency, "SUN"));
        let days = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
        Some(match unit {
            "Y" | "A" => Self::Years,
            "Q" => Self::Quarters,
            "M" => Self::Months,
            "W" => Self::Weeks(days.iter().position(|&day| day == end)? as i128),
            "D" => Self::Fixed(86_400_000_000_000),
            "h" | "H" => Self::Fixed(3_600_000_000_000),
            "min" | "T" => Self::Fixed(60_000_000_000),
            "s" | "S" => Self::Fixed(1_000_000_000),
            "ms" | "L" => Self::Fixed(1_000_000),
            "us" | "U" => Self::Fixed(1_000),
            "ns" | "N" => Self::Fixed(1),
            _ => return None,
        })
    }

    pub fn text(self, count: i128) -> String {
        let split = |parts| (1970 + count.div_euclid(parts), 1 + count.rem_euclid(parts));
        match self {
            Self::Years => split(1).0.to_string(),
            Self::Quarters => format!("{}Q{}", split(4).0, split(4).1),
            Self::Months => format!("{}-{:02}", split(12).0, split(12).1),
            Self::Weeks(end) => {
                [-10, -4].map(|day| instant(86_400 * (7 * count + end + day), None)).join("/")
            }
            Self::Fixed(length) => instant((count * length).div_euclid(1_000_000_000), None),
        }
    }
}
