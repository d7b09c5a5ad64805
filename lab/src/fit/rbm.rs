//! Training an RBM or NRBM: its defaults, its epochs and its checkpoints.

use std::ops::ControlFlow;

use nrbm_core::encode::Encoder;
use nrbm_core::rbm::{Arithmetic, Rbm, Settings, Trainer};
use nrbm_core::{Capacity, Kernel, Representation, Rows, Targets};

use super::encoding::{self, Preference};
use super::large::LargeFile;
use super::{Examples, Fit, Job, Numbers, Preset, Progress, Recipe, step_error};
use crate::base::{Backend, Result, message, usage};
use crate::metrics::mean;
use crate::model::{Binding, Model, Notes, Source};

const DEFAULT_HIDDEN: usize = 100;
const PAPER_EPOCHS: usize = 100;
/// By default there are enough epochs for about this many steps, within [`EPOCHS`].
const STEPS: usize = 12_000;
const EPOCHS: [usize; 2] = [10, 200];
/// Fewer rows than this train better in small batches.
const SMALL_SET: usize = 5_000;
/// Rows are grey, and not sparse or binary, when this share of their values lies well inside (0, 1).
const GREY_SHARE: f64 = 0.3;
/// The rows that the shape of the data, and the reconstruction error, are judged on.
const SAMPLE: usize = 256;
/// Fewer are taken of wide rows, so that they hold about this many values at most.
const SAMPLE_VALUES: usize = 1 << 18;
/// Saving a model, or measuring it, keeps up to this many copies of the weights.
const COPIES: usize = 2;

/// How the RBM and NMF would like a table encoded.
pub(crate) const PREFERENCE: Preference<'_> =
    Preference { numbers: Numbers::Bins, knots: None, labels: None, by_column: false };

/// A trainer's settings, and how long it runs.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) settings: Settings,
    pub(crate) epochs: usize,
}

impl Plan {
    /// The recipe's settings, with the rest from its preset.
    pub(crate) fn new(recipe: &Recipe, inputs: Examples<'_>) -> Self {
        let base = match recipe.preset {
            Preset::Paper => Settings::paper(DEFAULT_HIDDEN),
            Preset::Auto => suited_to(inputs),
        };
        Self::based_on(base, recipe, inputs)
    }

    /// The recipe's settings, with the rest from `base`.
    pub(crate) fn based_on(mut base: Settings, recipe: &Recipe, inputs: Examples<'_>) -> Self {
        base.arithmetic = Arithmetic::Int16;
        let settings = with_recipe(base, recipe);
        let usual = STEPS
            .div_ceil(inputs.rows().div_ceil(settings.batch.max(1)))
            .clamp(EPOCHS[0], EPOCHS[1]);
        let usual = if recipe.preset == Preset::Paper { PAPER_EPOCHS } else { usual };
        Self { settings, epochs: recipe.epochs.unwrap_or(usual) }
    }

    pub(crate) fn record(&self, notes: &mut Notes) {
        Recipe { epochs: Some(self.epochs), ..Recipe::of_rbm(&self.settings) }.record(notes);
    }
}

/// The defaults, from the number of rows and how grey they are.
fn suited_to(examples: Examples<'_>) -> Settings {
    let inputs = examples.at_hand;
    let (sample, mut grey) = (spread(inputs.len(), SAMPLE), 0);
    for &position in &sample {
        inputs.for_each_nonzero(position as usize, |_, value| {
            grey += usize::from((0.05..0.95).contains(&value))
        });
    }
    let mut settings = Settings::new(DEFAULT_HIDDEN);
    if grey as f64 > GREY_SHARE * (sample.len() * inputs.width()) as f64 {
        (settings.sample_visible, settings.alpha) = (false, 1.0);
    }
    if examples.rows() < SMALL_SET {
        settings.batch = 20;
    }
    settings
}

/// At most `most` positions, evenly spread over `count`.
pub(crate) fn spread(count: usize, most: usize) -> Vec<u32> {
    let taken = most.min(count).max(1);
    (0..taken).map(|index| (index * count / taken) as u32).collect()
}

pub(super) fn with_recipe(settings: Settings, recipe: &Recipe) -> Settings {
    let mut settings = recipe.over_rbm(settings);
    if recipe.kind.has_plain_machine() {
        (settings.alpha, settings.project) = (0.0, false);
    }
    settings
}

/// With a stream, the job's rows are its sample.
pub(crate) fn fit(job: Job<'_>, stream: Option<&dyn LargeFile>) -> Result<Fit> {
    let fitted =
        encoding::fit(job.data, job.rows, &job.recipe.encoding, PREFERENCE.or_papers(job.recipe))?;
    with_examples(job, stream, fitted.encoder(), &Source::of(job.data), |examples| {
        train(job, fitted.encoder(), examples, Plan::new(job.recipe, examples), None)
    })
}

