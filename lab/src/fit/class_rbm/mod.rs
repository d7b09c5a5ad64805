//! Training a classification RBM with no tuning by the user.
//!
//! One member is trained on each inner fold, and judged on the rows that it never saw. Those
//! held-out predictions choose the regularisation, the calibration and the threshold. The members
//! are then joined into one machine whose log-odds are the calibrated mean of theirs.

mod candidates;
mod features;
mod held_out;
mod member;
mod merge;
mod search;
mod task;
mod temperature;
mod times;

pub(super) use task::with_recipe;

use nrbm_core::class_rbm::{Settings, Trainer};
use nrbm_core::rbm::Arithmetic;
use nrbm_core::{Capacity, Classifier};

use super::decision::{Labelled, Stages};
use super::{ClassWeights, Examples, Fit, Job, Preset, Recipe};
use crate::base::{Error, Result, message, quote, spread, usage};
use crate::fit::Numbers;
use crate::fit::encoding::{Fitted, Preference};
use crate::fit::large::{self, LargeFile};
use crate::model::{Binding, Notes, inputs};
use features::Features;
use task::Task;

/// The rows that features are designed on.
const SAMPLE: usize = 4096;

/// With a stream, the job's rows are its sample.
pub(crate) fn fit(job: Job<'_>, stream: Option<&dyn LargeFile>) -> Result<Fit> {
    let mut labelled = Labelled::new(&job)?;
    let mean_weights = labelled.mean_weights();
    let generates = with_recipe(Settings::new(1), job.recipe).generative > 0.0;
    if labelled.timing.is_some()
        && (generates
            || job.recipe.class_weights != ClassWeights::Equal
            || job.recipe.preset == Preset::Paper)
    {
        return Err(usage!(
            "[objective], [class_weights] and [preset paper] are for classes, and not for the time to an event"
        ));
    }
    if labelled.weights.is_some() && generates {
        return Err(usage!(
            "row weights need [objective discriminative], since the generative term has none"
        ));
    }
    let preference = match job.recipe.preset {
        Preset::Paper => {
            Preference { numbers: Numbers::Bins, curves: &[], ..Preference::CLASSIFIER }
        }
        Preset::Auto => Preference { labels: Some(&labelled.classes), ..Preference::CLASSIFIER },
    };
    let needs = |file: &dyn LargeFile, capacity| most_bytes(job, file.rows(), false, capacity);
    let (fitted, warning) = large::encoder(job, (&labelled.rows, preference), stream, needs)?;
    let directions = super::directions::of_inputs(fitted.encoder(), labelled.labels.positive())?;
    let spill =
        stream.map(|stream| held_out::divide(job, stream, &fitted, &mut labelled)).transpose()?;
    let is_matrix = fitted.encoder().scaling().is_some();
    let is_shuffled =
        stream.is_none() && !is_matrix && candidates::is_very_long(job.recipe, labelled.rows.len());
    if is_shuffled {
        labelled.shuffle(job.seed());
    }
    let usual = candidates::suited_to(job.recipe, [labelled.rows.len(), 2], is_matrix, 0.0).courses
        [0]
    .settings;
    let has_features =
        job.data.table().is_some() && !is_matrix && stream.is_none() && Features::suit(&usual);
    let binding = fitted.bind(job.data)?;
    let features =
        has_features.then(|| features_of(&fitted, &binding, &labelled.rows)).transpose()?;
    let inputs = match &features {
        Some(own) => {
            let recode = |column, cell: &mut _| own.recode(column, cell);
            binding.encode_as(&labelled.rows, own.width(), &recode, job.runtime)?
        }
        None => binding.encode(&labelled.rows)?,
    };
    let at_hand = inputs.rows()?.as_features();
    let examples = Examples { at_hand, spill: spill.as_ref(), is_shuffled, has_blanks: false };
    let directions =
        features.as_ref().map_or_else(|| directions.clone(), |own| own.directions(&directions));
    let (means, class_weights) = (examples.means(), class_weights(job.recipe, &labelled)?);
    // A line's mean is 0 only roughly, and a trainer takes none below that.
    let mut means = Vec::from_iter(means.into_iter().map(|mean| mean.max(0.0)));
    let counts = labelled.counts.iter().zip(&class_weights);
    let mut class_shares = Vec::from_iter(counts.map(|(&count, weight)| count as f32 * weight));
    // In a case-control sample, the cases weigh next to nothing, and the gradient would be all noise.
    // So rows are weighted only within their class, and the logits are shifted for the rest.
    let balanced = class_weights.iter().zip(mean_weights);
    let mut balanced = Vec::from_iter(balanced.map(|(&weight, mean)| weight / mean as f32));
    if labelled.timing.is_some() {
        // The baseline holds the level of the hazard, so scores start at 0.
        (class_shares, balanced) = (vec![1.0; 2], vec![1.0; 2]);
    }
    let task = Task {
        job,
        examples,
        labelled: &labelled,
        means: &means,
        class_weights: &balanced,
        class_shares: &class_shares,
        directions: &directions,
        is_matrix,
        is_picture: fitted.encoder().image().is_some(),
    };

    let mut words = Vec::new();
    let (mut ensemble, calibration, hazards, risks) = if let Some(baseline) = labelled.baseline() {
        let (ensemble, hazards, risks) = times::run(task, baseline, &mut words)?;
        let none = merge::Calibration::none(ensemble.members[0].class_bias.len());
        (ensemble, none, Some(hazards), risks)
    } else {
        let ensemble = search::run(task)?;
        let calibration = merge::Calibration::fit(task, &ensemble)?;
        let risks = calibration.positive_probabilities(task, &ensemble);
        (ensemble, calibration, None, risks)
    };
    let threshold = labelled.threshold(&job, &ensemble.held_out, &risks)?;
    if let Some(features) = &features {
        ensemble.members.iter_mut().for_each(|member| features.fold(member));
        means = features.input_means(&means);
    }
    let mut storage = Vec::new();
    let classifier =
        Classifier::ClassRbm(merge::join(&ensemble.members, &calibration, &mut storage)?);

    let mut notes = Notes::new(job.data, labelled.total());
    ensemble.record(&mut notes);
    if job.recipe.class_weights != ClassWeights::Equal {
        notes.set("class_weights", &class_weights);
    }
    let encoder = *fitted.encoder();
    let stages = Stages { encoder, representation: None, classifier, input_means: &means, hazards };
    let model = labelled.assemble(&job, stages, threshold, &mut notes)?;
    let mut warnings = Vec::from_iter(warning.into_iter().chain(labelled.note(&job)));
    if job.recipe.arithmetic == Some(Arithmetic::Int16) {
        warnings
            .push(message!("training in f32, because a classrbm's exact gradient needs floats"));
    }
    if ensemble.held_out.is_empty() && job.recipe.preset == Preset::Auto {
        warnings.push(
            message!("there are too few rows or patients to hold any out, so the probabilities are not calibrated"));
    }
    let measure = ensemble.loss.map(|loss| (labelled.loss_name(), loss));
    Ok(Fit::new(model.marked(ensemble.interrupted)?, ensemble.interrupted, measure, warnings))
}

