//! Predicting many rows at once. One row is a few chains of dependent steps, which leave the CPU
//! mostly idle. Here each step is taken for a group of rows, in the same order, so the bits agree.

use super::{Classifier, Pipeline, Prediction};

use crate::encode::{AsValue, Entries, Flags, GROUP_ROWS, MOST_ENTRIES};
use crate::error::{Error, Result, expect_size};
use crate::kernel::{GROUP, Kernel, Lists, PANEL};
use crate::layer::padded;
use crate::matrix::Rows;

const UNSUITED: Error =
    Error::Unsupported("only a classification RBM predicts a run of sparse rows");

/// A group's sums for two panels, on cache lines. They take 8 KiB of stack.
#[repr(align(64))]
struct Tile([f32; 2 * GROUP_ROWS * PANEL]);

impl Pipeline<'_> {
    /// The scratch with which [`Pipeline::predict_values`] is fastest, whatever the model.
    pub const BATCH_SCRATCH_LEN: usize = GROUP + 2 * GROUP_ROWS * PANEL + 2 * MOST_ENTRIES;
    /// Whether [`Pipeline::predict_rows`] can be used: it serves a classification RBM of classes, in floats.
    pub fn predicts_rows(&self) -> bool {
        matches!(self.classifier, Some((Classifier::ClassRbm(_), _)))
            && self.hazards.is_empty()
            && !self.encoder.is_integer()
    }

    /// Whether a value with these flags leaves its column's inputs unknown. Its row is then not
    /// one for [`Pipeline::predict_rows`].
    pub fn is_unknown(&self, column: usize, flags: Flags) -> bool {
        let rule = self.mixture().and_then(|mixture| mixture.rule(column));
        rule.is_some_and(|rule| rule.is_averaged) && self.is_blank(column, flags)
    }

    /// As [`Pipeline::predict`] for each of some sparse rows that lie one after another, with the
    /// same bits, but faster. `receive` gets each row's outcome in turn.
    pub fn predict_rows(
        &self,
        kernel: Kernel,
        rows: &Rows<'_>,
        probabilities: &mut [f32],
        receive: &mut dyn FnMut(Prediction),
    ) -> Result<()> {
        let (starts, indices, values) = rows.as_sparse().ok_or(UNSUITED)?;
        let classes = self.predicts_rows().then(|| self.classes()).ok_or(UNSUITED)?;
        rows.expect_inputs(self.encoder.inputs())?;
        expect_size("probabilities", rows.len().saturating_mul(classes), probabilities.len())?;
        let mut tile = Tile([0.0; _]);
        for (group, probabilities) in probabilities.chunks_mut(GROUP_ROWS * classes).enumerate() {
            let ends = &starts[group * GROUP_ROWS..][..=probabilities.len() / classes];
            let mut starts = [0; GROUP_ROWS + 1];
            starts.iter_mut().zip(ends).for_each(|(start, end)| *start = (end - ends[0]) as u32);
            let lists = Lists {
                starts: &starts[..ends.len()],
                indices: &indices[ends[0]..],
                values: &values[ends[0]..],
            };
            self.predict_lists(kernel, lists, &mut tile.0, probabilities, receive)?;
        }
        Ok(())
    }

    /// As [`Pipeline::encode`] and [`Pipeline::predict`] for whole rows of raw `values`, with the
    /// same bits, but faster. `scratch` may have any length: a group has as many rows as fit in it.
    ///
    /// `receive` gets each row's position, its part of `probabilities`, and its outcome and flags.
    /// The outcome is `None` for a row that this path cannot take, such as one with an unknown
    /// input. The caller then encodes and predicts that row by itself.
    pub fn predict_values<V: AsValue>(
        &self,
        kernel: Kernel,
        values: &[V],
        scratch: &mut [f32],
        probabilities: &mut [f32],
        mut receive: impl FnMut(usize, &mut [f32], Option<(Prediction, Flags)>),
    ) -> Result<()> {
        let (columns, classes) = (self.encoder.columns(), self.classes());
        let rows = probabilities.len().checked_div(classes).ok_or(UNSUITED)?;
        expect_size("probabilities", rows * classes, probabilities.len())?;
        expect_size("values", rows.saturating_mul(columns), values.len())?;
        let (room, sums) = (Entries::room(&self.encoder), padded(self.features()).min(2 * PANEL));
        let skipped = scratch.as_ptr().align_offset(align_of::<Tile>()).min(scratch.len());
        let fitting = ((scratch.len() - skipped) / (sums + 2 * room))
            .min(MOST_ENTRIES / room)
            .min(GROUP_ROWS);
        let (tile, rest) = scratch[skipped..].split_at_mut(fitting * sums);
        let (mut entries, height) =
            (Entries::new(room, &mut rest[..fitting * 2 * room]), fitting.max(1));
        let groups =
            values.chunks(height * columns).zip(probabilities.chunks_mut(height * classes));
        for (group, (values, probabilities)) in groups.enumerate() {
            let mut found = [None; GROUP_ROWS];
            // Counts need their whole row before any input is known.
            if self.predicts_rows() && fitting > 0 && self.encoder.usual_depth().is_none() {
                entries.encode(kernel, &self.encoder, values, &|column, flags| {
                    self.is_unknown(column, flags)
                });
                let (lists, mut places) = (entries.lists(values.len() / columns), found.iter_mut());
                self.predict_lists(kernel, lists, tile, probabilities, &mut |one| {
                    places.next().into_iter().for_each(|place| *place = Some(one));
                })?;
            }
            for (row, own) in probabilities.chunks_exact_mut(classes).enumerate() {
                let found = found[row].filter(|_| !entries.is_left_out[row]);
                receive(group * height + row, own, found.map(|one| (one, entries.flags[row])));
            }
        }
        Ok(())
    }

    /// Predicts up to a group of rows.
    fn predict_lists(
        &self,
        kernel: Kernel,
        lists: Lists<'_>,
        tile: &mut [f32],
        logits: &mut [f32],
        receive: &mut dyn FnMut(Prediction),
    ) -> Result<()> {
        let Some((Classifier::ClassRbm(model), decision)) = &self.classifier else {
            return Err(UNSUITED);
        };
        model.list_logits(kernel, lists, tile, logits);
        let (classes, mut contrasts) = (decision.classes.len(), [([0; 2], 0.0); GROUP_ROWS]);
        for (logits, (pair, log_odds)) in logits.chunks_exact_mut(classes).zip(&mut contrasts) {
            (*pair, *log_odds) = decision.contrast_logits(logits);
        }
        if classes == 2 {
            kernel.sigmoid(logits)
        } else {
            kernel.softmax_rows(logits, classes)
        }

        let (mixture, mut evidence) = (self.mixture(), [[0.0; GROUP]; GROUP_ROWS]);
        if let Some(mixture) = mixture {
            let (table, out) =
                (mixture.table().as_flattened(), &mut evidence[..logits.len() / classes]);
            kernel.list_product(lists, table, GROUP, Some(mixture.bias()), out.as_flattened_mut());
        }
        for ((probabilities, (pair, log_odds)), evidence) in
            logits.chunks_exact(classes).zip(contrasts).zip(&evidence)
        {
            let unfamiliar = mixture.is_some_and(|mixture| mixture.is_unfamiliar(evidence));
            receive(Prediction {
                class: decision.choose(pair, probabilities),
                log_odds,
                unfamiliar,
            });
        }
        Ok(())
    }
}
