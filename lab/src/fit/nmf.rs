//! Training a nonnegative matrix factorisation.

use super::Examples;
use super::encoding::Preference;
use super::reconstruction::expect_variety;
use crate::model::Inputs;
use nrbm_core::encode::Encoder;
use nrbm_core::nmf::{Settings, Trainer};
use nrbm_core::{Representation, Rows};

use super::{Fit, Job, Progress, encoding};
use crate::base::{Result, message};
use crate::model::{Model, Notes};

const DEFAULT_FACTORS: usize = 100;
const DEFAULT_EPOCHS: usize = 500;
const BLANK_ROUNDS: usize = 4;

pub(super) fn fit(job: Job<'_>) -> Result<Fit> {
    let preference = Preference::FACTORS.or_papers(job.recipe);
    let fitted = encoding::fit(job.data, job.rows, &job.recipe.encoding, preference)?;
    let inputs = fitted.bind(job.data)?.encode_with_blanks(job.rows)?;
    let rows = inputs.rows()?;
    expect_variety(&rows).map_err(|error| error.in_file(job.data.name()))?;
    around_blanks(job, fitted.encoder(), &inputs, job.recipe.hidden.unwrap_or(usual_factors(&rows)))
}

/// As [`train`], for rows that may have blanks. Those start at their columns' means, and are then
/// filled by each of a few fits for the next.
pub(crate) fn around_blanks(
    job: Job<'_>,
    encoder: &Encoder<'_>,
    inputs: &Inputs<'_>,
    factors: usize,
) -> Result<Fit> {
    let examples = Examples { has_blanks: inputs.has_blanks, ..inputs.rows()?.into() };
    let (means, mut values) = (examples.means(), Vec::new());
    let mut round = |last: Option<&Fit>| {
        let so_far = last.and_then(|fit| fit.model.pipeline().representation());
        let rows = examples.complete(
            examples.at_hand,
            so_far,
            job.runtime.kernel(),
            &means,
            &mut values,
        )?;
        train(job, encoder, rows, factors, so_far)
    };
    let mut fit = round(None)?;
    for _ in 1..BLANK_ROUNDS {
        if inputs.has_blanks && !fit.interrupted {
            fit = round(Some(&fit))?;
        }
    }
    Ok(fit)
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
    earlier: Option<Representation<'_>>,
) -> Result<Fit> {
    let (mut settings, total) =
        (Settings::new(factors), job.recipe.epochs.unwrap_or(DEFAULT_EPOCHS));
    settings.seed = job.seed();
    let mut workspace =
        crate::base::memory::workspace(Trainer::workspace_size(&settings, &inputs)?)?;
    let mut trainer = match earlier {
        Some(Representation::Nmf(model)) => {
            Trainer::resume(&settings, &model, inputs, &mut workspace)?
        }
        _ => Trainer::new(&settings, inputs, &mut workspace)?,
    };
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
