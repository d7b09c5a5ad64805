//! Turning a Parquet column's values into cells. Numbers stay numbers, and times become ISO text.

use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::Time;
use jiff::tz::TimeZone;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{DataType, Int96};
use parquet::schema::types::ColumnDescriptor;

use super::damage::damaged;
use super::schema::{MONTH, Recorded};
use super::times::{self, Period, instant};
use crate::base::Result;
use crate::read::decode::composed;
use crate::table::{Cell, Declared, duration};

/// Rows decoded at a time. It is small because each text keeps its whole page in memory.
const BATCH: usize = 256;
/// Arrow's widest decimal has half as many bytes.
const WIDEST_DECIMAL: usize = 64;
const NANOSECONDS: i64 = 1_000_000_000;
const DAY: i64 = 86_400 * NANOSECONDS;

enum Value {
    Number(f64),
    Text(String),
}

/// What a stored integer or string of bytes stands for.
pub(super) enum Logical {
    Plain,
    Unsigned,
    /// A decimal with this many places.
    Decimal(i32),
    /// A time since 1970, in units of this many nanoseconds, and its zone.
    Instant(i64, Option<TimeZone>),
    /// A time since midnight, in units of this many nanoseconds.
    Clock(i64),
    /// A length of time, in units of this many nanoseconds.
    Duration(i64),
    /// One of months, days and milliseconds.
    Interval,
    Period(Period),
    Half,
    Uuid,
}

impl Logical {
    pub fn of(column: &ColumnDescriptor, recorded: &Recorded) -> Result<Self> {
        let zone = || recorded.zone.as_deref().map_or(Ok(None), times::zone);
        Ok(match (Self::stored(column), recorded.tick) {
            (Self::Clock(tick), Some(_)) | (Self::Plain, Some(tick)) => Self::Duration(tick),
            (Self::Instant(unit, _), _) => Self::Instant(unit, zone()?),
            (Self::Plain, _) if column.physical_type() == Type::INT96 => Self::Instant(1, zone()?),
            (stored, _) => {
                recorded.period.as_deref().and_then(Period::of).map_or(stored, Self::Period)
            }
        })
    }

    pub fn declared(&self, recorded: &Recorded) -> Option<Declared> {
        match *self {
            _ if recorded.is_index => Some(Declared::Index),
            Self::Duration(tick) => Some(Declared::Duration { former_nanoseconds: tick as u64 }),
            Self::Interval => Some(Declared::Duration { former_nanoseconds: DAY as u64 }),
            _ => recorded.is_categorical.then_some(Declared::Categorical),
        }
    }

    fn stored(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let length = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(time)), _) => Self::Instant(length(&time.unit), None),
            (Some(LogicalType::Time(time)), _) => Self::Clock(length(&time.unit)),
            (Some(LogicalType::Float16), _) => Self::Half,
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (_, Old::INTERVAL) => Self::Interval,
            (_, Old::DATE) => Self::Instant(DAY, None),
            (_, Old::TIMESTAMP_MILLIS) => Self::Instant(length(&TimeUnit::MILLIS), None),
            (_, Old::TIMESTAMP_MICROS) => Self::Instant(length(&TimeUnit::MICROS), None),
            (_, Old::TIME_MILLIS) => Self::Clock(length(&TimeUnit::MILLIS)),
            (_, Old::TIME_MICROS) => Self::Clock(length(&TimeUnit::MICROS)),
            (_, Old::DECIMAL) => Self::Decimal(column.type_scale()),
            (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64) => Self::Unsigned,
            _ => Self::Plain,
        }
    }

    fn integer(&self, signed: i64, unsigned: u64) -> Value {
        match *self {
            Self::Unsigned => whole(unsigned.into()),
            Self::Decimal(places) => decimal(signed.into(), places),
            Self::Instant(unit, ref zone) => {
                let seconds =
                    (i128::from(signed) * i128::from(unit)).div_euclid(NANOSECONDS.into());
                Value::Text(instant(seconds, zone.as_ref()))
            }
            Self::Duration(tick) => {
                Value::Text(duration(signed as f64 * tick as f64 / NANOSECONDS as f64))
            }
            Self::Period(period) => Value::Text(period.text(signed.into())),
            Self::Clock(unit) => {
                let since = SignedDuration::from_nanos(signed.saturating_mul(unit));
                Value::Text(Time::midnight().wrapping_add(since).to_string())
            }
            _ => whole(signed.into()),
        }
    }

    fn bytes(&self, bytes: &[u8]) -> Value {
        match (self, bytes, str::from_utf8(bytes)) {
            (&Self::Decimal(places), [first, rest @ ..], _) => {
                // Two's complement, with the highest byte first.
                let next = |sum: i128, &byte: &u8| sum.checked_mul(256)?.checked_add(byte.into());
                let digits = rest.iter().try_fold(i128::from(*first as i8), next);
                digits.map_or_else(|| wide_decimal(bytes, places), |digits| decimal(digits, places))
            }
            (Self::Interval, _, _) => {
                let counts = bytes.as_chunks().0.iter().map(|&count| i32::from_le_bytes(count));
                let parts = counts
                    .zip([MONTH, DAY, 1_000_000])
                    .map(|(count, unit)| f64::from(count) * unit as f64);
                Value::Text(duration(parts.sum::<f64>() / NANOSECONDS as f64))
            }
            (Self::Uuid, _, _) => {
                Value::Text((0..).zip(bytes).fold(String::new(), |mut text, (at, byte)| {
                    let _ = write!(
                        text,
                        "{}{byte:02x}",
                        if [4, 6, 8, 10].contains(&at) { "-" } else { "" }
                    );
                    text
                }))
            }
            (Self::Half, &[low, high], _) => {
                Value::Number(half::f16::from_le_bytes([low, high]).into())
            }
            (Self::Plain, _, Ok(text)) => Value::Text(composed(text)),
            _ => Value::Text(bytes.iter().fold("0x".to_owned(), |mut text, byte| {
                let _ = write!(text, "{byte:02x}");
                text
            })),
        }
    }
}

