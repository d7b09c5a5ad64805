//! Training a Boltzmann machine on rows that come a batch at a time, and only once.

use nrbm_core::encode::Encoder;
use nrbm_core::mixture::Mixture;
use nrbm_core::{Classifier, Decision, Pipeline, Representation, Rows, Targets, class_rbm, rbm};

use super::decision::decision;
use super::encoding::{self, Preference};
use super::{Fit, Job, Observer, Recipe, Setting, step_error};
use crate::base::memory::workspace;
use crate::base::{Random, Result, Runtime, input, quote, usage};
use crate::dataset::{Dataset, find_class};
use crate::metrics::Threshold;
use crate::model::inputs::{capacity, columns, means};
use crate::model::{Binding, Model, ModelKind, Notes};

const DEFAULT_HIDDEN: usize = 100;
/// Settings that are met by looking at all the rows, or at rows held out.
const NEED_ALL_ROWS: [&str; 5] =
    ["class-weights", "integer", "max-bytes", "members", "sensitivity"];

/// Makes one pass over the rows, from an earlier model or from random weights.
///
/// The first rows fix the encoder and the model of blanks, so they should be typical. They also fix
/// the classes, and [`Dataset::alike`] can give them more than they hold. Nothing is held out, so a
/// classification RBM is neither tuned nor calibrated, and its threshold is the recipe's, the
/// earlier one or 0.5.
pub fn partial_fit(
    earlier: Option<&Model>,
    data: &Dataset,
    recipe: &Recipe,
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Fit> {
    let (rows, recipe) = (data.all_rows(), &Recipe { epochs: Some(1), ..recipe.clone() });
    let job = Job::new(data, &rows, recipe, runtime, observer)?;
    if data.weights().0.is_some()
        || data.times().is_some()
        || earlier.is_some_and(|model| model.horizons().is_some())
    {
        return Err(usage!("row weights and times need all the rows at once"));
    }
    let units = earlier.map(|model| model.pipeline().features());
    if let Some((units, _)) = units.zip(recipe.hidden).filter(|(own, asked)| own != asked) {
        return Err(usage!(
            "the model has {} hidden units; leave out [hidden], or start afresh",
            units
        ));
    }
    let stages = earlier
        .map(|model| (model, model.pipeline().representation(), model.pipeline().classifier()));
    let model = match (recipe.kind, stages) {
        (kind, None) if kind.can_be_resumed() => return super::rbm::begin(job),
        (kind, Some((model, Some(Representation::Rbm(machine)), None)))
            if kind.can_be_resumed() =>
        {
            continue_rbm(job, model, &machine)
        }
        (ModelKind::ClassRbm, None) => start_classifier(job),
        (ModelKind::ClassRbm, Some((model, None, Some(Classifier::ClassRbm(machine))))) => {
            continue_classifier(job, model, &machine)
        }
        (kind, _) => {
            Err(usage!("{} needs all its rows at once", earlier.map_or(kind, Model::kind)))
        }
    };
    Ok(Fit::new(model?, false, None, Vec::new()))
}

fn continue_rbm(job: Job<'_>, earlier: &Model, machine: &rbm::Rbm<'_>) -> Result<Model> {
    let encoded =
        earlier.encode(&earlier.bind(job.data, job.rows)?, job.rows, job.runtime.kernel())?;
    let inputs = encoded.rows()?;
    let base = machine.settings().unwrap_or(rbm::Settings::new(machine.hidden()));
    let settings = super::course::with_recipe(base, job.recipe);
    let (mut notes, means) = pooled(earlier, &inputs);
    Recipe::of_rbm(&settings).record(&mut notes);
    let capacity = capacity(&inputs, job.runtime.threads());
    let mut workspace = workspace(rbm::Trainer::workspace_size(&settings, capacity)?)?;
    let mut trainer = rbm::Trainer::resume(&settings, capacity, machine, &means, &mut workspace)?;
    let compute = job.runtime.compute_for(settings.batch * inputs.width() * settings.hidden);
    one_pass(job, inputs, settings.batch, Random::new(settings.seed, machine.steps()), |batch| {
        trainer.step(&compute, batch).map_err(|error| step_error(error, 0, settings.rate))
    })?;
    let learned = Representation::Rbm(trainer.model());
    Model::of_representation(earlier.pipeline().encoder(), learned, &means, &notes)
}

fn start_classifier(job: Job<'_>) -> Result<Model> {
    let given = |name: &&str| Setting::find(name).and_then(|one| one.get(job.recipe)).is_some();
    let kappa = (job.recipe.threshold == Some(Threshold::BestKappa)).then_some("threshold");
    if let Some(name) = NEED_ALL_ROWS.into_iter().find(given).or(kappa) {
        return Err(usage!(
            "[{}] needs all the rows at once; leave it out",
            name.replace('-', "_")
        ));
    }
    let labels = job.data.classes()?;
    let (rows, classes) =
        labelled(job, &Vec::from_iter(labels.classes().iter().map(String::as_str)))?;
    let preference = Preference { has_more_rows: true, ..Preference::CLASSIFIER };
    let fitted = encoding::fit(job.data, &rows, &job.recipe.encoding, preference)?;
    let encoded = fitted.encode(job.data, &rows)?;
    let inputs = encoded.rows()?;

    let mut storage = Vec::new();
    let decision = decision(labels, &mut storage)?;
    let (notes, means) = (Notes::new(job.data, rows.len()), means(&inputs));
    let mut words = Vec::new();
    let mixture = super::mixture::fit(&job, fitted.encoder(), (&means, rows.len()), &mut words)?;
    Pass { job, encoder: *fitted.encoder(), decision, mixture, inputs, classes, notes, means }
        .learn(None)
}

fn continue_classifier(
    job: Job<'_>,
    earlier: &Model,
    machine: &class_rbm::ClassRbm<'_>,
) -> Result<Model> {
    let (encoder, decision) = (*earlier.pipeline().encoder(), earlier.pipeline().decision());
    let decision = decision.expect("a classifier has a decision");
    let (rows, classes) = labelled(job, &earlier.class_names())?;
    let encoded = Binding::new(&encoder, &earlier.notes().source, job.data)?.encode(&rows)?;
    let inputs = encoded.rows()?;
    let (notes, means) = pooled(earlier, &inputs);
    let mixture = earlier.pipeline().mixture();
    Pass { job, encoder, decision, mixture, inputs, classes, notes, means }.learn(Some(machine))
}

/// The rows that have a label, and its position among these classes.
fn labelled(job: Job<'_>, classes: &[&str]) -> Result<(Vec<u32>, Vec<u32>)> {
    let labels = job.data.labels().ok_or_else(|| usage!("this needs labels; give [label]"))?;
    let position = |name: &String| {
        let found = find_class(classes, name).map(|class| class as u32);
        found.ok_or_else(|| input!("the label {} is not one of the model's classes", quote(name)))
    };
    let positions = labels.classes().iter().map(position).collect::<Result<Vec<_>>>()?;
    let (rows, own) = labels.labelled(job.rows);
    if rows.is_empty() {
        return Err(input!("every label is missing"));
    }
    Ok((rows, own.into_iter().map(|class| positions[class as usize]).collect()))
}

/// What a classification RBM learns from, and what is saved with it.
struct Pass<'a> {
    job: Job<'a>,
    encoder: Encoder<'a>,
    decision: Decision<'a>,
    mixture: Option<Mixture<'a>>,
    inputs: Rows<'a>,
    classes: Vec<u32>,
    notes: Notes,
    means: Vec<f32>,
}

