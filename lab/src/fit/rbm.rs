//! Training an RBM or NRBM: its start, its epochs and its checkpoints.

use crate::base::LEAST_PATIENTS;
use crate::metrics::deviation;
use std::ops::ControlFlow;

use nrbm_core::encode::Encoder;
use nrbm_core::rbm::{Arithmetic, Rbm, Settings, Trainer};
use nrbm_core::{Capacity, Representation, Rows, Targets};

use super::course::{DEFAULT_HIDDEN, MOMENTUM, Plan, Task, fallen, with_recipe};
use super::encoding::{self, Preference};
use super::large::{self, LargeFile};
use super::reconstruction::{expect_variety, reconstruction_errors, variances};
use super::start::{self, Parts};
use super::{Examples, Fit, Job, Progress, Recipe, Start, step_error};
use crate::base::{Backend, Message, Result, caution, message, note, spread, usage};
use crate::metrics::mean;
use crate::model::{Binding, Model, Notes, Source};

/// The rows that the reconstruction error is judged on.
const SAMPLE: usize = 256;
/// Fewer are taken of wide rows, so that they hold about this many values at most.
const SAMPLE_VALUES: usize = 1 << 18;
/// Saving a model, or measuring it, keeps up to this many copies of the weights.
const COPIES: usize = 2;
/// A fit that leaves more of the variance than this has learned next to nothing.
const UNLEARNED: f64 = 0.98;

/// The weights that training begins with.
pub(crate) enum Origin<'a> {
    Random,
    Parts(Parts),
    Earlier(&'a Model, Rbm<'a>),
}

/// With a stream, the job's rows are its sample.
pub(crate) fn fit(job: Job<'_>, stream: Option<&dyn LargeFile>) -> Result<Fit> {
    let needs = |_: &dyn LargeFile, capacity| most_bytes(job.recipe, None, capacity);
    let (fitted, warning) =
        large::encoder(job, (job.rows, Preference::MACHINE.or_papers(job.recipe)), stream, needs)?;
    let (encoder, source, hidden) =
        (fitted.encoder(), Source::of(job.data), job.recipe.hidden.unwrap_or(DEFAULT_HIDDEN));
    let room = stream.map_or(usize::MAX, |stream| stream.budget().start());
    let binding = fitted.bind(job.data)?;
    let origin = origin(job, encoder, &binding, [hidden, room], 0)?;
    let is_refused = job.recipe.start == Some(Start::Nmf) && matches!(origin, Origin::Random);
    let mut fit = with_examples(job, stream, (encoder, &source, binding), |examples| {
        if stream.is_none_or(|stream| stream.rows() <= examples.at_hand.len()) {
            expect_variety(&examples.at_hand).map_err(|error| error.in_file(job.data.name()))?;
        }
        let task = match &origin {
            Origin::Parts(parts)
                if parts.started == hidden
                    && !start::is_shaded_picture(encoder, &examples.at_hand) =>
            {
                Task::Refining
            }
            Origin::Parts(_) => Task::Completing,
            _ => Task::Learning,
        };
        let mut fit = train(job, encoder, examples, Plan::new(job.recipe, examples, task), origin)?;
        fit.warnings.extend(unlearned(job, &fit, examples)?);
        Ok(fit)
    })?;
    fit.warnings.extend(warning);
    fit.warnings.extend(is_refused.then(|| message!("the weights began at random, since too few inputs vary or an NMF would not fit in [memory]")));
    Ok(fit)
}

/// The first pass over rows that come a few at a time, at a rate that later passes can keep.
pub(super) fn begin(job: Job<'_>) -> Result<Fit> {
    let preference =
        Preference { has_more_rows: true, ..Preference::MACHINE.or_papers(job.recipe) };
    let fitted = encoding::fit(job.data, job.rows, &job.recipe.encoding, preference)?;
    with_examples(
        job,
        None,
        (fitted.encoder(), &Source::of(job.data), fitted.bind(job.data)?),
        |examples| {
            let recipe =
                Recipe { momentum: job.recipe.momentum.or(Some(0.0)), ..job.recipe.clone() };
            let mut plan = Plan::new(&recipe, examples, Task::Learning);
            plan.settings.batch = recipe.batch.unwrap_or(plan.settings.batch.max(20));
            train(job, fitted.encoder(), examples, plan, Origin::Random)
        },
    )
}

