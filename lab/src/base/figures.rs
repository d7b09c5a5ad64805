//! Numbers and tables as text for people to read.

const UNDEFINED: &str = "n/a";

/// A whole number with its thousands marked.
pub(crate) fn count(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// `1 row` or `2 rows`.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A measure to three decimals.
pub(crate) fn figure(value: Option<f64>) -> String {
    value.map_or(UNDEFINED.into(), |value| format!("{value:.3}").replace("-0.000", "0.000"))
}

/// A difference to three decimals, with its sign.
pub(crate) fn signed(value: Option<f64>) -> String {
    value.map_or(UNDEFINED.into(), |value| format!("{value:+.3}"))
}

/// An interval, with each end written by `end`.
pub(crate) fn span(interval: Option<[f64; 2]>, end: fn(Option<f64>) -> String) -> String {
    interval.map_or(UNDEFINED.into(), |[low, high]| {
        format!("{} to {}", end(Some(low)), end(Some(high)))
    })
}

/// Control characters in a name would move the cursor or break the line.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A share as a whole percentage, which is 0% or 100% only when it is exactly so.
pub(crate) fn share(share: f64) -> String {
    match share * 100.0 {
        hundredths if hundredths > 0.0 && hundredths < 1.0 => "<1%".into(),
        hundredths if hundredths > 99.0 && hundredths < 100.0 => ">99%".into(),
        hundredths => format!("{hundredths:.0}%"),
    }
}

/// A measurement to four significant figures.
pub(crate) fn rounded(value: f64) -> String {
    let value = format!("{value:.3e}").parse().unwrap_or(value) + 0.0;
    if value == 0.0 || (1e-5..1e12).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// Rows of cells as lines of text, with the columns lined up.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter()
            .filter(|row| column + 1 < row.len())
            .map(|row| row[column].chars().count())
            .max()
    };
    let widths: Vec<usize> = (0..).map_while(width).chain([0]).collect();
    let line = |row: &Vec<String>| {
        let cells: String =
            row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
