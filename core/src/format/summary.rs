//! Reading what a classifier remembers of its training rows.

use super::{Annex, Model};
use crate::slices::cast;

/// The contents of [`Annex::Summary`].
#[derive(Clone, Copy, Debug)]
pub struct Summary<'a> {
    /// The training rows in each class.
    pub classes: &'a [u32],
    /// The rows that the columns describe: all of them, or a large file's sample.
    pub rows: u32,
    count: usize,
    words: &'a [u32],
}

/// One column of the training rows.
#[derive(Clone, Copy, Debug)]
pub struct ColumnSummary<'a> {
    /// The rows that have a value.
    pub values: u32,
    /// The mean and standard deviation of its numbers.
    pub moments: Option<[f32; 2]>,
    /// The mean of each equal slice of its rising numbers. A quantile would be one patient's value.
    pub slices: &'a [f32],
}

impl<'a> Summary<'a> {
    /// Reads the annex's words, unless they are damaged.
    pub fn read(words: &'a [u32]) -> Option<Self> {
        let (&[classes, count, rows], rest) = words.split_first_chunk()?;
        let (classes, words) = rest.split_at_checked(classes as usize)?;
        let summary = Self { classes, rows, count: count as usize, words };
        (summary.columns().count() == summary.count).then_some(summary)
    }

    /// One for each column of a table, or none for a matrix.
    pub fn columns(&self) -> impl Iterator<Item = ColumnSummary<'a>> + use<'a> {
        let (mut rest, rows) = (self.words, self.rows);
        (0..self.count).map_while(move |_| {
            let &[values, count, mean, sd] = rest.split_off(..4)? else { return None };
            let slices: &[f32] = cast(rest.split_off(..count as usize)?);
            let moments = [mean, sd].map(f32::from_bits);
            let is_sound = values <= rows && slices.iter().chain(&moments).all(|x| x.is_finite());
            let moments = (count > 0).then_some(moments);
            is_sound.then_some(ColumnSummary { values, moments, slices })
        })
    }
}

impl<'a> Model<'a> {
    /// A model need not have one. None that was trained step by step does.
    pub fn summary(&self) -> Option<Summary<'a>> {
        Summary::read(cast(self.annex(Annex::Summary))).filter(|summary| {
            summary.classes.len() == self.pipeline.classes()
                && [0, self.pipeline.encoder().columns()].contains(&summary.count)
        })
    }
}
