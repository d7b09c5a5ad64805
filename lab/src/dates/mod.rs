//! Reading dates in any common spelling, as days since 1970-01-01. A time of day and its zone are
//! dropped, so the date is the one written.

mod spelling;

use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::Span;
use jiff::civil::{Date, date};

use crate::base::{Error, Result, input, usage};
use spelling::{Field, Spelling, is_period, spelling};

pub(crate) use spelling::is_time_of_day;

const EPOCH: Date = date(1970, 1, 1);
/// The years accepted. The range is wide because some records shift dates to hide identities.
const YEARS: RangeInclusive<i16> = 1700..=2399;
/// The longest text that can be a date, allowing for a weekday, a time and a zone.
const LONGEST_DATE: usize = 64;
const SERIAL_OF_EPOCH: i32 = 25_569;
/// The day numbers of spreadsheets that are accepted: March 1900 (they disagree before it) to 2099.
const SERIALS: RangeInclusive<i32> = 61..=73_050;
/// A column is read as day numbers only if one is at least this. Smaller ones may be years or counts.
const FIRST_SURE_SERIAL: i32 = 10_000;

/// The order of the fields in dates such as 01/02/03.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// Day, month, year.
    Dmy,
    /// Month, day, year.
    Mdy,
    /// Year, month, day. Only years of two digits need it.
    Ymd,
}

impl DateOrder {
    fn name(self) -> &'static str {
        ["dmy", "mdy", "ymd"][self as usize]
    }
}

const ORDERS: [DateOrder; 3] = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let order = ORDERS.into_iter().find(|order| text.eq_ignore_ascii_case(order.name()));
        order.ok_or_else(|| usage!("{} is not a date order; give dmy, mdy or ymd", quoted(text)))
    }
}

/// A column of dates, and the conventions that reading it relied on.
#[derive(Default)]
pub(crate) struct Dates {
    /// Days since 1970-01-01, or `None` where the cell was missing.
    pub days: Vec<Option<i32>>,
    /// Whether any year had two digits. Those are read as 1969 to 2068.
    pub two_digit_years: bool,
    /// What the user should be told.
    pub notes: Vec<String>,
}

/// Reads a column, given each cell with its line. A missing cell must be passed as empty text.
/// Without `order`, the cells must leave only one order of day, month and year possible.
pub(crate) fn column<'a>(
    cells: impl Iterator<Item = (u64, &'a str)>,
    order: Option<DateOrder>,
) -> Result<Dates> {
    read(&cells.map(|(line, text)| Cell::new(line, text)).collect::<Result<Vec<_>>>()?, order)
}

fn read(cells: &[Cell], order: Option<DateOrder>) -> Result<Dates> {
    let has_serials =
        cells.iter().any(|cell| matches!(cell.spelling, Spelling::Serial(FIRST_SURE_SERIAL..)));
    let (order, mut dates) = (settle_order(cells, order)?, Dates::default());
    for cell in cells {
        let day = match cell.spelling {
            Spelling::Missing => None,
            Spelling::Serial(serial) if has_serials && SERIALS.contains(&serial) => {
                Some(serial - SERIAL_OF_EPOCH)
            }
            _ => Some(cell.day(order).ok_or_else(|| at_line(not_a_date(cell.text), cell.line))?),
        };
        if let (Some(day), false) = (day, dates.two_digit_years)
            && cell.fields(order).is_some_and(|[year, ..]| year.digits == 2)
        {
            dates.two_digit_years = true;
            let (text, date) = (cell.text, iso(day));
            dates.notes.push(format!("years have two digits: {text:?} is read as {date}"));
        }
        dates.days.push(day);
    }
    let note = "numbers are read as spreadsheet dates, in which 43831 is 2020-01-01";
    dates.notes.extend(has_serials.then(|| note.to_owned()));
    Ok(dates)
}

/// Reads one date, such as the value of a flag, as days since 1970-01-01.
pub fn day(text: &str, order: Option<DateOrder>) -> Result<i32> {
    read(&[Cell::new(0, text)?], order)?.days[0].ok_or_else(|| not_a_date(text))
}

/// Whether a cell is a date in some order of its fields, a period or a time of day. A bare number
/// never is, since only its column can show that it stands for a date.
pub(crate) fn is_date(text: &str) -> bool {
    let is_dated = |spelling| {
        ORDERS.iter().any(|&order| Cell { line: 0, text, spelling }.day(order).is_some())
    };
    // pandas writes a week as its first and last day.
    let text = text
        .split_once('/')
        .filter(|(a, b)| a.len() == 10 && b.len() == 10)
        .map_or(text, |week| week.0);
    text.len() <= LONGEST_DATE
        && text.contains(|c: char| c.is_ascii_digit())
        && text.parse::<f64>().is_err()
        && (is_time_of_day(text) || is_period(text) || spelling(text).is_some_and(is_dated))
}

/// The layouts in which a whole number could be a date of 1900 to 2099, such as 20200131 or 310120,
/// with one bit for each layout. A leading zero may have been lost.
pub(crate) fn packings(number: f64) -> u8 {
    let whole = if number.fract() == 0.0 { number as u64 } else { 0 };
    // Twelve or fourteen digits end in a time of day, which is dropped.
    let dated = match whole.checked_ilog10() {
        Some(11) => whole / 10_000,
        Some(13) => whole / 1_000_000,
        _ => whole,
    };
    let is_day = |year: u64, month: u64, day: u64| {
        let is_small = (1900..2100).contains(&year) && month <= 12 && day <= 31;
        is_small && Date::new(year as i16, month as i8, day as i8).is_ok()
    };
    let [a, b, c] = [dated / 10_000, dated / 100 % 100, dated % 100];
    let (year, is_short) = (dated % 10_000, (10_000..1_000_000).contains(&dated));
    let ways = [
        is_day(a, b, c),
        is_day(year, a % 100, a / 100),
        is_day(year, a / 100, a % 100),
        is_day(dated / 100, c, 1),
        is_short && is_day(2000 + a, b, c),
        is_short && is_day(2000 + c, b, a),
        is_short && is_day(2000 + c, a, b),
    ];
    ways.into_iter().fold(0, |bits, holds| bits << 1 | u8::from(holds))
}