impl Pass<'_> {
    fn learn(self, earlier: Option<&class_rbm::ClassRbm<'_>>) -> Result<Model> {
        use class_rbm::{Settings, Trainer};
        let Self { job, encoder, mut decision, mixture, inputs, classes, mut notes, means } = self;
        if columns(&encoder).any(|column| column.meaning().direction().is_some()) {
            return Err(usage!("a model with directions needs all its rows at once"));
        }
        let usual = Settings::new(earlier.map_or(DEFAULT_HIDDEN, |machine| machine.rbm().hidden()));
        let base = earlier.and_then(|machine| machine.settings()).unwrap_or(usual);
        let settings = super::class_rbm::with_recipe(base, job.recipe);
        let (capacity, count) = (capacity(&inputs, job.runtime.threads()), decision.classes.len());
        let mut workspace = workspace(Trainer::workspace_size(&settings, capacity, count)?)?;
        let mut trainer = match earlier {
            Some(machine) => Trainer::resume(&settings, capacity, machine, &means, &mut workspace)?,
            None => {
                // A class that has not come yet counts as one row.
                let mut shares = vec![1.0; count];
                classes.iter().for_each(|&class| shares[class as usize] += 1.0);
                Trainer::new(&settings, capacity, &means, &shares, &mut workspace)?
            }
        };
        let compute = job.runtime.compute_for(settings.batch * inputs.width() * settings.hidden);
        let order = Random::new(settings.seed, trainer.model().steps());
        one_pass(job, inputs, settings.batch, order, |batch| {
            let loss = trainer.step(&compute, batch, Targets::classes(&classes));
            loss.map(drop).map_err(|error| step_error(error, 0, settings.rate))
        })?;
        if let Some(Threshold::Fixed(threshold)) = job.recipe.threshold {
            decision.threshold = threshold;
        }
        Recipe::of_class_rbm(&settings).record(&mut notes);
        let learned = Some((Classifier::ClassRbm(trainer.model()), decision));
        let pipeline = Pipeline::new(encoder, None, learned)?.with_input_means(&means)?;
        let pipeline = mixture.map_or(Ok(pipeline), |mixture| pipeline.with_mixture(mixture))?;
        Model::with_notes(pipeline, &notes)
    }
}