/// Trains afresh on the job's rows, as a model was trained. The start depends on the `draw`.
#[cfg(feature = "analysis")]
pub(crate) fn repeat(job: Job<'_>, model: &Model, settings: Settings, draw: u64) -> Result<Fit> {
    let (encoder, notes) = (model.pipeline().encoder(), model.notes());
    let start = Some(if notes.course.is_from_nmf { Start::Nmf } else { Start::Random });
    let job = Job { recipe: &Recipe { start, ..job.recipe.clone() }, ..job };
    let binding = model.bind(job.data, job.rows)?;
    let origin = origin(job, encoder, &binding, [settings.hidden, usize::MAX], draw)?;
    with_examples(job, None, (encoder, &notes.source, binding), |examples| {
        let seen =
            notes.course.epochs.unwrap_or(1).saturating_mul(notes.rows.unwrap_or(examples.rows()));
        let settings = {
            let mut own = settings;
            own.seed = draw;
            own
        };
        let plan = Plan {
            settings,
            epochs: seen.div_ceil(examples.rows()),
            falls: notes.course.falls_from.is_some(),
        };
        train(job, encoder, examples, plan, origin)
    })
}

/// The parts of an NMF of some rows, if the job starts from those and has `room` to.
fn origin(
    job: Job<'_>,
    encoder: &Encoder<'_>,
    binding: &Binding<'_, '_>,
    [hidden, room]: [usize; 2],
    draw: u64,
) -> Result<Origin<'static>> {
    let encode = |positions: &[u32]| {
        binding
            .encode_with_blanks(&Vec::from_iter(positions.iter().map(|&at| job.rows[at as usize])))
    };
    let trial = encode(&spread(job.rows.len(), 16))?;
    let (few, mut nonzeros) = (trial.rows()?, 0);
    if !start::is_wanted(job, encoder, &few, hidden) {
        return Ok(Origin::Random);
    }
    (0..few.len()).for_each(|row| few.for_each_nonzero(row, |_, _| nonzeros += 1));
    let mut positions = start::sample(job.rows.len(), nonzeros / few.len());
    // Each row is held as it was encoded, as it is weighted, twice as the NMF lists it, and as its factors.
    let row_bytes = (trial.storage().bytes() + 24 * nonzeros) / few.len() + 32 * (hidden + 32);
    positions = Vec::from_iter(
        spread(positions.len(), room / 2 / row_bytes).into_iter().map(|at| positions[at as usize]),
    );
    let sample = encode(&positions)?;
    let (rows, mut values) = (sample.rows()?, Vec::new());
    let examples = Examples { has_blanks: sample.has_blanks, ..rows.into() };
    let rows =
        examples.complete(rows, None, job.runtime.kernel(), &examples.means(), &mut values)?;
    Ok(Parts::find(job, &rows, [hidden, room.saturating_sub(sample.storage().bytes())], draw)?
        .map_or(Origin::Random, Origin::Parts))
}

