//! Turning a Parquet column's values into cells. Numbers stay numbers, and times become ISO text.

use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{DataType, Int96};
use parquet::schema::types::ColumnDescriptor;

use super::damage::damaged;
use crate::base::Result;
use crate::read::decode::composed;
use crate::table::Cell;

/// Rows decoded at a time. It is small because each text keeps its whole page in memory.
const BATCH: usize = 256;
const NANOSECONDS: i64 = 1_000_000_000;
const DAY: i64 = 86_400 * NANOSECONDS;

enum Value {
    Number(f64),
    Text(String),
}

/// What a stored integer or string of bytes stands for.
#[derive(Clone, Copy)]
enum Logical {
    Plain,
    Unsigned,
    /// A decimal with this many places.
    Decimal(i32),
    /// A time since 1970, in units of this many nanoseconds.
    Instant(i64),
    /// A time since midnight, in units of this many nanoseconds.
    Clock(i64),
    Half,
    Uuid,
}

impl Logical {
    fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let length = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(time)), _) => Self::Instant(length(&time.unit)),
            (Some(LogicalType::Time(time)), _) => Self::Clock(length(&time.unit)),
            (Some(LogicalType::Float16), _) => Self::Half,
            (Some(LogicalType::Uuid), _) | (_, Old::INTERVAL) => Self::Uuid,
            (_, Old::DATE) => Self::Instant(DAY),
            (_, Old::TIMESTAMP_MILLIS) => Self::Instant(length(&TimeUnit::MILLIS)),
            (_, Old::TIMESTAMP_MICROS) => Self::Instant(length(&TimeUnit::MICROS)),
            (_, Old::TIME_MILLIS) => Self::Clock(length(&TimeUnit::MILLIS)),
            (_, Old::TIME_MICROS) => Self::Clock(length(&TimeUnit::MICROS)),
            (_, Old::DECIMAL) => Self::Decimal(column.type_scale()),
            (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64) => Self::Unsigned,
            _ => Self::Plain,
        }
    }

    fn integer(self, signed: i64, unsigned: u64) -> Value {
        match self {
            Self::Unsigned => whole(unsigned.into()),
            Self::Decimal(places) => decimal(signed.into(), places),
            Self::Instant(unit) => instant(i128::from(signed) * i128::from(unit)),
            Self::Clock(unit) => {
                let since = SignedDuration::from_nanos(signed.saturating_mul(unit));
                Value::Text(Time::midnight().wrapping_add(since).to_string())
            }
            _ => whole(signed.into()),
        }
    }

    fn bytes(self, bytes: &[u8]) -> Value {
        match (self, bytes, str::from_utf8(bytes)) {
            (Self::Decimal(places), [first, rest @ ..], _) => {
                // Two's complement, with the highest byte first. No measurement needs over 38 digits.
                let next = |sum: i128, &byte: &u8| sum.checked_mul(256)?.checked_add(byte.into());
                let digits = rest.iter().try_fold(i128::from(*first as i8), next);
                digits.map_or(Value::Number(f64::INFINITY), |digits| decimal(digits, places))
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
        _ => Value::Number(digits as f64 / libm::exp10(places.into())),
    }
}

/// A time as ISO text, in UTC if the file has a zone. One outside the calendar, such as
/// PostgreSQL's `infinity`, is missing.
fn instant(nanoseconds: i128) -> Value {
    let seconds = i64::try_from(nanoseconds.div_euclid(NANOSECONDS.into())).ok();
    let start = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
    let time =
        seconds.and_then(|seconds| start.checked_add(SignedDuration::from_secs(seconds)).ok());
    Value::Text(match time {
        Some(time) if time.time() == Time::midnight() => time.date().to_string(),
        Some(time) => time.to_string(),
        None => String::new(),
    })
}

/// Pushes a cell for each of up to `rows` rows, and returns how many there were.
pub(super) fn read(
    reader: ColumnReader,
    column: &ColumnDescriptor,
    rows: u64,
    push: &mut dyn FnMut(Cell<'_>) -> Result<()>,
) -> Result<u64> {
    let (logical, mut sink) = (Logical::of(column), Sink { column, rows, push });
    let truth = |&truth: &bool| Value::Text(if truth { "True" } else { "False" }.to_owned());
    let legacy_time =
        |time: &Int96| instant(i128::from(time.to_seconds()) * i128::from(NANOSECONDS));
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
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text,
        }
    }
}
