//! The quick way through a batch of `nrbm_predict`, which firmware has no stack for.

use nrbm_core::encode::{Column, ColumnKind, Flags, Value};
use nrbm_core::{Kernel, Pipeline, Rows};

use super::nrbm_prediction;
use crate::status::*;
use crate::value::*;

/// Fewer rows are no faster this way.
pub(super) const FEWEST_ROWS: usize = 4;
const MOST_ROWS: usize = 16;
/// Their non-zeros take 16 KiB of stack.
const MOST_ENTRIES: usize = 2048;

/// Refuses what encoding would, without encoding the values that cannot be at fault.
pub(super) fn check(pipeline: &Pipeline<'_>, values: &[nrbm_value]) -> Result<()> {
    let (encoder, columns) = (pipeline.encoder(), pipeline.encoder().columns());
    // A few rows at a time, so that they stay in the cache while each column is looked at.
    for rows in values.chunks(MOST_ROWS * columns) {
        for (index, column) in
            (0..columns).filter_map(|index| Some((index, encoder.column(index)?)))
        {
            let levels = column.levels().len();
            for value in rows[index..].iter().step_by(columns) {
                let is_sound = (value.kind == NRBM_VALUE_NUMBER)
                    | (value.kind == NRBM_VALUE_MISSING)
                    | (value.kind == NRBM_VALUE_LEVEL) & ((value.level as usize) < levels);
                if !is_sound {
                    check_slowly(column, value.get())?;
                }
            }
        }
    }
    Ok(())
}

#[inline(never)]
fn check_slowly(column: Column<'_>, value: Value<'_>) -> Result<()> {
    if !matches!((value, column.kind()), (Value::Text(_), ColumnKind::Category | ColumnKind::Words))
    {
        column.encode(value, |_, _| ())?;
    }
    Ok(())
}

/// Rows that are encoded, and wait to be predicted together.
pub(super) struct Group {
    starts: [usize; MOST_ROWS + 1],
    flags: [u32; MOST_ROWS],
    indices: [u32; MOST_ENTRIES],
    values: [f32; MOST_ENTRIES],
}

impl Group {
    pub(super) fn new() -> Self {
        Self { starts: [0; _], flags: [0; _], indices: [0; _], values: [0.0; _] }
    }

    /// Predicts as many of the first rows as it can, and says how many. That is none if the first
    /// has an unknown input, or does not fit.
    pub(super) fn predict(
        &mut self,
        pipeline: &Pipeline<'_>,
        kernel: Kernel,
        values: &[nrbm_value],
        probabilities: &mut [f32],
        results: &mut [nrbm_prediction],
    ) -> Result<usize> {
        let rows = values.chunks_exact(pipeline.encoder().columns()).take(MOST_ROWS);
        let count =
            rows.enumerate().take_while(|&(at, row)| self.add(pipeline, at, row).is_some()).count();
        let entries = self.starts[count];
        let rows = Rows::sparse(
            &self.starts[..=count],
            &self.indices[..entries],
            &self.values[..entries],
            pipeline.encoder().inputs(),
        )?;
        let mut places = results.iter_mut().zip(self.flags);
        pipeline.predict_rows(
            kernel,
            &rows,
            &mut probabilities[..count * pipeline.classes()],
            &mut |found| {
                if let Some((result, flags)) = places.next() {
                    *result = nrbm_prediction::of(found, flags);
                }
            },
        )?;
        Ok(count)
    }

    #[inline(always)]
    fn add(&mut self, pipeline: &Pipeline<'_>, position: usize, row: &[nrbm_value]) -> Option<()> {
        let (first, mut flags) = (self.starts[position], Flags::NONE);
        let mut end = first;
        for (index, value) in row.iter().enumerate() {
            let column = pipeline.encoder().column(index)?;
            // Entries that do not fit all go to the last place, which no row keeps.
            macro_rules! encode {
                ($value:expr) => {
                    column.encode($value, |input, value| {
                        let at = end.min(MOST_ENTRIES - 1);
                        (self.indices[at], self.values[at]) = (input as u32, value);
                        end += 1;
                    })
                };
            }
            let own = match value.kind {
                NRBM_VALUE_LEVEL => encode!(Value::Level(value.level as usize)),
                NRBM_VALUE_NUMBER if (value.number as f32).is_finite() => {
                    encode!(Value::Number(value.number))
                }
                _ => encode!(value.get()),
            };
            let own = own.ok()?;
            if own != Flags::NONE && pipeline.is_unknown(index, own) {
                return None;
            }
            flags |= own;
        }
        // Several codes in a cell, or a code and its prefix, can come in any order.
        let inputs = self.indices.get(first..end).filter(|_| end < MOST_ENTRIES)?;
        let pairs = inputs.iter().zip(inputs.get(1..).unwrap_or_default());
        if !pairs.fold(true, |all, (a, b)| all & (a < b)) {
            end = first + sort(&mut self.indices[first..end], &mut self.values[first..end]);
        }
        (self.starts[position + 1], self.flags[position]) = (end, c_flags(flags));
        Some(())
    }
}

/// Sorts entries that are nearly in order, drops the repeats, and returns how many are left.
fn sort(indices: &mut [u32], values: &mut [f32]) -> usize {
    let mut count = 0;
    for next in 0..indices.len() {
        let (index, value) = (indices[next], values[next]);
        let place = indices[..count].iter().rposition(|&other| other <= index);
        if place.is_none_or(|place| indices[place] != index) {
            let place = place.map_or(0, |place| place + 1);
            indices.copy_within(place..count, place + 1);
            values.copy_within(place..count, place + 1);
            (indices[place], values[place], count) = (index, value, count + 1);
        }
    }
    count
}
