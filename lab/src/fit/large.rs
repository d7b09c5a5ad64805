//! What the Boltzmann machines need of rows that do not fit in memory.

use std::ops::ControlFlow;

use nrbm_core::encode::Encoder;
use nrbm_core::{Capacity, Rows, Targets};

use super::encoding::{self, Fitted, Preference};
use super::{Job, Observer};
use crate::base::{Budget, LEAST_PATIENTS, Message, Random, Result, message};
use crate::model::Source;

/// The rows from which the size of an encoded row is judged.
pub(super) const TRIAL_ROWS: usize = 64;

/// Learns from one batch, given the targets that its rows index.
pub(crate) type Step<'a> = &'a mut dyn FnMut(Rows<'_>, Targets<'_>) -> Result<ControlFlow<()>>;

/// A file of which a job's rows are a sample.
pub(crate) trait LargeFile {
    fn budget(&self) -> Budget;

    fn rows(&self) -> usize;

    /// Gives the sample the counts of its categories and codes in the whole file.
    fn count_cells(&self, observer: &dyn Observer) -> Result<()>;

    /// The random priority of each row of the sample, and the one below which it has every row.
    fn priorities(&self) -> (&[f32], f32);

    /// Encodes every row. For a classifier, `held_out_below` is given, and rows with a lower
    /// priority, or no label, are left out.
    fn spill(
        &self,
        encoder: &Encoder<'_>,
        source: &Source,
        held_out_below: Option<f32>,
        observer: &dyn Observer,
    ) -> Result<Spill>;
}

/// Encoded rows outside memory.
pub(crate) trait Batches: Sync {
    /// Calls `step` with each batch of one epoch. All but the last are full. Fetching rows can
    /// take long, so the observer can also stop it between steps.
    fn epoch(
        &self,
        random: Random,
        batch: usize,
        observer: &dyn Observer,
        step: Step<'_>,
    ) -> Result<ControlFlow<()>>;
}

/// The rows to train on, and what a trainer must know about them.
pub(crate) struct Spill {
    pub(crate) batches: Box<dyn Batches>,
    pub(crate) budget: Budget,
    pub(crate) rows: usize,
    pub(crate) longest_row: usize,
    pub(crate) means: Vec<f32>,
    pub(crate) has_blanks: bool,
    /// The rows in each class.
    pub(crate) counts: Vec<usize>,
}

/// Fits the encoder. Of a large `file`, it has the levels that the whole would give, unless a model
/// that `needs` so many bytes has no room for them. The rarer ones then share an input, with a warning.
pub(super) fn encoder(
    job: Job<'_>,
    (rows, preference): (&[u32], Preference<'_>),
    file: Option<&dyn LargeFile>,
    needs: impl Fn(&dyn LargeFile, Capacity) -> Result<usize>,
) -> Result<(Fitted, Option<Message>)> {
    file.map_or(Ok(()), |file| file.count_cells(job.observer))?;
    let mut encoding = job.recipe.encoding.clone();
    let mut fitted = encoding::fit(job.data, rows, &encoding, preference)?;
    let Some((file, cells)) = file.zip(job.data.file_cells.get()) else {
        return Ok((fitted, None));
    };
    let fits = |fitted: &Fitted| -> Result<bool> {
        let trial =
            fitted.bind(job.data)?.encode_with_blanks(&rows[..TRIAL_ROWS.min(rows.len())])?;
        let (inputs, longest) = (fitted.encoder().inputs(), trial.rows()?.longest_row());
        // The file may have longer rows than these.
        let capacity = Capacity { row_nonzeros: inputs.min(2 * longest), ..Capacity::new(inputs) };
        Ok(file.budget().admit_model(needs(file, capacity)?).is_ok())
    };
    // Levels that even the sample shows to be common are never given up. The job is refused instead.
    let (mut least, most) =
        (encoding::usual_rows(cells.rows), LEAST_PATIENTS * cells.rows / rows.len());
    while job.recipe.encoding.min_count.is_none() && least < most && !fits(&fitted)? {
        least = most.min(least + least.div_ceil(2));
        encoding.min_count = Some(least);
        fitted = encoding::fit(job.data, rows, &encoding, preference)?;
    }
    let warning = if encoding.min_count != job.recipe.encoding.min_count {
        Some(message!(
            "levels of fewer than {} rows share an input, since a larger model would not fit in [memory]",
            least
        ))
    } else {
        (!cells.is_exact).then(|| {
            message!(
                "the rarest levels have no input, since there were too many to count in [memory]"
            )
        })
    };
    Ok((fitted, warning))
}
