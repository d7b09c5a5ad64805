//! The time of day in a cell, which orders the events of one day.

use super::columns::File;
use super::roles::Role;

pub(super) const DAY: i64 = 86_400;

impl File<'_> {
    /// Seconds since midnight. Midnight itself is how most programs write a date that has no time.
    pub fn time_of_day(&self, role: Role, row: usize) -> Option<i64> {
        seconds(self.text(role, row)?).filter(|&seconds| seconds > 0)
    }
}

fn seconds(text: &str) -> Option<i64> {
    let (before, after) = text.split_once(':')?;
    let hours: i64 = before.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    let minutes: i64 = after.get(..2)?.parse().ok()?;
    let seconds = after[2..].strip_prefix(':').and_then(|rest| rest.get(..2)?.parse().ok());
    let hours = match after.trim_end().to_ascii_lowercase() {
        rest if rest.ends_with("am") => hours % 12,
        rest if rest.ends_with("pm") => hours % 12 + 12,
        _ => hours.min(24),
    };
    Some(3600 * hours + 60 * minutes + seconds.unwrap_or(0))
}

#[test]
fn times_are_read_on_either_clock() {
    let texts = ["2020-01-02T13:05:07+01:00", "1/2/2020 1:05 PM", "12:30 am", "2020-01-02", "a:é"];
    assert_eq!(texts.map(seconds), [Some(47_107), Some(47_100), Some(1800), None, None]);
}
