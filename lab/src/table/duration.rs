//! A length of time from a typed source, as the text that pandas writes for it in a CSV file. It
//! then has its unit by the same rules as any measurement, whatever ticks its source counted.

const MICROSECONDS: i128 = 1_000_000;
const DAY: i128 = 86_400 * MICROSECONDS;

/// So many seconds, as in `3 days 04:00:00` or `-1 days +23:00:00`. NaN gives the empty text.
pub fn duration(seconds: f64) -> String {
    if !seconds.is_finite() {
        return String::new();
    }
    let all = (seconds * MICROSECONDS as f64).round() as i128;
    let (days, rest) = (all.div_euclid(DAY) as i64, all.rem_euclid(DAY) as u64);
    let (seconds, fraction) = (rest / MICROSECONDS as u64, rest % MICROSECONDS as u64);
    let (sign, hours, minutes) =
        (if days < 0 { "+" } else { "" }, seconds / 3600, seconds / 60 % 60);
    let text = format!("{days} days {sign}{hours:02}:{minutes:02}:{:02}", seconds % 60);
    if fraction == 0 { text } else { format!("{text}.{fraction:06}") }
}

/// The seconds in a text of [`duration`].
pub(crate) fn seconds(text: &str) -> Option<f64> {
    let (days, clock) = text.split_once(" days ")?;
    let parts = [days].into_iter().chain(clock.split(':')).zip([86_400.0, 3600.0, 60.0, 1.0]);
    parts.map(|(part, size)| Some(part.parse::<f64>().ok()? * size)).sum()
}

#[test]
fn a_duration_reads_back_as_itself() {
    for (length, text) in [
        (273_600.0, "3 days 04:00:00"),
        (1.5, "0 days 00:00:01.500000"),
        (-21_600.0, "-1 days +18:00:00"),
    ] {
        assert_eq!((&*duration(length), seconds(text)), (text, Some(length)));
        let read = nrbm_core::encode::Measure::read(text, '.').unwrap();
        assert!((read.value * 86_400.0 - length).abs() < 0.02 && read.unit == "day", "{text}");
    }
}