/// A day as `YYYY-MM-DD`.
pub(crate) fn iso(day: i32) -> String {
    date_of(day).to_string()
}

/// The same day of the month `months` later, or that month's last day if it is shorter.
pub(crate) fn add_months(day: i32, months: i32) -> i32 {
    day_of(date_of(day).saturating_add(Span::new().months(months.clamp(-120_000, 120_000))))
}

/// The date of a day, which prints as `YYYY-MM-DD`.
pub(crate) fn date_of(day: i32) -> Date {
    EPOCH.saturating_add(jiff::SignedDuration::from_hours(i64::from(day) * 24))
}

fn day_of(date: Date) -> i32 {
    (date.duration_since(EPOCH).as_hours() / 24) as i32
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    /// 0 for a value that is not from a file.
    line: u64,
    text: &'a str,
    spelling: Spelling,
}

impl<'a> Cell<'a> {
    fn new(line: u64, text: &'a str) -> Result<Self> {
        let spelling = spelling(text).ok_or_else(|| at_line(not_a_date(text), line))?;
        Ok(Self { line, text, spelling })
    }

    /// Year, month and day.
    fn fields(&self, order: DateOrder) -> Option<[Field; 3]> {
        match self.spelling {
            Spelling::Missing | Spelling::Serial(_) => None,
            Spelling::Settled(fields) => Some(fields),
            Spelling::Named { month, first, last } => {
                let year_first = first.digits == 4 || (order == DateOrder::Ymd && last.digits < 4);
                Some(if year_first { [first, month, last] } else { [last, month, first] })
            }
            Spelling::Numbers { fields: [a, b, c], .. } => Some(match order {
                DateOrder::Dmy => [c, b, a],
                DateOrder::Mdy => [c, a, b],
                DateOrder::Ymd => [a, b, c],
            }),
        }
    }

    fn day(&self, order: DateOrder) -> Option<i32> {
        let [year, month, day] = self.fields(order)?;
        let year = match (year.digits, year.value) {
            (2, year @ ..69) => 2000 + year,
            (2, year) => 1900 + year,
            (_, year) => year,
        };
        if !YEARS.contains(&year) || month.digits > 2 || day.digits > 2 {
            return None;
        }
        Date::new(year, month.value as i8, day.value as i8).ok().map(day_of)
    }
}

/// The one order of day, month and year that fits every cell.
fn settle_order(cells: &[Cell], given: Option<DateOrder>) -> Result<DateOrder> {
    let cells = cells.iter().filter(|cell| matches!(cell.spelling, Spelling::Numbers { .. }));
    let has_hyphens =
        |cell: &Cell| matches!(cell.spelling, Spelling::Numbers { hyphens: true, .. });
    let mut orders = given.map_or(ORDERS.to_vec(), |order| vec![order]);
    // The last cell that ruled an order out.
    let mut witness = None;
    for cell in cells.clone() {
        let before = orders.len();
        orders.retain(|&order| cell.day(order).is_some());
        // A year comes first with hyphens. With slashes or dots, it takes a number above 31 to show that.
        let is_unlikely = orders == [DateOrder::Ymd]
            && given.is_none()
            && !has_hyphens(cell)
            && cell.fields(DateOrder::Ymd).is_some_and(|[year, ..]| year.value <= 31);
        if orders.is_empty() || is_unlikely {
            return Err(at_line(fits_no_order(cell, given, witness), cell.line));
        }
        witness = if orders.len() < before { Some(cell) } else { witness };
    }
    if orders.len() > 1 && !cells.clone().any(has_hyphens) {
        orders.retain(|&order| order != DateOrder::Ymd);
    }
    for cell in cells {
        let mut readings = orders.iter().filter_map(|&order| cell.day(order));
        if let Some(one) = readings.next()
            && let Some(other) = readings.find(|&other| other != one)
        {
            let names = Vec::from_iter(orders.iter().map(|order| order.name())).join("|");
            let doubt = format!("{:?} may be {} or {}", cell.text, iso(one), iso(other));
            return Err(at_line(
                input!("{}; say which with [date_order {}]", doubt, names),
                cell.line,
            ));
        }
    }
    Ok(orders[0])
}

fn fits_no_order(cell: &Cell, given: Option<DateOrder>, witness: Option<&Cell>) -> Error {
    let (text, is_date) =
        (quoted(cell.text), ORDERS.iter().any(|&order| cell.day(order).is_some()));
    match (given.map(DateOrder::name), witness) {
        (Some(order), _) if is_date => {
            input!("{} is not a date under [date_order {}]; correct one of them", text, order)
        }
        (None, Some(other)) if is_date => {
            let both = format!("{text} and {} (line {})", quoted(other.text), other.line);
            input!("{} put day and month in different orders; spell all dates one way", both)
        }
        _ => not_a_date(cell.text),
    }
}

fn not_a_date(text: &str) -> Error {
    let (first, last) = (YEARS.start(), YEARS.end());
    input!("{} is not a date from {} to {}; write it like 2020-01-31", quoted(text), first, last)
}

fn quoted(text: &str) -> String {
    format!("{:?}", String::from_iter(text.chars().take(60)))
}

fn at_line(error: Error, line: u64) -> Error {
    if line > 0 { error.at_line(line) } else { error }
}

#[cfg(test)]
mod tests;
