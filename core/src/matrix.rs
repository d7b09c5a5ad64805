//! Borrowed rows of numbers, dense or sparse, checked once.

use core::ops::Range;

use crate::error::{Error, Result, expect_size};

#[derive(Clone, Copy, Debug)]
enum Storage<'a> {
    Floats(&'a [f32]),
    Pixels(&'a [u8]),
    Sparse { starts: &'a [usize], indices: &'a [u32], values: &'a [f32] },
}

/// One row, as it is stored.
#[derive(Clone, Copy)]
pub(crate) enum Row<'a> {
    Floats(&'a [f32]),
    Pixels(&'a [u8]),
    Sparse(&'a [u32], &'a [f32]),
}

/// The pixel that stands for 1.
pub(crate) const WHITE: f32 = 255.0;

/// The input that an 8-bit pixel stands for.
#[inline(always)]
pub(crate) fn pixel_value(pixel: u8) -> f32 {
    f32::from(pixel) / WHITE
}

/// Rows of finite numbers: a whole data set, or a batch picked from one without copying.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    storage: Storage<'a>,
    width: usize,
    stored: usize,
    /// The first value outside [0, 1], which most learners refuse.
    outside_unit: Option<(usize, usize)>,
    selection: Option<&'a [u32]>,
    first: usize,
    count: usize,
}

impl<'a> Rows<'a> {
    /// Row after row of `width` numbers.
    pub fn dense(values: &'a [f32], width: usize) -> Result<Self> {
        let mut rows =
            Self::whole(Storage::Floats(values), width, whole_rows(values.len(), width)?);
        rows.outside_unit = check_values(values, |at| (at / width, at % width))?;
        Ok(rows)
    }

    /// Row after row of `width` 8-bit pixels, each read as its value divided by 255.
    pub fn pixels(values: &'a [u8], width: usize) -> Result<Self> {
        Ok(Self::whole(Storage::Pixels(values), width, whole_rows(values.len(), width)?))
    }

    /// Compressed sparse rows: row `r` is `starts[r]..starts[r + 1]` of `indices` and `values`.
    /// `starts` begins with 0, and indices rise within a row.
    pub fn sparse(
        starts: &'a [usize],
        indices: &'a [u32],
        values: &'a [f32],
        width: usize,
    ) -> Result<Self> {
        expect_size("sparse values", indices.len(), values.len())?;
        if starts.first() != Some(&0) {
            return Err(Error::Indices { row: 0 });
        }
        expect_size("sparse indices", starts[starts.len() - 1], indices.len())?;
        for (row, span) in starts.windows(2).enumerate() {
            let columns = indices.get(span[0]..span[1]).ok_or(Error::Indices { row })?;
            // With no early exit, this vectorises.
            let pairs = columns.iter().zip(columns.get(1..).unwrap_or_default());
            if !pairs.fold(true, |all, (a, b)| all & (a < b))
                || columns.last().is_some_and(|&last| last as usize >= width)
            {
                return Err(Error::Indices { row });
            }
        }
        let mut rows =
            Self::whole(Storage::Sparse { starts, indices, values }, width, starts.len() - 1);
        let place =
            |at: usize| (starts.partition_point(|&start| start <= at) - 1, indices[at] as usize);
        rows.outside_unit = check_values(values, place)?;
        Ok(rows)
    }

    fn whole(storage: Storage<'a>, width: usize, stored: usize) -> Self {
        Self {
            storage,
            width,
            stored,
            outside_unit: None,
            selection: None,
            first: 0,
            count: stored,
        }
    }

    /// The stored rows with these numbers, in this order, in place of any earlier choice.
    /// [`Targets`](crate::Targets) stay indexed by stored row, so they serve every selection.
    pub fn select(self, rows: &'a [u32]) -> Result<Self> {
        match rows.iter().find(|&&row| row as usize >= self.stored) {
            Some(&row) => Err(Error::Size {
                what: "rows to select from",
                expected: row as usize + 1,
                found: self.stored,
            }),
            None => Ok(Self { selection: Some(rows), first: 0, count: rows.len(), ..self }),
        }
    }

    /// The rows at these positions. The range is cut short at the end.
    #[must_use]
    pub fn slice(self, positions: Range<usize>) -> Self {
        let end = positions.end.min(self.count);
        let start = positions.start.min(end);
        Self { first: self.first + start, count: end - start, ..self }
    }

    /// The same rows, which a classification RBM then takes even if they have values outside [0, 1].
    /// It is for features that were derived from inputs, and only the discriminative objective suits them.
    #[must_use]
    pub fn as_features(self) -> Self {
        Self { outside_unit: None, ..self }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The most values that any one of these rows stores.
    pub fn longest_row(&self) -> usize {
        (0..self.count).map(|position| self.stored_values(position)).max().unwrap_or(0)
    }

    /// Calls `visit` with the column and value of each non-zero in a row, from left to right.
    ///
    /// # Panics
    /// If `position` is not below [`Rows::len`].
    pub fn for_each_nonzero(&self, position: usize, mut visit: impl FnMut(usize, f32)) {
        let mut nonzero = |column: usize, value: f32| {
            if value != 0.0 {
                visit(column, value);
            }
        };
        match self.row(position) {
            Row::Floats(values) => {
                values.iter().enumerate().for_each(|(column, &value)| nonzero(column, value))
            }
            Row::Pixels(pixels) => pixels
                .iter()
                .enumerate()
                .for_each(|(column, &pixel)| nonzero(column, pixel_value(pixel))),
            Row::Sparse(indices, values) => indices
                .iter()
                .zip(values)
                .for_each(|(&column, &value)| nonzero(column as usize, value)),
        }
    }

    /// Writes a row out in full.
    ///
    /// # Panics
    /// If `position` is not below [`Rows::len`], or `out` is not [`Rows::width`] long.
    pub fn copy_row(&self, position: usize, out: &mut [f32]) {
        assert_eq!(out.len(), self.width);
        match self.row(position) {
            Row::Floats(values) => out.copy_from_slice(values),
            Row::Pixels(pixels) => {
                out.iter_mut().zip(pixels).for_each(|(out, &pixel)| *out = pixel_value(pixel))
            }
            Row::Sparse(..) => {
                out.fill(0.0);
                self.for_each_nonzero(position, |column, value| out[column] = value);
            }
        }
    }

    /// Adds each column's total to `sums`, in row order.
    ///
    /// # Panics
    /// If `sums` is not [`Rows::width`] long.
    pub fn add_column_sums(&self, sums: &mut [f64]) {
        assert_eq!(sums.len(), self.width);
        for position in 0..self.count {
            match self.row(position) {
                Row::Floats(values) => {
                    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value))
                }
                Row::Pixels(pixels) => sums
                    .iter_mut()
                    .zip(pixels)
                    .for_each(|(sum, &pixel)| *sum += f64::from(pixel_value(pixel))),
                Row::Sparse(..) => self
                    .for_each_nonzero(position, |column, value| sums[column] += f64::from(value)),
            }
        }
    }

    /// The number of rows before any selection, which is how many targets there are.
    pub(crate) fn stored_rows(&self) -> usize {
        self.stored
    }

    /// Which stored row is at `position`.
    fn source(&self, position: usize) -> usize {
        assert!(position < self.count);
        let at = self.first + position;
        self.selection.map_or(at, |selection| selection[at] as usize)
    }

    /// Which stored row is at each position.
    #[inline]
    pub fn sources(&self) -> impl Iterator<Item = usize> + use<'a> {
        let selection = self.selection;
        (self.first..self.first + self.count)
            .map(move |at| selection.map_or(at, |selection| selection[at] as usize))
    }

    #[inline(always)]
    pub(crate) fn row(&self, position: usize) -> Row<'a> {
        let row = self.source(position);
        match self.storage {
            Storage::Floats(values) => Row::Floats(&values[row * self.width..][..self.width]),
            Storage::Pixels(pixels) => Row::Pixels(&pixels[row * self.width..][..self.width]),
            Storage::Sparse { starts, indices, values } => {
                let span = starts[row]..starts[row + 1];
                Row::Sparse(&indices[span.clone()], &values[span])
            }
        }
    }

    /// The starts, indices and values, if these are sparse rows that lie one after another.
    pub(crate) fn as_sparse(&self) -> Option<(&'a [usize], &'a [u32], &'a [f32])> {
        match (self.storage, self.selection) {
            (Storage::Sparse { starts, indices, values }, None) => {
                Some((&starts[self.first..], indices, values))
            }
            _ => None,
        }
    }

    pub(crate) fn is_sparse(&self) -> bool {
        matches!(self.storage, Storage::Sparse { .. })
    }

    fn stored_values(&self, position: usize) -> usize {
        match self.row(position) {
            Row::Sparse(indices, _) => indices.len(),
            _ => self.width,
        }
    }

    /// Counts the non-zeros of a training set. It is refused if it has no rows, or 2^31 or more.
    pub(crate) fn training_nonzeros(&self) -> Result<u64> {
        if self.is_empty() {
            return Err(Error::Size { what: "row at least", expected: 1, found: 0 });
        }
        i32::try_from(self.count).map_err(|_| Error::TooLarge)?;
        let in_row = |position| match self.row(position) {
            Row::Floats(values) | Row::Sparse(_, values) => {
                values.iter().filter(|&&value| value != 0.0).count()
            }
            Row::Pixels(pixels) => pixels.iter().filter(|&&pixel| pixel != 0).count(),
        };
        Ok((0..self.count).map(|position| in_row(position) as u64).sum())
    }

    /// Refuses rows of another width, or with values outside [0, 1].
    pub(crate) fn expect_inputs(&self, width: usize) -> Result<()> {
        expect_size("inputs in each row", width, self.width)?;
        self.outside_unit.map_or(Ok(()), |(row, column)| Err(Error::Value { row, column }))
    }
}

fn whole_rows(values: usize, width: usize) -> Result<usize> {
    if width == 0 {
        return Err(Error::Size { what: "column at least", expected: 1, found: 0 });
    }
    expect_size("values, to fill whole rows", values.next_multiple_of(width), values)?;
    Ok(values / width)
}

/// Refuses values that are not finite, and finds the first outside [0, 1].
fn check_values(
    values: &[f32],
    place: impl Fn(usize) -> (usize, usize),
) -> Result<Option<(usize, usize)>> {
    let Some(outside) = first_outside_unit(values) else { return Ok(None) };
    match values.iter().position(|value| !value.is_finite()).map(&place) {
        Some((row, column)) => Err(Error::Value { row, column }),
        None => Ok(Some(place(outside))),
    }
}

/// The position of the first value that is not in [0, 1].
#[inline]
pub(crate) fn first_outside_unit(values: &[f32]) -> Option<usize> {
    let inside = |value: &f32| (*value >= 0.0) & (*value <= 1.0);
    // A scan with no early exit vectorises. The slower search runs only if there is one to find.
    if values.iter().fold(true, |all, value| all & inside(value)) {
        None
    } else {
        values.iter().position(|value| !inside(value))
    }
}