/// The notes and input means of the earlier rows and these together, so that the means of a short
/// batch are never stored.
fn pooled(earlier: &Model, inputs: &Rows<'_>) -> (Notes, Vec<f32>) {
    let (mut notes, mut pooled) = (earlier.notes().clone(), means(inputs));
    let before = notes.rows.unwrap_or(0);
    let share = before as f64 / (before + inputs.len()) as f64;
    for (mean, &old) in pooled.iter_mut().zip(earlier.pipeline().input_means()) {
        *mean = (share * f64::from(old) + (1.0 - share) * f64::from(*mean)) as f32;
    }
    notes.rows = Some(before + inputs.len());
    (notes, pooled)
}

fn one_pass(
    job: Job<'_>,
    inputs: Rows<'_>,
    batch: usize,
    mut random: Random,
    mut step: impl FnMut(Rows<'_>) -> Result<()>,
) -> Result<()> {
    let mut order = Vec::from_iter(0..inputs.len() as u32);
    random.shuffle(&mut order);
    order.chunks(batch).try_for_each(|positions| {
        job.observer.go_on()?;
        step(inputs.select(positions)?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dataset::Roles;
    use crate::table::Column;

    /// Synthetic patients, who are sick past the age of 50.
    fn batch(rows: std::ops::Range<usize>, sick: &str) -> Dataset {
        let ages = rows.map(|row| 20 + row * 7 % 61);
        let outcome =
            Column::new("outcome", ages.clone().map(|age| if age > 50 { sick } else { "no" }));
        Dataset::from_columns([Column::new("age", ages), outcome], &Roles::predicting("outcome"))
            .unwrap()
    }

    fn pass(earlier: Option<&Model>, data: &Dataset, kind: ModelKind) -> Result<Model> {
        let runtime = Runtime::serial(nrbm_core::Kernel::detect());
        partial_fit(earlier, data, &Recipe::new(kind), &runtime, &())?.finished()
    }

    #[test]
    fn batches_add_up_to_a_classifier() {
        let mut model = pass(None, &batch(0..100, "yes"), ModelKind::ClassRbm).unwrap();
        for start in (100..3000).step_by(100) {
            model =
                pass(Some(&model), &batch(start..start + 100, "yes"), ModelKind::ClassRbm).unwrap();
        }
        let test = batch(0..61, "yes");
        let called = model.predict_all(&test, &Runtime::default()).unwrap().classes;
        let right =
            called.iter().zip(test.labels().unwrap().values()).filter(|(a, b)| Some(**a) == **b);
        assert!(right.count() >= 56 && model.training_rows() == Some(3000));
        let stray = pass(Some(&model), &batch(0..50, "maybe"), ModelKind::ClassRbm).unwrap_err();
        assert!(stray.to_string().contains("`maybe` is not one of the model's classes"), "{stray}");
    }

    #[test]
    fn input_means_are_those_of_every_row_so_far() {
        let first = pass(None, &batch(0..99, "yes"), ModelKind::Nrbm).unwrap();
        let second = pass(Some(&first), &batch(0..1, "yes"), ModelKind::Nrbm).unwrap();
        let [before, after] = [&first, &second].map(|model| model.pipeline().input_means());
        assert!(before != after && before.iter().zip(after).all(|(a, b)| (a - b).abs() <= 0.0101));
        assert!(pass(None, &batch(0..50, "yes"), ModelKind::Nmf).is_err());
    }
}
