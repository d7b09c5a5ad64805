//! Dividing a stream into rows on disk to learn from, and rows in memory to be judged on.

use super::task::needs_held_out_rows;
use crate::base::Result;
use crate::fit::Job;
use crate::fit::decision::Labelled;
use crate::fit::encoding::Fitted;
use crate::fit::large::{LargeFile, Spill, TRIAL_ROWS};
use crate::model::Source;

const MOST_SHARE: f32 = 0.1;
/// What a held-out row costs besides its inputs and logits.
const ROW_BYTES: usize = 64;

/// Leaves the held-out rows in `labelled`, with the counts of the whole file, and spills the rest.
pub(super) fn divide(
    job: Job<'_>,
    stream: &dyn LargeFile,
    fitted: &Fitted,
    labelled: &mut Labelled<'_>,
) -> Result<Spill> {
    let trial = &labelled.rows[..TRIAL_ROWS.min(labelled.rows.len())];
    let row_bytes = fitted.encode(job.data, trial)?.storage().bytes() / trial.len()
        + ROW_BYTES * (1 + labelled.counts.len());
    let (of_sample, complete_below) = stream.priorities();
    let priority = |row: u32| of_sample[row as usize];
    let mut priorities: Vec<f32> = labelled.rows.iter().copied().map(priority).collect();
    priorities.sort_unstable_by(f32::total_cmp);
    let affordable = priorities.get(stream.budget().held_out() / row_bytes).copied().unwrap_or(1.0);
    let mut limit = MOST_SHARE.min(complete_below).min(affordable);

    labelled.retain(|row| priority(row) < limit);
    if !needs_held_out_rows(&job) || labelled.counts.iter().filter(|&&count| count > 0).count() < 2
    {
        limit = 0.0;
        labelled.retain(|_| false);
    }
    let spill = stream.spill(fitted.encoder(), &Source::of(job.data), Some(limit), job.observer)?;
    labelled.counts.iter_mut().zip(&spill.counts).for_each(|(count, more)| *count += more);
    Ok(spill)
}