fn with_examples(
    job: Job<'_>,
    stream: Option<&dyn LargeFile>,
    encoder: &Encoder<'_>,
    source: &Source,
    train: impl FnOnce(Examples<'_>) -> Result<Fit>,
) -> Result<Fit> {
    let binding = Binding::new(encoder, source, job.data)?;
    let inputs = match stream {
        None => binding.encode(job.rows)?,
        Some(_) => binding.encode(&spread(job.rows.len(), sample_rows(encoder.inputs())))?,
    };
    drop(binding);
    let spill =
        stream.map(|stream| stream.spill(encoder, source, None, job.observer)).transpose()?;
    train(Examples { at_hand: inputs.rows()?, spill: spill.as_ref(), is_shuffled: false })
}

fn sample_rows(width: usize) -> usize {
    (SAMPLE_VALUES / width.max(1)).clamp(16, SAMPLE)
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
    let encoder = model.pipeline().encoder();
    with_examples(job, stream, encoder, &model.notes().source, |examples| {
        let mut plan = Plan::new(job.recipe, examples);
        plan.settings =
            rbm.settings().map_or(plan.settings, |saved| with_recipe(saved, job.recipe));
        plan.settings.hidden = rbm.hidden();
        plan.epochs = job.recipe.epochs.or(model.notes().course.epochs).unwrap_or(plan.epochs);
        train(job, encoder, examples, plan, Some((model, rbm)))
    })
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

/// Trains on encoded rows, from random weights or from an earlier model.
pub(crate) fn train(
    job: Job<'_>,
    encoder: &Encoder<'_>,
    examples: Examples<'_>,
    mut plan: Plan,
    earlier: Option<(&Model, Rbm<'_>)>,
) -> Result<Fit> {
    let mut warnings = Vec::from_iter(examples.warning(encoder));
    let backend = job.runtime.backend();
    if plan.settings.arithmetic == Arithmetic::Int16 && backend != Backend::Builtin {
        plan.settings.arithmetic = Arithmetic::F32;
        warnings
            .push(message!("training in f32, because {} multiplies only floats", backend.name()));
    }
    let Plan { settings, epochs } = plan;
    let (rows, width, means) = (examples.rows(), examples.width(), examples.means());
    let size = |capacity| Trainer::workspace_size(&settings, capacity);
    let kept_bytes = kept_bytes(&settings, width, earlier.is_some());
    let capacity = examples.capacity(job.runtime.threads(), kept_bytes, size)?;
    let mut workspace = crate::base::memory::workspace(size(capacity)?)?;
    let mut notes = Notes::new(job.data, rows);
    plan.record(&mut notes);
    notes.course.memory = examples.spill.map(|spill| spill.budget.bytes());
    let mut trainer = match earlier {
        None => Trainer::new(&settings, capacity, &means, &mut workspace)?,
        Some((model, rbm)) => {
            let same_rows =
                model.notes().rows == notes.rows && model.pipeline().input_means() == means;
            let continues =
                same_rows && rbm.settings().is_some_and(|saved| saved.batch == settings.batch);
            notes.source = model.notes().source.clone();
            notes.course.first_step =
                if continues { model.notes().course.first_step } else { rbm.steps() };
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
    let save = |trainer: &Trainer<'_>| {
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
    let inputs = examples.at_hand;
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
            let errors = reconstruction_errors(&model, &few, job.runtime.kernel())?;
            measure = mean(errors).map(|error| ("reconstruction_error", error));
        }
        job.observer.progress(Progress { unit: "epochs", done: epoch + 1, total: epochs, measure });
        if epoch + 1 < epochs && job.observer.wants_checkpoint(epoch + 1) {
            job.observer.checkpoint(&save(&trainer)?)?;
        }
    }
    if arithmetic(&trainer) != Some(settings.arithmetic) {
        warnings
            .push(message!("the weights grew too large for 16 bits, so training went on in f32"));
    }
    Ok(Fit::new(save(&trainer)?, interrupted, measure, warnings))
}

/// Each row's mean squared difference from its reconstruction, as `core` gives it to firmware.
pub(crate) fn reconstruction_errors(
    rbm: &Rbm<'_>,
    rows: &Rows<'_>,
    kernel: Kernel,
) -> Result<Vec<f64>> {
    let (mut row, mut scratch) = (vec![0.0; rows.width()], vec![0.0; rbm.hidden()]);
    let error = |position| {
        rows.copy_row(position, &mut row);
        Ok(rbm.reconstruction_error(kernel, &row, &mut scratch)?)
    };
    (0..rows.len()).map(error).collect()
}
