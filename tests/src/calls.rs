//! Calls into `core` that bring their own memory. A trainer's is leaked, since a test is short.

use nrbm_core::class_rbm::{self, ClassRbm};
use nrbm_core::rbm::{self, Rbm};
use nrbm_core::{Capacity, Compute, Kernel, Pipeline, Prediction};

/// One thread, on the fastest kernel.
pub fn compute() -> Compute<'static> {
    Compute::new(Kernel::detect())
}

/// An RBM's trainer for as many inputs as there are `means`. It starts from a model, or at random.
pub fn rbm_trainer(
    settings: &rbm::Settings,
    start: Option<Rbm<'_>>,
    means: &[f32],
) -> rbm::Trainer<'static> {
    let capacity = Capacity::new(means.len());
    let workspace = vec![0; rbm::Trainer::workspace_size(settings, capacity).unwrap()].leak();
    match start {
        Some(model) => rbm::Trainer::resume(settings, capacity, &model, means, workspace).unwrap(),
        None => rbm::Trainer::new(settings, capacity, means, workspace).unwrap(),
    }
}

/// As [`rbm_trainer`], for a classifier with one of the `shares` for each class.
pub fn class_trainer(
    settings: &class_rbm::Settings,
    start: Option<ClassRbm<'_>>,
    means: &[f32],
    shares: &[f32],
) -> class_rbm::Trainer<'static> {
    use class_rbm::Trainer;
    let capacity = Capacity::new(means.len());
    let size = Trainer::workspace_size(settings, capacity, shares.len()).unwrap();
    let workspace = vec![0; size].leak();
    match start {
        Some(model) => Trainer::resume(settings, capacity, &model, means, workspace).unwrap(),
        None => Trainer::new(settings, capacity, means, shares, workspace).unwrap(),
    }
}

/// A row's prediction and probabilities. The buffers start as NaN, so that nothing can rely on them.
pub fn predict(pipeline: &Pipeline<'_>, kernel: Kernel, inputs: &[f32]) -> (Prediction, Vec<f32>) {
    let mut scratch = vec![f32::NAN; pipeline.scratch_len()];
    let mut probabilities = vec![f32::NAN; pipeline.classes()];
    (pipeline.predict(kernel, inputs, &mut scratch, &mut probabilities).unwrap(), probabilities)
}

/// As [`predict`], for a row's features.
pub fn transform(pipeline: &Pipeline<'_>, kernel: Kernel, inputs: &[f32]) -> Vec<f32> {
    let mut scratch = vec![f32::NAN; pipeline.scratch_len()];
    let mut features = vec![f32::NAN; pipeline.features()];
    pipeline.transform(kernel, inputs, &mut scratch, &mut features).unwrap();
    features
}
