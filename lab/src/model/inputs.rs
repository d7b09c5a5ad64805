//! Encoded rows.

use std::borrow::Cow;

use nrbm_core::encode::{Column, Encoder, Flags, Value};
use nrbm_core::{Capacity, Rows};

use crate::base::{Result, Storage};

/// The input that marks a blank of a matrix, until it is filled. It adds nothing to a sum.
pub(crate) const BLANK: f32 = f32::MIN_POSITIVE;

/// Rows of inputs in [0, 1], numbered from 0 in the order that they were asked for.
pub(crate) struct Inputs<'a> {
    /// Bytes stand for their value divided by 255.
    pub(crate) storage: Cow<'a, Storage>,
    pub(super) width: usize,
    /// The row, source column and flags of each unusual value, in order.
    pub(crate) flags: Vec<(u32, u32, Flags)>,
    /// Whether any input is [`BLANK`].
    pub(crate) has_blanks: bool,
}

impl Inputs<'_> {
    /// Checks every value, so call it once.
    pub(crate) fn rows(&self) -> Result<Rows<'_>> {
        Ok(self.storage.view(self.width)?)
    }

    pub(super) fn is_sparse(&self) -> bool {
        matches!(*self.storage, Storage::Sparse { .. })
    }

    pub(crate) fn storage(&self) -> &Storage {
        &self.storage
    }
}

/// Each input's mean.
pub(crate) fn means(rows: &Rows<'_>) -> Vec<f32> {
    Totals::new(rows.width()).add(rows, false).means()
}

/// Each input's sum and count of blanks, from which its mean over the known values follows.
pub(crate) struct Totals {
    sums: Vec<f64>,
    blanks: Vec<usize>,
    rows: usize,
}

impl Totals {
    pub(crate) fn new(width: usize) -> Self {
        Self { sums: vec![0.0; width], blanks: Vec::new(), rows: 0 }
    }

    pub(crate) fn add(&mut self, rows: &Rows<'_>, has_blanks: bool) -> &Self {
        rows.add_column_sums(&mut self.sums);
        self.rows += rows.len();
        if has_blanks {
            self.blanks.resize(self.sums.len(), 0);
            for row in 0..rows.len() {
                rows.for_each_nonzero(row, |input, value| {
                    self.blanks[input] += usize::from(value == BLANK)
                });
            }
        }
        self
    }

    pub(crate) fn has_blanks(&self) -> bool {
        !self.blanks.is_empty()
    }

    pub(crate) fn means(&self) -> Vec<f32> {
        let known = |input: usize| self.rows - self.blanks.get(input).unwrap_or(&0);
        let mean = |(input, sum): (usize, &f64)| {
            if known(input) == 0 { 0.0 } else { ((sum / known(input) as f64) as f32).min(1.0) }
        };
        self.sums.iter().enumerate().map(mean).collect()
    }
}

/// What a trainer needs room for, to learn from these rows.
pub(crate) fn capacity(rows: &Rows<'_>, threads: usize) -> Capacity {
    Capacity { row_nonzeros: rows.longest_row(), threads, ..Capacity::new(rows.width()) }
}

pub(crate) fn columns<'e>(encoder: &'e Encoder<'e>) -> impl Iterator<Item = Column<'e>> {
    encoder.each_column()
}

/// Collects encoded rows, sparse unless a `dense_width` is set.
#[derive(Default)]
pub(super) struct Builder {
    pub(super) dense_width: Option<usize>,
    row: Vec<(u32, f32)>,
    blanks: Vec<u32>,
    has_blanks: bool,
    pub(super) ends: Vec<usize>,
    pub(super) indices: Vec<u32>,
    pub(super) values: Vec<f32>,
    pub(super) flags: Vec<(u32, u32, Flags)>,
}

impl Builder {
    pub(super) fn push(
        &mut self,
        encoder: &Encoder<'_>,
        index: usize,
        value: Value<'_>,
    ) -> Result<()> {
        let column = encoder.column(index).expect("binding matched the columns");
        let flags = column.encode(value, |input, value| self.row.push((input as u32, value)))?;
        if flags.contains(Flags::MISSING) && encoder.scaling().is_some() {
            self.blanks.extend(column.inputs().map(|input| input as u32));
        }
        if flags != Flags::NONE {
            self.flags.push((self.ends.len() as u32, index as u32, flags));
        }
        Ok(())
    }

    pub(super) fn end_row(&mut self, encoder: &Encoder<'_>) {
        let start = self.values.len();
        if encoder.usual_depth().is_some() {
            self.values.extend(self.row.iter().map(|entry| entry.1));
            encoder.correct_depth(&mut self.values[start..], &|at| self.row[at].0 as usize);
            self.row
                .iter_mut()
                .zip(self.values.drain(start..))
                .for_each(|(entry, input)| entry.1 = input);
        }
        self.has_blanks |= !self.blanks.is_empty();
        self.row.extend(self.blanks.drain(..).map(|input| (input, BLANK)));
        if let Some(width) = self.dense_width {
            self.values.resize(start + width, 0.0);
            self.row.iter().for_each(|&(input, value)| self.values[start + input as usize] = value);
        } else {
            put_in_order(&mut self.row);
            self.indices.extend(self.row.iter().map(|&(input, _)| input));
            self.values.extend(self.row.iter().map(|&(_, value)| value));
        }
        self.row.clear();
        self.ends.push(self.values.len());
    }

    /// These rows, and then those.
    pub(super) fn then(mut self, mut later: Self) -> Self {
        let (rows, entries) = (self.ends.len() as u32, self.values.len());
        self.flags.extend(later.flags.iter().map(|&(row, at, flags)| (rows + row, at, flags)));
        self.ends.extend(later.ends.iter().map(|end| entries + end));
        self.indices.extend(std::mem::take(&mut later.indices));
        self.values.extend(later.values);
        Self { has_blanks: self.has_blanks || later.has_blanks, ..self }
    }

    pub(super) fn finish(self, width: usize) -> Inputs<'static> {
        let Self { dense_width, ends, indices, values, flags, has_blanks, .. } = self;
        let storage = match dense_width {
            Some(_) => Storage::Floats(values),
            None => {
                Storage::Sparse { starts: [0].into_iter().chain(ends).collect(), indices, values }
            }
        };
        Inputs { storage: Cow::Owned(storage), width, flags, has_blanks }
    }
}

/// The encoder sets inputs in any order, and may set one twice.
pub(super) fn put_in_order(entries: &mut Vec<(u32, f32)>) {
    entries.sort_unstable_by_key(|&(input, _)| input);
    entries.dedup_by_key(|&mut (input, _)| input);
}