fn with_examples(
    job: Job<'_>,
    stream: Option<&dyn LargeFile>,
    (encoder, source, binding): (&Encoder<'_>, &Source, Binding<'_, '_>),
    train: impl FnOnce(Examples<'_>) -> Result<Fit>,
) -> Result<Fit> {
    let inputs = match stream {
        None => binding.encode_with_blanks(job.rows)?,
        Some(_) => {
            binding.encode_with_blanks(&spread(job.rows.len(), sample_rows(encoder.inputs())))?
        }
    };
    drop(binding);
    let spill =
        stream.map(|stream| stream.spill(encoder, source, None, job.observer)).transpose()?;
    let has_blanks = spill.as_ref().map_or(inputs.has_blanks, |spill| spill.has_blanks);
    train(Examples {
        at_hand: inputs.rows()?,
        spill: spill.as_ref(),
        is_shuffled: false,
        has_blanks,
    })
}

pub(crate) fn resume(job: Job<'_>, model: &Model, stream: Option<&dyn LargeFile>) -> Result<Fit> {
    let (Some(Representation::Rbm(rbm)), None) =
        (model.pipeline().representation(), model.pipeline().classifier())
    else {
        return Err(usage!("only an rbm or nrbm can be resumed, and this is a {}", model.kind()));
    };
    if job.recipe.hidden.is_some_and(|hidden| hidden != rbm.hidden()) {
        return Err(usage!("the checkpoint has {} hidden units; leave out [hidden]", rbm.hidden()));
    }
    let (encoder, notes) = (model.pipeline().encoder(), model.notes());
    with_examples(
        job,
        stream,
        (encoder, &notes.source, model.bind(job.data, job.rows)?),
        |examples| {
            let mut plan = Plan::new(job.recipe, examples, Task::Refining);
            if let Some(saved) = rbm.settings() {
                plan.settings = with_recipe(saved, job.recipe);
                plan.falls = notes.course.falls_from.is_some() && job.recipe.rate.is_none();
            }
            plan.settings.hidden = rbm.hidden();
            plan.epochs = job.recipe.epochs.or(notes.course.epochs).unwrap_or(plan.epochs);
            train(job, encoder, examples, plan, Origin::Earlier(model, rbm))
        },
    )
}

/// A warning if the model rebuilds its rows no better than their means do.
fn unlearned(job: Job<'_>, fit: &Fit, examples: Examples<'_>) -> Result<Option<Message>> {
    let pipeline = fit.model.pipeline();
    let (Some(learned @ Representation::Rbm(rbm)), false) =
        (pipeline.representation(), fit.interrupted)
    else {
        return Ok(None);
    };
    let (sample, mut values) =
        (spread(examples.at_hand.len(), sample_rows(examples.width()).min(64)), Vec::new());
    let (kernel, means) = (job.runtime.kernel(), pipeline.input_means());
    let rows = examples.complete(
        examples.at_hand.select(&sample)?,
        Some(learned),
        kernel,
        means,
        &mut values,
    )?;
    let error: f64 = reconstruction_errors(&rbm, &rows, kernel)?.iter().sum();
    Ok((error > UNLEARNED * variances(&rows, means).sum::<f64>()).then(|| {
        let cause = match job.recipe {
            Recipe { epochs: Some(_), .. } | Recipe { rate: Some(_), .. } => {
                message!("it may need more [epochs], or another [rate]")
            }
            Recipe { encoding, .. } if encoding.scaling.is_some() => {
                message!("the values may be too faint on this [scale]")
            }
            _ => message!("the columns may have little in common, which [:dimension] tests"),
        };
        caution!(
            "the model explains next to none of the variance, so its parts and features mean little"
        )
        .with_remedy(cause)
    }))
}

fn sample_rows(width: usize) -> usize {
    (SAMPLE_VALUES / width.max(1)).clamp(16, SAMPLE)
}

/// The memory of the models that are kept beside the trainer.
fn kept_bytes(settings: &Settings, width: usize, resumes: bool) -> usize {
    let copies = COPIES + usize::from(resumes) + usize::from(settings.momentum != 0.0);
    (4 * copies * width).saturating_mul(settings.hidden)
}

/// The most memory that training takes, whichever defaults the rows turn out to suit.
pub(super) fn most_bytes(
    recipe: &Recipe,
    earlier: Option<&Model>,
    capacity: Capacity,
) -> Result<usize> {
    let mut base = Settings::new(DEFAULT_HIDDEN);
    base.arithmetic = Arithmetic::Int16;
    base.momentum = if Plan::is_short(recipe) { MOMENTUM } else { 0.0 };
    if let Some(Representation::Rbm(rbm)) =
        earlier.and_then(|model| model.pipeline().representation())
    {
        base = rbm.settings().unwrap_or(base);
        base.hidden = rbm.hidden();
    }
    let mut most = 0;
    for sample_visible in [false, true] {
        base.sample_visible = sample_visible;
        let settings = with_recipe(base, recipe);
        let kept = kept_bytes(&settings, capacity.inputs, earlier.is_some());
        most = most.max(Trainer::workspace_size(&settings, capacity)?.saturating_add(kept));
    }
    Ok(most)
}

/// Trains on encoded rows, from any origin.
pub(crate) fn train(
    job: Job<'_>,
    encoder: &Encoder<'_>,
    examples: Examples<'_>,
    mut plan: Plan,
    origin: Origin<'_>,
) -> Result<Fit> {
    let mut warnings = Vec::new();
    let backend = job.runtime.backend();
    if plan.settings.arithmetic == Arithmetic::Int16 && backend != Backend::Builtin {
        plan.settings.arithmetic = Arithmetic::F32;
        warnings
            .push(message!("training in f32, because {} multiplies only floats", backend.name()));
    }
    let (Plan { settings, epochs, .. }, kernel) = (plan, job.runtime.kernel());
    let (rows, width, means) = (examples.rows(), examples.width(), examples.means());
    let size = |capacity| Trainer::workspace_size(&settings, capacity);
    let kept_bytes = kept_bytes(&settings, width, matches!(origin, Origin::Earlier(..)));
    let capacity = examples.capacity(job.runtime.threads(), kept_bytes, size)?;
    let mut workspace = crate::base::memory::workspace(size(capacity)?)?;
    let mut notes = Notes::new(job.data, rows);
    plan.record(&mut notes);
    notes.course.memory = examples.spill.map(|spill| spill.budget.bytes());
    let (inputs, mut values) = (examples.at_hand, Vec::new());
    notes.total_sd = total_sd(&inputs);
    let mut trainer = match origin {
        Origin::Random => Trainer::new(&settings, capacity, &means, &mut workspace)?,
        Origin::Parts(parts) => {
            notes.course.is_from_nmf = true;
            let (sample, mut storage) = (spread(inputs.len(), SAMPLE), Vec::new());
            let sample =
                examples.complete(inputs.select(&sample)?, None, kernel, &means, &mut values)?;
            let rbm = parts.machine(job, sample, (&means, settings.hidden_bias), &mut storage)?;
            Trainer::resume(&settings, capacity, &rbm, &means, &mut workspace)?
        }
        Origin::Earlier(model, rbm) => {
            let same_rows =
                model.notes().rows == notes.rows && model.pipeline().input_means() == means;
            let continues =
                same_rows && rbm.settings().is_some_and(|saved| saved.batch == settings.batch);
            notes.source = model.notes().source.clone();
            notes.course.first_step =
                if continues { model.notes().course.first_step } else { rbm.steps() };
            let course = model.notes().course;
            notes.course.is_from_nmf = course.is_from_nmf;
            if plan.falls && continues {
                // Another total makes a further course, over which the rate falls again.
                let done = rbm.steps().saturating_sub(course.first_step) as usize;
                notes.course.falls_from = course
                    .falls_from
                    .filter(|&from| course.epochs == Some(epochs) && from <= done)
                    .or(Some(done));
            }
            if !continues {
                warnings.push(message!("the rows or the batch differ from the checkpoint's, so epochs are counted from now"));
            }
            if continues && model.notes().course.memory != notes.course.memory {
                warnings.push(message!("[memory] is not that of the checkpoint, so the rows come in another order than in an unbroken run"));
            }
            Trainer::resume(&settings, capacity, &rbm, &means, &mut workspace)?
        }
    };
    let arithmetic = |trainer: &Trainer<'_>| trainer.model().settings().map(|used| used.arithmetic);
    let save = |trainer: &mut Trainer<'_>| {
        // A checkpoint holds the rate that its course began with.
        trainer.set_rate(settings.rate)?;
        let mut notes = notes.clone();
        Recipe { arithmetic: arithmetic(trainer), ..Recipe::default() }.record(&mut notes);
        Model::of_representation(encoder, Representation::Rbm(trainer.model()), &means, &notes)
    };

    let batches = rows.div_ceil(settings.batch);
    let done = usize::try_from(trainer.model().steps().saturating_sub(notes.course.first_step))
        .unwrap_or(usize::MAX);
    if done / batches >= epochs {
        return Err(usage!(
            "the checkpoint has had {} epochs already; [epochs] is the total, so give a larger one",
            done / batches
        ));
    }
    let compute = job.runtime.compute_for(settings.batch.min(rows) * width * settings.hidden);
    let sample = spread(inputs.len(), sample_rows(width).min(rows / 16).max(8));
    let positions: Vec<u32> = (0..inputs.len() as u32).collect();
    let (mut measure, mut interrupted) = (None, false);
    job.observer.count("epochs", done / batches, epochs);
    job.observer.learning();
    for epoch in done / batches..epochs {
        let mut skipped = 0..done.saturating_sub(epoch * batches);
        let step = |batch: Rows<'_>, _: Targets<'_>| {
            if job.observer.should_stop() {
                return Ok(ControlFlow::Break(()));
            } else if skipped.next().is_none() {
                if let Some(from) = notes.course.falls_from {
                    let done = (trainer.model().steps() - notes.course.first_step) as usize;
                    trainer.set_rate(fallen(
                        settings.rate,
                        done - from,
                        epochs * batches - from,
                    ))?;
                }
                let so_far = Some(Representation::Rbm(trainer.model()));
                let batch = examples.complete(batch, so_far, kernel, &means, &mut values)?;
                let stepped = trainer.step(&compute, batch);
                stepped.map_err(|error| step_error(error, epoch, settings.rate))?;
            }
            Ok(ControlFlow::Continue(()))
        };
        let (in_memory, order) = ((&positions[..], Targets::classes(&[])), (settings.seed, epoch));
        interrupted =
            examples.epoch(in_memory, order, settings.batch, job.observer, step)?.is_break();
        if interrupted {
            break;
        }
        // A row costs about a fifth of a step to measure, so until the end only a few are, now and then.
        if (epoch + 1) % 200usize.div_ceil(batches) == 0 || epoch + 1 == epochs {
            let stride = if epoch + 1 < epochs { 16 } else { 1 };
            let few = Vec::from_iter(sample.iter().copied().step_by(stride));
            let (model, few) = (trainer.model(), inputs.select(&few)?);
            let few = examples.complete(
                few,
                Some(Representation::Rbm(model)),
                kernel,
                &means,
                &mut values,
            )?;
            let errors = reconstruction_errors(&model, &few, kernel)?;
            measure = mean(errors).map(|error| ("reconstruction_error", error));
        }
        job.observer.progress(Progress { unit: "epochs", done: epoch + 1, total: epochs, measure });
        if epoch + 1 < epochs && job.observer.wants_checkpoint(epoch + 1) {
            job.observer.checkpoint(&save(&mut trainer)?)?;
        }
    }
    if arithmetic(&trainer) != Some(settings.arithmetic) {
        warnings.push(note!("the weights grew too large for 16 bits, so training went on in f32"));
    }
    Ok(Fit::new(save(&mut trainer)?, interrupted, measure, warnings))
}

/// The SD of some rows' totals, and at least 1, if there are enough rows to keep such a figure.
fn total_sd(rows: &Rows<'_>) -> Option<f32> {
    let total = |row: u32| {
        let mut sum = 0.0;
        rows.for_each_nonzero(row as usize, |_, value| sum += f64::from(value));
        sum
    };
    let totals = Vec::from_iter(spread(rows.len(), SAMPLE).into_iter().map(total));
    deviation(&totals).filter(|_| rows.len() >= LEAST_PATIENTS).map(|sd| sd.max(1.0) as f32)
}