/// An id too long for an `f64` stays text, or neighbouring patients would become one.
fn whole(number: i128) -> Value {
    match number.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS {
        true => Value::Number(number as f64),
        false => Value::Text(number.to_string()),
    }
}

fn decimal(mut digits: i128, mut places: i32) -> Value {
    // Trailing zeros are dropped first, so that the result equals the same number read from text.
    while places > 0 && digits % 10 == 0 {
        (digits, places) = (digits / 10, places - 1);
    }
    match places {
        0 => whole(digits),
        // Both are exact, so the quotient is the nearest number.
        1..=22 if digits.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => {
            Value::Number(digits as f64 / libm::exp10(places.into()))
        }
        _ => from_digits(&digits.to_string(), places),
    }
}

/// A decimal of more than 128 bits.
fn wide_decimal(bytes: &[u8], places: i32) -> Value {
    if bytes.len() > WIDEST_DECIMAL {
        return Value::Number(f64::INFINITY);
    }
    from_digits(&num_bigint::BigInt::from_signed_bytes_be(bytes).to_string(), places)
}

/// The number that has these digits, of which so many are after the point.
fn from_digits(digits: &str, places: i32) -> Value {
    let number: f64 = format!("{digits}e{}", -i64::from(places)).parse().unwrap_or(f64::NAN);
    let is_long = number.abs() >= (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match digits.split_at_checked(digits.len().wrapping_sub(places as usize)) {
        Some((whole, fraction)) if is_long && fraction.bytes().all(|digit| digit == b'0') => {
            Value::Text(whole.to_owned())
        }
        _ => Value::Number(number),
    }
}

/// Pushes a cell for each of up to `rows` rows, and returns how many there were.
pub(super) fn read(
    reader: ColumnReader,
    column: &ColumnDescriptor,
    logical: &Logical,
    rows: u64,
    push: &mut dyn FnMut(Cell<'_>) -> Result<()>,
) -> Result<u64> {
    let mut sink = Sink { column, rows, push };
    let truth = |&truth: &bool| Value::Text(if truth { "True" } else { "False" }.to_owned());
    let legacy_time = |time: &Int96| {
        let zone = if let Logical::Instant(_, zone) = logical { zone.as_ref() } else { None };
        Value::Text(instant(time.to_seconds().into(), zone))
    };
    use ColumnReader::*;
    match reader {
        BoolColumnReader(from) => sink.drain(from, &truth),
        Int32ColumnReader(from) => {
            sink.drain(from, &|&n| logical.integer(n.into(), (n as u32).into()))
        }
        Int64ColumnReader(from) => sink.drain(from, &|&n| logical.integer(n, n as u64)),
        Int96ColumnReader(from) => sink.drain(from, &legacy_time),
        FloatColumnReader(from) => sink.drain(from, &|&n| Value::Number(n.into())),
        DoubleColumnReader(from) => sink.drain(from, &|&n| Value::Number(n)),
        ByteArrayColumnReader(from) => sink.drain(from, &|one| logical.bytes(one.data())),
        FixedLenByteArrayColumnReader(from) => sink.drain(from, &|one| logical.bytes(one.data())),
    }
}

struct Sink<'a> {
    column: &'a ColumnDescriptor,
    rows: u64,
    push: &'a mut dyn FnMut(Cell<'_>) -> Result<()>,
}

impl Sink<'_> {
    fn drain<T: DataType>(
        &mut self,
        mut reader: ColumnReaderImpl<T>,
        convert: &dyn Fn(&T::T) -> Value,
    ) -> Result<u64> {
        let (mut depths, mut repeats, mut values, mut done) = (vec![], vec![], vec![], 0);
        while done < self.rows {
            depths.clear();
            repeats.clear();
            values.clear();
            let most = (self.rows - done).min(BATCH as u64) as usize;
            let (rows, _, slots) = reader
                .read_records(most, Some(&mut depths), Some(&mut repeats), &mut values)
                .map_err(damaged)?;
            if rows == 0 {
                break;
            }
            // A column that is never null, or is no list, stores no such levels.
            depths.resize(slots, 0);
            repeats.resize(slots, 0);
            done += self.push_rows(&depths, &repeats, &mut values.iter().map(convert))?;
        }
        Ok(done)
    }

    /// Pushes rows from Parquet's levels. A slot has a value if its definition level (`depths`) is
    /// the highest, and continues a list if its repetition level is above 0. A list is joined with
    /// `;`.
    fn push_rows(
        &mut self,
        depths: &[i16],
        repeats: &[i16],
        values: &mut dyn Iterator<Item = Value>,
    ) -> Result<u64> {
        let (mut depths, mut rows) = (depths.iter(), 0);
        for slots in repeats.chunk_by(|_, &next| next > 0) {
            let depths = depths.by_ref().take(slots.len());
            let mut items = (&mut *values)
                .take(depths.filter(|&&depth| depth == self.column.max_def_level()).count());
            let first = items.next().unwrap_or(Value::Text(String::new()));
            let value =
                items.fold(first, |list, item| Value::Text(list.text() + ";" + &item.text()));
            (self.push)(match &value {
                Value::Number(number) => Cell::Number(*number),
                Value::Text(text) => Cell::Text(text),
            })?;
            rows += 1;
        }
        Ok(rows)
    }
}

impl Value {
    fn text(self) -> String {
        match self {
            Self::Number(number) => Cell::Number(number).to_string(),
            Self::Text(text) => text,
        }
    }
}
