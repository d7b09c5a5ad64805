//! One block's gradient.
//!
//! If the block's inputs are all 0 or 1 and are sparse, the gradient is a sum of the hidden rows
//! that they select, for the data and then for the model. Otherwise the inputs are rounded to
//! bytes, and one product takes the data and the model together.

use core::ops::Range;

use super::Step;
use super::memory::{Block, Columns, Hidden, Layout, Scratch};
use crate::kernel::integer::{BAND, Marks, ONE, Pairs, Prefetch, ROW_OF_PAIRS, Start, Table, WIDE};
use crate::layer::padded;
use crate::slices::cast;

/// A product of bytes skips zeros if at most this percentage of its inputs is not zero.
const MOST_MARKED_PERCENT: usize = 55;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Words,
    MarkedBytes,
    /// This gives the same sums as `MarkedBytes`.
    DenseBytes,
}

/// One block's gradient, for any wide panel.
pub(super) struct BlockGradient<'a> {
    step: Step<'a>,
    layout: Layout,
    hidden: &'a Hidden<'a>,
    inputs: usize,
    form: Form,
    /// The gradient of the visible biases.
    pub(super) of_biases: [f32; WIDE],
}

/// A block's part of the batch.
pub(super) struct BlockData<'a> {
    pub(super) inputs: usize,
    /// The inputs as words, if the gradient is taken in bytes.
    pub(super) tile: Option<&'a [i16]>,
    pub(super) marks: &'a [u64],
}

/// The rows in one part of a batch of `rows` rows.
fn span(part: usize, rows: usize) -> Range<usize> {
    rows.min(part * WIDE)..rows.min((part + 1) * WIDE)
}