fn features_of(fitted: &Fitted, binding: &Binding<'_, '_>, rows: &[u32]) -> Result<Features> {
    let sample = Vec::from_iter(spread(rows.len(), SAMPLE).into_iter().map(|at| rows[at as usize]));
    Ok(Features::new(fitted.encoder(), &inputs::means(&binding.encode(&sample)?.rows()?)))
}

/// The most memory that any candidate takes to train on a file of so many rows.
pub(super) fn most_bytes(
    job: Job<'_>,
    rows: usize,
    is_matrix: bool,
    capacity: Capacity,
) -> Result<usize> {
    let classes = job.data.classes()?.classes().len();
    let courses = candidates::suited_to(job.recipe, [rows, classes], is_matrix, 0.0).courses;
    courses.iter().try_fold(0, |most: usize, course| {
        let workspace = Trainer::workspace_size(&course.settings, capacity, classes)?;
        Ok(most
            .max(workspace.saturating_add(member::kept_bytes(&course.settings, capacity.inputs))))
    })
}

/// The weight of each class's rows, scaled so that the average row has 1.
fn class_weights(recipe: &Recipe, labelled: &Labelled<'_>) -> Result<Vec<f32>> {
    let mut weights = vec![1.0; labelled.counts.len()];
    match &recipe.class_weights {
        ClassWeights::Equal => return Ok(weights),
        ClassWeights::Balanced => {
            weights = labelled.counts.iter().map(|&count| 1.0 / count.max(1) as f32).collect()
        }
        ClassWeights::Named(named) => {
            for (name, weight) in named {
                let class = crate::dataset::find_class(labelled.labels.classes(), name);
                let class = class.ok_or_else(|| {
                    usage!("[class_weights] names {}, which is not a class", quote(name))
                })?;
                if !(1e-6..=1e6).contains(weight) {
                    return Err(Error::usage(format!(
                        "the weight of {} is {weight:?}, but must be from 1e-6 to 1e6",
                        quote(name)
                    )));
                }
                weights[class] = *weight;
            }
        }
    }
    let counts = weights.iter().zip(&labelled.counts);
    let total: f32 = counts.map(|(weight, &count)| weight * count as f32).sum();
    let mean = total / labelled.total() as f32;
    Ok(weights.iter().map(|weight| weight / mean).collect())
}
