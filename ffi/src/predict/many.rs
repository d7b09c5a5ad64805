//! The quick way through a batch of `nrbm_predict`, which firmware has no flash for.

use nrbm_core::Pipeline;
use nrbm_core::encode::{AsValue, ColumnKind, Encoder, Flags, Value};

use super::{Blanks, Call, encode, nrbm_prediction};
use crate::status::*;
use crate::value::*;

/// Fewer rows are no faster this way.
pub(super) const FEWEST_ROWS: usize = 4;
/// The columns that are checked in one pass over the rows.
const MOST_COLUMNS: usize = 256;

impl Call<'_> {
    /// Whether some row needs cutting into words, which is done a row at a time.
    pub(super) fn has_prose(&self) -> bool {
        let encoder = self.handle.pipeline().encoder();
        let columns = encoder.each_column().enumerate();
        columns.filter(|(_, column)| column.kind() == ColumnKind::Words).any(|(index, column)| {
            let mut values = self.values.iter().skip(index).step_by(encoder.columns());
            values.any(|value| is_prose(&column, value.get()))
        })
    }

    /// Predicts the rows in groups where it can, and otherwise one by one.
    #[inline(never)]
    pub(super) fn predict_many(self, results: &mut [nrbm_prediction]) -> Result<()> {
        let (pipeline, kernel) = (self.handle.pipeline(), self.handle.kernel);
        let (columns, classes) = (pipeline.encoder().columns(), pipeline.classes());
        self.check_lengths(results.len(), classes, pipeline.file_scratch_len())?;
        check(pipeline.encoder(), self.values)?;
        let (for_one, for_groups) = self.scratch.split_at_mut(pipeline.file_scratch_len());
        let (inputs, scratch) = for_one.split_at_mut(pipeline.encoder().inputs());
        let mut outcome = Ok(());
        let Self { values, numbers, .. } = self;
        pipeline.predict_values(
            kernel,
            values,
            for_groups,
            numbers,
            |row, probabilities, found| {
                let own = &values[row * columns..][..columns];
                let found =
                    found.filter(|&(_, flags)| flags == Flags::NONE || !is_empty(pipeline, own));
                let mut alone = || {
                    let flags = encode(pipeline, Blanks::Unknown, own, inputs)?;
                    Ok((pipeline.predict(kernel, inputs, scratch, probabilities)?, flags))
                };
                match found.map_or_else(&mut alone, |(found, flags)| Ok((found, c_flags(flags)))) {
                    Ok((found, flags)) => {
                        results[row] = nrbm_prediction::of(pipeline, found, flags)
                    }
                    Err(refusal) => outcome = Err(refusal),
                }
            },
        )?;
        outcome
    }
}

/// It stops at the first known value.
fn is_empty(pipeline: &Pipeline<'_>, row: &[nrbm_value]) -> bool {
    let flags = |(at, value): (usize, &nrbm_value)| {
        pipeline.encoder().column(at)?.encode(value.get(), |_, _| ()).ok()
    };
    pipeline.is_empty(row.iter().enumerate().map_while(flags))
}

impl AsValue for nrbm_value {
    #[inline]
    fn value(&self) -> Value<'_> {
        self.get()
    }

    #[inline]
    fn level(&self) -> Option<usize> {
        (self.kind == NRBM_VALUE_LEVEL).then_some(self.level as usize)
    }

    #[inline]
    fn number(&self) -> Option<f64> {
        (self.kind == NRBM_VALUE_NUMBER).then_some(self.number)
    }
}

/// Refuses what encoding would, without encoding the values that cannot be at fault.
fn check(encoder: &Encoder<'_>, values: &[nrbm_value]) -> Result<()> {
    for first in (0..encoder.columns()).step_by(MOST_COLUMNS) {
        let columns = || (first..).map_while(|index| encoder.column(index)).take(MOST_COLUMNS);
        let mut levels = [0; MOST_COLUMNS];
        levels
            .iter_mut()
            .zip(columns())
            .for_each(|(count, column)| *count = column.levels().len() as u32);
        let is_sound = |(value, &levels): (&nrbm_value, &u32)| {
            (value.kind == NRBM_VALUE_NUMBER)
                | (value.kind == NRBM_VALUE_MISSING)
                | (value.kind == NRBM_VALUE_LEVEL) & (value.level < levels)
        };
        for row in
            values.chunks_exact(encoder.columns()).map(|row| row[first..].iter().zip(&levels))
        {
            if row.clone().all(is_sound) {
                continue;
            }
            for ((value, _), column) in row.zip(columns()).filter(|&(pair, _)| !is_sound(pair)) {
                let takes_any_text =
                    matches!(column.kind(), ColumnKind::Category | ColumnKind::Words);
                if !(takes_any_text && matches!(value.get(), Value::Text(_))) {
                    column.encode(value.get(), |_, _| ())?;
                }
            }
        }
    }
    Ok(())
}