impl<'a> BlockGradient<'a> {
    /// Lays out the visible side in the scratch.
    pub(super) fn new(
        (step, layout, hidden): (Step<'a>, Layout, &'a Hidden<'a>),
        BlockData { inputs, tile, marks }: BlockData<'_>,
        own: &Block<'_>,
        scratch: &mut Scratch<'_>,
        dither: u32,
    ) -> Self {
        let mut gradient =
            Self { step, layout, hidden, inputs, form: Form::Words, of_biases: [0.0; WIDE] };
        let (Step { compute, rows, chains, .. }, height) = (step, layout.height);
        let (kernel, shares) = (compute.kernel, [1.0 / rows as f32, -1.0 / chains as f32]);
        let Some(data) = tile else {
            gradient.count_ones([marks, own.model_bits], shares, scratch);
            return gradient;
        };
        let width = inputs.next_multiple_of(BAND);
        let (sums, model) =
            (&mut gradient.of_biases[..padded(inputs)], &own.model[..chains * width]);
        kernel.add_columns(&data[..rows * height], height, shares[0] / f32::from(ONE), sums);
        kernel.add_columns(model, width, shares[1] / f32::from(ONE), sums);
        kernel.pair_inputs((data, height), (model, width), dither, scratch.pairs);
        let is_sparse =
            layout.samples_visible && gradient.mark_either([marks, own.model_bits], scratch);
        gradient.form = if is_sparse { Form::MarkedBytes } else { Form::DenseBytes };
        gradient
    }

    /// Transposes the marks of the rows in `span`, so that each input has a bit for each of those
    /// rows.
    fn transpose(&self, bits: &[u64], stride: usize, span: Range<usize>, columns: &mut Columns) {
        columns.fill(0);
        for half in 0..self.inputs.div_ceil(64) {
            let rows = bits[half * stride..][span.clone()].chunks(64);
            for (rows, columns) in rows.zip(columns.chunks_exact_mut(WIDE)) {
                self.step.compute.kernel.bits_by_column(rows, &mut columns[64 * half..][..64]);
            }
        }
    }

    /// Marks the data's ones and the model's, which also gives the biases' gradient.
    fn count_ones(&mut self, bits: [&[u64]; 2], shares: [f32; 2], scratch: &mut Scratch<'_>) {
        let Step { compute, rows, chains, .. } = self.step;
        for (part, columns) in scratch.columns[..chains.div_ceil(WIDE)].iter_mut().enumerate() {
            for (phase, count) in [rows, chains].into_iter().enumerate() {
                self.transpose(
                    bits[phase],
                    self.layout.batch,
                    span(part, count),
                    &mut columns[phase],
                );
                compute.kernel.add_counts(&columns[phase], shares[phase], &mut self.of_biases);
            }
        }
    }

    /// Marks where the data or the model is not zero. Returns whether that is worth skipping.
    fn mark_either(&self, [data, model]: [&[u64]; 2], scratch: &mut Scratch<'_>) -> bool {
        let (Step { compute, rows, chains, .. }, batch) = (self.step, self.layout.batch);
        let mut marked = 0;
        for (part, [columns, either]) in
            scratch.columns[..chains.div_ceil(WIDE)].iter_mut().enumerate()
        {
            let (of_data, of_model) = (span(part, rows), span(part, chains));
            for (half, either) in either.chunks_exact_mut(WIDE).enumerate() {
                either[..of_model.len()].copy_from_slice(&model[half * batch..][of_model.clone()]);
                either
                    .iter_mut()
                    .zip(&data[half * batch..][of_data.clone()])
                    .for_each(|(a, b)| *a |= b);
            }
            self.transpose(either, WIDE, 0..of_model.len(), columns);
            marked += compute.kernel.count_marks(columns);
        }
        marked as u64 * 100 <= (MOST_MARKED_PERCENT * self.inputs) as u64 * chains as u64
    }

    /// TileOutput the last part's sums in the square, and the others' in `carried`. Returns the last
    /// part's factors, and the totals of the rounded hidden values.
    pub(super) fn sum(
        &self,
        panel: usize,
        scratch: &mut Scratch<'_>,
        ahead: Prefetch,
    ) -> [[f32; WIDE]; 2] {
        let (Step { compute, chains, .. }, layout) = (self.step, self.layout);
        let (kernel, stride) = (compute.kernel, layout.panel_width(panel));
        let (inputs, columns) =
            (self.inputs.next_multiple_of(2), padded(layout.units_of(panel).len()));
        let (out, mut result) = (&mut scratch.square[..inputs * stride], [[0.0; WIDE]; 2]);
        scratch.carried.fill(0.0);
        for (part, marks) in scratch.columns[..chains.div_ceil(WIDE)].iter().enumerate() {
            if part > 0 {
                kernel.add_gradient(out, &result[0][..stride], scratch.carried);
            }
            let (span, marks) =
                (span(part, chains), marks.each_ref().map(|bits| Marks::new(bits, WIDE, inputs)));
            let first = layout.panel_rows(panel, span.start, layout.batch).end;
            let table = |words| Table { words, columns };
            let (left, bytes) =
                (&scratch.pairs[span.start * ROW_OF_PAIRS..], &self.hidden.bytes[first..]);
            match self.form {
                Form::Words => {
                    let ahead = ahead.halves();
                    let (of_data, of_model) =
                        self.hidden.words[2 * first..].split_at(span.len() * stride);
                    kernel.sum_marked(marks[1], None, table(of_model), Start::Zero, out, ahead[0]);
                    kernel.sum_marked(marks[0], None, table(of_data), Start::Held, out, ahead[1]);
                }
                Form::MarkedBytes => {
                    kernel.marked_gradient(marks[0], left, table(bytes), out, ahead)
                }
                Form::DenseBytes => {
                    let pairs = Pairs {
                        left,
                        strides: [1, ROW_OF_PAIRS],
                        right: cast(bytes),
                        depth: span.len(),
                        width: stride / 2,
                        columns: columns / 2,
                    };
                    kernel.dense_gradient(pairs, out, ahead);
                }
            }
            let [factors, totals] = &self.hidden.scales[panel * layout.parts() + part]
                [usize::from(self.form != Form::Words)];
            result[0][..stride].copy_from_slice(&factors[..stride]);
            result[1].iter_mut().zip(&totals[..stride]).for_each(|(all, part)| *all += part);
        }
        result
    }
}
