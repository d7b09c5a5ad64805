//! Predicting many rows at once. One row is a few chains of dependent steps, which leave the CPU
//! mostly idle. Here each step is taken for a group of rows, in the same order, so the bits agree.

use super::{Classifier, Decision, Pipeline, Prediction, contrast};

use crate::encode::Flags;
use crate::error::{Error, Result, expect_size};
use crate::kernel::{GROUP, Kernel, Lists, PANEL};
use crate::matrix::Rows;

/// The rows in a group. Their sums take 5 KiB of stack.
const GROUP_ROWS: usize = 16;

/// A group's sums for one panel, on cache lines.
#[repr(align(64))]
struct Tile([f32; GROUP_ROWS * PANEL]);

impl Pipeline<'_> {
    /// Whether [`Pipeline::predict_rows`] can be used: it serves a classification RBM.
    pub fn predicts_rows(&self) -> bool {
        matches!(self.classifier, Some((Classifier::ClassRbm(_), _)))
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
        let (Some((Classifier::ClassRbm(model), decision)), Some((starts, indices, values))) =
            (&self.classifier, rows.as_sparse())
        else {
            return Err(Error::Unsupported(
                "only a classification RBM predicts a run of sparse rows",
            ));
        };
        rows.expect_inputs(model.shape.inputs)?;
        expect_size(
            "probabilities",
            rows.len().saturating_mul(model.classes),
            probabilities.len(),
        )?;
        let mut tile = Tile([0.0; _]);
        for (group, probabilities) in
            probabilities.chunks_mut(GROUP_ROWS * model.classes).enumerate()
        {
            let ends = &starts[group * GROUP_ROWS..][..=probabilities.len() / model.classes];
            let mut starts = [0; GROUP_ROWS + 1];
            starts.iter_mut().zip(ends).for_each(|(start, end)| *start = (end - ends[0]) as u32);
            let lists = Lists {
                starts: &starts[..ends.len()],
                indices: &indices[ends[0]..],
                values: &values[ends[0]..],
            };
            model.list_logits(kernel, lists, &mut tile.0, probabilities);
            self.decide(kernel, decision, lists, probabilities, receive);
        }
        Ok(())
    }

    /// Turns a group's logits into probabilities.
    fn decide(
        &self,
        kernel: Kernel,
        decision: &Decision<'_>,
        lists: Lists<'_>,
        logits: &mut [f32],
        receive: &mut dyn FnMut(Prediction),
    ) {
        let (classes, mut contrasts) = (decision.classes.len(), [([0; 2], 0.0); GROUP_ROWS]);
        for (logits, (pair, log_odds)) in logits.chunks_exact_mut(classes).zip(&mut contrasts) {
            *pair = contrast(decision, logits);
            *log_odds = logits[pair[0]] - logits[pair[1]];
            if classes == 2 {
                (logits[pair[0]], logits[pair[1]]) = (*log_odds, -*log_odds);
            }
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
        for ((probabilities, ([class, versus], log_odds)), evidence) in
            logits.chunks_exact(classes).zip(contrasts).zip(&evidence)
        {
            let is_chosen = classes > 2 || probabilities[class] >= decision.threshold;
            let unfamiliar = mixture.is_some_and(|mixture| mixture.is_unfamiliar(evidence));
            receive(Prediction {
                class: if is_chosen { class } else { versus },
                log_odds,
                unfamiliar,
            });
        }
    }
}
