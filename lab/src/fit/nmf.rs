//! Training a nonnegative matrix factorisation.

use nrbm_core::encode::Encoder;
use nrbm_core::nmf::{Settings, Trainer};
use nrbm_core::{Representation, Rows};

use super::{Fit, Job, Progress, encoding};
use crate::base::{Result, message};
use crate::model::{Model, Notes};

const DEFAULT_FACTORS: usize = 100;
const DEFAULT_EPOCHS: usize = 500;

pub(super) fn fit(job: Job<'_>) -> Result<Fit> {
    let preference = super::rbm::PREFERENCE.or_papers(job.recipe);
    let fitted = encoding::fit(job.data, job.rows, &job.recipe.encoding, preference)?;
    let inputs = fitted.encode(job.data, job.rows)?;
    let inputs = inputs.rows()?;
    train(job, fitted.encoder(), inputs, job.recipe.hidden.unwrap_or(usual_factors(&inputs)))
}

/// With as many factors as inputs or rows, each factor would merely copy one.
pub(super) fn usual_factors(inputs: &Rows<'_>) -> usize {
    (inputs.width().min(inputs.len()) / 2).clamp(1, DEFAULT_FACTORS)
}

/// Trains on encoded rows until the error settles, or for the recipe's epochs at most.
pub(super) fn train(
    job: Job<'_>,
    encoder: &Encoder<'_>,
    inputs: Rows<'_>,
    factors: usize,
) -> Result<Fit> {
    let (mut settings, total) =
        (Settings::new(factors), job.recipe.epochs.unwrap_or(DEFAULT_EPOCHS));
    settings.seed = job.seed();
    let mut workspace =
        crate::base::memory::workspace(Trainer::workspace_size(&settings, &inputs)?)?;
    let mut trainer = Trainer::new(&settings, inputs, &mut workspace)?;
    let compute = job
        .runtime
        .compute_for(inputs.len().saturating_mul(inputs.width()).saturating_mul(factors));
    let (mut done, mut measure, mut converged, mut interrupted) = (0, None, false, false);
    job.observer.learning();
    while done < total && !converged && !interrupted {
        let progress = trainer.step(&compute)?;
        (done, converged, interrupted) = (done + 1, progress.converged, job.observer.should_stop());
        measure = Some(("reconstruction_error", f64::from(progress.error) / inputs.width() as f64));
        job.observer.progress(Progress { unit: "epochs", done, total, measure });
    }
    let (mut notes, means) =
        (Notes::new(job.data, inputs.len()), crate::model::inputs::means(&inputs));
    notes.set("hidden", factors).set("epochs", done).set("seed", settings.seed);
    let learned = Representation::Nmf(trainer.model());
    let model = Model::of_representation(encoder, learned, &means, &notes)?;
    let unsettled = (!converged && !interrupted).then(|| {
        message!("the factors were still changing after {} epochs; a larger [epochs] would let them settle", total)
    });
    Ok(Fit::new(model.marked(interrupted)?, interrupted, measure, unsettled.into_iter().collect()))
}
